"""Running soups on tiles until their populations repeat, and cutting what is left into clusters.

A cluster is the live cells within one part of the envelope: all the cells that live during the next
round, taken to be connected wherever two have a neighbour in common. Most clusters of
several objects are still lifes and blinkers that merely lie close, and those are cut again into
pieces that touch, so that few shapes are ever new.
"""

cdef int SAMPLE_GENERATIONS = types.SAMPLE_GENERATIONS

cdef enum:
    # The population must have repeated at least so many times, among the last so many samples.
    MIN_REPEATS = 3
    MAX_SAMPLES = 1024
    HISTORY = 9  # the samples that tell how a soup outgrew the limit
    MIN_CUT_CELLS = 6  # two blinkers
    ROWS_SIZE = 4 * FL_TILE_SIDE  # in bytes
    VISIT_COST = 2048  # in cell updates, for a watch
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


cdef bint repeats_lately(const int64_t *samples, Py_ssize_t count) noexcept nogil:
    """Say whether the last populations have gone three times round some cycle."""
    cdef Py_ssize_t i, period = 1
    while max(<Py_ssize_t>MIN_REPEATS, 2 * period) + period <= count:
        for i in range(1, max(<Py_ssize_t>MIN_REPEATS, 2 * period) + 1):
            if samples[count - i] != samples[count - i - period]:
                break
        else:
            return True
        period += 1
    return False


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
cdef class Dish(Harbour):
    """One worker's tiles, used for soup after soup, and the clusters that it has found."""

    cdef List clusters, cells, frontier
    cdef bint is_full

    def __dealloc__(self):
        PyMem_RawFree(self.clusters.items)
        PyMem_RawFree(self.cells.items)
        PyMem_RawFree(self.frontier.items)

    cdef bint fill(self, const uint8_t[:, ::1] board) noexcept nogil:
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
        return self.results + tile.number * FL_SQUARE_SIDE

    cdef bint find_clusters(self, int64_t soup) noexcept nogil:
        while self.ship_count:
            if not self.land(0):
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
                    tile, top, left = self.find(y, x), y * FL_TILE_SIDE, x * FL_TILE_SIDE
                    columns = <uint64_t>0b11111 << (place.col - REACH - left + FL_TILE_HALO)
                    for row in range(max(top, place.row - REACH),
                                     min(top + FL_TILE_SIDE, place.row + REACH + 1)):
                        if tile and not self.take(tile, row - top, <uint32_t>columns):
                            return False
        return self.close_cluster(soup, first) and self.cut_cluster(first)

    cdef bint cut_cluster(self, Py_ssize_t first) noexcept nogil:
        """Replace the last cluster by its pieces, if it repeats in place and they do so alone."""
        cdef uint32_t phases[ROUND + 1][FL_SQUARE_SIDE]
        cdef uint32_t rest[FL_TILE_SIDE]
        cdef uint32_t piece[FL_TILE_SIDE]
        cdef uint32_t alone[FL_TILE_SIDE]
        cdef uint32_t later[FL_SQUARE_SIDE]
        cdef Place *cells = <Place *>self.cells.items
        cdef Cluster whole = (<Cluster *>self.clusters.items)[self.clusters.count - 1]
        cdef Py_ssize_t i, r, t, row
        cdef bint is_writing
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
        for is_writing in range(2):
            for r in range(FL_TILE_SIDE):
                rest[r] = phases[0][r] | phases[1][r] | phases[2][r] | phases[3][r]
            if is_writing:
                self.clusters.count, self.cells.count = self.clusters.count - 1, first
            for row in range(1, FL_TILE_SIDE - 1):
                while rest[row]:
                    take_touching(rest, row, piece)
                    for r in range(FL_TILE_SIDE):
                        alone[r] = piece[r] & phases[0][r]
                    if is_writing:
                        if not self.add_piece(whole, alone):
                            return False
                        continue
                    if not memcmp(alone, phases[0], ROWS_SIZE):
                        return True  # it is all one piece
                    for t in range(1, ROUND + 1):
                        self.step_alone(alone, t, later)
                        for r in range(FL_TILE_SIDE):
                            if later[r] != piece[r] & phases[t][r]:
                                return True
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


