"""The choice between tiles and HashLife, as a function of what has been measured.

HashLife is dear at first and may be nearly free later, and nothing tells when. So it has a budget
to lose: a share of what the whole run would take on tiles. Whatever time it takes beyond what tiles
would have needed for the same generations is lost. No move gives it more time than is left of the
budget, so a run takes at most 1 + LOSS_SHARE times as long as on tiles, if their pace is known.

HashLife goes in strides, which earn budget when they beat the tiles, and keeps its nodes from one
turn to the next. If tiles could hardly finish, it first tries the whole run in one descent, which
is its cheapest way. Time decides only which engine runs: the cells are the same.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

LOSS_SHARE = 0.2  # over a collection of 139 files, 0.3 is no faster and has worse losses
_TIMING_SHARE = 0.1  # of the time so far, which may go on timing the tiles while HashLife runs
_GLANCE_SHARE = 0.1  # of the spare budget, for a turn's first move, which shows if anything repeats
_PATIENCE = 4  # the tiles are timed again once the time so far has grown this many times
_SHORTEST = 4e-4  # seconds; a shorter move would be mostly Python
_LONGEST = 0.2  # seconds; longer strides would hide the run's progress
# Seconds. The budget never exceeds this and the time so far, since a long run may soon settle.
_HEAD_START = 0.5


class Measures(NamedTuple):
    """Times are in seconds, and cover every call so far."""

    left: float = 0  # generations in this call
    pace: float = 0  # of tiles, for a generation; infinite if they cannot hold the cells
    moving: float = 0  # to move the cells from one engine to the other
    is_on_tiles: bool = False
    spent: float = 0
    lost: float = 0
    timed_at: float = -math.inf  # `spent`, when the tiles were last timed
    turn: float = 0  # that HashLife has had since the tiles last ran
    stride: int = 0  # the generations of HashLife's last stride in this turn, if any
    stride_seconds: float = 0
    is_baffled: bool = False  # whether HashLife has ever found that almost nothing repeats


class Action(Enum):
    RUN_TILES = auto()
    TIME_TILES = auto()  # on a copy
    RUN_HASHLIFE = auto()


class Move(NamedTuple):
    action: Action
    seconds: float
    generations: float = math.inf


def budget(now: Measures) -> float:
    """Return all that HashLife may have lost. Chaos dies down, so its future counts for nothing."""
    ahead = 0 if now.is_baffled else now.left * now.pace
    return min(LOSS_SHARE * (now.spent - now.lost + ahead), _HEAD_START + now.spent)


def next_move(now: Measures) -> Move:
    if now.pace == math.inf:
        if not now.turn:
            return Move(Action.RUN_HASHLIFE, _HEAD_START)
        return Move(Action.RUN_HASHLIFE, math.inf, _stride(now, _LONGEST))
    spare = budget(now) - now.lost - now.moving * now.is_on_tiles
    # A new turn waits until it can have as long as all those before it have lost.
    needed = now.moving + max(0, now.lost) if now.is_on_tiles and not now.turn else 0
    if spare < needed + _SHORTEST or not now.pace:
        return Move(Action.RUN_TILES, _SHORTEST + now.spent / _PATIENCE)
    is_stale = now.spent > _PATIENCE * now.timed_at and not now.is_on_tiles
    if is_stale and now.moving + _SHORTEST < min(spare, _TIMING_SHARE * now.spent):
        return Move(Action.TIME_TILES, _SHORTEST)
    seconds = spare if now.turn else max(_SHORTEST, _GLANCE_SHARE * spare)
    is_far = LOSS_SHARE * now.left * now.pace > _HEAD_START
    if is_far and not (now.stride or now.is_baffled) and now.turn < spare / 2:
        return Move(Action.RUN_HASHLIFE, min(seconds, spare / 2))
    return Move(Action.RUN_HASHLIFE, seconds, _stride(now, min(spare / 2, _LONGEST)))


def _stride(now: Measures, seconds: float) -> int:
    """Return a stride that should take about so long. Powers of two reuse the most of the last."""
    if not now.stride:
        return 1 << max(0, int(seconds / now.pace).bit_length() - 1)
    return 1 << max(0, now.stride.bit_length() - 2 + math.frexp(seconds / now.stride_seconds)[1])
