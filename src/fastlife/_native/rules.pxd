from libc.stdint cimport uint8_t, uint32_t

from fastlife._native.kernels cimport fl_circuit, fl_edge, fl_kernels


cdef struct OrientedRule:
    const fl_kernels *kernels
    fl_circuit circuit
    fl_edge row_edge  # beyond the first and last rows
    fl_edge col_edge
    # Where unlike walls meet, the corner is the columns' wall, unless the board is transposed.
    bint rows_own_corners
    uint8_t table[512]  # the next state of each neighbourhood, as _rules/tables.py numbers them
    const uint32_t *codes  # unless NULL, a B/S rule for each board, in place of circuit and table


cdef class CompiledRule:
    cdef OrientedRule oriented[2][2]  # [transposed][mirrored]
    cdef OrientedRule second  # what the plane takes turns with, under some B0 rules
    cdef const uint32_t[::1] codes
