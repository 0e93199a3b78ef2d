"""Cells as Pillow images. Without a palette, live ones are white and dead ones black."""

import io
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.windows import draw
from fastlife._rules import palettes
from fastlife._shared.api import brief, integer, require
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds, Bytes

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIZE = 1024
_MAX_AUTOMATIC_SCALE = 16  # so that a glider is not a poster
_MAX_PIXELS = 1 << 28  # only a given scale can come near this
_DIMMEST = 72  # of 255, at which a lone cell can still be seen
_CONTRAST = 0.75  # as a power of the density; ash has only 3 cells in 100
_MAX_COLOURED_CELLS = 1 << 27  # a larger window is not expanded, and has state 1's colour alone


class Look(NamedTuple):
    scale: Any  # as the user gave it
    max_size: int
    shade: bool
    palette: Bytes | None


def fit(rows: int, cols: int, scale: Any, max_size: int = MAX_SIZE) -> tuple[int, int]:
    """Return how many cells make a pixel's side, and how many pixels a cell's. One is 1."""
    longest = max(rows, cols, 1)
    if scale is None:
        return -(-longest // max_size), max(1, min(max_size // longest, _MAX_AUTOMATIC_SCALE))
    scale = integer(scale, "scale", least=1)
    if max(rows, 1) * max(cols, 1) * scale**2 > _MAX_PIXELS:
        raise ValueError(
            f"scale {brief(scale)} would make a picture of over 2^28 pixels from {brief(rows)} x "
            f"{brief(cols)} cells; leave it out, and the picture is made to fit"
        )
    return 1, scale


def shades(lit: Array, densities: Array) -> Bytes:
    greys = _DIMMEST + (255 - _DIMMEST) * densities**_CONTRAST
    return np.where(lit, greys, 0).astype(np.uint8)


def greys_of_board(board: Array, pixel_side: int, shade: bool) -> Bytes:
    lit = board if board.size else np.zeros((1, 1), bool)
    for axis in range(2 if pixel_side > 1 else 0):
        starts = np.arange(0, lit.shape[axis], pixel_side)
        lit = np.logical_or.reduceat(lit, starts, axis, dtype=bool)
    if shade and pixel_side > 1 and board.size:
        return shades(lit, _density_of_board(board, pixel_side))
    return np.asarray((lit != 0) * np.uint8(255))


def greys_of_window(cells: Cells, window: Bounds, pixel_side: int, shade: bool) -> Bytes:
    lit = draw(cells, window, pixel_side)
    if shade and pixel_side > 1 and lit.any():
        return shades(lit, _density_of_window(cells, window, pixel_side))
    return greys_of_board(lit, 1, shade=False)


def _shrunk_states(states: Array, pixel_side: int) -> Bytes:
    """A pixel shows the lowest state but 0 that it holds, which is usually the most alive."""
    lowest = states.astype(np.uint8) - np.uint8(1)  # 0 wraps round to be the highest
    for axis in range(2 if pixel_side > 1 else 0):
        lowest = np.minimum.reduceat(lowest, np.arange(0, lowest.shape[axis], pixel_side), axis)
    return lowest + np.uint8(1)


def states_of_window(cells: Cells, window: Bounds, pixel_side: int) -> Bytes:
    if not (window.height and window.width):
        return np.zeros((1, 1), np.uint8)
    if window.height * window.width > _MAX_COLOURED_CELLS:
        return draw(cells, window, pixel_side)
    return _shrunk_states(draw(cells, window), pixel_side)


def _image_of(pixels: Bytes, scale: int, palette: Bytes | None) -> "Image":
    """The pixels are states if the palette has over two colours, and otherwise shades."""
    if palette is not None:
        pixels = (palette if len(palette) > 2 else palettes.gradient(palette, 256))[pixels]
    pixels = pixels.repeat(scale, axis=1).repeat(scale, axis=0)
    image: Image = require("PIL.Image", "plot").fromarray(pixels)
    return image


def has_states(look: Look) -> bool:
    return look.palette is not None and len(look.palette) > 2


def image_of_board(board: Array, look: Look) -> "Image":
    pixel_side, scale = fit(board.shape[0], board.shape[1], look.scale, look.max_size)
    if has_states(look) and board.size:
        return _image_of(_shrunk_states(board, pixel_side), scale, look.palette)
    return _image_of(greys_of_board(board, pixel_side, look.shade), scale, look.palette)


def image_of_window(cells: Cells, window: Bounds, look: Look) -> "Image":
    pixel_side, scale = fit(window.height, window.width, look.scale, look.max_size)
    if has_states(look):
        return _image_of(states_of_window(cells, window, pixel_side), scale, look.palette)
    return _image_of(greys_of_window(cells, window, pixel_side, look.shade), scale, look.palette)


def as_png(image: "Image") -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def _density_of_board(board: Array, pixel_side: int) -> Array:
    """Return the share of live cells in each pixel."""
    counts = board != 0
    for axis in range(2):
        starts = np.arange(0, counts.shape[axis], pixel_side)
        counts = np.add.reduceat(counts, starts, axis, np.float32)
    return np.asarray(counts / pixel_side**2)


def _density_of_window(cells: Cells, window: Bounds, pixel_side: int) -> Array:
    """Estimate that from nodes of about a pixel's size, each taken to be evenly filled."""
    level = pixel_side.bit_length() - 1
    if level <= BLOCK_LEVEL:
        return _density_of_board(draw(cells, window), pixel_side)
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
