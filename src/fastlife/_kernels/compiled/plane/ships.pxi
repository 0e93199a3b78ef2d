"""Taking lone spaceships off the tiles, since escaping gliders are a third of a soup's work.

A ship that repeats in a round, and is far from everything else, is only moved along. Nothing
travels faster than a cell a generation, so the distance gives a time for which it is safe. When
that runs out it is measured again, and a ship that anything has come near goes back on tiles.
"""

cdef enum:
    MAX_SHIPS = 64  # any more stay on the tiles
    MAX_SHIP_CELLS = 24  # the heavyweight spaceship has 18
    CLEARANCE = 4  # cells: within a round a ship may stray a little beyond its place


cdef struct Ship:
    uint32_t rows[FL_TILE_SIDE]  # as its tile held them
    int64_t top, left  # of those rows, now
    int64_t down, across  # in a round
    int64_t safe_rounds  # for which nothing can reach it
    int population


cdef inline int first_row(const uint32_t *rows) noexcept nogil:
    cdef int r = 0
    while not rows[r]:
        r += 1
    return r


cdef inline int64_t distance(const Ship *ship, int64_t top, int64_t left) noexcept nogil:
    return max(llabs(ship.top - top), llabs(ship.left - left))


cdef class TilesWithShips(Rounds):
    cdef Ship ships[MAX_SHIPS]
    cdef Py_ssize_t ship_count

    cdef void step_alone(self, const uint32_t *rows, int generations,
                         uint32_t *result) noexcept nogil:
        """Step one tile's worth of cells in empty space. What leaves the tile is lost."""
        cdef fl_tile tile, empty
        cdef fl_tile *pointer = &tile
        cdef uint16_t changes
        cdef int way
        memset(&empty, 0, sizeof(empty))
        memcpy(tile.rows, rows, sizeof(tile.rows))
        for way in range(8):
            tile.around[way] = &empty
        self.rule.kernels.step_tiles(&pointer, 1, generations, &self.rule.circuit, NULL, result,
                                     &changes)

    cdef int64_t safe_rounds(self, const Ship *ship, const Tile *own) noexcept nogil:
        cdef int64_t apart, nearest = 1 << 30
        cdef Py_ssize_t i
        cdef const Tile *tile
        for i in range(self.used):
            tile = self.every[i]
            apart = distance(ship, tile.y * FL_TILE_SIDE, tile.x * FL_TILE_SIDE)
            if apart < nearest and tile != own and columns_of(tile.core.rows):
                nearest = apart
        for i in range(self.ship_count):
            if &self.ships[i] != ship:
                nearest = min(nearest, distance(ship, self.ships[i].top, self.ships[i].left))
        return ((nearest - FL_TILE_SIDE - 2 * CLEARANCE) //
                (ROUND + max(llabs(ship.down), llabs(ship.across))))

    cdef void lift_ship(self, Tile *tile, int rounds) noexcept nogil:
        """Take a tile's cells off it, if they are a ship that is safe for so many rounds."""
        cdef Ship *ship = &self.ships[self.ship_count]
        cdef uint32_t later[FL_SQUARE_SIDE]
        cdef uint32_t columns = columns_of(tile.core.rows)
        cdef uint16_t changes
        cdef int r, way, first, last = FL_TILE_SIDE - FL_TILE_HALO
        # Cells so far inside cannot leave the tile in a round, so the test below sees them all.
        if not columns or columns & ~<uint32_t>(0xFFFF << 2 * FL_TILE_HALO):
            return
        for r in range(FL_TILE_HALO):
            if tile.core.rows[r] | tile.core.rows[last + r]:
                return
        for way in range(8):
            if columns_of(tile.core.around[way].rows):
                return
        ship.population = count_rows(tile.core.rows)
        if ship.population > MAX_SHIP_CELLS:
            return
        self.rule.kernels.step_tiles(<fl_tile **>&tile, 1, ROUND, &self.rule.circuit, NULL, later,
                                     &changes)
        if count_rows(later) != ship.population:
            return
        first = first_row(tile.core.rows)
        ship.down = first_row(later) - first
        ship.across = fl_lowest_bit(columns_of(later)) - fl_lowest_bit(columns)
        for r in range(first, last):
            columns = (<uint64_t>tile.core.rows[r] << (ROUND + ship.across)) >> ROUND
            if later[r + ship.down] != columns:
                return
        ship.top, ship.left = tile.y * FL_TILE_SIDE, tile.x * FL_TILE_SIDE
        ship.safe_rounds = self.safe_rounds(ship, tile) if ship.down or ship.across else 0
        if ship.safe_rounds >= rounds:
            memcpy(ship.rows, tile.core.rows, sizeof(ship.rows))
            memset(tile.core.rows, 0, sizeof(ship.rows))
            self.ship_count += 1

    cdef bint put_back(self, Py_ssize_t index) noexcept nogil:
        """Put a ship back, and wake all that can see it. Return False if there is no memory."""
        cdef Ship ship = self.ships[index]
        cdef int64_t y, x, r, row, shift
        cdef Tile *tile
        self.ship_count -= 1
        self.ships[index] = self.ships[self.ship_count]
        for y in range(divide_down(ship.top, FL_TILE_SIDE),
                       divide_down(ship.top - 1, FL_TILE_SIDE) + 2):
            for x in range(divide_down(ship.left, FL_TILE_SIDE),
                           divide_down(ship.left - 1, FL_TILE_SIDE) + 2):
                tile = self.awake_at(y, x)
                if not tile:
                    return False
                shift = ship.left - x * FL_TILE_SIDE + FL_TILE_SIDE
                for r in range(FL_TILE_SIDE):
                    row = ship.top + r - y * FL_TILE_SIDE
                    if 0 <= row < FL_TILE_SIDE:
                        tile.core.rows[row] |= ((<uint64_t>ship.rows[r] << shift) >> FL_TILE_SIDE &
                                                (0xFFFFFF << FL_TILE_HALO))
        return True

    cdef bint move_ships(self, int rounds) noexcept nogil:
        """Catch up with so many rounds of the tiles, and prepare for as many more."""
        cdef Py_ssize_t i
        cdef Ship *ship
        for i in range(self.ship_count):
            ship = &self.ships[i]
            ship.top, ship.left = ship.top + rounds * ship.down, ship.left + rounds * ship.across
            ship.safe_rounds -= rounds
        for i in reversed(range(self.ship_count)):
            ship = &self.ships[i]
            if ship.safe_rounds < rounds:
                ship.safe_rounds = self.safe_rounds(ship, NULL)
                if ship.safe_rounds < rounds and not self.put_back(i):
                    return False
        for i in range(self.awake_count):
            if self.ship_count < MAX_SHIPS:
                self.lift_ship(self.awake[i], rounds)
        return True

    cdef int64_t population(self) noexcept nogil:
        cdef int64_t total = 0
        cdef Py_ssize_t i
        for i in range(self.used):  # the spare ones among them are empty
            if columns_of(self.every[i].core.rows):
                total += count_rows(self.every[i].core.rows)
        for i in range(self.ship_count):
            total += self.ships[i].population
        return total
