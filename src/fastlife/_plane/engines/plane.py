"""A universe's cells, with the engine that its rule calls for, and when those cells recur."""

from time import perf_counter

import numpy as np

from fastlife import _kernels
from fastlife._arrays.runs import Cycle
from fastlife._plane.cells import edits, moves
from fastlife._plane.cells.forms import Cells, ListedCells, Snapshot, as_cells, joined
from fastlife._plane.cells.windows import draw
from fastlife._plane.engines import Engine, Limits
from fastlife._plane.engines.auto import AutoEngine
from fastlife._plane.engines.grids import GridEngine, Surface
from fastlife._plane.engines.hashlife import HashLifeEngine
from fastlife._plane.engines.parcels import ParcelEngine
from fastlife._plane.engines.tiles import TileEngine
from fastlife._plane.engines.tubes import TubeEngine
from fastlife._rules.spec import RuleSpec
from fastlife._shared.api import brief
from fastlife._shared.types import NOWHERE, Array, Bounds

ENGINE_NAMES = ("auto", "tiles", "hashlife")
_MAX_DRAWN_CELLS = 1 << 20  # a larger window is filled on the tree, without drawing it


class Plane:
    """The engine is made at the first step or edit, since many universes are never stepped."""

    def __init__(self, cells: Snapshot | ListedCells, rule: RuleSpec, generation: int = 0) -> None:
        if rule.counting:
            _require_runnable(rule)
        self.rule = rule
        # The cells as they were given, until there is an engine.
        self._holder: list[Cells] | Engine = [as_cells(cells, generation)]
        if rule.grid:
            self._engine()

    def _engine(self) -> Engine:
        if isinstance(self._holder, list):
            engine = _engine_for(self.rule)
            engine.load(self._holder[0], Limits(0))
            self._holder = engine
        return self._holder

    @property
    def cells(self) -> Cells:
        holder = self._holder
        return holder[0] if isinstance(holder, list) else holder.cells

    @property
    def background(self) -> int:
        return self.rule.background(self.cells.generation)

    @property
    def frame(self) -> Bounds:
        """The bounds of the grid. Along an axis with no edges, those of the live cells."""
        grid = self.rule.grid
        if grid and grid.is_finite:
            return grid.extent
        return grid.around(self.cells.bounds) if grid else self.cells.bounds or NOWHERE

    def under(self, rule: RuleSpec) -> "Plane":
        if self.cells.population:
            self._require_background(rule.background(self.cells.generation), "the new rule's")
        return Plane(_held_by(rule, self.cells.snapshot()), rule, self.cells.generation)

    def advance(self, generations: int, engine: str, limits: Limits) -> None:
        chosen = self._engine()
        if engine != "auto" and isinstance(chosen, AutoEngine):
            chosen.advance_on(engine, generations, limits)
        else:
            chosen.advance(generations, limits)

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        self._engine().assign(window, states, limits)

    def place(self, window: Bounds, source: "Plane", limits: Limits) -> None:
        """Clear a window, and put another pattern's cells in its top-left corner."""
        self._require_background(source.background, "the value's")
        extent = source.frame
        placed = as_cells(_held_by(self.rule, source.cells.snapshot()))
        if extent.height > window.height or extent.width > window.width:
            raise ValueError(
                f"the value is {brief(extent.height)} x {brief(extent.width)} cells, but the "
                f"window is {brief(window.height)} x {brief(window.width)}; enlarge the window"
            )
        if window.height * window.width > _MAX_DRAWN_CELLS:
            down, across = window.top - extent.top, window.left - extent.left
            moved = moves.shifted(placed, down, across)
            cleared = edits.with_states(as_cells(self.cells.snapshot()), window, np.array(0))
            cells = moves.combined(cleared.snapshot(), moved, moves.UNION)
            self._holder = Plane(cells, self.rule, self.cells.generation)._holder
        elif window.height and window.width:
            top, left = extent[:2]
            part = Bounds(top, left, top + window.height, left + window.width)
            self.assign(window, draw(placed, part), limits)

    def require_alike(self, other: "Plane") -> None:
        if self.rule is not other.rule and self.rule != other.rule:
            raise ValueError(
                f"the rules {brief(self.rule.text)} and {brief(other.rule.text)} differ; "
                "set one universe's rule to the other's"
            )
        if self.rule.alternates:
            self._require_background(other.background, "the other's")

    def _require_background(self, other: int, whose: str) -> None:
        if other != self.background:
            raise ValueError(
                f"this universe's background is {self.background} and {whose} is {other}, because "
                "of a B0 rule; step one by a generation, or make a new one from its to_array()"
            )


def later(cells: Snapshot, rule: RuleSpec, count: int, limits: Limits, start: int = 0) -> Plane:
    """Return a new plane that has run for `count` generations from these cells."""
    plane = Plane(cells, rule, start)
    plane.advance(count, "auto", limits)
    return plane


def _engine_for(rule: RuleSpec) -> Engine:
    if grid := rule.grid:
        return GridEngine(rule, grid) if grid.is_finite else TubeEngine(rule, grid)
    if rule.radius > 1:
        return ParcelEngine(rule)
    if rule.counting:
        return AutoEngine(ParcelEngine(rule), HashLifeEngine(rule), perf_counter)
    if _kernels.active.Tiles:
        return AutoEngine(TileEngine(rule), HashLifeEngine(rule), perf_counter)
    return HashLifeEngine(rule)


def _require_runnable(rule: RuleSpec) -> None:
    if rule.is_random:
        fault = "has chance"
    elif not rule.keeps_space_empty:
        fault = "fills empty space"
    elif rule.grid and not (rule.grid.is_finite and rule.grid.is_plain):
        fault = f"is {rule.family}, whose only grids are those like ':T30,20' and ':P30,20'"
    else:
        return
    raise ValueError(
        f"a Universe cannot run the rule {brief(rule.text)}, which {fault}; step an array"
    )


def _held_by(rule: RuleSpec, cells: Snapshot) -> Snapshot:
    """Check that a rule has every state in use, and drop the layers that it has no use for."""
    if not isinstance(cells, list):
        return cells
    if (highest := moves.highest_state(cells)) >= rule.states:
        raise ValueError(
            f"some cells are in state {highest}, which the rule {brief(rule.text)} lacks; change "
            "those cells first, or make a new universe from coords()"
        )
    return joined(cells[: 1 + (highest - 1).bit_length()])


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
        return later(start, rule, generations, limits, parity)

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
        beyond = later(last.snapshot(), rule, 1, limits, last.generation)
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
