"""Pictures as grids of 0 and 1, with or without spaces or commas, as `np.savetxt` writes them."""

import re

from fastlife._formats.fields import fault
from fastlife._shared.messages import brief, warn

_NOT_NUMERIC = re.compile(r'[^0-9\s,;".eE+-]')
_STATE = re.compile(r"[01](\.0*)?([eE]\+0+)?")
PAIR = r"[(\[]?([+-]?[0-9]+)(?:\s*[,;]\s*|\s+)([+-]?[0-9]+)[)\]]?,?"  # as in "3 4" or "(3, 4),"
_PAIR = re.compile(r"\s*" + PAIR)
_AS_PICTURE = str.maketrans("01", ".O")
FOR_COORDINATES = "if each line is a cell's x and y, put '#Life 1.06' above them"


def is_grid(rows: dict[int, str]) -> bool:
    texts = [row.lstrip() for row in rows.values() if row]
    is_numeric = not any(_NOT_NUMERIC.search(text) or text[0] == "." for text in texts)
    return bool(texts) and is_numeric


def as_picture(rows: dict[int, str]) -> dict[int, str]:
    """Turn numbers into '.' and 'O'. A grid spells out its dead rows, so skip blank lines."""
    rows = {index: row for index, row in rows.items() if row.strip(",; ")}
    if not rows:
        return rows
    are_pairs = all(map(_PAIR.fullmatch, rows.values()))
    picture = {index: _row(row, index, are_pairs) for index, row in rows.items()}
    (first, first_row), *_ = picture.items()
    if are_pairs and len(first_row) == 2 and len(set(picture.values())) == len(picture):
        if not re.search("[,;]", rows[first]):
            cause = f"{FOR_COORDINATES}; if they are a grid, take out the spaces"
            raise fault(first, f"these numbers may be read in two ways: {cause}")
        warn(f"these numbers were read as a grid, but could be coordinates; {FOR_COORDINATES}")
    for index, row in picture.items():
        if len(row) != len(first_row):
            raise fault(index, f"this row has {len(row)} cells, but the first has {len(first_row)}")
    return picture


def _row(text: str, index: int, are_pairs: bool) -> str:
    text = text.replace('"', "")
    items = text.replace(",", " ").replace(";", " ").split()
    if len(items) > 1 or "." in text or "+" in text:
        for item in set(items) - {"0", "1"}:
            if not _STATE.fullmatch(item):
                raise _not_a_state(item, index, are_pairs)
        items = [item[0] for item in items]
    if re.search(r"(^|[,;])\s*[,;]", text):
        raise fault(index, "a cell between commas is empty; write 0 for a dead one")
    if wrong := re.search("[^01]", digits := "".join(items)):
        raise _not_a_state(wrong[0], index, are_pairs)
    return digits.translate(_AS_PICTURE)


def _not_a_state(item: str, index: int, are_pairs: bool) -> ValueError:
    advice = FOR_COORDINATES if are_pairs else "a grid of numbers may hold only 0 and 1"
    return fault(index, f"{brief(item)} is not a cell; {advice}")
