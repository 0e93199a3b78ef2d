/* The passes that take a strip to its results: next states, entries of the rule's table, or counts.
 *
 * The pass over 3x3 squares counts and decides at once. It weighs the row below and adds each three
 * of its cells, and a count is that sum plus the same from the two rows above. Those two wait in
 * scratch, and nothing else goes through memory. The first and last vectors of a row overlap the
 * others, so they are worked out before any is stored, and have the first two places in scratch.
 */

/* Returns how far ahead to prefetch: so many `rows`, unless they are so long that they would leave L1 again before their turn. */
FL_INLINE ptrdiff_t ahead_by(ptrdiff_t rows, ptrdiff_t stride, const fl_strip *strip)
{
    enum { MOST_FETCHED_BYTES = 6144, WITHIN_A_ROW = 1024 };
    return rows * strip->cols <= MOST_FETCHED_BYTES ? rows * stride : WITHIN_A_ROW;
}

/* A rule with two states and no chance never comes this way, so any byte that is stepped is a state.
 * The pass reads each cell four times, so where clamping is slow the driver does that first, in a copy. */
FL_INLINE vec states_at(const pass_kind kind, const held_plan *plan, const uint8_t *bytes, ptrdiff_t n)
{
    return kind.task >= STEP_CELLS || CLAMPS_SLOWLY ? load_some(bytes, n) : as_states(kind, plan, load_some(bytes, n));
}

FL_INLINE vec weights_at(const pass_kind kind, const held_plan *plan, const uint8_t *bytes, ptrdiff_t n)
{
#ifdef VEC_HAS_LOOKUP
    if (kind.task != WRITE_COUNTS) return mapped(kind.size, plan->weight, states_at(kind, plan, bytes, n));
#endif
    return states_at(kind, plan, bytes, n);
}

/* From ALIGNED_FROM_VECTORS a row is long, and it pays to load and weigh each wide vector once and then
 * shift it. A load from one cell to either side often crosses two cache lines. And if the stride is just
 * under a multiple of 4096, Intel's CPUs take each load from the row below to depend on the last stores,
 * so a long row's results are stored a batch at a time, after all of that batch's loads. */
typedef enum { PLAIN_ROWS, LONG_ROWS, BUNDLED_ROWS } row_form;
enum { BATCH_BYTES = 128 };

typedef struct {
    uint8_t *upper, *middle; /* the sums of three in the row above, which give way to those below, and in this row */
    ptrdiff_t cols, head;    /* the second vector starts at column `head` */
    ptrdiff_t ahead, out_ahead, lanes;
    int is_torus;
    const uint32_t *weights;
    vec wall;
} square_pass;

FL_INLINE vec move_down(const square_pass *pass, ptrdiff_t place, vec west, vec own, vec east)
{
    const vec lower = vec_add8(vec_add8(west, own), east);
    const vec count = vec_add8(vec_add8(lower, vec_load(pass->upper + place)), vec_load(pass->middle + place));
    vec_store(pass->upper + place, lower);
    return count;
}

/* Cells are fetched ahead of time, and so is the place for their counts if they go to an array of their own. */
#define PREFETCH(x) (prefetch_at(below, pass->ahead + (x)), kind.task == WRITE_COUNTS ? prefetch_at(out, pass->out_ahead + (x)) : (void)0)
#define WEIGHTS(x) weights_at(kind, plan, below + (x), VEC_BYTES)
#define RESULT(x, n, count) result_of(kind, plan, states_at(kind, plan, states + (x), n), count)

