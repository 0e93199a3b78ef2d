"""Sends each call to the engine that is fastest for it, by the shortest way."""

import numpy as np

cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport llabs

from fastlife._native.arrays cimport packed, sweeps, twopass
from fastlife._native.arrays.boards cimport Boards, Stack, face_memory, format_of
from fastlife._native.arrays.sheet cimport Shape, shape_for
from fastlife._native.kernels cimport fl_format
from fastlife._native.rules cimport CompiledRule
from fastlife._native.team cimport Team

from fastlife._shared.workers import WORK_PER_THREAD

cdef enum:
    # In cell updates, about 5 us. Below this releasing the GIL would be much of the call, and
    # packing would not repay its setting up.
    BRIEF_WORK = 1 << 17
    # Up to here a cell at a time is as fast as a sweep, whose vectors would be nearly empty.
    PLAIN_CELLS = 9
    # A row costs about as much as this many more cells, whatever its length.
    ROW_COST = 64
    # Packing may take this much beyond three bits a cell.
    PACKED_ALLOWANCE = 1 << 20

# The API starts no threads below this, so up to here it has nothing to decide.
cdef int64_t SINGLE_THREAD_WORK = 2 * WORK_PER_THREAD

cnp.import_array()
cdef uint8_t[:, :] any_view = np.zeros((1, 1), np.uint8)
cdef object ndarray = np.ndarray
cdef const fl_format *byte_format = format_of(np.dtype(np.uint8))

# The API files compiled rules here by the caller's own rule, and then boundary.
cdef dict rules_by_spelling = {}
known_rules = rules_by_spelling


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
        compiled = rules_by_spelling[rule][boundary]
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
    cdef Stack as_indexed = stack
    face_memory(&stack, NULL, <CompiledRule>compiled)
    if (stack.col_stride < stack.format.size or
            stack.rows > 1 and llabs(stack.row_stride) < stack.cols * stack.col_stride):
        return False  # cells may overlap
    if is_bytes and stack.count * stack.rows * stack.cols * count <= PLAIN_CELLS:
        step_plainly(&as_indexed, count, <CompiledRule>compiled)
    elif stack.count * stack.rows * (stack.cols + ROW_COST) * count < BRIEF_WORK:
        sweeps.step_briefly(&stack, count)
    elif axes == 3:
        advance(board, None, np.full(stack.count, count, np.int64), compiled, 1)
    elif count == 1 and is_bytes:
        with nogil:
            sweeps.step_briefly(&stack, 1)
    else:
        advance(board[np.newaxis], None, np.array([count], np.int64), compiled, 1)
    return True


cdef void step_plainly(const Stack *stack, int64_t generations, CompiledRule compiled) noexcept:
    """Asking Python for a view would take longer than the step, so aim an old one at the board."""
    cdef uint8_t[:, :] board = any_view
    cdef Py_ssize_t index
    board.shape[0], board.shape[1] = stack.rows, stack.cols
    board.strides[0], board.strides[1] = stack.row_stride, stack.col_stride
    for index in range(stack.count):
        board._data = <char *>(stack.cells + index * stack.board_stride)
        for _ in range(generations):
            twopass.step_board(board, compiled)


cdef bint packing_pays(const Stack *stack, int64_t generations, Py_ssize_t workers) noexcept:
    cdef Shape shape = shape_for(stack, workers, generations)
    cdef Py_ssize_t cells = stack.rows * stack.cols
    if not generations or 2 * shape.size > 3 * cells // 8 + PACKED_ALLOWANCE:
        return False
    if generations == 1:  # only tiny boards, whose rows would leave most of each vector empty
        return stack.count >= 32 and cells < 64 * 64
    return True


def advance(source, target, generations, CompiledRule compiled, Py_ssize_t workers):
    """Step each of (boards, rows, cols) by its own count, into `target` or else in place."""
    cdef Boards before = Boards(source)
    cdef Boards after = before if target is None else Boards(target)
    cdef const int64_t[:] counts = generations
    cdef int64_t most = generations.max() if counts.strides[0] and len(counts) > 1 else counts[0]
    face_memory(&before.stack, NULL if after is before else &after.stack, compiled)
    with Team(workers) as team:
        if packing_pays(&before.stack, most, workers):
            packed.advance(before, after, generations, team)
        else:
            sweeps.step_stack(&before.stack, &after.stack, counts, team)
