"""All that engines and file formats may know of a rule."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, lru_cache

from fastlife._rules import larger, tables
from fastlife._rules.counting import Counting, generations
from fastlife._rules.grids import Grid, parse_grid
from fastlife._rules.masks import shaped
from fastlife._rules.notation import (
    generations_lookalike,
    parse_table,
    spell_generations,
    spell_table,
    spelling_for,
)
from fastlife._shared.api import brief, warn

_INVERTED = b"\1\0".ljust(256)


class Family(StrEnum):
    """Each value completes the words "this rule is"."""

    TABLE = "a two-state 3x3 rule"
    GENERATIONS = "a Generations rule"
    LARGER = "a Larger than Life rule"
    WIREWORLD = "WireWorld"
    FUNCTION = "a rule made from a function"


@dataclass(frozen=True)
class RuleSpec:
    identity: str  # equal for rules that behave alike on the same grid
    text: str = field(compare=False)  # the canonical spelling; for Family.FUNCTION, a description
    family: Family = field(compare=False)
    # A table of 512 next states for Family.TABLE (see tables.py), and otherwise a counting rule.
    transitions: bytes | Counting = field(compare=False)
    grid: Grid | None = field(compare=False, default=None)

    def __str__(self) -> str:
        return self.text

    @property
    def table(self) -> bytes:
        """Only code that is written for Family.TABLE may read this."""
        assert isinstance(self.transitions, bytes)
        return self.transitions

    @cached_property
    def counting(self) -> Counting | None:
        return self.transitions if isinstance(self.transitions, Counting) else None

    @property
    def states(self) -> int:
        return self.counting.states if self.counting else 2

    @property
    def radius(self) -> int:
        return self.counting.radius if self.counting else 1

    @property
    def is_random(self) -> bool:
        return bool(self.counting and self.counting.is_random)

    @cached_property
    def code(self) -> int | None:
        """The 18 bits of a B/S rule on all eight neighbours, or None for any other rule."""
        return None if self.counting else tables.as_code(self.table)

    @cached_property
    def is_on_row(self) -> bool:
        """Whether the rule looks only along a cell's own row, so that a 1-D array is a board."""
        if self.counting:
            return self.counting.is_on_row
        return tables.is_elementary(self.table)

    @cached_property
    def is_isotropic(self) -> bool:
        return not self.counting and tables.is_isotropic(self.table)

    @cached_property
    def keeps_space_empty(self) -> bool:
        if not (rule := self.counting):
            return not self.table[0]
        count = rule.table[0] if rule.table else rule.weights.flat[0] * rule.mask.sum()
        return not rule.outcomes[rule.fates_at(0, count)].any()

    @cached_property
    def alternates(self) -> bool:
        """Whether the empty plane is dead at even generations and alive at odd ones."""
        return not self.counting and bool(self.table[0] and not self.table[-1])

    def background(self, generation: int) -> int:
        return generation % 2 if self.alternates else int(not self.keeps_space_empty)

    def against_background(self, generation: int) -> "RuleSpec":
        """Return the rule that steps the cells which differ from the background. It has no B0."""
        if self.keeps_space_empty:
            return self
        table = self.table[::-1] if self.background(generation) else self.table
        return spec_for(table.translate(_INVERTED) if self.background(generation + 1) else table)

    def require_table(self, what: str) -> None:
        """Refuse by name what only a two-state 3x3 rule can do."""
        if self.counting:
            raise ValueError(
                f"there is no {what} for the rule {brief(self.text)}, which is {self.family}; "
                f"that needs {Family.TABLE}"
            )

    def require_two_states(self, what: str) -> None:
        if self.states > 2:
            raise ValueError(
                f"there is no {what} for the rule {brief(self.text)}, which has {self.states} "
                "states; work on windows, or make a two-state universe from coords()"
            )

    def on(self, grid: Grid | None) -> "RuleSpec":
        """Put a rule that has no grid on one."""
        if not (grid and (grid.width or grid.height)):
            return self
        return replace(self, identity=f"{self.identity}:{grid}", text=f"{self}:{grid}", grid=grid)


@lru_cache(maxsize=256)
def spec_for(table: bytes, states: int = 2) -> RuleSpec:
    if states == 2:
        return RuleSpec(text := spell_table(table), text, Family.TABLE, table)
    text = spell_generations(table, states)
    return RuleSpec(text, text, Family.GENERATIONS, generations(table, states))


def spec_for_counting(rule: Counting, family: Family = Family.FUNCTION, text: str = "") -> RuleSpec:
    """A rule that is really a two-state 3x3 or a Generations rule becomes that rule."""
    if table := rule.as_generations():
        return spec_for(table, rule.states)
    digest, chance = rule.digest(), ", with chance" * rule.is_random
    text = text or f"<function {digest[:8]}: {rule.states} states, radius {rule.radius}{chance}>"
    return RuleSpec(digest, text, family, rule)


def parse_rule(text: str) -> RuleSpec:
    spec, lookalike = _parse_text(text)
    if lookalike:
        warn(
            f"rule {brief(text)} was read as the isotropic rule {spec}, as Golly reads it; for the "
            f"Generations rule, write {lookalike!r}"
        )
    return spec


@lru_cache(maxsize=256)
def _parse_text(text: str) -> tuple[RuleSpec, str | None]:
    """Return the rule, and the spelling of another that may have been meant."""
    tidy = re.sub(r" ?([/,:]) ?", r"\1", " ".join(text.split())) if " " in text else text.strip()
    # The description of a rule from a function, which starts with "<", has a colon of its own.
    body, colon, suffix = (tidy, "", "") if tidy.startswith("<") else tidy.partition(":")
    try:
        spec = _parse(spelling_for(body) or body, parse_grid(suffix) if colon else None)
    except ValueError as error:
        raise ValueError(f"rule {brief(text)} {error}") from None
    return spec, generations_lookalike(body) if spec.family is Family.TABLE else None


def _parse(text: str, grid: Grid | None) -> RuleSpec:
    if text == "wireworld":  # 1 is a head, 2 a tail and 3 wire, which one or two heads excite
        next_states = [[0, 0, 0], [2, 2, 2], [3, 3, 3], [3, 1, 3]]
        rule = Counting.certain(shaped("M", 1), [0, 1, 0, 0], [0, 1, 3], next_states)
        return spec_for_counting(rule, Family.WIREWORLD, "WireWorld").on(grid)
    if not larger.START.match(text.lower()):
        return spec_for(*parse_table(text)).on(grid)
    rule, spelling, radius = larger.parse(text.lower())
    if grid and not grid.is_plain:
        raise ValueError("names a grid that Larger than Life lacks; write ':T30,20' or ':P30,20'")
    if grid:  # Golly raises each side to the rule's width, even a side of 0
        grid = grid._replace(width=max(grid.width, 2 * radius), height=max(grid.height, 2 * radius))
    return spec_for_counting(rule, Family.LARGER, spelling).on(grid)


LIFE = parse_rule("B3/S23")
