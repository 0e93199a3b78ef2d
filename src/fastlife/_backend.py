"""The choice of backend (all of `_native`, or else `_python`), and compiling a rule for it."""

import os
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np

from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.types import Array, Bytes, Edge, Edges, Ints, Words

Compiled = TypeVar("Compiled")  # each backend has its own class of compiled rules

_RECENT_RULES = 256  # under a megabyte


class NodeStore(Protocol):
    """Interned quadtree nodes. One of level k is a square of side 2^k, and 0 is empty at any level.

    Quarters come as NW, NE, SW, SE. Those of a level-4 node are 8x8 blocks of bits.
    """

    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int: ...
    def split(self, level: int, node: int) -> tuple[int, ...]: ...
    def join_all(self, level: int, quarters: Words) -> Words: ...
    def split_all(self, level: int, nodes: Words) -> Words: ...
    def population(self, level: int, node: int) -> int: ...
    def occupied(self, level: int, node: int) -> float:
        """Estimate how many 32x32 squares hold cells. It may be infinite beyond 2^32 cells."""

    @property
    def alternates(self) -> bool: ...
    @property
    def novelty(self) -> float:
        """The new leaves for each new node in the last `advance`: high if little repeats."""

    def advance(
        self,
        level: int,
        node: int,
        generations: int,
        keep: tuple[int, int],
        seconds: float,
        max_memory: int,
        starts_with_second: bool,
    ) -> int | None:
        """Return the centre, under 2^(level - 2) generations on, or None if time runs out.

        Every node may be freed but those within `keep`, which is a level and a node. Under
        two tables, only a single generation may start with the second.
        """

    def tidy(self, level: int, root: int) -> None:
        """Free every node outside `root`, if that is worth the time."""


class Tiles(Protocol):
    """Cells as tiles that change in place. Positions count from the first blocks' (0, 0)."""

    @property
    def generation(self) -> int: ...
    @property
    def count(self) -> int: ...
    @property
    def awake_count(self) -> int: ...
    @property
    def version(self) -> int:
        """Changes whenever the cells may have."""

    @property
    def period(self) -> int:
        """A multiple of the pattern's period once every tile sleeps, and until then 0."""

    def advance(self, generations: int, seconds: float, max_memory: int, workers: int) -> None:
        """Stop early, at a whole generation, once `seconds` have passed or every tile sleeps."""

    def assign(self, top: int, left: int, states: Bytes) -> bool:
        """Set a small window to zeros and ones, or return False with every cell as it was."""

    def measure(self) -> tuple[int, tuple[int, int, int, int]]:
        """Return the population and the bounds, which mean nothing if that is 0."""

    def blocks(self, top: int, left: int, bottom: int, right: int) -> tuple[Ints, Ints, Words]:
        """Return the rows, columns and bits of the live blocks within bounds, in blocks."""


