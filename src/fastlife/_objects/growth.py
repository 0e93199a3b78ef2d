"""Guns and puffers, whose populations grow by the same amounts in every period."""

import hashlib

import numpy as np

from fastlife._objects.places import components
from fastlife._plane.cells.forms import Snapshot, as_cells
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane, later
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Ints

# The generations over which a period must hold. The second is apgsearch's, and the first finds the
# common periods in an eighth of the time.
_WINDOWS = 600, 4800
_JUMP = 4096  # generations, over which a part must gain cells to be worth following
_WARMING = 1024  # generations, in which a part that was cut from its trail becomes periodic again
_PART_REACH = 24  # cells; the pieces of a gun or a puffer lie closer together than this
_SAMPLE_JUMP = 256  # generations; an explosion costs little more for being noticed this late
_RAPID_GAIN = 0.5  # cells a generation; guns and the common puffers gain less
# Over the later half of a run, a gun's or a puffer's population stays within this share of its gain
# from a straight line. An explosion's strays by a twelfth even if it is smooth.
_MOST_BENDING = 1 / 20
# Cells a generation. The edge of a large explosion gains more, and its growth looks straight.
_FASTEST_GAIN = 64
# A pattern that grows by this many cells, beyond twice its size, is taken to grow for ever. The
# 16x16 soups of Life that settle leave a few thousand at most.
_MAX_GROWTH = 8192

Samples = list[tuple[int, int]]  # some generations in order, each with its population


def overgrown_at(size: int) -> int:
    return _MAX_GROWTH + 2 * size


def looks_linear(samples: Samples) -> bool:
    """Say whether the later half of a run grew as a gun or puffer does, and not as an explosion."""
    generations, populations = np.array([s for s in samples if 2 * s[0] >= samples[-1][0]], float).T
    gain, length = populations[-1] - populations[0], generations[-1] - generations[0]
    if not 0 < gain <= _FASTEST_GAIN * length:
        return False
    line = populations[0] + gain * (generations - generations[0]) / length
    return bool(abs(populations - line).max() <= _MOST_BENDING * gain)


def gains_steadily(cells: Snapshot, rule: RuleSpec, limits: Limits) -> bool:
    """Say whether it gains about as many cells in each of a few jumps."""
    plane, gains, samples = Plane(cells, rule), list[int](), Samples()
    most, is_rapid = overgrown_at(plane.cells.population), False
    for goal in (_JUMP, 2 * _JUMP, 3 * _JUMP):
        before = plane.cells.population
        while (done := plane.cells.generation) < goal:
            # Jumps double, which suits HashLife, unless the pattern may be exploding.
            jump = min(goal - done, _SAMPLE_JUMP if is_rapid else max(done, _SAMPLE_JUMP))
            population = plane.cells.population
            plane.advance(jump, "auto", limits)
            is_rapid = plane.cells.population - population > _RAPID_GAIN * jump
            samples.append((plane.cells.generation, plane.cells.population))
            if plane.cells.population > most and not looks_linear(samples):
                return False
        gains.append(plane.cells.population - before)
        if min(gains) <= 0 or max(gains) > 2 * min(gains):
            return False
    return True


def growth_period(cells: Snapshot, rule: RuleSpec, limits: Limits) -> tuple[int, Ints] | None:
    """Return the period of a pattern's gains, and its populations over at least twice that."""
    plane, counts = later(cells, rule, _WARMING, limits), list[int]()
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
