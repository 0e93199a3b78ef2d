"""Boards and universes as Pillow images, still or animated."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastlife._arrays.boards import check_states, one_board
from fastlife._pictures import animation, pixels
from fastlife._plane.arguments import cells_of, window_of
from fastlife._plane.cells.forms import as_cells
from fastlife._plane.universe import Universe, extent_of, held
from fastlife._rules import palettes
from fastlife._rules.rule import Rule
from fastlife._shared.api import brief, integer, public, require, warn
from fastlife._shared.files import FilePath, write_all, write_atomically
from fastlife._shared.types import Array, Bytes, around

if TYPE_CHECKING:
    from PIL.Image import Image

Palette: TypeAlias = Iterable[Any] | Rule | palettes.Colormap | None

_MAX_SIZE = 1024
_MAX_AUTOMATIC_SCALE = 16  # so that a glider is not a poster
_MAX_PIXELS = 1 << 28  # only a given scale can come near this


@public
def render(
    source: Universe | ArrayLike,
    *,
    scale: int | None = None,
    max_size: int = _MAX_SIZE,
    bounds: tuple[int, int, int, int] | None = None,
    shade: bool = False,
    palette: Palette = None,
) -> "Image":
    """Draw a board or a universe. This needs the ``plot`` extra.

    Parameters
    ----------
    source : array-like or Universe
    scale : int, optional
        Pixels to a cell, whatever size that makes. By default the picture is made to fit.
    max_size : int
        The longest side that fits. In a shrunk picture, a pixel is white if any of its cells lives
        or, with more than two colours, has the mean colour of those that do.
    bounds : (top, left, bottom, right), optional
        The window to draw. By default it is the whole board, or around a universe's live cells.
    shade : bool
        Whether a shrunk picture of two colours is grey by density. A lone cell can still be seen.
    palette : list of colours, Rule, or Matplotlib colormap or its name, optional
        A colour for each state: a name that Pillow knows, or three or four bytes or floats. By
        default live cells are white on black, and a universe has its rule's colours.

    Examples
    --------
    >>> render([[1, 0, 1]], scale=4).size
    (12, 4)
    """
    look = Look(scale, integer(max_size, "max_size", least=1), shade, palettes.checked(palette))
    if isinstance(source, Universe):
        image = look.image_of_universe(source, bounds)
    else:
        board = one_board(source, "source", palette if isinstance(palette, Rule) else None)
        image = look.image_of_board(board, "source", bounds)
    return image.convert("RGB") if image.mode == "P" else image


@public
def animate(
    frames: Iterable[ArrayLike | Universe],
    path: FilePath | IO[bytes],
    *,
    scale: int | None = None,
    max_size: int = _MAX_SIZE,
    fps: float = 10,
    palette: Palette = None,
) -> None:
    """Write boards of one shape, or universes, as a looping animation.

    This needs the ``plot`` extra.

    Parameters
    ----------
    frames : the result of `history`, or any iterable of boards or of universes
        A generator may yield one that it steps in place. Universes are drawn in one window that
        holds them all, shaded if it is shrunk.
    path : str, path or open binary file
        A name that ends in .png, .apng or .webp chooses that format. A video's name is refused,
        and any other gives a GIF.
    scale, max_size, palette : optional
        As for `render`.
    fps : float
        Frames a second, up to 50 in a GIF and 1,000 in the other formats.

    Examples
    --------
    >>> import fastlife, io
    >>> animate(fastlife.history([[1, 1, 1]], 2), file := io.BytesIO())
    >>> file.getvalue()[:3]
    b'GIF'
    """
    if isinstance(path, io.TextIOBase):
        raise TypeError("path is a file that is open for text; open it with 'wb'")
    is_file = hasattr(path, "write")
    kind = animation.format_for(str(getattr(path, "name", "")) if is_file else path)
    animation.require_rate(fps, kind)
    rest = iter(frames)
    if (first := next(rest, None)) is None:
        raise ValueError("frames is empty; pass at least one board")
    look = Look(scale, integer(max_size, "max_size", least=1), False, palettes.checked(palette))
    draw = _draw_universes if isinstance(first, Universe) else _draw_boards
    write: Any = write_all if is_file else write_atomically
    write(path, animation.encode(draw(chain([first], rest), look), kind, float(fps)))


class Look(NamedTuple):
    """How to draw. An image keeps its palette where it can, which spares an animation much work."""

    scale: Any  # as the user gave it
    max_size: int = _MAX_SIZE
    shade: bool = True
    palette: Bytes | palettes.Colormap | None = None

    def image_of_universe(self, universe: Universe, bounds: Any) -> "Image":
        with held(universe) as pattern:
            colours = palettes.for_states(self.palette, pattern.rule.states)
            if colours is None:
                colours = palettes.unless_plain(pattern.rule)
            elif len(colours) < pattern.rule.states:
                _warn_of_too_few(colours)
            window = extent_of(universe) if bounds is None else window_of(bounds)
            side, scale = self._fit(window.height, window.width)
            return _image(pixels.of_window(pattern.cells, window, side, colours, self.shade), scale)

    def image_of_board(self, board: Array, name: str, bounds: Any = None) -> "Image":
        colours = self._colours_for(board, name)
        if bounds is None:
            side, scale = self._fit(*board.shape)
            return _image(pixels.of_board(board, side, colours, self.shade), scale)
        window, has_states = window_of(bounds), colours is not None and len(colours) > 2
        cells = as_cells(cells_of(board, 0, 0, palettes.MOST_COLOURS if has_states else 2))
        side, scale = self._fit(window.height, window.width)
        return _image(pixels.of_window(cells, window, side, colours, self.shade), scale)

    def _colours_for(self, board: Array, name: str) -> Bytes | None:
        if self.palette is None:
            return None
        if not callable(self.palette) and len(self.palette) == 2:  # which suits 0 and 255 too
            if np.count_nonzero(board == board.max(initial=0)) < np.count_nonzero(board > 0):
                _warn_of_too_few(self.palette)
            return self.palette
        colours = palettes.for_states(self.palette, states := _states_in(board, name))
        if colours is not None and len(colours) < states:
            _warn_of_too_few(colours)
        return colours

    def _fit(self, rows: int, cols: int) -> tuple[int, int]:
        """Return how many cells make a pixel's side, and how many pixels a cell's. One is 1."""
        if self.scale is None:
            longest = max(rows, cols, 1)
            scale = max(1, min(self.max_size // longest, _MAX_AUTOMATIC_SCALE))
            return -(-longest // self.max_size), scale
        scale = integer(self.scale, "scale", least=1)
        if max(rows, 1) * max(cols, 1) * scale**2 > _MAX_PIXELS:
            raise ValueError(
                f"scale {brief(scale)} would make a picture of over 2^28 pixels from {brief(rows)} "
                f"x {brief(cols)} cells; leave it out, and the picture is made to fit"
            )
        return 1, scale


def _states_in(board: Array, name: str) -> int:
    if board.dtype != np.uint8:  # any byte is a state
        check_states(board, palettes.MOST_COLOURS, name, "a palette")
    return 1 + int(board.max(initial=1))


def _warn_of_too_few(colours: Bytes) -> None:
    warn(
        f"palette has {len(colours)} colours, but there are more states, so the higher ones all "
        "take its last colour; give one for each state"
    )


def _image(picture: pixels.Pixels, scale: int) -> "Image":
    values = picture.values if scale == 1 else picture.values.repeat(scale, 1).repeat(scale, 0)
    mode, size = "L" if values.ndim == 2 else "RGB", (values.shape[1], values.shape[0])
    # `fromarray` does the same, but spends a tenth of a small picture's time on finding the mode.
    image: Image = require("PIL.Image", "plot").frombuffer(mode, size, values.ravel())
    if picture.palette is not None:
        image.putpalette(picture.palette.tobytes())
    return image


def as_png(image: "Image") -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _draw_boards(frames: Iterator[Any], look: Look) -> Iterator["Image"]:
    boards: Iterable[Array] = (one_board(frame, "each frame") for frame in frames)
    if callable(look.palette):  # a state must have one colour throughout
        boards = [board.copy() for board in boards]
        states = max(_states_in(board, "a frame") for board in boards)
        look = look._replace(palette=palettes.for_states(look.palette, states))
    shape = None
    for board in boards:
        if board.shape != (shape := shape or board.shape):
            raise ValueError(f"frames must have one shape, but got {shape} and then {board.shape}")
        yield look.image_of_board(board, "a frame")


def _draw_universes(frames: Iterator[Any], look: Look) -> Iterator["Image"]:
    copies = []
    for frame in frames:
        if not isinstance(frame, Universe):
            raise TypeError(f"frames must be all universes or all boards, but got {brief(frame)}")
        copies.append(frame.copy())
    window = around([extent_of(u) for u in copies if u.bounds] or [extent_of(copies[0])])
    return (look._replace(shade=True).image_of_universe(universe, window) for universe in copies)
