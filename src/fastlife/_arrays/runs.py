"""What a run passes through: its frames, their populations and its cycle."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import as_stack, check_axes, readable
from fastlife._arrays.groups import ALL_BOARDS, RuleGroup, advance
from fastlife._arrays.options import Boundary, Rules, Seed, generation_count, rule_groups
from fastlife._shared.api import brief, public
from fastlife._shared.machine import TYPICAL_LIFETIME, require_memory, thread_count
from fastlife._shared.types import Array, Bytes, Integer, Ints


@public
@dataclass(frozen=True)
class Cycle:
    """When a board first repeats itself, confirmed by exact comparison.

    Attributes
    ----------
    start, period : int, or int64 arrays for a stack
        Generation `start` is the first to recur, `period` generations later. Both are -1 if
        ``start + period`` would exceed the generations allowed.
    shift : (int, int)
        The rows and columns moved in a period: (0, 0) except on the unbounded plane.

    Examples
    --------
    >>> Cycle(start=0, period=2).found
    True
    """

    start: Any
    period: Any
    shift: tuple[int, int] = (0, 0)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cycle):
            return NotImplemented
        return all(map(np.array_equal, vars(self).values(), vars(other).values()))

    @property
    def found(self) -> Any:
        """Whether there is a cycle: a bool, or an array of them for a stack."""
        return self.period > 0


@public
def history(
    board: ArrayLike,
    generations: Integer,
    *,
    every: Integer = 1,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
    rng: Seed = None,
) -> Bytes:
    """Return generations 0, `every`, ``2 * every`` and so on, up to `generations`.

    Parameters
    ----------
    board : array-like
    generations : int
    every : int
        The generations from one frame to the next.
    rule, boundary, workers, rng
        As for `step`.

    Returns
    -------
    ndarray of uint8, shape ``(generations // every + 1, *board.shape)``

    Raises
    ------
    MemoryError
        Before any work, if the result is larger than the machine's memory.

    Examples
    --------
    >>> print(history([[1, 1, 1]], 2)[:, 0])
    [[1 1 1]
     [0 1 0]
     [0 0 0]]
    """
    array, groups = _checked(board, rule, boundary, rng)
    result, spacing, threads = _blank(array, array.shape, np.uint8, generations, every, workers)
    if array.size:
        _copy_states(array, result[0], groups)
        rows = array.shape[-2] if array.ndim > 1 else 1
        stacks = result.reshape(len(result), -1, rows, array.shape[-1])
        for boards, stepper in groups:
            if boards is ALL_BOARDS:
                stepper.record_history(stacks, spacing, threads)
                continue
            first = stacks[0, boards]
            part = np.empty((len(stacks), *first.shape), np.uint8)
            part[0] = first
            stepper.record_history(part, spacing, threads)
            stacks[1:, boards] = part[1:]
    return result


@public
def frames(
    board: ArrayLike,
    generations: Integer | None = None,
    *,
    every: Integer = 1,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
    rng: Seed = None,
) -> Iterator[Bytes]:
    """Yield what `history` would hold, one new array at a time.

    The arguments are checked and the board is copied at once, not at the first frame.

    Parameters
    ----------
    board : array-like
    generations : int, optional
        By default the frames never end.
    every : int
        The generations from one frame to the next.
    rule, boundary, workers, rng
        As for `step`.

    Examples
    --------
    >>> [int(frame.sum()) for frame in frames([[1, 1, 1]], 2)]
    [3, 1, 0]
    """
    array, groups = _checked(board, rule, boundary, rng)
    spacing = generation_count(every, "every", least=1)
    steps = count() if generations is None else range(generation_count(generations) // spacing)
    thread_count(workers, array.size * spacing)
    require_memory(2 * array.size, "a frame and its copy", "use step(), which works in place")
    _copy_states(array, cells := np.empty(array.shape, np.uint8), groups)

    def each_frame() -> Iterator[Bytes]:
        yield cells.copy()
        stack = as_stack(cells) if cells.size else None
        for _ in steps:
            if stack is not None:
                advance(stack, None, spacing, groups, thread_count(workers, cells.size * spacing))
            yield cells.copy()

    return each_frame()


@public
def populations(
    board: ArrayLike,
    generations: Integer,
    *,
    every: Integer = 1,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
    rng: Seed = None,
    by_state: bool = False,
) -> Ints:
    """Count the nonzero cells of each frame that `history` would return, without keeping any.

    Parameters
    ----------
    board : array-like
    generations : int
    every : int
        The generations from one frame to the next.
    rule, boundary, workers, rng
        As for `step`.
    by_state : bool
        If true, a last axis is added, with the number of cells in each state of the rule, from 0.

    Returns
    -------
    ndarray of int64, shape ``(generations // every + 1, *board.shape[:-2])``

    Examples
    --------
    >>> print(populations([[1, 1, 1]], 3))
    [3 1 0 0]
    >>> print(populations([[1, 1, 0]], 1, rule="Brian's Brain", by_state=True))
    [[1 2 0]
     [1 0 2]]
    """
    if type(by_state) not in (bool, np.bool_):
        raise TypeError(f"by_state must be True or False, not {brief(by_state)}")
    array, groups = _checked(board, rule, boundary, rng)
    states = (max((group.stepper.states for group in groups), default=2),) if by_state else ()
    shape = array.shape[:-2] + states
    counts, spacing, threads = _blank(array, shape, np.int64, generations, every, workers)
    if array.size:
        flat, source = counts.reshape(len(counts), -1, *states), as_stack(array)
        for boards, stepper in groups:
            counts_live = by_state and stepper.states == 2  # the live cells then tell all
            if boards is ALL_BOARDS and not counts_live:
                stepper.record_populations(source, flat, spacing, threads)
                continue
            wanted = flat[..., 1] if counts_live else flat
            part = np.ascontiguousarray(wanted[:, boards])
            stepper.record_populations(source[boards], part, spacing, threads)
            wanted[:, boards] = part
            if counts_live:
                flat[:, boards, 0] = source[0].size - part
    return counts


def _checked(board: Any, rule: Any, boundary: Any, rng: Any) -> tuple[Array, list[RuleGroup]]:
    array = readable(board, least_axes=1, rule=rule)
    check_axes(array, rule)
    return array, rule_groups(array, rule, boundary, rng)


def _copy_states(array: Array, states: Bytes, groups: list[RuleGroup]) -> None:
    if array.size:
        advance(as_stack(array), as_stack(states), 0, groups, 1)


def _blank(
    array: Array, shape: tuple[int, ...], dtype: Any, generations: Any, every: Any, workers: Any
) -> tuple[Array, int, int]:
    """Return room for the frames of a run, the generations between them and the threads."""
    total, spacing = generation_count(generations), generation_count(every, "every", least=1)
    threads = thread_count(workers, array.size * total)
    length = total // spacing + 1
    size = length * max(1, math.prod(shape)) * np.dtype(dtype).itemsize
    require_memory(size, f"a result of {length:,} frames", "raise every, or lower generations")
    make = np.empty if dtype is np.uint8 else np.zeros  # cells are written, and counts added to
    return make((length, *shape), dtype), spacing, threads


@public
def find_cycle(
    board: ArrayLike,
    max_generations: Integer,
    *,
    rule: Rules = "B3/S23",
    boundary: Boundary = "dead",
    workers: int | None = None,
) -> Cycle:
    """Find the first generation that recurs within `max_generations`, and its period.

    The search is exact, and keeps a few copies of a board rather than its history.

    Parameters
    ----------
    board : array-like
    max_generations : int
    rule, boundary, workers
        As for `step`.

    Examples
    --------
    >>> board = np.zeros((8, 8), np.uint8)
    >>> board[:3, :3] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    >>> find_cycle(board, 100, boundary="wrap")
    Cycle(start=0, period=32, shift=(0, 0))
    """
    array, groups = _checked(board, rule, boundary, None)
    if any(group.stepper.is_random for group in groups):
        raise ValueError(
            "find_cycle cannot take a rule with chance, since a board that recurs need not recur "
            "again; watch populations() instead"
        )
    limit = generation_count(max_generations, "max_generations")
    threads = thread_count(workers, array.size * min(limit, TYPICAL_LIFETIME))
    stack = array.shape[:-2]
    start, period = (np.full(math.prod(stack), n if limit else -1, np.int64) for n in (0, 1))
    if array.size:
        source = as_stack(array)
        for boards, stepper in groups:
            start[boards], period[boards] = stepper.find_cycles(source[boards], limit, threads)
    if not stack:
        return Cycle(start.item(), period.item())
    return Cycle(start.reshape(stack), period.reshape(stack))
