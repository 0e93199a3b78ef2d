"""The four corner cells of a transposed board whose walls are unlike.

Beyond a corner lies the columns' wall, as in twopass.pyx. A sweep follows memory, so on such a
board it takes the wrong wall there. Those cells are worked out before it, and put right after.
"""

from libc.stdint cimport uint8_t

from fastlife._native.arrays.boards cimport row_at
from fastlife._native.kernels cimport fl_count_bits
from fastlife._native.rules cimport OrientedRule


cdef inline uint8_t *cell_at(const Stack *board, Py_ssize_t index, Py_ssize_t row,
                             Py_ssize_t col) noexcept nogil:
    return row_at(board, index, row) + col * board.col_stride


cdef inline int fate(const OrientedRule *rule, Py_ssize_t index, int neighbourhood) noexcept nogil:
    cdef int centre = (neighbourhood >> 4) & 1
    if rule.codes:
        return (rule.codes[index] >> (fl_count_bits(neighbourhood) + 8 * centre)) & 1
    return rule.table[neighbourhood]


cdef int foresee_corners(const Stack *board, Py_ssize_t index) noexcept nogil:
    """Return a bit for the next state of each corner cell."""
    cdef int corner, i, number, fates = 0
    cdef Py_ssize_t row, col
    cdef uint8_t state
    for corner in range(4):
        number = 0
        for i in range(9):
            row = corner // 2 * (board.rows - 1) + i // 3 - 1
            col = corner % 2 * (board.cols - 1) + i % 3 - 1
            state = board.rule.col_edge if 0 <= row < board.rows else board.rule.row_edge
            if 0 <= row < board.rows and 0 <= col < board.cols:
                board.rule.kernels.read_cells(&state, cell_at(board, index, row, col), 0, 1,
                                              board.format)
            number = 2 * number + state
        fates |= fate(board.rule, index, number) << corner
    return fates


cdef void mend_corners(const Stack *board, Py_ssize_t index, int fates) noexcept nogil:
    cdef int corner
    cdef uint8_t state
    for corner in range(4):
        state = (fates >> corner) & 1
        board.rule.kernels.write_cells(
            &state,
            cell_at(board, index, corner // 2 * (board.rows - 1), corner % 2 * (board.cols - 1)),
            0, 1, board.format)
