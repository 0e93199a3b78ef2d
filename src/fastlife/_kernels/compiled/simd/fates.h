/* The row kernels that give each cell its next state, for arrays/counting.pxi.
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
typedef struct { held_map row, column, change; vec last_state, past_last; } held_plan;

FL_INLINE held_plan hold_plan(const fl_plan *plan)
{
    const held_plan held = {hold(&plan->row), hold(&plan->column), hold(&plan->change), vec_splat8(plan->last_state),
                            vec_splat8((uint8_t)(plan->last_state + 1))};
    return held;
}

FL_INLINE vec changed(const int size, const held_plan *plan, vec state, vec change)
{
    const vec next = vec_add8(state, change);
    return size == TINY ? next : vec_without(next, vec_equal8(next, plan->past_last));
}

FL_INLINE void decide_vector(const int size, const int column_size, const int is_three, const held_plan *plan,
                             uint8_t *states, fl_counts counts, uint8_t *entries, ptrdiff_t x, ptrdiff_t n)
{
    const vec state = vec_min8(load_some(states + x, n), plan->last_state); /* with two states, nonzero is alive */
    const vec count = is_three ? sum_of_three(counts.after + x) : vec_sub8(vec_load(counts.after + x), vec_load(counts.before + x));
    const vec entry = vec_add8(mapped(size, plan->row, state), mapped(column_size, plan->column, count));
    if (entries) vec_store(entries + x, entry);
    else store_some(states + x, changed(size, plan, state, mapped(size, plan->change, entry)), n);
}

FL_INLINE void decide_all(const int size, const int column_size, uint8_t *states, fl_counts counts, ptrdiff_t cols,
                          const fl_plan *plan, uint8_t *entries)
{
    const held_plan held = hold_plan(plan);
    if (counts.before) EACH_VECTOR(cols, decide_vector(size, column_size, 0, &held, states, counts, entries, x, n));
    else EACH_VECTOR(cols, decide_vector(size, column_size, 1, &held, states, counts, entries, x, n));
}

/* Steps a row from counts of one byte. If `entries` is given, it only fills that. */
static void decide_row(uint8_t *states, fl_counts counts, ptrdiff_t cols, const fl_plan *plan, uint8_t *entries)
{
    if (entries && plan->has_few_counts) decide_all(TINY, TINY, states, counts, cols, plan, entries);
    else if (entries) decide_all(MANY_PIECES, MANY_PIECES, states, counts, cols, plan, entries);
    else if (plan->has_few_counts) decide_all(TINY, TINY, states, counts, cols, plan, NULL);
    else if (plan->is_tiny && plan->column.pieces == 2) decide_all(TINY, TWO_PIECES, states, counts, cols, plan, NULL);
    else if (plan->is_tiny) decide_all(TINY, MANY_PIECES, states, counts, cols, plan, NULL);
    else if (plan->row.pieces + plan->column.pieces + plan->change.pieces == 3) decide_all(ONE_PIECE, ONE_PIECE, states, counts, cols, plan, NULL);
    else decide_all(MANY_PIECES, MANY_PIECES, states, counts, cols, plan, NULL);
}

/* Adds one further outcome's change where the noise is above its limit, and notes where they tie. */
FL_INLINE void try_outcome(const int size, held_map limits, held_map changes, vec entry, vec noise, vec *change, vec *tied)
{
    const vec limit = mapped(size, limits, entry), further = mapped(size, changes, entry);
    *change = vec_add8(*change, vec_without(further, vec_equal8(vec_min8(noise, limit), noise)));
    *tied = vec_or(*tied, vec_and(further, vec_equal8(noise, limit)));
}

