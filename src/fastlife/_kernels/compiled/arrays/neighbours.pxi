"""`fastlife.neighbors`: the counter, with nothing to decide."""

cdef enum:
    UNCHECKED_CELLS = 1 << 20  # the counts of a larger board might not fit in memory

cdef int[3] COUNT_TYPES = [cnp.NPY_UINT8, cnp.NPY_UINT16, cnp.NPY_UINT32]


cdef class NeighbourCounter(Counter):
    def __init__(self, str instruction_set, counter, tuple edges):
        Counter.__init__(self, instruction_set, counter, edges)
        self.note_if_square(may_fuse=True)
        self.stages_bytes = self.is_square and self.kernels.clamps_slowly

    def try_count(self, board):
        if not (is_plain_array(board) and
                0 < cnp.PyArray_SIZE(<cnp.ndarray>board) <= UNCHECKED_CELLS):
            return None
        cdef int axes = cnp.PyArray_NDIM(<cnp.ndarray>board)
        cdef cnp.npy_intp *shape = cnp.PyArray_DIMS(<cnp.ndarray>board)
        if axes not in (2, 3) or may_be_picture(<cnp.ndarray>board):
            return None
        counts = cnp.PyArray_EMPTY(axes, shape, COUNT_TYPES[self.plan.count_bytes // 2], 0)
        self.count(board, counts)
        return counts

    def count_neighbours(self, boards, counts):
        self.count(boards, counts)

    @cython.final
    cdef int count(self, boards, counts) except -1:
        cdef Stack source, target
        as_stack(boards, &source)
        as_stack(counts, &target)
        prefetch_if_over(&source, PREFETCHED_BY_TURNS)
        cdef CounterCall call = self.new_call()
        call.counts = &target
        cdef RowKernel kernel = self.kernel_for(&source, &call)
        kernel.step_slab = count_slab
        if can_chain(self, &source, 1) and is_contiguous(&target):
            chains = Chains()
            kernel = chains.kernel_for(&call, &source)
        if kernel.boards.count * kernel.work < GIL_WORK:
            return step_briefly(&kernel, 1)
        with Team(1) as team:
            call.watch = <void *>team if kernel.work > BATCH_CELLS else NULL
            SlabJob().run(kernel, Counts(NULL, 1), team)
        return 0


cdef void count_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef const Stack *boards = kernel.boards
    cdef Py_ssize_t row_work = kernel.work // boards.rows if call.watch else 0
    cdef Walk walk
    (<Counter>call.counter).lay_out(&walk, boards, slab.scratch)
    (<Counter>call.counter).begin(&walk, boards, slab)
    while (<Counter>call.counter).next_strip(&walk, boards, slab):
        walk.kernels.write_counts(row_at(call.counts, slab.board, walk.top), call.counts.row_stride,
                                  &walk.strip, &(<Counter>call.counter).plan)
        if call.watch and not (<Watch>call.watch).keep_going(0, walk.strip.rows * row_work):
            return
