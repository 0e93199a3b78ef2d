"""Counting what soups leave, a batch at a time.

The backend runs each soup until its population repeats, and cuts it into clusters that keep apart
for a round. If each of those is periodic alone, and no ship will come near another, the soup has
settled. If not it is run further. The few that are still in doubt, and every soup on the fallback,
are separated as any universe would be.
"""

import operator
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fastlife import _kernels
from fastlife._objects.encounters import last_encounters, pairs_within
from fastlife._objects.growth import Samples, growth_codes, looks_linear, overgrown_at
from fastlife._objects.islands import divided
from fastlife._objects.orbits import Orbit, corner_of, moved, name_of
from fastlife._objects.places import Places, TooManyCellsError, places_in
from fastlife._objects.separation import (
    MAX_PERIOD,
    Copies,
    Separator,
    TooMuchWorkError,
    UndecidedError,
    is_made_of,
)
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Snapshot
from fastlife._plane.cells.moves import ORIENTATIONS
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import SAMPLE_GENERATIONS, Array, Bytes, Ints, Place

_MAX_PERIOD = 256  # a cluster with a longer one is rare enough to have its whole soup separated
_MAX_CELLS = 1000  # a larger one is nearly always still chaotic
_MAX_SHAPES = 50_000  # about 50 MB, and all the common ones come back at once


class Shape(NamedTuple):
    period: int  # 0 if the cluster is not periodic by itself
    track: tuple[float, ...] = (0.0,) * 6  # see Orbit.track
    codes: tuple[str, ...] = ()
    orbit: Orbit | None = None


def _from_corner(places: Places) -> frozenset[Place]:
    top, left = corner_of(places)
    return moved(places, -top, -left)


class Shapes:
    def __init__(self, rule: RuleSpec, limits: Limits) -> None:
        self._rule, self._limits = rule, limits
        self._numbers: dict[bytes, int] = {}
        # Every phase of each cluster so far, in one orientation: its orbit, phase and objects.
        self._phases: dict[frozenset[Place], tuple[Orbit, int, tuple[str, ...]]] = {}
        self.all: list[Shape] = []

    def forget_if_many(self) -> None:
        if len(self.all) + len(self._phases) > _MAX_SHAPES:
            self._numbers, self._phases, self.all = {}, {}, []

    def number(self, clusters: list[bytes]) -> list[int]:
        """Return the place in `all` of each cluster, given as the int32 pairs of its cells."""
        for cluster in set(clusters) - self._numbers.keys():
            self.all.append(self._examine(places_in(cluster)))
            self._numbers[cluster] = len(self.all) - 1
        return list(map(self._numbers.__getitem__, clusters))

    def _examine(self, places: frozenset[Place]) -> Shape:
        if known := self._recalled(places):
            orbit, codes = known
        elif len(places) <= _MAX_CELLS and (
            found := Orbit.of(places, self._rule, _MAX_PERIOD, self._limits)
        ):
            orbit, codes = found, tuple(map(self.name, divided(found, self._rule, self._limits)))
            self._remember(orbit, codes)
        else:
            return Shape(0)
        return Shape(len(orbit.phases), tuple(orbit.track(operator.truediv)), codes, orbit)

    def _recalled(self, places: Places) -> tuple[Orbit, tuple[str, ...]] | None:
        for turn in ORIENTATIONS:
            if known := self._phases.get(_from_corner([turn.place(*cell) for cell in places])):
                orbit = known[0].turned(turn.inverse())
                (top, left), (row, col) = corner_of(places), corner_of(orbit.phases[known[1]])
                return orbit.later(known[1], top - row, left - col), known[2]
        return None

    def _remember(self, orbit: Orbit, codes: tuple[str, ...]) -> None:
        for index, phase in enumerate(orbit.phases):
            self._phases[_from_corner(phase)] = orbit, index, codes

    def name(self, orbit: Orbit) -> str:
        """Return the apgcode of a single object."""
        if known := self._recalled(orbit.phases[0]):
            return known[1][0]
        self._remember(orbit, (code := name_of(orbit),))
        return code


_FIRST_LOOK = 256  # generations
_STRIDE_SHARE = 8  # of the run so far, so that a soup which explodes is stopped soon after
# Generations. Hardly any soup of Life lasts longer, and one that does may well suit HashLife.
_LONGEST_SIFTING = 1 << 14
_ATTEMPTS = 5
_TIME_TO_NOTICE = 5 * SAMPLE_GENERATIONS  # the most that a plain soup runs on once it has settled
_SAFE_PERIOD = 4  # a round: clusters that keep apart for so long, and then repeat, never meet
_WORK_PER_SOUP = 1 << 22  # in cell updates, for choosing threads


class _Batch:
    """What some soups left, by their indices among themselves."""

    def __init__(self) -> None:
        self.found: list[tuple[tuple[str, ...], Ints]] = []  # objects, and a soup for each time
        self.unsettled: list[tuple[int, list[str]]] = []  # with the codes of any linear growth
        self.quiet_at: dict[int, int] = {}  # for a soup in doubt, when its population repeated


