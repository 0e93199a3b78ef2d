"""Wolfram's rules on boards with too few rows to fill the lanes of a sheet.

No row sees another, so each is cut into eight parts, which become the lanes of a sheet of one row.
The last part ends with the row, so it may repeat a few cells of the one before. A row runs many
generations while it is in the cache. The rows of a board take turns, and are level whenever Ctrl-C
is looked for.
"""

cdef enum:
    MAX_LONE_ROWS = 7  # eight fill the lanes of a byte
    # A stack can fill the lanes too. It does better there unless its rows are as long as this.
    LONG_LONE_ROW = 3000
    LONE_ROWS_SETUP = 1 << 13  # in the cells that a sweep of such rows steps in the same time
    MIN_CUT_ROW = 64  # a shorter row is not cut, and every lane holds all of it


cdef inline bint has_lone_rows(const Stack *stack) noexcept:
    cdef const OrientedRule *rule = stack.rule
    return (rule.circuit.is_elementary and not rule.codes and stack.rows <= MAX_LONE_ROWS and
            (stack.count * stack.rows <= MAX_LONE_ROWS or stack.cols >= LONG_LONE_ROW))


@cython.final
cdef class LoneRowsJob:
    """Any frames are at each multiple of `every`, from generation 0."""

    cdef Stack source, target  # the latter has the results or the frames, unless there are `counts`
    cdef int64_t *counts  # the populations, by frame and board
    cdef Counts generations
    cdef int64_t every
    cdef Team team
    cdef bint is_cut
    cdef Py_ssize_t width, repeat  # the cells in a part, and those that the last part repeats
    cdef Py_ssize_t pitch
    cdef Scratch sheets  # for each thread, two for each row

    cdef int run(self, const Stack *source, Counts generations, Team team) except -1:
        self.source, self.generations, self.team = source[0], generations, team
        self.is_cut = source.cols >= MIN_CUT_ROW
        self.width = divide_up(source.cols, 8) if self.is_cut else source.cols
        self.repeat = 8 * self.width - source.cols if self.is_cut else 0
        self.pitch = round_up(self.width, FL_MAX_VECTOR) + FL_MAX_VECTOR
        self.sheets = Scratch(team.size if source.count > 1 else 1,
                              2 * source.rows * self.pitch + FL_MAX_VECTOR)
        with nogil:
            team.share(lone_rows_task, <void *>self, source.count, 0)
        return 0

    cdef void run_board(self, Py_ssize_t board, Py_ssize_t worker) noexcept nogil:
        cdef uint8_t *first = slot(self.sheets, worker) + FL_MAX_VECTOR
        cdef Pair pair = Pair(first, first + self.source.rows * self.pitch)
        cdef int64_t count, done = 0, total = count_of(self.generations, board)
        cdef int64_t next_frame = self.every if self.every else total, place = board
        cdef int64_t work = self.source.rows * (self.source.cols + ROUND_COST)
        cdef int64_t between_looks = 1 + WORK_BETWEEN_CLOCK_READINGS // work
        if self.team.stopped:
            return
        self.transfer(&self.source, board, pair.now, True)
        if self.every:
            self.record(pair.now, board)
        while done < total and not self.team.stopped:
            count = min(next_frame - done, between_looks)
            self.advance(&pair, count)
            done += count
            if self.every and done == next_frame:
                place += self.source.count
                next_frame += min(self.every, total - done)
                self.record(pair.now, place)
            self.team.keep_going(worker, work * count)
        if not self.every:
            self.transfer(&self.target, board, pair.now, False)

    cdef void transfer(self, const Stack *stack, Py_ssize_t board, uint8_t *sheets,
                       bint packing) noexcept nogil:
        cdef Stack part
        cdef uint8_t *firsts[8]
        cdef Py_ssize_t row, lane, width = self.width, stride = stack.col_stride
        for row in range(stack.rows):
            cells = row_at(stack, board, row)
            for lane in range(8):
                firsts[lane] = cells + min(lane * width, stack.cols - width) * stride
            if has_byte_rows(stack) and not packing:  # a frame of a short row has no time to spare
                self.source.rule.kernels.unpack(sheets + row * self.pitch, firsts, width, 0xFF)
            else:
                part, part.cols = stack[0], width
                transfer_rows(&part, firsts, 1, sheets + row * self.pitch, packing)

    cdef void advance(self, Pair *pair, int64_t generations) noexcept nogil:
        cdef const OrientedRule *rule = self.source.rule
        cdef Py_ssize_t row
        for row in range(self.source.rows):
            now, spare = pair.now + row * self.pitch, pair.spare + row * self.pitch
            for _ in range(generations):
                self.fill_margins(now, rule.col_edge)
                rule.kernels.step_sheet(spare, 0, now, 0, 1, self.width, 1, &rule.circuit)
                now, spare = spare, now
        if generations % 2:
            pair.now, pair.spare = pair.spare, pair.now

    cdef inline void fill_margins(self, uint8_t *sheet, fl_edge edge) noexcept nogil:
        """Each lane goes on into the next, and the first and last end at the row's edges."""
        cdef Py_ssize_t last = self.width - 1, repeat = self.repeat
        cdef uint8_t west = sheet[last] if edge == FL_WRAP else 0xFF * edge
        cdef uint8_t east = sheet[0] if edge == FL_WRAP else 0xFF * edge
        if self.is_cut:
            west = (west >> 7) | ((sheet[last] & 0x3F) << 1) | ((sheet[last - repeat] & 0x40) << 1)
            east = (east << 7) | ((sheet[0] & 0x7E) >> 1) | ((sheet[repeat] & 0x80) >> 1)
        (sheet - 1)[0], sheet[last + 1] = west, east

    cdef void record(self, uint8_t *sheets, Py_ssize_t place) noexcept nogil:
        cdef Py_ssize_t row, x
        cdef int64_t total = 0
        if not self.counts:
            self.transfer(&self.target, place, sheets, False)
            return
        for row in range(self.source.rows):
            sheet = sheets + row * self.pitch
            memset(sheet + self.width, 0, 8)  # the last word may run on into the margin
            for x in range(self.width // 8 + 1):
                total += fl_count_bits((<const uint64_t *>sheet)[x])
            for x in range(self.repeat):
                total -= sheet[x] >> 7
        self.counts[place] = total if self.is_cut else total // 8


cdef void lone_rows_task(void *job, Py_ssize_t board, Py_ssize_t worker) noexcept nogil:
    (<LoneRowsJob>job).run_board(board, worker)
