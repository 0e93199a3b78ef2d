"""Rectangles of the plane, and reading them out as arrays or coordinates."""

from itertools import product

import numpy as np

from fastlife._plane.cells.protocol import Cells
from fastlife._plane.cells.shrink import shrink
from fastlife._shared.machine import require_memory
from fastlife._shared.messages import brief
from fastlife._shared.types import Bounds, Bytes, Ints

MAX_ARRAY_CELLS = 1 << 32
MAX_COORDS = 10**8  # 1.6 GB, and about three times that while they are sorted
_STRIP_CELLS = 1 << 26  # drawn at a time, so that the work space stays small beside the result
_SHRUNK_SIDE = 1 << 16  # pixels, for the same reason: shrinking keeps tables along each side


def overlap(one: Bounds, other: Bounds) -> Bounds | None:
    top, left = max(one.top, other.top), max(one.left, other.left)
    bottom, right = min(one.bottom, other.bottom), min(one.right, other.right)
    return Bounds(top, left, bottom, right) if top < bottom and left < right else None


def contains(outer: Bounds, inner: Bounds) -> bool:
    return overlap(outer, inner) == inner


def slices(part: Bounds, whole: Bounds) -> tuple[slice, slice]:
    """Return where `part` lies in an array of `whole`."""
    rows = slice(part.top - whole.top, part.bottom - whole.top)
    return rows, slice(part.left - whole.left, part.right - whole.left)


def shape_of(window: Bounds, pixel_side: int = 1) -> tuple[int, int]:
    """Return the shape of a window as an array, unless that would be too large."""
    rows, cols = -(-window.height // pixel_side), -(-window.width // pixel_side)
    advice = "use a smaller window, or to_array() with a larger block"
    if max(rows, 1) * max(cols, 1) > MAX_ARRAY_CELLS:
        raise MemoryError(
            f"an array of {brief(rows)} x {brief(cols)} is over the limit of 2^32 cells; {advice}"
        )
    require_memory(rows * cols, "the array", advice)
    return rows, cols


def draw(cells: Cells, window: Bounds, pixel_side: int = 1) -> Bytes:
    """Return each cell's state or, if a pixel has several cells, whether any of them lives."""
    top, left, bottom, right = window
    rows, cols = shape_of(window, pixel_side)
    pixels = np.zeros((rows, cols), np.uint8)
    if pixels.size and pixel_side > 1:
        tree, side = cells.tree(), _SHRUNK_SIDE * pixel_side
        for row, col in product(range(0, rows, _SHRUNK_SIDE), range(0, cols, _SHRUNK_SIDE)):
            y, x = top + row * pixel_side, left + col * pixel_side
            part = Bounds(y, x, min(y + side, bottom), min(x + side, right))
            if overlap(part, tree.square):
                shrink(tree, part, pixel_side, pixels[row:, col:][:_SHRUNK_SIDE, :_SHRUNK_SIDE])
    elif pixels.size:
        width = min(cols, _STRIP_CELLS // 8)
        height = _STRIP_CELLS // max(width, 8)
        for y in range(top, bottom, height):
            for x in range(left, right, width):
                strip = Bounds(y, x, min(y + height, bottom), min(x + width, right))
                if len((blocks := cells.blocks(strip)).bits):
                    pixels[slices(strip, window)] = blocks.draw(strip)
                    for k, layer in enumerate(cells.digits):
                        if len((blocks := layer.blocks(strip)).bits):
                            pixels[slices(strip, window)] += blocks.draw(strip) * np.uint8(1 << k)
    return pixels


def coords(cells: Cells) -> Ints:
    if cells.population > MAX_COORDS:
        raise MemoryError(
            f"{brief(cells.population)} live cells are over the limit of {MAX_COORDS:,} "
            "coordinates; read a window instead, as u[top:bottom, left:right]"
        )
    if not (bounds := cells.bounds):
        return np.zeros((0, 2), np.int64)
    if min(bounds) < -(1 << 63) or max(bounds) > 1 << 63:
        raise OverflowError(
            "some cells lie beyond int64; read a window instead, as u[top:bottom, left:right]"
        )
    blocks = cells.blocks(bounds)
    offsets = np.stack(blocks.offsets(), axis=1).view(np.uint64)
    # Modulo 2^64, because an offset may overflow even though every sum is in range.
    offsets += np.array([blocks.top % (1 << 64), blocks.left % (1 << 64)], np.uint64)
    return offsets.view(np.int64)
