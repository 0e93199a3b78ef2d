"""The choice of engine, with engines that only count and a clock that only they move."""

import math
from types import SimpleNamespace

import pytest

from fastlife._plane.engines import Limits
from fastlife._plane.engines.auto import AutoEngine
from fastlife._plane.engines.policy import Forecast, History, Outcome, next_move

PACE, RUN = 1e-6, 10**6  # so tiles take a second
LOOP = [RUN // 100] * 100
MACHINE, DEBRIS, FRESH_SOUP = 0.15, 0.35, 0.7  # typical novelties


class Clock:
    """One move, by its number, may be held up for a twentieth of a second."""

    def __init__(self, unlucky_move):
        self.now, self.moves, self.unlucky_move = 0.0, 0, unlucky_move

    def __call__(self):
        return self.now

    def charge(self, seconds):
        self.now += seconds + 1e-5 + 0.05 * (self.moves == self.unlucky_move)
        self.moves += 1


class Tiles:
    """`slowdown` says how many times as long they take at a generation, as on a fresh soup."""

    def __init__(self, clock, guess=PACE, room=math.inf, fits=True, density=0.05, slowdown=None):
        self.clock, self.guess, self.room, self.fits = clock, guess, room, fits
        self.density, self.forecasts = density, 0
        self.slowdown = slowdown or (lambda generation: 1)

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation, advance=self.run)

    def unload(self):
        self.cells = None

    def is_brief(self, cells, generations):
        return False

    def forecast(self, cells, limits):
        self.forecasts += 1
        pace = self.guess * self.slowdown(cells.generation)
        return Forecast(1e-4, pace, self.density) if self.fits else None

    def run(self, generations, seconds, limits):
        if self.cells.generation >= self.room:
            raise MemoryError
        pace = PACE * self.slowdown(self.cells.generation)
        done = max(1, int(min(generations, min(seconds, 0.04) / pace)))  # as real tiles do
        self.cells.generation += done
        self.clock.charge(done * pace)


class HashLife:
    """It takes `expense` times as long as tiles, until it has had `lessons` seconds.

    Only time spent from generation `settled` counts, and the novelty before that is a soup's.
    """

    def __init__(self, clock, expense, lessons=math.inf, novelty=MACHINE, settled=0, room=math.inf):
        self.clock, self.expense, self.lessons = clock, expense, lessons
        self.later_novelty, self.settled, self.room = novelty, settled, room
        self.worked_to = 0  # what it has worked out stays known, even if it ran out of time
        self.longest_silence = self.silence = 0  # seconds in which the generation did not move

    def load(self, cells, limits):
        self.cells = SimpleNamespace(generation=cells.generation)

    def run(self, generations, seconds, limits):
        if self.cells.generation >= self.room:
            raise MemoryError
        start, goal = (
            max(self.worked_to, self.cells.generation),
            self.cells.generation + generations,
        )
        needed = min(max(0, goal - start), 10**99) * PACE * self.expense
        self.novelty = self.later_novelty if start >= self.settled else FRESH_SOUP
        if start >= self.settled:
            needed = min(needed, self.lessons)
            self.lessons -= min(needed, seconds)
        self.clock.charge(min(needed, seconds))
        self.silence += min(needed, seconds)
        self.longest_silence = max(self.longest_silence, self.silence)
        if needed <= seconds:
            self.cells.generation, self.silence = goal, 0
        else:
            self.worked_to = start + int(seconds / (PACE * self.expense))


def run(hashlife, calls=(RUN,), unlucky_move=None, **tiles):
    clock, limits = Clock(unlucky_move), Limits(1 << 30)
    engine = AutoEngine(Tiles(clock, **tiles), HashLife(clock, **hashlife), clock)
    engine.load(SimpleNamespace(generation=0), limits)
    for generations in calls:
        engine.advance(generations, limits)
    assert engine.cells.generation == sum(calls)
    return engine


def seconds_for(*arguments, **options):
    return run(*arguments, **options)._clock()


@pytest.mark.parametrize("length", [0.1, 1, 30, 1000])
@pytest.mark.parametrize("lessons", [0.001, 0.05, 0.2, 0.5, 0.9, 2, math.inf])
@pytest.mark.parametrize("expense", [0.1, 0.8, 1.1, 1.3, 2, 4])
def test_a_machine_runs_near_the_speed_of_the_better_engine(expense, lessons, length):
    hashlife = {"expense": expense, "lessons": lessons * length}
    assert seconds_for(hashlife, [int(RUN * length)]) < 3 * length * min(1, expense, lessons)


