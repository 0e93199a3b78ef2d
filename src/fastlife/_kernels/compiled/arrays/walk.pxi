"""Walking down a board a strip of rows at a time, with a few rows of scratch, for counting rules.

As soon as the mask reaches a row, counter.pxi makes the row into a *line*, and never reads it
again. So a strip may be overwritten as soon as it has its lines. The lines of a slab's own rows lie
in a ring, and those of the rows above and below it are saved before any slab starts. Rows that
repeat, on a torus or beyond a wall, share one line, so scratch follows the size of the board and
not the radius.
"""

cdef enum:
    # A strip of STRIP_BYTES stays in L1 with its lines, and these others with a tall mask's lines
    # or with noise. A square that has none of those is limited only by checks for Ctrl-C.
    TALL_MASK_STRIP_BYTES = 5000
    SQUARE_STRIP_BYTES = 1 << 17
    NOISY_STRIP_BYTES = 9216
    NOISY_ROWS = 4  # noise.h is fastest on a multiple of so many, unless they are long
    SHORT_ROW = 64  # on shorter ones, the masked stores of AVX-512 hold up the next row's loads


cdef struct Walk:  # one slab's scratch, and how far down it we are
    fl_strip strip
    const fl_kernels *kernels  # those that suit the length of a row
    Py_ssize_t top  # the strip's first row
    Py_ssize_t taken  # the first row that has no line yet
    Py_ssize_t most_rows  # in a strip
    Py_ssize_t size, line_pitch, line_margin, ring_size, next_in_ring  # in bytes
    Py_ssize_t saved_lines, staged_rows
    uint8_t *saved  # the wall's line, and then by turns those above and below, from the nearest
    uint8_t *ring
    uint8_t *staged  # a ring of whole strips of states, unless the board is read in place
    uint8_t *sheet  # three rows, if the method is FL_TABLE


cdef inline uint8_t *set_aside(uint8_t *scratch, Py_ssize_t *used, Py_ssize_t size) noexcept nogil:
    used[0] += size
    return <uint8_t *>(<size_t>scratch + used[0] - size)


cdef inline uint8_t *take_from_ring(Walk *walk) noexcept nogil:
    cdef Py_ssize_t place = walk.next_in_ring
    walk.next_in_ring = 0 if place + walk.line_pitch == walk.ring_size else place + walk.line_pitch
    return walk.ring + place


cdef inline Py_ssize_t drawn_pitch_for(const Stack *boards) noexcept nogil:
    """Return the pitch of one board's noise, which is drawn in spans (simd/noise.h)."""
    if boards.lanes == 1:
        return round_up(boards.cols + FL_PHILOX_BYTES - 1, FL_MAX_VECTOR)
    cdef Py_ssize_t cols = boards.cols // boards.lanes
    return cols if cols < FL_PHILOX_BYTES else round_up(cols, FL_PHILOX_BYTES)


