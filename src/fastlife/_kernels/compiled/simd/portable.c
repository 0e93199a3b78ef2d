/* Plain C: a vector is two 64-bit words. loops.h describes the operations. */
#include "words.h"

#define BACKEND portable
#define VEC_BYTES 16
#define CLAMPS_SLOWLY 1

/* GCC and Clang have a generic vector, which they split into words if the processor has none. Left to find
 * the vectors in a struct, GCC does so in some loops and not in others, which then take twice as long. */
#ifdef __GNUC__
typedef uint64_t vec __attribute__((vector_size(VEC_BYTES)));
#define WORD(v, index) (v)[index]
#define EACH_WORD(a, operation, b) ((a) operation (b))
#else
typedef struct { uint64_t words[2]; } vec;
#define WORD(v, index) (v).words[index]
#define EACH_WORD(a, operation, b) pair(WORD(a, 0) operation WORD(b, 0), WORD(a, 1) operation WORD(b, 1))
#endif

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))
#define EACH_HALF(value) (UINT64_C(0x0000000100000001) * (uint32_t)(value))

FL_INLINE vec pair(uint64_t low, uint64_t high) { vec v = {low, high}; return v; }
FL_INLINE vec twice(uint64_t word) { return pair(word, word); }
FL_INLINE vec vec_load(const void *from) { vec v; memcpy(&v, from, sizeof v); return v; }
FL_INLINE void vec_store(void *to, vec v) { memcpy(to, &v, sizeof v); }
FL_INLINE vec vec_load_part(const uint8_t *from, ptrdiff_t n) { const word_pair words = load_words_part(from, n); return pair(words.low, words.high); }
FL_INLINE void vec_store_part(uint8_t *to, vec v, ptrdiff_t n) { store_words_part(to, WORD(v, 0), WORD(v, 1), n); }
FL_INLINE vec vec_load_pieces(const void *const *pieces) { return vec_load(pieces[0]); }
FL_INLINE vec vec_splat8(uint8_t value) { return twice(EACH_BYTE(value)); }
FL_INLINE vec vec_splat32(uint32_t value) { return twice(EACH_HALF(value)); }
FL_INLINE vec vec_and(vec a, vec b) { return EACH_WORD(a, &, b); }
FL_INLINE vec vec_or(vec a, vec b) { return EACH_WORD(a, |, b); }
FL_INLINE vec vec_xor(vec a, vec b) { return EACH_WORD(a, ^, b); }
FL_INLINE vec vec_without(vec a, vec b) { return vec_and(a, vec_xor(b, vec_splat8(0xFF))); }
FL_INLINE vec vec_add8(vec a, vec b) { return EACH_WORD(a, +, b); }
FL_INLINE vec vec_add32(vec a, vec b) { return vec_add8(a, b); }
FL_INLINE vec vec_times16(vec v, uint16_t factor) { return EACH_WORD(v, *, twice(factor)); }
FL_INLINE vec words_up(vec v, int n) { return EACH_WORD(v, <<, twice(n)); }
FL_INLINE vec words_down(vec v, int n) { return EACH_WORD(v, >>, twice(n)); }
FL_INLINE vec vec_sub8(vec a, vec b) { return EACH_WORD(a, -, b); }
FL_INLINE vec vec_shl32(vec v, int n) { return vec_and(words_up(v, n), vec_splat32(~0u << n)); }
FL_INLINE vec vec_shr32(vec v, int n) { return vec_and(words_down(v, n), vec_splat32(~0u >> n)); }

/* The top bit of each byte says whether it was not 0. The other bits mean nothing. */
FL_INLINE vec tops_if_nonzero(vec v) { return vec_or(v, vec_add8(vec_and(v, vec_splat8(0x7F)), vec_splat8(0x7F))); }

/* A byte is 128 where v is 0, and 0 elsewhere, since 128 + v / 2 - v never borrows and is otherwise less. */
FL_INLINE vec tops_if_zero(vec v) { return vec_and(vec_sub8(vec_or(words_down(v, 1), vec_splat8(0x80)), v), vec_splat8(0x80)); }

FL_INLINE vec vec_clamp8(vec v) { return vec_and(words_down(tops_if_nonzero(v), 7), vec_splat8(1)); }

FL_INLINE vec vec_equal8(vec a, vec b)
{
    const vec tops = tops_if_zero(vec_xor(a, b));
    return vec_or(tops, vec_sub8(tops, words_down(tops, 7)));
}

/* The 128 bits that start `bits` into three words. */
FL_INLINE vec funnel(uint64_t a, uint64_t b, uint64_t c, int bits)
{
    return vec_or(words_down(pair(a, b), bits), words_up(pair(b, c), 64 - bits));
}

FL_INLINE vec vec_shl8(vec v) { return vec_without(vec_shl32(v, 1), vec_splat8(1)); }
FL_INLINE vec vec_push_zero(vec bits, vec v) { return vec_or(words_down(bits, 1), tops_if_zero(v)); }
FL_INLINE vec vec_previous8(vec a, vec b) { return funnel(WORD(a, 1), WORD(b, 0), WORD(b, 1), 56); }
FL_INLINE vec vec_previous32(vec a, vec b) { return funnel(WORD(a, 1), WORD(b, 0), WORD(b, 1), 32); }
FL_INLINE vec vec_next8(vec a, vec b) { return funnel(WORD(a, 0), WORD(a, 1), WORD(b, 0), 8); }
FL_INLINE vec vec_next32(vec a, vec b) { return funnel(WORD(a, 0), WORD(a, 1), WORD(b, 0), 32); }

FL_INLINE uint32_t nonzero_halves(uint64_t word) { return ((uint32_t)word != 0) | (((word >> 32) != 0) << 1); }
FL_INLINE uint32_t vec_nonzero_words(vec v) { return nonzero_halves(WORD(v, 0)) | (nonzero_halves(WORD(v, 1)) << 2); }

FL_INLINE uint64_t vec_nonzero_bytes(vec v)
{
    const uint64_t gather = UINT64_C(0x0102040810204080); /* bit 0 of each byte to the top byte */
    v = vec_clamp8(v);
    return ((WORD(v, 0) * gather) >> 56) | (((WORD(v, 1) * gather) >> 56) << 8);
}

#include "loops.h"
