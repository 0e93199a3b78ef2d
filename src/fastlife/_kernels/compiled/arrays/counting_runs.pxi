"""Running a counting rule in place, in chains, on shelves or on layers, with chance and records."""

cdef enum:
    # Cell updates, well under a millisecond. A longer call checks for Ctrl-C and may use threads.
    COUNTING_BRIEF_WORK = 1 << 22


cdef void step_counting_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef Py_ssize_t cols = kernel.boards.cols
    cdef fl_chance chance = fl_chance(NULL, call.numbers, slab.board, 1, cols, lead=0, spacing=cols)
    if call.keys:
        chance.key = call.keys + 2 * slab.generation
    (<CountingRule>call.counter).step_slab(kernel.boards, slab, &chance)


cdef void record_frame(const RowKernel *kernel, Py_ssize_t board,
                       int64_t generation) noexcept nogil:
    """The board must be contiguous bytes."""
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef const Stack *boards = kernel.boards
    cdef Py_ssize_t size = boards.rows * boards.cols
    cdef Py_ssize_t place = generation // call.every * boards.count + board
    if (generation + 1) % call.every:
        return
    cells = row_at(boards, board, 0)
    kernels = (<Counter>call.counter).kernels
    if call.frames_hold == CELLS:
        memcpy(call.frames + place * size, cells, size)
    elif call.frames_hold == POPULATIONS:
        (<int64_t *>call.frames)[place] = size - kernels.count_equal(cells, size, 0)
    else:
        kernels.count_states(cells, size, (<Counter>call.counter).plan.last_state + 1,
                             <int64_t *>call.frames + place * call.states_in_frames)


cdef int run_counting(CountingRule rule, const Stack *boards, const CounterCall *call,
                      Counts generations, Py_ssize_t workers) except -1:
    cdef RowKernel kernel
    cdef Shelving shelving = shelving_for(rule, boards, generations.most, workers)
    cdef bint is_plain = not (call.frames or generations.each)
    cdef int64_t work = (boards.count * boards.rows * boards.cols if shelving.boards else
                         work_of(rule, boards))
    if is_plain and advance_on_layers(rule, boards[0], generations.most, work, workers):
        return 0
    if (is_plain and can_chain(rule, boards, generations.most) and
            (generations.most < CHAINED_GENERATIONS or not shelving.boards)):
        chains, shelving.boards = Chains(), 0
        kernel = chains.kernel_for(rule, boards)
    else:
        kernel, kernel.step_slab = rule.kernel_for(boards, call), step_counting_slab
        if call.frames:
            kernel.record = record_frame
    if is_plain and not shelving.boards and is_brief(rule, boards, generations.most):
        return step_briefly(kernel, generations.most)
    with Team(workers) as team:
        if shelving.boards:
            ShelfJob().run(rule, &kernel, generations, shelving, team)
        else:
            SlabJob().run(kernel, generations, team)
    return 0


cdef inline int64_t work_of(CountingRule rule, const Stack *boards) noexcept:
    """Estimate one generation of the whole stack, in the cell updates of a plain rule."""
    if can_chain(rule, boards, 1):
        return boards.count * boards.rows * boards.cols
    return boards.count * rule.work_for(boards)


cdef inline bint is_brief(CountingRule rule, const Stack *boards, int64_t generations) noexcept:
    return <double>work_of(rule, boards) * generations < COUNTING_BRIEF_WORK


def step_counting(CountingRule rule, boards, generations, Py_ssize_t workers, noise,
                  cnp.ndarray frames=None, int64_t every=1):
    """Step checked boards in place, and fill any contiguous `frames` as `Stepper.record` does."""
    cdef Boards held = Boards(boards)
    cdef CounterCall call = rule.new_call()
    cdef const uint32_t[:, ::1] keys
    cdef const int64_t[::1] numbers
    if noise is not None:
        keys, numbers = noise
        call.keys, call.numbers = &keys[0, 0], &numbers[0]
    if frames is not None:
        call.frames, call.every = <uint8_t *>cnp.PyArray_DATA(frames), every
        call.frames_hold = <FrameAxes>cnp.PyArray_NDIM(frames)
        call.states_in_frames = cnp.PyArray_DIMS(frames)[call.frames_hold - 1]
    run_counting(rule, &held.stack, &call, counts_of(generations), workers)
