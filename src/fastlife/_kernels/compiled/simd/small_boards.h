/* Making many small boards share vectors, in chains and in bundles. */

/* Adds to a vector of a chain's `numbers` those `before` and `after` it in memory, or else what lies beyond an edge. */
FL_INLINE vec add_along(const int is_down, const fl_edge edge, const fl_axis *axis, const uint8_t *numbers, ptrdiff_t x, vec before, vec own, vec after)
{
    const vec is_first = vec_load(axis->is_first + x), is_last = vec_load(axis->is_last + x), wall = vec_splat8(axis->wall);
    if (edge == FL_DEAD) before = vec_without(before, is_first), after = vec_without(after, is_last);
    if (edge == FL_ALIVE) before = choose(is_first, wall, before), after = choose(is_last, wall, after);
    if (edge == FL_WRAP && (!is_down || vec_nonzero_bytes(vec_or(is_first, is_last)))) { /* few vectors hold a top or bottom row */
        before = choose(is_first, vec_load(numbers + x + axis->to_last), before);
        after = choose(is_last, vec_load(numbers + x - axis->to_last), after);
    }
    return vec_add8(vec_add8(before, after), own);
}

/* A wall that weighs nothing is taken as a dead one. */
#define BY_EDGE(axis, verb, ...) do { \
    if ((axis).edge == FL_WRAP) verb(FL_WRAP, __VA_ARGS__); \
    else if ((axis).wall) verb(FL_ALIVE, __VA_ARGS__); \
    else verb(FL_DEAD, __VA_ARGS__); \
} while (0)

FL_INLINE void add_across_chain(const fl_edge edge, const fl_axis axis, uint8_t *sums, const uint8_t *weights, ptrdiff_t count)
{
    vec west = vec_load(weights - 1), own = vec_load(weights);
    IN_PAIRS for (ptrdiff_t x = 0; x < count; x += VEC_BYTES) {
        const vec next = vec_load(weights + x + VEC_BYTES);
        const vec east = SHIFTS_QUICKLY ? vec_next8(own, next) : vec_load(weights + x + 1);
        vec_store(sums + x, add_along(0, edge, &axis, weights, x, west, own, east));
        west = SHIFTS_QUICKLY ? vec_previous8(own, next) : vec_load(weights + x + VEC_BYTES - 1);
        own = next;
    }
}

/* Puts in `spare` the sum of each three weights across a chain (arrays/chains.pxi). passes.h adds those downwards. */
FL_OUTLINE void begin_chain(const fl_strip *strip, const fl_plan *plan)
{
    weigh(1, strip->weights, strip->states, strip, plan);
    BY_EDGE(strip->axes[0], add_across_chain, strip->axes[0], strip->spare, strip->weights, strip->cols);
}

#ifdef VEC_HAS_RESIZE
/* Shuffles `count` vectors like cards, each piece by itself. */
FL_INLINE void zip(const int count, vec *rows)
{
    vec zipped[16];
    UNROLLED for (int i = 0; i < count / 2; i++)
        zipped[2 * i] = vec_zip_lows(rows[i], rows[i + count / 2]), zipped[2 * i + 1] = vec_zip_highs(rows[i], rows[i + count / 2]);
    UNROLLED for (int i = 0; i < count; i++) rows[i] = zipped[i];
}

/* Interleaves `count` rows of a vector each. The result is in pieces, which lie `gap` bytes apart. */
FL_INLINE void scatter(const int count, uint8_t *pieces, ptrdiff_t gap, const uint8_t *rows, ptrdiff_t pitch)
{
    vec vectors[16];
    UNROLLED for (int i = 0; i < count; i++, rows += pitch) vectors[i] = vec_load(rows);
    UNROLLED for (int joined = 1; joined < 16; joined *= 2) if (joined < count) zip(count, vectors);
    UNROLLED for (int k = 0; k < VEC_BYTES / 16; k++) UNROLLED for (int i = 0; i < count; i++, pieces += gap) vec_store_piece(pieces, vectors[i], k);
}

