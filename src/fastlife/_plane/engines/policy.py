"""Which engine `engine="auto"` runs next, and how far, as a pure function of the run so far.

Tiles must step every changing square in every generation. HashLife starts a few times slower than
they are, and becomes almost free once the pattern repeats what it has seen. We cannot predict when
that will be, so we let HashLife try, and keep an account:

- HashLife goes in jumps that grow. Each is compared with a forecast of what tiles would have
  taken. A slower jump adds the difference to HashLife's debt, and a faster one pays debt off.
- While HashLife is the faster, it keeps the run.
- While it is the slower, its debt must stay within an allowance. That is a share of what the whole
  run would take on tiles, earlier calls included, since a caller in a loop is likely to go on. The
  share is large if HashLife's novelty is low, which means that it meets few new squares. Until
  HashLife has run, the density of the cells stands in for that, since soups are crowded.
- Otherwise the tiles take over. If their work falls and then levels off, the chaos has settled, so
  its novelty is forgotten and HashLife tries again. The allowance also grows with the time spent,
  so HashLife gets another try now and then in any case.

Time decides only which engine runs: the cells are the same. tools/replay.py judges a change to
this file on recordings of both engines, and is how the constants were chosen.
"""

import math
from typing import NamedTuple, Self

# If HashLife knew every square, its allowance would be this share of the run's time on tiles.
# With less, it is stopped just before it learns some machines. With more, chaos loses more.
_STAKE = 0.35
# At this novelty that share has fallen to nothing. Fresh soups reach it, but no machine does.
_HOPELESS_NOVELTY = 0.65
# A soup has settled once the tiles' pace is under the first share of its highest, and has stopped
# falling, which means over the second share of its recent average.
_DIED_DOWN, _STEADY = 0.6, 0.9
_RETRY_SHARE = 0.05  # of the time spent, which HashLife is allowed whatever its novelty
_FORESEEABLE_SECONDS = 2.0  # chaos may die down and become cheap, so a longer forecast is doubtful
_SHORTEST_TRY = 3e-3  # seconds of allowance; in less, HashLife learns nothing worth the move
_LESSON_GENERATIONS = 2048  # but it learns a tiny pattern in the time that tiles take for these
_WHOLE_RUN_SHARE = 0.1  # of the tiles' time to come, for trying the whole run in one jump
_FIRST_JUMP = 64  # generations; the pattern may explode in more, and fewer would reuse nothing
# In a loop of calls under this many generations, HashLife cannot leap far over a soup that is dying
# down. So the earlier calls count only for what they would cost tiles now.
_SHORT_CALL = 256
_JUMP_GROWTH = 4  # slower growth would step the top of the tree more often
_LEARNING_LOSS = 2  # times the tiles' time, which HashLife often loses while it learns a pattern
_LONG_SECONDS = 0.2  # about how long someone who watches the generation waits for it to move
_LONGEST_SILENCE = 1.0  # seconds; after that, a run that shows no progress seems to have hung
_SHORTEST_MOVE = 3e-4  # seconds on tiles; a shorter move would spend most of its time in Python
_TILES_MOVE_SHARE = 0.25  # of the time spent; in a longer move, a pattern could grow unnoticed
# If tiles take over this many times as long as expected, the system probably held them up.
_GREATEST_SURPRISE = 2
_LONG_RUN = 1 << 60  # generations: more than tiles can ever do, and still a float


class Forecast(NamedTuple):
    """What tiles would take over some cells, in seconds, and how crowded those are."""

    moving: float  # to move the cells to tiles, or away from them
    pace: float  # for each generation
    density: float  # the share of live cells, where there are any


class Move(NamedTuple):
    """Run one engine for so many generations, but stop it after so many seconds."""

    is_on_tiles: bool
    generations: int
    seconds: float


class Outcome(NamedTuple):
    generations: int  # 0 if HashLife ran out of time
    seconds: float
    pace: float  # that was forecast for tiles over the same generations

    @property
    def forecast_seconds(self) -> float:
        return min(self.generations, _LONG_RUN) * self.pace


