"""What every form of cells can be asked, and the forms that need no engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Generic, Protocol, TypeAlias, TypeGuard, TypeVar, final

import numpy as np

from fastlife._plane.cells.blocks import Blocks, in_blocks
from fastlife._plane.cells.tree import NodeTable, Tree
from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.types import FIRST_COLUMN, Array, Bounds, Bytes, Place, around

Layer: TypeAlias = Blocks | NodeTable  # a set of cells as plain arrays, which nothing ever changes


# Cells with states are a list of layers. The first has the live cells. The others, its digits, have
# the cells for which bit 0, bit 1 and so on of (state - 1) is set. So a pattern whose cells are all
# in state 1 is a single layer, under any rule.
Snapshot: TypeAlias = Layer | list[Layer]


class Cells(Protocol):
    """One generation, in whatever form an engine keeps it. The methods have defaults.

    Only `digits`, `cell`, `states_in` and `snapshot` tell states apart. To the rest, any state
    but 0 is alive.
    """

    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def bounds(self) -> Bounds | None: ...
    def blocks(self, window: Bounds) -> Blocks: ...
    def all_blocks(self) -> Blocks: ...

    @property
    def digits(self) -> "Sequence[Cells]":
        """The layers that tell states apart, as in a `Snapshot`."""
        return ()

    def cell(self, row: int, col: int) -> int:
        state = self.blocks(Bounds(row, col, row + 1, col + 1)).cell(row, col)
        return state + sum(layer.cell(row, col) << k for k, layer in enumerate(self.digits))

    def states_in(self, window: Bounds) -> Bytes | None:
        """A form that keeps whole states can give a modest window without making its layers."""
        return None

    def tree(self) -> Tree:
        return Tree.build(self.all_blocks(), self.generation)

    def live_layer(self) -> Layer:
        return self.all_blocks()

    def snapshot(self) -> Snapshot:
        live, digits = self.live_layer(), self.digits
        return [live, *(digit.live_layer() for digit in digits)] if digits else live


WEIGHTS = (1, 1, 2, 4, 8, 16, 32, 64, 128)  # what each layer adds to a state, the live one first


def split_states(states: Array) -> list[Array]:
    """Return which of some states are in each layer, up to the last layer in use."""
    is_live = states != 0
    above_one = np.subtract(states, is_live, dtype=np.uint8, casting="unsafe")
    digits = range(int(above_one.max(initial=0)).bit_length())
    return [is_live, *((above_one & (1 << k)) != 0 for k in digits)]


def layers_of(cells: Snapshot) -> list[Layer]:
    return cells if isinstance(cells, list) else [cells]


def joined(layers: Sequence[Layer]) -> Snapshot:
    return list(layers) if len(layers) > 1 else layers[0]


def from_states(board: Array, top: int, left: int) -> Snapshot:
    return joined([Blocks.from_array(mask, top, left) for mask in split_states(board)])


class ByLayers(Cells):
    """A form that answers from its layers, which it may work out when they are first asked for."""

    @cached_property
    def layers(self) -> list[Cells]:
        raise NotImplementedError

    @property
    def digits(self) -> Sequence[Cells]:
        return self.layers[1:]

    def blocks(self, window: Bounds) -> Blocks:
        return self.layers[0].blocks(window)

    def all_blocks(self) -> Blocks:
        return self.layers[0].all_blocks()

    def tree(self) -> Tree:
        return self.layers[0].tree()

    def live_layer(self) -> Layer:
        return self.layers[0].live_layer()


class Layered(ByLayers):
    """Live cells in any form, with the layers that tell their states apart."""

    generation: int = 0

    def __init__(self, layers: Sequence[Cells]) -> None:
        self.layers, self.generation = list(layers), layers[0].generation

    @property
    def population(self) -> int:
        return self.layers[0].population

    @property
    def bounds(self) -> Bounds | None:
        return self.layers[0].bounds


# Up to about this size, Python's loops take less time than NumPy's calls on each level of a tree.
_MAX_BLOCKS = 256
_BLOCKS_WITHOUT_A_MIDDLE = 16  # with so few, skipping inner blocks saves no time for `bounds`
_FAR = 1 << 62  # blocks from their origin; none lies further
_NEAR = 1 << 40  # cells from the origin of the blocks, which leaves int64 ample room


@final
class ListedCells(Cells):
    """Cells as a plain list of blocks. They never change, so universes can share them."""

    generation: int = 0

    def __init__(self, blocks: Blocks, generation: int) -> None:
        self._blocks, self.generation = blocks, generation

    @property
    def population(self) -> int:
        return int.from_bytes(self._blocks.bits.tobytes()).bit_count()

    @cached_property
    def bounds(self) -> Bounds | None:
        if not len(self._blocks.bits):
            return None
        edges, blocks = [], _each_block(self._blocks)
        if len(blocks) > _BLOCKS_WITHOUT_A_MIDDLE:
            tops, lefts, _ = zip(*blocks, strict=True)
            outer_tops, outer_lefts = (min(tops), max(tops)), (min(lefts), max(lefts))
            blocks = [one for one in blocks if one[0] in outer_tops or one[1] in outer_lefts]
        for top, left, bits in blocks:
            columns = bits | (bits >> 32)
            columns |= columns >> 16
            columns = (columns | (columns >> 8)) & 0xFF
            first_row, end_row = _lowest_bit(bits) // 8, (bits.bit_length() + 7) // 8
            first_col, end_col = _lowest_bit(columns), columns.bit_length()
            edges.append((top + first_row, left + first_col, top + end_row, left + end_col))
        return around(edges)

    def blocks(self, window: Bounds) -> Blocks:
        top, left, rows, cols, bits = self._blocks
        first_row, first_col, end_row, end_col = edges = in_blocks(window, top, left)
        if min(edges) < -_FAR or max(edges) > _FAR:
            first_row, first_col, end_row, end_col = (min(max(n, -_FAR), _FAR) for n in edges)
        inside = (rows >= first_row) & (rows < end_row) & (cols >= first_col) & (cols < end_col)
        return Blocks(top, left, rows[inside], cols[inside], bits[inside])

    def all_blocks(self) -> Blocks:
        return self._blocks

    snapshot = live_layer = all_blocks


def are_few(cells: Snapshot) -> TypeGuard[Blocks]:
    return type(cells) is Blocks and len(cells.bits) <= _MAX_BLOCKS


def lined_up(one: Blocks, other: Blocks) -> tuple[dict[Place, int], dict[Place, int]]:
    """Return the bits of each pattern's blocks by place, with the second cut as the first is."""
    top, left, rows, cols, words = one
    places = zip(rows.tolist(), cols.tolist(), strict=False)
    own = dict(zip(places, words.tolist(), strict=False))
    theirs: dict[Place, int] = {}
    for other_top, other_left, bits in _each_block(other):
        (row, down), (col, across) = divmod(other_top - top, 8), divmod(other_left - left, 8)
        staying = FIRST_COLUMN * (0xFF >> across)
        west, east = (bits & staying) << across, (bits & ~staying) >> (8 - across)
        for x, part in (col, west), (col + 1, east):
            lower, upper = divmod(part << (8 * down), 1 << 64)
            if upper:
                theirs[row, x] = theirs.get((row, x), 0) | upper
            if lower:
                theirs[row + 1, x] = theirs.get((row + 1, x), 0) | lower
    return own, theirs


