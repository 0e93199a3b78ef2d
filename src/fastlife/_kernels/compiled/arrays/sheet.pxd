from libc.stdint cimport int64_t, uint8_t

from fastlife._kernels.compiled.arrays.boards cimport Stack
from fastlife._kernels.compiled.kernels cimport FL_MAX_VECTOR, fl_circuit
from fastlife._kernels.compiled.rules cimport OrientedRule
from fastlife._kernels.compiled.scratch cimport Scratch
from fastlife._kernels.compiled.team cimport Team

cdef enum:
    MAX_LANES = 8 * FL_MAX_VECTOR


cdef struct Shape:
    bint banded
    Py_ssize_t element  # bytes from a cell to the next in its row
    Py_ssize_t height, width  # in rows and bytes, without margins
    Py_ssize_t margin  # in cells: also the generations in a round
    Py_ssize_t pitch, origin, size  # in bytes; `origin` is the offset of cell (0, 0)
    Py_ssize_t boards  # in one sheet


cdef struct Move:
    Py_ssize_t to_row, from_row
    bint from_wall
    int shift
    uint8_t lanes


cdef struct Pair:
    uint8_t *now
    uint8_t *spare


cdef struct Round:
    void *sheet
    const Pair *pair
    const fl_circuit *circuit
    Py_ssize_t generations


cdef Shape shape_for(const Stack *stack, Py_ssize_t workers, int64_t stride) noexcept


cdef class Sheet:
    cdef Shape shape
    cdef const OrientedRule *rule
    cdef Team team
    cdef Py_ssize_t rows, cols
    cdef Py_ssize_t last_lane, last_height  # the band that holds the last row, and its rows
    cdef Scratch walls, move_memory, patches, own_circuits
    cdef Move *moves
    cdef Py_ssize_t move_count
    cdef Py_ssize_t patch_height, patch_width, patch_pitch, patches_across, patch_count

    cdef void plan_row(self, Py_ssize_t row) noexcept
    cdef int plan_patches(self, Py_ssize_t workers) except -1
    cdef void fill_margins(self, uint8_t *buffer) noexcept nogil
    cdef void choose_rules(self, const Py_ssize_t *boards, Py_ssize_t count,
                           Py_ssize_t worker) noexcept nogil
    cdef void step_patch(self, const Round *round, Py_ssize_t patch,
                         Py_ssize_t worker) noexcept nogil
    cdef void restore_walls(self, uint8_t *cells, Py_ssize_t top, Py_ssize_t bottom,
                            Py_ssize_t left, Py_ssize_t right) noexcept nogil
    cdef int64_t advance(self, Pair *pair, int64_t generations, Py_ssize_t worker) noexcept nogil
    cdef void advance_each(self, Pair *pair, uint8_t *result, const int64_t *generations,
                           Py_ssize_t count, Py_ssize_t worker) noexcept nogil
    cdef void copy_boards(self, uint8_t *to, const uint8_t *source,
                          const uint8_t *boards) noexcept nogil
    cdef void compare(self, const uint8_t *one, const uint8_t *other,
                      uint8_t *differing) noexcept nogil


cdef inline void add_board(uint8_t *boards, Py_ssize_t board) noexcept nogil:
    """A set of boards has one bit for each."""
    boards[board >> 3] |= 1 << (board & 7)
