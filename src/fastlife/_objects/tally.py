"""Counting what soups leave, a batch at a time.

Nearly all soups are sifted. Compiled code runs each until its population repeats, and cuts it into
clusters that keep apart for a round. If each cluster is periodic alone, and none will come near
another, the soup has settled. If not, it is run again for longer.

The few that are still in doubt, and every soup on the fallback, are separated as a universe is.
"""

import math
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from fastlife import _kernels
from fastlife._objects.catalogue import Cluster, Codes
from fastlife._objects.encounters import encounters
from fastlife._objects.growth import Samples, growth_codes, looks_linear, overgrown_at
from fastlife._objects.places import BeyondLimitError
from fastlife._objects.separation import MAX_PERIOD, Copies, Finding, Separator, Verdict, is_made_of
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Snapshot
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane, later
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import SAMPLE_GENERATIONS, Array, Bytes, Ending, Ints

_FIRST_LOOK = 256  # generations; also how much longer a soup runs if a cluster is not periodic
_JUMP_SHARE = 8  # of the run so far, so that a soup which explodes is stopped soon after
# Generations. Hardly any soup of Life lasts longer, and one that does may well suit HashLife.
_LONGEST_SIFTING = 1 << 14
_ATTEMPTS = 5  # at sifting a soup, each of which is at least a quarter longer than the last
_LONGEST_SIFTED_PERIOD = 256  # a cluster with a longer one is rare enough to be left in doubt
_LARGEST_SIFTED_SHAPE = 8 * 1000  # bytes; a cluster of over 1,000 cells is nearly always chaotic
# A soup whose periods all divide the time between samples is stopped this soon after it settles.
_TIME_TO_NOTICE = 5 * SAMPLE_GENERATIONS
_SAFE_PERIOD = 4  # a round: clusters that keep apart for so long, and then repeat, never meet
_WORK_PER_SOUP = 1 << 22  # in cell updates, for choosing threads


class _Batch:
    """What some soups left, by their indices among themselves."""

    def __init__(self) -> None:
        self.found: list[tuple[Codes, Ints]] = []  # objects, and a soup for each time
        self.unsettled: dict[int, list[str]] = {}  # with the codes of any linear growth


class _Ash(NamedTuple):
    """The clusters of some soups. The arrays have a row for each, in the order of the soups."""

    soups: Ints
    corners: Ints
    kinds: Ints  # indices into the two lists
    clusters: list[Cluster | None]  # None for one that is not periodic
    codes: list[Codes]

    def judge(self, count: int) -> tuple[Array, Array]:
        """Return how many more generations each of the soups needs, which is 0 if it has settled.

        Also say of each whether its periods all divide the time between samples.
        """
        periods = np.array([len(one.orbit.phases) if one else 0 for one in self.clusters], np.int64)
        tracks = np.array([one.track if one else [0.0] * 6 for one in self.clusters]).reshape(-1, 6)
        waits, is_untried = np.zeros(count), periods > _SAFE_PERIOD
        waits[self.soups[periods[self.kinds] == 0]] = _FIRST_LOOK
        for ones, _, until in encounters(tracks, is_untried, self.kinds, self.corners, self.soups):
            np.maximum.at(waits, self.soups[ones], until + SAMPLE_GENERATIONS)
        remainders = SAMPLE_GENERATIONS % periods.clip(1)
        return waits, np.bincount(self.soups, remainders[self.kinds], count) == 0

    def copies_in(self, soup: int) -> list[Copies]:
        rows = range(*np.searchsorted(self.soups, [soup, soup + 1]))
        clusters = ((self.clusters[self.kinds[row]], self.corners[[row]]) for row in rows)
        return [Copies(cluster.orbit, corner) for cluster, corner in clusters if cluster]


