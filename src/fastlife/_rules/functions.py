"""Turning a user's function into a counting rule, by calling it for every case that it covers."""

import inspect
import math
import numbers
import pickle
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, product
from typing import Any

import numpy as np

from fastlife._rules.counting import CERTAIN, MAX_STATES, Counting
from fastlife._rules.masks import Mask, checked_mask, with_centre
from fastlife._rules.reduction import in_least_counts, in_least_numbers
from fastlife._shared.api import brief, integer, warn
from fastlife._shared.types import Bytes, Ints

MAX_CALLS = 1 << 20  # a second or two
_ROUNDING = 1e-9  # probabilities such as 0.1, 0.2 and 0.7 may add up to a little over 1
_MT19937_BYTES = 625 * 4  # its state is 624 words of 32 bits, and its place among them
_NOT_A_PROBABILITY = "each probability must be a number from 0 to 1"

Fate = tuple[tuple[int, int], ...]  # each possible next state, with its limit
_Case = tuple[int, tuple[Any, ...]]  # a cell's state, and the function's arguments for that cell
_INTEGERS = (int, np.integer, np.bool_)
_REALS = (float, numbers.Real)  # the first is much quicker to check


def rule_of_counts(function: Any, states: Any, neighborhood: Any, weights: Any) -> Counting:
    states, mask = _checked(function, "(state, count)", states, neighborhood)
    amounts = _checked_weights(weights, states)
    counts = int(mask.sum()) * int(amounts.max()) + 1
    if states * counts > MAX_CALLS:
        raise ValueError(
            f"{states} states and {brief(counts)} counts are over the limit of 2^20 pairs; use "
            "fewer states, a smaller neighborhood, or smaller numbers in it or in weights"
        )
    cases = ((pair[0], pair) for pair in product(range(states), range(counts)))
    fates, outcomes, limits = _answers(function, cases, states, "state {} and count {}")
    counted = in_least_numbers(fates.reshape(states, counts), mask, amounts)
    return Counting(*counted, outcomes, limits).simplified()


