"""The choice of engine, with engines that only count and a clock that only they move."""

import math
from types import SimpleNamespace

import pytest

from fastlife._plane.engine import Forecast, Limits
from fastlife._plane.scheduler import Scheduler

PACE, RUN = 1e-6, 10**6  # so the steady engine takes a second


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Steady:
    def __init__(self, clock, guess=PACE, room=math.inf):
        self.clock, self.guess, self.room = clock, guess, room

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation)

    def unload(self):
        self.cells = None

    def forecast(self, cells, limits):
        return Forecast(0.0, self.guess)

    def advance(self, generations, seconds, limits):
        if self.cells.generation >= self.room:
            raise MemoryError
        done = max(1, int(min(generations, seconds / PACE)))
        self.cells.generation += done
        self.clock.now += done * PACE


class Learner:
    """It takes `expense` times as long as the steady engine until `lessons` seconds pass."""

    def __init__(self, clock, expense, lessons=math.inf, is_baffled=False, after=0):
        self.clock, self.expense, self.lessons = clock, expense, lessons
        self.is_baffled, self.after = is_baffled, after
        self.worked_to = 0  # what it has worked out stays known, even if it ran out of time

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation)

    def advance(self, generations, seconds, limits):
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


def seconds_for(learner, calls=(RUN,), **steady):
    clock = Clock()
    first = SimpleNamespace(generation=0)
    scheduler = Scheduler(first, Learner(clock, **learner), Steady(clock, **steady), clock)
    for generations in calls:
        scheduler.advance(generations, Limits(1 << 30))
    assert scheduler.cells.generation == sum(calls)
    return clock.now


@pytest.mark.parametrize("guess", [PACE / 5, PACE, PACE * 3])
@pytest.mark.parametrize("lessons", [0.001, 0.05, 0.2, 0.5, 2, math.inf])
@pytest.mark.parametrize("expense", [0.1, 0.8, 1.3, 2, 4, 30])
def test_a_wrong_guess_costs_a_bounded_multiple(expense, lessons, guess):
    best = min(1, expense, lessons)
    seconds = seconds_for({"expense": expense, "lessons": lessons}, guess=guess)
    assert seconds < min(7 * best, 2.3)


@pytest.mark.parametrize("expense", [1.5, 3, 30])
def test_chaos_costs_little_more_than_the_budget(expense):
    assert seconds_for({"expense": expense}) < 1.45


def test_a_learner_that_finds_no_repeats_gives_way_at_once():
    assert seconds_for({"expense": 10, "is_baffled": True}) < 1.1


def test_a_regular_pattern_wastes_nothing():
    assert seconds_for({"expense": 5, "lessons": 0.1}) < 0.101
    assert seconds_for({"expense": 5, "lessons": 0.1}, [10**40]) < 0.101


def test_loops_of_short_steps_reach_the_right_engine():
    calls = [1000] * 10_000  # ten seconds on the steady engine
    assert seconds_for({"expense": 4, "lessons": 0.1}, calls) < 1.5
    assert seconds_for({"expense": 4}, calls) < 13.5


def test_a_pattern_that_settles_late_is_noticed():
    late = {"expense": 10, "lessons": 0.05, "after": 3 * RUN, "is_baffled": True}
    assert seconds_for(late, [1000 * RUN]) < 20


def test_the_learner_goes_on_when_the_steady_engine_has_no_room():
    assert 3 < seconds_for({"expense": 10}, room=RUN // 2) < 7
