/* The passes that take a strip to its results: next states, entries of the rule's table, or counts.
 * fused.h has the one for 3x3 squares.
 */

/* A chain is one row, and the next chain follows it in memory. */
FL_INLINE void pass_along_chain(const fl_edge edge, const pass_kind kind, uint8_t *out, const fl_strip *strip, const fl_plan *plan)
{
    const held_plan held = hold_plan(plan);
    const fl_axis down = strip->axes[1];
    const uint8_t *const states = strip->states, *const sums = strip->spare;
    const ptrdiff_t cols = strip->cols;
    EACH_VECTOR(cols, {
        const vec count = add_along(1, edge, &down, sums, x, vec_load(sums + x - down.step), vec_load(sums + x), vec_load(sums + x + down.step));
        store_some(out + x, result_of(kind, &held, as_states(kind, &held, load_some(states + x, n)), count), n);
        prefetch_at(states, cols + x);
    });
}

/* Decides row `y`. If it `slides`, `counts` are those of the row before, and it moves them down and decides two rows. */
FL_INLINE void decide_rows(const pass_kind kind, const int slides, uint8_t *out, ptrdiff_t out_stride, uint8_t *counts,
                           ptrdiff_t y, const fl_strip *strip, const fl_plan *plan)
{
    const int rows = slides ? 2 : 1;
    const ptrdiff_t cols = strip->cols, stride = strip->stride, coming = (plan->down + strip->rows) * stride;
    const ptrdiff_t out_ahead = ahead_by(kind, rows, out_stride, strip);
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
    if (plan->method == FL_RECTANGLE && plan->count_bytes == 1 && plan->down)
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
    FL_OUTLINE void name##_in_chain(uint8_t *out, const fl_strip *strip, const fl_plan *plan) \
    { \
        const pass_kind kind = {task, size, column_size}; \
        begin_chain(strip, plan); \
        BY_EDGE(strip->axes[1], pass_along_chain, kind, out, strip, plan); \
    } \
    FL_OUTLINE void name(uint8_t *out, ptrdiff_t out_stride, fl_strip *strip, const fl_plan *plan) \
    { \
        const pass_kind kind = {task, size, column_size}; \
        if (strip->axes) name##_in_chain(out, strip, plan); \
        else if (plan->method != FL_SQUARE) pass_over_counts(kind, out, out_stride, strip, plan); \
        else if (task != WRITE_COUNTS && strip->lanes > 1) pass_over_squares(kind, BUNDLED_ROWS, out, out_stride, strip, plan); \
        else if (strip->cols <= VEC_BYTES) pass_over_squares(kind, SHORT_ROWS, out, out_stride, strip, plan); \
        else if (strip->cols <= 2 * VEC_BYTES) pass_over_squares(kind, MEDIUM_ROWS, out, out_stride, strip, plan); \
        else pass_over_squares(kind, LONG_ROWS, out, out_stride, strip, plan); \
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
    if (plan->further_outcomes) return plan->row.is_tiny && has_tiny_columns ? find_tiny_entries : find_any_entries;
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
