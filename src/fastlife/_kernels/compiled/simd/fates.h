/* Giving a vector of cells their next states, from their counts.
 *
 * States that behave alike share a row of the rule's table, and counts share a column. Two maps
 * give a cell's row and column, whose sum is its entry, and a third gives the change that is added
 * to its state. A state that passes the last one becomes 0. So the ages of a Generations rule all
 * share one row, however many there are. That is FL_CHANGES, and few states allow shorter ways:
 *
 *   FL_DIRECT  The whole table fits one shuffle. A state is its own row, and the third map gives the
 *              next state.
 *   FL_PACKED  A column is a byte with two bits for each state, which are its next state. The row
 *              masks those, and the third map moves them down from either place in half a byte.
 *
 * Under chance each cell has a byte of noise, which is the top eight bits of its random number. That
 * settles its outcome, unless it ties with the top of a limit. The driver settles the ties.
 */

/* What a pass makes of the counts. */
typedef enum { WRITE_COUNTS, FIND_ENTRIES, STEP_CELLS, STEP_DIRECTLY, STEP_PACKED } pass_task;

/* These are constants, so each choice of them is compiled to a loop of its own. */
typedef struct { pass_task task; map_size size, column_size; } pass_kind;

/* All that a pass needs of the plan, in a variable that no store to the cells can change. */
typedef struct {
#ifdef VEC_HAS_LOOKUP
    held_map weight, row, column, change;
#endif
    vec last_state, past_last, centre;
} held_plan;

FL_INLINE held_plan hold_plan(const fl_plan *plan)
{
    const held_plan held = {
#ifdef VEC_HAS_LOOKUP
        hold(&plan->weight), hold(&plan->row), hold(&plan->column), hold(&plan->change),
#endif
        vec_splat8(plan->last_state), vec_splat8((uint8_t)(plan->last_state + 1)), vec_splat8(plan->added_centre)};
    return held;
}

#ifdef VEC_HAS_LOOKUP
FL_INLINE vec changed(const map_size size, const held_plan *plan, vec state, vec change)
{
    const vec next = vec_add8(state, change);
    return size == TINY ? next : vec_without(next, vec_equal8(next, plan->past_last));
}
#endif

/* With two states, any byte but 0 is alive. */
FL_INLINE vec as_states(const pass_kind kind, const held_plan *plan, vec bytes)
{
#ifdef VEC_HAS_LOOKUP
    if (kind.task != WRITE_COUNTS) return vec_min8(bytes, plan->last_state);
#else
    (void)kind, (void)plan;
#endif
    return vec_clamp8(bytes);
}

FL_INLINE vec result_of(const pass_kind kind, const held_plan *plan, vec state, vec count)
{
#ifdef VEC_HAS_LOOKUP
    const vec column = mapped(kind.column_size, plan->column, count), entry = vec_add8(mapped(kind.size, plan->row, state), column);
    if (kind.task == STEP_DIRECTLY) return mapped(TINY, plan->change, vec_add8(state, column));
    if (kind.task == STEP_PACKED) {
        const vec own = vec_and(mapped(TINY, plan->row, state), column);
        return mapped(TINY, plan->change, vec_and(vec_or(own, vec_shr32(own, 4)), vec_splat8(15)));
    }
    if (kind.task == FIND_ENTRIES) return entry;
    if (kind.task == STEP_CELLS) return changed(kind.size, plan, state, mapped(kind.size, plan->change, entry));
#else
    (void)kind;
#endif
    return vec_sub8(count, vec_and(state, plan->centre));
}

#ifdef VEC_HAS_LOOKUP
/* Turns wide counts into bytes: how many of up to four starts each has reached. */
FL_INLINE void pass_starts(const int is_first, const int count, uint8_t *__restrict intervals, const uint8_t *counts, ptrdiff_t cols,
                           int bytes, const uint32_t *starts)
{
    const uint32_t below[4] = {starts[0] - 1, starts[1] - 1, starts[2] - 1, starts[3] - 1}; /* a start of 0 is never reached */
    for (ptrdiff_t x = 0; bytes == 4 && x < in_whole_vectors(cols); x++) {
        uint32_t passed = 0;
        UNROLLED for (int k = 0; k < count; k++) passed += ((const uint32_t *)counts)[x] > below[k];
        intervals[x] = (uint8_t)((is_first ? 0 : intervals[x]) + passed);
    }
    /* Compilers make a poor job of narrowing 16 bits, which is the size that most wide rules need. */
    for (ptrdiff_t x = 0; bytes == 2 && x < cols; x += VEC_BYTES) {
        const vec left = vec_load(counts + 2 * x), right = vec_load(counts + 2 * x + VEC_BYTES);
        vec passed = vec_splat8(0);
        UNROLLED for (int k = 0; k < count; k++) {
            const vec limit = vec_splat32((below[k] & 0xFFFF) * 0x10001);
            passed = vec_add8(passed, vec_clamp8(vec_squeeze_pieces(vec_excess16(left, limit), vec_excess16(right, limit))));
        }
        vec_store(intervals + x, is_first ? vec_sort_squeezed(passed) : vec_add8(vec_load(intervals + x), vec_sort_squeezed(passed)));
    }
}