cdef class Walker:
    cdef const fl_kernels *kernels
    cdef fl_plan plan
    cdef fl_edge row_edge
    cdef bint stages_bytes  # so that the loops see only 0 and 1, even in a board of bytes

    @cython.final
    cdef inline bint reads_in_place(self, const Stack *boards) noexcept nogil:
        return has_byte_rows(boards) and not self.stages_bytes

    @cython.final
    cdef void lay_out(self, Walk *walk, const Stack *boards, uint8_t *scratch) noexcept nogil:
        """Share out scratch, which must be aligned. NULL gives only its size."""
        cdef const fl_plan *plan = &self.plan
        cdef fl_strip *strip = &walk.strip
        walk.kernels = self.kernels.for_short_rows if boards.cols < SHORT_ROW else self.kernels
        cdef Py_ssize_t width = round_up(boards.cols, FL_MAX_VECTOR), down = plan.down
        cdef Py_ssize_t lanes = boards.lanes, reach = (plan.across + 1) * lanes - 1
        cdef Py_ssize_t margin = round_up(reach * plan.line_bytes + walk.kernels.vector_bytes,
                                          FL_MAX_VECTOR)
        cdef Py_ssize_t pitch = 2 * margin + width * plan.count_bytes
        cdef Py_ssize_t rows = TALL_MASK_STRIP_BYTES if down > 1 else STRIP_BYTES
        if plan.method == FL_SQUARE and self.reads_in_place(boards):
            rows = SQUARE_STRIP_BYTES
        elif plan.method == FL_SQUARE and boards.format.prefetched == boards.format:
            rows = 0  # so that the next rows are on their way from memory while these are counted
        # Lines are made in pairs. A tiny board would feel the division.
        rows = boards.rows if (boards.rows + 1) * pitch <= rows else max(2, rows // pitch & -2)
        if plan.further_outcomes:
            strip.drawn_pitch = drawn_pitch_for(boards)
            strip.noise_pitch = lanes * strip.drawn_pitch
            rows = NOISY_STRIP_BYTES // strip.noise_pitch
            if rows >= NOISY_ROWS or lanes > 1:
                rows = max(rows & -NOISY_ROWS, <Py_ssize_t>NOISY_ROWS)
            else:
                rows = 2 if rows > 1 or plan.method != FL_SQUARE else 1
        if plan.method == FL_TABLE:  # its circuit takes eight rows at a time
            rows = round_up(rows, 8)
        rows = min(rows, boards.rows)
        walk.most_rows, strip.cols, strip.pitch, strip.lanes = rows, boards.cols, pitch, lanes
        walk.line_margin = margin if plan.method > FL_RECTANGLE else 0
        walk.line_pitch = width * plan.line_bytes + (2 * walk.line_margin or FL_MAX_VECTOR)
        walk.saved_lines = min(down, boards.rows)
        walk.ring_size = (0 if plan.method == FL_SQUARE else
                          min(2 * down + rows + 1, boards.rows) * walk.line_pitch)
        walk.staged_rows = (0 if self.reads_in_place(boards) else
                            rows + round_up(walk.saved_lines, rows))
        strip.stride = width if walk.staged_rows else boards.row_stride

        cdef Py_ssize_t *used = &walk.size
        cdef bint has_table = plan.method == FL_TABLE
        strip.axes, strip.to_next_board = NULL, 0
        walk.size = margin  # each row's left margin lies at the end of the row before
        strip.weights = set_aside(scratch, used, 2 * pitch)
        strip.zeros = set_aside(scratch, used, pitch)
        strip.counts = set_aside(scratch, used, round_up(rows, 8) * pitch if has_table else pitch)
        walk.sheet = set_aside(scratch, used, 3 * pitch * has_table)
        strip.spare = set_aside(scratch, used, pitch)
        walk.saved = set_aside(scratch, used, (1 + 2 * walk.saved_lines) * walk.line_pitch)
        walk.ring = set_aside(scratch, used, walk.ring_size)
        # `save_edges` stages two rows, and a bundle's loops read a column beyond a saved line.
        walk.staged = set_aside(scratch, used, (walk.staged_rows + 1) * width + margin)
        if plan.further_outcomes:
            self.lay_out_chance(walk, scratch)
        strip.lines = <uint8_t **>set_aside(scratch, used, (2 * down + rows + 1) * sizeof(void *))
        strip.lines += 1

    @cython.final
    cdef inline void lay_out_chance(self, Walk *walk, uint8_t *scratch) noexcept nogil:
        cdef fl_strip *strip = &walk.strip
        cdef Py_ssize_t *used = &walk.size
        cdef Py_ssize_t rows = walk.most_rows, lanes = strip.lanes
        cdef Py_ssize_t vectors = divide_up(strip.cols, walk.kernels.vector_bytes)
        # The last band of noise runs on for a few short rows, or for part of a long one.
        cdef Py_ssize_t beyond = FL_MAX_SPANS * min(strip.drawn_pitch, 2 * FL_MAX_VECTOR)
        strip.drawn_size = round_up(rows * strip.drawn_pitch + beyond + FL_PHILOX_BYTES,
                                    FL_MAX_VECTOR)
        strip.entries = set_aside(scratch, used, lanes * strip.drawn_size)
        strip.drawn = strip.noise = set_aside(scratch, used, lanes * strip.drawn_size)
        if lanes > 1:
            strip.drawn = set_aside(scratch, used, lanes * strip.drawn_size)
        strip.ties = <fl_tie *>set_aside(scratch, used, rows * vectors * sizeof(fl_tie))
        strip.spans = <fl_spans *>set_aside(scratch, used, (vectors + lanes) * sizeof(fl_spans))

    @cython.final
    cdef int64_t work_for(self, const Stack *boards) noexcept nogil:
        """Estimate one generation of one board, in the cell updates of a plain rule."""
        cdef const fl_plan *plan = &self.plan
        cdef int64_t passes = 2 + plan.term_count // 8 if plan.method > FL_RECTANGLE else 1
        return ((boards.rows + 2 * plan.down) * (boards.cols + 2 * plan.across + ROW_COST) *
                plan.count_bytes * passes)

    @cython.final
    cdef inline bint is_whole_torus(self, const Stack *boards, const Slab *slab) noexcept nogil:
        return self.row_edge == FL_WRAP and slab.stop - slab.start == boards.rows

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
        if 2 * distance >= boards.rows and self.is_whole_torus(boards, slab):
            distance, is_below = boards.rows - 1 - distance, not is_below  # the shorter way round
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
        if self.reads_in_place(boards):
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
