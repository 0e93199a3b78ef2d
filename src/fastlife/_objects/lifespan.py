"""The generation from which a pattern's population is periodic for good."""

import math

from fastlife._objects.separation import (
    COMMON_MULTIPLE,
    MAX_PERIOD,
    Finding,
    Separator,
    Verdict,
    is_made_of,
)
from fastlife._plane.cells.forms import Snapshot, as_cells
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane, find_cycle, later
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief

_FIRST_LOOK = 256  # generations; also how far past the limit a pattern may take to prove settled


class _Past:
    """Reaches any generation of a pattern from the latest that it has kept."""

    def __init__(self, cells: Snapshot, rule: RuleSpec, first: int, limits: Limits) -> None:
        self._kept, self._rule, self._first, self._limits = {0: cells}, rule, first, limits

    def at(self, generation: int) -> Plane:
        start = max(kept for kept in self._kept if kept <= generation)
        cells, count = self._kept[start], generation - start
        return later(cells, self._rule, count, self._limits, self._first + start)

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
    if not rule.alternates and not rule.grid:
        rule = rule.against_background(0)
    past = _Past(plane.cells.snapshot(), rule, plane.cells.generation, limits)
    if rule.grid or rule.alternates:
        found = _whole_cycle(past, plane, most, limits)
    else:
        separator = Separator(rule, max(MAX_PERIOD, most), limits)
        found = _settling(past, separator, most + _FIRST_LOOK)
    if not found:
        return None
    (end, period), length = found, 16
    while end:
        start = max(0, end - length)
        now, then = past.populations(start, end), past.populations(start + period, end + period)
        if now != then:
            end = start + 1 + max(i for i in range(end - start) if now[i] != then[i])
            break
        end, length = start, 2 * length
    return end if end <= most else None


def _whole_cycle(past: _Past, plane: Plane, most: int, limits: Limits) -> tuple[int, int] | None:
    """On a grid or against a blinking background, only the whole pattern's cycle can be found."""
    rule = plane.rule
    if (cycle := find_cycle(plane.cells, rule, most + MAX_PERIOD, limits)).found:
        return cycle.start, cycle.period
    if not (rule.grid and rule.grid.is_finite):
        counts = past.populations(most, most + 2 * COMMON_MULTIPLE)
        if counts[:COMMON_MULTIPLE] == counts[COMMON_MULTIPLE:]:
            raise ValueError(
                f"the population repeats but the pattern does not, and under {brief(rule.text)} "
                "its parts cannot be shown to stay apart; look at populations() instead"
            )
    return None


def _settling(past: _Past, separator: Separator, most: int) -> tuple[int, int] | None:
    """Return the first generation that is only objects, and the period that they share."""
    look = 0
    objects: Finding = Verdict.UNDECIDED
    while isinstance(objects, Verdict):
        if look == most:
            return None
        cells = past.keep(look := min(2 * look or _FIRST_LOOK, most))
        objects = separator.objects(cells) if look == most else separator.glance(as_cells(cells))

    low, high = 0, look
    while low < high:
        middle = (low + high) // 2
        if is_made_of(past.at(middle).cells, objects, middle - look):
            high = middle
        else:
            past.keep(middle)
            low = middle + 1
    return low, math.lcm(*(len(orbit.phases) for orbit, _ in objects))
