"""The choice between a steady engine and one that learns, by how fast each is going.

The steady engine sets the pace, and the learner runs on credit. It starts with a small share of the
time that the other would need, earns the time it saves, and gives way when the credit is gone. Time
decides only which engine runs: results are the same.
"""

import math
from collections.abc import Callable
from contextlib import suppress

from fastlife._plane.engine import Engine, Forecast, SteadyEngine

_TRIAL_SHARE = 0.015  # of the steady engine's time, which is all that lost trials may waste
_SHORTEST_TRIAL = 5e-4  # seconds; less would go on Python's part of it
_HEAD_START = 0.5  # seconds; after this a trial may take no longer than all that came before it
_FIRST_STRIDE_SHARE = 0.125  # of the credit, in what the steady engine would take
_PATIENCE = 4  # each trial of the other engine waits until the time spent has grown this much
_PROBE_SHARE = 0.03  # of the learner's time, for finding out what the other would really cost
_PROBE_GENERATIONS = 16  # enough for settled parts to fall asleep
_SLICE = 0.04  # seconds between returns to Python, where Ctrl-C is seen
_FEW = 5  # generations: too few for the learner to gain on
_LONG_STRIDE = 0.2  # seconds; the learner's strides only double from here, so progress can be seen
_LONG_RUN = 1 << 60  # generations: more than the steady engine can ever do, and still a float


