"""The engine for tubes and strips, which are grids with no end one way.

For each stride, the stretches that hold cells are laid end to end in one array, with just enough
room between them that they cannot meet. So ships that fly apart cost no more for the distance.
"""

from time import perf_counter
from typing import NamedTuple

import numpy as np

from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import Blocks, pack, require_near, unpack
from fastlife._plane.cells.forms import Cells, as_cells
from fastlife._plane.cells.tree import Tree
from fastlife._plane.engines import Limits
from fastlife._plane.engines.grids import Surface, require_inside
from fastlife._rules.grids import Grid
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds, Ints, Words

_STRIDE = 240  # generations: enough to repay the laying out, and a multiple of the common periods
_SLICE = 0.05  # seconds between updates of `cells`, which is about what Ctrl-C throws away
_BYTES_PER_CELL = 3  # of the array, its result and their packed copies


class _Stretches(NamedTuple):
    """The lines of blocks across the grid that hold cells."""

    start: int  # in cells, along the grid
    places: Ints  # in blocks from there, the first being 0
    lines: Words

    def has_shape_of(self, other: "_Stretches") -> bool:
        return np.array_equal(self.places, other.places) and np.array_equal(self.lines, other.lines)


class TubeEngine:
    cells: Cells  # once loaded

    def __init__(self, rule: RuleSpec, grid: Grid) -> None:
        self._rule, self._grid, self._surface = rule, grid, Surface(rule, grid)
        self._is_upright = not grid.height  # so that it is its rows that have no end
        self._breadth = grid.width or grid.height

    def load(self, cells: Cells, limits: Limits) -> None:
        require_inside(cells.bounds, self._rule)
        self.cells = cells

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        self.load(edits.assigned(self.cells.tree(), window, states), limits)

    def advance(self, generations: int, limits: Limits) -> None:
        """A pattern that has come back, perhaps further along, leaps over its repeats."""
        generation, goal = self.cells.generation, self.cells.generation + generations
        if not (bounds := self.cells.bounds):
            self.cells = as_cells(self.cells.snapshot(), goal)
            return
        now = earlier = self._stretches(bounds, limits)
        earlier_generation, first, due = generation, generation, perf_counter() + _SLICE
        while generation < goal:
            count = min(_STRIDE, goal - generation)
            now, generation = self._stride(now, generation, count, limits), generation + count
            if now.has_shape_of(earlier):
                repeats = (goal - generation) // (period := generation - earlier_generation)
                now = now._replace(start=now.start + repeats * (now.start - earlier.start))
                generation += repeats * period
            if generation - earlier_generation > earlier_generation - first:
                earlier, earlier_generation = now, generation
            if generation == goal or perf_counter() > due:
                self.cells = as_cells(self._blocks(now), generation)
                due = perf_counter() + _SLICE

    def _stretches(self, bounds: Bounds, limits: Limits) -> _Stretches:
        window = self._grid.around(bounds)
        require_near(window, "on a tube or strip")
        # A line holds a block for every eight cells of the breadth at most.
        self._require_room(self.cells.live_layer().count_blocks() // -(-self._breadth // 8), limits)
        blocks = self.cells.blocks(window)
        top, left = self._grid.corner
        if (blocks.left - left if self._is_upright else blocks.top - top) % 8:
            blocks = self._in_step_with_grid(window)
        along, across = (
            (blocks.rows, blocks.cols) if self._is_upright else (blocks.cols, blocks.rows)
        )
        start, offset = (
            (blocks.top, blocks.left - left)
            if self._is_upright
            else (blocks.left, blocks.top - top)
        )
        places, which = np.unique(along, return_inverse=True)
        self._require_room(len(places), limits)
        lines = np.zeros((len(places), -(-self._breadth // 8)), np.uint64)
        lines[which, across + offset // 8] = blocks.bits
        return _Stretches(start + 8 * int(places[0]), places - places[0], lines)

    def _in_step_with_grid(self, window: Bounds) -> Blocks:
        table = self.cells.tree().node_table()
        level = max(table.level, max(window.height, window.width).bit_length())
        return Tree.build(table.reframed(window.top, window.left, level)).blocks(window)

    def _require_room(self, lines: int, limits: Limits) -> None:
        if (needed := _BYTES_PER_CELL * 8 * lines * self._breadth) > limits.max_memory:
            raise MemoryError(f"a step of this grid needs {needed:,} bytes")

    def _stride(self, now: _Stretches, generation: int, count: int, limits: Limits) -> _Stretches:
        if not len(now.places):
            return now
        reach = count // 8 + 1  # in blocks, with a cell to spare
        gaps = np.minimum(np.diff(now.places), 2 * reach + 1)
        slots = reach + np.concatenate([[0], gaps.cumsum()])
        self._require_room(length := int(slots[-1]) + reach + 1, limits)
        lines = np.zeros((length, now.lines.shape[1]), np.uint64)
        lines[slots] = now.lines
        array = unpack(lines if self._is_upright else lines.T)
        # The kernels are fastest on long rows, whichever way the grid lies.
        array = (
            np.asfortranarray(array[:, : self._breadth])
            if self._is_upright
            else array[: self._breadth]
        )
        grid = pack(self._surface.evolved(array, generation, count, limits.workers))
        lines = grid if self._is_upright else grid.T
        live = np.flatnonzero(lines.any(axis=1))
        if not len(live):
            return _Stretches(0, live, lines[live])
        nearest = np.searchsorted(slots - reach, live, side="right") - 1
        places = live + (now.places - slots)[nearest]
        return _Stretches(now.start + 8 * int(places[0]), places - places[0], lines[live])

    def _blocks(self, now: _Stretches) -> Blocks:
        (which, across), (top, left) = np.nonzero(now.lines), self._grid.corner
        along, bits = now.places[which], now.lines[which, across]
        if self._is_upright:
            return Blocks(now.start, left, along, across, bits)
        return Blocks(top, now.start, across, along, bits)
