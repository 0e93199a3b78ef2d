"""Plaintext (`.cells`), and the other pictures that people type or print, in marks or numbers."""

import re

import numpy as np

from fastlife._formats import fields
from fastlife._formats.fields import (
    MAX_CELLS,
    TOO_MANY_CELLS,
    Heading,
    Rows,
    fault,
    notes,
    rule_at,
    size_fault,
    too_large,
    warn_of_second_pattern,
)
from fastlife._formats.runs import Decoder
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Cells, Pattern, Snapshot, from_states
from fastlife._plane.cells.windows import draw
from fastlife._rules.spec import LIFE
from fastlife._shared.api import brief, warn
from fastlife._shared.types import NOWHERE, Bytes

LIVE = "Oo*XxA#"
_AS_RUNS = str.maketrans(LIVE + " ", "o" * len(LIVE) + "b")
_SPREADSHEET_ERROR = re.compile(r"#([A-Z/0]+[!?]|N/A)[,;\t]")
_TAGGED = re.compile(r"#[A-Za-z](\s+[^\s#]|$)")  # as in "#N Glider" or "#R 23/3"
_WORD = re.compile(r"([^\W\d_])(?!\1)[^\W\d_]{2}")
_NEARBY_LINES = 20  # enough to reach the first rows from a comment that might be one
_HOW = (
    "a picture has one of '.', '-', '_' or a space for dead and one of 'O', 'o', '*', 'X', 'x', "
    "'A' or '#' for alive, and its comments start with '!'"
)


def _with_dots(lines: list[str]) -> list[str]:
    """Turn dashes into dots, if they are the picture's dead cells and not a line of decoration."""
    rows = {
        index: text
        for index, text in enumerate(map(str.strip, lines))
        if text and text[0] != "!" and not (text[0] == "#" and text.strip("#-_"))
    }
    if not any("-" in row or "_" in row for row in rows.values()):
        return lines
    drawn = {index: row for index, row in rows.items() if row[0] != "#"}
    if any(row.strip(LIVE + "-_") or "." in row or " " in row for row in drawn.values()):
        return lines
    if any("." in line for line in lines if _is_drawn_in_hashes(line)):
        return lines
    is_rectangle = len(rows) > 1 and len(set(map(len, rows.values()))) == 1
    has_dashed_row = any("-" in row or "_" in row for row in drawn.values())
    if not (has_dashed_row or (is_rectangle and not "".join(drawn.values()).strip("#"))):
        return lines
    dots = str.maketrans("-_", "..")
    return [line.translate(dots) if index in rows else line for index, line in enumerate(lines)]


def _is_drawn_in_hashes(line: str) -> bool:
    return not line.strip("#. \t")


def _has_hash_cells(lines: list[str]) -> bool:
    """Say whether `#` is a live cell here. It is not if the rows are drawn in other letters."""
    rows = [text for text in map(str.strip, lines) if text and text[0] not in "#!"]
    return any("#" in row for row in rows) or all(map(_is_drawn_in_hashes, rows))


def _may_be_row(comment: str, lines: list[str]) -> bool:
    """Say whether a comment above a picture in hashes could be its first row, with other marks."""
    if _TAGGED.match(comment) or _WORD.search(comment):
        return False
    widths = (len(line.strip()) for line in lines if _is_drawn_in_hashes(line))
    return "#" in comment.lstrip("#") or len(comment) in widths


def parse(lines: list[str]) -> Pattern[Snapshot]:
    fields.refuse_too_many(lines, 0, fields.marks(LIVE))
    lines = _with_dots(lines)
    heading, has_hash_cells = Heading(), _has_hash_cells(lines)
    rows: dict[int, str] = {}
    has_cells = opens_with_mark = False
    for index, line in enumerate(lines):
        text = line.strip()
        if text.startswith("!"):
            if not has_cells:  # blank lines among the opening comments are not rows
                opens_with_mark, rows = True, {}
            is_name = text[1:6].lower() == "name:"
            if is_name and has_cells and heading.name:
                warn_of_second_pattern("was read as more rows of the first")
            heading.leave_top()
            if is_name and heading.name is None:
                heading.name = text[6:].strip() or None
            else:
                heading.comments.append(text[1:].strip())
        elif text.startswith("#") and not (has_hash_cells and _is_drawn_in_hashes(text)):
            is_like_row = has_cells and (has_hash_cells or not text.strip(LIVE + ". "))
            if is_like_row or _SPREADSHEET_ERROR.match(text):
                raise fault(index, f"{brief(text)} may be a row or a comment; {_HOW}")
            if has_hash_cells and _may_be_row(text, lines[index : index + _NEARBY_LINES]):
                warn(f"line {index + 1}: {brief(text)} was read as a comment, not a row; {_HOW}")
            heading.read(text, index)
        elif text or has_cells or opens_with_mark:
            rows[index], has_cells = line.rstrip(), has_cells or bool(text)

    rule = rule_at(*heading.rule)[0] if heading.rule else LIFE
    top, left = heading.position or (rule.grid.corner if rule.grid else (0, 0))
    if is_grid(rows):
        cells = from_states(as_states(rows, rule.states), top, left)
    else:
        rows = _without_indentation(rows)
        cells = _cells(rows, opens_with_mark)._replace(top=top, left=left)
        _check_one_live_mark(rows)
    return Pattern(cells, rule, heading.generation, heading.name, heading.comments)