static uint8_t *find_intervals(const uint8_t *counts, const fl_strip *strip, const fl_plan *plan)
{
    if (plan->starts[3]) pass_starts(1, 4, strip->spare, counts, strip->cols, plan->count_bytes, plan->starts);
    else pass_starts(1, 3, strip->spare, counts, strip->cols, plan->count_bytes, plan->starts);
    for (ptrdiff_t k = 4; k < plan->start_count; k += 4) pass_starts(0, 4, strip->spare, counts, strip->cols, plan->count_bytes, plan->starts + k);
    return strip->spare;
}

/* Goes back by one outcome where the noise has not passed that one's limit, and notes where they tie. */
FL_INLINE void try_outcome(const map_size size, held_map limits, held_map changes, vec entry, vec noise, vec *change, vec *tied)
{
    const vec limit = mapped(size, limits, entry), further = mapped(size, changes, entry);
    *change = vec_add8(*change, vec_if_equal8(vec_min8(noise, limit), noise, further));
    *tied = vec_or(*tied, vec_if_equal8(noise, limit, further));
}

/* Steps columns `start` to `stop` of each row, `n` at a time. Returns the place for the next tie. */
FL_INLINE fl_tie *draw_columns(const map_size size, const int further_outcomes, const fl_strip *strip, const fl_plan *plan,
                               ptrdiff_t start, ptrdiff_t stop, const ptrdiff_t n, fl_tie *tie)
{
    const held_plan held = hold_plan(plan);
    const held_map limits = hold(plan->limits), changes = hold(plan->further_changes);
    const ptrdiff_t rows = strip->rows, stride = strip->stride, pitch = strip->noise_pitch;
    const uint8_t *entries = strip->entries, *noise = strip->noise;
    uint8_t *states = strip->states;
    for (ptrdiff_t y = 0; y < rows; y++, states += stride, entries += pitch, noise += pitch) {
        IN_PAIRS for (ptrdiff_t x = start; x < stop; x += VEC_BYTES) {
            const vec entry = vec_load(entries + x);
            const vec drawn = vec_load(noise + x);
            vec change = mapped(size, held.change, entry);
            vec tied = vec_splat8(0);
            try_outcome(size, limits, changes, entry, drawn, &change, &tied);
            for (int k = 1; k < further_outcomes; k++)
                try_outcome(size, hold(plan->limits + k), hold(plan->further_changes + k), entry, drawn, &change, &tied);
            change = vec_if_equal8(tied, vec_splat8(0), change);
            store_some(states + x, changed(size, &held, vec_min8(load_some(states + x, n), held.last_state), change), n);
            /* Under a rule that is mostly chance, one vector in eight has a tie: too many to branch on. */
            const uint64_t cells = vec_nonzero_bytes(n < VEC_BYTES ? vec_and(tied, leading_bytes(n)) : tied);
            tie->cells = cells;
            tie->row = y;
            tie->col = x;
            tie += cells != 0;
        }
    }
    return tie;
}

/* The ends of the rows go last, because a masked store there would hold up the load of the next row's start. */
FL_INLINE ptrdiff_t draw_each(const map_size size, const int further_outcomes, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t rest = strip->cols & (VEC_BYTES - 1), whole = strip->cols - rest;
    fl_tie *tie = strip->ties;
    if (whole) tie = draw_columns(size, further_outcomes, strip, plan, 0, whole, VEC_BYTES, tie);
    if (rest) tie = draw_columns(size, further_outcomes, strip, plan, whole, whole + 1, rest, tie);
    return tie - strip->ties;
}

/* Steps a strip from its entries, but leaves the cells that tie. Returns how many vectors have any. */
static ptrdiff_t draw_outcomes(const fl_strip *strip, const fl_plan *plan)
{
    if (!plan->change.is_tiny || !plan->row.is_tiny) return draw_each(ANY_SIZE, plan->further_outcomes, strip, plan);
    return plan->further_outcomes == 1 ? draw_each(TINY, 1, strip, plan) : draw_each(TINY, plan->further_outcomes, strip, plan);
}
#else
#define draw_outcomes NULL
#endif
