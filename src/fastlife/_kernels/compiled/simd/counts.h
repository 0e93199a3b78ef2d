/* Making lines and adding them up, for arrays/counter.pxi, which describes the methods.
 *
 * A count takes as many bytes as the numbers in a line or, for rectangles and runs, twice as many.
 * Lines of states are always bytes. Rows of scratch have a vector to spare at each end, so their
 * loops run on to a vector's end.
 */

FL_INLINE const uint8_t *numbers_of(const fl_term *term, uint8_t *const *lines, ptrdiff_t lanes) { return lines[term->line] + term->offset * lanes; }

/* For FL_MATCHES, the state that each of some cells counts. */
FL_INLINE vec sought_by(const uint8_t *states, const fl_plan *plan)
{
#ifdef VEC_HAS_LOOKUP
    return vec_add8(vec_load(states), mapped(ANY_SIZE, hold(&plan->to_sought), vec_load(states)));
#else
    uint8_t sought[VEC_BYTES];
    UNROLLED for (int i = 0; i < VEC_BYTES; i++) sought[i] = plan->sought[states[i]];
    return vec_load(sought);
#endif
}

/* Keeps a few vectors of sums in registers while it goes through the terms. No count overflows, so
 * the numbers can be added and multiplied as if they were wider. */
FL_INLINE void add_terms_at(const fl_method method, const int has_factors, const int vectors, ptrdiff_t x, uint8_t *sums,
                            uint8_t *const *lines, ptrdiff_t lanes, const fl_plan *plan)
{
    vec totals[4], sought[4];
    UNROLLED for (int i = 0; i < vectors; i++) {
        totals[i] = vec_splat8(0);
        sought[i] = method == FL_MATCHES ? sought_by(lines[plan->down] + x + i * VEC_BYTES, plan) : totals[i];
    }
    IN_PAIRS for (const fl_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        UNROLLED for (int i = 0; i < vectors; i++) {
            const vec numbers = vec_load(numbers_of(term, lines, lanes) + x + i * VEC_BYTES);
            if (method == FL_CELLS) totals[i] = vec_add32(totals[i], has_factors ? vec_times16(numbers, (uint16_t)term->factor) : numbers);
            else if (has_factors) totals[i] = vec_add8(totals[i], vec_if_equal8(numbers, sought[i], vec_splat8((uint8_t)term->factor)));
            else totals[i] = vec_count_equal8(totals[i], numbers, sought[i]);
        }
    }
    UNROLLED for (int i = 0; i < vectors; i++) vec_store(sums + x + i * VEC_BYTES, totals[i]);
}

FL_INLINE void add_terms(const fl_method method, const int has_factors, uint8_t *sums, uint8_t *const *lines, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t size = strip->cols * plan->line_bytes, lanes = strip->lanes;
    ptrdiff_t x = 0;
    for (; x + 3 * VEC_BYTES < size; x += 4 * VEC_BYTES) add_terms_at(method, has_factors, 4, x, sums, lines, lanes, plan);
    if (x + 2 * VEC_BYTES < size) add_terms_at(method, has_factors, 3, x, sums, lines, lanes, plan);
    else if (x + VEC_BYTES < size) add_terms_at(method, has_factors, 2, x, sums, lines, lanes, plan);
    else if (x < size) add_terms_at(method, has_factors, 1, x, sums, lines, lanes, plan);
}

/* Takes a pass for each term, which serves any size of count and any weights. */
FL_OUTLINE void add_terms_plainly(uint8_t *sums, uint8_t *const *lines, const fl_strip *strip, const fl_plan *plan)
{
    const uint8_t *const own = lines[plan->down];
    for (ptrdiff_t x = 0; plan->method == FL_MATCHES && x < strip->cols; x++) strip->spare[x] = plan->sought[own[x]];
    memset(sums, 0, (size_t)(strip->cols * plan->count_bytes));
    for (const fl_term *term = plan->terms; term < plan->terms + plan->term_count; term++)
        BY_SIZE(plan->count_bytes, add_term, sums, numbers_of(term, lines, strip->lanes), (uint32_t)term->factor, own, strip->spare, strip->cols, plan);
}

/* Adds a term for each cell of the mask. */
static void add_cells(uint8_t *sums, uint8_t *const *lines, const fl_strip *strip, const fl_plan *plan)
{
    const int can_match = plan->method == FL_MATCHES && plan->count_bytes == 1;
    if (plan->method == FL_CELLS && !plan->has_factors) add_terms(FL_CELLS, 0, sums, lines, strip, plan);
    else if (plan->method == FL_CELLS && plan->count_bytes <= 2) add_terms(FL_CELLS, 1, sums, lines, strip, plan);
    else if (can_match && !plan->has_factors) add_terms(FL_MATCHES, 0, sums, lines, strip, plan);
    else if (can_match) add_terms(FL_MATCHES, 1, sums, lines, strip, plan);
    else add_terms_plainly(sums, lines, strip, plan);
}

