"""Tiles, the engine for chaos: it steps only the small squares that are changing."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastlife import _backend
from fastlife._cells.blocks import NO_BLOCKS, Blocks, TooFarApartError, in_blocks
from fastlife._cells.listed import as_cells
from fastlife._cells.protocol import Cells
from fastlife._cells.tree import Tree
from fastlife._plane.engine import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import NOWHERE, Array, Bounds
from fastlife._shared.workers import thread_count

_FAR = 1 << 60  # tiles count in int64, and have room to grow for longer than anyone can wait
_EVERYWHERE = Bounds(-_FAR, -_FAR, _FAR, _FAR)

_MAX_EDITED_CELLS = 1 << 18  # about a millisecond, and a megabyte until the round ends
_TILE_CELLS = 24 * 24
_SHARED_TILES = 1024  # each thread needs half this many in a round, to repay meeting twice
_SLICE_GENERATIONS = 1000  # about the most that so many tiles do in one call

_SLICE = 0.04  # seconds between returns to Python, where Ctrl-C is seen

# First guesses, until tiles have been timed.
_SECONDS_PER_TILE = 12e-9  # for each generation
_MOVING_SECONDS_PER_TILE = 1e-6  # to or from a tree
_CELLS_PER_TILE = 16
_TILES_PER_SQUARE = 2.1  # that holds cells: tiles are smaller, and some hold only a halo
_BYTES_PER_TILE = 400


class Forecast(NamedTuple):
    """Guesses in seconds, which are infinite if the cells would not fit."""

    moving: float  # to move the cells to tiles, or away from them
    pace: float  # for each generation


class TiledCells(Cells):
    """The tiles count their own generations, so Ctrl-C cannot leave the count wrong."""

    def __init__(self, tiles: _backend.Tiles, origin: tuple[int, int], generation: int) -> None:
        self.tiles, (self._top, self._left) = tiles, origin
        self._first_generation = generation
        self._measured_at, self._population, self._extent = -1, 0, (0, 0, 0, 0)

    @property
    def generation(self) -> int:
        return self._first_generation + self.tiles.generation

    def advance(self, generations: int, seconds: float, limits: Limits) -> None:
        tiles, goal, threads = self.tiles, self.generation + generations, 1
        if tiles.awake_count >= _SHARED_TILES:
            work = tiles.awake_count * _TILE_CELLS * min(generations, _SLICE_GENERATIONS)
            threads = min(
                thread_count(limits.workers, work), 2 * tiles.awake_count // _SHARED_TILES
            )
        tiles.advance(min(generations, _FAR), seconds, limits.max_memory, threads)
        if period := tiles.period:  # all sleep, so whole periods need only be counted
            left = goal - self.generation
            self._first_generation += left - left % period
            tiles.advance(left % period, seconds, limits.max_memory, 1)

    def assign(self, window: Bounds, states: Array) -> bool:
        top, left, shape = (
            window.top - self._top,
            window.left - self._left,
            (window.height, window.width),
        )
        if shape[0] * shape[1] > _MAX_EDITED_CELLS or not (
            -_FAR < top < _FAR and -_FAR < left < _FAR
        ):
            return False
        cells = np.empty(shape, np.uint8)
        cells[...] = states if states.dtype == bool else states != 0
        return self.tiles.assign(top, left, cells)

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
        return Bounds(self._top + top, self._left + left, self._top + bottom, self._left + right)

    def blocks(self, window: Bounds) -> Blocks:
        near = (min(max(edge, -_FAR), _FAR) for edge in in_blocks(window, self._top, self._left))
        return Blocks(self._top, self._left, *self.tiles.blocks(*near))

    def all_blocks(self) -> Blocks:
        return Blocks(self._top, self._left, *self.tiles.blocks(*_EVERYWHERE))


class TileEngine:
    cells: TiledCells  # once loaded

    def __init__(self, make_tiles: Callable[..., _backend.Tiles], rule: RuleSpec) -> None:
        self._make_tiles, self._rule = make_tiles, rule

    def load(self, cells: Cells, limits: Limits) -> None:
        if _is_too_wide(cells):
            raise TooFarApartError(
                "the cells are over 2^60 apart, which is the limit for tiles; use engine='auto'"
            )
        if _tile_count(cells) * _BYTES_PER_TILE > limits.max_memory:
            raise MemoryError("the pattern is too large for tiles, but may suit engine='auto'")
        top, left, *blocks = cells.all_blocks()
        stepper = _backend.stepper_for_plane(self._rule, cells.generation % 2)
        tiles = self._make_tiles(stepper, *blocks, limits.max_memory)
        self.cells = TiledCells(tiles, (top, left), cells.generation)

    def unload(self) -> None:
        if hasattr(self, "cells") and self.cells.tiles.count:
            # A thread that watches the generation may be just about to read these.
            self.load(as_cells(NO_BLOCKS, self.cells.generation), Limits(1 << 20))

    def advance(self, generations: int, limits: Limits) -> None:
        goal = self.cells.generation + generations
        while left := goal - self.cells.generation:
            self.cells.advance(left, _SLICE, limits)

    def run(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go as far as about `seconds` allow."""
        self.cells.advance(generations, min(seconds, _SLICE), limits)

    def try_assign(self, window: Bounds, states: Array) -> bool:
        """A window that is large or far away is declined."""
        return self.cells.assign(window, states)

    def forecast(self, cells: Cells, limits: Limits) -> Forecast:
        if isinstance(cells, TiledCells):
            count = 0.0 if cells.tiles.period else cells.tiles.count
        elif (count := _tile_count(cells)) * _BYTES_PER_TILE > limits.max_memory:
            count = math.inf
        return Forecast(count * _MOVING_SECONDS_PER_TILE, count * _SECONDS_PER_TILE)


def _is_too_wide(cells: Cells) -> bool:
    if not isinstance(cells, Tree) or (1 << cells.level) <= _FAR:
        return False
    bounds = cells.bounds or NOWHERE
    return max(bounds.height, bounds.width) > _FAR


def _tile_count(cells: Cells) -> float:
    """Guess how many tiles would be made: infinitely many if tiles cannot hold the cells."""
    if not isinstance(cells, Tree):
        return 2 + cells.population / _CELLS_PER_TILE
    if _is_too_wide(cells):
        return math.inf
    return 2 + _TILES_PER_SQUARE * cells.store.occupied(cells.level, cells.root)
