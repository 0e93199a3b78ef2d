"""The engine for guns and machines: a tree whose nodes remember their futures."""

from fastlife._cells import edits
from fastlife._cells.blocks import Blocks
from fastlife._cells.protocol import Cells
from fastlife._cells.tree import Tree
from fastlife._plane.engine import Limits
from fastlife._shared.types import Array, Bounds

# Fresh soups reach 0.7, and no file in a collection of 139 that suits HashLife passes 0.55.
_BAFFLING_NOVELTY = 0.6


class HashLifeEngine:
    cells: Tree  # once loaded

    def load(self, cells: Cells, limits: Limits) -> None:
        """Keep the old store, and its grid of nodes, so that what was learnt still applies."""
        old: Tree | None = getattr(self, "cells", None)
        if old and isinstance(blocks := cells.snapshot(), Blocks):
            old.store.tidy(old.level, old.root)
            self.cells = Tree.build(blocks, old.store, cells.generation, old.centre)
        else:
            self.cells = cells.tree()

    def advance(self, generations: int, seconds: float, limits: Limits) -> None:
        self.cells = self.cells.advanced(generations, limits.max_memory, seconds) or self.cells

    @property
    def is_baffled(self) -> bool:
        return self.cells.store.novelty > _BAFFLING_NOVELTY

    def assign(self, window: Bounds, states: Array) -> bool:
        if states.ndim:
            self.cells = edits.pasted(self.cells, window, states)
        else:
            self.cells = edits.filled(self.cells, window, bool(states))
        return True
