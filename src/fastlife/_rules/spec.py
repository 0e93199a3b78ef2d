"""All that engines and file formats may know of a rule."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from fastlife._rules import tables
from fastlife._rules.grids import Grid, parse_grid
from fastlife._rules.notation import parse_table, spell_table
from fastlife._shared.messages import brief

_INVERTED = b"\1\0".ljust(256)


@dataclass(frozen=True)
class RuleSpec:
    text: str  # the canonical spelling, grid and all
    # Only code that is written for two-state 3x3 rules may read this. tables.py describes it.
    table: bytes = field(compare=False)
    grid: Grid | None = field(compare=False)

    def __str__(self) -> str:
        return self.text

    @cached_property
    def code(self) -> int | None:
        """The 18 bits of a B/S rule on all eight neighbours, or None for any other rule."""
        return tables.as_code(self.table)

    @cached_property
    def is_isotropic(self) -> bool:
        return tables.is_isotropic(self.table)

    @property
    def keeps_space_empty(self) -> bool:
        return not self.table[0]

    @property
    def alternates(self) -> bool:
        """Whether the empty plane is dead at even generations and alive at odd ones."""
        return bool(self.table[0] and not self.table[-1])

    def background(self, generation: int) -> int:
        return generation % 2 if self.alternates else self.table[0]

    def against_background(self, generation: int) -> "RuleSpec":
        """Return the rule that steps the cells which differ from the background. It has no B0."""
        if self.keeps_space_empty:
            return self
        table = self.table[::-1] if self.background(generation) else self.table
        return spec_for(table.translate(_INVERTED) if self.background(generation + 1) else table)


@lru_cache(maxsize=256)
def parse_rule(text: str) -> RuleSpec:
    tidy = re.sub(r" ?([/,:]) ?", r"\1", " ".join(text.split()))
    body, colon, suffix = tidy.partition(":")
    try:
        table = parse_table(body)
        grid = parse_grid(suffix) if colon else None
    except ValueError as error:
        raise ValueError(f"rule {brief(text)} {error}") from None
    return spec_for(table, grid)


@lru_cache(maxsize=256)
def spec_for(table: bytes, grid: Grid | None = None) -> RuleSpec:
    return RuleSpec(spell_table(table) + (f":{grid}" if grid else ""), table, grid)


LIFE = parse_rule("B3/S23")
