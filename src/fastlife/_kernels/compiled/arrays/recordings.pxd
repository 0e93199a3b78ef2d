from libc.stdint cimport int64_t

from fastlife._kernels.compiled.arrays.boards cimport Boards
from fastlife._kernels.compiled.team cimport Team


cdef int64_t advance_watching(Boards source, Boards target, int64_t generations,
                              int64_t more_if_quiet, Team team) except -1
