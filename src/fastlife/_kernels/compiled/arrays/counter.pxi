"""Counting the neighbours of one row after another, with a few rows of scratch.

The board is walked downwards. Each row is taken in once, as soon as the mask reaches it, and after
that the counter never reads it again. So a row may be overwritten as soon as it has its counts.

    a rectangle   `sums` has the weights of each column's last 2r + 1 rows. Moving down adds one row
                  and takes one away. A count is the difference of two running totals along `sums`,
                  or for three columns simply their sum. The cost does not depend on r.
    other masks   Each of the last 2r + 1 rows keeps running totals of its own weights. A count adds
                  one difference for each horizontal run in the mask, so a disc's cost grows as r.
    a table       The last three rows go through the circuit of a two-state rule, whose verdict
                  stands for the count. This serves isotropic and MAP Generations rules.

A *short* board has fewer rows than the mask reaches, so the rows that a cell sees are mostly walls
or repeats. Scratch then has a line for each row of the board and one for the wall, and no more.

The mask always includes its centre here. plans.py allows for that in a rule's table, and
`count_neighbours` subtracts it. simd/counts.h has the loops along a row.
"""

cdef enum:
    PIECE = 16  # the entries of one byte shuffle


cdef struct Rows:  # one slab's scratch
    Py_ssize_t cols, size, staged_rows, weight_rows
    bint is_short  # see counter.pxi
    Py_ssize_t pitch, count_pitch  # in bytes, between rows of bytes and between rows of counts
    uint8_t *edges  # the states of the rows above the slab, and then of those below
    uint8_t *staged  # the last few rows as bytes, if the board's cells are not
    uint8_t *weights  # a ring of the rows that `sums` holds
    uint8_t *sums  # down each column, with a margin on each side
    uint8_t *totals  # running totals of `sums`; for a mask, a ring of them
    uint8_t *counts
    uint8_t *zeros
    uint8_t *spare  # wide enough for counts
    uint8_t *entries
    uint8_t *noise
    uint64_t *ties
    Py_ssize_t next_weights, next_totals  # places in the rings


cdef struct CounterCall:  # the settings of a `RowKernel`
    void *counter
    const Stack *counts  # where `count_neighbours` writes
    void *watch  # for Ctrl-C within a large board, and otherwise NULL
    const uint32_t *keys  # under chance, two words for each generation
    const int64_t *numbers  # and each board's place in the user's stack


cdef inline uint8_t *states_at(const Stack *boards, const Slab *slab, const Rows *rows,
                               Py_ssize_t row) noexcept nogil:
    """Return where a row of the slab lies as bytes, from when it is taken in."""
    if not rows.staged_rows:
        return row_at(boards, slab.board, row)
    return rows.staged + row % rows.staged_rows * rows.pitch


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
    if margin == 1:
        (sums - 1)[0], sums[size] = sums[size - 1], sums[0]
        return
    while done < margin:
        part = min(size, margin - done)
        memcpy(sums + size + done, sums, part)
        memcpy(sums - done - part, sums + size - part, part)
        done += part


cdef inline Py_ssize_t line_for(Py_ssize_t row, Py_ssize_t height, fl_edge edge) noexcept nogil:
    """Return the row of a short board that lies at any place, or `height` for the wall."""
    if edge == FL_WRAP:
        return (row % height + height) % height
    return row if 0 <= row < height else height


