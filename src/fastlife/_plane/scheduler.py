"""The unbounded plane, which moves between tiles and HashLife by how fast each is going.

The cost of tiles is steady and easy to measure; that of HashLife is neither. So tiles set the pace,
and HashLife runs on credit. It starts with a small share of the time that tiles would need, earns
the time it saves, and gives way when the credit is gone. Time decides only which engine runs:
results are the same.
"""

import math
from contextlib import suppress
from time import perf_counter

from fastlife import _backend
from fastlife._plane import edits
from fastlife._plane.field import MAX_SIDE, Field
from fastlife._plane.tree import Tree
from fastlife._rule import Rule
from fastlife._types import Array, Bounds

# First guesses, until tiles have been timed. Being wrong costs only a longer or shorter trial.
_SECONDS_PER_TILE = 12e-9  # for each generation
_CELLS_PER_TILE = 10
_CONVERSION_SECONDS_PER_TILE = 1e-6
_BYTES_PER_TILE = 400

_TRIAL_SHARE = 0.015  # of the time that tiles need, which is all that lost trials may waste
_SHORTEST_TRIAL = 5e-4  # seconds; less would go on Python's part of it
_HEAD_START = 0.5  # seconds; after this a trial may take no longer than all that came before it
_FIRST_STRIDE_SHARE = 0.125  # of the credit, in what tiles would take
_PATIENCE = 4  # each trial of the other engine waits until the time spent has grown this much
_PROBE_SHARE = 0.03  # of HashLife's time, for finding out what tiles would really cost
_PROBE_GENERATIONS = 16  # enough for settled tiles to fall asleep
_SLICE = 0.04  # seconds between returns to Python, where Ctrl-C is seen
_FEW = 5  # generations: a round of tiles at most, too little for HashLife to gain on
_LONG_STRIDE = 0.2  # seconds; HashLife's strides only double from here, so progress can be seen
_LONG_RUN = 1 << 60  # generations: more than tiles can ever do, and still a float


