/* The two passes of twopass.pyx on eight rows at once, each in one bit of a byte.
 *
 * A slice is eight rows. Folding it gives three lines of scratch: bit k of byte x is the cell (k, x)
 * in the middle line, and the cells above and below that one in the other two. Those lines are a
 * sheet of one row, which any rule's circuit steps. Unfolding stores each bit of the result to its
 * row. As in sweeps.h, the last row is left marked, and the next slice reads its old state from
 * bit 0 before shifting it. Rules beyond B/S read it from bit 7 of the middle line instead, and so
 * store each row only once.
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
/* Between these widths, going back to a row's start costs Life less than a stall in each slice (see `step_slice`).
 * It would cost other B/S rules up to a fifth with the widest vectors. */
enum { SHORT_TORUS_COLS = VEC_BYTES > 16 ? 128 : 80, LONG_TORUS_COLS = VEC_BYTES < FL_CACHE_LINE ? 384 : 1024 };
/* A load waits for any recent store whose address has the same low 12 bits. With rows of 1024 or 2048
 * bytes that costs up to half as long again, unless the lines start about this far on from the rows. */
enum { MIDDLE_LINE_LEAD = 384 };

typedef struct {
    uint8_t *up, *middle, *down; /* for B/S rules, `up` and `down` hold the ones and twos of their sum */
    uint8_t *result;
} slice_lines;

FL_INLINE vec bit_of(vec bits, int bit) { return vec_and(vec_shr32(bits, bit), vec_splat8(1)); }

FL_INLINE vec load_above(const int is_b_s, byte_rows rows, slice_lines lines, ptrdiff_t x, ptrdiff_t n)
{
    return is_b_s ? load_some(rows.above + x, n) : vec_load(lines.middle + x);
}

/* Rows are pushed into a byte as their live cells if the hardware allows, and otherwise as their dead ones. */
#ifdef vec_push_nonzero
FL_INLINE vec push_row(vec pushed, vec cells) { return vec_push_nonzero(pushed, cells); }
FL_INLINE vec live_bits(vec pushed) { return pushed; }
#else
FL_INLINE vec push_row(vec pushed, vec cells) { return vec_push_zero(pushed, cells); }
FL_INLINE vec live_bits(vec pushed) { return vec_not(pushed); }
#endif

/* Under a B/S rule, the row `above` is marked, and is finished here. */
FL_INLINE void fold(const int is_b_s, const int height, byte_rows rows, slice_lines lines, vec above,
                    ptrdiff_t x, ptrdiff_t n)
{
    vec pushed = vec_splat8(0), cells = pushed;
    UNROLLED for (int r = 0; r < SLICE_ROWS; r++) {
        if (r <= height) cells = load_some((r < height ? rows.first + r * rows.stride : rows.below) + x, n);
        pushed = push_row(pushed, cells);
    }
    const vec below = height < SLICE_ROWS ? cells : load_some(rows.below + x, n);
    const vec middle = live_bits(pushed);
    const vec up = vec_or(vec_shl8(middle), is_b_s ? vec_and(above, vec_splat8(1)) : bit_of(above, SLICE_ROWS - 1));
    const vec down = live_bits(push_row(vec_without(pushed, vec_splat8(1)), below));
    const line_sum sum = sum_line(up, middle, down);
    if (is_b_s) store_some(rows.above + x, shift(above), n);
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
    /* The last row is stored first, because the next slice must wait for it. */
    const vec marked = mark(vec_shr32(next, SLICE_ROWS - 2), bit_of(cells, SLICE_ROWS - 1));
    store_some(rows.first + (height - 1) * rows.stride + x, design != FL_GENERAL && rows.is_followed ? marked : bit_of(next, height - 1), n);
    UNROLLED for (int r = 0; r < SLICE_ROWS - 1; r++)
        if (r < height - 1) store_some(rows.first + r * rows.stride + x, bit_of(next, r), n);
}

