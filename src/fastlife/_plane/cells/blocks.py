"""Cells as a list of 8x8 blocks: what engines, arrays and text files exchange."""

from typing import NamedTuple, Self

import numpy as np

from fastlife._shared.types import FIRST_COLUMN, Array, Bounds, Bytes, Ints, Words

_KEY_LIMIT = 1 << 62
_FEW = 64  # up to here, NumPy's slow sort on several keys beats making one key


def sort_order(*columns: Array) -> Ints:
    """Return the order that sorts rows by the first column, then the second, and so on."""
    if len(columns[0]) <= _FEW:
        return np.lexsort(columns[::-1])
    key, key_span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        least = column.min()
        span = int(column.max()) - int(least) + 1
        if key_span * span >= _KEY_LIMIT:
            (key, key_span), (column, span), least = _ranks(key), _ranks(column), 0
        key = key * span + (column - least).astype(np.int64, copy=False)
        key_span *= span
    return np.argsort(key, kind="stable")  # the fastest on the long sorted runs that are usual


def _ranks(column: Array) -> tuple[Ints, int]:
    values, ranks = np.unique(column, return_inverse=True)
    return ranks, len(values)


def group(*columns: Array) -> tuple[Ints, Ints]:
    """Return an example row of each distinct kind, in sorted order, and the kind of each row."""
    order = sort_order(*columns)
    is_first = np.zeros(len(order), bool)
    is_first[:1] = True
    for column in columns:
        in_order = column[order]
        is_first[1:] |= in_order[1:] != in_order[:-1]
    kinds = np.empty(len(order), np.int64)
    kinds[order] = np.add.accumulate(is_first, dtype=np.int64) - 1
    return order[is_first], kinds


def rises(line: Array) -> Array:
    """This is `np.diff(line, prepend=0)`, which takes six times as long on a short line."""
    differences = line.copy()
    differences[1:] -= line[:-1]
    return differences


_ONE, _FIRST_COLUMN = np.uint64(1), np.uint64(FIRST_COLUMN)
_BYTE_POPULATIONS = np.array([byte.bit_count() for byte in range(256)], np.uint8)
_ANCHORED_SPAN = 1 << 56  # blocks; an anchor may double the span, and offsets must stay in int64
_MAX_SPAN = 1 << 62  # cells, so that their places can be counted in int64


class TooFarApartError(MemoryError):
    """More memory would not help, but releases have raised `MemoryError` for this."""


def require_near(bounds: Bounds, where: str) -> None:
    if max(bounds.height, bounds.width) > _MAX_SPAN:
        raise TooFarApartError(
            f"the cells are over 2^62 apart, which is the limit {where}; run the far parts as "
            "separate universes"
        )


