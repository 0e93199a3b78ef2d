/* The kernels that count neighbours, for arrays/counter.pxi. Masks within 3x3 have near.h.
 *
 * A count takes 1, 2 or 4 bytes, whichever holds the largest. Sums wrap round at that size. The
 * difference of two running totals is still right, because the true count fits.
 *
 * Rows of scratch have a vector to spare after them, so their loops run on to a vector's end.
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

FL_INLINE vec add_counts(const int bytes, vec a, vec b) { return bytes == 1 ? vec_add8(a, b) : bytes == 2 ? vec_add16(a, b) : vec_add32(a, b); }

/* Four loads give sums of four. Doubling that gives sums of a whole vector's worth, and each total
 * is such a sum plus the total from one vector before. */
FL_INLINE void add_up_vectors(const int bytes, uint8_t *totals, const uint8_t *sums, ptrdiff_t count)
{
    vec earlier[4] = {vec_splat8(0), vec_splat8(0), vec_splat8(0), vec_splat8(0)}, total = vec_splat8(0);
    for (ptrdiff_t x = 0; x < count * bytes; x += VEC_BYTES) {
        vec sum = add_counts(bytes, add_counts(bytes, vec_load(sums + x), vec_load(sums + x - bytes)),
                             add_counts(bytes, vec_load(sums + x - 2 * bytes), vec_load(sums + x - 3 * bytes)));
        UNROLLED for (int i = 0; i < 4; i++) {
            const int span = (4 * bytes) << i;
            if (span < VEC_BYTES) {
                const vec before = vec_before(earlier[i], sum, span);
                earlier[i] = sum, sum = add_counts(bytes, sum, before);
            }
        }
        vec_store(totals + x, total = add_counts(bytes, total, sum));
    }
}

/* Compilers make a poor job of narrowing 16 bits, which is the size that most wide rules need. */
FL_INLINE void pass_starts_by_vectors(uint8_t *intervals, fl_counts counts, ptrdiff_t cols, const uint32_t *starts, const int is_first)
{
    vec below[3];
    UNROLLED for (int k = 0; k < 3; k++) below[k] = vec_splat32(((starts[k] - 1) & 0xFFFF) * 0x10001);
    for (ptrdiff_t x = 0; x < cols; x += VEC_BYTES) {
        const vec left = vec_sub16(vec_load(counts.after + 2 * x), vec_load(counts.before + 2 * x));
        const vec right = vec_sub16(vec_load(counts.after + 2 * x + VEC_BYTES), vec_load(counts.before + 2 * x + VEC_BYTES));
        vec passed = is_first ? vec_splat8(0) : vec_load(intervals + x);
        UNROLLED for (int k = 0; k < 3; k++)
            passed = vec_add8(passed, vec_clamp8(vec_squeeze(vec_excess16(left, below[k]), vec_excess16(right, below[k]))));
        vec_store(intervals + x, passed);
    }
}
#endif

