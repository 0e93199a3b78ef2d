"""Life 1.05, which is small pictures with positions, and Life 1.06, which is a list of cells."""

import re

import numpy as np

from fastlife._formats import fields
from fastlife._formats.fields import (
    MAX_CELLS,
    MAX_SPAN,
    Rows,
    fault,
    listed_blocks,
    number,
    rule_at,
    size_fault,
    too_large,
    warn_of_second_pattern,
)
from fastlife._formats.plaintext import PAIR
from fastlife._plane.cells.blocks import Blocks, populations
from fastlife._plane.cells.forms import Cells, Pattern
from fastlife._rules.spec import LIFE
from fastlife._shared.api import brief
from fastlife._shared.types import NOWHERE, Array, Ints

HEADER = re.compile(r"#\s*life\s*1\.0[56]", re.IGNORECASE)
_CELL = re.compile(PAIR)
_NOT_A_CELL = re.compile(r"[^.*O]")
_XLIFE_INCLUDE = re.compile(r"#I\s+(:|\S+(\s+-?[0-9]+)*$)|#B\s+\S+$")
_SHORT_LINE = 40  # its numbers need no check of their length


def _pair(found: re.Match[str], index: int) -> tuple[int, int]:
    if found.end() < _SHORT_LINE:
        return int(found[2]), int(found[1])
    return number(found[2], index, "y", signed=True), number(found[1], index, "x", signed=True)


def parse(lines: list[str]) -> Pattern[Blocks]:
    """One reader takes both versions, since their lines cannot be mistaken for each other."""
    fields.refuse_too_many(lines, 0, fields.marks("*O"), most=MAX_CELLS - 1)
    rule, name, comments, rows = LIFE, None, [], Rows()
    origin, row, left = None, 0, 0
    for index, line in enumerate(map(str.strip, lines)):
        if not line:
            continue
        if line[0] == "#":
            if HEADER.match(line):
                if origin:
                    warn_of_second_pattern("was laid over the first")
                continue
            tag, text = line[1:2].upper(), line[2:].strip()
            if _XLIFE_INCLUDE.match(line):
                raise fault(index, "Xlife's includes are not supported; save it whole, as RLE")
            if tag == "P" and text:
                if not (found := _CELL.fullmatch(text)):
                    raise fault(index, f"#P must be followed by x and y, not {brief(text)}")
                row, left = _pair(found, index)
            elif tag == "R" or line.upper() == "#N":
                rule = rule_at(text, index)[0] if tag == "R" else LIFE
            elif tag == "N" and line[2].isspace() and name is None:
                name = text
            elif tag not in ("L", "P"):
                comments.append(text if tag in ("C", "D") else line[1:].strip())
            continue
        if found := _CELL.fullmatch(line):
            (y, x), line = _pair(found, index), "*"
        elif wrong := _NOT_A_CELL.search(line):
            raise fault(
                index,
                f"{brief(line)} is neither a cell's x and y (Life 1.06) nor a row of '.' and '*' "
                f"(Life 1.05), because of {brief(wrong[0])}",
            )
        else:
            y, x, row = row, left, row + 1
        origin = origin or (y, x)
        y, x = y - origin[0], x - origin[1]
        if abs(y) >= MAX_SPAN or abs(x) >= MAX_SPAN:
            raise fault(index, "a side is over the limit of 10^18")
        rows.add(y, x, line)
    top, left = origin or (0, 0)
    return Pattern(rows.blocks()._replace(top=top, left=left), rule, name=name, comments=comments)


def _least_digits(origin: int, blocks: Ints) -> Array:
    """Return the fewest characters that a coordinate within each block can take."""
    if abs(origin) > 10 * MAX_SPAN:
        return np.full(len(blocks), len(str(origin)) - 1, np.int64)
    places = float(origin) + 8.0 * blocks
    digits: Array = np.log10(np.maximum(np.abs(places) * 0.999 - 8, 1)).astype(int) + 1
    return digits + (places < -8e3)


def compose(pattern: Pattern[Cells]) -> list[str]:
    if cause := size_fault(0, pattern.cells.population):
        raise too_large(cause)
    bounds, blocks = pattern.cells.bounds or NOWHERE, listed_blocks(pattern.cells)
    top, left = bounds.top + blocks.top, bounds.left + blocks.left
    line_lengths = _least_digits(top, blocks.rows) + _least_digits(left, blocks.cols) + 2
    if cause := size_fault(int(line_lengths @ populations(blocks.bits))):
        raise too_large(cause)
    rows, cols = (axis.tolist() for axis in blocks.offsets())
    return ["#Life 1.06", *(f"{left + x} {top + y}" for y, x in zip(rows, cols, strict=True))]