class Backend(Protocol[Compiled]):
    """What both packages offer. Boards are never empty, and have shape (boards, rows, cols)."""

    # The API files compiled rules here for `try_step`, by the caller's own rule and then boundary.
    known_rules: dict[Any, dict[Any, Compiled]]

    @property
    def CompiledRule(self) -> Callable[[str, bytes, Edges, Array | None, bytes | None], Compiled]:  # noqa: N802
        """Takes the backend's name, a table, the board's edges, and perhaps a code for each board.

        Last may come a second table, for the plane's engines to take turns with.
        """

    @property
    def NodeStore(self) -> Callable[[Compiled], NodeStore]: ...  # noqa: N802
    @property
    def Tiles(self) -> Callable[[Compiled, Ints, Ints, Words, int], Tiles] | None:  # noqa: N802
        """Takes the rows, columns and bits of blocks, and max_memory. The fallback has none."""

    @property
    def settle(
        self,
    ) -> Callable[[Bytes, Ints, int, int, Compiled, int], tuple[Ints, Ints, list[bytes]]] | None:
        """Runs soups until their populations repeat. The fallback has none.

        It takes the boards, the earliest generation at which each may stop, the most generations
        and population, the rule and the workers. It returns where each soup stopped, or -1; and for
        each cluster, by soup, its (soup, top, left) and the int32 pairs of its cells from there.
        """

    def try_step(
        self, board: Any, generations: Any, rule: Any, boundary: Any, workers: Any
    ) -> bool:
        """Step a board that needs no checks and return True, or do nothing and return False."""

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Ints | int,
        rule: Compiled,
        workers: int,
    ) -> None:
        """Step each board by one count or by its own, into `target` or else in place."""

    def record_history(self, frames: Bytes, every: int, rule: Compiled, workers: int) -> None:
        """Fill a contiguous array of (frames, boards, rows, cols) from its first frame."""

    def record_populations(
        self, boards: Array, counts: Ints, every: int, rule: Compiled, workers: int
    ) -> None:
        """Fill a zeroed array of (frames, boards)."""

    def find_cycles(
        self, boards: Array, limit: int, rule: Compiled, workers: int
    ) -> tuple[Ints, Ints]:
        """Return each board's start and period, or -1 for both."""

    def find_period(self, board: Array, limit: int, rule: Compiled, workers: int) -> int:
        """Return the generations until a stack of one is as it is now, or 0 beyond the limit."""

    def count_neighbours(self, boards: Array, counts: Bytes, rule: Compiled) -> None:
        """Fill a board or stack that is contiguous in either order, by the rule's edges."""


name: str
active: Backend[Any]
try_step: Callable[[Any, Any, Any, Any, Any], bool]  # one lookup fewer on the hottest path


def _native() -> Backend[Any]:
    import fastlife._native as package

    return _checked(package)


def _fallback() -> Backend[Any]:
    import fastlife._python as package

    return _checked(package)


def _checked(package: Backend[Compiled]) -> Backend[Compiled]:
    """Have mypy hold a package to the protocol, with one class of compiled rules throughout."""
    return package


def usable() -> list[str]:
    """Name every backend that can run here, best first. Raises if the extension is missing."""
    from fastlife._native import instruction_sets

    return [*instruction_sets(), "python"]


def select(backend_name: str) -> None:
    global name, active, try_step
    name, active = backend_name, _fallback() if backend_name == "python" else _native()
    try_step = active.try_step
    active.known_rules.clear()
    compile_table.cache_clear()


def compile_for_plane(rule: RuleSpec, generation: int = 0) -> Any:
    """Compile for the cells that differ from the background, starting from some generation."""
    second = rule.table_from(generation + 1) if rule.alternates else None
    return compile_table(rule.table_from(generation), (Edge.DEAD, Edge.DEAD), second)


def compile_codes(codes: Array, edges: Edges) -> Any:
    """Compile for a stack in which each board has the B/S rule of its own code."""
    return active.CompiledRule(
        name, LIFE.table, edges, np.ascontiguousarray(codes, np.uint32), None
    )


@lru_cache(maxsize=_RECENT_RULES)
def compile_table(table: bytes, edges: Edges, second_table: bytes | None = None) -> Any:
    """Return what the active backend's functions take as a rule."""
    return active.CompiledRule(name, table, edges, None, second_table)


def _choose(forced: str) -> str:
    if forced == "python":
        return forced
    try:
        names = usable()
    except ImportError as error:
        problem = (
            f"fastlife's compiled extension is missing ({error}); "
            "install a wheel, or reinstall with a C compiler"
        )
        if forced:
            raise ImportError(f"FASTLIFE_BACKEND is {forced!r}, but {problem}") from error
        warnings.warn(
            f"{problem}. Until then it runs on NumPy alone, which is many times slower. "
            "FASTLIFE_BACKEND=python chooses that without this warning.",
            RuntimeWarning,
            stacklevel=2,
        )
        return "python"
    if forced and forced not in names:
        raise ImportError(
            f"FASTLIFE_BACKEND is {forced!r}, which cannot run here; "
            f"unset it, or choose from {', '.join(names)}"
        )
    return forced or names[0]


select(_choose(os.environ.get("FASTLIFE_BACKEND", "").strip().lower()))
