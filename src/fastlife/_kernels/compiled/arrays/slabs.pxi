"""Running a kernel that steps boards in place, row by row: on this thread, or on a team.

A slab is a run of rows that one thread steps. Before any slab starts, the rows just above and below
each are saved in its scratch, which is also how walls and the torus are given. Threads take whole
boards if there are many, and otherwise slabs of one board.
"""

cdef enum:
    ROW_COST = 64  # starting and ending a row takes a sweep as long as this many more cells
    BATCH_CELLS = 1 << 18  # about 10 us of small boards, so that threads seldom ask for more
    MIN_SLAB_ROWS = 16  # the saved rows must stay a small share of the board
    BRIEF_SCRATCH = 32768  # bytes on the C stack; boards that take under 10 us need no more
    GIL_WORK = 1 << 17  # cell updates; for fewer, releasing the GIL would be much of the call


cdef struct Slab:
    Py_ssize_t board, start, stop  # the board's index in its stack, and the slab's rows
    int64_t generation  # counted from the start of the call
    uint8_t *scratch  # aligned for vectors


cdef struct RowKernel:
    const Stack *boards
    void (*save_edges)(const RowKernel *kernel, const Slab *slab) noexcept nogil
    void (*step_slab)(const RowKernel *kernel, const Slab *slab) noexcept nogil  # one generation
    # Unless it is NULL, this is called when the whole of a board has finished a generation.
    void (*record)(const RowKernel *kernel, Py_ssize_t board, int64_t generation) noexcept nogil
    const void *settings  # whatever else those need
    Py_ssize_t scratch_size
    Py_ssize_t reach  # the rows that a cell sees above it, and below
    int64_t work  # in one generation of one board, counted in cell updates


cdef inline void step_whole_boards(const RowKernel *kernel, int64_t generations,
                                   uint8_t *scratch) noexcept nogil:
    cdef Py_ssize_t board
    cdef Slab slab
    for board in range(kernel.boards.count):
        slab = Slab(board, 0, kernel.boards.rows, 0, scratch)
        while slab.generation < generations:
            kernel.save_edges(kernel, &slab)
            kernel.step_slab(kernel, &slab)
            slab.generation += 1


cdef int step_briefly(const RowKernel *kernel, int64_t generations) except -1:
    """Step on this thread. The work must be short, since this never checks for Ctrl-C."""
    cdef uint8_t on_stack[BRIEF_SCRATCH + FL_MAX_VECTOR]
    cdef uint8_t *scratch = aligned(on_stack)
    cdef void *on_heap = NULL
    if kernel.scratch_size > BRIEF_SCRATCH:
        on_heap = PyMem_RawMalloc(kernel.scratch_size + FL_MAX_VECTOR)
        if not on_heap:
            raise MemoryError("no memory for a few rows of scratch; the board is unchanged")
        scratch = aligned(on_heap)
    if kernel.work * kernel.boards.count * generations < GIL_WORK:
        step_whole_boards(kernel, generations, scratch)
    else:
        with nogil:
            step_whole_boards(kernel, generations, scratch)
    if on_heap:
        PyMem_RawFree(on_heap)
    return 0


@cython.final
cdef class SlabJob:
    cdef RowKernel kernel
    cdef const Stack *source
    cdef Counts generations
    cdef Team team
    cdef Scratch scratch
    cdef Py_ssize_t batch, slab_count  # boards in a task, and slabs in a board
    cdef Slab shared  # the board and generation that the threads are sharing

    cdef int run(self, RowKernel kernel, Counts generations, Team team,
                 const Stack *source=NULL) except -1:
        """If there is a `source`, the boards start as its zeros and ones. It may be themselves."""
        cdef const Stack *boards = kernel.boards
        self.kernel, self.generations, self.team, self.source = kernel, generations, team, source
        self.batch, self.slab_count = max(1, BATCH_CELLS // (boards.rows * boards.cols)), 1
        if boards.count < 4 * team.size and self.batch == 1:
            self.batch = boards.count
            self.slab_count = max(1, min(team.size,
                                         boards.rows // (MIN_SLAB_ROWS + 2 * kernel.reach)))
        self.scratch = Scratch(team.size if self.batch < boards.count else self.slab_count,
                               kernel.scratch_size)
        with nogil:
            team.share(batch_task, <void *>self, divide_up(boards.count, self.batch), 0)
        return 0

    cdef void step_batch(self, Py_ssize_t first, Py_ssize_t worker) noexcept nogil:
        cdef const RowKernel *kernel = &self.kernel
        cdef const Stack *boards = kernel.boards
        cdef Py_ssize_t board
        cdef int64_t generation, count
        cdef Slab slab
        for board in range(first, min(first + self.batch, boards.count)):
            if self.team.stopped:
                return
            count = count_of(self.generations, board)
            if self.source and (self.source.cells != boards.cells or not count):
                copy_board(self.source, boards, board)
            for generation in range(count):
                if not self.team.keep_going(worker, kernel.work):
                    return
                if self.slab_count == 1:
                    slab = Slab(board, 0, boards.rows, generation, slot(self.scratch, worker))
                    kernel.save_edges(kernel, &slab)
                    kernel.step_slab(kernel, &slab)
                else:
                    self.share_generation(board, generation, worker)
                if kernel.record:
                    kernel.record(kernel, board, generation)

    cdef void share_generation(self, Py_ssize_t board, int64_t generation,
                               Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t part
        cdef Slab slab
        self.shared.board, self.shared.generation = board, generation
        for part in range(self.slab_count):
            slab = self.shared_slab(part)
            self.kernel.save_edges(&self.kernel, &slab)
        self.team.share(slab_task, <void *>self, self.slab_count, worker)

    cdef Slab shared_slab(self, Py_ssize_t part) noexcept nogil:
        cdef int64_t rows = self.kernel.boards.rows
        return Slab(self.shared.board, rows * part // self.slab_count,
                    rows * (part + 1) // self.slab_count, self.shared.generation,
                    slot(self.scratch, part))


cdef void slab_task(void *job, Py_ssize_t part, Py_ssize_t _worker) noexcept nogil:
    cdef Slab slab = (<SlabJob>job).shared_slab(part)
    (<SlabJob>job).kernel.step_slab(&(<SlabJob>job).kernel, &slab)


cdef void batch_task(void *job, Py_ssize_t batch, Py_ssize_t worker) noexcept nogil:
    (<SlabJob>job).step_batch(batch * (<SlabJob>job).batch, worker)
