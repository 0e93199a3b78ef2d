"""Run-length encoding, with Golly's extension for position and generation."""

import re
from contextlib import suppress

import numpy as np

from fastlife._formats import fields
from fastlife._formats.fields import (
    TWO_STATES,
    Heading,
    fault,
    listed_blocks,
    notes,
    number,
    rule_at,
    too_large,
    warn_of_cut,
    warn_of_second_pattern,
)
from fastlife._formats.runs import Decoder, letters_for, merged_long_runs
from fastlife._plane.cells.blocks import group, rises
from fastlife._plane.cells.forms import WEIGHTS, Cells, Pattern, Snapshot, joined
from fastlife._plane.cells.windows import draw
from fastlife._rules.grids import Grid
from fastlife._rules.spec import LIFE
from fastlife._shared.api import brief, warn
from fastlife._shared.types import NOWHERE, Ints

# Runs are found fastest on an array, unless the pattern is sparser or the array larger than this.
_DRAWN_FOR_A_CELL, _MAX_DRAWN = 128, 1 << 27

HEADER_START = re.compile(r"x\s*=|x\s+[0-9]", re.IGNORECASE)
_HEADER = re.compile(
    r"x\s*=\s*(?P<x>[+-]?[0-9]+)[\s,]*y\s*=\s*(?P<y>[+-]?[0-9]+)[\s,]*"
    r"(?P<has_rule>r(ule)?\s*=\s*)?",
    re.IGNORECASE,
)
# Old programs add the pattern's offset to the header, before or after the rule. Golly ignores it.
_OFFSETS = re.compile(r"(?<=[ ,])[hv] ?= ?[+-]?[0-9]+( ?, ?| |$)", re.IGNORECASE)
_DATA_START = re.compile(r"[0-9]*[bo.A-X$p-y]|!")
_ANOTHER_PATTERN = re.compile(r"x\s*=\s*[0-9]+[\s,]*y\s*=|^(?=.*\$)[0-9bo$]+!$")
_MAX_RULE_WORDS = 8  # a name or a grid may hold spaces, and "B3 / S23 : T8 , 8" has seven words
_LINE = re.compile(r".{0,69}[bo$!.A-X]")  # 70 characters at most, broken between items
_TOKENS_AT_A_TIME = 1 << 16


