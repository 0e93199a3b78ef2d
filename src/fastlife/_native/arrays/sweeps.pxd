from libc.stdint cimport int64_t, uint8_t

from fastlife._native.arrays.boards cimport Counts, Stack
from fastlife._native.team cimport Team


cdef int step_briefly(const Stack *board, int64_t generations) except -1 nogil
cdef int step_stack(const Stack *source, const Stack *target, Counts generations,
                    Team team) except -1
