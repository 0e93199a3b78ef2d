"""Restating a function's answers by the smallest count that tells them apart.

A small table runs faster, and rules that behave alike then come out equal. Both functions return
the first four fields of a `Counting`.
"""

import math
from functools import reduce

import numpy as np

from fastlife._rules.counting import distinct, sorted_distinct
from fastlife._rules.masks import Mask, as_mask, reach_of, with_centre
from fastlife._shared.types import Ints

Counted = tuple[Mask, Ints, Ints, Ints]

_MAX_TRACED_CELLS = 1024  # beyond this, finding which counts cannot occur would be slow


def in_least_numbers(fates: Ints, mask: Mask, weights: Ints) -> Counted:
    """Count the neighbours alone, in the smallest units. `fates` is by state and count."""
    if mask.dtype != bool and weights.ndim == 1 and _can_tell_cells_apart(mask, *fates.shape):
        cells = with_centre(mask > 0, True)
        counts = reduce(np.add.outer, mask[cells][:, None] * weights)
        own = np.indices(counts.shape, sparse=True)[cells.flat[: mask.size // 2].sum()]
        return in_least_counts(fates[own, counts], cells)
    table = np.atleast_2d(weights)  # with one row for all states, or one for each
    own = (weights.diagonal() if weights.ndim == 2 else weights)[:, None] * mask[reach_of(mask)]
    mask, least = with_centre(mask, False), table.min(axis=1, keepdims=True)
    lowest = own + least * mask.sum()
    unit = np.maximum(np.gcd.reduce(table - least, axis=1, keepdims=True), 1)
    table = (table - least) // unit
    if mask.dtype != bool:
        factor = max(np.gcd.reduce(mask, axis=None), 1)
        mask, unit = as_mask(mask // factor), unit * factor
    possible = [_possible_counts(row, mask) for row in table]
    counts = starts = possible[0]
    if len(possible) > 1:  # a count that cannot occur for some state acts as the one before it
        starts = sorted_distinct(np.concatenate(possible))
        counts = np.array([each[np.searchsorted(each, starts, "right") - 1] for each in possible])
    fates = fates[np.arange(len(fates))[:, None], lowest + counts * unit]
    return mask, table[0] if (table == table[0]).all() else table, starts, fates


def _can_tell_cells_apart(mask: Mask, states: int, counts: int) -> bool:
    """Say whether there is a count for each way to fill the neighbours, as with powers of 2."""
    return int(np.count_nonzero(with_centre(mask, False))) <= math.log(counts, states)


def _possible_counts(weights: Ints, mask: Mask) -> Ints:
    """Return the totals that the neighbours can make. One of the weights is 0."""
    distinct, most = sorted_distinct(weights).tolist(), int(mask.sum()) * int(weights.max())
    has_no_gaps = mask.dtype == bool and len(distinct) > distinct[-1]
    if has_no_gaps or np.count_nonzero(mask) > _MAX_TRACED_CELLS:
        return np.arange(most + 1)
    totals = 1  # bit n is set if n can be made
    for times in mask[mask > 0].tolist():
        fewer = totals
        for weight in distinct:
            totals |= fewer << (times * weight)
    bits = np.frombuffer(totals.to_bytes(most // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little"))


def in_least_counts(fates: Ints, mask: Mask) -> Counted:
    """Number the ways to fill a neighbourhood. `fates` has an axis for each cell, the centre too.

    The neighbours are the digits of that number. But a neighbour that never matters is left out,
    and states that act alike share a digit.
    """
    places, states = np.flatnonzero(with_centre(mask, False)), len(fates)
    fates = np.moveaxis(fates, int((places < mask.size // 2).sum()), 0)
    kinds = [distinct(np.moveaxis(fates, axis, 0))[1] for axis in range(1, fates.ndim)]
    by_place = np.array(kinds, np.int64).reshape(-1, states)
    matters, weights = np.asarray(by_place.any(axis=1)), distinct(by_place.T)[1]
    examples = np.unique(weights, return_index=True)[1]
    chosen = [examples if does_matter else examples[:1] for does_matter in matters]
    fates = fates[np.ix_(np.arange(states), *chosen)]
    fates = fates.reshape(states, *[len(examples)] * matters.sum())

    factors = _factors(fates)
    digits = [factor * np.arange(len(examples)) for factor in factors]
    counts = reduce(np.add.outer, digits, np.zeros(1, np.int64)).reshape(-1)
    by_count = np.empty((states, counts[-1] + 1), np.int64)
    by_count[:, counts] = fates.reshape(states, -1)
    numbers = np.zeros(mask.shape, np.int64)
    numbers.flat[places[matters]] = factors
    return as_mask(numbers), weights, np.arange(by_count.shape[1]), by_count


def _factors(fates: Ints) -> Ints:
    """Return what each neighbour's digit is worth. The first axis is the cell's own state.

    If there are only two digits, neighbours that can change places are simply added up.
    """
    factors, factor = np.zeros(fates.ndim, np.int64), 1
    for axis in reversed(range(1, fates.ndim)):
        if factors[axis]:
            continue
        earlier = range(1, axis if fates.shape[axis] == 2 else 0)
        alike = [axis, *(other for other in earlier if _can_swap(fates, axis, other))]
        factors[alike] = factor
        factor *= len(alike) * (fates.shape[axis] - 1) + 1
    return factors[1:]


def _can_swap(fates: Ints, one: int, other: int) -> bool:
    pairs = np.moveaxis(fates, (one, other), (0, 1))
    return np.array_equal(pairs[0, 1], pairs[1, 0])
