"""The driver for counting rules: one generation in place, a strip of rows at a time.

counter.pxi gives a strip its counts, and this turns those into next states, with the tables that
plans.py describes. `decide_by_cells` does that a cell at a time, and serves any rule. Most rules'
tables are small enough for byte shuffles, and then simd/fates.h does the same with vectors.

Under chance, a cell's random number has 40 bits, and comes from Philox4x32-7 under the generation's
key. The top 8 are byte `col % 16` for the counter (row, col // 16, board, 0). The other 32 are the
first word for (row, col // 16, board, 1 + col % 16), and are worked out only if they could matter.
"""

cdef enum:
    PREFETCHED_BOARD_BYTES = 1 << 17  # two such boards fit any L2
    LOOKED_UP_COLS = 4  # a shorter row is done before `look_up_row` could start


cdef inline Py_ssize_t distance_to_next(const Stack *boards, Py_ssize_t board) noexcept nogil:
    """Return the bytes from one chosen board to the next, or 0 if that is not worth prefetching."""
    if board + 1 == boards.count or boards.rows * boards.cols > PREFETCHED_BOARD_BYTES:
        return 0
    return row_at(boards, board + 1, 0) - row_at(boards, board, 0)


cdef inline int64_t random_number(const Walk *walk, Py_ssize_t row, Py_ssize_t col,
                                  const fl_chance *chance) noexcept nogil:
    """Return all 40 bits for a cell of a strip."""
    cdef int64_t noise = walk.strip.noise[row * walk.strip.noise_pitch + col]
    cdef Py_ssize_t board = 0, lanes = walk.strip.lanes
    cdef uint32_t words[4]
    if lanes > 1:  # a bundle may have empty lanes after its last board
        board = min(col & (lanes - 1), chance.boards - 1)
        col >>= fl_lowest_bit(lanes)
    elif walk.strip.axes:  # a chain is short, and 32 bits divide faster
        board = <uint32_t>col // <uint32_t>walk.strip.drawn_size
        col -= board * walk.strip.drawn_size
        row = <uint32_t>col // <uint32_t>chance.cols
        col -= row * chance.cols
    words[:] = [walk.top + row, <size_t>col // FL_PHILOX_BYTES, fl_board_number(chance, board),
                1 + <size_t>col % FL_PHILOX_BYTES]
    fl_philox(words, chance.key)
    return (noise << 32) + words[0]


