"""Life 1.05, which is small pictures with positions, and Life 1.06, which is a list of cells."""

import re

import numpy as np

from fastlife._cells.blocks import Blocks
from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Cells
from fastlife._formats.fields import (
    MAX_CELLS,
    MAX_SPAN,
    fault,
    number,
    offsets,
    rule_at,
    too_large,
)
from fastlife._formats.text import size_fault
from fastlife._rules.spec import LIFE
from fastlife._shared.messages import brief
from fastlife._shared.types import NOWHERE

_CELL = re.compile(r"([+-]?[0-9]+)\s+([+-]?[0-9]+)")
_NOT_A_CELL = re.compile(r"[^.*O]")
_RUN = re.compile(r"[*O]+")
_SHORT_LINE = 40  # its numbers need no check of their length


def _pair(found: re.Match[str], index: int) -> tuple[int, int]:
    if found.end() < _SHORT_LINE:
        return int(found[2]), int(found[1])
    return number(found[2], index, "y", signed=True), number(found[1], index, "x", signed=True)


def parse(lines: list[str]) -> Pattern[Blocks]:
    """One reader takes both versions, since their lines cannot be mistaken for each other."""
    rule, comments = LIFE, []
    runs: list[int] = []  # of each: its row and column from the origin, and its length
    origin, row, left, population = None, 0, 0, 0
    for index, line in enumerate(map(str.strip, lines)):
        if not line:
            continue
        if line[0] == "#":
            tag, text = line[1:2].upper(), line[2:].strip()
            if tag == "P" and text:
                if not (found := _CELL.fullmatch(text)):
                    raise fault(index, f"#P must be followed by x and y, not {brief(text)}")
                row, left = _pair(found, index)
            elif tag in ("N", "R"):
                rule = rule_at(text, index)[0] if tag == "R" else LIFE
            elif tag not in ("L", "P"):
                comments.append(text if tag in ("C", "D") else line[1:].strip())
            continue
        if found := _CELL.fullmatch(line):
            (y, x), spans = _pair(found, index), [(0, 1)]
        elif wrong := _NOT_A_CELL.search(line):
            raise fault(
                index,
                f"{brief(line)} is neither a cell's x and y (Life 1.06) nor a row of '.' and '*' "
                f"(Life 1.05), because of {brief(wrong[0])}",
            )
        else:
            y, x, spans = row, left, [run.span() for run in _RUN.finditer(line)]
            row += 1
        origin = origin or (y, x)
        y, x = y - origin[0], x - origin[1]
        if abs(y) >= MAX_SPAN or abs(x) >= MAX_SPAN:
            raise fault(index, "a side is over the limit of 10^18")
        for start, end in spans:
            runs += y, x + start, end - start
            population += end - start
        if population > MAX_CELLS:
            raise fault(index, f"live cells are over the limit of {MAX_CELLS:,}")
    top, left = origin or (0, 0)
    blocks = Blocks.from_runs(*np.array(runs, np.int64).reshape(-1, 3).T)
    return Pattern(blocks._replace(top=top, left=left), rule, comments=comments)


def compose(pattern: Pattern[Cells]) -> list[str]:
    if cause := size_fault(0, pattern.cells.population):
        raise too_large(cause)
    top, left = (pattern.cells.bounds or NOWHERE)[:2]
    rows, cols = (axis.tolist() for axis in offsets(pattern.cells))
    return ["#Life 1.06", *(f"{left + x} {top + y}" for y, x in zip(rows, cols, strict=True))]
