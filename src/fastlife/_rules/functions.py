"""Turning a user's function into a counting rule, by calling it for every state and count."""

import inspect
import math
import numbers
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np

from fastlife._rules.counting import (
    CERTAIN,
    MAX_STATES,
    Counting,
    checked_mask,
    reach_of,
    with_centre,
)
from fastlife._shared.api import brief, integer, warn
from fastlife._shared.types import Ints

MAX_CALLS = 1 << 20  # a second or two
_ROUNDING = 1e-9  # probabilities such as 0.1, 0.2 and 0.7 may add up to a little over 1
_MAX_TRACED_CELLS = 1024  # beyond this, finding which counts cannot occur would be slow

Fate = tuple[tuple[int, int], ...]  # each possible next state, with its limit


def tabulated(
    function: Callable[[int, int], Any], states: Any, neighborhood: Any, weights: Any
) -> Counting:
    if not callable(function):
        raise TypeError(f"function must be one of (state, count), not {brief(function)}")
    states = integer(states, "states", least=2, most=MAX_STATES)
    mask, amounts = checked_mask(neighborhood), _checked_weights(weights, states)
    counts = int(mask.sum()) * max(amounts) + 1
    if states * counts > MAX_CALLS:
        raise ValueError(
            f"{states} states and {brief(counts)} counts are over the limit of 2^20 pairs; use "
            "fewer states, a smaller neighborhood or smaller weights"
        )
    known: dict[Fate, int] = {}
    values = _values_named_by(function)
    generators_before = _states_of_generators(values)
    table = np.array(
        [
            [
                known.setdefault(_fate(function, state, count, states), len(known))
                for count in range(counts)
            ]
            for state in range(states)
        ]
    )
    if _states_of_generators(values) != generators_before:
        warn(
            "the function draws random numbers, but it is called only once for each state and "
            "count, so those draws are frozen into the rule; for chance, return a dict from next "
            "states to their probabilities, such as {1: 0.001}"
        )
    choices = max(map(len, known))
    fates = np.array([fate + fate[-1:] * (choices - len(fate)) for fate in known], np.int64)

    # Count the neighbours alone, in the smallest units. Rules that behave alike are then equal.
    least, units = min(amounts), np.array(amounts, np.int64) - min(amounts)
    unit = int(np.gcd.reduce(units)) or 1
    own = np.array(amounts)[:, None] * mask[reach_of(mask)]
    mask = with_centre(mask, False)
    starts = _possible_counts(units // unit, cells := int(mask.sum()))
    table = np.take_along_axis(table, own + cells * least + starts * unit, axis=1)
    outcomes, limits = fates[..., 0].astype(np.uint8), fates[..., 1]
    return Counting(mask, units // unit, starts, table, outcomes, limits).simplified()


def _values_named_by(function: Any) -> list[Any]:
    with suppress(TypeError, ValueError):  # it is no plain function, or a name has no value yet
        variables = inspect.getclosurevars(function)
        defaults = function.__defaults__ or ()
        return [*variables.nonlocals.values(), *variables.globals.values(), *defaults]
    return []


def _states_of_generators(values: list[Any]) -> list[Any]:
    """Record the global random generators, and any that are among some values."""
    import random  # which would add a tenth to the time of importing fastlife

    states: list[Any] = [one.getstate() for one in values if type(one) is random.Random]
    # NumPy imports this at first use, which is slow. If the function does that, it has drawn.
    if numpy_random := sys.modules.get("numpy.random"):
        kinds = numpy_random.Generator, numpy_random.RandomState
        states += [pickle.dumps(one) for one in values if type(one) in kinds]
        states.append(pickle.dumps(numpy_random.get_state(legacy=False)))
    return [random.getstate(), *states]


def _checked_weights(weights: Any, states: int) -> list[int]:
    if weights is None:
        return [int(state == 1) for state in range(states)]
    if isinstance(weights, str | Mapping | set) or not isinstance(weights, Iterable):
        raise TypeError(f"weights must be a list such as [0, 1, 0], not {brief(weights)}")
    amounts = [
        integer(
            int(weight) if isinstance(weight, bool | np.bool_) else weight,
            "each weight",
            most=MAX_CALLS,
        )
        for weight in weights
    ]
    if len(amounts) != states:
        raise ValueError(
            f"weights has {len(amounts)} values, but there are {states} states; give one for each"
        )
    return amounts


def _possible_counts(weights: Ints, cells: int) -> Ints:
    """Return the totals that so many neighbours can make. One of the weights is 0."""
    distinct, most = np.unique(weights).tolist(), cells * int(weights.max())
    if cells > _MAX_TRACED_CELLS or len(distinct) > distinct[-1]:
        return np.arange(most + 1)
    totals = 1  # bit n is set if n can be made
    for _ in range(cells):
        fewer = totals
        for weight in distinct:
            totals |= fewer << weight
    bits = np.frombuffer(totals.to_bytes(most // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little"))


def _fate(function: Callable[[int, int], Any], state: int, count: int, states: int) -> Fate:
    try:
        result = function(state, count)
    except Exception as error:
        error.add_note(f"fastlife was calling the function for state {state} and count {count}")
        raise
    if _is_state(result, states):
        return ((int(result), CERTAIN),)
    cause = f"return a state from 0 to {states - 1}, or a dict from such states to probabilities"
    returned = list(result) if isinstance(result, Mapping) else [result]
    if all(_is_state(value, MAX_STATES) for value in returned):
        cause += f"; for more states, pass states={max(returned, default=0) + 1} or more"
    if isinstance(result, Mapping) and all(_is_state(key, states) for key in result):
        if not all(
            isinstance(p, numbers.Real) and 0 <= float(p) <= 1 + _ROUNDING for p in result.values()
        ):
            cause = "each probability must be a number from 0 to 1"
        elif (total := math.fsum(result.values())) > 1 + _ROUNDING:
            cause = f"the probabilities add up to {total:.10g}, and may add up to 1 at most"
        else:
            return _with_limits(result, state)
    raise ValueError(
        f"for state {state} and count {count} the function returned {brief(result)}; {cause}"
    )


def _is_state(value: Any, states: int) -> bool:
    return isinstance(value, int | np.integer | np.bool_) and 0 <= int(value) < states


def _with_limits(chances: Mapping[Any, Any], state: int) -> Fate:
    shares = {int(key): round(float(p) * CERTAIN) for key, p in chances.items()}
    # What is left keeps the cell as it is. What rounding alone leaves goes to the likeliest state.
    is_whole = abs(math.fsum(chances.values()) - 1) < 2 / CERTAIN or sum(shares.values()) > CERTAIN
    last = max(shares, key=lambda key: (shares[key], key)) if is_whole else state
    shares[last] = shares.get(last, 0) + CERTAIN - sum(shares.values())
    outcomes = sorted(key for key in shares if shares[key])
    return tuple(zip(outcomes, accumulate(shares[key] for key in outcomes), strict=True))
