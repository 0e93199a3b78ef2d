"""A counting rule as the tables that arrays/counter.pxi and counting.pxi look things up in.

Counts that act alike share a column, and a cell's fate is `fate_at[column_of[count] + state]`.
Vectors need a table of at most 256 entries. So theirs says how much a state changes, not what it
becomes, and states that change alike share a row. Generations with 25 states (345/2/25) comes to

    the count, with the centre       2    4 to 6    others
    state 0                         +1       0         0
    state 1                         +1       0        +1
    states 2 to 24                  +1      +1        +1
"""

import math
from typing import NamedTuple

import numpy as np

from fastlife._kernels.compiled.extension import fl_layout, fl_method
from fastlife._rules.counting import Counting, distinct, sorted_distinct
from fastlife._rules.masks import Mask, reach_of, runs_of
from fastlife._shared.types import Array, Bytes, Ints

_SHUFFLE = 16  # the entries of one byte shuffle
_BYTE = 256
_PACKED_STATES = 4  # the next states of so many fit in one byte
_UNPACKED = np.array([[half % 4 | half // 4 for half in range(_SHUFFLE)]], np.uint8)
# Beyond these, the passes over a row would take as long as deciding a cell at a time.
_MAX_WIDE_INTERVALS, _MAX_OUTCOMES = 32, 12
_TERMS_FOR_TOTALS = 6  # making a line of running totals takes as long as adding so many terms
_MAX_FLAT_ENTRIES = 1 << 21  # any rule from a function fits, even with its centre counted


class CounterPlan(NamedTuple):
    """`fl_plan` in simd/kernels.h describes these."""

    method: fl_method
    reach: tuple[int, int]
    terms: Array
    added_centre: bool
    table: bytes | None
    weights: Ints  # what the lines hold for each state
    pair_weights: Array | None
    line_limit: int
    line_bytes: int
    count_bytes: int


class Maps(NamedTuple):
    """The table for vectors. A cell's entry is its row plus its column."""

    row: Bytes  # by state
    column: Bytes  # by count or, for wide counts, by how many of `starts` the count has reached
    starts: Array
    changes: Bytes  # by entry: the last outcome's, and what each other one adds to the next
    limits: Bytes  # their top eight bits
    layout: fl_layout


class Plan(NamedTuple):
    counter: CounterPlan
    column_of: Array
    fate_at: Ints
    outcomes: Bytes
    limits: Ints
    maps: Maps | None  # None if the table is too large

    def next_states(self) -> Bytes | None:
        """Return a table by count and state, unless it would be huge or the rule has chance."""
        states = len(self.counter.weights)
        if self.outcomes.shape[1] > 1 or len(self.column_of) * states > _MAX_FLAT_ENTRIES:
            return None
        table = self.outcomes[self.fate_at, 0].reshape(-1, states)
        return np.ravel(table[self.column_of // states])


def counter_plan_for(
    mask: Mask, weights: Ints, max_count: int, table: bytes | None = None
) -> CounterPlan:
    method, places, cells_in_a_number = _method_for(mask, weights, table)
    pair_weights = np.ascontiguousarray(weights, np.uint32) if weights.ndim == 2 else None
    line_bytes = count_bytes = np.min_scalar_type(max_count).itemsize
    if pair_weights is not None:  # the lines then hold states
        weights, line_bytes = np.arange(len(weights), dtype=np.int64), 1
    line_limit = cells_in_a_number * int(weights.max())
    if method in (fl_method.FL_RECTANGLE, fl_method.FL_RUNS):
        line_bytes = min(max(np.min_scalar_type(line_limit).itemsize, count_bytes // 2), line_bytes)
    factors = np.ones(len(places)) if mask.dtype == bool else mask[mask > 0]
    terms = np.column_stack([places * (1, line_bytes), factors]).astype(np.int32, order="C")
    reach, sizes = reach_of(mask), (line_limit, line_bytes, count_bytes)
    added_centre = method == fl_method.FL_RECTANGLE and not mask[reach]
    return CounterPlan(method, reach, terms, added_centre, table, weights, pair_weights, *sizes)


def _method_for(mask: Mask, weights: Ints, table: bytes | None) -> tuple[fl_method, Array, int]:
    """Also return the line and column of each term, and the most cells that a term adds up."""
    across = reach_of(mask)[1]
    if table:
        return fl_method.FL_TABLE, np.zeros((1, 2)), 1
    if _is_rectangle(mask, weights):
        return fl_method.FL_RECTANGLE, np.zeros((1, 2)), mask.shape[1]
    if weights.ndim == 2:
        method = (
            fl_method.FL_MATCHES
            if np.count_nonzero(weights, axis=1).max() == 1
            else fl_method.FL_PAIRS
        )
    elif mask.dtype != bool or mask.sum() <= 2 * len(runs := runs_of(mask)) + _TERMS_FOR_TOTALS:
        method = fl_method.FL_CELLS
    else:  # the totals start one column before the mask, and the kernel takes runs in twos
        ends = runs[:, [0, 2, 0, 1]].reshape(-1, 2)
        longest = int((runs[:, 2] - runs[:, 1]).max())
        return fl_method.FL_RUNS, np.pad(ends, ((0, len(ends) % 4), (0, 0))), longest
    return method, np.argwhere(mask) - (0, across), 1


def _is_rectangle(mask: Mask, weights: Ints) -> bool:
    """Say whether all its cells count alike. Its centre may be left out."""
    is_full = np.count_nonzero(mask) + (not mask[reach_of(mask)]) == mask.size
    return bool(is_full and mask.dtype == bool and weights.ndim == 1)


def plan_for(rule: Counting) -> Plan:
    starts, fates, max_count = _by_kernel_count(rule)
    columns, column_of_interval = distinct(fates.T)

    # Intervals that lie side by side and share a column become one.
    is_new = np.append(True, column_of_interval[1:] != column_of_interval[:-1])
    starts, column_of_interval = starts[is_new], column_of_interval[is_new]
    lengths = np.append(starts[1:], max_count + 1) - starts
    column_of = np.repeat(column_of_interval.astype(np.uint32), lengths)

    counter = counter_plan_for(rule.mask, rule.weights, max_count, rule.table)
    maps = _maps(rule, columns.T, column_of, starts if counter.count_bytes > 1 else starts[:0])
    fate_at = columns.reshape(-1)
    return Plan(counter, column_of * rule.states, fate_at, rule.outcomes, rule.limits, maps)


def _by_kernel_count(rule: Counting) -> tuple[Ints, Ints, int]:
    """Restate the rule's intervals and fates in the counts that the kernels give, with the most."""
    states = np.arange(rule.states)[:, None]
    if rule.table:
        starts, fates, max_count = rule.starts, rule.fates, 1
    else:  # if the kernels count the centre, each state's intervals start later by its weight
        own = rule.weights if _is_rectangle(rule.mask, rule.weights) else 0 * states[:, 0]
        max_count = rule.max_count + int(own.max())
        starts = sorted_distinct(np.append(rule.starts + sorted_distinct(own)[:, None], 0))
        fates = rule.fates_at(states, starts - own[:, None])
    return starts[starts <= max_count], fates[:, starts <= max_count], max_count


def _maps(rule: Counting, fates: Ints, column_of: Array, wide_starts: Ints) -> Maps | None:
    """`fates` is by state and column. There are `wide_starts` only if counts are not bytes."""
    (states, columns), choices = fates.shape, rule.outcomes.shape[1]
    if columns > _BYTE or choices > _MAX_OUTCOMES or len(wide_starts) > _MAX_WIDE_INTERVALS:
        return None
    column = (column_of[wide_starts] if len(wide_starts) else column_of).astype(np.uint8)
    fours = max(1, math.ceil((len(wide_starts) - 1) / 4))  # the kernel compares four at a time
    starts = np.zeros(4 * fours, np.uint32)
    starts[: len(wide_starts[1:])] = wide_starts[1:]
    outcomes, own = rule.outcomes[fates], np.arange(states, dtype=np.uint8)
    if choices == 1 and fates.size <= _SHUFFLE:
        next_states = outcomes.T.reshape(1, -1)
        return Maps(
            own,
            column * np.uint8(states),
            starts,
            next_states,
            next_states[:0],
            fl_layout.FL_DIRECT,
        )
    if choices == 1 and states <= _PACKED_STATES:
        packed = (outcomes[..., 0] << 2 * own[:, None]).sum(axis=0, dtype=np.uint8)
        row = np.left_shift(np.uint8(3), own + own)
        return Maps(row, packed[column], starts, _UNPACKED, _UNPACKED[:0], fl_layout.FL_PACKED)

    if states > _SHUFFLE:  # going from the last state to 0 then counts as one more step
        outcomes[-1][outcomes[-1] == 0] = states % _BYTE
    changes = outcomes[..., np.arange(-1, choices - 1)] - outcomes
    changes[..., 0] = outcomes[..., -1] - own[:, None]
    limits = np.minimum(rule.limits[fates] >> 32, _BYTE - 1).astype(np.uint8)
    rows, row_of = distinct(np.concatenate([changes, limits], axis=2).reshape(states, -1))
    if len(rows) * columns > _BYTE:
        return None
    by_entry = rows.reshape(-1, 2 * choices).T.copy()
    row = (row_of * columns).astype(np.uint8)
    return Maps(row, column, starts, by_entry[:choices], by_entry[choices:], fl_layout.FL_CHANGES)
