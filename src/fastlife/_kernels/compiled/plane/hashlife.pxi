"""Gosper's HashLife: each of the nodes of nodes.pxi remembers its future.

A node's future is its centre, some generations on. Nine overlapping parts of it are stepped, and
then the four that their results make up. Level 5 is stepped directly, by simd/squares.h or
leaves.pxi.

Any count of generations takes one descent. A node's two half steps are a whole one or none, by one
bit of the count, and then a partial one for the bits below.

Looking up a node mostly means waiting for memory. So the descent steps a batch of nodes of one
level together, and their waits overlap. Those of their parts whose futures are unknown are handed
down, to be a batch on the level below. There is one `Batch` for each level, in place of a stack.

Records are freed only in `make_room`, which spares what the caller says to keep and what those
batches hold.
"""

cdef enum:
    FIRST_PARTS = 9
    NEW_PARTS = 5  # the other four of the first parts are the node's own quarters
    LAST_PARTS = 4
    HINTS = 1024  # so many that two nodes of a batch seldom share one
    # A batch keeps all its nodes' descendants alive. So when memory runs out, we start again with
    # batches only below this level, and then below each lower one. Larger nodes go one at a time.
    SMALL_LEVEL = 7
    SMALL_POOL = 1 << 16  # records; a smaller pool grows fourfold, to be copied less often
    LAVISH_MEMORY = 1 << 28  # with this much max_memory, pools trade memory for time
    MIN_FREED_SHARE = 8  # a collection that frees under an eighth would soon be followed by another
    TELLING_NODES = 512  # novelty needs this many new nodes to mean anything
    NODES_BETWEEN_CLOCK_READINGS = 512  # about 30 us, since each node counts once for each stage

cdef enum Jump:
    NONE, PARTIAL, WHOLE

cdef struct Batch:
    int count
    int part_count  # 0 at the start, then nine for each node, and then four
    int done  # the parts that have a result or are waiting for one
    int waiting_count
    Jump jump
    Jump first_jump, second_jump  # of a partial step at this level
    uint32_t nodes[BATCH]
    uint16_t waiting[BATCH]  # the parts that the batch below is stepping
    uint8_t places[BATCH]  # where each of those is in that batch
    uint32_t parts[FIRST_PARTS * BATCH]  # a level down, node by node and then row by row
    uint32_t results[FIRST_PARTS * BATCH]  # of the parts, so two levels down


cdef inline bint is_in_second_half(const Batch *batch) noexcept nogil:
    return batch.part_count == LAST_PARTS * batch.count


