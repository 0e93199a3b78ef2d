"""Settle the `rule` of an array function: one rule, or one for each board of a stack."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastlife import _backend
from fastlife._arrays.options import edges_of, for_each_board
from fastlife._rules import tables
from fastlife._rules.rule import Rule, spec_of, warn_of_probabilities
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Edges, Ints

Rules: TypeAlias = str | Rule | Sequence[str | Rule] | ArrayLike

_MAX_KNOWN_RULES = 1024  # about 4 MB; each rule beyond them displaces the oldest
ALL_BOARDS = slice(None)


class RuleGroup(NamedTuple):
    """Boards that one call to the backend can step, by their places in the flattened stack."""

    boards: slice | Ints
    compiled: Any


def compiled_rule(rule: Any, boundary: Any) -> Any:
    """Settle one rule and its edges, and file the result where `try_step` will look for it."""
    known = _backend.active.known_rules
    key = tuple(boundary) if isinstance(boundary, list) else boundary
    try:
        return known[rule][key]
    except (KeyError, TypeError):
        pass
    compiled = _backend.compile_table(_spec_without_grid(rule).table, edges_of(boundary))
    if len(known) >= _MAX_KNOWN_RULES:
        with suppress(KeyError, RuntimeError):  # another thread may be doing the same
            del known[next(iter(known))]
    known.setdefault(rule, {})[key] = compiled
    return compiled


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


def rule_groups(rule: Any, boundary: Any, stack: tuple[int, ...]) -> list[RuleGroup]:
    if is_one_rule(rule):
        return [RuleGroup(ALL_BOARDS, compiled_rule(rule, boundary))]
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
    return [RuleGroup(ALL_BOARDS, _backend.compile_codes(codes, edges))] if codes.size else []


def _group_by_rule(rules: Array, edges: Edges, stack: tuple[int, ...]) -> list[RuleGroup]:
    """B/S rules share one group, and any other rule has its own."""
    numbers: dict[Any, int] = {}
    numbered = np.array([numbers.setdefault(rule, len(numbers)) for rule in rules.flat], np.int64)
    chosen = for_each_board(numbered.reshape(rules.shape), stack, "rule", "rule").reshape(-1)
    specs = [_spec_without_grid(rule) for rule in numbers]
    found = [tables.as_code(spec.table) for spec in specs]
    codes = np.array([-1 if code is None else code for code in found], np.int64)[chosen]
    groups = [
        RuleGroup(boards, _backend.compile_table(spec.table, edges))
        for number, spec in enumerate(specs)
        if found[number] is None and len(boards := np.flatnonzero(chosen == number))
    ]
    if (counting := np.flatnonzero(codes >= 0)).size:
        compiled = _backend.compile_codes(codes[counting], edges)
        groups.append(RuleGroup(counting if groups else ALL_BOARDS, compiled))
    return groups