FL_INLINE ptrdiff_t draw_all(const int size, uint8_t *states, const uint8_t *entries, const uint8_t *noise, ptrdiff_t cols,
                             const fl_plan *plan, uint64_t *ties)
{
    const held_plan held = hold_plan(plan);
    const held_map limits = hold(plan->limits), changes = hold(plan->further_changes);
    const int outcomes = plan->further_outcomes;
    ptrdiff_t tie_count = 0;
    EACH_VECTOR(cols, {
        const vec entry = vec_load(entries + x);
        const vec drawn = vec_load(noise + x);
        vec change = mapped(size, held.change, entry);
        vec tied = vec_splat8(0);
        try_outcome(size, limits, changes, entry, drawn, &change, &tied);
        for (int k = 1; k < outcomes; k++)
            try_outcome(size, hold(plan->limits + k), hold(plan->further_changes + k), entry, drawn, &change, &tied);
        change = vec_and(change, vec_equal8(tied, vec_splat8(0)));
        store_some(states + x, changed(size, &held, vec_min8(load_some(states + x, n), held.last_state), change), n);
        /* Under a rule that is mostly chance, one vector in eight has a tie: too many to branch on. */
        ties[2 * tie_count] = (uint64_t)x;
        const uint64_t lanes = vec_nonzero_bytes(n < VEC_BYTES ? vec_and(tied, leading_bytes(n)) : tied);
        ties[2 * tie_count + 1] = lanes;
        tie_count += lanes != 0;
    });
    return tie_count;
}

/* Steps a row from its entries, but leaves the cells that tie as they are. For each vector that has
 * any, `ties` gets its first column and then a bit for each such cell. Returns how many vectors. */
static ptrdiff_t decide_by_chance(uint8_t *states, const uint8_t *entries, const uint8_t *noise, ptrdiff_t cols,
                                  const fl_plan *plan, uint64_t *ties)
{
    if (plan->is_tiny) return draw_all(TINY, states, entries, noise, cols, plan, ties);
    return draw_all(MANY_PIECES, states, entries, noise, cols, plan, ties);
}

/* The 16 bytes of fl_philox for each counter (row, col / 16, board, 0). Each 64 bits of a vector
 * work on one counter, and only their low halves matter until the last round. The compiler lifts
 * most of the first three rounds out of the loop, since only one word of the counter varies. */
static void fill_noise(uint8_t *noise, ptrdiff_t cols, uint32_t row, uint32_t board, const uint32_t *key)
{
    enum { PIECES = VEC_BYTES / FL_PHILOX_BYTES };
    static const uint64_t firsts[8] = {0, PIECES, 1, PIECES + 1, 2, PIECES + 2, 3, PIECES + 3};
    static const uint32_t halves[16] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0};
    const uint32_t key0 = key[0], key1 = key[1];
    vec counters = vec_load(firsts);
    for (ptrdiff_t x = 0; x < cols; x += 2 * VEC_BYTES, counters = vec_add32(counters, vec_splat32(2 * PIECES))) {
        vec words[4] = {vec_splat32(row), counters, vec_splat32(board), vec_splat8(0)};
        UNROLLED for (uint32_t round = 0; round < FL_PHILOX_ROUNDS; round++) {
            const vec first = vec_multiply(words[0], vec_splat32(FL_PHILOX_MULTIPLIER_0));
            const vec second = vec_multiply(words[2], vec_splat32(FL_PHILOX_MULTIPLIER_1));
            vec keyed1 = vec_xor(words[1], vec_splat32(key0 + round * FL_PHILOX_KEY_STEP_0));
            vec keyed3 = vec_xor(words[3], vec_splat32(key1 + round * FL_PHILOX_KEY_STEP_1));
            if (round == FL_PHILOX_ROUNDS - 1) keyed1 = vec_and(keyed1, vec_load(halves)), keyed3 = vec_and(keyed3, vec_load(halves));
            words[0] = vec_xor(vec_swap32(second), keyed1), words[1] = second;
            words[2] = vec_xor(vec_swap32(first), keyed3), words[3] = first;
        }
        /* The swaps have left word 1 in the high half of word 0, and word 3 in that of word 2. */
        vec_store(noise + x, vec_lows64(words[0], words[2]));
        vec_store(noise + x + VEC_BYTES, vec_highs64(words[0], words[2]));
    }
}
#else
#define decide_row NULL
#define decide_by_chance NULL

static void fill_noise(uint8_t *noise, ptrdiff_t cols, uint32_t row, uint32_t board, const uint32_t *key)
{
    for (ptrdiff_t x = 0; x < cols; x += FL_PHILOX_BYTES) {
        uint32_t words[4] = {row, (uint32_t)(x / FL_PHILOX_BYTES), board, 0};
        fl_philox(words, key);
        memcpy(noise + x, words, sizeof words);
    }
}
#endif
