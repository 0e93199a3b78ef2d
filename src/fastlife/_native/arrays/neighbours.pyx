"""Counts of live neighbours. A strip of rows is copied with a margin, and counted from there."""

from libc.stdint cimport uint8_t

from fastlife._native.arrays.boards cimport (Boards, Stack, face_memory, read_row_or_wall,
                                             read_rows, row_at)
from fastlife._native.kernels cimport FL_MAX_VECTOR, FL_WRAP
from fastlife._native.rules cimport CompiledRule, OrientedRule
from fastlife._native.scratch cimport Scratch, slot
from fastlife._native.team cimport Watch

cdef enum:
    STRIP_BYTES = 8192  # a strip, its copy and its counts stay in L1
    MIN_STRIP_ROWS = 6  # the rows above and below a strip are copied too


cdef void copy_with_margin(const Stack *boards, Py_ssize_t index, Py_ssize_t top, Py_ssize_t rows,
                           uint8_t *states, Py_ssize_t pitch) noexcept nogil:
    cdef const OrientedRule *rule = boards.rule
    cdef Py_ssize_t row, cols = boards.cols
    cdef uint8_t *line  # from the margin on
    read_row_or_wall(boards, index, top - 1, states - pitch)
    read_rows(boards, row_at(boards, index, top), rows, states, pitch)
    read_row_or_wall(boards, index, top + rows, states + rows * pitch)
    for row in range(-1, rows + 1):
        line = states + row * pitch - 1
        if rule.col_edge == FL_WRAP:
            line[0], line[cols + 1] = line[cols], line[1]
        else:
            line[0] = line[cols + 1] = rule.col_edge


def count_neighbours(boards, counts, CompiledRule compiled):
    """Fill `counts`, which must be contiguous in either order."""
    cdef Boards source = Boards(boards), target = Boards(counts)
    cdef Stack *stack = &source.stack
    face_memory(&target.stack, stack, compiled)
    cdef Py_ssize_t index, top, rows, pitch = stack.cols + 2
    cdef Py_ssize_t strip = min(stack.rows, max(<Py_ssize_t>MIN_STRIP_ROWS, STRIP_BYTES // pitch))
    cdef Scratch scratch = Scratch(1, (strip + 2) * pitch + FL_MAX_VECTOR)
    cdef uint8_t *states = slot(scratch, 0) + pitch + 1
    cdef Watch watch = Watch()
    with nogil:
        for index in range(stack.count):
            top = 0
            while top < stack.rows and watch.keep_going(0, strip * pitch):
                rows = min(strip, stack.rows - top)
                copy_with_margin(stack, index, top, rows, states, pitch)
                stack.rule.kernels.count_neighbours(row_at(&target.stack, index, top),
                                                    target.stack.row_stride, states, pitch, rows,
                                                    stack.cols)
                top += rows
    watch.finish()
