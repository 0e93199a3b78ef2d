from libc.stdint cimport uint8_t, uint32_t

from fastlife._kernels.compiled.kernels cimport fl_circuit


cdef void set_code(fl_circuit *circuit, uint32_t code, Py_ssize_t vector_bytes) noexcept nogil
cdef void set_lane_code(uint8_t *lane_terms, uint32_t code, Py_ssize_t lane, Py_ssize_t element,
                        Py_ssize_t vector_bytes) noexcept nogil
