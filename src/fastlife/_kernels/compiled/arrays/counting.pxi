"""The driver for counting rules: one generation in place, a row at a time.

counter.pxi gives each row its counts, and `decide` turns those into next states, with the tables
that plans.py describes. `decide_plainly` does that a cell at a time, and serves any rule. Most
rules' tables are small enough for byte shuffles, and then simd/fates.h does the same with vectors.

Under chance, a cell's random number has 40 bits, and comes from Philox4x32-7 under the generation's
key. The top 8 are byte `col % 16` for the counter (row, col // 16, board, 0). The other 32 are the
first word for (row, col // 16, board, 1 + col % 16), and are worked out only if they could matter.
"""

cdef struct Noise:
    const uint32_t *key  # the generation's two words
    uint32_t board


cdef enum:
    # Cell updates, well under a millisecond. A longer call checks for Ctrl-C and may use threads.
    COUNTING_BRIEF_WORK = 1 << 22

ctypedef fused count_type:
    uint8_t
    uint16_t
    uint32_t


cdef void decide_plainly(CountingRule rule, uint8_t *states, const count_type *counts,
                         const Rows *rows, Py_ssize_t row, Noise noise) noexcept nogil:
    # Pointers stay in registers, where a memoryview would be read again after every store.
    cdef const int64_t *row_of = &rule.row_of[0]
    cdef const int64_t *fate_at = &rule.fate_at[0]
    cdef const uint32_t *column_of = &rule.column_of[0]
    cdef const uint8_t *changes = &rule.changes[0, 0]
    cdef uint8_t state, last_state = rule.plan.last_state, past_last = last_state + 1
    cdef Py_ssize_t col, fate, cols = rows.cols
    cdef bint is_random = rule.plan.further_outcomes
    for col in range(cols):
        state = min(states[col], last_state)  # with two states, nonzero is alive
        fate = fate_at[row_of[state] + column_of[counts[col]]]
        if is_random:
            states[col] = rule.next_state(state, fate, rows.noise, row, col, noise)
        else:
            state += changes[fate]
            states[col] = state * (state != past_last)


