"""The text of an apgcode, such as `xq4_153`: a prefix, and the cells in strips five rows high.

Each column of a strip is a digit in base 32, its top cell being 1. Strips are joined by `z`, and
drop their trailing zeros. Two zeros are `w`, three `x`, and 4 to 39 `y` and a digit in base 36.
"""

import math
import re

import numpy as np

from fastlife._cells.blocks import NO_BLOCKS, Blocks
from fastlife._cells.pattern import Pattern
from fastlife._formats.fields import fault
from fastlife._shared.types import Array

CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]+)")
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_AS_DIGITS = _DIGITS.encode().ljust(256)
_WEIGHTS = np.array([1, 2, 4, 8, 16], np.uint8)
_END_OF_STRIP = _DIGITS.index("z")
_AS_OUTLINE = b"0".ljust(_END_OF_STRIP, b"1").ljust(256, b"z")
_SHORT_GAPS = {0: "", 1: "0", 2: "w", 3: "x"}
_LONGEST_GAP = 39
_TRAILING_ZEROS, _GAP = re.compile("(?<!0)0++z"), re.compile("00+")


def _gap(zeros: re.Match[str]) -> str:
    longest, rest = divmod(zeros.end() - zeros.start(), _LONGEST_GAP)
    return "yz" * longest + (_SHORT_GAPS[rest] if rest < 4 else "y" + _DIGITS[rest - 4])


def spell(board: Array, longest: float = math.inf) -> str | None:
    """Return what follows the prefix for a board with no margin, or None if it is too long."""
    rows, cols = board.shape
    padded = np.zeros((-(-rows // 5) * 5, cols + 1), np.uint8)
    padded[:rows, :cols] = board
    strips = _WEIGHTS @ padded.reshape(-1, 5, cols + 1)
    strips[:, cols] = _END_OF_STRIP
    data = strips.tobytes()
    outline = data.translate(_AS_OUTLINE)
    if len(data) - 1 - data.count(0) + outline.count(b"01") + outline.count(b"00001") > longest:
        return None  # before the slow part, which is spelling the gaps
    text = data.translate(_AS_DIGITS).decode()
    return _GAP.sub(_gap, _TRAILING_ZEROS.sub("z", text)[:-1])


def parse(lines: list[str]) -> Pattern[Blocks]:
    index, code = next((i, line.strip()) for i, line in enumerate(lines) if line.strip())
    prefix, _, text = code.partition("_")
    places, top, col = [], 0, 0
    for item in re.findall("y.?|.", text):
        if item == "y":
            raise fault(index, "the apgcode ends within a gap; is it cut short?")
        if item == "z":
            top, col = top + 5, 0
        elif item[0] in "wxy":
            col += {"w": 2, "x": 3}.get(item) or 4 + int(item[1], 36)
        else:
            places += [(top + row, col) for row in range(5) if (int(item, 32) >> row) & 1]
            col += 1
    if prefix[1] == "s" and len(places) != int(prefix[2:]):
        raise fault(index, f"the apgcode {prefix} has {len(places)} cells; is it mistyped?")
    if not places:
        return Pattern(NO_BLOCKS)
    rows, cols = np.array(places, np.int64).T
    return Pattern(Blocks.from_cells(rows - rows.min(), cols - cols.min()))
