"""One generation in place, with no second board.

Pass one leaves each cell's state in bit 0 and writes its next state to bit 1. Pass two shifts
right. Pass two trails pass one by a row, so the board crosses the memory bus once; simd/twopass.h
has the inner loop.

A slab is a run of rows that one thread steps. Before any slab starts, the rows just above and below
each are saved in its scratch, which is also how walls and the torus are given.

Rows of bytes under a B/S rule are stepped where they lie. Other cells are staged as bytes, a few
rows at a time, and other rules pack those rows for their circuit.
"""

from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from libc.string cimport memcpy, memset

from fastlife._native.boards cimport (Scratch, copy_board, face_memory, format_of, has_byte_rows,
                                      read_rows, row_at, slot, write_rows)
from fastlife._native.simd cimport (FL_MAX_VECTOR, FL_TOTALISTIC, FL_WRAP, Physics, divide_up,
                                    round_up)

import numpy as np

cdef enum:
    STACK_SCRATCH = 16384  # bytes; enough that boards which take under 10 us never allocate
    STAGED_BYTES = 16384  # of the caller's cells, which stay in L1 between reading and writing
    PACKED_CELLS = 65536  # more rows for each lane waste less on the two that frame them
    BATCH_CELLS = 1 << 18  # about 10 us of small boards, so that threads seldom meet at the counter

cdef object BYTE = np.dtype(np.uint8)


cdef inline bint needs_circuit(const Stack *board) noexcept nogil:
    return board.physics.rule.family > FL_TOTALISTIC


cdef inline bint is_direct(const Stack *board) noexcept nogil:
    return has_byte_rows(board) and not needs_circuit(board)