/* Plain loops for each size of count, most of which compilers vectorise for this file's target. */
#define COUNTS_OF(type) \
    FL_INLINE void weigh_##type(type *line, const uint8_t *states, ptrdiff_t cols, const uint32_t *weights) \
    { \
        for (ptrdiff_t x = 0; x < cols; x++) line[x] = (type)weights[states[x]]; \
    } \
    FL_INLINE void slide_##type(type *__restrict sums, const uint8_t *entering, const uint8_t *leaving, \
                                ptrdiff_t cols, int weight_bytes) \
    { \
        const type *wide_entering = (const type *)entering, *wide_leaving = (const type *)leaving; \
        if (weight_bytes == 1) for (ptrdiff_t x = 0; x < cols; x++) sums[x] += (type)(entering[x] - leaving[x]); \
        else for (ptrdiff_t x = 0; x < cols; x++) sums[x] += (type)(wide_entering[x] - wide_leaving[x]); \
    } \
    FL_INLINE void add_up_##type(type *totals, const uint8_t *sums, ptrdiff_t count) \
    { \
        type total = 0; \
        UNROLLED for (ptrdiff_t x = 0; x < count; x++) totals[x] = total += ((const type *)sums)[x]; \
    } \
    FL_INLINE void add_threes_##type(type *__restrict counts, const uint8_t *sums, ptrdiff_t cols) \
    { \
        const type *middle = (const type *)sums; \
        for (ptrdiff_t x = 0; x < cols; x++) counts[x] = (type)(middle[x - 1] + middle[x] + middle[x + 1]); \
    } \
    FL_INLINE void add_runs_##type(type *__restrict counts, const fl_counts *runs, ptrdiff_t cols) \
    { \
        const type *a = (const type *)runs[0].after, *b = (const type *)runs[0].before; \
        const type *c = (const type *)runs[1].after, *d = (const type *)runs[1].before; \
        for (ptrdiff_t x = 0; x < cols; x++) counts[x] += (type)(a[x] - b[x] + c[x] - d[x]); \
    } \
    FL_INLINE void write_counts_##type(type *__restrict out, fl_counts counts, const uint8_t *centres, ptrdiff_t cols) \
    { \
        const type *after = (const type *)counts.after, *before = (const type *)counts.before; \
        if (centres) for (ptrdiff_t x = 0; x < cols; x++) out[x] = (type)(after[x] - before[x] - (centres[x] != 0)); \
        else for (ptrdiff_t x = 0; x < cols; x++) out[x] = (type)(after[x] - before[x]); \
    } \
    FL_INLINE void pass_starts_##type(uint8_t *__restrict intervals, fl_counts counts, ptrdiff_t cols, const uint32_t *starts, const int is_first) \
    { \
        const type *after = (const type *)counts.after, *before = (const type *)counts.before; \
        const type a = (type)(starts[0] - 1), b = (type)(starts[1] - 1), c = (type)(starts[2] - 1); \
        for (ptrdiff_t x = 0; x < cols; x++) { \
            const type count = (type)(after[x] - before[x]); \
            intervals[x] = (uint8_t)((is_first ? 0 : intervals[x]) + (count > a) + (count > b) + (count > c)); \
        } \
    }

COUNTS_OF(uint8_t) COUNTS_OF(uint16_t) COUNTS_OF(uint32_t)

#define BY_COUNT_BYTES(bytes, verb, first, ...) do { \
    if (bytes == 1) verb##_uint8_t((void *)(first), __VA_ARGS__); \
    else if (bytes == 2) verb##_uint16_t((void *)(first), __VA_ARGS__); \
    else verb##_uint32_t((void *)(first), __VA_ARGS__); \
} while (0)

/* The plain loops are short only if they need no remainder. */
FL_INLINE ptrdiff_t in_whole_vectors(ptrdiff_t cols) { return (cols + VEC_BYTES - 1) & -(ptrdiff_t)VEC_BYTES; }

FL_INLINE int counts_live_cells(const fl_plan *plan) { return plan->last_state == 1 && !plan->weights[0] && plan->weights[1] == 1; }

/* Weights beyond the end of a row are 0, so that adding them leaves the margins of sums alone. */
FL_INLINE vec within_row(vec weights, ptrdiff_t n) { return n < VEC_BYTES ? vec_and(weights, leading_bytes(n)) : weights; }

