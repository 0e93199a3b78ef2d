"""Stepping the array of a grid, whichever way its edges are joined and whatever its background.

The array holds the cells that differ from the background. Plain grids run on the array kernels' own
boundaries. Any other goes a generation at a time, with a margin that is filled from the cells
beyond each edge.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from fastlife import _kernels
from fastlife._arrays.cycle import Cycle
from fastlife._arrays.options import MAX_GENERATIONS
from fastlife._kernels.stepper import Stepper
from fastlife._rules.grids import Grid, Kind
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Bytes, Edge, Ints
from fastlife._shared.workers import TYPICAL_LIFETIME, thread_count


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
        result, threads = np.empty_like(array), thread_count(workers, array.size * least)
        stacks = array[np.newaxis], result[np.newaxis]
        return result, self._steppers[0].advance_leg(*stacks, least, most, threads)

    def evolved(self, array: Bytes, generation: int, count: int, workers: Any) -> Bytes:
        if self.has_one_kernel:
            return self._run(array, count, self._steppers[0], workers)
        if self._edges[0] == Edge.WRAP:  # with no outside, the true states can simply be stepped
            literal = _kernels.stepper_for(self._rule, self._edges)
            result = self._run(array ^ np.uint8(generation % 2), count, literal, workers)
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

    @staticmethod
    def _run(array: Bytes, count: int, stepper: Stepper, workers: Any) -> Bytes:
        result, threads = np.empty_like(array), thread_count(workers, array.size * count)
        stepper.advance(array[np.newaxis], result[np.newaxis], count, threads)
        return result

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
