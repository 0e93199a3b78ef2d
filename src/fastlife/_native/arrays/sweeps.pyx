"""The two passes of twopass.pyx, a vector at a time; simd/slices.h and sweeps.h have the loops.

Pass two trails pass one by a few rows, so the board crosses the memory bus once.

A slab is a run of rows that one thread steps. Before any slab starts, the rows just above and below
each are saved in its scratch, which is also how walls and the torus are given.

Rows of bytes are stepped where they lie, and the rest go through staging.pyx.
"""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree

from fastlife._native.arrays.boards cimport (copy_board, count_of, has_byte_rows, read_row_or_wall,
                                             row_at)
from fastlife._native.arrays.staging cimport staging_size, step_staged
from fastlife._native.counts cimport set_code
from fastlife._native.kernels cimport FL_TOTALISTIC, divide_up, fl_circuit, fl_slice_scratch
from fastlife._native.rules cimport OrientedRule
from fastlife._native.scratch cimport Scratch, slot

cdef enum:
    STACK_SCRATCH = 16384  # bytes; enough that boards which take under 10 us never allocate
    BATCH_CELLS = 1 << 18  # about 10 us of small boards, so that threads seldom ask for more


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


cdef inline void step_whole(const Stack *board, Py_ssize_t index, uint8_t *scratch) noexcept nogil:
    save_edges(board, index, 0, board.rows, scratch)
    step_slab(board, index, 0, board.rows, scratch)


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
            step_whole(board, index, scratch)
    if size > STACK_SCRATCH:
        PyMem_RawFree(scratch)
    return 0


cdef class Job:
    cdef const Stack *source
    cdef const Stack *target
    cdef Counts generations
    cdef Team team
    cdef Scratch scratch
    cdef Py_ssize_t batch  # boards in a task
    cdef Py_ssize_t index, slabs  # the board that is being shared, and in how many parts

    cdef void step_batch(self, Py_ssize_t start, Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t index, part
        cdef int64_t work = self.target.rows * (self.target.cols + ROW_COST)
        for index in range(start, min(start + self.batch, self.source.count)):
            if self.source.cells != self.target.cells or not count_of(self.generations, index):
                if self.team.stopped:
                    return
                copy_board(self.source, self.target, index)
            for _ in range(count_of(self.generations, index)):
                if not self.team.keep_going(worker, work):
                    return
                if self.slabs == 1:
                    step_whole(self.target, index, slot(self.scratch, worker))
                    continue
                self.index = index
                for part in range(self.slabs):
                    save_edges(self.target, index, self.first_row(part), self.first_row(part + 1),
                               slot(self.scratch, part))
                self.team.share(slab_task, <void *>self, self.slabs, worker)

    cdef Py_ssize_t first_row(self, Py_ssize_t part) noexcept nogil:
        return <int64_t>self.target.rows * part // self.slabs


cdef void slab_task(void *job, Py_ssize_t part, Py_ssize_t _worker) noexcept nogil:
    cdef Py_ssize_t start = (<Job>job).first_row(part), stop = (<Job>job).first_row(part + 1)
    step_slab((<Job>job).target, (<Job>job).index, start, stop, slot((<Job>job).scratch, part))


cdef void batch_task(void *job, Py_ssize_t batch, Py_ssize_t worker) noexcept nogil:
    (<Job>job).step_batch(batch * (<Job>job).batch, worker)


cdef int step_stack(const Stack *source, const Stack *target, Counts generations,
                    Team team) except -1:
    """Step each board by its own count. Threads take whole boards, or slabs if boards are few."""
    cdef Job job = Job()
    job.source, job.target, job.generations, job.team = source, target, generations, team
    job.batch, job.slabs = max(1, BATCH_CELLS // (source.rows * source.cols)), 1
    if source.count < 4 * team.size and job.batch == 1:
        # Sixteen rows a slab at least, so that the saved rows stay a small share of the board.
        job.batch, job.slabs = source.count, max(1, min(team.size, source.rows // 16))
    job.scratch = Scratch(team.size if job.batch < source.count else job.slabs,
                          scratch_size(target))
    with nogil:
        team.share(batch_task, <void *>job, divide_up(source.count, job.batch), 0)
    return 0
