"""The bounded grids that a rule's text can name after a colon."""

import re
from typing import NamedTuple

from fastlife._shared.types import Bounds

_OTHER_GRIDS = {"K": "a Klein bottle", "C": "a cross-surface", "S": "a sphere"}


class Grid(NamedTuple):
    kind: str  # "T" is a torus, and "P" a plane with a dead outside
    width: int
    height: int

    @property
    def extent(self) -> Bounds:
        top, left = -(self.height // 2), -(self.width // 2)
        return Bounds(top, left, top + self.height, left + self.width)

    def __str__(self) -> str:
        return f"{self.kind}{self.width},{self.height}"


def parse_grid(suffix: str) -> Grid | None:
    """Return None for the open plane, or raise a ValueError that continues "rule ... "."""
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
