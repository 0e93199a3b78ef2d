"""Choosing a backend (all of `compiled`, or else `fallback`), and preparing a rule for it."""

import os
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from fastlife._kernels.stepper import Stepper
from fastlife._rules.counting import Counting, Mask
from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.types import Array, Bytes, Edge, Edges, Ints, Words

_RECENT_RULES = 256  # about 10 kB each, though a radius of hundreds takes a few megabytes


class NodeStore(Protocol):
    """Interned quadtree nodes. One of level k is a square of side 2^k, and 0 is empty at any level.

    Quarters come as NW, NE, SW, SE. Those of a level-4 node are 8x8 blocks of bits.
    """

    def join(self, level: int, nw: int, ne: int, sw: int, se: int) -> int: ...
    def split(self, level: int, node: int) -> tuple[int, ...]: ...
    def join_all(self, level: int, quarters: Words) -> Words: ...
    def split_all(self, level: int, nodes: Words) -> Words: ...
    def population(self, level: int, node: int) -> int: ...
    def tidy(self, level: int, root: int) -> None:
        """Free every node outside `root`, if that is worth the time."""


class HashLife(Protocol):
    """Steps the nodes of one store by one rule. A store may serve only one of these."""

    @property
    def novelty(self) -> float:
        """The new leaves for each new node, lately: high if little repeats."""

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

        It may free any node but those within `keep`, which is a level and a node. If the rule
        alternates between two tables, only a single generation may start with the second.
        """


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


class Counter(Protocol):
    def count_neighbours(self, boards: Array, counts: Array | None) -> Array:
        """Count the nonzero cells around each cell, into contiguous rows or else a new array."""


class Backend(Protocol):
    """What both packages offer. Each takes only its own steppers and stores as arguments."""

    # `try_step` looks here for a stepper, by the rule and then the boundary as the user gave them.
    known_steppers: dict[Any, dict[Any, Any]]

    @property
    def TableStepper(self) -> Callable[[str, bytes, Edges, Array | None, bytes | None], Stepper]:  # noqa: N802
        """Takes an instruction set, a table, the board's edges, and perhaps a code for each board.

        Last may come a second table, which the plane's engines use at odd generations.
        """

    @property
    def CountingStepper(self) -> Callable[[str, Counting, Edges], Stepper]: ...  # noqa: N802
    @property
    def counter_for(self) -> Callable[[str, Mask, Edges], Counter]: ...
    @property
    def NodeStore(self) -> Callable[[], NodeStore]: ...  # noqa: N802
    @property
    def HashLife(self) -> Callable[[Any, Any], HashLife]:  # noqa: N802
        """Takes a store and a stepper."""

    @property
    def Tiles(self) -> Callable[[Any, Ints, Ints, Words, int], Tiles] | None:  # noqa: N802
        """Takes a stepper, the rows, columns and bits of blocks, and max_memory."""

    @property
    def settle(
        self,
    ) -> Callable[[Bytes, Ints, int, int, Any, int], tuple[Ints, Ints, Ints, list[bytes]]] | None:
        """Runs soups until their populations repeat. The fallback has none.

        It takes the boards, the earliest generation at which each may stop, the most generations
        and population, the rule and the workers. It returns where each soup stopped (negated if it
        grew too large, and 0 if it never did); for each that grew too large, a few (generation,
        population) from the later half of its run; and for each cluster, by soup, its (soup, top,
        left) and the int32 pairs of its cells from there.
        """

    def try_step(
        self, board: Any, generations: Any, rule: Any, boundary: Any, workers: Any
    ) -> bool:
        """Step a board that needs no checks and return True, or do nothing and return False."""

    @property
    def try_step_packed(self) -> Callable[..., bool]:
        """The same for `step_packed`, whose arguments it takes in order."""


name: str
active: Backend
try_step: Callable[[Any, Any, Any, Any, Any], bool]  # one lookup fewer on the hottest path
_instruction_set: str


def usable() -> list[str]:
    """Name every backend that can run here, best first. Raises if the extension is missing."""
    from fastlife._kernels.compiled import instruction_sets

    return [*instruction_sets(), "twopass", "python"]


def select(backend_name: str) -> None:
    global name, active, try_step, _instruction_set
    if backend_name == "python":
        from fastlife._kernels import fallback

        active = fallback
    else:
        from fastlife._kernels import compiled

        active = compiled
    name, try_step = backend_name, active.try_step
    _instruction_set = usable()[0] if name == "twopass" else name
    active.known_steppers.clear()
    stepper_for.cache_clear()
    stepper_for_plane.cache_clear()


def _table_stepper(table: bytes, edges: Edges, codes: Array | None = None) -> Stepper:
    if name == "twopass":
        from fastlife._kernels.compiled import TwoPassStepper

        return TwoPassStepper(table, edges, codes)
    return active.TableStepper(_instruction_set, table, edges, codes, None)


@lru_cache(maxsize=_RECENT_RULES)
def stepper_for(rule: RuleSpec, edges: Edges) -> Stepper:
    if rule.counting:
        return active.CountingStepper(_instruction_set, rule.counting, edges)
    return _table_stepper(rule.table, edges)


def counter_for(mask: Mask, edges: Edges) -> Counter:
    return active.counter_for(_instruction_set, mask, edges)


def stepper_for_codes(codes: Array, edges: Edges) -> Stepper:
    """Return a stepper for a stack in which each board has the B/S rule of its own code."""
    return _table_stepper(LIFE.table, edges, np.ascontiguousarray(codes, np.uint32))


@lru_cache(maxsize=_RECENT_RULES)
def stepper_for_plane(rule: RuleSpec, parity: int = 0) -> Stepper:
    """Prepare a rule for HashLife or tiles, which start at an even (0) or odd (1) generation."""
    first = rule.against_background(parity).table
    second = rule.against_background(parity + 1).table if rule.alternates else None
    return active.TableStepper(_instruction_set, first, (Edge.DEAD, Edge.DEAD), None, second)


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