FL_INLINE void pass_along_board(const pass_kind kind, const row_form form, const int has_results, const held_plan *plan,
                                const square_pass *pass, uint8_t *out, const uint8_t *states, const uint8_t *below)
{
    const ptrdiff_t cols = pass->cols, last = cols - VEC_BYTES;
    const vec west = pass->is_torus ? vec_splat8((uint8_t)pass->weights[below[cols - 1]]) : pass->wall;
    const vec east = pass->is_torus ? vec_splat8((uint8_t)pass->weights[below[0]]) : pass->wall;
    if (form == PLAIN_ROWS && last <= 0) {
        const vec own = choose(leading_bytes(cols), weights_at(kind, plan, below, cols), east);
        const vec count = move_down(pass, 0, vec_previous8(west, own), own, vec_next8(own, east));
        if (has_results) store_some(out, RESULT(0, cols, count), kind.task == FIND_ENTRIES ? VEC_BYTES : cols);
    } else {
        const vec opening = RESULT(0, VEC_BYTES, move_down(pass, 0, vec_previous8(west, WEIGHTS(0)), WEIGHTS(0), WEIGHTS(1)));
        const vec closing = RESULT(last, VEC_BYTES, move_down(pass, VEC_BYTES, WEIGHTS(last - 1), WEIGHTS(last), vec_next8(WEIGHTS(last), east)));
        ptrdiff_t x = pass->head;
        if (form == LONG_ROWS) {
            PREFETCH(0), PREFETCH(last);
            for (vec before = WEIGHTS(x - 1), own = WEIGHTS(x); x + BATCH_BYTES <= last; x += BATCH_BYTES) {
                vec results[BATCH_BYTES / VEC_BYTES];
                UNROLLED for (int i = 0; i < BATCH_BYTES; i += VEC_BYTES) {
                    const vec next = WEIGHTS(x + i + VEC_BYTES);
                    const vec count = move_down(pass, x + i - pass->head + 2 * VEC_BYTES, before, own, vec_next8(own, next));
                    results[i / VEC_BYTES] = RESULT(x + i, VEC_BYTES, count);
                    before = vec_previous8(own, next), own = next;
                    if (i % FL_CACHE_LINE == 0) PREFETCH(x + i);
                }
                UNROLLED for (int i = 0; has_results && i < BATCH_BYTES; i += VEC_BYTES) vec_store(out + x + i, results[i / VEC_BYTES]);
            }
        }
        for (; x < last; x += VEC_BYTES) {
            const vec count = move_down(pass, x - pass->head + 2 * VEC_BYTES, WEIGHTS(x - 1), WEIGHTS(x), WEIGHTS(x + 1));
            if (has_results) vec_store(out + x, RESULT(x, VEC_BYTES, count));
            if (!CLAMPS_SLOWLY) PREFETCH(x); /* otherwise the cells were copied a moment ago */
        }
        if (has_results) vec_store(out, opening), vec_store(out + last, closing);
    }
}

/* A bundle lies in scratch, so its ends may read beyond the row, and then replace what they read. */
FL_INLINE void pass_along_bundle(const pass_kind kind, const int has_results, const held_plan *plan, const square_pass *pass,
                                 uint8_t *out, const uint8_t *states, const uint8_t *below)
{
    const ptrdiff_t cols = pass->cols, lanes = pass->lanes;
    EACH_VECTOR(cols, {
        const ptrdiff_t in_first_column = lanes - x;
        const ptrdiff_t before_last_column = cols - lanes - x;
        vec west = WEIGHTS(x - lanes);
        vec east = WEIGHTS(x + lanes);
        if (in_first_column > 0)
            west = choose(leading_bytes(within(in_first_column, VEC_BYTES)), pass->is_torus ? WEIGHTS(x - lanes + cols) : pass->wall, west);
        if (before_last_column < VEC_BYTES)
            east = choose(leading_bytes(before_last_column < 0 ? 0 : before_last_column), east, pass->is_torus ? WEIGHTS(x + lanes - cols) : pass->wall);
        const vec count = move_down(pass, x, west, WEIGHTS(x), east);
        if (has_results) store_some(out + x, RESULT(x, n, count), n);
    });
}
#undef PREFETCH
#undef WEIGHTS
#undef RESULT

/* Unless it `has_results`, this only takes in the sums of `below`. */
FL_INLINE void pass_along_row(const pass_kind kind, const row_form form, const int has_results, const held_plan *plan, square_pass *pass,
                              uint8_t *out, const uint8_t *states, const uint8_t *below)
{
    if (form == BUNDLED_ROWS) pass_along_bundle(kind, has_results, plan, pass, out, states, below);
    else pass_along_board(kind, form, has_results, plan, pass, out, states, below);
    uint8_t *const lower = pass->upper;
    pass->upper = pass->middle, pass->middle = lower;
}

