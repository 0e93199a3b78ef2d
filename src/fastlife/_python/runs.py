"""Many generations in NumPy: each batch of boards runs to its end while it is in the cache."""

from typing import Any

import numpy as np

from fastlife._python.strips import CompiledRule, batches, step_batch
from fastlife._shared.types import Array, Bytes, Ints

_SHORTCUT_CELLS = 1 << 20  # beyond this the checks are under a fiftieth of the call

known_rules: dict[Any, dict[Any, Any]] = {}


def try_step(board: Any, generations: Any, rule: Any, boundary: Any, workers: Any) -> bool:
    """Take the shortcut for one generation of a plain board, where checks would be much of it."""
    if not (
        type(board) is np.ndarray
        and type(generations) is int
        and type(rule) is type(boundary) is str
        and (generations, workers, board.ndim) == (1, None, 2)
        and 0 < board.size <= _SHORTCUT_CELLS
        and board.dtype.kind in "biuf"
        and board.flags.c_contiguous
        and board.flags.writeable
        and (compiled := known_rules.get(rule, {}).get(boundary))
    ):
        return False
    step_batch(board[None], compiled, 1)
    return True


def _repeat(boards: Array, generations: int, rule: CompiledRule, workers: int) -> None:
    for _ in range(generations):
        step_batch(boards, rule, workers)


def _advance_each(boards: Array, generations: Ints, rule: CompiledRule, workers: int) -> None:
    done = int(generations.min())
    _repeat(boards, done, rule, workers)
    for stop in np.unique(generations[generations > done]).tolist():
        going = generations >= stop
        part = boards[going]
        _repeat(part, stop - done, rule[going], workers)
        boards[going], done = part, stop


def advance(
    source: Array, target: Array | None, generations: Ints | int, rule: CompiledRule, workers: int
) -> None:
    counts = np.broadcast_to(np.asarray(generations, np.int64), len(source))
    for batch in batches(source):
        boards = source[batch] if target is None else target[batch]
        if target is not None or not counts[batch].all():
            np.not_equal(source[batch], 0, out=boards, casting="unsafe")
        _advance_each(boards, counts[batch], rule[batch], workers)


def record_history(frames: Bytes, every: int, rule: CompiledRule, workers: int) -> None:
    for batch in batches(frames[0]):
        for frame in range(1, len(frames)):
            frames[frame, batch] = frames[frame - 1, batch]
            _repeat(frames[frame, batch], every, rule[batch], workers)


def record_populations(
    boards: Array, counts: Ints, every: int, rule: CompiledRule, workers: int
) -> None:
    for batch in batches(boards):
        part = boards[batch] != 0
        for frame in range(len(counts)):
            _repeat(part, every if frame else 0, rule[batch], workers)
            counts[frame, batch] = np.count_nonzero(part, axis=(1, 2) if len(part) > 1 else None)


def find_cycles(boards: Array, limit: int, rule: CompiledRule, workers: int) -> tuple[Ints, Ints]:
    starts, periods = np.full((2, len(boards)), -1, np.int64)
    for batch in batches(boards):
        first = boards[batch] != 0
        period = _find_periods(first, limit, rule[batch], workers)
        cyclic = period > 0
        if cyclic.any():
            starts[batch][cyclic] = _find_starts(
                first[cyclic], period[cyclic], rule[batch][cyclic], workers
            )
        periods[batch] = period
    late = (starts < 0) | (periods > limit - starts)
    starts[late] = periods[late] = -1
    return starts, periods


def find_period(board: Array, limit: int, rule: CompiledRule, workers: int) -> int:
    now = board != 0
    first = np.packbits(now)
    for period in range(1, limit + 1):
        step_batch(now, rule, workers)
        if np.array_equal(np.packbits(now), first):
            return period
    return 0


def _equal(one: Array, other: Array) -> Array:
    return np.asarray((one == other).all(axis=(1, 2)))


def _find_periods(first: Array, limit: int, rule: CompiledRule, workers: int) -> Ints:
    """Use Brent's method, with the last snapshot at the limit, by when any cycle has begun."""
    periods, pending = np.zeros(len(first), np.int64), np.arange(len(first))
    now, taken = first.copy(), 0
    while True:
        snapshot, window = now.copy(), min(taken + 1, limit - taken)
        for period in range(1, (window or limit) + 1):
            step_batch(now, rule, workers)
            if (same := _equal(now, snapshot)).any():
                periods[pending[same]] = period
                pending, now, snapshot = pending[~same], now[~same], snapshot[~same]
                rule = rule[~same]
                if not len(pending):
                    return periods
        if not window:
            return periods
        taken += window


def _find_starts(behind: Array, periods: Ints, rule: CompiledRule, workers: int) -> Ints:
    """Step two copies, a period apart, until they meet."""
    starts, pending = np.zeros(len(behind), np.int64), np.arange(len(behind))
    ahead = behind.copy()
    _advance_each(ahead, periods, rule, workers)
    while (apart := ~_equal(ahead, behind)).any():
        pending, ahead, behind, rule = pending[apart], ahead[apart], behind[apart], rule[apart]
        starts[pending] += 1
        step_batch(ahead, rule, workers)
        step_batch(behind, rule, workers)
    return starts
