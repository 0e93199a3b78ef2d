/* Making lines and adding them up, for arrays/counter.pxi, which describes the methods.
 *
 * The numbers in a line take 1, 2 or 4 bytes, and the counts take as many or twice as many. Running
 * totals wrap round. The difference of two is still right, because the true sum fits.
 *
 * Rows of scratch have a vector to spare at each end, so their loops run on to a vector's end.
 */

/* How much of a map a loop must allow for. A tiny one starts at 0, and is given no value over 15. */
typedef enum { TINY, ONE_PIECE, TWO_PIECES, ANY_SIZE } map_size;

#ifdef VEC_HAS_LOOKUP
/* A map's first two pieces, which a loop can keep in registers. Most maps have no others. */
typedef struct { vec starts[2], steps[2]; int pieces; const fl_map *map; } held_map;

FL_INLINE held_map hold(const fl_map *map)
{
    const held_map held = {{vec_load(map->starts[0]), vec_load(map->starts[1])},
                           {vec_load(map->steps[0]), vec_load(map->steps[1])}, map->pieces, map};
    return held;
}

FL_INLINE vec piece_of(vec start, vec steps, vec v)
{
    return vec_lookup8(steps, vec_min8(vec_excess8(v, start), vec_splat8(15)));
}

FL_INLINE vec mapped(const map_size size, held_map held, vec v)
{
    if (size == TINY) return vec_lookup8(held.steps[0], v);
    vec sum = piece_of(held.starts[0], held.steps[0], v);
    if (size == TWO_PIECES) return vec_add8(sum, piece_of(held.starts[1], held.steps[1], v));
    for (int k = 1; size == ANY_SIZE && k < held.pieces; k++)
        sum = vec_add8(sum, piece_of(vec_load(held.map->starts[k]), vec_load(held.map->steps[k]), v));
    return sum;
}

FL_INLINE vec add_numbers(const int bytes, vec a, vec b) { return bytes == 1 ? vec_add8(a, b) : bytes == 2 ? vec_add16(a, b) : vec_add32(a, b); }
FL_INLINE vec subtract_numbers(const int bytes, vec a, vec b) { return bytes == 1 ? vec_sub8(a, b) : bytes == 2 ? vec_sub16(a, b) : vec_sub32(a, b); }

/* Doubling gives the running totals within each 16 bytes. `earlier` adds all the pieces before it.
 * If there are `high_totals`, they take the high half of each byte. */
FL_INLINE void add_up_vectors(const int bytes, uint8_t *totals, uint8_t *high_totals, const uint8_t *plus, const uint8_t *minus,
                              ptrdiff_t count, uint32_t start)
{
    const vec last_number = vec_splat32(bytes == 1 ? 0x0F0F0F0F : bytes == 2 ? 0x0F0E0F0E : 0x0F0E0D0C);
    vec earlier = vec_lookup8(vec_splat32(start << (32 - 8 * bytes)), last_number), previous_ends = vec_splat8(0);
    for (ptrdiff_t x = 0; x < count * bytes; x += VEC_BYTES) {
        vec sums = subtract_numbers(bytes, vec_load(plus + x), vec_load(minus + x));
        if (bytes == 1) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 1));
        if (bytes <= 2) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 2));
        sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 4));
        sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 8));
        const vec ends = vec_lookup8(sums, last_number);
        vec passed = previous_ends;
#if VEC_BYTES > 16
        UNROLLED for (int k = 1; k < VEC_BYTES / 16; k++) passed = add_numbers(bytes, passed, vec_previous_pieces(previous_ends, ends, k));
#endif
        earlier = add_numbers(bytes, earlier, passed), previous_ends = ends;
        sums = add_numbers(bytes, sums, earlier);
        vec_store(totals + x, high_totals ? vec_and(sums, vec_splat8(15)) : sums);
        if (high_totals) vec_store(high_totals + x, vec_and(vec_shr32(sums, 4), vec_splat8(15)));
    }
}

