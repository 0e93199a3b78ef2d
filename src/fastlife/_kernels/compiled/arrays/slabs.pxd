from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Counts, Stack
from fastlife._kernels.compiled.scratch cimport Scratch
from fastlife._kernels.compiled.team cimport Team

cdef enum:
    ROW_COST = 64  # starting and ending a row takes a sweep as long as this many more cells


cdef struct Slab:
    Py_ssize_t board, start, stop  # the board's index in its stack, and the slab's rows
    int64_t generation  # counted from the start of the call
    uint8_t *scratch


cdef class SlabJob:
    cdef const Stack *boards
    cdef Counts generations
    cdef Team team
    cdef Scratch scratch
    cdef int64_t work  # in one generation of one board
    cdef Py_ssize_t batch, slab_count  # boards in a task, and slabs in a board
    cdef Slab shared  # the board and generation that the threads are sharing

    cdef int run(self, const Stack *boards, Counts generations, Team team, Py_ssize_t scratch_size,
                 Py_ssize_t reach, int64_t work) except -1
    cdef void step_batch(self, Py_ssize_t first, Py_ssize_t worker) noexcept nogil
    cdef Slab shared_slab(self, Py_ssize_t part) noexcept nogil
    cdef void prepare(self, Py_ssize_t board) noexcept nogil
    cdef void save_edges(self, const Slab *slab) noexcept nogil
    cdef void step_slab(self, const Slab *slab) noexcept nogil