@pytest.mark.parametrize("calls", [[RUN], LOOP], ids=["once", "loop"])
@pytest.mark.parametrize(("novelty", "most"), [(FRESH_SOUP, 1.2), (DEBRIS, 1.7)])
@pytest.mark.parametrize("expense", [2, 4, 30])
def test_chaos_loses_less_the_more_novel_it_is(expense, novelty, most, calls):
    assert seconds_for({"expense": expense, "novelty": novelty}, calls) < most


@pytest.mark.parametrize("guess", [PACE / 5, PACE * 3])
@pytest.mark.parametrize("expense", [0.1, 1.3, 2, 30])
def test_a_wrong_forecast_costs_little(expense, guess):
    assert seconds_for({"expense": expense, "novelty": DEBRIS}, guess=guess) < 3 * min(1, expense)


@pytest.mark.parametrize("expense", [0.1, 0.5, 0.9])
def test_hashlife_keeps_the_run_while_it_is_ahead(expense):
    assert seconds_for({"expense": expense}) < 1.1 * expense


@pytest.mark.parametrize("generations", [RUN, 10**40, 2**4000])
def test_a_regular_pattern_wastes_little(generations):
    assert seconds_for({"expense": 5, "lessons": 0.1}, [generations]) < 0.105


@pytest.mark.parametrize("hashlife", [{"lessons": 0.03}, {"novelty": FRESH_SOUP}])
def test_one_unlucky_timing_costs_little_more_than_itself(hashlife):
    hashlife = {"expense": 4, **hashlife}
    usual = seconds_for(hashlife)
    assert max(seconds_for(hashlife, unlucky_move=move) for move in range(30)) < usual + 0.2


@pytest.mark.parametrize("lead", [0.3, 1, 20])  # a jump is fast if a stopped one did its work
def test_a_jump_in_debt_risks_little_more_than_is_spare(lead):
    last = Outcome(generations=8192, seconds=8192 * PACE / lead, pace=PACE)
    history = History(spent=0.04, debt=0.03, last_jump=last)
    move = next_move(history, 100_000, Forecast(1e-4, PACE, 0.05), is_on_tiles=False)
    assert not move.is_on_tiles
    assert move.generations == last.generations
    assert move.seconds < 0.04


def test_a_clear_lead_counts_however_novel_the_squares_are(monkeypatch):
    monkeypatch.setitem(globals(), "PACE", 0.01)  # a vast pattern, such as many copies of a soup
    hashlife = {"expense": 0.05, "novelty": FRESH_SOUP}
    assert seconds_for(hashlife, [1000], guess=PACE) < 0.55


def test_a_short_run_on_a_crowded_pattern_never_tries_hashlife():
    hashlife, generations = {"expense": 5, "novelty": FRESH_SOUP}, RUN // 100
    assert not hasattr(run(hashlife, [generations], density=0.45).hashlife, "cells")
    assert hasattr(run(hashlife, [generations], density=0.05).hashlife, "cells")


