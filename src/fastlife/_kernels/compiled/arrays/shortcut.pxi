"""The shortcut that lets a little work on a plain array skip Python's checks."""

cdef extern from "numpy/random/bitgen.h":
    ctypedef struct bitgen_t:
        void *state
        uint64_t (*next_raw)(void *state) noexcept nogil

cdef extern from "numpy/arrayobject.h":
    object PyArray_NewLikeArray(cnp.ndarray like, cnp.NPY_ORDER order, void *dtype, bint subok)


cdef object numpy_integer = np.integer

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


cdef inline int64_t plain_count(board, generations, workers, Stack *stack) except -1:
    """Fill `stack` and return the generations, or 0 unless these arguments are plainly right."""
    if not is_plain_array(board):
        return 0
    cdef cnp.ndarray array = <cnp.ndarray>board
    cdef int64_t count = small_integer(generations)
    cdef int64_t threads = 1 if workers is None else small_integer(workers)
    if not (0 < count < SINGLE_THREAD_WORK and (threads > 0 or threads == -1) and
            cnp.PyArray_NDIM(array) >= 1 and cnp.PyArray_ISWRITEABLE(array) and
            as_stack(array, stack) and stack.count and stack.rows and stack.cols):
        return 0
    return count


cdef inline bint is_for_one_thread(const Stack *stack, int64_t updates_of_an_item) noexcept:
    cdef int64_t items = stack.count * stack.rows * stack.cols
    return items < SINGLE_THREAD_WORK and items * updates_of_an_item < SINGLE_THREAD_WORK


# A rule, a boundary and their stepper. Without the GIL, a list is safe where a variable is not.
cdef list last_found = [(None, None, None)]


def forget_steppers():
    steppers.clear()
    last_found[0] = (None, None, None)


@cython.boundscheck(True)  # or Cython would borrow the item
cdef inline object known_stepper(rule, boundary):
    """A hot loop passes the same two objects each time, and comparing them beats any dict."""
    cdef tuple last = last_found[0]
    return last[2] if rule is last[0] and boundary is last[1] else look_up_stepper(rule, boundary)


cdef object look_up_stepper(rule, boundary):
    try:
        by_boundary = steppers[rule if isinstance(rule, str) else rule._key]
        if type(boundary) is list:  # which may have changed by the next call
            return by_boundary[tuple(boundary)]
        stepper = by_boundary[boundary]
    except (AttributeError, KeyError, TypeError):
        return None
    last_found[0] = (rule, boundary, stepper)
    return stepper


cdef inline bint has_enough_axes(cnp.ndarray board, stepper) noexcept:
    if cnp.PyArray_NDIM(board) > 1:
        return True
    if isinstance(stepper, CompiledRule):
        return (<CompiledRule>stepper).oriented[0][0].circuit.is_elementary
    return isinstance(stepper, CountingRule) and not (<CountingRule>stepper).plan.down


def copy_of(cnp.ndarray board):
    """NumPy's own copy takes longer to set up than a small board takes to step."""
    if not (is_plain_array(board) and cnp.PyArray_ISONESEGMENT(board)):
        return cnp.PyArray_NewCopy(board, cnp.NPY_KEEPORDER)
    cdef cnp.ndarray copy = PyArray_NewLikeArray(board, cnp.NPY_KEEPORDER, NULL, False)
    memcpy(cnp.PyArray_DATA(copy), cnp.PyArray_DATA(board), cnp.PyArray_NBYTES(board))
    return copy


def try_step_packed(bits, generations, columns, bitorder, rule, boundary, workers):
    """The same as `try_step`, for `step_packed`."""
    cdef Stack stack
    cdef int64_t count = plain_count(bits, generations, workers, &stack)
    if not (count and is_for_one_thread(&stack, 8 * count) and
            cnp.PyArray_TYPE(<cnp.ndarray>bits) == cnp.NPY_UBYTE and
            cells_are_apart(&stack) and type(bitorder) is str and bitorder in ("big", "little")):
        return False
    cdef int64_t cols = 8 * stack.cols if columns is None else small_integer(columns)
    compiled = known_stepper(rule, boundary)
    if not (8 * stack.cols - 8 < cols <= 8 * stack.cols and isinstance(compiled, CompiledRule) and
            has_enough_axes(<cnp.ndarray>bits, compiled)):
        return False
    cdef StripLayout layout
    cdef RowKernel kernel = bit_row_kernel(&stack, cols, bitorder == "big", compiled, &layout)
    step_briefly(&kernel, count)
    return True


