"""The share of live cells in each pixel of a shrunk picture."""

import numpy as np

from fastlife._plane.cells.protocol import Cells
from fastlife._plane.cells.windows import draw
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds


def of_board(board: Array, pixel_side: int) -> Array:
    counts = board != 0
    for axis in range(2):
        starts = np.arange(0, counts.shape[axis], pixel_side)
        counts = np.add.reduceat(counts, starts, axis, np.float32)
    return np.asarray(counts / pixel_side**2)


def of_window(cells: Cells, window: Bounds, pixel_side: int) -> Array:
    """Estimate it from nodes of about a pixel's size, each taken to be evenly filled."""
    level = pixel_side.bit_length() - 1
    if level <= BLOCK_LEVEL:
        return of_board(draw(cells, window), pixel_side)
    tree = cells.tree()
    tree = tree.grown(max(0, level - tree.level))
    spans = [(window.top - tree.top, window.bottom - tree.top)]
    spans.append((window.left - tree.left, window.right - tree.left))
    grid, firsts = np.array([[tree.root]], np.uint64), [0, 0]
    for at in range(tree.level, level, -1):
        quarters = tree.store.split_all(at, grid.reshape(-1)).reshape(*grid.shape, 2, 2)
        grid, kept = quarters.transpose(0, 2, 1, 3).reshape(2 * len(grid), -1), []
        for axis, (start, stop) in enumerate(spans):
            first, last = (
                min(max((edge >> (at - 1)) - 2 * firsts[axis], 0), grid.shape[axis] - 1)
                for edge in (start, stop)
            )
            kept.append(slice(first, last + 1))
            firsts[axis] = 2 * firsts[axis] + first
        grid = grid[kept[0], kept[1]]
    nodes, which = np.unique(grid, return_inverse=True)
    shares = np.array([tree.store.population(level, node) / 4**level for node in nodes.tolist()])
    pixels = shares[which].reshape(grid.shape)
    for (start, stop), first in zip(spans, firsts, strict=True):
        extent = len(pixels) << level
        borders = range(start - (first << level), stop - (first << level) + pixel_side, pixel_side)
        places = np.array([min(max(border, 0), extent) / 2**level for border in borders])
        pixels = _between(pixels, places).T * (2**level / pixel_side)
    return np.asarray(pixels.clip(0, 1))


def _between(rows: Array, places: Array) -> Array:
    """Add up the rows between each place and the next, parts of rows included."""
    whole = np.minimum(places.astype(int), len(rows) - 1)
    above = (rows.cumsum(axis=0) - rows)[whole] + (places - whole)[:, None] * rows[whole]
    return np.asarray(np.diff(above, axis=0))
