"""Binding a rule to the vector loops of one instruction set.

A B/S rule's circuit is worked out here, from its code (see _rules/tables.py), since each board of a
stack may have its own. Take HighLife, B36/S23. Its palette holds the four functions of the centre
cell: 0 never, 1 if dead, 2 if alive, 3 always. By the total of all nine cells, the fate is

    total   0  1  2  3  4  5  6  7  8  9
    fate    0  0  0  3  2  0  1  0  0  0

Totals go in pairs that differ in their lowest bit. The pair (2, 3) has the fates (0, 3), which is
`0 ^ (odd & 3)`, so its terms are 0 and 3. The pair (4, 5) has (2, 0), which is `2 ^ (odd & 2)`. The
total's higher bits then choose between the five pairs in the same way.
"""

cdef uint32_t LIFE_CODE = tables.LIFE_CODE
cdef uint8_t SWEEP_ENTRIES[4]  # each fate as simd/sweeps.h numbers it
SWEEP_ENTRIES[:] = [0, 3, 1, 2]


cdef inline int fate(uint32_t code, int total) noexcept nogil:
    cdef int if_dead = total < 9 and (code >> total) & 1
    cdef int if_alive = total > 0 and (code >> (8 + total)) & 1
    return if_dead + 2 * if_alive


cdef inline void find_terms(uint32_t code, uint8_t *terms) noexcept nogil:
    cdef int pair[5]
    cdef int half, odd
    for odd in range(2):
        for half in range(5):
            pair[half] = fate(code, 2 * half) ^ (odd * fate(code, 2 * half + 1))
        terms[odd] = pair[2]
        terms[2 + odd] = pair[2] ^ pair[0]
        terms[4 + odd] = pair[0] ^ pair[4]
        terms[6 + odd] = pair[1]
        terms[8 + odd] = pair[1] ^ pair[3]


cdef void set_code(fl_circuit *circuit, uint32_t code, Py_ssize_t vector_bytes) noexcept nogil:
    cdef uint8_t terms[FL_TOTALISTIC_TERMS]
    cdef int i, total
    find_terms(code, terms)
    for i in range(FL_TOTALISTIC_TERMS):
        circuit.terms[i] = terms[i] * vector_bytes
    for total in range(10):
        circuit.by_total[total] = SWEEP_ENTRIES[fate(code, total)]


cdef void set_lane_code(uint8_t *lane_terms, uint32_t code, Py_ssize_t lane, Py_ssize_t element,
                        Py_ssize_t vector_bytes) noexcept nogil:
    """Give one lane, whose bits are clear, its rule in each element of a vector."""
    cdef uint8_t terms[FL_TOTALISTIC_TERMS]
    cdef Py_ssize_t i, byte = lane // 8
    cdef int if_dead, if_alive
    find_terms(code, terms)
    while byte < vector_bytes:
        for i in range(FL_TOTALISTIC_TERMS):
            if_dead, if_alive = terms[i] & 1, terms[i] >> 1
            lane_terms[2 * i * vector_bytes + byte] |= if_dead << (lane % 8)
            lane_terms[(2 * i + 1) * vector_bytes + byte] |= (if_dead ^ if_alive) << (lane % 8)
        byte += element


cdef struct OrientedRule:
    const fl_kernels *kernels
    fl_circuit circuit
    fl_edge row_edge  # beyond the first and last rows
    fl_edge col_edge
    const uint32_t *codes  # unless NULL, a B/S rule for each board, in place of the circuit


cdef const fl_kernels *usable[FL_MAX_BACKENDS]
cdef int usable_count = fl_usable_kernels(usable)
cdef list NAMES = [usable[i].name.decode() for i in range(usable_count)]