def try_step(board, generations, rule, boundary, workers, rng):
    """Step a plain board or stack, or return False if there is anything to check or decide."""
    cdef Stack stack
    cdef int64_t count = plain_count(board, generations, workers, &stack)
    if not count or may_be_picture(<cnp.ndarray>board):
        return False
    if type(rule) is list or type(rule) is tuple:
        return try_step_each(<cnp.ndarray>board, &stack, count, tuple(rule), boundary, workers, rng)
    stepper = known_stepper(rule, boundary)
    if not (is_for_one_thread(&stack, count) and has_enough_axes(<cnp.ndarray>board, stepper)):
        return False
    if isinstance(stepper, CompiledRule):
        face_memory(&stack, NULL, <CompiledRule>stepper)
        if not cells_are_apart(&stack):
            return False
        sweep_or_pack(&stack, count, 1)
        return True
    return isinstance(stepper, CountingRule) and try_counting(<CountingRule>stepper, board, &stack,
                                                              count, rng)


cdef inline bint try_counting(CountingRule rule, array, const Stack *boards, int64_t generations,
                              rng) except -1:
    cdef int64_t steps = boards.count * generations  # tested first, lest the product overflow
    cdef bint is_trivial = steps < TRIVIAL_WORK and steps * rule.work_for(boards) < TRIVIAL_WORK
    if not ((is_trivial or is_brief(rule, boards, generations)) and cells_are_apart(boards) and
            holds_states(rule, array, boards)):
        return False
    cdef CounterCall call = rule.new_call()
    if rule.plan.further_outcomes:
        if (keys := draw_keys(rng, generations)) is None:
            return False
        call.keys = <uint32_t *><char *>keys
    if not (is_trivial and run_trivially(rule, boards, &call, generations)):
        run_counting(rule, boards, &call, Counts(NULL, generations), 1)
    return True


cdef bint holds_states(CountingRule rule, array, const Stack *boards) noexcept:
    """Say whether the cells are rows of bytes, each of which is one of the rule's states."""
    cdef Py_ssize_t board, row, rows = boards.rows, count = boards.count, run = boards.cols
    if rule.plan.last_state == 1 or not has_byte_rows(boards):
        return has_byte_rows(boards)
    if is_contiguous(boards):
        count, rows, run = 1, 1, count * rows * run
    elif boards.row_stride == run:
        rows, run = 1, rows * run
    for board in reversed(range(count)):
        for row in reversed(range(rows)):
            if rule.kernels.greatest(row_at(boards, board, row), run) > rule.plan.last_state:
                return False
    return cnp.PyArray_TYPE(<cnp.ndarray>array) == cnp.NPY_UBYTE


cdef object generator_type = None  # np.random is slow to import, so this waits for its user


cdef bytes draw_keys(rng, int64_t generations):
    """Draw as `ChanceStepper` does, or return None if `rng` needs its checks."""
    global generator_type
    cdef Py_ssize_t i, words = 2 * generations
    if rng is None:
        return os.urandom(words * sizeof(uint32_t))
    if generator_type is None:
        generator_type = getattr(sys.modules.get("numpy.random"), "Generator", None)
    if type(rng) is not generator_type:
        return None
    source = rng.bit_generator
    cdef bitgen_t *bits = <bitgen_t *>PyCapsule_GetPointer(source.capsule, "BitGenerator")
    cdef bytes keys = PyBytes_FromStringAndSize(NULL, words * sizeof(uint32_t))
    lock = source.lock
    lock.acquire()  # `with` takes twice as long, and nothing here can raise
    for i in range(words):
        (<uint32_t *><char *>keys)[i] = <uint32_t>bits.next_raw(bits.state)
    lock.release()
    return keys
