"""All that engines and file formats may know of a rule."""

import re
from functools import lru_cache
from typing import NamedTuple

from fastlife._rules.grids import Grid, parse_grid
from fastlife._rules.notation import parse_table, spell_table
from fastlife._shared.messages import brief

_INVERTED = b"\1\0".ljust(256)


class RuleSpec(NamedTuple):
    table: bytes  # see tables.py
    grid: Grid | None
    text: str  # the canonical spelling of both

    def __str__(self) -> str:
        return self.text

    @property
    def alternates(self) -> bool:
        """Whether the empty plane is dead at even generations and alive at odd ones."""
        return bool(self.table[0] and not self.table[-1])

    def background(self, generation: int) -> int:
        return generation % 2 if self.alternates else self.table[0]

    def table_from(self, generation: int) -> bytes:
        """Return the table for the cells that differ from the background, which has no B0."""
        table = self.table[::-1] if self.background(generation) else self.table
        return table.translate(_INVERTED) if self.background(generation + 1) else table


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


def spec_for(table: bytes, grid: Grid | None = None) -> RuleSpec:
    return RuleSpec(table, grid, spell_table(table) + (f":{grid}" if grid else ""))


LIFE = parse_rule("B3/S23")
