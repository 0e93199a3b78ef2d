from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.kernels cimport fl_format
from fastlife._kernels.compiled.rules cimport CompiledRule, OrientedRule


cdef struct Stack:
    uint8_t *cells
    Py_ssize_t count, rows, cols
    Py_ssize_t board_stride, row_stride, col_stride  # in bytes
    const fl_format *format
    const OrientedRule *rule


cdef struct Counts:  # the generations of each board of a stack
    const int64_t *each  # NULL if every board has `most`
    int64_t most


cdef class Boards:
    cdef object array
    cdef Stack stack


cdef bint as_stack(array, Stack *stack) except -1
cdef Stack in_bit_rows(const Stack *like, uint8_t *cells, Py_ssize_t pitch) noexcept nogil
cdef Counts counts_of(generations) except *
cdef void face_memory(Stack *source, Stack *target, CompiledRule compiled) noexcept
cdef void read_rows(const Stack *stack, const uint8_t *first, Py_ssize_t count, uint8_t *states,
                    Py_ssize_t pitch) noexcept nogil
cdef void read_row_or_wall(const Stack *stack, Py_ssize_t index, Py_ssize_t row,
                           uint8_t *states) noexcept nogil
cdef void write_rows(const Stack *stack, uint8_t *first, Py_ssize_t count, const uint8_t *states,
                     Py_ssize_t pitch) noexcept nogil
cdef void copy_board(const Stack *source, const Stack *target, Py_ssize_t index) noexcept nogil
cdef void pack_rows(const Stack *stack, uint8_t **firsts, Py_ssize_t count,
                    uint8_t *packed) noexcept nogil
cdef void unpack_rows(const Stack *stack, uint8_t **firsts, Py_ssize_t count,
                      const uint8_t *packed) noexcept nogil


cdef inline uint8_t *row_at(const Stack *stack, Py_ssize_t board, Py_ssize_t row) noexcept nogil:
    return stack.cells + board * stack.board_stride + row * stack.row_stride


cdef inline int64_t count_of(Counts counts, Py_ssize_t board) noexcept nogil:
    return counts.each[board] if counts.each else counts.most


cdef inline bint has_byte_rows(const Stack *stack) noexcept nogil:
    return stack.format.size == 1 and stack.col_stride == 1
