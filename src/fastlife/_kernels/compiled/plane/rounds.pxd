from fastlife._kernels.compiled.kernels cimport FL_TILE_HALO, fl_visit
from fastlife._kernels.compiled.plane.overlays cimport Overlay
from fastlife._kernels.compiled.plane.tile_map cimport Tile, TileMap
from fastlife._kernels.compiled.rules cimport CompiledRule, OrientedRule
from fastlife._kernels.compiled.team cimport Team

cdef enum:
    ROUND = FL_TILE_HALO


cdef class Rounds(TileMap):
    cdef CompiledRule compiled
    cdef const OrientedRule *rule
    cdef Overlay *overlays
    cdef Py_ssize_t overlay_count, overlay_capacity
    cdef void *visit_memory
    cdef Py_ssize_t lookups, lookups_found  # in this trial of the cache
    cdef Py_ssize_t visits_to_skip  # before the next trial

    cdef Py_ssize_t step_some(self, Tile **tiles, Py_ssize_t count, int generations,
                              Py_ssize_t first_result, fl_visit *visits) noexcept nogil
    cdef fl_visit *recent_visits(self) noexcept nogil
    cdef void wake_overlaid(self) noexcept nogil
    cdef bint make_way(self) noexcept nogil
    cdef void forget_overlays(self) noexcept nogil
    cdef bint run_round(self) noexcept nogil
    cdef bint share_round(self, Team team) noexcept nogil
