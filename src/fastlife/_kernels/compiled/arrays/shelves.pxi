"""Stepping narrow boards side by side, so that they fill the vectors of a counting rule.

A shelf is one wide board in scratch. Each small board has a gap before it, as wide as the mask
reaches, and on a torus another after it:

    | gap | board 0 | gap | board 1 | gap | board 2 |

Before each generation the gaps are set to what lies beyond the boards, which is the wall or the
board's other side. The rule then steps the whole shelf, and what it leaves in the gaps is ignored.

If a rule looks only along a row, the rows of one board can take those places instead. That board is
*folded*: its first few rows make the first row of the shelf, and so on.
"""

cdef enum:
    SHELF_COLS = 1024  # as on a large board, the ends of such a row cost little
    LOW_SHELF_CELLS = 8192  # a shelf of few rows is wider, or starting a generation would cost much
    SHELF_CELLS = 1 << 17  # it stays in L2 however tall its boards are
    FOLDED_CELLS = 1 << 22  # a larger board is not worth its copy, and may be shared among threads
    # A shelf pays if a board's rows are shorter than this. 3x3 squares and masks of one row are so
    # quick that the copying takes much of the gain, and a generation repays only a few columns.
    SHELVED_COLS = 160
    COLS_FOR_A_GENERATION = 28
    MIN_PLACES = 4
    MIN_SHELVED_ROWS = 64  # in all the boards and generations, to repay setting up


cdef struct Shelving:
    Py_ssize_t boards  # on each shelf, or 0 if they are to be stepped where they lie
    Py_ssize_t fold  # the places that a board takes; unless that is 1, it has a shelf to itself
    Py_ssize_t spacing  # from one place to the next


cdef inline Py_ssize_t evened(Py_ssize_t count, Py_ssize_t most) noexcept:
    """Return the size of the fewest even parts, so that the last is not nearly bare."""
    return divide_up(count, divide_up(count, most))