static void make_line_of_threes(uint8_t *line, const uint8_t *states, ptrdiff_t cols, const fl_plan *plan);

/* Running totals of vectors cost as much as adding up this many cells one by one. */
enum { MAX_CELLS_ADDED_IN_A_ROW = 5 };
#define ADD_UP(type) add_up_vectors(sizeof(type), (uint8_t *)totals, NULL, plus, minus, count, total)
#else
enum { MAX_CELLS_ADDED_IN_A_ROW = 33 };
#define ADD_UP(type) UNROLLED for (ptrdiff_t x = 0; x < count; x++) \
    totals[x] = total += (type)(((const type *)plus)[x] - ((const type *)minus)[x])
#endif

/* The plain loops below, which compilers vectorise, are short only if they need no remainder. */
FL_INLINE ptrdiff_t in_whole_vectors(ptrdiff_t cols) { return (cols + VEC_BYTES - 1) & -(ptrdiff_t)VEC_BYTES; }

#define LOOPS_FOR(type) \
    FL_INLINE void weigh_##type(type *line, const uint8_t *states, ptrdiff_t cols, const uint32_t *weights) \
    { \
        for (ptrdiff_t x = 0; x < cols; x++) line[x] = (type)weights[states[x]]; \
    } \
    FL_INLINE void widen_##type(type *__restrict line, const uint8_t *bytes, ptrdiff_t cols) \
    { \
        for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) line[x] = bytes[x]; \
    } \
    /* Each total is the last, plus one number and minus another. They start from `width` of the latter. */ \
    FL_INLINE void add_up_##type(type *totals, const uint8_t *plus, const uint8_t *minus, ptrdiff_t count, ptrdiff_t width) \
    { \
        type total = 0; \
        for (ptrdiff_t x = 0; x < width; x++) total += ((const type *)minus)[x]; \
        ADD_UP(type); \
    } \
    FL_INLINE void write_counts_##type(type *__restrict out, const void *counts, const uint8_t *states, ptrdiff_t cols, uint8_t centre) \
    { \
        for (ptrdiff_t x = 0; x < cols; x++) out[x] = (type)(((const type *)counts)[x] - (states[x] < centre ? states[x] : centre)); \
    }

LOOPS_FOR(uint8_t) LOOPS_FOR(uint16_t) LOOPS_FOR(uint32_t)

#define BY_SIZE(bytes, verb, first, ...) do { \
    if (bytes == 1) verb##_uint8_t((void *)(first), __VA_ARGS__); \
    else if (bytes == 2) verb##_uint16_t((void *)(first), __VA_ARGS__); \
    else verb##_uint32_t((void *)(first), __VA_ARGS__); \
} while (0)

/* Adds four terms to the sums, or to the first term. A rectangle has two: a line enters and one leaves. */
#define ADD_FOUR(type, sum_type) do { \
    const type *const first = (const type *)terms[0], *const a = (const type *)terms[1], *const b = (const type *)terms[2]; \
    const type *const c = (const type *)terms[3], *const d = (const type *)terms[4]; \
    for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) \
        ((sum_type *)sums)[x] = (sum_type)((is_first ? first[x] : ((sum_type *)sums)[x]) + ( \
            method == FL_RECTANGLE ? (sum_type)a[x] - b[x] : \
            method == FL_RUNS ? (sum_type)(type)(a[x] - b[x]) + (type)(c[x] - d[x]) : (sum_type)a[x] + b[x] + c[x] + d[x])); \
} while (0)

FL_INLINE void add_four(const fl_method method, const int is_first, void *__restrict sums, const uint8_t *const *terms,
                        ptrdiff_t cols, int bytes, int sum_bytes)
{
    if (sum_bytes == 1) ADD_FOUR(uint8_t, uint8_t);
    else if (bytes == 1) ADD_FOUR(uint8_t, uint16_t);
    else if (sum_bytes == 2) ADD_FOUR(uint16_t, uint16_t);
    else if (bytes == 2) ADD_FOUR(uint16_t, uint32_t);
    else ADD_FOUR(uint32_t, uint32_t);
}

