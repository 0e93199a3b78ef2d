"""Running a counting rule in place, in chains, in bundles or on layers, with chance and records."""

cdef enum:
    # Cell updates, well under a millisecond. A longer call checks for Ctrl-C and may use threads.
    COUNTING_BRIEF_WORK = 1 << 22
    TRIVIAL_WORK = 4096  # for less, choosing where the cells should lie is a tenth of the call
    BUNDLED_COLS = 256  # the ends of a longer row cost little
    MAX_BUNDLE_COLS = 2048  # the lines under a mask stay in L1
    MAX_BUNDLE_CELLS = 1 << 19  # and the bundle stays in L2
    FOLDED_CELLS = 1 << 22  # a larger board is not worth its copy, and may be shared among threads
    # Each of these costs as much as updating so many cells of a large board.
    BUNDLES_SETUP = 40000
    BUNDLING_A_CELL = 2  # which moves it in and out again
    DECIDING_A_CELL_ALONE = 16  # under a rule that byte shuffles cannot serve
    STARTING_A_GENERATION = 1280
    STARTING_A_ROW = 384
    STARTING_A_ROW_OF_SQUARES = 64  # and twice that with chance

cdef double CHAINING_A_CELL = 2.2  # likewise, in each generation
cdef double STAGED_BUNDLING = 1.5  # boards that must be staged take so many times as long to move


cdef void step_counting_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const CounterCall *call = <CounterCall *>kernel.settings
    cdef fl_chance chance = fl_chance(NULL, call.numbers, slab.board, 1, kernel.boards.cols)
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


cdef inline double cost_of(CountingRule rule, Stack board) noexcept:
    """Estimate a generation of one board or bundle."""
    cdef Py_ssize_t start = STARTING_A_ROW
    if rule.plan.method == FL_SQUARE:
        start = STARTING_A_ROW_OF_SQUARES * (2 if rule.plan.further_outcomes else 1)
        if board.lanes == 1 and board.cols % FL_MAX_VECTOR == 0 and not rule.plan.further_outcomes:
            start = 0  # most of that is for a last vector that is partly empty
    cdef double cells = board.cols * (1 if rule.uses_maps else DECIDING_A_CELL_ALONE)
    return STARTING_A_GENERATION + board.rows * (start + cells)


cdef double mean_count(Counts counts, Py_ssize_t boards) noexcept:
    cdef double total = 0
    for board in range(boards):
        total += counts.each[board]
    return total / boards


cdef Bundling bundling_for(CountingRule rule, const Stack *boards, Counts counts,
                           Py_ssize_t workers, bint may_chain) noexcept:
    """Try each number of lanes, and return the cheapest."""
    cdef int64_t generations = counts.most
    cdef const fl_plan *plan = &rule.plan
    cdef Py_ssize_t each, size = boards.rows * boards.cols
    cdef Py_ssize_t cols = max(boards.cols, plan.across)  # a line's margins are stretched too
    cdef double cost, least = boards.count * (CHAINING_A_CELL * size if may_chain else
                                              cost_of(rule, boards[0]))
    cdef Bundling best = Bundling(0, False), tried = Bundling(2, False)
    if counts.each:  # a board by itself stops at its own count, but a bundle runs on to the last
        least *= mean_count(counts, boards.count) / max(<int64_t>1, generations)
    if least * generations < BUNDLES_SETUP or boards.cols >= BUNDLED_COLS:
        return best
    if may_chain and plan.further_outcomes:  # a bundle would have to transpose its noise too
        return best
    cdef double moved = <double>boards.count * round_up(size, FL_MAX_VECTOR)
    if boards.board_stride % CLASHING_STRIDE == 0:
        moved *= STAGED_BUNDLING
    cdef bint may_fold = not (plan.down or plan.further_outcomes) and size <= FOLDED_CELLS
    # Running totals are so much quicker when a column fills a vector that they may overflow L1.
    cdef bint has_totals = plan.method in (FL_RECTANGLE, FL_RUNS) and 1 < plan.across < BUNDLED_COLS
    while (tried.lanes * cols <= MAX_BUNDLE_COLS or
           has_totals and tried.lanes <= rule.kernels.vector_bytes):
        tried.is_folded = (tried.lanes * size > MAX_BUNDLE_CELLS or
                           tried.lanes * workers >= 2 * boards.count)
        if tried.is_folded and not (may_fold and tried.lanes < 2 * boards.rows):
            break
        each = boards_in_each(tried)
        cost = (BUNDLES_SETUP + BUNDLING_A_CELL * moved) / generations
        cost += boards.count // each * cost_of(rule, bundle_of(boards, tried, each))
        if boards.count % each:
            cost += cost_of(rule, bundle_of(boards, tried, boards.count % each))
        if cost < least:
            best, least = tried, cost
        tried.lanes *= 2
    return best


cdef int run_counting(CountingRule rule, const Stack *boards, const CounterCall *call,
                      Counts generations, Py_ssize_t workers) except -1:
    cdef RowKernel kernel
    cdef bint is_plain = not (call.frames or generations.each)
    cdef bint may_chain = is_plain and can_chain(rule, boards, generations.most)
    if may_chain and rule.plan.further_outcomes and call.numbers:  # which rise, but may have gaps
        may_chain = call.numbers[boards.count - 1] - call.numbers[0] < boards.count
    cdef Bundling bundling = bundling_for(rule, boards, generations, workers, may_chain)
    cdef Stack bundle = bundle_of(boards, bundling, boards_in_each(bundling))
    cdef int64_t work = (boards.count * rule.work_for(&bundle) // boards_in_each(bundling)
                         if bundling.lanes else work_of(rule, boards))
    if is_plain and advance_on_layers(rule, boards[0], generations.most, work, workers):
        return 0
    if may_chain and not bundling.lanes:
        chains = Chains()
        kernel = chains.kernel_for(call, boards)
    else:
        kernel, kernel.step_slab = rule.kernel_for(boards, call), step_counting_slab
        if call.frames:
            kernel.record = record_frame
    if is_plain and not bundling.lanes and is_brief(rule, boards, generations.most):
        return step_briefly(&kernel, generations.most)
    with Team(workers) as team:
        if bundling.lanes:
            BundleJob().run(rule, &kernel, generations, bundling, team)
        else:
            SlabJob().run(kernel, generations, team)
    return 0


cdef bint run_trivially(CountingRule rule, const Stack *boards, const CounterCall *call,
                        int64_t generations) noexcept:
    """Step less than TRIVIAL_WORK where it lies. Return False if that needs too much scratch."""
    cdef uint8_t on_stack[BRIEF_SCRATCH + FL_MAX_VECTOR]
    cdef Slab slab = Slab(0, 0, boards.rows, 0, aligned(on_stack))
    cdef fl_chance chance = fl_chance(NULL, NULL, 0, 1, boards.cols)
    cdef Py_ssize_t board
    cdef int64_t generation
    cdef Walk walk
    rule.lay_out(&walk, boards, slab.scratch)
    if walk.size > BRIEF_SCRATCH:
        return False
    for board in range(boards.count):
        slab.board = chance.first = board
        for generation in range(generations):
            if call.keys:
                chance.key = call.keys + 2 * generation
            rule.walk_down(&walk, boards, &slab, &chance)
    return True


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
