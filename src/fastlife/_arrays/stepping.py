"""Hand checked boards to the backend, in stacks that it can step."""

from functools import partial

import numpy as np

from fastlife._arrays import leaps
from fastlife._arrays.boards import as_stack
from fastlife._arrays.groups import ALL_BOARDS, RuleGroup
from fastlife._kernels.stepper import Stepper
from fastlife._shared.types import Array, Ints


def advance(
    source: Array, target: Array | None, counts: Ints | int, groups: list[RuleGroup], threads: int
) -> None:
    """Step a stack of (boards, rows, cols) into `target`, or else in place."""
    for group in groups:
        boards, stepper = group
        if boards is ALL_BOARDS:
            _advance_group(source, target, group.counts(counts), stepper, threads)
        else:
            part = source[boards]
            _advance_group(part, None, group.counts(counts), stepper, threads)
            (source if target is None else target)[boards] = part


def _advance_group(
    source: Array, target: Array | None, counts: Ints | int, stepper: Stepper, threads: int
) -> None:
    if len(source) == 1 and not stepper.is_random:
        counts = counts if isinstance(counts, int) else int(counts[0])
        if leaps.is_long(counts, source.shape):
            _advance_leaping(source, target, counts, stepper, threads)
            return
    stepper.advance(source, target, counts, threads)


def _advance_leaping(
    source: Array, target: Array | None, generations: int, stepper: Stepper, threads: int
) -> None:
    board = source if target is None else target

    def advance_leg(least: int, most: int) -> int:
        nonlocal source, target
        done = stepper.advance_leg(source, target, least, most, threads)
        source, target = board, None
        return done

    period_within = partial(stepper.find_period, board, workers=threads)
    leaps.advance_leaping(generations, board.shape, advance_leg, period_within)


def advance_scattered(
    array: Array, counts: Ints | int, groups: list[RuleGroup], threads: int
) -> None:
    """Step in place, under one rule, an array that cannot be viewed as a single stack."""
    longest = int(np.argmax(array.shape[:-2]))
    each = np.moveaxis(np.broadcast_to(np.asarray(counts, np.int64), array.shape[:-2]), longest, -1)
    array = np.moveaxis(array, longest, -3)
    for index in np.ndindex(each.shape[:-1]):
        advance(as_stack(array[index]), None, each[index], groups, threads)
