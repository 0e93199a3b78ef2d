"""The caller's memory, whatever its dtype and strides, as the engines read and write it."""

cdef struct Stack:
    uint8_t *cells
    Py_ssize_t count, rows, cols
    Py_ssize_t board_stride, row_stride, col_stride  # in bytes
    const fl_format *format
    const OrientedRule *rule
    const int64_t *chosen  # unless NULL, each board's index among the many that lie in memory
    Py_ssize_t lanes  # 1, unless a row interleaves so many boards (bundles.pxi)


cdef struct Counts:  # the generations of each board of a stack
    const int64_t *each  # NULL if every board has `most`
    int64_t most


cdef inline uint8_t *row_at(const Stack *stack, Py_ssize_t board, Py_ssize_t row) noexcept nogil:
    if stack.chosen:
        board = stack.chosen[board]
    return stack.cells + board * stack.board_stride + row * stack.row_stride


cdef inline int64_t count_of(Counts counts, Py_ssize_t board) noexcept nogil:
    return counts.each[board] if counts.each else counts.most


cdef inline bint has_byte_rows(const Stack *stack) noexcept nogil:
    return stack.format.size == 1 and stack.col_stride == 1


cdef enum:
    CHUNK = 1024  # cells converted at a time; eight such runs sit on the stack and stay in L1
    # Wide cells are prefetched in an array of more bytes than these. Within the cache that costs a
    # twentieth. It pays sooner where several runs of memory take turns, as when a board is packed.
    PREFETCHED_IN_ORDER = 1 << 24
    PREFETCHED_BY_TURNS = 1 << 22


cdef class Format:
    cdef fl_format format, prefetched

    def __cinit__(self, dtype):
        """Ask NumPy which bits alone make a cell nonzero: signs and padding do not."""
        size = dtype.itemsize
        single_bits = np.packbits(np.eye(8 * size, dtype=bool), axis=1)
        with np.errstate(all="ignore"):
            significant = np.packbits(single_bits.view(dtype)[:, 0] != 0)
        if dtype.kind != "f":
            significant[:] = 0xFF
        one = np.ones(1, dtype).view(np.uint8) & significant
        self.format.size, self.format.is_float = size, dtype.kind == "f"
        for i in range(size):
            self.format.significant[i], self.format.one[i] = significant[i], one[i]
        self.format.prefetched = &self.prefetched
        self.prefetched = self.format


cdef dict formats = {}


cdef const fl_format *format_of(dtype) except NULL:
    known = formats.get(dtype)
    if known is None:
        known = formats.setdefault(dtype, Format(dtype))
    return &(<Format>known).format


cdef const fl_format *byte_format = format_of(np.dtype(np.uint8))


cdef fl_format bit_format  # its size is 0


cdef Stack in_bit_rows(const Stack *like, uint8_t *cells, Py_ssize_t pitch) noexcept nogil:
    """Describe a board of the same shape and rule that has eight cells in a byte, lowest first."""
    return Stack(cells, 1, like.rows, like.cols, 0, pitch, 0, &bit_format, like.rule, NULL, 1)


cdef inline Py_ssize_t offset_of(const Stack *stack, Py_ssize_t column) noexcept nogil:
    """In bit rows, the column must be a multiple of eight."""
    return column * stack.col_stride if stack.format.size else column // 8


cdef inline void prefetch_if_over(Stack *stack, Py_ssize_t limit) noexcept nogil:
    cdef Py_ssize_t size = stack.format.size
    if size > 1 and <double>stack.count * stack.rows * stack.cols * size > limit:
        stack.format = stack.format.prefetched


cdef object ndarray = np.ndarray


cdef inline bint is_plain_array(board) noexcept:
    """Say whether it is NumPy's own kind of array, and holds real numbers or bools."""
    return (type(board) is ndarray and cnp.PyArray_ISNUMBER(<cnp.ndarray>board) and
            not cnp.PyArray_ISCOMPLEX(<cnp.ndarray>board))


cdef Py_ssize_t most_channels = max(CHANNELS)
cdef Py_ssize_t picture_side = PICTURE_SIDE, square_grey_side = SQUARE_GREY_SIDE


cdef inline bint may_be_picture(cnp.ndarray array) noexcept:
    """Python must see such an array, to warn if its channels would be taken as columns."""
    cdef int last = cnp.PyArray_NDIM(array) - 1
    cdef const cnp.npy_intp *shape = cnp.PyArray_DIMS(array)
    return (last >= 2 and shape[last] <= most_channels and
            shape[last - 1] >= (square_grey_side if shape[last] == 1 else picture_side))


