"""The clusters of cells that have been met under one rule, each worked out only once."""

from functools import cached_property

from fastlife._objects.islands import divided
from fastlife._objects.orbits import Orbit, corner_of, moved, name_of
from fastlife._objects.places import Places, places_in
from fastlife._plane.cells.moves import ORIENTATIONS
from fastlife._plane.engines import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Place

_MAX_ENTRIES = 50_000  # about 50 MB, and all the common ones come back at once


class Cluster:
    """Some cells that are periodic by themselves. They may be several objects."""

    def __init__(self, orbit: Orbit, catalogue: "Catalogue") -> None:
        self.orbit, self._catalogue = orbit, catalogue

    @cached_property
    def track(self) -> list[float]:
        return list(map(float, self.orbit.track()))

    @cached_property
    def objects(self) -> list[Orbit]:
        return divided(self.orbit, self._catalogue.rule, self._catalogue.limits)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        catalogue = self._catalogue
        if not (codes := catalogue.recalled(self.orbit)):
            catalogue.remember(self.orbit, codes := tuple(map(catalogue.name, self.objects)))
        return codes


class Catalogue:
    def __init__(self, rule: RuleSpec, limits: Limits) -> None:
        self.rule, self.limits = rule, limits
        # By its cells: a cluster or else None, and the longest period that was looked for.
        self._clusters: dict[bytes, tuple[Cluster | None, int]] = {}
        self._codes: dict[frozenset[Place], tuple[str, ...]] = {}  # by phase, in one orientation

    def forget_if_many(self) -> None:
        if len(self._clusters) + len(self._codes) > _MAX_ENTRIES:
            self._clusters, self._codes = {}, {}

    def cluster(self, shape: bytes, max_period: int) -> Cluster | None:
        """Take cells as int32 pairs, and return None unless they are periodic by themselves."""
        cluster, searched = self._clusters.get(shape, (None, 0))
        if not cluster and searched < max_period:
            orbit = Orbit.of(places_in(shape), self.rule, max_period, self.limits)
            cluster = Cluster(orbit, self) if orbit else None
            self._clusters[shape] = cluster, max_period
        return cluster

    def name(self, orbit: Orbit) -> str:
        """Return the apgcode of a single object."""
        if not (codes := self.recalled(orbit)):
            self.remember(orbit, codes := (name_of(orbit),))
        return codes[0]

    def recalled(self, orbit: Orbit) -> tuple[str, ...] | None:
        """Return the codes of a cluster that was named before, in any phase or orientation."""
        turns = ([turn.place(*cell) for cell in orbit.phases[0]] for turn in ORIENTATIONS)
        return next(filter(None, map(self._codes.get, map(_from_corner, turns))), None)

    def remember(self, orbit: Orbit, codes: tuple[str, ...]) -> None:
        self._codes |= dict.fromkeys(map(_from_corner, orbit.phases), codes)


def _from_corner(places: Places) -> frozenset[Place]:
    top, left = corner_of(places)
    return moved(places, -top, -left)
