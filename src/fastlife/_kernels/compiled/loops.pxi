"""simd/kernels.h, as Cython sees it."""

cdef extern from "kernels.h" nogil:
    enum:
        FL_MAX_VECTOR, FL_MAX_BACKENDS, FL_TOTALISTIC_TERMS, FL_MAX_SPANS, FL_PHILOX_BYTES
        FL_TILE_SIDE, FL_TILE_HALO, FL_SQUARE_SIDE, FL_LEAF_SIDE, FL_CACHED_SQUARES, FL_PANEL_ROWS
        FL_NW, FL_N, FL_NE, FL_W, FL_E, FL_SW, FL_S, FL_SE, FL_SELF, FL_EMPTY

    ctypedef enum fl_edge:
        FL_DEAD, FL_ALIVE, FL_WRAP

    ctypedef enum fl_design:
        FL_LIFE, FL_TOTALISTIC, FL_FEWER_CORNERS, FL_ISOTROPIC, FL_GENERAL, FL_BY_LANE

    ctypedef struct fl_circuit:
        fl_design design
        uint8_t by_total[16]
        uint8_t diagonals[2]
        uint8_t is_elementary
        uint8_t row_terms[8]
        uint16_t terms[128]
        const uint8_t *lane_terms
        const fl_circuit *following

    ctypedef struct fl_format:
        ptrdiff_t size
        bint is_float
        const fl_format *prefetched
        uint8_t significant[16]
        uint8_t one[16]

    ctypedef struct fl_map:
        uint8_t starts[18][64]
        uint8_t steps[18][64]
        int pieces
        bint is_tiny

    cpdef enum fl_method:  # plans.py chooses among these two
        FL_SQUARE, FL_RECTANGLE, FL_RUNS, FL_CELLS, FL_MATCHES, FL_PAIRS, FL_TABLE

    cpdef enum fl_layout:
        FL_CHANGES, FL_DIRECT, FL_PACKED

    ctypedef struct fl_term:
        pass

    ctypedef struct fl_plan:
        fl_method method
        fl_layout layout
        fl_edge sides
        ptrdiff_t down, across, term_count, start_count
        int line_bytes, count_bytes, further_outcomes, has_factors, lines_hold_states
        uint8_t last_state, added_centre
        uint32_t weights[256]
        uint32_t wall, line_limit
        const fl_term *terms
        const uint32_t *starts
        const uint32_t *pair_weights
        uint8_t sought[256]
        fl_map weight, row, column, change, to_sought
        const fl_map *limits
        const fl_map *further_changes

    ctypedef struct fl_tie:
        uint64_t cells
        ptrdiff_t row, col

    ctypedef struct fl_spans:
        pass

    ctypedef struct fl_axis:
        ptrdiff_t step, to_last
        fl_edge edge
        uint8_t wall
        const uint8_t *is_first
        const uint8_t *is_last

    ctypedef struct fl_strip:
        uint8_t *states
        ptrdiff_t stride, rows, cols, pitch, lanes, to_next_board
        ptrdiff_t noise_pitch, drawn_pitch, drawn_size
        const uint8_t *above
        const uint8_t *below
        uint8_t **lines
        uint8_t *weights
        uint8_t *zeros
        uint8_t *counts
        uint8_t *spare
        const fl_axis *axes
        uint8_t *entries
        uint8_t *noise
        uint8_t *drawn
        fl_tie *ties
        fl_spans *spans

    ctypedef struct fl_chance:
        const uint32_t *key
        const int64_t *numbers
        ptrdiff_t first, boards, cols

    ctypedef struct fl_changes:
        uint64_t anywhere, top, bottom

    ctypedef struct fl_tile:
        uint32_t rows[24]
        fl_tile *around[8]

    ctypedef struct fl_cached:
        pass

    ctypedef struct fl_kernels:
        const char *name
        ptrdiff_t vector_bytes
        bint clamps_slowly
        const fl_kernels *for_short_rows
        # The C compiler checks the arguments of these against kernels.h.
        void (*step_byte_rows)(...) noexcept nogil
        void (*make_lines)(...) noexcept nogil
        void (*slide_down)(...) noexcept nogil
        uint8_t *(*count_row)(...) noexcept nogil
        void (*look_up_row)(...) noexcept nogil
        void (*write_counts)(...) noexcept nogil
        void (*interleave)(...) noexcept nogil
        int64_t (*count_equal)(...) noexcept nogil
        void (*count_states)(...) noexcept nogil
        uint8_t (*greatest)(...) noexcept nogil
        void (*list_spans)(...) noexcept nogil
        void (*fill_noise)(...) noexcept nogil
        void (*fill_chain_noise)(...) noexcept nogil
        ptrdiff_t (*draw_outcomes)(...) noexcept nogil
        void (*decide_cells)(...) noexcept nogil
        void (*read_states)(...) noexcept nogil
        void (*write_states)(...) noexcept nogil
        void (*read_cells)(...) noexcept nogil
        void (*write_cells)(...) noexcept nogil
        void (*riffle)(...) noexcept nogil
        void (*pack)(...) noexcept nogil
        void (*unpack)(...) noexcept nogil
        void (*step_sheet)(...) noexcept nogil
        void (*age_layers)(...) noexcept nogil
        void (*move_lanes)(...) noexcept nogil
        void (*copy_columns)(...) noexcept nogil
        void (*copy_lanes)(...) noexcept nogil
        bint (*compare_lanes)(...) noexcept nogil
        int64_t (*count_together)(...) noexcept nogil
        void (*count_lanes)(...) noexcept nogil
        void (*step_bit_rows)(...) noexcept nogil
        void (*step_panel)(...) noexcept nogil
        int (*count_panel)(...) noexcept nogil
        ptrdiff_t (*step_tiles)(...) noexcept nogil
        void (*step_leaves)(...) noexcept nogil
        void (*step_square_once)(...) noexcept nogil

    int fl_usable_kernels(const fl_kernels **found)
    ptrdiff_t fl_byte_rows_scratch(ptrdiff_t cols)
    ptrdiff_t fl_least_interleaved(ptrdiff_t lanes)
    uint32_t fl_board_number(const fl_chance *chance, ptrdiff_t board)
    void fl_philox(uint32_t *words, const uint32_t *key)
    int fl_lowest_bit(uint64_t bits)
    uint64_t fl_count_in_each_byte(uint64_t bits)
    int fl_count_bits(uint64_t bits)
    void FL_PREFETCH(const void *address)


cdef inline Py_ssize_t divide_up(Py_ssize_t amount, Py_ssize_t unit) noexcept nogil:
    return (amount + unit - 1) // unit


cdef inline Py_ssize_t round_up(Py_ssize_t amount, Py_ssize_t unit) noexcept nogil:
    return divide_up(amount, unit) * unit


cdef inline uint8_t *aligned(void *address) noexcept nogil:
    """Return the first address from this one on that suits any vector."""
    return <uint8_t *>address + -<size_t>address % FL_MAX_VECTOR


cdef inline int bit_length(uint32_t bits) noexcept nogil:
    cdef int count = 0
    while bits >> count:
        count += 1
    return count
