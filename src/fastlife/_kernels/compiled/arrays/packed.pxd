from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Boards, Counts, Stack
from fastlife._kernels.compiled.arrays.sheet cimport Sheet
from fastlife._kernels.compiled.scratch cimport Scratch
from fastlife._kernels.compiled.team cimport Team


cdef enum:
    TASK_BYTES = 64 * 1024  # of a banded sheet: about 20 us of packing or counting


cdef struct Group:
    const Py_ssize_t *boards  # indices into a stack: those that share one sheet
    Py_ssize_t count
    Py_ssize_t worker


cdef class Run:
    cdef Boards source
    cdef Sheet sheet
    cdef Team team
    cdef Scratch buffers
    cdef Py_ssize_t buffers_each
    cdef const Py_ssize_t *order

    cdef int start(self, Boards source, Team team, Py_ssize_t buffers, int64_t stride) except -1
    cdef void start_group(self, Py_ssize_t index, Py_ssize_t worker) noexcept nogil
    cdef void run_group(self, const Group *group) noexcept nogil
    cdef uint8_t *buffer(self, const Group *group, Py_ssize_t index) noexcept nogil
    cdef void load(self, const Group *group, uint8_t *buffer) noexcept nogil
    cdef void transfer(self, const Group *group, const Stack *stack, uint8_t *buffer,
                       bint packing) noexcept nogil


cdef int advance(Boards source, Boards target, Counts generations, Team team) except -1
