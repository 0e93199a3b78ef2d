/* Parts of a 16-byte x86 register, shared by SSE2 and AVX2. */
#include "words.h"

FL_INLINE __m128i xmm_load(const void *from) { return _mm_loadu_si128((const __m128i *)from); }

FL_INLINE __m128i xmm_load_part(const uint8_t *from, ptrdiff_t n)
{
    word_pair words = load_words_part(from, n);
    return _mm_set_epi64x((int64_t)words.high, (int64_t)words.low);
}

FL_INLINE void xmm_store_part(uint8_t *to, __m128i v, ptrdiff_t n)
{
    uint64_t high = (uint64_t)_mm_cvtsi128_si64(_mm_unpackhi_epi64(v, v));
    store_words_part(to, (uint64_t)_mm_cvtsi128_si64(v), high, n);
}
