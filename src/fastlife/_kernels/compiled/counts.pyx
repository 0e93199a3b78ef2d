"""The circuit of a rule that only counts, from its code (see _rules/tables.py).

Take HighLife, B36/S23. Its palette holds the four functions of the centre cell: 0 never, 1 if dead,
2 if alive, 3 always. By the total of all nine cells, a cell's fate is

    total   0  1  2  3  4  5  6  7  8  9
    fate    0  0  0  3  2  0  1  0  0  0

Totals go in pairs that differ in their lowest bit. The pair (2, 3) has the fates (0, 3), which is
`0 ^ (odd & 3)`, so its terms are 0 and 3. The pair (4, 5) has (2, 0), which is `2 ^ (odd & 2)`. The
total's higher bits then choose between the five pairs in the same way.
"""

from fastlife._kernels.compiled.kernels cimport FL_TOTALISTIC_TERMS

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
