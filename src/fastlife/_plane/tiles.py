"""The engine for chaos: small tiles, of which only those that are changing get stepped."""

import math
from collections.abc import Callable
from typing import Any

from fastlife import _backend
from fastlife._cells.blocks import Blocks, in_blocks
from fastlife._cells.protocol import Cells
from fastlife._cells.tree import Tree, new_store
from fastlife._plane.engine import Forecast
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import NOWHERE, Bounds

_FAR = 1 << 60  # tiles count in int64, and have room to grow for longer than anyone can wait
_EVERYWHERE = Bounds(-_FAR, -_FAR, _FAR, _FAR)

# First guesses, until tiles have been timed. Being wrong costs only a longer or shorter trial.
_SECONDS_PER_TILE = 12e-9  # for each generation
_LOADING_SECONDS_PER_TILE = 1e-6
_CELLS_PER_TILE = 10
_AREA_PER_TILE = 24
_BYTES_PER_TILE = 400


class TiledCells:
    """Its tiles change in place, and count their own generations so that the two always agree."""

    def __init__(
        self, tiles: _backend.Tiles, origin: tuple[int, int], generation: int, rule: RuleSpec
    ) -> None:
        self.tiles, (self._top, self._left), self._rule = tiles, origin, rule
        self._first_generation = generation
        self._measured_at, self._population, self._extent = -1, 0, NOWHERE

    @property
    def generation(self) -> int:
        return self._first_generation + self.tiles.generation

    def advance(self, generations: int, seconds: float, max_memory: int) -> None:
        if period := self.tiles.period:
            self._first_generation += generations - generations % period
            generations %= period
        self.tiles.advance(generations if generations < _FAR else _FAR, seconds, max_memory)

    def _measure(self) -> None:
        if self._measured_at != self.tiles.generation:
            self._population, extent = self.tiles.measure()
            self._extent, self._measured_at = Bounds(*extent), self.tiles.generation

    @property
    def population(self) -> int:
        self._measure()
        return self._population

    @property
    def bounds(self) -> Bounds | None:
        if not self.population:
            return None
        top, left, bottom, right = self._extent
        return Bounds(self._top + top, self._left + left, self._top + bottom, self._left + right)

    def blocks(self, window: Bounds | None = None) -> Blocks:
        edges = in_blocks(window, self._top, self._left) if window else _EVERYWHERE
        near = (min(max(edge, -_FAR), _FAR) for edge in edges)
        return Blocks(self._top, self._left, *self.tiles.blocks(*near))

    def cell(self, row: int, col: int) -> int:
        (block,) = self.blocks(Bounds(row, col, row + 1, col + 1)).bits.tolist() or [0]
        return (int(block) >> (8 * ((row - self._top) % 8) + (col - self._left) % 8)) & 1

    def tree(self) -> Tree:
        return Tree.build(self.blocks(), new_store(self._rule), self.generation)


class TileEngine:
    cells: TiledCells  # once loaded

    def __init__(self, make_tiles: Callable[..., _backend.Tiles], rule: RuleSpec) -> None:
        self._make_tiles, self._rule = make_tiles, rule
        self._compiled: Any = _backend.compile_rule(rule)

    def load(self, cells: Cells, max_memory: int) -> None:
        tree = cells.tree()
        if _tile_count(tree) * _BYTES_PER_TILE > max_memory:
            raise MemoryError("the pattern is too large for tiles, but may suit engine='auto'")
        window = tree.square if (1 << tree.level) <= _FAR else tree.bounds or Bounds(0, 0, 1, 1)
        blocks = tree.source or tree.blocks(window)
        tiles = self._make_tiles(self._compiled, blocks.rows, blocks.cols, blocks.bits, max_memory)
        self.cells = TiledCells(tiles, (blocks.top, blocks.left), tree.generation, self._rule)

    def unload(self) -> None:
        vars(self).pop("cells", None)

    def advance(self, generations: int, seconds: float, max_memory: int) -> None:
        self.cells.advance(generations, seconds, max_memory)

    def forecast(self, cells: Cells, max_memory: int) -> Forecast:
        if isinstance(cells, TiledCells):
            count: float = cells.tiles.count
            pace = 0 if cells.tiles.period else count * _SECONDS_PER_TILE
            return Forecast(count * _LOADING_SECONDS_PER_TILE, pace)
        count = _tile_count(cells.tree())
        if count * _BYTES_PER_TILE > max_memory:
            return Forecast(math.inf, math.inf)
        return Forecast(count * _LOADING_SECONDS_PER_TILE, count * _SECONDS_PER_TILE)


def _tile_count(tree: Tree) -> float:
    """Guess how many tiles a tree would make: infinitely many if tiles cannot hold it."""
    population = tree.population
    if population < 100 * _CELLS_PER_TILE and (1 << tree.level) <= _FAR:
        return 4 + population / _CELLS_PER_TILE
    bounds = tree.bounds or NOWHERE
    if max(bounds.height, bounds.width, population) > _FAR:
        return math.inf
    covering = (bounds.height / _AREA_PER_TILE + 2) * (bounds.width / _AREA_PER_TILE + 2)
    return min(4 + population / _CELLS_PER_TILE, covering)
