"""The compiled backend. It offers the same names as `fallback`, where they are described.

`arrays/` steps arrays, `plane/` steps the plane, and `simd/` has the inner loops of both.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from fastlife._kernels import twopass  # type: ignore[attr-defined]
from fastlife._kernels.compiled import extension
from fastlife._kernels.compiled.plans import counter_plan_for, plan_for
from fastlife._kernels.stepper import Chance, Stepper
from fastlife._rules import tables
from fastlife._rules.counting import Counting
from fastlife._rules.masks import Mask
from fastlife._shared.types import Array, Bytes, Counts, Edge, Edges

TableStepper, Tiles, settle = extension.TableStepper, extension.Tiles, extension.settle
NodeStore, HashLife = extension.NodeStore, extension.HashLife
try_step, try_step_packed = extension.try_step, extension.try_step_packed
copy_of, try_mean_colours = extension.copy_of, extension.try_mean_colours
known_steppers, forget_steppers = extension.known_steppers, extension.forget_steppers

# From this many generations, cells that are not rows of bytes are stepped faster in a copy that is.
_COPIED_GENERATIONS = 4


class CountingStepper(extension.CountingRule, Stepper):  # type: ignore[misc]
    """Row kernels for a counting rule."""

    is_counting = True

    def __init__(self, instruction_set: str, rule: Counting, edges: Edges) -> None:
        super().__init__(instruction_set, plan_for(rule), edges)
        self._instruction_set, self._rule, self._edges = instruction_set, rule, edges
        self.states, self.is_random = rule.states, rule.is_random

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Counts,
        workers: int,
        noise: Chance = None,
    ) -> None:
        stepper, boards = self._facing_memory(self.start(source, target, generations))
        most = generations if isinstance(generations, int) else generations.max()
        is_direct = boards.strides[2] == 1 or most < _COPIED_GENERATIONS
        cells = boards if is_direct and self._can_convert(boards) else self.states_of(boards)
        try:
            extension.step_counting(stepper, cells, generations, workers, noise)
        finally:
            if cells is not boards:
                boards[...] = cells

    def advance_live_cells(
        self, board: Bytes, radius: int, least: int, most: int, workers: int
    ) -> int:
        return int(extension.step_live_cells(self, board, radius, least, most, workers))

    def record(
        self, cells: Bytes, frames: Array, every: int, workers: int, noise: Chance = None
    ) -> None:
        stepper, cells = self._facing_memory(cells)  # a column has the same bytes as a row
        extension.step_counting(stepper, cells, len(frames) * every, workers, noise, frames, every)

    def _facing_memory(self, boards: Array) -> tuple[Self, Array]:
        """Transpose the rule and the boards, if that makes their rows run along memory."""
        down, across = map(abs, boards.strides[1:])
        if boards.shape[1] == 1 or (boards.shape[2] > 1 and down >= across):
            return self, boards
        # Noise follows the cells as they are indexed, and corners belong to the columns' wall.
        if self.is_random or set(self._edges) == {Edge.DEAD, Edge.ALIVE}:
            return self, boards
        return self._transposed, boards.swapaxes(1, 2)

    def _can_convert(self, boards: Array) -> bool:
        """Say whether the kernels can read and write the states in these cells."""
        return self.states == 2 or (boards.dtype.isnative and boards.dtype.char not in "eg")

    @cached_property
    def two_state_rule(self) -> Stepper | None:
        """For arrays/layers.pxi, the rule to which a Generations rule adds its ages."""
        table = self._rule.table or self._rule.as_generations()
        return TableStepper(self._instruction_set, table, self._edges) if table else None

    @cached_property
    def _transposed(self) -> Self:
        table = self._rule.table and tables.turn(self._rule.table, tables.TRANSPOSED)
        rule = replace(self._rule, mask=self._rule.mask.T, table=table)
        return type(self)(self._instruction_set, rule, (self._edges[1], self._edges[0]))


class Counter(extension.NeighbourCounter):  # type: ignore[misc]
    def __init__(self, instruction_set: str, mask: Mask, edges: Edges) -> None:
        plan = counter_plan_for(mask, np.arange(2), int(mask.sum()))
        super().__init__(instruction_set, plan, edges)


class TwoPassStepper(Stepper):
    """The plain kernel of twopass.pyx, on one thread, for `FASTLIFE_BACKEND=twopass`."""

    def __init__(self, table: bytes, edges: Edges, codes: Array | None) -> None:
        self._table, self._edges, self._codes = table, edges, codes

    def for_boards(self, chosen: slice | Array) -> Self:
        if self._codes is None:
            return self
        return type(self)(self._table, self._edges, self._codes[chosen])

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Counts,
        workers: int,
        noise: Chance = None,
    ) -> None:
        results, codes = source if target is None else target, self._codes
        for index, count in enumerate(np.broadcast_to(generations, len(source)).tolist()):
            table = self._table if codes is None else tables.from_code(int(codes[index]))
            result = results[index]
            # The kernel takes bytes of 0 and 1, so any wider dtype is stepped in a copy.
            cells = result.view(np.uint8) if result.itemsize == 1 else np.empty(result.shape, "u1")
            np.not_equal(source[index], 0, out=cells, casting="unsafe")
            try:
                for _ in range(count):
                    twopass.step_board(cells, table, *self._edges)
            finally:
                if result.itemsize > 1:
                    result[...] = cells