FL_INLINE void fill_sides(uint8_t *line, ptrdiff_t cols, fl_edge sides)
{
    /* Three live cells have both their ones and their twos set, so walls suit summed lines too. */
    line[-1] = sides == FL_WRAP ? line[cols - 1] : (uint8_t)(0xFF * sides);
    line[cols] = sides == FL_WRAP ? line[0] : (uint8_t)(0xFF * sides);
}

/* The hardware prefetcher misses eight short rows, so each loop prefetches half of the next slice. */
FL_INLINE void prefetch_rows(uintptr_t start, ptrdiff_t x)
{
    UNROLLED for (int i = 0; i < SLICE_ROWS / 2 * VEC_BYTES; i += FL_CACHE_LINE)
        FL_PREFETCH((const void *)(start + (uintptr_t)(SLICE_ROWS / 2 * x + i)));
}

/* `design` is FL_LIFE, FL_TOTALISTIC or, for any rule at all, FL_GENERAL. `n` is the bytes of a
 * vector that lie within a row, and the second vector starts at column `head`.
 * On a torus, unfolding the first vector loads a byte that has only just been stored, which stalls. If
 * `first_waits`, that vector is done after the others. */
FL_INLINE void step_slice(const fl_design design, const fl_circuit *circuit, const uint16_t *terms, vec *palette,
                          const int height, const ptrdiff_t n, const int first_waits, byte_rows rows, slice_lines lines,
                          ptrdiff_t head, ptrdiff_t cols, fl_edge sides)
{
    const ptrdiff_t last = cols - n, pitch = lines.middle - lines.up;
    const uintptr_t coming = (uintptr_t)rows.first + (uintptr_t)(rows.stride * (rows.stride < 0 ? 2 * SLICE_ROWS : SLICE_ROWS + 1));
    const int is_b_s = design != FL_GENERAL;
    vec following = load_above(is_b_s, rows, lines, 0, n);
    for (ptrdiff_t x = 0, next = head;; x = within(next, last), next += VEC_BYTES) {
        const vec above = following;
        following = load_above(is_b_s, rows, lines, within(next, last), n); /* before a store overlaps it */
        prefetch_rows(coming, x);
        fold(is_b_s, height, rows, lines, above, x, n);
        if (x == last) break;
    }
    if (sides == FL_WRAP || n < VEC_BYTES) {
        fill_sides(lines.up, cols, sides);
        if (!is_b_s) fill_sides(lines.middle, cols, sides); /* B/S rules read only the sums to each side */
        fill_sides(lines.down, cols, sides);
    }
    if (design == FL_GENERAL) step_sheet(lines.result, pitch, lines.middle, pitch, 1, cols, 1, circuit);
    const uintptr_t coming_later = coming + (uintptr_t)(SLICE_ROWS / 2 * cols);
    for (ptrdiff_t x = first_waits ? head : 0, next = x + (first_waits ? VEC_BYTES : head);; x = within(next, last), next += VEC_BYTES) {
        prefetch_rows(coming_later, x);
        unfold(design, terms, palette, height, rows, lines, x, n);
        if (x == last) break;
    }
    if (first_waits) {
        prefetch_rows(coming_later, 0);
        unfold(design, terms, palette, height, rows, lines, 0, n);
    }
}

FL_INLINE void step_slices(const fl_design design, const fl_circuit *circuit, const ptrdiff_t n, const int first_waits,
                           byte_rows rows, ptrdiff_t count, slice_lines lines, ptrdiff_t head, ptrdiff_t cols, fl_edge sides)
{
    const uint8_t *const bottom = rows.below;
    const ptrdiff_t most_left = SLICE_ROWS - (design == FL_GENERAL); /* a B/S rule's last slice differs even if it is whole */
    vec palette[TOTALISTIC_PALETTE];
    uint16_t terms[FL_TOTALISTIC_TERMS];
    start_palette(FL_TOTALISTIC, palette);
    memcpy(terms, circuit->terms, sizeof terms);
#define STEP(height, first_waits) step_slice(design, circuit, terms, palette, height, n, first_waits, rows, lines, head, cols, sides)
    rows.is_followed = 1;
    for (; count > most_left; count -= SLICE_ROWS) {
        uint8_t *const following = rows.first + SLICE_ROWS * rows.stride;
        rows.below = count > SLICE_ROWS ? following : bottom;
        STEP(SLICE_ROWS, first_waits);
        rows.first = following, rows.above = following - rows.stride;
    }
    rows.is_followed = 0, rows.below = bottom;
    if (count == SLICE_ROWS) STEP(SLICE_ROWS, 0);
    else if (count) STEP((int)count, 0);
#undef STEP
}

