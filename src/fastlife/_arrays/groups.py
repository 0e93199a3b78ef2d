"""Passing checked boards to the backend, in groups that share a stepper, with any chance."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastlife._arrays import leaps
from fastlife._arrays.boards import as_stack
from fastlife._kernels.stepper import Chance, Noise, Stepper
from fastlife._shared.api import brief
from fastlife._shared.types import Array, Bytes, Counts, Ints

ALL_BOARDS = slice(None)
_KEYS_AT_A_TIME = 4096  # generations; drawing this many takes about as long as one tiny step


class RuleGroup(NamedTuple):
    """Boards that one stepper can run, by their places in the flattened stack."""

    boards: slice | Ints
    stepper: Stepper

    def counts(self, generations: Counts) -> Counts:
        """Return the generations of these boards, from those of the whole stack."""
        if isinstance(generations, int):
            return generations
        return np.ascontiguousarray(generations.reshape(-1)[self.boards])


def generator_for(rng: Any) -> "np.random.Generator":
    """Do as `default_rng` does today. NumPy may change its bit generator, and so a seed's cells."""
    generators = np.random.Generator, np.random.BitGenerator, np.random.RandomState
    return np.random.default_rng(rng if isinstance(rng, generators) else np.random.PCG64(rng))


class ChanceStepper(Stepper):
    """Draws one key for each generation, which all the groups of a stack share."""

    is_random = True

    def __init__(self, groups: list[RuleGroup], rng: Any) -> None:
        try:
            self._bits = generator_for(rng).bit_generator
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"rng must be a np.random.Generator, a seed of 0 or more, or None, not {brief(rng)}"
            ) from None
        self._groups, self.states = groups, max(group.stepper.states for group in groups)

    def states_of(self, boards: Array) -> Bytes:
        states = np.empty(boards.shape, np.uint8)
        self.advance(boards, states, 0, 1)
        return states

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Counts,
        workers: int,
        noise: Chance = None,
    ) -> None:
        most = generations if isinstance(generations, int) else int(generations.max())
        results = source if target is None else target
        numbers = np.arange(len(source), dtype=np.int64)
        for done in range(0, most or 1, _KEYS_AT_A_TIME):
            length = min(_KEYS_AT_A_TIME, most - done)
            keys = self._draw_keys(length)
            counts: Counts = length
            if not isinstance(generations, int):
                counts = np.clip(generations - done, 0, length)
            for group in self._groups:
                noise, part = Noise(keys, numbers[group.boards]), source[group.boards]
                is_view = isinstance(group.boards, slice)
                into = target[group.boards] if is_view and target is not None else None
                group.stepper.advance(part, into, group.counts(counts), workers, noise)
                if not is_view:
                    results[group.boards] = part
            source, target = results, None

    def record(
        self, cells: Bytes, frames: Array, every: int, workers: int, noise: Chance = None
    ) -> None:
        at_a_time, numbers = _KEYS_AT_A_TIME // every, np.arange(len(cells), dtype=np.int64)
        if not at_a_time:
            super().record(cells, frames, every, workers)
            return
        for first in range(0, len(frames), at_a_time):
            some = frames[first : first + at_a_time]
            keys = self._draw_keys(len(some) * every)
            for boards, stepper in self._groups:
                part, record = cells[boards], np.ascontiguousarray(some[:, boards])
                stepper.record(part, record, every, workers, Noise(keys, numbers[boards]))
                cells[boards], some[:, boards] = part, record

    def _draw_keys(self, generations: int) -> Array:
        """NumPy promises that raw output stays the same, but some generators give only 32 bits."""
        return np.asarray(self._bits.random_raw((generations, 2))).astype(np.uint32)


def advance(
    source: Array, target: Array | None, counts: Counts, groups: list[RuleGroup], threads: int
) -> None:
    """Step a stack of (boards, rows, cols) into `target`, or else in place."""
    for group in groups:
        boards, stepper = group
        part = source[boards]
        if isinstance(boards, slice):
            into = None if target is None else target[boards]
            _advance_group(part, into, group.counts(counts), stepper, threads)
        else:
            _advance_group(part, None, group.counts(counts), stepper, threads)
            (source if target is None else target)[boards] = part


def _advance_group(
    source: Array, target: Array | None, counts: Counts, stepper: Stepper, threads: int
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


def advance_scattered(array: Array, counts: Counts, groups: list[RuleGroup], threads: int) -> None:
    """Step in place, under one rule, an array that cannot be viewed as a single stack."""
    longest = int(np.argmax(array.shape[:-2]))
    each = np.moveaxis(np.broadcast_to(np.asarray(counts, np.int64), array.shape[:-2]), longest, -1)
    array = np.moveaxis(array, longest, -3)
    for index in np.ndindex(each.shape[:-1]):
        advance(as_stack(array[index]), None, each[index], groups, threads)
