"""The two passes of twopass.pyx, a vector at a time; simd/slices.h and sweeps.h have the loops.

Pass two trails pass one by a few rows, so the board crosses the memory bus once.

Rows of bytes are stepped where they lie, and the rest go through staging.pyx.
"""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree

from fastlife._kernels.compiled.arrays.boards cimport (copy_board, count_of, has_byte_rows, read_row_or_wall,
                                             row_at)
from fastlife._kernels.compiled.arrays.slabs cimport ROW_COST, Slab, SlabJob
from fastlife._kernels.compiled.arrays.staging cimport staging_size, step_staged
from fastlife._kernels.compiled.counts cimport set_code
from fastlife._kernels.compiled.kernels cimport FL_TOTALISTIC, fl_circuit, fl_slice_scratch
from fastlife._kernels.compiled.rules cimport OrientedRule

cdef enum:
    STACK_SCRATCH = 16384  # bytes; enough that boards which take under 10 us never allocate


cdef Py_ssize_t scratch_size(const Stack *board) noexcept nogil:
    if has_byte_rows(board):
        return 2 * board.cols + fl_slice_scratch(board.cols)
    return staging_size(board)


cdef inline void save_edges(const Stack *board, Py_ssize_t index, Py_ssize_t start,
                            Py_ssize_t stop, uint8_t *scratch) noexcept nogil:
    read_row_or_wall(board, index, start - 1, scratch)
    read_row_or_wall(board, index, stop, scratch + board.cols)


cdef void step_slab(const Stack *board, Py_ssize_t index, Py_ssize_t start, Py_ssize_t stop,
                    uint8_t *scratch) noexcept nogil:
    cdef const OrientedRule *rule = board.rule
    cdef const fl_circuit *circuit = &rule.circuit
    cdef fl_circuit own_circuit
    if rule.codes:
        own_circuit.family = FL_TOTALISTIC
        set_code(&own_circuit, rule.codes[index], rule.kernels.vector_bytes)
        circuit = &own_circuit
    if not has_byte_rows(board):
        step_staged(board, circuit, row_at(board, index, start), stop - start, scratch)
        return
    rule.kernels.mark_rows(row_at(board, index, start), board.row_stride, stop - start, board.cols,
                           scratch, scratch + board.cols, rule.col_edge, circuit,
                           scratch + 2 * board.cols)
    rule.kernels.shift_row(row_at(board, index, stop - 1), board.cols)


cdef int step_briefly(const Stack *board, int64_t generations) except -1 nogil:
    """Step boards on this thread. The work must be short, since this never checks for Ctrl-C."""
    cdef uint8_t on_stack[STACK_SCRATCH]
    cdef uint8_t *scratch = on_stack
    cdef Py_ssize_t index, size = scratch_size(board)
    if size > STACK_SCRATCH:
        scratch = <uint8_t *>PyMem_RawCalloc(size, 1)
        if not scratch:
            raise MemoryError("no memory for a few rows of scratch; the board is unchanged")
    for index in range(board.count):
        for _ in range(generations):
            save_edges(board, index, 0, board.rows, scratch)
            step_slab(board, index, 0, board.rows, scratch)
    if size > STACK_SCRATCH:
        PyMem_RawFree(scratch)
    return 0


cdef class SweepJob(SlabJob):
    cdef const Stack *source

    cdef void prepare(self, Py_ssize_t board) noexcept nogil:
        if self.source.cells != self.boards.cells or not count_of(self.generations, board):
            copy_board(self.source, self.boards, board)

    cdef void save_edges(self, const Slab *slab) noexcept nogil:
        save_edges(self.boards, slab.board, slab.start, slab.stop, slab.scratch)

    cdef void step_slab(self, const Slab *slab) noexcept nogil:
        step_slab(self.boards, slab.board, slab.start, slab.stop, slab.scratch)


cdef int step_stack(const Stack *source, const Stack *target, Counts generations,
                    Team team) except -1:
    cdef SweepJob job = SweepJob()
    job.source = source
    return job.run(target, generations, team, scratch_size(target), 1,
                   target.rows * (target.cols + ROW_COST))
