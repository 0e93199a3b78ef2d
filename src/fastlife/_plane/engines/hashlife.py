"""HashLife, the engine for guns and machines: a tree whose nodes remember their futures."""

import math

from fastlife import _kernels
from fastlife._kernels.cell_bits import cell_side_for
from fastlife._plane.cells import edits
from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.forms import Cells
from fastlife._plane.cells.states import StateTree, enlarged
from fastlife._plane.cells.tree import Tree
from fastlife._plane.engines import Limits
from fastlife._rules.spec import RuleSpec
from fastlife._shared.types import Array, Bounds

# A bitmap's leaves hold fewer cells, so that even chaos makes fewer new ones, by this much.
_NOVELTY_OF_STATES = 1.6


class HashLifeEngine:
    cells: Tree | StateTree  # once loaded

    def __init__(self, rule: RuleSpec) -> None:
        self._rule, self._side = rule, cell_side_for(rule.states)

    @property
    def _tree(self) -> Tree:
        return self.cells if isinstance(self.cells, Tree) else self.cells.bitmap

    def _hold(self, tree: Tree) -> None:
        self.cells = tree if self._side == 1 else StateTree(tree)

    def load(self, cells: Cells, limits: Limits) -> None:
        """Keep the old store, and line up with its nodes, so that their futures still apply."""
        side, old = self._side, self._tree if hasattr(self, "cells") else None
        bitmap = enlarged(cells, side) if side > 1 else None
        if old and isinstance(blocks := bitmap or cells.snapshot(), Blocks):
            old.store.tidy(old.level, old.root)
            self._hold(Tree.build(blocks, cells.generation, old.store, old.centre))
            return
        if bitmap:
            tree = Tree.build(bitmap, cells.generation, _kernels.active.NodeStore(side))
        else:
            tree = cells.tree()
        stepper = _kernels.stepper_for_plane(self._rule)
        self._hashlife = _kernels.active.HashLife(tree.store, stepper)
        self._hold(tree)

    def advance(self, generations: int, limits: Limits) -> None:
        self.run(generations, math.inf, limits)

    def run(self, generations: int, seconds: float, limits: Limits) -> None:
        """Go all the way or, if time runs out, nowhere. What was worked out is remembered."""
        tree, counts = self._tree, [generations]
        keep = tree.level, tree.root
        if self._rule.alternates and tree.generation % 2:  # futures start from even generations
            counts = [1, generations - 1]
        for count in filter(None, counts):
            # The cells lie in the central quarter, and cannot grow beyond the central half.
            reach = count * self._side
            wide = tree.grown(max(2, reach.bit_length() + 3 - tree.level))
            is_odd = self._rule.alternates and tree.generation % 2 == 1
            centre = self._hashlife.advance(
                wide.level, wide.root, reach, keep, seconds, limits.max_memory, is_odd
            )
            if centre is None:
                return
            tree = wide.about_same_centre(wide.level - 1, centre, tree.generation + count).trimmed()
        self._hold(tree)

    @property
    def novelty(self) -> float:
        return self._hashlife.novelty * (1 if self._side == 1 else _NOVELTY_OF_STATES)

    def assign(self, window: Bounds, states: Array, limits: Limits) -> None:
        self._hold(edits.assigned(self._tree, window, states))
