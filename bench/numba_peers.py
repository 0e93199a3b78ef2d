"""The fastest Life we can write in Numba. Boards hold 0 and 1, and edges are dead unless stated."""

import numba
import numpy as np
from numba import uint8 as u8
from numba import uint64 as u64  # unsigned indices let LLVM vectorise the loops

ONE, TWO, LAST_BIT = np.uint64(1), np.uint64(2), np.uint64(63)


@numba.njit
def _column_sums(board, above, sums):
    rows, cols = u64(board.shape[0]), u64(board.shape[1])
    above[:] = 0
    for r in range(rows):
        if r + ONE < rows:
            for c in range(cols):
                cell = u8(board[r, c])
                sums[c + ONE] = above[c] + cell + u8(board[r + ONE, c])
                above[c] = cell
        else:
            for c in range(cols):
                sums[c + ONE] = above[c] + u8(board[r, c])
        for c in range(cols):
            cell = u8(board[r, c])
            board[r, c] = u8(u8(sums[c] + sums[c + ONE] + sums[c + TWO] - cell) | cell) == u8(3)


@numba.njit
def _row_ring(board, ring):
    rows, cols = board.shape[0], u64(board.shape[1])
    up, mid, free = 3, 0, 1  # ring rows 0 to 2 hold copies of old rows; row 3 stays dead
    for c in range(cols):
        ring[0, c + ONE] = board[0, c]
    for r in range(rows):
        down = 3
        if r + 1 < rows:
            down = free
            for c in range(cols):
                ring[down, c + ONE] = board[r + 1, c]
        for c in range(cols):
            count = u8(
                ring[up, c]
                + ring[up, c + ONE]
                + ring[up, c + TWO]
                + ring[mid, c]
                + ring[mid, c + TWO]
                + ring[down, c]
                + ring[down, c + ONE]
                + ring[down, c + TWO]
            )
            board[r, c] = u8(count | ring[mid, c + ONE]) == u8(3)
        up, mid, free = mid, down, (0 if free == 2 else free + 1)


def by_column_sums(board):
    above, sums = np.zeros(board.shape[1], np.uint8), np.zeros(board.shape[1] + 2, np.uint8)
    return lambda: _column_sums(board, above, sums)


def by_row_ring(board):
    ring = np.zeros((4, board.shape[1] + 64), np.uint8)
    return lambda: _row_ring(board, ring)


@numba.njit
def _packed_generations(words, last_mask, generations):
    """Step rows of 64-bit words, which have a dead word on each side and a dead row below."""
    rows, width = words.shape[0] - 1, u64(words.shape[1] - 2)
    ones, twos = np.zeros((3, width), np.uint64), np.zeros((3, width), np.uint64)
    for _ in range(generations):
        ones[:], twos[:] = 0, 0
        for r in range(rows + 1):
            up, mid, down = (r + 1) % 3, (r + 2) % 3, r % 3
            for i in range(width):
                centre = words[r, i + ONE]
                west = (centre << ONE) | (words[r, i] >> LAST_BIT)
                east = (centre >> ONE) | (words[r, i + TWO] << LAST_BIT)
                ones[down, i] = west ^ east ^ centre
                twos[down, i] = (west & east) | ((west ^ east) & centre)
            if not r:
                continue
            row = words[r - 1]
            for i in range(width):
                a, b = ones[up, i] ^ ones[mid, i], twos[up, i] ^ twos[mid, i]
                ones_odd, ones_mixed = a ^ ones[down, i], a | (ones[mid, i] ^ ones[down, i])
                twos_odd, twos_mixed = b ^ twos[down, i], b | (twos[mid, i] ^ twos[down, i])
                three_or_four = (twos_mixed ^ (ones_odd & ~ones_mixed)) & ~(ones_mixed ^ twos_odd)
                row[i + ONE] = three_or_four & (ones_odd | row[i + ONE])
            row[width] &= last_mask


def packed_run(board, generations):
    """Return the board some generations on, at one bit a cell, with the packing counted."""
    rows, cols = board.shape
    words = np.zeros((rows + 1, -(-cols // 64) + 2), np.uint64)
    octets = words.view(np.uint8)[:rows, 8 : 8 + -(-cols // 8)]
    octets[...] = np.packbits(board, axis=1, bitorder="little")
    _packed_generations(words, np.uint64((1 << (cols % 64 or 64)) - 1), generations)
    return np.unpackbits(octets, axis=1, count=cols, bitorder="little")


@numba.njit(inline="always")
def _torus_generation(old, new, rows, cols):
    """Step one board held flat with a one-cell margin."""
    pitch = cols + TWO
    for r in range(ONE, rows + ONE):
        old[r * pitch], old[r * pitch + cols + ONE] = old[r * pitch + cols], old[r * pitch + ONE]
    for c in range(pitch):
        old[c], old[(rows + ONE) * pitch + c] = old[rows * pitch + c], old[pitch + c]
    for i in range(rows * pitch - TWO):
        mid, low = i + pitch, i + TWO * pitch
        count = u8(
            old[i]
            + old[i + ONE]
            + old[i + TWO]
            + old[mid]
            + old[mid + TWO]
            + old[low]
            + old[low + ONE]
            + old[low + TWO]
        )
        new[mid + ONE] = u8(count | old[mid + ONE]) == u8(3)


@numba.njit
def torus_batch(boards, generations):
    """Step a stack of small uint8 tori in place."""
    rows, cols = u64(boards.shape[1]), u64(boards.shape[2])
    pitch = cols + TWO
    old, new = np.zeros((rows + TWO) * pitch, np.uint8), np.zeros((rows + TWO) * pitch, np.uint8)
    for b in range(len(boards)):
        for r in range(rows):
            for c in range(cols):
                old[(r + ONE) * pitch + c + ONE] = boards[b, r, c]
        for _ in range(generations):
            _torus_generation(old, new, rows, cols)
            old, new = new, old
        for r in range(rows):
            for c in range(cols):
                boards[b, r, c] = old[(r + ONE) * pitch + c + ONE]


def dictionary_cycle(board, max_generations):
    """Return (start, period) of a torus's cycle, or (-1, -1), the way most programs find it."""
    seen, stack = {}, board[None].copy()
    for generation in range(max_generations + 1):
        start = seen.setdefault(stack.tobytes(), generation)
        if start != generation:
            return start, generation - start
        torus_batch(stack, 1)
    return -1, -1


@numba.njit
def rule_per_board(start, generations, codes):
    """Tori, each under its own rule: bit n of its code is birth, and bit 9 + n survival."""
    boards = start.copy()
    rows, cols = boards.shape[1:]
    old = np.empty((rows + 2, cols + 2), np.uint8)
    for index in range(len(boards)):
        board, code = boards[index], np.uint32(codes[index])
        for _ in range(generations):
            for r in range(rows):
                for c in range(cols):
                    old[r + 1, c + 1] = board[r, c]
                old[r + 1, 0], old[r + 1, cols + 1] = board[r, cols - 1], board[r, 0]
            for c in range(cols + 2):
                old[0, c], old[rows + 1, c] = old[rows, c], old[1, c]
            for r in range(rows):
                up, mid, low, new = old[r], old[r + 1], old[r + 2], board[r]
                for c in range(cols):
                    above, below = up[c] + up[c + 1] + up[c + 2], low[c] + low[c + 1] + low[c + 2]
                    bit = np.uint8(above + below + mid[c] + 9 * mid[c + 1] + mid[c + 2])
                    new[c] = np.uint32(code >> np.uint32(bit)) & 1
    return boards