@cython.final
cdef class Job:
    cdef const uint8_t[:, :, ::1] boards
    cdef const int64_t[::1] earliest
    cdef int64_t[::1] ends
    cdef int64_t[:, :, ::1] histories
    cdef int64_t limit, max_population
    cdef Team team
    cdef Scratch samples, dishes

    cdef bint run(self, Dish dish, Py_ssize_t soup, Py_ssize_t worker) noexcept nogil:
        """Return False if memory runs out."""
        cdef int64_t *samples = <int64_t *>slot(self.samples, worker)
        cdef Py_ssize_t i, back, count = 0
        cdef int64_t generation = 0
        if not dish.fill(self.boards[soup]):
            return False
        while generation < self.limit and self.team.keep_going(
                worker, (dish.count + 1) * SAMPLE_GENERATIONS * VISIT_COST // ROUND):
            for _ in range(SAMPLE_GENERATIONS // ROUND):
                if not dish.run_round():
                    return False
            if not dish.sail(SAMPLE_GENERATIONS // ROUND):
                return False
            generation += SAMPLE_GENERATIONS
            if count == MAX_SAMPLES:
                count -= 1
                memmove(samples, samples + 1, count * sizeof(int64_t))
            samples[count] = dish.population()
            count += 1
            if samples[count - 1] > self.max_population:
                self.ends[soup] = -generation
                for i in range(HISTORY):
                    back = (HISTORY - 1 - i) * count // (2 * (HISTORY - 1))
                    self.histories[soup, i, 0] = generation - back * SAMPLE_GENERATIONS
                    self.histories[soup, i, 1] = samples[count - 1 - back]
                break
            if generation >= self.earliest[soup] and repeats_lately(samples, count):
                self.ends[soup] = generation
                return dish.find_clusters(soup)
        return True


cdef void soup_task(void *job, Py_ssize_t soup, Py_ssize_t worker) noexcept nogil:
    cdef void *dish = (<void **>(<Job>job).dishes.start)[worker]
    if not ((<Job>job).team.stopped or (<Dish>dish).is_full):
        (<Dish>dish).is_full = not (<Job>job).run(<Dish>dish, soup, worker)


def settle(boards, earliest, int64_t limit, int64_t max_population, CompiledRule compiled,
           Py_ssize_t workers):
    """See `_kernels.Backend`."""
    cdef Job job = Job()
    cdef Dish dish
    cdef Cluster *cluster
    cdef Py_ssize_t i, start, count = len(boards)
    ends, dishes = np.zeros(count, np.int64), [Dish(compiled) for _ in range(workers)]
    job.boards, job.earliest, job.ends = boards, earliest, ends
    job.histories = histories = np.zeros((count, HISTORY, 2), np.int64)
    job.limit, job.max_population = limit, max_population
    job.samples = Scratch(workers, MAX_SAMPLES * sizeof(int64_t))
    job.dishes = Scratch(1, workers * sizeof(void *))
    for i, dish in enumerate(dishes):
        (<void **>job.dishes.start)[i], dish.max_memory = <void *>dish, SIZE_MAX
    with Team(workers) as job.team, nogil:
        job.team.share(soup_task, <void *>job, count, 0)

    shapes = []
    places = np.empty((sum([(<Dish>one).clusters.count for one in dishes]), 3), np.int64)
    cdef int64_t[:, ::1] out = places
    for dish in dishes:
        if dish.is_full:
            raise MemoryError("no memory for the soups; make them smaller")
        start = 0
        for i in range(dish.clusters.count):
            cluster = <Cluster *>dish.clusters.items + i
            count = len(shapes)
            out[count, 0], out[count, 1], out[count, 2] = cluster.soup, cluster.top, cluster.left
            shapes.append(PyBytes_FromStringAndSize(<char *>(<Place *>dish.cells.items + start),
                                                    (cluster.end - start) * sizeof(Place)))
            start = cluster.end
    order = np.argsort(places[:, 0], kind="stable")
    return ends, histories, places[order], [shapes[i] for i in order.tolist()]
