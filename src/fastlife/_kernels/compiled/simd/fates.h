/* Giving a vector of cells their next states, from their counts.
 *
 * States that behave alike share a row of the rule's table, and counts share a column. Two maps
 * give a cell's row and column, whose sum is its entry, and a third gives the change that is added
 * to its state. A state that passes the last one becomes 0. So the ages of a Generations rule all
 * share one row, however many there are.
 *
 * Under chance each cell has a byte of noise, which is the top eight bits of its random number. That
 * settles its outcome, unless it ties with the top of a limit. The driver settles the ties.
 */

#ifdef VEC_HAS_LOOKUP
/* All that deciding needs, in a variable that no store to the cells can change. */
typedef struct {
    held_map weight, row, column, change;
    vec last_state, past_last;
} held_plan;

FL_INLINE held_plan hold_plan(const fl_plan *plan)
{
    const held_plan held = {hold(&plan->weight), hold(&plan->row), hold(&plan->column), hold(&plan->change),
                            vec_splat8(plan->last_state), vec_splat8((uint8_t)(plan->last_state + 1))};
    return held;
}

/* With two states, any but 0 is alive. */
FL_INLINE vec load_states(const held_plan *plan, const uint8_t *states, ptrdiff_t n)
{
    return vec_min8(load_some(states, n), plan->last_state);
}

FL_INLINE vec changed(const map_size size, const held_plan *plan, vec state, vec change)
{
    const vec next = vec_add8(state, change);
    return size == TINY ? next : vec_without(next, vec_equal8(next, plan->past_last));
}

/* Steps `n` cells, given their columns of the table. Under chance it only stores their entries. */
FL_INLINE void decide_vector(const map_size size, const int is_random, const held_plan *plan, uint8_t *states, vec column,
                             uint8_t *entries, ptrdiff_t x, ptrdiff_t n)
{
    const vec state = load_states(plan, states + x, n);
    const vec entry = vec_add8(mapped(size, plan->row, state), column);
    if (is_random) vec_store(entries + x, entry);
    else store_some(states + x, changed(size, plan, state, mapped(size, plan->change, entry)), n);
}

/* The same for a strip whose counts are differences of bytes. */
FL_INLINE void decide_counted(const map_size size, const map_size column_size, const int is_random, const fl_strip *strip, const fl_plan *plan)
{
    const held_plan held = hold_plan(plan);
    for (ptrdiff_t y = 0, cols = strip->cols; y < strip->rows; y++) {
        const fl_counts counts = strip->counts[y];
        uint8_t *const states = strip->states + y * strip->stride, *const entries = strip->entries + y * strip->pitch;
        EACH_VECTOR(cols, {
            const vec count = vec_sub8(vec_load(counts.after + x), vec_load(counts.before + x));
            decide_vector(size, is_random, &held, states, mapped(column_size, held.column, count), entries, x, n);
        });
    }
}

/* Adds one further outcome's change where the noise is above its limit, and notes where they tie. */
FL_INLINE void try_outcome(const map_size size, held_map limits, held_map changes, vec entry, vec noise, vec *change, vec *tied)
{
    const vec limit = mapped(size, limits, entry), further = mapped(size, changes, entry);
    *change = vec_add8(*change, vec_without(further, vec_equal8(vec_min8(noise, limit), noise)));
    *tied = vec_or(*tied, vec_and(further, vec_equal8(noise, limit)));
}

FL_INLINE ptrdiff_t draw_each(const map_size size, const int further_outcomes, const fl_strip *strip, const fl_plan *plan)
{
    const held_plan held = hold_plan(plan);
    const held_map limits = hold(plan->limits), changes = hold(plan->further_changes);
    fl_tie *tie = strip->ties;
    for (ptrdiff_t y = 0, cols = strip->cols; y < strip->rows; y++) {
        uint8_t *const states = strip->states + y * strip->stride;
        const uint8_t *const entries = strip->entries + y * strip->pitch, *const noise = strip->noise + y * strip->pitch;
        EACH_VECTOR(cols, {
            const vec entry = vec_load(entries + x);
            const vec drawn = vec_load(noise + x);
            vec change = mapped(size, held.change, entry);
            vec tied = vec_splat8(0);
            try_outcome(size, limits, changes, entry, drawn, &change, &tied);
            for (int k = 1; k < further_outcomes; k++)
                try_outcome(size, hold(plan->limits + k), hold(plan->further_changes + k), entry, drawn, &change, &tied);
            change = vec_and(change, vec_equal8(tied, vec_splat8(0)));
            store_some(states + x, changed(size, &held, load_states(&held, states + x, n), change), n);
            /* Under a rule that is mostly chance, one vector in eight has a tie: too many to branch on. */
            const uint64_t cells = vec_nonzero_bytes(n < VEC_BYTES ? vec_and(tied, leading_bytes(n)) : tied);
            tie->cells = cells;
            tie->row = y;
            tie->col = x;
            tie += cells != 0;
        });
    }
    return tie - strip->ties;
}

/* Steps a strip from its entries, but leaves the cells that tie. Returns how many vectors have any. */
static ptrdiff_t draw_outcomes(const fl_strip *strip, const fl_plan *plan)
{
    if (!plan->is_tiny) return draw_each(ANY_SIZE, plan->further_outcomes, strip, plan);
    return plan->further_outcomes == 1 ? draw_each(TINY, 1, strip, plan) : draw_each(TINY, plan->further_outcomes, strip, plan);
}
#else
#define draw_outcomes NULL
#endif
