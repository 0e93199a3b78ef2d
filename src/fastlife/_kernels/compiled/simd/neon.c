/* NEON, which every 64-bit Arm processor has. loops.h describes the operations. */
#include "kernels.h"
#ifdef FL_ARM
#include <arm_neon.h>

#include "words.h"

#define BACKEND neon
#define VEC_BYTES 16
#define VEC_HAS_LOOKUP
#define VEC_HAS_RESIZE
typedef uint8x16_t vec;

#define vec_zip_lows vzip1q_u8
#define vec_zip_highs vzip2q_u8

FL_INLINE vec vec_load(const void *from) { return vld1q_u8((const uint8_t *)from); }
FL_INLINE void vec_store(void *to, vec v) { vst1q_u8((uint8_t *)to, v); }
FL_INLINE vec vec_load_pieces(const void *const *pieces) { return vec_load(pieces[0]); }
FL_INLINE vec vec_splat8(uint8_t value) { return vdupq_n_u8(value); }
FL_INLINE vec vec_splat32(uint32_t value) { return vreinterpretq_u8_u32(vdupq_n_u32(value)); }
FL_INLINE vec vec_and(vec a, vec b) { return vandq_u8(a, b); }
FL_INLINE vec vec_or(vec a, vec b) { return vorrq_u8(a, b); }
FL_INLINE vec vec_xor(vec a, vec b) { return veorq_u8(a, b); }
FL_INLINE vec vec_without(vec a, vec b) { return vbicq_u8(a, b); }
FL_INLINE vec vec_add8(vec a, vec b) { return vaddq_u8(a, b); }
FL_INLINE vec vec_sub8(vec a, vec b) { return vsubq_u8(a, b); }
FL_INLINE vec vec_clamp8(vec v) { return vminq_u8(v, vec_splat8(1)); }
FL_INLINE vec vec_lookup8(vec choices, vec index) { return vqtbl1q_u8(choices, index); }
FL_INLINE vec vec_equal8(vec a, vec b) { return vceqq_u8(a, b); }
FL_INLINE vec vec_max8(vec a, vec b) { return vmaxq_u8(a, b); }
FL_INLINE vec vec_min8(vec a, vec b) { return vminq_u8(a, b); }
FL_INLINE vec vec_excess8(vec a, vec b) { return vqsubq_u8(a, b); }
FL_INLINE vec vec_add16(vec a, vec b) { return vreinterpretq_u8_u16(vaddq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b))); }
FL_INLINE vec vec_times16(vec v, uint16_t factor) { return vreinterpretq_u8_u16(vmulq_n_u16(vreinterpretq_u16_u8(v), factor)); }
FL_INLINE vec vec_sub16(vec a, vec b) { return vreinterpretq_u8_u16(vsubq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b))); }
FL_INLINE vec vec_excess16(vec a, vec b) { return vreinterpretq_u8_u16(vqsubq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b))); }
FL_INLINE vec vec_add32(vec a, vec b) { return vreinterpretq_u8_u32(vaddq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b))); }
FL_INLINE vec vec_sub32(vec a, vec b) { return vreinterpretq_u8_u32(vsubq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b))); }
#define vec_up_in_pieces(v, bytes) vextq_u8(vdupq_n_u8(0), v, 16 - (bytes))
FL_INLINE vec vec_multiply(vec a, vec b) { return vreinterpretq_u8_u64(vmull_u32(vmovn_u64(vreinterpretq_u64_u8(a)), vmovn_u64(vreinterpretq_u64_u8(b)))); }
FL_INLINE vec vec_swap32(vec v) { return vreinterpretq_u8_u32(vrev64q_u32(vreinterpretq_u32_u8(v))); }
FL_INLINE vec vec_lows64(vec a, vec b) { return vcombine_u8(vget_low_u8(a), vget_low_u8(b)); }
FL_INLINE vec vec_highs64(vec a, vec b) { return vcombine_u8(vget_high_u8(a), vget_high_u8(b)); }
FL_INLINE vec vec_shl32(vec v, int n) { return vreinterpretq_u8_u32(vshlq_u32(vreinterpretq_u32_u8(v), vdupq_n_s32(n))); }
FL_INLINE vec vec_shr32(vec v, int n) { return vec_shl32(v, -n); }
FL_INLINE vec vec_shl8(vec v) { return vec_add8(v, v); }
FL_INLINE vec vec_push_zero(vec bits, vec v) { return vsriq_n_u8(vceqzq_u8(v), bits, 1); }
FL_INLINE vec vec_previous8(vec a, vec b) { return vextq_u8(a, b, 15); }
FL_INLINE vec vec_previous32(vec a, vec b) { return vextq_u8(a, b, 12); }
FL_INLINE vec vec_next8(vec a, vec b) { return vextq_u8(a, b, 1); }
FL_INLINE vec vec_next32(vec a, vec b) { return vextq_u8(a, b, 4); }
FL_INLINE vec vec_squeeze_pieces(vec a, vec b) { return vpmaxq_u8(a, b); }

FL_INLINE vec vec_load_part(const uint8_t *from, ptrdiff_t n)
{
    word_pair words = load_words_part(from, n);
    return vcombine_u8(vcreate_u8(words.low), vcreate_u8(words.high));
}

FL_INLINE void vec_store_part(uint8_t *to, vec v, ptrdiff_t n)
{
    uint64x2_t words = vreinterpretq_u64_u8(v);
    store_words_part(to, vgetq_lane_u64(words, 0), vgetq_lane_u64(words, 1), n);
}

FL_INLINE uint32_t vec_nonzero_words(vec v)
{
    static const uint32_t weights[4] = {1, 2, 4, 8};
    const uint32x4_t words = vreinterpretq_u32_u8(v);
    return vaddvq_u32(vandq_u32(vtstq_u32(words, words), vld1q_u32(weights)));
}

FL_INLINE uint64_t vec_nonzero_bytes(vec v)
{
    vec weights = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
    vec bits = vandq_u8(vtstq_u8(v, v), weights);
    return vaddv_u8(vget_low_u8(bits)) | ((uint64_t)vaddv_u8(vget_high_u8(bits)) << 8);
}

#include "loops.h"
#endif
