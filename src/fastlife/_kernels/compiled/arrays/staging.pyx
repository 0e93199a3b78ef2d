"""The two passes of twopass.pyx for cells that are not consecutive bytes.

A strip of rows is copied to scratch as bytes, stepped there and copied back.
"""

from libc.string cimport memcpy

from fastlife._kernels.compiled.arrays.boards cimport read_rows, write_rows
from fastlife._kernels.compiled.kernels cimport fl_slice_scratch, round_up
from fastlife._kernels.compiled.rules cimport OrientedRule

cdef enum:
    STAGED_BYTES = 16384  # of the caller's cells, which stay in L1 between reading and writing


cdef inline Py_ssize_t staged_rows(const Stack *board) noexcept nogil:
    return min(board.rows,
               round_up(max(1, STAGED_BYTES // max(2, board.format.size) // board.cols), 8))


cdef Py_ssize_t staging_size(const Stack *board) noexcept nogil:
    """The two saved rows, then the staged rows, then the kernel's own scratch."""
    return (staged_rows(board) + 4) * board.cols + fl_slice_scratch(board.cols)


cdef void step_staged(const Stack *board, const fl_circuit *circuit, uint8_t *first,
                      Py_ssize_t rows, uint8_t *scratch) noexcept nogil:
    """Staged row 0 holds the old row above a strip, and the last one the old row below."""
    cdef const OrientedRule *rule = board.rule
    cdef Py_ssize_t count, cols = board.cols, strip = staged_rows(board)
    cdef uint8_t *staged = scratch + 2 * cols
    memcpy(staged, scratch, cols)
    read_rows(board, first, 1, staged + cols, cols)
    while True:
        count = min(strip, rows)
        rows -= count
        read_rows(board, first + board.row_stride, count - (rows == 0), staged + 2 * cols, cols)
        if not rows:
            memcpy(staged + (count + 1) * cols, scratch + cols, cols)
        rule.kernels.mark_rows(staged + cols, cols, count, cols, staged,
                               staged + (count + 1) * cols, rule.col_edge, circuit,
                               staged + (strip + 2) * cols)
        memcpy(staged, staged + count * cols, cols)
        rule.kernels.shift_row(staged + count * cols, cols)
        write_rows(board, first, count, staged + cols, cols)
        if not rows:
            return
        memcpy(staged + cols, staged + (count + 1) * cols, cols)
        first += count * board.row_stride
