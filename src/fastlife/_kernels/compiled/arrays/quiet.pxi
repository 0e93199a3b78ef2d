"""A large board on which little changes, stepped only where it does.

The last two generations are kept as bit rows in the little order, with a margin of one cell. They
are cut into panels, each a vector wide and FL_PANEL_ROWS high. A new generation overwrites the one
from two before. If no cell that a panel can see differs from two generations ago, its next cells
are those that are already there, so it sleeps. Empty space, still lifes and blinkers all do.

Walls lie in the margins of both copies and are never written. Across a wrap, margins are copied
after each generation, and a panel wakes the one on the far side.

A long run keeps a snapshot, which it renews at ever longer intervals, as in Brent's method. When
the board equals the snapshot, the run leaps over the repeats.
"""

cdef enum:
    # A smaller board has too few panels to gain much, and its margins would pass 3 bits a cell.
    MIN_ROWS = 128
    MIN_COLUMNS = 512
    # Sampling costs about a generation and ten microseconds, which must be a hundredth of the run.
    MIN_GENERATIONS = 64
    MIN_WORK = 1 << 27
    ROWS_FOR_EACH_SAMPLE = 256
    MAX_STRIPS = 8  # in a sample
    SAMPLE_ROWS = 3 * FL_PANEL_ROWS  # cutting a strip out wakes its outer panels, so skip those
    # A panel takes this many times as long as its cells would on a sheet, on one thread.
    PANEL_COST = 3
    # Changing to sheets and back costs about this many generations of the whole board.
    CHANGE_COST = 16
    # The first snapshot is taken at this generation, and each later one at four times the last.
    FIRST_SNAPSHOT = 1024
    # Generations between comparisons. It is even, so that the same copy of the board is compared.
    COMPARING_SPACING = 8


cdef bint is_worth_watching(const Stack *stack, int64_t generations) noexcept:
    return (stack.count == 1 and not stack.rule.codes and stack.rows >= MIN_ROWS and
            stack.cols >= MIN_COLUMNS and generations >= MIN_GENERATIONS and
            <double>generations * stack.rows * stack.cols >= MIN_WORK)


