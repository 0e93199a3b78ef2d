"""The unbounded plane as users see it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn, Self, TypeVar

from numpy.typing import ArrayLike

from fastlife import _formats
from fastlife._arrays.boards import one_board
from fastlife._arrays.cycle import Cycle
from fastlife._cells import images, windows
from fastlife._cells.blocks import Blocks
from fastlife._cells.pattern import Pattern
from fastlife._cells.protocol import Cells, Snapshot
from fastlife._plane import repeats
from fastlife._plane.engine import Limits
from fastlife._plane.plane import ENGINE_NAMES, Plane
from fastlife._rules.rule import Rule, spec_of
from fastlife._rules.spec import RuleSpec
from fastlife._shared.files import FilePath
from fastlife._shared.integers import integer
from fastlife._shared.machine import total_memory
from fastlife._shared.messages import brief
from fastlife._shared.public import public
from fastlife._shared.types import MAX_BITS, NOWHERE, Bounds, Bytes, Integer, Ints
from fastlife._shared.workers import thread_count
from fastlife._universe import arguments, pickles
from fastlife._universe.guard import Guard

_MEMORY_SHARE = 4  # a quarter leaves room for the caller, and for the other engine during a switch
_NOTEBOOK_SIZE = 512  # pixels
Form = TypeVar("Form")


@public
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

    _plane: Plane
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
        spec = spec_of(rule)
        corner = spec.grid.extent[:2] if spec.grid else (0, 0)
        top, left = arguments.positions(
            corner if origin is None else origin, "origin", ("row", "col")
        )
        array = one_board([] if board is None else board)
        self._open(Pattern(Blocks.from_array(array, top, left), spec))

    @classmethod
    def from_coords(cls, coords: ArrayLike | Iterable[Any], *, rule: str | Rule = "B3/S23") -> Self:
        """Make a universe from the (row, col) of each live cell.

        Examples
        --------
        >>> Universe.from_coords([(0, 0), (-5, 10**9)]).bounds
        (-5, 0, 1, 1000000001)
        """
        return cls._of(Pattern(arguments.blocks_at(coords), spec_of(rule)))

    @classmethod
    def _of(cls, pattern: Pattern[Snapshot], max_memory: int | None = None) -> Self:
        universe = cls.__new__(cls)
        universe._open(pattern, max_memory)
        return universe

    def _open(self, pattern: Pattern[Snapshot], max_memory: int | None = None) -> None:
        self._guard = Guard()
        self._name, self._comments = pattern.name, list(pattern.comments)
        self._max_memory, self._default_memory = max_memory, total_memory() // _MEMORY_SHARE
        self._plane = Plane(pattern.cells, pattern.rule, pattern.generation)

    def _pattern(self, cells: Form) -> Pattern[Form]:
        return Pattern(
            cells, self._plane.rule, self.generation, self._name, arguments.texts(self._comments)
        )

    def step(
        self, generations: Integer = 1, *, engine: str = "auto", workers: int | None = None
    ) -> None:
        """Advance by any number of generations.

        Parameters
        ----------
        generations : int
        engine : {"auto", "tiles", "hashlife"}
            "auto" moves between the other two, by how fast each is going. Bounded universes and
            the fallback have one engine each, and ignore this.
        workers : int, optional
            The most threads to use, as for `fastlife.step`. Only large runs on tiles or on a
            bounded grid use more than one.

        Raises
        ------
        MemoryError
            If `max_memory` is too little to go on. After this or Ctrl-C, the cells are those of
            `generation`.
        """
        count = integer(generations, "generations")
        if engine not in ENGINE_NAMES:
            raise ValueError(f"engine must be 'auto', 'tiles' or 'hashlife', not {brief(engine)}")
        if count > arguments.LIMIT - self._plane.cells.generation:
            raise ValueError(f"generations would take the universe past the limit of 2^{MAX_BITS}")
        if workers is not None:
            thread_count(workers, 0)
        try:
            if count:
                limits = Limits(self.max_memory, workers)
                self._guard.change(lambda: self._plane.advance(count, engine, limits))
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
        with self._guard.lock():
            return self._plane.cells.population

    @property
    def bounds(self) -> tuple[int, int, int, int] | None:
        """The half-open (top, left, bottom, right) of the live cells, or None if there are none."""
        with self._guard.lock():
            bounds = self._plane.cells.bounds
        return bounds and (bounds.top, bounds.left, bounds.bottom, bounds.right)

    @property
    def rule(self) -> Rule:
        """The rule, which can be set to a string or a `Rule`."""
        return Rule(self._plane.rule.text)

    @rule.setter
    def rule(self, rule: str | Rule) -> None:
        self._guard.change(lambda: self._rebuild(spec_of(rule)))

    def _rebuild(self, rule: RuleSpec) -> None:
        cells = self._plane.cells
        self._plane = Plane(cells.snapshot(), rule, cells.generation)

    @property
    def name(self) -> str | None:
        """The pattern's name, as files record it."""
        return self._name

    @name.setter
    def name(self, name: str | None) -> None:
        self._name = arguments.name(name)

    @property
    def comments(self) -> list[str]:
        """The pattern's comments, as files record them."""
        return self._comments

    @comments.setter
    def comments(self, comments: list[str]) -> None:
        self._comments = arguments.texts(comments)

    @property
    def max_memory(self) -> int:
        """The most bytes an engine may take as it needs them; at first, a quarter of all."""
        return self._max_memory or self._default_memory

    @max_memory.setter
    def max_memory(self, size: Integer) -> None:
        limit = arguments.memory(size)
        if limit < self.max_memory and not self._plane.rule.grid:  # give back what engines hold
            self._guard.change(lambda: self._rebuild(self._plane.rule))
        self._max_memory = limit

    def _window(self, key: Any) -> tuple[Bounds, tuple[int, ...]]:
        if arguments.is_cell(key):
            row, col = arguments.position(key[0], "a row"), arguments.position(key[1], "a column")
            return Bounds(row, col, row + 1, col + 1), ()
        grid = self._plane.rule.grid
        whole = (
            (grid.extent if grid else self._plane.cells.bounds) if arguments.is_open(key) else None
        )
        return arguments.window_at(key, whole or NOWHERE)

    def __getitem__(self, key: tuple[Integer | slice, Integer | slice]) -> Any:
        with self._guard.lock():
            window, shape = self._window(key)
            if not shape:
                return self._plane.cells.cell(window.top, window.left)
            return windows.draw(self._plane.cells, window).reshape(shape)

    def __setitem__(self, key: tuple[Integer | slice, Integer | slice], value: ArrayLike) -> None:
        with self._guard.lock():
            window, shape = self._window(key)
            cells = arguments.assigned(value, shape)
            if 0 in shape:
                return
            states = cells.reshape(windows.shape_of(window)) if cells.ndim else cells
            self._guard.change(lambda: self._plane.assign(window, states, Limits(self.max_memory)))

    def to_array(
        self, *, bounds: tuple[int, int, int, int] | None = None, block: Integer = 1
    ) -> Bytes:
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
        with self._guard.lock():
            cells = self._plane.cells
            window = (cells.bounds or NOWHERE) if bounds is None else arguments.window_of(bounds)
            return windows.draw(cells, window, side)

    def coords(self) -> Ints:
        """Return the (row, col) of each live cell, in row-major order, if there are 10^8 at most.

        Examples
        --------
        >>> Universe([[1, 1]], origin=(-2, 7)).coords().tolist()
        [[-2, 7], [-2, 8]]
        """
        with self._guard.lock():
            return windows.coords(self._plane.cells)

    def find_cycle(self, max_generations: Integer) -> Cycle:
        """Find when the pattern first recurs, anywhere, counting from now. It is left as it is.

        Examples
        --------
        >>> Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]]).find_cycle(100)
        Cycle(start=0, period=4, shift=(1, 1))
        """
        limit = integer(max_generations, "max_generations", most=arguments.LIMIT)
        with self._guard.lock():
            return repeats.find_cycle(
                self._plane.cells, self._plane.rule, limit, Limits(self.max_memory)
            )

    def to_text(self, *, format: str = "rle") -> str:
        """Return the text of a pattern file: "rle", "cells", "life106" or "mc".

        Examples
        --------
        >>> print(Universe([[1, 1, 1]]).to_text(), end="")
        x = 3, y = 1, rule = B3/S23
        3o!
        """
        with self._guard.lock():
            return _formats.compose(self._pattern(self._plane.cells), format)

    def write(self, path_or_file: FilePath | IO[Any], *, format: str | None = None) -> None:
        """Write a pattern file, whole or not at all.

        Unless `format` is given it follows the suffix: .rle, .cells, .lif or .mc, with .gz after
        that to compress. An open file with no such name gets RLE. A format that cannot hold the
        rule gives a warning.
        """
        with self._guard.lock():
            _formats.write(self._pattern(self._plane.cells), path_or_file, format)

    def copy(self) -> Self:
        """Return an independent universe with the same cells and settings."""
        with self._guard.lock():
            return self._of(self._pattern(self._plane.cells.snapshot()), self._max_memory)

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        with self._guard.lock():
            nodes = self._plane.cells.tree().node_table()
            return pickles.to_state(self._pattern(nodes), self._max_memory)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(*pickles.from_state(state))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Universe):
            return NotImplemented
        first, second = sorted((self, other), key=id)  # one order, so threads cannot deadlock
        with first._guard.lock(), second._guard.lock():
            alike = self._plane.rule == other._plane.rule and self.bounds == other.bounds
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
        try:
            with held(self) as pattern:
                return images.as_png(images.image_of_pattern(pattern, None, _NOTEBOOK_SIZE))
        except ImportError:
            return None

    def __repr__(self) -> str:
        name = f" {brief(self._name)}" if self._name else ""
        with self._guard.lock():
            bounds = self.bounds and f"({', '.join(map(brief, self.bounds))})"
            return (
                f"<Universe{name} rule={self.rule} generation={brief(self.generation)} "
                f"population={brief(self.population)} bounds={bounds}>"
            )


@contextmanager
def held(universe: Universe) -> Iterator[Pattern[Cells]]:
    """Lend the cells as they are, while no other thread can change them."""
    with universe._guard.lock():
        yield universe._pattern(universe._plane.cells)


def stage_of(universe: Universe) -> Bounds:
    with held(universe) as pattern:
        return images.stage(pattern)
