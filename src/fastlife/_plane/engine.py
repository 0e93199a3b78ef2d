"""What the rest of the package may know of an engine."""

from typing import NamedTuple, Protocol

from fastlife._cells.protocol import Cells
from fastlife._shared.types import Array, Bounds


class Engine(Protocol):
    """Holds cells in a form of its own, and steps them by one rule.

    Whatever a method raises, Ctrl-C included, `cells` are still those of their generation.
    """

    @property
    def cells(self) -> Cells: ...

    def load(self, cells: Cells, max_memory: int) -> None:
        """Start again from these cells, which are left as they are."""

    def advance(self, generations: int, seconds: float, max_memory: int) -> None:
        """Go as far as about `seconds` allow, which may be nowhere. It may also stop sooner."""


class Editor(Engine, Protocol):
    def fill(self, window: Bounds, alive: bool) -> None: ...
    def paste(self, window: Bounds, cells: Array) -> None: ...


class Forecast(NamedTuple):
    """Guesses in seconds, which are infinite if the cells would not fit."""

    loading: float  # to move the cells to the engine, or away from it
    pace: float  # for each generation


class SteadyEngine(Engine, Protocol):
    """One that remembers nothing, so that its cost can be foreseen."""

    def forecast(self, cells: Cells, max_memory: int) -> Forecast: ...
    def unload(self) -> None:
        """Give back the memory that holds the cells."""
