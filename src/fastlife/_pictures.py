"""Boards and universes as images: live cells are white, and dead ones black."""

import io
import numbers
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import one_board
from fastlife._cells.images import MAX_SIZE, fit, image_of_board, image_of_pattern
from fastlife._shared.files import FilePath, write_atomically
from fastlife._shared.integers import integer
from fastlife._shared.messages import brief
from fastlife._shared.public import public
from fastlife._universe.universe import Universe, held

if TYPE_CHECKING:
    from PIL.Image import Image

_MAX_GIF_SIDE = 65535
_LONGEST_PAUSE = 65_535  # milliseconds, which every format can hold
_GIF_FPS = (0.01, 50)  # a delay is in hundredths of a second, and viewers slow down any under two


@public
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
        with held(source) as pattern:
            return image_of_pattern(pattern, scale, max_size)
    board = one_board(source, "source")
    return image_of_board(board, *fit(board.shape[0], board.shape[1], scale, max_size))


@public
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
    _break_long_pauses(images, delay)
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=delay, loop=0)
    write_atomically(path, file.getvalue())


def _break_long_pauses(images: "list[Image]", delay: int) -> None:
    """Pillow adds up the delays of equal frames, so make some differ by one shade of one pixel."""
    most = max(1, _LONGEST_PAUSE // delay)
    for index, image in enumerate(images):
        if (index // most) % 2:
            image.putpixel((0, 0), int(np.asarray(image)[0, 0]) ^ 1)