FL_INLINE void slice_rows(const fl_design design, const fl_circuit *circuit, byte_rows rows, ptrdiff_t count,
                          ptrdiff_t cols, fl_edge sides, uint8_t *scratch)
{
    const int can_align = cols >= ALIGNED_SLICE_COLS && rows.stride % VEC_BYTES == 0;
    const uintptr_t wanted = can_align ? (uintptr_t)rows.first + MIDDLE_LINE_LEAD : 0;
    const ptrdiff_t pitch = fl_line_pitch(cols), head = VEC_BYTES - (ptrdiff_t)(wanted % VEC_BYTES);
    uint8_t *middle = scratch + FL_MAX_VECTOR + pitch;
    middle += (wanted - (uintptr_t)middle) % FL_LINE_SLACK;
    const slice_lines lines = {middle - pitch, middle, middle + pitch, middle + 2 * pitch};
    if (design == FL_GENERAL)
        EACH_VECTOR(cols, vec_store(lines.middle + x, vec_shl32(bit_of(load_some(rows.above + x, n), 0), SLICE_ROWS - 1)));
    if (sides != FL_WRAP) for (int i = 0; i < 3; i++) fill_sides(lines.up + i * pitch, cols, sides);
#define STEP(n, first_waits) step_slices(design, circuit, n, first_waits, rows, count, lines, head, cols, sides)
    if (design == FL_GENERAL && cols < VEC_BYTES) STEP(cols, 0); /* B/S rules sweep such short rows */
    else if (design == FL_LIFE && sides == FL_WRAP && SHORT_TORUS_COLS < cols && cols < LONG_TORUS_COLS) STEP(VEC_BYTES, 1);
    else STEP(VEC_BYTES, 0);
#undef STEP
}

/* Each design has a function to itself, so that a small board does not pay for setting up the others' loops. */
#define SLICER(name, design) \
    FL_OUTLINE void name(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides, uint8_t *scratch) \
    { slice_rows(design, circuit, rows, count, cols, sides, scratch); }
SLICER(slice_life, FL_LIFE)
SLICER(slice_totalistic, FL_TOTALISTIC)
SLICER(slice_general, FL_GENERAL)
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
    byte_rows top = {above, first, below, stride, 0};
    if (can_sweep && cols < MIN_SLICED_COLS) {
        sweep_narrow(circuit, top, rows, cols, ends, sides);
        return;
    }
    const ptrdiff_t pitch = fl_line_pitch(cols);
    top.above = scratch;
    if (!above) {
        const vec marked_wall = held(vec_splat8((uint8_t)(3 * ends))); /* which is the same wall after a shift */
        IN_PAIRS for (ptrdiff_t x = 0; x < cols; x += VEC_BYTES) vec_store(scratch + x, marked_wall);
        top.below = scratch;
    } else if (below == first) {
        EACH_VECTOR(cols, vec_store(scratch + x, vec_clamp8(load_some(above + x, n))); vec_store(scratch + pitch + x, load_some(below + x, n)));
        top.below = scratch + pitch;
    } else {
        top.above = above;
    }
    scratch += 2 * pitch;
    if (!can_sweep) slice_general(circuit, top, rows, cols, sides, scratch);
    else if (rows < MIN_SLICED_ROWS || cols > MAX_SLICED_COLS) sweep_wide(circuit, top, rows, cols, sides);
    else if (circuit->design == FL_LIFE) slice_life(circuit, top, rows, cols, sides, scratch);
    else slice_totalistic(circuit, top, rows, cols, sides, scratch);
}
