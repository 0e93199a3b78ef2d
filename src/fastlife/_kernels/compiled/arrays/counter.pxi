"""Counting the neighbours of each strip that walk.pxi comes to.

Each `fl_method` has its own kind of line, and its own way from the lines to the counts:

    SQUARE     The mask is 3x3. simd/fused.h counts and decides in one pass, straight from the
               states, so the only lines are the saved ones, which hold states.
    RECTANGLE  A line holds the sum of the weights across the mask. Moving down adds one line to the
               counts and takes one away, so the cost does not depend on the radius.
    RUNS       A line holds running totals of the weights. A count adds one difference of those for
               each horizontal run in the mask, so a disc's cost grows as its radius.
    CELLS      A line holds weights, and a count adds one, times its factor, for each cell.
    MATCHES    A line holds states. Each state counts just one other, so a term is a comparison.
    PAIRS      A line holds states, and a term is looked up by the cell's state and the neighbour's.
    TABLE      Lines of weights are stepped by a two-state rule's circuit, whose verdict stands
               for the count. This serves isotropic and MAP Generations rules.

Squares and rectangles always count their centre. plans.py allows for that in a rule's table, and
`neighbors` subtracts it. simd/counts.h has the loops.
"""

cdef enum:
    PIECE = 16  # the entries of one byte shuffle


cdef enum FrameAxes:  # what a record's frames hold, by the axes of its array
    POPULATIONS = 2
    POPULATIONS_BY_STATE = 3
    CELLS = 4


cdef struct CounterCall:  # the settings of a `RowKernel`
    void *counter
    const Stack *counts  # where `count_neighbours` writes
    void *watch  # for Ctrl-C within a large board, and otherwise NULL
    const uint32_t *keys  # under chance, two words for each generation
    const int64_t *numbers  # and each board's place in the user's stack, or NULL if it is its index
    uint8_t *frames  # of a record
    FrameAxes frames_hold
    Py_ssize_t states_in_frames
    int64_t every  # the generations from one frame to the next


cdef int set_map(fl_map *map, const uint8_t[::1] values) except -1:
    """Cut a function into pieces that each start just before a change. Its last value goes on."""
    cdef Py_ssize_t i, start = 0, last = len(values) - 1
    cdef uint8_t base
    map.pieces, map.is_tiny = 0, len(values) <= PIECE
    while True:
        while not map.is_tiny and start < last and values[start + 1] == values[start]:
            start += 1
        if map.pieces and start >= last:
            return 0
        base = values[start] if map.pieces else 0
        for i in range(FL_MAX_VECTOR):
            map.starts[map.pieces][i] = start
            map.steps[map.pieces][i] = values[min(start + i % PIECE, last)] - base
        map.pieces += 1
        start += PIECE - 1


