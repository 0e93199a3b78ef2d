from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from fastlife._kernels.compiled.arrays.boards cimport Stack
from fastlife._kernels.compiled.scratch cimport Scratch
from fastlife._kernels.compiled.team cimport Team


cdef bint is_worth_watching(const Stack *stack, int64_t generations) noexcept
cdef bint seems_quiet(const Stack *stack, Py_ssize_t workers) except -1


cdef class QuietBoard:
    cdef Stack now, before  # the last two generations
    cdef Scratch cells, marks, masks, counts
    cdef Scratch snapshot  # of one of the copies in `cells`; None if every run is short
    cdef Py_ssize_t difference  # the offset at which the board last differed from the snapshot
    cdef Py_ssize_t down, across  # in panels
    cdef Py_ssize_t words  # in a set of panels
    cdef uint32_t *awake  # the panels that the next generation steps
    cdef uint32_t *woken  # those for the one after
    cdef uint16_t *counts_now  # the population of each panel, or NULL if that is not wanted
    cdef uint16_t *counts_before
    cdef int64_t population, population_before
    cdef Py_ssize_t awake_count
    cdef double excess  # the panels stepped lately, beyond what is worth while

    cdef int prepare(self, const Stack *like, Py_ssize_t rows) except -1
    cdef void begin(self) noexcept nogil
    cdef int load(self, const Stack *source, bint is_counted, int64_t longest_run) except -1
    cdef void wrap_sides(self, Py_ssize_t top, Py_ssize_t bottom) noexcept nogil
    cdef void wrap_ends(self) noexcept nogil
    cdef void count(self, Py_ssize_t panel) noexcept nogil
    cdef void swap(self) noexcept nogil
    cdef void step(self) noexcept nogil
    cdef bint equals_snapshot(self, const uint8_t *copy) noexcept nogil
    cdef int64_t advance(self, int64_t generations, Team team) noexcept nogil