class History(NamedTuple):
    """All that the policy remembers. It covers every call so far, and times are in seconds."""

    spent: float = 0
    debt: float = 0
    # These are totals, so that one unlucky timing has little weight. They start as if they agreed.
    tiles_seconds: float = _SHORTEST_MOVE
    tiles_forecast_seconds: float = _SHORTEST_MOVE
    last_jump: Outcome | None = None  # if HashLife made the last move, and finished it
    novelty: float = 0  # HashLife's new leaves for each new node, which is high if little repeats
    busiest_pace: float = 0  # the highest forecast for a move on tiles, since HashLife last ran
    recent_pace: float = 0  # the average of those forecasts, over about one long move
    cheapening: float = 1  # the last pace of tiles, as a share of `busiest_pace`
    forecast: Forecast | None = None  # of a recent call on HashLife
    forecast_at: float = 0  # `spent`, when it was made

    @property
    def correction(self) -> float:
        """What forecasts must be multiplied by, on this machine and for this pattern."""
        return self.tiles_seconds / self.tiles_forecast_seconds

    @property
    def recent_forecast(self) -> Forecast | None:
        """Surveying a tree takes as long as a short jump, so a loop of those does it seldom."""
        is_recent = self.last_jump and self.spent < self.forecast_at + _SHORTEST_MOVE
        return self.forecast if is_recent else None

    @property
    def promise(self) -> float:
        """From 1 if HashLife knows every square, to 0 if it is hopeless.

        It falls slowly at first, since even a machine is fairly novel until HashLife has met it.
        """
        return max(0, 1 - (self.novelty / _HOPELESS_NOVELTY) ** 2)

    def spare(self, left: int, future: float) -> float:
        """Return HashLife's allowance less its debt. Tiles would need `future` seconds more."""
        past = (self.spent - self.debt) * (self.cheapening if left < _SHORT_CALL else 1)
        whole_run = past + min(future, _FORESEEABLE_SECONDS + self.spent)
        return _STAKE * self.promise * whole_run + _RETRY_SHARE * self.spent - self.debt

    def with_forecast(self, forecast: Forecast | None) -> Self:
        if forecast and not self.spent:
            return self._replace(novelty=forecast.density)
        # Only a forecast that HashLife's next call could reuse is worth keeping.
        return self._replace(forecast=forecast, forecast_at=self.spent) if self.last_jump else self

    def after_waste(self, seconds: float) -> Self:
        """Charge HashLife for a change of engines, or for running out of memory."""
        return self._replace(spent=self.spent + seconds, debt=self.debt + seconds, last_jump=None)

    def after_tiles(self, outcome: Outcome, times: int) -> Self:
        """Count the move so many times, if later calls will repeat it without being timed."""
        seconds = times * outcome.seconds
        weight = min(1, seconds / (_SHORTEST_MOVE + _TILES_MOVE_SHARE * self.spent))
        has_settled = _STEADY * self.recent_pace < outcome.pace < _DIED_DOWN * self.busiest_pace
        busiest = max(outcome.pace, self.busiest_pace)
        history = self._replace(
            spent=self.spent + seconds,
            last_jump=None,
            busiest_pace=busiest,
            cheapening=outcome.pace / busiest if busiest else 1,
            recent_pace=self.recent_pace + weight * (outcome.pace - self.recent_pace),
            novelty=0 if has_settled else self.novelty,
        )
        if outcome.seconds < _SHORTEST_MOVE / 2:  # too short to say how fast the tiles are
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
            last_jump=outcome if outcome.generations else None,
            novelty=novelty,
            busiest_pace=0,
        )


def next_move(history: History, left: int, forecast: Forecast | None, is_on_tiles: bool) -> Move:
    """`left` is the generations to go. There is no forecast if tiles cannot hold the cells."""
    if not forecast:
        return _move_without_tiles(history, left)
    forecast = forecast._replace(pace=forecast.pace * history.correction)
    future = min(left, _LONG_RUN) * forecast.pace + (0 if is_on_tiles else forecast.moving)
    if history.last_jump and not is_on_tiles:
        move = _next_jump(history, history.last_jump, left, history.spare(left, future))
    else:
        move = _first_jump(history, left, forecast, future, is_on_tiles)
    return move or Move(True, left, _SHORTEST_MOVE + _TILES_MOVE_SHARE * history.spent)


def _first_jump(
    history: History, left: int, forecast: Forecast, future: float, is_on_tiles: bool
) -> Move | None:
    """Start a try, or go on with a jump that was stopped. Return None if it is not worth it."""
    jump, spare = _jump(_FIRST_JUMP, 1, left), history.spare(left, future)
    # A vast pattern's first jump may be novel and still far faster than tiles.
    grace = _RETRY_SHARE * jump * forecast.pace
    lesson = min(_SHORTEST_TRY, _SHORTEST_MOVE + _LESSON_GENERATIONS * forecast.pace)
    if is_on_tiles:  # pay for moving there and back, and go well beyond the earlier tries
        needed = lesson + 2 * forecast.moving + history.debt / 2
    else:  # a try that has begun may use up what is spare
        needed = 0 if history.debt else lesson
    if not forecast.pace or spare + grace < needed:
        return None
    seconds = (_SHORTEST_TRY + history.debt) / 2  # then look at the novelty, and perhaps go on
    # The whole run in one jump is HashLife's fastest way, but it shows no progress, and most of
    # its work is lost if it is given up. So it gets only a part of the allowance.
    patience = min(_WHOLE_RUN_SHARE * future, spare + history.debt, _LONGEST_SILENCE)
    if history.debt < history.promise * patience:
        return Move(False, left, seconds)
    return Move(False, jump, seconds + grace)


def _next_jump(history: History, last: Outcome, left: int, spare: float) -> Move | None:
    """Return None if HashLife is the slower, and has nothing to spare."""
    on_tiles = last.forecast_seconds * history.correction
    if not history.debt:  # the next jump may take as long as tiles would have over the last
        growth = min(max(_JUMP_GROWTH, on_tiles / last.seconds), _most_growth(last))
        seconds = _JUMP_GROWTH * growth * last.seconds
    elif spare > 0 or last.seconds <= on_tiles:
        # A fast jump may only be the work of one that was stopped, so the next could still lose.
        risk = max(last.seconds - on_tiles, _LEARNING_LOSS * on_tiles)
        growth = max(1, min(_JUMP_GROWTH, spare / risk, _most_growth(last)))
        seconds = growth * max(last.seconds, _LEARNING_LOSS * on_tiles)
    else:
        return None
    return Move(False, _jump(last.generations, growth, left), seconds + max(spare, _SHORTEST_TRY))


def _move_without_tiles(history: History, left: int) -> Move:
    """There is nothing to choose, but a long run still goes in jumps, to show its progress."""
    if last := history.last_jump:
        return Move(False, _jump(last.generations, _most_growth(last), left), math.inf)
    if history.debt:  # it has already had its chance to go all the way
        return Move(False, 1, math.inf)
    return Move(False, left, _LONG_SECONDS)


def _most_growth(last: Outcome) -> float:
    return max(2, _LONG_SECONDS / last.seconds)


def _jump(generations: int, growth: float, left: int) -> int:
    """Multiply, and round down to a power of two, which reuses the most of earlier jumps."""
    jump = 1 << (generations.bit_length() - 1 + int(math.log2(growth)))
    return jump if 2 * left >= 3 * jump else left  # which leaves no short jump at the end
