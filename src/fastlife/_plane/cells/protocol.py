"""What every form of cells can be asked."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeAlias

from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.node_table import NodeTable
from fastlife._plane.cells.tree import Tree
from fastlife._shared.types import Bounds

Layer: TypeAlias = Blocks | NodeTable  # a set of cells as plain arrays, which nothing ever changes


class Layered(NamedTuple):
    """Cells with states. Layer k of `digits` has those for which bit k of state - 1 is set.

    So a pattern whose cells are all in state 1 is just its live cells, under any rule.
    """

    live: Layer
    digits: tuple[Layer, ...]


Snapshot: TypeAlias = Layer | Layered


class Cells(Protocol):
    """One generation, in whatever form an engine keeps it. Subclasses inherit the last five.

    Only `digits`, `cell` and `snapshot` tell states apart. To the rest, any state but 0 is alive.
    """

    @property
    def generation(self) -> int: ...
    @property
    def population(self) -> int: ...
    @property
    def bounds(self) -> Bounds | None: ...
    def blocks(self, window: Bounds) -> Blocks: ...
    def all_blocks(self) -> Blocks: ...

    @property
    def digits(self) -> "Sequence[Cells]":
        """The layers that tell states apart, as in `Layered`."""
        return ()

    def cell(self, row: int, col: int) -> int:
        state = self.blocks(Bounds(row, col, row + 1, col + 1)).cell(row, col)
        return state + sum(layer.cell(row, col) << k for k, layer in enumerate(self.digits))

    def tree(self) -> Tree:
        return Tree.build(self.all_blocks(), self.generation)

    def live_layer(self) -> Layer:
        return self.all_blocks()

    def snapshot(self) -> Snapshot:
        if not (digits := self.digits):
            return self.live_layer()
        return Layered(self.live_layer(), tuple(layer.live_layer() for layer in digits))
