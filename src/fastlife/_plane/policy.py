"""Which engine `engine="auto"` runs next, and how far, as a pure function of the run so far.

Tiles must step every changing square in every generation. HashLife starts a few times slower than
they are, and becomes almost free once the pattern repeats what it has seen. We cannot predict when
that will be, so we let HashLife try, and keep an account:

- HashLife goes in strides that grow. Each is compared with a forecast of what tiles would have
  taken. A slower stride adds the difference to HashLife's debt, and a faster one pays debt off.
- While HashLife is the faster, it keeps the run.
- While it is the slower, its debt must stay within an allowance. That is large if much of the run
  is left to gain on, and if HashLife's novelty is low, which means that it meets few new squares.
- Otherwise the tiles take over. The allowance also grows with the time spent, so HashLife gets
  another try now and then, which finds chaos that has died down.

Time decides only which engine runs: the cells are the same. tools/replay.py judges a change to
this file on recordings of both engines, and is how the constants were chosen.
"""

import math
from typing import NamedTuple, Self

# When HashLife knows every square, its allowance is these shares of the time that tiles would need
# for the rest of the call, and of the time spent. The second matters most in a loop of short calls.
_FUTURE_SHARE, _PAST_SHARE = 0.8, 0.4
# Both fall to nothing at this novelty. Fresh soups reach it, and machines stay under.
_HOPELESS_NOVELTY = 0.65
# Whatever the novelty, it is allowed this share of the time spent. A new try may also count the
# future, up to so many times that time.
_RETRY_SHARE, _RETRY_HORIZON = 0.05, 3
# Chaos may die down and become cheap, so the future counts for at most this and the time spent.
_FORESEEABLE_SECONDS = 2.0
_SHORTEST_TRY = 3e-3  # seconds of allowance; in less, HashLife learns nothing worth the move
# Seconds a generation. A soup this large shows itself at once, but a small machine looks novel too.
_LARGE_PACE = 1e-5
# If tiles would take longer than this, HashLife starts by trying the whole run as one stride.
_LONG_FUTURE_SECONDS = 0.25
_FIRST_STRIDE = 64  # generations; the pattern may explode in more, and fewer would reuse nothing
# A first stride may finish if it is so many times as fast as tiles, however novel it is. Many
# copies of one soup are like that.
_CLEAR_LEAD = 16
_STRIDE_GROWTH = 4  # slower growth would step the top of the tree more often
# Under this novelty, a slow stride's time went on the top of the tree, so strides grow faster.
_FAMILIAR_NOVELTY = 0.02
_LONG_STRIDE_SECONDS = 0.2  # longer strides only double, since they hide the run's progress
_OVERRUN = 8  # a stride is stopped once it has taken so many times as long as expected
# Tiles run for this long and this share of the time spent, before the choice is made again.
_SLICE_SECONDS, _SLICE_SHARE = 3e-4, 1 / 4
# If tiles take over this many times as long as expected, the system probably held them up.
_GREATEST_SURPRISE = 2
LONG_RUN = 1 << 60  # generations: more than tiles can ever do, and still a float


class Forecast(NamedTuple):
    """What tiles would take over some cells, in seconds."""

    moving: float  # to move the cells to tiles, or away from them
    pace: float  # for each generation


class Move(NamedTuple):
    """Run one engine for so many generations, but stop it after so many seconds."""

    is_on_tiles: bool
    generations: int
    seconds: float


class Outcome(NamedTuple):
    generations: int  # 0 if HashLife ran out of time
    seconds: float
    forecast_seconds: float  # for tiles over the same generations


class History(NamedTuple):
    """All that the policy remembers. It covers every call so far, and times are in seconds."""

    spent: float = 0
    debt: float = 0
    # These are totals, so that one unlucky timing has little weight. They start as if they agreed.
    tiles_seconds: float = _SLICE_SECONDS
    tiles_forecast_seconds: float = _SLICE_SECONDS
    last_stride: Outcome | None = None  # if HashLife made the last move, and finished it
    novelty: float = 0  # HashLife's new leaves for each new node, which is high if little repeats
    forecast: Forecast | None = None  # of a recent call on HashLife
    forecast_at: float = 0  # `spent`, when it was made

    @property
    def correction(self) -> float:
        """What forecasts must be multiplied by, on this machine and for this pattern."""
        return self.tiles_seconds / self.tiles_forecast_seconds

    @property
    def recent_forecast(self) -> Forecast | None:
        """Surveying a tree takes as long as a short stride, so a loop of those does it seldom."""
        is_recent = self.last_stride and self.spent < self.forecast_at + _SLICE_SECONDS
        return self.forecast if is_recent else None

    def with_forecast(self, forecast: Forecast | None) -> Self:
        """Only one that HashLife's next call could reuse is worth keeping."""
        return (
            self._replace(forecast=forecast, forecast_at=self.spent) if self.last_stride else self
        )

    def after_waste(self, seconds: float) -> Self:
        """Charge HashLife for a change of engines, or for running out of memory."""
        return self._replace(spent=self.spent + seconds, debt=self.debt + seconds, last_stride=None)

    def after_tiles(self, outcome: Outcome) -> Self:
        history = self._replace(spent=self.spent + outcome.seconds, last_stride=None)
        if outcome.seconds < _SLICE_SECONDS / 2:  # which was mostly Python
            return history
        believable = _GREATEST_SURPRISE * self.correction * outcome.forecast_seconds
        return history._replace(
            tiles_seconds=self.tiles_seconds + min(outcome.seconds, believable),
            tiles_forecast_seconds=self.tiles_forecast_seconds + outcome.forecast_seconds,
        )

    def after_hashlife(self, outcome: Outcome, novelty: float) -> Self:
        """Gains are not saved up, so a pattern that turns chaotic is soon handed to the tiles."""
        loss = outcome.seconds - outcome.forecast_seconds * self.correction
        return self._replace(
            spent=self.spent + outcome.seconds,
            debt=max(0, self.debt + loss),
            last_stride=outcome if outcome.generations else None,
            novelty=novelty,
        )


