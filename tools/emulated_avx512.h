/* AVX-512 on a processor with AVX2: SIMDe, and plain loops for what its older releases lack. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#define __mmask64 uint64_t

static inline __m512i emulated_masked_load(__mmask64 mask, const uint8_t *from)
{
    uint8_t bytes[64];
    for (int i = 0; i < 64; i++) bytes[i] = (mask >> i) & 1 ? from[i] : 0;
    return _mm512_loadu_si512(bytes);
}

static inline void emulated_masked_store(uint8_t *to, __mmask64 mask, __m512i v)
{
    uint8_t bytes[64];
    _mm512_storeu_si512(bytes, v);
    for (int i = 0; i < 64; i++) if ((mask >> i) & 1) to[i] = bytes[i];
}

/* Within each piece of `piece` bytes, joins high to low and drops the first `shift` bytes. */
static inline __m512i emulated_align(__m512i high, __m512i low, int piece, int shift)
{
    uint8_t both[128], bytes[64];
    _mm512_storeu_si512(both, low);
    _mm512_storeu_si512(both + 64, high);
    for (int i = 0; i < 64; i++) bytes[i] = both[i + shift + (i % piece + shift < piece ? 0 : 64 - piece)];
    return _mm512_loadu_si512(bytes);
}

static inline __m512i emulated_widen(const void *from, int size)
{
    uint8_t bytes[64] = {0};
    for (int i = 0; i < 64 / size; i++) bytes[i * size] = ((const uint8_t *)from)[i];
    return _mm512_loadu_si512(bytes);
}

static inline __m512i emulated_widen16(__m256i v) { return emulated_widen(&v, 2); }
static inline __m512i emulated_widen32(__m128i v) { return emulated_widen(&v, 4); }
static inline __m512i emulated_widen64(__m128i v) { return emulated_widen(&v, 8); }

static inline __mmask64 emulated_test(__m512i a, __m512i b)
{
    uint8_t bytes[64];
    __mmask64 mask = 0;
    _mm512_storeu_si512(bytes, _mm512_and_si512(a, b));
    for (int i = 0; i < 64; i++) mask |= (__mmask64)(bytes[i] != 0) << i;
    return mask;
}

static inline uint32_t emulated_test_words(__m512i a, __m512i b)
{
    const __mmask64 bytes = emulated_test(a, b);
    uint32_t mask = 0;
    for (int i = 0; i < 16; i++) mask |= (uint32_t)(((bytes >> (4 * i)) & 15) != 0) << i;
    return mask;
}

static inline __m512i emulated_compress(uint16_t mask, __m512i v)
{
    uint32_t words[16], packed[16] = {0};
    _mm512_storeu_si512(words, v);
    for (int i = 0, count = 0; i < 16; i++) if ((mask >> i) & 1) packed[count++] = words[i];
    return _mm512_loadu_si512(packed);
}

static inline __m512i emulated_expand(__m512i rest, uint16_t mask, __m512i v)
{
    uint32_t words[16], packed[16];
    _mm512_storeu_si512(words, rest);
    _mm512_storeu_si512(packed, v);
    for (int i = 0, count = 0; i < 16; i++) if ((mask >> i) & 1) words[i] = packed[count++];
    return _mm512_loadu_si512(words);
}

#undef _mm512_maskz_compress_epi32
#undef _mm512_mask_expand_epi32
#undef _mm512_test_epi32_mask
#undef _mm512_maskz_loadu_epi8
#undef _mm512_mask_storeu_epi8
#undef _mm512_alignr_epi8
#undef _mm512_alignr_epi32
#undef _mm512_cvtepu8_epi16
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepu8_epi64
#undef _mm512_test_epi8_mask
#define _mm512_maskz_compress_epi32 emulated_compress
#define _mm512_mask_expand_epi32 emulated_expand
#define _mm512_maskz_loadu_epi8 emulated_masked_load
#define _mm512_mask_storeu_epi8 emulated_masked_store
#define _mm512_alignr_epi8(high, low, bytes) emulated_align(high, low, 16, bytes)
#define _mm512_alignr_epi32(high, low, words) emulated_align(high, low, 64, 4 * (words))
#define _mm512_cvtepu8_epi16 emulated_widen16
#define _mm512_cvtepu8_epi32 emulated_widen32
#define _mm512_cvtepu8_epi64 emulated_widen64
#define _mm512_test_epi32_mask emulated_test_words
#define _mm512_test_epi8_mask emulated_test
