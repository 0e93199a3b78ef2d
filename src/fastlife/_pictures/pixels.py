"""From cells to pixels, without Pillow, so that the terminal can draw them too.

A shrunk picture has a pixel for each square of cells. With two colours, the pixel is lit if any of
those cells lives, and may be shaded by how many do. With more, it has the mean colour of the live
ones. The cells are added up in an array or, if they are sparse, from a list. Where there are too
many for either, the means are estimated from the nodes of a tree.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastlife._pictures.squares import additions, live_counts, mean_colours, shrunk_colours
from fastlife._plane.cells.blocks import group
from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.states import Covering, as_state_tree
from fastlife._plane.cells.tree import Tree
from fastlife._plane.cells.windows import draw, shape_of
from fastlife._rules.palettes import MOST_COLOURS, gradient
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds, Bytes

_MAX_EXPANDED_CELLS, _MAX_LISTED_CELLS = 1 << 27, 1 << 22  # either takes about half a second
_LISTING_COST = _MAX_EXPANDED_CELLS // _MAX_LISTED_CELLS
_MAX_LISTED_SIDE = 1 << 62  # of a window, so that int64 can count across it
_EVERY_STATE = np.arange(MOST_COLOURS)
_CONTRAST = 0.75  # as a power of the density; ash has only 3 cells in 100
# The grey of a pixel with hardly any cells, by the share of the picture that is lit. Lone specks on
# black must be bright to be seen at all, while a crowded picture needs the range to show density.
_DIMMEST_SPECK, _DIMMEST_IN_A_CROWD, _CROWDED_SHARE = 224, 96, 0.25
_LEAST_WEIGHT = 1e-50  # a lone cell in a vast pixel must not be rounded away, even after products


class Pixels(NamedTuple):
    """`values` are places in the palette. With none they are greys, or (red, green, blue)."""

    values: Bytes
    palette: Bytes | None


def of_board(board: Array, pixel_side: int, palette: Bytes | None, shade: bool) -> Pixels:
    if not board.size:
        board, pixel_side = np.zeros((1, 1), np.uint8), 1
    if palette is not None and len(palette) > 2:
        if pixel_side == 1:  # an image keeps its array, and the user may step the board in place
            states = np.array(board, np.uint8, order="C")
            return Pixels(states, palette.take(_EVERY_STATE, axis=0, mode="clip"))
        return Pixels(shrunk_colours(np.asarray(board, np.uint8), pixel_side, palette), None)
    if pixel_side == 1:
        return _in_shades(board != 0, None, palette)
    counts = live_counts(board != 0, pixel_side)
    return _in_shades(counts != 0, counts / float(pixel_side) ** 2 if shade else None, palette)


def of_window(
    cells: Cells, window: Bounds, pixel_side: int, palette: Bytes | None, shade: bool
) -> Pixels:
    level = pixel_side.bit_length() - 1  # of the nodes from which an estimate would come
    if pixel_side == 1 or not (area := window.height * window.width):
        return of_board(draw(cells, window), pixel_side, palette, shade)
    if palette is not None and len(palette) > 2:
        is_sparse = cells.population * _LISTING_COST < min(area, _MAX_EXPANDED_CELLS)
        if is_sparse and max(window.height, window.width, pixel_side) < _MAX_LISTED_SIDE:
            return Pixels(_listed_colours(cells, window, pixel_side, palette), None)
        if area <= _MAX_EXPANDED_CELLS or level < BLOCK_LEVEL:
            return of_board(draw(cells, window), pixel_side, palette, shade)
        return Pixels(_estimated_colours(cells, window, pixel_side, palette), None)
    if shade and level <= BLOCK_LEVEL:
        return of_board(draw(cells, window), pixel_side, palette, shade)
    densities = _estimated_densities(cells.tree(), window, pixel_side) if shade else None
    return _in_shades(draw(cells, window, pixel_side) != 0, densities, palette)


def _in_shades(lit: Array, densities: Array | None, palette: Bytes | None) -> Pixels:
    if densities is None and palette is not None:
        return Pixels(lit.view(np.uint8), palette)
    greys = lit * np.uint8(255)
    if densities is not None:
        crowding = min(1.0, np.count_nonzero(lit) / (_CROWDED_SHARE * lit.size))
        dimmest = _DIMMEST_SPECK + crowding * (_DIMMEST_IN_A_CROWD - _DIMMEST_SPECK)
        greys[lit] = (255 - dimmest) * densities[lit] ** _CONTRAST + (dimmest + 0.5)
    return Pixels(greys, None if palette is None else gradient(palette, MOST_COLOURS))


def _listed_colours(cells: Cells, window: Bounds, pixel_side: int, palette: Bytes) -> Bytes:
    height, width = shape_of(window, pixel_side)
    image = np.tile(palette[0], (1, width, 1)).repeat(height, axis=0)
    covering = Covering([layer.blocks(window) for layer in (cells, *cells.digits)], 8)
    (top, left, rows, cols), squares = covering.places, covering.states()
    which, down, across = np.nonzero(squares)
    if not which.size:
        return image
    rows = 8 * rows[which] + down + (top - window.top)
    cols = 8 * cols[which] + across + (left - window.left)
    inside = (rows >= 0) & (rows < window.height) & (cols >= 0) & (cols < window.width)
    rows, cols = rows[inside] // pixel_side, cols[inside] // pixel_side
    examples, pixels = group(rows, cols)
    added = additions(palette)[squares[which, down, across][inside]]
    totals = np.array([[np.bincount(pixels, channel)] for channel in added.T])
    image[rows[examples], cols[examples]] = mean_colours(totals, palette)[0]
    return image


def _estimated_colours(cells: Cells, window: Bounds, pixel_side: int, palette: Bytes) -> Bytes:
    tree = as_state_tree(cells)
    side, means_of = tree.bitmap.store.cell_side, partial(tree.means, additions(palette))
    means = _estimated(tree.bitmap, window.scaled(side), side * pixel_side, means_of)
    return mean_colours(means * draw(cells, window, pixel_side), palette)


def _estimated_densities(tree: Tree, window: Bounds, pixel_side: int) -> Array:
    def densities(level: int, nodes: Array) -> Array:
        return np.array([[tree.store.population(level, n) / 4**level for n in nodes.tolist()]])

    return np.asarray(_estimated(tree, window, pixel_side, densities)[0].clip(0, 1))


def _estimated(tree: Tree, window: Bounds, pixel_side: int, means_of: Any) -> Array:
    """Return means over each pixel, taking nodes of about its size to be evenly filled.

    `means_of(level, nodes)` gives a row of the nodes' means for each channel.
    """
    level = pixel_side.bit_length() - 1
    top, left, rows, cols, nodes = tree.grown(max(0, level - tree.level)).nodes_in(window, level)
    distinct, which = np.unique(nodes, return_inverse=True)
    means = means_of(level, distinct)
    grid = np.zeros((len(means), rows.max(initial=0) + 1, cols.max(initial=0) + 1))
    grid[:, rows, cols] = means[:, which]
    window = window.moved(-top, -left)
    for start, stop in (window.top, window.bottom), (window.left, window.right):
        grid = _regrouped(grid, 1 << level, range(start, stop, pixel_side)).swapaxes(1, 2)
    return grid


def _regrouped(grid: Array, node_side: int, pixels: range) -> Array:
    """Turn rows of nodes into rows of pixels, each of which overlaps three of them at most."""
    places, weights = np.zeros((3, len(pixels)), int), np.zeros((3, len(pixels), 1))
    for pixel, start in enumerate(pixels):
        stop = min(start + pixels.step, pixels.stop)
        under = range(max(0, start // node_side), min(grid.shape[1], -(-stop // node_side)))
        for k, node in enumerate(under):
            overlap = min(stop, (node + 1) * node_side) - max(start, node * node_side)
            places[k, pixel], weights[k, pixel] = node, max(overlap / pixels.step, _LEAST_WEIGHT)
    return np.asarray(sum(grid[:, places[k]] * weights[k] for k in range(3)))