class Blocks(NamedTuple):
    """Bit 8r + c of bits[i] is the cell (top + 8 rows[i] + r, left + 8 cols[i] + c).

    No block is empty, and no two are in one place.
    """

    top: int
    left: int
    rows: Ints
    cols: Ints
    bits: Words

    def count_blocks(self) -> int:
        return len(self.bits)

    @classmethod
    def from_array(cls, board: Array, top: int, left: int) -> Self:
        grid = pack(board)
        rows, cols = grid.nonzero()
        return cls(top, left, rows, cols, grid[rows, cols])

    @classmethod
    def from_cells(cls, rows: Ints, cols: Ints, top: int = 0, left: int = 0) -> Self:
        bits = _ONE << (8 * (rows & 7) + (cols & 7)).astype(np.uint64)
        return cls.from_pieces(rows >> 3, cols >> 3, bits, top, left)

    @classmethod
    def from_runs(cls, rows: Ints, starts: Ints, lengths: Ints) -> Self:
        lines = _ONE << (8 * (rows & 7)).astype(np.uint64)
        return cls.from_block_runs(rows >> 3, starts, lengths, lines)

    @classmethod
    def from_block_runs(cls, rows: Ints, starts: Ints, lengths: Ints, lines: Words) -> Self:
        """Build from horizontal runs. Byte k of `lines` is 1 if a run fills row k of its blocks."""
        ends = starts + lengths
        end_cols = (ends + 7) >> 3
        pieces = end_cols - (starts >> 3)
        run = np.repeat(np.arange(len(rows)), pieces)
        cols = np.arange(len(run)) + (end_cols - pieces.cumsum())[run]
        low, high = np.maximum(starts[run] - 8 * cols, 0), np.minimum(ends[run] - 8 * cols, 8)
        bits = ((1 << high) - (1 << low)).astype(np.uint64) * lines[run]
        return cls.from_pieces(rows[run], cols, bits)

    @classmethod
    def from_pieces(cls, rows: Ints, cols: Ints, bits: Words, top: int = 0, left: int = 0) -> Self:
        """Unite blocks that may share a place."""
        examples, places = group(rows, cols)
        united = np.zeros(len(examples), np.uint64)
        np.bitwise_or.at(united, places, bits)
        return cls(top, left, rows[examples], cols[examples], united)

    @classmethod
    def union(cls, parts: list[Self]) -> Self:
        """Unite parts that all count from (0, 0)."""
        rows, cols, bits = (np.concatenate([part[i] for part in parts]) for i in (2, 3, 4))
        return cls.from_pieces(rows, cols, bits)

    def from_corner(self, anchor: tuple[int, int] | None) -> Self:
        """Move the origin so that no offset is negative, and quadtree nodes meet at any anchor."""
        firsts = [int(self.rows.min()), int(self.cols.min())]
        span = max(int(self.rows.max()) - firsts[0], int(self.cols.max()) - firsts[1])
        if anchor and span < _ANCHORED_SPAN:
            side = 1 << span.bit_length()
            for axis, origin in enumerate((self.top, self.left)):
                firsts[axis] -= (firsts[axis] - (anchor[axis] - origin) // 8) % side
        top, left = self.top + 8 * firsts[0], self.left + 8 * firsts[1]
        return type(self)(top, left, self.rows - firsts[0], self.cols - firsts[1], self.bits)

    def cell(self, row: int, col: int) -> int:
        """Return a cell's state. These blocks must be just the one that holds it, or none."""
        (block,) = self.bits.tolist() or [0]
        return (int(block) >> (8 * ((row - self.top) % 8) + (col - self.left) % 8)) & 1

    def offsets(self) -> tuple[Ints, Ints]:
        """Return each live cell's row and column from (top, left), in row-major order."""
        lines = _as_bytes(self.bits)
        block, line = np.nonzero(lines)
        order = sort_order(self.rows[block], line, self.cols[block])
        block, line = block[order], line[order]
        bits = np.unpackbits(lines[block, line], bitorder="little")
        cells = np.flatnonzero(bits.view(bool))  # NumPy finds bools several times as fast
        rows, cols = 8 * self.rows[block] + line, 8 * self.cols[block]
        return rows[cells >> 3], cols[cells >> 3] + (cells & 7)

    def runs(self) -> tuple[Ints, Ints, Ints]:
        """Return the row, column and length of each run of live cells, as `offsets` would."""
        order = sort_order(self.rows, self.cols)
        rows, cols, bits = self.rows[order], self.cols[order], self.bits[order]
        touching = (rows[1:] == rows[:-1]) & (cols[1:] == cols[:-1] + 1)
        west, east = (bits << _ONE) & ~_FIRST_COLUMN, (bits & ~_FIRST_COLUMN) >> _ONE
        west[1:] |= ((bits[:-1] >> np.uint64(7)) & _FIRST_COLUMN) * touching
        east[:-1] |= ((bits[1:] & _FIRST_COLUMN) << np.uint64(7)) * touching
        (run_rows, firsts), (_, lasts) = (
            Blocks(0, 0, rows[ends != 0], cols[ends != 0], ends[ends != 0]).offsets()
            for ends in (bits & ~west, bits & ~east)
        )
        return run_rows, firsts, lasts - firsts + 1

    def draw(self, window: Bounds) -> Bytes:
        """Return a window as an array. Every block must overlap it."""
        first_row, first_col, end_row, end_col = in_blocks(window, self.top, self.left)
        grid = np.zeros((end_row - first_row, end_col - first_col), np.uint64)
        if len(self.bits):
            grid[self.rows - first_row, self.cols - first_col] = self.bits
        top, left = (window.top - self.top) % 8, (window.left - self.left) % 8
        return unpack(grid)[top : top + window.height, left : left + window.width]


NO_BLOCKS = Blocks(0, 0, np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.uint64))


def in_blocks(window: Bounds, top: int, left: int) -> Bounds:
    """Return the blocks that a window touches, counted from the one that starts at (top, left)."""
    return Bounds(
        (window.top - top) >> 3,
        (window.left - left) >> 3,
        (window.bottom - top + 7) >> 3,
        (window.right - left + 7) >> 3,
    )


def _as_bytes(bits: Words) -> Bytes:
    return np.ascontiguousarray(bits, "<u8").view(np.uint8).reshape(*bits.shape, 8)


def populations(bits: Words) -> Ints:
    counts: Ints = _BYTE_POPULATIONS[_as_bytes(bits)].sum(axis=-1, dtype=np.int64)
    return counts


def pack(board: Array) -> Words:
    """Return the grid of blocks that covers a board from its top left."""
    cells = board if board.dtype.kind in "bu" and board.itemsize == 1 else board != 0
    lines = np.zeros(((len(board) + 7) & ~7, (board.shape[1] + 7) >> 3), np.uint8)
    lines[: len(board)] = np.packbits(cells, axis=1, bitorder="little")
    by_block = lines.reshape(len(lines) // 8, 8, lines.shape[1]).transpose(0, 2, 1).copy()
    return by_block.view("<u8")[..., 0].astype(np.uint64, copy=False)


def unpack(grid: Words) -> Bytes:
    lines = _as_bytes(grid).transpose(0, 2, 1).reshape(8 * len(grid), grid.shape[1])
    return np.unpackbits(lines, axis=1, bitorder="little")
