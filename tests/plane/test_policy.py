"""The choice of engine, with engines that only count and a clock that only they move."""

import math
from types import SimpleNamespace

import pytest

from fastlife._plane.auto import AutoEngine
from fastlife._plane.engine import Limits
from fastlife._plane.policy import LOSS_SHARE
from fastlife._plane.tiles import Forecast

PACE, RUN = 1e-6, 10**6  # so tiles take a second


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Tiles:
    def __init__(self, clock, guess=PACE, room=math.inf):
        self.clock, self.guess, self.room = clock, guess, room

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation)

    def unload(self):
        self.cells = None

    def forecast(self, cells, limits):
        return Forecast(0.0, self.guess)

    def run(self, generations, seconds, limits):
        if self.cells.generation >= self.room:
            raise MemoryError
        done = max(1, int(min(generations, seconds / PACE)))
        self.cells.generation += done
        self.clock.now += done * PACE


class HashLife:
    """It takes `expense` times as long as tiles until `lessons` seconds pass."""

    def __init__(self, clock, expense, lessons=math.inf, is_baffled=False, after=0):
        self.clock, self.expense, self.lessons = clock, expense, lessons
        self.is_baffled, self.after = is_baffled, after
        self.worked_to = 0  # what it has worked out stays known, even if it ran out of time

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation)

    def try_advance(self, generations, seconds, limits):
        start, goal = (
            max(self.worked_to, self.cells.generation),
            self.cells.generation + generations,
        )
        needed = max(0, goal - start) * PACE * self.expense
        if start >= self.after:
            needed = min(needed, self.lessons)
            self.lessons -= min(needed, seconds)
        self.clock.now += min(needed, seconds) + 1e-5
        if needed <= seconds:
            self.cells.generation = goal
        else:
            self.worked_to = start + int(seconds / (PACE * self.expense))
        return needed <= seconds


def seconds_for(hashlife, calls=(RUN,), **tiles):
    clock, limits = Clock(), Limits(1 << 30)
    engine = AutoEngine(Tiles(clock, **tiles), HashLife(clock, **hashlife), clock)
    engine.load(SimpleNamespace(generation=0), limits)
    for generations in calls:
        engine.advance(generations, limits)
    assert engine.cells.generation == sum(calls)
    return clock.now


@pytest.mark.parametrize("calls", [[RUN], [RUN // 100] * 100], ids=["once", "loop"])
@pytest.mark.parametrize("lessons", [0.001, 0.05, 0.2, 0.5, 2, math.inf])
@pytest.mark.parametrize("expense", [0.1, 0.8, 1.1, 1.3, 2, 4, 30])
def test_the_loss_against_tiles_is_bounded(expense, lessons, calls):
    assert seconds_for({"expense": expense, "lessons": lessons}, calls) < 1.01 + LOSS_SHARE


@pytest.mark.parametrize("guess", [PACE / 5, PACE * 3])
@pytest.mark.parametrize("expense", [0.1, 1.3, 2, 30])
def test_a_wrong_forecast_is_put_right(expense, guess):
    assert seconds_for({"expense": expense}, guess=guess) < 2 * min(1, expense)


@pytest.mark.parametrize("expense", [0.1, 0.5, 0.9])
def test_hashlife_keeps_the_run_while_it_is_ahead(expense):
    assert seconds_for({"expense": expense}) < 1.1 * expense


def test_a_regular_pattern_wastes_little():
    assert seconds_for({"expense": 5, "lessons": 0.1}) < 0.105
    assert seconds_for({"expense": 5, "lessons": 0.1}, [10**40]) < 0.101


def test_loops_of_short_steps_reach_the_right_engine():
    calls = [1000] * 10_000  # ten seconds on tiles
    assert seconds_for({"expense": 4, "lessons": 0.1}, calls) < 1.5


def test_a_pattern_that_settles_late_is_noticed():
    late = {"expense": 10, "lessons": 0.05, "after": 3 * RUN, "is_baffled": True}
    assert seconds_for(late, [1000 * RUN]) < 20


def test_hashlife_goes_on_when_the_tiles_have_no_room():
    assert 3 < seconds_for({"expense": 10}, room=RUN // 2) < 7
