"""Gosper's HashLife: each of the nodes of nodes.pxi remembers its future.

A node's future is its centre, some generations on. Nine overlapping parts of it are stepped, and
then the four that their results make up. Level 5 is stepped directly (simd/squares.h).

Any count of generations takes one descent. A node's two half steps are a whole one or none, by one
bit of the count, and then a partial one for the bits below.

The descent keeps one `Call` for each level, in place of a stack. Records are freed only in
`make_room`, which spares what the caller says to keep and what those calls hold.
"""

cdef enum:
    FIRST_PARTS = 9
    ALL_PARTS = 13
    SMALL_POOL = 1 << 16  # records; a smaller pool grows fourfold, to be copied less often
    LAVISH_MEMORY = 1 << 28  # with this much max_memory, pools reserve space ahead of need
    HEADROOM = 16  # more records than are made between two checks for room
    MIN_FREED_SHARE = 8  # a collection that frees under an eighth would soon be followed by another
    TELLING_NODES = 512  # novelty needs this many new nodes to mean anything
    CALLS_BETWEEN_CLOCK_READINGS = 128  # about 30 us

cdef enum Stride:
    NONE, PARTIAL, WHOLE

cdef struct Call:
    uint32_t node
    uint32_t parts[ALL_PARTS]  # a level down; the last four are made from the first nine results
    uint32_t results[ALL_PARTS]  # two levels down
    uint8_t done, ready  # how many results and how many parts there are so far
    uint8_t stride
    uint8_t first_stride, second_stride  # of a partial step at this level


