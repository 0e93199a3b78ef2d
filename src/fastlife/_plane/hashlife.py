"""The engine for guns and machines: a tree whose nodes remember their futures."""

from fastlife._cells import edits
from fastlife._cells.protocol import Cells
from fastlife._cells.tree import Tree
from fastlife._shared.types import Array, Bounds


class HashLifeEngine:
    def __init__(self, tree: Tree) -> None:
        self.cells = tree

    def load(self, cells: Cells, max_memory: int) -> None:
        self.cells = cells.tree()

    def advance(self, generations: int, seconds: float, max_memory: int) -> None:
        self.cells = self.cells.advanced(generations, max_memory, seconds) or self.cells

    def fill(self, window: Bounds, alive: bool) -> None:
        self.cells = edits.filled(self.cells, window, alive)

    def paste(self, window: Bounds, cells: Array) -> None:
        self.cells = edits.pasted(self.cells, window, cells)
