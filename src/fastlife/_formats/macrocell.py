"""Golly's macrocell format: one quadtree node a line, which is never expanded to cells."""

import re
from functools import cache, lru_cache

import numpy as np

from fastlife import _kernels
from fastlife._formats.fields import (
    POSITION_BITS,
    TWO_STATES,
    fault,
    notes,
    number,
    rule_at,
    warn_of_cut,
)
from fastlife._kernels.cell_bits import cell_side_for
from fastlife._plane.cells.forms import Author, Cells, Pattern, Snapshot, joined, split_states
from fastlife._plane.cells.moves import highest_state
from fastlife._plane.cells.states import enlarged, quartered, squares_and_levels
from fastlife._plane.cells.tree import NodeTable, Tree
from fastlife._rules.counting import distinct
from fastlife._rules.spec import LIFE
from fastlife._shared.api import brief
from fastlife._shared.types import BLOCK_LEVEL, Ints

_CENTRE = (1, 0)  # the cell to the south-east of the root's middle
_MAX_LEVEL = POSITION_BITS + 2
_NODE = re.compile(r"([0-9]{1,18})" + r"\s+([0-9]{1,18})" * 4)
_DROPPING_WALLS = "change each state 6 to 0 in the lines that start with '1 '"
_ROWS = [
    "".join(".*"[(bits >> col) & 1] for col in range(bits.bit_length())) for bits in range(256)
]


@lru_cache(maxsize=1024)
def _row_bits(row: str) -> int:
    """Return -1 for what is not a row, and more than 8 bits for one that is too long."""
    if row.strip(".*O"):
        return -1
    return int("0" + row.rstrip(".")[::-1].translate(str.maketrans(".*O", "011")), 2)


def _leaf(line: str, index: int) -> int:
    rows = [_row_bits(row) for row in line.rstrip(".$").split("$", 8)]
    if len(rows) > 8 or max(rows) > 0xFF:
        raise fault(index, "a leaf has a live cell beyond its 8x8 square")
    if min(rows) < 0:
        raise fault(index, f"the leaf {brief(line)} may hold only '.', '*' and '$'")
    return int.from_bytes(bytes(rows), "little")


@cache
def _state_bits(state: int) -> int:
    """Return a single cell as the bits of a block for each layer, one after another."""
    return sum(int(is_set) << 64 * k for k, is_set in enumerate(split_states(np.array(state))))


