"""When objects come near each other. Each is known by its track: see `Orbit.track`."""

import math
from collections.abc import Iterator
from itertools import chain, combinations_with_replacement

import numpy as np

from fastlife._shared.types import Array, Ints

_TOUCHING = 2  # cells further apart than this have no neighbour in common
_PAIRS_AT_A_TIME = 1 << 16
_FEW_PAIRS = 1 << 14  # trying this many takes less time than sorting out which are abreast
_SOUP_SPACING = 1 << 20  # cells; soups are sorted as if they lay this far apart


def _last_encounters(one: Array, other: Array) -> Array:
    """Return the last time that each pair of tracks is near: inf for ever, and -1 for never."""
    first, last = np.zeros(len(one), one.dtype), np.full(len(one), math.inf, one.dtype)
    for axis in range(2):
        speed = one[:, 4 + axis] - other[:, 4 + axis]
        # The first is near while it has gained between these. A half more covers any rounding.
        least = (2 * (other[:, axis] - one[:, 2 + axis] - _TOUCHING) - 1) / 2
        most = (2 * (other[:, 2 + axis] - one[:, axis] + _TOUCHING) + 1) / 2
        is_still = speed == 0
        times = np.stack([least, most]) / np.where(is_still, 1, speed)
        first = np.where(is_still, first, np.maximum(first, times.min(axis=0)))
        last = np.where(is_still, last, np.minimum(last, times.max(axis=0)))
        last = np.where(is_still & ((least > 0) | (most < 0)), -1, last)
    return np.where(first <= last, last, -1)


def encounters(
    tracks: Array, is_untried: Array, kinds: Ints, offsets: Array, soups: Ints
) -> Iterator[tuple[Ints, Ints, Array]]:
    """Yield batches of pairs of objects that will be near each other, and until when.

    The first two arrays describe each kind of object, and the rest each object, in the order of
    their soups. Only objects of one soup can meet. A pair that moves alike is left out, unless one
    is untried, which means that it has not been seen beside its neighbours for a whole period.
    """
    velocities = tracks[:, 4:]
    if not is_untried.any() and (velocities == velocities[:1]).all():
        return  # every pair is left out
    restless = np.flatnonzero((is_untried | (velocities != 0).any(axis=1))[kinds])
    tracks, is_untried = tracks.take(kinds, axis=0), is_untried[kinds]
    tracks[:, :4] += np.tile(offsets, 2).astype(tracks.dtype)
    sizes = np.bincount(soups)
    ends = sizes.cumsum()[soups[restless]]
    firsts = ends - sizes[soups[restless]]
    if tracks.dtype == float and (ends - firsts).sum() <= _FEW_PAIRS:
        batches = _pairs(restless, np.arange(len(soups)), firsts, ends)
    else:
        numbers: dict[tuple[float, ...], int] = {}
        by_kind = [numbers.setdefault(tuple(pair), len(numbers)) for pair in velocities.tolist()]
        velocity_of = np.take(by_kind, kinds)
        groups = [np.flatnonzero(velocity_of == number) for number in numbers.values()]
        batches = chain.from_iterable(
            _abreast(tracks, soups, ones[is_untried[ones]] if ones is others else ones, others)
            for ones, others in combinations_with_replacement(sorted(groups, key=len)[::-1], 2)
        )
    for one, other in batches:
        until = _last_encounters(tracks[one], tracks[other])
        meets = (until >= 0) & (one != other) & (soups[one] == soups[other])
        meets &= (until < math.inf) | is_untried[one]  # only those that move alike stay for ever
        yield one[meets], other[meets], until[meets]


def _abreast(tracks: Array, soups: Ints, ones: Ints, others: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Only boxes that overlap when seen along the line of their approach can ever meet."""
    if not len(ones):
        return
    down, across = tracks[ones[0], 4:] - tracks[others[0], 4:]
    sideways = np.array([across, -down] if down or across else [1, 0], tracks.dtype)
    margin = (_TOUCHING + 1) * abs(sideways).sum()
    forwards, backwards = np.maximum(sideways, 0), np.minimum(sideways, 0)

    def extents(objects: Ints) -> tuple[Array, Array]:
        boxes, start = tracks.take(objects, axis=0)[:, :4], soups[objects] * _SOUP_SPACING
        low, high = boxes @ np.append(forwards, backwards), boxes @ np.append(backwards, forwards)
        return start + low, start + high + margin

    (low, high), (others_low, others_high) = extents(ones), extents(others)
    widest, order = (others_high - others_low).max(), np.argsort(others_low)
    lows = np.append(others_low[order], math.inf)
    firsts = np.searchsorted(lows, low - widest)
    near = np.flatnonzero(lows[firsts] <= high)  # which are few
    ends = np.searchsorted(lows, high[near], "right")
    yield from _pairs(ones[near], others[order], firsts[near], ends)


def _pairs(ones: Ints, others: Ints, firsts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Pair ones[i] with each of others[firsts[i] : ends[i]]."""
    near, counts = np.flatnonzero(ends - firsts), ends - firsts
    size = max(1, _PAIRS_AT_A_TIME // int(counts.max(initial=1)))
    for batch in (near[start : start + size] for start in range(0, len(near), size)):
        one = np.repeat(batch, counts[batch])
        earlier_pairs = np.arange(len(one)) - np.searchsorted(one, one)
        yield ones[one], others[firsts[one] + earlier_pairs]
