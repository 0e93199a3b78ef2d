"""Working memory for compiled code."""

import numpy as np

from fastlife._native.kernels cimport FL_MAX_VECTOR, round_up


cdef class Scratch:
    """Slots of zeroed memory, each aligned for vectors. NumPy asks for huge pages where it can."""

    def __cinit__(self, Py_ssize_t slots, Py_ssize_t size):
        self.size = round_up(size, FL_MAX_VECTOR)
        self.memory = np.zeros(slots * self.size + FL_MAX_VECTOR, np.uint8)
        cdef uint8_t[::1] memory = self.memory
        self.start = &memory[0] + -<size_t>&memory[0] % FL_MAX_VECTOR
