/* The two passes of twopass.pyx on eight rows at once, each in one bit of a byte.
 *
 * A slice is eight rows. Folding it gives three lines of scratch: bit k of byte x is the cell (k, x)
 * in the middle line, and the cells above and below that one in the other two. Those lines are a
 * sheet of one row, which any rule's circuit steps. Unfolding stores each bit of the result to its
 * row. As in sweeps.h, the last row is left marked, and the next slice reads its old state from
 * bit 0 before shifting it. Rules beyond B/S read it from bit 7 of the middle line instead, and so
 * store each row only once.
 *
 * Unfolding stalls until the stores of the fold have reached the cache, and a short row has too little
 * other work to hide that. So short rows go in pairs of slices: both are folded, and then both unfolded.
 * The lower slice finds the row above it untouched, and only its own last row is marked.
 *
 * The vectors at the ends of a row may overlap the others, since a cell can be written twice.
 */

enum { SLICE_ROWS = 8 };
/* Sweeps are faster for a B/S rule on a board with fewer rows, or with rows that one vector holds. Given
 * a byte shuffle, they also are when a slice and the next outgrow a 32 KB L1 cache. */
#ifdef VEC_HAS_LOOKUP
enum { MIN_SLICED_ROWS = 7, MIN_SLICED_COLS = VEC_BYTES + 1 };
#define MAX_SLICED_COLS 2560
#else
enum { MIN_SLICED_ROWS = 4, MIN_SLICED_COLS = VEC_BYTES };
#define MAX_SLICED_COLS PTRDIFF_MAX
#endif

/* Aligning costs a row one more vector. That pays soonest with the widest, which always straddle cache lines. */
enum { ALIGNED_SLICE_COLS = (VEC_BYTES < FL_CACHE_LINE ? ALIGNED_FROM_VECTORS : 6) * VEC_BYTES };
/* Pairs are faster on rows up to these widths, and on boards with enough rows to repay setting up their loops.
 * A torus stalls longer, since it must also fill in its sides. A longer circuit than Life's hides the stall
 * sooner, and so do narrower vectors. */
#if VEC_BYTES > 16
enum { MIN_PAIRED_ROWS = 17, MAX_PAIRED_COLS = 176, MAX_PAIRED_LIFE_COLS = 288 };
#else
enum { MIN_PAIRED_ROWS = 96, MAX_PAIRED_COLS = 48, MAX_PAIRED_LIFE_COLS = 64 };
#endif
enum { MAX_PAIRED_LIFE_TORUS_COLS = FL_MAX_PAIRED_COLS };
/* A load waits for any recent store whose address has the same low 12 bits. With rows of 1024 or 2048
 * bytes that costs up to half as long again, unless the lines start about this far on from the rows. */
enum { MIDDLE_LINE_LEAD = 384 };

typedef struct {
    uint8_t *up, *middle, *down; /* for B/S rules, `up` and `down` hold the ones and twos of their sum */
    uint8_t *result;
} slice_lines;
enum { SLICE_LINES = 4 };

FL_INLINE slice_lines lines_around(uint8_t *middle, ptrdiff_t pitch)
{
    const slice_lines lines = {middle - pitch, middle, middle + pitch, middle + 2 * pitch};
    return lines;
}

FL_INLINE vec bit_of(vec bits, int bit) { return vec_and(vec_shr32(bits, bit), vec_splat8(1)); }

/* Rows are pushed into a byte as their live cells if the hardware allows, and otherwise as their dead ones. */
#ifdef vec_push_nonzero
FL_INLINE vec push_row(vec pushed, vec cells) { return vec_push_nonzero(pushed, cells); }
FL_INLINE vec live_bits(vec pushed) { return pushed; }
#else
FL_INLINE vec push_row(vec pushed, vec cells) { return vec_push_zero(pushed, cells); }
FL_INLINE vec live_bits(vec pushed) { return vec_not(pushed); }
#endif

