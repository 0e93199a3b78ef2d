"""HashLife, the engine for guns and machines: a tree whose nodes remember their futures."""

import math

from fastlife import _kernels
from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.tree import Tree
from fastlife._plane.engines import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds


class HashLifeEngine:
    cells: Tree  # once loaded

    def __init__(self, rule: RuleSpec) -> None:
        self._rule = rule

    def load(self, cells: Cells, limits: Limits) -> None:
        """Keep the old store, and line up with its nodes, so that their futures still apply."""
        old: Tree | None = getattr(self, "cells", None)
        if old and isinstance(blocks := cells.snapshot(), Blocks):
            old.store.tidy(old.level, old.root)
            self.cells = Tree.build(blocks, cells.generation, old.store, old.centre)
        else:
            tree = cells.tree()
            stepper = _kernels.stepper_for_plane(self._rule)
            self._hashlife, self.cells = _kernels.active.HashLife(tree.store, stepper), tree

    def advance(self, generations: int, limits: Limits) -> None:
        self.run(generations, math.inf, limits)

    def run(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go all the way or, if time runs out, nowhere. What was worked out is remembered."""
        tree, counts = self.cells, [generations]
        keep = tree.level, tree.root
        if self._rule.alternates and tree.generation % 2:  # futures start from even generations
            counts = [1, generations - 1]
        for count in filter(None, counts):
            # The cells lie in the central quarter, and cannot grow beyond the central half.
            wide = tree.grown(max(2, count.bit_length() + 3 - tree.level))
            is_odd = self._rule.alternates and tree.generation % 2 == 1
            centre = self._hashlife.advance(
                wide.level, wide.root, count, keep, seconds, limits.max_memory, is_odd
            )
            if centre is None:
                return
            tree = wide.about_same_centre(wide.level - 1, centre, tree.generation + count).trimmed()
        self.cells = tree

    @property
    def novelty(self) -> float:
        return self._hashlife.novelty

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        self.cells = edits.assigned(self.cells, window, states)
