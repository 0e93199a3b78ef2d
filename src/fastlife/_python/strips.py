"""One generation in NumPy, in place, a band of rows at a time.

A band is copied as zeros and ones into a frame with a margin of one cell. The frame is then treated
as one long row, in which a neighbour is a fixed distance away, since NumPy is fastest on contiguous
data. Results for the margin are nonsense and are dropped.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from fastlife import _tables
from fastlife._types import WRAP, Array, Bytes, Edges

_BAND_CELLS = 1 << 17  # a band's three or four arrays fit a 512 KB cache


class Law:
    """A rule and the edges of its board."""

    def __init__(self, instruction_set: str, table: bytes, edges: Edges) -> None:
        self.table, self.edges = table, edges
        self.counts = _tables.as_counts(table, _tables.MOORE)

    def apply(self, frame: Bytes, out: Array) -> None:
        """Write the next state of a frame's inner cells."""
        if self.table == _tables.LIFE:
            counts = _neighbor_counts(frame)
            counts |= frame
            _as_bools(out)[...] = np.equal(counts, 3, counts.view(bool))[:, 1:-1, 1:-1]
        elif self.counts:
            counts, lives = _neighbor_counts(frame), np.zeros(frame.shape, bool)
            counts += frame * np.uint8(9)
            for number in [*self.counts[0], *(9 + count for count in self.counts[1])]:
                lives |= counts == number
            out[...] = lives[:, 1:-1, 1:-1]
        else:
            rows = (4 * frame[:, :, :-2] + 2 * frame[:, :, 1:-1] + frame[:, :, 2:]).astype(
                np.uint16
            )
            numbers = 64 * rows[:, :-2] + 8 * rows[:, 1:-1] + rows[:, 2:]
            out[...] = np.frombuffer(self.table, np.uint8).take(numbers)


def _as_bools(cells: Array) -> Array:
    """Spare NumPy a cast where the bytes are the same."""
    return cells.view(bool) if cells.itemsize == 1 else cells


def _neighbor_counts(frame: Bytes) -> Bytes:
    flat, pitch = frame.reshape(-1), frame.shape[-1]
    columns = flat[: -2 * pitch] + flat[2 * pitch :]
    counts = np.empty_like(flat)
    inner = counts[pitch + 1 : -pitch - 1]
    whole = columns + flat[pitch:-pitch]
    np.add(whole[:-2], whole[2:], inner)
    inner += columns[1:-1]
    return counts.reshape(frame.shape)


def _row_beside(boards: Array, row: int, edge: int) -> Array | int:
    rows = boards.shape[1]
    return boards[:, row % rows] != 0 if edge == WRAP or 0 <= row < rows else edge


def _frames(
    boards: Array, above: Array | int, below: Array | int, sides: int
) -> Iterator[tuple[slice, Bytes]]:
    """Yield each band's rows and frame. The caller may overwrite a band before taking the next."""
    count, rows, cols = boards.shape
    height = max(1, _BAND_CELLS // (count * cols))
    for top in range(0, rows, height):
        bottom = min(top + height, rows)
        frame = np.empty((count, bottom - top + 2, cols + 2), np.uint8)
        cells = boards[:, top : bottom + 1]
        frame[:, 1 : 1 + cells.shape[1], 1:-1] = (cells != 0).view(np.uint8)
        frame[:, 0, 1:-1] = above
        if bottom == rows:
            frame[:, -1, 1:-1] = below
        if sides == WRAP:
            frame[:, :, 0], frame[:, :, -1] = frame[:, :, -2], frame[:, :, 1]
        else:
            frame[:, :, :: cols + 1] = sides
        yield slice(top, bottom), frame
        above = frame[:, -2, 1:-1]


def batches(boards: Array) -> Iterator[slice]:
    """Split a stack into runs of boards that fit one band, or into single boards."""
    size = max(1, _BAND_CELLS // (boards.shape[1] * boards.shape[2]))
    return (slice(first, first + size) for first in range(0, len(boards), size))


def count_neighbors(boards: Array, counts: Bytes, edges: Edges) -> None:
    for batch in batches(boards):
        part = boards[batch]
        above, below = (_row_beside(part, row, edges[0]) for row in (-1, part.shape[1]))
        for rows, frame in _frames(part, above, below, edges[1]):
            counts[batch, rows] = _neighbor_counts(frame)[:, 1:-1, 1:-1]


def _prepare_slab(boards: Array, top: int, bottom: int, law: Law) -> Callable[[], None]:
    """Save the rows around a slab now, so that it can be stepped while its neighbours change."""
    above = _row_beside(boards, top - 1, law.edges[0])
    below = _row_beside(boards, bottom, law.edges[0])
    slab = boards[:, top:bottom]

    def step_slab() -> None:
        for rows, frame in _frames(slab, above, below, law.edges[1]):
            law.apply(frame, slab[:, rows])

    return step_slab


def step_batch(boards: Array, law: Law, workers: int) -> None:
    rows = boards.shape[1]
    if boards.size <= _BAND_CELLS:  # a single write, which Ctrl-C cannot split
        _prepare_slab(boards, 0, rows, law)()
        return
    parts = max(1, min(workers, rows, boards.size // (16 * _BAND_CELLS)))
    cuts = [rows * part // parts for part in range(parts + 1)]
    slabs = [_prepare_slab(boards, top, bottom, law) for top, bottom in pairwise(cuts)]
    with _interrupts_deferred():
        if parts == 1:
            slabs[0]()
            return
        from concurrent.futures import ThreadPoolExecutor  # slow to import

        with ThreadPoolExecutor(parts) as pool:
            list(pool.map(lambda step_slab: step_slab(), slabs))


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    arrived = []
    signal.signal(signal.SIGINT, lambda *arguments: arrived.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if arrived:
            handler(*arrived[0])
