from libc.stdint cimport uint8_t, uint32_t, uint64_t

from fastlife._kernels.compiled.plane.pools cimport Node, Pool
from fastlife._kernels.compiled.rules cimport OrientedRule
from fastlife._kernels.compiled.team cimport Watch

cdef enum:
    LEAF = 4
    BASE = 5


cdef struct Marks:
    uint8_t *nodes
    uint8_t *leaves
    uint32_t *pending  # marked nodes whose quarters are not yet
    bint with_results


cdef class NodeStore:
    cdef Pool nodes, leaves
    cdef size_t litter  # records made by callers since the last collection
    cdef Watch watch  # while the GIL is released

    cdef uint32_t join_one(self, int level, const uint64_t *quarters) except? 0
    cdef void split_one(self, int level, uint32_t node, uint64_t *quarters) noexcept
    cdef int count_below(self, int level, uint32_t root) except -1
    cdef const Node *square_around(self, uint32_t root, double rank) noexcept
    cdef bint changes_in_a_round(self, const Node *square, const OrientedRule *rule) noexcept
    cdef bint start_marking(self, Marks *marks, int top_level, bint with_results) noexcept nogil
    cdef void mark(self, Marks *marks, uint32_t number, int level) noexcept nogil
    cdef bint free_unmarked(self, Marks *marks) noexcept nogil
