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
    """The row below a strip is staged with it, and then becomes the next strip's first."""
    cdef const Stack *board = kernel.boards
    cdef const OrientedRule *rule = board.rule
    cdef fl_circuit own
    cdef const fl_circuit *circuit = circuit_of(rule, slab.board, &own)
    cdef uint8_t *first = row_at(board, slab.board, slab.start)
    cdef Py_ssize_t rows = slab.stop - slab.start
    cdef Py_ssize_t count, cols = board.cols, strip = staged_rows(board)
    cdef Py_ssize_t ready = 0  # the rows of this strip that are already staged
    cdef uint8_t *above = slab.scratch
    cdef uint8_t *next_above = slab.scratch + 2 * cols
    cdef uint8_t *staged = slab.scratch + 3 * cols
    cdef const uint8_t *below
    while rows:
        count = min(strip, rows)
        rows -= count
        read_rows(board, first + ready * board.row_stride, count + (rows > 0) - ready,
                  staged + ready * cols, cols)
        below = staged + count * cols if rows else slab.scratch + cols
        if rows:
            memcpy(next_above, below - cols, cols)
        rule.kernels.step_byte_rows(staged, cols, count, cols, above, below, rule.row_edge,
                                    rule.col_edge, circuit, staged + (strip + 1) * cols)
        write_rows(board, first, count, staged, cols)
        if rows:
            memcpy(staged, below, cols)
            first += count * board.row_stride
            above, next_above, ready = next_above, above, 1


cdef inline bint needs_saved_rows(const Stack *boards, const Slab *slab) noexcept nogil:
    """The loops read the edges of a whole board of bytes where they lie."""
    return slab.stop - slab.start < boards.rows or not has_byte_rows(boards)


cdef void save_sweep_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const Stack *boards = kernel.boards
    if needs_saved_rows(boards, slab):
        read_row_or_wall(boards, slab.board, slab.start - 1, slab.scratch)
        read_row_or_wall(boards, slab.board, slab.stop, slab.scratch + boards.cols)


cdef void sweep_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const Stack *boards = kernel.boards
    cdef const OrientedRule *rule = boards.rule
    cdef uint8_t *first = row_at(boards, slab.board, slab.start)
    cdef Py_ssize_t rows = slab.stop - slab.start, cols = boards.cols
    cdef uint8_t *above = NULL
    cdef uint8_t *below = NULL
    cdef fl_circuit own
    if needs_saved_rows(boards, slab):
        above, below = slab.scratch, slab.scratch + cols
    elif rule.row_edge == FL_WRAP:
        above, below = first + (rows - 1) * boards.row_stride, first
    rule.kernels.step_byte_rows(first, boards.row_stride, rows, cols, above, below, rule.row_edge,
                                rule.col_edge, circuit_of(rule, slab.board, &own),
                                slab.scratch + 2 * cols)


cdef inline RowKernel sweep_kernel(const Stack *boards) noexcept:
    cdef Py_ssize_t rows = 2 if has_byte_rows(boards) else staged_rows(boards) + 4
    step_slab = sweep_slab if has_byte_rows(boards) else sweep_staged_slab
    return RowKernel(boards, save_sweep_edges, step_slab, record=NULL, settings=NULL,
                     scratch_size=rows * boards.cols + fl_byte_rows_scratch(boards.cols),
                     reach=1, work=boards.rows * (boards.cols + ROW_COST))
