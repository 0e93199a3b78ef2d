"""Counting the neighbours of each strip that walk.pxi comes to.

Each `fl_method` gets counts from the lines in its own way:

    SQUARE, ROW,  The mask is 3x3, its middle row, or any other part of it. simd/near.h counts and
    NEAR          decides in one pass, straight from the states.
    RECTANGLE     `sums` adds up each column's last 2r + 1 lines. Moving down adds one line and
                  takes one away. A count is the difference of two running totals along `sums`, so
                  its cost does not depend on r.
    RUNS          A line holds running totals of the row's weights. A count adds one difference for
                  each horizontal run in the mask, so a disc's cost grows as r.
    TABLE         The lines go through the circuit of a two-state rule, whose verdict stands for the
                  count. This serves isotropic and MAP Generations rules.

The mask always includes its centre here. plans.py allows for that in a rule's table, and
neighbours.pxi subtracts it. simd/counts.h has the loops.
"""

cdef struct CounterCall:  # the settings of a `RowKernel`
    void *counter
    const Stack *counts  # where `count_neighbours` writes
    void *watch  # for Ctrl-C within a large board, and otherwise NULL
    const uint32_t *keys  # under chance, two words for each generation
    const int64_t *numbers  # and each board's place in the user's stack
    uint8_t *frames  # of a record: each is the whole stack, or the populations of its boards
    bint are_populations
    int64_t every  # the generations from one frame to the next


cdef void fill(uint8_t *counts, Py_ssize_t length, int count_bytes, uint32_t value) noexcept nogil:
    cdef Py_ssize_t i
    if count_bytes == 1 or not value:
        memset(counts, value, length * count_bytes)
    elif count_bytes == 2:
        for i in range(length):
            (<uint16_t *>counts)[i] = value
    else:
        for i in range(length):
            (<uint32_t *>counts)[i] = value


cdef inline void wrap(uint8_t *sums, Py_ssize_t size, Py_ssize_t margin) noexcept nogil:
    """Fill the margins of a row from its other end, going round it as often as it takes."""
    cdef Py_ssize_t part, done = 0
    while done < margin:
        part = min(size, margin - done)
        memcpy(sums + size + done, sums, part)
        memcpy(sums - done - part, sums + size - part, part)
        done += part


