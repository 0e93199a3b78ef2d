/* AVX2, switched on for this file alone. loops.h describes the operations. */
#include "kernels.h"
#ifdef FL_X86
#include <immintrin.h>
#include <string.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx2")
#endif

#include "xmm.h"

#define BACKEND avx2
#define VEC_BYTES 32
#define VEC_HAS_LOOKUP
#define VEC_HAS_RESIZE
typedef __m256i vec;

#define vec_and _mm256_and_si256
#define vec_or _mm256_or_si256
#define vec_xor _mm256_xor_si256
#define vec_add8 _mm256_add_epi8
#define vec_sub8 _mm256_sub_epi8
#define vec_equal8 _mm256_cmpeq_epi8
#define vec_lookup8 _mm256_shuffle_epi8
#define vec_max8 _mm256_max_epu8
#define vec_min8 _mm256_min_epu8
#define vec_excess8 _mm256_subs_epu8
#define vec_add16 _mm256_add_epi16
#define vec_sub16 _mm256_sub_epi16
#define vec_excess16 _mm256_subs_epu16
#define vec_add32 _mm256_add_epi32
#define vec_sub32 _mm256_sub_epi32
#define vec_up_in_pieces _mm256_slli_si256
#define vec_squeeze_pieces _mm256_packs_epi16
#define vec_multiply _mm256_mul_epu32
#define vec_swap32(v) _mm256_shuffle_epi32(v, 0xB1)
#define vec_lows64 _mm256_unpacklo_epi64
#define vec_highs64 _mm256_unpackhi_epi64
#define vec_zip_lows _mm256_unpacklo_epi8
#define vec_zip_highs _mm256_unpackhi_epi8
#define vec_shl32 _mm256_slli_epi32
#define vec_shr32 _mm256_srli_epi32

FL_INLINE vec halves(__m128i low, __m128i high) { return _mm256_inserti128_si256(_mm256_castsi128_si256(low), high, 1); }
/* Byte shifts stay within 16-byte halves, so they borrow from the halves where a and b meet. */
FL_INLINE vec seam(vec a, vec b) { return _mm256_permute2x128_si256(a, b, 0x21); }

FL_INLINE vec vec_load(const void *from) { return _mm256_loadu_si256((const vec *)from); }
FL_INLINE void vec_store(void *to, vec v) { _mm256_storeu_si256((vec *)to, v); }
FL_INLINE vec vec_load_pieces(const void *const *pieces) { return halves(xmm_load(pieces[0]), xmm_load(pieces[1])); }
FL_INLINE void vec_store_piece(uint8_t *to, vec v, const int index) { _mm_storeu_si128((__m128i *)to, index ? _mm256_extracti128_si256(v, 1) : _mm256_castsi256_si128(v)); }
FL_INLINE vec vec_splat8(uint8_t value) { return _mm256_set1_epi8((char)value); }
FL_INLINE vec vec_splat32(uint32_t value) { return _mm256_set1_epi32((int)value); }
FL_INLINE vec vec_times16(vec v, uint16_t factor) { return _mm256_mullo_epi16(v, _mm256_set1_epi16((short)factor)); }
FL_INLINE vec vec_without(vec a, vec b) { return _mm256_andnot_si256(b, a); }
FL_INLINE vec vec_clamp8(vec v) { return _mm256_min_epu8(v, vec_splat8(1)); }
FL_INLINE vec vec_shl8(vec v) { return vec_add8(v, v); }
FL_INLINE vec vec_push_zero(vec bits, vec v) { return _mm256_avg_epu8(bits, vec_equal8(v, vec_splat8(0))); }
FL_INLINE vec vec_previous8(vec a, vec b) { return _mm256_alignr_epi8(b, seam(a, b), 15); }
FL_INLINE vec vec_previous32(vec a, vec b) { return _mm256_alignr_epi8(b, seam(a, b), 12); }
FL_INLINE vec vec_previous_pieces(vec a, vec b, const int count) { return (void)count, seam(a, b); }
FL_INLINE vec vec_next8(vec a, vec b) { return _mm256_alignr_epi8(seam(a, b), a, 1); }
FL_INLINE vec vec_next32(vec a, vec b) { return _mm256_alignr_epi8(seam(a, b), a, 4); }
FL_INLINE vec vec_sort_squeezed(vec v) { return _mm256_permute4x64_epi64(v, 0xD8); }
FL_INLINE uint32_t vec_nonzero_words(vec v) { return ~_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(v, vec_splat8(0)))) & 0xFFu; }
FL_INLINE uint64_t vec_nonzero_bytes(vec v) { return ~(uint32_t)_mm256_movemask_epi8(vec_equal8(v, vec_splat8(0))); }

/* Read from offset 16 + k, this shuffle moves bytes down by k, or up if k is negative. */
#define NONE -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1
static const int8_t SLIDE[48] = {NONE, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, NONE};
FL_INLINE __m128i slide(__m128i v, ptrdiff_t down) { return _mm_shuffle_epi8(v, xmm_load(SLIDE + 16 + down)); }

FL_INLINE vec vec_load_part(const uint8_t *from, ptrdiff_t n)
{
    if (n < 16) return halves(xmm_load_part(from, n), _mm_setzero_si128());
    return halves(xmm_load(from), slide(xmm_load(from + n - 16), 32 - n));
}

FL_INLINE void vec_store_part(uint8_t *to, vec v, ptrdiff_t n)
{
    if (n < 16) {
        xmm_store_part(to, _mm256_castsi256_si128(v), n);
    } else {
        _mm_storeu_si128((__m128i *)(to + n - 16), slide(_mm256_extracti128_si256(v, 1), n - 32));
        _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(v));
    }
}

FL_INLINE vec vec_spread(const uint8_t *from, const int size, const int part)
{
    from += part * VEC_BYTES / size;
    const vec zero = vec_splat8(0);
    if (size == 1) return vec_sub8(zero, vec_load(from));
    if (size == 2) return _mm256_sub_epi16(zero, _mm256_cvtepu8_epi16(xmm_load(from)));
    if (size == 4) return _mm256_sub_epi32(zero, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
    return vec_lookup8(vec_sub8(zero, vec_splat32((uint32_t)load_word(from, 4))),
                       _mm256_set_epi64x(0x0303030303030303, 0x0202020202020202, 0x0101010101010101, 0));
}

#include "loops.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif
