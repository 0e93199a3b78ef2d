"""Check the arguments that array functions share: generations, boundary and rule."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _kernels
from fastlife._arrays.boards import as_stack, check_dtype, check_states
from fastlife._arrays.groups import ALL_BOARDS, ChanceStepper, RuleGroup
from fastlife._kernels.stepper import Stepper
from fastlife._rules.rule import Rule, spec_of, warn_of_probabilities
from fastlife._rules.spec import LIFE, RuleSpec
from fastlife._shared.api import brief, integer
from fastlife._shared.types import Array, Counts, Edge, Edges

Boundary: TypeAlias = str | tuple[str, str] | list[str]
Seed: TypeAlias = Any  # whatever np.random.default_rng takes; naming its types would import it

MAX_GENERATIONS = 2**63 - 1  # the engines count in int64
_SEQUENCES = (list, tuple, range)  # a union would be built anew in each call
_EDGES = {edge.name.lower(): edge for edge in Edge}


def generation_count(value: Any, name: str = "generations", *, least: int = 0) -> int:
    return integer(value, name, least=least, most=MAX_GENERATIONS)


def generation_counts(value: Any, stack: tuple[int, ...]) -> tuple[Counts, int]:
    """Return one count, or a count for each board of a stack; and the largest."""
    if not (isinstance(value, _SEQUENCES) or getattr(value, "ndim", None)):
        count = generation_count(value)
        return count, count
    try:
        counts = np.asarray(value)
    except ValueError:
        raise ValueError(f"generations is ragged; give it the stack's shape, {stack}") from None
    if counts.size and counts.dtype.kind not in "iu":
        raise TypeError(f"generations must hold integers, not {counts.dtype}; use .astype(int)")
    generation_count(counts.min() if counts.size else 0)
    most = generation_count(counts.max()) if counts.size else 0
    return for_each_board(counts.astype(np.int64), stack, "generations", "count"), most


def for_each_board(values: Array, stack: tuple[int, ...], name: str, noun: str) -> Array:
    try:
        return values if values.shape == stack else np.broadcast_to(values, stack)
    except ValueError:
        raise ValueError(
            f"{name} has shape {values.shape}, which does not broadcast to the axes before "
            f"rows and columns, {stack}; give one {noun}, or one for each board"
        ) from None


def edges_of(boundary: Any) -> Edges:
    if isinstance(boundary, str) and boundary in _EDGES:
        return _EDGES[boundary], _EDGES[boundary]
    pair = (boundary, boundary) if isinstance(boundary, str) else boundary
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    is_text = is_pair and all(isinstance(side, str) for side in pair)
    if is_text and pair[0] in _EDGES and pair[1] in _EDGES:
        return _EDGES[pair[0]], _EDGES[pair[1]]
    raise (ValueError if isinstance(pair, tuple | list) else TypeError)(
        "boundary must be 'dead', 'wrap' or 'alive', or a pair of them for (rows, columns), "
        f"not {brief(boundary)}; for a board with no edges, use a Universe"
    )


Rules: TypeAlias = str | Rule | Sequence[str | Rule] | ArrayLike

_MAX_KNOWN_RULES = 1024  # about 4 MB; each rule beyond them displaces the oldest
_MAX_LISTED_RULES = 16 * _MAX_KNOWN_RULES  # or each call with a long list would prepare it again
# A group's boards are copied together and back. On a board this large, that costs more than a call
# for each, and more than threads can repay in fewer generations than these.
_UNCOPIED_BYTES, _UNCOPIED_GENERATIONS = 1 << 17, 64


def stepper_for(rule: Any, boundary: Any, listed: int = 1) -> Stepper:
    """Check one rule and its boundary, and keep their stepper where `try_step` will look.

    `listed` is the number of rules in the same call.
    """
    known: dict[Any, dict[Any, Stepper]] = _kernels.active.known_steppers
    key = tuple(boundary) if isinstance(boundary, list) else boundary
    name = rule._key if isinstance(rule, Rule) else rule
    try:
        return known[name][key]
    except (KeyError, TypeError):
        pass
    stepper = _kernels.stepper_for(_spec_without_grid(rule), edges_of(boundary))
    if len(known) >= _MAX_KNOWN_RULES + min(listed - 1, _MAX_LISTED_RULES):
        with suppress(KeyError, RuntimeError):  # another thread may be doing the same
            del known[next(iter(known))]
    known.setdefault(name, {})[key] = stepper
    return stepper


def _spec_without_grid(rule: Any) -> RuleSpec:
    spec = spec_of(rule)
    if spec.grid:
        raise ValueError(
            f"rule {brief(spec.text)} names a grid, but an array is its own grid; "
            "drop the suffix and pass boundary='wrap' or boundary='dead'"
        )
    return spec


def is_one_rule(rule: Any) -> bool:
    return isinstance(rule, str | Rule)


def rule_groups(
    array: Array, rule: Any, boundary: Any, rng: Any = None, generations: int = MAX_GENERATIONS
) -> list[RuleGroup]:
    """Check the rules, and that the boards hold their states."""
    apart = (
        array.ndim > 2
        and generations < _UNCOPIED_GENERATIONS
        and array.itemsize * array.shape[-2] * array.shape[-1] >= _UNCOPIED_BYTES
    )
    groups = groups_for(rule, boundary, array.shape[:-2], apart)
    stack, is_random = None, False
    for boards, stepper in groups:
        is_random |= stepper.is_random
        if stepper.states > 2 and array.size:
            check_dtype(array.dtype, stepper.states)
            if stack is None:
                stack = array if boards is ALL_BOARDS else as_stack(array)
            check_states(stack[boards], stepper.states)
    if is_random:
        return [RuleGroup(ALL_BOARDS, ChanceStepper(groups, rng))]
    return groups


def groups_for(
    rule: Any, boundary: Any, stack: tuple[int, ...], apart: bool = False
) -> list[RuleGroup]:
    if is_one_rule(rule):
        return [RuleGroup(ALL_BOARDS, stepper_for(rule, boundary))]
    rules = np.array(rule, object) if isinstance(rule, list | tuple) else np.asarray(rule)
    edges = edges_of(boundary)
    may_be_named = not rules.size or isinstance(rules.flat[0], str | Rule)
    if may_be_named and all(issubclass(kind, str | Rule) for kind in set(map(type, rules.flat))):
        return _group_by_rule(rules, boundary, stack, apart)
    truths = np.array(rules.tolist()) if rules.dtype == object and rules.ndim > 1 else rules
    if truths.dtype.kind not in "biuf" or truths.shape[-2:] != (2, 9):
        raise (ValueError if truths.dtype.kind in "biuf" and truths.ndim else TypeError)(
            "rule must be a string such as 'B3/S23' or a Rule, a list of them, or an array of "
            f"truth values of shape (..., 2, 9), not {brief(rule)}"
        )
    warn_of_probabilities(truths, "rule", "from_function")
    bits = np.zeros((*truths.shape[:-2], 32), bool)
    bits[..., :18] = truths.reshape(*truths.shape[:-2], 18)
    codes = np.packbits(bits.reshape(-1), bitorder="little").view("<u4").reshape(bits.shape[:-1])
    codes = for_each_board(codes, stack, "rule, without its last two axes,", "rule").reshape(-1)
    return [RuleGroup(ALL_BOARDS, _kernels.stepper_for_codes(codes, edges))] if codes.size else []


def _group_by_rule(
    rules: Array, boundary: Any, stack: tuple[int, ...], apart: bool
) -> list[RuleGroup]:
    """B/S rules share one group, and any other rule has its own, unless boards are kept `apart`."""
    numbers: dict[Any, int] = {}
    numbered = np.array([numbers.setdefault(rule, len(numbers)) for rule in rules.flat], np.int64)
    chosen = for_each_board(numbered.reshape(rules.shape), stack, "rule", "rule").reshape(-1)
    specs = [_spec_without_grid(rule) for rule in numbers]
    codes = np.array([-1 if spec.code is None else spec.code for spec in specs], np.int64)[chosen]
    with_codes = (codes >= 0).nonzero()[0]
    groups = []
    if len(with_codes) < len(codes):
        if apart:
            steppers = [stepper_for(rule, boundary, len(specs)) for rule in numbers]
            return [RuleGroup(slice(i, i + 1), steppers[n]) for i, n in enumerate(chosen)]
        order = chosen.argsort(kind="stable")
        ends = np.bincount(chosen, minlength=len(specs)).cumsum().tolist()
        for rule, spec, first, end in zip(numbers, specs, [0, *ends], ends, strict=False):
            if spec.code is None and first < end:
                groups.append(RuleGroup(order[first:end], stepper_for(rule, boundary, len(specs))))
    if with_codes.size:
        stepper_for(LIFE.text, boundary, len(specs))  # `try_step` runs codes through this one
        stepper = _kernels.stepper_for_codes(codes[with_codes], edges_of(boundary))
        groups.append(RuleGroup(with_codes if groups else ALL_BOARDS, stepper))
    return groups
