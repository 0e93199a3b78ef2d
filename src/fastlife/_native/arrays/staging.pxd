from libc.stdint cimport uint8_t

from fastlife._native.arrays.boards cimport Stack
from fastlife._native.kernels cimport FL_TOTALISTIC


cdef Py_ssize_t staging_size(const Stack *board) noexcept nogil
cdef void step_staged(const Stack *board, uint8_t *first, Py_ssize_t rows,
                      uint8_t *scratch) noexcept nogil


cdef inline bint needs_circuit(const Stack *board) noexcept nogil:
    return board.rule.circuit.family > FL_TOTALISTIC
