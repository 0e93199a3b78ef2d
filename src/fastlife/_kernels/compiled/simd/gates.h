/* Operations built from the basic ones. Each gate of three inputs is one instruction with
 * ternary logic; without it, the compiler shares `a ^ b` between gates on the same inputs. */

#ifdef VEC_TERNARY
enum { A = 0xF0, B = 0xCC, C = 0xAA };
#define GATE(name, truth_values, plain) \
    FL_INLINE vec name(vec a, vec b, vec c) { return VEC_TERNARY(a, b, c, (truth_values) & 0xFF); }
#else
#define GATE(name, truth_values, plain) \
    FL_INLINE vec name(vec a, vec b, vec c) { return plain; }
#endif

GATE(parity, A ^ B ^ C, vec_xor(vec_xor(a, b), c))
GATE(disagree, (A ^ B) | (B ^ C), vec_or(vec_xor(a, b), vec_xor(b, c)))
GATE(majority, (A & B) | ((A ^ B) & C), vec_or(vec_and(a, b), vec_and(vec_xor(a, b), c)))
GATE(xor_and, A ^ (B & C), vec_xor(a, vec_and(b, c)))
GATE(xor_without, A ^ (B & ~C), vec_xor(a, vec_without(b, c)))
GATE(and_either, A & (B | C), vec_and(a, vec_or(b, c)))
GATE(and_equal, A & ~(B ^ C), vec_without(a, vec_xor(b, c)))
GATE(choose, (A & B) | (~A & C), vec_xor(c, vec_and(a, vec_xor(b, c))))

FL_INLINE vec vec_not(vec v) { return vec_xor(v, vec_splat8(0xFF)); }

#ifndef vec_if_equal8
#define vec_if_equal8(a, b, v) vec_and(vec_equal8(a, b), v)
#ifdef VEC_HAS_LOOKUP
#define vec_count_equal8(counts, a, b) vec_sub8(counts, vec_equal8(a, b))
#else
#define vec_count_equal8(counts, a, b) vec_add8(counts, vec_if_equal8(a, b, vec_splat8(1)))
#endif
#endif

/* A wide load from one cell to either side often crosses two cache lines, so it is better to shift a
 * vector that is loaded already. Without byte shuffles, that takes several instructions. */
#ifdef VEC_HAS_LOOKUP
#define SHIFTS_QUICKLY 1
#else
#define SHIFTS_QUICKLY 0
#endif

#if VEC_BYTES == 16
#define vec_sort_squeezed(v) (v)
#define vec_store_piece(to, v, index) vec_store(to, v)
#ifdef VEC_HAS_RESIZE
/* Each round doubles the bytes of one half. The compiler shares the early rounds among the parts. */
FL_INLINE vec vec_spread(const uint8_t *from, const int size, const int part)
{
    vec v = vec_sub8(vec_splat8(0), vec_load(from));
    if (size >= 8) v = part & 4 ? vec_zip_highs(v, v) : vec_zip_lows(v, v);
    if (size >= 4) v = part & 2 ? vec_zip_highs(v, v) : vec_zip_lows(v, v);
    if (size >= 2) v = part & 1 ? vec_zip_highs(v, v) : vec_zip_lows(v, v);
    return v;
}
#endif
#endif

/* Keeps a loaded value in a register. GCC would load it again for each use, and on x86 an
 * unaligned load costs two cycles. */
FL_INLINE vec held(vec v)
{
#if defined(__GNUC__) && !defined(__clang__) && defined(FL_X86) && defined(VEC_HAS_LOOKUP) && !defined(FL_EMULATE_AVX512)
    __asm__("" : "+v"(v));
#endif
    return v;
}

FL_INLINE ptrdiff_t within(ptrdiff_t x, ptrdiff_t last) { return x < last ? x : last; }

/* A prefetch may name any address, but a pointer may not. */
FL_INLINE void prefetch_at(const uint8_t *row, ptrdiff_t offset) { FL_PREFETCH((const void *)((uintptr_t)row + (uintptr_t)offset)); }

/* Loads and stores of 0 < n <= VEC_BYTES bytes. */
FL_INLINE vec load_some(const uint8_t *from, ptrdiff_t n)
{
    return n == VEC_BYTES ? vec_load(from) : vec_load_part(from, n);
}

FL_INLINE void store_some(uint8_t *to, vec v, ptrdiff_t n)
{
    if (n == VEC_BYTES) vec_store(to, v);
    else vec_store_part(to, v, n);
}

/* 0xFF in the first 0 <= n <= VEC_BYTES bytes. */
FL_INLINE vec leading_bytes(ptrdiff_t n)
{
    static const int64_t ones_then_zeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return vec_load((const uint8_t *)ones_then_zeros + 64 - n);
}

FL_INLINE int sum_of_bytes(vec v)
{
    uint8_t bytes[VEC_BYTES];
    uint16_t sum = 0;
    vec_store(bytes, v);
    for (int i = 0; i < VEC_BYTES; i++) sum += bytes[i];
    return sum;
}

/* GCC and Clang keep a small array in registers only if every loop over it is unrolled early. */
#if defined(__clang__)
#define UNROLLED _Pragma("unroll")
#define IN_PAIRS
#define IN_FOURS
#elif defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 16")
#define IN_PAIRS _Pragma("GCC unroll 2")
#define IN_FOURS _Pragma("GCC unroll 4")
#else
#define UNROLLED
#define IN_PAIRS
#define IN_FOURS
#endif

/* Runs `statement` with `x` and `n` set to each whole vector of `count` bytes, then to the rest. */
#define EACH_VECTOR(count, statement) do { \
    ptrdiff_t x = 0; \
    IN_PAIRS for (; x + VEC_BYTES <= (count); x += VEC_BYTES) { const ptrdiff_t n = VEC_BYTES; statement; } \
    if (x < (count)) { const ptrdiff_t n = (count) - x; statement; } \
} while (0)
