"""Guns and puffers, whose populations grow by the same amounts in every period."""

import hashlib

import numpy as np

from fastlife._cells.listed import as_cells
from fastlife._cells.protocol import Snapshot
from fastlife._objects.places import components
from fastlife._plane.engine import Limits
from fastlife._plane.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Ints

# The generations over which a period must hold. The second is apgsearch's, and the first finds the
# common periods in an eighth of the time.
_WINDOWS = 600, 4800
_STRIDE = 4096  # generations, over which a part must gain cells to be worth following
_WARMING = 1024  # generations, in which a part that was cut from its trail finds its rhythm again
_PART_REACH = 24  # cells; the pieces of a gun or a puffer lie closer together than this


def gains_steadily(cells: Snapshot, rule: RuleSpec, limits: Limits) -> bool:
    """Say whether it gains about as many cells in each of a few strides."""
    plane, gains = Plane(cells, rule), list[int]()
    for _ in range(3):
        before = plane.cells.population
        plane.advance(_STRIDE, "auto", limits)
        gains.append(plane.cells.population - before)
        if min(gains) <= 0 or max(gains) > 2 * min(gains):
            return False
    return True


def growth_period(cells: Snapshot, rule: RuleSpec, limits: Limits) -> tuple[int, Ints] | None:
    """Return the period of a pattern's gains, and its populations over at least twice that."""
    plane, counts = Plane(cells, rule), list[int]()
    plane.advance(_WARMING, "auto", limits)
    for window in _WINDOWS:
        while len(counts) < 3 * window:
            counts.append(plane.cells.population)
            plane.advance(1, "tiles", limits)
        series = np.array(counts)
        for period in range(1, window):
            gains = series[period:] - series[:-period]
            if np.array_equal(gains[:window], gains[period : period + window]):
                return (period, series) if gains[:period].sum() > 0 else None
    return None


def _code(period: int, populations: Ints) -> str:
    gains = populations[period : 2 * period] - populations[:period]
    least = next(q for q in range(1, period + 1) if np.array_equal(gains, np.roll(gains, q)))
    changes = (populations[least : least + period] - populations[:period]).astype(np.int32)
    first, second, third = (int((changes**power).sum(dtype=np.int32)) for power in (1, 2, 3))
    digest = hashlib.md5(f"{second}#{third}".encode(), usedforsecurity=False).hexdigest()
    return f"yl{period}_{least}_{first}_{digest}"


def growth_codes(cells: Snapshot, rule: RuleSpec, limits: Limits) -> list[str]:
    """Return the yl code of each part of a pattern that grows linearly when it is left alone."""
    if not gains_steadily(cells, rule, limits):
        return []
    parts = {id(part.bits): part for part in components(as_cells(cells), _PART_REACH)}  # by shape
    growing = (part for part in parts.values() if gains_steadily(part, rule, limits))
    periods = (growth_period(part, rule, limits) for part in growing)
    return sorted({_code(*found) for found in periods if found})