class _Nodes:
    """Each node's level, and its bits if that is 3 or less, or else its row of `tables`."""

    def __init__(self) -> None:
        self.file_states = TWO_STATES
        self.levels, self.values = [0], [0]
        self.blocks = [0]
        self.used = {0}
        self.tables: list[list[int]] = []  # the quarters of each node, for each level from 4

    def add_bits(self, level: int, bits: int) -> None:
        self.levels.append(level)
        self.values.append(len(self.blocks) if level == BLOCK_LEVEL else bits)
        if level == BLOCK_LEVEL:
            self.blocks.append(bits)

    def add(self, level: int, quarters: list[int], index: int) -> None:
        if not 1 <= level <= _MAX_LEVEL:
            raise fault(index, f"a node's level must be from 1 to the limit of {_MAX_LEVEL}")
        for quarter in quarters:
            if level == 1:
                if cause := self.file_states.fault(quarter, _DROPPING_WALLS):
                    raise fault(index, f"a cell {cause}")
            elif quarter >= len(self.levels):
                raise fault(index, f"node {quarter} is used before it is defined")
            elif quarter and self.levels[quarter] != level - 1:
                found = f"node {quarter} is of level {self.levels[quarter]}"
                raise fault(index, f"a node of level {level} needs level {level - 1}, but {found}")
        if level == 1:
            parts = [_state_bits(self.file_states.loaded(state)) for state in quarters]
        else:
            self.used.update(quarters)
            parts = [self.values[quarter] for quarter in quarters]
        if level <= BLOCK_LEVEL:
            shifts = (shift << (level - 1) for shift in (0, 1, 8, 9))
            self.add_bits(level, sum(map(int.__lshift__, parts, shifts)))
            return
        while len(self.tables) < level - BLOCK_LEVEL:
            self.tables.append([0, 0, 0, 0])
        table = self.tables[level - BLOCK_LEVEL - 1]
        self.levels.append(level)
        self.values.append(len(table) // 4)
        table += parts

    def cells(self) -> Snapshot:
        level = self.levels[-1] or BLOCK_LEVEL
        blocks = self.blocks if level >= BLOCK_LEVEL else [0, self.values[-1]]
        tables = self.tables[: max(0, level - BLOCK_LEVEL)]
        top, left = (centre - (1 << (level - 1)) for centre in _CENTRE)
        arrays = [np.array(table, np.int64).reshape(-1, 4) for table in tables]
        depth = max(1, (max(blocks).bit_length() + 63) // 64)
        data = b"".join([bits.to_bytes(8 * depth, "little") for bits in blocks])
        words = np.frombuffer(data, "<u8").reshape(-1, depth).T.astype(np.uint64, order="C")
        return joined([NodeTable(top, left, bits, arrays) for bits in words])


def parse(lines: list[str]) -> Pattern[Snapshot]:
    rule, rule_index, generation, name = LIFE, 0, 0, None
    comments: list[str] = []
    nodes, has_header, is_timeline = _Nodes(), False, False
    for index, line in enumerate(map(str.strip, lines)):
        if not line:
            continue
        if line[0] == "#":
            tag, _, text = " ".join(line.split(maxsplit=1)).partition(" ")
            tag = tag.upper()
            if tag == "#R":
                rule, nodes.file_states = rule_at(text, index)
                rule_index = index
            elif tag == "#G":
                generation = number(text.replace(",", ""), index, "the generation")
            elif tag == "#N" and name is None:
                name = text or None
            elif tag.startswith("#FRAME"):
                is_timeline = True
            elif tag == "#O":
                comments.append(Author(text))
            else:
                comments.append(text if len(tag) <= 2 else line[1:])
        elif not has_header:
            has_header = True
        elif line[0] in ".*$":
            nodes.add_bits(BLOCK_LEVEL, _leaf(line, index))
        elif found := _NODE.fullmatch(line):
            level, *quarters = map(int, found.groups())
            nodes.add(level, quarters, index)
        else:
            raise fault(index, f"{brief(line)} is neither a leaf nor a level and four nodes")
    if (unused := len(nodes.levels) - len(nodes.used) - 1) > 0 and not is_timeline:
        warn_of_cut(f"{unused:,} of its nodes are not part of the last")
    if highest_state(cells := nodes.cells()) >= rule.states:
        raise fault(rule_index, "this rule lacks states that an earlier one gave to cells")
    return Pattern(cells, rule, generation, name, comments)


def compose(pattern: Pattern[Cells]) -> list[str]:
    lines = ["[M2] (fastlife)", f"#R {pattern.rule}"]
    if pattern.generation:
        lines.append(f"#G {pattern.generation}")
    lines += notes(pattern, "#N ", "#C ", "#O ")
    if not (bounds := pattern.cells.bounds):
        return lines

    cells, side = pattern.cells, cell_side_for(pattern.rule.states)
    store = _kernels.active.NodeStore(side)
    tree = cells.tree() if side == 1 else Tree.build(enlarged(cells, side), store=store)
    node_table, (row, col) = tree.node_table(), (side * centre for centre in _CENTRE)
    top, left, bottom, right = bounds.scaled(side)
    reach = max(row - top, col - left, bottom - row, right - col)
    level = max(node_table.level, reach.bit_length() + 1)
    node_table = node_table.reframed(row - (1 << (level - 1)), col - (1 << (level - 1)), level)
    tree = Tree.build(node_table, store=store).trimmed()

    if side == 1:
        _, _, blocks, levels = tree.node_table()
        for block in blocks[1:].tolist():
            rows = block.to_bytes(8, "little").rstrip(b"\0")
            lines.append("$".join([_ROWS[bits] for bits in rows]) + "$")
        return lines + _node_lines(levels, BLOCK_LEVEL + 1, len(blocks) - 1)
    squares, levels = squares_and_levels(tree)
    for half in (4, 2):
        quarters, indices = distinct(quartered(squares))
        squares, levels = quarters.reshape(-1, half, half), [indices.reshape(-1, 4), *levels]
    return lines + _node_lines([squares.reshape(-1, 4).astype(np.int64), *levels], 1, 0)


def _node_lines(levels: list[Ints], lowest: int, leaves: int) -> list[str]:
    lines: list[str] = []
    first, count = 0, leaves  # the nodes before the level below, and within it
    for level, nodes in enumerate(levels, lowest):
        numbers = np.where(nodes > 0, nodes + first, 0)[1:].tolist()
        lines += (f"{level} {nw} {ne} {sw} {se}" for nw, ne, sw, se in numbers)
        first, count = first + count, len(numbers)
    return lines
