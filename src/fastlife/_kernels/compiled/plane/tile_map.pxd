from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from fastlife._kernels.compiled.kernels cimport FL_TILE_SIDE, fl_count_bits, fl_tile


cdef struct Tile:  # three cache lines
    fl_tile core
    int64_t y, x
    Tile *next  # in its bucket, or among the spare tiles
    uint32_t number  # its place in `every`
    uint16_t overlay  # one more than the place of its edits, or 0
    uint8_t is_listed  # to be awake in the next round
    uint8_t missing  # a bit for each direction that leads nowhere


cdef struct Arena:
    Arena *older


cdef class TileMap:
    cdef readonly Py_ssize_t count, awake_count
    cdef Py_ssize_t capacity
    cdef Py_ssize_t used  # tiles from this number on have been spare since the last `clear`
    cdef size_t max_memory
    cdef Arena *arenas
    cdef Tile *spare
    cdef void *lists  # one allocation for all those below, each sized by the capacity
    cdef uint32_t *results
    cdef Tile **buckets
    cdef Tile **every  # spare tiles too
    cdef Tile **awake
    cdef Tile **chosen  # the next round's tiles, or those being read
    cdef uint16_t *changes
    cdef uint8_t *is_woken  # by number: what threads set in place of `is_listed`

    cdef bint grow(self) noexcept nogil
    cdef Tile *find(self, int64_t y, int64_t x) noexcept nogil
    cdef Tile *create(self, int64_t y, int64_t x) noexcept nogil
    cdef Tile *create_beside(self, Tile *tile, unsigned ways) noexcept nogil
    cdef void release(self, Tile *tile) noexcept nogil
    cdef void clear(self) noexcept nogil
    cdef bint add_block(self, int64_t row, int64_t col, uint64_t bits) noexcept nogil
    cdef bint surround(self) noexcept nogil
    cdef Py_ssize_t choose(self, int64_t top, int64_t left, int64_t bottom,
                           int64_t right) noexcept nogil


cdef inline int64_t divide_down(int64_t number, int64_t unit) noexcept nogil:
    return number // unit - (number % unit < 0)


cdef inline int count_rows(const uint32_t *rows) noexcept nogil:
    cdef int r, total = 0
    for r in range(0, FL_TILE_SIDE, 2):
        total += fl_count_bits(rows[r] | (<uint64_t>rows[r + 1] << 32))
    return total
