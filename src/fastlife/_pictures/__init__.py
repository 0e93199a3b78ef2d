"""Boards and universes as images."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike

from fastlife._arrays.boards import check_states, one_board
from fastlife._pictures import animation, images
from fastlife._pictures.images import MAX_SIZE
from fastlife._plane.arguments import cells_of, window_of
from fastlife._plane.cells.forms import as_cells
from fastlife._plane.universe import Universe, extent_of, held
from fastlife._rules import palettes
from fastlife._rules.rule import Rule
from fastlife._shared.api import brief, integer, public
from fastlife._shared.files import FilePath, write_all, write_atomically
from fastlife._shared.types import around

if TYPE_CHECKING:
    from PIL.Image import Image

Palette: TypeAlias = Iterable[Any] | Rule | None


@public
def render(
    source: Universe | ArrayLike,
    *,
    scale: int | None = None,
    max_size: int = MAX_SIZE,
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
        The longest side that fits. A larger pattern is shrunk without being expanded to cells, and
        a pixel is white if any of its cells lives.
    bounds : (top, left, bottom, right), optional
        The window to draw. By default it is the whole board, or around a universe's live cells.
    shade : bool
        Whether a shrunk picture is grey by density. A lone cell can still be seen.
    palette : list of colours, or Rule, optional
        A colour for each state, as Pillow names them, or a rule's own. By default live cells are
        white on black, and a universe with more than two states has its rule's colours.

    Examples
    --------
    >>> render([[1, 0, 1]], scale=4).size
    (12, 4)
    """
    colours = None if palette is None else palettes.checked(palette)
    look = images.Look(scale, integer(max_size, "max_size", least=1), shade, colours)
    if isinstance(source, Universe):
        with held(source) as pattern:
            if colours is None:
                look = look._replace(palette=palettes.unless_plain(pattern.rule))
            elif len(colours) < pattern.rule.states:
                raise ValueError(
                    f"palette has {len(colours)} colours, but the rule has {pattern.rule.states} "
                    "states; give one for each"
                )
            window = extent_of(source) if bounds is None else window_of(bounds)
            return images.image_of_window(pattern.cells, window, look)
    board = one_board(source, "source", palette if isinstance(palette, Rule) else None)
    states = 2 if colours is None else len(colours)
    check_states(board, states, "source", "the palette")
    if bounds is None:
        return images.image_of_board(board, look)
    return images.image_of_window(as_cells(cells_of(board, 0, 0, states)), window_of(bounds), look)


@public
def animate(
    frames: Iterable[ArrayLike | Universe],
    path: FilePath | IO[bytes],
    *,
    scale: int | None = None,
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
    scale, palette : optional
        As for `render`.
    fps : float
        Frames a second, up to 50 in a GIF and 1,000 in the other formats.

    Examples
    --------
    >>> import fastlife, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     animate(fastlife.history([[1, 1, 1]], 2), path := pathlib.Path(folder, "end.gif"))
    ...     path.read_bytes()[:3]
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
    draw = _draw_universes if isinstance(first, Universe) else _draw_boards
    colours = None if palette is None else palettes.checked(palette)
    pictures = draw(chain([first], rest), partial(render, scale=scale, palette=colours))
    drawn = [animation.require_size(image, kind) for image in pictures]
    write: Callable[[Any, bytes], None] = write_all if is_file else write_atomically
    write(path, animation.encode(drawn, kind, float(fps)))


def _draw_boards(frames: Iterator[Any], draw: Callable[..., "Image"]) -> Iterator["Image"]:
    shape = None
    for frame in frames:
        board = one_board(frame, "each frame")
        if board.shape != (shape := shape or board.shape):
            raise ValueError(f"frames must have one shape, but got {shape} and then {board.shape}")
        yield draw(board)


def _draw_universes(frames: Iterator[Any], draw: Callable[..., "Image"]) -> Iterator["Image"]:
    copies = []
    for frame in frames:
        if not isinstance(frame, Universe):
            raise TypeError(f"frames must be all universes or all boards, but got {brief(frame)}")
        copies.append(frame.copy())
    window = around([extent_of(u) for u in copies if u.bounds] or [extent_of(copies[0])])
    return (draw(universe, bounds=window, shade=True) for universe in copies)
