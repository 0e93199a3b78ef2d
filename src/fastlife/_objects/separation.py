"""Deciding whether a pattern has settled, by finding the objects that it is made of.

We follow the cells for a span of generations, and group those that affect each other (islands.py).
If every group is then periodic alone, and no two will meet, the groups are the objects. Otherwise
the span doubles. The period of the whole pattern never matters.

Following is slow, and a pattern that has not settled would keep it going to the longest span. So an
engine, which is far faster, looks for signs of that:

- Between spans, it runs far ahead. If the pattern grows without end there, or has become objects
  that do not lead back to it, then it has not settled.
- A large pattern is refused at the start if its population keeps rising, or keeps falling.
- The first few spans are a trial. After it, we go on only if each part of the pattern recurs when
  it runs alone, since the proof can take minutes for a machine with a very long period.
"""

import math
import operator
from enum import Enum, auto
from fractions import Fraction
from time import perf_counter
from typing import NamedTuple, TypeAlias

import numpy as np

from fastlife import _kernels
from fastlife._objects.catalogue import Catalogue
from fastlife._objects.encounters import encounters
from fastlife._objects.islands import Islands
from fastlife._objects.orbits import Orbit, growth_limit, recurrence
from fastlife._objects.places import (
    BeyondLimitError,
    as_array,
    as_set,
    blocks_of,
    component_labels,
    copies_at,
    drawn_together,
    places_in,
    places_of,
    shapes_among,
)
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Cells, Snapshot, as_cells
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane, later
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief
from fastlife._shared.types import Array, Ints

MAX_PERIOD = 4096
_FIRST_SPAN = 8  # generations: twice the period of nearly everything that soups leave
_SHORT_SPAN = 32  # enough for all but the rarest objects
_LONGEST_SPAN = 1 << 20
_MAX_WORK = 1 << 27  # cells times generations, which take about a minute
_FURTHEST_LOOK = 1 << 26  # generations, by when the slowest known guns have shown their growth
# The trial lasts for at least this work, about a twentieth of a second, and this share of the
# longest period. Running each part alone then takes about as long as the trial did.
_TRIAL_WORK, _TRIAL_SHARE = 1 << 16, 128
_GENERATION_WORK = 150  # each generation also takes as long as this many cells
# During the trial, looking ahead stops after this long. The time decides only how soon a pattern
# that has not settled is refused.
_TRIAL_LOOK_SECONDS, _TRIAL_LOOK_SECONDS_ON_FALLBACK = 0.15, 10
_MANY_CELLS = 10_000  # following more takes longer than looking ahead, so that goes first
_MAX_GLANCED_CELLS = 1_000_000
COMMON_MULTIPLE = 360  # generations, of the common periods

_JUMPS, _JUMPS_IN_A_PERIOD = 12, 8  # so they span more than a period
# Each population is compared with that of so many jumps before, which allows for small swings.
# Populations in random order would all move one way once in 35,000 times.
_LAG = 3
_LEAST_DRIFT = 1 / 20  # of the population, over all the jumps
# The generations between the frames of a trail, which is odd so that they show every phase. A ship
# at half the speed of light moves under _TRAIL_REACH cells in that time, so its trail is unbroken.
_TRAIL_JUMP, _TRAIL_REACH = 7, 4
_FRAMES_AT_A_TIME = 64  # that are laid on each other, so that few are held


class Copies(NamedTuple):
    """One object in one phase, and the offsets at which it lies."""

    orbit: Orbit
    offsets: Array


class Verdict(Enum):
    UNSETTLED = auto()
    UNDECIDED = auto()  # the span was too short to tell


Finding: TypeAlias = list[Copies] | Verdict  # a settled pattern's objects, or why there are none


class _TooMuchWorkError(BeyondLimitError, ValueError):
    def __init__(self) -> None:
        super().__init__(
            f"it cannot be told whether the pattern has settled within the limits of {_MAX_WORK:,} "
            f"cell updates and {_LONGEST_SPAN:,} generations; look at each of its components()"
        )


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


