"""Working memory for compiled code."""

cimport numpy as cnp

from fastlife._kernels.compiled.kernels cimport FL_MAX_VECTOR, round_up

cnp.import_array()


cdef class Scratch:
    """Slots of zeroed memory, each aligned for vectors. NumPy asks for huge pages where it can."""

    def __cinit__(self, Py_ssize_t slots, Py_ssize_t size):
        self.size = round_up(size, FL_MAX_VECTOR)
        cdef cnp.npy_intp total = slots * self.size + FL_MAX_VECTOR
        self.memory = cnp.PyArray_ZEROS(1, &total, cnp.NPY_UBYTE, 0)
        cdef uint8_t *memory = <uint8_t *>cnp.PyArray_DATA(<cnp.ndarray>self.memory)
        self.start = memory + -<size_t>memory % FL_MAX_VECTOR
