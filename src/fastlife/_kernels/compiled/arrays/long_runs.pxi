"""Long runs, which move a large board between sheets and quiet.pxi, and may keep frames of it.

A run goes in legs. Before each, the board is sampled. If it seems quiet, quiet.pxi steps it until
it turns busy or the run ends. Then sheets step it for a leg. Between legs the board lies in
`between`, which is the caller's result if there is one, and otherwise bit rows of our own.

Stacks and small boards are not worth sampling, and run on sheets in a single leg.
"""

cdef enum:
    # The generations that a busy board runs before it is sampled again. Each such leg is twice the
    # last, so unpacking and packing between them cost a hundredth at most.
    FIRST_LEG = 1024


cdef class LongRun(SheetJob):
    """Subclasses keep a frame at each multiple of `every`. This class keeps none."""

    cdef int64_t every
    cdef int64_t least, most  # generations; those beyond `least` are run only while it is quiet
    cdef int64_t done, leg_end  # the generations at which the sheets start and end
    cdef Boards between
    cdef bint counts_population
    cdef int64_t frame_work  # to record a quiet frame, in cell updates

    cdef int run(self, Boards source, Team team) except -1:
        cdef int64_t leg = FIRST_LEG
        if not is_worth_watching(&source.stack, self.least):
            self.leg_end = self.least
            return self.start(source, team, 2, self.every)
        while self.done < self.least and not team.stopped:
            if seems_quiet(&source.stack, team.size):
                self.run_quietly(source, team)
                source = self.between
                if self.done >= self.least or team.stopped:
                    break
            if (self.least - self.done) // 2 < leg:  # no whole leg would be left after this one
                self.leg_end = self.least
            else:
                self.leg_end = self.done + leg
                self.make_room_between(source)
            self.start(source, team, 2, self.every)
            self.buffers = None  # so that they are not held beside those of quiet.pxi
            source, self.done, leg = self.between, self.leg_end, 2 * leg
        return 0

    cdef int make_room_between(self, Boards source) except -1:
        cdef Py_ssize_t pitch = divide_up(source.stack.cols, 8)
        if self.between is None:
            self.between = Boards(np.empty((1, source.stack.rows * pitch + FL_MAX_VECTOR), "u1"))
            self.between.stack = in_bit_rows(&source.stack, self.between.stack.cells, pitch)
        return 0

    cdef int run_quietly(self, Boards source, Team team) except -1:
        cdef QuietBoard board = QuietBoard()
        cdef int64_t wanted, count
        board.load(&source.stack, self.counts_population, self.every)
        with nogil:
            if not self.done:
                self.record_quiet(board, 0)
            while self.done < self.most and team.keep_going(0, self.frame_work):
                wanted = self.every - self.done % self.every
                count = board.advance(wanted, team)
                self.done += count
                if count < wanted:  # the board has turned busy
                    break
                self.record_quiet(board, self.done // self.every)
        if self.between is None and self.done >= self.least:  # only the frames were wanted
            return 0
        self.make_room_between(source)
        with nogil:
            copy_board(&board.now, &self.between.stack, 0)
        return 0

    cdef void run_group(self, const Group *group) noexcept nogil:
        cdef Pair pair = Pair(self.buffer(group, 0), self.buffer(group, 1))
        cdef int64_t count, done = self.done
        self.load(group, pair.now)
        if not done:
            self.record(group, pair.now, 0)
        while done < self.leg_end:
            count = min(self.every - done % self.every, self.leg_end - done)
            if self.sheet.advance(&pair, count, group.worker) < count:
                break
            done += count
            if done % self.every == 0:
                self.record(group, pair.now, done // self.every)
        if self.between is not None:
            self.transfer(group, &self.between.stack, pair.now, False)

    cdef void record(self, const Group *group, uint8_t *buffer, Py_ssize_t frame) noexcept nogil:
        """Subclasses keep what they want of a frame here."""

    cdef void record_quiet(self, QuietBoard board, Py_ssize_t frame) noexcept nogil:
        """The same, while the board is quiet."""


cdef class HistoryRun(LongRun):
    cdef Boards target  # the frames one after another

    cdef Stack frame_at(self, Py_ssize_t frame, Py_ssize_t boards) noexcept nogil:
        cdef Stack stack = self.target.stack
        stack.cells = row_at(&stack, frame * boards, 0)
        return stack

    cdef void record_quiet(self, QuietBoard board, Py_ssize_t frame) noexcept nogil:
        cdef Stack stack = self.frame_at(frame, 1)
        copy_board(&board.now, &stack, 0)

    cdef void record(self, const Group *group, uint8_t *buffer, Py_ssize_t frame) noexcept nogil:
        cdef Stack stack = self.frame_at(frame, self.source.stack.count)
        self.transfer(group, &stack, buffer, False)


cdef struct BandCount:  # of a large board's population, which threads share
    void *sheet
    const uint8_t *cells
    Py_ssize_t task_rows
    int64_t *by_worker


cdef int64_t count_bands(Sheet sheet, const uint8_t *cells, Py_ssize_t top, Py_ssize_t bottom,
                         Py_ssize_t lanes) noexcept nogil:
    """Count the cells in some rows of a banded sheet, in its first so many lanes."""
    cdef uint8_t lane_bits = (1 << lanes) - 1
    return sheet.rule.kernels.count_together(
        cells + top * sheet.shape.pitch, sheet.shape.pitch, max(<Py_ssize_t>0, bottom - top),
        sheet.shape.width, lane_bits)


cdef void count_task(void *context, Py_ssize_t task, Py_ssize_t worker) noexcept nogil:
    cdef BandCount *job = <BandCount *>context
    cdef Py_ssize_t top = task * job.task_rows
    cdef Py_ssize_t bottom = min(top + job.task_rows, (<Sheet>job.sheet).shape.height)
    cdef Py_ssize_t end = (<Sheet>job.sheet).last_height, lane = (<Sheet>job.sheet).last_lane
    job.by_worker[worker] += (  # the last band may end early, and is padding from there on
        count_bands(<Sheet>job.sheet, job.cells, top, min(bottom, end), lane + 1) +
        count_bands(<Sheet>job.sheet, job.cells, max(top, end), bottom, lane))


cdef class PopulationRun(LongRun):
    cdef int64_t[:, ::1] counts  # (frames, boards), zeroed
    cdef Scratch subtotals

    cdef void record_quiet(self, QuietBoard board, Py_ssize_t frame) noexcept nogil:
        self.counts[frame, 0] = board.population

    cdef void record(self, const Group *group, uint8_t *buffer, Py_ssize_t frame) noexcept nogil:
        cdef const Shape *shape = &self.sheet.shape
        cdef int64_t *counts = &self.counts[frame, group.boards[0]]
        cdef int64_t by_lane[MAX_LANES]
        cdef Py_ssize_t i, byte, vector = self.sheet.rule.kernels.vector_bytes
        cdef BandCount job = BandCount(<void *>self.sheet, buffer + shape.origin,
                                       divide_up(4 * TASK_BYTES, shape.width),
                                       <int64_t *>slot(self.subtotals, group.worker))
        if shape.banded:
            self.team.share(count_task, &job, divide_up(shape.height, job.task_rows), group.worker)
            for i in range(self.team.size):
                counts[0] += job.by_worker[i]
                job.by_worker[i] = 0
            return
        memset(by_lane, 0, 8 * vector * sizeof(int64_t))
        self.sheet.rule.kernels.count_lanes(job.cells, shape.pitch, shape.height, shape.width,
                                            by_lane)
        for i in range(group.count):  # a vector holds several elements, and so each board's lane
            byte = i >> 3
            while byte < vector:
                counts[i] += by_lane[(i & 7) * vector + byte]
                byte += shape.element


def record_history(CompiledRule compiled, frames, int64_t every, Py_ssize_t workers):
    cdef HistoryRun run = HistoryRun()
    cdef Boards source = Boards(frames[0])
    run.target = Boards(frames.reshape(-1, *frames.shape[2:]))
    run.every, run.frame_work = every, frames[0].size
    run.least = run.most = (len(frames) - 1) * every
    face_memory(&source.stack, &run.target.stack, compiled)
    with Team(workers) as team:
        if has_lone_rows(&source.stack):
            job = LoneRowsJob()
            job.every, job.target = every, run.target.stack
            job.run(&source.stack, Counts(NULL, run.most), team)
        else:
            run.run(source, team)


def record_populations(CompiledRule compiled, boards, counts, int64_t every, Py_ssize_t workers):
    cdef PopulationRun run = PopulationRun()
    cdef Boards source = Boards(boards)
    run.least = run.most = (len(counts) - 1) * every
    run.every, run.counts, run.counts_population, run.frame_work = every, counts, True, ROW_COST
    run.subtotals = Scratch(workers, workers * sizeof(int64_t))
    face_memory(&source.stack, NULL, compiled)
    with Team(workers) as team:
        if has_lone_rows(&source.stack):
            job = LoneRowsJob()
            job.every, job.counts = every, &run.counts[0, 0]
            job.run(&source.stack, Counts(NULL, run.most), team)
        else:
            run.run(source, team)
