cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from fastlife._kernels.compiled.arrays.boards cimport Stack, row_at
from fastlife._kernels.compiled.arrays.slabs cimport Slab
from fastlife._kernels.compiled.kernels cimport fl_counts, fl_edge, fl_kernels, fl_map, fl_plan
from fastlife._kernels.compiled.rules cimport CompiledRule

cdef enum:
    PIECE = 16  # the entries of one byte shuffle
    STACK_SCRATCH = 16384  # bytes; enough that boards which take a few microseconds never allocate


cdef struct Rows:  # one slab's scratch
    Py_ssize_t cols, size, staged_rows, weight_rows
    bint is_short  # see counter.pyx
    Py_ssize_t pitch, count_pitch  # in bytes, between rows of bytes and between rows of counts
    uint8_t *edges  # the states of the rows above the slab, and then of those below
    uint8_t *staged  # the last few rows as bytes, if the board's cells are not
    uint8_t *weights  # a ring of the rows that `sums` holds
    uint8_t *sums  # down each column, with a margin on each side
    uint8_t *totals  # running totals of `sums`; for a mask, a ring of them
    uint8_t *counts
    uint8_t *zeros
    uint8_t *spare  # wide enough for counts
    uint8_t *entries
    uint8_t *noise
    uint64_t *ties
    Py_ssize_t next_weights, next_totals  # places in the rings


cdef class Counter:
    cdef const fl_kernels *kernels
    cdef fl_plan plan
    cdef fl_edge row_edge, col_edge
    cdef Py_ssize_t down, across  # how far the mask reaches from its centre
    cdef Py_ssize_t window  # the rows that `sums` holds
    cdef const int64_t[:, ::1] runs
    cdef bint is_rectangle, has_hole
    cdef CompiledRule table

    cdef Rows rows_for(self, const Stack *boards, uint8_t *scratch) noexcept nogil
    cdef int64_t work_for(self, const Stack *boards) noexcept nogil
    cdef void read(self, const Stack *boards, const uint8_t *cells, uint8_t *states) noexcept nogil
    cdef void save_edges(self, const Stack *boards, const Slab *slab) noexcept nogil
    cdef void begin(self, const Stack *boards, const Slab *slab, Rows *rows) noexcept nogil
    cdef uint8_t *find_in_short(self, const Stack *boards, const Slab *slab, Rows *rows,
                                Py_ssize_t row) noexcept nogil

    @cython.final
    cdef inline void take_in(self, const Stack *boards, const Slab *slab, Rows *rows,
                             Py_ssize_t row) noexcept nogil
    cdef fl_counts counts_for(self, const Stack *boards, const Slab *slab, Rows *rows,
                              Py_ssize_t row) noexcept nogil


cdef int set_map(fl_map *map, const uint8_t[::1] values, bint is_tiny) except -1


cdef inline uint8_t *states_at(const Stack *boards, const Slab *slab, const Rows *rows,
                               Py_ssize_t row) noexcept nogil:
    """Return where a row of the slab lies as bytes, from when it is taken in."""
    if not rows.staged_rows:
        return row_at(boards, slab.board, row)
    return rows.staged + row % rows.staged_rows * rows.pitch