FL_INLINE void pass_over_squares(const pass_kind kind, const row_form form, uint8_t *out, ptrdiff_t out_stride, fl_strip *strip, const fl_plan *plan)
{
    const held_plan held = hold_plan(plan);
    const uint8_t *states = strip->states, *const below = strip->below;
    const ptrdiff_t stride = strip->stride;
    const int can_align = strip->cols >= ALIGNED_FROM_VECTORS * VEC_BYTES && stride % VEC_BYTES == 0;
    const ptrdiff_t head = VEC_BYTES - (can_align ? (ptrdiff_t)((uintptr_t)states % VEC_BYTES) : 0);
    square_pass pass = {strip->weights, strip->counts, strip->cols, head, ahead_by(1, stride, strip), ahead_by(1, out_stride, strip),
                        strip->lanes, plan->sides == FL_WRAP, plan->weights, vec_splat32(plan->wall)};
    for (int i = 0; strip->above && i < 2; i++) pass_along_row(kind, form, 0, &held, &pass, NULL, states, i ? states : strip->above);
    for (ptrdiff_t left = strip->rows; left--; out += out_stride, states += stride)
        pass_along_row(kind, form, 1, &held, &pass, kind.task >= STEP_CELLS ? (uint8_t *)states : out, states, left ? states + stride : below);
    strip->weights = pass.upper, strip->counts = pass.middle;
}

/* Decides row `y`. If it `slides`, `counts` are those of the row before, and it moves them down and decides two rows. */
FL_INLINE void decide_rows(const pass_kind kind, const int slides, uint8_t *out, ptrdiff_t out_stride, uint8_t *counts,
                           ptrdiff_t y, const fl_strip *strip, const fl_plan *plan)
{
    const int rows = slides ? 2 : 1;
    const ptrdiff_t cols = strip->cols, stride = strip->stride, coming = (plan->down + strip->rows) * stride;
    const ptrdiff_t out_ahead = ahead_by(rows, out_stride, strip);
    const uint8_t *const states = strip->states + y * stride, *entering[2], *leaving[2];
    const held_plan held = hold_plan(plan);
    vec results[2];
    UNROLLED for (int k = 0; slides && k < rows; k++) entering[k] = strip->lines[y + k + 2 * plan->down], leaving[k] = strip->lines[y + k - 1];
    EACH_VECTOR(cols, {
        vec count = vec_load(counts + x);
        UNROLLED for (int k = 0; k < rows; k++) {
            if (slides) count = vec_add8(vec_sub8(count, vec_load(leaving[k] + x)), vec_load(entering[k] + x));
            results[k] = result_of(kind, &held, as_states(kind, &held, load_some(states + k * stride + x, n)), count);
            prefetch_at(states, coming + k * stride + x);
            if (kind.task == WRITE_COUNTS) prefetch_at(out, (y + k) * out_stride + out_ahead + x);
        }
        if (slides) vec_store(counts + x, count);
        /* Entries lie in scratch, so a lone row's last vector may spill into the next row, which is written later. */
        UNROLLED for (int k = 0; k < rows; k++) store_some(out + (y + k) * out_stride + x, results[k], kind.task == FIND_ENTRIES && rows == 1 ? VEC_BYTES : n);
    });
}

/* The pass for every other method. A rectangle whose counts are bytes slides down as it is decided. */
FL_INLINE void pass_over_counts(const pass_kind kind, uint8_t *out, ptrdiff_t out_stride, const fl_strip *strip, const fl_plan *plan)
{
    ptrdiff_t y = 0;
    if (plan->method == FL_RECTANGLE && plan->count_bytes == 1 && plan->down && !strip->has_counts)
        for (; y + 2 <= strip->rows; y += 2) decide_rows(kind, 1, out, out_stride, strip->counts, y, strip, plan);
    for (; y < strip->rows; y++) {
        uint8_t *counts = count_row(strip, plan, y);
        if (kind.task == WRITE_COUNTS && plan->count_bytes > 1) {
            BY_SIZE(plan->count_bytes, write_counts, out + y * out_stride, counts, strip->states + y * strip->stride, strip->cols, plan->added_centre);
            continue;
        }
#ifdef VEC_HAS_LOOKUP
        if (plan->count_bytes > 1) counts = find_intervals(counts, strip, plan);
#endif
        decide_rows(kind, 0, out, out_stride, counts, y, strip, plan);
    }
}

/* Each kind of pass is a function of its own. When one function holds them all, GCC runs out of
 * registers for their loops, which then take up to a seventh longer. */
#define DEFINE_PASS(name, task, size, column_size) \
    FL_OUTLINE void name(uint8_t *out, ptrdiff_t out_stride, fl_strip *strip, const fl_plan *plan) \
    { \
        const pass_kind kind = {task, size, column_size}; \
        if (plan->method != FL_SQUARE || strip->has_counts) pass_over_counts(kind, out, out_stride, strip, plan); \
        else if (task != WRITE_COUNTS && strip->lanes > 1) pass_over_squares(kind, BUNDLED_ROWS, out, out_stride, strip, plan); \
        else if (VEC_BYTES >= 32 && strip->cols >= ALIGNED_FROM_VECTORS * VEC_BYTES) pass_over_squares(kind, LONG_ROWS, out, out_stride, strip, plan); \
        else pass_over_squares(kind, PLAIN_ROWS, out, out_stride, strip, plan); \
    }

