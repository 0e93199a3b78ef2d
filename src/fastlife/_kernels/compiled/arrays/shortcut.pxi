"""The shortcut that lets a little work on a plain array skip Python's checks."""

cdef enum:
    # Python can sort a list of rules into groups of boards that are stepped together. These are its
    # costs, in generations of one tiny board.
    BOARD_SORTING_COST = 2
    CODE_SORTING_COST = 8  # for each B/S rule; they make one group between them
    CODES_GROUP_COST = 256
    TABLE_GROUP_COST = 80
    COUNTING_GROUP_COST = 350
    TINY_BOARD_CELLS = 2048  # under a two-state rule, so many more cost one more of those
    THREADED_BOARD_CELLS = 1 << 14  # beside a board of this size, sorting costs little

# Below this many cell updates the API would start no threads, so the shortcut can take the call.
cdef int64_t SINGLE_THREAD_WORK = 2 * WORK_PER_THREAD
cdef Py_ssize_t MOST_CHANNELS = max(CHANNELS)

cdef object ndarray = np.ndarray, numpy_integer = np.integer

# The API keeps steppers here, by a rule's text or a `Rule`'s key, and then by the user's boundary.
cdef dict steppers = {}
known_steppers = steppers


cdef inline int64_t small_integer(value) noexcept:
    """Return an integer of Python's or NumPy's, or 0 for anything else or anything huge."""
    cdef int overflow
    cdef int64_t number
    if type(value) is not int and not isinstance(value, numpy_integer):
        return 0
    try:
        number = PyLong_AsLongLongAndOverflow(value, &overflow)
    except TypeError:  # a timedelta counts among NumPy's integers
        return 0
    return 0 if overflow else number


cdef inline bint cells_are_apart(const Stack *stack) noexcept:
    cdef Py_ssize_t row_size = stack.cols * stack.col_stride
    cdef Py_ssize_t board_size = (stack.rows - 1) * llabs(stack.row_stride) + row_size
    return (stack.col_stride >= stack.format.size and
            (stack.rows == 1 or llabs(stack.row_stride) >= row_size) and
            (stack.count == 1 or llabs(stack.board_stride) >= board_size))


cdef inline int64_t brief_count(board, generations, workers, Py_ssize_t cells_in_item,
                                Stack *stack) except -1:
    """Fill `stack` and return the generations, or 0 unless this is little work on a plain array."""
    if type(board) is not ndarray:
        return 0
    cdef cnp.ndarray array = <cnp.ndarray>board
    cdef int64_t count = small_integer(generations)
    cdef int64_t threads = 1 if workers is None else small_integer(workers)
    if not (0 < count < SINGLE_THREAD_WORK and (threads > 0 or threads == -1) and
            cnp.PyArray_NDIM(array) >= 1 and cnp.PyArray_ISWRITEABLE(array) and
            cnp.PyArray_ISNUMBER(array) and not cnp.PyArray_ISCOMPLEX(array) and
            as_stack(array, stack)):
        return 0
    cdef int64_t items = stack.count * stack.rows * stack.cols
    if not 0 < items < SINGLE_THREAD_WORK or items * cells_in_item * count >= SINGLE_THREAD_WORK:
        return 0
    return count


cdef inline object known_stepper(rule, boundary):
    if type(rule) is str and type(boundary) is str:  # a `try` would show in the smallest steps
        by_boundary = steppers.get(rule)
        return None if by_boundary is None else (<dict>by_boundary).get(boundary)
    try:
        by_boundary = steppers[rule if isinstance(rule, str) else rule._key]
        return by_boundary[tuple(boundary) if type(boundary) is list else boundary]
    except (AttributeError, KeyError, TypeError):
        return None


cdef inline bint has_enough_axes(cnp.ndarray board, stepper) noexcept:
    if cnp.PyArray_NDIM(board) > 1:
        return True
    if isinstance(stepper, CompiledRule):
        return (<CompiledRule>stepper).oriented[0][0].circuit.is_elementary
    return isinstance(stepper, CountingRule) and not (<CountingRule>stepper).plan.down


def try_step_packed(bits, generations, columns, bitorder, rule, boundary, workers):
    """The same as `try_step`, for `step_packed`."""
    cdef Stack stack
    cdef int64_t count = brief_count(bits, generations, workers, 8, &stack)
    if not (count and cnp.PyArray_TYPE(<cnp.ndarray>bits) == cnp.NPY_UBYTE and
            cells_are_apart(&stack) and type(bitorder) is str and bitorder in ("big", "little")):
        return False
    cdef int64_t cols = 8 * stack.cols if columns is None else small_integer(columns)
    compiled = known_stepper(rule, boundary)
    if not (8 * stack.cols - 8 < cols <= 8 * stack.cols and isinstance(compiled, CompiledRule) and
            has_enough_axes(<cnp.ndarray>bits, compiled)):
        return False
    cdef StripLayout layout
    step_briefly(bit_row_kernel(&stack, cols, bitorder == "big", compiled, &layout), count)
    return True


