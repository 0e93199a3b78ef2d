"""What every form of cells can be asked."""

from typing import Protocol, TypeAlias

from fastlife._cells.blocks import Blocks
from fastlife._cells.node_table import NodeTable
from fastlife._cells.tree import Tree
from fastlife._shared.types import Bounds

Snapshot: TypeAlias = Blocks | NodeTable  # plain arrays, which nothing ever changes


class Cells(Protocol):
    """One generation, in whatever form an engine keeps it. Subclasses inherit the last three."""

    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def bounds(self) -> Bounds | None: ...
    def blocks(self, window: Bounds) -> Blocks: ...
    def all_blocks(self) -> Blocks: ...

    def cell(self, row: int, col: int) -> int:
        return self.blocks(Bounds(row, col, row + 1, col + 1)).cell(row, col)

    def tree(self) -> Tree:
        return Tree.build(self.all_blocks(), self.generation)

    def snapshot(self) -> Snapshot:
        return self.all_blocks()