@cython.final
cdef class HashLife:
    cdef NodeStore store
    cdef Pool *nodes  # the store's
    cdef Pool *leaves
    cdef CompiledRule compiled
    cdef const OrientedRule *rule
    cdef object last_generations  # and which table they started with
    cdef uint16_t epoch  # stands for `last_generations`
    cdef readonly double novelty  # new leaves for each new node, lately
    cdef double new_leaves, new_nodes  # since `novelty` was worked out
    # For the descent under way:
    cdef const fl_circuit *circuit
    cdef Call *calls  # by level
    cdef int top_level, last_generations_of_leaves, until_clock
    cdef int kept_level
    cdef uint32_t kept_node
    cdef double deadline
    cdef size_t max_memory
    cdef bint is_full

    def __cinit__(self, NodeStore store not None, CompiledRule compiled not None):
        self.store, self.nodes, self.leaves = store, &store.nodes, &store.leaves
        self.compiled, self.rule = compiled, &compiled.oriented[0][0]

    def advance(self, int level, uint32_t node, generations, keep, double seconds,
                size_t max_memory, bint starts_with_second):
        """Return the centre, under 2^(level - 2) generations on, or None if time runs out."""
        cdef Scratch calls = Scratch(1, (level + 1) * sizeof(Call))
        cdef bytes digits = generations.to_bytes(level // 8 + 1, "little")
        cdef Stride stride = NONE
        cdef int k
        cdef uint32_t result
        self.calls, self.top_level = <Call *>calls.start, level
        self.last_generations_of_leaves = digits[0] & 7
        if self.last_generations_of_leaves:
            stride = PARTIAL
        for k in range(BASE + 1, level + 1):
            self.calls[k].second_stride = stride
            if (digits[(k - 3) // 8] >> ((k - 3) % 8)) & 1:
                self.calls[k].first_stride, stride = WHOLE, PARTIAL
        self.circuit = self.rule.circuit.following if starts_with_second else &self.rule.circuit
        if (generations, starts_with_second) != self.last_generations:
            self.begin_epoch((generations, starts_with_second))
        (self.kept_level, self.kept_node), self.store.watch = keep, Watch()
        self.deadline, self.max_memory = perf_counter() + seconds, max_memory
        self.is_full = False
        self.until_clock = CALLS_BETWEEN_CLOCK_READINGS
        cdef double leaves = self.leaves.count, nodes = self.nodes.count
        with nogil:
            result = self.descend(node, stride)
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

    cdef uint32_t descend(self, uint32_t root, Stride stride) noexcept nogil:
        """Return the future of a node of level 6 or more, or UNKNOWN if the work was stopped."""
        cdef int level = self.top_level
        cdef Call *call = &self.calls[level]
        cdef uint32_t result
        call.node = root
        if not self.has_room(level):
            return UNKNOWN
        result = self.at_once(root, level, stride)
        if result != UNKNOWN or not self.begin(call, root, level, stride):
            return result
        while True:
            stride = self.stride_of_parts(call)
            if level == BASE + 1:
                self.step_leaves(call, stride)
            while call.done < call.ready:
                result = self.at_once(call.parts[call.done], level - 1, stride)
                if result == UNKNOWN:
                    break
                call.results[call.done] = result
                call.done += 1

            if call.done < call.ready:
                level, call = level - 1, call - 1
                if not self.begin(call, call[1].parts[call[1].done], level, stride):
                    return UNKNOWN
            elif not self.has_room(level):
                return UNKNOWN
            elif call.ready == FIRST_PARTS:
                self.regroup(call, level)
            else:
                result = self.finish(call, level)
                if level == self.top_level:
                    return result
                level, call = level + 1, call + 1
                call.results[call.done] = result
                call.done += 1

    cdef inline Stride stride_of_parts(self, const Call *call) noexcept nogil:
        if call.stride == WHOLE:
            return WHOLE
        return <Stride>(call.first_stride if call.ready == FIRST_PARTS else call.second_stride)

    cdef inline uint32_t recall(self, uint32_t number, Stride stride) noexcept nogil:
        cdef const Node *node = &self.nodes.records[number].node
        if stride == WHOLE:
            return node.result
        if not number:
            return 0
        return node.partial if stride == PARTIAL and node.epoch == self.epoch else UNKNOWN

    cdef inline void remember(self, uint32_t number, Stride stride, uint32_t result) noexcept nogil:
        cdef Node *node = &self.nodes.records[number].node
        if stride == WHOLE:
            node.result = result
        elif stride == PARTIAL:
            node.partial, node.epoch = result, self.epoch

    cdef inline const uint32_t *inside(self, uint32_t number, int quarter) noexcept nogil:
        return self.nodes.records[self.nodes.records[number].node.quarters[quarter]].node.quarters

    cdef inline uint32_t at_once(self, uint32_t number, int level, Stride stride) noexcept nogil:
        """Return a future that takes no stepping, or else UNKNOWN."""
        if stride != NONE:
            return self.recall(number, stride)
        return intern_node(self.nodes, key_of(
            self.nodes, self.inside(number, 0)[3], self.inside(number, 1)[2],
            self.inside(number, 2)[1], self.inside(number, 3)[0]), level - 1)

    cdef inline bint begin(self, Call *call, uint32_t number, int level,
                           Stride stride) noexcept nogil:
        """Find the nine parts, or return False if there is no time or no room."""
        cdef Pool *nodes = self.nodes
        cdef Key keys[5]
        cdef int i
        call.node, call.stride, call.done, call.ready = number, stride, 0, 0
        self.until_clock -= 1
        if not ((self.until_clock or self.has_time()) and self.has_room(level)):
            return False
        cdef const uint32_t *nw = self.inside(number, 0)
        cdef const uint32_t *ne = self.inside(number, 1)
        cdef const uint32_t *sw = self.inside(number, 2)
        cdef const uint32_t *se = self.inside(number, 3)
        keys[0] = key_of(nodes, nw[1], ne[0], nw[3], ne[2])
        keys[1] = key_of(nodes, nw[2], nw[3], sw[0], sw[1])
        keys[2] = key_of(nodes, ne[2], ne[3], se[0], se[1])
        keys[3] = key_of(nodes, sw[1], se[0], sw[3], se[2])
        keys[4] = key_of(nodes, nw[3], ne[2], sw[1], se[0])
        for i in range(5):
            fetch_record(nodes, keys[i].hashed)
        for i in range(4):
            call.parts[i // 2 * 6 + i % 2 * 2] = nodes.records[number].node.quarters[i]
            call.parts[2 * i + 1] = intern_node(nodes, keys[i], level - 1)
        call.parts[4] = intern_node(nodes, keys[4], level - 1)
        call.ready = FIRST_PARTS
        return True

    cdef inline void regroup(self, Call *call, int level) noexcept nogil:
        cdef const uint32_t *nine = call.results
        cdef Key keys[4]
        cdef int i, corner
        for i in range(4):
            corner = i // 2 * 3 + i % 2
            keys[i] = key_of(self.nodes, nine[corner], nine[corner + 1], nine[corner + 3],
                             nine[corner + 4])
        for i in range(4):
            fetch_record(self.nodes, keys[i].hashed)
        for i in range(4):
            call.parts[FIRST_PARTS + i] = intern_node(self.nodes, keys[i], level - 1)
        call.ready = ALL_PARTS

    cdef inline uint32_t finish(self, const Call *call, int level) noexcept nogil:
        cdef const uint32_t *four = call.results + <int>FIRST_PARTS
        cdef uint32_t result = intern_node(
            self.nodes, key_of(self.nodes, four[0], four[1], four[2], four[3]), level - 1)
        self.remember(call.node, <Stride>call.stride, result)
        return result

    cdef inline void step_leaves(self, Call *call, Stride stride) noexcept nogil:
        """Work out all the parts that are ready, which are of level 5, as one batch."""
        cdef const uint16_t *leaves[4 * FIRST_PARTS]
        cdef Record centres[FIRST_PARTS]
        cdef uint32_t hashes[FIRST_PARTS]
        cdef int unknown[FIRST_PARTS + 1]
        cdef int i, quarter, count = 0
        cdef const uint32_t *quarters
        for i in range(call.done, call.ready):
            call.results[i], unknown[count] = self.recall(call.parts[i], stride), i
            count += call.results[i] == UNKNOWN
        call.done = call.ready
        if not count:
            return
        for i in range(count):
            quarters = self.nodes.records[call.parts[unknown[i]]].node.quarters
            for quarter in range(4):
                leaves[4 * i + quarter] = self.leaves.records[quarters[quarter]].rows
        self.rule.kernels.step_leaves(
            leaves, count,
            8 if stride == WHOLE else (stride == PARTIAL) * self.last_generations_of_leaves,
            self.circuit, centres[0].rows)
        for i in range(count):
            hashes[i] = hash_of_leaf(&centres[i])
            FL_PREFETCH(home(self.leaves, hashes[i]))
        for i in range(count):
            call.results[unknown[i]] = intern_leaf(self.leaves, &centres[i], hashes[i])
            self.remember(call.parts[unknown[i]], stride, call.results[unknown[i]])

    cdef bint has_time(self) noexcept nogil:
        self.until_clock = CALLS_BETWEEN_CLOCK_READINGS
        self.store.watch.look_for_signals()
        return not self.store.watch.stopped and self.store.watch.now < self.deadline

    cdef inline bint has_room(self, int level) noexcept nogil:
        return (self.nodes.count + HEADROOM <= self.nodes.capacity and
                self.leaves.count + HEADROOM <= self.leaves.capacity or self.make_room(level))

    cdef bint make_room(self, int level) noexcept nogil:
        """Grow the pools, or collect garbage. Remembered futures are freed as a last resort."""
        if self.grow(self.nodes) and self.grow(self.leaves):
            return True
        cdef int with_results
        for with_results in range(1, -1, -1):
            if (self.collect(level, with_results) and
                    self.is_roomy(self.nodes) and self.is_roomy(self.leaves)):
                return True
        self.is_full = True
        return False

    cdef bint is_roomy(self, Pool *pool) noexcept nogil:
        return self.grow(pool, pool.capacity // MIN_FREED_SHARE + HEADROOM)

    cdef bint grow(self, Pool *pool, size_t wanted=HEADROOM) noexcept nogil:
        """Grow one pool, leaving part of max_memory for its old index and for the other pool."""
        if pool.count + wanted <= pool.capacity:
            return True
        cdef size_t used = <size_t>self.nodes.capacity + self.leaves.capacity
        cdef size_t allowed = self.max_memory // (BYTES_PER_RECORD + 1)  # and a mark
        cdef size_t left = allowed - min(allowed, used + pool.capacity // 3)
        cdef size_t capacity = pool.capacity
        cdef size_t added = min(3 * capacity if capacity < SMALL_POOL else capacity, left * 3 // 4)
        cdef bint is_lavish = self.max_memory >= LAVISH_MEMORY
        return (added >= max(wanted, capacity // 8) and not self.store.watch.stopped and
                resize(pool, capacity + added, is_lavish, self.store.watch))

    cdef bint collect(self, int lowest_call, bint with_results) noexcept nogil:
        cdef Marks marks
        cdef int i, level
        cdef const Call *call
        if not self.store.start_marking(&marks, self.top_level, with_results):
            return False
        self.store.mark(&marks, self.kept_node, self.kept_level)
        for level in range(lowest_call, self.top_level + 1):
            call = &self.calls[level]
            self.store.mark(&marks, call.node, level)
            for i in range(call.ready):
                self.store.mark(&marks, call.parts[i], level - 1)
            for i in range(call.done):
                self.store.mark(&marks, call.results[i], level - 2)
        return self.store.free_unmarked(&marks)
