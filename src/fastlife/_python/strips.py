"""One generation in NumPy, in place, a strip of rows at a time.

A strip is copied as zeros and ones, and padded with a margin of one cell. The copy is then treated
as one long row, in which a neighbour is a fixed distance away, since NumPy is fastest on contiguous
data. Results for the margin are nonsense and are dropped.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Self

import numpy as np

from fastlife._rules import tables
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import Array, Bytes, Edge, Edges, Ints
from fastlife._stepper import BATCH_CELLS, Stepper, batches

_STRIP_CELLS = BATCH_CELLS
_COPIED_BYTES = 1 << 19  # up to here, two copies take less time than holding back every signal


class TableStepper(Stepper):
    """A two-state 3x3 rule. `codes`, if given, replace the table with a B/S rule for each board."""

    def __init__(
        self,
        backend_name: str,
        table: bytes,
        edges: Edges,
        codes: Array | None = None,
        second_table: bytes | None = None,
    ) -> None:
        self.table, self.edges, self.codes = table, edges, codes
        self.code = tables.as_code(table)
        self.second = second_table and TableStepper(backend_name, second_table, edges)

    def for_boards(self, chosen: slice | Array) -> Self:
        if self.codes is None:
            return self
        return type(self)("python", self.table, self.edges, self.codes[chosen])

    def advance(
        self, source: Array, target: Array | None, generations: Ints | int, workers: int
    ) -> None:
        """Each batch of boards runs to its end while it is in the cache."""
        for batch in batches(source):
            boards, stepper = (source if target is None else target)[batch], self.for_boards(batch)
            counts = generations if isinstance(generations, int) else generations[batch]
            done = counts if isinstance(counts, int) else int(counts.min())
            if target is not None or not done:
                np.not_equal(source[batch], 0, out=boards, casting="unsafe")
            for _ in range(done):
                step_batch(boards, stepper, workers)
            for stop in (
                [] if isinstance(counts, int) else np.unique(counts[counts > done]).tolist()
            ):
                going = np.flatnonzero(counts >= stop)
                part = boards[going]
                stepper.for_boards(going).advance(part, None, stop - done, workers)
                boards[going], done = part, stop

    def apply(self, padded: Bytes, out: Array) -> None:
        """Write the next state of a padded strip's inner cells."""
        if self.codes is not None:
            bits = (_neighbour_counts(padded) + padded * np.uint8(9))[:, 1:-1, 1:-1]
            out[...] = (self.codes[:, None, None] >> bits) & 1
        elif self.code == tables.LIFE_CODE:
            counts = _neighbour_counts(padded)
            counts |= padded
            _as_bools(out)[...] = np.equal(counts, 3, counts.view(bool))[:, 1:-1, 1:-1]
        elif self.code is not None:
            counts, lives = _neighbour_counts(padded), np.zeros(padded.shape, bool)
            counts += padded * np.uint8(9)
            for bit in range(self.code.bit_length()):
                if (self.code >> bit) & 1:
                    lives |= counts == bit
            out[...] = lives[:, 1:-1, 1:-1]
        else:
            rows = (4 * padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]).astype(
                np.uint16
            )
            numbers = 64 * rows[:, :-2] + 8 * rows[:, 1:-1] + rows[:, 2:]
            out[...] = np.frombuffer(self.table, np.uint8).take(numbers)


def _as_bools(cells: Array) -> Array:
    """View one-byte cells as bools, so that NumPy can assign bools without a cast."""
    return cells.view(bool) if cells.itemsize == 1 else cells


def _neighbour_counts(padded: Bytes) -> Bytes:
    flat, pitch = padded.reshape(-1), padded.shape[-1]
    columns = flat[: -2 * pitch] + flat[2 * pitch :]
    counts = np.empty_like(flat)
    inner = counts[pitch + 1 : -pitch - 1]
    whole = columns + flat[pitch:-pitch]
    np.add(whole[:-2], whole[2:], inner)
    inner += columns[1:-1]
    return counts.reshape(padded.shape)


def _row_beside(boards: Array, row: int, edge: int) -> Array | int:
    rows = boards.shape[1]
    return boards[:, row % rows] != 0 if edge == Edge.WRAP or 0 <= row < rows else edge


def _padded_strips(
    boards: Array, above: Array | int, below: Array | int, sides: int
) -> Iterator[tuple[slice, Bytes]]:
    """Yield each strip's rows and a padded copy. A strip may be overwritten before the next."""
    count, rows, cols = boards.shape
    height = max(1, _STRIP_CELLS // (count * cols))
    for top in range(0, rows, height):
        bottom = min(top + height, rows)
        padded = np.empty((count, bottom - top + 2, cols + 2), np.uint8)
        cells = boards[:, top : bottom + 1]
        padded[:, 1 : 1 + cells.shape[1], 1:-1] = (cells != 0).view(np.uint8)
        padded[:, 0, 1:-1] = above
        if bottom == rows:
            padded[:, -1, 1:-1] = below
        if sides == Edge.WRAP:
            padded[:, :, 0], padded[:, :, -1] = padded[:, :, -2], padded[:, :, 1]
        else:
            padded[:, :, :: cols + 1] = sides
        yield slice(top, bottom), padded
        above = padded[:, -2, 1:-1]


def count_neighbours(boards: Array, counts: Bytes, rule: TableStepper) -> None:
    if boards.ndim == 2:
        boards, counts = boards[None], counts[None]
    edges = rule.edges
    for batch in batches(boards):
        part = boards[batch]
        above, below = (_row_beside(part, row, edges[0]) for row in (-1, part.shape[1]))
        for rows, padded in _padded_strips(part, above, below, edges[1]):
            counts[batch, rows] = _neighbour_counts(padded)[:, 1:-1, 1:-1]


def _prepare_slab(boards: Array, top: int, bottom: int, rule: TableStepper) -> Callable[[], None]:
    """Save the rows around a slab now, so that it can be stepped while its neighbours change."""
    above = _row_beside(boards, top - 1, rule.edges[0])
    below = _row_beside(boards, bottom, rule.edges[0])
    slab = boards[:, top:bottom]

    def step_slab() -> None:
        for rows, padded in _padded_strips(slab, above, below, rule.edges[1]):
            rule.apply(padded, slab[:, rows])

    return step_slab


def step_batch(boards: Array, rule: TableStepper, workers: int) -> None:
    rows = boards.shape[1]
    if boards.size <= _STRIP_CELLS:  # a single write, which no signal can split
        _prepare_slab(boards, 0, rows, rule)()
        return
    if boards.nbytes <= _COPIED_BYTES:
        stepped = boards.copy()
        _prepare_slab(stepped, 0, rows, rule)()
        boards[...] = stepped
        return
    parts = max(1, min(workers, rows, boards.size // (16 * _STRIP_CELLS)))
    cuts = [rows * part // parts for part in range(parts + 1)]
    slabs = [_prepare_slab(boards, top, bottom, rule) for top, bottom in pairwise(cuts)]
    with signals_deferred():
        if parts == 1:
            slabs[0]()
            return
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(parts) as pool:
            list(pool.map(lambda step_slab: step_slab(), slabs))
