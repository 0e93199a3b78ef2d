"""One periodic thing through all its phases, and the apgcode that names them all."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fastlife._arrays.runs import Cycle
from fastlife._formats.apgcode import shortest_text
from fastlife._objects.places import Places, as_set, blocks_of, unsorted_places
from fastlife._plane.cells.forms import Cells, Snapshot, as_cells
from fastlife._plane.cells.moves import ORIENTATIONS, Orientation, shifted
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane, find_cycle, later, outline, same_shape, shift
from fastlife._rules.spec import RuleSpec
from fastlife._rules.tables import CELLS
from fastlife._shared.api import brief
from fastlife._shared.types import Ints, Place, around

# A live cell adds each of these to the neighbourhood number of the cell that is so far from it.
_REACH = [(1 - i // 3, 1 - i % 3, bit) for i, bit in enumerate(CELLS)]
_COMMON_PERIODS = 4  # these are found before an engine could be started
_STEPPED_PERIODS = 320  # up to here, looking at each generation is cheaper than a search that leaps
_JUMPED_PERIODS = 1 << 20  # beyond this, the jumps would be too many


def growth_limit(population: int) -> int:
    """Return the population beyond which a pattern is taken to grow for ever.

    The 2x2 rule's rectangles swell fourteen times and shrink again, which is the most we know of.
    """
    return 16 * (population + 1024)


def successor(places: Places, table: bytes) -> frozenset[Place]:
    numbers: dict[Place, int] = {}
    for down, across, bit in _REACH:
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
    most = growth_limit(first.population)
    for period in range(1, min(max_period, _STEPPED_PERIODS) + 1):
        plane.advance(1, "tiles", limits)
        if not 0 < plane.cells.population <= most:
            return None
        if plane.cells.population == first.population and same_shape(first, plane.cells):
            return Cycle(0, period, shift(first, plane.cells))
    if max_period <= _STEPPED_PERIODS:
        return None
    if max_period <= _JUMPED_PERIODS:
        return _recurrence_by_jumps(first, rule, max_period, limits)
    while (done := plane.cells.generation) < max_period:
        plane.advance(min(done // 2, max_period - done), "auto", limits)
        if plane.cells.population > most:
            return None
    cycle = find_cycle(first, rule, max_period, limits)
    return cycle if cycle.start == 0 else None


def _recurrence_by_jumps(
    first: Cells, rule: RuleSpec, max_period: int, limits: Limits
) -> Cycle | None:
    """Keep the first jump's generations. Within a period, some jump ends on one of them."""
    jump, plane = min(math.isqrt(max_period), _STEPPED_PERIODS), Plane(first.snapshot(), rule)
    early: dict[tuple[int, ...], list[tuple[int, Snapshot]]] = {}
    for generation in range(jump):
        alike = early.setdefault(outline(plane.cells), [])
        alike.append((generation, plane.cells.snapshot()))
        plane.advance(1, "tiles", limits)
    for done in range(jump, max_period + jump, jump):
        if plane.cells.population > growth_limit(first.population):
            return None
        alike = early.get(outline(plane.cells), [])
        shape = _from_first_cell(plane.cells) if alike else None
        for generation, cells in alike:
            if _from_first_cell(as_cells(cells)) == shape:
                again = later(first.snapshot(), rule, period := done - generation, limits)
                if period <= max_period and same_shape(first, again.cells):
                    return Cycle(0, period, shift(first, again.cells))
                return None
        plane.advance(jump, "auto", limits)
    return None


