"""One generation in place, with no second board: the kernel that everything else speeds up.

Pass one leaves each cell's state in bit 0, where its neighbours can still read it, and writes its
next state to bit 1. Pass two shifts right.

    board      after pass one      after pass two
    0 1 0          0 1 0               0 0 0
    0 0 1          2 0 3               1 0 1        1 dies, 2 is born,
    1 1 1          1 3 3               0 1 1        3 survives
    0 0 0          0 2 0               0 1 0

`FASTLIFE_BACKEND=twopass` runs this kernel. The other compiled backends do the same to many cells
at a time (compiled/arrays/sweeps.pxi), and the tests check them against it.
"""

from libc.stdint cimport uint8_t


cdef extern from "kernels.h":
    ctypedef enum fl_edge:
        FL_WRAP


def step_board(uint8_t[:, :] board, const uint8_t[::1] table, fl_edge row_edge, fl_edge col_edge):
    """Step a board of zeros and ones. `table` has the next state of each 3x3 neighbourhood."""
    cdef Py_ssize_t row, col, rows = board.shape[0], cols = board.shape[1]
    cdef int neighbourhood  # its nine cells in reading order, as binary digits
    with nogil:
        for row in range(rows):  # pass one
            neighbourhood = 0
            for col in range(-1, cols + 1):
                # Slide right: drop the west column, and take in `col` as the east one.
                neighbourhood = (((neighbourhood & 0b011_011_011) << 1) |
                                 (state(board, row - 1, col, row_edge, col_edge) << 6) |
                                 (state(board, row, col, row_edge, col_edge) << 3) |
                                 state(board, row + 1, col, row_edge, col_edge))
                if col > 0:
                    board[row, col - 1] |= table[neighbourhood] << 1

        for row in range(rows):  # pass two
            for col in range(cols):
                board[row, col] >>= 1


cdef inline int state(uint8_t[:, :] board, Py_ssize_t row, Py_ssize_t col, fl_edge row_edge,
                      fl_edge col_edge) noexcept nogil:
    """Return a cell's state before this generation. It may lie one step beyond the board."""
    if not 0 <= col < board.shape[1]:
        if col_edge != FL_WRAP:
            return col_edge  # a wall's value is the state of its cells
        col = board.shape[1] - 1 if col < 0 else 0
    if not 0 <= row < board.shape[0]:
        if row_edge != FL_WRAP:
            return row_edge
        row = board.shape[0] - 1 if row < 0 else 0
    return board[row, col] & 1
