"""What the rest of the package may know of an engine."""

from typing import Any, NamedTuple, Protocol

from fastlife._cells.protocol import Cells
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

    def advance(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go as far as about `seconds` allow, which may be nowhere. It may also stop sooner."""

    def assign(self, window: Bounds, states: Array) -> bool:
        """Set a window to one state or to an array of its shape. A steady engine may decline."""


class LearningEngine(Engine, Protocol):
    """One that remembers its work, and so gains on a pattern that repeats itself."""

    @property
    def is_baffled(self) -> bool:
        """Whether almost nothing repeated in its last call of `advance`."""


class Forecast(NamedTuple):
    """Guesses in seconds, which are infinite if the cells would not fit."""

    loading: float  # to move the cells to the engine, or away from it
    pace: float  # for each generation


class SteadyEngine(Engine, Protocol):
    """One that remembers nothing, so that its cost can be foreseen."""

    def forecast(self, cells: Cells, limits: Limits) -> Forecast: ...
    def unload(self) -> None:
        """Give back the memory that holds the cells."""