def _each_block(blocks: Blocks) -> list[tuple[int, int, int]]:
    top, left, rows, cols, words = blocks
    places = zip(rows.tolist(), cols.tolist(), words.tolist(), strict=False)
    return [(top + 8 * row, left + 8 * col, bits) for row, col, bits in places]


def _lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def _are_near(places: list[int]) -> bool:
    return not places or (8 * min(places) > -_NEAR and 8 * max(places) < _NEAR)


def as_cells(cells: Snapshot | ListedCells, generation: int = 0) -> Cells:
    if type(cells) is ListedCells:
        return cells
    if isinstance(cells, list):
        return Layered([as_cells(layer, generation) for layer in cells])
    if are_few(cells) and _are_near(cells.rows.tolist() + cells.cols.tolist()):
        return ListedCells(cells, generation)
    return Tree.build(cells, generation)


def from_places(top: int, left: int, blocks: dict[Place, int]) -> Blocks | None:
    """Return None if the blocks lie too far apart."""
    corners = [*chain.from_iterable(blocks)]
    if not _are_near(corners):
        return None
    array = np.array(corners, np.int64)
    return Blocks(top, left, array[::2], array[1::2], np.array([*blocks.values()], np.uint64))


Form = TypeVar("Form", covariant=True)


class Author(str):
    """A comment that a file marked as naming the pattern's author.

    Users get plain strings, but lists of comments that release 0.2.0 pickled name this class.
    """

    __slots__ = ()


@dataclass(frozen=True)
class Pattern(Generic[Form]):
    cells: Form
    rule: RuleSpec = LIFE
    generation: int = 0
    name: str | None = None
    comments: list[str] = field(default_factory=list)
