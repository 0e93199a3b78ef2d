"""Following which cells depend on which, and so dividing something periodic into its objects.

Cells that touch, or give birth together, belong to one island. Islands can still depend on each
other where only their crowding keeps a dead cell from being born. Such a place is a junction, and
is kept as the island of each of its nine cells, or -1 where a cell is dead.
"""

from collections import deque
from functools import lru_cache

import numpy as np

from fastlife._objects.orbits import Orbit, canonical_pose
from fastlife._objects.places import as_array, as_set, linked
from fastlife._plane.cells.blocks import group
from fastlife._plane.engines import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._rules.tables import CELLS, CENTRE
from fastlife._shared.types import Array, Ints

_BITS = np.array(CELLS)


@lru_cache(maxsize=8)
def _may_give_birth(table: bytes) -> Array:
    """Say of each neighbourhood whether some part of it would give birth."""
    numbers = np.arange(512)
    is_part = numbers[:, None] & numbers == numbers
    return np.asarray((is_part & np.frombuffer(table, bool)).any(axis=1))


class Islands:
    """An island is numbered by the lowest index, in `places`, of a cell that it came from."""

    def __init__(self, places: Ints, table: bytes, most_generations: int) -> None:
        """No place may be negative."""
        self._table, self._is_fertile = np.frombuffer(table, bool), _may_give_birth(table)
        self._margin = most_generations + 1
        self._pitch = int(places[:, 1].max()) + 2 * self._margin + 1
        if self._pitch * (int(places[:, 0].max()) + 2 * self._margin) >= 1 << 62:
            raise ValueError("objects are followed over an area of 2^62 at most; lower max_period")
        # A live cell adds each of _BITS to the neighbourhood of the cell that is so far from it.
        self._reach = np.array([[(1 - i // 3) * self._pitch + 1 - i % 3] for i in range(9)])
        self._keys = (places + self._margin) @ [self._pitch, 1]
        self.roots = self._islands = np.arange(len(places))  # of the first cells, and of today's
        self._junctions = [np.zeros((0, 9), np.int64)]
        self.generation = self.work = 0

    @property
    def places(self) -> Ints:
        return np.asarray(np.stack(divmod(self._keys, self._pitch), 1) - self._margin, np.int64)

    @property
    def labels(self) -> Ints:
        return self.roots[self._islands]

    def step(self) -> None:
        count = len(self._keys)
        self.generation, self.work = self.generation + 1, self.work + count
        if not count:
            return
        targets = (self._reach + self._keys).ravel()
        order = targets.argsort(kind="stable")
        targets, (ways, sources) = targets[order], divmod(order, count)
        is_first = np.ones(len(order), bool)
        np.not_equal(targets[1:], targets[:-1], out=is_first[1:])
        starts, which, islands = is_first.nonzero()[0], is_first.cumsum() - 1, self.labels[sources]
        numbers, firsts = np.add.reduceat(_BITS[ways], starts), islands[starts]
        lives = self._table[numbers]
        if (differs := islands != firsts[which]).any():
            touches = lives | (numbers & CENTRE != 0)
            if (joins := differs & touches[which]).any():
                self.roots = linked(self.roots, islands[joins], firsts[which[joins]])
            is_junction = np.zeros(len(starts), bool)
            is_junction[which[differs]] = True
            is_junction &= self._is_fertile[numbers] & ~touches
            if (chosen := is_junction[which]).any():
                junctions = np.full((np.count_nonzero(is_junction), 9), -1)
                junctions[is_junction.cumsum()[which[chosen]] - 1, ways[chosen]] = islands[chosen]
                self._junctions.append(junctions)
        self._keys, self._islands = targets[starts[lives]], firsts[lives]

    def junctions(self) -> Ints:
        """Return the distinct junctions so far that still have several islands."""
        rows = _relabelled(np.concatenate(self._junctions), self.roots)
        rows = rows[((rows >= 0) & (rows != rows.max(axis=1, keepdims=True))).any(axis=1)]
        self._junctions = [rows[group(*rows.T)[0]]]
        return self._junctions[0]

    def independent_roots(self) -> Ints:
        """Join all the islands of each junction at which one would give birth alone."""
        roots, junctions = self.roots, self.junctions()
        while len(needed := junctions[gives_birth(junctions, self._table).any(axis=1)]):
            row, _ = present = np.nonzero(needed >= 0)
            roots = linked(roots, needed[present], needed.max(axis=1)[row])
            junctions = _relabelled(junctions, roots)
        return roots

    def independent_labels(self) -> Ints:
        return self.independent_roots()[self._islands]


def _relabelled(junctions: Ints, roots: Ints) -> Ints:
    return np.where(junctions >= 0, roots[junctions], -1)


def gives_birth(junctions: Ints, table: Array) -> Array:
    """Say of each cell of each junction whether its island alone would give birth there."""
    alone = (junctions[:, :, None] == junctions[:, None]) @ _BITS  # as a neighbourhood's number
    return np.asarray(table[alone] & (junctions >= 0))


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
