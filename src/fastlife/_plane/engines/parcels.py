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
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress, product, repeat
from time import perf_counter
from typing import NamedTuple

from fastlife import _kernels
from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import NO_BLOCKS
from fastlife._plane.cells.forms import Cells, as_cells
from fastlife._plane.cells.parcels import (
    COPIES,
    FEW_PARCELS,
    ParcelCells,
    Parcels,
    board_of,
    in_parcels,
    parcels_in,
    require_room,
)
from fastlife._plane.cells.states import StateTree
from fastlife._plane.cells.windows import SMALL_WINDOW
from fastlife._plane.engines import Limits, in_rounds
from fastlife._plane.engines.policy import Forecast
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.types import NOWHERE, Array, Bounds, Place

_FAR = 1 << 60  # cells from the first parcel, within which int64 can count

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
_BLOCKS_IN_A_SQUARE = 32  # a generous guess, so that parcels are timed before HashLife is tried
_BRIEF_ROUNDS = 2  # which are done before HashLife could start


class _Paused(NamedTuple):
    """A run that ran out of time. Starting it afresh would start the search for a period again."""

    rounds: Iterator[ParcelCells]
    cells: ParcelCells
    left: int  # generations
    limits: Limits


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
        self._paused: _Paused | None = None

    def load(self, cells: Cells, limits: Limits) -> None:
        if type(cells) is StateTree:  # which HashLife may free
            cells = in_parcels(cells, self._side, limits.max_memory)
        self.cells = cells

    def unload(self) -> None:
        self.cells, self._last_round = as_cells(NO_BLOCKS, self.cells.generation), (None, 0, set())
        self._paused = None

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
        edited = dict(zip(product(rows, cols), parcels_in(board, now.side), strict=True))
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
        paused, self._paused = self._paused, None
        if paused and paused.cells is now and (paused.left, paused.limits) == (generations, limits):
            rounds = paused.rounds
        else:
            if type(now) is not ParcelCells:
                now = in_parcels(now, self._side, limits.max_memory)
            step = partial(self._after_round, first=now.generation, limits=limits)
            rounds = in_rounds(now, generations, _ROUNDS_ON_ONE_BOARD * self._round, step)
        for cells in rounds:
            self.cells, left = cells, now.generation + generations - cells.generation
            if left and perf_counter() > deadline:
                self._paused = _Paused(rounds, cells, left, limits)
                return

    def is_brief(self, cells: Cells, generations: int) -> bool:
        """Say whether HashLife has nothing to gain yet. A small pattern may be about to repeat."""
        if type(cells) is StateTree:
            return False
        return generations <= _BRIEF_ROUNDS * self._round or self._count(cells)[0] < FEW_PARCELS

    def forecast(self, cells: Cells, limits: Limits) -> Forecast | None:
        """Return None if parcels cannot hold the cells."""
        count, stepped, density = self._count(cells)
        if COPIES * count * len(self._empty) > limits.max_memory and type(cells) is not ParcelCells:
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
            tree = cells.bitmap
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
            is_all = len(strips) == 1 and len(old) <= FEW_PARCELS and old.keys() <= changed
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
        board = board_of(before, len(all_rows), self._side)
        threads = thread_count(limits.workers, board.size * least)
        count = self._stepper.advance_live_cells(board, self._radius, least, most, threads)
        self._stepped_parcels += len(places) * least // count
        after, wanted = parcels_in(board, self._side), set(cols)
        changes = compress(zip(places, after, strict=True), map(operator.ne, before, after))
        return {at: cells for at, cells in changes if at[0] in rows and at[1] in wanted}, count


def _with_neighbours(lines: Iterable[int]) -> list[int]:
    return sorted({line + step for line in lines for step in (-1, 0, 1)})
