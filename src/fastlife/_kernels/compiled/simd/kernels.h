/* The vector loops as Cython sees them: one set of kernels for each instruction set. */
#ifndef FASTLIFE_KERNELS_H
#define FASTLIFE_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#error "The kernels assume little-endian words; fastlife runs on NumPy alone here."
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define FL_X86 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define FL_ARM 1
#endif

#ifdef _MSC_VER
#include <intrin.h>
#define FL_INLINE static __forceinline
#define FL_OUTLINE static __declspec(noinline)
#ifdef FL_X86
#define FL_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define FL_PREFETCH(address) ((void)(address))
#endif
#else
#define FL_INLINE static inline __attribute__((always_inline))
#define FL_OUTLINE static __attribute__((noinline))
#define FL_PREFETCH(address) __builtin_prefetch(address)
#endif

/* The index of the lowest bit that is set. There must be one. */
FL_INLINE int fl_lowest_bit(uint64_t bits)
{
#ifdef _MSC_VER
    unsigned long index;
    if (_BitScanForward(&index, (uint32_t)bits)) return (int)index;
    _BitScanForward(&index, (uint32_t)(bits >> 32));
    return 32 + (int)index;
#else
    return __builtin_ctzll(bits);
#endif
}

/* These count in arithmetic, because x86-64 does not promise an instruction for it. */
FL_INLINE uint64_t fl_count_in_each_byte(uint64_t bits)
{
    bits -= (bits >> 1) & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + ((bits >> 2) & UINT64_C(0x3333333333333333));
    return (bits + (bits >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
}

FL_INLINE int fl_count_bits(uint64_t bits) { return (int)((fl_count_in_each_byte(bits) * UINT64_C(0x0101010101010101)) >> 56); }

enum { FL_MAX_VECTOR = 64, FL_CACHE_LINE = 64 };

/* slices.h keeps lines for the rows above and below, and then four lines that it moves on by some slack.
 * A pair of slices takes four more. Each line has room for a vector on either side. */
enum { FL_LINE_SLACK = 2048 }; /* the widest rows that are usually sliced */
enum { FL_MAX_PAIRED_COLS = 768 };
FL_INLINE ptrdiff_t fl_line_pitch(ptrdiff_t cols) { return (cols / FL_MAX_VECTOR + 3) * FL_MAX_VECTOR; }
FL_INLINE ptrdiff_t fl_byte_rows_scratch(ptrdiff_t cols)
{
    return (cols <= FL_MAX_PAIRED_COLS ? 10 : 6) * fl_line_pitch(cols) + FL_MAX_VECTOR + FL_LINE_SLACK;
}

/* A wall's value is the state of its cells. */
typedef enum { FL_DEAD, FL_ALIVE, FL_WRAP } fl_edge;

/* The designs of circuit, from the fewest gates to the most. circuits.py picks one and works out its terms. */
typedef enum { FL_LIFE, FL_TOTALISTIC, FL_FEWER_CORNERS, FL_ISOTROPIC, FL_GENERAL, FL_BY_LANE, FL_ELEMENTARY } fl_design;

enum { FL_TOTALISTIC_TERMS = 10 };

typedef struct fl_circuit {
    fl_design design;
    uint8_t by_total[16]; /* the fate for each sum of all nine cells, as sweeps.h numbers them */
    uint8_t diagonals[2]; /* 0xFF if NW and SE count; the same for NE and SW */
    /* A rule that looks only along a row is FL_GENERAL, but loops over sheets and bit rows take it as
     * FL_ELEMENTARY. Its coefficients, of 0 or 0xFF, are numbered by W, the centre and E. */
    uint8_t is_elementary, row_terms[8];
    /* FL_BY_LANE, for sheets alone: two vectors for each totalistic term, with a bit for each lane's
     * own rule. They are its value for a dead centre, and whether a live one changes that. */
    const uint8_t *lane_terms;
    /* For squares alone: the next generation's circuit, of the same design. It is usually this one. */
    const struct fl_circuit *following;
    uint16_t terms[128]; /* byte offsets into a circuit's palette of vectors; slices.h needs them last */
} fl_circuit;

/* Any number type: a cell lives if it has a bit of `significant`, and is written as `one` or 0.
 * A size of 0 stands for bit rows. */
typedef struct fl_format {
    ptrdiff_t size;
    int is_float;
    const struct fl_format *prefetched; /* a twin whose cells are prefetched as they are read, and which points to itself */
    uint8_t significant[16];
    uint8_t one[16];
} fl_format;

/* A function from bytes to bytes, as a sum of pieces that each take one shuffle. Piece k adds
 * steps[k][v - starts[k]], with that index held between 0 and 15. Both are repeated to fill a
 * vector. The function is constant between pieces, so long flat stretches cost nothing. */
enum { FL_MAX_PIECES = 18 };
typedef struct {
    uint8_t starts[FL_MAX_PIECES][FL_MAX_VECTOR];
    uint8_t steps[FL_MAX_PIECES][FL_MAX_VECTOR];
    int pieces;
    int is_tiny; /* it is one piece that starts at 0, and is never given a value over 15 */
} fl_map;

/* How a neighbourhood is counted. arrays/counter.pxi describes each way. */
typedef enum fl_method { FL_SQUARE, FL_RECTANGLE, FL_RUNS, FL_CELLS, FL_MATCHES, FL_PAIRS, FL_TABLE } fl_method;

/* How the maps of a rule give a next state. fates.h describes each way. */
typedef enum fl_layout { FL_CHANGES, FL_DIRECT, FL_PACKED } fl_layout;

/* A number that a count takes: from which of the lines under the mask, how many bytes along, and how many times. */
typedef struct { int32_t line, offset, factor; } fl_term;

/* A counting rule as the kernels see it. plans.py works it out, and fates.h describes its maps. */
typedef struct {
    fl_method method;
    fl_edge sides;
    ptrdiff_t down, across; /* how far the mask reaches from its centre */
    int line_bytes, count_bytes, further_outcomes;
    fl_layout layout;
    int has_factors, lines_hold_states; /* whether any term's is not 1; whether each state is its own weight */
    uint8_t last_state;
    uint8_t added_centre;        /* 1 if the counts take in a centre that the mask leaves out */
    uint32_t weights[256], wall; /* the latter is a wall's weight, repeated as in a line */
    uint32_t line_limit;         /* the most that a number in a line, or a difference of two totals, can be */
    const fl_term *terms;
    const uint32_t *pair_weights; /* for FL_PAIRS, by a cell's state and then its neighbour's */
    uint8_t sought[256];          /* for FL_MATCHES, the state that each state counts */
    fl_map to_sought;             /* and what must be added to each to give that */
    const uint32_t *starts; /* of the intervals of wide counts, in fours */
    ptrdiff_t term_count, start_count;
    fl_map weight, row, column, change;     /* `weight` has no pieces unless the weights are bytes */
    const fl_map *limits, *further_changes; /* one of each for every outcome after the first */
} fl_plan;

/* A vector in which some cells' bytes of noise did not settle their outcomes. */
typedef struct {
    uint64_t cells; /* a bit for each of those */
    ptrdiff_t row, col;
} fl_tie;

/* The spans of 16 columns whose noise is drawn together: their counters, and their places in a band. */
enum { FL_MAX_SPANS = 8 };
typedef struct { uint64_t rows[FL_MAX_SPANS], numbers[FL_MAX_SPANS], boards[FL_MAX_SPANS], places[FL_MAX_SPANS]; } fl_spans;

/* `interleave` takes at least so many bytes of each lane, and is fastest on a multiple of that. */
FL_INLINE ptrdiff_t fl_least_interleaved(ptrdiff_t lanes) { return lanes >= FL_MAX_VECTOR ? 16 : FL_MAX_VECTOR; }

/* One axis of the boards in a chain (arrays/chains.pxi). */
typedef struct {
    ptrdiff_t step, to_last; /* in bytes: from a cell to the next, and from the first to the last */
    fl_edge edge;
    uint8_t wall;                      /* what a wall adds to a count */
    const uint8_t *is_first, *is_last; /* 0xFF for the cells at each end */
} fl_axis;

/* A few rows of a board, with what it takes to count and step them. */
typedef struct {
    uint8_t *states; /* these may be the user's own memory, so nothing beside them is touched */
    ptrdiff_t stride, rows, cols;
    ptrdiff_t lanes;              /* from a cell to its neighbour: 1, except in a bundle (arrays/bundles.pxi) */
    const uint8_t *above, *below; /* for FL_SQUARE, the states beside it; `above` only at the top of a slab */
    uint8_t **lines;              /* for the others, of each row that it can see; and the one before, at -1 */
    uint8_t *weights, *zeros, *counts, *spare; /* a row each, but FL_TABLE has the `counts` of the whole strip */
    ptrdiff_t pitch;                           /* between those rows */
    const fl_axis *axes;                       /* across and down if it is a chain, and otherwise NULL */
    ptrdiff_t to_next_board;                   /* unless 0, FL_SQUARE prefetches the board so many bytes away */
    /* Under chance: */
    uint8_t *entries, *noise; /* for the whole strip */
    uint8_t *drawn;           /* the noise of each lane by itself; with one lane, this is `noise` */
    ptrdiff_t drawn_pitch, drawn_size; /* between its rows, and between its lanes */
    fl_tie *ties;
    fl_spans *spans;
    ptrdiff_t noise_pitch, span_count, band_rows;
} fl_strip;

/* What a cell's random number depends on, beside its row and column. A row may interleave several
 * boards of `cols` cells. */
typedef struct {
    const uint32_t *key;    /* the generation's two words */
    const int64_t *numbers; /* the places in the user's stack of a group of boards, or NULL for all of them */
    ptrdiff_t first, boards, cols; /* `first` is counted within that group */
} fl_chance;

FL_INLINE uint32_t fl_board_number(const fl_chance *chance, ptrdiff_t board)
{
    return (uint32_t)(chance->numbers ? chance->numbers[chance->first + board] : chance->first + board);
}

/* Philox4x32-7 (Salmon, Moraes, Dror and Shaw, 2011): it turns a counter into four random words. */
enum { FL_PHILOX_ROUNDS = 7, FL_PHILOX_BYTES = 16 };
#define FL_PHILOX_MULTIPLIER_0 UINT32_C(0xD2511F53)
#define FL_PHILOX_MULTIPLIER_1 UINT32_C(0xCD9E8D57)
#define FL_PHILOX_KEY_STEP_0 UINT32_C(0x9E3779B9)
#define FL_PHILOX_KEY_STEP_1 UINT32_C(0xBB67AE85)
FL_INLINE void fl_philox(uint32_t *words, const uint32_t *key)
{
    for (uint32_t round = 0; round < FL_PHILOX_ROUNDS; round++) {
        const uint64_t first = (uint64_t)FL_PHILOX_MULTIPLIER_0 * words[0], second = (uint64_t)FL_PHILOX_MULTIPLIER_1 * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ (key[0] + round * FL_PHILOX_KEY_STEP_0);
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ (key[1] + round * FL_PHILOX_KEY_STEP_1);
        words[1] = (uint32_t)second, words[3] = (uint32_t)first;
    }
}

/* What changed in a panel of quiet.pxi, with a bit for each byte across it. */
enum { FL_PANEL_ROWS = 8 };
typedef struct { uint64_t anywhere, top, bottom; } fl_changes;

enum { FL_TILE_SIDE = 24, FL_TILE_HALO = 4, FL_SQUARE_SIDE = 32, FL_LEAF_SIDE = 16 };

/* Opposite directions add up to FL_SE. The last two are flags of step_tiles, not directions. */
enum { FL_NW, FL_N, FL_NE, FL_W, FL_E, FL_SW, FL_S, FL_SE, FL_SELF, FL_EMPTY };

typedef struct fl_tile {
    uint32_t rows[FL_TILE_SIDE];
    struct fl_tile *around[8];
} fl_tile;

/* A recent square, and what its centre became. All of them together take a megabyte. */
enum { FL_CACHED_SQUARES = 4096 };
typedef struct {
    uint32_t square[FL_SQUARE_SIDE];
    uint32_t result[FL_SQUARE_SIDE];
} fl_cached;

/* Each routine is described where it is defined, in the header named above it. */
typedef struct fl_kernels {
    const char *name;
    ptrdiff_t vector_bytes;
    int clamps_slowly;
    const struct fl_kernels *for_short_rows; /* NARROWER in loops.h, or else this same set */
    /* slices.h */
    void (*step_byte_rows)(uint8_t *first, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t cols, uint8_t *above,
                           const uint8_t *below, fl_edge ends, fl_edge sides, const fl_circuit *circuit, uint8_t *scratch);
    /* counts.h */
    void (*make_lines)(uint8_t *const *lines, const uint8_t *const *states, int count, const fl_strip *strip, const fl_plan *plan);
    void (*slide_down)(uint8_t *counts, const void *entering, const void *leaving, ptrdiff_t cols, const fl_plan *plan);
    uint8_t *(*count_row)(const fl_strip *strip, const fl_plan *plan, ptrdiff_t row);
    /* small_boards.h */
    void (*interleave)(uint8_t *bundle, uint8_t *rows, ptrdiff_t pitch, ptrdiff_t lanes, ptrdiff_t cols, int inwards);
    /* scans.h */
    int64_t (*count_equal)(const uint8_t *bytes, ptrdiff_t count, uint8_t value);
    void (*count_states)(const uint8_t *bytes, ptrdiff_t count, int states, int64_t *totals);
    uint8_t (*greatest)(const uint8_t *bytes, ptrdiff_t count);
    /* noise.h */
    void (*list_spans)(fl_strip *strip, ptrdiff_t most_rows, const fl_chance *chance);
    void (*fill_noise)(const fl_strip *strip, uint32_t top, const uint32_t *key);
    void (*fill_chain_noise)(const fl_strip *strip, uint32_t first_board, const uint32_t *key);
    /* fates.h and passes.h; the first two are NULL on instruction sets that have no byte shuffle */
    ptrdiff_t (*draw_outcomes)(const fl_strip *strip, const fl_plan *plan);
    void (*decide_cells)(fl_strip *strip, const fl_plan *plan);
    void (*look_up_row)(uint8_t *states, const uint8_t *counts, ptrdiff_t cols, const uint8_t *table, const fl_plan *plan);
    void (*write_counts)(uint8_t *out, ptrdiff_t stride, fl_strip *strip, const fl_plan *plan);
    /* convert.h */
    void (*read_cells)(uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                       const fl_format *format);
    void (*write_cells)(const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                        const fl_format *format);
    void (*read_states)(uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                        const fl_format *format);
    void (*write_states)(const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                         const fl_format *format);
    void (*riffle)(uint8_t *to, const uint8_t *from, ptrdiff_t half, int undo);
    void (*pack)(uint8_t *packed, uint8_t **lanes, ptrdiff_t count, uint8_t bits);
    void (*unpack)(const uint8_t *packed, uint8_t **lanes, ptrdiff_t count, uint8_t bits);
    /* sheets.h */
    void (*step_sheet)(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch,
                       ptrdiff_t height, ptrdiff_t width, ptrdiff_t element, const fl_circuit *circuit);
    void (*age_layers)(uint8_t *alive, uint8_t *layers, ptrdiff_t layer_size, ptrdiff_t size, int last_state);
    void (*move_lanes)(uint8_t *to, const uint8_t *from, ptrdiff_t width, int shift, uint8_t lanes);
    void (*copy_columns)(uint8_t *to, ptrdiff_t pitch, const uint8_t *from, ptrdiff_t from_pitch,
                         ptrdiff_t height, ptrdiff_t size);
    void (*copy_lanes)(uint8_t *to, const uint8_t *from, ptrdiff_t size, const uint8_t *lanes);
    int (*compare_lanes)(const uint8_t *one, const uint8_t *other, ptrdiff_t pitch,
                         ptrdiff_t height, ptrdiff_t width, const uint8_t *lanes, uint8_t *equal);
    int64_t (*count_together)(const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width, uint8_t lanes);
    void (*count_lanes)(const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width,
                        int64_t *counts);
    /* bit_rows.h */
    void (*step_bit_rows)(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch,
                          ptrdiff_t height, ptrdiff_t width, ptrdiff_t element, const fl_circuit *circuit);
    void (*step_panel)(uint8_t *to, const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height,
                       const uint8_t *mask, const fl_circuit *circuit, fl_changes *changes);
    int (*count_panel)(const uint8_t *cells, ptrdiff_t pitch, ptrdiff_t height, const uint8_t *mask);
    /* squares.h */
    void (*step_leaves)(const uint16_t **leaves, int count, int generations, const fl_circuit *circuit,
                        uint16_t *centres);
    void (*step_square_once)(uint32_t *rows, const fl_circuit *circuit);
    /* tiles.h */
    ptrdiff_t (*step_tiles)(fl_tile **tiles, ptrdiff_t count, int generations, const fl_circuit *circuit,
                            fl_cached *cache, uint32_t *results, uint16_t *changes);
} fl_kernels;

/* Fills `found` with the sets this processor can run, best first, and returns how many. */
enum { FL_MAX_BACKENDS = 4 };
int fl_usable_kernels(const fl_kernels **found);

#endif