class Tally:
    def __init__(
        self, rule: RuleSpec, max_generations: int, keep: int | None, limits: Limits
    ) -> None:
        self._rule, self._max_generations, self._keep = rule, max_generations, keep
        self._workers, self._limits = limits.workers, limits._replace(workers=1)
        self._shapes = Shapes(rule, self._limits)
        self._separator = Separator(rule, MAX_PERIOD, self._limits)
        self.soups = 0  # the index of the next
        self.counts: Counter[str] = Counter()
        self.found_in: dict[str, list[int]] = {}
        self.unsettled: list[int] = []
        self.growing: dict[str, list[int]] = {}

    def add(self, boards: Bytes) -> None:
        """Count a stack of zeros and ones. Ctrl-C leaves all of it counted, or none."""
        self._shapes.forget_if_many()
        self._separator.forget_if_many()
        batch, max_population = _Batch(), overgrown_at(boards[0].size)
        can_sift = _kernels.active.settle is not None
        for soup in self._sift(boards, max_population, batch) if can_sift else range(len(boards)):
            self._separate(soup, Blocks.from_array(boards[soup], 0, 0), max_population, batch)
        self._commit(batch, len(boards))

    def add_sparse(self, cells: Snapshot, population: int) -> None:
        """Count one soup that is too large for an array."""
        self._separate(0, cells, overgrown_at(2 * population), batch := _Batch())
        self._commit(batch, 1)

    def _commit(self, batch: _Batch, count: int) -> None:
        counts, examples = Counter[str](), dict[str, set[int]]()
        for codes, soups in batch.found:
            firsts = np.unique(soups)[: self._keep].tolist()
            for code in codes:
                counts[code] += len(soups)
                examples.setdefault(code, set()).update(firsts)
        with signals_deferred():
            self.counts.update(counts)
            for code, indices in examples.items():
                kept = self.found_in.setdefault(code, [])
                room = None if self._keep is None else self._keep - len(kept)
                kept += [self.soups + soup for soup in sorted(indices)[:room]]
            for soup, growth in sorted(batch.unsettled):
                self.unsettled.append(self.soups + soup)
                for code in growth:
                    self.growing.setdefault(code, []).append(self.soups + soup)
            self.soups += count

    def _sift(self, boards: Bytes, max_population: int, batch: _Batch) -> list[int]:
        """Deal with all the soups that compiled code can, and return the rest."""
        assert _kernels.active.settle
        compiled, most = _kernels.stepper_for_plane(self._rule), self._max_generations
        pending, earliest, doubtful = np.arange(len(boards)), np.zeros(len(boards), np.int64), []
        for _ in range(_ATTEMPTS):
            if not len(pending):
                break
            threads = thread_count(self._workers, len(pending) * _WORK_PER_SOUP)
            ends, histories, places, clusters = _kernels.active.settle(
                boards[pending], earliest, _LONGEST_SIFTING, max_population, compiled, threads
            )
            soups, numbers = places[:, 0], np.array(self._shapes.number(clusters), np.int64)
            waits, is_plain = self._waits(len(pending), soups, places[:, 1:], numbers)
            has_settled, is_overgrown = (ends > 0) & (waits == 0), ends < 0
            is_late = has_settled & is_plain & (ends > earliest.clip(most) + _TIME_TO_NOTICE)
            for soup in np.flatnonzero(has_settled & (ends > most) & ~is_late).tolist():
                own = slice(*np.searchsorted(soups, [soup, soup + 1]))
                is_late[soup] = not self._had_settled(
                    boards[pending[soup]], numbers[own], places[own, 1:], int(ends[soup])
                )
            is_counted = has_settled & ~is_late
            batch.found += [
                (self._shapes.all[number].codes, pending[each])
                for number, each in _by_number(numbers[is_counted[soups]], soups[is_counted[soups]])
            ]
            batch.unsettled += [(soup, []) for soup in pending[is_late].tolist()]
            for soup, history in zip(pending[is_overgrown], histories[is_overgrown], strict=True):
                self._give_up(int(soup), boards[soup], history.tolist(), batch)
            earliest = np.minimum(1.25 * ends + waits, _LONGEST_SIFTING).astype(np.int64)
            goes_on = (ends > 0) & ~has_settled & (earliest < _LONGEST_SIFTING)
            is_quiet = (ends > 0) & ~has_settled
            batch.quiet_at |= zip(pending[is_quiet].tolist(), ends[is_quiet].tolist(), strict=True)
            doubtful += pending[~(is_counted | is_late | is_overgrown | goes_on)].tolist()
            pending, earliest = pending[goes_on], earliest[goes_on]
        return [*doubtful, *pending.tolist()]

    def _had_settled(self, board: Bytes, numbers: Ints, corners: Ints, seen_at: int) -> bool:
        """Say whether the clusters that a soup had later were already there at the limit."""
        plane = Plane(Blocks.from_array(board, 0, 0), self._rule)
        plane.advance(self._max_generations, "auto", self._limits)
        orbits = [self._shapes.all[number].orbit for number in numbers.tolist()]
        clusters = [Copies(orbit, corners[[i]]) for i, orbit in enumerate(orbits) if orbit]
        return is_made_of(plane.cells, clusters, self._max_generations - seen_at)

    def _waits(self, count: int, soups: Ints, corners: Ints, numbers: Ints) -> tuple[Array, Array]:
        """Return 0 for each soup that has settled, and for the others how much longer to run.

        Say too whether each is plain: its periods all divide the time between samples.
        """
        kinds, kind = np.unique(numbers, return_inverse=True)
        shapes = [self._shapes.all[number] for number in kinds.tolist()]
        periods = np.array([shape.period for shape in shapes], np.int64)[kind]
        tracks = np.array([shape.track for shape in shapes]).reshape(-1, 6)[kind]
        tracks[:, :4] += np.tile(corners, 2)
        waits = np.zeros(count)
        waits[soups[periods == 0]] = _FIRST_LOOK

        # A cluster roams if it may stray from its cells of that round. Pair each that does with all
        # those of its soup, or only with others that roam if it keeps clear of the ash.
        is_roaming = (periods > _SAFE_PERIOD) | tracks[:, 4:].any(axis=1)
        roaming, ash = np.flatnonzero(is_roaming), np.zeros((count, 6))
        for edge, outermost in enumerate([np.minimum, np.minimum, np.maximum, np.maximum]):
            outermost.at(ash[:, edge], soups[~is_roaming], tracks[~is_roaming, edge])
        near_ash = roaming[last_encounters(tracks[roaming], ash[soups[roaming]]) >= 0]
        pairs = _pairs(soups, roaming, roaming), _pairs(soups, near_ash, np.arange(len(soups)))
        one, other = np.hstack(pairs)
        until = last_encounters(tracks[one], tracks[other])
        is_safe = (until == np.inf) & (np.maximum(periods[one], periods[other]) <= _SAFE_PERIOD)
        meets = (until >= 0) & (one != other) & ~is_safe
        np.maximum.at(waits, soups[one[meets]], until[meets] + SAMPLE_GENERATIONS)
        return waits, np.bincount(soups, SAMPLE_GENERATIONS % periods.clip(1), count) == 0

    def _separate(self, soup: int, cells: Snapshot, max_population: int, batch: _Batch) -> None:
        """One soup that is too much to judge must not end a census."""
        try:
            objects, codes = self._outcome(cells, batch.quiet_at.get(soup, 0), max_population)
        except (TooManyCellsError, TooMuchWorkError):
            objects, codes = None, []
        if objects is None:
            batch.unsettled.append((soup, codes))
        for orbit, offsets in objects or ():
            batch.found.append(((self._shapes.name(orbit),), np.full(len(offsets), soup)))

    def _outcome(
        self, cells: Snapshot, quiet_at: int, max_population: int
    ) -> tuple[list[Copies] | None, list[str]]:
        """Return what a soup leaves, or else None and the codes of any linear growth."""
        plane, most = Plane(cells, self._rule), self._max_generations
        objects: list[Copies] | None = None
        if 0 < quiet_at <= most:
            plane.advance(quiet_at, "auto", self._limits)
            objects = self._separator.objects(plane.cells.snapshot(), is_likely=True)
        samples, glanced_at = Samples(), plane.cells.generation
        while objects is None:
            done = plane.cells.generation
            stride = max(_FIRST_LOOK, 1 << (done // _STRIDE_SHARE).bit_length() >> 1)
            plane.advance(min(stride, most - done), "auto", self._limits)
            samples.append((done := plane.cells.generation, plane.cells.population))
            if plane.cells.population > max_population:
                return None, self._growth_codes(plane) if looks_linear(samples) else []
            if done == most:
                objects = self._separator.objects(plane.cells.snapshot(), most_cells=max_population)
                return objects, self._growth_codes(plane) if objects is None else []
            if done >= 2 * glanced_at:
                glanced_at = done
                with suppress(UndecidedError):
                    objects = self._separator.glance(plane.cells)
        return objects, []

    def _give_up(self, soup: int, board: Bytes, samples: Samples, batch: _Batch) -> None:
        """Record a soup that has outgrown the limit, at the last of these samples."""
        codes = []
        if looks_linear(samples):
            plane = Plane(Blocks.from_array(board, 0, 0), self._rule)
            plane.advance(samples[-1][0], "auto", self._limits)
            codes = self._growth_codes(plane)
        batch.unsettled.append((soup, codes))

    def _growth_codes(self, plane: Plane) -> list[str]:
        try:
            return growth_codes(plane.cells.snapshot(), self._rule, self._limits)
        except TooManyCellsError:
            return []


def _pairs(soups: Ints, ones: Ints, others: Ints) -> tuple[Ints, Ints]:
    """Pair each of some clusters with those of some others that are in its soup."""
    spans = (np.searchsorted(soups[others], soups[ones], side) for side in ("left", "right"))
    one, other = pairs_within(*spans)
    return ones[one], others[other]


def _by_number(numbers: Ints, soups: Ints) -> Iterator[tuple[int, Ints]]:
    order = np.argsort(numbers)
    distinct, firsts = np.unique(numbers[order], return_index=True)
    return zip(distinct.tolist(), np.split(soups[order], firsts[1:]), strict=False)