class Plane:
    def __init__(self, tree: Tree, rule: Rule) -> None:
        self.cells: Tree | Field = tree
        self.rule, self._has_tiles = rule, _backend.active.Tiles is not None
        self._spent = 0.0  # seconds of stepping
        self._lost = 0.0  # those that went on trials that HashLife lost
        self._next_trial = 0.0  # a value of `_spent`
        self._last_allowance = 0.0  # a call that can afford far more need not wait for that
        self._pace = 0.0  # the seconds that tiles took for a generation, or 0 if not yet timed
        self._tiles_when_timed = 1.0
        self._credit: float | None = None
        self._stride = 1

    def fill(self, window: Bounds, alive: bool) -> None:
        self.cells = edits.filled(self.cells.tree(), window, alive)

    def paste(self, window: Bounds, cells: Array) -> None:
        self.cells = edits.pasted(self.cells.tree(), window, cells)

    def advance(self, generations: int, engine: str, max_memory: int) -> None:
        if engine == "hashlife" or not self._has_tiles:
            self.cells = tree = self.cells.tree()
            self.cells = tree.advanced(generations, max_memory) or tree
            return
        if generations < _FEW and isinstance(self.cells, Field):
            with suppress(MemoryError):  # the long way knows what to do about that
                self.cells.advance(generations, math.inf, max_memory)
                return
        goal = self.cells.generation + generations
        (self._by_either if engine == "auto" else self._by_tiles)(goal, max_memory)

    def _by_tiles(self, goal: int, max_memory: int) -> None:
        while left := goal - self.cells.generation:
            if isinstance(self.cells, Tree):
                if _tile_count(self.cells) * _BYTES_PER_TILE > max_memory:
                    raise MemoryError(
                        "the pattern is too large for tiles, but may suit engine='auto'"
                    )
                self.cells = Field(self.cells, self.rule, max_memory)
            self.cells.advance(left, _SLICE, max_memory)

    def _by_either(self, goal: int, max_memory: int) -> None:
        tiles_fit = True
        while left := goal - self.cells.generation:
            began = perf_counter()
            is_on_tiles = tiles_fit and self._stays_on_tiles(left)
            if not is_on_tiles:
                is_on_tiles = not self._try_hashlife(left, max_memory, tiles_fit)
                if is_on_tiles:
                    self._credit, self._lost = None, self._lost + perf_counter() - began
                    self._next_trial = _PATIENCE * (self._spent + perf_counter() - began)
            if is_on_tiles:
                try:
                    if isinstance(self.cells, Tree):
                        self.cells = Field(self.cells, self.rule, max_memory)
                    seconds = min(_SLICE, _SHORTEST_TRIAL + self._spent / 2)
                    self._time_tiles(self.cells, left, seconds, max_memory)
                except MemoryError:
                    tiles_fit = False
            self._spent += perf_counter() - began

    def _time_tiles(self, field: Field, generations: int, seconds: float, max_memory: int) -> None:
        began, before = perf_counter(), field.generation
        field.advance(generations, seconds, max_memory)
        self._pace = (perf_counter() - began + 1e-9) / min(field.generation - before, _LONG_RUN)

    def _allowance(self, left: int, pace: float) -> float:
        ahead = max(0.0, _TRIAL_SHARE * min(left, _LONG_RUN) * pace - self._lost)
        return min(_TRIAL_SHARE * self._spent + ahead, _HEAD_START + self._spent)

    def _stays_on_tiles(self, left: int) -> bool:
        """Return whether the cells are tiles, and it is not yet time for a trial."""
        if not isinstance(self.cells, Field):
            return False
        tiles, allowance = self.cells.tiles, self._allowance(left, self._pace)
        cost = _SHORTEST_TRIAL + 2 * int(tiles.count) * _CONVERSION_SECONDS_PER_TILE
        is_due = self._spent >= self._next_trial or allowance > _PATIENCE**2 * self._last_allowance
        return bool(tiles.is_asleep) or allowance < cost or not is_due

    def _try_hashlife(self, left: int, max_memory: int, tiles_fit: bool) -> bool:
        """Go some way and return True, or go nowhere because tiles would do better."""
        start = self.cells.tree()
        tiles = _tile_count(start)
        if start is not self.cells:
            self._tiles_when_timed = tiles
        pace = self._pace_of_tiles(start, tiles, max_memory) if tiles_fit else math.inf
        if pace == math.inf:  # HashLife has no rival, but strides still let progress be seen
            return self._stride_ahead(start, left, pace, _HEAD_START, max_memory)
        # Staying as a tree also saves a conversion, for as long as that would have taken.
        allowance = max(self._allowance(left, pace), tiles * _CONVERSION_SECONDS_PER_TILE)
        with suppress(MemoryError):
            is_worth_trying = allowance >= _SHORTEST_TRIAL and (self._credit or 0) >= 0
            return is_worth_trying and self._stride_ahead(start, left, pace, allowance, max_memory)
        return False

    def _stride_ahead(
        self, start: Tree, left: int, pace: float, allowance: float, max_memory: int
    ) -> bool:
        began, ahead, stride = perf_counter(), None, left
        if self._credit is None:
            # One descent is the cheapest way for a regular pattern, and what it learns is kept.
            self._credit = self._last_allowance = allowance
            self._stride = _power_of_two(allowance * _FIRST_STRIDE_SHARE / pace)
            ahead = start.advanced(left, max_memory, min(allowance, _HEAD_START) * 3 / 4)
        if not ahead:
            stride = min(self._stride, left)
            seconds = self._credit + min(stride, _LONG_RUN) * pace - (perf_counter() - began)
            ahead = start.advanced(stride, max_memory, seconds)
        if not ahead:
            return False
        self.cells, took = ahead, perf_counter() - began + 1e-9
        worth = min(stride, _LONG_RUN) * pace
        self._credit = min(self._credit + worth - took, 2 * allowance)
        if stride < left:
            self._stride *= _power_of_two(max(2, min(worth, _LONG_STRIDE) / took))
        return True

    def _pace_of_tiles(self, tree: Tree, tiles: float, max_memory: int) -> float:
        """Return their seconds a generation, timing a copy now and then: most may be asleep."""
        if tiles * _BYTES_PER_TILE > max_memory:
            return math.inf
        cost = _SHORTEST_TRIAL + tiles * _CONVERSION_SECONDS_PER_TILE
        if tree is self.cells and self._spent >= max(self._next_trial, cost / _PROBE_SHARE):
            self._next_trial, self._tiles_when_timed = _PATIENCE * self._spent, tiles
            try:
                probe = Field(tree, self.rule, max_memory)
                for _ in range(2):
                    self._time_tiles(probe, _PROBE_GENERATIONS, _SLICE, max_memory)
            except MemoryError:
                return math.inf
        if not self._pace:
            return tiles * _SECONDS_PER_TILE
        return self._pace * tiles / self._tiles_when_timed


def _tile_count(tree: Tree) -> float:
    """Guess how many tiles a tree would make: infinitely many if tiles cannot hold it."""
    population = tree.population
    if population < 100 * _CELLS_PER_TILE and 1 << tree.level <= MAX_SIDE:
        return 4 + population / _CELLS_PER_TILE
    top, left, bottom, right = tree.bounds or (0, 0, 0, 0)
    if max(bottom - top, right - left, population) > MAX_SIDE:
        return math.inf
    return min(
        4 + population / _CELLS_PER_TILE, ((bottom - top) / 24 + 2) * ((right - left) / 24 + 2)
    )


def _power_of_two(most: float) -> int:
    return 1 << int(min(most, _LONG_RUN)).bit_length() - 1 if most >= 1 else 1
