"""The census of soups, as users see it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import one_board, readable, warn_of_channels
from fastlife._objects.separation import require_open_plane
from fastlife._objects.tally import Tally
from fastlife._plane.engine import DEFAULT_MEMORY, Limits
from fastlife._rules.rule import Rule, spec_of
from fastlife._shared.integers import integer
from fastlife._shared.public import public
from fastlife._shared.types import Array, Bytes, Integer
from fastlife._shared.workers import thread_count

_BATCH_CELLS = 1 << 20  # 4,096 soups of 16x16: under a second, and enough to share among threads
_MIN_SOUP_CELLS = 256  # a smaller soup may leave as much as this one
_MAX_GENERATIONS = 1 << 30  # so that positions fit 32 bits


@public
@dataclass(frozen=True)
class Census:
    """What some soups left.

    Attributes
    ----------
    counts : Counter
        The number of each object, by apgcode.
    found_in : dict
        For each apgcode, the indices of the first ten soups that left one.
    unsettled : list of int
        The indices of the soups that were still active or growing. They add nothing to the counts.

    Examples
    --------
    >>> census([[[1, 1, 1]]])
    Census(counts=Counter({'xp2_7': 1}), found_in={'xp2_7': [0]}, unsettled=[])
    """

    counts: Counter[str]
    found_in: dict[str, list[int]]
    unsettled: list[int]


def new_tally(rule: Any, max_generations: Any, workers: Any) -> Tally:
    require_open_plane(spec := spec_of(rule), "census")
    thread_count(workers, 0)
    most = integer(max_generations, "max_generations", most=_MAX_GENERATIONS)
    return Tally(spec, most, Limits(DEFAULT_MEMORY, workers))


def result_of(tally: Tally) -> Census:
    counts = dict(sorted(tally.counts.items(), key=lambda item: (-item[1], item[0])))
    return Census(Counter(counts), {code: tally.found_in[code] for code in counts}, tally.unsettled)


@public
def census(
    soups: ArrayLike | Iterable[ArrayLike],
    *,
    rule: str | Rule = "B3/S23",
    max_generations: Integer = 100_000,
    workers: int | None = None,
) -> Census:
    """Run each soup on the open plane until it settles, and count the objects that are left.

    Parameters
    ----------
    soups : array of shape (soups, rows, cols), or an iterable of boards
        An iterable is read a batch at a time, so it may be of any length.
    rule : str or Rule
        Any isotropic rule without B0 or a grid.
    max_generations : int
        A soup is unsettled if it takes longer, or if it outgrows twice its area by 8,192 cells.
    workers : int, optional
        As for `step`. The result never depends on it.

    Examples
    --------
    >>> census([[[0, 1, 1], [1, 1, 0], [0, 1, 0]]]).counts.most_common(3)
    [('xs4_33', 8), ('xq4_153', 6), ('xp2_7', 4)]
    """
    tally = new_tally(rule, max_generations, workers)
    for batch in _batches(soups):
        tally.add(batch)
    return result_of(tally)


def batch_size(shape: tuple[int, ...]) -> int:
    return max(1, _BATCH_CELLS // max(_MIN_SOUP_CELLS, shape[-2] * shape[-1]))


def _batches(soups: Any) -> Iterator[Bytes]:
    if hasattr(soups, "__array__") or isinstance(soups, str) or not isinstance(soups, Iterable):
        stack = readable(soups, "soups")
        if stack.ndim != 3:
            raise ValueError(
                f"soups must have the shape (soups, rows, cols), not {stack.shape}; "
                "reshape it, or write [board] for a single one"
            )
        warn_of_channels(stack, "soups")
        size = batch_size(stack.shape)
        yield from (_states(stack[first : first + size]) for first in range(0, len(stack), size))
        return
    boards: list[Array] = []
    for soup in soups:
        board = one_board(soup, "each soup") != 0  # a copy, since a generator may reuse its array
        if boards and (board.shape != boards[0].shape or len(boards) == batch_size(board.shape)):
            yield _states(np.stack(boards))
            boards = []
        boards.append(board)
    if boards:
        yield _states(np.stack(boards))


def _states(stack: Array) -> Bytes:
    cells: Bytes = np.not_equal(stack, 0, order="C").view(np.uint8)
    return cells
