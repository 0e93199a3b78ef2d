"""Cells with more than two states, as a few sets of cells: see `Layered`."""

from collections.abc import Sequence

import numpy as np

from fastlife._plane.cells.blocks import Blocks
from fastlife._plane.cells.protocol import Cells, Layer, Layered, Snapshot
from fastlife._plane.cells.tree import Tree
from fastlife._shared.types import Array, Bounds

WEIGHTS = (1, 1, 2, 4, 8, 16, 32, 64, 128)  # what each layer adds to a state, the live one first


def split_states(states: Array) -> list[Array]:
    """Return which of some states are in each layer, up to the last layer in use."""
    is_live = states != 0
    above_one = np.subtract(states, is_live, dtype=np.uint8, casting="unsafe")
    digits = range(int(above_one.max(initial=0)).bit_length())
    return [is_live, *((above_one & (1 << k)) != 0 for k in digits)]


def layers_of(cells: Snapshot) -> list[Layer]:
    return [cells.live, *cells.digits] if isinstance(cells, Layered) else [cells]


def joined(layers: Sequence[Layer]) -> Snapshot:
    return Layered(layers[0], tuple(layers[1:])) if len(layers) > 1 else layers[0]


def from_states(board: Array, top: int, left: int) -> Snapshot:
    return joined([Blocks.from_array(mask, top, left) for mask in split_states(board)])


class LayeredCells(Cells):
    def __init__(self, layers: Sequence[Cells]) -> None:
        self._live, *self._digits = layers

    @property
    def digits(self) -> Sequence[Cells]:
        return self._digits

    @property
    def generation(self) -> int:
        return self._live.generation

    @property
    def population(self) -> int:
        return self._live.population

    @property
    def bounds(self) -> Bounds | None:
        return self._live.bounds

    def blocks(self, window: Bounds) -> Blocks:
        return self._live.blocks(window)

    def all_blocks(self) -> Blocks:
        return self._live.all_blocks()

    def tree(self) -> Tree:
        return self._live.tree()

    def live_layer(self) -> Layer:
        return self._live.live_layer()