/* If the row `above` is marked, it is finished here. `is_lower` says that this is the lower slice of a pair. */
FL_INLINE void fold(const int is_b_s, const int is_lower, const int height, byte_rows rows, slice_lines lines, vec above,
                    ptrdiff_t x, ptrdiff_t n)
{
    vec pushed = vec_splat8(0), cells = pushed;
    UNROLLED for (int r = 0; r < SLICE_ROWS; r++) {
        if (r <= height) cells = load_some((r < height ? rows.first + r * rows.stride : rows.below) + x, n);
        pushed = push_row(pushed, cells);
    }
    const vec below = height < SLICE_ROWS ? cells : load_some(rows.below + x, n);
    const vec middle = live_bits(pushed);
    const vec up = vec_or(vec_shl8(middle), is_lower ? vec_clamp8(above) : bit_of(above, is_b_s ? 0 : rows.above_bit));
    const vec down = live_bits(push_row(vec_without(pushed, vec_splat8(1)), below));
    const line_sum sum = sum_line(up, middle, down);
    if (is_b_s && !is_lower) store_some(rows.above + x, shift(above), n);
    vec_store(lines.up + x, is_b_s ? sum.ones : up);
    vec_store(lines.middle + x, middle);
    vec_store(lines.down + x, is_b_s ? sum.twos : down);
}

FL_INLINE line_sum sum_at(slice_lines lines, ptrdiff_t x)
{
    line_sum sum = {held(vec_load(lines.up + x)), held(vec_load(lines.down + x))};
    return sum;
}

/* A B/S circuit is short, so it runs here. Any other has already left its result in `lines`. */
FL_INLINE void unfold(const fl_design design, const uint16_t *terms, vec *palette, const int height,
                      byte_rows rows, slice_lines lines, ptrdiff_t x, ptrdiff_t n)
{
    vec next, cells = vec_splat8(0);
    if (design == FL_GENERAL) {
        next = vec_load(lines.result + x);
    } else {
        cells = held(vec_load(lines.middle + x));
        const total sum = sum_lines(sum_at(lines, x - 1), sum_at(lines, x), sum_at(lines, x + 1));
        next = design == FL_LIFE ? life(sum, cells) : totalistic(terms, palette, sum, cells);
    }
    const vec marked = mark(vec_shr32(next, SLICE_ROWS - 2), bit_of(cells, SLICE_ROWS - 1));
    UNROLLED for (int r = 0; r < SLICE_ROWS - 1; r++)
        if (r < height - 1) store_some(rows.first + r * rows.stride + x, bit_of(next, r), n);
    store_some(rows.first + (height - 1) * rows.stride + x, design != FL_GENERAL && rows.is_followed ? marked : bit_of(next, height - 1), n);
}

FL_INLINE void fill_sides(uint8_t *line, ptrdiff_t cols, fl_edge sides)
{
    /* Three live cells have both their ones and their twos set, so walls suit summed lines too. */
    line[-1] = sides == FL_WRAP ? line[cols - 1] : (uint8_t)(0xFF * sides);
    line[cols] = sides == FL_WRAP ? line[0] : (uint8_t)(0xFF * sides);
}

/* The hardware prefetcher misses eight short rows, so each loop prefetches half of a slice that is `coming`. */
FL_INLINE void prefetch_rows(uintptr_t coming, ptrdiff_t x)
{
    UNROLLED for (int i = 0; i < SLICE_ROWS / 2 * VEC_BYTES; i += FL_CACHE_LINE)
        FL_PREFETCH((const void *)(coming + (uintptr_t)(SLICE_ROWS / 2 * x + i)));
}

/* `n` is the bytes of a vector that lie within a row, and the second vector starts at column `head`. */
FL_INLINE void fold_slice(const int is_b_s, const int is_lower, const int height, const ptrdiff_t n, byte_rows rows,
                          slice_lines lines, uintptr_t coming, ptrdiff_t head, ptrdiff_t cols, fl_edge sides)
{
    const ptrdiff_t last = cols - n;
    vec following = load_some(rows.above, n);
    for (ptrdiff_t x = 0, next = head;; x = within(next, last), next += VEC_BYTES) {
        const vec above = following;
        following = load_some(rows.above + within(next, last), n); /* before a store overlaps it */
        prefetch_rows(coming, x);
        fold(is_b_s, is_lower, height, rows, lines, above, x, n);
        if (x == last) break;
    }
    if (sides == FL_WRAP || n < VEC_BYTES) {
        fill_sides(lines.up, cols, sides);
        if (!is_b_s) fill_sides(lines.middle, cols, sides); /* B/S rules read only the sums to each side */
        fill_sides(lines.down, cols, sides);
    }
}

FL_INLINE void unfold_slice(const fl_design design, const uint16_t *terms, vec *palette, const int height, const ptrdiff_t n,
                            byte_rows rows, slice_lines lines, uintptr_t coming, ptrdiff_t head, ptrdiff_t cols)
{
    const ptrdiff_t last = cols - n;
    for (ptrdiff_t x = 0, next = head;; x = within(next, last), next += VEC_BYTES) {
        prefetch_rows(coming + (uintptr_t)(SLICE_ROWS / 2 * cols), x);
        unfold(design, terms, palette, height, rows, lines, x, n);
        if (x == last) break;
    }
}