cdef class CountingRule(Counter):
    cdef const int64_t[::1] row_of, fate_at
    cdef const uint32_t[::1] column_of, starts
    cdef const uint8_t[:, ::1] changes
    cdef const int64_t[:, ::1] limits
    cdef Scratch chance_maps
    cdef bint uses_maps

    def __init__(self, str instruction_set, plan, tuple edges):
        """`plan` is a `plans.Plan`."""
        Counter.__init__(self, instruction_set, plan.counter, edges)
        self.row_of, self.column_of, self.fate_at = plan.row_of, plan.column_of, plan.fate_at
        self.changes, self.limits = plan.changes, plan.limits
        self.plan.further_outcomes = plan.changes.shape[1] - 1
        maps = plan.maps
        self.uses_maps = maps is not None and self.kernels.decide != NULL
        if not self.uses_maps:
            return
        self.plan.is_tiny, self.starts = maps.is_tiny, maps.starts
        set_map(&self.plan.row, maps.row, maps.is_tiny)
        self.plan.has_few_counts = maps.is_tiny and len(maps.column) <= PIECE
        set_map(&self.plan.column, maps.column, self.plan.has_few_counts)
        set_map(&self.plan.change, maps.changes[0], maps.is_tiny)
        cdef Py_ssize_t k, count = self.plan.further_outcomes
        self.chance_maps = Scratch(1, 2 * count * sizeof(fl_map))
        cdef fl_map *limits = <fl_map *>self.chance_maps.start
        self.plan.limits, self.plan.further_changes = limits, limits + count
        for k in range(count):
            set_map(limits + k, maps.limits[k], maps.is_tiny)
            set_map(limits + count + k, maps.changes[k + 1], maps.is_tiny)

    cdef void step_slab(self, const Stack *boards, const Slab *slab, Noise noise) noexcept nogil:
        cdef Rows rows = self.rows_for(boards, slab.scratch)
        cdef Py_ssize_t row
        cdef fl_counts counts
        cdef uint8_t *states
        self.begin(boards, slab, &rows)
        for row in range(slab.start, slab.stop):
            counts = self.counts_for(boards, slab, &rows, row)
            states = states_at(boards, slab, &rows, row)
            self.decide(states, counts, &rows, row, noise)
            if has_byte_rows(boards):
                continue
            if self.plan.last_state == 1:
                self.kernels.write_cells(states, row_at(boards, slab.board, row), boards.col_stride,
                                         boards.cols, boards.format)
            else:
                self.kernels.write_states(states, row_at(boards, slab.board, row),
                                          boards.col_stride, boards.cols, boards.format)

    @cython.final
    cdef inline void decide(self, uint8_t *states, fl_counts counts, const Rows *rows,
                            Py_ssize_t row, Noise noise) noexcept nogil:
        cdef int count_bytes = self.plan.count_bytes
        cdef Py_ssize_t i, col
        cdef uint64_t lanes
        if self.plan.further_outcomes:
            self.kernels.fill_noise(rows.noise, rows.cols, row, noise.board, noise.key)
        if not self.uses_maps:
            self.kernels.write_counts(rows.spare, counts, NULL, rows.cols, count_bytes)
            if count_bytes == 1:
                decide_plainly(self, states, <const uint8_t *>rows.spare, rows, row, noise)
            elif count_bytes == 2:
                decide_plainly(self, states, <const uint16_t *>rows.spare, rows, row, noise)
            else:
                decide_plainly(self, states, <const uint32_t *>rows.spare, rows, row, noise)
            return
        if count_bytes > 1:
            self.kernels.find_intervals(rows.spare, counts, rows.cols, count_bytes, &self.starts[0],
                                        self.starts.shape[0])
            counts = fl_counts(rows.spare, rows.zeros)
        if not self.plan.further_outcomes:
            self.kernels.decide(states, counts, rows.cols, &self.plan, NULL)
            return
        self.kernels.decide(states, counts, rows.cols, &self.plan, rows.entries)
        for i in range(self.kernels.decide_by_chance(states, rows.entries, rows.noise, rows.cols,
                                                     &self.plan, rows.ties)):
            lanes = rows.ties[2 * i + 1]
            while lanes:
                col = rows.ties[2 * i] + (fl_lowest_bit(lanes) if <uint32_t>lanes else
                                          32 + fl_lowest_bit(lanes >> 32))
                lanes &= lanes - 1
                states[col] = self.next_state(states[col], self.fate_at[rows.entries[col]],
                                              rows.noise, row, col, noise)

    cdef uint8_t next_state(self, uint8_t state, Py_ssize_t fate, const uint8_t *bytes_of_noise,
                            Py_ssize_t row, Py_ssize_t col, Noise noise) noexcept nogil:
        """Draw one cell's outcome."""
        cdef int64_t number = <int64_t>bytes_of_noise[col] << 32
        cdef Py_ssize_t outcome = 0
        cdef uint32_t words[4]
        while self.limits[fate, outcome] <= number:
            outcome += 1
        if self.limits[fate, outcome] >> 32 == bytes_of_noise[col]:
            words[:] = [row, col // FL_PHILOX_BYTES, noise.board, 1 + col % FL_PHILOX_BYTES]
            fl_philox(words, noise.key)
            while self.limits[fate, outcome] <= number + words[0]:
                outcome += 1
        state += self.changes[fate, outcome]
        return state * (state != <uint8_t>(self.plan.last_state + 1))

    cdef bint try_step(self, const Stack *boards, int64_t generations, bint is_uint8) except -1:
        """Step a little work on bytes that are all states, or do nothing and return False."""
        cdef CounterCall call = CounterCall(<void *>self, NULL, NULL, NULL, NULL)
        cdef RowKernel kernel = self.kernel_for(boards, &call)
        if (self.plan.further_outcomes or not has_byte_rows(boards) or
                <double>kernel.work * boards.count * generations >= COUNTING_BRIEF_WORK):
            return False
        if self.plan.last_state > 1 and not (is_uint8 and holds_only_states(self, boards)):
            return False
        kernel.step_slab = step_counting_slab
        step_briefly(kernel, generations)
        return True

    def step(self, boards, generations, const uint32_t[:, ::1] keys, const int64_t[::1] numbers,
             Py_ssize_t workers):
        """Step checked boards in place. Chance needs a key a generation and a number a board."""
        cdef Boards held = Boards(boards)
        cdef CounterCall call = CounterCall(<void *>self, NULL, NULL, NULL, NULL)
        cdef RowKernel kernel = self.kernel_for(&held.stack, &call)
        kernel.step_slab = step_counting_slab
        if keys is not None:
            call.keys, call.numbers = &keys[0, 0], &numbers[0]
        with Team(workers) as team:
            SlabJob().run(kernel, counts_of(generations), team)


cdef bint holds_only_states(CountingRule rule, const Stack *boards) noexcept nogil:
    cdef Py_ssize_t board, row, run = boards.rows if boards.row_stride == boards.cols else 1
    for board in range(boards.count):
        for row in range(boards.rows // run):
            if (rule.kernels.greatest(row_at(boards, board, row), run * boards.cols) >
                    rule.plan.last_state):
                return False
    return True


cdef void step_counting_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef Noise noise = Noise(NULL, 0)
    if call.keys:
        noise = Noise(call.keys + 2 * slab.generation, call.numbers[slab.board])
    (<CountingRule>call.counter).step_slab(kernel.boards, slab, noise)
