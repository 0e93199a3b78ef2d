"""The tiles of rounds.pxi as Python sees them: loading, stepping, editing and reading.

The rows hold the last whole round, and readers work out the 0 to 3 generations since afresh.
Cells come and go as 8x8 blocks, three to a side of a tile, which cells/blocks.py describes.
"""

cdef enum:
    TILES_BETWEEN_CLOCK_READINGS = 1024  # they take about 50 us
    READ_BATCH = 64  # tiles whose results stay in L1
    MIN_AWAKE_SHARE = 32  # threads pay only if 1 tile in 32 is awake, as they scan all tiles


cdef int require(bint succeeded) except -1:
    if not succeeded:
        raise MemoryError("the tiles need more memory")
    return 0


@cython.final
cdef class Tiles(Rounds):
    """Cells that change in place. Positions count from the first blocks' (0, 0)."""

    cdef readonly int64_t generation
    cdef readonly int64_t version  # changes whenever the cells may have

    def __init__(self, _compiled, const int64_t[:] rows, const int64_t[:] cols,
                 const uint64_t[:] blocks, size_t max_memory):
        cdef Py_ssize_t i
        self.max_memory = max_memory
        require(self.grow())
        for i in range(blocks.shape[0]):
            require(self.add_block(rows[i], cols[i], blocks[i]))
        require(self.surround())

    @property
    def period(self):
        """The length of a round once every tile sleeps, and until then 0."""
        return 0 if self.awake_count or self.overlay_count else ROUND

    def advance(self, int64_t generations, double seconds, size_t max_memory, Py_ssize_t workers):
        """Stop early, at a whole generation, once `seconds` have passed or all tiles sleep."""
        cdef int64_t goal = self.generation + generations
        self.max_memory = max_memory
        self.version += 1
        if goal // ROUND > self.generation // ROUND:
            if workers == 1:
                self.run_until(goal, perf_counter() + seconds, None)
            else:
                with Team(workers) as team:
                    self.run_until(goal, perf_counter() + seconds, team)
        if goal // ROUND == self.generation // ROUND:
            self.generation = goal

    cdef int run_until(self, int64_t goal, double deadline, Team team) except -1:
        cdef Py_ssize_t stepped = 0
        cdef bint has_memory = True
        with nogil:
            while goal // ROUND > self.generation // ROUND:
                stepped += self.awake_count
                if team is not None and self.awake_count * MIN_AWAKE_SHARE >= self.capacity:
                    has_memory = self.share_round(team)
                else:
                    has_memory = self.run_round()
                if not has_memory:
                    break
                self.generation += ROUND - self.generation % ROUND
                if stepped >= TILES_BETWEEN_CLOCK_READINGS or not self.awake_count:
                    if not self.awake_count or perf_counter() > deadline:
                        break
                    stepped = 0
        return require(has_memory)

    def assign(self, int64_t top, int64_t left, const uint8_t[:, :] states):
        """Set a small window to zeros and ones, or return False with every cell as it was."""
        cdef int64_t y, x, bottom = top + states.shape[0], right = left + states.shape[1]
        cdef Overlay *overlay
        cdef int is_ready
        for is_ready in range(2):  # first take all the memory that is needed
            for y in range(divide_down(top - FL_TILE_HALO, FL_TILE_SIDE),
                           divide_down(bottom - 1 + FL_TILE_HALO, FL_TILE_SIDE) + 1):
                for x in range(divide_down(left - FL_TILE_HALO, FL_TILE_SIDE),
                               divide_down(right - 1 + FL_TILE_HALO, FL_TILE_SIDE) + 1):
                    overlay = self.overlay_at(y, x)
                    if not overlay:
                        return False
                    if is_ready:
                        lay_over(overlay, self.generation % ROUND, top, left, states)
        self.version += 1
        return True

    cdef Overlay *overlay_at(self, int64_t y, int64_t x) noexcept:
        cdef Tile *tile = look_up(self, y, x)
        cdef void *grown
        cdef size_t capacity = 2 * self.overlay_capacity + 4
        if tile and tile.overlay:
            return &self.overlays[tile.overlay - 1]
        if self.overlay_count == self.overlay_capacity:
            if capacity > min(<size_t>UINT16_MAX, self.max_memory // 4 // sizeof(Overlay)):
                return NULL
            grown = PyMem_RawRealloc(self.overlays, capacity * sizeof(Overlay))
            if not grown:
                return NULL
            self.overlays, self.overlay_capacity = <Overlay *>grown, capacity
        if not tile:
            tile = self.create(y, x)
            if not tile:
                return NULL
        memset(&self.overlays[self.overlay_count], 0, sizeof(Overlay))
        self.overlays[self.overlay_count].tile = tile
        self.overlay_count += 1
        tile.overlay = self.overlay_count
        return &self.overlays[tile.overlay - 1]

    cdef const uint32_t *rows_now(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Return the rows of each of `count` chosen tiles, which must be asked for in order."""
        if not self.generation % ROUND and not self.overlay_count:
            return self.chosen[i].core.rows
        if not i % READ_BATCH:
            self.step_some(self.chosen + i, min(<Py_ssize_t>READ_BATCH, count - i),
                           self.generation % ROUND, 0, NULL)
        return self.results + i % READ_BATCH * FL_SQUARE_SIDE

    def measure(self):
        """Return the population and the half-open bounds, which mean nothing if that is 0."""
        cdef Py_ssize_t i, r, count = self.choose(INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX)
        cdef int64_t y, x, population = 0
        cdef int64_t top = INT64_MAX, left = INT64_MAX, bottom = INT64_MIN, right = INT64_MIN
        cdef const uint32_t *rows
        cdef uint32_t cols, lines
        for i in range(count):
            rows = self.rows_now(i, count)
            cols, lines = columns_of(rows) >> FL_TILE_HALO, 0
            population += count_rows(rows)
            y, x = self.chosen[i].y * FL_TILE_SIDE, self.chosen[i].x * FL_TILE_SIDE
            if cols and not (top <= y <= bottom - FL_TILE_SIDE and
                             left <= x <= right - FL_TILE_SIDE):
                for r in range(FL_TILE_SIDE):
                    lines |= (rows[r] != 0) << r
                top, left = min(top, y + fl_lowest_bit(lines)), min(left, x + fl_lowest_bit(cols))
                bottom, right = max(bottom, y + bit_length(lines)), max(right, x + bit_length(cols))
        return population, (top, left, bottom, right)

    def blocks(self, int64_t top, int64_t left, int64_t bottom, int64_t right):
        """Return the rows, columns and bits of live blocks within half-open bounds, in blocks."""
        cdef Py_ssize_t i, r, down, across, found = 0
        cdef Py_ssize_t count = self.choose(divide_down(top, 3), divide_down(left, 3),
                                            divide_down(bottom - 1, 3), divide_down(right - 1, 3))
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


cdef void lay_over(Overlay *overlay, int generation, int64_t top, int64_t left,
                   const uint8_t[:, :] states) noexcept:
    cdef int64_t row, col
    cdef uint32_t bit
    top -= overlay.tile.y * FL_TILE_SIDE - FL_TILE_HALO  # from the corner of its square
    left -= overlay.tile.x * FL_TILE_SIDE - FL_TILE_HALO
    for row in range(max(top, 0), min(top + states.shape[0], <int64_t>FL_SQUARE_SIDE)):
        for col in range(max(left, 0), min(left + states.shape[1], <int64_t>FL_SQUARE_SIDE)):
            bit = <uint32_t>1 << col
            overlay.assigned[generation][row] |= bit
            overlay.states[generation][row] &= ~bit
            overlay.states[generation][row] |= bit * states[row - top, col - left]
