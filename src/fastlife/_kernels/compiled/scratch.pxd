from libc.stdint cimport uint8_t


cdef class Scratch:
    cdef object memory
    cdef uint8_t *start
    cdef Py_ssize_t size


cdef inline uint8_t *slot(Scratch scratch, Py_ssize_t index) noexcept nogil:
    return scratch.start + index * scratch.size