/* The reverse. Four more shuffles bring the 16 bytes of a piece back to where they began. */
FL_INLINE void gather(const int count, const uint8_t *pieces, ptrdiff_t gap, uint8_t *rows, ptrdiff_t pitch)
{
    vec vectors[16];
    UNROLLED for (int i = 0; i < count; i++, pieces += gap) {
        const void *own[VEC_BYTES / 16];
        UNROLLED for (int k = 0; k < VEC_BYTES / 16; k++) own[k] = pieces + k * count * gap;
        vectors[i] = vec_load_pieces(own);
    }
    UNROLLED for (int round = 0; round < 4; round++) zip(count, vectors);
    UNROLLED for (int i = 0; i < count; i++, rows += pitch) vec_store(rows, vectors[i]);
}

/* Inlined in a loop, this would have all its addresses worked out beforehand and kept on the stack. */
FL_OUTLINE void transpose(uint8_t *pieces, ptrdiff_t gap, uint8_t *rows, ptrdiff_t pitch, ptrdiff_t count, int scatters)
{
#define WITH(count) do { if (scatters) scatter(count, pieces, gap, rows, pitch); else gather(count, pieces, gap, rows, pitch); } while (0)
    if (count >= 16) WITH(16);
    else if (count == 8) WITH(8);
    else if (count == 4) WITH(4);
    else WITH(2);
#undef WITH
}
#else
/* Transposes eight words of eight bytes, by swapping their halves, then their quarters and then their bytes. */
FL_INLINE void transpose_words(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch)
{
    uint64_t words[8];
    UNROLLED for (int k = 0; k < 8; k++) words[k] = load_word(from + k * pitch, 8);
    UNROLLED for (int bytes = 4; bytes; bytes /= 2) {
        const uint64_t low_parts = UINT64_MAX / ((UINT64_C(1) << 8 * bytes) + 1);
        UNROLLED for (int k = 0; k < 8; k++) if (!(k & bytes)) {
            const uint64_t difference = ((words[k] >> 8 * bytes) ^ words[k + bytes]) & low_parts;
            words[k] ^= difference << 8 * bytes, words[k + bytes] ^= difference;
        }
    }
    UNROLLED for (int k = 0; k < 8; k++) store_word(to + k * to_pitch, words[k], 8);
}
#endif

/* Copies a row for each lane into a bundle (arrays/bundles.pxi), or out of it. */
static void interleave(uint8_t *bundle, uint8_t *rows, ptrdiff_t pitch, ptrdiff_t lanes, ptrdiff_t cols, int inwards)
{
#ifdef VEC_HAS_RESIZE
    /* With enough lanes the rows and the bundle can change parts. That lets us gather, which is the faster, or take shorter rows. */
    const int is_swapped = lanes >= VEC_BYTES && (inwards || cols < VEC_BYTES);
    const ptrdiff_t block_cols = is_swapped ? 16 : VEC_BYTES, block_lanes = is_swapped ? VEC_BYTES : 16;
    for (ptrdiff_t next = 0; next < cols; next += block_cols) for (ptrdiff_t lane = 0; lane < lanes; lane += block_lanes) {
        const ptrdiff_t x = within(next, cols - block_cols);
        if (is_swapped) transpose(rows + lane * pitch + x, pitch, bundle + x * lanes + lane, lanes, 16, !inwards);
        else transpose(bundle + x * lanes + lane, lanes < 16 ? 16 : lanes, rows + lane * pitch + x, pitch, lanes, inwards);
    }
#else
    if (lanes >= 8) {
        for (ptrdiff_t lane = 0; lane < lanes; lane += 8) for (ptrdiff_t next = 0; next < cols; next += 8) {
            const ptrdiff_t x = within(next, cols - 8);
            if (inwards) transpose_words(bundle + x * lanes + lane, lanes, rows + lane * pitch + x, pitch);
            else transpose_words(rows + lane * pitch + x, pitch, bundle + x * lanes + lane, lanes);
        }
        return;
    }
    for (ptrdiff_t lane = 0; lane < lanes; lane++, bundle++, rows += pitch) {
        if (inwards) IN_FOURS for (ptrdiff_t x = 0; x < cols; x++) bundle[x * lanes] = rows[x];
        else IN_FOURS for (ptrdiff_t x = 0; x < cols; x++) rows[x] = bundle[x * lanes];
    }
#endif
}