class Tally:
    def __init__(
        self, rule: RuleSpec, max_generations: int, keep: int | None, limits: Limits
    ) -> None:
        self._rule, self._max_generations, self._keep = rule, max_generations, keep
        self._workers, self._limits = limits.workers, limits._replace(workers=1)
        self._separator = Separator(rule, MAX_PERIOD, self._limits)
        self._catalogue = self._separator.catalogue
        self.soups = 0  # the index of the next
        self.counts: Counter[str] = Counter()
        self.found_in: dict[str, list[int]] = {}
        self.unsettled: list[int] = []
        self.growing: dict[str, list[int]] = {}

    def add(self, boards: Bytes) -> None:
        """Count a stack of zeros and ones. Ctrl-C leaves all of it counted, or none."""
        self._catalogue.forget_if_many()
        batch, max_population = _Batch(), overgrown_at(boards[0].size)
        for soup, repeated_at in self._sift(boards, max_population, batch).items():
            cells = Blocks.from_array(boards[soup], 0, 0)
            self._separate(soup, cells, repeated_at, max_population, batch)
        self._commit(batch, len(boards))

    def add_sparse(self, cells: Snapshot, population: int) -> None:
        """Count one soup that is too large for an array."""
        self._separate(0, cells, math.inf, overgrown_at(2 * population), batch := _Batch())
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
            for soup, growth in sorted(batch.unsettled.items()):
                self.unsettled.append(self.soups + soup)
                for code in growth:
                    self.growing.setdefault(code, []).append(self.soups + soup)
            self.soups += count

    def _sift(self, boards: Bytes, max_population: int, batch: _Batch) -> dict[int, float]:
        """Return the soups that stay in doubt, and when their populations repeated, if ever."""
        pending, earliest = np.arange(len(boards)), np.zeros(len(boards), np.int64)
        repeated_at, is_in_doubt = np.full(len(boards), math.inf), np.ones(len(boards), bool)
        stepper, most = _kernels.stepper_for_plane(self._rule), self._max_generations
        for _ in range(_ATTEMPTS if _kernels.active.settle else 0):
            threads = thread_count(self._workers, len(pending) * _WORK_PER_SOUP)
            endings, reached, growths, places, shapes = _kernels.active.settle(
                boards[pending], earliest, _LONGEST_SIFTING, max_population, stepper, threads
            )
            ash = self._looked_up(places, shapes)
            waits, is_noticed_soon = ash.judge(len(pending))
            repeats = endings == Ending.REPEATS.value
            is_overgrown = endings == Ending.OVERGROWN.value
            has_settled = repeats & (waits == 0)

            # A soup that was stopped after max_generations counts only if it had settled by then.
            is_late = has_settled & (reached > most)
            is_surely_late = is_noticed_soon & (reached > earliest.clip(most) + _TIME_TO_NOTICE)
            for soup in np.flatnonzero(is_late & ~is_surely_late).tolist():
                cells, elapsed = self._run(boards[pending[soup]], most).cells, int(reached[soup])
                is_late[soup] = not is_made_of(cells, ash.copies_in(soup), most - elapsed)

            is_counted = (has_settled & ~is_late)[ash.soups]
            kinds, soups = ash.kinds[is_counted], pending[ash.soups[is_counted]]
            order = np.argsort(kinds)
            distinct, firsts = np.unique(kinds[order], return_index=True)
            for kind, holders in zip(distinct, np.split(soups[order], firsts[1:]), strict=False):
                batch.found.append((ash.codes[kind], holders))
            batch.unsettled |= {soup: [] for soup in pending[is_late | is_overgrown].tolist()}
            for soup, samples in zip(pending[is_overgrown], growths[is_overgrown], strict=True):
                if looks_linear(samples.tolist()):
                    plane = self._run(boards[soup], int(samples[-1, 0]))
                    batch.unsettled[soup] = self._growth_codes(plane)

            is_in_doubt[pending[has_settled | is_overgrown]] = False
            repeated_at[pending[repeats]] = reached[repeats]
            earliest = np.minimum(1.25 * reached + waits, _LONGEST_SIFTING).astype(np.int64)
            goes_on = repeats & ~has_settled & (earliest < _LONGEST_SIFTING)
            if not goes_on.any():
                break
            pending, earliest = pending[goes_on], earliest[goes_on]
        return {soup: repeated_at[soup] for soup in np.flatnonzero(is_in_doubt).tolist()}

    def _looked_up(self, places: Ints, shapes: list[bytes]) -> _Ash:
        numbers = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
        kinds = np.fromiter(map(numbers.__getitem__, shapes), np.int64, len(shapes))
        clusters, codes = list[Cluster | None](), list[Codes]()
        for shape in numbers:
            is_small = len(shape) <= _LARGEST_SIFTED_SHAPE
            cluster = self._catalogue.cluster(shape, _LONGEST_SIFTED_PERIOD) if is_small else None
            clusters.append(cluster)
            codes.append(cluster.codes() if cluster else ())  # which lets the next shapes recall it
        return _Ash(places[:, 0], places[:, 1:], kinds, clusters, codes)

    def _run(self, board: Bytes, generations: int) -> Plane:
        return later(Blocks.from_array(board, 0, 0), self._rule, generations, self._limits)

    def _separate(
        self, soup: int, cells: Snapshot, repeated_at: float, max_population: int, batch: _Batch
    ) -> None:
        batch.unsettled[soup] = []
        with suppress(BeyondLimitError):  # one soup that is too much must not end a census
            plane = Plane(cells, self._rule)
            found, may_grow_linearly = self._run_to_the_end(plane, repeated_at, max_population)
            if isinstance(found, Verdict):
                batch.unsettled[soup] = self._growth_codes(plane) if may_grow_linearly else []
                return
            del batch.unsettled[soup]
            for orbit, offsets in found:
                batch.found.append(((self._catalogue.name(orbit),), np.full(len(offsets), soup)))

    def _run_to_the_end(
        self, plane: Plane, repeated_at: float, max_population: int
    ) -> tuple[Finding, bool]:
        """Step until the soup settles or meets a limit. Also say if it may be growing linearly."""
        most, separator = self._max_generations, self._separator
        found: Finding = Verdict.UNDECIDED
        if repeated_at <= most:
            plane.advance(int(repeated_at), "auto", self._limits)
            found = separator.objects(plane.cells.snapshot(), is_likely=True)
        samples, glanced_at = Samples(), plane.cells.generation
        while isinstance(found, Verdict):
            done = plane.cells.generation
            jump = max(_FIRST_LOOK, 1 << (done // _JUMP_SHARE).bit_length() >> 1)
            plane.advance(min(jump, most - done), "auto", self._limits)
            samples.append((done := plane.cells.generation, plane.cells.population))
            if plane.cells.population > max_population:
                return Verdict.UNSETTLED, looks_linear(samples)
            if done == most:
                return separator.objects(plane.cells.snapshot(), most_cells=max_population), True
            if done >= 2 * glanced_at:
                found, glanced_at = separator.glance(plane.cells), done
        return found, False

    def _growth_codes(self, plane: Plane) -> list[str]:
        with suppress(BeyondLimitError):
            return growth_codes(plane.cells.snapshot(), self._rule, self._limits)
        return []
