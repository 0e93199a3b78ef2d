/* The one place that asks what the processor and the operating system support. */
#include "kernels.h"

extern const fl_kernels fl_avx512, fl_avx2, fl_sse2, fl_neon, fl_portable;

#ifdef FL_X86
#ifdef _MSC_VER
#include <intrin.h>
#else
#include <cpuid.h>
#endif

enum { EAX, EBX, ECX, EDX };
#define LEAF1_OSXSAVE_AVX 0x18000000u
#define LEAF7_AVX2 0x00000020u
#define LEAF7_AVX512_F_BW_VL 0xC0010000u
#define SAVES_YMM 0x06u
#define SAVES_ZMM 0xE6u

static uint32_t cpu_word(int leaf, int word)
{
#ifdef _MSC_VER
    int words[4];
    __cpuidex(words, leaf, 0);
#else
    unsigned words[4];
    __cpuid_count(leaf, 0, words[EAX], words[EBX], words[ECX], words[EDX]);
#endif
    return (uint32_t)words[word];
}

static uint32_t saved_registers(void)
{
#ifdef _MSC_VER
    return (uint32_t)_xgetbv(0);
#else
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#endif
}

static int has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

static int can_run(uint32_t features, uint32_t registers)
{
    return cpu_word(0, EAX) >= 7 && has_all(cpu_word(1, ECX), LEAF1_OSXSAVE_AVX) &&
           has_all(saved_registers(), registers) && has_all(cpu_word(7, EBX), features);
}
#endif

int fl_usable_kernels(const fl_kernels **found)
{
    int count = 0;
#ifdef FL_X86
#ifdef FL_EMULATE_AVX512
    found[count++] = &fl_avx512;
#else
    if (can_run(LEAF7_AVX2 | LEAF7_AVX512_F_BW_VL, SAVES_ZMM)) found[count++] = &fl_avx512;
#endif
    if (can_run(LEAF7_AVX2, SAVES_YMM)) found[count++] = &fl_avx2;
    found[count++] = &fl_sse2;
#endif
#ifdef FL_ARM
    found[count++] = &fl_neon;
#endif
    found[count++] = &fl_portable;
    return count;
}