# The only place where Python's names meet C's.
cdef dict EDGES = {Edge.DEAD: FL_DEAD, Edge.ALIVE: FL_ALIVE, Edge.WRAP: FL_WRAP}
cdef dict DESIGNS = {
    Design.LIFE: FL_LIFE,
    Design.TOTALISTIC: FL_TOTALISTIC,
    Design.FEWER_CORNERS: FL_FEWER_CORNERS,
    Design.ISOTROPIC: FL_ISOTROPIC,
    Design.GENERAL: FL_GENERAL,
}


def instruction_sets():
    """Name the backends that this processor can run, best first."""
    return list(NAMES)


cdef const fl_kernels *kernels_for(str instruction_set) except NULL:
    return usable[<int>NAMES.index(instruction_set)]


cdef class CompiledRule:
    """A rule and the edges of its board, compiled for one instruction set.

    Engines walk a board in the order of memory, so there is a version for each way of turning it.
    `codes`, if given, overrule the table with a B/S rule for each board of a stack.
    """

    cdef OrientedRule oriented[2][2]  # [transposed][mirrored]
    cdef OrientedRule second  # for the plane's odd generations, under some B0 rules
    cdef bint has_unlike_walls
    cdef object code  # that of a B/S rule, and None for any other
    cdef const uint32_t[::1] codes

    def __cinit__(self, str instruction_set, bytes table, tuple edges, codes=None,
                  bytes second_table=None):
        cdef const fl_kernels *kernels = kernels_for(instruction_set)
        cdef OrientedRule *rule
        cdef int transposed, mirrored
        circuit = circuit_for(table)
        cdef bint is_symmetric = DESIGNS[circuit.design] not in (FL_FEWER_CORNERS, FL_GENERAL)
        self.code = circuit.code if DESIGNS[circuit.design] in (FL_LIFE, FL_TOTALISTIC) else None
        self.has_unlike_walls = edges[0] != edges[1] and Edge.WRAP not in edges
        if codes is not None:
            self.codes = codes
        for transposed in range(2):
            for mirrored in range(2):
                rule = &self.oriented[transposed][mirrored]
                rule.kernels = kernels
                rule.row_edge = EDGES[edges[transposed]]
                rule.col_edge = EDGES[edges[1 - transposed]]
                if codes is not None:
                    rule.codes = &self.codes[0]
                if is_symmetric and (transposed or mirrored):
                    rule.circuit = self.oriented[0][0].circuit
                else:
                    set_circuit(rule, circuit_for(turned(table, transposed, mirrored)))
        if second_table is not None:
            rule, self.second.kernels = &self.oriented[0][0], kernels
            set_circuit(&self.second, circuit_for(second_table))
            rule.circuit.following = &self.second.circuit
            self.second.circuit.following = &rule.circuit
            # Their designs differ only if one is Life, which can take the totalistic circuit.
            rule.circuit.design = max(rule.circuit.design, self.second.circuit.design)
            self.second.circuit.design = rule.circuit.design


cdef int set_circuit(OrientedRule *rule, circuit) except -1:
    rule.circuit.design, rule.circuit.following = DESIGNS[circuit.design], &rule.circuit
    rule.circuit.diagonals = [0xFF * counts for counts in circuit.diagonals]
    rule.circuit.is_elementary = bool(circuit.row_terms)
    for i, term in enumerate(circuit.row_terms):
        rule.circuit.row_terms[i] = 0xFF * term
    set_code(&rule.circuit, circuit.code, rule.kernels.vector_bytes)
    for i, term in enumerate(circuit.terms):
        rule.circuit.terms[i] = term * rule.kernels.vector_bytes
    return 0


cdef inline const fl_circuit *circuit_of(const OrientedRule *rule, Py_ssize_t board,
                                         fl_circuit *own) noexcept nogil:
    """Return the circuit for one board of a stack. If it has its own rule, that is put in `own`."""
    if not rule.codes:
        return &rule.circuit
    own.design = FL_LIFE if rule.codes[board] == LIFE_CODE else FL_TOTALISTIC
    set_code(own, rule.codes[board], rule.kernels.vector_bytes)
    return own