cdef class Counter:
    cdef const fl_kernels *kernels
    cdef fl_plan plan
    cdef fl_edge row_edge, col_edge
    cdef Py_ssize_t down, across  # how far the mask reaches from its centre
    cdef Py_ssize_t window  # the rows that `sums` holds
    cdef const int64_t[:, ::1] runs
    cdef bint is_rectangle, has_hole
    cdef CompiledRule table

    def __init__(self, str instruction_set, plan, tuple edges):
        """`plan` is a `plans.CounterPlan`."""
        cdef Py_ssize_t state
        self.kernels = kernels_for(instruction_set)
        self.row_edge, self.col_edge = EDGES[edges[0]], EDGES[edges[1]]
        (self.down, self.across), self.has_hole = plan.reach, plan.has_hole
        self.is_rectangle = plan.runs is None and plan.table is None
        self.window = 2 * self.down + 1 if self.is_rectangle else 1
        if plan.runs is not None:
            self.runs = plan.runs
        if plan.table is not None:
            self.table = CompiledRule(instruction_set, plan.table, edges)
        self.plan.count_bytes, self.plan.last_state = plan.count_bytes, len(plan.weights) - 1
        self.plan.is_heavy = plan.weights.max() > 0xFF
        for state in range(256):
            self.plan.weights[state] = plan.weights[min(state, self.plan.last_state)]
        set_map(&self.plan.weight, plan.weights.astype("u1"), len(plan.weights) <= PIECE)

    @cython.final
    cdef Rows rows_for(self, const Stack *boards, uint8_t *scratch) noexcept nogil:
        """Lay out scratch, which must be aligned, and start as zeros. NULL gives only the size."""
        cdef Rows rows
        cdef Py_ssize_t count_bytes = self.plan.count_bytes, height = 2 * self.down + 1
        cdef Py_ssize_t lead = round_up((self.across + 4) * count_bytes, FL_MAX_VECTOR)
        cdef Py_ssize_t width = round_up(boards.cols, FL_MAX_VECTOR)
        rows.cols, rows.pitch = boards.cols, width + FL_MAX_VECTOR
        rows.count_pitch = 2 * lead + width * count_bytes + FL_MAX_VECTOR
        cdef size_t at = <size_t>scratch
        rows.is_short = boards.rows < self.down
        cdef Py_ssize_t most_lines = boards.rows + 1 if rows.is_short else height
        rows.edges, at = <uint8_t *>at, at + min(2 * self.down, most_lines) * rows.pitch
        rows.staged_rows = 0 if has_byte_rows(boards) else min(self.down + 1, most_lines)
        rows.staged, at = <uint8_t *>at, at + rows.staged_rows * rows.pitch
        rows.weight_rows = min(self.window, most_lines)
        rows.weights, at = <uint8_t *>at, at + rows.weight_rows * rows.pitch
        rows.sums, at = <uint8_t *>(at + lead), at + rows.count_pitch
        rows.totals = <uint8_t *>at
        at += (1 if self.is_rectangle else most_lines) * rows.count_pitch
        rows.counts, at = <uint8_t *>at, at + rows.count_pitch
        rows.zeros, at = <uint8_t *>at, at + rows.count_pitch
        rows.spare, at = <uint8_t *>at, at + rows.count_pitch
        rows.entries, at = <uint8_t *>at, at + rows.pitch
        rows.noise, at = <uint8_t *>at, at + rows.pitch
        rows.ties, at = <uint64_t *>at, at + rows.pitch
        rows.size, rows.next_weights, rows.next_totals = at - <size_t>scratch, 0, 0
        return rows

    @cython.final
    cdef int64_t work_for(self, const Stack *boards) noexcept nogil:
        """Estimate one generation of one board, in the cell updates of a plain rule."""
        cdef int64_t passes = 1 if self.is_rectangle else 2 + self.runs.shape[0] // 4
        return ((boards.rows + 2 * self.down) * (boards.cols + 2 * self.across + ROW_COST) *
                self.plan.count_bytes * passes)

    cdef void read(self, const Stack *boards, const uint8_t *cells, uint8_t *states) noexcept nogil:
        if self.plan.last_state == 1:
            self.kernels.read_cells(states, cells, boards.col_stride, boards.cols, boards.format)
        else:
            self.kernels.read_states(states, cells, boards.col_stride, boards.cols, boards.format)

    cdef void save_edges(self, const Stack *boards, const Slab *slab) noexcept nogil:
        cdef Rows rows = self.rows_for(boards, slab.scratch)
        cdef Py_ssize_t i, row
        if rows.is_short:
            for row in range(boards.rows):
                self.read(boards, row_at(boards, slab.board, row), rows.edges + row * rows.pitch)
            memset(rows.edges + boards.rows * rows.pitch, self.row_edge & 1, boards.cols)
            return
        for i in range(2 * self.down):
            row = slab.start - self.down + i if i < self.down else slab.stop - self.down + i
            if not 0 <= row < boards.rows and self.row_edge != FL_WRAP:
                memset(rows.edges + i * rows.pitch, self.row_edge, boards.cols)
            else:
                row = (row % boards.rows + boards.rows) % boards.rows
                self.read(boards, row_at(boards, slab.board, row), rows.edges + i * rows.pitch)

    cdef void begin(self, const Stack *boards, const Slab *slab, Rows *rows) noexcept nogil:
        """Take in all but the last of the rows that the slab's first row can see."""
        cdef int count_bytes = self.plan.count_bytes
        cdef Py_ssize_t row
        cdef uint32_t wall = self.window * self.plan.weights[self.col_edge & 1]
        memset(rows.weights, 0, rows.weight_rows * rows.pitch)
        # A heavy plan's ring holds states, so its zeros stand for cells in state 0.
        fill(rows.sums, rows.cols, count_bytes,
             self.window * self.plan.weights[0] if self.plan.is_heavy else 0)
        fill(rows.sums - self.across * count_bytes, self.across, count_bytes, wall)
        fill(rows.sums + rows.cols * count_bytes, self.across, count_bytes, wall)
        for row in range(slab.start - self.down, slab.start + self.down):
            self.take_in(boards, slab, rows, row)

    cdef uint8_t *find_in_short(self, const Stack *boards, const Slab *slab, Rows *rows,
                                Py_ssize_t row) noexcept nogil:
        """Return the states of a short board's row, and make its places in the rings ready."""
        cdef Py_ssize_t line = line_for(row, boards.rows, self.row_edge)
        cdef uint8_t *states = rows.edges + line * rows.pitch
        rows.next_totals = 0 if self.is_rectangle else line
        # Only the first few rows ever leave `sums`. The others share the last place, kept empty.
        if rows.next_weights >= boards.rows:
            memset(rows.weights + boards.rows * rows.pitch, 0, rows.pitch)
        if rows.staged_rows and 0 <= row < boards.rows:
            memcpy(states_at(boards, slab, rows, row), states, rows.cols)
        return states

    @cython.final
    cdef inline void take_in(self, const Stack *boards, const Slab *slab, Rows *rows,
                             Py_ssize_t row) noexcept nogil:
        cdef int count_bytes = self.plan.count_bytes
        cdef uint8_t *states
        cdef Py_ssize_t ring_place = rows.next_weights
        if rows.is_short:
            states = self.find_in_short(boards, slab, rows, row)
            ring_place = min(ring_place, boards.rows)
        elif row < slab.start:
            states = rows.edges + (row - slab.start + self.down) * rows.pitch
        elif row >= slab.stop:
            states = rows.edges + (row - slab.stop + self.down) * rows.pitch
        else:
            states = states_at(boards, slab, rows, row)
            if rows.staged_rows:
                self.read(boards, row_at(boards, slab.board, row), states)
        self.kernels.slide_columns(rows.sums, rows.weights + ring_place * rows.pitch, states,
                                   rows.cols, &self.plan, rows.spare)
        rows.next_weights = rows.next_weights + 1 if rows.next_weights + 1 < self.window else 0
        if self.is_rectangle and row < slab.start + self.down:
            return  # no row needs these sums yet
        if self.col_edge == FL_WRAP:
            wrap(rows.sums, rows.cols * count_bytes, self.across * count_bytes)
        if self.table is not None:
            memmove(rows.totals, rows.totals + rows.count_pitch, 2 * rows.count_pitch)
            memcpy(rows.totals + 2 * rows.count_pitch, rows.sums - 1, rows.cols + 2)
        elif not (self.is_rectangle and self.across == count_bytes == 1):
            # Start from the zero before the margin, so that totals[x] is all that lies before x.
            self.kernels.add_up(rows.totals + rows.next_totals * rows.count_pitch,
                                rows.sums - (self.across + 1) * count_bytes,
                                rows.cols + 2 * self.across + 1, count_bytes)
            if not self.is_rectangle:
                rows.next_totals = (rows.next_totals + 1) % (2 * self.down + 1)

    cdef fl_counts counts_for(self, const Stack *boards, const Slab *slab, Rows *rows,
                              Py_ssize_t row) noexcept nogil:
        """Call this for each row of the slab in turn, after `begin`."""
        cdef int count_bytes = self.plan.count_bytes
        cdef fl_counts pair[2]
        cdef const uint8_t *totals
        cdef Py_ssize_t run, place
        self.take_in(boards, slab, rows, row + self.down)
        if self.is_rectangle:
            if self.across == count_bytes == 1:
                return fl_counts(rows.sums - 1, NULL)
            return fl_counts(rows.totals + (2 * self.across + 1) * count_bytes, rows.totals)
        if self.table is not None:
            self.kernels.step_sheet(rows.counts, 0, rows.totals + rows.count_pitch + 1,
                                    rows.count_pitch, 1, rows.cols, 1,
                                    &self.table.oriented[0][0].circuit)
            return fl_counts(rows.counts, rows.zeros)
        memset(rows.counts, 0, rows.cols * count_bytes)
        for run in range(self.runs.shape[0]):  # there is an even number of them
            if rows.is_short:
                place = line_for(row - self.down + self.runs[run, 0], boards.rows, self.row_edge)
            else:
                place = rows.next_totals + self.runs[run, 0]  # the oldest row is the mask's first
                place -= 2 * self.down + 1 if place > 2 * self.down else 0
            totals = rows.totals + place * rows.count_pitch
            pair[run % 2] = fl_counts(totals + self.runs[run, 2] * count_bytes,
                                      totals + self.runs[run, 1] * count_bytes)
            if run % 2:
                self.kernels.add_runs(rows.counts, pair, rows.cols, count_bytes)
        return fl_counts(rows.counts, rows.zeros)

    def count_neighbours(self, cnp.ndarray boards, counts):
        """Fill and return `counts`, whose rows must be contiguous, or else a new array."""
        if counts is None:
            counts = cnp.PyArray_EMPTY(cnp.PyArray_NDIM(boards), cnp.PyArray_DIMS(boards),
                                       COUNT_TYPES[self.plan.count_bytes // 2], 0)
        cdef Stack source, target
        as_stack(boards, &source)
        as_stack(counts, &target)
        cdef CounterCall call = CounterCall(<void *>self, &target, NULL, NULL, NULL)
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
    cdef RowKernel kernel_for(self, const Stack *boards, const CounterCall *call) noexcept:
        """The caller must set its `step_slab`."""
        return RowKernel(boards, save_counter_edges, NULL, settings=call,
                         scratch_size=self.rows_for(boards, NULL).size, needs_zeros=True,
                         reach=self.down, work=self.work_for(boards))


cdef void save_counter_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    (<Counter>(<CounterCall *>kernel.settings).counter).save_edges(kernel.boards, slab)


cdef void count_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef const Stack *boards = kernel.boards
    cdef Rows rows = (<Counter>call.counter).rows_for(boards, slab.scratch)
    cdef Py_ssize_t row, row_work = kernel.work // boards.rows if call.watch else 0
    cdef fl_counts counts
    (<Counter>call.counter).begin(boards, slab, &rows)
    for row in range(boards.rows):
        if call.watch and not (<Watch>call.watch).keep_going(0, row_work):
            return
        counts = (<Counter>call.counter).counts_for(boards, slab, &rows, row)
        (<Counter>call.counter).kernels.write_counts(
            row_at(call.counts, slab.board, row), counts,
            states_at(boards, slab, &rows, row) if (<Counter>call.counter).has_hole else NULL,
            boards.cols, (<Counter>call.counter).plan.count_bytes)
