"""Two-state 3x3 rules in NumPy.

A padded strip is treated as one long row, in which a neighbour is a fixed distance away, since
NumPy is fastest on contiguous data. Results for the margin are nonsense and are dropped.
"""

from typing import Self

import numpy as np

from fastlife._kernels.fallback.strips import StripStepper
from fastlife._kernels.stepper import Noise
from fastlife._rules import tables
from fastlife._shared.types import Array, Bytes, Edges, Place


class TableStepper(StripStepper):
    """`codes`, if given, replace the table with a B/S rule for each board."""

    def __init__(
        self,
        instruction_set: str,
        table: bytes,
        edges: Edges,
        codes: Array | None = None,
        second_table: bytes | None = None,
    ) -> None:
        self.table, self.edges, self.codes = table, edges, codes
        self.code = tables.as_code(table)
        self.second = second_table and TableStepper(instruction_set, second_table, edges)

    def for_boards(self, chosen: slice | Array) -> Self:
        if self.codes is None:
            return self
        return type(self)("python", self.table, self.edges, self.codes[chosen])

    def apply(
        self, padded: Bytes, out: Array, corner: Place = (0, 0), noise: Noise | None = None
    ) -> None:
        if self.codes is not None:
            bits = (eight_neighbours(padded) + padded * np.uint8(9))[:, 1:-1, 1:-1]
            out[...] = (self.codes[:, None, None] >> bits) & 1
        elif self.code == tables.LIFE_CODE:
            counts = eight_neighbours(padded)
            counts |= padded
            bools = out.view(bool) if out.itemsize == 1 else out  # which spares NumPy a cast
            bools[...] = np.equal(counts, 3, counts.view(bool))[:, 1:-1, 1:-1]
        elif self.code is not None:
            counts, lives = eight_neighbours(padded), np.zeros(padded.shape, bool)
            counts += padded * np.uint8(9)
            for bit in range(self.code.bit_length()):
                if (self.code >> bit) & 1:
                    lives |= counts == bit
            out[...] = lives[:, 1:-1, 1:-1]
        else:
            out[...] = looked_up(padded, self.table)


def looked_up(padded: Bytes, table: bytes) -> Bytes:
    rows = (4 * padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]).astype(np.uint16)
    numbers = 64 * rows[:, :-2] + 8 * rows[:, 1:-1] + rows[:, 2:]
    return np.frombuffer(table, np.uint8).take(numbers)


def eight_neighbours(padded: Array) -> Array:
    """Return their sum for every cell of the padded strip."""
    flat, pitch = padded.reshape(-1), padded.shape[-1]
    columns = flat[: -2 * pitch] + flat[2 * pitch :]
    counts = np.empty_like(flat)
    inner = counts[pitch + 1 : -pitch - 1]
    whole = columns + flat[pitch:-pitch]
    np.add(whole[:-2], whole[2:], inner)
    inner += columns[1:-1]
    return counts.reshape(padded.shape)
