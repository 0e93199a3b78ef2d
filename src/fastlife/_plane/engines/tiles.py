"""Tiles, the engine for chaos: it steps only the small squares that are changing."""

import math
from typing import Any

import numpy as np

from fastlife import _kernels
from fastlife._plane.cells.blocks import NO_BLOCKS, Blocks, TooFarApartError, in_blocks
from fastlife._plane.cells.forms import Cells, ListedCells, as_cells
from fastlife._plane.cells.tree import Tree
from fastlife._plane.cells.windows import SMALL_WINDOW
from fastlife._plane.engines import Limits
from fastlife._plane.engines.policy import Forecast
from fastlife._rules.spec import RuleSpec
from fastlife._shared.machine import thread_count
from fastlife._shared.types import NOWHERE, Array, Bounds

_FAR = 1 << 60  # tiles count in int64, and have room to grow for longer than anyone can wait
_EVERYWHERE = Bounds(-_FAR, -_FAR, _FAR, _FAR)

_TILE_CELLS = 24 * 24
_SHARED_TILES = 1024  # each thread needs half this many in a round, to repay meeting twice
_GENERATIONS_AT_A_TIME = 1000  # about the most that so many tiles do in one call

_SECONDS_AT_A_TIME = 0.04  # seconds between returns to Python, where Ctrl-C is seen

# What a tile takes on a fast processor with AVX-512. "auto" corrects these as it times the tiles.
_SECONDS_PER_TILE, _SECONDS_PER_ISOTROPIC_TILE = 13e-9, 28e-9  # for each generation
_SLOWDOWNS, _SLOWDOWN_ON_16_BYTES = {"avx512": 1, "avx2": 1.5}, 3  # by the width of the vectors
_MOVING_SECONDS, _MOVING_SECONDS_PER_TILE = 1.5e-4, 1e-6  # to or from a tree
_FEW_GENERATIONS = 8  # HashLife's smallest squares go this far in one step
_BRIEF_WORK = 3000  # tiles times generations, which take as long as the Python around HashLife
_BRIEF_FIRST_WORK = 50_000  # blocks times generations, which take as long as starting HashLife
_BLOCK_CELLS, _SQUARE_CELLS, _SQUARE_LEVEL = 8 * 8, 32 * 32, 5
_BLOCKS_PER_TILE = 2  # in a small pattern, which is mostly edges
_TILES_PER_SQUARE = 2.4  # tiles are smaller than squares, and some hold only a halo
_BYTES_PER_TILE = 400


class TiledCells(Cells):
    """The tiles count their own generations, so Ctrl-C cannot leave the count wrong."""

    def __init__(self, tiles: Any, origin: tuple[int, int], generation: int) -> None:
        self.tiles, (self.top, self.left) = tiles, origin
        self._first_generation = generation
        self._measured_at, self._population, self._extent = -1, 0, (0, 0, 0, 0)

    @property
    def generation(self) -> int:
        generations: int = self.tiles.generation
        return self._first_generation + generations

    def advance(self, generations: int, seconds: float, limits: Limits) -> None:
        tiles, goal = self.tiles, self.tiles.generation + generations
        threads = _threads_for(tiles.awake_count, generations, limits)
        tiles.advance(min(generations, _FAR), seconds, limits.max_memory, threads)
        if period := tiles.period:  # all sleep, so whole periods need only be counted
            left = goal - tiles.generation
            self._first_generation += left - left % period
            tiles.advance(left % period, seconds, limits.max_memory, 1)

    def _measure(self) -> None:
        if self._measured_at != self.tiles.version:
            self._population, self._extent = self.tiles.measure()
            self._measured_at = self.tiles.version

    @property
    def population(self) -> int:
        self._measure()
        return self._population

    @property
    def bounds(self) -> Bounds | None:
        if not self.population:
            return None
        top, left, bottom, right = self._extent
        return Bounds(self.top + top, self.left + left, self.top + bottom, self.left + right)

    def blocks(self, window: Bounds) -> Blocks:
        near = (min(max(edge, -_FAR), _FAR) for edge in in_blocks(window, self.top, self.left))
        return Blocks(self.top, self.left, *self.tiles.blocks(*near))

    def all_blocks(self) -> Blocks:
        return Blocks(self.top, self.left, *self.tiles.blocks(*_EVERYWHERE))