#define BY_BOTH_SIZES(verb) do { \
    if (plan->count_bytes == 1) { verb(uint8_t, uint8_t); } \
    else if (plan->line_bytes == 1) { verb(uint8_t, uint16_t); } \
    else if (plan->count_bytes == 2) { verb(uint16_t, uint16_t); } \
    else if (plan->line_bytes == 2) { verb(uint16_t, uint32_t); } \
    else { verb(uint32_t, uint32_t); } \
} while (0)

/* The terms of a run are the totals at its end and before its start. */
FL_INLINE void add_two_runs(const int is_first, void *__restrict sums, const void *a, const void *b, const void *c, const void *d,
                            ptrdiff_t cols, const fl_plan *plan)
{
#define RUN(type, end, start) (type)(((const type *)end)[x] - ((const type *)start)[x])
#define ADD_RUNS(type, sum_type) for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) \
    ((sum_type *)sums)[x] = (sum_type)((is_first ? 0 : ((sum_type *)sums)[x]) + RUN(type, a, b) + RUN(type, c, d))
    BY_BOTH_SIZES(ADD_RUNS);
}

FL_OUTLINE void add_runs(uint8_t *sums, uint8_t *const *lines, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t cols = strip->cols, lanes = strip->lanes;
    for (const fl_term *term = plan->terms; term < plan->terms + plan->term_count; term += 4) {
        const uint8_t *const a = numbers_of(term, lines, lanes), *const b = numbers_of(term + 1, lines, lanes);
        const uint8_t *const c = numbers_of(term + 2, lines, lanes), *const d = numbers_of(term + 3, lines, lanes);
        if (term == plan->terms) add_two_runs(1, sums, a, b, c, d, cols, plan);
        else add_two_runs(0, sums, a, b, c, d, cols, plan);
    }
}

/* Looks up the weight of each state. Under a rule with two states, any state but 0 is alive. */
FL_INLINE void weigh(const int line_bytes, uint8_t *line, const uint8_t *states, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t cols = strip->cols;
    uint8_t *const bytes = line_bytes == 1 ? line : strip->spare;
    if (plan->last_state == 1 && !plan->weights[0] && plan->weights[1] == 1) {
        EACH_VECTOR(cols, vec_store(bytes + x, vec_clamp8(load_some(states + x, n))));
#ifdef VEC_HAS_LOOKUP
    } else if (plan->lines_hold_states) {
        const vec last = vec_splat8(plan->last_state);
        EACH_VECTOR(cols, vec_store(bytes + x, vec_min8(load_some(states + x, n), last)));
    } else if (plan->weight.pieces) {
        const held_map weight = hold(&plan->weight);
        const vec last = vec_splat8(plan->last_state);
        if (plan->weight.is_tiny) EACH_VECTOR(cols, vec_store(bytes + x, mapped(TINY, weight, vec_min8(load_some(states + x, n), last))));
        else EACH_VECTOR(cols, vec_store(bytes + x, mapped(ANY_SIZE, weight, load_some(states + x, n))));
#endif
    } else {
        BY_SIZE(line_bytes, weigh, line, states, cols, plan->weights);
        return;
    }
    if (line_bytes > 1) BY_SIZE(line_bytes, widen, line, bytes, cols);
}

/* Puts the wall beside a row of weights, or else its other end, going round as often as it takes. */
FL_INLINE void fill_margins(uint8_t *row, ptrdiff_t size, ptrdiff_t margin, fl_edge sides, vec wall)
{
    const int is_torus = sides == FL_WRAP;
    for (ptrdiff_t x = 0; x < margin; x += is_torus && size < VEC_BYTES ? size : VEC_BYTES) {
        const vec west = is_torus ? vec_load(row + size - x - VEC_BYTES) : wall, east = is_torus ? vec_load(row + x) : wall;
        vec_store(row - x - VEC_BYTES, west);
        vec_store(row + size + x, east);
    }
}

FL_INLINE void add_threes(uint8_t *__restrict sums, const uint8_t *weights, ptrdiff_t cols, ptrdiff_t lanes)
{
    for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) sums[x] = (uint8_t)(weights[x - lanes] + weights[x] + weights[x + lanes]);
}

