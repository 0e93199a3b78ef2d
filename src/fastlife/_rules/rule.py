"""Rules, and the bounded grids that their text can name."""

import re
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

from fastlife._messages import brief
from fastlife._notation import parse_table, spell_table
from fastlife._types import Bounds

_OTHER_GRIDS = {"K": "a Klein bottle", "C": "a cross-surface", "S": "a sphere"}


class Grid(NamedTuple):
    kind: str  # "T" is a torus, and "P" a plane with a dead outside
    width: int
    height: int

    @property
    def extent(self) -> Bounds:
        top, left = -(self.height // 2), -(self.width // 2)
        return top, left, top + self.height, left + self.width


class Rule:
    """A two-state rule on the 3x3 neighbourhood.

    Rules are immutable and hashable, and equal when they behave alike on the same grid. `str()`
    gives the canonical spelling: B/S if there is one, then Hensel's notation, then MAP.

    Parameters
    ----------
    text : str or Rule
        B/S notation in any usual spelling, with a final ``V`` or ``H`` for the von Neumann or
        hexagonal neighbourhood; Hensel's isotropic notation; or a MAP string. For a `Universe`,
        ``:Tw,h`` or ``:Pw,h`` may follow.

    Examples
    --------
    >>> Rule("23/36")
    Rule('B36/S23')
    >>> Rule("Life") == Rule("b3s23")
    True
    """

    __module__ = "fastlife"  # pickles name it, and only the public name is promised to last
    __slots__ = ("_grid", "_table", "_text")
    _grid: Grid | None
    _table: bytes
    _text: str

    def __new__(cls, text: "str | Rule") -> "Rule":
        if isinstance(text, Rule):
            return text
        if not isinstance(text, str):
            raise TypeError(f"rule must be a string such as 'B3/S23' or a Rule, not {brief(text)}")
        rule = super().__new__(cls)
        for name, value in zip(Rule.__slots__, _parse(text), strict=True):
            object.__setattr__(rule, name, value)
        return rule

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Rule cannot be changed; make a new one")

    def __delattr__(self, name: str) -> NoReturn:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Rule) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._table)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Rule({self._text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self._text,)

    def _require_no_b0(self) -> None:
        if self._table[0]:
            raise ValueError(
                f"rule {brief(self._text)} is a B0 rule, which fills the whole plane at once; "
                "a Universe cannot run it, but step() on an array can"
            )

    def _unbounded(self) -> "Rule":
        return Rule(self._text.partition(":")[0]) if self._grid else self


@lru_cache(maxsize=256)
def _parse(text: str) -> tuple[Grid | None, bytes, str]:
    body, colon, suffix = text.strip().partition(":")
    try:
        table = parse_table(body)
        grid = _parse_grid(suffix) if colon else None
    except ValueError as error:
        raise ValueError(f"rule {brief(text)} {error}") from None
    ending = f":{grid.kind}{grid.width},{grid.height}" if grid else ""
    return grid, table, spell_table(table) + ending


def _parse_grid(suffix: str) -> Grid | None:
    kind, sizes = suffix[:1].upper(), suffix[1:]
    match = re.fullmatch(r"([0-9]{0,10})(?:,([0-9]{1,10}))?", sizes)
    if kind in ("T", "P") and match and (match[1] or not match[2]):
        width = int(match[1] or 0)
        height = int(match[2] or width)
        if bool(width) == bool(height):
            return Grid(kind, width, height) if width else None
        found = "an infinite cylinder" if kind == "T" else "an infinite strip"
    elif kind == "T" and re.fullmatch(r"\d+([+-]\d+)?,\d+([+-]\d+)?", sizes):
        found = "a shifted torus"
    else:
        found = _OTHER_GRIDS.get(kind, "a grid that cannot be read")
    raise ValueError(
        f"names {found}; a Universe takes ':Tw,h' or ':Pw,h' with both sides finite, "
        "and arrays take boundary= instead"
    )


LIFE = Rule("B3/S23")
