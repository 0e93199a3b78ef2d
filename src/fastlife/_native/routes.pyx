"""Sends each call to the engine that is fastest for it, by the shortest way."""

import numpy as np

from cpython.buffer cimport PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t, uint8_t

from fastlife._native cimport packed, twopass
from fastlife._native.boards cimport Boards, Stack, face_memory, format_of, has_byte_rows
from fastlife._native.sheet cimport Shape, shape_for
from fastlife._native.simd cimport FL_TOTALISTIC, Law
from fastlife._native.team cimport Team

cdef enum:
    # In cell updates. Below this, a memoryview and releasing the GIL would be a tenth of the call.
    BRIEF_WORK = 1 << 16
    # Below this, packing has not yet paid for the 5 us that it takes to set up.
    PACKED_WORK = 1 << 18
    # The Python API starts no threads below this, so up to here it has nothing to decide.
    SINGLE_THREAD_WORK = 1 << 22
    # A row costs about as much as this many more cells, whatever its length.
    ROW_COST = 64
    # Packing may take this much beyond three bits a cell.
    PACKED_ALLOWANCE = 1 << 20

cdef object ndarray = np.ndarray

# The API files compiled laws here under the caller's own (rule, boundary).
cdef dict known_laws = {}
laws = known_laws


def try_step(board, generations, rule, boundary, workers):
    """Step one plain array, unless there is anything to check or decide: then return False."""
    cdef Py_buffer buffer
    cdef Stack stack
    cdef int overflow
    if (type(board) is not ndarray or type(generations) is not int or
            not (workers is None or type(workers) is int and (workers > 0 or workers == -1))):
        return False
    cdef int64_t count = PyLong_AsLongLongAndOverflow(generations, &overflow)
    try:
        law = known_laws.get((rule, boundary))
        if law is None or not 0 < count < SINGLE_THREAD_WORK:
            return False
        stack.format = format_of(board.dtype)
        PyObject_GetBuffer(board, &buffer, PyBUF_STRIDES | PyBUF_WRITABLE)
    except (TypeError, ValueError):
        return False
    try:
        if buffer.ndim != 2 or not buffer.len:
            return False
        stack = Stack(<uint8_t *>buffer.buf, 1, buffer.shape[0], buffer.shape[1],
                      0, buffer.strides[0], buffer.strides[1], stack.format, NULL)
        face_memory(&stack, NULL, <Law>law)
        if (stack.rows * stack.cols >= SINGLE_THREAD_WORK // count or
                stack.col_stride < buffer.itemsize or
                stack.rows > 1 and abs(stack.row_stride) < stack.cols * stack.col_stride):
            return False  # too long, or cells may overlap
        if stack.rows * (stack.cols + ROW_COST) * count < BRIEF_WORK * (1 if count == 1 else 2):
            twopass.step_briefly(&stack, count)
        elif count == 1 and has_byte_rows(&stack):
            twopass.step_board(board if board.dtype.kind != "i" else board.view(np.uint8), <Law>law)
        else:
            advance(board[np.newaxis], None, np.array([count], np.int64), law, 1)
        return True
    finally:
        PyBuffer_Release(&buffer)


cdef bint packing_pays(const Stack *stack, int64_t generations, Py_ssize_t workers) noexcept:
    cdef Shape shape = shape_for(stack, workers, generations)
    cdef Py_ssize_t cells = stack.rows * stack.cols
    if not generations or 2 * shape.size > 3 * cells // 8 + PACKED_ALLOWANCE:
        return False
    if generations == 1:  # only tiny boards, whose rows would leave most of each vector empty
        return stack.count >= 32 and cells <= 32 * 32
    return True


def advance(source, target, generations, Law law, Py_ssize_t workers):
    """Step each of (boards, rows, cols) by its own count, into `target` or else in place."""
    cdef Boards before = Boards(source)
    cdef Boards after = before if target is None else Boards(target)
    cdef const int64_t[:] counts = generations
    cdef int64_t most = generations.max() if counts.strides[0] and len(counts) > 1 else counts[0]
    face_memory(&before.stack, NULL if after is before else &after.stack, law)
    with Team(workers) as team:
        if packing_pays(&before.stack, most, workers):
            packed.advance(before, after, generations, team)
        else:
            twopass.step_stack(&before.stack, &after.stack, counts, team)
