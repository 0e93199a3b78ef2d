"""All that engines and file formats may know of a rule."""

from functools import lru_cache
from typing import NamedTuple

from fastlife._rules.grids import Grid, parse_grid
from fastlife._rules.notation import parse_table, spell_table
from fastlife._shared.messages import brief


class RuleSpec(NamedTuple):
    table: bytes  # see tables.py
    grid: Grid | None
    text: str  # the canonical spelling of both

    def __str__(self) -> str:
        return self.text

    def require_no_b0(self) -> None:
        if self.table[0]:
            raise ValueError(
                f"rule {brief(self.text)} is a B0 rule, which fills the whole plane at once; "
                "a Universe cannot run it, but step() on an array can"
            )


@lru_cache(maxsize=256)
def parse_rule(text: str) -> RuleSpec:
    body, colon, suffix = text.strip().partition(":")
    try:
        table = parse_table(body)
        grid = parse_grid(suffix) if colon else None
    except ValueError as error:
        raise ValueError(f"rule {brief(text)} {error}") from None
    return spec_for(table, grid)


def spec_for(table: bytes, grid: Grid | None = None) -> RuleSpec:
    return RuleSpec(table, grid, spell_table(table) + (f":{grid}" if grid else ""))


LIFE = parse_rule("B3/S23")
