"""Cutting the cells on some tiles into clusters, so that the census can look each one up.

The envelope is all the cells that live at some time in the next round. Two of its cells are linked
if they have a neighbour in common, and a cluster is the live cells within one linked part. So
clusters cannot affect each other during that round.

Most clusters of several objects are still lifes and blinkers that merely lie close. Those are cut
again into pieces that touch, so that few shapes are ever new. That nearly halves a census's time.

A function that may need memory returns False if there is none.
"""

cdef enum:
    MIN_CUT_CELLS = 6  # two blinkers
    MAX_PIECES = 12 * 12  # no more can lie in a tile without touching
    ROWS_SIZE = 4 * FL_TILE_SIDE  # in bytes
    REACH = 2  # cells this far apart have a neighbour in common

cdef struct Place:
    int32_t row, col

cdef struct Cluster:
    int64_t soup, top, left
    Py_ssize_t end  # of its cells, among all those found

cdef struct List:
    void *items
    Py_ssize_t count, capacity


cdef void *append(List *items, size_t size) noexcept nogil:
    """Return the place for one more, or NULL if there is no memory."""
    cdef void *grown
    if items.count == items.capacity:
        grown = PyMem_RawRealloc(items.items, (2 * items.capacity + 64) * size)
        if not grown:
            return NULL
        items.items, items.capacity = grown, 2 * items.capacity + 64
    items.count += 1
    return <uint8_t *>items.items + (items.count - 1) * size


cdef int in_reading_order(const void *one, const void *other) noexcept nogil:
    cdef Place first = (<Place *>one)[0], second = (<Place *>other)[0]
    return (first.row - second.row) or (first.col - second.col)


cdef void take_touching(uint32_t *rest, int row, uint32_t *piece) noexcept nogil:
    """Move the cells that touch the first of a row from `rest`, whose outer rows are empty."""
    cdef uint32_t near, gained = 1
    cdef int r
    memset(piece, 0, ROWS_SIZE)
    piece[row] = rest[row] & -rest[row]
    while gained:
        gained = 0
        for r in range(row, FL_TILE_SIDE - 1):
            near = piece[r - 1] | piece[r] | piece[r + 1]
            if not near:
                break
            near = rest[r] & (near | near << 1 | near >> 1)
            gained, piece[r], rest[r] = gained | near, piece[r] | near, rest[r] ^ near


