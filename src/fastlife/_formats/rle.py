"""Run-length encoding, with Golly's extension for position and generation."""

import re

import numpy as np

from fastlife._cells.blocks import Blocks
from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Cells
from fastlife._formats.fields import (
    fault,
    listed_blocks,
    notes,
    number,
    rule_at,
    too_large,
    warn_of_cut,
)
from fastlife._formats.heading import Heading
from fastlife._formats.runs import Decoder, long_bands
from fastlife._rules.grids import Grid
from fastlife._rules.spec import LIFE
from fastlife._shared.messages import brief
from fastlife._shared.types import NOWHERE

HEADER_START = re.compile(r"x\s*=|x\s+[0-9]", re.IGNORECASE)
_HEADER = re.compile(
    r"x\s*=\s*(?P<x>[+-]?[0-9]+)[\s,]*y\s*=\s*(?P<y>[+-]?[0-9]+)[\s,]*"
    r"(r(ule)?\s*=\s*(?P<rule>[^!$]+?),?)?",
    re.IGNORECASE,
)
_LINE = re.compile(r".{0,69}[bo$!]")  # 70 characters at most, broken between items
_TOKENS_AT_A_TIME = 1 << 16


class _Reader:
    def __init__(self) -> None:
        self.heading = Heading()
        self.position: tuple[int, int] | None = None
        self.generation = 0
        self.size = (0, 0)
        self.header_rule: tuple[str, int] | None = None
        self.has_ended = False
        self.data: dict[int, str] = {}

    def read(self, lines: list[str]) -> None:
        at_top, has_header = True, False
        for index, line in enumerate(map(str.strip, lines)):
            if not line:
                continue
            at_top = at_top and line[:6].upper() == "#CXRLE"
            if at_top:
                self.read_extension(line[6:], index)
            elif line[0] == "#":
                self.heading.read(line, index)
            elif not self.data and not has_header and HEADER_START.match(line):
                has_header = True
                self.read_header(line, index)
            else:
                data, ended, after = line.partition("!")
                self.data[index] = data
                if ended:
                    self.drop_last_count()
                    self.has_ended = True
                    self.heading.comments += filter(
                        None, map(str.strip, [after, *lines[index + 1 :]])
                    )
                    return
        if not self.data and (not has_header or min(self.size) > 0):
            raise fault(len(lines) - 1, "the file ends before any cells; is it cut short?")

    def drop_last_count(self) -> None:
        for index in reversed(self.data):
            self.data[index] = self.data[index].rstrip("0123456789")
            if self.data[index]:
                return

    def read_extension(self, text: str, index: int) -> None:
        for item in re.sub(r" ?([=,]) ?", r"\1", " ".join(text.split())).split():
            key, _, value = item.lower().partition("=")
            if key == "pos":
                x, _, y = value.partition(",")
                left, top = (number(part, index, "Pos", signed=True) for part in (x, y))
                self.position = top, left
            elif key == "gen":
                self.generation = number(value.replace(",", ""), index, "Gen")

    def read_header(self, line: str, index: int) -> None:
        if not (header := _HEADER.fullmatch(" ".join(line.split()))):
            raise fault(
                index, f"the header {brief(line)} is not like 'x = 3, y = 3, rule = B3/S23'"
            )
        width, height = (number(header[key], index, key, signed=True) for key in "xy")
        self.size = height, width
        self.header_rule = (header["rule"], index) if header["rule"] else None

    def corner(self, grid: Grid | None) -> tuple[int, int]:
        if self.position or not grid:
            return self.position or (0, 0)
        height, width = self.size
        if not (0 < height <= (grid.height or height) and 0 < width <= (grid.width or width)):
            return grid.corner
        return -(height // 2), -(width // 2)


def parse(lines: list[str]) -> Pattern[Blocks]:
    file = _Reader()
    file.read(lines)
    given = file.header_rule or file.heading.rule
    rule, has_history = rule_at(*given) if given else (LIFE, False)
    top, left = file.corner(rule.grid)
    decoder, (height, width) = Decoder(file.data, has_history), file.size
    blocks = decoder.blocks(rule.grid)._replace(top=top, left=left)
    rows = decoder.row + (decoder.col > 0)
    if rows == 1 < height == len(list(filter(None, file.data.values()))) and decoder.col > width:
        cause = "this looks like a picture; remove the header, or end each row with '$'"
        raise fault(next(iter(file.data)), cause)
    if not file.has_ended and rows < height:
        warn_of_cut(f"it has no final '!' and only {rows} of its {brief(height)} rows")
    return Pattern(blocks, rule, file.generation, file.heading.name, file.heading.comments)


def compose(pattern: Pattern[Cells]) -> list[str]:
    top, left, bottom, right = pattern.cells.bounds or NOWHERE
    lines = []
    if top or left or pattern.generation or pattern.rule.grid:
        generation = f" Gen={pattern.generation}" if pattern.generation else ""
        lines.append(f"#CXRLE Pos={left},{top}{generation}")
    lines += notes(pattern, "#N ", "#C ", "#O ")
    lines.append(f"x = {right - left}, y = {bottom - top}, rule = {pattern.rule}")
    return lines + _LINE.findall(_encode(pattern.cells) + "!")


def _encode(cells: Cells) -> str:
    blocks = listed_blocks(cells)
    rows, cols, lengths = blocks.runs()
    rows, cols = rows + blocks.top, cols + blocks.left
    try:
        long_bands(rows, cols, lengths)
    except ValueError as error:
        raise too_large(str(error)) from None
    down = np.diff(rows, prepend=0)
    gaps = np.where(down > 0, cols, cols - np.concatenate([[0], cols + lengths])[:-1])
    counts = np.stack([down, gaps, lengths], axis=1)
    run, symbol = np.nonzero(counts)
    keys, pieces = 3 * counts[run, symbol] + symbol, []
    for start in range(0, len(keys), _TOKENS_AT_A_TIME):
        distinct, which = np.unique(keys[start : start + _TOKENS_AT_A_TIME], return_inverse=True)
        tokens = [f"{key // 3 if key > 5 else ''}{'$bo'[key % 3]}" for key in distinct.tolist()]
        pieces.append("".join(np.array(tokens, object)[which]))
    return "".join(pieces)
