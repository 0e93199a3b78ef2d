"""Stepping what np.packbits makes, in place. A bit row has eight neighbouring cells in each byte.

A strip of rows is copied to scratch, between the old rows above and below it, and given a cell of
margin at each end. simd/bit_rows.h steps it from there back into the board. A stack's `cols` count
bytes here, and `columns` count cells. The big bit order is the little one in a mirror, so it takes
the mirrored rule, and finds a byte's neighbours on the opposite sides.
"""

cdef inline uint8_t bit_for(Py_ssize_t column, bint is_big) noexcept nogil:
    return 1 << ((column & 7) ^ 7 * is_big)


cdef inline void set_sides(uint8_t *row, Py_ssize_t columns, bint is_big,
                           fl_edge edge) noexcept nogil:
    """Set the cells just before and just after a row that has a byte to spare at each end."""
    cdef bint before = edge, after = edge
    cdef uint8_t bit = bit_for(columns, is_big)
    if edge == FL_WRAP:
        before = row[(columns - 1) >> 3] & bit_for(columns - 1, is_big) != 0
        after = row[0] & bit_for(0, is_big) != 0
    (row - 1)[0] = 0xFF * before
    row[columns >> 3] = row[columns >> 3] & ~bit | bit * after


cdef enum:
    STRIP_BYTES = 8192  # a strip and the rows that it came from stay in L1
    # Each strip sums two more rows than it steps. More than 32 would gain little, and the kernel
    # would cut them up again.
    MIN_STRIP_ROWS = 8
    MAX_STRIP_ROWS = 32
    BIT_ROW_SCRATCH = 32768


cdef struct Layout:
    Py_ssize_t columns, strip_rows, pitch, size
    bint is_big
    bint is_direct  # whether whole vectors can be stored to the board's rows


cdef Layout layout_for(Stack *stack, Py_ssize_t columns, bint is_big,
                       CompiledRule compiled) noexcept:
    """Scratch has the row below the slab, the strip with its two old rows, and perhaps results."""
    cdef Layout layout
    stack.rule = &compiled.oriented[0][is_big]
    layout.columns, layout.is_big = columns, is_big
    layout.is_direct = stack.col_stride == 1 and stack.cols >= stack.rule.kernels.vector_bytes
    layout.pitch = round_up(stack.cols + 2, FL_MAX_VECTOR)
    layout.strip_rows = max(<Py_ssize_t>MIN_STRIP_ROWS,
                            min(<Py_ssize_t>MAX_STRIP_ROWS, STRIP_BYTES // stack.cols & -2))
    layout.size = (3 + layout.strip_rows * (2 - layout.is_direct)) * layout.pitch + FL_MAX_VECTOR
    return layout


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


cdef void save_bit_row_edges(const Stack *stack, const Layout *layout, const Slab *slab) noexcept nogil:
    cdef Py_ssize_t place, row
    cdef uint8_t *copy
    for place in range(2):
        row, copy = slab.start - 1 if place else slab.stop, slab.scratch + place * layout.pitch
        if 0 <= row < stack.rows or stack.rule.row_edge == FL_WRAP:
            row = (row + stack.rows) % stack.rows
            copy_rows(stack, row_at(stack, slab.board, row), copy, 0, 1, False)
        else:
            memset(copy, 0xFF * stack.rule.row_edge, stack.cols)


cdef void step_bit_row_slab(const Stack *stack, const Layout *layout, const Slab *slab) noexcept nogil:
    cdef Py_ssize_t row, count, top = slab.start, pitch = layout.pitch, columns = layout.columns
    cdef uint8_t *strip = slab.scratch + 2 * pitch
    cdef uint8_t *results = strip + (layout.strip_rows + 1) * pitch
    cdef uint8_t *first
    cdef bint is_last, is_big = layout.is_big
    cdef fl_edge sides = stack.rule.col_edge
    cdef uint8_t in_last_byte = 0xFF << (-columns & 7) if is_big else 0xFF >> (-columns & 7)
    cdef const fl_circuit *circuit = &stack.rule.circuit
    cdef fl_circuit own_circuit
    if stack.rule.codes:
        own_circuit.family = FL_TOTALISTIC
        set_code(&own_circuit, stack.rule.codes[slab.board], stack.rule.kernels.vector_bytes)
        circuit = &own_circuit
    while top < slab.stop:
        first, count = row_at(stack, slab.board, top), min(layout.strip_rows, slab.stop - top)
        is_last = top + count == slab.stop
        copy_rows(stack, first, strip, pitch, count + 1 - is_last, False)
        if is_last:
            memcpy(strip + count * pitch, slab.scratch, stack.cols)
        for row in range(-1, count + 1):
            set_sides(strip + row * pitch, columns, is_big, sides)
        stack.rule.kernels.step_bit_rows(
            first if layout.is_direct else results, stack.row_stride if layout.is_direct else pitch,
            strip, pitch, count, stack.cols, -1 if is_big else 1, circuit)
        if not layout.is_direct:
            copy_rows(stack, first, results, pitch, count, True)
        if columns & 7:
            for row in range(count):
                first[row * stack.row_stride + (stack.cols - 1) * stack.col_stride] &= in_last_byte
        memcpy(strip - pitch, strip + (count - 1) * pitch, stack.cols)
        top += count


cdef bint step_bit_rows_briefly(Stack *stack, Py_ssize_t columns, bint is_big, int64_t generations,
                       CompiledRule compiled) noexcept:
    """Step a little work on this thread, or return False if the rows are too long."""
    cdef Layout layout = layout_for(stack, columns, is_big, compiled)
    cdef uint8_t on_stack[BIT_ROW_SCRATCH + FL_MAX_VECTOR]
    cdef uint8_t *scratch = on_stack + -<size_t>on_stack % FL_MAX_VECTOR
    cdef Slab slab = Slab(0, 0, stack.rows, 0, scratch)
    if layout.size > BIT_ROW_SCRATCH:
        return False
    while slab.board < stack.count:
        for _ in range(generations):
            save_bit_row_edges(stack, &layout, &slab)
            step_bit_row_slab(stack, &layout, &slab)
        slab.board += 1
    return True


cdef class BitRowJob(SlabJob):
    cdef Layout layout

    cdef void save_edges(self, const Slab *slab) noexcept nogil:
        save_bit_row_edges(self.boards, &self.layout, slab)

    cdef void step_slab(self, const Slab *slab) noexcept nogil:
        step_bit_row_slab(self.boards, &self.layout, slab)


def advance_packed(bits, Py_ssize_t columns, bint is_big, generations, CompiledRule compiled,
            Py_ssize_t workers):
    cdef Boards boards = Boards(bits)
    cdef BitRowJob job = BitRowJob()
    job.layout = layout_for(&boards.stack, columns, is_big, compiled)
    with Team(workers) as team:
        job.run(&boards.stack, counts_of(generations), team, job.layout.size, 1,
                boards.stack.rows * (columns + ROW_COST))