class Separator:
    """Finds the objects of patterns under one rule."""

    def __init__(self, rule: RuleSpec, max_period: int, limits: Limits) -> None:
        self.rule, self.limits, self.max_period = rule, limits, max_period
        self.catalogue = Catalogue(rule, limits)
        self._longest_span = min(2 * max(max_period, _FIRST_SPAN), _LONGEST_SPAN)

    def objects(self, cells: Snapshot, *, most_cells: int = 0, is_likely: bool = False) -> Finding:
        """Go on until the verdict is clear, or raise `BeyondLimitError`.

        A pattern is taken to grow for ever if it passes `most_cells`, when that is given. If it is
        likely to have settled, looking ahead is put off.
        """
        first, ahead = as_cells(cells), Plane(cells, self.rule)
        most_cells = most_cells or growth_limit(first.population)
        covers_every_period = self._longest_span < _LONGEST_SPAN  # or the signs could mislead
        if first.population > _MANY_CELLS and not self._keeps_population(first):
            if covers_every_period and drifts(ahead, self.max_period, self.limits):
                return Verdict.UNSETTLED
            looks = [_look_for(span) for span in (_FIRST_SPAN, 2 * _FIRST_SPAN)]
            if any(self._is_ruled_out(first, ahead, look, most_cells) for look in looks):
                return Verdict.UNSETTLED
        follower, span = _Follower(self, first, self._longest_span), _FIRST_SPAN
        is_on_trial, is_fallback = covers_every_period, _kernels.name == "python"
        seconds_left = _TRIAL_LOOK_SECONDS_ON_FALLBACK if is_fallback else _TRIAL_LOOK_SECONDS
        while span <= self._longest_span:
            if (found := follower.objects_after(span)) is not Verdict.UNDECIDED:
                return found
            look = _look_for(span // _SHORT_SPAN if is_likely else span)
            deadline = perf_counter() + seconds_left if is_on_trial else math.inf
            if self._is_ruled_out(first, ahead, look, most_cells, deadline):
                return Verdict.UNSETTLED
            seconds_left = deadline - perf_counter()
            is_long = span * _TRIAL_SHARE >= self.max_period
            if is_on_trial and is_long and follower.work >= _TRIAL_WORK:
                if not self._each_part_recurs(follower.first_places, most_cells):
                    return Verdict.UNSETTLED
                is_on_trial = False
            span *= 2
        if not covers_every_period:
            raise _TooMuchWorkError
        return Verdict.UNSETTLED

    def glance(self, cells: Cells) -> Finding:
        """Look for objects of the common periods alone, which is quick but may be undecided."""
        if cells.population > _MAX_GLANCED_CELLS or not self._keeps_population(cells):
            return Verdict.UNDECIDED
        follower = _Follower(self, cells, _SHORT_SPAN)
        found = follower.objects_after(_FIRST_SPAN)
        return follower.objects_after(_SHORT_SPAN) if found is Verdict.UNDECIDED else found

    def _population_after(self, cells: Snapshot, generations: int) -> int:
        return later(cells, self.rule, generations, self.limits).cells.population

    def _keeps_population(self, cells: Cells) -> bool:
        return self._population_after(cells.snapshot(), COMMON_MULTIPLE) == cells.population

    def _each_part_recurs(self, places: Ints, most_cells: int) -> bool:
        """Run the pattern for the longest period, and cut it into parts.

        Say whether each part recurs alone, and whether they would together have had as many cells
        at the start as the pattern has.
        """
        whole = Blocks.from_cells(places[:, 0], places[:, 1])
        if recurrence(whole, self.rule, self.max_period, self.limits):
            return True
        elapsed, population = self._longest_span // 2, 0
        parts = parts_by_trails(places, self.rule, elapsed, most_cells, self.limits)
        for part, copies in parts or ():
            if cycle := recurrence(part, self.rule, self.max_period, self.limits):
                population += copies * self._population_after(part, -elapsed % cycle.period)
                continue
            # It may be several objects that lie close, or gliders whose paths have crossed.
            if isinstance(found := self._objects_of_part(as_cells(part)), Verdict):
                return False
            population += copies * sum(len(at) * len(orbit.at(-elapsed)) for orbit, at in found)
        return population == len(places)

    def _objects_of_part(self, cells: Cells) -> Finding:
        """Give a part its own trial, which goes further the smaller it is."""
        most_work = 2 * _TRIAL_WORK
        if (cells.population + _GENERATION_WORK) * _SHORT_SPAN >= most_work:
            return self.glance(cells)
        follower = _Follower(self, cells, self._longest_span)
        return follower.objects_after(follower.follow_until(self._longest_span, most_work))

    def _is_ruled_out(
        self, first: Cells, ahead: Plane, goal: int, most_cells: int, deadline: float = math.inf
    ) -> bool:
        """Step `ahead` to a later generation, and say if that shows `first` had not settled."""
        if goal < max(COMMON_MULTIPLE, ahead.cells.generation + 1):
            return False
        while (done := ahead.cells.generation) < goal:
            if perf_counter() > deadline:
                return False
            ahead.advance(min(done // 2 + _SHORT_SPAN, goal - done), "auto", self.limits)
            if ahead.cells.population > most_cells:
                return True
        if isinstance(found := self.glance(ahead.cells), Verdict):
            return found is Verdict.UNSETTLED
        return not is_made_of(first, found, -goal)


def _look_for(span: int) -> int:
    """Return how far an engine goes in about the time that following a span takes.

    That grows fast, since chaos dies down and HashLife then leaps.
    """
    return min(int(span**4.5), _FURTHEST_LOOK)


class _Follower:
    """Follows one pattern's islands. Wide gaps are closed up first, so that places stay small."""

    def __init__(self, separator: Separator, cells: Cells, longest_span: int) -> None:
        self._separator, self._cells, places = separator, cells, places_of(cells)
        if len(places):
            self.first_places = drawn_together(places, 2 * longest_span + 3)
            self._islands = Islands(self.first_places, separator.rule.table, longest_span)
            self._moves = places - self.first_places  # which open the gaps again

    @property
    def work(self) -> int:
        return self._islands.work + self._islands.generation * _GENERATION_WORK

    def follow_until(self, span: int, most_work: int) -> int:
        """Stop at whichever comes first, and return the generation reached."""
        while self._islands.generation < span and self.work < most_work:
            self._islands.step()
        return self._islands.generation

    def objects_after(self, span: int) -> Finding:
        """Find the objects `span` generations on, and check that they lead back to the start.

        By then cells are grouped by their ancestry, so sparks stay with their object.
        """
        if not self._cells.population:
            return []
        separator, islands, objects = self._separator, self._islands, list[Copies]()
        while islands.generation < span:
            islands.step()
            if islands.work > _MAX_WORK:
                raise _TooMuchWorkError
        places, labels = islands.places, islands.independent_labels()
        max_period = min(separator.max_period, 4 * span)
        # The largest shapes are the likeliest to fail, which spares working out the rest.
        for shape, firsts in sorted(shapes_among(places, labels), key=lambda item: -len(item[0])):
            if not (cluster := separator.catalogue.cluster(shape, max_period)):
                return Verdict.UNDECIDED
            offsets = places[firsts] + self._moves[labels[firsts]]
            objects += [Copies(orbit.later(-span), offsets) for orbit in cluster.objects]
        if not is_made_of(self._cells, objects, 0):
            return Verdict.UNSETTLED
        return self._after_encounters(objects, span)

    def _after_encounters(self, objects: list[Copies], span: int) -> Finding:
        """Objects that will come near each other may still pass unharmed, so run them and see."""
        kinds = np.repeat(np.arange(len(objects)), [len(offsets) for _, offsets in objects])
        periods = np.array([len(orbit.phases) for orbit, _ in objects])
        offsets = np.concatenate([offsets for _, offsets in objects])
        is_near = abs(offsets).max() < 1 << 32  # further out, floats would not be exact enough
        divide = operator.truediv if is_near else Fraction
        tracks, last = np.array([orbit.track(divide) for orbit, _ in objects]), 0
        is_untried, soups = span % periods != 0, np.zeros_like(kinds)
        for ones, others, until in encounters(tracks, is_untried, kinds, offsets, soups):
            is_endless = until == math.inf
            shared_periods = np.lcm(periods[kinds[ones]], periods[kinds[others]])
            if shared_periods[is_endless].max(initial=0) > span:  # not every arrangement was seen
                return Verdict.UNDECIDED
            last = max(last, math.ceil(until[~is_endless].max(initial=-1)) + 1)
        if not last:
            return objects
        plane = later(self._cells.snapshot(), self._separator.rule, last, self._separator.limits)
        return objects if is_made_of(plane.cells, objects, last) else Verdict.UNSETTLED


def is_made_of(cells: Cells, objects: list[Copies], generation: int) -> bool:
    parts = [
        (offsets[:, None] + as_array(orbit.at(generation))).reshape(-1, 2)
        for orbit, offsets in objects
    ]
    if sum(map(len, parts)) != cells.population or not parts:
        return not (parts or cells.population)
    expected, found = np.concatenate(parts), places_of(cells)
    if object in (expected.dtype, found.dtype):
        return as_set(expected) == as_set(found)
    return np.array_equal(expected[np.lexsort(expected.T[::-1])], found)


def drifts(plane: Plane, max_period: int, limits: Limits) -> bool:
    """Step a plane, and say if its population only rises or only falls for over a period."""
    counts, directions = [plane.cells.population], set[bool]()
    for index in range(_JUMPS):
        # Even jumps might meet an oscillator a little later in its swelling each time.
        plane.advance(max_period // _JUMPS_IN_A_PERIOD + index * index, "auto", limits)
        counts.append(plane.cells.population)
        if len(counts) > _LAG:
            directions.add(counts[-1] > counts[-1 - _LAG])
            if len(directions) > 1 or counts[-1] == counts[-1 - _LAG]:
                return False
    return abs(counts[-1] - counts[0]) > _LEAST_DRIFT * counts[0]


def parts_by_trails(
    places: Ints, rule: RuleSpec, generations: int, most_cells: int, limits: Limits
) -> list[tuple[Blocks, int]] | None:
    """Run some cells, and group those at the end whose trails came near each other.

    A trail is all the places that were alive at some time. So a gun, its gliders and their eater
    are one part, as are a ship and its sparks. Return each distinct part, with how many there are,
    or None if the pattern grows beyond `most_cells`.
    """
    frames = [Blocks.from_cells(places[:, 0], places[:, 1])]
    plane = Plane(frames[0], rule)
    while remaining := generations - plane.cells.generation:
        plane.advance(min(remaining, _TRAIL_JUMP), "tiles", limits)
        top, left, rows, cols, bits = plane.cells.all_blocks()
        frames.append(Blocks(0, 0, rows + top // 8, cols + left // 8, bits))
        if len(frames) > _FRAMES_AT_A_TIME:
            frames = [Blocks.union(frames)]
        if 64 * len(bits) > most_cells and plane.cells.population > most_cells:
            return None
    ends = places_of(plane.cells)
    rows, cols = np.hstack([ends.T, Blocks.union(frames).offsets()])
    labels = component_labels(rows, cols, _TRAIL_REACH)[: len(ends)]
    shapes = sorted(shapes_among(ends, labels), key=lambda item: -len(item[0]))
    return [(blocks_of(places_in(shape)), len(firsts)) for shape, firsts in shapes]


def objects(cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits) -> list[Blocks]:
    """Return the cells of each, in the row-major order of their first cells."""
    require_open_plane(rule, "list of objects", isotropic=False)
    if isinstance(found := Separator(rule, max_period, limits).objects(cells), Verdict):
        raise ValueError(
            f"the pattern has not settled into objects of period {brief(max_period)} or less that "
            "never meet, as far as the work allowed can tell; step it further (lifespan() says how "
            "far), or raise max_period"
        )
    parts: list[Blocks] = []
    for orbit, offsets in found:  # blocks_of counts from the first place that it is given
        parts += copies_at(blocks_of(sorted(orbit.phases[0])), offsets)
    return sorted(parts, key=lambda blocks: blocks[:2])
