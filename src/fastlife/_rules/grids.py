"""The bounded grids that a rule's text can name after a colon, as Golly defines them."""

import re
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from fastlife._shared.types import MAX_BITS, NOWHERE, Bounds, Ints

_SIDE = r"([0-9]{0,10})(\*?)([+-][0-9]{1,10})?"  # its length, a twist and a shift
_ENDLESS = 1 << (2 * MAX_BITS)  # beyond any cell


class Kind(StrEnum):
    PLANE = "P"
    TORUS = "T"
    KLEIN_BOTTLE = "K"
    CROSS_SURFACE = "C"
    SPHERE = "S"


class Seam(NamedTuple):
    """How two opposite edges are joined."""

    is_twisted: bool = False
    shift: int = 0

    def across(self, places: Ints, length: int, direction: Ints) -> Ints:
        """Return where one arrives after crossing the seam here, backwards (-1) or forwards (1)."""
        if self.is_twisted:
            return length - 1 - self.shift - places
        return places + direction * self.shift

    def __str__(self) -> str:
        return "*" * self.is_twisted + (f"{self.shift:+}" if self.shift else "")


class Grid(NamedTuple):
    kind: Kind
    width: int  # 0 for a tube or strip that has no end that way
    height: int
    top_seam: Seam = Seam()  # between the top and bottom edges
    side_seam: Seam = Seam()

    @property
    def is_finite(self) -> bool:
        return bool(self.width and self.height)

    @property
    def is_plain(self) -> bool:
        """Whether an array's own boundaries can stand for the edges."""
        return self.kind in (Kind.PLANE, Kind.TORUS) and self.top_seam == self.side_seam == Seam()

    @property
    def corner(self) -> tuple[int, int]:
        return -(self.height // 2), -(self.width // 2)

    @property
    def extent(self) -> Bounds:
        return self.around(Bounds(-_ENDLESS, -_ENDLESS, _ENDLESS, _ENDLESS))

    def around(self, live: Bounds | None) -> Bounds:
        """Return the grid's bounds. Along an endless axis, use those of the live cells."""
        (top, left), live = self.corner, live or NOWHERE
        top, bottom = (top, top + self.height) if self.height else (live.top, live.bottom)
        left, right = (left, left + self.width) if self.width else (live.left, live.right)
        return Bounds(top, left, bottom, right)

    def beyond(self, rows: Ints, cols: Ints) -> tuple[Ints, Ints]:
        """Return the cells that lie just outside a joined grid at these places, from its corner."""
        down, across = rows // self.height, cols // self.width  # -1, 0 or 1
        near_rows, near_cols = rows.clip(0, self.height - 1), cols.clip(0, self.width - 1)
        if self.kind == Kind.SPHERE:  # the top joins the left, and the bottom the right
            return near_cols, near_rows
        new_cols = np.where(down, self.top_seam.across(cols, self.width, down), cols) % self.width
        new_rows = np.where(across, self.side_seam.across(rows, self.height, across), rows)
        return new_rows % self.height, new_cols

    def __str__(self) -> str:
        if self.kind == Kind.SPHERE:
            return f"S{self.width}"
        if self.kind == Kind.CROSS_SURFACE:
            return f"C{self.width},{self.height}"
        return f"{self.kind}{self.width}{self.top_seam},{self.height}{self.side_seam}"


def parse_grid(suffix: str) -> Grid:
    """Both sides may be 0, as in ':T0,0'. An error's text follows on from "rule 'B9' "."""
    if not (found := re.fullmatch(f"([PTKCS]){_SIDE}(?:(,){_SIDE})?", suffix.upper())):
        raise _bad_grid("cannot be read")
    letter, width_text, top_twist, top_shift, comma, height_text, side_twist, side_shift = (
        found.groups("")
    )
    kind, width = Kind(letter), int(width_text or 0)
    height = int(height_text or 0) if comma else width
    top, side = (
        Seam(bool(top_twist), int(top_shift or 0)),
        Seam(bool(side_twist), int(side_shift or 0)),
    )
    is_bare = top == side == Seam()
    if comma and not height_text:
        raise _bad_grid("has no height after its comma")
    if not (width and height):
        if kind not in (Kind.PLANE, Kind.TORUS) or not is_bare:
            raise _bad_grid("has an endless side, as only a plain P or T may")
        return Grid(kind, width, height)
    if kind == Kind.TORUS:
        return Grid(kind, width, height, *_torus_seams(top, side, width, height))
    if kind == Kind.KLEIN_BOTTLE:
        return Grid(kind, width, height, *_klein_seams(top, side, width, height))
    if not is_bare:
        raise _bad_grid("has a twist or a shift, as only a T or a K may")
    if kind == Kind.SPHERE and width != height:
        raise _bad_grid("is a sphere that is not square")
    seam = Seam(is_twisted=kind == Kind.CROSS_SURFACE)
    return Grid(kind, width, height, seam, seam)


def _torus_seams(top: Seam, side: Seam, width: int, height: int) -> tuple[Seam, Seam]:
    if top.is_twisted or side.is_twisted or (top.shift and side.shift):
        raise _bad_grid("is a torus with a twist or with two shifts")
    top_shift, side_shift = np.fmod([top.shift, side.shift], [width, height]).tolist()
    return Seam(shift=top_shift), Seam(shift=side_shift)


def _klein_seams(top: Seam, side: Seam, width: int, height: int) -> tuple[Seam, Seam]:
    """The sides are twisted unless the top is. Any shift means 1, and on an odd side none."""
    twisted, straight, length = (top, side, width) if top.is_twisted else (side, top, height)
    if straight != Seam():
        raise _bad_grid("is a Klein bottle whose twist and shift are not on one side")
    twisted = Seam(True, int(bool(twisted.shift % length) and length % 2 == 0))
    return (twisted, straight) if top.is_twisted else (straight, twisted)


def _bad_grid(cause: str) -> ValueError:
    return ValueError(
        f"names a grid that {cause}; write one such as ':T30,20', ':P30,0', ':T30+5,20', "
        "':K30*,20', ':C30,20' or ':S30'"
    )