@cython.final
cdef class HashLife:
    cdef NodeStore store
    cdef Pool *nodes  # the store's
    cdef Pool *leaves
    cdef CompiledRule compiled
    cdef const OrientedRule *rule  # NULL for a counting rule, which has a `leaf_stepper`
    cdef LeafStepper leaf_stepper
    cdef object last_generations  # and which table they started with
    cdef uint16_t epoch  # stands for `last_generations`
    cdef readonly double novelty  # new leaves for each new node, lately
    cdef int batched_below  # a level, which is lowered until the batches fit in max_memory
    cdef double new_leaves, new_nodes  # since `novelty` was worked out
    # For the descent under way:
    cdef const fl_circuit *circuit
    cdef Batch *batches  # by level
    cdef uint8_t hints[HINTS]  # by a node's number, the place that it last had in a batch
    cdef int top_level, last_generations_of_leaves, until_clock
    cdef int kept_level
    cdef uint32_t kept_node
    cdef double deadline
    cdef size_t max_memory
    cdef bint is_full

    def __cinit__(self, NodeStore store not None, stepper not None):
        self.store, self.nodes, self.leaves = store, &store.nodes, &store.leaves
        if store.cell_side > 1:
            self.leaf_stepper = LeafStepper(stepper, store.cell_side)
        else:
            self.compiled = stepper
            self.rule = &self.compiled.oriented[0][0]

    def advance(self, int level, uint32_t node, generations, keep, double seconds,
                size_t max_memory, bint starts_with_second):
        """Return the centre, under 2^(level - 2) generations on, or None if time runs out."""
        cdef Scratch batches = Scratch(1, (level + 1) * sizeof(Batch))
        cdef bytes digits = generations.to_bytes(level // 8 + 1, "little")
        cdef Jump jump = NONE
        cdef int k
        cdef uint32_t result
        self.batches, self.top_level = <Batch *>batches.start, level
        self.last_generations_of_leaves = digits[0] & 7
        if self.last_generations_of_leaves:
            jump = PARTIAL
        for k in range(BASE + 1, level + 1):
            self.batches[k].second_jump = jump
            if (digits[(k - 3) // 8] >> ((k - 3) % 8)) & 1:
                self.batches[k].first_jump, jump = WHOLE, PARTIAL
        if self.rule:
            self.circuit = self.rule.circuit.following if starts_with_second else &self.rule.circuit
        if (generations, starts_with_second) != self.last_generations:
            self.begin_epoch((generations, starts_with_second))
        (self.kept_level, self.kept_node), self.store.watch = keep, Watch()
        if max_memory != self.max_memory:
            self.batched_below = INT32_MAX
        self.deadline, self.max_memory = perf_counter() + seconds, max_memory
        self.until_clock = NODES_BETWEEN_CLOCK_READINGS
        cdef double leaves = self.leaves.count, nodes = self.nodes.count
        with nogil:
            result = self.descend(node, jump)
            while self.is_full and self.batched_below > BASE:
                self.batched_below = min(self.batched_below - 1, <int>SMALL_LEVEL)
                result = self.descend(node, jump)
        self.new_leaves += max(0, self.leaves.count - leaves)  # a collection may have freed some
        self.new_nodes += max(0, self.nodes.count - nodes)
        if self.new_nodes > TELLING_NODES:
            self.novelty, self.new_leaves, self.new_nodes = self.new_leaves / self.new_nodes, 0, 0
        watch, self.store.watch = self.store.watch, None
        watch.finish()
        if self.is_full:
            raise MemoryError("HashLife needs more memory")
        return None if result == UNKNOWN else result

    cdef void begin_epoch(self, generations) noexcept:
        cdef uint32_t number
        self.last_generations = generations
        self.epoch += 1
        if not self.epoch:
            for number in range(1, self.nodes.untouched):
                self.nodes.records[number].node.partial = UNKNOWN

    cdef uint32_t descend(self, uint32_t root, Jump jump) noexcept nogil:
        """Return the future of a node of level 6 or more, or UNKNOWN if the work was stopped."""
        cdef int level = self.top_level
        cdef Batch *batch = &self.batches[level]
        cdef uint32_t futures[BATCH]
        cdef int i
        self.is_full = False
        if self.recall(root, jump) != UNKNOWN:
            return self.recall(root, jump)
        batch.nodes[0], batch.count, batch.jump = root, 1, jump
        batch.part_count = batch.done = 0
        while self.has_time(batch.count) and self.has_room(level, batch.count):
            if level == BASE or batch.jump == NONE or is_in_second_half(batch):
                self.finish(batch, level, futures)
                if level == self.top_level:
                    return futures[0]
                level, batch = level + 1, batch + 1
                for i in range(batch.waiting_count):
                    batch.results[batch.waiting[i]] = futures[batch.places[i]]
            elif batch.part_count:
                self.regroup(batch, level)
            else:
                self.split(batch, level)
            if batch.done < batch.part_count and self.hand_down(batch, level):
                level, batch = level - 1, batch - 1
        return UNKNOWN

    cdef inline bint hand_down(self, Batch *batch, int level) noexcept nogil:
        """Make the next parts with unknown futures the batch below, and say if there are any.

        A branch on any one part would be unpredictable, so each is written, and counted if needed.
        """
        cdef Batch *below = batch - 1
        cdef int most = BATCH if level - 1 < self.batched_below else 1
        cdef Jump jump = batch.jump
        if jump == PARTIAL:
            jump = batch.second_jump if is_in_second_half(batch) else batch.first_jump
        cdef int i = batch.done, waiting = 0, count = 0, place
        cdef uint32_t part, result
        while i < batch.part_count and waiting < most:
            result = batch.results[i] = self.recall(batch.parts[i], jump)
            batch.waiting[waiting] = i
            waiting += result == UNKNOWN
            i += 1
        batch.done, batch.waiting_count = i, waiting
        for i in range(waiting):  # neighbouring nodes share parts, which are listed only once
            part = below.nodes[count] = batch.parts[batch.waiting[i]]
            place = min(<int>self.hints[part % HINTS], count)
            place += (count - place) * (below.nodes[place] != part)
            self.hints[part % HINTS] = batch.places[i] = place
            count += place == count
        below.count, below.jump, below.part_count, below.done = count, jump, 0, 0
        return count != 0

    cdef inline uint32_t recall(self, uint32_t number, Jump jump) noexcept nogil:
        cdef const Node *node = &self.nodes.records[number].node
        if jump == WHOLE:
            return node.result
        if not number:
            return 0
        return node.partial if jump == PARTIAL and node.epoch == self.epoch else UNKNOWN

    cdef inline void remember(self, uint32_t number, Jump jump, uint32_t result) noexcept nogil:
        cdef Node *node = &self.nodes.records[number].node
        if jump == WHOLE:
            node.result = result
        elif jump == PARTIAL:
            node.partial, node.epoch = result, self.epoch

    cdef inline const uint32_t *inside(self, uint32_t number, int quarter) noexcept nogil:
        return self.nodes.records[self.nodes.records[number].node.quarters[quarter]].node.quarters

    cdef inline void split(self, Batch *batch, int level) noexcept nogil:
        """Find the nine parts of each node."""
        cdef Key keys[NEW_PARTS * BATCH]
        cdef Key *key = keys
        cdef const uint32_t *nw
        cdef const uint32_t *ne
        cdef const uint32_t *sw
        cdef const uint32_t *se
        cdef int i, quarter, first
        for i in range(batch.count):
            first = FIRST_PARTS * i
            for quarter in range(4):
                batch.parts[first + quarter // 2 * 6 + quarter % 2 * 2] = (
                    self.nodes.records[batch.nodes[i]].node.quarters[quarter])
            nw, ne = self.inside(batch.nodes[i], 0), self.inside(batch.nodes[i], 1)
            sw, se = self.inside(batch.nodes[i], 2), self.inside(batch.nodes[i], 3)
            key[0] = key_of(self.nodes, nw[1], ne[0], nw[3], ne[2], first + 1)
            key[1] = key_of(self.nodes, nw[2], nw[3], sw[0], sw[1], first + 3)
            key[2] = key_of(self.nodes, nw[3], ne[2], sw[1], se[0], first + 4)
            key[3] = key_of(self.nodes, ne[2], ne[3], se[0], se[1], first + 5)
            key[4] = key_of(self.nodes, sw[1], se[0], sw[3], se[2], first + 7)
            key += <int>NEW_PARTS
        intern_nodes(self.nodes, keys, NEW_PARTS * batch.count, level - 1, batch.parts)
        batch.part_count = FIRST_PARTS * batch.count

    cdef inline void regroup(self, Batch *batch, int level) noexcept nogil:
        """Make the last four parts of each node from the results of its first nine."""
        cdef Key keys[LAST_PARTS * BATCH]
        cdef const uint32_t *nw
        cdef int i, part, place
        for i in range(batch.count):
            for part in range(LAST_PARTS):
                nw = &batch.results[FIRST_PARTS * i + part // 2 * 3 + part % 2]
                place = LAST_PARTS * i + part
                keys[place] = key_of(self.nodes, nw[0], nw[1], nw[3], nw[4], place)
        batch.part_count, batch.done = LAST_PARTS * batch.count, 0
        intern_nodes(self.nodes, keys, batch.part_count, level - 1, batch.parts)

    cdef inline void finish(self, const Batch *batch, int level, uint32_t *futures) noexcept nogil:
        cdef Key keys[BATCH]
        cdef int i
        if level == BASE:
            self.step_leaves(batch, futures)
        else:
            for i in range(batch.count):
                keys[i] = self.key_of_future(batch, i)
            intern_nodes(self.nodes, keys, batch.count, level - 1, futures)
        for i in range(batch.count):
            self.remember(batch.nodes[i], batch.jump, futures[i])

    cdef inline Key key_of_future(self, const Batch *batch, int i) noexcept nogil:
        cdef const uint32_t *four = &batch.results[LAST_PARTS * i]
        cdef uint32_t node = batch.nodes[i]
        if batch.jump != NONE:
            return key_of(self.nodes, four[0], four[1], four[2], four[3], i)
        return key_of(self.nodes, self.inside(node, 0)[3], self.inside(node, 1)[2],
                      self.inside(node, 2)[1], self.inside(node, 3)[0], i)

    cdef inline void step_leaves(self, const Batch *batch, uint32_t *futures) noexcept nogil:
        cdef const uint16_t *leaves[4 * BATCH]
        cdef Record centres[BATCH]
        cdef uint32_t hashes[BATCH]
        cdef int i, quarter, generations = 8 if batch.jump == WHOLE else 0
        cdef const uint32_t *quarters
        if batch.jump == PARTIAL:
            generations = self.last_generations_of_leaves
        for i in range(batch.count):
            quarters = self.nodes.records[batch.nodes[i]].node.quarters
            for quarter in range(4):
                leaves[4 * i + quarter] = self.leaves.records[quarters[quarter]].rows
                FL_PREFETCH(leaves[4 * i + quarter])
        if self.rule:
            self.rule.kernels.step_leaves(leaves, batch.count, generations, self.circuit,
                                          centres[0].rows)
        else:
            self.leaf_stepper.step(leaves, batch.count, generations, centres[0].rows)
        for i in range(batch.count):
            hashes[i] = hash_of_leaf(&centres[i])
            FL_PREFETCH(home(self.leaves, hashes[i]))
        for i in range(batch.count):
            futures[i] = intern_leaf(self.leaves, &centres[i], hashes[i])

    cdef inline bint has_time(self, int nodes) noexcept nogil:
        self.until_clock -= nodes
        if self.until_clock > 0:
            return True
        self.until_clock = NODES_BETWEEN_CLOCK_READINGS
        self.store.watch.look_for_signals()
        return not self.store.watch.stopped and self.store.watch.now < self.deadline

    cdef inline bint has_room(self, int level, size_t count) noexcept nogil:
        """One stage of each of so many nodes makes a few parts, or one leaf."""
        return (self.nodes.count + NEW_PARTS * count <= self.nodes.capacity and
                self.leaves.count + count <= self.leaves.capacity or self.make_room(level, count))

    cdef bint make_room(self, int level, size_t count) noexcept nogil:
        """Grow the pools, or collect garbage. Remembered futures are freed as a last resort."""
        cdef size_t parts = NEW_PARTS * count
        if self.grow(self.nodes, parts) and self.grow(self.leaves, count):
            return True
        cdef int with_results
        for with_results in range(1, -1, -1):
            if (self.collect(level, with_results) and
                    self.is_roomy(self.nodes, parts) and self.is_roomy(self.leaves, count)):
                return True
            if self.nodes.capacity < SMALL_POOL:  # it is in the cache, so large batches gain little
                self.batched_below = min(self.batched_below, <int>SMALL_LEVEL)
        self.is_full = True
        return False

    cdef bint is_roomy(self, Pool *pool, size_t wanted) noexcept nogil:
        return self.grow(pool, pool.capacity // MIN_FREED_SHARE + wanted)

    cdef bint grow(self, Pool *pool, size_t wanted) noexcept nogil:
        """Grow one pool, leaving part of max_memory for its old index and for the other pool."""
        if pool.count + wanted <= pool.capacity:
            return True
        cdef bint is_lavish = self.max_memory >= LAVISH_MEMORY
        cdef size_t used = <size_t>self.nodes.capacity + self.leaves.capacity
        cdef size_t allowed = self.max_memory // (bytes_per_record(is_lavish) + 1)  # and a mark
        cdef size_t left = allowed - min(allowed, used + pool.capacity // 3)
        cdef size_t capacity = pool.capacity
        cdef size_t added = min(3 * capacity if capacity < SMALL_POOL else capacity, left * 3 // 4)
        return (added >= max(wanted, capacity // 8) and not self.store.watch.stopped and
                resize(pool, capacity + added, is_lavish, self.store.watch))

    cdef bint collect(self, int lowest_level, bint with_results) noexcept nogil:
        cdef Marks marks
        cdef int i, level
        cdef const Batch *batch
        if not self.store.start_marking(&marks, self.top_level, with_results):
            return False
        self.store.mark(&marks, self.kept_node, self.kept_level)
        for level in range(lowest_level, self.top_level + 1):
            batch = &self.batches[level]
            for i in range(batch.count):
                self.store.mark(&marks, batch.nodes[i], level)
            for i in range(batch.part_count):
                self.store.mark(&marks, batch.parts[i], level - 1)
            for i in range(batch.done):
                if batch.results[i] != UNKNOWN:
                    self.store.mark(&marks, batch.results[i], level - 2)
        return self.store.free_unmarked(&marks)
