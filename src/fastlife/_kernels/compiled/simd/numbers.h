/* Arithmetic on rows of numbers, from which counts.h, fates.h and passes.h are built.
 *
 * A number takes 1, 2 or 4 bytes, and BY_SIZE picks the loop for it. Bytes can also go through an
 * `fl_map`. Running totals wrap round. The difference of two is still right, if the true sum fits.
 */

/* How much of a map a loop must allow for. FROM_ZERO is one piece that starts at 0. So is a tiny
 * map, which is also given no value over 15. */
typedef enum { TINY, FROM_ZERO, ONE_PIECE, TWO_PIECES, ANY_SIZE } map_size;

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
    if (size == FROM_ZERO) return vec_lookup8(held.steps[0], vec_min8(v, vec_splat8(15)));
    vec sum = piece_of(held.starts[0], held.steps[0], v);
    if (size == TWO_PIECES) return vec_add8(sum, piece_of(held.starts[1], held.steps[1], v));
    for (int k = 1; size == ANY_SIZE && k < held.pieces; k++)
        sum = vec_add8(sum, piece_of(vec_load(held.map->starts[k]), vec_load(held.map->steps[k]), v));
    return sum;
}

FL_INLINE vec add_numbers(const int bytes, vec a, vec b) { return bytes == 1 ? vec_add8(a, b) : bytes == 2 ? vec_add16(a, b) : vec_add32(a, b); }
FL_INLINE vec subtract_numbers(const int bytes, vec a, vec b) { return bytes == 1 ? vec_sub8(a, b) : bytes == 2 ? vec_sub16(a, b) : vec_sub32(a, b); }

FL_INLINE void store_halves(uint8_t *low, uint8_t *high, vec v)
{
    vec_store(low, vec_and(v, vec_splat8(15)));
    vec_store(high, vec_and(vec_shr32(v, 4), vec_splat8(15)));
}

/* If there are `high_totals`, they take the high half of each byte. */
FL_INLINE void store_totals(uint8_t *totals, uint8_t *high_totals, ptrdiff_t x, vec sums)
{
    if (high_totals) store_halves(totals + x, high_totals + x, sums);
    else vec_store(totals + x, sums);
}

/* Doubling gives the running totals within each 16 bytes. `earlier` adds all the pieces before it.
 * A `column` is the bytes of one number from each lane, and divides 16. */
FL_INLINE void add_up_pieces(const int bytes, const ptrdiff_t column, uint8_t *totals, uint8_t *high_totals, const uint8_t *plus,
                             const uint8_t *minus, ptrdiff_t size, const uint8_t *last_totals)
{
    static const uint8_t places[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const void *const each[4] = {places, places, places, places}, *const starts[4] = {last_totals, last_totals, last_totals, last_totals};
    const vec first_column = vec_and(vec_load_pieces(each), vec_splat8((uint8_t)(column - 1)));
    const vec last_column = vec_or(first_column, vec_splat8((uint8_t)(16 - column)));
    vec earlier = vec_splat8(0), previous_ends = vec_splat8(0);
    if (last_totals && column == bytes) { /* a wider load would wait for the store that made it */
        const uint32_t start = (uint32_t)load_word(last_totals, bytes);
        earlier = bytes == 1 ? vec_splat8((uint8_t)start) : vec_splat32(bytes == 2 ? start * 0x10001 : start);
    } else if (last_totals) {
        earlier = vec_lookup8(vec_load_pieces(starts), first_column);
    }
    for (ptrdiff_t x = 0; x < size; x += VEC_BYTES) {
        vec sums = subtract_numbers(bytes, vec_load(plus + x), vec_load(minus + x));
        if (column <= 1) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 1));
        if (column <= 2) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 2));
        if (column <= 4) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 4));
        if (column <= 8) sums = add_numbers(bytes, sums, vec_up_in_pieces(sums, 8));
        const vec ends = vec_lookup8(sums, last_column);
        vec passed = previous_ends;
#if VEC_BYTES > 16
        UNROLLED for (int k = 1; k < VEC_BYTES / 16; k++) passed = add_numbers(bytes, passed, vec_previous_pieces(previous_ends, ends, k));
#endif
        earlier = add_numbers(bytes, earlier, passed), previous_ends = ends;
        store_totals(totals, high_totals, x, add_numbers(bytes, sums, earlier));
    }
}

/* Each lane has totals of its own. A column that is wider than a piece needs no shuffles. If it is
 * half a vector, the other half is overwritten by the next column. */
FL_INLINE void add_up_vectors(const int bytes, uint8_t *totals, uint8_t *high_totals, const uint8_t *plus, const uint8_t *minus,
                              ptrdiff_t count, ptrdiff_t lanes, const uint8_t *last_totals)
{
    const ptrdiff_t column = lanes * bytes, size = count * bytes;
    if (lanes == 1) add_up_pieces(bytes, bytes, totals, high_totals, plus, minus, size, last_totals);
    else if (column <= 16) add_up_pieces(bytes, column, totals, high_totals, plus, minus, size, last_totals);
    else for (ptrdiff_t first = 0; first < column; first += VEC_BYTES) {
        vec sums = last_totals ? vec_load(last_totals + first) : vec_splat8(0);
        IN_PAIRS for (ptrdiff_t x = first; x < size; x += column) {
            sums = add_numbers(bytes, sums, subtract_numbers(bytes, vec_load(plus + x), vec_load(minus + x)));
            store_totals(totals, high_totals, x, sums);
        }
    }
}

