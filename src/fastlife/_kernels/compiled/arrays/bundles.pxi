"""Stepping narrow boards together, so that they fill the vectors of a counting rule.

A bundle is one wide board in scratch that interleaves some small ones. Each of those has a *lane*:
one byte in every so many. Their number is a power of two. With four, a row of the bundle starts

    | A0 B0 C0 D0 | A1 B1 C1 D1 | A2 B2 C2 D2 |

A cell's neighbours are then `lanes` bytes apart, and the ends of the row are the edges of all its
boards. So the rule steps a bundle as it does any board, with its mask stretched across.

If a rule looks only along a row, the rows of one board can take the lanes instead. That board is
*folded*: its first few rows take the first lane, and so on.

Going in or out is a transposition. Unless the boards suit that as they lie, a few rows of each lane
at a time are *staged*: copied to scratch as plain bytes.
"""

cdef enum:
    TRANSPOSED_BYTES = 12288  # so many are staged at a time, so that they stay in L1
    CLASHING_STRIDE = 512  # boards a multiple of this apart share too few sets of the cache


cdef struct Bundling:
    Py_ssize_t lanes  # in each bundle but the last, or 0 if the boards are best left where they lie
    bint is_folded


cdef inline Py_ssize_t boards_in_each(Bundling bundling) noexcept nogil:
    return 1 if bundling.is_folded else bundling.lanes


cdef Stack bundle_of(const Stack *boards, Bundling bundling, Py_ssize_t count) noexcept nogil:
    """Return the shape for `count` of the boards. The last bundle may need fewer lanes."""
    cdef Py_ssize_t lanes = bundling.lanes
    while not bundling.is_folded and lanes >= 2 * max(count, 2):
        lanes //= 2
    cdef Py_ssize_t rows = divide_up(boards.rows, lanes) if bundling.is_folded else boards.rows
    cdef Py_ssize_t cols = lanes * boards.cols
    return Stack(NULL, 1, rows, cols, 0, cols, 1, byte_format, NULL, NULL, lanes)


cdef struct Load:  # the boards of one bundle
    Py_ssize_t first, count
    int64_t least, most  # only those that are to run so many generations are moved
    uint8_t *staged


