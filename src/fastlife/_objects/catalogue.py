"""The clusters of cells that have been met under one rule, each worked out only once."""

import operator
from functools import cached_property

from fastlife._objects.islands import divided
from fastlife._objects.orbits import Orbit, corner_of, moved, name_of
from fastlife._objects.places import Places, places_in
from fastlife._plane.cells.moves import ORIENTATIONS
from fastlife._plane.engines import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Place

_MAX_ENTRIES = 50_000  # about 50 MB, and all the common ones come back at once

Codes = tuple[str, ...]  # the apgcode of each object


class Cluster:
    """Some cells that are periodic by themselves. They may be several objects."""

    def __init__(self, orbit: Orbit, catalogue: "Catalogue", codes: Codes = ()) -> None:
        self.orbit, self._catalogue, self._codes = orbit, catalogue, codes

    @cached_property
    def track(self) -> list[float]:
        return self.orbit.track(operator.truediv)

    @cached_property
    def objects(self) -> list[Orbit]:
        return divided(self.orbit, self._catalogue.rule, self._catalogue.limits)

    def codes(self) -> Codes:
        if not self._codes:
            self._codes = tuple(map(self._catalogue.name, self.objects))
            self._catalogue.remember(self.orbit, self._codes)
        return self._codes


class Catalogue:
    def __init__(self, rule: RuleSpec, limits: Limits) -> None:
        self.rule, self.limits = rule, limits
        # By its cells: a cluster or else None, and the longest period that was looked for.
        self._clusters: dict[bytes, tuple[Cluster | None, int]] = {}
        # Every phase of each named cluster, in one orientation: its orbit, phase and codes.
        self._phases: dict[frozenset[Place], tuple[Orbit, int, Codes]] = {}

    def forget_if_many(self) -> None:
        if len(self._clusters) + len(self._phases) > _MAX_ENTRIES:
            self._clusters, self._phases = {}, {}

    def cluster(self, shape: bytes, max_period: int) -> Cluster | None:
        """Take cells as int32 pairs, and return None unless they are periodic by themselves."""
        cluster, searched = self._clusters.get(shape, (None, 0))
        if not cluster and searched < max_period:
            cluster = self._recalled(places := places_in(shape))
            if not cluster and (orbit := Orbit.of(places, self.rule, max_period, self.limits)):
                cluster = Cluster(orbit, self)
            self._clusters[shape] = cluster, max_period
        return cluster

    def name(self, orbit: Orbit) -> str:
        """Return the apgcode of a single object."""
        if known := self._recalled(orbit.phases[0]):
            return known.codes()[0]
        self.remember(orbit, (code := name_of(orbit),))
        return code

    def remember(self, orbit: Orbit, codes: Codes) -> None:
        for index, phase in enumerate(orbit.phases):
            self._phases[_from_corner(phase)] = orbit, index, codes

    def _recalled(self, places: Places) -> Cluster | None:
        """Find a cluster that has been named, in any phase and orientation."""
        axes = [_from_each_end(line) for line in zip(*places, strict=True)]
        for turn in ORIENTATIONS if self._phases else ():
            rows, cols = axes[::-1] if turn.is_transposed else axes
            turned = frozenset(zip(rows[turn.row_sign], cols[turn.col_sign], strict=True))
            if known := self._phases.get(turned):
                orbit, phase = known[0].turned(turn.inverse()), known[1]
                (top, left), (row, col) = corner_of(places), corner_of(orbit.phases[phase])
                return Cluster(orbit.later(phase, top - row, left - col), self, known[2])
        return None


def _from_each_end(line: tuple[int, ...]) -> dict[int, list[int]]:
    """Count rows or columns from the first, and from the last. The key is a turn's sign."""
    first, last = min(line), max(line)
    return {1: [place - first for place in line], -1: [last - place for place in line]}


def _from_corner(places: Places) -> frozenset[Place]:
    top, left = corner_of(places)
    return moved(places, -top, -left)
