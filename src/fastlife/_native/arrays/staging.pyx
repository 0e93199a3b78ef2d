"""The two passes of twopass.pyx for rows that a sweep cannot step where they lie.

A strip of rows is copied to scratch as bytes, stepped there and copied back. Rules beyond B/S pack
the strip for their circuit.
"""

from libc.string cimport memcpy

from fastlife._native.arrays.boards cimport read_rows, write_rows
from fastlife._native.kernels cimport FL_MAX_VECTOR, FL_WRAP, divide_up, round_up
from fastlife._native.rules cimport OrientedRule

cdef enum:
    STAGED_BYTES = 16384  # of the caller's cells, which stay in L1 between reading and writing
    PACKED_CELLS = 65536  # more rows for each lane waste less on the two that frame them


cdef inline Py_ssize_t staged_rows(const Stack *board) noexcept nogil:
    if needs_circuit(board):
        return round_up(min(board.rows, max(1, PACKED_CELLS // board.cols)), 8)
    return min(board.rows,
               round_up(max(1, STAGED_BYTES // max(2, board.format.size) // board.cols), 4))


cdef Py_ssize_t staging_size(const Stack *board) noexcept nogil:
    """The two saved rows, then the staged rows, then any packed ones before and after a step."""
    cdef Py_ssize_t rows = staged_rows(board) + 4
    if needs_circuit(board):
        rows += staged_rows(board) // 4 + 2
    return rows * (board.cols + 2) + 2 * FL_MAX_VECTOR


cdef void step_staged(const Stack *board, uint8_t *first, Py_ssize_t rows,
                      uint8_t *scratch) noexcept nogil:
    """Staged row 0 holds the old row above a strip, and the last one the old row below."""
    cdef const OrientedRule *rule = board.rule
    cdef Py_ssize_t count, cols = board.cols, strip = staged_rows(board)
    cdef Py_ssize_t side = needs_circuit(board), pitch = cols + 2 * side
    cdef uint8_t *staged = scratch + 2 * cols + side
    memcpy(staged, scratch, cols)
    read_rows(board, first, 1, staged + pitch, pitch)
    while True:
        count = min(strip, rows)
        rows -= count
        read_rows(board, first + board.row_stride, count - (rows == 0), staged + 2 * pitch, pitch)
        if not rows:
            memcpy(staged + (count + 1) * pitch, scratch + cols, cols)
        if side:
            step_by_circuit(rule, staged - 1, count, pitch, staged - 1 + (strip + 2) * pitch)
        else:
            rule.kernels.mark_rows(staged + pitch, pitch, count, cols, staged,
                                   staged + (count + 1) * pitch, rule.col_edge, &rule.circuit)
            memcpy(staged, staged + count * pitch, cols)
            rule.kernels.shift_row(staged + count * pitch, cols)
        write_rows(board, first, count, staged + pitch, pitch)
        if not rows:
            return
        memcpy(staged + pitch, staged + (count + 1) * pitch, cols)
        first += count * board.row_stride


cdef void step_by_circuit(const OrientedRule *rule, uint8_t *staged, Py_ssize_t count,
                          Py_ssize_t pitch, uint8_t *packed) noexcept nogil:
    """Step staged rows 1 to `count`, which have a spare cell on each side, as eight lanes."""
    cdef Py_ssize_t i, size = divide_up(count, 8) * pitch
    cdef uint8_t *row
    cdef uint8_t *lanes[8]
    cdef uint8_t *before = packed + 1
    cdef uint8_t *after = before + size + 2 * pitch + FL_MAX_VECTOR
    for i in range(count + 2):
        row = staged + i * pitch
        if rule.col_edge == FL_WRAP:
            row[0], row[pitch - 1] = row[pitch - 2], row[1]
        else:
            row[0] = row[pitch - 1] = rule.col_edge
    for i in range(8):
        lanes[i] = staged + i * size
    rule.kernels.pack(before, lanes, size + 2 * pitch)
    memcpy(staged, staged + count * pitch, pitch)
    rule.kernels.step_sheet(after, pitch, before + pitch, pitch, 1, size, 1, &rule.circuit)
    for i in range(8):
        lanes[i] += pitch
    rule.kernels.unpack(after, lanes, size)
