"""Links the vector loops, and binds a rule to those of one instruction set."""

from libc.string cimport memcpy

from fastlife._native.circuits import circuit_for, turned

cdef const fl_kernels *usable[FL_MAX_BACKENDS]
cdef int usable_count = fl_usable_kernels(usable)


def instruction_sets():
    """Name the backends that this processor can run, best first."""
    return [usable[i].name.decode() for i in range(usable_count)]


cdef class Law:
    """A rule and the edges of its board, compiled for one instruction set.

    Engines walk a board in the order of memory, so there is a version for each way of turning it.
    """

    def __cinit__(self, str instruction_set, bytes table, tuple edges):
        cdef const fl_kernels *kernels = usable[<int>instruction_sets().index(instruction_set)]
        cdef Physics *physics
        for transposed in range(2):
            for mirrored in range(2):
                seen_table = turned(table, transposed, mirrored)
                circuit = circuit_for(seen_table)
                physics = &self.seen[transposed][mirrored]
                physics.kernels = kernels
                physics.row_edge = edges[transposed]
                physics.col_edge = edges[1 - transposed]
                physics.rows_own_corners = transposed and set(edges) == {FL_DEAD, FL_ALIVE}
                memcpy(physics.table, <const char *>seen_table, sizeof(physics.table))
                physics.rule.family = circuit.family
                physics.rule.diagonals = [0xFF * counts for counts in circuit.diagonals]
                for i, fates in enumerate(circuit.by_total):
                    physics.rule.by_total[i] = fates
                for i, term in enumerate(circuit.terms):
                    physics.rule.terms[i] = term * kernels.vector_bytes
