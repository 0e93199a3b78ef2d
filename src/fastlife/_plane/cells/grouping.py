"""Sorting and grouping by several integer columns at once."""

import numpy as np

from fastlife._shared.types import Array, Ints

_KEY_LIMIT = 1 << 62
_FEW = 64  # up to here, NumPy's slow sort on several keys beats making one key


def sort_order(*columns: Array) -> Ints:
    """Return the order that sorts rows by the first column, then the second, and so on."""
    if len(columns[0]) <= _FEW:
        return np.lexsort(columns[::-1])
    key, key_span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        span = int(column.max()) - int(column.min()) + 1
        if key_span * span >= _KEY_LIMIT:
            (key, key_span), (column, span) = _ranks(key), _ranks(column)
        key, key_span = key * span + (column - column.min()).astype(np.int64), key_span * span
    return np.argsort(key, kind="stable")  # the fastest on the long sorted runs that are usual


def _ranks(column: Array) -> tuple[Ints, int]:
    values, ranks = np.unique(column, return_inverse=True)
    return ranks, len(values)


def group(*columns: Array) -> tuple[Ints, Ints]:
    """Return an example row of each distinct kind, in sorted order, and the kind of each row."""
    order = sort_order(*columns)
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for column in columns:
        in_order = column[order]
        is_first[1:] |= in_order[1:] != in_order[:-1]
    kinds = np.empty(len(order), np.int64)
    kinds[order] = is_first.cumsum() - 1
    return order[is_first], kinds
