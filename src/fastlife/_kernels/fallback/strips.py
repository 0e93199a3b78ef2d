"""Generations in NumPy, in place, a strip of rows at a time.

A strip is copied as bytes, with a margin as deep as the rule can see. Subclasses of `StripStepper`
work out the next states from that copy. A slab is the rows of a board that one thread steps.

Under a two-state 3x3 rule, a padded strip is treated as one long row, in which a neighbour is a
fixed distance away, since NumPy is fastest on contiguous data. Results for the margin are dropped.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np

from fastlife._kernels.stepper import BATCH_CELLS, Chance, Noise, Stepper, batches
from fastlife._rules import tables
from fastlife._shared.signals import signals_deferred
from fastlife._shared.types import Array, Bytes, Counts, Edge, Edges, Place

_COPIED_BYTES = 1 << 19  # up to here, two copies take less time than holding back every signal
_CAST_CELLS = 1 << 13  # a cast starts sooner than a comparison, but may be slower on wide cells
_CELLS_PER_THREAD = 16 * BATCH_CELLS  # starting a pool of threads takes about 100 us
_DEAD, _WRAP = Edge.DEAD, Edge.WRAP  # looking up an enum's member shows on a small board

Strip: TypeAlias = tuple[slice, slice, Bytes]  # its rows and columns in a slab, and its padded copy


class StripStepper(Stepper):
    edges: Edges
    reach = (1, 1)  # how many rows and columns a cell sees on each side
    padded_cells = 4 * BATCH_CELLS  # the most that wide margins should add up to in one strip

    def batches(self, boards: Array) -> list[slice]:
        (_, rows, cols), (down, across) = boards.shape, self.reach
        return batches(boards, self.padded_cells // ((rows + 2 * down) * (cols + 2 * across)))

    def apply(
        self, padded: Bytes, out: Array, corner: Place = (0, 0), noise: Chance = None
    ) -> None:
        """Write the next states of a strip whose first cell is `corner`. `noise` has one key."""
        raise NotImplementedError

    def advance(
        self,
        source: Array,
        target: Array | None,
        generations: Counts,
        workers: int,
        noise: Chance = None,
    ) -> None:
        """Each batch of boards runs to its end while it is in the cache."""
        boards = self.start(source, target, generations)
        counts = np.full(len(boards), generations)
        for batch in self.batches(boards):
            done, places = 0, np.arange(len(boards[batch])) + batch.start
            for stop in (stops := sorted(set(counts[batch].tolist()))):
                going = batch if stop == stops[0] else places[counts[batch] >= stop]
                part, stepper = boards[going], self.for_boards(going)
                for generation in range(done, stop):
                    own = noise and Noise(noise.keys[generation], noise.numbers[going])
                    stepper.step_once(part, workers, own)
                if going is not batch:
                    boards[going] = part
                done = stop

    def step_once(self, boards: Array, workers: int = 1, noise: Chance = None) -> None:
        rows = boards.shape[1]
        if boards.size <= BATCH_CELLS:  # a single write, which no signal can split
            self._prepare_slab(boards, 0, rows, noise)()
            return
        if boards.nbytes <= _COPIED_BYTES:
            stepped = boards.copy()
            self._prepare_slab(stepped, 0, rows, noise)()
            boards[...] = stepped
            return
        parts = max(1, min(workers, rows, boards.size // _CELLS_PER_THREAD))
        cuts = [rows * part // parts for part in range(parts + 1)]
        slabs = [self._prepare_slab(boards, top, bottom, noise) for top, bottom in pairwise(cuts)]
        with signals_deferred():
            if parts == 1:
                slabs[0]()
                return
            from concurrent.futures import ThreadPoolExecutor  # slow to import

            with ThreadPoolExecutor(parts) as pool:
                list(pool.map(lambda step_slab: step_slab(), slabs))

    def _prepare_slab(
        self, boards: Array, top: int, bottom: int, noise: Chance
    ) -> Callable[[], None]:
        """Save the rows around a slab now, so that it can be stepped while other slabs change."""
        slab, strips = boards[:, top:bottom], self.padded_strips(boards, top, bottom)

        def step_slab() -> None:
            for rows, cols, padded in strips:
                self.apply(padded, slab[:, rows, cols], (top + rows.start, cols.start), noise)

        return step_slab

    def padded_strips(self, boards: Array, top: int, bottom: int) -> Iterator[Strip]:
        """Give the strips of a slab. The caller may overwrite the cells of each as it comes."""
        (count, rows, cols), down = boards.shape, self.reach[0]
        if rows < down and count * 2 * down * cols > self.padded_cells:
            return self._strips_of_short_boards(boards, top, bottom)
        above, below = self._rows_beside(boards, top - down), self._rows_beside(boards, bottom)
        return self._strips(boards[:, top:bottom], above, below)

    def _read_states(self, cells: Array, states: Bytes) -> None:
        if self.states > 2:
            states[...] = cells
        elif cells.size < _CAST_CELLS or cells.strides[2] == 1:
            # A bool may be any byte, and a cast from bool to bool would only copy it.
            states.view(bool)[...] = cells.view(np.uint8) if cells.dtype.kind == "b" else cells
        else:
            states.view(bool)[...] = cells != 0

    def _rows_beside(self, boards: Array, first: int) -> Array | int:
        """Return a copy of as many rows as a cell sees, or a wall's state if all are in it."""
        rows, edge = boards.shape[1], self.edges[0]
        if edge != _WRAP and (first >= rows or first + self.reach[0] <= 0):
            return int(edge)
        wanted = np.arange(first, first + self.reach[0])
        cells = boards[:, wanted % rows]
        self._read_states(cells, states := np.empty(cells.shape, np.uint8))
        if edge != _WRAP:
            states[:, (wanted < 0) | (wanted >= rows)] = int(edge)
        return states

    def _strips(self, slab: Array, above: Array | int, below: Array | int) -> Iterator[Strip]:
        (count, rows, cols), (down, across) = slab.shape, self.reach
        fitting = min(BATCH_CELLS // cols, self.padded_cells // (cols + 2 * across)) // count
        height = max(1, fitting, 2 * down - 1)
        has_dead_sides = self.edges[1] == _DEAD  # zeros are quicker to make than to write there
        blank, filling = (np.zeros, 0) if has_dead_sides else (np.empty, None)
        for top in range(0, rows, height):
            bottom = min(top + height, rows)
            padded = blank((count, bottom - top + 2 * down, cols + 2 * across), np.uint8)
            inner, cells = padded[:, :, across : across + cols], slab[:, top : bottom + down]
            if not isinstance(above, int) or above != filling:
                inner[:, :down] = above
            self._read_states(cells, inner[:, down : (end := down + cells.shape[1])])
            if not isinstance(below, int):
                inner[:, end:] = below[:, : inner.shape[1] - end]
            elif below != filling:
                inner[:, end:] = below
            if not has_dead_sides:
                self._fill_sides(padded, cols)
            yield slice(top, bottom), slice(0, cols), padded
            above = inner[:, bottom - top : bottom - top + down]

    def _fill_sides(self, padded: Bytes, cols: int) -> None:
        across, sides = self.reach[1], int(self.edges[1])
        if sides != _WRAP:
            padded[:, :, :across] = padded[:, :, across + cols :] = sides
        elif across <= cols:
            padded[:, :, :across] = padded[:, :, cols : cols + across]
            padded[:, :, across + cols :] = padded[:, :, across : 2 * across]
        else:
            padded[...] = padded[:, :, across + np.arange(-across, cols + across) % cols]

    def _strips_of_short_boards(self, boards: Array, top: int, bottom: int) -> Iterator[Strip]:
        """The margin above and below would dwarf these boards, so they are cut the other way."""
        (count, rows, cols), (down, across) = boards.shape, self.reach
        lines = np.empty((count, rows + 1, cols + 2 * across), np.uint8)  # the last is the wall
        self._read_states(boards, lines[:, :rows, across : across + cols])
        lines[:, rows] = self.edges[0] == Edge.ALIVE
        self._fill_sides(lines, cols)
        seen = np.arange(top - down, bottom + down)
        is_wall = (self.edges[0] != Edge.WRAP) & ((seen < 0) | (seen >= rows))
        seen = np.where(is_wall, rows, seen % rows)
        width = max(1, self.padded_cells // (count * len(seen)), 4 * across)
        return (
            (
                slice(0, bottom - top),
                slice(left, left + width),
                lines[:, :, left : left + width + 2 * across].take(seen, axis=1),
            )
            for left in range(0, cols, width)
        )


class TableStepper(StripStepper):
    """A two-state 3x3 rule. `codes`, if given, replace the table with a B/S rule for each board.

    The plane's engines use `second_table`, if there is one, at odd generations.
    """

    def __init__(
        self,
        instruction_set: str,
        table: bytes,
        edges: Edges,
        codes: Array | None = None,
        second_table: bytes | None = None,
    ) -> None:
        self.table, self.edges, self.codes = table, edges, codes
        self.code = tables.as_code(table)
        self.second = second_table and TableStepper(instruction_set, second_table, edges)

    def for_boards(self, chosen: slice | Array) -> Self:
        if self.codes is None:
            return self
        return type(self)("python", self.table, self.edges, self.codes[chosen])

    def apply(
        self, padded: Bytes, out: Array, corner: Place = (0, 0), noise: Chance = None
    ) -> None:
        if self.codes is not None:
            bits = (eight_neighbours(padded) + padded * np.uint8(9))[:, 1:-1, 1:-1]
            out[...] = (self.codes[:, None, None] >> bits) & 1
        elif self.code == tables.LIFE_CODE:
            counts = eight_neighbours(padded)
            counts |= padded
            bools = out.view(bool) if out.itemsize == 1 else out  # which spares NumPy a cast
            bools[...] = np.equal(counts, 3, counts.view(bool))[:, 1:-1, 1:-1]
        elif self.code is not None:
            counts, lives = eight_neighbours(padded), np.zeros(padded.shape, bool)
            counts += padded * np.uint8(9)
            for bit in range(self.code.bit_length()):
                if (self.code >> bit) & 1:
                    lives |= counts == bit
            out[...] = lives[:, 1:-1, 1:-1]
        else:
            out[...] = looked_up(padded, self.table)


def looked_up(padded: Bytes, table: bytes) -> Bytes:
    rows = (4 * padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]).astype(np.uint16)
    numbers = 64 * rows[:, :-2] + 8 * rows[:, 1:-1] + rows[:, 2:]
    return np.frombuffer(table, np.uint8).take(numbers)


def eight_neighbours(padded: Array) -> Array:
    """Return their sum for every cell of the padded strip."""
    flat, pitch = padded.reshape(-1), padded.shape[-1]
    columns = flat[: -2 * pitch] + flat[2 * pitch :]
    counts = np.empty_like(flat)
    inner = counts[pitch + 1 : -pitch - 1]
    whole = columns + flat[pitch:-pitch]
    np.add(whole[:-2], whole[2:], inner)
    inner += columns[1:-1]
    return counts.reshape(padded.shape)
