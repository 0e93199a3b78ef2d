"""The clusters of cells that soups leave, each worked out the first time that it is seen."""

import math
import operator
import struct
from collections.abc import Iterator
from typing import NamedTuple

from fastlife._objects.names import name_of
from fastlife._objects.orbits import REACH, Orbit, corner_of, moved
from fastlife._objects.separation import divided
from fastlife._plane.engine import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Place

_MAX_PERIOD = 32  # a cluster with a longer one is rare enough to have its whole soup separated
_MAX_CELLS = 1000  # a larger one is nearly always still chaotic
_MAX_SHAPES = 50_000  # about 50 MB, and all the common ones come back at once


class Shape(NamedTuple):
    period: int  # 0 if the cluster is not periodic by itself
    track: tuple[float, ...] = (0.0,) * 6  # see Orbit.track
    codes: tuple[str, ...] = ()


class Shapes:
    def __init__(self, rule: RuleSpec, limits: Limits) -> None:
        self._rule, self._limits = rule, limits
        self._numbers: dict[bytes, int] = {}
        self._objects: dict[frozenset[Place], tuple[str, Orbit]] = {}
        self.all: list[Shape] = []

    def forget_if_many(self) -> None:
        if len(self.all) > _MAX_SHAPES:
            self._numbers, self._objects, self.all = {}, {}, []

    def number(self, clusters: list[bytes]) -> list[int]:
        """Return the place in `all` of each cluster, given as the int32 pairs of its cells."""
        for cluster in set(clusters) - self._numbers.keys():
            self.all.append(self._examine(frozenset(struct.iter_unpack("ii", cluster))))
            self._numbers[cluster] = len(self.all) - 1
        return list(map(self._numbers.__getitem__, clusters))

    def _examine(self, places: frozenset[Place]) -> Shape:
        is_small = len(places) <= _MAX_CELLS
        if not (is_small and (orbit := Orbit.of(places, self._rule, _MAX_PERIOD, self._limits))):
            return Shape(0)
        codes = self._known_neighbours(orbit)
        if codes is None:
            codes = tuple(map(self.name, divided(orbit, self._rule, self._limits)))
        return Shape(len(orbit.phases), tuple(orbit.track(operator.truediv)), codes)

    def _known_neighbours(self, orbit: Orbit) -> tuple[str, ...] | None:
        """Most clusters are a few objects that were seen before, and merely lie close together."""
        codes, parts = [], []
        for piece in _touching_pieces(orbit.phases[0]):
            top, left = corner_of(piece)
            if not (known := self._objects.get(moved(piece, -top, -left))):
                return None
            codes.append(known[0])
            parts.append((known[1], top, left))
        period = math.lcm(len(orbit.phases), *(len(part.phases) for part, _, _ in parts))
        is_moving = any(orbit.shift) or any(any(part.shift) for part, _, _ in parts)
        for t in range(1, period + is_moving):
            apart = (part.at(t, top, left) for part, top, left in parts)
            if orbit.at(t) != frozenset().union(*apart):
                return None
        return tuple(codes)

    def name(self, orbit: Orbit) -> str:
        """Return the apgcode of a single object."""
        top, left = corner_of(orbit.phases[0])
        if (shape := moved(orbit.phases[0], -top, -left)) not in self._objects:
            self._objects[shape] = name_of(orbit), orbit.later(0, -top, -left)
        return self._objects[shape][0]


def _touching_pieces(places: frozenset[Place]) -> Iterator[list[Place]]:
    rest = set(places)
    while rest:
        piece = [rest.pop()]
        for row, col in piece:
            for down, across, _ in REACH:
                if (place := (row + down, col + across)) in rest:
                    rest.remove(place)
                    piece.append(place)
        yield piece
