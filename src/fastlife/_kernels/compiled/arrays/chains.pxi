"""Counting the 3x3 squares of small boards where they lie, one after another in memory.

A chain is a few whole boards, taken as a single row. A cell's neighbours are then one byte and one
board's row to each side of it. Masks pick out the cells at the edges of the boards, which take the
wall or the board's other side instead. Unlike a bundle (bundles.pxi), this copies no cells.
"""

cdef enum:
    CHAIN_CELLS = 2304  # with four masks and two rows of sums, these stay in L1
    CHAINED_COLS = 64  # a row this long fills the vectors by itself
    MIN_CHAINED_ROWS = 256  # in all the boards and generations, to repay making the masks


cdef inline bint is_contiguous(const Stack *boards) noexcept nogil:
    return (has_byte_rows(boards) and (boards.rows == 1 or boards.row_stride == boards.cols) and
            (boards.count == 1 or boards.board_stride == boards.rows * boards.cols) and
            not boards.chosen)


cdef inline bint can_chain(Counter counter, const Stack *boards, int64_t generations) noexcept:
    return (counter.is_square and boards.cols < CHAINED_COLS and
            <double>boards.count * boards.rows * generations >= MIN_CHAINED_ROWS and
            boards.rows * boards.cols <= 3 * CHAIN_CELLS and is_contiguous(boards) and
            not (counter.plan.further_outcomes or counter.has_unlike_walls))


@cython.final
cdef class Chains:
    cdef Counter counter
    cdef Stack chains  # each as a board of one row
    cdef Py_ssize_t cells, pitch  # in all the chains, and between rows of scratch
    cdef fl_axis axes[2]  # across, and down
    cdef Scratch masks
    cdef uint8_t *counts  # unless NULL, `neighbors` wants these, and no cell is stepped

    cdef RowKernel kernel_for(self, Counter counter, const Stack *boards) except *:
        cdef Py_ssize_t x, cols = boards.cols, size = boards.rows * cols
        cdef Py_ssize_t length = size * min(divide_up(CHAIN_CELLS, size), boards.count)
        self.counter, self.cells, self.chains = counter, boards.count * size, boards[0]
        self.chains.count, self.chains.board_stride = divide_up(self.cells, length), length
        self.chains.rows, self.chains.cols = 1, length
        self.masks = masks = Scratch(4, length)
        self.pitch = masks.size
        self.axes[0] = fl_axis(1, cols, counter.plan.sides, slot(masks, 0), slot(masks, 1))
        self.axes[1] = fl_axis(cols, size, counter.row_edge, slot(masks, 2), slot(masks, 3))
        for x in range(length // cols):
            slot(masks, 0)[x * cols] = slot(masks, 1)[(x + 1) * cols - 1] = 0xFF
        for x in range(length // size):
            memset(slot(masks, 2) + x * size, 0xFF, cols)
            memset(slot(masks, 3) + (x + 1) * size - cols, 0xFF, cols)
        # The sums have a row to spare at each end, for what is read and then masked away.
        return RowKernel(&self.chains, save_nothing, step_chain, record=NULL, settings=<void *>self,
                         scratch_size=4 * self.pitch, reach=0, work=length)

    cdef void step(self, const Slab *slab) noexcept nogil:
        cdef const fl_kernels *kernels = self.counter.kernels
        cdef Py_ssize_t first = slab.board * self.chains.cols
        cdef fl_strip strip
        strip.states, strip.has_counts = self.chains.cells + first, True
        strip.rows, strip.cols = 1, min(self.chains.cols, self.cells - first)
        strip.stride, strip.pitch, strip.lanes = 0, 0, 1
        strip.counts, strip.spare = slab.scratch + self.pitch, slab.scratch + 2 * self.pitch
        kernels.count_chain(&strip, self.axes, &self.counter.plan)
        if self.counts:
            kernels.write_counts(self.counts + first, 0, &strip, &self.counter.plan)
        else:
            kernels.decide_cells(&strip, &self.counter.plan)


cdef void save_nothing(const RowKernel *_kernel, const Slab *_slab) noexcept nogil:
    """A chain is counted whole before any of it changes."""


cdef void step_chain(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    (<Chains>kernel.settings).step(slab)