cdef class CountingRule(Counter):
    cdef const uint32_t[::1] column_of, starts
    cdef const int64_t[::1] fate_at
    cdef const uint8_t[:, ::1] outcomes
    cdef const int64_t[:, ::1] limits
    cdef const uint8_t[::1] next_states, row_of
    cdef Scratch chance_maps
    cdef bint uses_maps

    def __init__(self, str instruction_set, plan, tuple edges):
        """`plan` is a `plans.Plan`."""
        Counter.__init__(self, instruction_set, plan.counter, edges)
        self.column_of, self.fate_at = plan.column_of, plan.fate_at
        self.outcomes, self.limits = map(np.ascontiguousarray, (plan.outcomes, plan.limits))
        self.plan.further_outcomes = self.outcomes.shape[1] - 1
        maps, self.next_states = plan.maps, None
        self.uses_maps = maps is not None and self.kernels.decide_cells != NULL
        if not self.uses_maps:
            self.next_states = plan.next_states()
            return
        # `states_at` in fused.h says why a certain rule with two states is not fused.
        self.note_if_square(may_fuse=self.plan.last_state > 1 or self.plan.further_outcomes)
        self.starts, self.row_of, self.plan.layout = maps.starts, maps.row, maps.layout
        self.plan.starts, self.plan.start_count = &self.starts[0], len(self.starts)
        set_map(&self.plan.row, maps.row)
        set_map(&self.plan.column, maps.column)
        set_map(&self.plan.change, maps.changes[0])
        cdef Py_ssize_t k, count = self.plan.further_outcomes
        self.chance_maps = Scratch(1, 2 * count * sizeof(fl_map))
        cdef fl_map *limits = <fl_map *>self.chance_maps.start
        self.plan.limits, self.plan.further_changes = limits, limits + count
        for k in range(count):
            set_map(limits + k, maps.limits[k])
            set_map(limits + count + k, maps.changes[k + 1])

    @cython.final
    cdef void step_slab(self, const Stack *boards, const Slab *slab,
                        const fl_chance *chance) noexcept nogil:
        cdef Walk walk
        self.lay_out(&walk, boards, slab.scratch)
        self.walk_down(&walk, boards, slab, chance)

    @cython.final
    cdef void walk_down(self, Walk *walk, const Stack *boards, const Slab *slab,
                        const fl_chance *chance) noexcept nogil:
        cdef Py_ssize_t row
        self.begin(walk, boards, slab)
        if boards.chosen and not slab.generation:
            walk.strip.to_next_board = distance_to_next(boards, slab.board)
        if self.plan.further_outcomes:
            self.kernels.list_spans(&walk.strip, walk.most_rows, chance)
        while self.next_strip(walk, boards, slab):
            if self.plan.further_outcomes:
                self.kernels.fill_noise(&walk.strip, walk.top, chance.key)
            if self.uses_maps:
                self.decide_by_vectors(walk, chance)
            else:
                self.decide_by_cells(walk, chance)
            for row in range(walk.strip.rows if walk.staged_rows else 0):
                self.write_row(boards, slab.board, walk.top + row,
                               walk.strip.states + row * walk.strip.stride)

    @cython.final
    cdef void decide_by_cells(self, const Walk *walk, const fl_chance *chance) noexcept nogil:
        cdef Py_ssize_t row, col, place, size = self.plan.count_bytes, cols = walk.strip.cols
        cdef uint8_t last = self.plan.last_state  # with two states, any byte but 0 is alive
        # Pointers stay in registers, where a memoryview would be read again after every store.
        cdef const uint32_t *column_of = &self.column_of[0]
        cdef const int64_t *fate_at = &self.fate_at[0]
        for row in range(walk.strip.rows):
            states = walk.strip.states + row * walk.strip.stride
            counts = walk.kernels.count_row(&walk.strip, &self.plan, row)
            if self.next_states is not None and cols >= LOOKED_UP_COLS:
                walk.kernels.look_up_row(states, counts, cols, &self.next_states[0], &self.plan)
                continue
            for col in range(cols):
                place = min(states[col], last) + column_of[
                    counts[col] if size == 1 else
                    (<uint16_t *>counts)[col] if size == 2 else (<uint32_t *>counts)[col]]
                states[col] = self.draw(fate_at[place], walk, row, col, chance)

    @cython.final
    cdef void decide_by_vectors(self, Walk *walk, const fl_chance *chance) noexcept nogil:
        cdef fl_strip *strip = &walk.strip
        cdef Py_ssize_t i, col, column, state, state_count = self.plan.last_state + 1
        cdef size_t place, last_place = self.fate_at.shape[0] - 1
        cdef uint8_t *cell
        cdef fl_tie *tie
        walk.kernels.decide_cells(strip, &self.plan)
        if not self.plan.further_outcomes:
            return
        for i in range(walk.kernels.draw_outcomes(strip, &self.plan)):
            tie = &strip.ties[i]
            while tie.cells:
                col = tie.col + fl_lowest_bit(tie.cells)
                tie.cells &= tie.cells - 1
                cell = strip.states + tie.row * strip.stride + col
                # The limits keep us within the tables, should another thread change the cell.
                state = min(cell[0], self.plan.last_state)
                column = strip.entries[tie.row * strip.noise_pitch + col] - self.row_of[state]
                place = min(<size_t>(column * state_count + state), last_place)
                cell[0] = self.outcome_of(self.fate_at[place],
                                          random_number(walk, tie.row, col, chance))

    @cython.final
    cdef inline uint8_t outcome_of(self, Py_ssize_t fate, int64_t number) noexcept nogil:
        cdef Py_ssize_t k, outcome = 0
        for k in range(self.plan.further_outcomes):  # a branch on chance would often be missed
            outcome += self.limits[fate, k] <= number
        return self.outcomes[fate, outcome]

    @cython.final
    cdef inline uint8_t draw(self, Py_ssize_t fate, const Walk *walk, Py_ssize_t row,
                             Py_ssize_t col, const fl_chance *chance) noexcept nogil:
        """Draw the outcome of one cell of a strip, from its byte of noise if that is enough."""
        if not self.plan.further_outcomes:
            return self.outcomes[fate, 0]
        cdef int64_t least = <int64_t>walk.strip.noise[row * walk.strip.noise_pitch + col] << 32
        cdef uint8_t outcome = self.outcome_of(fate, least)
        if outcome == self.outcome_of(fate, least + <int64_t>0xFFFFFFFF):
            return outcome
        return self.outcome_of(fate, random_number(walk, row, col, chance))