cdef bint as_stack(array, Stack *stack) except -1:
    """Fill `stack` from an array. Return False if its boards are not evenly spaced in memory."""
    cdef cnp.ndarray cells = <cnp.ndarray?>array
    cdef const cnp.npy_intp *shape = cnp.PyArray_DIMS(cells)
    cdef const cnp.npy_intp *strides = cnp.PyArray_STRIDES(cells)
    cdef int axis, last = cnp.PyArray_NDIM(cells) - 1
    cdef int down = max(0, last - 1)  # a 1-D array is one row
    stack[0] = Stack(<uint8_t *>cnp.PyArray_DATA(cells), 1, shape[down] if last else 1, shape[last],
                     0, strides[down], strides[last], byte_format, NULL, NULL, 1)
    if cnp.PyArray_ITEMSIZE(cells) > 1:
        stack.format = format_of(cells.descr)
    for axis in reversed(range(last - 1)):
        if stack.count == 1:
            stack.board_stride = strides[axis]
        elif shape[axis] > 1 and strides[axis] != stack.count * stack.board_stride:
            return False
        stack.count *= shape[axis]
    prefetch_if_over(stack, PREFETCHED_IN_ORDER)
    return True


cdef class Boards:
    """Keeps an array alive while compiled code points into it."""

    cdef object array
    cdef Stack stack

    def __init__(self, array):
        self.array = array
        if not as_stack(array, &self.stack):
            raise ValueError("these boards must be reshaped to one stack first")


cdef Boards borrowed(const Stack *stack):
    """The caller must keep the array alive."""
    cdef Boards boards = Boards.__new__(Boards)
    boards.stack = stack[0]
    return boards


cdef Counts counts_of(generations) except *:
    """Take an int, or a contiguous array of int64 that the caller keeps alive."""
    if type(generations) is int:
        return Counts(NULL, generations)
    cdef const int64_t[::1] each = generations
    return Counts(&each[0], generations.max())


cdef void turn(Stack *stack, bint transposed, bint mirrored, CompiledRule compiled) noexcept:
    if transposed:
        stack.rows, stack.cols = stack.cols, stack.rows
        stack.row_stride, stack.col_stride = stack.col_stride, stack.row_stride
    if mirrored:
        stack.cells += (stack.cols - 1) * stack.col_stride
        stack.col_stride = -stack.col_stride
    if stack.cols == 1:
        stack.col_stride = stack.format.size
    stack.rule = &compiled.oriented[transposed][mirrored]


cdef void face_memory(Stack *source, Stack *target, CompiledRule compiled) noexcept:
    """Turn the boards, and the rule with them, till the source's rows run forwards in memory."""
    cdef Py_ssize_t down = source.row_stride, across = source.col_stride
    cdef bint transposed = source.rows > 1 and (source.cols == 1 or 0 < llabs(down) < llabs(across))
    if compiled.has_unlike_walls:  # the corners belong to the columns' wall, so the axes must stay
        transposed = False
    cdef bint mirrored = (down if transposed else across) < 0
    turn(source, transposed, mirrored, compiled)
    if target:
        turn(target, transposed, mirrored, compiled)


cdef inline Py_ssize_t rows_per_run(const Stack *stack, Py_ssize_t count,
                                    Py_ssize_t pitch) noexcept nogil:
    """Return how many rows can be converted in one call: all, if there are no gaps between them."""
    if pitch == stack.cols and stack.row_stride == stack.cols * stack.col_stride:
        return count
    return 1