/* Adds up an odd number of `terms`, which lie `step` bytes apart. No sum overflows, so they can be added as if they were wider. */
FL_INLINE void add_one_run(const int vectors, uint8_t *sums, const uint8_t *first, ptrdiff_t size, ptrdiff_t terms, ptrdiff_t step)
{
    for (ptrdiff_t x = 0; x < size; x += vectors * VEC_BYTES) {
        vec totals[2];
        UNROLLED for (int i = 0; i < vectors; i++) totals[i] = vec_load(first + x + i * VEC_BYTES);
        for (const uint8_t *at = first + x + step; at < first + x + terms * step; at += 2 * step) {
            UNROLLED for (int i = 0; i < vectors; i++)
                totals[i] = vec_add32(totals[i], vec_add32(vec_load(at + i * VEC_BYTES), vec_load(at + step + i * VEC_BYTES)));
        }
        UNROLLED for (int i = 0; i < vectors; i++) vec_store(sums + x + i * VEC_BYTES, totals[i]);
    }
}

/* Turns a row of weights, with its margins, into a line of sums across the mask or of running totals. */
FL_INLINE void add_across(const fl_method method, const int bytes, const ptrdiff_t lanes, uint8_t *line, uint8_t *weights,
                          const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t cols = strip->cols, width = 2 * plan->across + 1, span = width * lanes;
    const uint8_t *const before = weights - (plan->across + 1) * lanes * bytes; /* which is in no sum, as it cancels */
    if (method == FL_RUNS) BY_SIZE(bytes, add_up, line, before, strip->zeros, cols + span, lanes, NULL);
    else if (width == 3 && bytes == 1) add_threes(line, weights, cols, lanes);
    else if (width <= MAX_CELLS_ADDED_IN_A_ROW && cols * bytes <= VEC_BYTES) add_one_run(1, line, before + lanes * bytes, VEC_BYTES, width, lanes * bytes);
    else if (width <= MAX_CELLS_ADDED_IN_A_ROW) add_one_run(2, line, before + lanes * bytes, cols * bytes, width, lanes * bytes);
    else { /* the first sum is the start for the rest, and a margin of zeros adds nothing to it */
        const ptrdiff_t skipped = plan->sides != FL_WRAP && !plan->wall ? (plan->across + 1) * lanes : 0;
        BY_SIZE(bytes, add_up, strip->spare, before + skipped * bytes, strip->zeros, span - skipped, lanes, NULL);
        BY_SIZE(bytes, add_up, line, before + span * bytes, before, cols, lanes, strip->spare + (span - skipped - lanes) * bytes);
    }
}

#ifdef VEC_HAS_LOOKUP
/* Adds up runs of one byte or three, followed by so many `fours`. The run for column x ends at `ends[x]`.
 * Vectors shift cheaply by four bytes, so each round moves the sums along by that, and adds the next four. */
FL_INLINE void add_in_fours(const int fours, const int has_three, uint8_t *first, uint8_t *second, const uint8_t *ends, ptrdiff_t cols)
{
    vec earlier[3] = {vec_splat8(0), vec_splat8(0), vec_splat8(0)};
    for (ptrdiff_t x = -VEC_BYTES; x < cols; x += VEC_BYTES) {
        const vec one = vec_load(ends + x), three = vec_add8(vec_add8(one, vec_load(ends + x - 1)), vec_load(ends + x - 2));
        const vec four = vec_add8(three, vec_load(ends + x - 3));
        vec sums = has_three ? three : one;
        UNROLLED for (int k = 0; k < fours; k++) {
            const vec moved = vec_previous32(earlier[k], sums);
            earlier[k] = sums, sums = vec_add8(moved, four);
        }
        if (x >= 0) store_halves(first + x, second + x, sums);
    }
}

