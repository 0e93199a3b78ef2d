"""One periodic thing through all its phases, and when two of them come near each other."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from fastlife._arrays.cycle import Cycle
from fastlife._cells.protocol import Snapshot
from fastlife._objects.places import Places, blocks_of
from fastlife._plane import repeats
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._rules.tables import CELLS
from fastlife._shared.types import Array, Place

# A live cell adds each of these to the neighbourhood number of the cell that is so far from it.
REACH = [(1 - i // 3, 1 - i % 3, bit) for i, bit in enumerate(CELLS)]
_TOUCHING = 2  # cells further apart than this have no neighbour in common
_COMMON_PERIODS = 4  # these are found before an engine could be started
_STEPPED_PERIODS = 320  # up to here, looking at each generation is cheaper than a search that leaps


def successor(places: Places, table: bytes) -> frozenset[Place]:
    numbers: dict[Place, int] = {}
    for down, across, bit in REACH:
        for row, col in places:
            place = row + down, col + across
            numbers[place] = numbers.get(place, 0) + bit
    return frozenset([place for place, number in numbers.items() if table[number]])


def moved(places: Places, down: int, across: int) -> frozenset[Place]:
    return frozenset([(row + down, col + across) for row, col in places])


def corner_of(places: Places) -> Place:
    rows, cols = zip(*places, strict=True)
    return min(rows), min(cols)


def recurrence(cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits) -> Cycle | None:
    """Return the period and shift of a pattern that is periodic from now."""
    first, plane = Plane(cells, rule).cells, Plane(cells, rule)
    for period in range(1, min(max_period, _STEPPED_PERIODS) + 1):
        plane.advance(1, "tiles", limits)
        if plane.cells.population == first.population and repeats.same_shape(first, plane.cells):
            return Cycle(0, period, repeats.shift(first, plane.cells))
    if max_period <= _STEPPED_PERIODS:
        return None
    cycle = repeats.find_cycle(first, rule, max_period, limits)
    return cycle if cycle.start == 0 else None


class Orbit(NamedTuple):
    phases: list[frozenset[Place]]  # from generation 0
    shift: Place  # in a period

    @classmethod
    def of(cls, places: Places, rule: RuleSpec, max_period: int, limits: Limits) -> "Orbit | None":
        phases, (top, left) = [frozenset(places)], corner_of(places)
        for _ in range(min(max_period, _COMMON_PERIODS)):
            if not (following := successor(phases[-1], rule.table)):
                return None
            if following == phases[0]:
                return cls(phases, (0, 0))
            if len(following) == len(places):
                row, col = corner_of(following)
                if moved(following, top - row, left - col) == phases[0]:
                    return cls(phases, (row - top, col - left))
            phases.append(following)
        if not (cycle := recurrence(blocks_of(places), rule, max_period, limits)):
            return None
        while len(phases) < cycle.period:
            phases.append(successor(phases[-1], rule.table))
        return cls(phases, cycle.shift)

    def at(self, generation: int, down: int = 0, across: int = 0) -> frozenset[Place]:
        """The generation may be negative."""
        periods, phase = divmod(generation, len(self.phases))
        down, across = down + periods * self.shift[0], across + periods * self.shift[1]
        return moved(self.phases[phase], down, across) if down or across else self.phases[phase]

    def later(self, generations: int, down: int = 0, across: int = 0) -> "Orbit":
        phases = [self.at(generations + t, down, across) for t in range(len(self.phases))]
        return Orbit(phases, self.shift)

    def track(self, divide: Callable[[int, int], Any]) -> list[Any]:
        """Return a box that always holds the cells as it moves, and its speed, as fractions.

        The order is first row, first column, last row, last column, then speed down and across.
        """
        period, edges = len(self.phases), []
        for t, phase in enumerate(self.phases):
            rows, cols = zip(*phase, strict=True)
            extremes = zip(
                (min(rows), min(cols), max(rows), max(cols)), self.shift * 2, strict=True
            )
            edges.append([period * edge - t * shift for edge, shift in extremes])
        tops, lefts, bottoms, rights = zip(*edges, strict=True)
        box = min(tops), min(lefts), max(bottoms), max(rights)
        return [divide(number, period) for number in (*box, *self.shift)]


def last_encounters(one: Array, other: Array) -> Array:
    """Return the last time that each pair of tracks is near: inf for ever, and -1 for never."""
    first, last = np.zeros(len(one), one.dtype), np.full(len(one), math.inf, one.dtype)
    for axis in range(2):
        speed = one[:, 4 + axis] - other[:, 4 + axis]
        # The first is near while it has gained between these. A half more covers any rounding.
        least = (2 * (other[:, axis] - one[:, 2 + axis] - _TOUCHING) - 1) / 2
        most = (2 * (other[:, 2 + axis] - one[:, axis] + _TOUCHING) + 1) / 2
        is_still = speed == 0
        times = np.stack([least, most]) / np.where(is_still, 1, speed)
        first = np.where(is_still, first, np.maximum(first, times.min(axis=0)))
        last = np.where(is_still, last, np.minimum(last, times.max(axis=0)))
        last = np.where(is_still & ((least > 0) | (most < 0)), -1, last)
    return np.where(first <= last, last, -1)


def encounters(orbits: list[Orbit], chosen: list[int]) -> Iterator[tuple[int, int, float]]:
    """Yield each chosen orbit, another that it will be near, and until when."""
    tracks = np.array([orbit.track(Fraction) for orbit in orbits] if chosen else [], object)
    if chosen and np.abs(tracks).max() < 1 << 32:
        tracks = tracks.astype(float)
    for one in chosen:
        times = last_encounters(np.broadcast_to(tracks[one], tracks.shape), tracks)
        yield from (
            (one, other, times[other])
            for other in np.flatnonzero(times >= 0).tolist()
            if other != one
        )
