"""Check the `rule` of an array function: one rule, or one for each board of a stack."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _kernels
from fastlife._arrays.boards import as_stack
from fastlife._arrays.groups import ALL_BOARDS, ChanceStepper, RuleGroup
from fastlife._arrays.options import edges_of, for_each_board
from fastlife._arrays.states import check_dtype, check_states
from fastlife._kernels.stepper import Stepper
from fastlife._rules.rule import Rule, spec_of, warn_of_probabilities
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Edges

Rules: TypeAlias = str | Rule | Sequence[str | Rule] | ArrayLike

_MAX_KNOWN_RULES = 1024  # about 4 MB; each rule beyond them displaces the oldest


def stepper_for(rule: Any, boundary: Any) -> Stepper:
    """Check one rule and its boundary, and keep their stepper where `try_step` will look."""
    known: dict[Any, dict[Any, Stepper]] = _kernels.active.known_steppers
    key = tuple(boundary) if isinstance(boundary, list) else boundary
    try:
        return known[rule][key]
    except (KeyError, TypeError):
        pass
    stepper = _kernels.stepper_for(_spec_without_grid(rule), edges_of(boundary))
    if len(known) >= _MAX_KNOWN_RULES:
        with suppress(KeyError, RuntimeError):  # another thread may be doing the same
            del known[next(iter(known))]
    known.setdefault(rule, {})[key] = stepper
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


def rule_groups(array: Array, rule: Any, boundary: Any, rng: Any = None) -> list[RuleGroup]:
    """Check the rules, and that the boards hold their states."""
    groups = groups_for(rule, boundary, array.shape[:-2])
    for boards, stepper in groups:
        if stepper.states > 2 and array.size:
            check_dtype(array.dtype, stepper.states)
            check_states(array if boards is ALL_BOARDS else as_stack(array)[boards], stepper.states)
    if any(group.stepper.is_random for group in groups):
        return [RuleGroup(ALL_BOARDS, ChanceStepper(groups, rng))]
    return groups


def groups_for(rule: Any, boundary: Any, stack: tuple[int, ...]) -> list[RuleGroup]:
    if is_one_rule(rule):
        return [RuleGroup(ALL_BOARDS, stepper_for(rule, boundary))]
    rules = np.array(rule, object) if isinstance(rule, list | tuple) else np.asarray(rule)
    edges = edges_of(boundary)
    if all(map(is_one_rule, rules.flat)):
        return _group_by_rule(rules, edges, stack)
    truths = np.array(rules.tolist()) if rules.dtype == object and rules.ndim > 1 else rules
    if truths.dtype.kind not in "biuf" or truths.shape[-2:] != (2, 9):
        raise (ValueError if truths.dtype.kind in "biuf" and truths.ndim else TypeError)(
            "rule must be a string such as 'B3/S23' or a Rule, a list of them, or an array of "
            f"truth values of shape (..., 2, 9), not {brief(rule)}"
        )
    warn_of_probabilities(truths, "rule")
    bits = np.zeros((*truths.shape[:-2], 32), bool)
    bits[..., :18] = truths.reshape(*truths.shape[:-2], 18)
    codes = np.packbits(bits.reshape(-1), bitorder="little").view("<u4").reshape(bits.shape[:-1])
    codes = for_each_board(codes, stack, "rule, without its last two axes,", "rule").reshape(-1)
    return [RuleGroup(ALL_BOARDS, _kernels.stepper_for_codes(codes, edges))] if codes.size else []


def _group_by_rule(rules: Array, edges: Edges, stack: tuple[int, ...]) -> list[RuleGroup]:
    """B/S rules share one group, and any other rule has its own."""
    numbers: dict[Any, int] = {}
    numbered = np.array([numbers.setdefault(rule, len(numbers)) for rule in rules.flat], np.int64)
    chosen = for_each_board(numbered.reshape(rules.shape), stack, "rule", "rule").reshape(-1)
    specs = [_spec_without_grid(rule) for rule in numbers]
    codes = np.array([-1 if spec.code is None else spec.code for spec in specs], np.int64)[chosen]
    groups = [
        RuleGroup(boards, _kernels.stepper_for(spec, edges))
        for number, spec in enumerate(specs)
        if spec.code is None and len(boards := np.flatnonzero(chosen == number))
    ]
    if (with_codes := np.flatnonzero(codes >= 0)).size:
        stepper = _kernels.stepper_for_codes(codes[with_codes], edges)
        groups.append(RuleGroup(with_codes if groups else ALL_BOARDS, stepper))
    return groups
