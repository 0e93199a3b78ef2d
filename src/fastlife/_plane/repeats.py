"""Comparing patterns wherever they lie, and finding when one recurs."""

from collections.abc import Callable

from fastlife._cycle import Cycle
from fastlife._plane.tree import Tree, new_store
from fastlife._plane.unbounded import Plane
from fastlife._plane.windows import Cells
from fastlife._rule import LIFE, Rule

_NOWHERE = (0, 0, 0, 0)


def _outline(cells: Cells) -> tuple[int, int, int]:
    top, left, bottom, right = cells.bounds or _NOWHERE
    return bottom - top, right - left, cells.population


def _shift(before: Cells, after: Cells) -> tuple[int, int]:
    old, new = before.bounds or _NOWHERE, after.bounds or _NOWHERE
    return new[0] - old[0], new[1] - old[1]


def same_shape(one: Cells, other: Cells) -> bool:
    """Lay both in one store, with matching frames: equal patterns are then the same node."""
    if _outline(one) != _outline(other):
        return False
    (down, across), store = _shift(one, other), new_store(LIFE)
    first, second = one.tree().table(), other.tree().table()
    level = max(first.level, second.level)
    first = first.reframed(first.top, first.left, level)
    second = second.reframed(first.top + down, first.left + across, level)
    return Tree.build(first, store).root == Tree.build(second, store).root


def find_cycle(cells: Cells, rule: Rule, limit: int, max_memory: int) -> Cycle:
    """Any cycle that counts holds generation `limit`, so look for that shape from the start.

    Leaps make that generation cheap, and no history is kept.
    """

    def copier(source: Cells) -> Callable[[int], Plane]:
        table = source.tree().table()

        def copy_after(generations: int) -> Plane:
            plane = Plane(Tree.build(table, new_store(rule)), rule)
            plane.advance(generations, "auto", max_memory)
            return plane

        return copy_after

    def seek(plane: Plane, wanted: Cells, end: int) -> bool:
        """Go on to the first generation before `end` that has the wanted shape."""
        height, width, _ = _outline(wanted)
        while plane.cells.generation < end:
            if same_shape(plane.cells, wanted):
                return True
            # A side gains two cells a generation at most, and nothing comes from nothing.
            now = _outline(plane.cells)
            leap = max(1, (height - now[0]) // 2, (width - now[1]) // 2)
            plane.advance(min(leap, end - plane.cells.generation), "auto", max_memory)
        return False

    at = copier(cells)
    last, plane = at(limit).cells.tree(), at(0)
    if not seek(plane, last, limit):
        return Cycle(-1, -1)
    first_seen, before = plane.cells.generation, copier(plane.cells)(0).cells
    plane.advance(1, "auto", max_memory)
    seek(plane, last, limit + 1)
    period = plane.cells.generation - first_seen

    low, high = max(0, first_seen - period + 1), first_seen
    while low < high:
        middle = (low + high) // 2
        if same_shape(at(middle).cells, at(middle + period).cells):
            high = middle
        else:
            low = middle + 1
    return Cycle(low, period, _shift(before, plane.cells))
