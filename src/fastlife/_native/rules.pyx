"""Links the vector loops, and binds a rule to those of one instruction set."""

from libc.string cimport memcpy

from fastlife._native.kernels cimport (FL_ALIVE, FL_DEAD, FL_FEWER_CORNERS, FL_GENERAL,
                                       FL_ISOTROPIC, FL_LIFE, FL_MAX_BACKENDS, FL_TOTALISTIC,
                                       FL_WRAP, fl_usable_kernels)

from fastlife._native.circuits import Family, circuit_for, turned
from fastlife._shared.types import Edge

cdef const fl_kernels *usable[FL_MAX_BACKENDS]
cdef int usable_count = fl_usable_kernels(usable)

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
    return [usable[i].name.decode() for i in range(usable_count)]


cdef class CompiledRule:
    """A rule and the edges of its board, compiled for one instruction set.

    Engines walk a board in the order of memory, so there is a version for each way of turning it.
    """

    def __cinit__(self, str instruction_set, bytes table, tuple edges):
        cdef const fl_kernels *kernels = usable[<int>instruction_sets().index(instruction_set)]
        cdef OrientedRule *rule
        for transposed in range(2):
            for mirrored in range(2):
                seen_table = turned(table, transposed, mirrored)
                circuit = circuit_for(seen_table)
                rule = &self.oriented[transposed][mirrored]
                rule.kernels = kernels
                rule.row_edge = EDGES[edges[transposed]]
                rule.col_edge = EDGES[edges[1 - transposed]]
                rule.rows_own_corners = transposed and set(edges) == {Edge.DEAD, Edge.ALIVE}
                memcpy(rule.table, <const char *>seen_table, sizeof(rule.table))
                rule.circuit.family = FAMILIES[circuit.family]
                rule.circuit.diagonals = [0xFF * counts for counts in circuit.diagonals]
                for i, fates in enumerate(circuit.by_total):
                    rule.circuit.by_total[i] = fates
                for i, term in enumerate(circuit.terms):
                    rule.circuit.terms[i] = term * kernels.vector_bytes
