"""The engine for finite grids: one array that the array kernels step."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter

import numpy as np

from fastlife._arrays import leaps
from fastlife._arrays.options import MAX_GENERATIONS
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.layers import split_states
from fastlife._plane.cells.protocol import Cells
from fastlife._plane.cells.windows import contains, draw, overlap, slices
from fastlife._plane.engines.engine import Limits
from fastlife._plane.engines.surfaces import Surface
from fastlife._rules.grids import Grid
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Bounds, Bytes

MAX_CELLS = 1 << 30
_BYTES_PER_CELL = 1.375  # during a step, beside the cells themselves: the result, and packed copies
_FIRST_STRIDE_UPDATES = 1 << 28  # a few milliseconds of the compiled kernels
_STRIDE_SECONDS = 0.2  # about the most work that Ctrl-C throws away
_STRIDE_GROWTH = 32  # at most; a quiet board's short strides are mostly packing and unpacking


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
        part = overlap(window, self.extent) or self.extent._replace(
            bottom=self.extent.top, right=self.extent.left
        )
        top, left = (
            part.top - (part.top - window.top) % 8,
            part.left - (part.left - window.left) % 8,
        )
        padded = np.pad(
            self.array[slices(part, self.extent)], ((part.top - top, 0), (part.left - left, 0))
        )
        return Blocks.from_array(padded, top, left)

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
        if states.ndim:
            self._paste(window, states)
        else:
            self._fill(window, int(states))

    def _fill(self, window: Bounds, state: int) -> None:
        require_inside(window if state else None, self.rule)
        if part := overlap(window, self._extent):
            self._write(part, state)

    def _paste(self, window: Bounds, cells: Array) -> None:
        part = overlap(window, self._extent)
        inside = cells[slices(part, window)] if part else cells[:0]
        if part != window and np.count_nonzero(inside) < np.count_nonzero(cells):
            require_inside(window, self.rule)
        if part:
            self._write(part, inside if self.cells.has_states else inside != 0)

    def _write(self, window: Bounds, cells: Array | int) -> None:
        self.cells = replace(self.cells)  # forgets its population and bounds
        self.cells.array[slices(window, self._extent)] = cells

    def advance(self, generations: int, limits: Limits) -> None:
        shape = self.cells.array.shape
        if (needed := int(_BYTES_PER_CELL * self.cells.array.size)) > limits.max_memory:
            raise MemoryError(f"a step of this grid needs {needed:,} bytes")
        stride = max(1, _FIRST_STRIDE_UPDATES // leaps.generation_cost(shape))

        def advance_leg(least: int, most: int) -> int:
            """Go in strides, so that Ctrl-C throws little work away."""
            nonlocal stride
            done = 0
            while done < least:
                began, cells = perf_counter(), self.cells
                counts = min(stride, least - done), min(stride, most - done)
                array, count = self._surface.after_leg(
                    cells.array, cells.generation, *counts, limits.workers
                )
                self.cells = replace(cells, array=array, generation=cells.generation + count)
                done += count
                room = int(_STRIDE_SECONDS / (perf_counter() - began))
                stride = min(max(stride, count * min(room, _STRIDE_GROWTH)), MAX_GENERATIONS)
            return done

        period_within = partial(self._period_within, limits)
        if skipped := leaps.advance_leaping(generations, shape, advance_leg, period_within):
            self.cells = replace(self.cells, generation=self.cells.generation + skipped)

    def _period_within(self, limits: Limits, limit: int) -> int:
        cells = self.cells
        return self._surface.period_within(cells.array, cells.generation, limit, limits.workers)


def require_inside(live: Bounds | None, rule: RuleSpec) -> None:
    if live and rule.grid and not contains(rule.grid.extent, live):
        raise ValueError(
            f"there are live cells outside the grid of {brief(str(rule))}, whose (top, left, "
            f"bottom, right) is {tuple(rule.grid.around(live))}; move them, or enlarge the grid"
        )
