"""Cells as parcels: squares of one byte a cell, kept by their place. No parcel is empty."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from fastlife._plane.cells.blocks import Blocks, pack, require_near, unpack
from fastlife._plane.cells.grouping import group
from fastlife._plane.cells.layers import WEIGHTS, split_states
from fastlife._plane.cells.listed import ListedCells
from fastlife._plane.cells.protocol import Cells
from fastlife._shared.types import NOWHERE, Array, Bounds, Bytes, Place

Parcels: TypeAlias = dict[Place, bytes]

_COPIES = 3  # while parcels are made: their states, one layer's share of those, and the result


@dataclass(frozen=True)
class ParcelCells(Cells):
    """Parcel (0, 0) starts at (top, left). `side` is a multiple of 8, and nothing ever changes."""

    parcels: Parcels
    side: int
    top: int
    left: int
    generation: int = 0

    def _stack(self, places: Sequence[Place]) -> Bytes:
        cells = b"".join([self.parcels[place] for place in places])
        return np.frombuffer(cells, np.uint8).reshape(-1, self.side, self.side)

    @cached_property
    def population(self) -> int:
        parcels = self.parcels.values()
        return sum(int(np.count_nonzero(np.frombuffer(cells, np.uint8))) for cells in parcels)

    @cached_property
    def bounds(self) -> Bounds | None:
        if not self.parcels:
            return None
        edges = []
        for outermost, end in ((min, 0), (max, -1)):
            for axis, origin in enumerate((self.top, self.left)):
                line = outermost(place[axis] for place in self.parcels)
                stack = self._stack([place for place in self.parcels if place[axis] == line])
                within = int(np.flatnonzero(stack.any(axis=(0, 2 - axis)))[end]) - end
                edges.append(origin + line * self.side + within)
        return Bounds(*edges)

    @cached_property
    def _layers(self) -> list[ListedCells]:
        places, across = list(self.parcels), self.side // 8
        corners = across * np.array(places, np.int64).reshape(-1, 2)
        layers = []
        for is_set in split_states(self._stack(places).reshape(-1, self.side)):
            grids = pack(is_set).reshape(-1, across, across)
            which, rows, cols = found = np.nonzero(grids)
            rows, cols = rows + corners[which, 0], cols + corners[which, 1]
            blocks = Blocks(self.top, self.left, rows, cols, grids[found])
            layers.append(ListedCells(blocks, self.generation))
        return layers

    @property
    def digits(self) -> Sequence[Cells]:
        return self._layers[1:]

    def cell(self, row: int, col: int) -> int:
        (y, down), (x, across) = (divmod(n, self.side) for n in (row - self.top, col - self.left))
        cells = self.parcels.get((y, x))
        return cells[down * self.side + across] if cells else 0

    def blocks(self, window: Bounds) -> Blocks:
        return self._layers[0].blocks(window)

    def all_blocks(self) -> Blocks:
        return self._layers[0].all_blocks()


def require_room(size: int, max_memory: int) -> None:
    if size > max_memory:
        raise MemoryError(f"at a byte a cell, this pattern needs over {max_memory:,} bytes")


def in_parcels(cells: Cells, side: int, max_memory: int) -> ParcelCells:
    bounds, across = cells.bounds or NOWHERE, side // 8
    require_near(bounds, "under a rule beyond two states and the 3x3 neighbourhood")
    require_room(_COPIES * 64 * cells.live_layer().count_blocks(), max_memory)
    live = cells.blocks(bounds)
    top, left = (edge - (edge - start) % 8 for edge, start in zip(bounds, live[:2], strict=False))
    layers = [live, *(layer.blocks(bounds) for layer in cells.digits)]
    layers = [_counted_from(top, left, blocks) for blocks in layers]
    rows, cols = (np.concatenate([blocks[i] for blocks in layers]) for i in (2, 3))
    examples, which = group(rows // across, cols // across)
    require_room(_COPIES * len(examples) * side * side, max_memory)
    states: Array = np.zeros((len(examples), side, side), np.uint8)
    for blocks, weight in zip(layers, WEIGHTS, strict=False):
        grids = np.zeros((len(examples), across, across), np.uint64)
        grids[which[: len(blocks.bits)], blocks.rows % across, blocks.cols % across] = blocks.bits
        states += unpack(grids.reshape(-1, across)).reshape(states.shape) * np.uint8(weight)
        which = which[len(blocks.bits) :]
    places = zip(*((line[examples] // across).tolist() for line in (rows, cols)), strict=True)
    parcels = {(row, col): part.tobytes() for (row, col), part in zip(places, states, strict=True)}
    return ParcelCells(parcels, side, top, left, cells.generation)


def _counted_from(top: int, left: int, blocks: Blocks) -> Blocks:
    if not len(blocks.bits):
        return blocks
    blocks = blocks.from_corner(None)
    down, across = blocks.top - top, blocks.left - left
    if down % 8 or across % 8:  # edits may leave layers out of step with each other
        rows, cols = blocks.offsets()
        return Blocks.from_cells(rows + down, cols + across, top, left)
    return Blocks(top, left, blocks.rows + down // 8, blocks.cols + across // 8, blocks.bits)