def rule_of_cells(function: Any, states: Any, neighborhood: Any) -> Counting:
    states, mask = _checked(function, "a tuple of cells", states, neighborhood)
    if mask.dtype != bool:
        raise ValueError(
            f"neighborhood holds {mask.max()}, but here it only picks the cells, with 0 and 1; "
            "to count a cell several times, use Rule.from_function"
        )
    size = int(with_centre(mask, True).sum())
    most = max(cells for cells in range(MAX_CALLS.bit_length()) if states**cells <= MAX_CALLS)
    if size > most:
        raise ValueError(
            f"{size} cells of {states} states can be filled in {states}^{size} ways, which is over "
            f"the limit of 2^20; use fewer states or at most {most} cells, with the centre. If "
            "only a count of the neighbours matters, use Rule.from_function"
        )
    centre = int(mask.flat[: mask.size // 2].sum())
    cases = ((cells[centre], (cells,)) for cells in product(range(states), repeat=size))
    fates, outcomes, limits = _answers(function, cases, states, "the cells {}")
    counted = in_least_counts(fates.reshape((states,) * size), mask)
    return Counting(*counted, outcomes, limits).simplified()


def _checked(function: Any, arguments: str, states: Any, neighborhood: Any) -> tuple[int, Mask]:
    if not callable(function):
        raise TypeError(f"function must be one of {arguments}, not {brief(function)}")
    return integer(states, "states", least=2, most=MAX_STATES), checked_mask(neighborhood)


def _answers(
    function: Any, cases: Iterable[_Case], states: int, wording: str
) -> tuple[Ints, Bytes, Ints]:
    """Return each case's fate, with the outcomes and limits of those, as `Counting` has them.

    `wording` says in an error what the arguments were.
    """
    known: dict[Fate, int] = {}
    fates, values = [], _values_named_by(function)
    generators_before = _states_of_generators(values)
    for state, arguments in cases:
        try:
            result = function(*arguments)
        except Exception as error:
            error.add_note(f"fastlife was calling the function for {wording.format(*arguments)}")
            raise
        try:
            fates.append(known.setdefault(_fate(result, state, states), len(known)))
        except ValueError as error:
            raise ValueError(
                f"for {wording.format(*arguments)} the function returned {brief(result)}; {error}"
            ) from None
    if _states_of_generators(values) != generators_before:
        warn(
            "the function draws random numbers, but it is called only once for each case, so "
            "those draws are frozen into the rule; for chance, return a dict from next states to "
            "their probabilities, such as {1: 0.001}"
        )
    choices = max(map(len, known))
    both = np.array([fate + fate[-1:] * (choices - len(fate)) for fate in known], np.int64)
    return np.array(fates, np.int64), both[..., 0].astype(np.uint8), both[..., 1]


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
        states.append(_state_of(numpy_random.get_bit_generator()))
    return [random.getstate(), *states]


def _state_of(source: Any) -> bytes:
    """NumPy's usual source is read in place, as its `state` would make a small rule much slower."""
    ctypes = sys.modules.get("ctypes")  # NumPy has imported it, unless this Python lacks it
    if ctypes and type(source) is np.random.MT19937:
        return bytes(ctypes.string_at(source.ctypes.state_address, _MT19937_BYTES))
    return pickle.dumps(source.state)


def _checked_weights(weights: Any, states: int) -> Ints:
    if weights is None:
        return np.array([state == 1 for state in range(states)], np.int64)
    values = _for_each_state(weights, "weights", states)
    if not any(isinstance(value, list | tuple | range) or np.ndim(value) for value in values):
        return np.array(list(map(_weight, values)), np.int64)
    rows = (_for_each_state(row, f"weights[{own}]", states) for own, row in enumerate(values))
    return np.array([list(map(_weight, row)) for row in rows], np.int64)


def _for_each_state(values: Any, name: str, states: int) -> list[Any]:
    if isinstance(values, str | Mapping | set) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list such as [0, 1, 0], not {brief(values)}")
    if len(listed := list(values)) != states:
        raise ValueError(
            f"{name} has {len(listed)} values, but there are {states} states; give one for each"
        )
    return listed


def _weight(value: Any) -> int:
    number = int(value) if isinstance(value, bool | np.bool_) else value
    return integer(number, "each weight", most=MAX_CALLS)


def _fate(result: Any, state: int, states: int) -> Fate:
    """An error's text says what the function should have returned."""
    if _is_state(result, states):
        return ((int(result), CERTAIN),)
    if isinstance(result, Mapping) and all(_is_state(key, states) for key in result):
        chances = [(int(key), float(p)) for key, p in result.items() if isinstance(p, _REALS)]
        if len(chances) < len(result):
            raise ValueError(_NOT_A_PROBABILITY)
        return _with_limits(state, *chances)
    advice = f"return a state from 0 to {states - 1}, or a dict from such states to probabilities"
    returned = list(result) if isinstance(result, Mapping) else [result]
    if all(_is_state(value, MAX_STATES) for value in returned):
        advice += f"; for more states, pass states={int(max(returned)) + 1} or more"
    raise ValueError(advice)


def _is_state(value: Any, states: int) -> bool:
    return isinstance(value, _INTEGERS) and 0 <= int(value) < states


@lru_cache(maxsize=1024)  # most rules have few answers, and this is slower than their functions
def _with_limits(state: int, *chances: tuple[int, float]) -> Fate:
    probabilities = [p for _, p in chances if 0 <= p <= 1 + _ROUNDING]
    if len(probabilities) < len(chances):
        raise ValueError(_NOT_A_PROBABILITY)
    if (total := math.fsum(probabilities)) > 1 + _ROUNDING:
        raise ValueError(f"the probabilities add up to {total:.10g}, and may add up to 1 at most")
    shares = {key: round(p * CERTAIN) for key, p in chances}
    # What is left keeps the cell as it is. What rounding alone leaves goes to the likeliest state.
    is_whole = abs(total - 1) < 2 / CERTAIN or sum(shares.values()) > CERTAIN
    last = max(shares, key=lambda key: (shares[key], key)) if is_whole else state
    shares[last] = shares.get(last, 0) + CERTAIN - sum(shares.values())
    outcomes = sorted(key for key in shares if shares[key])
    return tuple(zip(outcomes, accumulate(shares[key] for key in outcomes), strict=True))
