"""A quadtree as plain arrays: what macrocell files, pickles and copies exchange."""

from typing import NamedTuple

import numpy as np

from fastlife._plane.cells.grouping import group
from fastlife._shared.types import BLOCK_LEVEL, FIRST_COLUMN, Array, Ints, Words

_QUARTERS = np.array([[0, 1, 4, 5], [1, 2, 5, 6], [4, 5, 8, 9], [5, 6, 9, 10]])  # of 3x3, in 4x4
_AS_GRID = [0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15]  # four nodes' quarters, by rows


class NodeTable(NamedTuple):
    """Each row of `layers[k]` is a node: the indices of its NW, NE, SW and SE in the layer below.

    Below the first layer are the 8x8 `blocks`. Index 0 is empty everywhere, and the root is the
    last node of the last layer. Its top-left cell is (top, left).

    For example, a 32x32 square whose only live cells are (0, 0) and (24, 24) has

        blocks = [0, 1]                  block 1 has its top-left cell alive
        layers[0] = [[0, 0, 0, 0],       16x16 nodes:
                     [1, 0, 0, 0],       node 1 has block 1 in its NW quarter,
                     [0, 0, 0, 1]]       and node 2 has it in its SE
        layers[1] = [[0, 0, 0, 0],       32x32 nodes:
                     [1, 0, 0, 2]]       the root has node 1 in its NW and node 2 in its SE
    """

    top: int
    left: int
    blocks: Words
    layers: list[Ints]

    @property
    def level(self) -> int:
        return BLOCK_LEVEL + len(self.layers)

    def count_blocks(self) -> int:
        """Count the blocks that the cells would be expanded to, without expanding them."""
        counts = (self.blocks != 0).astype(object)
        for layer in self.layers:
            counts = counts[layer].sum(axis=1)
        return int(counts[-1])

    def reframed(self, top: int, left: int, level: int) -> "NodeTable":
        """Return the cells in another square, which is no smaller. Nodes may repeat, or be empty.

        A new node overlaps 2x2 old ones, at an offset that is the same all across a level. So the
        distinct squares of four at each level are the new nodes, and no cells are expanded.
        """
        layers = list(self.layers)
        while BLOCK_LEVEL + len(layers) < level:
            layers.append(np.array([[0, 0, 0, 0], [len(layers[-1]) - 1, 0, 0, 0]]))
        down, across = top - self.top, left - self.left
        squares = np.zeros((2, 4), np.int64)
        for i in range(4):
            if (down >> level) + i // 2 == 0 == (across >> level) + i % 2:
                squares[1, i] = len(layers[-1]) - 1
        new_layers = []
        for bit, layer in zip(range(level - 1, 0, -1), reversed(layers), strict=False):
            corner = 4 * ((down >> bit) & 1) + ((across >> bit) & 1)
            squares = layer[squares].reshape(-1, 16)[:, _AS_GRID][:, corner + _QUARTERS]
            squares = squares.reshape(-1, 4)
            # Old nodes that the new one only touches must not make it look distinct.
            squares[:, 2:] *= bool(down % (1 << bit))
            squares[:, 1::2] *= bool(across % (1 << bit))
            examples, kinds = group(*squares.T)
            squares = squares[examples]
            new_layers.append(kinds.reshape(-1, 4))
        nw, ne, sw, se = self.blocks[squares].T
        upper, lower = _slide_left(nw, ne, across % 8), _slide_left(sw, se, across % 8)
        shift = 8 * (down % 8)
        blocks = (upper >> np.uint64(shift)) | (lower << np.uint64(64 - shift)) if shift else upper
        return NodeTable(top, left, blocks, new_layers[::-1])


def _slide_left(west: Array, east: Array, columns: int) -> Array:
    kept = np.uint64(FIRST_COLUMN * (0xFF >> columns))
    return ((west >> np.uint64(columns)) & kept) | ((east << np.uint64(8 - columns)) & ~kept)
