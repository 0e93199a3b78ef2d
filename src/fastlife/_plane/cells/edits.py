"""Assigning to a window of a tree, or of a tree for each layer."""

from itertools import zip_longest

import numpy as np

from fastlife._kernels.cell_bits import as_bits
from fastlife._plane.cells.blocks import NO_BLOCKS, in_blocks, pack, unpack
from fastlife._plane.cells.forms import Cells, Layered, split_states
from fastlife._plane.cells.tree import Tree
from fastlife._shared.recursion import Recursion, unwind
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds

_FULL_BLOCK = (1 << 64) - 1


def assigned(tree: Tree, window: Bounds, states: Array) -> Tree:
    """Set a window to one state, or to an array of its shape."""
    if (side := tree.store.cell_side) == 1:
        if states.ndim:
            return _pasted(tree, window, states)
        return _filled(tree, window, _FULL_BLOCK if states else 0)
    if states.ndim:
        return _pasted(tree, window.scaled(side), as_bits(states, side))
    block = pack(as_bits(np.full((8 // side, 8 // side), states, np.uint8), side))
    return _filled(tree, window.scaled(side), block.item())


def with_states(cells: Cells, window: Bounds, states: Array) -> Cells:
    """The same for cells of any form, and for integer states."""
    trees = []
    for layer, is_set in zip_longest([cells, *cells.digits], split_states(states)):
        tree = layer.tree() if layer else Tree.build(NO_BLOCKS, cells.generation)
        trees.append(assigned(tree, window, np.asarray(False if is_set is None else is_set)))
    return Layered(trees)


def _covering(tree: Tree, window: Bounds) -> Tree:
    tree.store.tidy(tree.level, tree.root)
    half, (row, col) = 1 << (tree.level - 1), tree.centre
    reach = max(row - window.top, col - window.left, window.bottom - row, window.right - col)
    return tree.grown((reach - 1).bit_length() + 1 - tree.level) if reach > half else tree


def _filled(tree: Tree, window: Bounds, block: int) -> Tree:
    """Cover a window of any size with one block. Nodes that it cuts alike are worked out once."""
    tree = _covering(tree, window)
    store = tree.store
    known: dict[tuple[int, ...], int] = {}

    def fill(level: int, node: int, top: int, left: int, bottom: int, right: int) -> Recursion:
        side, half = 1 << level, 1 << (level - 1)
        top, left, bottom, right = max(top, 0), max(left, 0), min(bottom, side), min(right, side)
        if level == BLOCK_LEVEL:
            line = (1 << right) - (1 << left)
            mask = sum(line << (8 * row) for row in range(top, bottom))
            return (node & ~mask) | (block & mask)
        if bottom - top == side == right - left:
            node = 0
        key = (level, node, top, left, bottom, right)
        if (block or node) and key not in known:
            quarters = list(store.split(level, node))
            for i, (y, x) in enumerate(((0, 0), (0, half), (half, 0), (half, half))):
                if top < y + half and bottom > y and left < x + half and right > x:
                    part = top - y, left - x, bottom - y, right - x
                    quarters[i] = yield fill(level - 1, quarters[i], *part)
            known[key] = store.join(level, *quarters)
        return known.get(key, 0)

    return tree.with_root(unwind(fill(tree.level, tree.root, *window.moved(-tree.top, -tree.left))))


def _pasted(tree: Tree, window: Bounds, cells: Array) -> Tree:
    """Split the nodes under the window down to cells, paste, and join them up again."""
    tree = _covering(tree, window)
    top, left, bottom, right = in_blocks(window, tree.top, tree.left)
    grid, opened = np.array([[tree.root]], np.uint64), []
    for bit in range(tree.level - BLOCK_LEVEL - 1, -1, -1):
        level, (rows, cols) = BLOCK_LEVEL + bit + 1, grid.shape
        quarters = tree.store.split_all(level, grid.reshape(-1)).reshape(rows, cols, 2, 2)
        whole = quarters.transpose(0, 2, 1, 3).reshape(2 * rows, 2 * cols)
        y, x = (top >> bit) & ~1, (left >> bit) & ~1
        grid = whole[
            (top >> bit) - y : ((bottom - 1) >> bit) - y + 1,
            (left >> bit) - x : ((right - 1) >> bit) - x + 1,
        ]
        opened.append((level, whole, grid))

    canvas, y, x = unpack(grid), (window.top - tree.top) % 8, (window.left - tree.left) % 8
    np.not_equal(cells, 0, out=canvas[y : y + len(cells), x : x + cells.shape[1]].view(bool))
    grid = pack(canvas)
    for level, whole, part in reversed(opened):
        part[...] = grid
        rows, cols = len(whole) // 2, whole.shape[1] // 2
        by_node = whole.reshape(rows, 2, cols, 2).transpose(0, 2, 1, 3).reshape(-1, 4)
        grid = tree.store.join_all(level, np.ascontiguousarray(by_node)).reshape(rows, cols)
    return tree.with_root(int(grid[0, 0]))
