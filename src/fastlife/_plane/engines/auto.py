"""An engine made of tiles and HashLife. It makes and times the moves that policy.py chooses.

Under a counting rule, parcels take the place of tiles, here and in the policy.
"""

from collections.abc import Callable
from typing import TypeAlias

from fastlife._plane.cells.forms import Cells
from fastlife._plane.engines import Limits
from fastlife._plane.engines.hashlife import HashLifeEngine
from fastlife._plane.engines.parcels import ParcelEngine
from fastlife._plane.engines.policy import Forecast, History, Move, Outcome, next_move
from fastlife._plane.engines.tiles import TileEngine
from fastlife._shared.types import Array, Bounds

Tiles: TypeAlias = TileEngine | ParcelEngine

_BRIEF_SECONDS = 3e-4  # a brief call that takes longer is left to the policy after all
_UNTIMED_SECONDS = 1e-3  # the most that a loop of calls repeats a move for, without a new choice
_INSTANT = 1e-9  # seconds, added to times that are divided by


class AutoEngine:
    def __init__(self, tiles: Tiles, hashlife: HashLifeEngine, clock: Callable[[], float]):
        self.tiles, self.hashlife, self._clock = tiles, hashlife, clock
        self._first: list[Cells] = []
        self._current: Tiles | HashLifeEngine | None = None
        self._history = History()
        self._tiles_until = 0  # the generation up to which the policy has chosen the tiles

    @property
    def cells(self) -> Cells:
        """Another thread may ask for these at any moment, to watch their generation."""
        first, current = self._first, self._current
        return current.cells if current else first[0]

    def load(self, cells: Cells, limits: Limits) -> None:
        self._first, self._current = [cells], None  # until a step shows which engine needs them
        if isinstance(self.tiles, ParcelEngine):  # which takes them as they are
            self._switch_to(self.tiles, limits)

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        if not (self._current is self.tiles and self.tiles.try_assign(window, states, limits)):
            self._switch_to(self.hashlife, limits)
            self.hashlife.assign(window, states, limits)

    def advance_on(self, name: str, generations: int, limits: Limits) -> None:
        engine = self.tiles if name == "tiles" else self.hashlife
        self._switch_to(engine, limits)
        engine.advance(generations, limits)

    def _switch_to(self, engine: Tiles | HashLifeEngine, limits: Limits) -> None:
        if engine is not self._current:
            engine.load(self.cells, limits)
            self._current, self._first, self._tiles_until = engine, [], 0
            if engine is not self.tiles:
                self.tiles.unload()

    def advance(self, generations: int, limits: Limits) -> None:
        goal = (cells := self.cells).generation + generations
        is_chosen = self._current is self.tiles and goal <= self._tiles_until
        if is_chosen or self.tiles.is_brief(cells, generations):
            try:
                if self._current is not self.tiles:
                    self._switch_to(self.tiles, limits)
                seconds = _UNTIMED_SECONDS if is_chosen else _BRIEF_SECONDS
                self.tiles.run(generations, seconds, limits)
            except MemoryError:
                pass  # the loop below knows what to do about that
        if self.cells.generation == goal:
            return
        if not (forecast := self._history.recent_forecast):
            forecast = self.tiles.forecast(self.cells, limits)
            self._history = self._history.with_forecast(forecast)
        while left := goal - self.cells.generation:
            move = next_move(self._history, left, forecast, self._current is self.tiles)
            try:
                forecast = self._make(move, goal, forecast, limits)
            except MemoryError:
                if not forecast:
                    raise
                if move.is_on_tiles:
                    forecast = None  # which leaves the rest of this call to HashLife
                else:
                    self._history = self._history.after_waste(move.seconds)

    def _make(
        self, move: Move, goal: int, forecast: Forecast | None, limits: Limits
    ) -> Forecast | None:
        """Make a move, add it to the history, and return the forecast for the next."""
        engine, start = self.tiles if move.is_on_tiles else self.hashlife, self.cells.generation
        if engine is not self._current:
            began, is_first = self._clock(), not self._current
            self._switch_to(engine, limits)
            if not is_first:
                self._history = self._history.after_waste(self._clock() - began)

        began, later = self._clock(), forecast
        engine.run(move.generations, move.seconds, limits)
        if forecast and start < self.cells.generation < goal:
            later = self.tiles.forecast(self.cells, limits)
        done, seconds = self.cells.generation - start, self._clock() - began + _INSTANT
        if not done:  # HashLife stops on time, unless the system holds it up for fresh memory
            seconds = min(seconds, move.seconds)
        pace = (forecast.pace + later.pace) / 2 if forecast and later else 0
        outcome = Outcome(done, seconds, pace)
        if move.is_on_tiles:
            # In a loop of short calls, choosing for each one would add a quarter to its time.
            repeats = int(min(move.seconds, _UNTIMED_SECONDS) / seconds)
            times = 1 + repeats if self.cells.generation == goal else 1
            self._history = self._history.after_tiles(outcome, times)
            self._tiles_until = start + times * done
        else:
            self._history = self._history.after_hashlife(outcome, self.hashlife.novelty)
        return later
