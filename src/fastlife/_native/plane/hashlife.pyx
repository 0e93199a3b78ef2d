"""Gosper's HashLife: a store of interned quadtree nodes, each of which remembers its future.

A node of level k is a square of side 2^k, and is known by a number; 0 is empty at every level.
Level 4 is a leaf of sixteen 16-bit rows, in a pool of its own. Callers see a leaf's quarters as 8x8
blocks of bits. Level 5 is stepped in vector registers (simd/squares.h).

Any count of generations takes one descent. A node's two half steps are a whole one or none, by one
bit of the count, and then a partial one for the bits below.

Numbers are stable. Records are freed only in `make_room` and `tidy`, which spare what callers say
to keep and what the calls of the descent hold.
"""

import numpy as np

cimport cython
from cpython.mem cimport PyMem_RawCalloc, PyMem_RawFree
from cpython.time cimport monotonic
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from fastlife._native.kernels cimport FL_PREFETCH, fl_count_bits
from fastlife._native.plane.pools cimport (BYTES_PER_RECORD, Node, Pool, Record, claim, close,
                                           following, hash_of_leaf, home, mix, resize, sweep)
from fastlife._native.rules cimport CompiledRule, OrientedRule
from fastlife._native.scratch cimport Scratch
from fastlife._native.team cimport Watch

cdef enum:
    LEAF = 4
    BASE = 5
    FIRST_CAPACITY = 256
    SMALL_POOL = 1 << 14  # grows fourfold: moving costs more than its memory is worth
    HEADROOM = 16  # more records than are made between two checks for room
    MIN_FREED_SHARE = 8  # a collection that frees under an eighth would soon be followed by another
    NODES_BETWEEN_CLOCK_READINGS = 128  # about 30 us
    MIN_LITTER = 1 << 16  # 3 MB, which is not worth collecting

cdef extern from *:
    const uint32_t UNKNOWN "UINT32_MAX"  # also what a descent that was stopped returns

cdef enum Stride:
    NONE, PARTIAL, WHOLE

cdef struct Call:
    uint32_t node
    uint32_t parts[9]  # a level down
    uint32_t results[9]  # two levels down
    uint32_t last_results[4]
    uint8_t first_stride, second_stride  # of a partial step, and kept when the rest is cleared

cdef struct Key:
    uint64_t north, south
    uint32_t code


cdef inline Key key_of(const Pool *nodes, uint32_t nw, uint32_t ne, uint32_t sw,
                       uint32_t se) noexcept nogil:
    """Making several keys before interning any lets their cache misses overlap."""
    cdef Key key = Key(nw | (<uint64_t>ne << 32), sw | (<uint64_t>se << 32), 0)
    key.code = mix(key.north, key.south)
    FL_PREFETCH(home(nodes, key.code))
    return key


cdef inline uint32_t intern_node(Pool *nodes, Key key, int level) noexcept nogil:
    if not key.north | key.south:
        return 0
    cdef uint64_t *entry = home(nodes, key.code)
    cdef Record *record
    while entry[0]:
        if entry[0] >> 32 == key.code:
            record = &nodes.records[<uint32_t>entry[0]]
            if (record.words[0] == key.north and record.words[1] == key.south and
                    record.node.level == level):
                return <uint32_t>entry[0]
        entry = following(nodes, entry)
    cdef uint32_t number = claim(nodes, entry, key.code)
    record = &nodes.records[number]
    record.words[0], record.words[1], record.words[3] = key.north, key.south, 0
    record.node.result = record.node.partial = UNKNOWN
    record.node.level = level
    return number


cdef inline uint32_t intern_leaf(Pool *leaves, const Record *leaf) noexcept nogil:
    if not leaf.words[0] | leaf.words[1] | leaf.words[2] | leaf.words[3]:
        return 0
    cdef uint32_t code = hash_of_leaf(leaf)
    cdef uint64_t *entry = home(leaves, code)
    cdef const uint64_t *words
    while entry[0]:
        words = leaves.records[<uint32_t>entry[0]].words
        if entry[0] >> 32 == code and not ((words[0] ^ leaf.words[0]) | (words[1] ^ leaf.words[1]) |
                                           (words[2] ^ leaf.words[2]) | (words[3] ^ leaf.words[3])):
            return <uint32_t>entry[0]
        entry = following(leaves, entry)
    cdef uint32_t number = claim(leaves, entry, code)
    leaves.records[number] = leaf[0]
    return number