cdef void read_rows(const Stack *stack, const uint8_t *first, Py_ssize_t count, uint8_t *states,
                    Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t row = 0, run = rows_per_run(stack, count, pitch)
    while row < count:
        stack.rule.kernels.read_cells(states + row * pitch, first + row * stack.row_stride,
                                      stack.col_stride, run * stack.cols, stack.format)
        row += run


cdef inline void read_row_or_wall(const Stack *stack, Py_ssize_t index, Py_ssize_t row,
                                  uint8_t *states) noexcept nogil:
    """Read a row that may lie one step beyond the board."""
    if not 0 <= row < stack.rows:
        if stack.rule.row_edge != FL_WRAP:
            memset(states, stack.rule.row_edge, stack.cols)
            return
        row = stack.rows - 1 if row < 0 else 0
    stack.rule.kernels.read_cells(states, row_at(stack, index, row), stack.col_stride, stack.cols,
                                  stack.format)


cdef void write_rows(const Stack *stack, uint8_t *first, Py_ssize_t count, const uint8_t *states,
                     Py_ssize_t pitch) noexcept nogil:
    cdef Py_ssize_t row = 0, run = rows_per_run(stack, count, pitch)
    while row < count:
        stack.rule.kernels.write_cells(states + row * pitch, first + row * stack.row_stride,
                                       stack.col_stride, run * stack.cols, stack.format)
        row += run


cdef void copy_board(const Stack *original, const Stack *copy, Py_ssize_t index) noexcept nogil:
    """Copy one board as zeros and ones. The copy may be the original."""
    cdef Stack source = original[0], target = copy[0]  # which then need not be loaded for each row
    cdef const fl_kernels *kernels = source.rule.kernels
    cdef uint8_t states[CHUNK]
    cdef uint8_t *source_row = row_at(&source, index, 0)
    cdef uint8_t *target_row = row_at(&target, index, 0)
    # From bytes to bits, or from anything else to bytes, one of the two conversions does it all.
    cdef bint only_writes = has_byte_rows(&source) and not target.format.size
    cdef bint only_reads = has_byte_rows(&target) and source_row != target_row
    cdef Py_ssize_t row = 0, done, size
    cdef Py_ssize_t run = min(rows_per_run(&source, source.rows, source.cols),
                              rows_per_run(&target, source.rows, source.cols))
    while row < source.rows:
        done = 0
        while done < run * source.cols:
            size = min(<Py_ssize_t>CHUNK, run * source.cols - done)
            cells = source_row + row * source.row_stride + offset_of(&source, done)
            result = target_row + row * target.row_stride + offset_of(&target, done)
            between = cells if only_writes else result if only_reads else &states[0]
            if not only_writes:
                kernels.read_cells(between, cells, source.col_stride, size, source.format)
            if not only_reads:
                kernels.write_cells(between, result, target.col_stride, size, target.format)
            done += size
        row += run


cdef inline void transfer_rows(const Stack *stack, uint8_t **firsts, Py_ssize_t count,
                               uint8_t *packed, bint packing) noexcept nogil:
    """Pack `count` rows from each of `firsts[k]` into bit k of consecutive bytes, or unpack them.

    The last few of `firsts` may be NULL.
    """
    cdef bint is_one_run = firsts[7] and rows_per_run(stack, count, stack.cols) == count
    cdef Py_ssize_t size = count * stack.cols
    if is_one_run and has_byte_rows(stack):
        transfer_bytes(stack.rule.kernels, firsts, size, stack.format.significant[0], packed,
                       packing)
    elif is_one_run and size <= CHUNK and lie_end_to_end(firsts, size * stack.col_stride):
        transfer_together(stack, firsts[0], size, packed, packing)
    else:
        transfer_in_chunks(stack, firsts, count, packed, packing)


cdef inline void transfer_bytes(const fl_kernels *kernels, uint8_t **lanes, Py_ssize_t size,
                                uint8_t bits, uint8_t *packed, bint packing) noexcept nogil:
    if packing:
        kernels.pack(packed, lanes, size, bits)
    else:
        kernels.unpack(packed, lanes, size, bits)


cdef inline bint lie_end_to_end(uint8_t **firsts, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(7):
        if firsts[k + 1] - firsts[k] != length:
            return False
    return length != 0  # bit rows have no stride


cdef void transfer_together(const Stack *stack, uint8_t *cells, Py_ssize_t size, uint8_t *packed,
                            bint packing) noexcept nogil:
    """Convert eight small boards in one call, since starting each would take a tenth longer."""
    cdef uint8_t staged[8 * CHUNK]
    cdef uint8_t *lanes[8]
    cdef Py_ssize_t k
    for k in range(8):
        lanes[k] = staged + k * size
    if packing:
        stack.rule.kernels.read_cells(staged, cells, stack.col_stride, 8 * size, stack.format)
    transfer_bytes(stack.rule.kernels, lanes, size, 0xFF, packed, packing)
    if not packing:
        stack.rule.kernels.write_cells(staged, cells, stack.col_stride, 8 * size, stack.format)


cdef void transfer_in_chunks(const Stack *boards, uint8_t **firsts, Py_ssize_t count,
                             uint8_t *packed, bint packing) noexcept nogil:
    cdef uint8_t staged[8][CHUNK]
    cdef uint8_t *lanes[8]
    cdef uint8_t *cells[8]
    cdef Stack stack = boards[0]  # a copy that no call can change need not be loaded again
    cdef const fl_kernels *kernels = stack.rule.kernels
    cdef Py_ssize_t k, size, done, offset, row = 0, run = rows_per_run(&stack, count, stack.cols)
    cdef bint direct = has_byte_rows(&stack)
    cdef uint8_t bits = stack.format.significant[0] if direct else 0xFF
    prefetch_if_over(&stack, PREFETCHED_BY_TURNS)
    while row < count:
        done = 0
        while done < run * stack.cols:
            size = min(<Py_ssize_t>CHUNK, run * stack.cols - done)
            offset = row * stack.row_stride + offset_of(&stack, done)
            for k in range(8):
                lanes[k] = staged[k]
                if not firsts[k]:
                    if packing:
                        memset(staged[k], 0, size)
                    continue
                cells[k] = firsts[k] + offset
                if direct:
                    lanes[k] = cells[k]
                elif packing:
                    kernels.read_cells(staged[k], cells[k], stack.col_stride, size, stack.format)
            transfer_bytes(kernels, lanes, size, bits, packed, packing)
            for k in range(0 if packing or direct else 8):
                if firsts[k]:
                    kernels.write_cells(staged[k], cells[k], stack.col_stride, size, stack.format)
            packed += size
            done += size
        row += run