FL_INLINE void add_terms(const fl_method method, uint8_t *sums, int sum_bytes, uint8_t *const *lines, const fl_strip *strip, const fl_plan *plan)
{
    const uint8_t *terms[5];
    const ptrdiff_t first = method == FL_RUNS ? -1 : 0; /* the terms of runs must stay in pairs */
    ptrdiff_t k = first;
    do {
        UNROLLED for (ptrdiff_t i = 0; i < 5; i++)
            terms[i] = (size_t)(k + i) < (size_t)plan->term_count ? lines[plan->terms[k + i].line] + plan->terms[k + i].offset : strip->zeros;
        if (k == first) add_four(method, 1, sums, terms, strip->cols, plan->line_bytes, sum_bytes);
        else add_four(method, 0, sums, terms, strip->cols, plan->line_bytes, sum_bytes);
    } while ((k += 4) + 1 < plan->term_count);
}

/* Looks up the weight of each state. Under a rule with two states, any state but 0 is alive. */
FL_INLINE void weigh(uint8_t *line, const uint8_t *states, const fl_strip *strip, const fl_plan *plan)
{
    const ptrdiff_t cols = strip->cols;
    uint8_t *const bytes = plan->line_bytes == 1 ? line : strip->spare;
    if (plan->last_state == 1 && !plan->weights[0] && plan->weights[1] == 1) {
        EACH_VECTOR(cols, vec_store(bytes + x, vec_clamp8(load_some(states + x, n))));
#ifdef VEC_HAS_LOOKUP
    } else if (plan->weight.pieces) {
        const held_map weight = hold(&plan->weight);
        const vec last = vec_splat8(plan->last_state);
        if (plan->weight.is_tiny) EACH_VECTOR(cols, vec_store(bytes + x, mapped(TINY, weight, vec_min8(load_some(states + x, n), last))));
        else EACH_VECTOR(cols, vec_store(bytes + x, mapped(ANY_SIZE, weight, load_some(states + x, n))));
#endif
    } else {
        BY_SIZE(plan->line_bytes, weigh, line, states, cols, plan->weights);
        return;
    }
    if (bytes != line) BY_SIZE(plan->line_bytes, widen, line, bytes, cols);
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

FL_INLINE void add_threes(uint8_t *__restrict sums, const uint8_t *weights, ptrdiff_t cols)
{
    for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) sums[x] = (uint8_t)(weights[x - 1] + weights[x] + weights[x + 1]);
}

FL_OUTLINE void make_any_line(uint8_t *line, const uint8_t *states, const fl_strip *strip, const fl_plan *plan)
{
    const int bytes = plan->line_bytes;
    const ptrdiff_t cols = strip->cols, across = plan->across, width = 2 * across + 1;
    uint8_t *const weights = plan->method >= FL_CELLS ? line : strip->weights;
    const uint8_t *const before = weights - (across + 1) * bytes; /* which is in no sum, as it cancels */
    weigh(weights, states, strip, plan);
    fill_margins(weights, cols * bytes, across * bytes, plan->sides, vec_splat32(plan->wall));
    if (plan->method >= FL_CELLS) return;
    if (plan->method == FL_RUNS) BY_SIZE(bytes, add_up, line, before, strip->zeros, cols + width, 0);
    else if (width == 3 && bytes == 1) add_threes(line, weights, cols);
    else if (width <= MAX_CELLS_ADDED_IN_A_ROW) add_terms(FL_CELLS, line, bytes, &weights, strip, plan);
    else BY_SIZE(bytes, add_up, line, before + width * bytes, before, cols, width);
}

