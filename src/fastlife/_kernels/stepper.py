"""What it takes to run a rule on arrays.

A new kind of rule needs only `advance`. The other methods are built on it here, and a backend
overrides one only where that measures faster.
"""

from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import Array, Bytes, Counts, Edge, Ints

BATCH_CELLS = 1 << 17  # three or four arrays of this many bytes fit a 512 KB cache
_FEW_STATES = 16  # a pass for each of these takes less time than one of np.bincount


def batches(boards: Array, most: int = BATCH_CELLS) -> list[slice]:
    """Split a stack into runs of at most `most` boards that fit the cache, or single boards."""
    count, rows, cols = boards.shape
    size = max(1, min(most, BATCH_CELLS // (rows * cols)))
    return [slice(first, first + size) for first in range(0, count, size)]


class Noise(NamedTuple):
    """What a cell's random number depends on, beside its row and column."""

    keys: Array  # two uint32 for each generation
    numbers: Ints  # each board's place in the user's stack


Chance: TypeAlias = Noise | None


class Packing(NamedTuple):
    """How to read what np.packbits made."""

    columns: int
    bitorder: Literal["big", "little"]
    row_edge: Edge  # what lies above and below the board


class Stepper:
    """A rule and a boundary, ready to run. Stacks have shape (boards, rows, cols), never empty.

    With more than two states, the caller has checked that every cell holds one.
    """

    states = 2
    is_random = is_counting = False

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Counts,
        workers: int,
        noise: Chance = None,
    ) -> None:
        """Step each board by one count or by its own, into `target` or else in place.

        A rule with chance needs `noise`, unless there are no generations.
        """
        raise NotImplementedError

    def advance_leg(
        self, source: Array, target: Array | None, least: int, most: int, workers: int
    ) -> int:
        """Step a stack of one by `least` generations, and return how many it went.

        A backend may go on as far as `most`, while the board is so quiet that stopping to look for
        a cycle would cost more than stepping. It must then leap over cycles by itself.
        """
        self.advance(source, target, least, workers)
        return least

    def advance_live_cells(
        self, board: Bytes, radius: int, least: int, most: int, workers: int
    ) -> int:
        """Step only as much of a board as its live cells can reach, and return the generations.

        Empty space must stay empty. A backend may go on as far as `most`, while no cell can pass
        the edge.
        """
        for axis in (1, 0):
            if not len(live := board.max(axis).nonzero()[0]):
                return least
            part = slice(max(0, live[0] - least * radius), live[-1] + least * radius + 1)
            board = board[part] if axis else board[:, part]
        self.advance(board[np.newaxis], None, least, workers)
        return least

    def advance_packed(
        self, bits: Bytes, packing: Packing, generations: Counts, workers: int
    ) -> None:
        """Step packed boards in place, under a two-state 3x3 rule."""
        for index, count in enumerate(np.broadcast_to(generations, len(bits)).tolist()):
            stepper = self.for_boards(slice(index, index + 1))
            for _ in range(count):
                with signals_deferred():
                    _step_by_unpacking(stepper, bits[index], packing)

    def start(self, source: Array, target: Array | None, generations: Counts) -> Array:
        """Return the array to step in place. Boards that stay as they are get their states too."""
        if target is not None:
            self._copy_states(source, target)
            return target
        if self.states == 2 and not (
            generations if isinstance(generations, int) else generations.all()
        ):
            self._copy_states(source, source)
        return source

    def _copy_states(self, source: Array, target: Array) -> None:
        if source.dtype.kind == "b":  # NumPy would widen bools to compare them with a number
            source = source.view(np.uint8)
        if self.states > 2:
            np.copyto(target, source, "unsafe")
        elif target.itemsize == 1:
            np.not_equal(source, 0, out=target.view(bool))
        else:
            np.not_equal(source, 0, out=target, casting="unsafe")

    def for_boards(self, chosen: slice | Array) -> Self:
        """Return the stepper for part of a stack. It differs if each board has its own rule."""
        return self

    def states_of(self, boards: Array) -> Bytes:
        """Return a copy that holds each cell's state as a byte."""
        return self.start(boards, np.empty(boards.shape, np.uint8), 0)

    def record(
        self, cells: Bytes, frames: Array, every: int, workers: int, noise: Chance = None
    ) -> None:
        """Step contiguous states in place, and fill the next of `frames` every so many generations.

        Those are contiguous too. Each takes the whole stack, or else what `_count_cells` gives.
        """
        for frame in range(len(frames)):
            later = noise and noise._replace(keys=noise.keys[frame * every :])
            self.advance(cells, None, every, workers, later)
            frames[frame] = cells if frames.ndim > 3 else _count_cells(cells, *frames.shape[2:])

    def record_history(self, frames: Bytes, every: int, workers: int) -> None:
        """Fill a contiguous array of (frames, boards, rows, cols) from its first frame."""
        if len(frames) > 1:  # the last frame is where the cells end, so they are stepped there
            frames[-1] = frames[0]
            self.record(frames[-1], frames[1:-1], every, workers)
            self.advance(frames[-1], None, every, workers)

    def record_populations(self, boards: Array, counts: Ints, every: int, workers: int) -> None:
        """Fill a zeroed array of (frames, boards), or of (frames, boards, states) if over two."""
        cells = self.states_of(boards)
        counts[0] = _count_cells(cells, *counts.shape[2:])
        self.record(cells, counts[1:], every, workers)

    def find_period(self, board: Array, limit: int, workers: int) -> int:
        """Return the generations until a stack of one is as it is now, or 0 beyond the limit."""
        first = self.states_of(board)
        now = first.copy()
        for period in range(1, limit + 1):
            self.advance(now, None, 1, workers)
            if np.array_equal(now, first):
                return period
        return 0

    def find_cycles(self, boards: Array, limit: int, workers: int) -> tuple[Ints, Ints]:
        """Return each board's start and period, or -1 for both."""
        starts, periods = np.full((2, len(boards)), -1, np.int64)
        for batch in batches(boards):
            stepper = self.for_boards(batch)
            first = stepper.states_of(boards[batch])
            periods[batch] = found = _find_periods(stepper, first, limit, workers)
            if (is_cyclic := found > 0).any():
                starts[batch][is_cyclic] = _find_starts(
                    stepper.for_boards(is_cyclic), first[is_cyclic], found[is_cyclic], workers
                )
        is_late = (starts < 0) | (periods > limit - starts)
        starts[is_late] = periods[is_late] = -1
        return starts, periods


def _count_cells(cells: Array, states: int = 0) -> Array:
    """Count each board's live cells or, given a number of states, those in each."""
    if states > _FEW_STATES:
        return np.array([np.bincount(board.reshape(-1), minlength=states) for board in cells])
    if states:
        return np.stack([_count_cells(cells == state) for state in range(states)], axis=-1)
    # NumPy counts a whole array much faster.
    return np.asarray(np.count_nonzero(cells, axis=(1, 2) if len(cells) > 1 else None))


def _step_by_unpacking(stepper: Stepper, bits: Bytes, packing: Packing) -> None:
    """Unpack a strip at a time, with the old rows above and below it."""
    columns, order, edge = packing
    wall = np.full_like(bits[:1], 0xFF * (edge == Edge.ALIVE))
    above, below = (bits[-1:].copy(), bits[:1].copy()) if edge == Edge.WRAP else (wall, wall)
    height = max(1, BATCH_CELLS // columns)
    for top in range(0, len(bits), height):
        old = np.vstack([above, bits[top : top + height + 1], below])[: height + 2]
        cells = np.unpackbits(old, 1, columns, order)
        stepper.advance(cells[np.newaxis], None, 1, 1)
        bits[top : top + height], above = np.packbits(cells[1:-1], 1, order), old[-2:-1]


def _equal(one: Array, other: Array) -> Array:
    return np.asarray((one == other).all(axis=(1, 2)))


def _find_periods(stepper: Stepper, first: Bytes, limit: int, workers: int) -> Ints:
    """Use Brent's method, with the last snapshot at the limit, by when any cycle has begun."""
    periods, pending = np.zeros(len(first), np.int64), np.arange(len(first))
    now, taken = first.copy(), 0
    while True:
        snapshot, window = now.copy(), min(taken + 1, limit - taken)
        for period in range(1, (window or limit) + 1):
            stepper.advance(now, None, 1, workers)
            if (same := _equal(now, snapshot)).any():
                periods[pending[same]] = period
                pending, now, snapshot = pending[~same], now[~same], snapshot[~same]
                if not len(pending):
                    return periods
                stepper = stepper.for_boards(~same)
        if not window:
            return periods
        taken += window


def _find_starts(stepper: Stepper, behind: Bytes, periods: Ints, workers: int) -> Ints:
    """Step two copies, a period apart, until they meet."""
    starts, pending = np.zeros(len(behind), np.int64), np.arange(len(behind))
    ahead = behind.copy()
    stepper.advance(ahead, None, periods, workers)
    while (apart := ~_equal(ahead, behind)).any():
        pending, ahead, behind = pending[apart], ahead[apart], behind[apart]
        stepper = stepper.for_boards(apart)
        starts[pending] += 1
        stepper.advance(ahead, None, 1, workers)
        stepper.advance(behind, None, 1, workers)
    return starts
