"""Counting rules in NumPy, with the same random numbers as the compiled kernels draw.

Those come from Philox4x32-7 (Salmon, Moraes, Dror and Shaw, 2011). Seeded runs must give the same
cells in every release, so `philox` and `random_numbers` may never change.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastlife._kernels.fallback.strips import StripStepper, eight_neighbours, looked_up
from fastlife._kernels.stepper import BATCH_CELLS, Chance, batches
from fastlife._rules.counting import Counting
from fastlife._rules.masks import Mask, reach_of, runs_of, with_centre
from fastlife._shared.types import Array, Bytes, Edges, Ints, Place

_ROUNDS = 7
_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_WORD, _WORD_BITS = np.uint64(0xFFFFFFFF), np.uint64(32)


def philox(counter: list[Any], key: Array) -> list[Array]:
    """Turn four words, which may be arrays, into four random ones."""
    words = [np.asarray(word, np.uint64) & _WORD for word in counter]
    for done in range(_ROUNDS):
        keys = [np.uint64((int(key[i]) + done * _KEY_STEPS[i]) % 2**32) for i in range(2)]
        first, second = words[0] * _MULTIPLIERS[0], words[2] * _MULTIPLIERS[1]
        words = [
            (second >> _WORD_BITS) ^ words[1] ^ keys[0],
            second & _WORD,
            (first >> _WORD_BITS) ^ words[3] ^ keys[1],
            first & _WORD,
        ]
    return words


def random_numbers(key: Array, boards: Ints, rows: Ints, cols: Ints) -> Ints:
    """Return 40 bits for each cell. Sixteen cells share the counter that gives their top eight."""
    span, place = cols >> 4, cols & 15  # NumPy is slow to divide
    shared = np.choose(place >> 2, philox([rows, span, boards, 0], key)).astype(np.int64)
    own = philox([rows, span, boards, 1 + place], key)[0].astype(np.int64)
    return np.asarray((((shared >> (8 * (place & 3))) & 0xFF) << 32) | own)


class Counter(StripStepper):
    def __init__(self, instruction_set: str, mask: Mask, edges: Edges) -> None:
        self.edges, self.reach, filled = edges, reach_of(mask), with_centre(mask > 0, True)
        self._mask = mask
        self._has_hole, self._count_type = not mask[self.reach], np.min_scalar_type(mask.sum())
        self._runs = None if filled.all() else runs_of(filled).tolist()

    def try_count(self, board: Any) -> Array | None:
        """Return the counts of a small board that needs no checks, and None for anything else."""
        is_plain = type(board) is np.ndarray and board.ndim == 2 and board.dtype.kind in "biuf"
        if not (is_plain and 0 < board.size <= BATCH_CELLS):
            return None
        counts = np.empty(board.shape, self._count_type)
        self._count_batch(board[None], counts[None])
        return counts

    def count_neighbours(self, boards: Array, counts: Array) -> None:
        """Count the nonzero cells around each cell of a stack, into contiguous rows."""
        for batch in batches(boards, self.reach):
            self._count_batch(boards[batch], counts[batch])

    def _count_batch(self, boards: Array, counts: Array) -> None:
        for rows, cols, padded in self.padded_strips(boards, 0, boards.shape[1]):
            counts[:, rows, cols] = self.counts(padded.astype(counts.dtype, copy=False))

    def counts(self, weights: Array) -> Array:
        """Count in a padded strip. Sums may wrap round, since only their differences matter."""
        (down, across), (count, height, width) = self.reach, weights.shape
        rows, cols = height - 2 * down, width - 2 * across
        if self._mask.dtype != bool:
            return self.added_by_places(weights, lambda neighbours: neighbours)
        if self._runs is None and self._has_hole and self.reach == (1, 1):
            return eight_neighbours(weights)[:, 1:-1, 1:-1]
        totals = np.zeros((count, height + 1, width + 1), weights.dtype)  # of all that lie before
        weights.cumsum(axis=2, out=totals[:, 1:, 1:])
        if self._runs is None:
            lines = (totals[..., -cols:] - totals[..., :cols]).cumsum(axis=1, dtype=weights.dtype)
            counts = lines[:, -rows:] - lines[:, :rows]
        else:
            counts = np.zeros((count, rows, cols), weights.dtype)
            for row, first, end in self._runs:
                lines = totals[:, row + 1 : row + 1 + rows]
                counts += lines[..., end : end + cols] - lines[..., first : first + cols]
        if self._has_hole:
            counts -= weights[:, down : down + rows, across : across + cols]
        return np.asarray(counts)

    def added_by_places(self, padded: Array, weigh: Callable[[Array], Array]) -> Array:
        """Count one place of the mask at a time, which serves any mask and any weights."""
        rows, cols = np.subtract(padded.shape[1:], self._mask.shape) + 1
        counts = np.zeros((len(padded), rows, cols), self._count_type)
        for row, col in np.argwhere(self._mask):
            amounts = weigh(padded[:, row : row + rows, col : col + cols])
            counts += amounts * self._mask[row, col].astype(self._count_type)
        return counts


class CountingStepper(Counter):
    is_counting = True

    def __init__(self, instruction_set: str, rule: Counting, edges: Edges) -> None:
        super().__init__(instruction_set, rule.mask, edges)
        self._rule, self.states, self.is_random = rule, rule.states, rule.is_random
        self._count_type = np.min_scalar_type(rule.max_count)
        self._weights = rule.weights.astype(self._count_type)
        lengths = np.append(rule.starts[1:], rule.max_count + 1) - rule.starts
        self._first_entries = np.repeat(np.arange(len(lengths)) * rule.states, lengths)
        self._fates = rule.fates.T.flatten()
        self._first_outcomes = rule.outcomes[self._fates, 0]

    def apply(
        self, padded: Bytes, out: Array, corner: Place = (0, 0), noise: Chance = None
    ) -> None:
        rule, (down, across), weights = self._rule, self.reach, self._weights
        states = padded[:, down : down + out.shape[1], across : across + out.shape[2]]
        if weights.ndim == 2:
            firsts = states.astype(np.uint16) * rule.states  # of each cell's row of weights
            counts = self.added_by_places(padded, lambda others: weights.take(firsts + others))
        elif rule.table:
            counts = looked_up(weights.take(padded), rule.table)
        else:
            counts = self.counts(weights.take(padded))
        entries = self._first_entries.take(counts) + states
        next_states = self._first_outcomes.take(entries)
        if rule.is_random:
            assert noise
            fates = self._fates.take(entries)
            boards, rows, cols = drawing = np.nonzero(
                rule.limits[:, 0].take(fates) < rule.limits[0, -1]
            )
            top, left = corner
            numbers = random_numbers(noise.keys, noise.numbers[boards], top + rows, left + cols)
            fates = fates[drawing]
            passed = sum(limits.take(fates) <= numbers for limits in rule.limits.T[:-1])
            next_states[drawing] = rule.outcomes[fates, passed]
        out[...] = next_states
