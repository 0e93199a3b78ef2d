from libc.stdint cimport uint8_t

from fastlife._native.rules cimport CompiledRule, OrientedRule


cpdef void step_board(uint8_t[:, :] board, CompiledRule compiled) noexcept nogil
