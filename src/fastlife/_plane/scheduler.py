"""The choice between a steady engine and one that learns, by how the run is going.

The learner is dear at first and may be nearly free later, and nothing tells when. So it has a
budget to lose: a fixed share of what the whole run would take on the steady engine. It tries the
whole run at once, and then strides that double. A stride's worth is what the steady engine would
have taken over it, and only time beyond that is lost. The learner gives way when it cannot afford
its next stride, or finds that nothing repeats. It has another turn once the budget is well above
what it has lost.

A wrong guess therefore costs that share and at most one stride, which is cut off. Time decides only
which engine runs: results are the same.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from fastlife._cells.protocol import Cells
from fastlife._plane.engine import Engine, Forecast, LearningEngine, Limits, SteadyEngine

# These were chosen on a collection of 139 files, whose mean time changes little around them.
_LOSS_SHARE = 0.27
_DESCENT_SHARE = 0.6  # of the budget, for trying the whole run as one stride, the cheapest way
_GLANCE_SHARE = 0.1  # of the budget, after which that stops if nothing has repeated
_FIRST_STRIDE_SHARE = 0.2  # of the budget, as the first stride's worth
_LEARNING = 0.88  # the next stride is hoped to cost this much of the last, for each generation
_GRACE = 1.5  # a stride may take this many times its worth, and the budget too
_HOPELESS = 8  # times its worth: such a stride is cut off whatever the budget
_FAR_AHEAD = 0.3  # of its worth: a turn that takes less may do more than double its strides
_RETURN = 1.5  # times what was lost: the budget at which the learner has another turn
_PROBE_SHARE = 0.1  # of the time at stake, for timing the steady engine while the learner runs
_PATIENCE = 4  # a probe, or a turn after a hopeless one, waits for the time so far to grow so much

_SHORTEST_TRIAL = 1.5e-3  # seconds; less would go on moving the cells there and back
_SHORTEST_TIMING = 4e-4  # seconds; less would measure Python
_HICCUP = 3e-3  # seconds, which any stride may lose to the system, as when memory is first touched
_HEAD_START = 0.5  # seconds; the budget never exceeds this and the time so far, as a run may settle
_WARMING_GENERATIONS = 8  # enough for settled parts to fall asleep
_SLICE = 0.04  # seconds between returns to Python, where Ctrl-C is seen
_FEW = 5  # generations: too few for the learner to gain on
_LONG_STRIDE = 0.2  # seconds; strides only double from here, so that progress can be seen
_LONG_RUN = 1 << 60  # generations: more than the steady engine can ever do, and still a float
_INSTANT = 1e-9  # seconds, added to what is divided by
_NEVER = Forecast(math.inf, math.inf)


@dataclass
class _Turn:
    """The learner's strides since it last took over."""

    stride: int  # the next
    generations: int = 0
    seconds: float = 0.0
    worth: float = 0.0
    last_expense: float = 0.0  # the last stride's time over its worth
    growth: float = 1.0  # of the steady engine's pace, over that stride

    @property
    def expense(self) -> float:
        return self.seconds / (self.worth + _INSTANT)

    def lengthen(self, factor: float) -> None:
        """Strides that end at powers of two reuse the most of those before them."""
        self.stride = _power_of_two(self.generations) * _power_of_two(factor)


