"""Which things are linked, directly or through others."""

import numpy as np

from fastlife._plane.cells.grouping import group, sort_order
from fastlife._shared.types import Ints

MAX_REACH = 1 << 32  # so that a reach times a count of cells fits int64


def linked(roots: Ints, ones: Ints, others: Ints) -> Ints:
    """Link each of `ones` to its one of `others`. A thing's root is the lowest that it leads to."""
    roots = roots.copy()
    while (apart := (ones := roots[ones]) != (others := roots[others])).any():
        ones, others = ones[apart], others[apart]
        np.minimum.at(roots, np.maximum(ones, others), np.minimum(ones, others))
        while ((further := roots[roots]) != roots).any():
            roots = further
    return roots


def component_labels(rows: Ints, cols: Ints, reach: int) -> Ints:
    """Give equal labels to cells that are linked by steps of at most `reach` rows and columns.

    All the cells in a square of that side are linked. Two squares that lie side by side or corner
    to corner are linked if, laid on each other, the further has a cell no further on than one of
    the nearer.
    """
    (tops, ys), (lefts, xs) = divmod(rows, reach), divmod(cols, reach)
    examples, squares = group(tops, lefts)
    roots, is_nearer = np.arange(len(examples)), np.arange(2 * len(rows)) >= len(rows)
    for down, across in (0, 1), (1, 0), (1, 1), (1, -1):
        _, pairs = group(np.append(tops - down, tops), np.append(lefts - across, lefts))
        order = sort_order(pairs, np.tile(ys * down, 2), is_nearer.view(np.uint8))
        # Each pair's values lie below all before them, so one running minimum serves every pair.
        sideways = np.tile(xs * across, 2)[order] - 2 * reach * pairs[order]
        least = np.minimum.accumulate(np.where(is_nearer[order], MAX_REACH, sideways))
        meeting = order[is_nearer[order] & (least <= sideways)]
        further = np.zeros(2 * len(rows), np.int64)
        further[pairs[: len(rows)]] = squares
        roots = linked(roots, squares[meeting - len(rows)], further[pairs[meeting]])
    return roots[squares]