@cython.final
cdef class ClusterTiles(TilesWithShips):
    """One worker's tiles, used for soup after soup, and the clusters that it has found."""

    cdef List clusters, cells  # the cells of every cluster lie in one list, in order
    cdef List frontier  # cells of the envelope whose surroundings have yet to be searched
    cdef bint is_out_of_memory

    def __dealloc__(self):
        PyMem_RawFree(self.clusters.items)
        PyMem_RawFree(self.cells.items)
        PyMem_RawFree(self.frontier.items)

    cdef bint load(self, const uint8_t[:, ::1] board) noexcept nogil:
        cdef Py_ssize_t y, x, row, col
        cdef uint64_t bits
        if not (self.capacity or self.grow()):
            return False
        self.clear()
        self.ship_count = 0
        for y in range(divide_up(board.shape[0], 8)):
            for x in range(divide_up(board.shape[1], 8)):
                bits = 0
                for row in range(min(8, board.shape[0] - 8 * y)):
                    for col in range(min(8, board.shape[1] - 8 * x)):
                        bits |= <uint64_t>board[8 * y + row, 8 * x + col] << (8 * row + col)
                if bits and not self.add_block(y, x, bits):
                    return False
        return self.surround()

    cdef inline uint32_t *envelope(self, const Tile *tile) noexcept nogil:
        return self.results + tile.number * FL_SQUARE_SIDE  # which is free between rounds

    cdef bint find_clusters(self, int64_t soup) noexcept nogil:
        """Work out the envelope, and then take one cluster after another out of it."""
        while self.ship_count:
            if not self.put_back(0):
                return False
        cdef Py_ssize_t i, r, count = self.choose(INT64_MIN, INT64_MIN, INT64_MAX, INT64_MAX)
        cdef uint32_t later[FL_SQUARE_SIDE]
        cdef uint32_t *envelope
        cdef uint16_t changes
        cdef int generations
        cdef Tile *tile
        for i in range(count):
            envelope = self.envelope(self.chosen[i])
            memmove(envelope, self.chosen[i].core.rows, sizeof(self.chosen[i].core.rows))
            for generations in range(1, ROUND):
                self.rule.kernels.step_tiles(<fl_tile **>self.chosen + i, 1, generations,
                                             &self.rule.circuit, NULL, later, &changes)
                for r in range(FL_TILE_SIDE):
                    envelope[r] |= later[r]
        for i in range(count):
            tile, envelope = self.chosen[i], self.envelope(self.chosen[i])
            for r in range(FL_TILE_SIDE):
                while envelope[r] & tile.core.rows[r]:
                    if not self.flood(soup, tile, r, envelope[r] & tile.core.rows[r]):
                        return False
        return True

    cdef bint take(self, Tile *tile, int row, uint32_t columns) noexcept nogil:
        """Move some cells of a row from the envelope to the frontier, and keep the live ones."""
        cdef Place place
        cdef Place *item
        cdef int bit
        columns &= self.envelope(tile)[row]
        self.envelope(tile)[row] ^= columns
        while columns:
            bit = fl_lowest_bit(columns)
            columns &= columns - 1
            place = Place(tile.y * FL_TILE_SIDE + row, tile.x * FL_TILE_SIDE + bit - FL_TILE_HALO)
            item = <Place *>append(&self.frontier, sizeof(Place))
            if item and (tile.core.rows[row] >> bit) & 1:
                item[0], item = place, <Place *>append(&self.cells, sizeof(Place))
            if not item:
                return False
            item[0] = place
        return True

    cdef bint flood(self, int64_t soup, Tile *start, int start_row, uint32_t live) noexcept nogil:
        """Gather the cluster that holds the westmost of some live cells in a row."""
        cdef Py_ssize_t first = self.cells.count
        cdef int64_t y, x, row, top, left
        cdef uint64_t columns
        cdef Place place
        cdef Tile *tile
        if not self.take(start, start_row, 1u << fl_lowest_bit(live)):
            return False
        while self.frontier.count:
            self.frontier.count -= 1
            place = (<Place *>self.frontier.items)[self.frontier.count]
            for y in range(divide_down(place.row - REACH, FL_TILE_SIDE),
                           divide_down(place.row + REACH, FL_TILE_SIDE) + 1):
                for x in range(divide_down(place.col - REACH, FL_TILE_SIDE),
                               divide_down(place.col + REACH, FL_TILE_SIDE) + 1):
                    tile, top, left = look_up(self, y, x), y * FL_TILE_SIDE, x * FL_TILE_SIDE
                    columns = <uint64_t>0b11111 << (place.col - REACH - left + FL_TILE_HALO)
                    for row in range(max(top, place.row - REACH),
                                     min(top + FL_TILE_SIDE, place.row + REACH + 1)):
                        if tile and not self.take(tile, row - top, <uint32_t>columns):
                            return False
        return self.close_cluster(soup, first) and self.cut_cluster(first)

    cdef bint cut_cluster(self, Py_ssize_t first) noexcept nogil:
        """Replace the last cluster by its pieces, if it repeats in place and they do so alone."""
        cdef uint32_t phases[ROUND + 1][FL_SQUARE_SIDE]
        cdef uint32_t rest[FL_TILE_SIDE]  # the envelope, less the pieces that have been taken
        cdef uint32_t pieces[MAX_PIECES][FL_TILE_SIDE]
        cdef Place *cells = <Place *>self.cells.items
        cdef Cluster whole = (<Cluster *>self.clusters.items)[self.clusters.count - 1]
        cdef Py_ssize_t i, r, t, count = 0
        if whole.end - first < MIN_CUT_CELLS:
            return True
        memset(phases[0], 0, ROWS_SIZE)
        for i in range(first, whole.end):  # with room for a round's growth on every side
            if max(cells[i].row, cells[i].col) >= FL_TILE_SIDE - 2 * ROUND:
                return True
            phases[0][cells[i].row + ROUND] |= 1u << (cells[i].col + ROUND + FL_TILE_HALO)
        for t in range(1, ROUND + 1):
            self.step_alone(phases[0], t, phases[t])
        if memcmp(phases[0], phases[ROUND], ROWS_SIZE):
            return True

        for r in range(FL_TILE_SIDE):
            rest[r] = phases[0][r] | phases[1][r] | phases[2][r] | phases[3][r]
        for r in range(1, FL_TILE_SIDE - 1):
            while rest[r]:
                take_touching(rest, r, pieces[count])
                is_whole = not count and not columns_of(rest)
                if is_whole or not self.acts_alone(pieces[count], phases):
                    return True
                count += 1
        self.clusters.count, self.cells.count = self.clusters.count - 1, first
        for i in range(count):
            if not self.add_piece(whole, pieces[i]):
                return False
        return True

    cdef bint acts_alone(self, uint32_t *piece,
                         uint32_t[ROUND + 1][FL_SQUARE_SIDE] phases) noexcept nogil:
        """Cut a piece of envelope down to its live cells. Say if they run alone as in `phases`."""
        cdef uint32_t envelope[FL_TILE_SIDE]
        cdef uint32_t later[FL_SQUARE_SIDE]
        cdef int r, t
        for r in range(FL_TILE_SIDE):
            envelope[r], piece[r] = piece[r], piece[r] & phases[0][r]
        for t in range(1, ROUND + 1):
            self.step_alone(piece, t, later)
            for r in range(FL_TILE_SIDE):
                if later[r] != envelope[r] & phases[t][r]:
                    return False
        return True

    cdef bint add_piece(self, Cluster whole, const uint32_t *rows) noexcept nogil:
        """Its cells take the room that the whole cluster had."""
        cdef Py_ssize_t r, first = self.cells.count
        cdef uint32_t columns
        for r in range(FL_TILE_SIDE):
            columns = rows[r] >> FL_TILE_HALO
            while columns:
                (<Place *>self.cells.items)[self.cells.count] = Place(
                    whole.top + r - ROUND, whole.left + fl_lowest_bit(columns) - ROUND)
                self.cells.count, columns = self.cells.count + 1, columns & (columns - 1)
        return self.close_cluster(whole.soup, first)

    cdef bint close_cluster(self, int64_t soup, Py_ssize_t first) noexcept nogil:
        """Sort its cells and count them from its corner, so that like clusters have like bytes."""
        cdef Place *cells = <Place *>self.cells.items + first
        cdef Py_ssize_t i, count = self.cells.count - first
        cdef Cluster *cluster = <Cluster *>append(&self.clusters, sizeof(Cluster))
        if not cluster:
            return False
        qsort(cells, count, sizeof(Place), in_reading_order)
        cluster[0] = Cluster(soup, cells[0].row, INT32_MAX, self.cells.count)
        for i in range(count):
            cluster.left = min(cluster.left, cells[i].col)
        for i in range(count):
            cells[i].row -= cluster.top
            cells[i].col -= cluster.left
        return True
