"""A counting rule as the tables that arrays/counting.pxi and simd/fates.h look things up in.

The tables say how much a cell's state changes, not what it becomes. States that change alike then
share a row, and counts that act alike share a column. Star Wars (345/2/4) comes to

    the count, with the centre       2    4 to 6    others
    state 0                         +1       0         0
    state 1                         +1       0        +1
    state 2                         +1      +1        +1
    state 3                         -3      -3        -3

A cell's entry is `row_of[state] + column_of[count]`, and `fate_at[entry]` is its row of `changes`
and `limits`, which have a column for each outcome.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fastlife._rules.counting import Counting, Mask, reach_of, runs_of, with_centre
from fastlife._shared.types import Array, Bytes, Ints

_SHUFFLE = 16  # the entries of one byte shuffle
_BYTE = 256
# Beyond these, the passes over a row would take as long as deciding a cell at a time.
_MAX_WIDE_INTERVALS, _MAX_OUTCOMES = 32, 12
_TERMS_FOR_TOTALS = 8  # making a line of running totals takes as long as adding so many terms


class Method(Enum):
    """How to count: see arrays/counter.pxi."""

    RECTANGLE = auto()
    RUNS = auto()
    CELLS = auto()
    TABLE = auto()


class CounterPlan(NamedTuple):
    method: Method
    reach: tuple[int, int]
    terms: Array  # as `fl_term` in simd/kernels.h; a rectangle's are the cells of one row
    added_centre: bool  # whether the counts take in a centre that the mask leaves out
    table: bytes | None
    weights: Ints
    line_limit: int
    line_bytes: int
    count_bytes: int


class Maps(NamedTuple):
    """The same tables as bytes, for vectors. Each is indexed by entry, or as its name says."""

    row: Bytes  # by state
    column: Bytes  # by count or, for wide counts, by how many of `starts` the count has reached
    starts: Array
    changes: Bytes  # for the first outcome, and then what each further one adds to the one before
    limits: Bytes  # the top eight bits
    is_direct: bool  # if so, the entry is state + column, and `changes` holds the next states


class Plan(NamedTuple):
    counter: CounterPlan
    row_of: Ints
    column_of: Array
    fate_at: Ints
    changes: Bytes
    limits: Ints
    maps: Maps | None  # None if the tables are too large


def counter_plan_for(
    mask: Mask, weights: Ints, max_count: int, table: bytes | None = None
) -> CounterPlan:
    (down, across), runs = reach_of(mask), runs_of(mask)
    if table:
        method, cells_in_a_number, places = Method.TABLE, 1, np.zeros((1, 2))
    elif _is_rectangle(mask):
        method, cells_in_a_number = Method.RECTANGLE, mask.shape[1]
        places = np.argwhere(np.ones_like(mask[:1])) - (0, across)
    elif np.count_nonzero(mask) <= 2 * len(runs) + _TERMS_FOR_TOTALS:
        method, cells_in_a_number, places = Method.CELLS, 1, np.argwhere(mask) - (0, across)
    else:  # the totals start one column before the mask
        method, cells_in_a_number = Method.RUNS, int((runs[:, 2] - runs[:, 1]).max())
        places = runs[:, [0, 2, 0, 1]].reshape(-1, 2)
    count_bytes = np.min_scalar_type(max_count).itemsize
    line_limit = cells_in_a_number * int(weights.max())
    line_bytes = min(max(np.min_scalar_type(line_limit).itemsize, count_bytes // 2), count_bytes)
    terms = np.ascontiguousarray(places * (1, line_bytes), np.int32)
    added_centre = method is Method.RECTANGLE and not mask[down, across]
    sizes = line_limit, line_bytes, count_bytes
    return CounterPlan(method, (down, across), terms, added_centre, table, weights, *sizes)


def _is_rectangle(mask: Mask) -> bool:
    return bool(with_centre(mask, True).all())


def plan_for(rule: Counting) -> Plan:
    starts, fates, max_count = _by_kernel_count(rule)
    fates, changes, limits = _as_changes(rule, fates)
    fates, row_of_state = _distinct(fates)
    columns, column_of_interval = _distinct(fates.T)

    # Intervals that lie side by side and share a column become one.
    is_new = np.append(True, column_of_interval[1:] != column_of_interval[:-1])
    starts, column_of_interval = starts[is_new], column_of_interval[is_new]
    lengths = np.diff(starts, append=max_count + 1)
    column_of = np.repeat(column_of_interval.astype(np.uint32), lengths)

    counter = counter_plan_for(rule.mask, rule.weights, max_count, rule.table)
    row_of, fate_at = row_of_state * len(columns), columns.T.flatten()
    plan = Plan(counter, row_of, column_of, fate_at, changes, limits, None)
    return plan._replace(maps=_maps(plan, starts))


def _by_kernel_count(rule: Counting) -> tuple[Ints, Ints, int]:
    """Restate the rule's intervals and fates in the counts that the kernels give, with the most."""
    states = np.arange(rule.states)[:, None]
    if rule.table:  # the count is 0 or 1, but under B0 the circuit also sets the byte's other bits
        starts, max_count = np.array([0, 1, 2, 255]), 255 if rule.table[0] else 1
        fates = rule.fates_at(states, [0, 1, 0, 1])
    else:  # if the kernels count the centre, each state's intervals start later by its weight
        own = rule.weights * _is_rectangle(rule.mask)
        max_count = rule.max_count + int(own.max())
        starts = np.unique(np.append(rule.starts + np.unique(own)[:, None], 0))
        fates = rule.fates_at(states, starts - own[:, None])
    return starts[starts <= max_count], fates[:, starts <= max_count], max_count


