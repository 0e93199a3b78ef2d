"""Choosing between sweeps, sheets and lone rows for a two-state rule."""

cdef enum:
    # Costs are in the cells that a sweep could step in the same time. Converting cells that are not
    # bytes multiplies the cost of a sweep. Packing and unpacking together cost two sweeps while
    # the board is in the cache, and setting them up takes about 3 us.
    STAGING_COST = 3
    PACKING_COST = 2
    PACKING_SETUP = 1 << 17
    CACHED_CELLS = 1 << 22
    MIN_WALKED_ROWS = 16  # with fewer rows of one vector, starting each board costs too much
    # Packing may take this much beyond three bits a cell.
    PACKED_ALLOWANCE = 1 << 20

cdef int64_t SINGLE_THREAD_WORK = 2 * WORK_PER_THREAD  # fewer cell updates never start threads


cdef inline int sweep_or_pack(const Stack *stack, int64_t generations,
                              Py_ssize_t workers) except -1:
    """Step in place. The boards must face memory."""
    cdef int64_t steps = generations * stack.count
    if (has_lone_rows(stack) and steps * (stack.cols + 8 * ROW_COST) >= LONE_ROWS_SETUP or
            steps * stack.rows * stack.cols >= SINGLE_THREAD_WORK or
            steps > 1 and packing_pays(stack, generations, 1, True)):
        return advance_in_place(stack, generations, workers)
    cdef RowKernel kernel = sweep_kernel(stack)
    return step_briefly(&kernel, generations)


cdef int advance_in_place(const Stack *stack, int64_t generations, Py_ssize_t workers) except -1:
    boards = borrowed(stack)
    return advance(boards, boards, Counts(NULL, generations), workers, 0)


cdef inline bint has_fast_sweeps(const Stack *stack) noexcept:
    """Say whether each row fills one wide vector, so that a sweep is as fast as packing."""
    cdef const fl_kernels *kernels = stack.rule.kernels
    return (has_byte_rows(stack) and kernels.vector_bytes > 16 and stack.rows >= MIN_WALKED_ROWS and
            stack.rule.circuit.design <= FL_TOTALISTIC and
            stack.cols in (kernels.vector_bytes, kernels.for_short_rows.vector_bytes))


cdef inline bint packing_pays(const Stack *stack, int64_t generations, Py_ssize_t workers,
                              bint is_in_place) noexcept:
    cdef Py_ssize_t cells = stack.rows * stack.cols
    cdef double sweep_cost = <double>stack.count * stack.rows * (stack.cols + ROW_COST)
    if not has_byte_rows(stack):
        sweep_cost *= STAGING_COST
    if generations <= 1:  # only tiny boards, whose rows would leave most of each vector empty
        if not generations or stack.count < 32 or cells >= 64 * 64:
            return False
        if is_in_place and has_fast_sweeps(stack):
            return False
    elif cells <= CACHED_CELLS:
        sweep_cost -= <double>stack.count * cells * PACKING_COST / generations
    return (sweep_cost * generations >= PACKING_SETUP and
            2 * shape_for(stack, workers, generations).size <= 3 * cells // 8 + PACKED_ALLOWANCE)


cdef int64_t advance(Boards before, Boards after, Counts counts, Py_ssize_t workers,
                     int64_t more_if_quiet) except -1:
    """Step boards that face memory, in place if `after` is `before`.

    A single board goes on for up to `more_if_quiet` generations while it is quiet. Return how many.
    """
    cdef LongRun run
    with Team(workers) as team:
        if has_lone_rows(&before.stack):
            job = LoneRowsJob()
            job.target = after.stack
            job.run(&before.stack, counts, team)
            return 0
        if is_worth_watching(&before.stack, counts.most):
            run = LongRun()
            run.least, run.between = counts.most, after
            run.every = run.most = counts.most + more_if_quiet
            run.run(before, team)
            return max(<int64_t>0, run.done - run.least)
        if packing_pays(&before.stack, counts.most, workers, after is before):
            advance_on_sheets(before, after, counts, team)
        else:
            SlabJob().run(sweep_kernel(&after.stack), counts, team, &before.stack)
    return 0


cdef int64_t advance_arrays(CompiledRule compiled, source, target, generations, Py_ssize_t workers,
                            int64_t more_if_quiet) except -1:
    cdef Boards before = Boards(source)
    cdef Boards after = before if target is None else Boards(target)
    face_memory(&before.stack, NULL if after is before else &after.stack, compiled)
    return advance(before, after, counts_of(generations), workers, more_if_quiet)


class TableStepper(CompiledRule, Stepper):
    """Vector kernels for a two-state 3x3 rule. Records and searches keep the boards packed."""

    def advance(self, source, target, generations, workers, noise=None):
        advance_arrays(self, source, target, generations, workers, 0)

    def advance_leg(self, source, target, least, most, workers):
        return least + advance_arrays(self, source, target, least, workers, most - least)

    def advance_packed(self, bits, packing, generations, workers):
        cdef Boards boards = Boards(bits)
        cdef StripLayout layout
        cdef bint is_big = packing.bitorder == "big"
        with Team(workers) as team:
            SlabJob().run(bit_row_kernel(&boards.stack, packing.columns, is_big, self, &layout),
                          counts_of(generations), team)

    record_history, record_populations = record_history, record_populations
    find_period, find_cycles = find_period, find_cycles
