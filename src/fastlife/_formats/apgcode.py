"""The text of an apgcode, such as `xq4_153`: a prefix, and the cells in strips five rows high.

Each column of a strip is a digit in base 32, its top cell being 1. Strips are joined by `z`, and
drop their trailing zeros. Two zeros are `w`, three `x`, and 4 to 39 `y` and a digit in base 36.
"""

import re
from functools import lru_cache

import numpy as np

from fastlife._formats.fields import fault
from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks, group, rises
from fastlife._plane.cells.forms import Pattern
from fastlife._shared.types import Ints

CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]+)")
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_SHORT_GAPS = ["", "0", "w", "x"]
_LONGEST_GAP = 39


@lru_cache(maxsize=_LONGEST_GAP)
def _gap(zeros: int) -> str:
    longest, rest = divmod(zeros, _LONGEST_GAP)
    return "yz" * longest + (_SHORT_GAPS[rest] if rest < 4 else "y" + _DIGITS[rest - 4])


def shortest_text(poses: Ints, rows: Ints, cols: Ints) -> tuple[str, int]:
    """Return the shortest text after the prefix, the first in ASCII among those, and its pose.

    Each cell belongs to a pose. Those are numbered from 0, and their cells lie together in order.
    """
    firsts = np.flatnonzero(rises(poses + 1))
    rows, cols = (line - np.minimum.reduceat(line, firsts)[poses] for line in (rows, cols))
    examples, which = group(poses, rows // 5, cols)
    digits = np.bincount(which, 1 << rows % 5).astype(np.int64)
    poses, strips, cols = poses[examples], rows[examples] // 5, cols[examples]
    is_first = rises(poses + 1) > 0
    breaks = np.where(is_first, strips, rises(strips))
    zeros = np.where(is_first | (breaks > 0), cols, rises(cols) - 1)
    rest = zeros % _LONGEST_GAP
    lengths = np.bincount(poses, breaks + zeros // _LONGEST_GAP * 2 + (rest > 0) + (rest > 3) + 1)
    items, starts = np.stack([breaks, zeros, digits], axis=1), [*is_first.nonzero()[0], None]

    def text_of(pose: int) -> str:
        parts = items[starts[pose] : starts[pose + 1]].tolist()
        return "".join(["z" * ends + _gap(gap) + _DIGITS[digit] for ends, gap, digit in parts])

    return min((text_of(pose), pose) for pose in np.flatnonzero(lengths == lengths.min()).tolist())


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
