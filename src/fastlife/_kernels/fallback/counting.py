"""Counting rules in NumPy, with the same random numbers as the compiled kernels draw.

Those come from Philox4x32-7 (Salmon, Moraes, Dror and Shaw, 2011). Seeded runs must give the same
cells in every release, so `philox` and `random_numbers` may never change.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastlife._kernels.fallback.strips import StripStepper, eight_neighbours, looked_up
from fastlife._kernels.stepper import BATCH_CELLS, Chance
from fastlife._rules.counting import Counting
from fastlife._rules.masks import Mask, reach_of, runs_of, with_centre
from fastlife._shared.types import Array, Bytes, Edges, Ints, Place

_SHORT_REACH_BYTES = 14  # of counts; up to here, adding a run's cells one by one beats `cumsum`
_TOTALS_BYTES = 1 << 24  # each long run takes two calls to NumPy, which many cells must share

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


def _moving_sums(values: Array, length: int, stride: int) -> Array:
    """Sum `length` values that lie `stride` apart, from every start that has room for them.

    Doubling the length of the sums uses NumPy's vector loops, which its `cumsum` does not.
    """
    sums, covered = values, stride
    for digit in f"{length:b}"[1:]:
        sums, covered = sums[:-covered] + sums[covered:], 2 * covered
        if digit == "1":
            sums = sums[:-stride]
            sums += values[covered:]
            covered += stride
    return sums


def _as_strip(long_row: Array, padded: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """View a long row in `shape`, with its rows and boards as far apart as a padded strip's."""
    (_, height, width), size = padded, long_row.itemsize
    strides = (height * width * size, width * size, size)
    return np.ndarray(shape, long_row.dtype, long_row, 0, strides)


class Counter(StripStepper):
    def __init__(self, instruction_set: str, mask: Mask, edges: Edges, heaviest: int = 1) -> None:
        """`heaviest` is the most that any cell weighs."""
        self.edges, self.reach, filled = edges, reach_of(mask), with_centre(mask > 0, True)
        self._mask, self._has_hole = mask, not mask[self.reach]
        self._count_type = np.min_scalar_type(max(1, int(mask.sum())) * heaviest)
        self._line_type = np.min_scalar_type(mask.shape[1] * heaviest)  # for one row of the mask
        self._runs = [] if filled.all() else runs_of(filled).tolist()  # a rectangle needs none
        size = self._count_type.itemsize
        self._has_long_runs = bool(self._runs) and max(self.reach) * size > _SHORT_REACH_BYTES
        if self._has_long_runs:
            self.padded_cells = _TOTALS_BYTES // size
        else:
            self._runs.sort(key=lambda run: run[2] - run[1])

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
        for batch in self.batches(boards):
            self._count_batch(boards[batch], counts[batch])

    def _count_batch(self, boards: Array, counts: Array) -> None:
        for rows, cols, padded in self.padded_strips(boards, 0, boards.shape[1]):
            counts[:, rows, cols] = self.counts(padded)

    def counts(self, weights: Array) -> Array:
        """Count in a padded strip."""
        (down, across), (count, height, width) = self.reach, weights.shape
        rows, cols, dtype = height - 2 * down, width - 2 * across, self._count_type
        if self._mask.dtype != bool:
            return self.added_by_places(weights, lambda neighbours: neighbours)
        if not self._runs and self._has_hole and self.reach == (1, 1):
            return eight_neighbours(weights.astype(dtype, copy=False))[:, 1:-1, 1:-1]
        if not self._runs:
            counts = self._sums_of_rectangles(weights, rows, cols)
        elif self._has_long_runs:
            counts = self._differences_of_totals(weights, rows, cols)
        else:
            sums = self._sums_of_short_runs(weights.reshape(-1), width)
            counts = _as_strip(sums, weights.shape, (count, rows, cols))
        if self._has_hole:
            return np.asarray(counts - weights[:, down : down + rows, across : across + cols])
        return counts

    def _sums_of_rectangles(self, weights: Array, rows: int, cols: int) -> Array:
        (mask_rows, mask_cols), (count, height, _) = self._mask.shape, weights.shape
        lines = _moving_sums(weights.astype(self._line_type, copy=False).reshape(-1), mask_cols, 1)
        lines = _as_strip(lines, weights.shape, (count, height, cols)).astype(self._count_type)
        sums = _moving_sums(lines.reshape(-1), mask_rows, cols)
        return _as_strip(sums, lines.shape, (count, rows, cols))

    def _sums_of_short_runs(self, weights: Array, width: int) -> Array:
        """Take a strip as one long row, and sum under the mask with its corner at each cell."""
        (down, across), dtype = self.reach, self._count_type
        sums = np.zeros(len(weights) - 2 * (down * width + across), dtype)
        run_sums = weights = weights.astype(dtype, copy=False)
        length = 1
        for row, first, end in self._runs:  # from the shortest to the longest
            while length < end - first:
                run_sums, length = run_sums[:-1] + weights[length:], length + 1
            sums += run_sums[(start := row * width + first) : start + len(sums)]
        return sums

    def _differences_of_totals(self, weights: Array, rows: int, cols: int) -> Array:
        """Running totals may wrap round, since only their differences matter."""
        count, height, width = weights.shape
        totals = np.empty(weights.size + 1, self._count_type)  # of all that lie before
        totals[0], totals[1:] = 0, weights.reshape(-1)
        np.add.accumulate(totals, dtype=totals.dtype, out=totals)
        totals = _as_strip(totals, weights.shape, (count, height, width + 1))
        counts = np.zeros((count, rows, cols), totals.dtype)
        for row, first, end in self._runs:
            lines = slice(row, row + rows)
            counts += totals[:, lines, end : end + cols] - totals[:, lines, first : first + cols]
        return counts

    def added_by_places(self, padded: Array, weigh: Callable[[Array], Array]) -> Array:
        """Count one place of the mask at a time, which serves any mask and any weights."""
        rows, cols = np.subtract(padded.shape[1:], self._mask.shape) + 1
        counts = np.zeros((len(padded), rows, cols), self._count_type)
        for row, col in np.argwhere(self._mask):
            amounts = weigh(padded[:, row : row + rows, col : col + cols])
            counts += np.multiply(amounts, int(self._mask[row, col]), dtype=self._count_type)
        return counts


class CountingStepper(Counter):
    is_counting = True

    def __init__(self, instruction_set: str, rule: Counting, edges: Edges) -> None:
        super().__init__(instruction_set, rule.mask, edges, int(rule.weights.max()))
        self._rule, self.states, self.is_random = rule, rule.states, rule.is_random
        self._weights = rule.weights.astype(np.min_scalar_type(rule.weights.max()))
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