def next_move(history: History, left: int, forecast: Forecast | None, is_on_tiles: bool) -> Move:
    """`left` is the generations to go. There is no forecast if tiles cannot hold the cells."""
    if not forecast:
        return _move_without_tiles(history, left)
    pace = forecast.pace * history.correction
    future = min(left, LONG_RUN) * pace + (0 if is_on_tiles else forecast.moving)
    foreseeable = min(future, _FORESEEABLE_SECONDS + history.spent)
    promise = max(0, 1 - history.novelty / _HOPELESS_NOVELTY)
    at_stake = _FUTURE_SHARE * foreseeable + _PAST_SHARE * history.spent
    spare = promise * at_stake + _RETRY_SHARE * history.spent - history.debt

    on_tiles = Move(True, left, _SLICE_SECONDS + _SLICE_SHARE * history.spent)
    if history.last_stride and not is_on_tiles:
        return _next_stride(history, history.last_stride, left, spare) or on_tiles

    stride = _stride(_FIRST_STRIDE, 1, left)
    grace = stride * pace / _CLEAR_LEAD
    if is_on_tiles:  # pay for moving there and back, and last as long as earlier tries lost
        needed = _SHORTEST_TRY + 2 * forecast.moving + history.debt
        # The novelty is out of date, so look again sooner if there is much to gain.
        spare += _RETRY_SHARE * min(foreseeable, _RETRY_HORIZON * history.spent)
    else:  # a try that has begun may use up what is spare
        needed = -grace if history.debt else _SHORTEST_TRY
    if not pace or spare < needed:
        return on_tiles

    # A stride that is stopped can go on from where it was, so stop it to look at the novelty.
    is_early_look = pace > _LARGE_PACE and not history.debt
    seconds = _SLICE_SECONDS if is_early_look else (_SHORTEST_TRY + history.debt) / 2
    if future > _LONG_FUTURE_SECONDS and history.debt < promise * spare:
        return Move(False, left, seconds)  # HashLife's fastest way, but it shows no progress
    return Move(False, stride, seconds + grace)


def _next_stride(history: History, last: Outcome, left: int, spare: float) -> Move | None:
    """Return None if another stride as long as the last is likely to lose too much."""
    lead = last.forecast_seconds * history.correction / last.seconds
    # While there is debt, a great lead may only be the work of a stride that was stopped.
    growth = max(_STRIDE_GROWTH, 0 if history.debt else math.sqrt(lead))
    if history.novelty < _FAMILIAR_NOVELTY and last.seconds > _SHORTEST_TRY:
        growth *= _STRIDE_GROWTH
    if lead < 1:
        growth = min(growth, spare / (last.seconds * (1 - lead)))
        # HashLife may be learning. A first stride shows little, since all of the cells were new.
        least_growth = 0 if last.generations <= _FIRST_STRIDE else 1 / 2
        if growth <= least_growth * (min(left, last.generations) / last.generations):
            return None
    growth = min(growth, _most_growth(last))
    seconds = _OVERRUN * max(1, growth) * last.seconds + max(spare, _SHORTEST_TRY)
    return Move(False, _stride(last.generations, growth, left), seconds)


def _move_without_tiles(history: History, left: int) -> Move:
    """There is nothing to choose, but a long run still goes in strides, to show its progress."""
    if last := history.last_stride:
        return Move(False, _stride(last.generations, _most_growth(last), left), math.inf)
    if history.debt:  # it has already had its chance to go all the way
        return Move(False, 1, math.inf)
    return Move(False, left, _LONG_STRIDE_SECONDS)


def _most_growth(last: Outcome) -> float:
    return max(2, _LONG_STRIDE_SECONDS / last.seconds)


def _stride(generations: int, growth: float, left: int) -> int:
    """Multiply, and round down to a power of two, which reuses the most of earlier strides."""
    stride = 1 << (generations.bit_length() - 1 + int(math.log2(max(1, growth))))
    return stride if 2 * left >= 3 * stride else left  # which leaves no short stride at the end
