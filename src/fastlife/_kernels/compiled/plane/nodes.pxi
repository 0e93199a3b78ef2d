"""Interned quadtree nodes: making, reading, counting and freeing them.

A node of level k is a square of side 2^k, and is known by a number; 0 is empty at every level.
Level 4 is a leaf of sixteen 16-bit rows, in a pool of its own. Callers see a leaf's quarters as 8x8
blocks of bits. Numbers are stable until a record is freed.

A tree may be thousands of levels deep, so walks keep their own stacks and nothing recurses.
"""

cdef enum:
    LEAF = 4
    BASE = 5
    FIRST_RECORDS = 256
    MIN_GARBAGE = 1 << 16  # 3 MB, which is not worth collecting
    SAMPLES = 128  # enough for an estimate within about a fifth
    MARK_COST = 64  # in cell updates, for a watch: a node is usually a cache miss


cdef struct Marks:
    uint8_t *nodes
    uint8_t *leaves
    uint32_t *pending  # marked nodes whose quarters are not yet
    bint with_results


cdef inline uint32_t count_leaf(const Record *leaf, int cell_side) noexcept nogil:
    cdef uint32_t total = 0
    cdef uint64_t rows
    cdef int i
    for i in range(4):
        rows = leaf.words[i]
        if cell_side > 1:  # gather each cell's bits into its first
            rows |= rows >> 16
            rows |= rows >> 1
            rows = rows & 0x555500005555ULL if cell_side == 2 else (rows | rows >> 2) & 0x1111
        total += fl_count_bits(rows)
    return total


