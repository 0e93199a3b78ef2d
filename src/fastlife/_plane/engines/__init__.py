"""The engines that step the plane: what the rest may know of one, and a loop that some share."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeAlias

from fastlife._plane.cells.forms import Cells
from fastlife._shared.machine import total_memory
from fastlife._shared.types import Array, Bounds

# A quarter of the machine leaves room for the user's data, and for both engines during a switch.
DEFAULT_MEMORY = total_memory() // 4


class Limits(NamedTuple):
    max_memory: int
    workers: Any = None  # as the caller gave it, once checked


class Engine(Protocol):
    """Holds cells in a form of its own, and steps them by one rule.

    Whatever a method raises, Ctrl-C included, `cells` are still those of their generation.
    """

    @property
    def cells(self) -> Cells: ...

    def load(self, cells: Cells, limits: Limits) -> None:
        """Start again from these cells, which are left as they are."""

    def advance(self, generations: int, limits: Limits) -> None: ...
    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        """Set a window to one state, or to an array of its shape."""


# A frozen dataclass of cells, with `top`, `left` and `generation`. Its method `shift_from` gives
# how far they have moved since an earlier one, or None unless they are otherwise the same.
Frozen: TypeAlias = Any


def in_rounds(now: Frozen, generations: int, length: int, step: Any) -> Iterator[Frozen]:
    """Yield the cells after each round. If they come back, perhaps elsewhere, leap over repeats.

    They are compared with an earlier round's, which are renewed whenever the run's length doubles.
    """
    earlier, first, goal = now, now.generation, now.generation + generations
    while remaining := goal - now.generation:
        now = step(now, min(remaining, length))
        period = now.generation - earlier.generation
        if goal - now.generation >= period and (shift := now.shift_from(earlier)):
            repeats = (goal - now.generation) // period
            top, left = now.top + repeats * shift[0], now.left + repeats * shift[1]
            now = replace(now, top=top, left=left, generation=now.generation + repeats * period)
        if period > earlier.generation - first:
            earlier = now
        yield now
