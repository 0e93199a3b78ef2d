"""Cells with states as parcels: squares of one byte a cell, which engines/parcels.py steps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product, repeat
from typing import TypeAlias

import numpy as np

from fastlife._plane.cells.blocks import require_near
from fastlife._plane.cells.forms import ByLayers, Cells, ListedCells, split_states
from fastlife._plane.cells.states import Covering, Places
from fastlife._plane.cells.windows import SMALL_WINDOW
from fastlife._shared.types import NOWHERE, Bounds, Bytes, Place

Parcels: TypeAlias = dict[Place, bytes]

COPIES = 3  # while parcels are made: their states, one layer's share of those, and the result
FEW_PARCELS = 16  # a round of no more than these costs mostly its calls


def board_of(parcels: list[bytes], rows: int, side: int) -> Bytes:
    """Lay out some rows of parcels."""
    # A parcel's row as one item makes the transposition several times as fast.
    lines = np.frombuffer(b"".join(parcels), f"V{side}").reshape(rows, -1, side)
    return lines.swapaxes(1, 2).copy().view(np.uint8).reshape(rows * side, -1)


def parcels_in(board: Bytes, side: int) -> list[bytes]:
    lines = board.view(f"V{side}").reshape(len(board) // side, side, -1)
    parcels: list[bytes] = lines.swapaxes(1, 2).ravel().view(f"V{side * side}").tolist()
    return parcels


def _united(parcels: Iterable[bytes], size: int) -> bytes:
    """Cut parcels into pieces of a size, and lay those over each other."""
    pieces = np.frombuffer(b"".join(parcels), np.uint64).reshape(-1, size // 8)
    return bytes(np.bitwise_or.reduce(pieces))


@dataclass(frozen=True)
class ParcelCells(ByLayers):
    """Parcels, kept by their place. None is empty.

    Parcel (0, 0) starts at (top, left), and `side` is a multiple of 8.
    """

    parcels: Parcels
    side: int
    top: int
    left: int
    generation: int = 0

    @cached_property
    def population(self) -> int:
        parcels = self.parcels.values()
        return sum(int(np.count_nonzero(np.frombuffer(cells, np.uint8))) for cells in parcels)

    @cached_property
    def bounds(self) -> Bounds | None:
        if not self.parcels:
            return None
        side, parcels = self.side, self.parcels.values()
        starts, ends = [], []
        axes = zip(*self.parcels, strict=True)
        # Within a parcel, `size` bytes lie between neighbouring rows, or columns.
        for lines, origin, size in zip(axes, (self.top, self.left), (side, 1), strict=True):
            first, last = min(lines), max(lines)
            opening = _united(compress(parcels, map(first.__eq__, lines)), side * size)
            closing = _united(compress(parcels, map(last.__eq__, lines)), side * size)
            starts.append(
                origin + (first + 1) * side - math.ceil(len(opening.lstrip(b"\0")) / size)
            )
            ends.append(origin + last * side + math.ceil(len(closing.rstrip(b"\0")) / size))
        return Bounds(*starts, *ends)

    @cached_property
    def layers(self) -> list[Cells]:
        corners = np.array(list(self.parcels), np.int64).reshape(-1, 2)
        places, cells = Places(self.top, self.left, *corners.T), b"".join(self.parcels.values())
        states = np.frombuffer(cells, np.uint8).reshape(-1, self.side, self.side)
        return [ListedCells(places.blocks_of(one), self.generation) for one in split_states(states)]

    def around(self, window: Bounds) -> tuple[range, range, Bytes, Bytes]:
        """Return the parcels that a window touches, as a board, and the window within that."""
        side, (top, left, bottom, right) = self.side, window.moved(-self.top, -self.left)
        rows, cols = range(top // side, -(-bottom // side)), range(left // side, -(-right // side))
        parcels = map(self.parcels.get, product(rows, cols), repeat(bytes(side * side)))
        board = board_of(list(parcels), len(rows), side)
        return rows, cols, board, board[top % side :, left % side :][: bottom - top, : right - left]

    def states_in(self, window: Bounds) -> Bytes:
        return self.around(window)[-1].copy()

    def cell(self, row: int, col: int) -> int:
        (y, down), (x, across) = (divmod(n, self.side) for n in (row - self.top, col - self.left))
        cells = self.parcels.get((y, x))
        return cells[down * self.side + across] if cells else 0

    @cached_property
    def _ones(self) -> int:
        """Count the cells in state 1. Under WireWorld, the whole population never changes."""
        return b"".join(self.parcels.values()).count(1)

    def shift_from(self, earlier: "ParcelCells") -> Place | None:
        """Any pattern may have moved by whole parcels, and a small one by any amount."""
        (row, col), (old_row, old_col) = (min(c.parcels, default=(0, 0)) for c in (self, earlier))
        down, across = row - old_row, col - old_col
        if len(self.parcels) == len(earlier.parcels) and all(
            self.parcels.get((row + down, col + across)) == cells
            for (row, col), cells in earlier.parcels.items()
        ):
            top, left = self.top + down * self.side, self.left + across * self.side
            return top - earlier.top, left - earlier.left
        if len(self.parcels) > FEW_PARCELS or self._ones != earlier._ones:
            return None
        new, old = self.bounds or NOWHERE, earlier.bounds or NOWHERE
        is_small = max(box.height * box.width for box in (new, old)) <= SMALL_WINDOW
        if is_small and new != old and np.array_equal(self.states_in(new), earlier.states_in(old)):
            return new.top - old.top, new.left - old.left
        return None


def require_room(size: int, max_memory: int) -> None:
    if size > max_memory:
        raise MemoryError(f"at a byte a cell, this pattern needs over {max_memory:,} bytes")


def in_parcels(cells: Cells, side: int, max_memory: int) -> ParcelCells:
    require_near(cells.bounds or NOWHERE, "under this rule without HashLife")
    require_room(COPIES * 64 * cells.live_layer().count_blocks(), max_memory)
    covering = Covering([layer.all_blocks() for layer in (cells, *cells.digits)], side)
    top, left, rows, cols = covering.places
    require_room(COPIES * len(rows) * side * side, max_memory)
    squares = covering.states().reshape(-1).view(f"V{side * side}").tolist()
    parcels = dict(zip(zip(rows.tolist(), cols.tolist(), strict=True), squares, strict=True))
    return ParcelCells(parcels, side, top, left, cells.generation)
