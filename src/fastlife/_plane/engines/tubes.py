"""The engine for tubes and strips, which are grids with no end one way.

For each round, the stretches that hold cells are laid end to end in one array, with just enough
room between them that they cannot meet. So ships that fly apart cost no more for the distance.
"""

from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import Blocks, pack, require_near, unpack
from fastlife._plane.cells.forms import Cells, as_cells
from fastlife._plane.cells.tree import Tree
from fastlife._plane.engines import Limits, in_rounds
from fastlife._plane.engines.grids import Surface, require_inside
from fastlife._rules.grids import Grid
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds, Ints, Place, Words

_ROUND = 240  # generations: enough to repay the laying out, and a multiple of the common periods
_SECONDS_AT_A_TIME = (
    0.05  # seconds between updates of `cells`, which is about what Ctrl-C throws away
)
_BYTES_PER_CELL = 3  # of the array, its result and their packed copies


@dataclass(frozen=True)
class _Stretches:
    """The lines of blocks across the grid that hold cells."""

    top: int  # of the first line
    left: int
    places: Ints  # of each line, in blocks along the grid from the first
    lines: Words
    generation: int

    def shift_from(self, old: "_Stretches") -> Place | None:
        if np.array_equal(self.places, old.places) and np.array_equal(self.lines, old.lines):
            return self.top - old.top, self.left - old.left
        return None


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
        goal, due = self.cells.generation + generations, perf_counter() + _SECONDS_AT_A_TIME
        if not (bounds := self.cells.bounds):
            self.cells = as_cells(self.cells.snapshot(), goal)
            return
        step = partial(self._after_round, limits=limits)
        for now in in_rounds(self._stretches(bounds, limits), generations, _ROUND, step):
            if now.generation == goal or perf_counter() > due:
                which, across = np.nonzero(now.lines)
                rows, cols = self._oriented(now.places[which], across)
                blocks = Blocks(now.top, now.left, rows, cols, now.lines[which, across])
                self.cells, due = (
                    as_cells(blocks, now.generation),
                    perf_counter() + _SECONDS_AT_A_TIME,
                )

    def _oriented(self, one: Any, other: Any) -> tuple[Any, Any]:
        """Turn (along, across) into (row, column), or back again."""
        return (one, other) if self._is_upright else (other, one)

    def _stretches(self, bounds: Bounds, limits: Limits) -> _Stretches:
        window = self._grid.around(bounds)
        require_near(window, "on a tube or strip")
        # A line holds a block for every eight cells of the breadth at most.
        self._require_room(self.cells.live_layer().count_blocks() // -(-self._breadth // 8), limits)
        blocks, edge = self.cells.blocks(window), self._oriented(*self._grid.corner)[1]
        if (self._oriented(blocks.top, blocks.left)[1] - edge) % 8:
            blocks = self._in_step_with_grid(window)
        along, across = self._oriented(blocks.rows, blocks.cols)
        start, side = self._oriented(blocks.top, blocks.left)
        places, which = np.unique(along, return_inverse=True)
        self._require_room(len(places), limits)
        lines = np.zeros((len(places), -(-self._breadth // 8)), np.uint64)
        lines[which, across + (side - edge) // 8] = blocks.bits
        top, left = self._oriented(start + 8 * int(places[0]), edge)
        return _Stretches(top, left, places - places[0], lines, self.cells.generation)

    def _in_step_with_grid(self, window: Bounds) -> Blocks:
        table = self.cells.tree().node_table()
        level = max(table.level, max(window.height, window.width).bit_length())
        return Tree.build(table.reframed(window.top, window.left, level)).blocks(window)

    def _require_room(self, lines: int, limits: Limits) -> None:
        if (needed := _BYTES_PER_CELL * 8 * lines * self._breadth) > limits.max_memory:
            raise MemoryError(f"a step of this grid needs {needed:,} bytes")

    def _after_round(self, now: _Stretches, count: int, limits: Limits) -> _Stretches:
        if not len(now.places):
            return replace(now, generation=now.generation + count)
        reach = count // 8 + 1  # in blocks, with a cell to spare
        gaps = np.minimum(np.diff(now.places), 2 * reach + 1)
        slots = reach + np.concatenate([[0], gaps.cumsum()])
        self._require_room(length := int(slots[-1]) + reach + 1, limits)
        lines = np.zeros((length, now.lines.shape[1]), np.uint64)
        lines[slots] = now.lines
        # The kernels are fastest on long rows, whichever way the grid lies.
        if self._is_upright:
            array = np.asfortranarray(unpack(lines)[:, : self._breadth])
        else:
            array = unpack(lines.T)[: self._breadth]
        grid = pack(self._surface.evolved(array, now.generation, count, limits.workers))
        lines = grid if self._is_upright else grid.T
        live = np.flatnonzero(lines.any(axis=1))
        nearest = np.searchsorted(slots - reach, live, side="right") - 1
        places = live + (now.places - slots)[nearest]
        down, across = self._oriented(8 * int(places[0]) if len(live) else 0, 0)
        top, left = now.top + down, now.left + across
        return _Stretches(top, left, places - places[:1], lines[live], now.generation + count)
