"""The two passes of twopass.pyx, a vector at a time; simd/slices.h and sweeps.h have the loops.

Pass two trails pass one by a few rows, so the board crosses the memory bus once.

Rows of bytes are stepped where they lie. Other cells are staged: a strip of rows is copied to
scratch as bytes, stepped there and copied back. Scratch holds the saved rows above and below the
slab, then any staged rows, and then the loops' own lines.
"""

cdef enum:
    STAGED_BYTES = 16384  # of the caller's cells, which stay in L1 between reading and writing


cdef inline Py_ssize_t staged_rows(const Stack *board) noexcept nogil:
    return min(board.rows,
               round_up(max(1, STAGED_BYTES // max(2, board.format.size) // board.cols), 8))


cdef void sweep_staged_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    """Staged row 0 holds the old row above a strip, and the last one the old row below."""
    cdef const Stack *board = kernel.boards
    cdef const OrientedRule *rule = board.rule
    cdef fl_circuit own
    cdef const fl_circuit *circuit = circuit_of(rule, slab.board, &own)
    cdef uint8_t *first = row_at(board, slab.board, slab.start)
    cdef uint8_t *scratch = slab.scratch
    cdef Py_ssize_t rows = slab.stop - slab.start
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


cdef inline void save_sweep_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    read_row_or_wall(kernel.boards, slab.board, slab.start - 1, slab.scratch)
    read_row_or_wall(kernel.boards, slab.board, slab.stop, slab.scratch + kernel.boards.cols)


cdef inline void sweep_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const Stack *boards = kernel.boards
    cdef uint8_t *first = row_at(boards, slab.board, slab.start)
    cdef Py_ssize_t rows = slab.stop - slab.start, cols = boards.cols
    cdef fl_circuit own
    cdef const fl_circuit *circuit = circuit_of(boards.rule, slab.board, &own)
    boards.rule.kernels.mark_rows(first, boards.row_stride, rows, cols, slab.scratch,
                                  slab.scratch + cols, boards.rule.col_edge, circuit,
                                  slab.scratch + 2 * cols)
    boards.rule.kernels.shift_row(first + (rows - 1) * boards.row_stride, cols)


cdef inline RowKernel sweep_kernel(const Stack *boards) noexcept:
    cdef Py_ssize_t rows = 2 if has_byte_rows(boards) else staged_rows(boards) + 4
    step_slab = sweep_slab if has_byte_rows(boards) else sweep_staged_slab
    return RowKernel(boards, save_sweep_edges, step_slab, record=NULL, settings=NULL,
                     scratch_size=rows * boards.cols + fl_slice_scratch(boards.cols),
                     reach=1, work=boards.rows * (boards.cols + ROW_COST))
