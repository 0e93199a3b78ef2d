"""The plane as 24x24 tiles, of which only those that are changing get stepped.

A round takes every awake tile four generations on, with a halo of four cells from its neighbours
(simd/squares.h). A tile that ends a round as it began, and sees no change in its halo, sleeps; so
still lifes and periods 2 and 4 cost nothing. Between rounds:

- every tile that has a live cell in itself or its halo exists, and a missing one is `nowhere`;
- the rows hold the last whole round, and readers work out the 0 to 3 `pending` generations afresh.

Cells come and go as 8x8 blocks, three to a side of a tile, which `_cells.blocks` describes.
"""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cpython.time cimport monotonic
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastlife._native.kernels cimport (FL_BARREN, FL_MAX_VECTOR, FL_SE, FL_SELF, FL_SQUARE_SIDE,
                                       FL_TILE_HALO, FL_TILE_SIDE, fl_count_bits, fl_lowest_bit,
                                       fl_tile)
from fastlife._native.rules cimport CompiledRule, OrientedRule

cdef enum:
    ROUND = FL_TILE_HALO
    FIRST_CAPACITY = 64
    VISITS_BETWEEN_CLOCK_READINGS = 1024  # about 50 us, and a thousand times the reading
    READ_BATCH = 64  # tiles whose results stay in L1
    # A tile's results and changes, two buckets, and a place in two lists.
    LIST_BYTES_PER_TILE = 4 * FL_SQUARE_SIDE + 2 + 4 * 8

cdef struct Tile:  # three cache lines
    fl_tile core
    int64_t y, x
    Tile *next  # in its bucket, or among the spare tiles
    uint8_t is_listed  # to be awake in the next round
    uint8_t missing  # a bit for each direction that leads nowhere

cdef struct Arena:
    Arena *older

cdef Tile nowhere
cdef int[8] DOWN = [-1, -1, -1, 0, 0, 1, 1, 1]
cdef int[8] ACROSS = [-1, 0, 1, -1, 1, -1, 0, 1]


cdef inline int64_t tile_of(int64_t block) noexcept nogil:
    return (block - 2 * (block < 0)) // 3