/* Looks up the weight of each state. Under a rule with two states, any state but 0 is alive. */
static void weigh(uint8_t *line, const uint8_t *states, ptrdiff_t cols, const fl_plan *plan)
{
    if (counts_live_cells(plan)) {
        EACH_VECTOR(cols, vec_store(line + x, vec_clamp8(load_some(states + x, n))));
        return;
    }
#ifdef VEC_HAS_LOOKUP
    if (plan->weight_bytes == 1) {
        const held_map weight = hold(&plan->weight);
        const vec last = vec_splat8(plan->last_state);
        if (plan->last_state < 16) EACH_VECTOR(cols, vec_store(line + x, within_row(mapped(TINY, weight, vec_min8(load_some(states + x, n), last)), n)));
        else EACH_VECTOR(cols, vec_store(line + x, within_row(mapped(ANY_SIZE, weight, load_some(states + x, n)), n)));
        return;
    }
#endif
    BY_COUNT_BYTES(plan->weight_bytes, weigh, line, states, cols, plan->weights);
    memset(line + cols * plan->weight_bytes, 0, (size_t)((in_whole_vectors(cols) - cols) * plan->weight_bytes));
}

/* Moves the sums of the columns down a row. Unless `states` is NULL, they are weighed into `entering`. */
static void slide_columns(uint8_t *sums, uint8_t *entering, const uint8_t *leaving, const uint8_t *states, ptrdiff_t cols,
                          const fl_plan *plan)
{
#ifdef VEC_HAS_LOOKUP
    if (states && plan->count_bytes == 1 && plan->last_state < 16) {
        const vec steps = vec_load(plan->weight.steps[0]), last = vec_splat8(plan->last_state);
        EACH_VECTOR(cols, {
            const vec weights = within_row(vec_lookup8(steps, vec_min8(load_some(states + x, n), last)), n);
            vec_store(sums + x, vec_add8(vec_load(sums + x), vec_sub8(weights, vec_load(leaving + x))));
            vec_store(entering + x, weights);
        });
        return;
    }
#endif
    if (states) weigh(entering, states, cols, plan);
    BY_COUNT_BYTES(plan->count_bytes, slide, sums, entering, leaving, in_whole_vectors(cols), plan->weight_bytes);
}

/* Running totals: totals[x] is sums[0] + ... + sums[x]. */
static void add_up(uint8_t *totals, const uint8_t *sums, ptrdiff_t count, int count_bytes)
{
#ifdef VEC_HAS_LOOKUP
    if (count_bytes == 1) add_up_vectors(1, totals, sums, count);
    else if (count_bytes == 2) add_up_vectors(2, totals, sums, count);
    else add_up_vectors(4, totals, sums, count);
#else
    BY_COUNT_BYTES(count_bytes, add_up, totals, sums, count);
#endif
}

static void add_threes(uint8_t *counts, const uint8_t *sums, ptrdiff_t cols, int count_bytes)
{
    BY_COUNT_BYTES(count_bytes, add_threes, counts, sums, in_whole_vectors(cols));
}

static void add_runs(uint8_t *counts, const fl_counts *two_runs, ptrdiff_t cols, int count_bytes)
{
    BY_COUNT_BYTES(count_bytes, add_runs, counts, two_runs, in_whole_vectors(cols));
}

/* Turns wide counts into bytes: how many of `starts` each has reached. Those come in threes, and
 * one of 0 is never reached. */
static void find_intervals(uint8_t *intervals, fl_counts counts, ptrdiff_t cols, int count_bytes, const uint32_t *starts,
                           ptrdiff_t start_count)
{
    cols = in_whole_vectors(cols);
#ifdef VEC_HAS_LOOKUP
    if (count_bytes == 2) {
        pass_starts_by_vectors(intervals, counts, cols, starts, 1);
        for (ptrdiff_t i = 3; i < start_count; i += 3) pass_starts_by_vectors(intervals, counts, cols, starts + i, 0);
        return;
    }
#endif
    BY_COUNT_BYTES(count_bytes, pass_starts, intervals, counts, cols, starts, 1);
    for (ptrdiff_t i = 3; i < start_count; i += 3) BY_COUNT_BYTES(count_bytes, pass_starts, intervals, counts, cols, starts + i, 0);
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

static uint8_t greatest(const uint8_t *bytes, ptrdiff_t count)
{
    uint8_t most = 0;
    for (ptrdiff_t x = 0; x < count; x++) most = bytes[x] > most ? bytes[x] : most;
    return most;
}
