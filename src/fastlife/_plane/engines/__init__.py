"""Stepping the plane: the engines, behind one protocol, and the choice between them."""

from typing import Any, NamedTuple, Protocol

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