def test_a_fresh_soup_costs_only_a_short_look():
    assert seconds_for({"expense": 5, "novelty": FRESH_SOUP}, [RUN // 100], density=0.35) < 0.0108


def test_a_long_run_looks_for_long_enough_to_tell_a_machine_from_a_soup():
    move = next_move(History(), RUN, Forecast(1e-4, PACE, 0.05), is_on_tiles=False)
    assert not move.is_on_tiles
    assert 0.002 < move.seconds < 0.005


def test_a_loop_on_a_small_gun_reaches_hashlife_within_a_few_milliseconds():
    hashlife, calls = {"expense": 5, "lessons": 3e-4}, [1000] * 30  # tiles alone take 0.045
    assert seconds_for(hashlife, calls, slowdown=lambda gone: 0.1 + gone / 10_000) < 0.004


def test_a_crowded_pattern_that_is_regular_still_reaches_hashlife():
    assert seconds_for({"expense": 0.01}, density=0.5) < 0.02


def test_a_tiny_pattern_is_worth_a_try_in_a_run_of_a_few_milliseconds(monkeypatch):
    monkeypatch.setitem(globals(), "PACE", 4e-8)  # a glider
    assert seconds_for({"expense": 2, "lessons": 2e-4}, [100_000], guess=PACE) < 1e-3


def test_a_loop_on_chaos_loses_under_two_fifths():
    assert seconds_for({"expense": 4, "novelty": DEBRIS}, [RUN // 1000] * 1000) < 1.4


def test_a_loop_of_very_short_calls_seldom_asks_the_policy():
    engine = run({"expense": 4, "novelty": FRESH_SOUP}, [20] * 1000, density=0.45)
    assert engine.tiles.forecasts < 50


def test_loops_of_short_steps_reach_the_right_engine():
    calls = [1000] * 10_000  # ten seconds on tiles
    assert seconds_for({"expense": 4, "lessons": 0.1}, calls) < 1.5


def test_a_pattern_that_settles_late_is_noticed():
    assert seconds_for({"expense": 10, "lessons": 0.05, "settled": 3 * RUN}, [1000 * RUN]) < 10


@pytest.mark.parametrize("at_first", [2, 5])  # a small soup's gliders keep many of its tiles awake
def test_a_soup_goes_back_to_hashlife_soon_after_it_settles(at_first):
    hashlife = {"expense": 20, "lessons": 0.005, "settled": 3000}
    seconds = seconds_for(hashlife, slowdown=lambda gone: at_first if gone < 3000 else 1)
    assert seconds < 0.003 * at_first + 0.025  # the first term is the tiles' time to get there


@pytest.mark.parametrize(("novelty", "is_tried_again"), [(0.6, True), (FRESH_SOUP, False)])
def test_growth_earns_another_try_unless_the_pattern_was_hopeless(novelty, is_tried_again):
    history = History(novelty=novelty).after_tiles(Outcome(500, 1e-3, PACE), times=1)
    history = history.after_tiles(Outcome(500, 3e-3, 3 * PACE), times=1)
    assert history.novelty == novelty
    history = history.after_tiles(Outcome(500, 5e-3, 5 * PACE), times=1)
    move = next_move(history, 2000, Forecast(1e-4, 5 * PACE, 0), is_on_tiles=True)
    assert move.is_on_tiles != is_tried_again


def test_a_soup_that_levels_off_early_is_noticed_early():
    hashlife = {"expense": 5, "lessons": 0.005, "settled": 200}  # tiles alone take 0.09
    assert seconds_for(hashlife, [8000], slowdown=lambda gone: 50 if gone < 200 else 10) < 0.04


def test_a_soup_stays_on_tiles_while_it_is_still_dying_down():
    hashlife = {"expense": 100, "novelty": FRESH_SOUP}
    engine = run(hashlife, [5000], density=0.5, slowdown=lambda gone: 50 * 0.999**gone)
    assert engine.hashlife.longest_silence < 0.002  # which is its first try alone


@pytest.mark.parametrize("calls", [[100] * 50, [300] * 17], ids=["100", "300"])
def test_a_loop_of_short_calls_stakes_nothing_on_what_a_fresh_soup_cost(calls):
    hashlife = {"expense": 5, "novelty": DEBRIS}
    tiles = {"density": DEBRIS, "slowdown": lambda gone: 2 + 12 * 0.999**gone}
    assert seconds_for(hashlife, calls, **tiles) < 0.024  # tiles alone take 0.023


@pytest.mark.parametrize("fits", [True, False])
def test_a_long_run_shows_its_progress(fits):
    engine = run({"expense": 0.1}, [1000 * RUN], fits=fits)
    assert engine.hashlife.longest_silence < 0.8 * engine._clock()


def test_a_try_of_the_whole_run_goes_on_while_no_square_is_new():
    engine = run({"expense": 4, "lessons": 0.7, "novelty": 0}, [10 * RUN])
    assert engine.hashlife.longest_silence == pytest.approx(0.7)


def test_hashlife_goes_on_when_the_tiles_have_no_room():
    assert 3 < seconds_for({"expense": 10}, room=RUN // 2) < 7


def test_the_tiles_go_on_when_hashlife_has_no_room():
    assert seconds_for({"expense": 0.1, "room": 1000}) < 1.1


def test_neither_engine_has_room():
    with pytest.raises(MemoryError):
        run({"expense": 2, "room": 1000}, room=RUN // 2)
