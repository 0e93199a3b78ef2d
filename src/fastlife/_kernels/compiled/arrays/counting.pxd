cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from fastlife._kernels.compiled.arrays.boards cimport Stack
from fastlife._kernels.compiled.arrays.counter cimport Counter, Rows
from fastlife._kernels.compiled.arrays.slabs cimport Slab
from fastlife._kernels.compiled.kernels cimport fl_counts
from fastlife._kernels.compiled.scratch cimport Scratch


cdef struct Noise:
    const uint32_t *key  # the generation's two words
    uint32_t board


cdef class CountingRule(Counter):
    cdef const int64_t[::1] row_of, fate_at
    cdef const uint32_t[::1] column_of, starts
    cdef const uint8_t[:, ::1] changes
    cdef const int64_t[:, ::1] limits
    cdef Scratch chance_maps
    cdef bint uses_maps

    cdef bint try_step(self, const Stack *boards, int64_t generations, bint is_uint8) except -1
    cdef void step_slab(self, const Stack *boards, const Slab *slab, Noise noise) noexcept nogil

    @cython.final
    cdef inline void decide(self, uint8_t *states, fl_counts counts, const Rows *rows,
                            Py_ssize_t row, Noise noise) noexcept nogil
    cdef uint8_t next_state(self, uint8_t state, Py_ssize_t fate, const uint8_t *bytes_of_noise,
                            Py_ssize_t row, Py_ssize_t col, Noise noise) noexcept nogil
