"""The one apgcode that stands for every phase, place and orientation of an object."""

from collections.abc import Iterable, Iterator

import numpy as np

from fastlife._formats.apgcode import shortest_text
from fastlife._objects.orbits import Orbit, recurrence
from fastlife._objects.places import unsorted_places
from fastlife._plane.cells.moves import ORIENTATIONS, Orientation, shifted
from fastlife._plane.cells.protocol import Snapshot
from fastlife._plane.engines.engine import Limits
from fastlife._plane.engines.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import Ints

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
