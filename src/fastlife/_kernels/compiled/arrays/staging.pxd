from libc.stdint cimport uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Stack
from fastlife._kernels.compiled.kernels cimport fl_circuit


cdef Py_ssize_t staging_size(const Stack *board) noexcept nogil
cdef void step_staged(const Stack *board, const fl_circuit *circuit, uint8_t *first,
                      Py_ssize_t rows, uint8_t *scratch) noexcept nogil
