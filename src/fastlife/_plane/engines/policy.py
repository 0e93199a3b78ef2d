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
- Otherwise the tiles take over. If their work falls, and then levels off or has had long enough,
  the chaos has settled, so its novelty is forgotten and HashLife tries again. The same goes for a
  pattern that has grown several times over, unless it was hopeless. The allowance also grows with
  the time spent, so HashLife gets another try now and then in any case.

Time decides only which engine runs: the cells are the same. tools/replay.py judges a change to
this file on recordings of both engines. Those leave out what a change of engines really costs, so
the constants for runs of a few milliseconds were chosen on real runs.
"""

import math
from typing import NamedTuple, Self

# If HashLife knew every square, its allowance would be this share of the run's time on tiles.
# With less, it is stopped just before it learns some machines. With more, chaos loses more.
_STAKE = 0.35
# At this novelty that share has fallen to nothing. Fresh soups reach it, but no machine does.
_HOPELESS_NOVELTY = 0.65
_DIED_DOWN = 0.6  # a soup's pace on tiles falls well below this share of its highest
_STEADY = 0.9  # the pace has levelled off if it keeps this share while the generations double
_SETTLING_GENERATIONS = 8192  # after so many, little of a soup is still busy, whatever its size
_GROWN = 4  # times the pace at which HashLife met a pattern; by then it is mostly new cells
_RETRY_SHARE = 0.05  # of the time spent, which HashLife is allowed whatever its novelty
_FORESEEABLE_SECONDS = 2.0  # chaos may die down and become cheap, so a longer forecast is doubtful
_SHORTEST_TRY = 3e-3  # seconds of allowance; in less, HashLife learns nothing worth the move
# But it learns a small pattern in the time that tiles take for the first number of generations,
# plus the second times its novelty.
_LESSON_GENERATIONS, _NOVEL_LESSON_GENERATIONS = 384, 4096
_FIRST_LOOK = 4e-4  # seconds, which are enough to show that a soup is novel, or to learn a gun
# A long run can afford a longer look, of this share of the tiles' time to come. A machine that is
# stopped too soon seems hopeless, and then waits a long time for its next try.
_LOOK_SHARE = 0.005
_WHOLE_RUN_SHARE = 0.1  # of the tiles' time to come, for trying the whole run in one jump
_FIRST_JUMP = 64  # generations; the pattern may explode in more, and fewer would reuse nothing
# In a loop of calls under this many generations, HashLife gains little even on a settled soup.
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


class Stint(NamedTuple):
    """How the forecasts of the tiles' pace have gone, since HashLife last ran."""

    generations: int = 0
    first_pace: float = 0
    highest_pace: float = 0
    checkpoint: int = 0  # `generations`, when they last doubled
    checkpoint_pace: float = math.inf
    has_settled: bool = False

    def after(self, generations: int, pace: float) -> "Stint":
        total, highest = self.generations + generations, max(pace, self.highest_pace)
        has_doubled = total >= 2 * self.checkpoint
        is_steady = has_doubled and pace > _STEADY * self.checkpoint_pace
        is_old = total > _SETTLING_GENERATIONS
        return Stint(
            generations=total,
            first_pace=self.first_pace if self.generations else pace,
            highest_pace=highest,
            checkpoint=total if has_doubled else self.checkpoint,
            checkpoint_pace=pace if has_doubled else self.checkpoint_pace,
            has_settled=pace < _DIED_DOWN * highest and (is_steady or is_old),
        )


class History(NamedTuple):
    """All that the policy remembers. It covers every call so far, and times are in seconds."""

    spent: float = 0
    debt: float = 0
    # These are totals, so that one unlucky timing has little weight. They start as if they agreed.
    tiles_seconds: float = _SHORTEST_MOVE
    tiles_forecast_seconds: float = _SHORTEST_MOVE
    last_jump: Outcome | None = None  # if HashLife made the last move, and finished it
    novelty: float = 0  # HashLife's new leaves for each new node, which is high if little repeats
    stint: Stint = Stint()
    highest_pace: float = 0  # in any stint
    cheapening: float = 1  # the last pace of tiles, as a share of that
    has_ever_settled: bool = False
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
        past = self.spent - self.debt
        if left < _SHORT_CALL or not self.has_ever_settled:
            past *= self.cheapening  # later calls will cost less than a fresh soup did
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
        stint = self.stint.after(times * outcome.generations, outcome.pace)
        has_grown = self.promise > 0 and outcome.pace > _GROWN * stint.first_pace
        highest = max(outcome.pace, self.highest_pace)
        history = self._replace(
            spent=self.spent + times * outcome.seconds,
            last_jump=None,
            novelty=0 if stint.has_settled or has_grown else self.novelty,
            stint=stint,
            highest_pace=highest,
            cheapening=outcome.pace / highest if highest else 1,
            has_ever_settled=self.has_ever_settled or stint.has_settled,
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
            stint=Stint(),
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
    to_learn = _LESSON_GENERATIONS + _NOVEL_LESSON_GENERATIONS * history.novelty
    lesson = min(_SHORTEST_TRY, _SHORTEST_MOVE + to_learn * forecast.pace)
    if is_on_tiles:  # pay for moving there and back, and go well beyond the earlier tries
        needed = lesson + 2 * forecast.moving + history.debt / 2
    else:  # a try that has begun may use up what is spare
        needed = 0 if history.debt else lesson
    if not forecast.pace or spare + grace < needed:
        return None
    look = max(_FIRST_LOOK, min(_LOOK_SHARE * future, _SHORTEST_TRY))
    seconds = look + history.debt / 2  # then read the novelty, and perhaps go on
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
