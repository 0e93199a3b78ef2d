"""Comparing patterns wherever they lie, and finding when one recurs."""

from fastlife._arrays.cycle import Cycle
from fastlife._plane.cells import moves
from fastlife._plane.cells.protocol import Cells
from fastlife._plane.cells.windows import draw
from fastlife._plane.engines.engine import Limits
from fastlife._plane.engines.plane import Plane
from fastlife._plane.engines.surfaces import Surface
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import NOWHERE


def outline(cells: Cells) -> tuple[int, int, int]:
    top, left, bottom, right = cells.bounds or NOWHERE
    return bottom - top, right - left, cells.population


def shift(before: Cells, after: Cells) -> tuple[int, int]:
    old, new = before.bounds or NOWHERE, after.bounds or NOWHERE
    return new.top - old.top, new.left - old.left


def same_shape(one: Cells, other: Cells) -> bool:
    return outline(one) == outline(other) and moves.are_equal(
        moves.shifted(one, *shift(one, other)), other.snapshot()
    )


def find_cycle(cells: Cells, rule: RuleSpec, limit: int, limits: Limits) -> Cycle:
    """Find a cycle without keeping any history.

    A cycle within the limit must include generation `limit`. So leap there, and then run from the
    start until the same shape appears.
    """
    grid, parity = rule.grid, cells.generation % 2
    if grid and grid.is_finite and (surface := Surface(rule, grid)).has_one_kernel:
        return surface.find_cycle(draw(cells, grid.extent), limit, limits.workers)
    start = cells.snapshot()

    def at(generations: int) -> Plane:
        plane = Plane(start, rule, parity)
        plane.advance(generations, "auto", limits)
        return plane

    def recurs(before: Cells, after: Cells) -> bool:
        """Compare shapes. The pattern may have moved only along an axis that has no edges."""
        if rule.background(before.generation) != rule.background(after.generation):
            return False
        down, across = shift(before, after)
        has_strayed = grid and ((down and grid.height) or (across and grid.width))
        return not has_strayed and same_shape(before, after)

    def seek(plane: Plane, wanted: Cells, end: int) -> bool:
        """Go on to the first generation before `end` that has the wanted shape."""
        height, width, _ = outline(wanted)
        while (left := parity + end - plane.cells.generation) > 0:
            if recurs(plane.cells, wanted):
                return True
            # With no edge to cross, a side gains two radii a generation at most.
            now = outline(plane.cells)
            leap = 1 if grid else max(1, max(height - now[0], width - now[1]) // (2 * rule.radius))
            plane.advance(min(leap, left), "auto", limits)
        return False

    last, plane = at(limit).cells, at(0)
    if not grid and any(map(int.__lt__, outline(last)[:2], outline(plane.cells)[:2])):
        # `seek` leaps only while the pattern is smaller than the wanted shape. One that is
        # shrinking, as a glider synthesis does, is ruled out quickly by looking beyond the limit.
        beyond = Plane(last.snapshot(), rule, last.generation)
        beyond.advance(1, "auto", limits)
        if not seek(beyond, last, 2 * limit + 1):
            return Cycle(-1, -1)
    if not seek(plane, last, limit):
        return Cycle(-1, -1)
    first_seen, before = plane.cells.generation - parity, Plane(plane.cells.snapshot(), rule).cells
    plane.advance(1, "auto", limits)
    seek(plane, last, limit + 1)
    period = plane.cells.generation - parity - first_seen

    low, high = max(0, first_seen - period + 1), first_seen
    while low < high:
        middle = (low + high) // 2
        if recurs(at(middle).cells, at(middle + period).cells):
            high = middle
        else:
            low = middle + 1
    return Cycle(low, period, shift(before, plane.cells))
