"""The finest division of a pattern into groups that behave alone as they do together.

Cells that touch, or give birth together, belong to one island, which is followed through time.
Islands can still depend on each other, where only their crowding keeps a dead cell from being born.
Each such place is a junction, and islands are joined until no group would give birth at one alone.
"""

from collections import defaultdict
from collections.abc import Iterable

from fastlife._objects.orbits import REACH, Orbit
from fastlife._objects.places import Places
from fastlife._shared.types import Place

Junction = frozenset[tuple[int, int]]  # islands, each with its part of a neighbourhood's number

_MAX_CHOICES = 2000  # beyond this many tries, the finest division so far will do


class _Joins:
    """Which numbers have been joined together."""

    def __init__(self) -> None:
        self._joined_to: dict[int, int] = {}

    def find(self, number: int) -> int:
        while (other := self._joined_to.get(number, number)) != number:
            self._joined_to[number] = self._joined_to.get(other, other)
            number = other
        return number

    def join(self, numbers: Iterable[int]) -> None:
        first, *others = map(self.find, numbers)
        self._joined_to.update((other, first) for other in others if other != first)


class _Islands(_Joins):
    def __init__(self, places: Places, table: bytes) -> None:
        super().__init__()
        self.first = self.now = {place: island for island, place in enumerate(sorted(places))}
        self._table = table
        self._junctions: set[Junction] = set()

    def step(self) -> None:
        around: dict[Place, dict[int, int]] = defaultdict(dict)
        for (row, col), island in self.now.items():
            island = self.find(island)
            for down, across, bit in REACH:
                parts = around[row + down, col + across]
                parts[island] = parts.get(island, 0) + bit
        following = {}
        for place, parts in around.items():
            if lives := self._table[sum(parts.values())]:
                following[place] = next(iter(parts))
            if len(parts) > 1 and (lives or place in self.now):
                self.join(parts)
            elif len(parts) > 1:
                self._junctions.add(frozenset(parts.items()))
        self.now = following

    def groups(self, cells: dict[Place, int]) -> list[set[Place]]:
        junctions = {_regrouped(junction, self) for junction in self._junctions}
        junctions = {junction for junction in junctions if _may_give_birth(junction, self._table)}
        linked, tangles = _Joins(), defaultdict(list)  # which can each be settled apart
        for junction in junctions:
            linked.join(island for island, _ in junction)
        for junction in sorted(junctions, key=lambda junction: (len(junction), sorted(junction))):
            tangles[linked.find(min(junction)[0])].append(junction)
        for tangle in tangles.values():
            for pair in _fewest_joins(tangle, self._table):
                self.join(pair)
        groups = defaultdict(set)
        for place, island in cells.items():
            groups[self.find(island)].add(place)
        return sorted(groups.values(), key=min)


def _regrouped(junction: Junction, joins: _Joins) -> Junction:
    parts: dict[int, int] = defaultdict(int)
    for island, part in junction:
        parts[joins.find(island)] += part
    return frozenset(parts.items())


def _may_give_birth(junction: Junction, table: bytes) -> bool:
    numbers = [0]
    for _, part in junction:
        numbers += [number + part for number in numbers]
    return any(table[number] for number in numbers)


def _fewest_joins(junctions: list[Junction], table: bytes) -> list[tuple[int, int]]:
    """A group that would give birth must join another at that junction, so try each."""
    best: list[tuple[int, int]] | None = None
    pending: list[list[tuple[int, int]]] = [[]]
    tries = 0
    while pending and (best is None or tries < _MAX_CHOICES):
        pairs, joins, tries = pending.pop(), _Joins(), tries + 1
        if best is not None and len(pairs) >= len(best):
            continue
        for pair in pairs:
            joins.join(pair)
        for junction in junctions:
            parts = sorted(_regrouped(junction, joins))
            if (parent := next((i for i, part in parts if table[part]), None)) is not None:
                pending += [[*pairs, (parent, other)] for other, _ in parts if other != parent]
                break
        else:
            best = pairs
    return best or []


def parts_of(orbit: Orbit, table: bytes) -> list[set[Place]]:
    """Divide the first phase of something periodic."""
    islands = _Islands(orbit.phases[0], table)
    for _ in orbit.phases:
        islands.step()
    for (row, col), island in islands.first.items():
        islands.join((island, islands.now[row + orbit.shift[0], col + orbit.shift[1]]))
    return islands.groups(islands.first)


def parts_after(places: Places, generations: int, table: bytes) -> list[set[Place]]:
    """Divide a later generation by all that led to it, which gives each spark an owner."""
    islands = _Islands(places, table)
    for _ in range(generations):
        islands.step()
    return islands.groups(islands.now)
