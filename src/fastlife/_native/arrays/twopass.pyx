"""One generation in place, with no second board: the kernel that everything else speeds up.

Pass one leaves each cell's state in bit 0, where its neighbours can still read it, and writes its
next state to bit 1. Pass two shifts right.

    board      after pass one      after pass two
    0 1 0          0 1 0               0 0 0
    0 0 1          2 0 3               1 0 1        1 dies, 2 is born,
    1 1 1          1 3 3               0 1 1        3 survives
    0 0 0          0 2 0               0 1 0

This steps the boards that are too small to gain from vectors. sweeps.pyx does the same to larger
ones, many cells at a time, and the tests hold it to what is written here.
"""

from fastlife._native.kernels cimport FL_WRAP


cpdef void step_board(uint8_t[:, :] board, CompiledRule compiled) noexcept nogil:
    cdef const OrientedRule *rule = &compiled.oriented[0][0]  # as the board is indexed
    cdef Py_ssize_t row, col, rows = board.shape[0], cols = board.shape[1]
    cdef int neighbourhood

    for row in range(rows):  # anything but 0 is alive, and bit 1 must start clear
        for col in range(cols):
            board[row, col] = board[row, col] != 0

    for row in range(rows):  # pass one
        neighbourhood = (column(board, row, -1, rule) << 1) | column(board, row, 0, rule)
        for col in range(cols):
            # Slide right: drop the old west column, and take in the new east one.
            neighbourhood = (neighbourhood & 0b011_011_011) << 1
            neighbourhood |= column(board, row, col + 1, rule)
            board[row, col] |= rule.table[neighbourhood] << 1

    for row in range(rows):  # pass two
        for col in range(cols):
            board[row, col] >>= 1


cdef inline int column(uint8_t[:, :] board, Py_ssize_t row, Py_ssize_t col,
                       const OrientedRule *rule) noexcept nogil:
    """Return a cell and those above and below it, as the east column of a neighbourhood."""
    return ((state(board, row - 1, col, rule) << 6) |
            (state(board, row, col, rule) << 3) |
            state(board, row + 1, col, rule))


cdef inline int state(uint8_t[:, :] board, Py_ssize_t row, Py_ssize_t col,
                      const OrientedRule *rule) noexcept nogil:
    """Return a cell's state before this generation. It may lie one step beyond the board."""
    if not 0 <= col < board.shape[1]:
        if rule.col_edge != FL_WRAP:
            return rule.col_edge  # a wall's value is the state of its cells
        col = board.shape[1] - 1 if col < 0 else 0
    if not 0 <= row < board.shape[0]:
        if rule.row_edge != FL_WRAP:
            return rule.row_edge
        row = board.shape[0] - 1 if row < 0 else 0
    return board[row, col] & 1
