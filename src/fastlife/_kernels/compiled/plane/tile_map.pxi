"""Where the tiles of rounds.pxi are kept: by place, and linked to their neighbours.

A missing neighbour is `nowhere`, which is empty. Whatever may need memory returns NULL or False if
there is none, and the lists may have moved after it.
"""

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


cdef inline int64_t divide_down(int64_t number, int64_t unit) noexcept nogil:
    return number // unit - (number % unit < 0)


cdef inline uint32_t columns_of(const uint32_t *rows) noexcept nogil:
    cdef uint32_t columns = 0
    cdef int r
    for r in range(FL_TILE_SIDE):
        columns |= rows[r]
    return columns


cdef inline int count_rows(const uint32_t *rows) noexcept nogil:
    cdef uint64_t pair, counts = 0  # each byte counts up to 96 cells, which a compiler vectorises
    cdef int r
    for r in range(FL_TILE_SIDE // 2):
        memcpy(&pair, rows + 2 * r, sizeof(pair))
        counts += fl_count_in_each_byte(pair)
    counts = (counts + (counts >> 8)) & 0x00FF00FF00FF00FFULL
    return (counts * 0x0001000100010001ULL) >> 48


cdef enum:
    FIRST_TILES = 32
    # A tile's results and changes, two buckets, a place in three lists, and a flag.
    LIST_BYTES_PER_TILE = 4 * FL_SQUARE_SIDE + 2 + 5 * 8 + 1
    OWN_COLUMNS = 0x0FFFFFF0  # the bits of a row that are the tile's cells
    WEST_COLUMNS = 0x000000F0  # those of a row that the tile to the west can see
    EAST_COLUMNS = 0x0F000000

cdef Tile nowhere
cdef int[8] DOWN = [-1, -1, -1, 0, 0, 1, 1, 1]
cdef int[8] ACROSS = [-1, 0, 1, -1, 1, -1, 0, 1]


cdef inline Tile **bucket(TileMap tiles, int64_t y, int64_t x) noexcept nogil:
    cdef uint64_t mixed = <uint64_t>y * 0x9E3779B97F4A7C15ULL + <uint64_t>x
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL
    return &tiles.buckets[((mixed >> 32) * <uint64_t>(2 * tiles.capacity)) >> 32]


cdef inline void file(TileMap tiles, Tile *tile) noexcept nogil:
    cdef Tile **first = bucket(tiles, tile.y, tile.x)
    tile.next, first[0] = first[0], tile


cdef inline Tile *look_up(TileMap tiles, int64_t y, int64_t x) noexcept nogil:
    cdef Tile *tile = bucket(tiles, y, x)[0]
    while tile and (tile.y != y or tile.x != x):
        tile = tile.next
    return tile


cdef unsigned who_sees(const Tile *tile) noexcept nogil:
    """Return a bit for each neighbour that has one of this tile's live cells in its halo."""
    cdef uint32_t top = 0, bottom = 0, whole = columns_of(tile.core.rows)
    cdef int r
    for r in range(FL_TILE_HALO):
        top |= tile.core.rows[r]
        bottom |= tile.core.rows[FL_TILE_SIDE - 1 - r]
    return (((top & WEST_COLUMNS != 0) << FL_NW) | ((top & EAST_COLUMNS != 0) << FL_NE) |
            ((whole & WEST_COLUMNS != 0) << FL_W) | ((whole & EAST_COLUMNS != 0) << FL_E) |
            ((bottom & WEST_COLUMNS != 0) << FL_SW) | ((bottom & EAST_COLUMNS != 0) << FL_SE) |
            ((top != 0) << FL_N) | ((bottom != 0) << FL_S))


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

    def __dealloc__(self):
        cdef Arena *arena
        while self.arenas:
            arena, self.arenas = self.arenas, self.arenas.older
            PyMem_RawFree(arena)
        PyMem_RawFree(self.lists)

    cdef bint grow(self) noexcept nogil:
        """Add spare tiles. The lists move, but keep what they hold."""
        cdef Py_ssize_t i, added = max(<Py_ssize_t>FIRST_TILES, self.capacity // 2)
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

        cdef uint32_t *results = <uint32_t *>aligned(lists)
        self.buckets = <Tile **>(results + capacity * FL_SQUARE_SIDE)
        cdef Tile **every = self.buckets + 2 * capacity
        cdef Tile **awake = every + capacity
        self.chosen = awake + capacity
        cdef uint16_t *changes = <uint16_t *>(self.chosen + capacity + 1)
        self.is_woken = <uint8_t *>(changes + capacity)
        for i in range(added - 1, -1, -1):
            tile[i].next, tile[i].number = self.spare, old_capacity + i
            self.spare = every[old_capacity + i] = &tile[i]
        if old_capacity:
            memcpy(every, self.every, old_capacity * sizeof(Tile *))
            memcpy(results, self.results, self.awake_count * FL_SQUARE_SIDE * sizeof(uint32_t))
            memcpy(awake, self.awake, self.awake_count * sizeof(Tile *))
            memcpy(changes, self.changes, self.awake_count * sizeof(uint16_t))
        self.results, self.awake, self.changes, self.capacity = results, awake, changes, capacity
        self.every = every
        for i in range(2 * old_capacity):
            while old_buckets[i]:
                tile, old_buckets[i] = old_buckets[i], old_buckets[i].next
                file(self, tile)
        PyMem_RawFree(self.lists)
        self.lists = lists
        return True

    cdef Tile *create(self, int64_t y, int64_t x) noexcept nogil:
        if not (self.spare or self.grow()):
            return NULL
        cdef Tile *tile = self.spare  # which is empty
        cdef Tile *other
        cdef int way
        self.spare = tile.next
        self.count += 1
        self.used = max(self.used, <Py_ssize_t>tile.number + 1)
        tile.y, tile.x, tile.missing = y, x, 0
        file(self, tile)
        for way in range(8):
            other = look_up(self, y + DOWN[way], x + ACROSS[way])
            tile.core.around[way] = &other.core if other else &nowhere.core
            if other:
                other.core.around[FL_SE - way] = &tile.core
                other.missing ^= 1 << (FL_SE - way)
            else:
                tile.missing |= 1 << way
        return tile

    cdef Tile *awake_at(self, int64_t y, int64_t x) noexcept nogil:
        """Find or create a tile, and have the next round step it."""
        cdef Tile *tile = look_up(self, y, x)
        if not tile:
            tile = self.create(y, x)
        if tile and not tile.is_listed:
            tile.is_listed, self.awake[self.awake_count] = True, tile
            self.awake_count += 1
        return tile

    cdef Tile *create_beside(self, Tile *tile, unsigned ways) noexcept nogil:
        cdef int way = fl_lowest_bit(tile.missing & ways)
        return self.create(tile.y + DOWN[way], tile.x + ACROSS[way])

    cdef void release(self, Tile *tile) noexcept nogil:
        cdef Tile **link = bucket(self, tile.y, tile.x)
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

    cdef void clear(self) noexcept nogil:
        cdef Py_ssize_t i
        cdef Tile *tile
        for i in range(self.used - 1, -1, -1):
            tile = self.every[i]
            memset(tile.core.rows, 0, sizeof(tile.core.rows))
            tile.is_listed, bucket(self, tile.y, tile.x)[0] = False, NULL
            tile.next = self.every[i + 1] if i + 1 < self.capacity else NULL
            self.spare = tile
        self.count = self.awake_count = self.used = 0

    cdef bint add_block(self, int64_t row, int64_t col, uint64_t bits) noexcept nogil:
        """Before the first round, bring 8x8 cells to life. `surround` must follow the last."""
        cdef int64_t y = divide_down(row, 3), x = divide_down(col, 3)
        cdef Tile *tile = self.awake_at(y, x)
        cdef int r
        if not tile:
            return False
        for r in range(8):
            tile.core.rows[8 * (row - 3 * y) + r] |= (
                ((bits >> (8 * r)) & 0xFF) << (FL_TILE_HALO + 8 * (col - 3 * x)))
        return True

    cdef bint surround(self) noexcept nogil:
        cdef Py_ssize_t i
        cdef unsigned ways
        cdef Tile *tile
        for i in range(self.awake_count):
            ways = who_sees(self.awake[i])
            while self.awake[i].missing & ways:
                tile = self.create_beside(self.awake[i], ways)
                if not tile:
                    return False
                self.awake[self.awake_count] = tile
                self.awake_count += 1
        return True

    cdef Py_ssize_t choose(self, int64_t top, int64_t left, int64_t bottom,
                           int64_t right) noexcept nogil:
        """List the tiles within inclusive bounds, by looking up places or by sifting them all."""
        cdef Py_ssize_t i, count = 0
        cdef int64_t y, x
        cdef Tile *tile
        if (<double>bottom - top + 1) * (<double>right - left + 1) < self.count:
            for y in range(top, bottom + 1):
                for x in range(left, right + 1):
                    tile = self.chosen[count] = look_up(self, y, x)
                    count += tile != NULL
            return count
        for i in range(2 * self.capacity):
            tile = self.buckets[i]
            while tile:
                self.chosen[count] = tile
                count += top <= tile.y <= bottom and left <= tile.x <= right
                tile = tile.next
        return count