class TileEngine:
    cells: TiledCells  # once loaded

    def __init__(self, rule: RuleSpec) -> None:
        self._make_tiles, self._rule = _kernels.active.Tiles, rule

    def load(self, cells: Cells, limits: Limits) -> None:
        if _is_too_wide(cells):
            raise TooFarApartError(
                "the cells are over 2^60 apart, which is the limit for tiles; use engine='auto'"
            )
        is_unlisted = isinstance(cells, Tree) and not cells.source  # listing might exhaust memory
        if is_unlisted and self._count(cells)[0] * _BYTES_PER_TILE > limits.max_memory:
            raise MemoryError("the pattern is too large for tiles, but may suit engine='auto'")
        top, left, *blocks = cells.all_blocks()
        stepper = _kernels.stepper_for_plane(self._rule, cells.generation % 2)
        tiles = self._make_tiles(stepper, *blocks, limits.max_memory)
        self.cells = TiledCells(tiles, (top, left), cells.generation)

    def unload(self) -> None:
        if hasattr(self, "cells") and self.cells.tiles.count:
            # A thread that watches the generation may be just about to read these.
            self.load(as_cells(NO_BLOCKS, self.cells.generation), Limits(1 << 20))

    def advance(self, generations: int, limits: Limits) -> None:
        goal = self.cells.generation + generations
        while left := goal - self.cells.generation:
            self.cells.advance(left, _SECONDS_AT_A_TIME, limits)

    def run(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go as far as about `seconds` allow."""
        self.cells.advance(generations, min(seconds, _SECONDS_AT_A_TIME), limits)

    def try_assign(self, window: Bounds, states: Array, limits: Limits) -> bool:
        """Return False, and change nothing, if the window is large or far away."""
        held, shape = self.cells, (window.bottom - window.top, window.right - window.left)
        top, left = window.top - held.top, window.left - held.left
        if shape[0] * shape[1] > SMALL_WINDOW or max(abs(top), abs(left)) >= _FAR:
            return False
        cells = np.empty(shape, np.uint8)
        cells[...] = states if states.dtype == bool else states != 0
        return bool(held.tiles.assign(top, left, cells))

    def is_brief(self, cells: Cells, generations: int) -> bool:
        """Say whether so many generations are too few for HashLife to gain on."""
        if type(cells) is TiledCells:  # a failing isinstance is slow on a Protocol's subclass
            work: int = generations * (cells.tiles.awake_count or 1)
            return generations < _FEW_GENERATIONS or work < _BRIEF_WORK
        if type(cells) is ListedCells or (isinstance(cells, Tree) and cells.source):
            return generations * len(cells.all_blocks().bits) < _BRIEF_FIRST_WORK
        return False

    def forecast(self, cells: Cells, limits: Limits) -> Forecast | None:
        """Return None if tiles cannot hold the cells."""
        count, awake, density = self._count(cells)
        if count * _BYTES_PER_TILE > limits.max_memory and type(cells) is not TiledCells:
            return None
        each = _SECONDS_PER_ISOTROPIC_TILE if self._rule.code is None else _SECONDS_PER_TILE
        each *= _SLOWDOWNS.get(_kernels.name, _SLOWDOWN_ON_16_BYTES)
        has_blocks = isinstance(cells, Tree) and cells.source  # listing them is most of a move
        return Forecast(
            moving=_MOVING_SECONDS + (0 if has_blocks else count * _MOVING_SECONDS_PER_TILE),
            pace=awake * each / _threads_for(int(awake), _GENERATIONS_AT_A_TIME, limits),
            density=density,
        )

    def _count(self, cells: Cells) -> tuple[float, float, float]:
        """Estimate the tiles that the cells need, those that would be awake, and their density."""
        if type(cells) is TiledCells:  # whose population would take a pass to count
            return cells.tiles.count, 0 if cells.tiles.period else 1 + cells.tiles.awake_count, 0
        if not isinstance(cells, Tree):
            blocks = 1 + len(cells.all_blocks().bits)
            count = 2 + blocks / _BLOCKS_PER_TILE
            return count, count, cells.population / (_BLOCK_CELLS * blocks)
        store: Any = cells.store  # a compiled one, since the fallback has no tiles
        stepper = _kernels.stepper_for_plane(self._rule, cells.generation % 2)
        if _is_too_wide(cells) or not (
            squares := store.survey(cells.level, cells.root, _SQUARE_LEVEL, stepper)
        ):
            return math.inf, math.inf, 0
        occupied, changing = squares
        density = cells.population / (_SQUARE_CELLS * max(1, occupied))
        return 2 + _TILES_PER_SQUARE * occupied, 1 + _TILES_PER_SQUARE * changing, density


def _threads_for(awake: int, generations: int, limits: Limits) -> int:
    if awake < _SHARED_TILES:
        return 1
    work = awake * _TILE_CELLS * min(generations, _GENERATIONS_AT_A_TIME)
    return min(thread_count(limits.workers, work), 2 * awake // _SHARED_TILES)


def _is_too_wide(cells: Cells) -> bool:
    if not isinstance(cells, Tree) or (1 << cells.level) <= _FAR:
        return False
    bounds = cells.bounds or NOWHERE
    return max(bounds.height, bounds.width) > _FAR
