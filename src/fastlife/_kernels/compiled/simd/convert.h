/* Between the caller's cells, bytes of 0 or 1 ("states"), and bytes that hold eight lanes. */

#define WIDE_CELLS(bits, unrolled) \
    FL_INLINE void read##bits(uint8_t *__restrict states, const uint8_t *__restrict cells, \
                              ptrdiff_t stride, ptrdiff_t count, const fl_format *format) \
    { \
        uint##bits##_t cell, significant; \
        memcpy(&significant, format->significant, sizeof cell); \
        unrolled for (ptrdiff_t i = 0; i < count; i++) { \
            memcpy(&cell, cells + i * stride, sizeof cell); \
            states[i] = (cell & significant) != 0; \
        } \
    } \
    FL_INLINE void write##bits(const uint8_t *__restrict states, uint8_t *__restrict cells, \
                               ptrdiff_t stride, ptrdiff_t count, const fl_format *format) \
    { \
        uint##bits##_t cell, one; \
        memcpy(&one, format->one, sizeof cell); \
        unrolled for (ptrdiff_t i = 0; i < count; i++) { \
            cell = (uint##bits##_t)(one & (uint##bits##_t)(int8_t)-states[i]); \
            memcpy(cells + i * stride, &cell, sizeof cell); \
        } \
    }

/* Unrolling gains a quarter on spaced bytes. On short rows of wider cells it loses. */
WIDE_CELLS(8, IN_FOURS) WIDE_CELLS(16, ) WIDE_CELLS(32, ) WIDE_CELLS(64, )

enum { ALIGNED_FROM_VECTORS = 8 }; /* aligning costs one more */

#ifdef VEC_HAS_RESIZE
/* `size` bytes repeated to fill a vector. */
FL_INLINE vec repeated(const uint8_t *bytes, const int size)
{
    uint8_t pattern[16];
    const void *const pieces[] = {pattern, pattern, pattern, pattern};
    for (int i = 0; i < 16; i += size) memcpy(pattern + i, bytes, (size_t)size);
    return vec_load_pieces(pieces);
}

/* Where the next vector of `count` cells starts: aligned in the caller's memory after the first,
 * and flush with the end at the last. Those two overlap their neighbours, which does no harm. */
FL_INLINE ptrdiff_t next_start(const int size, const uint8_t *cells, ptrdiff_t x, ptrdiff_t count)
{
    x += VEC_BYTES;
    if (x == VEC_BYTES && count >= ALIGNED_FROM_VECTORS * VEC_BYTES) x -= (ptrdiff_t)((uintptr_t)cells % VEC_BYTES) / size;
    return x < count && x + VEC_BYTES > count ? count - VEC_BYTES : x;
}

/* These take contiguous cells, a vector of them at least. */
FL_INLINE void read_each_vector(const int size, const int prefetches, uint8_t *states, const uint8_t *cells, ptrdiff_t count,
                                const fl_format *format)
{
    enum { AHEAD = 8192 }; /* bytes, which are enough to hide the wait for main memory */
    const vec significant = repeated(format->significant, size);
    for (ptrdiff_t x = 0; x < count; x = next_start(size, cells, x, count)) {
        vec parts[8]; /* holding them keeps the loads in order, for the hardware's prefetcher */
        if (prefetches) UNROLLED for (int i = 0; i < size * VEC_BYTES; i += FL_CACHE_LINE) prefetch_at(cells, x * size + AHEAD + i);
        UNROLLED for (int i = 0; i < size; i++)
            parts[i] = held(vec_and(vec_load(cells + x * size + i * VEC_BYTES), significant));
        UNROLLED for (int left = size / 2; left; left /= 2) {
            UNROLLED for (int i = 0; i < left; i++) parts[i] = vec_sort_squeezed(vec_squeeze_pieces(parts[2 * i], parts[2 * i + 1]));
        }
        vec_store(states + x, vec_clamp8(parts[0]));
    }
}

/* A test within the loop would cost as much as the prefetching. */
FL_INLINE void read_vectors(const int size, uint8_t *states, const uint8_t *cells, ptrdiff_t count, const fl_format *format)
{
    if (size > 1 && format->prefetched == format) read_each_vector(size, 1, states, cells, count, format);
    else read_each_vector(size, 0, states, cells, count, format);
}

FL_INLINE void write_vectors(const int size, const uint8_t *__restrict states, uint8_t *__restrict cells, ptrdiff_t count,
                             const fl_format *format)
{
    const vec one = repeated(format->one, size);
    for (ptrdiff_t x = 0; x < count; x = next_start(size, cells, x, count)) {
        UNROLLED for (int i = 0; i < size; i++) vec_store(cells + x * size + i * VEC_BYTES, vec_and(vec_spread(states + x, size, i), one));
    }
}
#define FILLS_A_VECTOR(count) ((count) >= VEC_BYTES)
#else
#define FILLS_A_VECTOR(count) 0
#define read_vectors(size, states, cells, count, format) (void)0
#define write_vectors(size, states, cells, count, format) (void)0
#endif

/* Each size and spacing has functions of its own. In one function, saving the registers that the
 * longest loop needs would be a third of the time for a few cells. */
#define WAYS_TO(verb, bits, states_type, cells_type) \
    FL_OUTLINE void verb##bits##_apart(states_type *states, cells_type *cells, ptrdiff_t stride, ptrdiff_t count, const fl_format *format) \
    { \
        verb##bits(states, cells, stride, count, format); \
    } \
    FL_OUTLINE void verb##bits##_together(states_type *states, cells_type *cells, ptrdiff_t count, const fl_format *format) \
    { \
        if (FILLS_A_VECTOR(count)) verb##_vectors(bits / 8, states, cells, count, format); \
        else verb##bits(states, cells, bits / 8, count, format); \
    }
#define BOTH_WAYS(bits) WAYS_TO(read, bits, uint8_t, const uint8_t) WAYS_TO(write, bits, const uint8_t, uint8_t)
BOTH_WAYS(8) BOTH_WAYS(16) BOTH_WAYS(32) BOTH_WAYS(64)

#define RETURN_BY_SIZE(verb, bits) \
    if (format->size == bits / 8) { \
        if (stride != bits / 8) verb##bits##_apart(states, cells, stride, count, format); \
        else verb##bits##_together(states, cells, count, format); \
        return; \
    }
#define RETURN_IF_WORD(verb) \
    RETURN_BY_SIZE(verb, 8) RETURN_BY_SIZE(verb, 16) RETURN_BY_SIZE(verb, 32) RETURN_BY_SIZE(verb, 64)

/* Bit rows, in the little order. The product holds copies of seven bits that are 7 apart. */
FL_INLINE uint64_t spread_bits(uint8_t bits)
{
    return ((bits & 0x7Fu) * UINT64_C(0x0002040810204081) | (uint64_t)bits << 49) & UINT64_C(0x0101010101010101);
}

FL_OUTLINE void read_bits(uint8_t *states, const uint8_t *bits, ptrdiff_t count)
{
    ptrdiff_t x = 0;
#ifdef VEC_HAS_LOOKUP
    static const uint64_t first_two_bytes[2] = {0, UINT64_C(0x0101010101010101)}, each_bit = UINT64_C(0x8040201008040201);
    const vec places = repeated((const uint8_t *)first_two_bytes, 16), masks = repeated((const uint8_t *)&each_bit, 8);
    for (; x + VEC_BYTES <= count; x += VEC_BYTES) { /* this reads up to 14 bytes past the cells */
        const uint8_t *from = bits + x / 8;
        const void *const pieces[] = {from, from + 2, from + 4, from + 6};
        vec_store(states + x, vec_clamp8(vec_and(vec_lookup8(vec_load_pieces(pieces), places), masks)));
    }
#endif
    for (; x + 8 <= count; x += 8) store_word(states + x, spread_bits(bits[x / 8]), 8);
    if (x < count) store_word(states + x, spread_bits(bits[x / 8]), (size_t)(count - x));
}

/* Any state but 0 is alive. */
FL_OUTLINE void write_bits(const uint8_t *states, uint8_t *bits, ptrdiff_t count)
{
    EACH_VECTOR(count, store_word(bits + x / 8, vec_nonzero_bytes(load_some(states + x, n)), (size_t)(n + 7) / 8));
}

/* What is neither a word nor a bit is a long double, of 12 or 16 bytes: two words, which may overlap. */
static void read_cells(uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                       const fl_format *format)
{
    RETURN_IF_WORD(read)
    if (!format->size) {
        read_bits(states, cells, count);
        return;
    }
    const ptrdiff_t second = format->size - 8;
    const uint64_t low = load_word(format->significant, 8), high = load_word(format->significant + second, 8);
    for (ptrdiff_t i = 0; i < count; i++)
        states[i] = ((load_word(cells + i * stride, 8) & low) | (load_word(cells + i * stride + second, 8) & high)) != 0;
}

static void write_cells(const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                        const fl_format *format)
{
    RETURN_IF_WORD(write)
    if (!format->size) {
        write_bits(states, cells, count);
        return;
    }
    const ptrdiff_t second = format->size - 8;
    const uint64_t low = load_word(format->one, 8), high = load_word(format->one + second, 8);
    for (ptrdiff_t i = 0; i < count; i++) {
        const uint64_t alive = 0 - (uint64_t)states[i];
        store_word(cells + i * stride, low & alive, 8);
        store_word(cells + i * stride + second, high & alive, 8);
    }
}

/* With more than two states, a cell's value is its state. The caller has checked that, and that
 * the cells are integers, floats or doubles in this machine's byte order. */
#define STATES_AS(type) \
    FL_INLINE void read_##type(uint8_t *__restrict states, const uint8_t *__restrict cells, ptrdiff_t stride, ptrdiff_t count) \
    { \
        for (ptrdiff_t i = 0; i < count; i++) { \
            type cell; \
            memcpy(&cell, cells + i * stride, sizeof cell); \
            states[i] = (uint8_t)(int32_t)cell; \
        } \
    } \
    FL_INLINE void write_##type(const uint8_t *__restrict states, uint8_t *__restrict cells, ptrdiff_t stride, ptrdiff_t count) \
    { \
        for (ptrdiff_t i = 0; i < count; i++) { \
            const type cell = (type)states[i]; \
            memcpy(cells + i * stride, &cell, sizeof cell); \
        } \
    }

STATES_AS(uint8_t) STATES_AS(uint16_t) STATES_AS(uint32_t) STATES_AS(uint64_t) STATES_AS(float) STATES_AS(double)

/* A stride that the compiler knows lets it use vectors. */
#define IF_TYPE(verb, type, floats) \
    if (format->size == sizeof(type) && format->is_float == floats) { \
        if (stride == sizeof(type)) verb##_##type(states, cells, sizeof(type), count); \
        else verb##_##type(states, cells, stride, count); \
    }
#define BY_TYPE(verb) \
    IF_TYPE(verb, uint8_t, 0) IF_TYPE(verb, uint16_t, 0) IF_TYPE(verb, uint32_t, 0) IF_TYPE(verb, uint64_t, 0) \
    IF_TYPE(verb, float, 1) IF_TYPE(verb, double, 1)

static void read_states(uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count, const fl_format *format)
{
    BY_TYPE(read)
}

static void write_states(const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count, const fl_format *format)
{
    BY_TYPE(write)
}

FL_INLINE void pack_vector(uint8_t *packed, uint8_t *const *lanes, uint8_t bits, ptrdiff_t x, ptrdiff_t n)
{
    vec all = vec_splat8(0);
#define LANE(k) vec_and(load_some(lanes[k] + x, n), vec_splat8(bits))
#if VEC_BYTES < 64
    UNROLLED for (int k = 0; k < 8; k++) all = vec_push_zero(all, LANE(k));
    all = vec_not(all);
#else /* AVX-512 takes as many instructions for that as for adding, and Intel has fewer ports for them */
    UNROLLED for (int k = 7; k >= 0; k--) all = vec_add8(vec_add8(all, all), vec_clamp8(LANE(k)));
#endif
#undef LANE
    store_some(packed + x, all, n);
}

FL_INLINE void unpack_vector(const uint8_t *packed, uint8_t *const *lanes, const int is_whole, int bit, ptrdiff_t x, ptrdiff_t n)
{
    const vec all = load_some(packed + x, n);
    UNROLLED for (int k = 0; k < 8; k++) {
        vec cells = vec_and(vec_shr32(all, k), vec_splat8(1));
        if (!is_whole) cells = vec_or(vec_shl32(cells, bit), vec_without(load_some(lanes[k] + x, n), vec_splat8((uint8_t)(1 << bit))));
        store_some(lanes[k] + x, cells, n);
    }
}

/* Shuffles two halves together like cards, or back again. Doing it k times transposes 2^k rows.
 * Compilers vectorise these loops well for this file's target. */
static void riffle(uint8_t *__restrict to, const uint8_t *__restrict from, ptrdiff_t half, int undo)
{
    if (undo) {
        for (ptrdiff_t i = 0; i < half; i++) to[i] = from[2 * i], to[half + i] = from[2 * i + 1];
    } else {
        for (ptrdiff_t i = 0; i < half; i++) to[2 * i] = from[i], to[2 * i + 1] = from[half + i];
    }
}

/* Bit k of packed[x] says whether lanes[k][x] has any of `bits`, which are all eight or just one. */
static void pack(uint8_t *packed, uint8_t **lanes, ptrdiff_t count, uint8_t bits)
{
    uint8_t *own[8]; /* a copy that no store can alias stays in registers */
    memcpy(own, lanes, sizeof own);
    if (bits == 0xFF) EACH_VECTOR(count, pack_vector(packed, own, 0xFF, x, n));
    else EACH_VECTOR(count, pack_vector(packed, own, bits, x, n));
}

/* This writes bytes of 0 and 1, or else sets or clears the one bit. */
static void unpack(const uint8_t *packed, uint8_t **lanes, ptrdiff_t count, uint8_t bits)
{
    uint8_t *own[8];
    memcpy(own, lanes, sizeof own);
    if (bits == 0xFF) EACH_VECTOR(count, unpack_vector(packed, own, 1, 0, x, n));
    else EACH_VECTOR(count, unpack_vector(packed, own, 0, fl_lowest_bit(bits), x, n));
}