class Scheduler:
    """The cells are those of `current`. With no steady engine there is nothing to choose."""

    def __init__(
        self, learner: Engine, steady: SteadyEngine | None, clock: Callable[[], float]
    ) -> None:
        self.current = self._learner = learner
        self._steady, self._clock = steady, clock
        self._spent = 0.0  # seconds of stepping
        self._lost = 0.0  # those that went on trials that the learner lost
        self._next_trial = 0.0  # a value of `_spent`
        self._last_allowance = 0.0  # a call that can afford far more need not wait for that
        self._pace = 0.0  # the steady engine's seconds a generation, or 0 if not yet timed
        self._forecast_when_timed = 1.0
        self._credit: float | None = None
        self._stride = 1

    def switch_to(self, engine: Engine, max_memory: int) -> None:
        if engine is not self.current:
            engine.load(self.current.cells, max_memory)
            self._adopt(engine)

    def _adopt(self, engine: Engine) -> None:
        self.current = engine
        if self._steady and engine is not self._steady:
            self._steady.unload()

    def advance_on(self, engine: Engine, generations: int, max_memory: int) -> None:
        self.switch_to(engine, max_memory)
        goal = engine.cells.generation + generations
        seconds = _SLICE if engine is self._steady else math.inf
        while left := goal - engine.cells.generation:
            engine.advance(left, seconds, max_memory)

    def advance(self, generations: int, max_memory: int) -> None:
        steady, goal = self._steady, self.current.cells.generation + generations
        if not steady:
            return self.advance_on(self._learner, generations, max_memory)
        if generations < _FEW and self.current is steady:
            with suppress(MemoryError):  # the long way knows what to do about that
                steady.advance(generations, math.inf, max_memory)
        steady_fits = True
        while left := goal - self.current.cells.generation:
            began, forecast = self._clock(), Forecast(math.inf, math.inf)
            if steady_fits:
                forecast = steady.forecast(self.current.cells, max_memory)
            stays = steady_fits and self.current is steady and not self._is_due(left, forecast)
            if not stays and not self._try_learner(steady, left, forecast, max_memory):
                self._credit, self._lost = None, self._lost + self._clock() - began
                self._next_trial = _PATIENCE * (self._spent + self._clock() - began)
                stays = True
            if stays:
                try:
                    self.switch_to(steady, max_memory)
                    seconds = min(_SLICE, _SHORTEST_TRIAL + self._spent / 2)
                    self._time(steady, left, seconds, max_memory)
                except MemoryError:
                    steady_fits = False
            self._spent += self._clock() - began

    def _time(self, steady: Engine, generations: int, seconds: float, max_memory: int) -> None:
        began, before = self._clock(), steady.cells.generation
        steady.advance(generations, seconds, max_memory)
        done = min(steady.cells.generation - before, _LONG_RUN)
        self._pace = (self._clock() - began + 1e-9) / done

    def _allowance(self, left: int, pace: float) -> float:
        ahead = max(0.0, _TRIAL_SHARE * min(left, _LONG_RUN) * pace - self._lost)
        return min(_TRIAL_SHARE * self._spent + ahead, _HEAD_START + self._spent)

    def _is_due(self, left: int, forecast: Forecast) -> bool:
        """Return whether it is time to leave the steady engine for a trial."""
        allowance = self._allowance(left, self._pace)
        if not forecast.pace or allowance < _SHORTEST_TRIAL + 2 * forecast.loading:
            return False
        return self._spent >= self._next_trial or allowance > _PATIENCE**2 * self._last_allowance

    def _try_learner(
        self, steady: SteadyEngine, left: int, forecast: Forecast, max_memory: int
    ) -> bool:
        """Go some way and return True, or go nowhere because the steady engine would do better."""
        if self.current is not self._learner:
            self._learner.load(self.current.cells, max_memory)
            if forecast.pace < math.inf:
                forecast = steady.forecast(self._learner.cells, max_memory)
                self._forecast_when_timed = forecast.pace
        pace = self._steady_pace(steady, forecast, max_memory)
        if pace == math.inf:  # the learner has no rival, but strides still let progress be seen
            return self._stride_ahead(left, pace, _HEAD_START, max_memory)
        # Staying with the learner also saves loading, for as long as that would have taken.
        allowance = max(self._allowance(left, pace), forecast.loading)
        with suppress(MemoryError):
            is_worth_trying = allowance >= _SHORTEST_TRIAL and (self._credit or 0) >= 0
            return is_worth_trying and self._stride_ahead(left, pace, allowance, max_memory)
        return False

    def _stride_ahead(self, left: int, pace: float, allowance: float, max_memory: int) -> bool:
        learner, began, stride = self._learner, self._clock(), left
        start = learner.cells.generation
        if self._credit is None:
            # One descent is the cheapest way for a regular pattern, and what it learns is kept.
            self._credit = self._last_allowance = allowance
            self._stride = _power_of_two(allowance * _FIRST_STRIDE_SHARE / pace)
            learner.advance(left, min(allowance, _HEAD_START) * 3 / 4, max_memory)
        if learner.cells.generation == start:
            stride = min(self._stride, left)
            seconds = self._credit + min(stride, _LONG_RUN) * pace - (self._clock() - began)
            learner.advance(stride, seconds, max_memory)
        if learner.cells.generation == start:
            return False
        self._adopt(learner)
        took, worth = self._clock() - began + 1e-9, min(stride, _LONG_RUN) * pace
        self._credit = min(self._credit + worth - took, 2 * allowance)
        if stride < left:
            self._stride *= _power_of_two(max(2, min(worth, _LONG_STRIDE) / took))
        return True

    def _steady_pace(self, steady: SteadyEngine, forecast: Forecast, max_memory: int) -> float:
        """Return its seconds a generation, timing it on a copy now and then."""
        if forecast.pace == math.inf:
            return math.inf
        due = max(self._next_trial, (_SHORTEST_TRIAL + forecast.loading) / _PROBE_SHARE)
        if self.current is self._learner and self._spent >= due:
            self._next_trial, self._forecast_when_timed = _PATIENCE * self._spent, forecast.pace
            try:
                steady.load(self._learner.cells, max_memory)
                for _ in range(2):
                    self._time(steady, _PROBE_GENERATIONS, _SLICE, max_memory)
            except MemoryError:
                return math.inf
            finally:
                steady.unload()
        if not self._pace:
            return forecast.pace
        return self._pace * forecast.pace / self._forecast_when_timed


def _power_of_two(most: float) -> int:
    return 1 << (int(min(most, _LONG_RUN)).bit_length() - 1) if most >= 1 else 1