/* Writes out a strip's counts of live cells. */
DEFINE_PASS(write_counts, WRITE_COUNTS, TINY, TINY)

/* Steps a row by a table of any size, which has an entry for each count and state. Vectors work
 * out the entries of many cells before any is looked up. */
static void look_up_row(uint8_t *states, const uint8_t *counts, ptrdiff_t cols, const uint8_t *table, const fl_plan *plan)
{
    enum { AT_A_TIME = 256 };
    uint32_t entries[AT_A_TIME];
    for (ptrdiff_t done = 0; done < cols; done += AT_A_TIME, states += AT_A_TIME) {
        const ptrdiff_t count = cols - done < AT_A_TIME ? cols - done : AT_A_TIME;
        BY_SIZE(plan->count_bytes, find_entries, entries, counts + done * plan->count_bytes, states, count, plan->last_state);
        UNROLLED for (ptrdiff_t x = 0; x < count; x++) states[x] = table[entries[x]];
    }
}

#ifdef VEC_HAS_LOOKUP
DEFINE_PASS(find_tiny_entries, FIND_ENTRIES, TINY, TINY)
DEFINE_PASS(find_any_entries, FIND_ENTRIES, ANY_SIZE, ANY_SIZE)
DEFINE_PASS(direct_by_tiny_columns, STEP_DIRECTLY, TINY, TINY)
DEFINE_PASS(direct_by_two_pieces, STEP_DIRECTLY, TINY, TWO_PIECES)
DEFINE_PASS(direct_by_any_columns, STEP_DIRECTLY, TINY, ANY_SIZE)
DEFINE_PASS(packed_by_tiny_columns, STEP_PACKED, TINY, TINY)
DEFINE_PASS(packed_by_any_columns, STEP_PACKED, TINY, ANY_SIZE)
DEFINE_PASS(change_by_tiny_columns, STEP_CELLS, TINY, TINY)
DEFINE_PASS(change_by_any_columns, STEP_CELLS, TINY, ANY_SIZE)
DEFINE_PASS(change_from_zero, STEP_CELLS, FROM_ZERO, TINY)
DEFINE_PASS(change_by_one_piece, STEP_CELLS, ONE_PIECE, ONE_PIECE)
DEFINE_PASS(change_by_any_maps, STEP_CELLS, ANY_SIZE, ANY_SIZE)

typedef void pass_function(uint8_t *out, ptrdiff_t out_stride, fl_strip *strip, const fl_plan *plan);

FL_INLINE pass_function *pass_for(const fl_plan *plan)
{
    const int is_tiny = plan->row.is_tiny && plan->change.is_tiny, has_tiny_columns = plan->column.is_tiny;
    if (plan->further_outcomes) return is_tiny && has_tiny_columns ? find_tiny_entries : find_any_entries;
    if (plan->layout == FL_DIRECT && has_tiny_columns) return direct_by_tiny_columns;
    if (plan->layout == FL_DIRECT) return plan->column.pieces <= 2 ? direct_by_two_pieces : direct_by_any_columns;
    if (plan->layout == FL_PACKED) return has_tiny_columns ? packed_by_tiny_columns : packed_by_any_columns;
    if (is_tiny) return has_tiny_columns ? change_by_tiny_columns : change_by_any_columns;
    if ((plan->weight.pieces | plan->row.pieces | plan->column.pieces | plan->change.pieces) != 1) return change_by_any_maps;
    const int start_at_zero = !(plan->weight.starts[0][0] | plan->row.starts[0][0] | plan->change.starts[0][0]);
    return start_at_zero && has_tiny_columns ? change_from_zero : change_by_one_piece;
}

/* Steps a strip or, under chance, finds its entries. */
static void decide_cells(fl_strip *strip, const fl_plan *plan)
{
    if (plan->further_outcomes) pass_for(plan)(strip->entries, strip->noise_pitch, strip, plan);
    else pass_for(plan)(strip->states, strip->stride, strip, plan);
}
#else
#define decide_cells NULL
#endif
#undef DEFINE_PASS
