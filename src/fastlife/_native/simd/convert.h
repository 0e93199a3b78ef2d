/* Between the caller's cells, bytes of 0 or 1 ("states"), and bytes that hold eight lanes.
 * The loops over wide cells are plain C, which compilers vectorise for this file's target. */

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

/* A constant stride is what lets the contiguous case vectorise. */
#define RETURN_BY_SIZE(verb, bits) \
    if (format->size == bits / 8) { \
        if (stride == bits / 8) verb##bits(states, cells, bits / 8, count, format); \
        else verb##bits(states, cells, stride, count, format); \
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

/* Bit k of packed[x] says whether lanes[k][x] is nonzero. */
static void pack(uint8_t *packed, uint8_t **lanes, ptrdiff_t count)
{
    uint8_t *held[8]; /* a copy that no store can alias stays in registers */
    memcpy(held, lanes, sizeof held);
    EACH_VECTOR(count, pack_vector(packed, held, x, n));
}

static void unpack(const uint8_t *packed, uint8_t **lanes, ptrdiff_t count)
{
    uint8_t *held[8];
    memcpy(held, lanes, sizeof held);
    EACH_VECTOR(count, unpack_vector(packed, held, x, n));
}
