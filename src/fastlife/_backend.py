"""The one place that picks a backend: all of `_native`, or else `_python`."""

import os
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, cast

from fastlife._types import Array, Bytes, Edges, Ints, Words


class Store(Protocol):
    """Interned quadtree nodes. One of level k is a square of side 2^k, and 0 is empty at any level.

    Quarters come as NW, NE, SW, SE. Those of a level-4 node are 8x8 blocks of bits.
    """

    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int: ...
    def split(self, level: int, node: int) -> tuple[int, ...]: ...
    def join_all(self, level: int, quarters: Words) -> Words: ...
    def split_all(self, level: int, nodes: Words) -> Words: ...
    def population(self, level: int, node: int) -> int: ...
    def advance(
        self,
        level: int,
        node: int,
        generations: int,
        keep: tuple[int, int],
        seconds: float,
        max_memory: int,
    ) -> int | None:
        """Return the centre, under 2^(level - 2) generations on, or None if time runs out.

        Every node may be freed but those within `keep`, which is a level and a node.
        """

    def tidy(self, level: int, root: int) -> None:
        """Free every node outside `root`, if that is worth the time."""


class Backend(Protocol):
    """What both packages offer. Boards are never empty, and have shape (boards, rows, cols)."""

    laws: dict[Any, dict[Any, Any]]  # by the caller's rule and then boundary, for try_step
    Store: Callable[[Any], Store]  # takes a Law
    Tiles: Any  # see _native/tiles.pyi; None where HashLife is the only engine

    def instruction_sets(self) -> list[str]: ...
    def Law(self, instruction_set: str, table: bytes, edges: Edges) -> Any: ...  # noqa: N802
    def try_step(
        self, board: Any, generations: Any, rule: Any, boundary: Any, workers: Any
    ) -> bool:
        """Step a board that needs no checks and return True, or do nothing and return False."""

    def advance(
        self, source: Array, target: Array | None, generations: Ints, law: Any, workers: int
    ) -> None: ...
    def record_history(self, frames: Bytes, every: int, law: Any, workers: int) -> None: ...
    def record_populations(
        self, boards: Array, counts: Ints, every: int, law: Any, workers: int
    ) -> None: ...
    def find_cycles(
        self, boards: Array, limit: int, law: Any, workers: int
    ) -> tuple[Ints, Ints]: ...


name: str
active: Backend
try_step: Callable[[Any, Any, Any, Any, Any], bool]  # one lookup fewer on the hottest path


def _package(backend_name: str) -> Backend:
    package = "_python" if backend_name == "python" else "_native"
    return cast(Backend, import_module(f"fastlife.{package}"))


def usable() -> list[str]:
    """Name every backend that can run here, best first. Raises if the extension is missing."""
    return [*_package("native").instruction_sets(), "python"]


def select(backend_name: str) -> None:
    global name, active, try_step
    name, active = backend_name, _package(backend_name)
    try_step = active.try_step
    active.laws.clear()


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
