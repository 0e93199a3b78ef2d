"""The compiled backend: the extension, and its kernels for arrays as steppers.

`arrays/` steps arrays, `plane/` steps the plane, and `simd/` has the inner loops of both.
"""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from fastlife._kernels import twopass
from fastlife._kernels.compiled import extension
from fastlife._kernels.compiled.extension import (
    CompiledRule,
    Counter,
    CountingRule,
    HashLife,
    NodeStore,
    Tiles,
    instruction_sets,
    known_steppers,
    settle,
    try_step,
    try_step_packed,
)
from fastlife._kernels.compiled.plans import plan_for, tally_for
from fastlife._kernels.stepper import Noise, Packing, Stepper
from fastlife._rules import tables
from fastlife._rules.counting import Counting, Mask
from fastlife._shared.types import Array, Bytes, Edge, Edges, Ints

__all__ = [
    "CountingStepper",
    "HashLife",
    "NodeStore",
    "TableStepper",
    "Tiles",
    "counter_for",
    "instruction_sets",
    "known_steppers",
    "settle",
    "try_step",
    "try_step_packed",
]


# From this many generations, cells that are not rows of bytes are stepped faster in a copy that is.
_COPIED_GENERATIONS = 4


class TableStepper(CompiledRule, Stepper):
    """Vector kernels for a two-state 3x3 rule. Records and searches keep the boards packed."""

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        extension.advance(source, target, _contiguous(generations), self, workers)

    def advance_leg(
        self, source: Array, target: Array | None, least: int, most: int, workers: int
    ) -> int:
        return least + extension.advance(source, target, least, self, workers, most - least)

    def advance_packed(
        self, bits: Bytes, packing: Packing, generations: Ints | int, workers: int
    ) -> None:
        is_big = packing.bitorder == "big"
        extension.advance_packed(
            bits, packing.columns, is_big, _contiguous(generations), self, workers
        )

    def record_history(self, frames: Bytes, every: int, workers: int) -> None:
        extension.record_history(frames, every, self, workers)

    def record_populations(self, boards: Array, counts: Ints, every: int, workers: int) -> None:
        extension.record_populations(boards, counts, every, self, workers)

    def find_period(self, board: Array, limit: int, workers: int) -> int:
        return extension.find_period(board, limit, self, workers)

    def find_cycles(self, boards: Array, limit: int, workers: int) -> tuple[Ints, Ints]:
        return extension.find_cycles(boards, limit, self, workers)


class CountingStepper(CountingRule, Stepper):
    """Row kernels for a counting rule."""

    is_counting = True

    def __init__(self, instruction_set: str, rule: Counting, edges: Edges) -> None:
        CountingRule.__init__(self, instruction_set, plan_for(rule), edges)
        self._instruction_set, self._rule, self._edges = instruction_set, rule, edges
        self.states, self.is_random = rule.states, rule.is_random

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        self.advance_with_noise(source, target, generations, workers, None)

    def advance_with_noise(
        self,
        source: Array,
        target: Array | None,
        generations: Ints | int,
        workers: int,
        noise: Noise | None,
    ) -> None:
        boards, stepper = self.start(source, target, generations), self
        # Noise follows the cells as they are indexed, and corners belong to the columns' wall.
        can_turn = not self.is_random and set(self._edges) != {Edge.DEAD, Edge.ALIVE}
        down, across = map(abs, boards.strides[1:])
        if can_turn and boards.shape[1] > 1 and (boards.shape[2] == 1 or down < across):
            boards, stepper = boards.swapaxes(1, 2), self._transposed
        keys, numbers = noise or (None, None)
        most = generations if isinstance(generations, int) else generations.max()
        is_direct = boards.strides[2] == 1 or most < _COPIED_GENERATIONS
        cells = boards if is_direct and self._can_convert(boards) else self.states_of(boards)
        try:
            stepper.step(cells, _contiguous(generations), keys, numbers, workers)
        finally:
            if cells is not boards:
                boards[...] = cells

    def _can_convert(self, boards: Array) -> bool:
        """Say whether the kernels can read and write the states in these cells."""
        return self.states == 2 or (boards.dtype.isnative and boards.dtype.char not in "eg")

    @cached_property
    def _transposed(self) -> Self:
        table = self._rule.table and tables.turn(self._rule.table, tables.TRANSPOSED)
        rule = replace(self._rule, mask=self._rule.mask.T, table=table)
        return type(self)(self._instruction_set, rule, (self._edges[1], self._edges[0]))


def _contiguous(generations: Ints | int) -> Ints | int:
    return generations if isinstance(generations, int) else np.ascontiguousarray(generations)


def counter_for(instruction_set: str, mask: Mask, edges: Edges) -> Counter:
    return Counter(instruction_set, tally_for(mask, np.arange(2), int(mask.sum())), edges)


class TwoPassStepper(Stepper):
    """The plain kernel of twopass.pyx, on one thread, for `FASTLIFE_BACKEND=twopass`."""

    def __init__(self, table: bytes, edges: Edges, codes: Array | None) -> None:
        self._table, self._edges, self._codes = table, edges, codes

    def for_boards(self, chosen: slice | Array) -> Self:
        if self._codes is None:
            return self
        return type(self)(self._table, self._edges, self._codes[chosen])

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        results = source if target is None else target
        for index, count in enumerate(np.broadcast_to(generations, len(source)).tolist()):
            table = (
                self._table if self._codes is None else tables.from_code(int(self._codes[index]))
            )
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
