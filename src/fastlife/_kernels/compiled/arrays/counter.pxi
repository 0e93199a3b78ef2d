"""Counting neighbours a strip of rows at a time, with a few rows of scratch.

The board is walked downwards. As soon as the mask reaches a row, the row is made into a *line* of
its cells' weights, and after that the counter never reads it again. So a strip may be overwritten
as soon as it has its lines. The lines of a slab's own rows lie in a ring, and those of the rows
above and below it are saved before any slab starts. Rows that repeat, on a torus or beyond a wall,
share one line, so scratch follows the size of the board and not the radius.

Each `fl_method` gets counts from the lines in its own way:

    SQUARE, ROW,  The mask is 3x3, its middle row, or any other part of it. simd/near.h counts and
    NEAR          decides in one pass, straight from the states, so there is no ring.
    RECTANGLE     `sums` adds up each column's last 2r + 1 lines. Moving down adds one line and
                  takes one away. A count is the difference of two running totals along `sums`, so
                  its cost does not depend on r.
    RUNS          A line holds running totals of the row's weights. A count adds one difference for
                  each horizontal run in the mask, so a disc's cost grows as r.
    TABLE         The lines go through the circuit of a two-state rule, whose verdict stands for the
                  count. This serves isotropic and MAP Generations rules.

The mask always includes its centre here. plans.py allows for that in a rule's table, and
`count_neighbours` subtracts it. simd/counts.h has the loops.
"""

cdef enum:
    MAX_SHELVED_BOARDS = 128
    PIECE = 16  # the entries of one byte shuffle
    NEAR_STRIP_BYTES = 8192  # a strip stays in L1 with its entries and noise
    WIDE_STRIP_BYTES = 2048  # and with the lines of a mask that reaches further


cdef struct Walk:  # one slab's scratch, and how far down it we are
    fl_strip strip
    Py_ssize_t top  # the strip's first row
    Py_ssize_t taken  # the first row that has no line yet
    Py_ssize_t most_rows  # in a strip
    Py_ssize_t size, line_pitch  # in bytes
    Py_ssize_t saved_lines, ring_lines, next_in_ring, staged_rows
    uint8_t *saved  # the wall's line, and then by turns those above and below, from the nearest
    uint8_t *ring
    uint8_t **lines  # of each row that the strip can see, from the top
    uint8_t *staged  # a ring of whole strips of states, if the board's rows are not bytes
    const uint8_t *leaving  # the line that `sums` is to lose next
    # Each of these is one row, with a margin on each side:
    uint8_t *sums
    uint8_t *zeros
    uint8_t *spare
    # and each of these is a strip:
    uint8_t *totals
    uint8_t *counts
    uint8_t *written


cdef struct CounterCall:  # the settings of a `RowKernel`
    void *counter
    const Stack *counts  # where `count_neighbours` writes
    void *watch  # for Ctrl-C within a large board, and otherwise NULL
    const uint32_t *keys  # under chance, two words for each generation
    const int64_t *numbers  # and each board's place in the user's stack
    uint8_t *frames  # of a record: each is the whole stack, or the populations of its boards
    bint are_populations
    int64_t every  # the generations from one frame to the next


cdef inline uint8_t *set_aside(uint8_t *scratch, Py_ssize_t *used, Py_ssize_t size) noexcept nogil:
    used[0] += size
    return <uint8_t *>(<size_t>scratch + used[0] - size)


cdef dict METHODS = {
    Method.SQUARE: FL_SQUARE,
    Method.ROW: FL_ROW,
    Method.NEAR: FL_NEAR,
    Method.RECTANGLE: FL_RECTANGLE,
    Method.RUNS: FL_RUNS,
    Method.TABLE: FL_TABLE,
}
cdef int[3] COUNT_TYPES = [cnp.NPY_UINT8, cnp.NPY_UINT16, cnp.NPY_UINT32]


cdef int set_map(fl_map *map, const uint8_t[::1] values, bint is_tiny) except -1:
    """Cut a function into pieces that each start just before a change. Its last value goes on."""
    cdef Py_ssize_t i, start = 0, last = len(values) - 1
    cdef uint8_t base
    map.pieces = 0
    while True:
        while not is_tiny and start < last and values[start + 1] == values[start]:
            start += 1
        if map.pieces and start >= last:
            return 0
        base = values[start] if map.pieces else 0
        for i in range(FL_MAX_VECTOR):
            map.starts[map.pieces][i] = start
            map.steps[map.pieces][i] = values[min(start + i % PIECE, last)] - base
        map.pieces += 1
        start += PIECE - 1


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


