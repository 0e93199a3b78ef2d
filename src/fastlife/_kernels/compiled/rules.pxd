from libc.stdint cimport uint8_t, uint32_t

from fastlife._kernels.compiled.kernels cimport fl_circuit, fl_edge, fl_kernels


cdef struct OrientedRule:
    const fl_kernels *kernels
    fl_circuit circuit
    fl_edge row_edge  # beyond the first and last rows
    fl_edge col_edge
    const uint32_t *codes  # unless NULL, a B/S rule for each board, in place of the circuit


cdef const fl_kernels *kernels_for(str instruction_set) except NULL
cdef fl_edge edge_for(edge) except *


cdef class CompiledRule:
    cdef OrientedRule oriented[2][2]  # [transposed][mirrored]
    cdef OrientedRule second  # for the plane's odd generations, under some B0 rules
    cdef bint has_unlike_walls
    cdef const uint32_t[::1] codes
