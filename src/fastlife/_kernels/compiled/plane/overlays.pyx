"""Edits to tiles in the middle of a round.

A tile's rows lag up to three generations behind, and bringing every tile up to date would cost far
more than an edit should. So an edit is laid over the squares that can see it, and those few are
stepped a generation at a time until the round ends.
"""

from fastlife._kernels.compiled.kernels cimport (FL_E, FL_N, FL_NE, FL_NW, FL_S, FL_SE, FL_SW, FL_TILE_SIDE,
                                       FL_W, fl_circuit, fl_tile)

cdef enum:
    OWN_COLUMNS = 0x0FFFFFF0


cdef inline uint32_t join_row(const fl_tile *west, const fl_tile *middle, const fl_tile *east,
                              int row) noexcept nogil:
    return (west.rows[row] >> FL_TILE_SIDE) | middle.rows[row] | (east.rows[row] << FL_TILE_SIDE)


cdef void step_overlaid(const Overlay *overlay, int generations, const OrientedRule *rule,
                        uint32_t *result) noexcept nogil:
    """Give a tile's rows up to a round on, with the edits made by then."""
    cdef uint32_t square[FL_SQUARE_SIDE]
    cdef fl_tile **around = overlay.tile.core.around
    cdef const fl_circuit *circuit = &rule.circuit
    cdef int r, done
    for r in range(FL_TILE_HALO):
        square[r] = join_row(around[<int>FL_NW], around[<int>FL_N], around[<int>FL_NE],
                             FL_TILE_SIDE - FL_TILE_HALO + r)
        square[FL_TILE_HALO + FL_TILE_SIDE + r] = join_row(
            around[<int>FL_SW], around[<int>FL_S], around[<int>FL_SE], r)
    for r in range(FL_TILE_SIDE):
        square[FL_TILE_HALO + r] = join_row(around[<int>FL_W], &overlay.tile.core,
                                            around[<int>FL_E], r)
    for done in range(generations + 1):
        if done:
            rule.kernels.step_square_once(square, circuit)
            circuit = circuit.following
        if done < FL_TILE_HALO:
            for r in range(FL_SQUARE_SIDE):
                square[r] = (square[r] & ~overlay.assigned[done][r]) | overlay.states[done][r]
    for r in range(FL_TILE_SIDE):
        result[r] = square[FL_TILE_HALO + r] & OWN_COLUMNS