cdef class Counter(Walker):
    @cython.final
    cdef void clear_sums(self, Walk *walk, uint8_t *scratch) noexcept nogil:
        """Clear `sums` and `zeros`, which open the scratch, and put any wall in the margins."""
        cdef Py_ssize_t size = self.plan.count_bytes, across = self.across
        cdef uint32_t lines = 2 * self.down + 1 if self.plan.method == FL_RECTANGLE else 1
        cdef uint32_t wall = lines * self.plan.weights[self.col_edge & 1]
        memset(scratch, 0, walk.spare - scratch)
        if wall:
            fill(walk.sums - across * size, across, size, wall)
            fill(walk.sums + walk.strip.cols * size, across, size, wall)

    @cython.final
    cdef inline void wrap_sums(self, Walk *walk) noexcept nogil:
        cdef Py_ssize_t size = self.plan.count_bytes
        if self.col_edge == FL_WRAP:
            wrap(walk.sums, walk.strip.cols * size, self.across * size)

    @cython.final
    cdef inline void add_up_sums(self, Walk *walk, uint8_t *totals) noexcept nogil:
        """Make each of `totals` all that lies before its place in `sums` and their margins."""
        cdef Py_ssize_t size = self.plan.count_bytes, cols = walk.strip.cols, across = self.across
        self.wrap_sums(walk)
        self.kernels.add_up(totals, walk.sums - (across + 1) * size, cols + 2 * across + 1, size)

    @cython.final
    cdef inline void make_line(self, Walk *walk, uint8_t *line,
                               const uint8_t *states) noexcept nogil:
        cdef Py_ssize_t cols = walk.strip.cols
        if self.plan.method <= FL_NEAR:
            memcpy(line, states, cols)
            return
        if self.plan.method == FL_RUNS:
            memset(walk.sums, 0, cols * self.plan.count_bytes)
            self.kernels.slide_columns(walk.sums, walk.written, walk.zeros, states, cols,
                                       &self.plan)
            self.add_up_sums(walk, line)
            return
        self.kernels.weigh(line, states, cols, &self.plan)
        if self.plan.method == FL_TABLE and self.col_edge == FL_WRAP:
            (line - 1)[0], line[cols] = line[cols - 1], line[0]
        elif self.plan.method == FL_TABLE:
            (line - 1)[0] = line[cols] = self.plan.weights[<int>self.col_edge]

    @cython.final
    cdef void save_edges(self, const Stack *boards, const Slab *slab) noexcept nogil:
        cdef Walk walk
        cdef Py_ssize_t i, row, inside
        self.lay_out(&walk, boards, slab.scratch)
        if self.plan.method > FL_NEAR:
            self.clear_sums(&walk, slab.scratch)
        if self.row_edge != FL_WRAP:
            memset(walk.spare, self.row_edge, boards.cols)
            self.make_line(&walk, walk.saved, walk.spare)
        for i in range(2 * walk.saved_lines):
            row = slab.stop + i // 2 if i % 2 else slab.start - 1 - i // 2
            if self.row_edge == FL_WRAP or 0 <= row < boards.rows:
                inside = row + boards.rows * ((row < 0) - (row >= boards.rows))
                self.make_line(&walk, self.saved_line(&walk, boards, slab, row),
                               self.states_of_row(boards, slab.board, inside, walk.spare))

    @cython.final
    cdef bint next_strip(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        """Move down and count the strip there, or return False at the end of the slab."""
        cdef fl_strip *strip = &walk.strip
        walk.top += strip.rows
        if walk.top == slab.stop:
            return False
        strip.rows = min(walk.most_rows, slab.stop - walk.top)
        strip.states = (self.staged_row(walk, slab, walk.top) if walk.staged_rows else
                        row_at(boards, slab.board, walk.top))
        if self.plan.method <= FL_NEAR:
            self.find_rows_beside(walk, boards, slab)
            return True
        self.take_in_lines(walk, boards, slab)
        if self.plan.method == FL_RUNS:
            self.count_runs(walk)
        elif self.plan.method == FL_TABLE:
            self.apply_table(walk)
        return True

    @cython.final
    cdef inline void find_rows_beside(self, Walk *walk, const Stack *boards,
                                      const Slab *slab) noexcept nogil:
        cdef Py_ssize_t row, bottom = walk.top + walk.strip.rows
        cdef bint is_first = walk.top == slab.start
        if is_first:
            self.kernels.weigh(walk.strip.above, self.saved_line(walk, boards, slab, walk.top - 1),
                               boards.cols, &self.plan)
        for row in range(walk.top + (not is_first), bottom if walk.staged_rows else 0):
            self.states_of_row(boards, slab.board, row, self.staged_row(walk, slab, row))
        if bottom == slab.stop:
            walk.strip.below = self.saved_line(walk, boards, slab, bottom)
        else:
            walk.strip.below = self.states_of_row(boards, slab.board, bottom,
                                                  self.staged_row(walk, slab, bottom))

    @cython.final
    cdef void take_in_lines(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        cdef Py_ssize_t row, down = self.down, end = walk.top + walk.strip.rows + down
        cdef uint8_t *line
        cdef const uint8_t *states
        if walk.top != slab.start:
            memmove(walk.lines, walk.lines + walk.most_rows, 2 * down * sizeof(void *))
        for row in range(walk.taken, end):
            if slab.start <= row < slab.stop:
                line = walk.ring + walk.next_in_ring * walk.line_pitch
                walk.next_in_ring += 1
                if walk.next_in_ring == walk.ring_lines:
                    walk.next_in_ring = 0
                states = self.states_of_row(boards, slab.board, row,
                                            self.staged_row(walk, slab, row))
            else:
                line, states = self.saved_line(walk, boards, slab, row), NULL
            walk.lines[row - walk.top + down] = line
            if self.plan.method == FL_RECTANGLE:
                self.slide_down(walk, row - down - walk.top, line, states)
            elif states:
                self.make_line(walk, line, states)
        walk.taken = end

    @cython.final
    cdef inline void slide_down(self, Walk *walk, Py_ssize_t row, uint8_t *line,
                                const uint8_t *states) noexcept nogil:
        """Add the last line that a row of the strip sees, making it if there are `states`."""
        self.kernels.slide_columns(walk.sums, line, walk.leaving, states, walk.strip.cols,
                                   &self.plan)
        if row < 0:  # it is above the slab
            return
        cdef uint8_t *totals = walk.totals + row * walk.strip.pitch
        cdef Py_ssize_t size = self.plan.count_bytes
        walk.leaving = walk.lines[row]
        if self.across != 1:
            self.add_up_sums(walk, totals)
            walk.strip.counts[row] = fl_counts(totals + (2 * self.across + 1) * size, totals)
            return
        self.wrap_sums(walk)  # three columns are faster to add than to take from running totals
        self.kernels.add_threes(totals, walk.sums, walk.strip.cols, size)
        walk.strip.counts[row] = fl_counts(totals, walk.zeros)

    @cython.final
    cdef void count_runs(self, Walk *walk) noexcept nogil:
        cdef fl_strip *strip = &walk.strip
        cdef Py_ssize_t row, run, size = self.plan.count_bytes
        cdef fl_counts pair[2]
        cdef const uint8_t *line
        cdef uint8_t *counts
        for row in range(strip.rows):
            counts = walk.counts + row * strip.pitch
            memset(counts, 0, strip.cols * size)
            for run in range(self.runs.shape[0]):  # there is an even number of them
                line = walk.lines[row + self.runs[run, 0]]
                pair[run % 2] = fl_counts(line + self.runs[run, 2] * size,
                                          line + self.runs[run, 1] * size)
                if run % 2:
                    self.kernels.add_runs(counts, pair, strip.cols, size)
            strip.counts[row] = fl_counts(counts, walk.zeros)

    @cython.final
    cdef void apply_table(self, Walk *walk) noexcept nogil:
        cdef fl_strip *strip = &walk.strip
        cdef Py_ssize_t row, pitch = strip.pitch
        for row in range(strip.rows + 2):  # the circuit needs its lines evenly spaced
            memcpy(walk.totals + row * pitch - 1, walk.lines[row] - 1, strip.cols + 2)
        self.kernels.step_sheet(walk.counts, pitch, walk.totals + pitch, pitch, strip.rows,
                                strip.cols, 1, &self.table.oriented[0][0].circuit)
        for row in range(strip.rows):
            strip.counts[row] = fl_counts(walk.counts + row * pitch, walk.zeros)

    @cython.final
    cdef inline CounterCall new_call(self) noexcept:
        cdef CounterCall call
        memset(&call, 0, sizeof(call))
        call.counter = <void *>self
        return call

    @cython.final
    cdef RowKernel kernel_for(self, const Stack *boards, const CounterCall *call) noexcept:
        """The caller must set its `step_slab`."""
        cdef Walk walk
        self.lay_out(&walk, boards, NULL)
        return RowKernel(boards, save_counter_edges, NULL, record=NULL, settings=call,
                         scratch_size=walk.size, reach=self.down, work=self.work_for(boards))


cdef void save_counter_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    (<Counter>(<CounterCall *>kernel.settings).counter).save_edges(kernel.boards, slab)