cdef Shelving shelving_for(CountingRule rule, const Stack *boards, int64_t generations,
                           Py_ssize_t workers) noexcept:
    cdef const fl_plan *plan = &rule.plan
    cdef Py_ssize_t spacing = boards.cols + plan.across * (2 if plan.sides == FL_WRAP else 1)
    cdef bint is_quick = plan.method == FL_SQUARE or not plan.down
    if rule.has_unlike_walls or plan.sides == FL_WRAP and plan.across > boards.cols:
        return Shelving(0, 1, 0)  # a gap holds one kind of wall, or one copy of a board at most
    if (boards.cols >= SHELVED_COLS or
            is_quick and boards.cols // COLS_FOR_A_GENERATION > generations or
            <double>boards.count * boards.rows * generations < MIN_SHELVED_ROWS):
        return Shelving(0, 1, 0)
    cdef Py_ssize_t cols = max(<Py_ssize_t>SHELF_COLS, LOW_SHELF_CELLS // boards.rows)
    cdef Py_ssize_t places = min(cols // spacing, SHELF_CELLS // (boards.rows * spacing),
                                 divide_up(boards.count, workers), <Py_ssize_t>MAX_SHELVED_BOARDS)
    cdef Py_ssize_t fold = min(boards.rows, 2 * SHELF_COLS // spacing)
    if (not (plan.down or plan.further_outcomes) and fold >= MIN_PLACES > places and
            boards.rows * spacing <= FOLDED_CELLS):
        return Shelving(1, evened(boards.rows, fold), spacing)
    return Shelving(evened(boards.count, places) if places >= MIN_PLACES else 0, 1, spacing)


@cython.final
cdef class ShelfJob:
    cdef CountingRule rule
    cdef const RowKernel *kernel  # for the boards themselves
    cdef Counts generations
    cdef Team team
    cdef Py_ssize_t boards_each, fold, spacing, pitch
    cdef Scratch gaps  # as `fill_gaps` takes them
    cdef Scratch shelves, walks  # one of each for each thread

    cdef int run(self, CountingRule rule, const RowKernel *kernel, Counts generations,
                 Shelving shelving, Team team) except -1:
        cdef const Stack *boards = kernel.boards
        cdef Py_ssize_t place, places = shelving.boards * shelving.fold, across = rule.plan.across
        cdef uint8_t *gap
        cdef Walk walk
        self.rule, self.kernel, self.generations, self.team = rule, kernel, generations, team
        self.boards_each, self.fold, self.spacing = shelving.boards, shelving.fold, shelving.spacing
        self.pitch = round_up(places * self.spacing, FL_MAX_VECTOR) + FL_MAX_VECTOR
        self.gaps = Scratch(2, self.pitch)
        for place in range(places):
            gap = self.gaps.start + place * self.spacing
            memset(gap, 0xFF, across)
            if rule.plan.sides == FL_WRAP:
                memset(gap + self.pitch + across + boards.cols, 0xFF, across)
        # `fill_gaps` reads a board's width beyond each end, so there is a spare row there.
        cdef Py_ssize_t shelves = divide_up(boards.count, self.boards_each)
        self.shelves = Scratch(team.size, (divide_up(boards.rows, self.fold) + 2) * self.pitch)
        cdef Stack shelf = self.shelf_for(0)
        rule.lay_out(&walk, &shelf, NULL)
        self.walks = Scratch(team.size, walk.size)
        with nogil:
            team.share(shelf_task, <void *>self, shelves, 0)
        return 0

    cdef inline Stack shelf_for(self, Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t rows = divide_up(self.kernel.boards.rows, self.fold)
        cdef Py_ssize_t cols = self.boards_each * self.fold * self.spacing
        return Stack(slot(self.shelves, worker) + self.pitch, 1, rows, cols, 0, self.pitch, 1,
                     byte_format, NULL, NULL)

    cdef void move(self, const Stack *shelf, Py_ssize_t index, Py_ssize_t board, Py_ssize_t count,
                   bint onto_shelf) noexcept nogil:
        """Copy some boards that lie next to each other onto the shelf, or else off it."""
        cdef const Stack *boards = self.kernel.boards
        cdef uint8_t *place = shelf.cells + self.rule.plan.across + index * self.spacing
        cdef uint8_t *cells = row_at(boards, board, 0)
        cdef Py_ssize_t i, fold = self.fold, stride = boards.row_stride
        if fold > 1:
            for i in range(shelf.rows):
                self.copy(place + i * self.pitch, self.spacing, cells + i * fold * stride, stride,
                          min(fold, boards.rows - i * fold), onto_shelf)
        elif count > boards.rows and not boards.chosen:  # the fewer calls, the better
            for i in range(boards.rows):
                self.copy(place + i * self.pitch, self.spacing, cells + i * stride,
                          boards.board_stride, count, onto_shelf)
        else:
            for i in range(count):
                self.copy(place + i * self.spacing, self.pitch, row_at(boards, board + i, 0),
                          stride, boards.rows, onto_shelf)

    cdef void copy(self, uint8_t *place, Py_ssize_t pitch, uint8_t *cells, Py_ssize_t stride,
                   Py_ssize_t rows, bint onto_shelf) noexcept nogil:
        cdef Stack part = self.kernel.boards[0]
        cdef Py_ssize_t row
        part.cells, part.row_stride, part.chosen = cells, stride, NULL
        if not has_byte_rows(&part):
            for row in range(rows):
                if onto_shelf:
                    self.rule.states_of_row(&part, 0, row, place + row * pitch)
                else:
                    self.rule.write_row(&part, 0, row, place + row * pitch)
        elif onto_shelf:
            self.rule.kernels.copy_columns(place, pitch, cells, stride, rows, part.cols)
        else:
            self.rule.kernels.copy_columns(cells, stride, place, pitch, rows, part.cols)

    cdef void step_shelf(self, Py_ssize_t first, Py_ssize_t worker) noexcept nogil:
        cdef const RowKernel *kernel = self.kernel
        cdef const CounterCall *call = <CounterCall *>kernel.settings
        cdef Py_ssize_t i, cols = kernel.boards.cols
        cdef Py_ssize_t count = min(self.boards_each, kernel.boards.count - first)
        cdef Stack shelf = self.shelf_for(worker)
        cdef Slab slab = Slab(0, 0, shelf.rows, 0, slot(self.walks, worker))
        cdef fl_chance chance = fl_chance(NULL, call.numbers, first, count, cols,
                                          self.rule.plan.across, self.spacing)
        cdef int64_t done = 0, most = 0
        if self.team.stopped:
            return
        self.move(&shelf, 0, first, count, True)
        for i in range(count if self.generations.each else 1):
            most = max(most, count_of(self.generations, first + i))
        while done < most and self.team.keep_going(worker, count * kernel.work):
            if call.keys:
                chance.key = call.keys + 2 * done
            self.rule.kernels.fill_gaps(shelf.cells, self.pitch, shelf.rows, shelf.cols,
                                        self.gaps.start, cols, self.rule.plan.sides)
            self.rule.save_edges(&shelf, &slab)
            self.rule.step_slab(&shelf, &slab, &chance)
            done += 1
            if kernel.record and done % call.every == 0:
                self.move(&shelf, 0, first, count, False)
                for i in range(count):
                    kernel.record(kernel, first + i, done - 1)
            for i in range(count if self.generations.each else 0):
                if self.generations.each[first + i] == done:
                    self.move(&shelf, i, first + i, 1, False)
        if not self.generations.each:
            self.move(&shelf, 0, first, count, False)
            return
        for i in range(count if 0 < done < most else 0):  # after Ctrl-C
            if self.generations.each[first + i] > done:
                self.move(&shelf, i, first + i, 1, False)


cdef void shelf_task(void *job, Py_ssize_t shelf, Py_ssize_t worker) noexcept nogil:
    (<ShelfJob>job).step_shelf(shelf * (<ShelfJob>job).boards_each, worker)
