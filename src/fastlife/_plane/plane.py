"""A universe's cells, with the engines that its rule and the backend call for."""

from time import perf_counter

from fastlife import _backend
from fastlife._cells.listed import as_cells
from fastlife._cells.protocol import Cells, Snapshot
from fastlife._plane.bounded import GridEngine
from fastlife._plane.engine import Engine, LearningEngine, Limits
from fastlife._plane.hashlife import HashLifeEngine
from fastlife._plane.scheduler import Scheduler
from fastlife._plane.tiles import TileEngine
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds

ENGINE_NAMES = ("auto", "tiles", "hashlife")


class Plane:
    """Searches make millions that are never stepped, so engines wait until they are needed."""

    def __init__(self, cells: Snapshot, rule: RuleSpec, generation: int = 0) -> None:
        rule.require_no_b0()
        self.rule = rule
        self._holder: Scheduler | Cells = as_cells(cells, rule, generation)
        if rule.grid:
            self._scheduler()

    def _scheduler(self) -> Scheduler:
        if isinstance(self._holder, Scheduler):
            return self._holder
        rule, make_tiles = self.rule, _backend.active.Tiles
        general: LearningEngine = GridEngine(rule, rule.grid) if rule.grid else HashLifeEngine()
        tiles = TileEngine(make_tiles, rule) if make_tiles and not rule.grid else None
        self._engines: dict[str, Engine] = {"hashlife": general, "tiles": tiles or general}
        scheduler = Scheduler(self._holder, general, tiles, perf_counter)
        if rule.grid:
            scheduler.switch_to(general, Limits(0))
        self._holder = scheduler
        return scheduler

    @property
    def cells(self) -> Cells:
        holder = self._holder
        return holder.cells if isinstance(holder, Scheduler) else holder

    def advance(self, generations: int, engine: str, limits: Limits) -> None:
        scheduler = self._scheduler()
        if engine == "auto":
            scheduler.advance(generations, limits)
        else:
            scheduler.advance_on(self._engines[engine], generations, limits)

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        scheduler = self._scheduler()
        if not (scheduler.current and scheduler.current.assign(window, states)):
            scheduler.switch_to(self._engines["hashlife"], limits)
            self._engines["hashlife"].assign(window, states)
