"""A torus or a bounded plane, as one array that the array kernels step."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter

import numpy as np

from fastlife._arrays import evolve, find_cycle
from fastlife._cycle import Cycle
from fastlife._messages import brief
from fastlife._options import MAX_GENERATIONS
from fastlife._plane.blocks import Blocks
from fastlife._plane.tree import Tree, new_store
from fastlife._plane.windows import contains, draw, overlap, slices
from fastlife._rule import Grid, Rule
from fastlife._types import Array, Bounds, Bytes

MAX_CELLS = 1 << 30  # a byte each, and twice over during a step
_FIRST_STRIDE_UPDATES = 1 << 28  # a few milliseconds of the compiled kernels
_MIN_ROW_COST = 512  # in cells, since a tiny board's time goes on its edges
_STRIDE_SECONDS = 0.2  # about the most work that Ctrl-C throws away
_SEARCH_SHARE = 256  # a search for a cycle costs several times a plain run of its length


@dataclass(frozen=True)
class Board:
    """A step makes a new one, so that Ctrl-C cannot part the cells from their generation."""

    array: Bytes
    extent: Bounds
    rule: Rule
    generation: int

    @cached_property
    def population(self) -> int:
        return int(np.count_nonzero(self.array))

    @cached_property
    def bounds(self) -> Bounds | None:
        rows, cols = (np.flatnonzero(self.array.view(bool).any(axis)).tolist() for axis in (1, 0))
        top, left = self.extent[:2]
        return (
            (top + rows[0], left + cols[0], top + rows[-1] + 1, left + cols[-1] + 1)
            if rows
            else None
        )

    def cell(self, row: int, col: int) -> int:
        inside = contains(self.extent, (row, col, row + 1, col + 1))
        return int(self.array[row - self.extent[0], col - self.extent[1]]) if inside else 0

    def blocks(self, window: Bounds) -> Blocks:
        part = overlap(window, self.extent) or self.extent[:2] * 2
        top, left = part[0] - (part[0] - window[0]) % 8, part[1] - (part[1] - window[1]) % 8
        padded = np.pad(
            self.array[slices(part, self.extent)], ((part[0] - top, 0), (part[1] - left, 0))
        )
        return Blocks.from_array(padded, top, left)

    def tree(self) -> Tree:
        return Tree.build(self.blocks(self.extent), new_store(self.rule), self.generation)


class BoundedPlane:
    def __init__(self, tree: Tree, rule: Rule, grid: Grid) -> None:
        if grid.width * grid.height > MAX_CELLS:
            raise ValueError(
                f"rule {brief(str(rule))} names a grid of more than 2^30 cells; drop the suffix "
                "for the unbounded plane, or step an array with boundary="
            )
        self._extent, self.rule = grid.extent, rule
        self._boundary = "wrap" if grid.kind == "T" else "dead"
        self._require_inside(tree.bounds)
        self.cells = Board(
            draw(tree, self._extent), self._extent, rule._unbounded(), tree.generation
        )

    def _require_inside(self, live: Bounds | None) -> None:
        if live and not contains(self._extent, live):
            raise ValueError(
                f"there are live cells outside the grid of {brief(str(self.rule))}, whose "
                f"(top, left, bottom, right) is {self._extent}; move them, or enlarge the grid"
            )

    def fill(self, window: Bounds, alive: bool) -> None:
        self._require_inside(window if alive else None)
        if part := overlap(window, self._extent):
            self._write(part, alive)

    def paste(self, window: Bounds, cells: Array) -> None:
        part = overlap(window, self._extent)
        inside = cells[slices(part, window)] if part else cells[:0]
        if part != window and np.count_nonzero(inside) < np.count_nonzero(cells):
            self._require_inside(window)
        if part:
            self._write(part, inside != 0)

    def _write(self, window: Bounds, cells: Array | bool) -> None:
        self.cells = replace(self.cells)  # forgets its population and bounds
        self.cells.array[slices(window, self._extent)] = cells

    def advance(self, generations: int, engine: str, max_memory: int) -> None:
        """Go in strides. A long run looks for a cycle now and then, to leap over its repeats."""
        goal, (rows, cols) = self.cells.generation + generations, self.cells.array.shape
        stride = search = max(1, _FIRST_STRIDE_UPDATES // (rows * (cols + _MIN_ROW_COST)))
        while left := goal - self.cells.generation:
            done = generations - left
            if left // _SEARCH_SHARE > search and done >= search - stride:
                cycle = self.find_cycle(search)
                if cycle.found:
                    skipped = left - cycle.start - (left - cycle.start) % cycle.period
                    self._run(cycle.start, skipped)
                search *= 2
                continue
            began = perf_counter()
            self._run(min(stride, left), 0)
            stride *= 2 if perf_counter() - began < _STRIDE_SECONDS / 2 else 1

    def _run(self, generations: int, skipped: int) -> None:
        board = self.cells
        array = evolve(board.array, generations, rule=board.rule, boundary=self._boundary)
        self.cells = Board(
            array, self._extent, board.rule, board.generation + generations + skipped
        )

    def find_cycle(self, limit: int) -> Cycle:
        board, limit = self.cells, min(limit, MAX_GENERATIONS)
        return find_cycle(board.array, limit, rule=board.rule, boundary=self._boundary)