class _Reader:
    def __init__(self) -> None:
        self.heading = Heading()
        self.header, self.size = "", (0, 0)
        self.header_rule: tuple[str, int] | None = None
        self.has_ended = False
        self.data: dict[int, str] = {}
        self.trailer: list[str] = []  # the lines after the final "!"

    def read(self, lines: list[str]) -> None:
        for index, line in enumerate(map(str.strip, lines)):
            if not line:
                continue
            if line[0] == "#":
                self.heading.read(line, index)
                continue
            if not self.data:
                self.heading.leave_top()
                if not self.header and HEADER_START.match(line):
                    self.header = line
                    if not (line := self.read_header(line, index)):
                        continue
                given = self.header_rule or self.heading.rule
                is_clipped = given and ":" in given[0]  # to a grid, so that not all cells count
                if not is_clipped:
                    fields.refuse_too_many([line, *lines[index + 1 :]], index, fields.runs, end="!")
            self.data[index], ended, after = line.partition("!")
            if ended:
                self.drop_last_count()
                self.has_ended = True
                self.trailer = list(filter(None, map(str.strip, [after, *lines[index + 1 :]])))
                return
        if not self.data and (not self.header or min(self.size) > 0):
            raise fault(len(lines) - 1, "the file ends before any cells; is it cut short?")

    def drop_last_count(self) -> None:
        for index in reversed(self.data):
            self.data[index] = self.data[index].rstrip("0123456789")
            if self.data[index]:
                return

    def read_header(self, line: str, index: int) -> str:
        """Return any data that follows on the same line, as when a paste has lost its line ends."""
        text = _OFFSETS.sub("", " ".join(line.split())).rstrip()
        if header := _HEADER.match(text):
            width, height = (number(header[key], index, key, signed=True) for key in "xy")
            self.size, data = (height, width), text[header.end() :]
            if header["has_rule"]:
                rule, data = _rule_and_data(data)
                self.header_rule = rule, index
            is_parted = not data or text[-len(data) - 1] in " ,"
            has_bad_rule = self.header_rule and not re.fullmatch("[^!$]+", self.header_rule[0])
            if is_parted and not has_bad_rule and (not data or _DATA_START.match(data)):
                return data
        raise fault(index, f"the header {brief(line)} is not like 'x = 3, y = 3, rule = B3/S23'")

    def corner(self, grid: Grid | None) -> tuple[int, int]:
        if self.heading.position or not grid:
            return self.heading.position or (0, 0)
        height, width = self.size
        if not (0 < height <= (grid.height or height) and 0 < width <= (grid.width or width)):
            return grid.corner
        return -(height // 2), -(width // 2)


def _rule_and_data(text: str) -> tuple[str, str]:
    """Take the most words that make a rule. If none do, the whole text is to blame."""
    words = text.split(" ", _MAX_RULE_WORDS)
    for count in range(len(words), 0, -1):
        rule, data = " ".join(words[:count]).removesuffix(","), " ".join(words[count:])
        with suppress(ValueError):
            rule_at(rule, 0)
            if not data or re.fullmatch(r"[0-9bo.A-X$p-y ]*(!.*)?", data):
                return rule, data
    return text.removesuffix(","), ""


def _has_another_pattern(trailer: list[str], header: str) -> bool:
    """Some files keep another version of their pattern among their notes, under the same header."""
    others = [line for line in trailer if _ANOTHER_PATTERN.search(line)]
    return bool(others) and (others != [header] or "!" in trailer[-1])


def parse(lines: list[str]) -> Pattern[Snapshot]:
    file = _Reader()
    file.read(lines)
    given = file.header_rule or file.heading.rule
    rule, file_states = rule_at(*given) if given else (LIFE, TWO_STATES)
    top, left = file.corner(rule.grid)
    decoder, (height, width) = Decoder(file.data, file_states), file.size
    cells = joined([blocks._replace(top=top, left=left) for blocks in decoder.layers(rule.grid)])
    rows = decoder.row + (decoder.col > 0)
    data_lines = list(filter(None, file.data.values())) if rows == 1 else []
    if 1 < height == len(data_lines) and decoder.col > width:
        cause = "this looks like a picture; remove the header, or end each row with '$'"
        raise fault(next(iter(file.data)), cause)
    may_be_picture = not height and len(data_lines) > 1
    if may_be_picture and re.fullmatch("[^0-9$.b]*[.b][^0-9$]*", "".join(data_lines)):
        warn(
            f"these {len(data_lines)} lines were read as RLE, of a single row; if it is a "
            "picture, draw it in '.' and 'O' with no final '!', or end each row with '$'"
        )
    if not file.has_ended and rows < height:
        warn_of_cut(f"it has no final '!' and only {rows} of its {brief(height)} rows")
    if _has_another_pattern(file.trailer, file.header):
        warn_of_second_pattern("was read as comments")
    heading = file.heading
    return Pattern(cells, rule, heading.generation, heading.name, heading.comments + file.trailer)


def compose(pattern: Pattern[Cells]) -> list[str]:
    top, left, bottom, right = pattern.cells.bounds or NOWHERE
    lines = []
    if top or left or pattern.generation or pattern.rule.grid:
        generation = f" Gen={pattern.generation}" if pattern.generation else ""
        lines.append(f"#CXRLE Pos={left},{top}{generation}")
    lines += notes(pattern, "#N ", "#C ", "#O ")
    lines.append(f"x = {right - left}, y = {bottom - top}, rule = {pattern.rule}")
    return lines + _LINE.findall(_encode(pattern.cells, pattern.rule.states) + "!")


def _runs(cells: Cells) -> tuple[Ints, Ints, Ints, Ints]:
    """Return the row, column, length and state of each run, from the corner of the bounds."""
    bounds, layers = cells.bounds or NOWHERE, []
    if 0 < bounds.height * bounds.width <= _DRAWN_FOR_A_CELL * cells.population <= _MAX_DRAWN:
        board = np.zeros((bounds.height, bounds.width + 1), np.uint8)  # a dead cell ends each row
        board[:, :-1] = draw(cells, bounds)
        edges = np.flatnonzero(rises(board.ravel()) != 0)
        live = np.flatnonzero(states := board.ravel()[edges].astype(np.int64))
        return *divmod(edges[live], bounds.width + 1), edges[live + 1] - edges[live], states[live]
    for layer in (cells, *cells.digits):
        blocks = listed_blocks(layer, cells.bounds)
        rows, cols, lengths = blocks.runs()
        layers.append((rows + blocks.top, cols + blocks.left, lengths))
    if len(layers) == 1:
        return *layers[0], np.ones(len(lengths), np.int64)
    # Along a row, the state rises by a layer's weight where one of its runs starts, and falls back
    # where that ends.
    rows, cols, lengths = map(np.concatenate, zip(*layers, strict=True))
    weights = np.repeat(WEIGHTS[: len(layers)], [len(layer[0]) for layer in layers])
    rows, cols = np.tile(rows, 2), np.concatenate([cols, cols + lengths])
    examples, places = group(rows, cols)
    states = np.bincount(places, np.concatenate([weights, -weights])).cumsum().astype(np.int64)
    rows, cols, live = rows[examples], cols[examples], np.flatnonzero(states)
    return rows[live], cols[live], cols[live + 1] - cols[live], states[live]


def _encode(cells: Cells, state_count: int) -> str:
    rows, cols, lengths, states = _runs(cells)
    symbols = ["$", *("bo" if state_count == 2 else map(letters_for, range(state_count)))]
    try:
        merged_long_runs(rows, cols, lengths)
    except ValueError as error:
        raise too_large(str(error)) from None
    down = rises(rows)
    gaps = np.where(down > 0, cols, cols - np.concatenate([[0], cols + lengths])[:-1])
    counts = np.stack([down, gaps, lengths], axis=1)
    run, part = np.nonzero(counts)
    counts, kinds, pieces = counts[run, part], np.where(part == 2, 1 + states[run], part), []
    for start in range(0, len(counts), _TOKENS_AT_A_TIME):
        batch = counts[start:][:_TOKENS_AT_A_TIME], kinds[start:][:_TOKENS_AT_A_TIME]
        examples, which = group(*batch)
        distinct = zip(*(column[examples].tolist() for column in batch), strict=True)
        tokens = [f"{count if count > 1 else ''}{symbols[kind]}" for count, kind in distinct]
        pieces.append("".join(np.array(tokens, object)[which]))
    return "".join(pieces)
