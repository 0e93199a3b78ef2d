"""Pictures as grids of states, with or without spaces or commas, as `np.savetxt` writes them."""

import re

import numpy as np

from fastlife._formats.fields import MAX_CELLS, TOO_MANY_CELLS, fault
from fastlife._shared.messages import brief, warn
from fastlife._shared.types import Bytes

_NOT_NUMERIC = re.compile(r'[^0-9\s,;".eE+-]')
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,2})(\.[0-9]*)?([eE]\+0*[0-2])?")
PAIR = r"[(\[]?([+-]?[0-9]+)(?:\s*[,;]\s*|\s+)([+-]?[0-9]+)[)\]]?,?"  # as in "3 4" or "(3, 4),"
_PAIR = re.compile(r"\s*" + PAIR)
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
FOR_COORDINATES = "if each line is a cell's x and y, put '#Life 1.06' above them"


def is_grid(rows: dict[int, str]) -> bool:
    texts = [row.lstrip() for row in rows.values() if row]
    is_numeric = not any(_NOT_NUMERIC.search(text) or text[0] == "." for text in texts)
    return bool(texts) and is_numeric


def as_states(rows: dict[int, str], states: int) -> Bytes:
    """A grid spells out its dead rows, so blank lines are skipped."""
    rows = {index: row for index, row in rows.items() if row.strip(",; ")}
    if not rows:
        return np.zeros((0, 0), np.uint8)
    are_pairs = all(map(_PAIR.fullmatch, rows.values()))
    grid = {index: _row(row, index, states, are_pairs) for index, row in rows.items()}
    (first, first_row), *_ = grid.items()
    if are_pairs and len(first_row) == 2 and len(set(grid.values())) == len(grid):
        if not re.search("[,;]", rows[first]):
            cause = f"{FOR_COORDINATES}; if they are a grid, take out the spaces"
            raise fault(first, f"these numbers may be read in two ways: {cause}")
        warn(f"these numbers were read as a grid, but could be coordinates; {FOR_COORDINATES}")
    population = 0
    for index, row in grid.items():
        if len(row) != len(first_row):
            raise fault(index, f"this row has {len(row)} cells, but the first has {len(first_row)}")
        if (population := population + len(row) - row.count(0)) > MAX_CELLS:
            raise fault(index, TOO_MANY_CELLS)
    return np.frombuffer(b"".join(grid.values()), np.uint8).reshape(len(grid), len(first_row))


def _row(text: str, index: int, states: int, are_pairs: bool) -> bytes:
    """Read numbers that have something between them, or else a digit for each cell."""
    text = text.replace('"', "")
    items = text.replace(",", " ").replace(";", " ").split()
    are_digits = len(items) == 1 and "." not in text and "+" not in text
    values = {}
    for item in dict.fromkeys(items[0] if are_digits else items):
        if not (_NUMBER.fullmatch(item) and float(item) in range(states)):
            raise _not_a_state(item, index, states, are_pairs)
        values[item] = int(float(item))
    if re.search(r"(^|[,;])\s*[,;]", text):
        raise fault(index, "a cell between commas is empty; write 0 for a dead one")
    if are_digits:
        return items[0].encode().translate(_DIGIT_VALUES)
    return bytes(map(values.__getitem__, items))


def _not_a_state(item: str, index: int, states: int, are_pairs: bool) -> ValueError:
    if are_pairs:
        advice = FOR_COORDINATES
    elif states > 2:
        advice = f"the rule's states are 0 to {states - 1}"
    else:
        advice = (
            "a grid of numbers may hold only 0 and 1, unless a line such as '#R WireWorld' above "
            "it names a rule with more states"
        )
    return fault(index, f"{brief(item)} is not a cell; {advice}")