static void make_line(uint8_t *line, const uint8_t *states, const fl_strip *strip, const fl_plan *plan)
{
#ifdef VEC_HAS_LOOKUP
    if (plan->method == FL_RECTANGLE && plan->across == 1 && plan->line_bytes == 1 && plan->weight.is_tiny) {
        make_line_of_threes(line, states, strip->cols, plan);
        return;
    }
#endif
    make_any_line(line, states, strip, plan);
}

/* Makes the lines of two rows. If their sums fit in half a byte each, they share the running totals. */
static void make_two_lines(uint8_t *const *lines, const uint8_t *const *states, const fl_strip *strip, const fl_plan *plan)
{
#ifdef VEC_HAS_LOOKUP
    const ptrdiff_t cols = strip->cols, across = plan->across, width = 2 * across + 1;
    if (plan->method == FL_RECTANGLE && plan->line_limit < 16 && plan->line_bytes == 1 && plan->weight.is_tiny && width > 3) {
        const vec low = vec_load(plan->weight.steps[0]), high = vec_shl32(low, 4), last = vec_splat8(plan->last_state);
        const uint8_t *const upper = states[0], *const lower = states[1];
        uint8_t *const weights = strip->weights, *const before = weights - across - 1, total = 0;
        EACH_VECTOR(cols, vec_store(weights + x, vec_add8(vec_lookup8(low, vec_min8(load_some(upper + x, n), last)),
                                                          vec_lookup8(high, vec_min8(load_some(lower + x, n), last)))));
        fill_margins(weights, cols, across, plan->sides, vec_splat32(plan->wall * 0x11));
        for (ptrdiff_t x = 0; x < width; x++) total += before[x];
        add_up_vectors(1, lines[0], lines[1], before + width, before, cols, total);
        return;
    }
#endif
    for (int i = 0; i < 2; i++) make_line(lines[i], states[i], strip, plan);
}

/* A difference that fits a signed byte need be widened only once. */
FL_INLINE void slide_by_differences(uint16_t *__restrict counts, const uint8_t *entering, const uint8_t *leaving, ptrdiff_t cols)
{
    for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) counts[x] = (uint16_t)(counts[x] + (int8_t)(entering[x] - leaving[x]));
}

static void slide_down(const uint8_t *entering, const uint8_t *leaving, const fl_strip *strip, const fl_plan *plan)
{
    const uint8_t *const terms[5] = {NULL, entering, leaving};
    if (plan->count_bytes == 2 && plan->line_limit <= INT8_MAX) slide_by_differences((uint16_t *)strip->counts, entering, leaving, strip->cols);
    else add_four(FL_RECTANGLE, 0, strip->counts, terms, strip->cols, plan->line_bytes, plan->count_bytes);
}

/* Returns the counts of a strip's row. The rows must be taken in order, and each once. */
static uint8_t *count_row(const fl_strip *strip, const fl_plan *plan, ptrdiff_t y)
{
    if (strip->has_counts) return strip->counts + y * strip->pitch;
    uint8_t *const *const lines = strip->lines + y;
    if (plan->method == FL_RECTANGLE && !plan->down && plan->line_bytes == plan->count_bytes) return lines[0];
    if (plan->method == FL_RECTANGLE) slide_down(lines[2 * plan->down], lines[-1], strip, plan);
    else if (plan->method == FL_RUNS) add_terms(FL_RUNS, strip->counts, plan->count_bytes, lines, strip, plan);
    else add_terms(FL_CELLS, strip->counts, plan->count_bytes, lines, strip, plan);
    return strip->counts;
}

/* Adds to each number of a chain those before and after it along one axis. */
FL_INLINE void add_along(const int is_torus, fl_axis axis, vec wall, uint8_t *sums, const uint8_t *numbers, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x += VEC_BYTES) {
        const uint8_t *const before = numbers + x - axis.step, *const after = numbers + x + axis.step;
        const vec first = choose(vec_load(axis.is_first + x), is_torus ? vec_load(before + axis.length) : wall, vec_load(before));
        const vec last = choose(vec_load(axis.is_last + x), is_torus ? vec_load(after - axis.length) : wall, vec_load(after));
        vec_store(sums + x, vec_add8(vec_add8(first, last), vec_load(numbers + x)));
    }
}

