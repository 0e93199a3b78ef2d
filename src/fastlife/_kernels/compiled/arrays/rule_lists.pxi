"""The shortcut for a plain stack with a list of rules, however much work that is.

The boards that share a rule make a group, and so do all those with B/S rules, which need only their
codes. Each group is stepped where it lies, as a stack of its own.
"""

cdef enum:
    LEAPING_GENERATIONS = 2048  # in a longer run, Python looks for cycles to leap over


cdef object code_or_stepper(rule, boundary):
    """Return None for a rule that Python has yet to prepare, or has to refuse."""
    stepper = known_stepper(rule, boundary)
    if isinstance(stepper, CountingRule):
        return stepper
    if isinstance(stepper, CompiledRule):
        return stepper if (<CompiledRule>stepper).code is None else (<CompiledRule>stepper).code
    spec = spec_of(rule)
    return None if spec.grid else spec.code


cdef Stack group_of(const Stack *stack, int64_t board, const int64_t *following,
                    int64_t *numbers) noexcept:
    """Follow a group from its first board, and list it in `numbers`, to which it may refer."""
    cdef Stack group = stack[0]
    group.count = 0
    while board >= 0:
        numbers[group.count], board = board, following[board]
        group.count += 1
    if numbers[group.count - 1] - numbers[0] < group.count:
        group.cells = row_at(stack, numbers[0], 0)
    else:
        group.chosen = numbers
    return group


cdef bint try_step_each(cnp.ndarray array, const Stack *stack, int64_t generations, tuple rules,
                        boundary, workers, rng) except -1:
    cdef double work = <double>stack.rows * stack.cols * generations  # on each board
    if (cnp.PyArray_NDIM(array) != 3 or len(rules) != stack.count or
            not cnp.PyArray_ISCARRAY(array) or
            generations > LEAPING_GENERATIONS and work >= SINGLE_THREAD_WORK):
        return False
    room = PyBytes_FromStringAndSize(NULL, 3 * stack.count * sizeof(int64_t))
    cdef int64_t *numbers = <int64_t *><char *>room
    cdef int64_t *following = numbers + stack.count  # the next board of the same group, or -1
    cdef uint32_t *codes = <uint32_t *>(following + stack.count)
    cdef dict found = {}, firsts = {}  # a list for each group would set off the garbage collector
    cdef Py_ssize_t board
    life = known_stepper("B3/S23", boundary)
    for board in reversed(range(stack.count)):
        rule = rules[board]
        if not isinstance(rule, (str, Rule)):
            return False
        key = rule if isinstance(rule, str) else rule._key
        if (stepper := found.get(key)) is None:
            stepper = found[key] = code_or_stepper(rule, boundary)
        if type(stepper) is int:
            codes[board], stepper = stepper, life
        if not isinstance(stepper, (CompiledRule, CountingRule)):
            return False
        following[board], firsts[stepper] = firsts.get(stepper, -1), board

    cdef Stack group
    cdef bint has_chance = False
    for stepper, board in reversed(firsts.items()):  # what is checked last is still in the cache
        if isinstance(stepper, CountingRule):
            group = group_of(stack, board, following, numbers)
            if not holds_states(<CountingRule>stepper, array, &group):
                return False
            has_chance |= (<CountingRule>stepper).plan.further_outcomes
    cdef Py_ssize_t threads, most_threads = 1
    if work * stack.count >= SINGLE_THREAD_WORK:  # this may raise, so no cell has changed yet
        most_threads = thread_count(workers, int(work * stack.count))
    keys = draw_keys(rng, generations) if has_chance else b""
    if keys is None:
        return False

    cdef OrientedRule by_codes
    cdef CounterCall call
    for stepper, board in firsts.items():
        group = group_of(stack, board, following, numbers)
        threads = <Py_ssize_t>min(most_threads, max(1, 2 * work * group.count / SINGLE_THREAD_WORK))
        if isinstance(stepper, CountingRule):
            call = (<CountingRule>stepper).new_call()
            call.keys, call.numbers = <uint32_t *><char *>keys if has_chance else NULL, numbers
            run_counting(<CountingRule>stepper, &group, &call, Counts(NULL, generations), threads)
        else:
            group.rule = &(<CompiledRule>stepper).oriented[0][0]
            if stepper is life:
                for board in range(group.count):
                    codes[board] = codes[numbers[board]]
                by_codes, by_codes.codes, group.rule = group.rule[0], codes, &by_codes
            sweep_or_pack(&group, generations, threads)
        PyErr_CheckSignals()
    return True
