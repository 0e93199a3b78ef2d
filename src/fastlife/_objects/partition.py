"""The finest division of something periodic into groups that behave alone as they do together."""

from collections import deque

import numpy as np

from fastlife._objects.connected import linked
from fastlife._objects.islands import Islands, gives_birth
from fastlife._objects.names import canonical_pose
from fastlife._objects.orbits import Orbit
from fastlife._objects.places import as_array, as_set
from fastlife._plane.engines.engine import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Ints

_MAX_CHOICES = 2000  # beyond this many tries, islands that depend on each other stay one object


def divided(orbit: Orbit, rule: RuleSpec, limits: Limits) -> list[Orbit]:
    """Divide it first in a way that needs no choice, and then each group as finely as it goes."""
    places, islands = _followed(orbit, rule)
    if not islands.roots.any():
        return [orbit]
    labels = islands.independent_roots()
    if labels.any():
        parts = _parts(orbit, places, labels, rule, limits)
        return [piece for part in parts for piece in divided(part, rule, limits)]
    if not _finest(islands, rule).any():
        return [orbit]
    # Several divisions may be equally fine. One pose makes the choice the same however it lies.
    generation, orientation = canonical_pose(orbit, rule.is_isotropic)
    posed = orbit.later(generation).turned(orientation)
    places, islands = _followed(posed, rule)
    parts = _parts(posed, places, _finest(islands, rule), rule, limits)
    return [part.turned(orientation.inverse()).later(-generation) for part in parts]


def _followed(orbit: Orbit, rule: RuleSpec) -> tuple[Array, Islands]:
    """Follow a period, after which each cell is the one that started in its place."""
    places = as_array(sorted(orbit.phases[0]))
    islands = Islands(places - places.min(axis=0), rule.table, len(orbit.phases))
    for _ in orbit.phases:
        islands.step()
        if not islands.roots.any():
            return places, islands
    islands.roots = linked(islands.roots, islands.labels, np.arange(len(places)))
    return places, islands


def _parts(
    orbit: Orbit, places: Array, labels: Ints, rule: RuleSpec, limits: Limits
) -> list[Orbit]:
    if not labels.any():
        return [orbit]
    order = labels.argsort(kind="stable")
    groups = np.split(places[order], np.flatnonzero(np.diff(labels[order])) + 1)
    found = (Orbit.of(as_set(cells), rule, len(orbit.phases), limits) for cells in groups)
    return [part for part in found if part]


def _finest(islands: Islands, rule: RuleSpec) -> Ints:
    """A group that would give birth must join another at that junction. Try fewer joins first."""
    junctions, table = islands.junctions(), np.frombuffer(rule.table, bool)
    pending, seen = deque([islands.roots]), set[bytes]()
    while pending and len(seen) < _MAX_CHOICES:
        roots = pending.popleft()
        groups = np.where(junctions >= 0, roots[junctions], -1)
        if not len(births := np.argwhere(gives_birth(groups, table))):
            return roots
        around, parent = groups[births[0, 0]], groups[tuple(births[0])]
        for other in np.setdiff1d(around, [-1, parent]):
            joined = np.where(roots == max(parent, other), min(parent, other), roots)
            if (key := joined.tobytes()) not in seen:
                seen.add(key)
                pending.append(joined)
    return np.zeros_like(islands.roots)