/* Counts the 3x3 squares of a chain (arrays/chains.pxi), across and then down. */
static void count_chain(const fl_strip *strip, const fl_axis *axes, const fl_plan *plan)
{
    uint8_t *const rows[2] = {strip->counts, strip->spare};
    weigh(strip->counts, strip->states, strip, plan);
    for (int i = 0; i < 2; i++) {
        const vec wall = vec_splat8((uint8_t)(plan->weights[axes[i].edge & 1] * (i ? 3 : 1)));
        if (axes[i].edge == FL_WRAP) add_along(1, axes[i], wall, rows[!i], rows[i], strip->cols);
        else add_along(0, axes[i], wall, rows[!i], rows[i], strip->cols);
    }
}

/* Sets the gaps of a shelf (arrays/shelves.pxi) to what lies beyond its boards. `gaps` has two rows,
 * with 0xFF in the cells just before each board, and then in those just after. */
static void fill_gaps(uint8_t *cells, ptrdiff_t pitch, ptrdiff_t rows, ptrdiff_t width, const uint8_t *gaps,
                      ptrdiff_t board_cols, fl_edge edge)
{
    const vec wall = vec_splat8((uint8_t)edge);
    for (ptrdiff_t x = 0; x < width; x += VEC_BYTES) {
        const vec before = vec_load(gaps + x), after = vec_load(gaps + pitch + x), either = vec_or(before, after);
        for (uint8_t *at = cells + x; at < cells + rows * pitch; at += pitch) {
            const vec beyond = edge == FL_WRAP ? choose(before, vec_load(at + board_cols), vec_load(at - board_cols)) : wall;
            vec_store(at, choose(either, beyond, vec_load(at)));
        }
    }
}

/* Each byte of a vector keeps a count, which is emptied just before it could overflow. */
static int64_t count_nonzero(const uint8_t *bytes, ptrdiff_t count)
{
    int64_t total = 0;
    for (ptrdiff_t done = 0, most = 255 * VEC_BYTES; done < count; done += most) {
        uint8_t counts[VEC_BYTES];
        uint16_t part = 0;
        vec sums = vec_splat8(0);
        EACH_VECTOR(count - done < most ? count - done : most, sums = vec_add8(sums, vec_clamp8(load_some(bytes + done + x, n))));
        vec_store(counts, sums);
        for (int i = 0; i < VEC_BYTES; i++) part += counts[i];
        total += part;
    }
    return total;
}

/* This goes backwards. Steps go forwards, so each starts on the part that the other left in the cache. */
static uint8_t greatest(const uint8_t *bytes, ptrdiff_t count)
{
    uint8_t most = 0;
#ifdef VEC_HAS_LOOKUP
    if (count >= 4 * VEC_BYTES) {
        uint8_t lanes[VEC_BYTES];
        const uint8_t *at = bytes + count - (uintptr_t)(bytes + count) % VEC_BYTES;
        vec so_far = vec_load(bytes + count - VEC_BYTES);
        for (; at - bytes >= 4 * VEC_BYTES; at -= 4 * VEC_BYTES)
            so_far = vec_max8(so_far, vec_max8(vec_max8(vec_load(at - VEC_BYTES), vec_load(at - 2 * VEC_BYTES)),
                                               vec_max8(vec_load(at - 3 * VEC_BYTES), vec_load(at - 4 * VEC_BYTES))));
        for (int i = 0; i < 4; i++) so_far = vec_max8(so_far, vec_load(bytes + i * VEC_BYTES));
        vec_store(lanes, so_far);
        for (int i = 0; i < VEC_BYTES; i++) most = lanes[i] > most ? lanes[i] : most;
        return most;
    }
#endif
    for (ptrdiff_t x = 0; x < count; x++) most = bytes[x] > most ? bytes[x] : most;
    return most;
}