cdef class NodeStore:
    cdef readonly int cell_side
    cdef Pool nodes, leaves
    cdef size_t garbage  # records made by callers since the last collection
    cdef Watch watch  # while the GIL is released

    def __cinit__(self, int cell_side=1):
        self.cell_side, self.leaves.holds_leaves = cell_side, True
        if not (resize(&self.nodes, FIRST_RECORDS, False, None) and
                resize(&self.leaves, FIRST_RECORDS, False, None)):
            raise MemoryError("no memory for a universe")

    def __dealloc__(self):
        free_pool(&self.nodes)
        free_pool(&self.leaves)

    cdef uint32_t join_one(self, int level, const uint64_t *quarters) except? 0:
        cdef Pool *pool = &self.leaves if level == LEAF else &self.nodes
        cdef Record leaf
        cdef int r
        if (pool.count == pool.capacity and
                not resize(pool, 2 * <size_t>pool.capacity, False, None)):
            raise MemoryError("no memory for the pattern; the universe is unchanged")
        self.garbage -= pool.count
        cdef uint32_t number
        if level == LEAF:
            for r in range(16):
                leaf.rows[r] = (((quarters[r // 8 * 2] >> (r % 8 * 8)) & 0xFF) |
                                (((quarters[r // 8 * 2 + 1] >> (r % 8 * 8)) & 0xFF) << 8))
            number = intern_leaf(pool, &leaf, hash_of_leaf(&leaf))
        else:
            number = intern_node(
                pool, key_of(pool, quarters[0], quarters[1], quarters[2], quarters[3], 0), level)
        self.garbage += pool.count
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
        cdef uint64_t[4] quarters = [nw, ne, sw, se]  # Cython 3.2 cannot pass the list itself
        return self.join_one(level, quarters)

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

    def halves(self, int level, set nodes, int first, int second):
        cdef uint64_t quarters[4]
        cdef set found = set()
        for node in nodes:
            self.split_one(level, node, quarters)
            found.add(quarters[first])
            found.add(quarters[second])
        found.discard(0)
        return found

    def block_at(self, int level, uint64_t node, row, col):
        cdef uint64_t quarters[4]
        cdef uint64_t low_row = row & UINT64_MAX, low_col = col & UINT64_MAX
        cdef int bit
        for bit in reversed(range(LEAF - 1, level)):
            self.split_one(bit + 1, node, quarters)
            if bit < 64:
                node = quarters[2 * (low_row >> bit & 1) + (low_col >> bit & 1)]
            else:
                node = quarters[2 * (row >> bit & 1) + (col >> bit & 1)]
        return node

    def population(self, int level, uint32_t root):
        """Nodes remember their populations, unless those are too large for 32 bits."""
        cdef const Node *node
        cdef int i
        if level == LEAF:
            return count_leaf(&self.leaves.records[root], self.cell_side)
        self.count_below(level, root)
        total, copies = 0, {root: 1}
        while copies:
            parents, copies = copies, {}
            for parent, count in parents.items():
                node = &self.nodes.records[<uint32_t>parent].node
                if node.population != UNKNOWN:
                    total += count * node.population
                    continue
                for i in range(4):
                    copies[node.quarters[i]] = copies.get(node.quarters[i], 0) + count
        return total

    cdef int count_below(self, int level, uint32_t root) except -1:
        cdef Scratch memory = Scratch(1, 4 * (level + 1) * sizeof(uint32_t))
        cdef uint32_t *pending = <uint32_t *>memory.start
        cdef Py_ssize_t i, before, count = root != 0
        cdef uint32_t quarter
        cdef uint64_t total
        cdef Node *node
        pending[0] = root
        while count:
            node, before, total = &self.nodes.records[pending[count - 1]].node, count, 0
            for i in range(0 if node.population else 4):
                quarter = node.quarters[i]
                if node.level == BASE:
                    total += count_leaf(&self.leaves.records[quarter], self.cell_side)
                elif quarter and not self.nodes.records[quarter].node.population:
                    pending[count] = quarter
                    count += 1
                else:
                    total += self.nodes.records[quarter].node.population
            if count == before:
                node.population |= <uint32_t>min(total, <uint64_t>UNKNOWN)
                count -= 1
        return 0

    def survey(self, int level, uint32_t root, int square_level, CompiledRule compiled=None):
        """Estimate how many squares of a level hold cells, and how many would keep a tile awake.

        The latter needs a rule, and level 5. The sample is the squares around evenly spaced cells.
        Return None beyond 2^32 cells.
        """
        cdef double share, occupied = 0, changing = 0
        cdef const Node *square
        cdef const Node *last_square = NULL
        cdef bint is_changing = False
        cdef int sample
        self.count_below(level, root)
        cdef uint32_t population = self.nodes.records[root].node.population
        if population == UNKNOWN:
            return None
        for sample in range(SAMPLES if root else 0):
            square = self.square_around(root, (sample + 0.5) / SAMPLES * population, square_level)
            if square != last_square and compiled is not None:
                is_changing = self.changes_in_a_round(square, &compiled.oriented[0][0])
            share, last_square = <double>population / square.population / SAMPLES, square
            occupied += share
            changing += share * is_changing
        # A few gliders in a field of still lifes may escape the sample, so count half of one more.
        return occupied, changing + occupied / (2 * SAMPLES)

    cdef const Node *square_around(self, uint32_t root, double rank, int level) noexcept:
        """Return the node of a level that holds the cell of this rank, in the order of quarters."""
        cdef const Node *node = &self.nodes.records[root].node
        cdef int i
        while node.level > level:
            i = 0
            while rank >= self.nodes.records[node.quarters[i]].node.population:
                rank -= self.nodes.records[node.quarters[i]].node.population
                i += 1
            node = &self.nodes.records[node.quarters[i]].node
        return node

    cdef bint changes_in_a_round(self, const Node *square, const OrientedRule *rule) noexcept:
        """Say whether the central 24x24 cells differ after four generations, as tiles judge it."""
        cdef uint32_t before[FL_SQUARE_SIDE]
        cdef uint32_t after[FL_SQUARE_SIDE]
        cdef uint32_t west, east, difference = 0
        cdef const fl_circuit *circuit = &rule.circuit
        cdef int r
        for r in range(FL_SQUARE_SIDE):
            west = self.leaves.records[square.quarters[r // 16 * 2]].rows[r % 16]
            east = self.leaves.records[square.quarters[r // 16 * 2 + 1]].rows[r % 16]
            before[r] = after[r] = west | (east << 16)
        for _ in range(FL_TILE_HALO):
            rule.kernels.step_square_once(after, circuit)
            circuit = circuit.following
        for r in range(FL_TILE_HALO, FL_TILE_HALO + FL_TILE_SIDE):
            difference |= before[r] ^ after[r]
        return difference & OWN_COLUMNS != 0

    def tidy(self, int level, uint32_t root):
        """Free every node outside `root`, if enough have been made since the last collection."""
        cdef Marks marks
        cdef size_t records = self.nodes.count + self.leaves.count
        if (self.garbage > MIN_GARBAGE and 2 * self.garbage > records and
                self.start_marking(&marks, level, True)):
            self.mark(&marks, root, level)
            self.free_unmarked(&marks)

    cdef bint start_marking(self, Marks *marks, int top_level, bint with_results) noexcept nogil:
        cdef size_t most_pending = 5 * (top_level + 1)
        marks.pending = <uint32_t *>PyMem_RawCalloc(
            most_pending * sizeof(uint32_t) + self.nodes.untouched + self.leaves.untouched, 1)
        if not marks.pending:
            return False
        marks.nodes, marks.with_results = <uint8_t *>(marks.pending + most_pending), with_results
        marks.leaves = marks.nodes + self.nodes.untouched
        marks.nodes[0] = marks.leaves[0] = True
        return True

    cdef void mark(self, Marks *marks, uint32_t number, int level) noexcept nogil:
        cdef const Node *node
        cdef Py_ssize_t i, count = 0
        cdef uint32_t part
        if level == LEAF:
            marks.leaves[number] = True
        elif not marks.nodes[number]:
            marks.nodes[number], marks.pending[0], count = True, number, 1
        while count and (self.watch is None or self.watch.keep_going(0, MARK_COST)):
            count -= 1
            node = &self.nodes.records[marks.pending[count]].node
            for i in range(4 + (marks.with_results and node.result != UNKNOWN)):
                part = node.quarters[i] if i < 4 else node.result
                if node.level == BASE:
                    marks.leaves[part] = True
                elif not marks.nodes[part]:
                    marks.nodes[part], marks.pending[count] = True, part
                    count += 1

    cdef bint free_unmarked(self, Marks *marks) noexcept nogil:
        """Return False, and free nothing, if the marking was interrupted."""
        cdef bint is_whole = self.watch is None or not self.watch.stopped
        cdef Py_ssize_t i
        cdef Node *node
        cdef uint8_t *below
        if is_whole:
            for i in range(1, self.nodes.untouched):
                if marks.nodes[i]:
                    node = &self.nodes.records[i].node
                    below = marks.leaves if node.level == BASE else marks.nodes
                    if node.result != UNKNOWN and not below[node.result]:
                        node.result = UNKNOWN
                    if node.partial != UNKNOWN and not below[node.partial]:
                        node.partial = UNKNOWN
            free_records(&self.nodes, marks.nodes)
            free_records(&self.leaves, marks.leaves)
            self.garbage = 0
        PyMem_RawFree(marks.pending)
        return is_whole
