from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Stack
from fastlife._kernels.compiled.kernels cimport FL_WRAP, fl_edge
from fastlife._kernels.compiled.rules cimport CompiledRule


cdef bint step_briefly(Stack *stack, Py_ssize_t columns, bint is_big, int64_t generations,
                       CompiledRule compiled) noexcept


cdef inline uint8_t bit_for(Py_ssize_t column, bint is_big) noexcept nogil:
    return 1 << ((column & 7) ^ 7 * is_big)


cdef inline void set_sides(uint8_t *row, Py_ssize_t columns, bint is_big,
                           fl_edge edge) noexcept nogil:
    """Set the cells just before and just after a row that has a byte to spare at each end."""
    cdef bint before = edge, after = edge
    cdef uint8_t bit = bit_for(columns, is_big)
    if edge == FL_WRAP:
        before = row[(columns - 1) >> 3] & bit_for(columns - 1, is_big) != 0
        after = row[0] & bit_for(0, is_big) != 0
    (row - 1)[0] = 0xFF * before
    row[columns >> 3] = row[columns >> 3] & ~bit | bit * after