cdef class Counter:
    cdef const fl_kernels *kernels
    cdef fl_plan plan
    cdef fl_edge row_edge, col_edge
    cdef Py_ssize_t down, across  # how far the mask reaches from its centre
    cdef const int64_t[:, ::1] runs
    cdef bint has_hole
    cdef CompiledRule table

    def __init__(self, str instruction_set, plan, tuple edges):
        """`plan` is a `plans.CounterPlan`."""
        cdef Py_ssize_t state
        self.kernels = kernels_for(instruction_set)
        self.row_edge, self.col_edge = EDGES[edges[0]], EDGES[edges[1]]
        (self.down, self.across), self.has_hole = plan.reach, plan.has_hole
        self.plan.method = METHODS[plan.method]
        if self.plan.method == FL_NEAR:
            self.plan.near_mask = [0xFF * int(is_counted) for is_counted in plan.mask.flat]
        elif self.plan.method == FL_RUNS:
            self.runs = plan.runs
        elif self.plan.method == FL_TABLE:
            self.table = CompiledRule(instruction_set, plan.table, edges)
        self.plan.count_bytes, self.plan.last_state = plan.count_bytes, len(plan.weights) - 1
        self.plan.weight_bytes = plan.count_bytes if plan.weights.max() > 0xFF else 1
        for state in range(256):
            self.plan.weights[state] = plan.weights[min(state, self.plan.last_state)]
        set_map(&self.plan.weight, plan.weights.astype("u1"), len(plan.weights) <= PIECE)

    @cython.final
    cdef void lay_out(self, Walk *walk, const Stack *boards, uint8_t *scratch) noexcept nogil:
        """Share out scratch, which must be aligned. NULL gives only its size."""
        cdef Py_ssize_t vectors, count_bytes = self.plan.count_bytes, down = self.down
        cdef Py_ssize_t margin = round_up((self.across + 4) * count_bytes, FL_MAX_VECTOR)
        cdef Py_ssize_t width = round_up(boards.cols, FL_MAX_VECTOR)
        cdef Py_ssize_t pitch = 2 * margin + width * count_bytes + FL_MAX_VECTOR
        cdef Py_ssize_t rows = (WIDE_STRIP_BYTES if down > 1 else NEAR_STRIP_BYTES) // pitch
        rows = max(2, rows & -2)  # near.h and noise.h take rows in pairs
        rows = min(rows, boards.rows, <Py_ssize_t>FL_MAX_STRIP_ROWS)
        walk.most_rows, walk.strip.cols, walk.strip.pitch = rows, boards.cols, pitch
        walk.line_pitch = pitch
        if self.plan.method == FL_RECTANGLE:  # only its sums need margins
            walk.line_pitch = width * self.plan.weight_bytes + FL_MAX_VECTOR
        walk.saved_lines = min(down, boards.rows)
        walk.ring_lines = min(2 * down + rows + 1, boards.rows) * (self.plan.method > FL_NEAR)
        walk.staged_rows = 0 if has_byte_rows(boards) else rows + round_up(walk.saved_lines, rows)

        cdef Py_ssize_t *used = &walk.size
        walk.size = margin
        walk.sums, walk.zeros = set_aside(scratch, used, pitch), set_aside(scratch, used, pitch)
        walk.spare = set_aside(scratch, used, pitch)
        walk.saved = set_aside(scratch, used, (1 + 2 * walk.saved_lines) * walk.line_pitch)
        walk.ring = set_aside(scratch, used, walk.ring_lines * walk.line_pitch)
        walk.staged = set_aside(scratch, used, walk.staged_rows * width)
        walk.strip.stride = width if walk.staged_rows else boards.row_stride
        walk.written = walk.strip.entries = set_aside(scratch, used, rows * pitch)
        if self.plan.method > FL_NEAR:
            walk.totals = set_aside(scratch, used, (rows + 2) * pitch)
            walk.counts = set_aside(scratch, used, rows * pitch)
        walk.strip.above, walk.strip.sides = walk.sums, self.col_edge
        if self.plan.further_outcomes:
            vectors = width // self.kernels.vector_bytes
            walk.strip.noise = set_aside(scratch, used, round_up(rows, 2) * pitch)
            walk.strip.ties = <fl_tie *>set_aside(scratch, used, rows * vectors * sizeof(fl_tie))
            # A board on a shelf may have just one column, and that is a group.
            walk.strip.groups = <fl_groups *>set_aside(
                scratch, used, (vectors + min(width, MAX_SHELVED_BOARDS)) * sizeof(fl_groups))
        walk.lines = <uint8_t **>set_aside(scratch, used, (2 * down + rows) * sizeof(void *))

    @cython.final
    cdef int64_t work_for(self, const Stack *boards) noexcept nogil:
        """Estimate one generation of one board, in the cell updates of a plain rule."""
        cdef int64_t passes = 2 + self.runs.shape[0] // 4 if self.plan.method == FL_RUNS else 1
        return ((boards.rows + 2 * self.down) * (boards.cols + 2 * self.across + ROW_COST) *
                self.plan.count_bytes * passes)

    @cython.final
    cdef inline const uint8_t *states_of_row(self, const Stack *boards, Py_ssize_t board,
                                             Py_ssize_t row, uint8_t *copy) noexcept nogil:
        """Return the row itself if it is bytes, and otherwise fill and return the copy."""
        cdef const uint8_t *cells = row_at(boards, board, row)
        if has_byte_rows(boards):
            return cells
        if self.plan.last_state == 1:
            self.kernels.read_cells(copy, cells, boards.col_stride, boards.cols, boards.format)
        else:
            self.kernels.read_states(copy, cells, boards.col_stride, boards.cols, boards.format)
        return copy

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
    cdef inline void add_up_sums(self, Walk *walk, uint8_t *totals) noexcept nogil:
        """Make each of `totals` all that lies before its place in `sums` and their margins."""
        cdef Py_ssize_t size = self.plan.count_bytes, cols = walk.strip.cols, across = self.across
        if self.col_edge == FL_WRAP:
            wrap(walk.sums, cols * size, across * size)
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
    cdef inline uint8_t *saved_line(self, const Walk *walk, const Stack *boards, const Slab *slab,
                                    Py_ssize_t row) noexcept nogil:
        """Return the line for a row above or below the slab."""
        cdef bint is_below = row >= slab.stop
        cdef Py_ssize_t distance = row - slab.stop if is_below else slab.start - 1 - row
        if self.row_edge != FL_WRAP and not 0 <= row < boards.rows:
            return walk.saved
        if distance >= boards.rows:
            distance %= boards.rows
        return walk.saved + (1 + 2 * distance + is_below) * walk.line_pitch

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
    cdef inline uint8_t *staged_row(self, const Walk *walk, const Slab *slab,
                                    Py_ssize_t row) noexcept nogil:
        if not walk.staged_rows:
            return NULL
        return walk.staged + (row - slab.start) % walk.staged_rows * walk.strip.stride

    @cython.final
    cdef void begin(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        self.lay_out(walk, boards, slab.scratch)
        walk.top, walk.taken = slab.start, slab.start - self.down
        walk.strip.rows = walk.next_in_ring = 0
        walk.leaving = walk.zeros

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
        self.add_up_sums(walk, totals)
        walk.strip.counts[row] = fl_counts(totals + (2 * self.across + 1) * self.plan.count_bytes,
                                           totals)
        walk.leaving = walk.lines[row]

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

    def count_neighbours(self, cnp.ndarray boards, counts):
        """Fill and return `counts`, whose rows must be contiguous, or else a new array."""
        if counts is None:
            counts = cnp.PyArray_EMPTY(cnp.PyArray_NDIM(boards), cnp.PyArray_DIMS(boards),
                                       COUNT_TYPES[self.plan.count_bytes // 2], 0)
        cdef Stack source, target
        as_stack(boards, &source)
        as_stack(counts, &target)
        cdef CounterCall call = self.new_call()
        call.counts = &target
        cdef RowKernel kernel = self.kernel_for(&source, &call)
        kernel.step_slab = count_slab
        if source.count * kernel.work < GIL_WORK:
            step_briefly(kernel, 1)
            return counts
        with Team(1) as team:
            call.watch = <void *>team if kernel.work > BATCH_CELLS else NULL
            SlabJob().run(kernel, Counts(NULL, 1), team)
        return counts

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


cdef void count_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef const Stack *boards = kernel.boards
    cdef Py_ssize_t row_work = kernel.work // boards.rows if call.watch else 0
    cdef Walk walk
    (<Counter>call.counter).begin(&walk, boards, slab)
    while (<Counter>call.counter).next_strip(&walk, boards, slab):
        (<Counter>call.counter).kernels.write_counts(
            row_at(call.counts, slab.board, walk.top), call.counts.row_stride, &walk.strip,
            &(<Counter>call.counter).plan, (<Counter>call.counter).has_hole)
        if call.watch and not (<Watch>call.watch).keep_going(0, walk.strip.rows * row_work):
            return
