"""An engine made of tiles and HashLife. It makes and times the moves that policy.py chooses."""

import math
from collections.abc import Callable

from fastlife._cells.protocol import Cells
from fastlife._plane import policy
from fastlife._plane.engine import Limits
from fastlife._plane.hashlife import HashLifeEngine
from fastlife._plane.policy import Action, Measures, Move
from fastlife._plane.tiles import TileEngine
from fastlife._shared.types import Array, Bounds

_WARMING_GENERATIONS = (
    8  # enough for settled tiles to fall asleep, and too few for HashLife to gain
)
_INSTANT = 1e-9  # seconds, added to times that are divided by
_LONG_RUN = 1 << 60  # generations: more than tiles can ever do, and still a float


class AutoEngine:
    def __init__(self, tiles: TileEngine, hashlife: HashLifeEngine, clock: Callable[[], float]):
        self.tiles, self.hashlife, self._clock = tiles, hashlife, clock
        self._first: list[Cells] = []
        self._current: TileEngine | HashLifeEngine | None = None
        self._measures = Measures()
        self._pace = 0.0  # of the tiles, when they were last timed
        self._correction = 1.0  # what their forecast had to be multiplied by, to give that
        self._copied_at: int | None = None  # the generation at which HashLife copied the tiles

    @property
    def cells(self) -> Cells:
        """Another thread may ask for these at any moment, to watch their generation."""
        first, current = self._first, self._current
        return current.cells if current else first[0]

    def load(self, cells: Cells, limits: Limits) -> None:
        self._first, self._current = [cells], None  # until a step shows which engine needs them

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        if not (self._current is self.tiles and self.tiles.try_assign(window, states)):
            self._switch_to(self.hashlife, limits)
            self.hashlife.assign(window, states, limits)

    def advance_on(self, name: str, generations: int, limits: Limits) -> None:
        engine = self.tiles if name == "tiles" else self.hashlife
        self._switch_to(engine, limits)
        engine.advance(generations, limits)

    def _switch_to(self, engine: TileEngine | HashLifeEngine, limits: Limits) -> None:
        if engine is not self._current:
            engine.load(self.cells, limits)
            self._adopt(engine)

    def _adopt(self, engine: TileEngine | HashLifeEngine) -> None:
        self._current, self._first = engine, []
        if engine is not self.tiles:
            self.tiles.unload()

    def advance(self, generations: int, limits: Limits) -> None:
        goal, tiles_fit = self.cells.generation + generations, True
        if self._current is self.tiles:  # any copy that HashLife has is out of date
            self._measures, self._copied_at = self._measures._replace(turn=0, stride=0), None
        if generations < _WARMING_GENERATIONS and self._current is self.tiles:
            try:  # noqa: SIM105 - suppress() would add a third to the call
                self.tiles.run(generations, math.inf, limits)
            except MemoryError:
                pass  # the loop below knows what to do about that
        while left := goal - self.cells.generation:
            began, is_on_tiles = self._clock(), self._current is self.tiles
            moving, guess = self.tiles.forecast(self.cells, limits)
            pace = self._pace * bool(guess) if is_on_tiles else guess * self._correction
            now = self._measures._replace(
                left=min(left, _LONG_RUN),
                pace=pace if tiles_fit else math.inf,
                moving=moving,
                is_on_tiles=is_on_tiles,
            )
            move = policy.next_move(now)
            if move.action is Action.RUN_HASHLIFE:
                now = self._run_hashlife(
                    now, int(min(left, move.generations)), move.seconds, limits
                )
            else:
                try:
                    now = self._run_tiles(now, move, left, guess, limits)
                except MemoryError:
                    tiles_fit = False
            self._measures = now._replace(spent=now.spent + self._clock() - began)

    def _run_tiles(
        self, now: Measures, move: Move, left: int, guess: float, limits: Limits
    ) -> Measures:
        began, tiles = self._clock(), self.tiles
        if move.action is Action.RUN_TILES:
            self._switch_to(tiles, limits)
            self._time_tiles(left, move.seconds, limits)
            return now._replace(turn=0, stride=0, timed_at=now.spent)
        try:
            tiles.load(self.cells, limits)
            tiles.run(_WARMING_GENERATIONS, math.inf, limits)
            self._time_tiles(_LONG_RUN, move.seconds, limits)
        finally:
            tiles.unload()
        self._correction, took = self._pace / guess, self._clock() - began
        return now._replace(lost=now.lost + took, timed_at=now.spent + took)

    def _time_tiles(self, generations: int, seconds: float, limits: Limits) -> None:
        began, before = self._clock(), self.tiles.cells.generation
        self.tiles.run(generations, seconds, limits)
        done = min(self.tiles.cells.generation - before, _LONG_RUN)
        self._pace = (self._clock() - began + _INSTANT) / done

    def _run_hashlife(self, now: Measures, count: int, seconds: float, limits: Limits) -> Measures:
        """The tiles keep the cells unless HashLife gets somewhere."""
        began, hashlife, has_gone = self._clock(), self.hashlife, False
        try:
            if not now.is_on_tiles:
                self._switch_to(hashlife, limits)
            elif self._copied_at != self.cells.generation:
                hashlife.load(self.cells, limits)
                self._copied_at = self.cells.generation
                guess = self.tiles.forecast(hashlife.cells, limits).pace
                self._correction = now.pace / guess if max(now.pace, guess) < math.inf else 1
            has_gone = hashlife.try_advance(count, seconds, limits)
        except MemoryError:
            if now.pace == math.inf:
                raise
            now = now._replace(lost=now.lost + seconds)  # so that the tiles go on
        worth = 0.0
        if has_gone:
            self._adopt(hashlife)
            later = self.tiles.forecast(hashlife.cells, limits).pace * self._correction
            worth = min(count, _LONG_RUN) * (now.pace + later) / 2
        took = self._clock() - began + _INSTANT
        return now._replace(
            # Old winnings count for little, so that a pattern that turns chaotic is noticed.
            lost=max(now.lost + took - worth, -policy.LOSS_SHARE * (now.spent + took)),
            turn=now.turn + took,
            stride=count if has_gone else now.stride,
            stride_seconds=took if has_gone else now.stride_seconds,
            is_baffled=now.is_baffled or hashlife.is_baffled,
        )
