"""The engine for counting rules on the open plane, which hands what changes to the array kernels.

In a round, nothing travels further than a parcel's side. So a parcel's next cells depend only on
itself and the eight around it, and if none of those changed in the last round, it will not change
in this one. The parcels that may change are taken in strips of a few rows. A strip's columns
are laid side by side in one board, with a border of their neighbours, whose results are dropped.
If that board holds all of a small pattern, the round goes on until a cell nears its edge.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, product, repeat
from time import perf_counter
from typing import TypeAlias

import numpy as np

from fastlife import _kernels
from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import NO_BLOCKS, require_near
from fastlife._plane.cells.forms import ByLayers, Cells, ListedCells, as_cells, split_states
from fastlife._plane.cells.states import Covering, Places, StateTree
from fastlife._plane.cells.windows import SMALL_WINDOW
from fastlife._plane.engines import Limits, in_rounds
from fastlife._plane.engines.policy import Forecast
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes, Place

Parcels: TypeAlias = dict[Place, bytes]

_COPIES = 3  # while parcels are made: their states, one layer's share of those, and the result
_FEW_PARCELS = 16  # a round of no more than these costs mostly its calls
_FAR = 1 << 60  # cells from the first parcel, within which int64 can count


def _board_of(parcels: list[bytes], rows: int, side: int) -> Bytes:
    """Lay out some rows of parcels."""
    # A parcel's row as one item makes the transposition several times as fast.
    lines = np.frombuffer(b"".join(parcels), f"V{side}").reshape(rows, -1, side)
    return lines.swapaxes(1, 2).copy().view(np.uint8).reshape(rows * side, -1)


def _parcels_in(board: Bytes, side: int) -> list[bytes]:
    lines = board.view(f"V{side}").reshape(len(board) // side, side, -1)
    parcels: list[bytes] = lines.swapaxes(1, 2).ravel().view(f"V{side * side}").tolist()
    return parcels


@dataclass(frozen=True)
class ParcelCells(ByLayers):
    """Squares of one byte a cell, kept by their place. No parcel is empty.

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
    def layers(self) -> list[Cells]:
        corners = np.array(list(self.parcels), np.int64).reshape(-1, 2)
        places, states = Places(self.top, self.left, *corners.T), self._stack(list(self.parcels))
        return [ListedCells(places.blocks_of(one), self.generation) for one in split_states(states)]

    def around(self, window: Bounds) -> tuple[range, range, Bytes, Bytes]:
        """Return the parcels that a window touches, as a board, and the window within that."""
        side, (top, left, bottom, right) = self.side, window.moved(-self.top, -self.left)
        rows, cols = range(top // side, -(-bottom // side)), range(left // side, -(-right // side))
        parcels = map(self.parcels.get, product(rows, cols), repeat(bytes(side * side)))
        board = _board_of(list(parcels), len(rows), side)
        return rows, cols, board, board[top % side :, left % side :][: bottom - top, : right - left]

    def states_in(self, window: Bounds) -> Bytes:
        return self.around(window)[-1].copy()

    def cell(self, row: int, col: int) -> int:
        (y, down), (x, across) = (divmod(n, self.side) for n in (row - self.top, col - self.left))
        cells = self.parcels.get((y, x))
        return cells[down * self.side + across] if cells else 0

    def shift_from(self, earlier: "ParcelCells") -> Place | None:
        """Any pattern may have moved by whole parcels, and a small one by any amount."""
        (row, col), (old_row, old_col) = (min(c.parcels, default=(0, 0)) for c in (self, earlier))
        down, across = row - old_row, col - old_col
        if len(self.parcels) == len(earlier.parcels) and all(
            self.parcels.get((row + down, col + across)) == cells
            for (row, col), cells in earlier.parcels.items()
        ):
            top, left = self.top + down * self.side, self.left + across * self.side
            return top - earlier.top, left - earlier.left
        if len(self.parcels) > _FEW_PARCELS or self.population != earlier.population:
            return None
        new, old = self.bounds or NOWHERE, earlier.bounds or NOWHERE
        is_small = max(box.height * box.width for box in (new, old)) <= SMALL_WINDOW
        if is_small and np.array_equal(self.states_in(new), earlier.states_in(old)):
            return new.top - old.top, new.left - old.left
        return None


def require_room(size: int, max_memory: int) -> None:
    if size > max_memory:
        raise MemoryError(f"at a byte a cell, this pattern needs over {max_memory:,} bytes")


def in_parcels(cells: Cells, side: int, max_memory: int) -> ParcelCells:
    require_near(cells.bounds or NOWHERE, "under this rule without HashLife")
    require_room(_COPIES * 64 * cells.live_layer().count_blocks(), max_memory)
    covering = Covering([layer.all_blocks() for layer in (cells, *cells.digits)], side)
    top, left, rows, cols = covering.places
    require_room(_COPIES * len(rows) * side * side, max_memory)
    squares = covering.states().reshape(-1).view(f"V{side * side}").tolist()
    parcels = dict(zip(zip(rows.tolist(), cols.tolist(), strict=True), squares, strict=True))
    return ParcelCells(parcels, side, top, left, cells.generation)


# The generations in a round at radius 1, which most small periods divide. Longer rounds repay
# Python's share of the time, but need a wider border, so they shorten as the radius grows.
_LONGEST_ROUND = 24
_ROUNDS_ON_ONE_BOARD = 4  # at most, for a small pattern; more would delay finding its period
_STRIP_ROWS = 16  # taller strips have less border, but more empty space if the pattern is sparse
_BOARD_CELLS = 1 << 22  # a longer strip is cut, so that its copies stay small
_BOARD_COPIES = 4

# What a round takes on a fast processor. "auto" corrects these as it times the parcels.
_SECONDS_PER_ROUND, _SECONDS_PER_PARCEL = 1e-4, 1.5e-6
_SLOWDOWNS, _SLOWDOWN_WITHOUT_SHUFFLES = {"avx512": 1, "avx2": 1, "neon": 1.5, "python": 40}, 5
_MOVING_SECONDS, _MOVING_SECONDS_PER_PARCEL = 1e-3, 1e-5  # to or from a tree
# For each square of 64x64 that holds cells: about how many parcels do, and how many are stepped.
_SQUARE_SIDE, _PARCELS_IN_A_SQUARE, _STEPPED_FOR_A_SQUARE = 64, 4, 14
_BLOCKS_IN_A_SQUARE = 8
_BRIEF_ROUNDS = 2  # which are done before HashLife could start


class ParcelEngine:
    cells: Cells  # once loaded; they become parcels at the first step

    def __init__(self, rule: RuleSpec) -> None:
        self._stepper = _kernels.stepper_for_plane(rule)
        self._radius, self._round = rule.radius, max(1, round(_LONGEST_ROUND / rule.radius**0.67))
        self._side = 8 * math.ceil(self._round * rule.radius / 8)
        self._empty = bytes(self._side**2)
        # The cells after the last round, its length, and the parcels that it changed.
        self._last_round: tuple[Parcels | None, int, set[Place]] = None, 0, set()
        self._stepped_parcels = 0  # in that round

    def load(self, cells: Cells, limits: Limits) -> None:
        is_hashlifes = type(cells) is StateTree  # which it may free
        self.cells = in_parcels(cells, self._side, limits.max_memory) if is_hashlifes else cells

    def unload(self) -> None:
        self.cells, self._last_round = as_cells(NO_BLOCKS, self.cells.generation), (None, 0, set())

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        if not self.try_assign(window, states, limits):
            self.cells = edits.with_states(self.cells, window, states)

    def try_assign(self, window: Bounds, states: Array, limits: Limits) -> bool:
        """Return False, and change nothing, if that would take a pass over the whole pattern."""
        if type(now := self.cells) is not ParcelCells:
            self.cells = edits.with_states(now, window, states)
            return True
        reach = max(map(abs, window.moved(-now.top, -now.left)))
        if window.height * window.width > SMALL_WINDOW or reach > _FAR:
            return False
        rows, cols, board, part = now.around(window)
        part[...] = states
        edited = dict(zip(product(rows, cols), _parcels_in(board, now.side), strict=True))
        self._last_round[2].update(edited)
        self.cells = replace(now)  # which forgets the population, the bounds and the layers
        changes = [
            partial(now.parcels.pop, place, None)
            if cells == self._empty
            else partial(now.parcels.__setitem__, place, cells)
            for place, cells in edited.items()
        ]
        list(map(operator.call, changes))  # one call into C, so that Ctrl-C cannot come between
        return True

    def advance(self, generations: int, limits: Limits) -> None:
        self.run(generations, math.inf, limits)

    def run(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go as far as about `seconds` allow."""
        now, deadline = self.cells, perf_counter() + seconds
        if type(now) is not ParcelCells:
            now = in_parcels(now, self._side, limits.max_memory)
        step = partial(self._after_round, first=now.generation, limits=limits)
        for cells in in_rounds(now, generations, _ROUNDS_ON_ONE_BOARD * self._round, step):
            self.cells = cells
            if perf_counter() > deadline:
                return

    def is_brief(self, cells: Cells, generations: int) -> bool:
        """Say whether HashLife has nothing to gain yet. A small pattern may be about to repeat."""
        if type(cells) is StateTree:
            return False
        return generations <= _BRIEF_ROUNDS * self._round or self._count(cells)[0] < _FEW_PARCELS

    def forecast(self, cells: Cells, limits: Limits) -> Forecast | None:
        """Return None if parcels cannot hold the cells."""
        count, stepped, density = self._count(cells)
        if (
            _COPIES * count * len(self._empty) > limits.max_memory
            and type(cells) is not ParcelCells
        ):
            return None
        each = _SECONDS_PER_PARCEL * _SLOWDOWNS.get(_kernels.name, _SLOWDOWN_WITHOUT_SHUFFLES)
        moving = _MOVING_SECONDS + count * _MOVING_SECONDS_PER_PARCEL
        return Forecast(
            moving=moving * (_SLOWDOWNS["python"] if _kernels.name == "python" else 1),
            pace=(_SECONDS_PER_ROUND + stepped * each) / self._round,
            density=density,
        )

    def _count(self, cells: Cells) -> tuple[float, float, float]:
        """Estimate the parcels that hold cells, those that a round steps, and their density."""
        if type(cells) is ParcelCells:
            is_known = self._last_round[0] is cells.parcels
            return len(cells.parcels), self._stepped_parcels if is_known else len(cells.parcels), 0
        if type(cells) is StateTree:
            tree = cells.picture
            level = (_SQUARE_SIDE * tree.store.cell_side - 1).bit_length()
            squares, _ = tree.store.survey(tree.level, tree.root, level) or (math.inf, 0)
            area = squares * _SQUARE_SIDE**2
        else:
            blocks = min(cells.live_layer().count_blocks(), _FAR)
            squares, area = blocks / _BLOCKS_IN_A_SQUARE, 64 * blocks
        bounds = cells.bounds or NOWHERE
        if max(bounds.height, bounds.width, area) > _FAR:
            return math.inf, math.inf, 0
        density = cells.population / max(1, area)
        return _PARCELS_IN_A_SQUARE * squares, _STEPPED_FOR_A_SQUARE * squares, density

    def _after_round(self, now: ParcelCells, most: int, first: int, limits: Limits) -> ParcelCells:
        """No round is much longer than the call since `first`, or a period would be found late."""
        old, (last_result, last_count, last_changed) = now.parcels, self._last_round
        count = min(most, self._round)
        changed = last_changed if last_result is old and last_count == count else old.keys()
        strips, self._stepped_parcels = list(self._strips(changed)), 0
        updates: Parcels = {}
        for rows, cols in strips:
            board_size = (len(rows) + 2) * (len(cols) + 2) * len(self._empty)
            held = (len(old) + len(updates)) * len(self._empty)
            require_room(held + _BOARD_COPIES * board_size, limits.max_memory)
            is_all = len(strips) == 1 and len(old) <= _FEW_PARCELS and old.keys() <= changed
            longest = max(count, min(most, now.generation - first)) if is_all else count
            changes, count = self._changes_in(old, rows, cols, count, longest, limits)
            updates |= changes
        new = old | updates
        for place, cells in updates.items():
            if cells == self._empty:
                del new[place]
        self._last_round = new, count, set(updates)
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

    def _changes_in(
        self, old: Parcels, rows: range, cols: list[int], least: int, most: int, limits: Limits
    ) -> tuple[Parcels, int]:
        """Step a strip, and say how far. Empty parcels are laid out only beside others."""
        around = product(range(rows.start - 1, rows.stop + 1), _with_neighbours(cols))
        if not (near := old.keys() & around):
            return {}, least
        near_rows, near_cols = zip(*near, strict=True)
        all_rows = range(
            max(min(near_rows), rows.start) - 1, min(max(near_rows) + 1, rows.stop) + 1
        )
        places = list(product(all_rows, all_cols := _with_neighbours(set(near_cols))))
        if all_cols[-1] - all_cols[0] >= len(all_cols):  # parts that lie apart would meet
            most = least
        before = list(map({place: old[place] for place in near}.get, places, repeat(self._empty)))
        board = _board_of(before, len(all_rows), self._side)
        threads = thread_count(limits.workers, board.size * least)
        count = self._stepper.advance_live_cells(board, self._radius, least, most, threads)
        self._stepped_parcels += len(places) * least // count
        after, wanted = _parcels_in(board, self._side), set(cols)
        changes = compress(zip(places, after, strict=True), map(operator.ne, before, after))
        return {at: cells for at, cells in changes if at[0] in rows and at[1] in wanted}, count


def _with_neighbours(lines: Iterable[int]) -> list[int]:
    return sorted({line + step for line in lines for step in (-1, 0, 1)})
