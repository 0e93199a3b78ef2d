"""Many generations: pack boards into sheets, run them, and unpack them."""

cdef enum:
    TASK_BYTES = 64 * 1024  # of a banded sheet: about 20 us of packing or counting
    # Narrow rows are packed many at a time into a flat buffer, where they fill whole vectors, and
    # are copied between that and the sheet. For wider rows, the copy costs more than it saves.
    NARROW_COLS = 512
    FLAT_BYTES = 4096


cdef struct Group:
    const Py_ssize_t *boards  # indices into a stack: those that share one sheet
    Py_ssize_t count
    Py_ssize_t worker


cdef struct Pass:
    const Shape *shape
    const Stack *stack
    Py_ssize_t board
    uint8_t *cells
    bint packing
    Py_ssize_t task_rows


cdef void band_task(void *context, Py_ssize_t task, Py_ssize_t _worker) noexcept nogil:
    cdef Pass *job = <Pass *>context
    cdef const Stack *stack = job.stack
    cdef uint8_t *firsts[8]
    cdef uint8_t flat[FLAT_BYTES]
    cdef Py_ssize_t lane, row, count, cols = stack.cols, pitch = job.shape.pitch
    cdef Py_ssize_t y = task * job.task_rows, stop = min(y + job.task_rows, job.shape.height)
    cdef Py_ssize_t rows_at_once = FLAT_BYTES // cols if cols <= NARROW_COLS else 1
    while y < stop:
        count = min(rows_at_once, stop - y)
        for lane in range(8):
            row, firsts[lane] = lane * job.shape.height + y, NULL
            if row < stack.rows:
                firsts[lane], count = row_at(stack, job.board, row), min(count, stack.rows - row)
        cells = job.cells + y * pitch
        if count == 1:
            transfer_rows(stack, firsts, 1, cells, job.packing)
        elif job.packing:
            transfer_rows(stack, firsts, count, flat, True)
            stack.rule.kernels.copy_columns(cells, pitch, flat, cols, count, cols)
        else:
            stack.rule.kernels.copy_columns(flat, cols, cells, pitch, count, cols)
            transfer_rows(stack, firsts, count, flat, False)
        y += count


cdef void transfer_boards(const Stack *stack, const Group *group, uint8_t *flat,
                          bint packing) noexcept nogil:
    """Pack or unpack boards eight at a time. Each eight make a run of bytes, one for each cell."""
    cdef uint8_t *firsts[8]
    cdef Py_ssize_t byte, lane, board
    for byte in range(divide_up(group.count, 8)):
        for lane in range(8):
            board = 8 * byte + lane
            firsts[lane] = row_at(stack, group.boards[board], 0) if board < group.count else NULL
        transfer_rows(stack, firsts, stack.rows, flat, packing)
        flat += stack.rows * stack.cols


