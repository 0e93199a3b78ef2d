"""The plane as 24x24 tiles, of which only those that are changing get stepped.

A round takes every awake tile four generations on, with a halo of four cells from its neighbours
(simd/tiles.h). A tile that ends a round as it began, and sees no change in its halo, sleeps; so
still lifes and periods 2 and 4 cost nothing. Between rounds, every tile that has a live cell in
itself or its halo exists.

Everything that can fail in a round comes before any cell changes.

A tile's rows lag up to three generations behind, and bringing every tile up to date would cost far
more than an edit should. So an edit is laid over the squares that can see it, and those few are
stepped a generation at a time until the round ends.
"""

cdef struct Overlay:
    Tile *tile
    # For each generation of the round, the cells of the square that were set, and their states.
    uint32_t assigned[FL_TILE_HALO][FL_SQUARE_SIDE]
    uint32_t states[FL_TILE_HALO][FL_SQUARE_SIDE]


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


cdef enum:
    ROUND = FL_TILE_HALO
    TASK_TILES = 256  # about 12 us
    ALL_SEE = (2 << FL_SELF) - 1
    NEIGHBOURS = 0xFF
    MEMORY_FOR_CACHE = 1 << 26  # skip the 1 MB cache of squares when max_memory is under this
    # A lookup costs about a fifth of a step, and a trial starts with a cache that is out of date.
    # If it finds under one square in eight, the pattern goes without the cache for a while.
    MOST_LOOKUPS_FOR_A_FIND = 8
    TRIAL_LOOKUPS = 2 * FL_CACHED_SQUARES
    SKIPPED_TRIALS = 4


