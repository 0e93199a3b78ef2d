"""Plaintext (`.cells`): `!` comments and a picture, with no rule or position."""

import re

import numpy as np

from fastlife._cells.blocks import Blocks
from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Cells
from fastlife._cells.windows import draw
from fastlife._formats.fields import MAX_CELLS, fault, notes, too_large
from fastlife._formats.runs import Decoder
from fastlife._formats.text import size_fault
from fastlife._shared.messages import brief
from fastlife._shared.types import NOWHERE

_AS_RUNS = str.maketrans("O* ", "oob")
_NOT_A_CELL = {  # by whether the file opens with `!`, and whether it has dots for dead cells
    (True, True): re.compile(r"[^.O*0-9]|[0-9]$"),
    (True, False): re.compile(r"[^O*0-9]|[0-9]$"),
    (False, True): re.compile(r"[^.O*]"),
    (False, False): re.compile(r"[^O* ]"),
}


def parse(lines: list[str]) -> Pattern[Blocks]:
    name, comments = None, []
    rows: dict[int, str] = {}
    has_cells = has_heading = False
    for index, line in enumerate(lines):
        text = line.strip()
        if text.startswith("!"):
            if not has_cells:  # blank lines among the opening comments are not rows
                has_heading, rows = True, {}
            if text[1:6].lower() == "name:" and name is None:
                name = text[6:].strip() or None
            else:
                comments.append(text[1:].strip())
        elif text or has_cells or has_heading:
            rows[index], has_cells = line.rstrip(), has_cells or bool(text)

    has_dots = any("." in row for row in rows.values())
    indent = min((len(row) - len(row.lstrip()) for row in rows.values() if row), default=0)
    for index, row in rows.items():
        row = row.lstrip() if has_dots else row[indent:]
        if wrong := _NOT_A_CELL[has_heading, has_dots].search(row):
            raise fault(
                index,
                f"{brief(wrong[0])} is not a cell; a picture has '.' for dead and 'O' or '*' for "
                "alive, and its comments start with '!'",
            )
        rows[index] = row.translate(_AS_RUNS) + "$"
    return Pattern(Decoder(rows).blocks(), name=name, comments=comments)


def compose(pattern: Pattern[Cells]) -> list[str]:
    top, left, bottom, right = bounds = pattern.cells.bounds or NOWHERE
    if cause := size_fault((bottom - top) * (right - left + 1), bottom - top):
        raise too_large(cause)
    if pattern.cells.population > MAX_CELLS:
        raise too_large(f"it has over {MAX_CELLS:,} live cells")
    picture = np.frombuffer(b".O", np.uint8)[draw(pattern.cells, bounds)]
    heading = list(notes(pattern, "!Name: ", "! ")) or ["!Name:"]  # so that even no cells is a file
    return heading + [row.tobytes().decode() for row in picture]