def _distinct(rows: Array) -> tuple[Array, Ints]:
    """Return each distinct row once, and which of those each row is."""
    rows = np.ascontiguousarray(rows)
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}")[:, 0]
    _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return rows[examples], numbers.astype(np.int64)


def _as_changes(rule: Counting, fates: Ints) -> tuple[Ints, Bytes, Ints]:
    """Renumber the fates by what they add to a state. Return those, their changes and limits."""
    # A fate gives different changes in different states, so take each pair that occurs.
    state_of_entry = np.arange(len(fates))[:, None]
    pairs, pair_of_entry = np.unique(fates * _BYTE + state_of_entry, return_inverse=True)
    old_fates, states = pairs // _BYTE, pairs[:, None] % _BYTE
    outcomes = rule.outcomes[old_fates].astype(np.int64)
    if rule.states > _SHUFFLE:  # going from the last state to 0 then counts as one more step
        outcomes[(states == rule.states - 1) & (outcomes == 0)] = rule.states
    changes_and_limits = np.hstack([(outcomes - states) % _BYTE, rule.limits[old_fates]])
    distinct, fate_of_pair = _distinct(changes_and_limits)
    changes, limits = np.hsplit(distinct, 2)
    return fate_of_pair[pair_of_entry].reshape(fates.shape), changes.astype(np.uint8), limits.copy()


def _maps(plan: Plan, starts: Ints) -> Maps | None:
    is_wide = plan.counter.count_bytes > 1
    if (
        len(plan.fate_at) > _BYTE
        or plan.changes.shape[1] > _MAX_OUTCOMES
        or (is_wide and len(starts) > _MAX_WIDE_INTERVALS)
    ):
        return None
    column = plan.column_of[starts] if is_wide else plan.column_of
    fours = max(1, math.ceil((len(starts) - 1) / 4))  # the kernel compares four at a time
    further_starts = np.zeros(4 * fours, np.uint32)
    further_starts[: len(starts) - 1] = starts[1:]
    changes = np.diff(plan.changes[plan.fate_at].T, axis=0, prepend=np.uint8(0))
    limits = np.minimum(plan.limits[plan.fate_at].T >> 32, _BYTE - 1)
    states, columns = np.arange(len(plan.row_of)), np.arange(column.max() + 1)[:, None]
    is_direct = len(changes) == 1 and states.size * columns.size <= _SHUFFLE
    if is_direct:
        changes = (states + changes[0, plan.row_of + columns]).reshape(1, -1) % _BYTE
        column = column * len(states)
    return Maps(
        plan.row_of.astype(np.uint8),
        column.astype(np.uint8),
        further_starts,
        np.ascontiguousarray(changes, np.uint8),
        np.ascontiguousarray(limits, np.uint8),
        is_direct,
    )
