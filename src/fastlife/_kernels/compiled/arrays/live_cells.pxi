"""Following the box around a board's live cells, so that empty space is not stepped."""

cdef enum:
    # The box is found again when light could have gone this small a part of its shorter side.
    BOX_SHARE = 4


cdef struct Span:
    Py_ssize_t start, stop


cdef bint shrink_to_cells(const Stack *board, Span *rows, Span *cols, uint8_t *in_col) noexcept:
    """Return False if the box is empty. `in_col` is a row of scratch."""
    cdef Py_ssize_t row, col, left = cols.start, right = cols.stop
    cdef Span found = Span(rows.stop, 0)
    cdef uint8_t in_row
    memset(in_col + left, 0, right - left)
    for row in range(rows.start, rows.stop):
        cells, in_row = row_at(board, 0, row), 0
        for col in range(left, right):
            in_row |= cells[col]
            in_col[col] |= cells[col]
        if in_row:
            found = Span(min(found.start, row), row + 1)
    if not found.stop:
        return False
    while not in_col[left]:
        left += 1
    while not in_col[right - 1]:
        right -= 1
    rows[0], cols[0] = found, Span(left, right)
    return True


def step_live_cells(CountingRule rule, array, Py_ssize_t radius, int64_t least, int64_t most,
                    Py_ssize_t workers):
    """See `Stepper.advance_live_cells`. The board's rows must be bytes."""
    cdef Stack board, part
    as_stack(array, &board)
    cdef Span rows = Span(0, board.rows), cols = Span(0, board.cols)
    cdef Scratch in_col = Scratch(1, board.cols)
    cdef CounterCall call = rule.new_call()
    cdef int64_t count, reach, room, done = 0
    while done < most and shrink_to_cells(&board, &rows, &cols, in_col.start):
        room = min(rows.start, cols.start, board.rows - rows.stop, board.cols - cols.stop) // radius
        count = min(rows.stop - rows.start, cols.stop - cols.start) // (BOX_SHARE * radius)
        count = min(max(<int64_t>1, count), max(least - done, min(room, most - done)))
        if not count:
            break
        reach = count * radius
        rows = Span(max(0, rows.start - reach), min(board.rows, rows.stop + reach))
        cols = Span(max(0, cols.start - reach), min(board.cols, cols.stop + reach))
        part, part.cells = board, row_at(&board, 0, rows.start) + cols.start
        part.rows, part.cols = rows.stop - rows.start, cols.stop - cols.start
        run_counting(rule, &part, &call, Counts(NULL, count), workers)
        done += count
    return max(least, done)
