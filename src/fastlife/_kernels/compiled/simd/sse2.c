/* SSE2, which every x86-64 processor has. loops.h describes the operations. */
#include "kernels.h"
#ifdef FL_X86
#include <emmintrin.h>

#include "xmm.h"

#define BACKEND sse2
#define VEC_BYTES 16
#define VEC_HAS_RESIZE
typedef __m128i vec;

#define vec_load xmm_load
#define vec_load_part xmm_load_part
#define vec_store_part xmm_store_part
#define vec_and _mm_and_si128
#define vec_or _mm_or_si128
#define vec_xor _mm_xor_si128
#define vec_add32 _mm_add_epi32
#define vec_add8 _mm_add_epi8
#define vec_sub8 _mm_sub_epi8
#define vec_equal8 _mm_cmpeq_epi8
#define vec_zip_lows _mm_unpacklo_epi8
#define vec_zip_highs _mm_unpackhi_epi8
#define vec_shl32 _mm_slli_epi32
#define vec_shr32 _mm_srli_epi32
#define JOIN(a, b, skip) _mm_or_si128(_mm_srli_si128(a, skip), _mm_slli_si128(b, 16 - (skip)))

FL_INLINE void vec_store(void *to, vec v) { _mm_storeu_si128((vec *)to, v); }
FL_INLINE vec vec_load_pieces(const void *const *pieces) { return xmm_load(pieces[0]); }
FL_INLINE vec vec_splat8(uint8_t value) { return _mm_set1_epi8((char)value); }
FL_INLINE vec vec_splat32(uint32_t value) { return _mm_set1_epi32((int)value); }
FL_INLINE vec vec_times16(vec v, uint16_t factor) { return _mm_mullo_epi16(v, _mm_set1_epi16((short)factor)); }
FL_INLINE vec vec_without(vec a, vec b) { return _mm_andnot_si128(b, a); }
FL_INLINE vec vec_clamp8(vec v) { return _mm_min_epu8(v, vec_splat8(1)); }
FL_INLINE vec vec_shl8(vec v) { return vec_add8(v, v); }
FL_INLINE vec vec_push_zero(vec bits, vec v) { return _mm_avg_epu8(bits, vec_equal8(v, vec_splat8(0))); }
FL_INLINE vec vec_previous8(vec a, vec b) { return JOIN(a, b, 15); }
FL_INLINE vec vec_previous32(vec a, vec b) { return JOIN(a, b, 12); }
FL_INLINE vec vec_next8(vec a, vec b) { return JOIN(a, b, 1); }
FL_INLINE vec vec_next32(vec a, vec b) { return JOIN(a, b, 4); }
FL_INLINE vec vec_squeeze_pieces(vec a, vec b) { return _mm_packs_epi16(a, b); }
FL_INLINE uint32_t vec_nonzero_words(vec v) { return ~_mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(v, vec_splat8(0)))) & 0xFu; }
FL_INLINE uint64_t vec_nonzero_bytes(vec v) { return (uint16_t)~_mm_movemask_epi8(vec_equal8(v, vec_splat8(0))); }

#include "loops.h"
#endif
