"""Running soups on tiles until their populations repeat, and listing the clusters that are left.

Threads take a soup at a time. Each has its own tiles, which also collect its soups' clusters.
"""

cdef int ROUNDS_IN_A_SAMPLE = SAMPLE_GENERATIONS // ROUND
cdef uint8_t REPEATS = Ending.REPEATS, OVERGROWN = Ending.OVERGROWN

cdef enum:
    # The population must have repeated at least so many times, among the last so many samples.
    MIN_REPEATS = 3
    MAX_SAMPLES = 1024
    GROWTH_SAMPLES = 9  # enough to tell a gun's steady growth from an explosion
    TILE_ROUND_COST = 2048  # in cell updates, for a watch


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


@cython.final
cdef class SoupJob:
    """`settle` describes the arrays."""

    cdef const uint8_t[:, :, ::1] boards
    cdef const int64_t[::1] earliest
    cdef uint8_t[::1] endings
    cdef int64_t[::1] generations
    cdef int64_t[:, :, ::1] growths
    cdef int64_t limit, max_population
    cdef Team team
    cdef Scratch samples, tiles  # for each worker: its last populations, and its `ClusterTiles`

    cdef bint run(self, ClusterTiles tiles, Py_ssize_t soup, Py_ssize_t worker) noexcept nogil:
        """Return False if memory runs out."""
        cdef int64_t *samples = <int64_t *>slot(self.samples, worker)
        cdef Py_ssize_t count = 0
        if not tiles.load(self.boards[soup]):
            return False
        while self.generations[soup] < self.limit and self.team.keep_going(
                worker, (tiles.count + 1) * ROUNDS_IN_A_SAMPLE * TILE_ROUND_COST):
            for _ in range(ROUNDS_IN_A_SAMPLE):
                if not tiles.run_round():
                    return False
            if not tiles.move_ships(ROUNDS_IN_A_SAMPLE):
                return False
            self.generations[soup] += ROUNDS_IN_A_SAMPLE * ROUND
            if count == MAX_SAMPLES:
                count -= 1
                memmove(samples, samples + 1, count * sizeof(int64_t))
            samples[count] = tiles.population()
            count += 1
            if samples[count - 1] > self.max_population:
                self.endings[soup] = OVERGROWN
                self.keep_growth(soup, samples, count)
                break
            if self.generations[soup] >= self.earliest[soup] and repeats_lately(samples, count):
                self.endings[soup] = REPEATS
                return tiles.find_clusters(soup)
        return True

    cdef void keep_growth(self, Py_ssize_t soup, const int64_t *samples,
                          Py_ssize_t count) noexcept nogil:
        """Keep a few samples that are spread evenly over the later half of the run."""
        cdef Py_ssize_t i, back
        for i in range(GROWTH_SAMPLES):
            back = (GROWTH_SAMPLES - 1 - i) * count // (2 * (GROWTH_SAMPLES - 1))
            self.growths[soup, i, 0] = self.generations[soup] - back * ROUNDS_IN_A_SAMPLE * ROUND
            self.growths[soup, i, 1] = samples[count - 1 - back]


cdef void soup_task(void *job, Py_ssize_t soup, Py_ssize_t worker) noexcept nogil:
    cdef void *tiles = (<void **>(<SoupJob>job).tiles.start)[worker]
    if not ((<SoupJob>job).team.stopped or (<ClusterTiles>tiles).is_out_of_memory):
        if not (<SoupJob>job).run(<ClusterTiles>tiles, soup, worker):
            (<ClusterTiles>tiles).is_out_of_memory = True


def settle(boards, earliest, int64_t limit, int64_t max_population, CompiledRule compiled,
           Py_ssize_t workers):
    """Run each soup until its population repeats, but for its `earliest` generations at least.

    Return five things. For each soup: its `Ending`; the generation that it reached; and, if it is
    overgrown, a few (generation, population). For each cluster of the soups that repeat, in the
    order of the soups: its (soup, top, left); and its cells from there, as bytes of int32 pairs.
    """
    cdef SoupJob job = SoupJob()
    cdef ClusterTiles tiles
    cdef Py_ssize_t worker, count = len(boards)
    job.boards, job.earliest = boards, earliest
    job.limit, job.max_population = limit, max_population
    job.endings = endings = np.full(count, Ending.ACTIVE.value, np.uint8)
    job.generations = generations = np.zeros(count, np.int64)
    job.growths = growths = np.zeros((count, GROWTH_SAMPLES, 2), np.int64)
    job.samples = Scratch(workers, MAX_SAMPLES * sizeof(int64_t))
    job.tiles = Scratch(1, workers * sizeof(void *))
    by_worker = [ClusterTiles(compiled) for _ in range(workers)]
    for worker, tiles in enumerate(by_worker):
        (<void **>job.tiles.start)[worker], tiles.max_memory = <void *>tiles, SIZE_MAX
    with Team(workers) as job.team, nogil:
        job.team.share(soup_task, <void *>job, count, 0)
    return endings, generations, growths, *clusters_of(by_worker)


cdef tuple clusters_of(list by_worker):
    cdef ClusterTiles tiles
    cdef Cluster *cluster
    cdef Py_ssize_t i, start, row
    cells = []
    places = np.empty((sum([(<ClusterTiles>one).clusters.count for one in by_worker]), 3), np.int64)
    cdef int64_t[:, ::1] out = places
    for tiles in by_worker:
        if tiles.is_out_of_memory:
            raise MemoryError("no memory for the soups; make them smaller")
        start = 0
        for i in range(tiles.clusters.count):
            cluster, row = <Cluster *>tiles.clusters.items + i, len(cells)
            out[row, 0], out[row, 1], out[row, 2] = cluster.soup, cluster.top, cluster.left
            cells.append(PyBytes_FromStringAndSize(<char *>(<Place *>tiles.cells.items + start),
                                                   (cluster.end - start) * sizeof(Place)))
            start = cluster.end
    order = np.argsort(places[:, 0], kind="stable")
    return places[order], [cells[i] for i in order.tolist()]