def _check_one_live_mark(rows: dict[int, str]) -> None:
    """In a picture of X and O with no dots, one of the two letters must have been meant as dead."""
    if any("." in row for row in rows.values()):
        return
    marks = [mark for mark in LIVE if any(mark in row for row in rows.values())]
    if len(marks) < 2:
        return
    drawn = {index: row for index, row in rows.items() if row}
    question = (
        f"the picture has both {marks[0]!r} and {marks[1]!r}, but no dead cells; which one is "
        "alive? Replace the other with '.'"
    )
    outlines = {re.sub(r"\S", "O", row) for row in drawn.values()}
    if len(drawn) > 1 and len(outlines) == 1 and re.fullmatch("O+|O( O)+", min(outlines)):
        raise fault(min(drawn), question)  # nobody draws a solid rectangle in two letters
    if not any(" " in outline for outline in outlines):
        warn(question)


def _without_indentation(rows: dict[int, str]) -> dict[int, str]:
    """Drop the indentation that all rows share. Further spaces are dead cells."""
    indents = {index: len(row) - len(row.lstrip()) for index, row in rows.items() if row}
    common, widths = min(indents.values(), default=0), {len(rows[i]) - indents[i] for i in indents}
    extra = [index for index, indent in indents.items() if indent > common]
    if extra and len(widths) == 1 and any("." in row for row in rows.values()):
        # The rows make a rectangle without it. Python's triple quotes indent all but the first.
        if len(set(list(indents.values())[1:])) > 1:
            raise fault(
                extra[0], "this row is indented further; use '.' for dead cells, or align it"
            )
        return {index: row.lstrip() for index, row in rows.items()}
    return {index: row[common:] for index, row in rows.items()}


def _cells(rows: dict[int, str], may_have_counts: bool) -> Blocks:
    population = 0
    for index, row in rows.items():
        if (population := population + sum(map(row.count, LIVE))) > MAX_CELLS:
            raise fault(index, TOO_MANY_CELLS)
    # Golly takes counts after a `!` line. Among dots, a space within a row may only be spacing.
    allowed = LIVE + "." + "0123456789" * bool(may_have_counts and population)
    allowed += " " * (not any("." in row for row in rows.values()))
    wrong_cell = re.compile(f"[^{allowed}]|[0-9]$")
    for index, row in rows.items():
        if wrong := wrong_cell.search(row.lstrip(" ")):
            raise fault(index, f"{brief(wrong[0])} is not a cell; {_HOW}")
    if may_have_counts and any(re.search("[0-9]", row) for row in rows.values()):
        return Decoder({i: row.translate(_AS_RUNS) + "$" for i, row in rows.items()}).layers()[0]
    picture = Rows()
    for number, row in enumerate(rows.values()):
        picture.add(number, 0, row)
    return picture.blocks()


def compose(pattern: Pattern[Cells]) -> list[str]:
    top, left, bottom, right = bounds = pattern.cells.bounds or NOWHERE
    if cause := size_fault((bottom - top) * (right - left + 1), bottom - top):
        raise too_large(cause)
    if pattern.cells.population > MAX_CELLS:
        raise too_large(f"it has over {MAX_CELLS:,} live cells")
    picture = np.frombuffer(b".O", np.uint8)[draw(pattern.cells, bounds)]
    heading = list(notes(pattern, "!Name: ", "! ")) or ["!Name:"]  # so that even no cells is a file
    return heading + [row.tobytes().decode() for row in picture]


_NOT_NUMERIC = re.compile(r'[^0-9\s,;".eE+-]')
_NUMBER = re.compile(r"(0|[1-9][0-9]{0,2})(\.[0-9]*)?([eE]\+0*[0-2])?")
PAIR = r"[(\[]?([+-]?[0-9]+)(?:\s*[,;]\s*|\s+)([+-]?[0-9]+)[)\]]?,?"  # as in "3 4" or "(3, 4),"
_PAIR = re.compile(r"\s*" + PAIR)
_DIGIT_VALUES = bytes.maketrans(b"0123456789", bytes(range(10)))
FOR_COORDINATES = "if each line is a cell's x and y, put '#Life 1.06' above them"


def is_grid(rows: dict[int, str]) -> bool:
    """A grid has a number for each cell, with or without spaces or commas, as from `np.savetxt`."""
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
