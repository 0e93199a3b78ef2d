"""Stepping what np.packbits makes, in place. A bit row has eight neighbouring cells in each byte.

A strip of rows is copied to scratch, between the old rows above and below it, and given a cell of
margin at each end. simd/bit_rows.h steps it from there back into the board. A stack's `cols` count
bytes here, and `columns` count cells. The big bit order is the little one in a mirror, so it takes
the mirrored rule, and finds a byte's neighbours on the opposite sides.
"""

cdef inline uint8_t first_cells(int count, bint is_big) noexcept nogil:
    """Return the bits that hold the first `count` cells of a byte."""
    return 0xFF00 >> count if is_big else 0xFF >> (8 - count)


cdef inline void set_sides(uint8_t *row, Py_ssize_t count, Py_ssize_t pitch, Py_ssize_t columns,
                           bint is_big, fl_edge edge) noexcept nogil:
    """Set the cells just before and just after rows that have a byte to spare at each end."""
    cdef Py_ssize_t _, end = columns >> 3
    cdef int extra = columns & 7  # the cells in byte `end`
    cdef uint8_t kept = first_cells(extra, is_big), wall = 0xFF * (edge == FL_ALIVE)
    # A byte is shifted left by 8 and then right by these, so that it can move either way.
    cdef int to_before = 16 - extra if is_big else extra
    cdef int to_after = 8 + extra if is_big else 8 - extra
    for _ in range(count):
        if edge != FL_WRAP:
            (row - 1)[0], row[end] = wall, row[end] & kept | wall & ~kept
        elif extra:
            (row - 1)[0], row[end] = (row[end] << 8 >> to_before,
                                      row[end] & kept | row[0] << 8 >> to_after)
        else:
            (row - 1)[0], row[end] = row[end - 1], row[0]
        row += pitch


cdef enum:
    STRIP_BYTES = 8192  # a strip and the rows that it came from stay in L1
    # Each strip sums two more rows than it steps. More than 32 would gain little, and the kernel
    # would cut them up again.
    MIN_STRIP_ROWS = 8
    MAX_STRIP_ROWS = 32


cdef struct StripLayout:
    Py_ssize_t columns, strip_rows, pitch
    bint is_big
    bint is_direct  # whether whole vectors can be stored to the board's rows


cdef inline void copy_rows(const Stack *stack, uint8_t *first, uint8_t *copy, Py_ssize_t pitch,
                           Py_ssize_t count, bint to_board) noexcept nogil:
    cdef Py_ssize_t row, byte
    cdef uint8_t *cell
    if stack.col_stride != 1:
        for row in range(count):
            for byte in range(stack.cols):
                cell = first + row * stack.row_stride + byte * stack.col_stride
                if to_board:
                    cell[0] = copy[row * pitch + byte]
                else:
                    copy[row * pitch + byte] = cell[0]
    elif to_board:
        stack.rule.kernels.copy_columns(first, stack.row_stride, copy, pitch, count, stack.cols)
    else:
        stack.rule.kernels.copy_columns(copy, pitch, first, stack.row_stride, count, stack.cols)


cdef void save_bit_row_edges(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const Stack *stack = kernel.boards
    cdef const StripLayout *layout = <StripLayout *>kernel.settings
    cdef Py_ssize_t place, row
    cdef uint8_t *copy
    for place in range(2):
        row = slab.start - 1 if place else slab.stop
        copy = slab.scratch + place * layout.pitch
        if 0 <= row < stack.rows or stack.rule.row_edge == FL_WRAP:
            row = stack.rows - 1 if row < 0 else row if row < stack.rows else 0
            copy_rows(stack, row_at(stack, slab.board, row), copy, 0, 1, False)
        elif slab.generation == 0 or stack.rows > layout.strip_rows:  # or the wall is still there
            memset(copy, 0xFF * stack.rule.row_edge, stack.cols)


cdef void step_bit_row_slab(const RowKernel *kernel, const Slab *slab) noexcept nogil:
    cdef const Stack *stack = kernel.boards
    cdef const StripLayout *layout = <StripLayout *>kernel.settings
    cdef Py_ssize_t row, count, top = slab.start, pitch = layout.pitch, columns = layout.columns
    cdef Py_ssize_t row_stride = stack.row_stride, last_byte = (stack.cols - 1) * stack.col_stride
    cdef uint8_t *strip = slab.scratch + 2 * pitch
    cdef uint8_t *results = strip + (layout.strip_rows + 1) * pitch
    cdef uint8_t *first
    cdef bint is_last, is_big = layout.is_big
    cdef fl_edge sides = stack.rule.col_edge
    # A wall beside whole bytes stays in scratch from the first strip, which is the tallest.
    cdef bint sides_change = sides == FL_WRAP or columns & 7
    cdef uint8_t in_last_byte = first_cells(columns & 7, is_big)
    cdef fl_circuit own
    cdef const fl_circuit *circuit = circuit_of(stack.rule, slab.board, &own)
    while top < slab.stop:
        first, count = row_at(stack, slab.board, top), min(layout.strip_rows, slab.stop - top)
        is_last = top + count == slab.stop
        copy_rows(stack, first, strip, pitch, count + 1 - is_last, False)
        if is_last:
            memcpy(strip + count * pitch, slab.scratch, stack.cols)
        if sides_change or (top == slab.start and slab.generation == 0):
            set_sides(strip - pitch, count + 2, pitch, columns, is_big, sides)
        stack.rule.kernels.step_bit_rows(
            first if layout.is_direct else results, stack.row_stride if layout.is_direct else pitch,
            strip, pitch, count, stack.cols, -1 if is_big else 1, circuit)
        if not layout.is_direct:
            copy_rows(stack, first, results, pitch, count, True)
        if columns & 7:
            for row in range(count):
                first[row * row_stride + last_byte] &= in_last_byte
        if not is_last:
            memcpy(strip - pitch, strip + (count - 1) * pitch, stack.cols)
        top += count


cdef RowKernel bit_row_kernel(Stack *stack, Py_ssize_t columns, bint is_big, CompiledRule compiled,
                              StripLayout *layout) noexcept:
    """Scratch has the row below the slab, the strip with its two old rows, and perhaps results."""
    stack.rule = &compiled.oriented[0][is_big]
    layout.columns, layout.is_big = columns, is_big
    layout.is_direct = stack.col_stride == 1 and stack.cols >= stack.rule.kernels.vector_bytes
    layout.pitch = round_up(stack.cols + 2, FL_MAX_VECTOR)
    layout.strip_rows = max(<Py_ssize_t>MIN_STRIP_ROWS,
                            min(<Py_ssize_t>MAX_STRIP_ROWS, STRIP_BYTES // stack.cols & -2))
    cdef Py_ssize_t rows = 3 + layout.strip_rows * (2 - layout.is_direct)
    return RowKernel(stack, save_bit_row_edges, step_bit_row_slab, record=NULL, settings=layout,
                     scratch_size=rows * layout.pitch + FL_MAX_VECTOR, reach=1,
                     work=stack.rows * (columns + ROW_COST))
