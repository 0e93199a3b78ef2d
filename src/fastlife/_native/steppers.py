"""The compiled kernels for arrays, as steppers."""

from typing import Self

import numpy as np

from fastlife._native.arrays import cycles, dispatch, packed, twopass
from fastlife._native.rules import CompiledRule
from fastlife._rules import tables
from fastlife._shared.types import Array, Bytes, Edges, Ints
from fastlife._stepper import Stepper


class TableStepper(CompiledRule, Stepper):
    """Vector kernels for a two-state 3x3 rule. Records and searches keep the boards packed."""

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        dispatch.advance(source, target, generations, self, workers)

    def record_history(self, frames: Bytes, every: int, workers: int) -> None:
        packed.record_history(frames, every, self, workers)

    def record_populations(self, boards: Array, counts: Ints, every: int, workers: int) -> None:
        packed.record_populations(boards, counts, every, self, workers)

    def find_period(self, board: Array, limit: int, workers: int) -> int:
        return cycles.find_period(board, limit, self, workers)

    def find_cycles(self, boards: Array, limit: int, workers: int) -> tuple[Ints, Ints]:
        return cycles.find_cycles(boards, limit, self, workers)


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
