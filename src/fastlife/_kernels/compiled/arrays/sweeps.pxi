"""The two passes of twopass.pyx, a vector at a time; simd/slices.h and sweeps.h have the loops.

Pass two trails pass one by a few rows, so the board crosses the memory bus once.

Rows of bytes are stepped where they lie, and the rest go through staging.pyx.

The two passes of twopass.pyx for cells that are not consecutive bytes.

A strip of rows is copied to scratch as bytes, stepped there and copied back.
"""

cdef enum:
    STAGED_BYTES = 16384  # of the caller's cells, which stay in L1 between reading and writing


cdef inline Py_ssize_t staged_rows(const Stack *board) noexcept nogil:
    return min(board.rows,
               round_up(max(1, STAGED_BYTES // max(2, board.format.size) // board.cols), 8))


cdef Py_ssize_t staging_size(const Stack *board) noexcept nogil:
    """The two saved rows, then the staged rows, then the kernel's own scratch."""
    return (staged_rows(board) + 4) * board.cols + fl_slice_scratch(board.cols)


cdef void step_staged(const Stack *board, const fl_circuit *circuit, uint8_t *first,
                      Py_ssize_t rows, uint8_t *scratch) noexcept nogil:
    """Staged row 0 holds the old row above a strip, and the last one the old row below."""
    cdef const OrientedRule *rule = board.rule
    cdef Py_ssize_t count, cols = board.cols, strip = staged_rows(board)
    cdef uint8_t *staged = scratch + 2 * cols
    memcpy(staged, scratch, cols)
    read_rows(board, first, 1, staged + cols, cols)
    while True:
        count = min(strip, rows)
        rows -= count
        read_rows(board, first + board.row_stride, count - (rows == 0), staged + 2 * cols, cols)
        if not rows:
            memcpy(staged + (count + 1) * cols, scratch + cols, cols)
        rule.kernels.mark_rows(staged + cols, cols, count, cols, staged,
                               staged + (count + 1) * cols, rule.col_edge, circuit,
                               staged + (strip + 2) * cols)
        memcpy(staged, staged + count * cols, cols)
        rule.kernels.shift_row(staged + count * cols, cols)
        write_rows(board, first, count, staged + cols, cols)
        if not rows:
            return
        memcpy(staged + cols, staged + (count + 1) * cols, cols)
        first += count * board.row_stride


cdef enum:
    SWEEP_SCRATCH = 16384  # bytes; enough that boards which take under 10 us never allocate


cdef Py_ssize_t scratch_size(const Stack *board) noexcept nogil:
    if has_byte_rows(board):
        return 2 * board.cols + fl_slice_scratch(board.cols)
    return staging_size(board)


cdef inline void save_sweep_edges(const Stack *board, Py_ssize_t index, Py_ssize_t start,
                            Py_ssize_t stop, uint8_t *scratch) noexcept nogil:
    read_row_or_wall(board, index, start - 1, scratch)
    read_row_or_wall(board, index, stop, scratch + board.cols)


cdef void step_sweep_slab(const Stack *board, Py_ssize_t index, Py_ssize_t start, Py_ssize_t stop,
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


cdef int sweep_briefly(const Stack *board, int64_t generations) except -1 nogil:
    """Step boards on this thread. The work must be short, since this never checks for Ctrl-C."""
    cdef uint8_t on_stack[SWEEP_SCRATCH]
    cdef uint8_t *scratch = on_stack
    cdef Py_ssize_t index, size = scratch_size(board)
    if size > SWEEP_SCRATCH:
        scratch = <uint8_t *>PyMem_RawCalloc(size, 1)
        if not scratch:
            raise MemoryError("no memory for a few rows of scratch; the board is unchanged")
    for index in range(board.count):
        for _ in range(generations):
            save_sweep_edges(board, index, 0, board.rows, scratch)
            step_sweep_slab(board, index, 0, board.rows, scratch)
    if size > SWEEP_SCRATCH:
        PyMem_RawFree(scratch)
    return 0


cdef class SweepJob(SlabJob):
    cdef const Stack *source

    cdef void prepare(self, Py_ssize_t board) noexcept nogil:
        if self.source.cells != self.boards.cells or not count_of(self.generations, board):
            copy_board(self.source, self.boards, board)

    cdef void save_edges(self, const Slab *slab) noexcept nogil:
        save_sweep_edges(self.boards, slab.board, slab.start, slab.stop, slab.scratch)

    cdef void step_slab(self, const Slab *slab) noexcept nogil:
        step_sweep_slab(self.boards, slab.board, slab.start, slab.stop, slab.scratch)


cdef int sweep_stack(const Stack *source, const Stack *target, Counts generations,
                    Team team) except -1:
    cdef SweepJob job = SweepJob()
    job.source = source
    return job.run(target, generations, team, scratch_size(target), 1,
                   target.rows * (target.cols + ROW_COST))