cdef class Rounds(TileMap):
    cdef CompiledRule compiled
    cdef const OrientedRule *rule
    cdef Overlay *overlays
    cdef Py_ssize_t overlay_count, overlay_capacity
    cdef void *cache_memory
    cdef Py_ssize_t lookups, lookups_found  # in this trial of the cache
    cdef Py_ssize_t lookups_to_skip  # before the next trial

    def __cinit__(self, CompiledRule compiled, *_):
        self.compiled, self.rule = compiled, &compiled.oriented[0][0]
        self.lookups_to_skip = TRIAL_LOOKUPS  # a short run never makes the cache

    def __dealloc__(self):
        PyMem_RawFree(self.overlays)
        PyMem_RawFree(self.cache_memory)

    cdef Py_ssize_t step_some(self, Tile **tiles, Py_ssize_t count, int generations,
                              Py_ssize_t first_result, fl_cached *cache) noexcept nogil:
        """Fill part of `results` and `changes`, and change no tile. Count the cache's hits."""
        cdef uint32_t *results = self.results + first_result * FL_SQUARE_SIDE
        cdef Py_ssize_t i, found = self.rule.kernels.step_tiles(
            <fl_tile **>tiles, count, generations, &self.rule.circuit, cache, results,
            self.changes + first_result)
        for i in range(count if self.overlay_count else 0):
            if tiles[i].overlay:
                step_overlaid(&self.overlays[tiles[i].overlay - 1], generations, self.rule,
                              results + i * FL_SQUARE_SIDE)
                # Keep it awake: it may have ended as it began only because of the edit.
                self.changes[first_result + i] = ALL_SEE
        return found

    cdef fl_cached *square_cache(self) noexcept nogil:
        """Return the cache of recent squares, or NULL where it would not repay its lookups."""
        if self.rule.circuit.design <= FL_TOTALISTIC or self.max_memory < MEMORY_FOR_CACHE:
            return NULL
        if self.lookups >= TRIAL_LOOKUPS:
            if self.lookups_found * MOST_LOOKUPS_FOR_A_FIND < self.lookups:
                self.lookups_to_skip = SKIPPED_TRIALS * TRIAL_LOOKUPS
            self.lookups = self.lookups_found = 0
        if self.lookups_to_skip > 0:
            self.lookups_to_skip -= self.awake_count
            return NULL
        self.lookups += self.awake_count
        if not self.cache_memory:
            self.cache_memory = PyMem_RawCalloc(FL_CACHED_SQUARES + 1, sizeof(fl_cached))
        return <fl_cached *>aligned(self.cache_memory)

    cdef void wake_overlaid(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.awake_count):
            self.awake[i].is_listed = True
        for i in range(self.overlay_count):
            if not self.overlays[i].tile.is_listed:
                self.awake[self.awake_count] = self.overlays[i].tile
                self.awake_count += 1

    cdef bint make_way(self) noexcept nogil:
        """Create the missing tiles that will see a change."""
        cdef Py_ssize_t i
        cdef Tile *tile
        for i in range(self.awake_count):
            tile = self.awake[i]
            if tile.is_listed:  # a needless write would evict it from other cores' caches
                tile.is_listed = False
            while tile.missing & self.changes[i]:
                if not self.create_beside(tile, self.changes[i]):
                    return False
        return True

    cdef void forget_overlays(self) noexcept nogil:
        while self.overlay_count:
            self.overlay_count -= 1
            self.overlays[self.overlay_count].tile.overlay = 0

    cdef bint run_round(self) noexcept nogil:
        """Return False if there is no memory for it."""
        if self.overlay_count:
            self.wake_overlaid()
        cdef Py_ssize_t i, count = self.awake_count, listed = 0, empty = 0
        cdef unsigned ways
        cdef Tile *tile
        cdef Tile *other
        cdef fl_cached *cache = self.square_cache()
        self.lookups_found += self.step_some(self.awake, count, ROUND, 0, cache)
        if not self.make_way():
            return False
        self.forget_overlays()

        cdef Tile **awake = self.awake
        cdef Tile **chosen = self.chosen
        cdef const uint16_t *changes = self.changes
        cdef const uint32_t *results = self.results
        for i in range(count):
            tile, ways = awake[i], changes[i]
            memcpy(tile.core.rows, results + i * FL_SQUARE_SIDE, sizeof(tile.core.rows))
            awake[empty] = tile
            empty += ways >> FL_EMPTY
            chosen[listed] = tile  # kept only if `listed` moves on: a branch would be unpredictable
            listed += (ways >> FL_SELF) & 1 & ~tile.is_listed
            tile.is_listed |= (ways >> FL_SELF) & 1
            ways &= NEIGHBOURS
            while ways:
                other = chosen[listed] = <Tile *>tile.core.around[fl_lowest_bit(ways)]
                listed += 1 - other.is_listed
                other.is_listed = True
                ways &= ways - 1
        for i in range(empty):
            if not awake[i].is_listed:
                self.release(awake[i])
        memcpy(awake, chosen, listed * sizeof(Tile *))
        self.awake_count = listed
        return True

    cdef bint share_round(self, Team team) noexcept nogil:
        """The same on several threads. They flag the tiles to wake, which are listed after."""
        cdef Py_ssize_t i, tasks = divide_up(self.awake_count, TASK_TILES), listed = 0
        if self.overlay_count:
            return self.run_round()
        team.share(step_task, <void *>self, tasks, 0)
        if not self.make_way():
            return False
        team.share(finish_task, <void *>self, tasks, 0)
        for i in range(self.awake_count):
            if self.changes[i] >> FL_EMPTY and not self.is_woken[self.awake[i].number]:
                self.release(self.awake[i])
        cdef Tile **awake = self.awake
        cdef Tile **every = self.every
        cdef uint8_t *is_woken = self.is_woken
        for i in range(self.capacity):
            awake[listed] = every[i]
            listed += is_woken[i]
            is_woken[i] = False
        self.awake_count = listed
        return True


cdef void step_task(void *rounds, Py_ssize_t task, Py_ssize_t _worker) noexcept nogil:
    cdef Py_ssize_t first = task * TASK_TILES
    (<Rounds>rounds).step_some((<Rounds>rounds).awake + first,
                               min(<Py_ssize_t>TASK_TILES, (<Rounds>rounds).awake_count - first),
                               ROUND, first, NULL)


cdef void finish_task(void *rounds, Py_ssize_t task, Py_ssize_t _worker) noexcept nogil:
    cdef uint8_t *is_woken = (<Rounds>rounds).is_woken
    cdef Py_ssize_t i, first = task * TASK_TILES
    cdef unsigned ways
    cdef Tile *tile
    for i in range(first, min(first + TASK_TILES, (<Rounds>rounds).awake_count)):
        tile, ways = (<Rounds>rounds).awake[i], (<Rounds>rounds).changes[i]
        if not (ways >> FL_SELF) & 1:
            continue
        memcpy(tile.core.rows, (<Rounds>rounds).results + i * FL_SQUARE_SIDE,
               sizeof(tile.core.rows))
        is_woken[tile.number] = True
        ways &= NEIGHBOURS
        while ways:
            is_woken[(<Tile *>tile.core.around[fl_lowest_bit(ways)]).number] = True
            ways &= ways - 1
