"""The unbounded plane as users see it."""

import os
import threading
from collections.abc import Callable, Iterable
from typing import IO, Any, NoReturn, Self, TypeVar

from numpy.typing import ArrayLike

from fastlife import _formats
from fastlife._boards import one_board
from fastlife._cycle import Cycle
from fastlife._files import FilePath
from fastlife._formats.pattern import Pattern
from fastlife._machine import total_memory
from fastlife._messages import brief
from fastlife._options import integer
from fastlife._plane import arguments, pickles, repeats, windows
from fastlife._plane.blocks import Blocks
from fastlife._plane.bounded import BoundedPlane
from fastlife._plane.table import NodeTable
from fastlife._plane.tree import Tree, new_store
from fastlife._plane.unbounded import Plane
from fastlife._rule import Rule
from fastlife._types import MAX_BITS, Bounds, Bytes, Integer, Ints

_ENGINES = ("auto", "tiles", "hashlife")
_MEMORY_SHARE = 4  # a quarter leaves room for the caller, and for the other engine during a switch
_NOTEBOOK_SIZE = 512  # pixels
_NO_CELLS = (0, 0, 0, 0)
Form = TypeVar("Form")


class Universe:
    """Life on the unbounded plane, or on the torus or rectangle that its rule names.

    Positions are (row, col), and negative numbers are positions too. ``u[row, col]`` and
    ``u[top:bottom, left:right]`` read a copy or assign; an open end is the edge of `bounds`, or of
    a bounded grid. Universes are equal if their cells, position and rule are.

    Parameters
    ----------
    board : array-like, optional
        The first cells, which are copied. Nonzero is alive.
    origin : (int, int), optional
        Where ``board[0, 0]`` goes: (0, 0), or a bounded grid's top-left cell.
    rule : str or Rule
        Any but a B0 rule. ``:Tw,h`` after it makes a torus, and ``:Pw,h`` a bounded plane.

    Examples
    --------
    >>> u = Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    >>> u.step(4 * 10**12)
    >>> u.bounds
    (1000000000000, 1000000000000, 1000000000003, 1000000000003)
    """

    __module__ = "fastlife"  # pickles name it, and only the public name is promised to last
    _plane: Plane | BoundedPlane
    _name: str | None
    _comments: list[str]
    _max_memory: int | None

    def __init__(
        self,
        board: ArrayLike | None = None,
        *,
        origin: tuple[Integer, Integer] | None = None,
        rule: str | Rule = "B3/S23",
    ) -> None:
        rule = Rule(rule)
        corner = rule._grid.extent[:2] if rule._grid else (0, 0)
        top, left = arguments.positions(
            corner if origin is None else origin, "origin", ("row", "col")
        )
        array = one_board([] if board is None else board)
        self._open(Pattern(Blocks.from_array(array, top, left), rule))

    @classmethod
    def from_coords(cls, coords: ArrayLike | Iterable[Any], *, rule: str | Rule = "B3/S23") -> Self:
        """Make a universe from the (row, col) of each live cell.

        Examples
        --------
        >>> Universe.from_coords([(0, 0), (-5, 10**9)]).bounds
        (-5, 0, 1, 1000000001)
        """
        return cls._of(Pattern(arguments.blocks_at(coords), Rule(rule)))

    @classmethod
    def _of(cls, pattern: Pattern[Blocks | NodeTable], max_memory: int | None = None) -> Self:
        universe = cls.__new__(cls)
        universe._open(pattern, max_memory)
        return universe

    def _open(self, pattern: Pattern[Blocks | NodeTable], max_memory: int | None = None) -> None:
        self._lock, self._is_changing = threading.RLock(), False
        self._name, self._comments = pattern.name, list(pattern.comments)
        self._max_memory, self._default_memory = max_memory, total_memory() // _MEMORY_SHARE
        self._plane = _plane_of(pattern.cells, pattern.rule, pattern.generation)

    def _pattern(self, cells: Form) -> Pattern[Form]:
        return Pattern(cells, self.rule, self.generation, self._name, _texts(self._comments))

    def _snapshot(self) -> Pattern[NodeTable]:
        with self._lock:
            return self._pattern(self._plane.cells.tree().table())

    def _change(self, change: Callable[[], None]) -> None:
        """Other threads wait their turn. A signal handler cannot, and may only read."""
        with self._lock:
            if self._is_changing:
                raise RuntimeError("a Universe cannot be changed from within its own step")
            try:
                self._is_changing = True
                change()
            finally:
                self._is_changing = False

    def step(self, generations: Integer = 1, *, engine: str = "auto") -> None:
        """Advance by any number of generations.

        Parameters
        ----------
        generations : int
        engine : {"auto", "tiles", "hashlife"}
            "auto" moves between the other two, by how fast each is going. Bounded universes and
            the fallback have one engine each, and ignore this.

        Raises
        ------
        MemoryError
            If `max_memory` is too little to go on. After this or Ctrl-C, the cells are those of
            `generation`.
        """
        count = integer(generations, "generations")
        if engine not in _ENGINES:
            raise ValueError(f"engine must be 'auto', 'tiles' or 'hashlife', not {brief(engine)}")
        if count > arguments.LIMIT - self._plane.cells.generation:
            raise ValueError(f"generations would take the universe past the limit of 2^{MAX_BITS}")
        try:
            if count:
                self._change(lambda: self._plane.advance(count, engine, self.max_memory))
        except MemoryError as error:
            raise MemoryError(
                f"stopped at generation {brief(self.generation)}: {error}; raise max_memory, "
                f"which is {self.max_memory:,} bytes"
            ) from None

    @property
    def generation(self) -> int:
        """How far the universe has run. Another thread can watch this during a step."""
        return self._plane.cells.generation

    @property
    def population(self) -> int:
        """The number of live cells."""
        with self._lock:
            return self._plane.cells.population

    @property
    def bounds(self) -> Bounds | None:
        """The half-open (top, left, bottom, right) of the live cells, or None if there are none."""
        with self._lock:
            return self._plane.cells.bounds

    @property
    def rule(self) -> Rule:
        """The rule, which can be set to a string or a `Rule`."""
        return self._plane.rule

    @rule.setter
    def rule(self, rule: str | Rule) -> None:
        self._change(lambda: self._rebuild(Rule(rule)))

    def _rebuild(self, rule: Rule) -> None:
        cells = self._plane.cells
        self._plane = _plane_of(cells.tree().table(), rule, cells.generation)

    @property
    def name(self) -> str | None:
        """The pattern's name, as files record it."""
        return self._name

    @name.setter
    def name(self, name: str | None) -> None:
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string or None, not {brief(name)}")
        self._name = name

    @property
    def comments(self) -> list[str]:
        """The pattern's comments, as files record them."""
        return self._comments

    @comments.setter
    def comments(self, comments: list[str]) -> None:
        self._comments = _texts(comments)

    @property
    def max_memory(self) -> int:
        """The most bytes an engine may take as it needs them; at first, a quarter of all."""
        return self._max_memory or self._default_memory

    @max_memory.setter
    def max_memory(self, size: Integer) -> None:
        limit = min(integer(size, "max_memory", least=1), 1 << 62)
        if limit < self.max_memory:  # give back what the engine has taken already
            self._change(lambda: self._rebuild(self.rule))
        self._max_memory = limit

    def _window(self, key: Any) -> tuple[Bounds, tuple[int, ...]]:
        grid = self.rule._grid
        whole = (grid.extent if grid else self.bounds) if arguments.is_open(key) else None
        return arguments.window_at(key, whole or _NO_CELLS)

    def __getitem__(self, key: tuple[Integer | slice, Integer | slice]) -> Any:
        is_cell = arguments.is_cell(key)
        with self._lock:
            window, shape = self._window(key)
            if is_cell:
                return self._plane.cells.cell(*window[:2])
            return windows.draw(self._plane.cells, window).reshape(shape)

    def __setitem__(self, key: tuple[Integer | slice, Integer | slice], value: ArrayLike) -> None:
        arguments.is_cell(key)
        with self._lock:
            window, shape = self._window(key)
            cells = arguments.assigned(value, shape)
            if 0 in shape:
                return
            if cells.ndim:
                size = windows.shape_of(window)
                self._change(lambda: self._plane.paste(window, cells.reshape(size)))
            else:
                self._change(lambda: self._plane.fill(window, bool(cells)))

    def to_array(self, *, bounds: Bounds | None = None, block: Integer = 1) -> Bytes:
        """Return a window as uint8, of 2^32 elements at most.

        Parameters
        ----------
        bounds : (top, left, bottom, right), optional
            The universe's own by default.
        block : int
            Each element stands for a square of this side, and is 1 if any cell in it lives.

        Examples
        --------
        >>> print(Universe([[1, 0, 0, 0, 1]]).to_array(block=2))
        [[1 0 1]]
        """
        side = integer(block, "block", least=1)
        with self._lock:
            window = self.bounds or _NO_CELLS if bounds is None else arguments.window_of(bounds)
            return windows.draw(self._plane.cells, window, side)

    def coords(self) -> Ints:
        """Return the (row, col) of each live cell, in row-major order, if there are 10^8 at most.

        Examples
        --------
        >>> Universe([[1, 1]], origin=(-2, 7)).coords().tolist()
        [[-2, 7], [-2, 8]]
        """
        with self._lock:
            return windows.coords(self._plane.cells)

    def find_cycle(self, max_generations: Integer) -> Cycle:
        """Find when the pattern first recurs, anywhere, counting from now. It is left as it is.

        Examples
        --------
        >>> Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]]).find_cycle(100)
        Cycle(start=0, period=4, shift=(1, 1))
        """
        limit = integer(max_generations, "max_generations", most=arguments.LIMIT)
        with self._lock:
            if isinstance(self._plane, BoundedPlane):
                return self._plane.find_cycle(limit)
            return repeats.find_cycle(self._plane.cells, self.rule, limit, self.max_memory)

    def to_text(self, *, format: str = "rle") -> str:
        """Return the text of a pattern file: "rle", "cells", "life106" or "mc".

        Examples
        --------
        >>> print(Universe([[1, 1, 1]]).to_text(), end="")
        x = 3, y = 1, rule = B3/S23
        3o!
        """
        with self._lock:
            return _formats.compose(self._pattern(self._plane.cells), format)

    def write(self, path_or_file: FilePath | IO[Any], *, format: str | None = None) -> None:
        """Write a pattern file, whole or not at all.

        Unless `format` is given it follows the suffix: .rle, .cells, .lif or .mc, with .gz after
        that to compress. An open file with no such name gets RLE. A format that cannot hold the
        rule gives a warning.
        """
        with self._lock:
            _formats.write(self._pattern(self._plane.cells), path_or_file, format)

    def copy(self) -> Self:
        """Return an independent universe with the same cells and settings."""
        return self._of(self._snapshot(), self._max_memory)

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return pickles.to_state(self._snapshot(), self._max_memory)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(*pickles.from_state(state))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Universe):
            return NotImplemented
        first, second = sorted((self, other), key=id)  # one order, so threads cannot deadlock
        with first._lock, second._lock:
            alike = self.rule == other.rule and self.bounds == other.bounds
            return alike and repeats.same_shape(self._plane.cells, other._plane.cells)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError(
            "a Universe is not an array, and cropping it loses its rule and edges; "
            "use its own step(), or to_array() for its cells"
        )

    def __iter__(self) -> NoReturn:
        raise TypeError("a Universe is not iterable; use its coords() or to_array()")

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows this, or without Pillow the repr."""
        from fastlife._pictures import as_png  # which is built on this class

        try:
            return as_png(self, max_size=_NOTEBOOK_SIZE)
        except ImportError:
            return None

    def __repr__(self) -> str:
        name = f" {brief(self._name)}" if self._name else ""
        with self._lock:
            bounds = self.bounds and f"({', '.join(map(brief, self.bounds))})"
            return (
                f"<Universe{name} rule={self.rule} generation={brief(self.generation)} "
                f"population={brief(self.population)} bounds={bounds}>"
            )


def _plane_of(cells: Blocks | NodeTable, rule: Rule, generation: int) -> Plane | BoundedPlane:
    rule._require_no_b0()
    tree = Tree.build(cells, new_store(rule), generation)
    return BoundedPlane(tree, rule, rule._grid) if rule._grid else Plane(tree, rule)


def _texts(comments: Any) -> list[str]:
    if not isinstance(comments, list | tuple) or not all(isinstance(c, str) for c in comments):
        raise TypeError(f"comments must be a list of strings, not {brief(comments)}")
    return list(comments)


def parse(text: str | bytes) -> Universe:
    """Make a universe from the text of an RLE, plaintext, Life 1.05 or 1.06, or macrocell file.

    Raises
    ------
    ValueError
        Naming the line and the cause, if any part of the text cannot be read.

    Examples
    --------
    >>> parse("x = 3, y = 3, rule = B36/S23\\nbo$2bo$3o!")
    <Universe rule=B36/S23 generation=0 population=5 bounds=(0, 0, 3, 3)>
    """
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be a string, not {brief(text)}; for a file, use read()")
    return Universe._of(_formats.parse(text))


def read(path_or_file: FilePath | IO[Any]) -> Universe:
    """Read a pattern file, gzipped or not. Its content tells the format, as for `parse`.

    Examples
    --------
    >>> import io
    >>> read(io.StringIO("!Name: Blinker\\nOOO")).name
    'Blinker'
    """
    try:
        return parse(_formats.content_of(path_or_file))
    except ValueError as error:
        if isinstance(path_or_file, str | os.PathLike):
            raise ValueError(f"{brief(os.fsdecode(path_or_file))}: {error}") from None
        raise
