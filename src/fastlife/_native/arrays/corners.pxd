from fastlife._native.arrays.boards cimport Stack


cdef int foresee_corners(const Stack *board, Py_ssize_t index) noexcept nogil
cdef void mend_corners(const Stack *board, Py_ssize_t index, int fates) noexcept nogil
