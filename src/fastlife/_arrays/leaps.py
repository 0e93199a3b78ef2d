"""Leaping over the repeats of a board that has entered a cycle."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

# Each leg packs and unpacks the board twice, which costs as much as twenty generations of a large
# one. On a small one the calls themselves matter, so a leg also has some least work.
_MIN_LEG = 1024
_MIN_LEG_UPDATES = 1 << 23
_ROW_COST = 512  # in cells, since a tiny board's time goes on its edges
# A look costs about twice a plain run of its length, and a dozen looks may be this long.
_LOOK_SHARE = 512
_SHORT_LOOK = 6  # enough for blinkers and pulsars together, which is what most soups leave


class Leg(NamedTuple):
    run: int  # the generations to step
    skipped: int = 0  # whole periods, which need only be counted


def _first_leg(shape: tuple[int, ...]) -> int:
    return max(_MIN_LEG, _MIN_LEG_UPDATES // (shape[-2] * (shape[-1] + _ROW_COST)))


def is_long(generations: int, shape: tuple[int, ...]) -> bool:
    return generations > 2 * _MIN_LEG and generations > 2 * _first_leg(shape)


def legs(
    generations: int, shape: tuple[int, ...], period_within: Callable[[int], int]
) -> Iterator[Leg]:
    """Cut a run into legs that double, and look for a cycle between them.

    The caller steps each leg before asking for the next. `period_within(limit)` gives the
    generations until the board is again as it is now, or 0 if that exceeds the limit.
    """
    left, length = generations, _first_leg(shape)
    while left > 2 * length:
        yield Leg(length)
        left -= length
        if period := period_within(max(_SHORT_LOOK, min(length, left // _LOOK_SHARE))):
            yield Leg(left % period, left - left % period)
            return
        length *= 2
    yield Leg(left)
