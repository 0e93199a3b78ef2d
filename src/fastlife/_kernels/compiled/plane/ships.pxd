from libc.stdint cimport int64_t, uint32_t

from fastlife._kernels.compiled.kernels cimport FL_TILE_SIDE
from fastlife._kernels.compiled.plane.rounds cimport Rounds
from fastlife._kernels.compiled.plane.tile_map cimport Tile

cdef enum:
    MAX_SHIPS = 64  # any more stay on the tiles


cdef struct Ship:
    uint32_t rows[FL_TILE_SIDE]  # as its tile held them
    int64_t top, left  # of those rows, now
    int64_t down, across  # in a round
    int64_t safe_rounds  # for which nothing can reach it
    int population


cdef class Harbour(Rounds):
    cdef Ship ships[MAX_SHIPS]
    cdef Py_ssize_t ship_count

    cdef void step_alone(self, const uint32_t *rows, int generations,
                         uint32_t *result) noexcept nogil
    cdef int64_t safe_rounds(self, const Ship *ship, const Tile *own) noexcept nogil
    cdef void launch(self, Tile *tile, int rounds) noexcept nogil
    cdef bint land(self, Py_ssize_t index) noexcept nogil
    cdef bint sail(self, int rounds) noexcept nogil
    cdef int64_t population(self) noexcept nogil