@cython.final
cdef class Tiles:
    cdef CompiledRule compiled
    cdef const OrientedRule *rule
    cdef readonly int64_t generation
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t capacity, awake_count
    cdef size_t max_memory
    cdef Arena *arenas
    cdef Tile *spare
    cdef void *lists  # one allocation for the five below, each sized by the capacity
    cdef uint32_t *results
    cdef Tile **buckets
    cdef Tile **awake
    cdef Tile **chosen  # the next round's tiles, or those being read
    cdef uint16_t *changes

    def __cinit__(self, CompiledRule compiled, const int64_t[:] rows, const int64_t[:] cols,
                  const uint64_t[:] blocks, size_t max_memory):
        cdef Py_ssize_t i, r
        cdef int64_t y, x
        cdef Tile *tile
        self.compiled, self.rule, self.max_memory = compiled, &compiled.oriented[0][0], max_memory
        self.require(self.grow())
        for i in range(len(blocks)):
            y, x = tile_of(rows[i]), tile_of(cols[i])
            tile = self.find(y, x)
            if not tile:
                self.require(self.spare or self.grow())
                tile = self.awake[self.awake_count] = self.create(y, x)
                self.awake_count += 1
            for r in range(8):
                tile.core.rows[8 * (rows[i] - 3 * y) + r] |= (
                    ((blocks[i] >> (8 * r)) & 0xFF) << (FL_TILE_HALO + 8 * (cols[i] - 3 * x)))
        for i in range(self.awake_count):
            while self.awake[i].missing:
                self.require(self.spare or self.grow())
                self.awake[self.awake_count] = self.create_beside(self.awake[i], 0xFF)
                self.awake_count += 1

    def __dealloc__(self):
        cdef Arena *arena
        while self.arenas:
            arena, self.arenas = self.arenas, self.arenas.older
            PyMem_RawFree(arena)
        PyMem_RawFree(self.lists)

    cdef int require(self, bint succeeded) except -1:
        if not succeeded:
            raise MemoryError("the tiles need more memory")
        return 0

    cdef bint grow(self) noexcept nogil:
        """Add spare tiles. The lists move, but keep what they hold."""
        cdef Py_ssize_t i, added = max(<Py_ssize_t>FIRST_CAPACITY, self.capacity // 2)
        cdef Py_ssize_t old_capacity = self.capacity, capacity = old_capacity + added
        cdef Tile **old_buckets = self.buckets
        cdef Tile *tile
        if <size_t>capacity > self.max_memory // (sizeof(Tile) + LIST_BYTES_PER_TILE):
            return False
        cdef Arena *arena = <Arena *>PyMem_RawCalloc(added + 1, sizeof(Tile))
        cdef void *lists = PyMem_RawCalloc(capacity + 1, LIST_BYTES_PER_TILE)
        if not arena or not lists:
            PyMem_RawFree(arena)
            PyMem_RawFree(lists)
            return False
        arena.older, self.arenas = self.arenas, arena
        tile = <Tile *>aligned(arena + 1)
        for i in range(added - 1, -1, -1):
            tile[i].next, self.spare = self.spare, &tile[i]

        cdef uint32_t *results = <uint32_t *>aligned(lists)
        self.buckets = <Tile **>(results + capacity * FL_SQUARE_SIDE)
        cdef Tile **awake = self.buckets + 2 * capacity
        self.chosen = awake + capacity
        cdef uint16_t *changes = <uint16_t *>(self.chosen + capacity + 1)
        if self.awake_count:
            memcpy(results, self.results, self.awake_count * FL_SQUARE_SIDE * sizeof(uint32_t))
            memcpy(awake, self.awake, self.awake_count * sizeof(Tile *))
            memcpy(changes, self.changes, self.awake_count * sizeof(uint16_t))
        self.results, self.awake, self.changes, self.capacity = results, awake, changes, capacity
        for i in range(2 * old_capacity):
            while old_buckets[i]:
                tile, old_buckets[i] = old_buckets[i], old_buckets[i].next
                self.file(tile)
        PyMem_RawFree(self.lists)
        self.lists = lists
        return True

    cdef inline Tile **bucket(self, int64_t y, int64_t x) noexcept nogil:
        cdef uint64_t mixed = <uint64_t>y * 0x9E3779B97F4A7C15ULL + <uint64_t>x
        mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL
        return &self.buckets[((mixed >> 32) * <uint64_t>(2 * self.capacity)) >> 32]

    cdef inline void file(self, Tile *tile) noexcept nogil:
        cdef Tile **bucket = self.bucket(tile.y, tile.x)
        tile.next, bucket[0] = bucket[0], tile

    cdef inline Tile *find(self, int64_t y, int64_t x) noexcept nogil:
        cdef Tile *tile = self.bucket(y, x)[0]
        while tile and (tile.y != y or tile.x != x):
            tile = tile.next
        return tile

    cdef Tile *create(self, int64_t y, int64_t x) noexcept nogil:
        """There must be a spare tile, and those are empty."""
        cdef Tile *tile = self.spare
        cdef Tile *other
        cdef int way
        self.spare = tile.next
        self.count += 1
        tile.y, tile.x, tile.missing = y, x, 0
        self.file(tile)
        for way in range(8):
            other = self.find(y + DOWN[way], x + ACROSS[way])
            tile.core.around[way] = &other.core if other else &nowhere.core
            if other:
                other.core.around[FL_SE - way] = &tile.core
                other.missing ^= 1 << (FL_SE - way)
            else:
                tile.missing |= 1 << way
        return tile

    cdef inline Tile *create_beside(self, Tile *tile, unsigned ways) noexcept nogil:
        cdef int way = fl_lowest_bit(tile.missing & ways)
        return self.create(tile.y + DOWN[way], tile.x + ACROSS[way])

    cdef void release(self, Tile *tile) noexcept nogil:
        cdef Tile **link = self.bucket(tile.y, tile.x)
        cdef Tile *other
        cdef int way
        while link[0] != tile:
            link = &link[0].next
        link[0] = tile.next
        for way in range(8):
            other = <Tile *>tile.core.around[way]
            if other != &nowhere:
                other.core.around[FL_SE - way] = &nowhere.core
                other.missing |= 1 << (FL_SE - way)
        tile.next, self.spare = self.spare, tile
        self.count -= 1

    cdef bint run_round(self) noexcept nogil:
        """Everything that can fail comes before any cell changes."""
        cdef Py_ssize_t i, count = self.awake_count, listed = 0, barren = 0
        cdef unsigned ways
        cdef Tile *tile
        cdef Tile *other
        self.rule.kernels.step_tiles(<fl_tile **>self.awake, count, ROUND, &self.rule.circuit,
                                     self.results, self.changes)
        for i in range(count):
            tile = self.awake[i]
            tile.is_listed = False
            while tile.missing & self.changes[i]:
                if not (self.spare or self.grow()):
                    return False
                self.create_beside(tile, self.changes[i])

        cdef Tile **awake = self.awake
        cdef Tile **chosen = self.chosen
        cdef const uint16_t *changes = self.changes
        cdef const uint32_t *results = self.results
        for i in range(count):
            tile, ways = awake[i], changes[i]
            memcpy(tile.core.rows, results + i * FL_SQUARE_SIDE, sizeof(tile.core.rows))
            awake[barren] = tile
            barren += ways >> FL_BARREN
            chosen[listed] = tile  # kept only if `listed` moves on: a branch would be unpredictable
            listed += (ways >> FL_SELF) & 1 & ~tile.is_listed
            tile.is_listed |= (ways >> FL_SELF) & 1
            ways &= 0xFF
            while ways:
                other = chosen[listed] = <Tile *>tile.core.around[fl_lowest_bit(ways)]
                listed += 1 - other.is_listed
                other.is_listed = True
                ways &= ways - 1
        for i in range(barren):
            if not awake[i].is_listed:
                self.release(awake[i])
        memcpy(awake, chosen, listed * sizeof(Tile *))
        self.awake_count = listed
        return True

    @property
    def period(self):
        """A round, once rounds change nothing any more, and until then 0."""
        return 0 if self.awake_count else ROUND

    def advance(self, int64_t generations, double seconds, size_t max_memory):
        """Stop early, at a whole generation, once `seconds` have passed or all tiles sleep."""
        cdef int64_t goal = self.generation + generations
        cdef Py_ssize_t visits = 0
        cdef bint has_memory = True
        cdef double deadline
        self.max_memory = max_memory
        if goal // ROUND > self.generation // ROUND:
            with nogil:
                deadline = monotonic() + seconds
                while goal // ROUND > self.generation // ROUND:
                    visits += self.awake_count
                    has_memory = self.run_round()
                    if not has_memory:
                        break
                    self.generation += ROUND - self.generation % ROUND
                    if visits >= VISITS_BETWEEN_CLOCK_READINGS or not self.awake_count:
                        if not self.awake_count or monotonic() > deadline:
                            break
                        visits = 0
            self.require(has_memory)
        if goal // ROUND == self.generation // ROUND:
            self.generation = goal

    cdef Py_ssize_t choose(self, int64_t top, int64_t left, int64_t bottom,
                           int64_t right) noexcept nogil:
        """List the tiles within inclusive bounds, by looking up places or by sifting them all."""
        cdef Py_ssize_t i, count = 0
        cdef int64_t y, x
        cdef Tile *tile
        if (<double>bottom - top + 1) * (<double>right - left + 1) < self.count:
            for y in range(top, bottom + 1):
                for x in range(left, right + 1):
                    tile = self.chosen[count] = self.find(y, x)
                    count += tile != NULL
            return count
        for i in range(2 * self.capacity):
            tile = self.buckets[i]
            while tile:
                self.chosen[count] = tile
                count += top <= tile.y <= bottom and left <= tile.x <= right
                tile = tile.next
        return count

    cdef const uint32_t *rows_now(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Return the rows of each of `count` chosen tiles, which must be asked for in order."""
        if not self.generation % ROUND:
            return self.chosen[i].core.rows
        if not i % READ_BATCH:
            self.rule.kernels.step_tiles(
                <fl_tile **>self.chosen + i, min(<Py_ssize_t>READ_BATCH, count - i),
                self.generation % ROUND, &self.rule.circuit, self.results, self.changes)
        return self.results + i % READ_BATCH * FL_SQUARE_SIDE

    def measure(self):
        """Return the population and the half-open bounds, which mean nothing if that is 0."""
        cdef Py_ssize_t i, r, count = self.choose(INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX)
        cdef int64_t y, x, population = 0
        cdef int64_t top = INT64_MAX, left = INT64_MAX, bottom = INT64_MIN, right = INT64_MIN
        cdef const uint32_t *rows
        cdef uint32_t columns, lines
        for i in range(count):
            rows = self.rows_now(i, count)
            columns = lines = 0
            for r in range(0, FL_TILE_SIDE, 2):
                population += fl_count_bits(rows[r] | (<uint64_t>rows[r + 1] << 32))
                columns |= (rows[r] | rows[r + 1]) >> FL_TILE_HALO
            y, x = self.chosen[i].y * FL_TILE_SIDE, self.chosen[i].x * FL_TILE_SIDE
            if columns and not (top <= y <= bottom - FL_TILE_SIDE and
                                left <= x <= right - FL_TILE_SIDE):
                for r in range(FL_TILE_SIDE):
                    lines |= (rows[r] != 0) << r
                top, bottom = min(top, y + fl_lowest_bit(lines)), max(bottom, y + length(lines))
                left, right = min(left, x + fl_lowest_bit(columns)), max(right, x + length(columns))
        return population, (top, left, bottom, right)

    def blocks(self, int64_t top, int64_t left, int64_t bottom, int64_t right):
        """Return the rows, columns and bits of live blocks within half-open bounds, in blocks."""
        cdef Py_ssize_t i, r, down, across, found = 0
        cdef Py_ssize_t count = self.choose(tile_of(top), tile_of(left), tile_of(bottom - 1),
                                            tile_of(right - 1))
        cdef int64_t y, x
        cdef uint64_t bits
        cdef const uint32_t *rows
        result = np.empty((3, 9 * count + 1), np.int64)
        cdef int64_t[:, ::1] out = result
        for i in range(count):
            rows = self.rows_now(i, count)
            for down in range(3):
                for across in range(3):
                    bits = 0
                    for r in range(8):
                        bits |= <uint64_t>(
                            (rows[8 * down + r] >> (FL_TILE_HALO + 8 * across)) & 0xFF) << (8 * r)
                    y, x = 3 * self.chosen[i].y + down, 3 * self.chosen[i].x + across
                    out[0, found], out[1, found], out[2, found] = y, x, <int64_t>bits
                    found += bits != 0 and top <= y < bottom and left <= x < right
        return result[0, :found], result[1, :found], result[2, :found].view(np.uint64)


cdef inline void *aligned(void *address) noexcept nogil:
    return <uint8_t *>address + -<size_t>address % FL_MAX_VECTOR


cdef inline int length(uint32_t bits) noexcept nogil:
    cdef int count = 0
    while bits >> count:
        count += 1
    return count
