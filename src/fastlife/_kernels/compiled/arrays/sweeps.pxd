from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Counts, Stack
from fastlife._kernels.compiled.team cimport Team


cdef int step_briefly(const Stack *board, int64_t generations) except -1 nogil
cdef int step_stack(const Stack *source, const Stack *target, Counts generations,
                    Team team) except -1
