"""Links the vector loops, and binds a rule to those of one instruction set."""

from fastlife._kernels.compiled.counts cimport set_code
from fastlife._kernels.compiled.kernels cimport (FL_ALIVE, FL_DEAD, FL_FEWER_CORNERS, FL_GENERAL,
                                       FL_ISOTROPIC, FL_LIFE, FL_MAX_BACKENDS, FL_TOTALISTIC,
                                       FL_WRAP, fl_usable_kernels)

from fastlife._kernels.compiled.circuits import Family, circuit_for, turned
from fastlife._shared.types import Edge

cdef const fl_kernels *usable[FL_MAX_BACKENDS]
cdef int usable_count = fl_usable_kernels(usable)
cdef list NAMES = [usable[i].name.decode() for i in range(usable_count)]

# The only place where Python's names meet C's.
cdef dict EDGES = {Edge.DEAD: FL_DEAD, Edge.ALIVE: FL_ALIVE, Edge.WRAP: FL_WRAP}
cdef dict FAMILIES = {
    Family.LIFE: FL_LIFE,
    Family.TOTALISTIC: FL_TOTALISTIC,
    Family.FEWER_CORNERS: FL_FEWER_CORNERS,
    Family.ISOTROPIC: FL_ISOTROPIC,
    Family.GENERAL: FL_GENERAL,
}


def instruction_sets():
    """Name the backends that this processor can run, best first."""
    return list(NAMES)


cdef const fl_kernels *kernels_for(str instruction_set) except NULL:
    return usable[<int>NAMES.index(instruction_set)]


cdef fl_edge edge_for(edge) except *:
    return EDGES[edge]


cdef class CompiledRule:
    """A rule and the edges of its board, compiled for one instruction set.

    Engines walk a board in the order of memory, so there is a version for each way of turning it.
    `codes`, if given, overrule the table with a B/S rule for each board of a stack.
    """

    def __cinit__(self, str instruction_set, bytes table, tuple edges, codes=None,
                  bytes second_table=None):
        cdef const fl_kernels *kernels = kernels_for(instruction_set)
        cdef OrientedRule *rule
        cdef int transposed, mirrored
        circuit = circuit_for(table)
        cdef bint is_symmetric = circuit.family not in (Family.FEWER_CORNERS, Family.GENERAL)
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
                set_circuit(rule, circuit if is_symmetric else
                            circuit_for(turned(table, transposed, mirrored)))
        if second_table is not None:
            rule, self.second.kernels = &self.oriented[0][0], kernels
            set_circuit(&self.second, circuit_for(second_table))
            rule.circuit.following = &self.second.circuit
            self.second.circuit.following = &rule.circuit
            # Their families differ only if one is Life, which can take the totalistic circuit.
            rule.circuit.family = max(rule.circuit.family, self.second.circuit.family)
            self.second.circuit.family = rule.circuit.family


cdef int set_circuit(OrientedRule *rule, circuit) except -1:
    rule.circuit.family, rule.circuit.following = FAMILIES[circuit.family], &rule.circuit
    rule.circuit.diagonals = [0xFF * counts for counts in circuit.diagonals]
    set_code(&rule.circuit, circuit.code, rule.kernels.vector_bytes)
    for i, term in enumerate(circuit.terms):
        rule.circuit.terms[i] = term * rule.kernels.vector_bytes
    return 0