def try_step(board, generations, rule, boundary, workers, rng):
    """Step a plain board or stack, or return False if there is anything to check or decide."""
    cdef Stack stack
    if type(rule) is list or type(rule) is tuple:
        return try_step_each(board, generations, tuple(rule), boundary, workers, rng)
    cdef int64_t count = brief_count(board, generations, workers, 1, &stack)
    if not count or stack.cols <= MOST_CHANNELS and cnp.PyArray_NDIM(<cnp.ndarray>board) > 2:
        return False  # the latter may be a colour picture
    stepper = known_stepper(rule, boundary)
    if not has_enough_axes(<cnp.ndarray>board, stepper):
        return False
    if isinstance(stepper, CompiledRule):
        face_memory(&stack, NULL, <CompiledRule>stepper)
        if not cells_are_apart(&stack):
            return False
        sweep_or_pack(<CompiledRule>stepper, board, &stack, count)
        return True
    if not can_count(stepper, board, &stack, count):
        return False
    cdef bytes keys = draw_keys(rng, count) if is_random(stepper) else b""
    if keys is None:
        return False
    count_briefly(<CountingRule>stepper, &stack, count, keys, 0)
    return True


cdef bint try_step_each(boards, generations, tuple rules, boundary, workers, rng) except -1:
    """The same for a stack with a list of rules, if each board is little work and few share one."""
    cdef Stack stack, one
    cdef Py_ssize_t i
    if not (type(boards) is ndarray and cnp.PyArray_NDIM(<cnp.ndarray>boards) == 3 and
            0 < len(rules) == len(boards)):
        return False
    cdef int64_t count = brief_count(boards[0], generations, workers, 1, &stack)
    cdef list each = []
    if not count or stack.cols <= MOST_CHANNELS or not cnp.PyArray_ISCARRAY(<cnp.ndarray>boards):
        return False
    cdef Py_ssize_t size = stack.rows * stack.cols * stack.format.size
    cdef uint8_t *first = stack.cells
    cdef bint has_chance = False
    for i in range(len(boards)):
        stepper, stack.cells = known_stepper(rules[i], boundary), first + i * size
        if not (isinstance(stepper, CompiledRule) or can_count(stepper, boards, &stack, count)):
            return False
        each.append(stepper)
        has_chance |= is_random(stepper)
    if grouping_pays(each, stack.rows * stack.cols, count):
        return False
    cdef bytes keys = draw_keys(rng, count) if has_chance else b""
    if keys is None:
        return False
    for i in range(len(boards)):
        one, one.cells = stack, first + i * size
        if isinstance(each[i], CompiledRule):
            face_memory(&one, NULL, <CompiledRule>each[i])
            sweep_or_pack(<CompiledRule>each[i], boards[i], &one, count)
        else:
            count_briefly(<CountingRule>each[i], &one, count, keys, i)
        PyErr_CheckSignals()
    return True


cdef bint grouping_pays(list each, Py_ssize_t cells, int64_t generations) except -1:
    """`each` has the stepper of every board."""
    cdef Py_ssize_t codes = 0, tables = 0, counting = 0
    for stepper in set(each):
        if not isinstance(stepper, CompiledRule):
            counting += 1
        elif (<CompiledRule>stepper).oriented[0][0].circuit.design > FL_TOTALISTIC:
            tables += 1
        else:
            codes += 1
    if (not (tables or counting) and cells >= THREADED_BOARD_CELLS and
            len(each) * cells * generations >= SINGLE_THREAD_WORK):
        return True
    cdef double saving = (<double>len(each) * (generations - BOARD_SORTING_COST) *
                          (1 if counting else 1 + cells // TINY_BOARD_CELLS))
    # A table's boards must fill the lanes of a byte, and larger ones nearly fill vectors alone.
    return (len(each) >= MIN_PLACES * (counting + (codes > 0)) + (8 + cells // 512) * tables and
            saving >= (codes * CODE_SORTING_COST + (codes > 0) * CODES_GROUP_COST +
                       tables * TABLE_GROUP_COST + counting * COUNTING_GROUP_COST))


cdef inline bint is_random(stepper) noexcept:
    return isinstance(stepper, CountingRule) and (<CountingRule>stepper).plan.further_outcomes


cdef inline bint can_count(stepper, array, const Stack *stack, int64_t generations) noexcept:
    return (isinstance(stepper, CountingRule) and cells_are_apart(stack) and
            can_count_briefly(<CountingRule>stepper, stack, generations,
                              cnp.PyArray_TYPE(<cnp.ndarray>array) == cnp.NPY_UBYTE))
