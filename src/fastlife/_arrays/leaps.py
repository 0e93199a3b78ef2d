"""Skipping the repeats of a board that has entered a cycle.

A long run is cut into parts, called legs, and after each leg we check whether the board repeats.
"""

from collections.abc import Callable

# Each leg packs and unpacks the board twice, which costs as much as twenty generations of a large
# one. On a small board the calls themselves matter, so a leg also has a minimum of cell updates.
_MIN_LEG = 1024
_MIN_LEG_UPDATES = 1 << 23
# A packed row's margins take as long as this many cells. A sweep's row costs as much time, but that
# is only 64 of its slower cells (slabs.pxi).
_PACKED_ROW_COST = 512
# Limit each check for a cycle to 1/512 of the remaining generations. A check takes twice as long
# as plain stepping, and a run may make a dozen.
_LOOK_SHARE = 512
# A check steps the whole board, which may take this many times as long as a quiet generation.
_QUIET_GAIN = 512
_SHORT_LOOK = 6  # enough for blinkers and pulsars together, which is what most soups leave


def generation_cost(shape: tuple[int, ...]) -> int:
    """Return the work in one generation of a packed board, counted in cells."""
    return shape[-2] * (shape[-1] + _PACKED_ROW_COST)


def _first_leg(shape: tuple[int, ...]) -> int:
    return max(_MIN_LEG, _MIN_LEG_UPDATES // generation_cost(shape))


def is_long(generations: int, shape: tuple[int, ...]) -> bool:
    return generations > 2 * _MIN_LEG and generations > 2 * _first_leg(shape)


def advance_leaping(
    generations: int,
    shape: tuple[int, ...],
    advance_leg: Callable[[int, int], int],
    period_within: Callable[[int], int],
) -> int:
    """Run legs that double, and look for a cycle between them. Return the generations skipped.

    `advance_leg(least, most)` is as in `Stepper`. `period_within(limit)` gives the generations
    until the board is again as it is now, or 0 if that exceeds the limit.
    """
    left, length, skipped = generations, _first_leg(shape), 0
    while left > 2 * length:
        done = advance_leg(length, left)
        if (left := left - done) <= length:
            break
        limit = min(done, left // _LOOK_SHARE) // (_QUIET_GAIN if done > length else 1)
        if period := period_within(max(_SHORT_LOOK, limit)):
            left, skipped = left % period, left - left % period
            break
        length = 2 * done
    if left:
        advance_leg(left, left)
    return skipped
