"""Exact cycles of packed boards, with four sheets and no history.

This is Brent's method, on every lane at once. Each generation is compared with a snapshot, which is
renewed after a window that grows, so the first match gives the period. The start then lies after
the snapshot before, provided that its window was long enough to have seen this period. Two copies
set off from there a period apart, and meet at the start.
"""

cdef enum:
    FIRST_WINDOW = 16  # longer than most periods, and short beside most lifetimes
    WINDOW_SHARE = 4  # windows of a quarter of the time so far overshoot less than doubling does


cdef struct Search:
    int64_t start[MAX_LANES]  # the generation in `base`, until the start is known
    int64_t period[MAX_LANES]  # 0 until known
    uint8_t pending[FL_MAX_VECTOR]
    Py_ssize_t pending_count
    Py_ssize_t matched[MAX_LANES]
    Pair pair
    uint8_t *snapshot
    uint8_t *base


cdef class CycleSearch(SheetJob):
    cdef int64_t limit
    cdef int64_t[::1] starts, periods

    cdef void run_group(self, const Group *group) noexcept nogil:
        cdef Search search
        cdef Py_ssize_t i
        memset(&search, 0, sizeof(search))
        search.pair = Pair(self.buffer(group, 0), self.buffer(group, 1))
        search.snapshot, search.base = self.buffer(group, 2), self.buffer(group, 3)
        self.find_periods(group, &search)
        self.find_starts(group, &search)
        for i in range(group.count):
            if 0 < search.period[i] <= self.limit - search.start[i]:
                self.starts[group.boards[i]] = search.start[i]
                self.periods[group.boards[i]] = search.period[i]

    cdef Py_ssize_t match(self, Search *search, const uint8_t *one,
                          const uint8_t *other) noexcept nogil:
        """Move the pending boards that are equal in two sheets to `matched`, and count them."""
        cdef uint8_t equal[FL_MAX_VECTOR]
        cdef Py_ssize_t byte, bit, count = 0
        cdef uint8_t found
        if not self.sheet.compare(one, other, search.pending, equal):
            return 0
        for byte in range(self.sheet.shape.element):
            found = search.pending[byte] & equal[byte]
            if found:
                search.pending[byte] ^= found
                for bit in range(8):
                    if (found >> bit) & 1:
                        search.matched[count] = 8 * byte + bit
                        count += 1
        search.pending_count -= count
        return count

    cdef void find_periods(self, const Group *group, Search *search) noexcept nogil:
        cdef uint8_t from_zero[FL_MAX_VECTOR]
        cdef int64_t period, window, taken = 0, last_window = 0
        cdef Py_ssize_t i, board
        memset(from_zero, 0, FL_MAX_VECTOR)
        for i in range(group.count):
            add_board(search.pending, i)
        search.pending_count = group.count
        self.load(group, search.pair.now)
        while True:
            memcpy(search.snapshot, search.pair.now, self.sheet.shape.size)
            # Any cycle that counts has begun by the limit, so the last snapshot is taken there.
            window = min(max(<int64_t>FIRST_WINDOW, taken // WINDOW_SHARE), self.limit - taken)
            period = 0
            while (search.pending_count and period < (window or self.limit) and
                   self.sheet.advance(&search.pair, 1, group.worker)):
                period += 1
                for i in range(self.match(search, search.pair.now, search.snapshot)):
                    board = search.matched[i]
                    search.period[board] = period
                    if period <= last_window:
                        search.start[board] = taken - last_window
                    else:
                        add_board(from_zero, board)
            if not window or not search.pending_count or self.team.stopped:
                break
            self.sheet.copy_boards(search.base, search.snapshot, search.pending)
            taken, last_window = taken + window, window
        self.load(group, search.pair.now)
        self.sheet.copy_boards(search.base, search.pair.now, from_zero)

    cdef void find_starts(self, const Group *group, Search *search) noexcept nogil:
        cdef Py_ssize_t i
        cdef int64_t elapsed = 0
        memset(search.pending, 0, FL_MAX_VECTOR)
        search.pending_count = 0
        for i in range(group.count):
            if search.period[i]:
                add_board(search.pending, i)
                search.pending_count += 1
        memcpy(search.pair.now, search.base, self.sheet.shape.size)
        self.sheet.advance_each(&search.pair, search.snapshot, search.period, group.count,
                                group.worker)
        cdef Pair ahead = Pair(search.snapshot, search.pair.now)
        cdef Pair behind = Pair(search.base, search.pair.spare)
        while True:
            for i in range(self.match(search, ahead.now, behind.now)):
                search.start[search.matched[i]] += elapsed
            if not (search.pending_count and self.sheet.advance(&ahead, 1, group.worker) and
                    self.sheet.advance(&behind, 1, group.worker)):
                return
            elapsed += 1


def find_cycles(CompiledRule compiled, boards, int64_t limit, Py_ssize_t workers):
    cdef CycleSearch run = CycleSearch()
    cdef Boards source = Boards(boards)
    starts, periods = np.full((2, len(boards)), -1, np.int64)
    run.limit, run.starts, run.periods = limit, starts, periods
    face_memory(&source.stack, NULL, compiled)
    with Team(workers) as team:
        run.start(source, team, 4, 1)
    return starts, periods


cdef class PeriodSearch(SheetJob):
    cdef int64_t limit, period

    cdef void run_group(self, const Group *group) noexcept nogil:
        cdef Pair pair = Pair(self.buffer(group, 0), self.buffer(group, 1))
        cdef int64_t done = 0
        self.load(group, pair.now)
        memcpy(self.buffer(group, 2), pair.now, self.sheet.shape.size)
        while done < self.limit and self.sheet.advance(&pair, 1, group.worker):
            done += 1
            if self.sheet.is_same(pair.now, self.buffer(group, 2)):
                self.period = done
                return


def find_period(CompiledRule compiled, board, int64_t limit, Py_ssize_t workers):
    cdef PeriodSearch run = PeriodSearch()
    cdef Boards source = Boards(board)
    run.limit = limit
    face_memory(&source.stack, NULL, compiled)
    with Team(workers) as team:
        run.start(source, team, 3, 1)
    return run.period
