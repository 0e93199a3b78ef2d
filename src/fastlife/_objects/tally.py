"""Counting what soups leave, a batch at a time.

The backend runs each soup until its population repeats, and cuts it into clusters that keep apart
for a round. If each of those is periodic alone, and no ship will come near another, the soup has
settled. If not it is run further, and the few that are still in doubt are separated in Python.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from fastlife import _backend
from fastlife._cells.blocks import Blocks
from fastlife._objects.orbits import last_encounters
from fastlife._objects.separation import MAX_PERIOD, looks_settled, repeats_lately, separate
from fastlife._objects.shapes import Shapes
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import MAX_SAMPLES, SAMPLE_GENERATIONS, Array, Bytes, Ints
from fastlife._shared.workers import thread_count

EXAMPLES = 10  # soups that are remembered for each object
# A soup that grows by this many cells, beyond twice its area, is taken to grow for ever. The 16x16
# soups of Life that settle leave a few thousand at most.
_MAX_GROWTH = 8192
_LOOKAHEAD = 10 * SAMPLE_GENERATIONS  # past the limit, to see if the population repeated by then
_ATTEMPTS = 5
_SAFE_PERIOD = 4  # a round: clusters that keep apart for so long, and then repeat, never meet
_WORK_PER_SOUP = 1 << 22  # in cell updates, for choosing threads


class Tally:
    def __init__(self, rule: RuleSpec, max_generations: int, limits: Limits) -> None:
        self._rule, self._max_generations, self._limits = rule, max_generations, limits
        self._shapes = Shapes(rule, limits)
        self.soups = 0
        self.counts: Counter[str] = Counter()
        self.found_in: dict[str, list[int]] = {}
        self.unsettled: list[int] = []

    def add(self, boards: Bytes) -> None:
        """Count a stack of zeros and ones. Ctrl-C leaves all of it counted, or none."""
        self._shapes.forget_if_many()
        found: list[tuple[tuple[str, ...], Ints]] = []  # objects, and a soup for each time they lay
        unsettled: list[int] = []
        max_population = _MAX_GROWTH + 2 * boards[0].size
        doubtful = np.arange(len(boards))
        if _backend.active.settle:
            doubtful = self._sift(boards, max_population, found, unsettled)
        for soup in doubtful.tolist():
            if (codes := self._separate(boards[soup], max_population)) is None:
                unsettled.append(soup)
            else:
                found.append((codes, np.array([soup])))
        with signals_deferred():
            for codes, soups in found:
                examples = (self.soups + np.unique(soups)[:EXAMPLES]).tolist()
                for code in codes:
                    self.counts[code] += len(soups)
                    self.found_in[code] = sorted({*self.found_in.get(code, ()), *examples})[
                        :EXAMPLES
                    ]
            self.unsettled += sorted(self.soups + soup for soup in unsettled)
            self.soups += len(boards)

    def _sift(
        self,
        boards: Bytes,
        max_population: int,
        found: list[tuple[tuple[str, ...], Ints]],
        unsettled: list[int],
    ) -> Ints:
        """Deal with all the soups that compiled code can, and return the rest."""
        assert _backend.active.settle
        compiled, most = _backend.stepper_for_plane(self._rule), self._max_generations
        pending, earliest, doubtful = np.arange(len(boards)), np.zeros(len(boards), np.int64), []
        for _ in range(_ATTEMPTS):
            if not len(pending):
                break
            threads = thread_count(self._limits.workers, len(pending) * _WORK_PER_SOUP)
            ends, places, clusters = _backend.active.settle(
                boards[pending], earliest, most + _LOOKAHEAD, max_population, compiled, threads
            )
            soups, numbers = places[:, 0], np.array(self._shapes.number(clusters), np.int64)
            waits = self._waits(len(pending), soups, places[:, 1:], numbers)
            unsettled += pending[ends < 0].tolist()
            is_counted = ((waits == 0) & (ends <= most))[soups]
            found += [
                (self._shapes.all[number].codes, pending[each])
                for number, each in _by_number(numbers[is_counted], soups[is_counted])
            ]
            earliest = np.minimum(1.25 * ends + waits, most + 1).astype(np.int64)
            is_left = (ends > most) | ((ends >= 0) & (waits > 0))
            doubtful += pending[is_left & (earliest > most)].tolist()
            pending, earliest = (part[is_left & (earliest <= most)] for part in (pending, earliest))
        return np.array([*doubtful, *pending], np.int64)

    def _waits(self, count: int, soups: Ints, corners: Ints, numbers: Ints) -> Array:
        """Return 0 for each soup that has settled, and for the others how much longer to run."""
        kinds, kind = np.unique(numbers, return_inverse=True)
        shapes = [self._shapes.all[number] for number in kinds.tolist()]
        periods = np.array([shape.period for shape in shapes], np.int64)[kind]
        tracks = np.array([shape.track for shape in shapes]).reshape(-1, 6)[kind]
        tracks[:, :4] += np.tile(corners, 2)
        waits = np.zeros(count)
        waits[soups[periods == 0]] = _LOOKAHEAD

        # Pair each cluster that may stray from its cells of that round with all those of its soup.
        roaming = np.flatnonzero((periods > _SAFE_PERIOD) | tracks[:, 4:].any(axis=1))
        firsts, ends = (np.searchsorted(soups, soups[roaming], side) for side in ("left", "right"))
        one = np.repeat(roaming, ends - firsts)
        other = np.arange(len(one)) - np.repeat((ends - firsts).cumsum() - ends, ends - firsts)
        until = last_encounters(tracks[one], tracks[other])
        is_safe = (until == np.inf) & (np.maximum(periods[one], periods[other]) <= _SAFE_PERIOD)
        meets = (until >= 0) & (one != other) & ~is_safe
        np.maximum.at(waits, soups[one[meets]], until[meets] + SAMPLE_GENERATIONS)
        return waits

    def _separate(self, board: Bytes, max_population: int) -> tuple[str, ...] | None:
        """Run one soup as the backend would, but judge it by separating all its objects."""
        plane, most = Plane(Blocks.from_array(board, 0, 0), self._rule), self._max_generations
        limits, next_try = self._limits._replace(workers=1), 0
        samples: list[int] = []
        cells = plane.cells.snapshot()
        while (now := plane.cells.generation) < most + _LOOKAHEAD:
            if now <= most < now + SAMPLE_GENERATIONS:
                plane.advance(most - now, "tiles", limits)
                cells = plane.cells.snapshot()
            plane.advance(now + SAMPLE_GENERATIONS - plane.cells.generation, "tiles", limits)
            samples = [*samples[1 - MAX_SAMPLES :], plane.cells.population]
            if samples[-1] > max_population:
                return None
            if now >= min(next_try, most) and repeats_lately(samples):
                is_last = plane.cells.generation > most
                judged = cells if is_last else plane.cells.snapshot()
                if is_last and not looks_settled(judged, self._rule, limits):
                    return None
                if (objects := separate(judged, self._rule, MAX_PERIOD, limits)) is not None:
                    return tuple(map(self._shapes.name, objects))
                if is_last:
                    return None
                next_try = now + now // 4 + _LOOKAHEAD
        return None


def _by_number(numbers: Ints, soups: Ints) -> Iterator[tuple[int, Ints]]:
    order = np.argsort(numbers)
    distinct, firsts = np.unique(numbers[order], return_index=True)
    return zip(distinct.tolist(), np.split(soups[order], firsts[1:]), strict=False)