@cython.final
cdef class NodeStore:
    cdef CompiledRule compiled
    cdef const OrientedRule *rule
    cdef Pool nodes, leaves
    cdef size_t litter  # records made by callers since the last collection
    cdef object last_generations
    cdef uint16_t epoch  # stands for `last_generations`
    cdef uint8_t *node_marks
    cdef uint8_t *leaf_marks
    # For the descent under way:
    cdef Watch watch
    cdef Call *calls  # by level
    cdef int top_level, last_generations_of_leaves, until_clock
    cdef int kept_level
    cdef uint32_t kept_node
    cdef double deadline
    cdef size_t max_memory
    cdef bint is_full

    def __cinit__(self, CompiledRule compiled):
        self.compiled, self.rule = compiled, &compiled.oriented[0][0]
        if not (resize(&self.nodes, FIRST_CAPACITY) and resize(&self.leaves, FIRST_CAPACITY)):
            raise MemoryError("no memory for a universe")

    def __dealloc__(self):
        close(&self.nodes)
        close(&self.leaves)

    cdef uint32_t join_one(self, int level, const uint64_t *quarters) except? 0:
        cdef Pool *pool = &self.leaves if level == LEAF else &self.nodes
        cdef Record leaf
        cdef int r
        if pool.count == pool.capacity and not resize(pool, 2 * <size_t>pool.capacity):
            raise MemoryError("no memory for the pattern; the universe is unchanged")
        self.litter -= pool.count
        cdef uint32_t number
        if level == LEAF:
            for r in range(16):
                leaf.rows[r] = (((quarters[r // 8 * 2] >> (r % 8 * 8)) & 0xFF) |
                                (((quarters[r // 8 * 2 + 1] >> (r % 8 * 8)) & 0xFF) << 8))
            number = intern_leaf(pool, &leaf)
        else:
            number = intern_node(
                pool, key_of(pool, quarters[0], quarters[1], quarters[2], quarters[3]), level)
        self.litter += pool.count
        return number

    cdef void split_one(self, int level, uint32_t node, uint64_t *quarters) noexcept:
        cdef int i, r
        cdef const uint16_t *rows
        for i in range(4):
            if level > LEAF:
                quarters[i] = self.nodes.records[node].node.quarters[i]
                continue
            rows, quarters[i] = self.leaves.records[node].rows + i // 2 * 8, 0
            for r in range(8):
                quarters[i] |= <uint64_t>((rows[r] >> (i % 2 * 8)) & 0xFF) << (8 * r)

    def join(self, int level, uint64_t nw, uint64_t ne, uint64_t sw, uint64_t se):
        return self.join_one(level, [nw, ne, sw, se])

    def split(self, int level, uint32_t node):
        cdef uint64_t quarters[4]
        self.split_one(level, node, quarters)
        return quarters[0], quarters[1], quarters[2], quarters[3]

    def join_all(self, int level, const uint64_t[:, ::1] quarters):
        nodes = np.empty(len(quarters), np.uint64)
        cdef uint64_t[::1] out = nodes
        cdef Py_ssize_t i
        for i in range(len(out)):
            out[i] = self.join_one(level, &quarters[i, 0])
        return nodes

    def split_all(self, int level, const uint64_t[:] nodes):
        quarters = np.empty((len(nodes), 4), np.uint64)
        cdef uint64_t[:, ::1] out = quarters
        cdef Py_ssize_t i
        for i in range(len(nodes)):
            self.split_one(level, nodes[i], &out[i, 0])
        return quarters

    def population(self, int level, uint32_t node):
        return self.count_large(level, node, {})

    cdef count_large(self, int level, uint32_t number, dict known):
        cdef uint32_t i, small = self.count_small(level, number)
        if small != UNKNOWN:
            return small
        total = known.get(number, 0)
        if not total:
            for i in range(4):
                total += self.count_large(level - 1, self.nodes.records[number].node.quarters[i],
                                          known)
            known[number] = total
        return total

    cdef uint32_t count_small(self, int level, uint32_t number) noexcept:
        """Return UNKNOWN for a population that does not fit."""
        cdef uint64_t i, total = 0
        if level == LEAF:
            for i in range(4):
                total += fl_count_bits(self.leaves.records[number].words[i])
            return <uint32_t>total
        cdef Node *node = &self.nodes.records[number].node
        if number and not node.population:
            for i in range(4):
                total += self.count_small(level - 1, node.quarters[i])
            node.population = <uint32_t>min(total, <uint64_t>UNKNOWN)
        return node.population

    def advance(self, int level, uint32_t node, generations, keep, double seconds,
                size_t max_memory):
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
        if generations != self.last_generations:
            self.begin_epoch(generations)
        (self.kept_level, self.kept_node), self.watch = keep, Watch()
        self.deadline, self.max_memory, self.is_full = monotonic() + seconds, max_memory, False
        self.until_clock = NODES_BETWEEN_CLOCK_READINGS
        with nogil:
            result = self.future(node, level, stride)
        self.watch.finish()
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

    cdef inline uint32_t future(self, uint32_t number, int level, Stride stride) noexcept nogil:
        cdef const Node *node = &self.nodes.records[number].node
        if stride == WHOLE:
            if node.result != UNKNOWN:
                return node.result
        elif not number:
            return 0
        elif stride == PARTIAL and node.epoch == self.epoch and node.partial != UNKNOWN:
            return node.partial
        return self.work_out(number, level, stride)

    cdef uint32_t work_out(self, uint32_t number, int level, Stride stride) noexcept nogil:
        cdef Call *call = &self.calls[level]
        cdef uint32_t result
        memset(call, 0, <uint8_t *>&call.first_stride - <uint8_t *>call)
        call.node = number
        if not self.has_room(level):
            return UNKNOWN
        if level == BASE:
            result = self.step_leaves(number, stride)
        elif stride == NONE:
            result = self.centre(number, level)
        else:
            result = self.step_parts(call, level, stride)
        cdef Node *node = &self.nodes.records[number].node
        if stride == WHOLE:
            node.result = result
        elif stride == PARTIAL:
            node.partial, node.epoch = result, self.epoch
        return result

    cdef inline uint32_t step_leaves(self, uint32_t number, Stride stride) noexcept nogil:
        cdef const uint16_t *leaves[4]
        cdef Record centre
        cdef int i
        for i in range(4):
            leaves[i] = self.leaves.records[self.nodes.records[number].node.quarters[i]].rows
        self.rule.kernels.step_leaves(
            leaves, 8 if stride == WHOLE else (stride == PARTIAL) * self.last_generations_of_leaves,
            &self.rule.circuit, centre.rows)
        return intern_leaf(&self.leaves, &centre)

    cdef inline const uint32_t *inside(self, uint32_t number, int quarter) noexcept nogil:
        return self.nodes.records[self.nodes.records[number].node.quarters[quarter]].node.quarters

    cdef inline uint32_t centre(self, uint32_t number, int level) noexcept nogil:
        return intern_node(&self.nodes, key_of(
            &self.nodes, self.inside(number, 0)[3], self.inside(number, 1)[2],
            self.inside(number, 2)[1], self.inside(number, 3)[0]), level - 1)

    cdef inline uint32_t step_parts(self, Call *call, int level, Stride stride) noexcept nogil:
        """Step nine overlapping parts, and then the four that their results make up."""
        cdef Stride first = WHOLE if stride == WHOLE else <Stride>call.first_stride
        cdef Stride second = WHOLE if stride == WHOLE else <Stride>call.second_stride
        cdef const uint32_t *nw = self.inside(call.node, 0)
        cdef const uint32_t *ne = self.inside(call.node, 1)
        cdef const uint32_t *sw = self.inside(call.node, 2)
        cdef const uint32_t *se = self.inside(call.node, 3)
        cdef uint32_t *r = call.results
        cdef Pool *nodes = &self.nodes
        cdef Key keys[5]
        cdef int i
        self.until_clock -= 1
        if not self.until_clock and not self.has_time():
            return UNKNOWN
        keys[0] = key_of(nodes, nw[1], ne[0], nw[3], ne[2])
        keys[1] = key_of(nodes, nw[2], nw[3], sw[0], sw[1])
        keys[2] = key_of(nodes, ne[2], ne[3], se[0], se[1])
        keys[3] = key_of(nodes, sw[1], se[0], sw[3], se[2])
        keys[4] = key_of(nodes, nw[3], ne[2], sw[1], se[0])
        for i in range(4):
            call.parts[i // 2 * 6 + i % 2 * 2] = nodes.records[call.node].node.quarters[i]
            call.parts[2 * i + 1] = intern_node(nodes, keys[i], level - 1)
        call.parts[4] = intern_node(nodes, keys[4], level - 1)
        for i in range(9):
            r[i] = self.future(call.parts[i], level - 1, first)
            if r[i] == UNKNOWN:
                return UNKNOWN

        if not self.has_room(level):
            return UNKNOWN
        keys[0] = key_of(nodes, r[0], r[1], r[3], r[4])
        keys[1] = key_of(nodes, r[1], r[2], r[4], r[5])
        keys[2] = key_of(nodes, r[3], r[4], r[6], r[7])
        keys[3] = key_of(nodes, r[4], r[5], r[7], r[8])
        for i in range(4):
            call.parts[i] = intern_node(nodes, keys[i], level - 1)
        r = call.last_results
        for i in range(4):
            r[i] = self.future(call.parts[i], level - 1, second)
            if r[i] == UNKNOWN:
                return UNKNOWN

        if not self.has_room(level):
            return UNKNOWN
        return intern_node(nodes, key_of(nodes, r[0], r[1], r[2], r[3]), level - 1)

    cdef bint has_time(self) noexcept nogil:
        self.until_clock = NODES_BETWEEN_CLOCK_READINGS
        self.watch.look_for_signals()
        return not self.watch.stopped and self.watch.now < self.deadline

    cdef inline bint has_room(self, int level) noexcept nogil:
        return (self.nodes.count + HEADROOM <= self.nodes.capacity and
                self.leaves.count + HEADROOM <= self.leaves.capacity or self.make_room(level))

    cdef bint make_room(self, int level) noexcept nogil:
        """Grow if allowed; or else collect, first sparing what nodes remember and then not."""
        if self.grow(&self.nodes) and self.grow(&self.leaves):
            return True
        cdef int with_results
        for with_results in range(1, -1, -1):
            if (self.collect(level, with_results) and
                    self.is_roomy(&self.nodes) and self.is_roomy(&self.leaves)):
                return True
        self.is_full = True
        return False

    cdef bint is_roomy(self, Pool *pool) noexcept nogil:
        return self.grow(pool, pool.capacity // MIN_FREED_SHARE + HEADROOM)

    cdef bint grow(self, Pool *pool, size_t wanted=HEADROOM) noexcept nogil:
        """Leave some of the allowance for the old index, and for the other pool."""
        if pool.count + wanted <= pool.capacity:
            return True
        cdef size_t used = <size_t>self.nodes.capacity + self.leaves.capacity
        cdef size_t allowed = self.max_memory // (BYTES_PER_RECORD + 1)  # and a mark
        cdef size_t left = allowed - min(allowed, used + pool.capacity // 3)
        cdef size_t capacity = pool.capacity
        cdef size_t added = min(3 * capacity if capacity < SMALL_POOL else capacity, left * 3 // 4)
        return added >= max(wanted, capacity // 8) and resize(pool, capacity + added)

    def tidy(self, int level, uint32_t root):
        """Free all but `root`, if callers have made enough since the last time for that to pay."""
        if self.litter > MIN_LITTER and 2 * self.litter > self.nodes.count + self.leaves.count:
            self.kept_level, self.kept_node = level, root
            self.collect(self.top_level + 1, True)

    cdef bint collect(self, int lowest_call, bint with_results) noexcept nogil:
        cdef Py_ssize_t i
        cdef int level
        cdef Call *call
        cdef Node *node
        cdef uint8_t *marks
        self.node_marks = <uint8_t *>PyMem_RawCalloc(
            <size_t>self.nodes.untouched + self.leaves.untouched, 1)
        if not self.node_marks:
            return False
        self.leaf_marks = self.node_marks + self.nodes.untouched
        self.node_marks[0] = self.leaf_marks[0] = True
        self.mark(self.kept_node, self.kept_level, with_results)
        for level in range(lowest_call, self.top_level + 1):
            call = &self.calls[level]
            self.mark(call.node, level, with_results)
            for i in range(9 * (level > BASE)):
                self.mark(call.parts[i], level - 1, with_results)
                self.mark(call.results[i], level - 2, with_results)
                self.mark(call.last_results[i % 4], level - 2, with_results)
        for i in range(1, self.nodes.untouched):
            if self.node_marks[i]:
                node = &self.nodes.records[i].node
                marks = self.leaf_marks if node.level == BASE else self.node_marks
                if node.result != UNKNOWN and not marks[node.result]:
                    node.result = UNKNOWN
                if node.partial != UNKNOWN and not marks[node.partial]:
                    node.partial = UNKNOWN
        sweep(&self.nodes, self.node_marks, False)
        sweep(&self.leaves, self.leaf_marks, True)
        PyMem_RawFree(self.node_marks)
        self.litter = 0
        return True

    cdef void mark(self, uint32_t number, int level, bint with_results) noexcept nogil:
        cdef int i
        if level == LEAF:
            self.leaf_marks[number] = True
        elif not self.node_marks[number]:
            self.node_marks[number] = True
            for i in range(4):
                self.mark(self.nodes.records[number].node.quarters[i], level - 1, with_results)
            if with_results and self.nodes.records[number].node.result != UNKNOWN:
                self.mark(self.nodes.records[number].node.result, level - 1, with_results)