/* Running totals of vectors cost as much as adding up this many cells one by one. */
enum { MAX_CELLS_ADDED_IN_A_ROW = 5 };
#define ADD_UP(type) add_up_vectors(sizeof(type), (uint8_t *)totals, NULL, plus, minus, count, lanes, last_total)
#else
enum { MAX_CELLS_ADDED_IN_A_ROW = 33 };
/* Compilers keep the order of signed sums, so each total waits for one addition and not two. */
#define CHANGE(type, x) ((int64_t)((const type *)plus)[x] - ((const type *)minus)[x])
#define ADD_UP_LANE(type, lane, step) do { \
    int64_t total = last_total ? ((const type *)last_total)[lane] : 0; \
    IN_FOURS for (ptrdiff_t x = lane; x < count; x += step) totals[x] = (type)(total += CHANGE(type, x)); \
} while (0)
#define ADD_UP(type) if (lanes == 1) { \
    ADD_UP_LANE(type, 0, 1); \
} else if (lanes * sizeof(type) < VEC_BYTES) { \
    for (ptrdiff_t lane = 0; lane < lanes; lane++) ADD_UP_LANE(type, lane, lanes); \
} else { \
    for (ptrdiff_t x = 0; x < lanes; x++) totals[x] = (type)((last_total ? ((const type *)last_total)[x] : 0) + CHANGE(type, x)); \
    for (ptrdiff_t x = lanes; x < count; x++) totals[x] = (type)(totals[x - lanes] + CHANGE(type, x)); \
}
#endif

/* The plain loops below, which compilers vectorise, are short only if they need no remainder. */
FL_INLINE ptrdiff_t in_whole_vectors(ptrdiff_t cols) { return (cols + VEC_BYTES - 1) & -(ptrdiff_t)VEC_BYTES; }

#define WITHOUT_CENTRE(type, x) (type)(((const type *)counts)[x] - (states[x] < centre ? states[x] : centre))
#define LOOPS_FOR(type) \
    FL_INLINE void weigh_##type(type *line, const uint8_t *states, ptrdiff_t cols, const uint32_t *weights) \
    { \
        IN_FOURS for (ptrdiff_t x = 0; x < cols; x++) line[x] = (type)weights[states[x]]; \
    } \
    FL_INLINE void widen_##type(type *__restrict line, const uint8_t *bytes, ptrdiff_t cols) \
    { \
        for (ptrdiff_t x = 0; x < in_whole_vectors(cols); x++) line[x] = bytes[x]; \
    } \
    /* Each total is the last, plus one number and minus another. */ \
    FL_INLINE void add_up_##type(type *__restrict totals, const uint8_t *plus, const uint8_t *minus, ptrdiff_t count, \
                                 ptrdiff_t lanes, const uint8_t *last_total) \
    { \
        ADD_UP(type); \
    } \
    FL_INLINE void add_term_##type(type *__restrict sums, const uint8_t *others, uint32_t factor, const uint8_t *own, \
                                   const uint8_t *sought, ptrdiff_t cols, const fl_plan *plan) \
    { \
        const uint32_t *const pairs = plan->pair_weights, states = plan->last_state + 1u; \
        if (plan->method == FL_CELLS) for (ptrdiff_t x = 0; x < cols; x++) sums[x] += (type)(factor * ((const type *)others)[x]); \
        else if (plan->method == FL_MATCHES) for (ptrdiff_t x = 0; x < cols; x++) sums[x] += others[x] == sought[x] ? (type)factor : 0; \
        else for (ptrdiff_t x = 0; x < cols; x++) sums[x] += (type)(factor * pairs[own[x] * states + others[x]]); \
    } \
    FL_INLINE void find_entries_##type(uint32_t *__restrict entries, const void *counts, const uint8_t *states, ptrdiff_t cols, uint8_t last) \
    { \
        for (ptrdiff_t x = 0; x < cols; x++) entries[x] = ((const type *)counts)[x] * (last + 1u) + (states[x] < last ? states[x] : last); \
    } \
    FL_INLINE void write_counts_##type(type *__restrict out, const void *counts, const uint8_t *states, ptrdiff_t cols, uint8_t centre) \
    { \
        const ptrdiff_t whole = cols < VEC_BYTES ? cols : cols & -(ptrdiff_t)VEC_BYTES; /* the rest overlaps those, as one more vector */ \
        for (ptrdiff_t x = 0; x < whole; x++) out[x] = WITHOUT_CENTRE(type, x); \
        for (ptrdiff_t i = 0; whole < cols && i < VEC_BYTES; i++) out[cols - VEC_BYTES + i] = WITHOUT_CENTRE(type, cols - VEC_BYTES + i); \
    }

LOOPS_FOR(uint8_t) LOOPS_FOR(uint16_t) LOOPS_FOR(uint32_t)

#define BY_SIZE(bytes, verb, first, ...) do { \
    if (bytes == 1) verb##_uint8_t((void *)(first), __VA_ARGS__); \
    else if (bytes == 2) verb##_uint16_t((void *)(first), __VA_ARGS__); \
    else verb##_uint32_t((void *)(first), __VA_ARGS__); \
} while (0)
