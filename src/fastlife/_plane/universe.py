"""The unbounded plane as users see it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NoReturn, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _formats
from fastlife._arrays.boards import one_board
from fastlife._arrays.runs import Cycle
from fastlife._objects import lifespan, orbits, places, separation
from fastlife._objects.places import MAX_REACH
from fastlife._plane import arguments, pickles
from fastlife._plane.cells import matching, moves, windows
from fastlife._plane.cells.blocks import TooFarApartError
from fastlife._plane.cells.forms import Cells, ListedCells, Pattern, Snapshot
from fastlife._plane.engines import DEFAULT_MEMORY, Limits
from fastlife._plane.engines.plane import ENGINE_NAMES, Plane, find_cycle, same_shape
from fastlife._plane.guard import Guard, locked
from fastlife._plane.pickles import authors_among, with_authors
from fastlife._rules.rule import Rule, rule_for, spec_of
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief, integer, public
from fastlife._shared.files import FilePath
from fastlife._shared.machine import require_memory, thread_count
from fastlife._shared.types import MAX_BITS, NOWHERE, Bounds, Bytes, Integer, Ints

_NOTEBOOK_SIZE = 512  # pixels
Form = TypeVar("Form")


@public
class Universe:
    """Life on the unbounded plane, or on the grid that its rule names.

    Positions are (row, col), and negative numbers are positions too. ``u[row, col]`` and
    ``u[top:bottom, left:right]`` read a copy or assign; an open end is the edge of `bounds`, or of
    a bounded grid. A universe can be assigned to a window that it fits. Universes are equal if
    their cells, position and rule are, and ``|``, ``&``, ``^`` and ``-``
    combine two as sets of cells. ``u <= v`` and ``(row, col) in u`` also treat them as sets.
    A cell that is in both takes its state from the one on the right.

    Parameters
    ----------
    board : array-like, optional
        The first cells, which are copied. Nonzero is alive or, under a rule with more than two
        states, a cell's value is its state.
    origin : (int, int), optional
        Where ``board[0, 0]`` goes: (0, 0), or a bounded grid's top-left cell.
    rule : str or Rule
        Any rule without chance. A grid may follow it, such as ``:T30,20`` for a torus. Under a
        two-state B0 rule, the universe holds the cells that differ from its `background`.

    Examples
    --------
    >>> u = Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    >>> u.step(4 * 10**12)
    >>> u.bounds
    (1000000000000, 1000000000000, 1000000000003, 1000000000003)
    """

    _plane: Plane
    _rule: Rule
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
        top, left = spec.grid.corner if spec.grid else (0, 0)
        if origin is not None:
            top, left = arguments.positions(origin, "origin", ("row", "col"))
        array = one_board([] if board is None else board, rule=spec)
        self._open(Pattern(arguments.cells_of(array, top, left, spec.states), spec))
        if isinstance(rule, Rule):
            self._rule = rule

    @classmethod
    def from_coords(
        cls,
        coords: ArrayLike | Iterable[Any],
        *,
        rule: str | Rule = "B3/S23",
        states: ArrayLike | None = None,
    ) -> Self:
        """Make a universe from the (row, col) of each live cell.

        Parameters
        ----------
        coords : array of shape (n, 2), or an iterable of pairs
        rule : str or Rule
        states : int or array of shape (n,), optional
            Each cell is otherwise in state 1. A place that is given twice has its last state.

        Examples
        --------
        >>> Universe.from_coords([(0, 0), (-5, 10**9)]).bounds
        (-5, 0, 1, 1000000001)
        """
        spec = spec_of(rule)
        universe = cls._of(Pattern(arguments.cells_at(coords, states, spec.states), spec))
        if isinstance(rule, Rule):
            universe._rule = rule
        return universe

    @classmethod
    def _of(cls, pattern: Pattern[Snapshot], max_memory: int | None = None) -> Self:
        universe = cls.__new__(cls)
        universe._open(pattern, max_memory)
        return universe

    def _open(self, pattern: Pattern[Snapshot], max_memory: int | None = None) -> None:
        self._guard = Guard()
        self._rule, self._name = rule_for(pattern.rule), pattern.name
        self._comments = list(map(str, pattern.comments))
        self._authors = authors_among(pattern.comments) if pattern.comments else frozenset()
        self._max_memory = max_memory
        self._plane = Plane(pattern.cells, pattern.rule, pattern.generation)

    def _pattern(self, cells: Form) -> Pattern[Form]:
        comments = with_authors(arguments.texts(self._comments), self._authors)
        return Pattern(cells, self._plane.rule, self.generation, self._name, comments)

    def _with(self, cells: Snapshot | ListedCells) -> Self:
        """Return a universe that is like this one but for its cells."""
        result, plane = type(self).__new__(type(self)), self._plane
        result._guard, result._max_memory = Guard(), self._max_memory
        result._rule, result._name = self._rule, self._name
        result._comments, result._authors = self._comments.copy(), self._authors
        result._plane = Plane(cells, plane.rule, plane.cells.generation)
        return result

    @locked
    def _snapshot(self) -> tuple[Snapshot, RuleSpec]:
        return self._plane.cells.snapshot(), self._plane.rule

    def _locks(self, other: "Universe") -> tuple[Any, Any]:
        """Return both locks in a fixed order, so that two threads cannot deadlock."""
        first, second = (self, other) if id(self) < id(other) else (other, self)
        return first._guard.lock(), second._guard.lock()

    def step(
        self, generations: Integer = 1, *, engine: str = "auto", workers: int | None = None
    ) -> None:
        """Advance by any number of generations.

        Parameters
        ----------
        generations : int
        engine : {"auto", "tiles", "hashlife"}
            "auto" moves between the other two, by how fast each is going. Bounded universes have
            one engine, and ignore this. Rules with a radius over 1 refuse "hashlife".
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
        if engine == "hashlife" and (rule := self._plane.rule).radius > 1:
            raise ValueError(
                f"there is no HashLife for the rule {brief(rule.text)}, which is {rule.family} of "
                f"radius {rule.radius}; that needs a radius of 1, so use engine='auto'"
            )
        if self._plane.cells.generation + count > arguments.LIMIT:
            raise ValueError(f"generations would take the universe past the limit of 2^{MAX_BITS}")
        if workers is not None:
            thread_count(workers, 0)
        try:
            if count:
                limits = Limits(self.max_memory, workers)
                self._guard.change(lambda: self._plane.advance(count, engine, limits))
        except MemoryError as error:
            cause = f"stopped at generation {brief(self.generation)}: {error}"
            if not isinstance(error, TooFarApartError):
                cause += f"; raise max_memory, which is {self.max_memory:,} bytes"
            raise MemoryError(cause) from None

    @property
    def generation(self) -> int:
        """How far the universe has run. Another thread can watch this during a step."""
        return self._plane.cells.generation

    @property
    def background(self) -> int:
        """0, or 1 while a B0 rule has the empty plane alive. A cell is 1 if it differs from it."""
        return self._plane.background

    @property
    def population(self) -> int:
        """The number of live cells, which are those in any state but 0."""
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
        return self._rule

    @rule.setter
    def rule(self, rule: str | Rule) -> None:
        self._guard.change(lambda: self._rebuild(Rule(rule)))

    def _rebuild(self, rule: Rule) -> None:
        self._plane, self._rule = self._plane.under(spec_of(rule)), rule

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
        return self._max_memory or DEFAULT_MEMORY

    @max_memory.setter
    def max_memory(self, size: Integer) -> None:
        limit = arguments.memory(size)
        if limit < self.max_memory and not self._plane.rule.grid:  # give back what engines hold
            self._guard.change(lambda: self._rebuild(self._rule))
        self._max_memory = limit

    def _window(self, key: Any) -> tuple[Bounds, tuple[int, ...]]:
        if arguments.is_cell(key):
            row, col = arguments.cell_at(key)
            return Bounds(row, col, row + 1, col + 1), ()
        return arguments.window_at(key, self._plane.frame if arguments.is_open(key) else NOWHERE)

    @locked
    def __getitem__(self, key: tuple[Integer | slice, Integer | slice]) -> Any:
        if arguments.is_cell(key):
            return self._plane.cells.cell(*arguments.cell_at(key))
        window, shape = self._window(key)
        return windows.draw(self._plane.cells, window).reshape(shape)

    def __setitem__(
        self, key: tuple[Integer | slice, Integer | slice], value: "ArrayLike | Universe"
    ) -> None:
        # A copy is taken first, so that two universes' locks are never waited for together.
        source = value.copy()._plane if isinstance(value, Universe) else None
        self._guard.change(lambda: self._assign(key, source or value))

    def _assign(self, key: Any, value: Any) -> None:
        (window, shape), limits = self._window(key), Limits(self.max_memory)
        if isinstance(value, Plane):
            self._plane.place(window, value, limits)
            return
        cells = arguments.assigned(value, shape, self._plane.rule)
        if 0 not in shape:
            states = cells.reshape(windows.shape_of(window)) if cells.ndim else cells
            self._plane.assign(window, states, limits)

    @locked
    def to_array(
        self, *, bounds: tuple[int, int, int, int] | None = None, block: Integer = 1
    ) -> Bytes:
        """Return a window as uint8, of 2^32 elements at most.

        Parameters
        ----------
        bounds : (top, left, bottom, right), optional
            The universe's own by default.
        block : int
            Beyond 1, an element stands for a square of this side, and is 1 if any cell in it lives.

        Examples
        --------
        >>> print(Universe([[1, 0, 0, 0, 1]]).to_array(block=2))
        [[1 0 1]]
        """
        side = integer(block, "block", least=1)
        cells = self._plane.cells
        window = (cells.bounds or NOWHERE) if bounds is None else arguments.window_of(bounds)
        return windows.draw(cells, window, side)

    @locked
    def coords(self) -> Ints:
        """Return the (row, col) of each live cell, in row-major order, if there are 10^8 at most.

        Examples
        --------
        >>> Universe([[1, 1]], origin=(-2, 7)).coords().tolist()
        [[-2, 7], [-2, 8]]
        """
        return windows.coords(self._plane.cells)

    @locked
    def find_cycle(self, max_generations: Integer) -> Cycle:
        """Find when the pattern first recurs, anywhere, counting from now. It is left as it is.

        Parameters
        ----------
        max_generations : int
            The start and the period together may be no more than this.

        Examples
        --------
        >>> Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]]).find_cycle(100)
        Cycle(start=0, period=4, shift=(1, 1))
        """
        limit = integer(max_generations, "max_generations", most=arguments.LIMIT)
        return find_cycle(self._plane.cells, self._plane.rule, limit, Limits(self.max_memory))

    def populations(self, generations: Integer, *, every: Integer = 1) -> Ints:
        """Count the live cells now and every so often, as for arrays. It is left as it is.

        Parameters
        ----------
        generations : int
        every : int
            The generations from one count to the next.

        Examples
        --------
        >>> print(Universe([[1, 1, 1, 1]]).populations(3))
        [4 6 6 6]
        """
        spacing = integer(every, "every", least=1)
        length = integer(generations, "generations", most=arguments.LIMIT) // spacing + 1
        require_memory(8 * min(length, 1 << 64), "the result", "raise every, or lower generations")
        counts, runner = np.empty(length, np.int64), self.copy()
        for index in range(length):
            runner.step(spacing if index else 0)
            if runner.population >= 1 << 63:
                raise OverflowError("a population is beyond int64; step a copy and read each one")
            counts[index] = runner.population
        return counts

    def lifespan(self, max_generations: Integer) -> int | None:
        """Return the generations from now until the population turns periodic for good.

        Parameters
        ----------
        max_generations : int
            The result is None unless the pattern settles by then.

        Examples
        --------
        >>> Universe([[0, 1, 1], [1, 1, 0], [0, 1, 0]]).lifespan(10_000)
        1103
        """
        most = integer(max_generations, "max_generations", most=arguments.LIMIT)
        return lifespan.lifespan(self.copy()._plane, most, Limits(self.max_memory))

    def apgcode(self, max_period: Integer = 4096) -> str:
        """Return the community's name for a still life, oscillator or spaceship.

        Parameters
        ----------
        max_period : int

        Raises
        ------
        ValueError
            Unless the pattern is periodic from now, on the open plane, under an isotropic rule.

        Examples
        --------
        >>> Universe([[0, 1, 0], [0, 0, 1], [1, 1, 1]]).apgcode()
        'xq4_153'
        """
        most, (cells, rule) = integer(max_period, "max_period", least=1), self._snapshot()
        separation.require_open_plane(rule, "apgcode")
        return orbits.apgcode(cells, rule, most, Limits(self.max_memory))

    def objects(self, max_period: Integer = 4096) -> list[Self]:
        """Return the smallest groups of cells that behave alone as they do together, in place.

        Parameters
        ----------
        max_period : int
            The longest period of any one object.

        Raises
        ------
        ValueError
            Unless the pattern is only still lifes, oscillators and spaceships that will never meet.

        Examples
        --------
        >>> [part.bounds for part in Universe([[1, 1, 0, 1, 1]] * 2).objects()]
        [(0, 0, 2, 2), (0, 3, 2, 5)]
        """
        most, whole = integer(max_period, "max_period", least=1), self.copy()
        parts = separation.objects(*whole._snapshot(), most, Limits(self.max_memory))
        return [whole._with(cells) for cells in parts]

    def components(self, reach: Integer = 1) -> list[Self]:
        """Return the groups of cells that short steps link, in place. It need not have settled.

        Parameters
        ----------
        reach : int
            The most rows, and the most columns, that a step from one live cell to another spans.

        Examples
        --------
        >>> [part.population for part in Universe([[1, 0, 1, 0, 0, 1]]).components(2)]
        [2, 1]
        """
        most, whole = integer(reach, "reach", least=1, most=MAX_REACH), self.copy()
        whole._plane.rule.require_two_states("list of components")
        return [whole._with(cells) for cells in places.components(whole._plane.cells, most)]

    def find(self, pattern: "Universe | ArrayLike", *, margin: Integer = 1) -> Ints:
        """Return each (rows, cols) by which a pattern can be shifted to lie here, in order.

        Parameters
        ----------
        pattern : Universe or array-like
            It is looked for only as it lies: in one phase and one orientation.
        margin : int
            No other cell may live within this many rows and columns of any of its cells.

        Examples
        --------
        >>> Universe([[1, 1, 0, 1, 1, 1]]).find([[1, 1]]).tolist()
        [[0, 0]]
        """
        wanted = pattern.copy() if isinstance(pattern, Universe) else Universe(pattern)
        width, whole = integer(margin, "margin"), self.copy()
        for universe in whole, wanted:
            universe._plane.rule.require_two_states("search")
        if not wanted.population:
            raise ValueError("pattern is empty, and so lies everywhere; give it a live cell")
        return matching.offsets_of(whole._plane.cells, wanted._plane.cells, width)

    def shifted(self, rows: Integer, cols: Integer) -> Self:
        """Return a copy that lies further down and to the right.

        Parameters
        ----------
        rows, cols : int
            Either may be negative.

        Examples
        --------
        >>> Universe([[1, 1]]).shifted(10, -3).bounds
        (10, -3, 11, -1)
        """
        down, across = arguments.position(rows, "rows"), arguments.position(cols, "cols")
        with self._guard.lock():
            return self._with(moves.shifted(self._plane.cells, down, across))

    def rotated(self, turns: Integer = 1) -> Self:
        """Return a copy turned about cell (0, 0), as `np.rot90` turns. The rule is not turned.

        Parameters
        ----------
        turns : int
            Each takes (row, col) to (-col, row).

        Examples
        --------
        >>> Universe.from_coords([(1, 5)]).rotated().coords().tolist()
        [[-5, 1]]
        """
        return self._turned(moves.QUARTER_TURNS[integer(turns, "turns", least=None) % 4])

    def flipped(self, axis: Integer) -> Self:
        """Return a reflected copy. The rule is not reflected.

        Parameters
        ----------
        axis : {0, 1}
            0 negates rows, and 1 negates columns.

        Examples
        --------
        >>> Universe.from_coords([(1, 5)]).flipped(0).coords().tolist()
        [[-1, 5]]
        """
        return self._turned(moves.FLIPS[integer(axis, "axis", least=-2, most=1)])

    def evolved(self, generations: Integer) -> Self:
        """Return a copy some generations on.

        Parameters
        ----------
        generations : int

        Examples
        --------
        >>> Universe([[1, 1, 1]]).evolved(1).bounds
        (-1, 1, 2, 2)
        """
        later = self.copy()
        later.step(generations)
        return later

    @locked
    def _turned(self, orientation: moves.Orientation) -> Self:
        return self._with(moves.turned(self._plane.cells, orientation))

    def _combined(self, other: "Universe", operation: moves.Operation) -> Self:
        if isinstance(other, np.ndarray | list | tuple | set):
            raise TypeError(
                f"a Universe combines only with another, not with {type(other).__name__}; wrap a "
                "board as Universe(...), or (row, col) pairs as Universe.from_coords(...)"
            )
        if not isinstance(other, Universe):
            return NotImplemented
        first, second = self._locks(other)
        with first, second:
            self._plane.require_alike(other._plane)
            mine, theirs = self._plane.cells.snapshot(), other._plane.cells.snapshot()
            return self._with(moves.combined(mine, theirs, operation))

    def __or__(self, other: "Universe") -> Self:
        return self._combined(other, moves.UNION)

    def __and__(self, other: "Universe") -> Self:
        return self._combined(other, moves.INTERSECTION)

    def __xor__(self, other: "Universe") -> Self:
        return self._combined(other, moves.EITHER)

    def __sub__(self, other: "Universe") -> Self:
        return self._combined(other, moves.difference)

    def __le__(self, other: "Universe") -> bool:
        if not isinstance(other, Universe):
            return NotImplemented
        return not (self - other).population and (self.rule.states == 2 or other | self == other)

    def __contains__(self, place: tuple[Integer, Integer]) -> bool:
        row, col = arguments.positions(place, "a place", ("row", "col"))
        return bool(self[row, col])

    @locked
    def to_text(self, *, format: str = "rle") -> str:
        """Return the text of a pattern file.

        Parameters
        ----------
        format : {"rle", "cells", "life106", "mc"}

        Examples
        --------
        >>> print(Universe([[1, 1, 1]]).to_text(), end="")
        x = 3, y = 1, rule = B3/S23
        3o!
        """
        return _formats.compose(self._pattern(self._plane.cells), format)

    @locked
    def write(self, path_or_file: FilePath | IO[Any], *, format: str | None = None) -> None:
        """Write a pattern file, whole or not at all.

        Parameters
        ----------
        path_or_file : str, path or open file
            A name may end in .rle, .cells, .lif or .mc, with .gz after that to compress.
        format : {"rle", "cells", "life106", "mc"}, optional
            By default it follows the name, and an open file with no such name gets RLE. A format
            that cannot hold the rule gives a warning.
        """
        _formats.write(self._pattern(self._plane.cells), path_or_file, format)

    def copy(self) -> Self:
        """Return an independent universe with the same cells and settings."""
        with self._guard.lock():
            cells = self._plane.cells
            return self._with(cells if type(cells) is ListedCells else cells.snapshot())

    __copy__ = copy

    @locked
    def __getstate__(self) -> dict[str, Any]:
        return pickles.to_state(self._pattern(self._plane.cells), self._max_memory)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._open(*pickles.from_state(state))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Universe):
            return NotImplemented
        first, second = self._locks(other)
        with first, second:
            mine, theirs = (
                (u._plane.rule, u.background, u._plane.cells.bounds) for u in (self, other)
            )
            return mine == theirs and same_shape(self._plane.cells, other._plane.cells)

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError(
            "a Universe is not an array, and cropping it loses its rule and edges; "
            "use its own step(), or to_array() for its cells. To combine it with an array, wrap "
            "that as Universe(...)"
        )

    def __iter__(self) -> NoReturn:
        raise TypeError("a Universe is not iterable; use its coords() or to_array()")

    def _repr_png_(self) -> bytes | None:
        """Jupyter shows this, or without Pillow the repr."""
        from fastlife._pictures import as_png, render  # which are built on this module

        try:
            return as_png(render(self, max_size=_NOTEBOOK_SIZE, shade=True))
        except ImportError:
            return None

    @locked
    def __repr__(self) -> str:
        name = f" {brief(self._name)}" if self._name else ""
        bounds = self.bounds and f"({', '.join(map(brief, self.bounds))})"
        return (
            f"<Universe{name} rule={self.rule} generation={brief(self.generation)} "
            f"population={brief(self.population)} bounds={bounds}>"
        )


@contextmanager
def held(universe: Universe) -> Iterator[Pattern[Cells]]:
    """Yield the universe's own cells, with its lock held."""
    with universe._guard.lock():
        yield universe._pattern(universe._plane.cells)


def extent_of(universe: Universe) -> Bounds:
    """Return the window that a picture shows: all of a finite grid, or else the live cells."""
    with held(universe) as pattern:
        live = pattern.cells.bounds or Bounds(0, 0, 1, 1)
        return pattern.rule.grid.around(live) if pattern.rule.grid else live
