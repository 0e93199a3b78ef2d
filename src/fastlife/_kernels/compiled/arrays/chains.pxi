"""Counting the 3x3 squares of small boards where they lie, one after another in memory.

A chain is a few whole boards, taken as a single row. A cell's neighbours are then one byte and one
board's row to each side of it. Masks pick out the cells at the edges of the boards, which take the
wall or the board's other side instead. Unlike a bundle (bundles.pxi), this copies no cells.

Under chance, the noise is laid out as the cells are. It is drawn in the order of memory, so a span
that passes the end of its row is overwritten by the next (simd/noise.h).
"""

cdef enum:
    CHAIN_CELLS = 2304  # with four masks and two rows of sums, these stay in L1
    MIN_CHAINED_ROWS = 256  # in all the boards and generations, to repay making the masks


cdef inline bint is_contiguous(const Stack *boards) noexcept nogil:
    return (has_byte_rows(boards) and (boards.rows == 1 or boards.row_stride == boards.cols) and
            (boards.count == 1 or boards.board_stride == boards.rows * boards.cols) and
            not boards.chosen)


cdef inline bint can_chain(Counter counter, const Stack *boards, int64_t generations) noexcept:
    # Under chance each board is slower to start, so a chain gains up to a vector and a half.
    cdef bint is_narrow = boards.cols < SHORT_ROW or (
        counter.plan.further_outcomes and 2 * boards.cols < 3 * counter.kernels.vector_bytes)
    return (counter.is_square and is_narrow and
            <double>boards.count * boards.rows * generations >= MIN_CHAINED_ROWS and
            boards.rows * boards.cols <= 3 * CHAIN_CELLS and is_contiguous(boards) and
            not counter.has_unlike_walls)


@cython.final
cdef class Chains:
    cdef Counter counter
    cdef const CounterCall *call
    cdef Stack chains  # each as a board of one row
    cdef Py_ssize_t cells, pitch  # in all the chains, and between rows of scratch
    cdef fl_strip listed  # under chance, a strip that has the spans of a whole chain
    cdef fl_chance chance  # and the number of its boards and their columns
    cdef fl_axis axes[2]  # across, and down
    cdef Scratch masks, spans

    cdef RowKernel kernel_for(self, const CounterCall *call, const Stack *boards) except *:
        cdef Py_ssize_t size = boards.rows * boards.cols
        cdef Py_ssize_t each = min(divide_up(CHAIN_CELLS, size), boards.count), length = each * size
        self.counter, self.call, self.cells = <Counter>call.counter, call, boards.count * size
        self.chains = boards[0]
        self.chains.count, self.chains.board_stride = divide_up(self.cells, length), length
        self.chains.rows, self.chains.cols = 1, length
        self.mark_edges(boards.cols, size, length)
        # The sums have a row to spare at each end, for what is read and then masked away.
        cdef Py_ssize_t scratch_size = 4 * self.pitch
        if self.counter.plan.further_outcomes:  # its noise and ties follow those rows
            self.list_spans(boards, each)
            scratch_size += (self.pitch + FL_MAX_VECTOR +
                             self.pitch // self.counter.kernels.vector_bytes * sizeof(fl_tie))
        return RowKernel(&self.chains, save_nothing, step_chain, record=NULL, settings=<void *>self,
                         scratch_size=scratch_size, reach=0, work=length)

    cdef int mark_edges(self, Py_ssize_t cols, Py_ssize_t size, Py_ssize_t length) except -1:
        cdef const uint32_t *weights = self.counter.plan.weights
        cdef fl_edge sides = self.counter.plan.sides, ends = self.counter.row_edge
        cdef Py_ssize_t x
        self.masks = masks = Scratch(4, length)
        self.pitch = masks.size
        self.axes = [
            fl_axis(1, cols - 1, sides, weights[sides & 1], slot(masks, 0), slot(masks, 1)),
            fl_axis(cols, size - cols, ends, 3 * weights[ends & 1], slot(masks, 2), slot(masks, 3)),
        ]
        for x in range(length // cols):
            slot(masks, 0)[x * cols] = slot(masks, 1)[(x + 1) * cols - 1] = 0xFF
        for x in range(length // size):
            memset(slot(masks, 2) + x * size, 0xFF, cols)
            memset(slot(masks, 3) + (x + 1) * size - cols, 0xFF, cols)
        return 0

    cdef int list_spans(self, const Stack *boards, Py_ssize_t each) except -1:
        cdef const fl_kernels *kernels = self.counter.kernels
        cdef Py_ssize_t count = each * boards.rows * divide_up(boards.cols, FL_PHILOX_BYTES)
        # Spans are listed together until they fill two vectors.
        self.spans = Scratch(divide_up(count * FL_PHILOX_BYTES, 2 * kernels.vector_bytes),
                             sizeof(fl_spans))
        self.listed.spans, self.listed.axes = <fl_spans *>self.spans.start, self.axes
        self.listed.lanes = 1
        self.listed.drawn_pitch, self.listed.drawn_size = boards.cols, boards.rows * boards.cols
        self.chance = fl_chance(NULL, NULL, 0, each, boards.cols)
        kernels.list_spans(&self.listed, boards.rows, &self.chance)
        return 0

    cdef inline void point_at(self, fl_strip *strip, const Slab *slab) noexcept nogil:
        cdef Py_ssize_t first = slab.board * self.chains.cols
        strip.states, strip.axes = self.chains.cells + first, self.axes
        strip.rows, strip.cols, strip.stride = 1, min(self.chains.cols, self.cells - first), 0
        strip.weights, strip.spare = slab.scratch + self.pitch, slab.scratch + 2 * self.pitch

    cdef void step(self, const Slab *slab) noexcept nogil:
        cdef const fl_kernels *kernels = self.counter.kernels
        cdef fl_strip strip
        self.point_at(&strip, slab)
        if self.call.counts:
            kernels.write_counts(self.call.counts.cells + slab.board * self.chains.cols, 0, &strip,
                                 &self.counter.plan)
        elif self.counter.plan.further_outcomes:
            self.step_by_chance(slab)
        else:
            kernels.decide_cells(&strip, &self.counter.plan)

    cdef void step_by_chance(self, const Slab *slab) noexcept nogil:
        cdef const CounterCall *call = self.call
        cdef fl_chance chance = self.chance
        cdef Walk walk
        walk.kernels, walk.strip, walk.top = self.counter.kernels, self.listed, 0
        self.point_at(&walk.strip, slab)
        walk.strip.entries, walk.strip.noise = walk.strip.weights, slab.scratch + 4 * self.pitch
        walk.strip.ties = <fl_tie *>(walk.strip.noise + self.pitch + FL_MAX_VECTOR)
        chance.key, chance.numbers = call.keys + 2 * slab.generation, call.numbers
        chance.first = slab.board * chance.boards
        walk.kernels.fill_chain_noise(&walk.strip, fl_board_number(&chance, 0), chance.key)
        (<CountingRule>self.counter).decide_by_vectors(&walk, &chance)


cdef void save_nothing(const RowKernel *_kernel, const Slab *_slab) noexcept nogil:
    """A chain is counted whole before any of it changes."""


cdef void step_chain(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    (<Chains>kernel.settings).step(slab)