@cython.final
cdef class BundleJob:
    cdef CountingRule rule
    cdef const RowKernel *kernel  # for the boards themselves
    cdef Counts generations
    cdef Team team
    cdef Bundling bundling
    cdef bint needs_no_staging
    cdef Py_ssize_t staged_rows, staged_pitch
    cdef Py_ssize_t margin  # at each end of a bundle, where the loops run on
    cdef Scratch bundles, walks, staged  # one of each for each thread

    cdef int run(self, CountingRule rule, const RowKernel *kernel, Counts generations,
                 Bundling bundling, Team team) except -1:
        cdef const Stack *boards = kernel.boards
        cdef Py_ssize_t each = boards_in_each(bundling)
        cdef Stack full = bundle_of(boards, bundling, each)
        cdef Stack last = bundle_of(boards, bundling, (boards.count - 1) % each + 1)
        cdef Walk full_walk, last_walk
        self.rule, self.kernel, self.generations, self.team = rule, kernel, generations, team
        self.bundling, self.margin = bundling, (full.lanes + 1) * FL_MAX_VECTOR
        self.bundles = Scratch(team.size, full.rows * full.cols + 2 * self.margin)
        self.needs_no_staging = (is_contiguous(boards) and boards.board_stride % CLASHING_STRIDE and
                                 not (bundling.is_folded or generations.each))
        # Rows in fours usually fill their last vector, and an odd number of vectors never clashes.
        self.staged_rows = min(full.rows, round_up(divide_up(TRANSPOSED_BYTES, full.cols), 4))
        self.staged_pitch = round_up(self.staged_rows * boards.cols, FL_MAX_VECTOR) | FL_MAX_VECTOR
        self.staged = Scratch(team.size, full.lanes * self.staged_pitch)
        rule.lay_out(&full_walk, &full, NULL)
        rule.lay_out(&last_walk, &last, NULL)
        self.walks = Scratch(team.size, max(full_walk.size, last_walk.size))
        with nogil:
            team.share(bundle_task, <void *>self, divide_up(boards.count, each), 0)
        return 0

    cdef void move(self, const Stack *bundle, const Load *load, bint inwards) noexcept nogil:
        """Copy some boards into their bundle, or out of it."""
        cdef const Stack *boards = self.kernel.boards
        cdef const fl_kernels *kernels = self.rule.kernels
        cdef Py_ssize_t rows, top = 0, size = boards.rows * boards.cols
        cdef Py_ssize_t least = fl_least_interleaved(bundle.lanes)
        if self.needs_no_staging and load.count == bundle.lanes and size >= least:
            kernels.interleave(bundle.cells, row_at(boards, load.first, 0), boards.board_stride,
                               bundle.lanes, size, inwards)
            return
        while top < bundle.rows:
            rows = min(self.staged_rows, bundle.rows - top)
            if inwards:
                self.stage(bundle, load, top, rows, inwards)
            kernels.interleave(row_at(bundle, 0, top), load.staged, self.staged_pitch, bundle.lanes,
                               round_up(rows * boards.cols, least), inwards)
            if not inwards:
                self.stage(bundle, load, top, rows, inwards)
            top += rows

    cdef void stage(self, const Stack *bundle, const Load *load, Py_ssize_t top, Py_ssize_t rows,
                    bint inwards) noexcept nogil:
        """Copy some rows of each lane from the boards, or back."""
        cdef const Stack *boards = self.kernel.boards
        cdef bint is_folded = self.bundling.is_folded
        cdef bint rows_adjoin = boards.row_stride == boards.cols * boards.col_stride
        cdef Py_ssize_t lane, board, row
        cdef Stack part = boards[0]
        part.chosen = NULL
        if rows_adjoin and not (is_folded or boards.chosen or self.generations.each):
            part.cells, part.row_stride = row_at(boards, load.first, top), boards.board_stride
            part.rows, part.cols = load.count, rows * boards.cols  # so one call takes every lane
            self.copy(load.staged, self.staged_pitch, &part, inwards)
            return
        for lane in range(bundle.lanes if is_folded else load.count):
            board = load.first if is_folded else load.first + lane
            row = top + lane * bundle.rows if is_folded else top
            if row < boards.rows and load.least <= count_of(self.generations, board) <= load.most:
                part.cells, part.rows = row_at(boards, board, row), min(rows, boards.rows - row)
                if rows_adjoin:
                    part.rows, part.cols = 1, part.rows * boards.cols
                self.copy(load.staged + lane * self.staged_pitch, boards.cols, &part, inwards)

    cdef void copy(self, uint8_t *staged, Py_ssize_t pitch, const Stack *part,
                   bint inwards) noexcept nogil:
        cdef const fl_kernels *kernels = self.rule.kernels
        cdef Py_ssize_t row
        if not has_byte_rows(part):
            for row in range(part.rows):
                if inwards:
                    self.rule.states_of_row(part, 0, row, staged + row * pitch)
                else:
                    self.rule.write_row(part, 0, row, staged + row * pitch)
        elif inwards:
            kernels.copy_columns(staged, pitch, part.cells, part.row_stride, part.rows, part.cols)
        else:
            kernels.copy_columns(part.cells, part.row_stride, staged, pitch, part.rows, part.cols)

    cdef void step_bundle(self, Py_ssize_t index, Py_ssize_t worker) noexcept nogil:
        cdef const RowKernel *kernel = self.kernel
        cdef const CounterCall *call = <CounterCall *>kernel.settings
        cdef Py_ssize_t i, first = index * boards_in_each(self.bundling)
        cdef Py_ssize_t count = min(boards_in_each(self.bundling), kernel.boards.count - first)
        cdef Load whole = Load(first, count, 0, INT64_MAX, slot(self.staged, worker))
        cdef Load ending = whole
        cdef Stack bundle = bundle_of(kernel.boards, self.bundling, count)
        cdef Slab slab = Slab(0, 0, bundle.rows, 0, slot(self.walks, worker))
        cdef fl_chance chance = fl_chance(NULL, call.numbers, first, count, kernel.boards.cols)
        cdef int64_t done = 0, next_end = self.next_end(&whole, 0)
        if self.team.stopped:
            return
        bundle.cells = slot(self.bundles, worker) + self.margin
        self.move(&bundle, &whole, True)
        while next_end and self.team.keep_going(worker, count * kernel.work):
            if call.keys:
                chance.key = call.keys + 2 * done
            self.rule.step_slab(&bundle, &slab, &chance)
            done += 1
            if kernel.record and done % call.every == 0:
                self.move(&bundle, &whole, False)
                for i in range(count):
                    kernel.record(kernel, first + i, done - 1)
            if done == next_end:
                ending.least = ending.most = done
                self.move(&bundle, &ending, False)
                next_end = self.next_end(&whole, done)
        if next_end and done:  # after Ctrl-C
            ending.least, ending.most = next_end, INT64_MAX
            self.move(&bundle, &ending, False)

    cdef int64_t next_end(self, const Load *load, int64_t done) noexcept nogil:
        """Return the first generation after `done` at which one of the boards ends, or else 0."""
        cdef Py_ssize_t board
        cdef int64_t end, soonest = 0
        for board in range(load.first, load.first + (load.count if self.generations.each else 1)):
            end = count_of(self.generations, board)
            if end > done and not 0 < soonest < end:
                soonest = end
        return soonest


cdef void bundle_task(void *job, Py_ssize_t index, Py_ssize_t worker) noexcept nogil:
    (<BundleJob>job).step_bundle(index, worker)
