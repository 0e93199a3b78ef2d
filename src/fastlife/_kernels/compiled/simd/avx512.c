/* AVX-512 (F, BW and VL), switched on for this file alone. loops.h describes the operations. */
#include "kernels.h"
#ifdef FL_X86
#include "words.h"

#ifdef FL_EMULATE_AVX512
#include FL_EMULATE_AVX512 /* a header that supplies the intrinsics, for tests on other processors */
#else
#include <immintrin.h>
#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512bw,avx512vl"))), apply_to = function)
#elif defined(__GNUC__)
#pragma GCC target("avx512f,avx512bw,avx512vl")
#endif
#endif

extern const fl_kernels fl_avx2;

#define BACKEND avx512
#define NARROWER fl_avx2
#define VEC_BYTES 64
#define VEC_HAS_LOOKUP
#define VEC_TERNARY _mm512_ternarylogic_epi32
#define VEC_HAS_RESIZE
#define VEC_HAS_COMPRESS
typedef __m512i vec;

#define vec_load _mm512_loadu_si512
#define vec_store _mm512_storeu_si512
#define vec_and _mm512_and_si512
#define vec_or _mm512_or_si512
#define vec_xor _mm512_xor_si512
#define vec_add8 _mm512_add_epi8
#define vec_sub8 _mm512_sub_epi8
#define vec_lookup8 _mm512_shuffle_epi8
#define vec_max8 _mm512_max_epu8
#define vec_min8 _mm512_min_epu8
#define vec_excess8 _mm512_subs_epu8
#define vec_add16 _mm512_add_epi16
#define vec_sub16 _mm512_sub_epi16
#define vec_excess16 _mm512_subs_epu16
#define vec_add32 _mm512_add_epi32
#define vec_sub32 _mm512_sub_epi32
#define vec_up_in_pieces(v, bytes) _mm512_alignr_epi8(v, _mm512_setzero_si512(), 16 - (bytes))
#define vec_squeeze_pieces _mm512_packs_epi16
#define vec_multiply _mm512_mul_epu32
#define vec_swap32(v) _mm512_rol_epi64(v, 32)
#define vec_lows64 _mm512_unpacklo_epi64
#define vec_highs64 _mm512_unpackhi_epi64
#define vec_zip_lows _mm512_unpacklo_epi8
#define vec_zip_highs _mm512_unpackhi_epi8
#define vec_if_equal8(a, b, v) _mm512_maskz_mov_epi8(_mm512_cmpeq_epi8_mask(a, b), v)
#define vec_count_equal8(counts, a, b) _mm512_mask_add_epi8(counts, _mm512_cmpeq_epi8_mask(a, b), counts, vec_splat8(1))
#define vec_shl32 _mm512_slli_epi32
#define vec_shr32 _mm512_srli_epi32

FL_INLINE __mmask64 first_bytes(ptrdiff_t n) { return (UINT64_C(1) << n) - 1; }
FL_INLINE __m128i piece(const void *from) { return _mm_loadu_si128((const __m128i *)from); }

FL_INLINE vec vec_load_part(const uint8_t *from, ptrdiff_t n) { return _mm512_maskz_loadu_epi8(first_bytes(n), from); }
FL_INLINE void vec_store_part(uint8_t *to, vec v, ptrdiff_t n) { _mm512_mask_storeu_epi8(to, first_bytes(n), v); }
FL_INLINE vec vec_splat8(uint8_t value) { return _mm512_set1_epi8((char)value); }
FL_INLINE vec vec_splat32(uint32_t value) { return _mm512_set1_epi32((int)value); }
FL_INLINE vec vec_times16(vec v, uint16_t factor) { return _mm512_mullo_epi16(v, _mm512_set1_epi16((short)factor)); }
FL_INLINE vec vec_without(vec a, vec b) { return _mm512_andnot_si512(b, a); }
FL_INLINE vec vec_clamp8(vec v) { return _mm512_min_epu8(v, vec_splat8(1)); }
FL_INLINE vec vec_equal8(vec a, vec b) { return _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b)); }
FL_INLINE vec vec_shl8(vec v) { return vec_add8(v, v); }
FL_INLINE vec vec_push_zero(vec bits, vec v) { return _mm512_avg_epu8(bits, vec_sub8(vec_clamp8(v), vec_splat8(1))); }
#define vec_push_nonzero(bits, v) _mm512_avg_epu8(bits, vec_sub8(vec_splat8(0), vec_clamp8(v)))
FL_INLINE vec vec_previous8(vec a, vec b) { return _mm512_alignr_epi8(b, _mm512_alignr_epi32(b, a, 12), 15); }
FL_INLINE vec vec_previous32(vec a, vec b) { return _mm512_alignr_epi32(b, a, 15); }
FL_INLINE vec vec_next8(vec a, vec b) { return _mm512_alignr_epi8(_mm512_alignr_epi32(b, a, 4), a, 1); }
FL_INLINE vec vec_next32(vec a, vec b) { return _mm512_alignr_epi32(b, a, 1); }
FL_INLINE vec vec_compress32(vec v, uint32_t chosen) { return _mm512_maskz_compress_epi32((uint16_t)chosen, v); }
FL_INLINE vec vec_expand32(vec v, uint32_t chosen, vec rest) { return _mm512_mask_expand_epi32(rest, (uint16_t)chosen, v); }
FL_INLINE uint32_t vec_nonzero_words(vec v) { return _mm512_test_epi32_mask(v, v); }
FL_INLINE uint64_t vec_nonzero_bytes(vec v) { return _mm512_test_epi8_mask(v, v); }

FL_INLINE vec vec_previous_pieces(vec a, vec b, const int count)
{
    return count == 1 ? _mm512_alignr_epi32(b, a, 12) : count == 2 ? _mm512_alignr_epi32(b, a, 8) : _mm512_alignr_epi32(b, a, 4);
}

FL_INLINE vec vec_sort_squeezed(vec v) { return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), v); }

FL_INLINE vec vec_load_pieces(const void *const *pieces)
{
    vec v = _mm512_castsi128_si512(piece(pieces[0]));
    v = _mm512_inserti32x4(v, piece(pieces[1]), 1);
    v = _mm512_inserti32x4(v, piece(pieces[2]), 2);
    return _mm512_inserti32x4(v, piece(pieces[3]), 3);
}

FL_INLINE void vec_store_piece(uint8_t *to, vec v, const int index)
{
    _mm_storeu_si128((__m128i *)to, index == 0 ? _mm512_castsi512_si128(v) : index == 1 ? _mm512_extracti32x4_epi32(v, 1) :
                                    index == 2 ? _mm512_extracti32x4_epi32(v, 2) : _mm512_extracti32x4_epi32(v, 3));
}

FL_INLINE vec vec_spread(const uint8_t *from, const int size, const int part)
{
    from += part * VEC_BYTES / size;
    const vec zero = vec_splat8(0);
    if (size == 1) return vec_sub8(zero, vec_load(from));
    if (size == 2) return _mm512_sub_epi16(zero, _mm512_cvtepu8_epi16(_mm256_loadu_si256((const __m256i *)from)));
    if (size == 4) return _mm512_sub_epi32(zero, _mm512_cvtepu8_epi32(piece(from)));
    return _mm512_sub_epi64(zero, _mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)from)));
}

#include "loops.h"

#if defined(__clang__) && !defined(FL_EMULATE_AVX512)
#pragma clang attribute pop
#endif
#endif
