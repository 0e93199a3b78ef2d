"""The clusters of cells that soups leave, each worked out the first time that it is seen."""

import operator
from typing import NamedTuple

from fastlife._objects.names import name_of
from fastlife._objects.orbits import Orbit, corner_of, moved
from fastlife._objects.partition import divided
from fastlife._objects.places import Places, places_in
from fastlife._plane.cells.moves import ORIENTATIONS
from fastlife._plane.engines.engine import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Place

_MAX_PERIOD = 256  # a cluster with a longer one is rare enough to have its whole soup separated
_MAX_CELLS = 1000  # a larger one is nearly always still chaotic
_MAX_SHAPES = 50_000  # about 50 MB, and all the common ones come back at once


class Shape(NamedTuple):
    period: int  # 0 if the cluster is not periodic by itself
    track: tuple[float, ...] = (0.0,) * 6  # see Orbit.track
    codes: tuple[str, ...] = ()
    orbit: Orbit | None = None


def _from_corner(places: Places) -> frozenset[Place]:
    top, left = corner_of(places)
    return moved(places, -top, -left)


class Shapes:
    def __init__(self, rule: RuleSpec, limits: Limits) -> None:
        self._rule, self._limits = rule, limits
        self._numbers: dict[bytes, int] = {}
        # Every phase of each cluster so far, in one orientation: its orbit, phase and objects.
        self._phases: dict[frozenset[Place], tuple[Orbit, int, tuple[str, ...]]] = {}
        self.all: list[Shape] = []

    def forget_if_many(self) -> None:
        if len(self.all) + len(self._phases) > _MAX_SHAPES:
            self._numbers, self._phases, self.all = {}, {}, []

    def number(self, clusters: list[bytes]) -> list[int]:
        """Return the place in `all` of each cluster, given as the int32 pairs of its cells."""
        for cluster in set(clusters) - self._numbers.keys():
            self.all.append(self._examine(places_in(cluster)))
            self._numbers[cluster] = len(self.all) - 1
        return list(map(self._numbers.__getitem__, clusters))

    def _examine(self, places: frozenset[Place]) -> Shape:
        if known := self._recalled(places):
            orbit, codes = known
        elif len(places) <= _MAX_CELLS and (
            found := Orbit.of(places, self._rule, _MAX_PERIOD, self._limits)
        ):
            orbit, codes = found, tuple(map(self.name, divided(found, self._rule, self._limits)))
            self._remember(orbit, codes)
        else:
            return Shape(0)
        return Shape(len(orbit.phases), tuple(orbit.track(operator.truediv)), codes, orbit)

    def _recalled(self, places: Places) -> tuple[Orbit, tuple[str, ...]] | None:
        for turn in ORIENTATIONS:
            if known := self._phases.get(_from_corner([turn.place(*cell) for cell in places])):
                orbit = known[0].turned(turn.inverse())
                (top, left), (row, col) = corner_of(places), corner_of(orbit.phases[known[1]])
                return orbit.later(known[1], top - row, left - col), known[2]
        return None

    def _remember(self, orbit: Orbit, codes: tuple[str, ...]) -> None:
        for index, phase in enumerate(orbit.phases):
            self._phases[_from_corner(phase)] = orbit, index, codes

    def name(self, orbit: Orbit) -> str:
        """Return the apgcode of a single object."""
        if known := self._recalled(orbit.phases[0]):
            return known[1][0]
        self._remember(orbit, (code := name_of(orbit),))
        return code