def _from_first_cell(cells: Cells) -> bytes:
    """A machine has one outline in many phases, and these bytes tell them apart quickly."""
    places = np.stack(cells.all_blocks().offsets())
    return bytes((places - places[:, :1]).tobytes())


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
        if max_period <= _COMMON_PERIODS:
            return None
        if not (cycle := recurrence(blocks_of(places), rule, max_period, limits)):
            return None
        plane = Plane(blocks_of(phases[-1]), rule)
        while len(phases) < cycle.period:
            plane.advance(1, "tiles", limits)
            phases.append(as_set(unsorted_places(plane.cells)))
        return cls(phases, cycle.shift)

    def at(self, generation: int, down: int = 0, across: int = 0) -> frozenset[Place]:
        """The generation may be negative."""
        periods, phase = divmod(generation, len(self.phases))
        down, across = down + periods * self.shift[0], across + periods * self.shift[1]
        return moved(self.phases[phase], down, across) if down or across else self.phases[phase]

    def later(self, generations: int, down: int = 0, across: int = 0) -> "Orbit":
        phases = [self.at(generations + t, down, across) for t in range(len(self.phases))]
        return Orbit(phases, self.shift)

    def turned(self, orientation: Orientation) -> "Orbit":
        phases = [frozenset([orientation.place(*cell) for cell in phase]) for phase in self.phases]
        return Orbit(phases, orientation.place(*self.shift))

    def track(self, divide: Callable[[int, int], Any]) -> list[Any]:
        """Return a box that always holds the cells as it moves, and its speed, as fractions.

        The order is first row, first column, last row, last column, then speed down and across.
        """
        period, boxes = len(self.phases), []
        for t, phase in enumerate(self.phases):
            rows, cols = zip(*phase, strict=True)
            down, across = t * self.shift[0], t * self.shift[1]
            first = period * min(rows) - down, period * min(cols) - across
            boxes.append((*first, period * max(rows) - down, period * max(cols) - across))
        return [divide(number, period) for number in (*around(boxes), *self.shift)]


_MAX_AREA = 1 << 26  # the gaps alone would make the code of anything larger thousands long
_CELLS_AT_A_TIME = 1 << 13  # of several phases, whose eight turns then fit the cache

Best = tuple[str, int, Orientation]  # a text, and the phase and turn that give it


def _batches(phases: Iterable[Ints]) -> Iterator[list[Ints]]:
    batch, size = [], 0
    for phase in phases:
        batch.append(phase)
        if (size := size + len(phase)) >= _CELLS_AT_A_TIME:
            yield batch
            batch, size = [], 0
    yield from [batch] if batch else []


def _best(phases: Iterable[Ints], orientations: list[Orientation]) -> Best:
    found, done = [], 0
    for batch in _batches(phases):
        cells, sizes = np.concatenate(batch).T, [len(phase) for phase in batch] * len(orientations)
        rows, cols = np.concatenate([turn.place(*cells) for turn in orientations], axis=1)
        text, pose = shortest_text(np.repeat(np.arange(len(sizes)), sizes), rows, cols)
        found.append((text, done + pose % len(batch), orientations[pose // len(batch)]))
        done += len(batch)
    return min(found, key=lambda best: (len(best[0]), best[0]))


def _code(text: str, population: int, period: int, is_moving: bool) -> str:
    kind = f"xq{period}" if is_moving else f"xp{period}" if period > 1 else f"xs{population}"
    return f"{kind}_{text}"


def _phases(orbit: Orbit) -> Iterator[Ints]:
    return (np.array(list(phase), np.int64) for phase in orbit.phases)


def canonical_pose(orbit: Orbit, may_turn: bool) -> tuple[int, Orientation]:
    """Return the phase and the turn in which an object's apgcode draws it."""
    return _best(_phases(orbit), ORIENTATIONS if may_turn else ORIENTATIONS[:1])[1:]


def name_of(orbit: Orbit) -> str:
    text = _best(_phases(orbit), ORIENTATIONS)[0]
    return _code(text, len(orbit.phases[0]), len(orbit.phases), any(orbit.shift))


def apgcode(cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits) -> str:
    plane = Plane(cells, rule)
    if not (bounds := plane.cells.bounds):
        return "xs0_0"
    if bounds.height * bounds.width > _MAX_AREA:
        raise ValueError(
            f"a pattern of {brief(bounds.height)} x {brief(bounds.width)} cells is too large for "
            "an apgcode; name each of its objects() instead"
        )
    if not (cycle := recurrence(cells, rule, max_period, limits)):
        raise ValueError(
            f"the pattern does not recur from now within {brief(max_period)} generations; step it "
            "until it does, raise max_period, or name each of its objects()"
        )

    plane = Plane(shifted(plane.cells, -bounds.top, -bounds.left), rule)

    def phases(period: int) -> Iterator[Ints]:
        for _ in range(period):
            yield unsorted_places(plane.cells)
            plane.advance(1, "tiles", limits)

    text = _best(phases(cycle.period), ORIENTATIONS)[0]
    return _code(text, plane.cells.population, cycle.period, any(cycle.shift))
