/* Between the caller's cells, bytes of 0 or 1 ("states"), and bytes that hold eight lanes. */

#define WIDE_CELLS(bits) \
    FL_INLINE void read##bits(uint8_t *__restrict states, const uint8_t *__restrict cells, \
                              ptrdiff_t stride, ptrdiff_t count, const fl_format *format) \
    { \
        uint##bits##_t cell, significant; \
        memcpy(&significant, format->significant, sizeof cell); \
        for (ptrdiff_t i = 0; i < count; i++) { \
            memcpy(&cell, cells + i * stride, sizeof cell); \
            states[i] = (cell & significant) != 0; \
        } \
    } \
    FL_INLINE void write##bits(const uint8_t *__restrict states, uint8_t *__restrict cells, \
                               ptrdiff_t stride, ptrdiff_t count, const fl_format *format) \
    { \
        uint##bits##_t cell, one; \
        memcpy(&one, format->one, sizeof cell); \
        for (ptrdiff_t i = 0; i < count; i++) { \
            cell = (uint##bits##_t)(one & (uint##bits##_t)(int8_t)-states[i]); \
            memcpy(cells + i * stride, &cell, sizeof cell); \
        } \
    }

WIDE_CELLS(8)
WIDE_CELLS(16)
WIDE_CELLS(32)
WIDE_CELLS(64)

#ifdef VEC_HAS_RESIZE
/* `size` bytes repeated to fill a vector. */
FL_INLINE vec repeated(const uint8_t *bytes, const int size)
{
    uint8_t pattern[16];
    const void *const pieces[] = {pattern, pattern, pattern, pattern};
    for (int i = 0; i < 16; i += size) memcpy(pattern + i, bytes, (size_t)size);
    return vec_load_pieces(pieces);
}

/* These two take the whole vectors of contiguous cells, and return how many cells that was. */
FL_INLINE ptrdiff_t read_vectors(const int size, uint8_t *states, const uint8_t *cells, ptrdiff_t count,
                                 const fl_format *format)
{
    const vec significant = repeated(format->significant, size);
    ptrdiff_t x = 0;
    for (; x + VEC_BYTES <= count; x += VEC_BYTES) {
        vec parts[8];
        UNROLLED for (int i = 0; i < size; i++)
            parts[i] = vec_and(vec_load(cells + x * size + i * VEC_BYTES), significant);
        UNROLLED for (int left = size / 2; left; left /= 2) {
            UNROLLED for (int i = 0; i < left; i++) parts[i] = vec_squeeze(parts[2 * i], parts[2 * i + 1]);
        }
        vec_store(states + x, vec_clamp8(parts[0]));
    }
    return x;
}

FL_INLINE ptrdiff_t write_vectors(const int size, const uint8_t *states, uint8_t *cells, ptrdiff_t count,
                                  const fl_format *format)
{
    const vec one = repeated(format->one, size);
    ptrdiff_t x = 0;
    for (; x + VEC_BYTES <= count; x += VEC_BYTES) {
        UNROLLED for (int i = 0; i < VEC_BYTES; i += VEC_BYTES / size)
            vec_store(cells + (x + i) * size, vec_and(vec_spread(states + x + i, size), one));
    }
    return x;
}
#else
#define read_vectors(size, states, cells, count, format) 0
#define write_vectors(size, states, cells, count, format) 0
#endif

#define RETURN_BY_SIZE(verb, bits) \
    if (format->size == bits / 8 && stride == bits / 8) { \
        ptrdiff_t done = verb##_vectors(bits / 8, states, cells, count, format); \
        verb##bits(states + done, cells + done * bits / 8, bits / 8, count - done, format); \
        return; \
    } else if (format->size == bits / 8) { \
        verb##bits(states, cells, stride, count, format); \
        return; \
    }
#define RETURN_IF_WORD(verb) \
    RETURN_BY_SIZE(verb, 8) RETURN_BY_SIZE(verb, 16) RETURN_BY_SIZE(verb, 32) RETURN_BY_SIZE(verb, 64)

static void read_cells(uint8_t *states, const uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                       const fl_format *format)
{
    RETURN_IF_WORD(read)
    for (ptrdiff_t i = 0; i < count; i++) { /* long double */
        uint8_t bits = 0;
        for (ptrdiff_t k = 0; k < format->size; k++) bits |= cells[i * stride + k] & format->significant[k];
        states[i] = bits != 0;
    }
}

static void write_cells(const uint8_t *states, uint8_t *cells, ptrdiff_t stride, ptrdiff_t count,
                        const fl_format *format)
{
    RETURN_IF_WORD(write)
    for (ptrdiff_t i = 0; i < count; i++) {
        for (ptrdiff_t k = 0; k < format->size; k++) cells[i * stride + k] = states[i] ? format->one[k] : 0;
    }
}

FL_INLINE void pack_vector(uint8_t *packed, uint8_t *const *lanes, ptrdiff_t x, ptrdiff_t n)
{
    vec bits = vec_splat8(0);
    UNROLLED for (int k = 7; k >= 0; k--)
        bits = vec_add8(vec_add8(bits, bits), vec_clamp8(load_some(lanes[k] + x, n)));
    store_some(packed + x, bits, n);
}

FL_INLINE void unpack_vector(const uint8_t *packed, uint8_t *const *lanes, ptrdiff_t x, ptrdiff_t n)
{
    const vec bits = load_some(packed + x, n);
    UNROLLED for (int k = 0; k < 8; k++)
        store_some(lanes[k] + x, vec_and(vec_shr32(bits, k), vec_splat8(1)), n);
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

/* Bit k of packed[x] says whether lanes[k][x] is nonzero. */
static void pack(uint8_t *packed, uint8_t **lanes, ptrdiff_t count)
{
    uint8_t *own[8]; /* a copy that no store can alias stays in registers */
    memcpy(own, lanes, sizeof own);
    EACH_VECTOR(count, pack_vector(packed, own, x, n));
}

static void unpack(const uint8_t *packed, uint8_t **lanes, ptrdiff_t count)
{
    uint8_t *own[8];
    memcpy(own, lanes, sizeof own);
    EACH_VECTOR(count, unpack_vector(packed, own, x, n));
}
