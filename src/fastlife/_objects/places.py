"""An object as the set of its live cells' places."""

from collections.abc import Collection

import numpy as np

from fastlife._cells.blocks import Blocks
from fastlife._cells.protocol import Cells
from fastlife._shared.types import BLOCK_LEVEL, Place

Places = Collection[Place]


def places_of(cells: Cells) -> set[Place]:
    tree = cells.tree()
    nodes = [(tree.top, tree.left, tree.root)]
    for level in range(tree.level, BLOCK_LEVEL, -1):
        nodes = [
            (top + ((i // 2) << (level - 1)), left + ((i % 2) << (level - 1)), quarter)
            for top, left, node in nodes
            for i, quarter in enumerate(tree.store.split(level, node))
            if quarter
        ]
    places = set()
    for top, left, bits in nodes:
        while bits:
            bit = bits.bit_length() - 1
            places.add((top + (bit >> 3), left + (bit & 7)))
            bits ^= 1 << bit
    return places


def blocks_of(places: Places) -> Blocks:
    """The cells must lie within 2^63 of each other."""
    top, left = next(iter(places))
    rows, cols = np.array([(row - top, col - left) for row, col in places], np.int64).T
    return Blocks.from_cells(rows, cols, top, left)
