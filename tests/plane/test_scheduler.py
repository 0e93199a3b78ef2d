"""The choice of engine, with engines that only count and a clock that only they move."""

import math
from types import SimpleNamespace

import pytest

from fastlife._plane.engine import Forecast
from fastlife._plane.scheduler import Scheduler

PACE = 1e-6


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


class Steady:
    def __init__(self, clock):
        self.clock = clock

    def load(self, cells, max_memory):
        self.cells = SimpleNamespace(generation=cells.generation)

    def unload(self):
        self.cells = None

    def forecast(self, cells, max_memory):
        return Forecast(0.0, PACE)

    def advance(self, generations, seconds, max_memory):
        done = max(1, int(min(generations, seconds / PACE)))
        self.cells.generation += done
        self.clock.now += done * PACE


class Learner(Steady):
    def __init__(self, clock, cost):
        self.clock, self.cost, self.cells = clock, cost, SimpleNamespace(generation=0)

    def advance(self, generations, seconds, max_memory):
        self.clock.now += min(seconds, self.cost(generations))
        self.cells.generation += generations * (self.cost(generations) <= seconds)


@pytest.mark.parametrize(
    ("cost", "most"),
    [(lambda count: 10 * PACE * count, 1.05), (lambda count: 1e-4 * math.log2(count + 1), 0.01)],
    ids=["chaos", "regular"],
)
def test_the_faster_engine_does_the_work(cost, most):
    clock = Clock()
    scheduler = Scheduler(Learner(clock, cost), Steady(clock), clock)
    scheduler.advance(10**6, 1 << 30)
    assert scheduler.current.cells.generation == 10**6
    assert clock.now < most * PACE * 10**6
