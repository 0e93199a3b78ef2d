"""Proving that a pattern has settled, by finding the objects that it is made of."""

import math
from collections.abc import Iterator, Sequence

from fastlife._cells.protocol import Cells, Snapshot
from fastlife._objects.orbits import Orbit, corner_of, encounters, moved
from fastlife._objects.partition import parts_after, parts_of
from fastlife._objects.places import Places, blocks_of, places_of
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import MIN_REPEATS, SAMPLE_GENERATIONS, Place

MAX_PERIOD = 4096
MAX_CELLS = 3_000_000  # they are followed one by one, at about a kilobyte each
_MOST_SWELLING = 4  # times its population and a thousand more: beyond that a pattern is growing
_GLANCE_SAMPLES = 24
_FIRST_SPAN = 8  # generations: twice the period of nearly everything that soups leave
_DOUBTFUL_WORK = 100_000  # cell updates, a third of a second, if the population does not repeat


def require_open_plane(rule: RuleSpec, what: str, *, isotropic: bool = True) -> None:
    rule.require_table(what)
    if rule.grid:
        fault = "names a grid; drop its suffix"
    elif not rule.keeps_space_empty:
        fault = "is a B0 rule, whose background does not stay empty"
    elif isotropic and not rule.is_isotropic:
        fault = "is not isotropic, so an object changes when it is turned"
    else:
        return
    raise ValueError(f"there is no {what} for the rule {brief(rule.text)}, which {fault}")


def repeats_lately(samples: Sequence[int]) -> bool:
    """Say whether the last populations have gone three times round some cycle."""
    return any(
        all(samples[-i] == samples[-i - period] for i in range(1, repeats + 1))
        for period in range(1, len(samples))
        if (repeats := max(MIN_REPEATS, 2 * period)) + period <= len(samples)
    )


def repeats_throughout(samples: Sequence[int]) -> bool:
    """Say the same of all the populations, from the first."""
    return any(
        samples[period] == samples[0] and samples[period:] == samples[:-period]
        for period in range(1, len(samples) // 3 + 1)
        if period + MIN_REPEATS <= len(samples)
    )


def populations_ahead(cells: Snapshot, rule: RuleSpec, most: int, limits: Limits) -> list[int]:
    """Sample the population until it repeats. Return nothing if it grows instead."""
    plane = Plane(cells, rule)
    samples = [plane.cells.population]
    while len(samples) < most and not repeats_throughout(samples):
        plane.advance(SAMPLE_GENERATIONS, "auto", limits)
        samples.append(plane.cells.population)
        if samples[-1] > _MOST_SWELLING * (samples[0] + 1024):
            return []
    return samples


def looks_settled(cells: Snapshot, rule: RuleSpec, limits: Limits) -> bool:
    """A glance that spares most calls of `separate`, but misses the rare long periods."""
    return repeats_throughout(populations_ahead(cells, rule, _GLANCE_SAMPLES, limits))


def divided(orbit: Orbit, rule: RuleSpec, limits: Limits) -> list[Orbit]:
    parts, period = parts_of(orbit, rule.table), len(orbit.phases)
    if len(parts) == 1:
        return [orbit]
    return [found for part in parts if (found := Orbit.of(part, rule, period, limits))]


def separate(
    cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits
) -> list[Orbit] | None:
    """Return the objects, or None unless the pattern has settled.

    Cells are followed for a span of generations, which doubles until every group is periodic alone.
    """
    samples = populations_ahead(cells, rule, 16 + min(max_period, MAX_PERIOD) // 8, limits)
    if not samples:
        return None
    longest = 2 * max_period
    if not repeats_throughout(samples):  # but many periods together may take longer to come round
        if (affordable := _DOUBTFUL_WORK // max(samples)) < _FIRST_SPAN:
            return None
        longest = min(longest, affordable)
    if samples[0] > MAX_CELLS:
        raise MemoryError(f"objects are told apart in {MAX_CELLS:,} cells at most; cut out a part")
    places = places_of(Plane(cells, rule).cells)
    for span in _spans(longest):
        objects = _objects_after(places, span, rule, min(max_period, 4 * span), limits)
        if objects is None:
            continue
        if _union(objects, 0) != places:
            return None
        # Still objects whose periods divide the span have been seen in every arrangement.
        unseen = [i for i, one in enumerate(objects) if any(one.shift) or span % len(one.phases)]
        last_meeting, has_seen_all = 0, True
        for one, other, until in encounters(objects, unseen):
            if until == math.inf:
                has_seen_all &= (
                    math.lcm(len(objects[one].phases), len(objects[other].phases)) <= span
                )
            else:
                last_meeting = max(last_meeting, math.ceil(until) + 1)
        if has_seen_all:
            plane = Plane(cells, rule)
            plane.advance(last_meeting, "auto", limits)
            return objects if is_made_of(plane.cells, objects, last_meeting) else None
    return None


def _spans(longest: int) -> Iterator[int]:
    span = _FIRST_SPAN
    yield span
    while (span := 2 * span) <= longest:
        yield span


def _objects_after(
    places: Places, span: int, rule: RuleSpec, max_period: int, limits: Limits
) -> list[Orbit] | None:
    """Find them `span` generations on, and give them as they would have been at the start."""
    known: dict[frozenset[Place], list[Orbit]] = {}
    objects = []
    for part in parts_after(places, span, rule.table):
        top, left = corner_of(part)
        if (shape := moved(part, -top, -left)) not in known:
            if not (orbit := Orbit.of(shape, rule, max_period, limits)):
                return None
            known[shape] = divided(orbit, rule, limits)
        objects += [orbit.later(-span, top, left) for orbit in known[shape]]
    return objects


def is_made_of(cells: Cells, objects: list[Orbit], generation: int) -> bool:
    expected = _union(objects, generation)
    return cells.population == len(expected) and places_of(cells) == expected


def _union(objects: list[Orbit], generation: int) -> set[Place]:
    return {place for orbit in objects for place in orbit.at(generation)}


def objects(cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits) -> list[Snapshot]:
    """Return the cells of each, from the top left."""
    require_open_plane(rule, "list of objects", isotropic=False)
    if (orbits := separate(cells, rule, max_period, limits)) is None:
        raise ValueError(
            f"the pattern has not settled into objects of period {brief(max_period)} or less that "
            "never meet; step it further (lifespan() says how far), or raise max_period"
        )
    parts = sorted((orbit.phases[0] for orbit in orbits), key=min)
    return [blocks_of(part) for part in parts]
