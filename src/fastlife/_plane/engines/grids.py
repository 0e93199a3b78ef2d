"""The engine for finite grids: one array that the array kernels step.

The array holds the cells that differ from the background. Plain grids run on the array kernels' own
boundaries. Any other goes a generation at a time, with a margin that is filled from the cells
beyond each edge.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from fastlife import _kernels
from fastlife._arrays import leaps
from fastlife._arrays.options import MAX_GENERATIONS
from fastlife._arrays.runs import Cycle
from fastlife._kernels.stepper import Stepper
from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks
from fastlife._plane.cells.forms import Cells, split_states
from fastlife._plane.cells.windows import contains, draw, overlap, slices
from fastlife._plane.engines import Limits
from fastlife._rules.grids import Grid, Kind
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief
from fastlife._shared.machine import TYPICAL_LIFETIME, thread_count
from fastlife._shared.types import Array, Bounds, Bytes, Edge, Ints


@lru_cache(maxsize=8)
def _margin(grid: Grid) -> tuple[Ints, Ints]:
    """Return the places of the margin in a flattened padded array, and the cell that each shows."""
    height, width = grid.height, grid.width
    across, down = np.arange(-1, width + 1), np.arange(height)
    rows = np.concatenate([np.full(width + 2, -1), np.full(width + 2, height), down, down])
    cols = np.concatenate([across, across, np.full(height, -1), np.full(height, width)])
    from_rows, from_cols = grid.beyond(rows, cols)
    if grid.kind in (Kind.CROSS_SURFACE, Kind.SPHERE):  # beyond a corner lies the corner itself
        is_corner = (rows // height != 0) & (cols // width != 0)
        from_rows[is_corner] = rows[is_corner].clip(0, height - 1)
        from_cols[is_corner] = cols[is_corner].clip(0, width - 1)
    pitch = np.int64(width + 2)
    return (rows + 1) * pitch + cols + 1, (from_rows + 1) * pitch + from_cols + 1


def _after_leg(
    stepper: Stepper, array: Bytes, least: int, most: int, workers: Any
) -> tuple[Bytes, int]:
    result, threads = np.empty_like(array), thread_count(workers, array.size * least)
    return result, stepper.advance_leg(array[np.newaxis], result[np.newaxis], least, most, threads)


class Surface:
    def __init__(self, rule: RuleSpec, grid: Grid) -> None:
        self._rule, self._grid = rule, grid
        edge = Edge.WRAP if grid.is_plain and grid.kind == Kind.TORUS else Edge.DEAD
        self._edges = edge, edge
        self._steppers = [  # for even generations and for odd
            _kernels.stepper_for(rule.against_background(parity), self._edges) for parity in (0, 1)
        ]
        self.has_one_kernel = grid.is_plain and not rule.alternates

    def after_leg(
        self, array: Bytes, generation: int, least: int, most: int, workers: Any
    ) -> tuple[Bytes, int]:
        """Return a later array, and how much later it is: see `Stepper.advance_leg`."""
        if not self.has_one_kernel:
            return self.evolved(array, generation, least, workers), least
        return _after_leg(self._steppers[0], array, least, most, workers)

    def evolved(self, array: Bytes, generation: int, count: int, workers: Any) -> Bytes:
        if self.has_one_kernel:
            return _after_leg(self._steppers[0], array, count, count, workers)[0]
        if self._edges[0] == Edge.WRAP:  # with no outside, the true states can simply be stepped
            literal = _kernels.stepper_for(self._rule, self._edges)
            result, _ = _after_leg(literal, array ^ np.uint8(generation % 2), count, count, workers)
            result ^= np.uint8((generation + count) % 2)
            return result
        threads = thread_count(workers, array.size)
        if self._grid.is_plain:
            boards = array.copy(order="K")[np.newaxis]
            for done in range(generation, generation + count):
                self._steppers[done % 2].advance(boards, None, 1, threads)
            return np.asarray(boards[0])
        boards = np.zeros((1, array.shape[0] + 2, array.shape[1] + 2), np.uint8)
        boards[0, 1:-1, 1:-1] = array
        flat, (margin, shown) = boards.reshape(-1), _margin(self._grid)
        for done in range(generation, generation + count):
            flat[margin] = flat[shown]
            self._steppers[done % 2].advance(boards, None, 1, threads)
        return boards[0, 1:-1, 1:-1]

    def period_within(self, array: Bytes, generation: int, limit: int, workers: Any) -> int:
        """Return generations that bring back the cells and background, or 0 beyond the limit."""
        if self.has_one_kernel:
            threads = thread_count(workers, array.size * limit)
            return self._steppers[0].find_period(array[np.newaxis], limit, threads)
        later = array
        for period in range(2, limit + 1, 2):
            if np.array_equal(later := self.evolved(later, generation, 2, workers), array):
                return period
        return 0

    def find_cycle(self, array: Bytes, limit: int, workers: Any) -> Cycle:
        """This needs `has_one_kernel`: plain edges, and the same table at every generation."""
        threads = thread_count(workers, array.size * min(limit, TYPICAL_LIFETIME))
        limit = min(limit, MAX_GENERATIONS)
        found = self._steppers[0].find_cycles(array[np.newaxis], limit, threads)
        return Cycle(int(found[0][0]), int(found[1][0]))


MAX_CELLS = 1 << 30
_BYTES_PER_CELL = 1.375  # during a step, beside the cells themselves: the result, and packed copies
_FIRST_JUMP_UPDATES = 1 << 28  # a few milliseconds of the compiled kernels
_JUMP_SECONDS = 0.2  # about the most work that Ctrl-C throws away
_JUMP_GROWTH = 32  # at most; a quiet board's short jumps are mostly packing and unpacking


@dataclass(frozen=True)
class GridCells(Cells):
    """Each step makes a new one, so that after Ctrl-C the cells still match their generation."""

    array: Bytes
    extent: Bounds
    generation: int = 0
    has_states: bool = False

    @cached_property
    def digits(self) -> list["GridCells"]:
        masks = split_states(self.array)[1:] if self.has_states else []
        return [GridCells(mask.view(np.uint8), self.extent, self.generation) for mask in masks]

    @cached_property
    def population(self) -> int:
        return int(np.count_nonzero(self.array))

    @cached_property
    def bounds(self) -> Bounds | None:
        rows, cols = (np.asarray(self.array.max(axis) != 0) for axis in (1, 0))
        if not rows.any():
            return None
        top, left, bottom, right = self.extent
        gaps = [int(line.argmax()) for line in (rows, cols, rows[::-1], cols[::-1])]
        return Bounds(top + gaps[0], left + gaps[1], bottom - gaps[2], right - gaps[3])

    def cell(self, row: int, col: int) -> int:
        inside = contains(self.extent, Bounds(row, col, row + 1, col + 1))
        return int(self.array[row - self.extent.top, col - self.extent.left]) if inside else 0

    def blocks(self, window: Bounds) -> Blocks:
        if not (part := overlap(window, self.extent)):
            return NO_BLOCKS
        above, before = (part.top - window.top) % 8, (part.left - window.left) % 8
        padded = np.pad(self.array[slices(part, self.extent)], ((above, 0), (before, 0)))
        return Blocks.from_array(padded, part.top - above, part.left - before)

    def all_blocks(self) -> Blocks:
        return Blocks.from_array(self.array, self.extent.top, self.extent.left)


class GridEngine:
    def __init__(self, rule: RuleSpec, grid: Grid) -> None:
        if grid.width * grid.height > MAX_CELLS:
            raise ValueError(
                f"rule {brief(str(rule))} names a grid of more than 2^30 cells; drop the suffix "
                "for the unbounded plane, or step an array with boundary="
            )
        self._extent, self.rule, self._surface = grid.extent, rule, Surface(rule, grid)

    def load(self, cells: Cells, limits: Limits) -> None:
        require_inside(cells.bounds, self.rule)
        array = draw(cells, self._extent)
        self.cells = GridCells(array, self._extent, cells.generation, self.rule.states > 2)

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        part, values = overlap(window, self._extent), states
        if states.ndim:
            values = states[slices(part, window)] if part else states[:0]
        inside = np.count_nonzero(values) if states.ndim else 0
        if part != window and np.count_nonzero(states) > inside:
            require_inside(window, self.rule)
        if part:
            self.cells = replace(self.cells)  # forgets its population and bounds
            values = values if self.cells.has_states else values != 0
            self.cells.array[slices(part, self._extent)] = values

    def advance(self, generations: int, limits: Limits) -> None:
        shape = self.cells.array.shape
        if (needed := int(_BYTES_PER_CELL * self.cells.array.size)) > limits.max_memory:
            raise MemoryError(f"a step of this grid needs {needed:,} bytes")
        jump = max(1, _FIRST_JUMP_UPDATES // leaps.generation_cost(shape))

        def advance_leg(least: int, most: int) -> int:
            """Go in jumps, so that Ctrl-C throws little work away."""
            nonlocal jump
            done = 0
            while done < least:
                began, cells = perf_counter(), self.cells
                counts = min(jump, least - done), min(jump, most - done)
                array, count = self._surface.after_leg(
                    cells.array, cells.generation, *counts, limits.workers
                )
                self.cells = replace(cells, array=array, generation=cells.generation + count)
                done += count
                room = int(_JUMP_SECONDS / (perf_counter() - began))
                jump = min(max(jump, count * min(room, _JUMP_GROWTH)), MAX_GENERATIONS)
            return done

        def period_within(limit: int) -> int:
            cells = self.cells
            return self._surface.period_within(cells.array, cells.generation, limit, limits.workers)

        if skipped := leaps.advance_leaping(generations, shape, advance_leg, period_within):
            self.cells = replace(self.cells, generation=self.cells.generation + skipped)


def require_inside(live: Bounds | None, rule: RuleSpec) -> None:
    if live and rule.grid and not contains(rule.grid.extent, live):
        raise ValueError(
            f"there are live cells outside the grid of {brief(str(rule))}, whose (top, left, "
            f"bottom, right) is {tuple(rule.grid.around(live))}; move them, or enlarge the grid"
        )
