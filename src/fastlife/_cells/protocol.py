"""What every form of cells can be asked."""

from typing import Protocol, TypeAlias

from fastlife._cells.blocks import Blocks
from fastlife._cells.node_table import NodeTable
from fastlife._cells.tree import Tree
from fastlife._shared.types import Bounds

Snapshot: TypeAlias = Blocks | NodeTable  # plain arrays, which nothing ever changes


class Cells(Protocol):
    """One generation, in whatever form an engine keeps it."""

    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def bounds(self) -> Bounds | None: ...
    def cell(self, row: int, col: int) -> int: ...
    def blocks(self, window: Bounds) -> Blocks: ...
    def tree(self) -> Tree: ...
    def snapshot(self) -> Snapshot: ...
