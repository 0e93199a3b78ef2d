"""Sends each call to the engine that is fastest for it, by the shortest way."""

import numpy as np

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport llabs

from fastlife._native cimport packed, twopass
from fastlife._native.boards cimport Boards, Stack, face_memory, format_of
from fastlife._native.sheet cimport Shape, shape_for
from fastlife._native.simd cimport Law, fl_format
from fastlife._native.team cimport Team

cdef enum:
    # In cell updates, about 5 us. Below this a memoryview and releasing the GIL would be a tenth of
    # the call, and packing would not repay its setting up.
    BRIEF_WORK = 1 << 17
    # The Python API starts no threads below this, so up to here it has nothing to decide.
    SINGLE_THREAD_WORK = 1 << 22
    # A row costs about as much as this many more cells, whatever its length.
    ROW_COST = 64
    # Packing may take this much beyond three bits a cell.
    PACKED_ALLOWANCE = 1 << 20

cnp.import_array()
cdef object ndarray = np.ndarray
cdef const fl_format *byte_format = format_of(np.dtype(np.uint8))

# The API files compiled laws here by the caller's own rule, and then boundary.
cdef dict known_laws = {}
laws = known_laws


def try_step(board, generations, rule, boundary, workers):
    """Step a plain board or stack, or return False if there is anything to check or decide."""
    cdef int overflow
    if (type(board) is not ndarray or type(generations) is not int or
            not (workers is None or type(workers) is int and (workers > 0 or workers == -1))):
        return False
    cdef cnp.ndarray array = <cnp.ndarray>board
    cdef int64_t count = PyLong_AsLongLongAndOverflow(generations, &overflow)
    cdef int axes = cnp.PyArray_NDIM(array)
    if not (0 < count < SINGLE_THREAD_WORK and
            (axes == 2 or axes == 3 and cnp.PyArray_IS_C_CONTIGUOUS(array)) and
            cnp.PyArray_ISWRITEABLE(array) and cnp.PyArray_ISNUMBER(array) and
            not cnp.PyArray_ISCOMPLEX(array)):
        return False
    try:
        law = known_laws[rule][boundary]
    except (KeyError, TypeError):
        return False

    cdef int kind = cnp.PyArray_TYPE(array)
    cdef bint is_bytes = kind == cnp.NPY_UBYTE or kind == cnp.NPY_BOOL
    cdef const fl_format *format = byte_format if is_bytes else format_of(array.descr)
    cdef const cnp.npy_intp *shape = cnp.PyArray_DIMS(array) + axes - 2
    cdef const cnp.npy_intp *strides = cnp.PyArray_STRIDES(array) + axes - 2
    cdef Stack stack = Stack(<uint8_t *>cnp.PyArray_DATA(array), 1, shape[0], shape[1],
                             0, strides[0], strides[1], format, NULL)
    if axes == 3:
        stack.count, stack.board_stride = cnp.PyArray_DIM(array, 0), cnp.PyArray_STRIDE(array, 0)
    if not 0 < stack.count * stack.rows * stack.cols < SINGLE_THREAD_WORK // count:
        return False
    face_memory(&stack, NULL, <Law>law)
    if (stack.col_stride < stack.format.size or
            stack.rows > 1 and llabs(stack.row_stride) < stack.cols * stack.col_stride):
        return False  # cells may overlap
    if stack.count * stack.rows * (stack.cols + ROW_COST) * count < BRIEF_WORK:
        twopass.step_briefly(&stack, count)
    elif axes == 3:
        advance(board, None, np.full(stack.count, count, np.int64), law, 1)
    elif count == 1 and is_bytes:
        twopass.step_board(board, <Law>law)
    else:
        advance(board[np.newaxis], None, np.array([count], np.int64), law, 1)
    return True


cdef bint packing_pays(const Stack *stack, int64_t generations, Py_ssize_t workers) noexcept:
    cdef Shape shape = shape_for(stack, workers, generations)
    cdef Py_ssize_t cells = stack.rows * stack.cols
    if not generations or 2 * shape.size > 3 * cells // 8 + PACKED_ALLOWANCE:
        return False
    if generations == 1:  # only tiny boards, whose rows would leave most of each vector empty
        return stack.count >= 32 and cells < 64 * 64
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
