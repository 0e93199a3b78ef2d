"""Cells as their places, and which of those are linked.

Places are a set of pairs for one object, or an array of (n, 2) for many. Such an array holds int64
if its numbers are small enough to add, and otherwise Python's integers.
"""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from fastlife._plane.cells.blocks import Blocks, group, rises, sort_order
from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.windows import coords
from fastlife._shared.types import BLOCK_LEVEL, Array, Ints, Place

Places = Collection[Place]

_NEAR = 1 << 60
_MAX_CELLS = 3_000_000  # following them takes about 600 bytes each


class BeyondLimitError(Exception):
    """A pattern is too much to separate. Each subclass also has the type that users expect."""


class _TooManyCellsError(BeyondLimitError, MemoryError):
    pass


def as_array(pairs: Any) -> Array:
    array = np.array(list(pairs), object).reshape(-1, 2)
    return array.astype(np.int64) if abs(array).max(initial=0) < _NEAR else array


def as_set(places: Array) -> frozenset[Place]:
    return frozenset(zip(*places.T.tolist(), strict=True))


def places_of(cells: Cells) -> Array:
    """Return them in row-major order."""
    if cells.population > _MAX_CELLS:
        raise _TooManyCellsError(
            f"objects are told apart in {_MAX_CELLS:,} cells at most; cut out a part"
        )
    if max(map(abs, cells.bounds or [0])) < _NEAR:
        return coords(cells)
    tree = cells.tree()
    nodes = [(tree.top, tree.left, tree.root)]
    for level in range(tree.level, BLOCK_LEVEL, -1):
        nodes = [
            (top + ((i // 2) << (level - 1)), left + ((i % 2) << (level - 1)), quarter)
            for top, left, node in nodes
            for i, quarter in enumerate(tree.store.split(level, node))
            if quarter
        ]
    each = ((top, left, bit) for top, left, bits in nodes for bit in range(64) if bits >> bit & 1)
    return as_array(sorted((top + bit // 8, left + bit % 8) for top, left, bit in each))


def unsorted_places(cells: Cells) -> Ints:
    """A quicker way, for a small pattern that lies near the origin."""
    top, left, rows, cols, words = cells.all_blocks()
    bits = np.unpackbits(words.astype("<u8").view(np.uint8), bitorder="little")
    cell = bits.view(bool).nonzero()[0]
    places = np.empty((len(cell), 2), np.int64)
    places[:, 0] = (8 * rows + top)[cell >> 6] + (cell >> 3 & 7)
    places[:, 1] = (8 * cols + left)[cell >> 6] + (cell & 7)
    return places


def blocks_of(places: Places) -> Blocks:
    """The cells must lie within 2^63 of each other."""
    top, left = next(iter(places))
    rows, cols = np.array([(row - top, col - left) for row, col in places], np.int64).T
    return Blocks.from_cells(rows, cols, top, left)


def drawn_together(places: Array, widest_gap: int) -> Ints:
    """Count from the corner, with every wider gap of empty rows or columns narrowed to this."""
    lines = []
    for line in places.T:
        values, which = np.unique(line, return_inverse=True)
        gaps = np.minimum(rises(values - values[:1]), widest_gap).astype(np.int64)
        lines.append(gaps.cumsum()[which])
    return np.stack(lines, axis=1)


def shapes_among(places: Ints, labels: Ints) -> Iterator[tuple[bytes, Ints]]:
    """Group places by label, and the groups by shape.

    Yield each shape as the int32 pairs of its cells from the first, in row-major order, and the
    index in `places` of the first cell of each group that has it.
    """
    if not len(places):
        return
    order = sort_order(labels, *places.T)
    starts = np.flatnonzero(rises(labels[order] + 1))
    ends = np.append(starts[1:], len(order))
    cells = places[order] - np.repeat(places[order[starts]], ends - starts, axis=0)
    data, firsts = cells.astype(np.int32).tobytes(), dict[bytes, list[int]]()
    for start, end, first in zip(*(a.tolist() for a in (starts, ends, order[starts])), strict=True):
        firsts.setdefault(data[8 * start : 8 * end], []).append(first)
    yield from ((shape, np.array(indices)) for shape, indices in firsts.items())


def places_in(shape: bytes) -> frozenset[Place]:
    return as_set(np.frombuffer(shape, np.int32).reshape(-1, 2))


def components(cells: Cells, reach: int) -> list[Blocks]:
    """Return the groups that steps of `reach` link, in the row-major order of their first cells."""
    if not len(places := places_of(cells)):
        return []
    near = drawn_together(places, reach + 1)
    labels = component_labels(near[:, 0], near[:, 1], reach)
    if near.max() > np.iinfo(np.int32).max:
        raise ValueError("reach is too long for cells that lie so far apart; lower it")
    found: list[tuple[int, Blocks]] = []
    for shape, firsts in shapes_among(near, labels):
        blocks = blocks_of(places_in(shape))
        found += zip(firsts.tolist(), copies_at(blocks, places[firsts]), strict=True)
    return [blocks for _, blocks in sorted(found, key=lambda item: item[0])]


def copies_at(blocks: Blocks, offsets: Array) -> Iterator[Blocks]:
    top, left, rows, cols, bits = blocks
    for down, across in offsets.tolist():
        yield Blocks(top + down, left + across, rows, cols, bits)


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
