"""The generation from which a pattern's population is periodic for good."""

import math

from fastlife._cells.protocol import Snapshot
from fastlife._objects.separation import (
    MAX_PERIOD,
    is_made_of,
    looks_settled,
    separate,
)
from fastlife._plane import repeats
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec

_FIRST_LOOK = 256  # generations; also how far past the limit a pattern may take to prove settled


class _Past:
    """Reaches any generation of a pattern from the latest that it has kept."""

    def __init__(self, cells: Snapshot, rule: RuleSpec, first: int, limits: Limits) -> None:
        self._kept, self._rule, self._first, self._limits = {0: cells}, rule, first, limits

    def at(self, generation: int) -> Plane:
        start = max(kept for kept in self._kept if kept <= generation)
        plane = Plane(self._kept[start], self._rule, self._first + start)
        plane.advance(generation - start, "auto", self._limits)
        return plane

    def keep(self, generation: int) -> Snapshot:
        self._kept[generation] = self.at(generation).cells.snapshot()
        return self._kept[generation]

    def populations(self, start: int, stop: int) -> list[int]:
        plane, counts = self.at(start), []
        for _ in range(start, stop):
            counts.append(plane.cells.population)
            plane.advance(1, "auto", self._limits)
        return counts


def lifespan(plane: Plane, most: int, limits: Limits) -> int | None:
    """Find when the cells turn periodic, then go back while the population already was."""
    rule = plane.rule
    rule.require_table("lifespan")
    past = _Past(plane.cells.snapshot(), rule, plane.cells.generation, limits)
    if rule.grid or not rule.keeps_space_empty:
        cycle = repeats.find_cycle(plane.cells, rule, most + MAX_PERIOD, limits)
        found = (cycle.start, cycle.period) if cycle.found else None
    else:
        found = _settling(past, rule, most + _FIRST_LOOK, limits)
    if not found:
        return None
    (end, period), length = found, 16
    while end:
        start = max(0, end - length)
        now, later = past.populations(start, end), past.populations(start + period, end + period)
        if now != later:
            end = start + 1 + max(i for i in range(end - start) if now[i] != later[i])
            break
        end, length = start, 2 * length
    return end if end <= most else None


def _settling(past: _Past, rule: RuleSpec, most: int, limits: Limits) -> tuple[int, int] | None:
    """Return the first generation that is only objects, and the period that they share."""
    look, objects = 0, None
    while objects is None:
        if look == most:
            return None
        cells = past.keep(look := min(2 * look or _FIRST_LOOK, most))
        if look == most or looks_settled(cells, rule, limits):
            objects = separate(cells, rule, MAX_PERIOD, limits)

    low, high = 0, look
    while low < high:
        middle = (low + high) // 2
        if is_made_of(past.at(middle).cells, objects, middle - look):
            high = middle
        else:
            past.keep(middle)
            low = middle + 1
    return low, math.lcm(*(len(orbit.phases) for orbit in objects))
