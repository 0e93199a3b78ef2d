"""Walking down a board a strip of rows at a time, with a few rows of scratch, for counting rules.

As soon as the mask reaches a row, counter.pxi makes the row into a *line* of its cells' weights,
and never reads it again. So a strip may be overwritten as soon as it has its lines. The lines of a
slab's own rows lie in a ring, and those of the rows above and below it are saved before any slab
starts. Rows that repeat, on a torus or beyond a wall, share one line, so scratch follows the size
of the board and not the radius.

A mask within 3x3 needs no ring, and its saved lines are the rows' states.
"""

cdef enum:
    MAX_SHELVED_BOARDS = 128  # which bounds the scratch that chance needs; see shelves.pxi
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


cdef class Walker:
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
    cdef void begin(self, Walk *walk, const Stack *boards, const Slab *slab) noexcept nogil:
        self.lay_out(walk, boards, slab.scratch)
        walk.top, walk.taken = slab.start, slab.start - self.down
        walk.strip.rows = walk.next_in_ring = 0
        walk.leaving = walk.zeros

    @cython.final
    cdef int64_t work_for(self, const Stack *boards) noexcept nogil:
        """Estimate one generation of one board, in the cell updates of a plain rule."""
        cdef int64_t passes = 2 + self.runs.shape[0] // 4 if self.plan.method == FL_RUNS else 1
        return ((boards.rows + 2 * self.down) * (boards.cols + 2 * self.across + ROW_COST) *
                self.plan.count_bytes * passes)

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
    cdef inline uint8_t *staged_row(self, const Walk *walk, const Slab *slab,
                                    Py_ssize_t row) noexcept nogil:
        if not walk.staged_rows:
            return NULL
        return walk.staged + (row - slab.start) % walk.staged_rows * walk.strip.stride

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
    cdef void write_row(self, const Stack *boards, Py_ssize_t board, Py_ssize_t row,
                        const uint8_t *states) noexcept nogil:
        cdef uint8_t *cells = row_at(boards, board, row)
        if self.plan.last_state == 1:
            self.kernels.write_cells(states, cells, boards.col_stride, boards.cols, boards.format)
        else:
            self.kernels.write_states(states, cells, boards.col_stride, boards.cols, boards.format)
