"""HashLife's base case for a counting rule, whose cells are squares of bits (cell_bits.py).

The descent knows nothing of that. A cell is `side` bits wide, so each generation counts as `side`
of the descent's, which are called ticks here, and light still moves one bit in a tick. A batch of
nodes is unpacked to bytes, side by side in one board, which is stepped as an array is. They spoil
each other's edges, but not the centres.
"""

cdef enum:
    BATCH = 32  # nodes that HashLife steps together; twice as many gain nothing


@cython.final
cdef class LeafStepper:
    cdef CountingRule rule
    cdef int side
    cdef Scratch scratch
    cdef uint32_t unpacked[256]  # the half states in each byte of a leaf's row, a byte for each
    cdef uint8_t board[FL_LEAF_SIDE][BATCH * FL_LEAF_SIDE]

    def __cinit__(self, CountingRule rule not None, int side):
        cdef Walk walk
        cdef Stack board
        cdef Py_ssize_t byte, cell, size = 0
        self.rule, self.side = rule, side
        for byte in range(256):
            for cell in range(8 // side):
                (<uint8_t *>&self.unpacked[byte])[cell] = byte >> side * cell & (1 << side) - 1
        for count in range(1, BATCH + 1):  # a narrower board may be walked in taller strips
            board = self.rows_to_step(count, 0)
            rule.lay_out(&walk, &board, NULL)
            size = max(size, walk.size)
        self.scratch = Scratch(1, size)

    cdef inline Stack rows_to_step(self, int count, int generation) noexcept nogil:
        cdef Py_ssize_t cells = FL_SQUARE_SIDE // self.side
        return Stack(&self.board[generation][0], 1, cells - 2 * generation, count * cells, 0,
                     sizeof(self.board[0]), 1, byte_format, NULL, NULL, 1)

    cdef void step(self, const uint16_t **leaves, int count, int ticks,
                   uint16_t *centres) noexcept nogil:
        """The same as `step_leaves` in simd/squares.h."""
        cdef Stack board
        cdef Slab slab
        cdef int generation
        if self.side == 2:  # a constant side lets the compiler unroll these
            self.unpack(leaves, count, 2)
        else:
            self.unpack(leaves, count, 4)
        for generation in range(ticks // self.side):
            board = self.rows_to_step(count, generation)
            slab = Slab(0, 0, board.rows, 0, self.scratch.start)
            self.rule.step_slab(&board, &slab, NULL)
        memset(centres, 0, count * sizeof(Record))
        if self.side == 2:
            self.pack(centres, count, 2)
        else:
            self.pack(centres, count, 4)

    cdef inline void unpack(self, const uint16_t **leaves, int count, int side) noexcept nogil:
        cdef int leaf, row, half, cells = FL_LEAF_SIDE // side
        cdef const uint16_t *bits
        cdef uint8_t *states
        cdef uint32_t some
        for leaf in range(4 * count):
            for row in range(cells):
                bits = leaves[leaf] + row * side
                states = self.board[leaf // 2 % 2 * cells + row]
                states += (leaf // 4 * 2 + leaf % 2) * cells
                for half in range(2):
                    some = (self.unpacked[bits[0] >> 8 * half & 0xFF] |
                            self.unpacked[bits[1] >> 8 * half & 0xFF] << side)
                    memcpy(states + half * cells // 2, &some, cells // 2)

    cdef inline void pack(self, uint16_t *centres, int count, int side) noexcept nogil:
        cdef int node, row, col, cells = FL_LEAF_SIDE // side
        cdef const uint8_t *states
        cdef uint32_t low, high
        for node in range(count):
            for row in range(cells):
                states, low, high = &self.board[cells // 2 + row][(4 * node + 1) * cells // 2], 0, 0
                for col in range(cells):
                    low |= (states[col] & (1 << side) - 1) << side * col
                    high |= states[col] >> side << side * col
                centres[0], centres[1] = low, high
                centres += side
