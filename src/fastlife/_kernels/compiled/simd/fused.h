/* The pass over 3x3 squares, which counts and decides at once, two rows at a time.
 *
 * It weighs the row below each and adds each three of its cells, and a count is that sum plus the same
 * from the two rows above. The last two rows of sums wait in scratch, and nothing else goes through
 * memory. The first and last vectors of a row overlap the others, so they are worked out before any is
 * stored, and have the first two places in scratch.
 */

/* Returns how far ahead to prefetch. That is so many `rows`, unless they are too short to hide the
 * wait for main memory, or so long that they would leave L1 again before their turn. */
FL_INLINE ptrdiff_t ahead_by(const pass_kind kind, ptrdiff_t rows, ptrdiff_t stride, const fl_strip *strip)
{
    enum { LEAST_FETCHED_BYTES = 8192, MOST_FETCHED_BYTES = 16384, WITHIN_A_ROW = 3072 };
    const ptrdiff_t least = LEAST_FETCHED_BYTES / (kind.task == WRITE_COUNTS ? 2 : 1); /* the counts take half */
    if (stride == strip->cols && rows * stride < least) return least;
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

/* These are constants. A short row is at most a vector, and a medium one is at most two. */
typedef enum { SHORT_ROWS, MEDIUM_ROWS, LONG_ROWS, BUNDLED_ROWS } row_form;

typedef struct {
    uint8_t *upper, *middle; /* the sums of three in the row above and in the first row that is stepped */
    ptrdiff_t cols, head;    /* the second vector starts at column `head` */
    ptrdiff_t out_stride, ahead, out_ahead, lanes;
    int is_torus;
    const uint32_t *weights;
    vec wall;
} square_pass;

/* Turns the sums of three in the row below each of one or two rows into their counts, and keeps those sums. */
FL_INLINE void move_down(const int rows, const square_pass *pass, ptrdiff_t place, const vec *sums, vec *counts)
{
    const vec shared = vec_add8(sums[0], vec_load(pass->middle + place));
    counts[0] = vec_add8(shared, vec_load(pass->upper + place));
    vec_store(pass->upper + place, sums[0]);
    if (rows == 2) counts[1] = vec_add8(shared, sums[1]), vec_store(pass->middle + place, sums[1]);
}

/* `states` are the rows that are stepped, and then one more. WEIGHTS and BEYOND are those of the row below row k. */
#define EACH_ROW UNROLLED for (int k = 0; k < rows; k++)
#define WEIGHTS(x) weights_at(kind, plan, states[k + 1] + (x), VEC_BYTES)
#define BEYOND(other_end) (pass->is_torus ? vec_splat8((uint8_t)pass->weights[states[k + 1][other_end]]) : pass->wall)
#define OUT (kind.task >= STEP_CELLS ? (uint8_t *)states[k] : out + k * pass->out_stride)

FL_INLINE vec sum_of(vec west, vec own, vec east) { return vec_add8(vec_add8(west, own), east); }

/* Works out `n` results from column `x` of each row. It fetches later cells, and the place for their counts. */
FL_INLINE void find_results(const pass_kind kind, const int rows, const held_plan *plan, const square_pass *pass, const uint8_t *out,
                            const uint8_t *const *states, ptrdiff_t x, ptrdiff_t n, ptrdiff_t place, const vec *sums, vec *results)
{
    move_down(rows, pass, place, sums, results);
    EACH_ROW {
        results[k] = result_of(kind, plan, states_at(kind, plan, states[k] + x, n), results[k]);
        if (!CLAMPS_SLOWLY) prefetch_at(states[k + 1], pass->ahead + x); /* otherwise the cells were copied a moment ago */
        if (kind.task == WRITE_COUNTS) prefetch_at(out, k * pass->out_stride + pass->out_ahead + x);
    }
}

FL_INLINE ptrdiff_t place_of(const square_pass *pass, ptrdiff_t x) { return x - pass->head + 2 * VEC_BYTES; }

/* If the stride is just under a multiple of 4096, Intel's CPUs take each load from the row below to depend
 * on the last stores. So a long row's results are stored a batch at a time, after all of that batch's loads. */
enum { BATCH_BYTES = 128 };

/* Takes `size` bytes of each row. The weights at `x`, and one cell west of there, are loaded before any store can change them. */
FL_INLINE void pass_along_batch(const pass_kind kind, const int rows, const int size, const int has_results, const held_plan *plan,
                                const square_pass *pass, uint8_t *out, const uint8_t *const *states, ptrdiff_t x, vec *west, vec *own)
{
    vec sums[2], results[BATCH_BYTES / VEC_BYTES][2];
    UNROLLED for (int i = 0; i < size; i += VEC_BYTES) {
        EACH_ROW {
            const vec next = WEIGHTS(x + i + VEC_BYTES);
            sums[k] = sum_of(west[k], own[k], SHIFTS_QUICKLY ? vec_next8(own[k], next) : WEIGHTS(x + i + 1));
            west[k] = SHIFTS_QUICKLY ? vec_previous8(own[k], next) : WEIGHTS(x + i + VEC_BYTES - 1);
            own[k] = next;
        }
        find_results(kind, rows, plan, pass, out, states, x + i, VEC_BYTES, place_of(pass, x + i), sums, results[i / VEC_BYTES]);
    }
    if (has_results) EACH_ROW UNROLLED for (int i = 0; i < size; i += VEC_BYTES) vec_store(OUT + x + i, results[i / VEC_BYTES][k]);
}

/* Unless it `has_results`, this only takes in the sums. */
FL_INLINE void pass_along_board(const pass_kind kind, const row_form form, const int rows, const int has_results, const held_plan *plan,
                                const square_pass *pass, uint8_t *out, const uint8_t *const *states)
{
    const ptrdiff_t cols = pass->cols, last = cols - VEC_BYTES;
    vec sums[2], opening[2], closing[2], results[2], west[2], own[2];
    if (form == SHORT_ROWS) {
        EACH_ROW {
            own[k] = choose(leading_bytes(cols), weights_at(kind, plan, states[k + 1], cols), BEYOND(0));
            sums[k] = sum_of(vec_previous8(BEYOND(cols - 1), own[k]), own[k], vec_next8(own[k], BEYOND(0)));
        }
        find_results(kind, rows, plan, pass, out, states, 0, cols, 0, sums, results);
        if (has_results) EACH_ROW store_some(OUT, results[k], kind.task == FIND_ENTRIES ? VEC_BYTES : cols);
        return;
    }
    EACH_ROW sums[k] = sum_of(vec_previous8(BEYOND(cols - 1), WEIGHTS(0)), WEIGHTS(0), WEIGHTS(1));
    find_results(kind, rows, plan, pass, out, states, 0, VEC_BYTES, 0, sums, opening);
    EACH_ROW sums[k] = sum_of(WEIGHTS(last - 1), WEIGHTS(last), vec_next8(WEIGHTS(last), BEYOND(0)));
    find_results(kind, rows, plan, pass, out, states, last, VEC_BYTES, VEC_BYTES, sums, closing);
    ptrdiff_t x = pass->head;
    if (form == LONG_ROWS) {
        const int batch = has_results && VEC_BYTES > 16 ? BATCH_BYTES / rows : VEC_BYTES;
        EACH_ROW west[k] = WEIGHTS(x - 1), own[k] = WEIGHTS(x);
        for (; x + batch < last; x += batch) pass_along_batch(kind, rows, batch, has_results, plan, pass, out, states, x, west, own);
        for (; batch > VEC_BYTES && x + VEC_BYTES < last; x += VEC_BYTES)
            pass_along_batch(kind, rows, VEC_BYTES, has_results, plan, pass, out, states, x, west, own);
        EACH_ROW sums[k] = sum_of(west[k], own[k], WEIGHTS(x + 1)); /* a whole vector more would pass the row's end */
        find_results(kind, rows, plan, pass, out, states, x, VEC_BYTES, place_of(pass, x), sums, results);
        if (has_results) EACH_ROW vec_store(OUT + x, results[k]);
    }
    if (has_results) EACH_ROW vec_store(OUT, opening[k]), vec_store(OUT + last, closing[k]);
}

/* A bundle lies in scratch, so its ends may read beyond the row, and then replace what they read. */
FL_INLINE void pass_along_bundle(const pass_kind kind, const int has_results, const held_plan *plan, const square_pass *pass,
                                 uint8_t *out, const uint8_t *const *states)
{
    const ptrdiff_t cols = pass->cols, lanes = pass->lanes, k = 0;
    EACH_VECTOR(cols, {
        const ptrdiff_t in_first_column = lanes - x;
        const ptrdiff_t before_last_column = cols - lanes - x;
        vec west = WEIGHTS(x - lanes);
        vec east = WEIGHTS(x + lanes);
        vec count;
        if (in_first_column > 0)
            west = choose(leading_bytes(within(in_first_column, VEC_BYTES)), pass->is_torus ? WEIGHTS(x - lanes + cols) : pass->wall, west);
        if (before_last_column < VEC_BYTES)
            east = choose(leading_bytes(before_last_column < 0 ? 0 : before_last_column), east, pass->is_torus ? WEIGHTS(x + lanes - cols) : pass->wall);
        const vec sum = sum_of(west, WEIGHTS(x), east);
        move_down(1, pass, x, &sum, &count);
        if (has_results) store_some(OUT + x, result_of(kind, plan, states_at(kind, plan, states[0] + x, n), count), n);
    });
}
#undef EACH_ROW
#undef WEIGHTS
#undef BEYOND
#undef OUT

/* After a single row, the sums that were in the middle are those above. */
FL_INLINE void pass_along_row(const pass_kind kind, const row_form form, const int has_results, const held_plan *plan, square_pass *pass,
                              uint8_t *out, const uint8_t *states, const uint8_t *below)
{
    const uint8_t *const both[2] = {states, below};
    if (form == BUNDLED_ROWS) pass_along_bundle(kind, has_results, plan, pass, out, both);
    else pass_along_board(kind, form, 1, has_results, plan, pass, out, both);
    uint8_t *const lower = pass->upper;
    pass->upper = pass->middle, pass->middle = lower;
}

FL_INLINE void pass_over_squares(const pass_kind kind, const row_form form, uint8_t *out, ptrdiff_t out_stride, fl_strip *strip, const fl_plan *plan)
{
    const held_plan held = hold_plan(plan);
    const uint8_t *states = strip->states, *const below = strip->below;
    const ptrdiff_t stride = strip->stride;
    const int can_align = form == LONG_ROWS && strip->cols >= ALIGNED_FROM_VECTORS * VEC_BYTES && stride % VEC_BYTES == 0;
    const ptrdiff_t head = VEC_BYTES - (can_align ? (ptrdiff_t)((uintptr_t)states % VEC_BYTES) : 0);
    const ptrdiff_t ahead = strip->to_next_board ? strip->to_next_board - stride : ahead_by(kind, 2, stride, strip);
    square_pass pass = {strip->weights, strip->counts, strip->cols, head, out_stride, ahead, ahead_by(kind, 2, out_stride, strip),
                        strip->lanes, plan->sides == FL_WRAP, plan->weights, vec_splat32(plan->wall)};
    ptrdiff_t left = strip->rows;
    for (int i = 0; strip->above && i < 2; i++) pass_along_row(kind, form, 0, &held, &pass, out, states, i ? states : strip->above);
    for (; form != BUNDLED_ROWS && left >= 2; left -= 2, out += 2 * out_stride, states += 2 * stride) {
        const uint8_t *const three[3] = {states, states + stride, left > 2 ? states + 2 * stride : below};
        pass_along_board(kind, form, 2, 1, &held, &pass, out, three);
    }
    for (; left--; out += out_stride, states += stride) pass_along_row(kind, form, 1, &held, &pass, out, states, left ? states + stride : below);
    strip->weights = pass.upper, strip->counts = pass.middle;
}
