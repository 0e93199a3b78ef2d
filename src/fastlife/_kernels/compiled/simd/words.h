/* Loads and stores of fewer than 16 bytes, for instruction sets that have no byte masks.
 * Two overlapping accesses cover any length without a loop and without touching a byte beyond. */
#include <string.h>

#include "kernels.h"

typedef struct { uint64_t low, high; } word_pair;

FL_INLINE uint64_t load_word(const uint8_t *from, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, from, size);
    return word;
}

FL_INLINE word_pair load_words_part(const uint8_t *from, ptrdiff_t n)
{
    word_pair words = {0, 0};
    if (n >= 8) {
        words.low = load_word(from, 8);
        if (n > 8) words.high = load_word(from + n - 8, 8) >> (8 * (16 - n));
    } else if (n >= 4) {
        words.low = load_word(from, 4) | (load_word(from + n - 4, 4) << (8 * (n - 4)));
    } else if (n >= 2) {
        words.low = load_word(from, 2) | ((uint64_t)from[n - 1] << (8 * (n - 1)));
    } else {
        words.low = from[0];
    }
    return words;
}

FL_INLINE void store_word(uint8_t *to, uint64_t word, size_t size) { memcpy(to, &word, size); }

FL_INLINE void store_words_part(uint8_t *to, uint64_t low, uint64_t high, ptrdiff_t n)
{
    if (n >= 8) {
        if (n > 8) store_word(to + n - 8, (low >> (8 * (n - 8))) | (high << (8 * (16 - n))), 8);
        store_word(to, low, 8);
    } else if (n >= 4) {
        store_word(to + n - 4, low >> (8 * (n - 4)), 4);
        store_word(to, low, 4);
    } else if (n >= 2) {
        to[n - 1] = (uint8_t)(low >> (8 * (n - 1)));
        store_word(to, low, 2);
    } else {
        to[0] = (uint8_t)low;
    }
}