/* If the sums of a rectangle's rows fit in half a byte, two rows can be added up as one. */
FL_INLINE void make_lines_in_halves(uint8_t *first, uint8_t *second, const uint8_t *upper, const uint8_t *lower,
                                    const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t cols = strip->cols, lanes = strip->lanes, margin = plan->across * lanes, span = 2 * margin + lanes;
    const vec low = vec_load(plan->weight.steps[0]), high = vec_shl32(low, 4), last = vec_splat8(plan->last_state);
    uint8_t *const weights = strip->weights, *const before = weights - margin - lanes;
    EACH_VECTOR(cols, vec_store(weights + x, vec_add8(vec_lookup8(low, vec_min8(load_some(upper + x, n), last)),
                                                      vec_lookup8(high, vec_min8(load_some(lower + x, n), last)))));
    fill_margins(weights, cols, margin, plan->sides, vec_splat32(plan->wall * 0x11));
    if (plan->across == 1) {
        for (ptrdiff_t x = 0; x < cols; x += VEC_BYTES)
            store_halves(first + x, second + x, vec_add8(vec_add8(vec_load(weights + x - lanes), vec_load(weights + x)), vec_load(weights + x + lanes)));
        return;
    }
    if (lanes == 1) switch (plan->across) {
        case 2: add_in_fours(1, 0, first, second, weights + margin, cols); return;
        case 3: add_in_fours(1, 1, first, second, weights + margin, cols); return;
        case 4: add_in_fours(2, 0, first, second, weights + margin, cols); return;
        case 5: add_in_fours(2, 1, first, second, weights + margin, cols); return;
        case 6: add_in_fours(3, 0, first, second, weights + margin, cols); return;
        case 7: add_in_fours(3, 1, first, second, weights + margin, cols); return;
    }
    add_up_vectors(1, strip->spare, NULL, before, strip->zeros, span, lanes, NULL);
    add_up_vectors(1, first, second, before + span, before, cols, lanes, strip->spare + span - lanes);
}
#endif

/* Both rows are weighed first, since a load from across two recent stores must wait. */
FL_INLINE void make_lines_by(const fl_method method, const int bytes, const ptrdiff_t lanes, uint8_t *const *lines,
                             const uint8_t *const *states, int count, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t margin = plan->across + (method == FL_RECTANGLE); /* whose first sum starts a column early */
    for (int i = 0; i < count; i++) {
        uint8_t *const weights = method >= FL_CELLS ? lines[i] : strip->weights + i * strip->pitch;
        weigh(bytes, weights, states[i], strip, plan);
        if (method == FL_RECTANGLE && bytes * lanes * plan->across == 1 && plan->sides == FL_WRAP)
            weights[-1] = weights[strip->cols - 1], weights[strip->cols] = weights[0]; /* unlike vectors, these loads do not wait */
        else
            fill_margins(weights, strip->cols * bytes, margin * lanes * bytes, plan->sides, vec_splat32(plan->wall));
    }
    for (int i = 0; method < FL_CELLS && i < count; i++) add_across(method, bytes, lanes, lines[i], strip->weights + i * strip->pitch, strip, plan);
}

/* Makes one line or two. The commonest kind has a copy of the loops to itself, which starts a short row sooner. */
static void make_lines(uint8_t *const *lines, const uint8_t *const *states, int count, const fl_strip *strip, const fl_plan *plan)
{
    const int is_rectangle_of_bytes = plan->method == FL_RECTANGLE && plan->line_bytes == 1;
#ifdef VEC_HAS_LOOKUP
    if (is_rectangle_of_bytes && count == 2 && plan->across && plan->line_limit < 16 && plan->weight.is_tiny) {
        make_lines_in_halves(lines[0], lines[1], states[0], states[1], strip, plan);
        return;
    }
#endif
    if (is_rectangle_of_bytes && strip->lanes == 1) make_lines_by(FL_RECTANGLE, 1, 1, lines, states, count, strip, plan);
    else make_lines_by(plan->method, plan->line_bytes, strip->lanes, lines, states, count, strip, plan);
}

FL_INLINE void slide_down(uint8_t *__restrict counts, const void *entering, const void *leaving, ptrdiff_t cols, const fl_plan *plan)
{
#define SLIDE_DOWN(type, sum_type) for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) \
    ((sum_type *)counts)[x] += (sum_type)(((const type *)entering)[x] - ((const type *)leaving)[x])
    if (plan->count_bytes == 2 && plan->line_bytes == 1 && plan->line_limit <= INT8_MAX) { /* the difference is then widened, not both */
        for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++)
            ((uint16_t *)counts)[x] += (uint16_t)(int8_t)(((const uint8_t *)entering)[x] - ((const uint8_t *)leaving)[x]);
    } else {
        BY_BOTH_SIZES(SLIDE_DOWN);
    }
}

/* Returns the counts of a strip's row. The rows must be taken in order, and each once. */
FL_INLINE uint8_t *count_row(const fl_strip *strip, const fl_plan *plan, ptrdiff_t y)
{
    if (plan->method == FL_TABLE) return strip->counts + y * strip->pitch;
    uint8_t *const *const lines = strip->lines + y;
    if (plan->method == FL_RECTANGLE && !plan->down && plan->line_bytes == plan->count_bytes) return lines[0];
    if (plan->method == FL_RECTANGLE) slide_down(strip->counts, lines[2 * plan->down], lines[-1], strip->cols, plan);
    else if (plan->method == FL_RUNS) add_runs(strip->counts, lines, strip, plan);
    else add_cells(strip->counts, lines, strip, plan);
    return strip->counts;
}
