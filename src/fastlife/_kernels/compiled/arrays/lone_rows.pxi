"""Wolfram's rules on boards with too few rows to fill the lanes of a sheet.

No row sees another, so each is packed into a bit row, and runs many generations in one call while
it is in the cache. The rows of a board take turns, and are level whenever Ctrl-C is looked for.
"""

cdef enum:
    MAX_LONE_ROWS = 7  # eight fill the lanes of a byte
    # Many boards fill the lanes too. They do better there unless their rows are as long as this.
    LONG_LONE_ROW = 512


cdef inline bint has_lone_rows(const Stack *stack) noexcept:
    cdef const OrientedRule *rule = stack.rule
    return (rule.circuit.is_elementary and not rule.codes and stack.rows <= MAX_LONE_ROWS and
            (stack.count * stack.rows < MANY_BOARDS or stack.cols >= LONG_LONE_ROW))


@cython.final
cdef class LoneRowsJob:
    """Any frames are at each multiple of `every`, from generation 0."""

    cdef Stack source, target  # the latter has the results or the frames, unless there are `counts`
    cdef int64_t *counts  # the populations, by frame and board
    cdef Counts generations
    cdef int64_t every
    cdef Team team
    cdef Py_ssize_t pitch
    cdef Scratch rows  # for each thread
    cdef uint8_t in_last[FL_MAX_VECTOR]  # the bits of a row's last vector that are cells

    cdef int run(self, const Stack *source, Counts generations, Team team) except -1:
        cdef Py_ssize_t vector_bits = 8 * source.rule.kernels.vector_bytes
        cdef Py_ssize_t bits_in_last = (source.cols - 1) % vector_bits + 1
        self.source, self.generations, self.team = source[0], generations, team
        self.pitch = round_up(divide_up(source.cols, 8), FL_MAX_VECTOR)
        self.rows = Scratch(team.size if source.count > 1 else 1,  # unpacking reads a little beyond
                            source.rows * self.pitch + FL_MAX_VECTOR)
        memset(self.in_last, 0xFF, bits_in_last // 8)
        if bits_in_last % 8:
            self.in_last[bits_in_last // 8] = (1 << (bits_in_last % 8)) - 1
        with nogil:
            team.share(lone_rows_task, <void *>self, source.count, 0)
        return 0

    cdef void run_board(self, Py_ssize_t board, Py_ssize_t worker) noexcept nogil:
        cdef const OrientedRule *rule = self.source.rule
        cdef Stack bits = in_bit_rows(&self.source, slot(self.rows, worker), self.pitch)
        cdef int64_t count, done = 0, total = count_of(self.generations, board)
        cdef int64_t work = bits.rows * (bits.cols + ROUND_COST)
        cdef Py_ssize_t row
        if self.team.stopped:
            return
        copy_board(&self.source, &bits, board)
        while True:
            if self.every and done % self.every == 0:
                self.record(&bits, done // self.every * self.source.count + board)
            count = min(total - done, 1 + WORK_BETWEEN_CLOCK_READINGS // work)
            if self.every:
                count = min(count, self.every - done % self.every)
            if not (self.team.keep_going(worker, work * max(<int64_t>1, count)) and count):
                break
            for row in range(bits.rows):
                rule.kernels.step_lone_row(row_at(&bits, 0, row), bits.cols, self.in_last, count,
                                           rule.col_edge, &rule.circuit)
            done += count
        if not self.every:
            copy_board(&bits, &self.target, board)

    cdef void record(self, const Stack *bits, Py_ssize_t place) noexcept nogil:
        cdef Py_ssize_t word
        if not self.counts:
            copy_board(bits, &self.target, place)
            return
        for word in range(bits.rows * self.pitch // 8):
            self.counts[place] += fl_count_bits((<const uint64_t *>bits.cells)[word])


cdef void lone_rows_task(void *job, Py_ssize_t board, Py_ssize_t worker) noexcept nogil:
    (<LoneRowsJob>job).run_board(board, worker)