/* Steps a slice of `height` rows, or a pair of them. `design` is FL_LIFE, FL_TOTALISTIC or, for any rule at
 * all, FL_GENERAL. The slice that ends last uses `lines`, where the next one will look for the row above. */
FL_INLINE void step_slice(const fl_design design, const fl_circuit *circuit, const uint16_t *terms, vec *palette,
                          const int is_pair, const int height, const ptrdiff_t n, byte_rows rows, slice_lines lines,
                          ptrdiff_t head, ptrdiff_t cols, fl_edge sides)
{
    const int is_b_s = design != FL_GENERAL;
    const ptrdiff_t pitch = lines.middle - lines.up, to_upper_lines = SLICE_LINES * pitch, to_lower = is_pair * SLICE_ROWS * rows.stride;
    const uintptr_t coming = (uintptr_t)rows.first + (uintptr_t)(to_lower + rows.stride * (rows.stride < 0 ? 2 * SLICE_ROWS : SLICE_ROWS + 1));
    const byte_rows upper = {rows.above, rows.first, rows.first + to_lower, rows.stride, 0, 0, rows.above_bit};
    const slice_lines upper_lines = lines_around(lines.middle + to_upper_lines, pitch);
    if (is_pair) {
        fold_slice(is_b_s, 0, height, n, upper, upper_lines, coming, head, cols, sides);
        rows.first += to_lower, rows.above = rows.first - rows.stride;
    }
    fold_slice(is_b_s, is_pair, height, n, rows, lines, coming + (uintptr_t)to_lower, head, cols, sides);
    if (!is_b_s && is_pair) step_sheet(upper_lines.result, pitch, upper_lines.middle, pitch, 1, cols, 1, circuit);
    if (!is_b_s) step_sheet(lines.result, pitch, lines.middle, pitch, 1, cols, 1, circuit);
    if (is_pair) unfold_slice(design, terms, palette, height, n, upper, upper_lines, coming, head, cols);
    unfold_slice(design, terms, palette, height, n, rows, lines, coming + (uintptr_t)to_lower, head, cols);
}

FL_INLINE void step_slices(const fl_design design, const fl_circuit *circuit, const ptrdiff_t n, const int uses_pairs,
                           byte_rows rows, ptrdiff_t count, slice_lines lines, ptrdiff_t head, ptrdiff_t cols, fl_edge sides)
{
    const uint8_t *const bottom = rows.below;
    const ptrdiff_t kept_back = design != FL_GENERAL; /* a B/S rule's last slice differs even if it is whole */
    vec palette[TOTALISTIC_PALETTE];
    uint16_t terms[FL_TOTALISTIC_TERMS];
    start_palette(FL_TOTALISTIC, palette);
    memcpy(terms, circuit->terms, sizeof terms);
#define STEP(is_pair, height) step_slice(design, circuit, terms, palette, is_pair, height, n, rows, lines, head, cols, sides)
#define STEP_WHILE_WHOLE(is_pair) \
    for (const int taken = (1 + is_pair) * SLICE_ROWS; count >= taken + kept_back; count -= taken) { \
        uint8_t *const following = rows.first + taken * rows.stride; \
        rows.below = count > taken ? following : bottom; \
        STEP(is_pair, SLICE_ROWS); \
        rows.first = following, rows.above = following - rows.stride; \
        if (design == FL_GENERAL) rows.above = lines.middle, rows.above_bit = SLICE_ROWS - 1; \
    }
    rows.is_followed = 1;
    if (uses_pairs) STEP_WHILE_WHOLE(1)
    STEP_WHILE_WHOLE(0)
    rows.is_followed = 0, rows.below = bottom;
    if (count == SLICE_ROWS) STEP(0, SLICE_ROWS);
    else if (count) STEP(0, (int)count);
#undef STEP_WHILE_WHOLE
#undef STEP
}

