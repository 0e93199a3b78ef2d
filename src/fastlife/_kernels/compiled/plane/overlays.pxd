from libc.stdint cimport uint32_t

from fastlife._kernels.compiled.kernels cimport FL_SQUARE_SIDE, FL_TILE_HALO
from fastlife._kernels.compiled.plane.tile_map cimport Tile
from fastlife._kernels.compiled.rules cimport OrientedRule


cdef struct Overlay:
    Tile *tile
    # For each generation of the round, the cells of the square that were set, and their states.
    uint32_t assigned[FL_TILE_HALO][FL_SQUARE_SIDE]
    uint32_t states[FL_TILE_HALO][FL_SQUARE_SIDE]


cdef void step_overlaid(const Overlay *overlay, int generations, const OrientedRule *rule,
                        uint32_t *result) noexcept nogil