cdef void transfer_stacked(const Shape *shape, const Stack *stack, const Group *group,
                           uint8_t *cells, Pair flat, bint packing) noexcept nogil:
    """Pack or unpack a stacked sheet, by transposing the runs of `transfer_boards`."""
    cdef const fl_kernels *kernels = stack.rule.kernels
    cdef Py_ssize_t runs = shape.element
    if packing:
        transfer_boards(stack, group, flat.now, True)
    else:
        kernels.copy_columns(flat.now, shape.width, cells, shape.pitch, shape.height, shape.width)
    while runs > 1:
        kernels.riffle(flat.spare, flat.now, shape.height * shape.width // 2, not packing)
        flat.now, flat.spare = flat.spare, flat.now
        runs //= 2
    if packing:
        kernels.copy_columns(cells, shape.pitch, flat.now, shape.width, shape.height, shape.width)
    else:
        transfer_boards(stack, group, flat.now, False)


cdef void group_task(void *run, Py_ssize_t index, Py_ssize_t worker) noexcept nogil:
    (<SheetJob>run).start_group(index, worker)


cdef class SheetJob:
    """Calls `run_group` for the boards of each sheet. Threads take sheets, or share a large one."""

    cdef Boards source
    cdef Sheet sheet
    cdef Team team
    cdef Scratch buffers
    cdef Py_ssize_t buffers_each
    cdef const Py_ssize_t *order

    cdef int start(self, Boards source, Team team, Py_ssize_t buffers, int64_t every) except -1:
        self.source, self.team = source, team
        self.sheet = Sheet(source, team, every)
        cdef Py_ssize_t index, groups = divide_up(source.stack.count, self.sheet.shape.boards)
        cdef bint shared = (self.sheet.patch_count > 1 and groups < 4 * team.size and
                            groups % team.size)
        self.buffers_each = buffers if self.sheet.shape.banded else buffers + 2  # to transpose in
        self.buffers = Scratch(self.buffers_each * (1 if shared else min(groups, team.size)),
                               self.sheet.shape.size)
        with nogil:
            if shared:
                for index in range(groups):
                    self.start_group(index, 0)
            else:
                team.share(group_task, <void *>self, groups, 0)
        return 0

    cdef void start_group(self, Py_ssize_t index, Py_ssize_t worker) noexcept nogil:
        cdef Py_ssize_t boards[MAX_LANES]
        cdef Py_ssize_t i, first = index * self.sheet.shape.boards
        cdef Group group = Group(
            &boards[0], min(self.sheet.shape.boards, self.source.stack.count - first), worker)
        if self.team.keep_going(worker, 8 * self.sheet.shape.size):
            for i in range(group.count):
                boards[i] = self.order[first + i] if self.order else first + i
            if self.sheet.rule.codes:
                self.sheet.choose_rules(group.boards, group.count, worker)
            self.run_group(&group)

    cdef void run_group(self, const Group *group) noexcept nogil:
        """Subclasses do their work here."""

    cdef uint8_t *buffer(self, const Group *group, Py_ssize_t index) noexcept nogil:
        return slot(self.buffers, group.worker * self.buffers_each + index)

    cdef void load(self, const Group *group, uint8_t *buffer) noexcept nogil:
        self.transfer(group, &self.source.stack, buffer, True)
        self.sheet.fill_margins(buffer, True)

    cdef void transfer(self, const Group *group, const Stack *stack, uint8_t *buffer,
                       bint packing) noexcept nogil:
        cdef const Shape *shape = &self.sheet.shape
        cdef Pass job = Pass(shape, stack, group.boards[0], buffer + shape.origin, packing,
                             divide_up(TASK_BYTES, shape.width))
        if shape.banded:
            self.team.share(band_task, &job, divide_up(shape.height, job.task_rows), group.worker)
        else:
            transfer_stacked(shape, stack, group, job.cells,
                             Pair(self.buffer(group, self.buffers_each - 2),
                                  self.buffer(group, self.buffers_each - 1)), packing)


cdef class AdvanceJob(SheetJob):
    cdef Boards target
    cdef Counts generations

    cdef void run_group(self, const Group *group) noexcept nogil:
        cdef int64_t generations[MAX_LANES]
        cdef Pair pair = Pair(self.buffer(group, 0), self.buffer(group, 1))
        cdef Py_ssize_t i
        for i in range(group.count):
            generations[i] = count_of(self.generations, group.boards[i])
        self.load(group, pair.now)
        if generations[0] == generations[group.count - 1]:  # they are sorted
            self.sheet.advance(&pair, generations[0], group.worker)
        else:
            self.sheet.advance_each(&pair, self.buffer(group, 2), generations, group.count,
                                    group.worker)
            pair.now = self.buffer(group, 2)
        self.transfer(group, &self.target.stack, pair.now, False)


cdef int advance_on_sheets(Boards source, Boards target, Counts generations, Team team) except -1:
    cdef AdvanceJob run = AdvanceJob()
    cdef const Py_ssize_t[::1] order
    cdef Py_ssize_t buffers = 2
    run.target, run.generations = target, generations
    if generations.each and not shape_for(&source.stack, team.size, generations.most).banded:
        # Sorted, a sheet's boards end together.
        order = np.argsort(<int64_t[:source.stack.count]><int64_t *>generations.each, kind="stable")
        run.order = &order[0]
        buffers = 3
    return run.start(source, team, buffers, generations.most)