FL_INLINE void slice_rows(const fl_design design, const int uses_pairs, const fl_circuit *circuit, byte_rows rows, ptrdiff_t count,
                          ptrdiff_t cols, fl_edge sides, uint8_t *scratch)
{
    const int can_align = cols >= ALIGNED_SLICE_COLS && rows.stride % VEC_BYTES == 0;
    const uintptr_t wanted = can_align ? (uintptr_t)rows.first + MIDDLE_LINE_LEAD : 0;
    const ptrdiff_t pitch = fl_line_pitch(cols), head = VEC_BYTES - (ptrdiff_t)(wanted % VEC_BYTES);
    uint8_t *middle = scratch + FL_MAX_VECTOR + pitch;
    middle += (wanted - (uintptr_t)middle) % FL_LINE_SLACK;
    const slice_lines lines = lines_around(middle, pitch);
    if (sides != FL_WRAP) for (int i = 0; i < 3 + uses_pairs * SLICE_LINES; i++) fill_sides(lines.up + i * pitch, cols, sides);
#define STEP(n) step_slices(design, circuit, n, uses_pairs, rows, count, lines, head, cols, sides)
    if (design == FL_GENERAL && cols < VEC_BYTES) STEP(cols); /* B/S rules sweep such short rows */
    else STEP(VEC_BYTES);
#undef STEP
}

/* Each case has a function to itself, so that a small board does not pay for setting up the others' loops. */
#define SLICER(name, design, uses_pairs) \
    FL_OUTLINE void name(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides, uint8_t *scratch) \
    { slice_rows(design, uses_pairs, circuit, rows, count, cols, sides, scratch); }
SLICER(slice_life, FL_LIFE, 0)
SLICER(slice_life_in_pairs, FL_LIFE, 1)
SLICER(slice_totalistic, FL_TOTALISTIC, 0)
SLICER(slice_totalistic_in_pairs, FL_TOTALISTIC, 1)
SLICER(slice_general, FL_GENERAL, 0)
SLICER(slice_general_in_pairs, FL_GENERAL, 1)
#undef SLICER

/* Steps rows >= 1 rows of bytes in place. `scratch` holds fl_byte_rows_scratch(cols) bytes.
 * `above` and `below` are both NULL, for walls of `ends`; or the last row and the first, for a whole
 * torus; or else copies of the rows there, in which case `above` holds zeros and ones and is spoilt. */
static void step_byte_rows(uint8_t *first, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t cols, uint8_t *above,
                           const uint8_t *below, fl_edge ends, fl_edge sides, const fl_circuit *circuit, uint8_t *scratch)
{
#ifdef NARROWER
    /* A masked store holds up any load within its whole vector, and so the next short row's. */
    if (cols < VEC_BYTES) {
        fl_circuit halved; /* terms are offsets into vectors, and those are half as wide */
        memcpy(&halved, circuit, offsetof(fl_circuit, terms));
        for (size_t i = 0; i < sizeof halved.terms / sizeof *halved.terms; i++) halved.terms[i] = circuit->terms[i] / 2;
        NARROWER.step_byte_rows(first, stride, rows, cols, above, below, ends, sides, &halved, scratch);
        return;
    }
#endif
    const int can_sweep = circuit->design <= FL_TOTALISTIC;
    byte_rows top = {above, first, below, stride, 0, 0, 0};
    if (can_sweep && cols < MIN_SLICED_COLS) {
        sweep_narrow(circuit, top, rows, cols, ends, sides);
        return;
    }
    const ptrdiff_t pitch = fl_line_pitch(cols);
    top.above = scratch;
    if (!above) {
        const vec marked_wall = held(vec_splat8((uint8_t)(3 * ends))); /* which is the same wall after a shift */
        IN_PAIRS for (ptrdiff_t x = 0; x < cols; x += VEC_BYTES) vec_store(scratch + x, marked_wall);
        if (cols > VEC_BYTES) vec_store(scratch + cols - VEC_BYTES, marked_wall); /* a sweep loads this first, and would stall on two halves */
        top.below = scratch;
    } else if (below == first) {
        EACH_VECTOR(cols, vec_store(scratch + x, vec_clamp8(load_some(above + x, n))); vec_store(scratch + pitch + x, load_some(below + x, n)));
        top.below = scratch + pitch;
    } else {
        top.above = above;
    }
    scratch += 2 * pitch;
#define SLICE(name, max_paired_cols) \
    (rows >= MIN_PAIRED_ROWS && cols <= (max_paired_cols) ? name##_in_pairs(circuit, top, rows, cols, sides, scratch) : \
                                                            name(circuit, top, rows, cols, sides, scratch))
    if (!can_sweep) SLICE(slice_general, MAX_PAIRED_COLS);
    else if (rows < MIN_SLICED_ROWS || cols > MAX_SLICED_COLS) sweep_wide(circuit, top, rows, cols, sides);
    else if (circuit->design == FL_LIFE) SLICE(slice_life, sides == FL_WRAP ? MAX_PAIRED_LIFE_TORUS_COLS : MAX_PAIRED_LIFE_COLS);
    else SLICE(slice_totalistic, MAX_PAIRED_COLS);
#undef SLICE
}
