"""The census of soups, as users see it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import one_board, readable, warn_of_channels
from fastlife._objects.separation import require_open_plane
from fastlife._objects.tally import Tally
from fastlife._plane.cells.forms import Cells, as_cells
from fastlife._plane.cells.windows import draw
from fastlife._plane.engines import DEFAULT_MEMORY, Limits
from fastlife._rules.rule import Rule, spec_of
from fastlife._shared.api import integer, public
from fastlife._shared.machine import thread_count
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes, Integer

_BATCH_CELLS = 1 << 20  # 4,096 soups of 16x16: under a second, and enough to share among threads
_MIN_SOUP_CELLS = 256  # a smaller soup may leave as much as this one
_SIDE_STEP = 16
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
        For each apgcode, the indices of the first soups that left one.
    unsettled : list of int
        The indices of the soups that were still active or growing. They add nothing to the counts.
    growing : dict
        For each yl code of a gun or puffer, the indices of the unsettled soups that hold one.
        It plays no part in ``==``.

    Two can be added: their counts add up, and their lists of indices are joined in order.

    Examples
    --------
    >>> census([[[1, 1, 1]]])
    Census(counts=Counter({'xp2_7': 1}), found_in={'xp2_7': [0]}, unsettled=[])
    """

    counts: Counter[str]
    found_in: dict[str, list[int]]
    unsettled: list[int]
    growing: dict[str, list[int]] = field(default_factory=dict, repr=False, compare=False)

    def __add__(self, other: "Census") -> "Census":
        if not isinstance(other, Census):
            return NotImplemented
        found_in = _joined(self.found_in, other.found_in)
        unsettled = sorted(self.unsettled + other.unsettled)
        counts = Counter(self.counts) + Counter(other.counts)
        return _in_order(counts, found_in, unsettled, _joined(self.growing, other.growing))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"growing": {}} | state)  # release 0.2.0 pickled only three fields


def _joined(one: dict[str, list[int]], other: dict[str, list[int]]) -> dict[str, list[int]]:
    return {code: sorted(one.get(code, []) + other.get(code, [])) for code in one | other}


def _in_order(counts: Counter[str], found_in: Any, unsettled: list[int], growing: Any) -> Census:
    ranked = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    examples = {code: found_in.get(code, []) for code in ranked}
    return Census(Counter(ranked), examples, unsettled, dict(sorted(growing.items())))


def new_tally(rule: Any, max_generations: Any, workers: Any, keep: Any = 10) -> Tally:
    require_open_plane(spec := spec_of(rule), "census")
    thread_count(workers, 0)
    most = integer(max_generations, "max_generations", most=_MAX_GENERATIONS)
    kept = None if keep is None else integer(keep, "keep", most=1 << 62)
    return Tally(spec, most, kept, Limits(DEFAULT_MEMORY, workers))


def result_of(tally: Tally) -> Census:
    return _in_order(tally.counts, tally.found_in, tally.unsettled, tally.growing)


@public
def census(
    soups: ArrayLike | Iterable[Any],
    *,
    rule: str | Rule = "B3/S23",
    max_generations: Integer = 100_000,
    workers: int | None = None,
    start: Integer = 0,
    keep: Integer | None = 10,
) -> Census:
    """Run each soup on the open plane until it settles, and count the objects that are left.

    Parameters
    ----------
    soups : array of shape (soups, rows, cols), or an iterable of boards or universes
        An iterable is read a batch at a time, so it may be of any length. A universe gives only
        its cells, which run under `rule`.
    rule : str or Rule
        Any isotropic rule without B0 or a grid.
    max_generations : int
        A soup is unsettled if it takes longer, or if it outgrows twice its area by 8,192 cells.
    workers : int, optional
        As for `step`. The result never depends on it.
    start : int
        The index of the first soup.
    keep : int or None
        How many soups to remember for each object; None is all of them.

    Examples
    --------
    >>> census([[[0, 1, 1], [1, 1, 0], [0, 1, 0]]]).counts.most_common(3)
    [('xs4_33', 8), ('xq4_153', 6), ('xp2_7', 4)]
    """
    tally = new_tally(rule, max_generations, workers, keep)
    tally.soups = integer(start, "start")
    for batch in _batches(soups):
        if isinstance(batch, np.ndarray):
            tally.add(batch)
        else:
            tally.add_sparse(batch.snapshot(), batch.population)
    return result_of(tally)


def batch_size(shape: tuple[int, ...]) -> int:
    return max(1, _BATCH_CELLS // max(_MIN_SOUP_CELLS, shape[-2] * shape[-1]))


def _batches(soups: Any) -> Iterator[Bytes | Cells]:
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
        board = _board_of(soup)
        shape = board.shape if isinstance(board, np.ndarray) else None
        if boards and (shape != boards[0].shape or len(boards) == batch_size(boards[0].shape)):
            yield _states(np.stack(boards))
            boards = []
        if isinstance(board, np.ndarray):
            boards.append(board)
        else:
            yield board
    if boards:
        yield _states(np.stack(boards))


def _board_of(soup: Any) -> Array | Cells:
    """Return a copy, since a generator may reuse its array or universe."""
    if not hasattr(soup, "_snapshot"):  # as a Universe does, which is built on this package
        return np.asarray(one_board(soup, "each soup") != 0)
    snapshot, rule = soup._snapshot()
    rule.require_two_states("census")
    top, left, bottom, right = (cells := as_cells(snapshot)).bounds or NOWHERE
    # Sides are rounded up, so that universes of about one size share a batch.
    rows, cols = (-(-side // _SIDE_STEP) * _SIDE_STEP for side in (bottom - top, right - left))
    is_small = rows * cols <= _BATCH_CELLS
    return draw(cells, Bounds(top, left, top + rows, left + cols)) if is_small else cells


def _states(stack: Array) -> Bytes:
    cells: Bytes = np.not_equal(stack, 0, order="C").view(np.uint8)
    return cells
