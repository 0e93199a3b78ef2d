"""Counting what soups leave, a batch at a time.

The backend runs each soup until its population repeats, and cuts it into clusters that keep apart
for a round. If each of those is periodic alone, and no ship will come near another, the soup has
settled. If not it is run further. The few that are still in doubt, and every soup on the fallback,
are separated as any universe would be.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from fastlife import _backend
from fastlife._cells.blocks import Blocks
from fastlife._cells.protocol import Snapshot
from fastlife._objects.encounters import last_encounters, pairs_within
from fastlife._objects.growth import growth_codes
from fastlife._objects.separation import MAX_PERIOD, Copies, Separator, UndecidedError
from fastlife._objects.shapes import Shapes
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import SAMPLE_GENERATIONS, Array, Bytes, Ints
from fastlife._shared.workers import thread_count

# A soup that grows by this many cells, beyond twice its area, is taken to grow for ever. The 16x16
# soups of Life that settle leave a few thousand at most.
_MAX_GROWTH = 8192
_FIRST_LOOK = 256  # generations
_SLOWEST_EXPLOSION = 1024  # generations: a soup that outgrows the limit sooner is no gun or puffer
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
        batch, max_population = _Batch(), _MAX_GROWTH + 2 * boards[0].size
        can_sift = _backend.active.settle is not None
        for soup in self._sift(boards, max_population, batch) if can_sift else range(len(boards)):
            self._separate(soup, Blocks.from_array(boards[soup], 0, 0), max_population, batch)
        self._commit(batch, len(boards))

    def add_sparse(self, cells: Snapshot, population: int) -> None:
        """Count one soup that is too large for an array."""
        self._separate(0, cells, _MAX_GROWTH + 4 * population, batch := _Batch())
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
        assert _backend.active.settle
        compiled, most = _backend.stepper_for_plane(self._rule), self._max_generations
        pending, earliest, doubtful = np.arange(len(boards)), np.zeros(len(boards), np.int64), []
        for _ in range(_ATTEMPTS):
            if not len(pending):
                break
            threads = thread_count(self._workers, len(pending) * _WORK_PER_SOUP)
            ends, places, clusters = _backend.active.settle(
                boards[pending], earliest, _LONGEST_SIFTING, max_population, compiled, threads
            )
            soups, numbers = places[:, 0], np.array(self._shapes.number(clusters), np.int64)
            waits, is_plain = self._waits(len(pending), soups, places[:, 1:], numbers)
            has_settled, is_overgrown = (ends > 0) & (waits == 0), ends < 0
            is_counted = has_settled & (ends <= most)
            batch.found += [
                (self._shapes.all[number].codes, pending[each])
                for number, each in _by_number(numbers[is_counted[soups]], soups[is_counted[soups]])
            ]
            is_late = has_settled & is_plain & (ends > earliest.clip(most) + _TIME_TO_NOTICE)
            batch.unsettled += [(soup, []) for soup in pending[is_late].tolist()]
            for soup, end in zip(*(a[is_overgrown].tolist() for a in (pending, ends)), strict=True):
                self._give_up(soup, Blocks.from_array(boards[soup], 0, 0), -end, batch)
            earliest = np.minimum(1.25 * ends + waits, _LONGEST_SIFTING).astype(np.int64)
            goes_on = (ends > 0) & ~has_settled & (earliest < _LONGEST_SIFTING)
            is_quiet = (ends > 0) & ~has_settled
            batch.quiet_at |= zip(pending[is_quiet].tolist(), ends[is_quiet].tolist(), strict=True)
            doubtful += pending[~(is_counted | is_late | is_overgrown | goes_on)].tolist()
            pending, earliest = pending[goes_on], earliest[goes_on]
        return [*doubtful, *pending.tolist()]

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
        plane, most = Plane(cells, self._rule), self._max_generations
        objects: list[Copies] | None = None
        if 0 < batch.quiet_at.get(soup, 0) <= most:
            plane.advance(batch.quiet_at[soup], "auto", self._limits)
            objects = self._separator.objects(plane.cells.snapshot(), is_likely=True)
        while objects is None:
            done = plane.cells.generation
            plane.advance(min(max(done, _FIRST_LOOK), most - done), "auto", self._limits)
            if plane.cells.population > max_population:
                break
            if plane.cells.generation == most:
                objects = self._separator.objects(plane.cells.snapshot(), most_cells=max_population)
                break
            with suppress(UndecidedError):
                objects = self._separator.glance(plane.cells)
        if objects is None:
            self._give_up(soup, cells, plane.cells.generation, batch)
        for orbit, offsets in objects or ():
            batch.found.append(((self._shapes.name(orbit),), np.full(len(offsets), soup)))

    def _give_up(self, soup: int, cells: Snapshot, generation: int, batch: _Batch) -> None:
        codes = []
        if generation >= min(_SLOWEST_EXPLOSION, self._max_generations):
            plane = Plane(cells, self._rule)
            plane.advance(generation, "auto", self._limits)
            codes = growth_codes(plane.cells.snapshot(), self._rule, self._limits)
        batch.unsettled.append((soup, codes))


def _pairs(soups: Ints, ones: Ints, others: Ints) -> tuple[Ints, Ints]:
    """Pair each of some clusters with those of some others that are in its soup."""
    spans = (np.searchsorted(soups[others], soups[ones], side) for side in ("left", "right"))
    one, other = pairs_within(*spans)
    return ones[one], others[other]


def _by_number(numbers: Ints, soups: Ints) -> Iterator[tuple[int, Ints]]:
    order = np.argsort(numbers)
    distinct, firsts = np.unique(numbers[order], return_index=True)
    return zip(distinct.tolist(), np.split(soups[order], firsts[1:]), strict=False)
