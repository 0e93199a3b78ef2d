"""The plane as a backend's tiles."""

from typing import Any

from fastlife import _backend
from fastlife._options import law_for
from fastlife._plane.blocks import Blocks, in_blocks
from fastlife._plane.tree import Tree, new_store
from fastlife._rule import Rule
from fastlife._types import Bounds

MAX_SIDE = 1 << 60  # tiles count in int64, and have room to grow for longer than anyone can wait
_FAR = 1 << 60  # in blocks, or generations
_LONGEST_SLEEPER = 4  # a multiple of the period of every tile that sleeps


class Field:
    """Its tiles change in place, and count their own generations so that the two always agree."""

    def __init__(self, tree: Tree, rule: Rule, max_memory: int) -> None:
        window = tree.square if 1 << tree.level <= MAX_SIDE else tree.bounds or (0, 0, 1, 1)
        self._top, self._left, *blocks = tree.source or tree.blocks(window)
        self._rule, self._first_generation = rule, tree.generation
        self.tiles: Any = _backend.active.Tiles(law_for(rule, "dead"), *blocks, max_memory)
        self._census: tuple[int, int, Bounds] = (-1, 0, window)

    @property
    def generation(self) -> int:
        return self._first_generation + int(self.tiles.generation)

    def advance(self, generations: int, seconds: float, max_memory: int) -> None:
        """May stop short, even before `seconds` have passed."""
        if self.tiles.is_asleep:
            self._first_generation += generations - generations % _LONGEST_SLEEPER
            generations %= _LONGEST_SLEEPER
        self.tiles.advance(generations if generations < _FAR else _FAR, seconds, max_memory)

    def _counted(self) -> tuple[int, int, Bounds]:
        if self._census[0] != self.tiles.generation:
            self._census = (self.tiles.generation, *self.tiles.census())
        return self._census

    @property
    def population(self) -> int:
        return self._counted()[1]

    @property
    def bounds(self) -> Bounds | None:
        _, population, (top, left, bottom, right) = self._counted()
        if not population:
            return None
        return self._top + top, self._left + left, self._top + bottom, self._left + right

    def blocks(self, window: Bounds | None = None) -> Blocks:
        edges = in_blocks(window, self._top, self._left) if window else (-_FAR, -_FAR, _FAR, _FAR)
        near = (min(max(edge, -_FAR), _FAR) for edge in edges)
        return Blocks(self._top, self._left, *self.tiles.blocks(*near))

    def cell(self, row: int, col: int) -> int:
        bits = self.blocks((row, col, row + 1, col + 1)).bits.tolist() or [0]
        return int(bits[0]) >> 8 * (row - self._top & 7) + (col - self._left & 7) & 1

    def tree(self) -> Tree:
        return Tree.build(self.blocks(), new_store(self._rule), self.generation)
