"""A universe's cells, with the engines that its rule and the backend call for."""

from time import perf_counter

from fastlife import _backend
from fastlife._cells.blocks import Blocks
from fastlife._cells.node_table import NodeTable
from fastlife._cells.protocol import Cells
from fastlife._cells.tree import Tree, new_store
from fastlife._plane.bounded import GridEngine
from fastlife._plane.engine import Editor, Engine
from fastlife._plane.hashlife import HashLifeEngine
from fastlife._plane.scheduler import Scheduler
from fastlife._plane.tiles import TileEngine
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds

ENGINE_NAMES = ("auto", "tiles", "hashlife")


class Plane:
    def __init__(self, cells: Blocks | NodeTable, rule: RuleSpec, generation: int = 0) -> None:
        rule.require_no_b0()
        self.rule, tree = rule, Tree.build(cells, new_store(rule), generation)
        self._editor: Editor = (
            GridEngine(tree, rule, rule.grid) if rule.grid else HashLifeEngine(tree)
        )
        make_tiles = _backend.active.Tiles
        tiles = TileEngine(make_tiles, rule) if make_tiles and not rule.grid else None
        self._engines: dict[str, Engine] = {
            "hashlife": self._editor,
            "tiles": tiles or self._editor,
        }
        self._scheduler = Scheduler(self._editor, tiles, perf_counter)

    @property
    def cells(self) -> Cells:
        return self._scheduler.current.cells

    def advance(self, generations: int, engine: str, max_memory: int) -> None:
        if engine == "auto":
            self._scheduler.advance(generations, max_memory)
        else:
            self._scheduler.advance_on(self._engines[engine], generations, max_memory)

    def fill(self, window: Bounds, alive: bool, max_memory: int) -> None:
        self._scheduler.switch_to(self._editor, max_memory)
        self._editor.fill(window, alive)

    def paste(self, window: Bounds, cells: Array, max_memory: int) -> None:
        self._scheduler.switch_to(self._editor, max_memory)
        self._editor.paste(window, cells)
