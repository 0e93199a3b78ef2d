"""Sharing the generations of a stack among threads, for kernels that work in place, row by row.

A slab is a run of rows that one thread steps. Before any slab starts, the rows just above and below
each are saved in its scratch, which is also how walls and the torus are given. Threads take whole
boards if there are many, and otherwise slabs of one board.
"""

cdef enum:
    ROW_COST = 64  # starting and ending a row takes a sweep as long as this many more cells
    BATCH_CELLS = 1 << 18  # about 10 us of small boards, so that threads seldom ask for more
    MIN_SLAB_ROWS = 16  # the saved rows must stay a small share of the board


cdef struct Slab:
    Py_ssize_t board, start, stop  # the board's index in its stack, and the slab's rows
    int64_t generation  # counted from the start of the call
    uint8_t *scratch


cdef class SlabJob:
    """Subclasses define `save_edges` and `step_slab`, and perhaps `prepare`."""

    cdef const Stack *boards
    cdef Counts generations
    cdef Team team
    cdef Scratch scratch
    cdef int64_t work  # in one generation of one board
    cdef Py_ssize_t batch, slab_count  # boards in a task, and slabs in a board
    cdef Slab shared  # the board and generation that the threads are sharing

    cdef int run(self, const Stack *boards, Counts generations, Team team, Py_ssize_t scratch_size,
                 Py_ssize_t reach, int64_t work) except -1:
        """A cell sees `reach` rows up and down. `work` is a generation's, in cell updates."""
        self.boards, self.generations, self.team, self.work = boards, generations, team, work
        self.batch, self.slab_count = max(1, BATCH_CELLS // (boards.rows * boards.cols)), 1
        if boards.count < 4 * team.size and self.batch == 1:
            self.batch = boards.count
            self.slab_count = max(1, min(team.size, boards.rows // (MIN_SLAB_ROWS + 2 * reach)))
        self.scratch = Scratch(team.size if self.batch < boards.count else self.slab_count,
                               scratch_size)
        with nogil:
            team.share(batch_task, <void *>self, divide_up(boards.count, self.batch), 0)
        return 0

    cdef void step_batch(self, Py_ssize_t first, Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t board, part
        cdef int64_t generation
        cdef Slab slab
        for board in range(first, min(first + self.batch, self.boards.count)):
            if self.team.stopped:
                return
            self.prepare(board)
            for generation in range(count_of(self.generations, board)):
                if not self.team.keep_going(worker, self.work):
                    return
                if self.slab_count == 1:
                    slab = Slab(board, 0, self.boards.rows, generation, slot(self.scratch, worker))
                    self.save_edges(&slab)
                    self.step_slab(&slab)
                    continue
                self.shared.board, self.shared.generation = board, generation
                for part in range(self.slab_count):
                    slab = self.shared_slab(part)
                    self.save_edges(&slab)
                self.team.share(slab_task, <void *>self, self.slab_count, worker)

    cdef Slab shared_slab(self, Py_ssize_t part) noexcept nogil:
        cdef int64_t rows = self.boards.rows
        return Slab(self.shared.board, rows * part // self.slab_count,
                    rows * (part + 1) // self.slab_count, self.shared.generation,
                    slot(self.scratch, part))

    cdef void prepare(self, Py_ssize_t board) noexcept nogil:
        """Called once for each board, before its first generation."""

    cdef void save_edges(self, const Slab *slab) noexcept nogil:
        """Copy the rows above and below a slab to its scratch."""

    cdef void step_slab(self, const Slab *slab) noexcept nogil:
        """Step a slab by one generation."""


cdef void slab_task(void *job, Py_ssize_t part, Py_ssize_t _worker) noexcept nogil:
    cdef Slab slab = (<SlabJob>job).shared_slab(part)
    (<SlabJob>job).step_slab(&slab)


cdef void batch_task(void *job, Py_ssize_t batch, Py_ssize_t worker) noexcept nogil:
    (<SlabJob>job).step_batch(batch * (<SlabJob>job).batch, worker)
