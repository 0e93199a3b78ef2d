"""Rectangles of the plane, and reading them out as arrays or coordinates.

A shrunk window has one pixel for each square of cells, and is drawn without expanding the tree.
Nodes are split a level at a time, and go no further once they lie within one pixel, or touch only
pixels that are already lit. A node's place is just the first and last pixel that it touches along
each axis, so the work is in small integers however large the positions are.
"""

from itertools import product

import numpy as np

from fastlife._plane.cells.blocks import group
from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.tree import Tree
from fastlife._shared.api import brief
from fastlife._shared.machine import require_memory
from fastlife._shared.types import BLOCK_LEVEL, Array, Bounds, Bytes, Ints, Words

MAX_ARRAY_CELLS = 1 << 32
MAX_COORDS = 10**8  # 1.6 GB, and about three times that while they are sorted
SMALL_WINDOW = 1 << 18  # cells, which take about a millisecond to read or assign where they lie
_WHOLE_SIDE = 1 << 12  # a window within this is drawn in one piece, if the form keeps whole states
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
    is_small = rows * cols <= SMALL_WINDOW or max(rows, cols) <= _WHOLE_SIDE
    is_whole = is_small and pixel_side == 1 and rows * cols
    if is_whole and (states := cells.states_in(window)) is not None:
        return states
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


_BATCH = 1 << 14  # nodes split at a time, which bounds memory and keeps the arrays in cache
_INT64_BITS = 60  # beyond this, positions are Python's integers
_MASKS = {3: 0x0F0F0F0F, 2: 0x0303, 1: 0x01}  # a block's top-left quarter, and quarters of that


class _Axis:
    """The borders between pixels, from the tree's edge. Pixel p follows border p.

    So pixel -1 is before the window, and the one that follows the last border is after it.
    """

    def __init__(self, start: int, stop: int, pixel_side: int, level: int) -> None:
        is_small = max(level, max(abs(start), abs(stop), pixel_side).bit_length()) <= _INT64_BITS
        steps = np.arange(-((start - stop) // pixel_side) + 1, dtype=np.int64)
        self._borders = start + pixel_side * (steps if is_small else steps.astype(object))
        self._borders[-1] = stop
        self._counts: dict[int, Array] = {}
        self.of_root = [int((self._borders < edge).sum()) - 1 for edge in (1, 1 << level)]

    def halves(self, level: int, first: Ints, last: Ints, is_far_half: Array) -> list[Ints]:
        """Return the first and last pixel of one half of each node."""
        if level not in self._counts:
            within, half = self._borders & ((1 << level) - 1), 1 << (level - 1)
            self._counts[level] = counts = np.zeros((2, len(within) + 1), np.int32)
            np.cumsum([within < half, within <= half], axis=1, out=counts[:, 1:])
        # Only the borders inside a node are counted, so one bit tells which half each is in.
        before, up_to = (counts[last + 1] - counts[first + 1] for counts in self._counts[level])
        return [
            np.where(is_far_half, first + up_to, first),
            np.where(is_far_half, last, first + before),
        ]


def _split(tree: Tree, level: int, nodes: Words) -> Words:
    if level > BLOCK_LEVEL:
        return tree.store.split_all(level, nodes)
    shifts = np.array([0, 1, 8, 9], np.uint64) << np.uint64(level - 1)
    return (nodes[:, None] >> shifts) & np.uint64(_MASKS[level])


def shrink(tree: Tree, window: Bounds, pixel_side: int, pixels: Bytes) -> None:
    """Light the pixels, which start dark."""
    down = _Axis(window.top - tree.top, window.bottom - tree.top, pixel_side, tree.level)
    across = _Axis(window.left - tree.left, window.right - tree.left, pixel_side, tree.level)
    root = np.array([*down.of_root, *across.of_root], np.int64)[:, None]
    pending = [(tree.level, np.array([tree.root], np.uint64), root)] if tree.root else []
    while pending:
        level, nodes, places = pending.pop()
        nodes, places = _settle(nodes, places, pixels)
        for start in range(0, len(nodes), _BATCH):
            quarters = _split(tree, level, nodes[start : start + _BATCH])
            parent, which = np.nonzero(quarters)
            top, bottom, left, right = places[:, start + parent]
            parts = down.halves(level, top, bottom, which >> 1)
            parts += across.halves(level, left, right, which & 1)
            pending.append((level - 1, quarters[parent, which], np.stack(parts)))


def _settle(nodes: Words, places: Ints, pixels: Bytes) -> tuple[Words, Ints]:
    """Light the pixels that hold a whole node, and return the nodes that must be split."""
    height, width = pixels.shape
    visible = (places[1] >= 0) & (places[0] < height) & (places[3] >= 0) & (places[2] < width)
    nodes, places = nodes[visible], places[:, visible]
    top, bottom, left, right = places
    fits = (top == bottom) & (left == right)
    pixels[top[fits], left[fits]] = 1
    lit = (bottom - top <= 1) & (right - left <= 1)
    if not lit.any():
        return nodes, places
    for rows in (np.maximum(top, 0), np.minimum(bottom, height - 1)):
        for cols in (np.maximum(left, 0), np.minimum(right, width - 1)):
            lit &= pixels[rows, cols] != 0
    # Copies of a node that lie along a border become one, or they would double at each level.
    nodes, places = nodes[~lit], places[:, ~lit]
    examples, _ = group(*places, nodes)
    return nodes[examples], places[:, examples]
