"""Cells as Pillow images: live ones are white, and dead ones black."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np

from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Cells
from fastlife._cells.windows import draw
from fastlife._shared.extras import require
from fastlife._shared.integers import integer
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Bounds

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIZE = 1024
_MAX_AUTOMATIC_SCALE = 16  # so that a glider is not a poster
_MAX_PIXELS = 1 << 28  # only a given scale can come near this


def stage(pattern: Pattern[Cells]) -> Bounds:
    """Return what a picture shows: a bounded grid whole, or else the live cells."""
    grid = pattern.rule.grid
    return grid.extent if grid else pattern.cells.bounds or Bounds(0, 0, 1, 1)


def fit(rows: int, cols: int, scale: Any, max_size: int = MAX_SIZE) -> tuple[int, int]:
    """Return the cells to a pixel and the pixels to a cell, one of which is 1."""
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


def image_of_board(board: Array, pixel_side: int, scale: int) -> "Image":
    pixels = board if board.size else np.zeros((1, 1), bool)
    for axis in range(2 if pixel_side > 1 else 0):
        starts = np.arange(0, pixels.shape[axis], pixel_side)
        pixels = np.logical_or.reduceat(pixels, starts, axis, dtype=bool)
    pixels = ((pixels != 0) * np.uint8(255)).repeat(scale, axis=1).repeat(scale, axis=0)
    image: Image = require("PIL.Image", "plot").fromarray(pixels)
    return image


def image_of_pattern(pattern: Pattern[Cells], scale: Any, max_size: int) -> "Image":
    window = stage(pattern)
    pixel_side, scale = fit(window.height, window.width, scale, max_size)
    return image_of_board(draw(pattern.cells, window, pixel_side), 1, scale)


def as_png(image: "Image") -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