cdef class Counter(Walker):
    cdef const int32_t[:, ::1] terms
    cdef const uint32_t[:, ::1] pair_weights
    cdef CompiledRule table
    cdef bint is_square  # the mask is 3x3, and vectors can make use of its counts
    cdef bint has_unlike_walls  # the corners then belong to the columns' wall
    cdef bint has_blank_walls  # a wall's line is all zeros, and so need not be worked out

    def __init__(self, str instruction_set, counter, tuple edges):
        """`counter` is a `plans.CounterPlan`."""
        cdef fl_plan *plan = &self.plan
        cdef Py_ssize_t state
        self.kernels, self.terms = kernels_for(instruction_set), counter.terms
        self.row_edge, plan.sides = EDGES[edges[0]], EDGES[edges[1]]
        self.has_unlike_walls = edges[0] != edges[1] and Edge.WRAP not in edges
        plan.method, (plan.down, plan.across) = counter.method, counter.reach
        plan.terms, plan.term_count = <const fl_term *>&self.terms[0, 0], len(self.terms)
        plan.line_bytes, plan.count_bytes = counter.line_bytes, counter.count_bytes
        plan.line_limit = counter.line_limit
        plan.added_centre, plan.last_state = counter.added_centre, len(counter.weights) - 1
        cdef const int64_t[::1] weights = counter.weights
        for state in range(256):
            plan.weights[state] = weights[min(state, plan.last_state)]
        plan.wall = plan.weights[plan.sides & 1] * (0xFFFFFFFF // (256 ** counter.line_bytes - 1))
        self.has_blank_walls = (self.row_edge == FL_DEAD and plan.down and
                                not (plan.wall or plan.weights[0]))
        if counter.weights.max() <= 0xFF:
            set_map(&plan.weight, counter.weights.astype("u1"))
        plan.has_factors = counter.terms[:, 2].max(initial=1) > 1
        plan.lines_hold_states = all([weights[state] == state for state in range(len(weights))])
        if counter.pair_weights is not None:
            self.pair_weights = counter.pair_weights
            plan.pair_weights = &self.pair_weights[0, 0]
            sought = counter.pair_weights.argmax(axis=1)
            for state in range(len(weights)):
                plan.sought[state] = sought[state]
            set_map(&plan.to_sought, (sought - counter.weights).astype("u1"))
        if counter.table:
            self.table = CompiledRule(instruction_set, counter.table, edges)

    @cython.final
    cdef void note_if_square(self, bint may_fuse) noexcept:
        cdef fl_plan *plan = &self.plan
        self.is_square = (plan.method == FL_RECTANGLE and
                          plan.down == plan.across == plan.count_bytes == 1)
        if self.is_square and may_fuse:
            plan.method = FL_SQUARE

    @cython.final
    cdef inline void save_lines(self, const Walk *walk, uint8_t **lines, const uint8_t **states,
                                Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t i
        if self.plan.method != FL_SQUARE:
            walk.kernels.make_lines(lines, states, count, &walk.strip, &self.plan)
            return
        for i in range(count):
            memcpy(lines[i], states[i], walk.strip.cols)

    @cython.final
    cdef void save_edges(self, const Walk *walk, const Stack *boards,
                         const Slab *slab) noexcept nogil:
        cdef Py_ssize_t distance, side, row, inside, count
        cdef uint8_t *lines[2]
        cdef const uint8_t *states[2]
        if self.plan.method in (FL_RECTANGLE, FL_RUNS, FL_TABLE):
            memset(walk.strip.zeros, 0, 2 * walk.strip.pitch)  # and the counts, which follow them
        if self.has_blank_walls:  # some lines have a margin to each side, and some both at the end
            memset(walk.saved - walk.line_margin, 0, walk.line_margin + walk.line_pitch)
        elif self.row_edge != FL_WRAP and self.plan.down:
            memset(walk.strip.spare, self.row_edge, boards.cols)
            lines[0], states[0] = walk.saved, walk.strip.spare
            self.save_lines(walk, lines, states, 1)
        for distance in range(walk.saved_lines):
            if 2 * distance >= boards.rows and self.is_whole_torus(boards, slab):
                break  # the two sides have met
            count = 0
            for side in range(2):
                row = slab.stop + distance if side else slab.start - 1 - distance
                if self.row_edge == FL_WRAP or 0 <= row < boards.rows:
                    inside = row + boards.rows * ((row < 0) - (row >= boards.rows))
                    lines[count] = self.saved_line(walk, boards, slab, row)
                    states[count] = self.states_of_row(boards, slab.board, inside,
                                                       walk.staged + count * walk.strip.stride)
                    count += 1
            if count:
                self.save_lines(walk, lines, states, count)

    @cython.final
    cdef void begin(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        """A whole board saves its edges only now, so that a small one is laid out just once."""
        if slab.stop - slab.start == boards.rows:
            self.save_edges(walk, boards, slab)
        walk.top, walk.taken = slab.start, slab.start - self.plan.down
        walk.strip.rows = walk.next_in_ring = 0

    @cython.final
    cdef bint next_strip(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        """Move down and get the strip there ready to count, or return False at the slab's end."""
        cdef fl_strip *strip = &walk.strip
        walk.top += strip.rows
        if walk.top == slab.stop:
            return False
        strip.rows = min(walk.most_rows, slab.stop - walk.top)
        strip.states = (self.staged_row(walk, slab, walk.top) if walk.staged_rows else
                        row_at(boards, slab.board, walk.top))
        if self.plan.method == FL_SQUARE:
            self.find_rows_beside(walk, boards, slab)
        else:
            self.take_in_lines(walk, boards, slab)
        if self.plan.method == FL_TABLE:
            self.apply_table(walk)
        return True

    @cython.final
    cdef inline void find_rows_beside(self, Walk *walk, const Stack *boards,
                                      const Slab *slab) noexcept nogil:
        cdef Py_ssize_t row, bottom = walk.top + walk.strip.rows
        cdef bint is_first = walk.top == slab.start
        walk.strip.above = self.saved_line(walk, boards, slab, walk.top - 1) if is_first else NULL
        # The first row is staged already if it lay below the last strip, or wraps round to itself.
        cdef bint has_first_row = not is_first or boards.rows == 1 and self.row_edge == FL_WRAP
        for row in range(walk.top + has_first_row, bottom if walk.staged_rows else 0):
            self.states_of_row(boards, slab.board, row, self.staged_row(walk, slab, row))
        if bottom == slab.stop:
            walk.strip.below = self.saved_line(walk, boards, slab, bottom)
        else:
            walk.strip.below = self.states_of_row(boards, slab.board, bottom,
                                                  self.staged_row(walk, slab, bottom))

    @cython.final
    cdef void take_in_lines(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        cdef fl_strip *strip = &walk.strip
        cdef Py_ssize_t row, i, count, down = self.plan.down, end = walk.top + strip.rows + down
        cdef uint8_t **before = strip.lines - 1
        cdef Py_ssize_t first_row = walk.top - down  # whose line is `strip.lines[0]`
        cdef const uint8_t *states[2]
        if walk.top == slab.start:
            before[0] = strip.zeros
        else:
            memmove(before, before + walk.most_rows, (2 * down + 1) * sizeof(void *))
        # On a whole torus, the rows near each end have been saved as those beyond the other.
        cdef bint shares = self.is_whole_torus(boards, slab) and not walk.staged_rows
        cdef Py_ssize_t shared = walk.saved_lines if shares else 0
        cdef Py_ssize_t start = min(max(walk.taken, slab.start + shared), end)
        cdef Py_ssize_t stop = max(min(end, slab.stop - shared), start)
        for row in range(walk.taken, start):
            strip.lines[row - first_row] = self.saved_line(
                walk, boards, slab, row + boards.rows if row >= slab.start else row)
        for row in range(start, stop, 2):
            count = min(2, stop - row)
            for i in range(count):
                strip.lines[row + i - first_row] = take_from_ring(walk)
                states[i] = self.states_of_row(boards, slab.board, row + i,
                                               self.staged_row(walk, slab, row + i))
            walk.kernels.make_lines(&strip.lines[row - first_row], states, count, strip, &self.plan)
        for row in range(stop, end):
            strip.lines[row - first_row] = self.saved_line(
                walk, boards, slab, row - boards.rows if row < slab.stop else row)
        walk.taken = end
        if self.plan.method == FL_RECTANGLE and walk.top == slab.start:
            for row in range(2 * down):
                walk.kernels.slide_down(strip.counts, strip.lines[row], strip.zeros, strip.cols,
                                        &self.plan)

    @cython.final
    cdef void apply_table(self, const Walk *walk) noexcept nogil:
        """Make each eight lines into one row of a sheet (sheet.pxi), for the circuit to step."""
        cdef const fl_strip *strip = &walk.strip
        cdef Py_ssize_t k, top, lanes = strip.lanes, pitch = strip.pitch, last_line = strip.rows + 1
        cdef Py_ssize_t vector = walk.kernels.vector_bytes  # a part of one is slow to store
        cdef Py_ssize_t cols = (strip.cols + vector - 1) & -vector
        cdef Py_ssize_t with_margins = (strip.cols + 2 * lanes + vector - 1) & -vector
        cdef uint8_t *rows[8]
        if strip.rows == 1:  # lines of zeros and ones are packed as they stand, in one lane
            for k in range(3):
                memcpy(walk.sheet + k * pitch - lanes, strip.lines[k] - lanes, with_margins)
            self.kernels.step_sheet(strip.counts, pitch, walk.sheet + pitch, pitch, 1, strip.cols,
                                    lanes, &self.table.oriented[0][0].circuit)
            walk.kernels.move_lanes(strip.counts, strip.zeros, cols, 0, 0xFE)
            return
        for top in range(0, strip.rows, 8):
            for k in range(8):
                rows[k] = strip.lines[min(top + k, last_line)] - lanes
            packed = walk.sheet - lanes
            walk.kernels.pack(packed, rows, with_margins, 0xFF)  # the rows above these eight
            for k in range(top + 8, top + 10):  # each next row of the sheet takes in one more line
                packed += pitch
                walk.kernels.move_lanes(packed, packed - pitch, with_margins, 1, 0x7F)
                if k <= last_line:
                    walk.kernels.move_lanes(packed, strip.lines[k] - lanes, with_margins, -7, 0x80)
            self.kernels.step_sheet(strip.spare, pitch, walk.sheet + pitch, pitch, 1, strip.cols,
                                    lanes, &self.table.oriented[0][0].circuit)
            for k in range(8):
                rows[k] = strip.counts + (top + k) * pitch
            walk.kernels.unpack(strip.spare, rows, cols, 0xFF)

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
                         scratch_size=walk.size, reach=self.plan.down, work=self.work_for(boards))


cdef void save_counter_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef void *counter = (<CounterCall *>kernel.settings).counter
    cdef Walk walk
    if slab.stop - slab.start < kernel.boards.rows:
        (<Counter>counter).lay_out(&walk, kernel.boards, slab.scratch)
        (<Counter>counter).save_edges(&walk, kernel.boards, slab)
