"""When objects come near each other. Each is known by its track: see `Orbit.track`."""

import math
from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np

from fastlife._shared.types import Array, Ints

_TOUCHING = 2  # cells further apart than this have no neighbour in common
_PAIRS_AT_A_TIME = 1 << 16


def last_encounters(one: Array, other: Array) -> Array:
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


def pairs_within(firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Pair each index with every number from its one of `firsts` up to its one of `ends`."""
    lengths = ends - firsts
    ones = np.repeat(np.arange(len(lengths)), lengths)
    return ones, np.arange(len(ones)) - (lengths.cumsum() - ends)[ones]


def encounters(tracks: Array, is_unseen: Array) -> Iterator[tuple[Ints, Ints, Array]]:
    """Yield batches of pairs that will be near, and until when.

    Pairs that move alike are left out unless one of them is unseen.
    """
    by_velocity: dict[tuple[float, ...], list[int]] = {}
    for index, velocity in enumerate(tracks[:, 4:].tolist()):
        by_velocity.setdefault(tuple(velocity), []).append(index)
    for ones, others in combinations_with_replacement(map(np.array, by_velocity.values()), 2):
        chosen = ones[is_unseen[ones]] if ones is others else ones
        for one, other in _abreast(tracks, chosen, others) if len(chosen) else ():
            until = last_encounters(tracks[one], tracks[other])
            meets = (until >= 0) & (one != other)
            yield one[meets], other[meets], until[meets]


def _abreast(tracks: Array, ones: Ints, others: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Only boxes that overlap when seen along the line of their approach can ever meet."""
    down, across = tracks[ones[0], 4:] - tracks[others[0], 4:]
    sideways = np.array([across, -down] if down or across else [1, 0], tracks.dtype)
    margin = (_TOUCHING + 1) * abs(sideways).sum()
    ends = tracks[:, :4].reshape(-1, 2, 2) * sideways
    low, high = ends.min(axis=1).sum(axis=1), ends.max(axis=1).sum(axis=1) + margin
    others = others[np.argsort(low[others])]
    firsts = np.searchsorted(low[others], low[ones] - (high - low)[others].max())
    stops = np.searchsorted(low[others], high[ones], "right")
    size = max(1, _PAIRS_AT_A_TIME // int((stops - firsts).max(initial=1)))
    for start in range(0, len(ones), size):
        one, other = pairs_within(firsts[start:][:size], stops[start:][:size])
        yield ones[start + one], others[other]
