"""The one apgcode that stands for every phase, place and orientation of an object."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from fastlife._cells.moves import ORIENTATIONS
from fastlife._cells.protocol import Snapshot
from fastlife._cells.windows import draw
from fastlife._formats.apgcode import spell
from fastlife._objects.orbits import Orbit, recurrence
from fastlife._objects.separation import require_open_plane
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.messages import brief
from fastlife._shared.types import Array, Bounds

_MAX_AREA = 1 << 26  # the gaps alone would make the code of anything larger thousands long


def _best(phases: Iterable[Array], period: int, is_moving: bool) -> str:
    """The shortest text wins, and among those the first in ASCII order."""
    seen, best = set(), (math.inf, "")
    for phase in phases:
        for orientation in ORIENTATIONS:
            board = orientation.array(phase)
            if (key := (board.shape, board.tobytes())) not in seen:
                seen.add(key)
                if text := spell(board, longest=best[0]):
                    best = min(best, (len(text), text))
            elif orientation is ORIENTATIONS[0]:
                break  # an earlier phase, turned
    kind = f"xq{period}" if is_moving else f"xp{period}" if period > 1 else f"xs{phase.sum()}"
    return f"{kind}_{best[1]}"


def _require_small(rows: int, cols: int) -> None:
    if rows * cols > _MAX_AREA:
        raise ValueError(
            f"a pattern of {brief(rows)} x {brief(cols)} cells is too large for an apgcode; "
            "name each of its objects() instead"
        )


def name_of(orbit: Orbit) -> str:
    def boards() -> Iterator[Array]:
        for phase in orbit.phases:
            places = np.array(list(phase), object)
            places = (places - places.min(axis=0)).astype(np.int64)
            board = np.zeros(places.max(axis=0) + 1, np.uint8)
            board[tuple(places.T)] = 1
            yield board

    return _best(boards(), len(orbit.phases), any(orbit.shift))


def apgcode(cells: Snapshot, rule: RuleSpec, max_period: int, limits: Limits) -> str:
    require_open_plane(rule, "apgcode")
    plane = Plane(cells, rule)
    if not (bounds := plane.cells.bounds):
        return "xs0_0"
    _require_small(bounds.height, bounds.width)
    if not (cycle := recurrence(cells, rule, max_period, limits)):
        raise ValueError(
            f"the pattern does not recur from now within {brief(max_period)} generations; step it "
            "until it does, raise max_period, or name each of its objects()"
        )

    def boards(period: int) -> Iterator[Array]:
        for _ in range(period):
            yield draw(plane.cells, plane.cells.bounds or Bounds(0, 0, 1, 1))
            plane.advance(1, "tiles", limits)

    return _best(boards(cycle.period), cycle.period, any(cycle.shift))