cdef bint seems_quiet(const Stack *stack, Py_ssize_t workers) except -1:
    """Step a few strips from all over the board twice, and see how much of them sleeps."""
    cdef Py_ssize_t i, panel, awake = 0
    cdef Py_ssize_t count = min(<Py_ssize_t>MAX_STRIPS, 1 + stack.rows // ROWS_FOR_EACH_SAMPLE)
    cdef QuietBoard sample = QuietBoard()
    sample.prepare(stack, count * SAMPLE_ROWS)
    cdef Stack source = stack[0], target = sample.now
    source.rows = target.rows = SAMPLE_ROWS
    for i in range(count):
        source.cells = row_at(stack, 0, (stack.rows - SAMPLE_ROWS) * (2 * i + 1) // (2 * count))
        target.cells = row_at(&sample.now, 0, i * SAMPLE_ROWS)
        copy_board(&source, &target, 0)
    sample.begin()
    sample.step()
    sample.step()
    for i in range(count):
        for panel in range((3 * i + 1) * sample.across, (3 * i + 2) * sample.across):
            awake += (sample.awake[panel >> 5] >> (panel & 31)) & 1
    return awake * (PANEL_COST + 1) * workers <= count * sample.across


cdef inline void wake(uint32_t *panels, Py_ssize_t panel) noexcept nogil:
    panels[panel >> 5] |= <uint32_t>1 << (panel & 31)


cdef inline void wake_in_row(uint32_t *panels, Py_ssize_t middle, Py_ssize_t west, Py_ssize_t east,
                             uint64_t changed, int last_byte) noexcept nogil:
    """Wake a panel for any changed bytes, and those beside it for the first and the last."""
    if changed:
        wake(panels, middle)
        wake(panels, middle + west * <Py_ssize_t>(changed & 1))
        wake(panels, middle + east * <Py_ssize_t>(changed >> last_byte & 1))


@cython.final
cdef class QuietBoard:
    cdef Stack now, before  # the last two generations
    cdef Scratch cells, marks, masks, counts
    cdef Scratch snapshot  # of one of the copies in `cells`; None if every run is short
    cdef Py_ssize_t difference  # the offset at which the board last differed from the snapshot
    cdef Py_ssize_t down, across  # in panels
    cdef Py_ssize_t words  # in a set of panels
    cdef uint32_t *awake  # the panels that the next generation steps
    cdef uint32_t *woken  # those for the one after
    cdef uint16_t *counts_now  # the population of each panel, or NULL if that is not wanted
    cdef uint16_t *counts_before
    cdef int64_t population, population_before
    cdef Py_ssize_t awake_count
    cdef double excess  # the panels stepped lately, beyond what is worth while

    cdef int prepare(self, const Stack *like, Py_ssize_t rows) except -1:
        cdef Py_ssize_t vector = like.rule.kernels.vector_bytes, full_bytes
        self.down, self.across = divide_up(rows, FL_PANEL_ROWS), divide_up(like.cols, 8 * vector)
        cdef Py_ssize_t pitch = round_up(like.cols // 8 + 2, vector)
        self.cells = Scratch(2, (rows + 2) * pitch + 2 * FL_MAX_VECTOR)
        self.now = in_bit_rows(like, slot(self.cells, 0) + FL_MAX_VECTOR + pitch, pitch)
        self.before = in_bit_rows(like, slot(self.cells, 1) + FL_MAX_VECTOR + pitch, pitch)
        self.now.rows = self.before.rows = rows
        self.words = divide_up(self.down * self.across, 32)
        self.marks = Scratch(2, self.words * sizeof(uint32_t))
        self.awake, self.woken = <uint32_t *>slot(self.marks, 0), <uint32_t *>slot(self.marks, 1)
        # Which bits of a panel's row are cells: all of them, or fewer in the last panel.
        self.masks, full_bytes = Scratch(2, vector), like.cols // 8 - (self.across - 1) * vector
        memset(slot(self.masks, 0), 0xFF, vector)
        memset(slot(self.masks, 1), 0xFF, full_bytes)
        if like.cols & 7:
            slot(self.masks, 1)[full_bytes] = (1 << (like.cols & 7)) - 1
        return 0

    cdef void begin(self) noexcept nogil:
        """With no earlier generation to compare with, the first is its own, and all must step."""
        cdef Py_ssize_t panel, rows = self.now.rows, wall = self.now.rule.row_edge & 1
        memset(row_at(&self.now, 0, -1), 0xFF * wall, self.now.row_stride - 1)
        memset(row_at(&self.now, 0, rows), 0xFF * wall, self.now.row_stride - 1)
        self.wrap_sides(-1, rows + 1)
        self.wrap_ends()
        memcpy(slot(self.cells, 1), slot(self.cells, 0), self.cells.size)
        self.awake_count = self.down * self.across
        for panel in range(self.awake_count):
            wake(self.awake, panel)

    cdef int load(self, const Stack *source, bint is_counted, int64_t longest_run) except -1:
        cdef Py_ssize_t panel
        self.prepare(source, source.rows)
        if longest_run > 2 * FIRST_SNAPSHOT:
            self.snapshot = Scratch(1, self.cells.size)
        with nogil:
            copy_board(source, &self.now, 0)
            self.begin()
        if is_counted:
            self.counts = Scratch(2, self.awake_count * sizeof(uint16_t))
            self.counts_now = <uint16_t *>slot(self.counts, 0)
            self.counts_before = <uint16_t *>slot(self.counts, 1)
            for panel in range(self.awake_count):
                self.count(panel)
            memcpy(self.counts_before, self.counts_now, self.counts.size)
            self.population_before = self.population
        return 0

    cdef void wrap_sides(self, Py_ssize_t top, Py_ssize_t bottom) noexcept nogil:
        set_sides(row_at(&self.now, 0, top), bottom - top, self.now.row_stride, self.now.cols,
                  False, self.now.rule.col_edge)

    cdef void wrap_ends(self) noexcept nogil:
        cdef Py_ssize_t rows = self.now.rows, size = self.now.cols // 8 + 2
        if self.now.rule.row_edge == FL_WRAP:
            memcpy(row_at(&self.now, 0, -1) - 1, row_at(&self.now, 0, rows - 1) - 1, size)
            memcpy(row_at(&self.now, 0, rows) - 1, row_at(&self.now, 0, 0) - 1, size)

    cdef void count(self, Py_ssize_t panel) noexcept nogil:
        cdef Py_ssize_t top = panel // self.across * FL_PANEL_ROWS, x = panel % self.across
        self.population -= self.counts_now[panel]
        self.counts_now[panel] = self.now.rule.kernels.count_panel(
            row_at(&self.now, 0, top) + x * self.now.rule.kernels.vector_bytes, self.now.row_stride,
            min(<Py_ssize_t>FL_PANEL_ROWS, self.now.rows - top),
            slot(self.masks, x == self.across - 1))
        self.population += self.counts_now[panel]

    cdef void swap(self) noexcept nogil:
        self.now.cells, self.before.cells = self.before.cells, self.now.cells
        self.counts_now, self.counts_before = self.counts_before, self.counts_now
        self.population, self.population_before = self.population_before, self.population

    cdef void step(self) noexcept nogil:
        cdef Py_ssize_t word, panel, x, y, top, height, offset, north, south, west, east
        cdef Py_ssize_t across = self.across, vector = self.now.rule.kernels.vector_bytes
        cdef bint wraps_rows = self.now.rule.row_edge == FL_WRAP
        cdef bint wraps_columns = self.now.rule.col_edge == FL_WRAP
        # The steps from an edge's panel to the one beyond it. At a wall, a panel wakes itself.
        cdef Py_ssize_t to_far_row = wraps_rows * (self.down - 1) * across
        cdef Py_ssize_t to_far_column = wraps_columns * (across - 1)
        cdef int last_byte, last_byte_of_row = (self.now.cols - 1) // 8 % vector
        cdef uint32_t panels
        cdef fl_changes changes
        self.swap()
        self.awake_count = y = 0
        for word in range(self.words):
            panels, self.awake[word] = self.awake[word], 0
            while panels:
                panel, panels = 32 * word + fl_lowest_bit(panels), panels & (panels - 1)
                if panel >= (y + 1) * across:
                    y = <uint64_t>panel // <uint64_t>across
                x, top = panel - y * across, y * FL_PANEL_ROWS
                height = min(<Py_ssize_t>FL_PANEL_ROWS, self.now.rows - top)
                offset = top * self.now.row_stride + x * vector
                self.now.rule.kernels.step_panel(
                    self.now.cells + offset, self.before.cells + offset, self.now.row_stride,
                    height, slot(self.masks, x == across - 1), &self.now.rule.circuit, &changes)
                self.awake_count += 1
                if not changes.anywhere:
                    continue
                north = -across if y else to_far_row
                south = across if y < self.down - 1 else -to_far_row
                west, east = -1 if x else to_far_column, 1 if x < across - 1 else -to_far_column
                last_byte = vector - 1 if x < across - 1 else last_byte_of_row
                wake_in_row(self.woken, panel, west, east, changes.anywhere, last_byte)
                wake_in_row(self.woken, panel + north, west, east, changes.top, last_byte)
                wake_in_row(self.woken, panel + south, west, east, changes.bottom, last_byte)
                if wraps_columns and (x == 0 or x == across - 1):
                    self.wrap_sides(top, top + height)
                if self.counts_now:
                    self.count(panel)
        self.wrap_ends()
        self.awake, self.woken = self.woken, self.awake

    cdef bint equals_snapshot(self, const uint8_t *copy) noexcept nogil:
        """Start where the two last differed, since they nearly always still differ there."""
        for _ in range(self.snapshot.size // FL_MAX_VECTOR):
            if memcmp(copy + self.difference, self.snapshot.start + self.difference, FL_MAX_VECTOR):
                return False
            self.difference += FL_MAX_VECTOR
            if self.difference == self.snapshot.size:
                self.difference = 0
        return True

    cdef int64_t advance(self, int64_t generations, Team team) noexcept nogil:
        """Return the generations done, which fall short on Ctrl-C, or if the board turns busy."""
        cdef int64_t done = 0, panel_cells = 8 * FL_PANEL_ROWS * self.now.rule.kernels.vector_bytes
        cdef int64_t snapshot_at = 0
        cdef double even_share = <double>self.down * self.across / (PANEL_COST * team.size)
        cdef const uint8_t *copy = slot(self.cells, self.now.cells > self.before.cells)
        while done < generations:
            if not self.awake_count:  # the last two generations now take turns for ever
                if (generations - done) % 2:
                    self.swap()
                break
            if (self.excess > even_share * CHANGE_COST * team.size or
                    not team.keep_going(0, self.awake_count * panel_cells + 32 * self.words)):
                return done
            self.step()
            done += 1
            self.excess = max(0.0, self.excess + self.awake_count - even_share)
            if done % COMPARING_SPACING or self.snapshot is None:
                continue
            if snapshot_at and self.equals_snapshot(copy):
                done = generations - (generations - done) % (done - snapshot_at)
            elif done == FIRST_SNAPSHOT or done // 4 == snapshot_at:
                snapshot_at = done
                memcpy(self.snapshot.start, copy, self.snapshot.size)
        return generations