class Scheduler:
    """With no steady engine there is nothing to choose."""

    def __init__(
        self,
        cells: Cells,
        learner: LearningEngine,
        steady: SteadyEngine | None,
        clock: Callable[[], float],
    ) -> None:
        self._first = [cells]  # until an engine has them
        self.current: Engine | None = None
        self.learner, self.steady, self._clock = learner, steady, clock
        self._spent = self._spent_before_call = self._lost = 0.0  # seconds
        self._next_turn = self._next_probe = 0.0  # values of `_spent`
        self._pace = 0.0  # the steady engine's seconds a generation, when it was last timed
        self._correction = 1.0  # what its forecast had to be multiplied by, to give that
        self._turn: _Turn | None = None
        self._was_baffled = False

    @property
    def cells(self) -> Cells:
        """Another thread may ask for these at any moment, to watch their generation."""
        first, current = self._first, self.current
        return current.cells if current else first[0]

    def switch_to(self, engine: Engine, limits: Limits) -> None:
        if engine is not self.current:
            engine.load(self.cells, limits)
            self._adopt(engine)

    def _adopt(self, engine: Engine) -> None:
        self.current = engine
        self._first = []
        if engine is self.steady:
            self._turn = None
        elif self.steady:
            self.steady.unload()

    def advance_on(self, engine: Engine, generations: int, limits: Limits) -> None:
        self.switch_to(engine, limits)
        goal = engine.cells.generation + generations
        seconds = _SLICE if engine is self.steady else math.inf
        while left := goal - engine.cells.generation:
            engine.advance(left, seconds, limits)

    def advance(self, generations: int, limits: Limits) -> None:
        steady, goal = self.steady, self.cells.generation + generations
        if not steady:
            return self.advance_on(self.learner, generations, limits)
        if generations < _FEW and self.current is steady:
            try:  # noqa: SIM105 - suppress() would add a third to the call
                steady.advance(generations, math.inf, limits)
            except MemoryError:
                pass  # the long way knows what to do about that
        steady_fits, self._spent_before_call = True, self._spent
        while left := goal - self.cells.generation:
            began = self._clock()
            forecast = steady.forecast(self.cells, limits) if steady_fits else _NEVER
            if forecast.pace == math.inf:
                self._stride_unrivalled(left, limits)
            elif not (self._is_due(left, forecast) and self._try(steady, left, forecast, limits)):
                try:
                    if self.current is not steady:  # its first slices are slow, and must not count
                        self._next_turn = max(
                            self._next_turn, _RETURN * (self._spent + self._clock() - began)
                        )
                        self.switch_to(steady, limits)
                    self._time(
                        steady, left, min(_SLICE, _SHORTEST_TIMING + self._spent / 4), limits
                    )
                except MemoryError:
                    steady_fits = False
            self._spent += self._clock() - began

    def _budget(self, left: int, pace: float) -> float:
        """Return all that the learner may have lost by now."""
        whole_run = self._spent + min(left, _LONG_RUN) * pace
        if self._was_baffled:  # chaos dies down, so the time ahead may be far less than it seems
            return _LOSS_SHARE * self._spent
        return min(_LOSS_SHARE * whole_run, _HEAD_START + self._spent)

    def _is_due(self, left: int, forecast: Forecast) -> bool:
        if self._turn:
            return True
        if self.current is self.steady:
            pace, cost = self._pace * bool(forecast.pace), _SHORTEST_TRIAL + 2 * forecast.loading
        else:  # staying away also saves loading
            pace, cost = forecast.pace * self._correction, _SHORTEST_TRIAL - forecast.loading
        can_afford = self._budget(left, pace) >= _RETURN * self._lost + cost
        can_gain = min(left, _LONG_RUN) * pace + self._spent_before_call > cost
        return bool(pace) and can_afford and can_gain and self._spent >= self._next_turn

    def _time(self, steady: Engine, generations: int, seconds: float, limits: Limits) -> None:
        began, before = self._clock(), steady.cells.generation
        steady.advance(generations, seconds, limits)
        done = min(steady.cells.generation - before, _LONG_RUN)
        self._pace = (self._clock() - began + _INSTANT) / done

    def _try(self, steady: SteadyEngine, left: int, forecast: Forecast, limits: Limits) -> bool:
        """Go a stride on the learner, or return False because the steady engine would do better."""
        began, worth = self._clock(), 0.0
        with suppress(MemoryError):
            if self.current is steady:
                self.learner.load(self.cells, limits)
                forecast = steady.forecast(self.learner.cells, limits)
                self._calibrate(forecast)
            else:
                self.switch_to(self.learner, limits)
                self._probe(steady, left, forecast, limits)
            worth = self._stride(steady, left, forecast, limits) if forecast.pace < math.inf else 0
        # Old winnings count for little, so that a pattern that turns chaotic is noticed.
        took = self._clock() - began
        self._lost = max(self._lost + took - worth, -_LOSS_SHARE * (self._spent + took))
        return bool(worth)

    def _calibrate(self, forecast: Forecast) -> None:
        if forecast.pace < math.inf:
            self._correction, self._next_probe = self._pace / forecast.pace, _PATIENCE * self._spent

    def _probe(self, steady: SteadyEngine, left: int, forecast: Forecast, limits: Limits) -> None:
        """Time the steady engine on a copy, if that costs little beside the next stride."""
        if not self._turn or self._spent < self._next_probe:
            return
        stride_worth = min(self._turn.stride, left, _LONG_RUN) * forecast.pace * self._correction
        at_stake = self._spent + stride_worth * self._turn.last_expense
        if _SHORTEST_TIMING + forecast.loading < _PROBE_SHARE * at_stake:
            try:
                steady.load(self.learner.cells, limits)
                steady.advance(_WARMING_GENERATIONS, _SLICE, limits)
                self._time(steady, _LONG_RUN, _SHORTEST_TIMING / 3, limits)
            finally:
                steady.unload()
            self._calibrate(forecast)

    def _stride(self, steady: SteadyEngine, left: int, forecast: Forecast, limits: Limits) -> float:
        """Return the worth of the learner's next stride, or 0 if it does not take it."""
        pace, turn = forecast.pace * self._correction, self._turn
        spare = max(self._budget(left, pace) - self._lost, forecast.loading)
        if not turn:
            turn, began = _Turn(_power_of_two(spare * _FIRST_STRIDE_SHARE / pace)), self._clock()
            for share in (_GLANCE_SHARE, _DESCENT_SHARE - _GLANCE_SHARE) * (turn.stride < left):
                if self._go(left, spare * share, limits):
                    return min(left, _LONG_RUN) * pace
                if self.learner.is_baffled:
                    self._was_baffled = True
                    self._next_turn = _PATIENCE * (self._spent + self._clock() - began)
                    return 0.0
            turn.seconds = self._clock() - began
            spare = max(spare - turn.seconds, forecast.loading)
        stride = left if left < 2 * turn.stride else turn.stride
        worth = min(stride, _LONG_RUN) * pace * turn.growth
        # A loss is the price of what may be learnt, which is of no use once the run is over. A loop
        # of calls is taken to go on for as long again.
        future = min(left, _LONG_RUN) * pace + self._spent_before_call
        useful = 1 - min(stride, _LONG_RUN) * pace / future
        if (turn.last_expense * _LEARNING - 1) * worth > spare * useful + forecast.loading:
            return 0.0

        began, hopeless = self._clock(), _HOPELESS * worth + forecast.loading + _HICCUP
        has_gone = self._go(stride, min(_GRACE * worth + spare, hopeless), limits)
        took = self._clock() - began + _INSTANT
        if not has_gone:
            if took >= hopeless or self.learner.is_baffled:
                self._next_turn = _PATIENCE * (self._spent + took)
            return 0.0
        if stride < left:
            later = steady.forecast(self.cells, limits).pace * self._correction
            turn.growth = max(1, later / pace) if later < math.inf else 1
            worth = min(stride, _LONG_RUN) * pace * (1 + turn.growth) / 2
        turn.generations += stride
        turn.seconds, turn.worth = turn.seconds + took, turn.worth + worth
        turn.last_expense, self._turn = took / worth, turn
        lead = 1 / max(turn.expense, turn.last_expense)
        turn.lengthen(min(2 * lead, _LONG_STRIDE / took) if lead * _FAR_AHEAD > 1 else 1)
        return worth

    def _stride_unrivalled(self, left: int, limits: Limits) -> None:
        """There is nothing to choose, but strides still let progress be seen."""
        self.switch_to(self.learner, limits)
        if not self._turn:
            self._turn = _Turn(1)
            if self._go(left, _HEAD_START, limits):
                return
        began, stride = self._clock(), min(self._turn.stride, left)
        self._go(stride, math.inf, limits)
        self._turn.generations += stride
        self._turn.lengthen(_LONG_STRIDE / (self._clock() - began + _INSTANT))

    def _go(self, generations: int, seconds: float, limits: Limits) -> bool:
        before = self.learner.cells.generation
        self.learner.advance(generations, seconds, limits)
        if self.learner.cells.generation == before:
            return False
        self._adopt(self.learner)
        return True


def _power_of_two(most: float) -> int:
    return 1 << (int(most).bit_length() - 1) if most >= 1 else 1
