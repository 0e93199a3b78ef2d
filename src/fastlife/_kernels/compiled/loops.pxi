"""simd/kernels.h, as Cython sees it."""

cdef extern from "kernels.h" nogil:
    enum:
        FL_MAX_VECTOR, FL_MAX_BACKENDS, FL_TOTALISTIC_TERMS, FL_MAX_PIECES, FL_PHILOX_BYTES
        FL_TILE_SIDE, FL_TILE_HALO, FL_SQUARE_SIDE, FL_LEAF_SIDE, FL_VISITS, FL_PANEL_ROWS
        FL_NW, FL_N, FL_NE, FL_W, FL_E, FL_SW, FL_S, FL_SE, FL_SELF, FL_BARREN

    ctypedef enum fl_edge:
        FL_DEAD, FL_ALIVE, FL_WRAP

    ctypedef enum fl_family:
        FL_LIFE, FL_TOTALISTIC, FL_FEWER_CORNERS, FL_ISOTROPIC, FL_GENERAL, FL_BY_LANE

    ctypedef struct fl_circuit:
        fl_family family
        uint8_t by_total[16]
        uint8_t diagonals[2]
        uint16_t terms[128]
        const uint8_t *lane_terms
        const fl_circuit *following

    ctypedef struct fl_format:
        ptrdiff_t size
        bint is_float
        uint8_t significant[16]
        uint8_t one[16]

    ctypedef struct fl_map:
        uint8_t starts[18][64]
        uint8_t steps[18][64]
        int pieces

    ctypedef struct fl_plan:
        fl_map weight, row, column, change
        const fl_map *limits
        const fl_map *further_changes
        uint32_t weights[256]
        int count_bytes, further_outcomes
        bint is_tiny, has_few_counts, is_heavy
        uint8_t last_state

    ctypedef struct fl_counts:
        const uint8_t *after
        const uint8_t *before

    ctypedef struct fl_changes:
        uint64_t anywhere, top, bottom

    ctypedef struct fl_tile:
        uint32_t rows[24]
        fl_tile *around[8]

    ctypedef struct fl_visit:
        pass

    ctypedef struct fl_kernels:
        const char *name
        ptrdiff_t vector_bytes
        void (*mark_rows)(
            uint8_t *first, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t cols, uint8_t *above,
            const uint8_t *below, fl_edge sides, const fl_circuit *rule,
            uint8_t *scratch) noexcept nogil
        void (*shift_row)(uint8_t *row, ptrdiff_t cols) noexcept nogil
        void (*slide_columns)(
            uint8_t *sums, uint8_t *leaving, const uint8_t *states, ptrdiff_t cols,
            const fl_plan *plan, uint8_t *spare) noexcept nogil
        void (*add_up)(
            uint8_t *totals, const uint8_t *sums, ptrdiff_t count, int count_bytes) noexcept nogil
        void (*add_runs)(
            uint8_t *counts, const fl_counts *two_runs, ptrdiff_t cols,
            int count_bytes) noexcept nogil
        void (*write_counts)(
            uint8_t *out, fl_counts counts, const uint8_t *centres, ptrdiff_t cols,
            int count_bytes) noexcept nogil
        void (*find_intervals)(
            uint8_t *intervals, fl_counts counts, ptrdiff_t cols, int count_bytes,
            const uint32_t *starts, ptrdiff_t start_count) noexcept nogil
        uint8_t (*greatest)(const uint8_t *bytes, ptrdiff_t count) noexcept nogil
        void (*fill_noise)(
            uint8_t *noise, ptrdiff_t cols, uint32_t row, uint32_t board,
            const uint32_t *key) noexcept nogil
        void (*decide)(
            uint8_t *states, fl_counts counts, ptrdiff_t cols, const fl_plan *plan,
            uint8_t *entries) noexcept nogil
        ptrdiff_t (*decide_by_chance)(
            uint8_t *states, const uint8_t *entries, const uint8_t *noise, ptrdiff_t cols,
            const fl_plan *plan, uint64_t *ties) noexcept nogil
        void (*read_states)(
            uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
            const fl_format *format) noexcept nogil
        void (*write_states)(
            const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
            const fl_format *format) noexcept nogil
        void (*read_cells)(
            uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
            const fl_format *format) noexcept nogil
        void (*write_cells)(
            const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
            const fl_format *format) noexcept nogil
        void (*riffle)(uint8_t *to, const uint8_t *source, ptrdiff_t half, int undo) noexcept nogil
        void (*pack)(uint8_t *packed, uint8_t **lanes, ptrdiff_t count) noexcept nogil
        void (*unpack)(const uint8_t *packed, uint8_t **lanes, ptrdiff_t count) noexcept nogil
        void (*step_sheet)(
            uint8_t *to, ptrdiff_t to_pitch, const uint8_t *source, ptrdiff_t pitch,
            ptrdiff_t height, ptrdiff_t width, ptrdiff_t element,
            const fl_circuit *rule) noexcept nogil
        void (*move_lanes)(
            uint8_t *to, const uint8_t *source, ptrdiff_t width, int shift,
            uint8_t lanes) noexcept nogil
        void (*copy_columns)(
            uint8_t *to, ptrdiff_t pitch, const uint8_t *source, ptrdiff_t source_pitch,
            ptrdiff_t height, ptrdiff_t size) noexcept nogil
        void (*copy_lanes)(
            uint8_t *to, const uint8_t *source, ptrdiff_t size, const uint8_t *lanes) noexcept nogil
        void (*compare_lanes)(
            const uint8_t *one, const uint8_t *other, ptrdiff_t pitch, ptrdiff_t height,
            ptrdiff_t width, uint8_t *differing) noexcept nogil
        void (*count_lanes)(
            const uint8_t *source, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width,
            int64_t *counts) noexcept nogil
        void (*step_bit_rows)(
            uint8_t *to, ptrdiff_t to_pitch, const uint8_t *source, ptrdiff_t pitch,
            ptrdiff_t height, ptrdiff_t width, ptrdiff_t element,
            const fl_circuit *rule) noexcept nogil
        void (*step_panel)(
            uint8_t *to, const uint8_t *source, ptrdiff_t pitch, ptrdiff_t height,
            const uint8_t *mask, const fl_circuit *rule, fl_changes *changes) noexcept nogil
        int (*count_panel)(
            const uint8_t *cells, ptrdiff_t pitch, ptrdiff_t height,
            const uint8_t *mask) noexcept nogil
        ptrdiff_t (*step_tiles)(
            fl_tile **tiles, ptrdiff_t count, int generations, const fl_circuit *rule,
            fl_visit *visits, uint32_t *results, uint16_t *changes) noexcept nogil
        void (*step_leaves)(
            const uint16_t **leaves, int count, int generations, const fl_circuit *rule,
            uint16_t *centres) noexcept nogil
        void (*step_square_once)(uint32_t *rows, const fl_circuit *rule) noexcept nogil

    int fl_usable_kernels(const fl_kernels **found)
    ptrdiff_t fl_slice_scratch(ptrdiff_t cols)
    void fl_philox(uint32_t *words, const uint32_t *key)
    int fl_lowest_bit(uint32_t bits)
    int fl_count_bits(uint64_t bits)
    void FL_PREFETCH(const void *address)


cdef inline Py_ssize_t divide_up(Py_ssize_t amount, Py_ssize_t unit) noexcept nogil:
    return (amount + unit - 1) // unit


cdef inline Py_ssize_t round_up(Py_ssize_t amount, Py_ssize_t unit) noexcept nogil:
    return divide_up(amount, unit) * unit
