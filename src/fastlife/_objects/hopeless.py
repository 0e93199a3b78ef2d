"""Signs that a pattern has not settled, for when a proof of that would take too long.

Both run the pattern on an engine, which is far faster than following its islands.
"""

import numpy as np

from fastlife._objects.connected import component_labels
from fastlife._objects.places import blocks_of, places_in, places_of, shapes_among
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.engines.engine import Limits
from fastlife._plane.engines.plane import Plane
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Ints

_STRIDES, _STRIDES_IN_A_PERIOD = 12, 8  # so they span more than a period
# Each population is compared with that of so many strides before, which allows for small swings.
# Populations in random order would all move one way once in 35,000 times.
_LAG = 3
_LEAST_DRIFT = 1 / 20  # of the population, over all the strides
# The generations between the frames of a trail, which is odd so that they show every phase. A ship
# at half the speed of light moves under _TRAIL_REACH cells in that time, so its trail is unbroken.
_TRAIL_STRIDE, _TRAIL_REACH = 7, 4
_FRAMES_AT_A_TIME = 64  # that are laid on each other, so that few are held


def drifts(plane: Plane, max_period: int, limits: Limits) -> bool:
    """Step a plane, and say if its population only rises or only falls for over a period."""
    counts, directions = [plane.cells.population], set[bool]()
    for index in range(_STRIDES):
        # Even strides might meet an oscillator a little later in its swelling each time.
        plane.advance(max_period // _STRIDES_IN_A_PERIOD + index * index, "auto", limits)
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
        plane.advance(min(remaining, _TRAIL_STRIDE), "tiles", limits)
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
