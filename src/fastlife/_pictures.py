"""Boards and universes as images: live cells are white, and dead ones black."""

import io
import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastlife._boards import one_board
from fastlife._extras import require
from fastlife._files import FilePath, write_atomically
from fastlife._messages import brief
from fastlife._options import integer
from fastlife._types import Array, Bounds
from fastlife._universe import Universe

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_SIZE = 1024
_MAX_AUTOMATIC_SCALE = 16  # so that a glider is not a poster
_MAX_PIXELS = 1 << 28  # only a given scale can come near this
_MAX_GIF_SIDE = 65535
_GIF_FPS = (0.01, 50)  # a delay is in hundredths of a second, and viewers slow down any under two


def stage(universe: Universe) -> Bounds:
    """Return what a picture shows: a bounded grid whole, or else the live cells."""
    grid = universe.rule._grid
    return grid.extent if grid else universe.bounds or (0, 0, 1, 1)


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


def _image(board: Array, block: int, scale: int) -> "Image":
    pixels = board if board.size else np.zeros((1, 1), bool)
    for axis in range(2 if block > 1 else 0):
        starts = np.arange(0, pixels.shape[axis], block)
        pixels = np.logical_or.reduceat(pixels, starts, axis, dtype=bool)
    pixels = ((pixels != 0) * np.uint8(255)).repeat(scale, axis=1).repeat(scale, axis=0)
    image: Image = require("PIL.Image", "plot").fromarray(pixels)
    return image


def render(
    source: Universe | ArrayLike, *, scale: int | None = None, max_size: int = MAX_SIZE
) -> "Image":
    """Draw a board or a universe. This needs the ``plot`` extra.

    Parameters
    ----------
    source : array-like or Universe
    scale : int, optional
        Pixels to a cell, whatever size that makes. By default the picture is made to fit.
    max_size : int
        The longest side that fits. A larger pattern is shrunk without being expanded to cells, and
        a pixel is white if any of its cells lives.

    Examples
    --------
    >>> render([[1, 0, 1]], scale=4).size
    (12, 4)
    """
    max_size = integer(max_size, "max_size", least=1)
    if isinstance(source, Universe):
        top, left, bottom, right = bounds = stage(source)
        block, scale = fit(bottom - top, right - left, scale, max_size)
        return _image(source.to_array(bounds=bounds, block=block), 1, scale)
    board = one_board(source, "source")
    return _image(board, *fit(board.shape[0], board.shape[1], scale, max_size))


def animate(
    frames: Iterable[ArrayLike], path: FilePath, *, scale: int | None = None, fps: float = 10
) -> None:
    """Write boards of one shape as a looping GIF. This needs the ``plot`` extra.

    Parameters
    ----------
    frames : the result of `history`, or any iterable of boards
        Each is drawn as it arrives, so a generator may yield one board that it steps in place.
    path : str or path
    scale : int, optional
        As for `render`.
    fps : float
        Frames a second, up to 50.

    Examples
    --------
    >>> import fastlife, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     animate(fastlife.history([[1, 1, 1]], 2), path := pathlib.Path(folder, "end.gif"))
    ...     path.read_bytes()[:3]
    b'GIF'
    """
    if not isinstance(fps, numbers.Real) or not _GIF_FPS[0] <= float(fps) <= _GIF_FPS[1]:
        raise ValueError(f"fps must be from {_GIF_FPS[0]} to {_GIF_FPS[1]}, not {brief(fps)}")
    images: list[Image] = []
    shape = None
    for frame in frames:
        board = one_board(frame, "each frame")
        if board.shape != (shape := shape or board.shape):
            raise ValueError(f"frames must have one shape, but got {shape} and then {board.shape}")
        images.append(render(board, scale=scale))
        if max(images[0].size) > _MAX_GIF_SIDE:
            raise ValueError(f"a GIF's side is {_MAX_GIF_SIDE} pixels at most; lower the scale")
    if not images:
        raise ValueError("frames is empty; pass at least one board")
    file, delay = io.BytesIO(), 10 * round(100 / float(fps))
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=delay, loop=0)
    write_atomically(path, file.getvalue())


def as_png(source: Universe, scale: int | None = None, max_size: int = MAX_SIZE) -> bytes:
    file = io.BytesIO()
    render(source, scale=scale, max_size=max_size).save(file, "PNG")
    return file.getvalue()
