"""The engine for counting rules on the open plane, which hands what changes to the array kernels.

In a round, nothing travels further than a parcel's side. So a parcel's next cells depend only on
itself and the eight around it, and if none of those changed in the last round, it will not change
in this one. The parcels that may change are taken in strips of a few rows. A strip's columns
are laid side by side in one board, with a border of their neighbours, whose results are dropped.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import TypeAlias

import numpy as np

from fastlife import _kernels
from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import Blocks, group, pack, require_near, unpack
from fastlife._plane.cells.forms import WEIGHTS, Cells, ListedCells, split_states
from fastlife._plane.engines import Limits, in_rounds
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes, Edge, Place

Parcels: TypeAlias = dict[Place, bytes]

_COPIES = 3  # while parcels are made: their states, one layer's share of those, and the result


@dataclass(frozen=True)
class ParcelCells(Cells):
    """Squares of one byte a cell, kept by their place. No parcel is empty, and none ever changes.

    Parcel (0, 0) starts at (top, left), and `side` is a multiple of 8.
    """

    parcels: Parcels
    side: int
    top: int
    left: int
    generation: int = 0

    def _stack(self, places: Sequence[Place]) -> Bytes:
        cells = b"".join([self.parcels[place] for place in places])
        return np.frombuffer(cells, np.uint8).reshape(-1, self.side, self.side)

    @cached_property
    def population(self) -> int:
        parcels = self.parcels.values()
        return sum(int(np.count_nonzero(np.frombuffer(cells, np.uint8))) for cells in parcels)

    @cached_property
    def bounds(self) -> Bounds | None:
        if not self.parcels:
            return None
        edges = []
        for outermost, end in ((min, 0), (max, -1)):
            for axis, origin in enumerate((self.top, self.left)):
                line = outermost(place[axis] for place in self.parcels)
                stack = self._stack([place for place in self.parcels if place[axis] == line])
                within = int(np.flatnonzero(stack.any(axis=(0, 2 - axis)))[end]) - end
                edges.append(origin + line * self.side + within)
        return Bounds(*edges)

    @cached_property
    def _layers(self) -> list[ListedCells]:
        places, across = list(self.parcels), self.side // 8
        corners = across * np.array(places, np.int64).reshape(-1, 2)
        layers = []
        for is_set in split_states(self._stack(places).reshape(-1, self.side)):
            grids = pack(is_set).reshape(-1, across, across)
            which, rows, cols = found = np.nonzero(grids)
            rows, cols = rows + corners[which, 0], cols + corners[which, 1]
            blocks = Blocks(self.top, self.left, rows, cols, grids[found])
            layers.append(ListedCells(blocks, self.generation))
        return layers

    @property
    def digits(self) -> Sequence[Cells]:
        return self._layers[1:]

    def cell(self, row: int, col: int) -> int:
        (y, down), (x, across) = (divmod(n, self.side) for n in (row - self.top, col - self.left))
        cells = self.parcels.get((y, x))
        return cells[down * self.side + across] if cells else 0

    def shift_from(self, earlier: "ParcelCells") -> Place | None:
        if len(self.parcels) != len(earlier.parcels):
            return None
        (row, col), (old_row, old_col) = (min(c.parcels, default=(0, 0)) for c in (self, earlier))
        down, across = row - old_row, col - old_col
        for (row, col), cells in earlier.parcels.items():
            if self.parcels.get((row + down, col + across)) != cells:
                return None
        top, left = self.top + down * self.side, self.left + across * self.side
        return top - earlier.top, left - earlier.left

    def blocks(self, window: Bounds) -> Blocks:
        return self._layers[0].blocks(window)

    def all_blocks(self) -> Blocks:
        return self._layers[0].all_blocks()


def require_room(size: int, max_memory: int) -> None:
    if size > max_memory:
        raise MemoryError(f"at a byte a cell, this pattern needs over {max_memory:,} bytes")


def in_parcels(cells: Cells, side: int, max_memory: int) -> ParcelCells:
    bounds, across = cells.bounds or NOWHERE, side // 8
    require_near(bounds, "under a rule beyond two states and the 3x3 neighbourhood")
    require_room(_COPIES * 64 * cells.live_layer().count_blocks(), max_memory)
    live = cells.blocks(bounds)
    top, left = (edge - (edge - start) % 8 for edge, start in zip(bounds, live[:2], strict=False))
    layers = [live, *(layer.blocks(bounds) for layer in cells.digits)]
    layers = [_counted_from(top, left, blocks) for blocks in layers]
    rows, cols = (np.concatenate([blocks[i] for blocks in layers]) for i in (2, 3))
    examples, which = group(rows // across, cols // across)
    require_room(_COPIES * len(examples) * side * side, max_memory)
    states: Array = np.zeros((len(examples), side, side), np.uint8)
    for blocks, weight in zip(layers, WEIGHTS, strict=False):
        grids = np.zeros((len(examples), across, across), np.uint64)
        grids[which[: len(blocks.bits)], blocks.rows % across, blocks.cols % across] = blocks.bits
        states += unpack(grids.reshape(-1, across)).reshape(states.shape) * np.uint8(weight)
        which = which[len(blocks.bits) :]
    places = zip(*((line[examples] // across).tolist() for line in (rows, cols)), strict=True)
    parcels = {(row, col): part.tobytes() for (row, col), part in zip(places, states, strict=True)}
    return ParcelCells(parcels, side, top, left, cells.generation)


def _counted_from(top: int, left: int, blocks: Blocks) -> Blocks:
    if not len(blocks.bits):
        return blocks
    blocks = blocks.from_corner(None)
    down, across = blocks.top - top, blocks.left - left
    if down % 8 or across % 8:  # edits may leave layers out of step with each other
        rows, cols = blocks.offsets()
        return Blocks.from_cells(rows + down, cols + across, top, left)
    return Blocks(top, left, blocks.rows + down // 8, blocks.cols + across // 8, blocks.bits)


# The generations in a round at radius 1, which most small periods divide. Longer rounds repay
# Python's share of the time, but need a wider border, so they shorten as the radius grows.
_LONGEST_ROUND = 24
_STRIP_ROWS = 16  # taller strips have less border, but more empty space if the pattern is sparse
_BOARD_CELLS = 1 << 22  # a longer strip is cut, so that its copies stay small
_BOARD_COPIES = 4


class ParcelEngine:
    cells: Cells  # once loaded; they become parcels at the first step

    def __init__(self, rule: RuleSpec) -> None:
        self._stepper = _kernels.stepper_for(rule, (Edge.DEAD, Edge.DEAD))
        self._radius, self._round = rule.radius, max(1, round(_LONGEST_ROUND / rule.radius**0.67))
        self._side = 8 * math.ceil(self._round * rule.radius / 8)
        self._empty = bytes(self._side**2)
        # The cells after the last round, its length, and the parcels that it changed.
        self._last_round: tuple[Parcels | None, int, Iterable[Place]] = None, 0, ()

    def load(self, cells: Cells, limits: Limits) -> None:
        self.cells = cells

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        self.cells = edits.with_states(self.cells, window, states)

    def advance(self, generations: int, limits: Limits) -> None:
        now = self.cells
        if not (isinstance(now, ParcelCells) and now.side == self._side):
            now = in_parcels(now, self._side, limits.max_memory)
        step = partial(self._after_round, limits=limits)
        for cells in in_rounds(now, generations, self._round, step):
            self.cells = cells

    def _after_round(self, now: ParcelCells, count: int, limits: Limits) -> ParcelCells:
        old, (last_result, last_count, changed) = now.parcels, self._last_round
        if last_result is not old or last_count != count:
            changed = old
        updates: Parcels = {}
        for rows, cols in self._strips(changed):
            board_size = (len(rows) + 2) * (len(cols) + 2) * len(self._empty)
            held = (len(old) + len(updates)) * len(self._empty)
            require_room(held + _BOARD_COPIES * board_size, limits.max_memory)
            for place, cells in self._stepped(old, rows, cols, count, limits):
                if cells != old.get(place, self._empty):
                    updates[place] = cells
        new = old | updates
        for place, cells in updates.items():
            if cells == self._empty:
                del new[place]
        self._last_round = new, count, updates
        return ParcelCells(new, now.side, now.top, now.left, now.generation + count)

    def _strips(self, changed: Iterable[Place]) -> Iterator[tuple[range, list[int]]]:
        """Yield rows and columns that together cover every parcel at or beside a change."""
        by_row = defaultdict(list)
        for row, col in changed:
            by_row[row].append(col)
        rows, start = _with_neighbours(by_row), 0
        most_cols = max(_STRIP_ROWS, _BOARD_CELLS // (_STRIP_ROWS * len(self._empty)))
        while start < len(rows):
            top, stop = rows[start], start + 1
            while stop < min(len(rows), start + _STRIP_ROWS) and rows[stop] == rows[stop - 1] + 1:
                stop += 1
            strip = range(top, top + stop - start)
            near = (by_row.get(row, ()) for row in range(top - 1, strip.stop + 1))
            cols = _with_neighbours(set().union(*near))
            for first in range(0, len(cols), most_cols):
                yield strip, cols[first : first + most_cols]
            start = stop

    def _stepped(
        self, old: Parcels, rows: range, cols: list[int], count: int, limits: Limits
    ) -> Iterator[tuple[Place, bytes]]:
        side, empty, wanted = self._side, self._empty, set(cols)
        all_rows, all_cols = range(rows.start - 1, rows.stop + 1), _with_neighbours(cols)
        places = list(product(all_rows, all_cols))
        cells = b"".join([old.get(place, empty) for place in places])
        # A parcel's row as one item makes the two transpositions several times as fast.
        lines = np.frombuffer(cells, f"V{side}").reshape(len(all_rows), len(all_cols), side)
        board = lines.swapaxes(1, 2).copy()
        self._step(board.view(np.uint8).reshape(-1, len(all_cols) * side), count, limits)
        cells, size = board[1:-1].swapaxes(1, 2).tobytes(), len(empty)
        for index, place in enumerate(places[len(all_cols) : -len(all_cols)]):
            if place[1] in wanted:
                yield place, cells[index * size : (index + 1) * size]

    def _step(self, board: Bytes, count: int, limits: Limits) -> None:
        """Step only as much of the board as its live cells could reach."""
        reach = count * self._radius
        for axis in (1, 0):
            live = board.max(axis).nonzero()[0]
            if not len(live):
                return
            part = slice(max(0, live[0] - reach), live[-1] + reach + 1)
            board = board[part] if axis else board[:, part]
        threads = thread_count(limits.workers, board.size * count)
        self._stepper.advance(board[np.newaxis], None, count, threads)


def _with_neighbours(lines: Iterable[int]) -> list[int]:
    return sorted({line + step for line in lines for step in (-1, 0, 1)})