cdef inline Py_ssize_t staged_rows(const Stack *board) noexcept nogil:
    if needs_circuit(board):
        return round_up(min(board.rows, max(1, PACKED_CELLS // board.cols)), 8)
    return min(board.rows,
               round_up(max(1, STAGED_BYTES // max(2, board.format.size) // board.cols), 4))


cdef Py_ssize_t scratch_size(const Stack *board) noexcept nogil:
    """The two saved rows, then any staged rows, then any packed ones before and after a step."""
    cdef Py_ssize_t rows = 2
    if is_direct(board):
        return rows * board.cols
    rows += staged_rows(board) + 2
    if needs_circuit(board):
        rows += staged_rows(board) // 4 + 2
    return rows * (board.cols + 2) + 2 * FL_MAX_VECTOR


cdef inline void save_row(const Stack *board, Py_ssize_t index, Py_ssize_t row,
                          uint8_t *saved) noexcept nogil:
    if not 0 <= row < board.rows:
        if board.physics.row_edge != FL_WRAP:
            memset(saved, board.physics.row_edge, board.cols)
            return
        row = board.rows - 1 if row < 0 else 0
    read_rows(board, row_at(board, index, row), 1, saved, board.cols)


cdef inline void save_edges(const Stack *board, Py_ssize_t index, Py_ssize_t start,
                            Py_ssize_t stop, uint8_t *scratch) noexcept nogil:
    save_row(board, index, start - 1, scratch)
    save_row(board, index, stop, scratch + board.cols)


cdef void step_slab(const Stack *board, uint8_t *first, Py_ssize_t rows,
                    uint8_t *scratch) noexcept nogil:
    cdef const Physics *physics = board.physics
    if not is_direct(board):
        step_staged(board, first, rows, scratch)
        return
    physics.kernels.mark_rows(first, board.row_stride, rows, board.cols, scratch,
                              scratch + board.cols, physics.col_edge, &physics.rule)
    physics.kernels.shift_row(first + (rows - 1) * board.row_stride, board.cols)


cdef void step_staged(const Stack *board, uint8_t *first, Py_ssize_t rows,
                      uint8_t *scratch) noexcept nogil:
    """Staged row 0 holds the old row above a band, and the one after the band the old row below."""
    cdef const Physics *physics = board.physics
    cdef Py_ssize_t count, cols = board.cols, band = staged_rows(board)
    cdef Py_ssize_t side = needs_circuit(board), pitch = cols + 2 * side
    cdef uint8_t *staged = scratch + 2 * cols + side
    memcpy(staged, scratch, cols)
    read_rows(board, first, 1, staged + pitch, pitch)
    while True:
        count = min(band, rows)
        rows -= count
        read_rows(board, first + board.row_stride, count - (rows == 0), staged + 2 * pitch, pitch)
        if not rows:
            memcpy(staged + (count + 1) * pitch, scratch + cols, cols)
        if side:
            step_by_circuit(physics, staged - 1, count, pitch, staged - 1 + (band + 2) * pitch)
        else:
            physics.kernels.mark_rows(staged + pitch, pitch, count, cols, staged,
                                      staged + (count + 1) * pitch, physics.col_edge, &physics.rule)
            memcpy(staged, staged + count * pitch, cols)
            physics.kernels.shift_row(staged + count * pitch, cols)
        write_rows(board, first, count, staged + pitch, pitch)
        if not rows:
            return
        memcpy(staged + pitch, staged + (count + 1) * pitch, cols)
        first += count * board.row_stride


cdef void step_by_circuit(const Physics *physics, uint8_t *staged, Py_ssize_t count,
                          Py_ssize_t pitch, uint8_t *packed) noexcept nogil:
    """Step staged rows 1 to `count`, which have a spare cell on each side, as eight lanes."""
    cdef Py_ssize_t i, size = divide_up(count, 8) * pitch
    cdef uint8_t *row
    cdef uint8_t *lanes[8]
    cdef uint8_t *before = packed + 1
    cdef uint8_t *after = before + size + 2 * pitch + FL_MAX_VECTOR
    for i in range(count + 2):
        row = staged + i * pitch
        if physics.col_edge == FL_WRAP:
            row[0], row[pitch - 1] = row[pitch - 2], row[1]
        else:
            row[0] = row[pitch - 1] = physics.col_edge
    for i in range(8):
        lanes[i] = staged + i * size
    physics.kernels.pack(before, lanes, size + 2 * pitch)
    memcpy(staged, staged + count * pitch, pitch)
    physics.kernels.step_sheet(after, pitch, before + pitch, pitch, 1, size, 1, &physics.rule)
    for i in range(8):
        lanes[i] += pitch
    physics.kernels.unpack(after, lanes, size)


cdef inline uint8_t *cell_at(const Stack *board, Py_ssize_t index, Py_ssize_t row,
                             Py_ssize_t col) noexcept nogil:
    return row_at(board, index, row) + col * board.col_stride


cdef int foresee_corners(const Stack *board, Py_ssize_t index) noexcept nogil:
    """Return a bit for the next state of each corner cell, if the sweep would get those wrong."""
    cdef int corner, i, number, fates = 0
    cdef Py_ssize_t row, col
    cdef uint8_t state
    for corner in range(4 * board.physics.rows_own_corners):
        number = 0
        for i in range(9):
            row = corner // 2 * (board.rows - 1) + i // 3 - 1
            col = corner % 2 * (board.cols - 1) + i % 3 - 1
            state = board.physics.col_edge if 0 <= row < board.rows else board.physics.row_edge
            if 0 <= row < board.rows and 0 <= col < board.cols:
                board.physics.kernels.read_cells(&state, cell_at(board, index, row, col), 0, 1,
                                                 board.format)
            number = 2 * number + state
        fates |= board.physics.table[number] << corner
    return fates


cdef inline void mend_corners(const Stack *board, Py_ssize_t index, int fates) noexcept nogil:
    cdef int corner
    cdef uint8_t state
    for corner in range(4 * board.physics.rows_own_corners):
        state = fates >> corner & 1
        board.physics.kernels.write_cells(
            &state,
            cell_at(board, index, corner // 2 * (board.rows - 1), corner % 2 * (board.cols - 1)),
            0, 1, board.format)


cdef inline void step_whole(const Stack *board, Py_ssize_t index, uint8_t *scratch) noexcept nogil:
    cdef int fates = foresee_corners(board, index)
    save_edges(board, index, 0, board.rows, scratch)
    step_slab(board, row_at(board, index, 0), board.rows, scratch)
    mend_corners(board, index, fates)


cdef int repeat(const Stack *board, int64_t generations) except -1 nogil:
    cdef uint8_t on_stack[STACK_SCRATCH]
    cdef uint8_t *scratch = on_stack
    cdef Py_ssize_t index, size = scratch_size(board)
    if size > STACK_SCRATCH:
        scratch = <uint8_t *>PyMem_RawCalloc(size, 1)
        if not scratch:
            raise MemoryError("no memory for a few rows of scratch; the board is unchanged")
    for index in range(board.count):
        for _ in range(generations):
            step_whole(board, index, scratch)
    if size > STACK_SCRATCH:
        PyMem_RawFree(scratch)
    return 0


cdef int step_briefly(const Stack *board, int64_t generations) except -1:
    """Step boards for so short a time that releasing the GIL would not pay."""
    return repeat(board, generations)


cdef int step_board(uint8_t[:, :] board, Law law) except -1:
    """Step one board of bytes once, on this thread."""
    cdef Stack stack = Stack(&board[0, 0], 1, board.shape[0], board.shape[1],
                             0, board.strides[0], board.strides[1], format_of(BYTE), NULL)
    face_memory(&stack, NULL, law)
    with nogil:
        repeat(&stack, 1)
    return 0


cdef class Job:
    cdef const Stack *source
    cdef const Stack *target
    cdef const int64_t[:] generations
    cdef Team team
    cdef Scratch scratch
    cdef Py_ssize_t batch  # boards in a task
    cdef Py_ssize_t index, slabs  # the board that is being shared, and in how many parts

    cdef void step_batch(self, Py_ssize_t start, Py_ssize_t seat) noexcept nogil:
        cdef Py_ssize_t index, part
        cdef int fates
        for index in range(start, min(start + self.batch, self.source.count)):
            if self.source.cells != self.target.cells or not self.generations[index]:
                if self.team.stopped:
                    return
                copy_board(self.source, self.target, index)
            for _ in range(self.generations[index]):
                if not self.team.keep_going(seat, self.target.rows * (self.target.cols + 64)):
                    return
                if self.slabs == 1:
                    step_whole(self.target, index, slot(self.scratch, seat))
                    continue
                self.index, fates = index, foresee_corners(self.target, index)
                for part in range(self.slabs):
                    save_edges(self.target, index, self.first_row(part), self.first_row(part + 1),
                               slot(self.scratch, part))
                self.team.share(slab_task, <void *>self, self.slabs, seat)
                mend_corners(self.target, index, fates)

    cdef Py_ssize_t first_row(self, Py_ssize_t part) noexcept nogil:
        return <int64_t>self.target.rows * part // self.slabs


cdef void slab_task(void *job, Py_ssize_t part, Py_ssize_t _seat) noexcept nogil:
    cdef Py_ssize_t start = (<Job>job).first_row(part), stop = (<Job>job).first_row(part + 1)
    step_slab((<Job>job).target, row_at((<Job>job).target, (<Job>job).index, start), stop - start,
              slot((<Job>job).scratch, part))


cdef void batch_task(void *job, Py_ssize_t batch, Py_ssize_t seat) noexcept nogil:
    (<Job>job).step_batch(batch * (<Job>job).batch, seat)


cdef int step_stack(const Stack *source, const Stack *target, const int64_t[:] generations,
                    Team team) except -1:
    """Step each board by its own count. Threads take whole boards, or slabs if boards are few."""
    cdef Job job = Job()
    job.source, job.target, job.generations, job.team = source, target, generations, team
    job.batch, job.slabs = max(1, BATCH_CELLS // (source.rows * source.cols)), 1
    if source.count < 4 * team.size and job.batch == 1:
        # Sixteen rows a slab at least, so that the saved rows stay a small share of the board.
        job.batch, job.slabs = source.count, max(1, min(team.size, source.rows // 16))
    job.scratch = Scratch(team.size if job.batch < source.count else job.slabs,
                          scratch_size(target))
    with nogil:
        team.share(batch_task, <void *>job, divide_up(source.count, job.batch), 0)
    return 0
