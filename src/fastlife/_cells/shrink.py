"""A window of a tree at one pixel for each square of cells, without expanding it to cells.

Nodes are split a level at a time, and go no further once they lie within one pixel, or touch only
pixels that are already lit.
"""

import numpy as np

from fastlife._cells.grouping import group
from fastlife._cells.tree import Tree
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds, Bytes, Words

_BATCH = 1 << 15  # nodes split at a time, which bounds memory and keeps the arrays in cache
_INT64_BITS = 60  # beyond this, positions are Python's integers
_MASKS = {3: 0x0F0F0F0F, 2: 0x0303, 1: 0x01}  # a block's top-left quarter, and quarters of that


def _split(tree: Tree, level: int, nodes: Words) -> Words:
    if level > BLOCK_LEVEL:
        return tree.store.split_all(level, nodes)
    shifts = np.array([0, 1, 8, 9], np.uint64) << np.uint64(level - 1)
    return (nodes[:, None] >> shifts) & np.uint64(_MASKS[level])


def shrink(tree: Tree, window: Bounds, pixel_side: int, pixels: Bytes) -> None:
    """Light the pixels, which start dark."""
    extents = window.height, window.width
    corner = np.array([[tree.top - window.top], [tree.left - window.left]], object)
    pending = [(tree.level, np.array([tree.root], np.uint64), corner)] if tree.root else []
    while pending:
        level, nodes, corners = pending.pop()
        if corners.dtype == object:
            ends = np.array(extents, object)[:, None]
            visible = ((corners > -(1 << level)) & (corners < ends)).all(axis=0)
            nodes, corners = nodes[visible], corners[:, visible]
            if max(level, max(*extents, pixel_side).bit_length()) <= _INT64_BITS:
                corners = corners.astype(np.int64)
        nodes, corners = _settle(nodes, corners, 1 << level, extents, pixel_side, pixels)
        for start in range(0, len(nodes), _BATCH):
            quarters = _split(tree, level, nodes[start : start + _BATCH])
            parent, which = np.nonzero(quarters)
            steps = np.array([which >> 1, which & 1], corners.dtype) * (1 << (level - 1))
            pending.append((level - 1, quarters[parent, which], corners[:, start + parent] + steps))


def _settle(
    nodes: Words,
    corners: Array,
    side: int,
    extents: tuple[int, int],
    pixel_side: int,
    pixels: Bytes,
) -> tuple[Words, Array]:
    """Light the pixels that hold a whole node, and return the nodes that must be split."""
    last_cell = np.array(extents, corners.dtype)[:, None] - 1
    low, high = np.maximum(corners, 0), np.minimum(corners + (side - 1), last_cell)
    undecided = (low <= high).all(axis=0)
    if side > pixel_side:
        return nodes[undecided], corners[:, undecided]
    nodes, corners, low, high = nodes[undecided], *(a[:, undecided] for a in (corners, low, high))
    first, last = (low // pixel_side).astype(np.intp), (high // pixel_side).astype(np.intp)
    fits = (first == last) & (high - low == side - 1)
    pixels[tuple(first[:, fits.all(axis=0)])] = 1
    lit = np.ones(len(nodes), np.uint8)
    for rows in (first[0], last[0]):
        lit &= pixels[rows, first[1]] & pixels[rows, last[1]]
    # Along an axis on which a node fits, only its pixel matters. Copies of a node that lie along a
    # border then become one, and otherwise they would double at each level.
    nodes, corners = nodes[lit == 0], np.where(fits, low - low % pixel_side, corners)[:, lit == 0]
    examples, _ = group(*corners, nodes)
    return nodes[examples], corners[:, examples]
