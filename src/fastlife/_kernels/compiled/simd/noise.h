/* The top byte of each cell's random number. arrays/counting.pxi says how those are defined.
 *
 * Each span of 16 columns of a board takes its bytes from one counter, (row, span, board, 0).
 * `draw` works out SPANS of them in each of two rows, so that the rows' waits for their products
 * overlap. A board's last span may run on into the next on its shelf, whose noise is written later.
 */

#ifdef VEC_HAS_LOOKUP
/* Each 64 bits of a vector work on one counter, and only their low halves matter until the last
 * round. The even ones give the first vector of noise, and the odd ones the second. */
enum { SPANS = 2 * VEC_BYTES / FL_PHILOX_BYTES };
#define LANE_OF_SPAN(i) ((i) % (SPANS / 2) * 2 + (i) / (SPANS / 2))
FL_INLINE void draw(uint8_t noise[2][SPANS * FL_PHILOX_BYTES], uint32_t row, const fl_spans *spans, const uint32_t *key)
{
    static const uint32_t halves[16] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0};
    vec rows[2][4];
    UNROLLED for (uint32_t i = 0; i < 2; i++) {
        rows[i][0] = vec_splat32(row + i), rows[i][1] = vec_load(spans->numbers);
        rows[i][2] = vec_load(spans->boards), rows[i][3] = vec_splat8(0);
    }
    UNROLLED for (uint32_t turn = 0; turn < 2 * FL_PHILOX_ROUNDS; turn++) {
        const uint32_t round = turn / 2;
        vec *const words = rows[turn % 2];
        const vec first = vec_multiply(words[0], vec_splat32(FL_PHILOX_MULTIPLIER_0));
        const vec second = vec_multiply(words[2], vec_splat32(FL_PHILOX_MULTIPLIER_1));
        vec keyed1 = held(vec_xor(words[1], vec_splat32(key[0] + round * FL_PHILOX_KEY_STEP_0)));
        vec keyed3 = held(vec_xor(words[3], vec_splat32(key[1] + round * FL_PHILOX_KEY_STEP_1)));
        if (round == FL_PHILOX_ROUNDS - 1) keyed1 = vec_and(keyed1, vec_load(halves)), keyed3 = vec_and(keyed3, vec_load(halves));
        words[0] = vec_xor(vec_swap32(second), keyed1), words[1] = second;
        words[2] = vec_xor(vec_swap32(first), keyed3), words[3] = first;
    }
    /* The swaps have left word 1 in the high half of word 0, and word 3 in that of word 2. */
    UNROLLED for (int i = 0; i < 2; i++) {
        vec_store(noise[i], vec_lows64(rows[i][0], rows[i][2]));
        vec_store(noise[i] + VEC_BYTES, vec_highs64(rows[i][0], rows[i][2]));
    }
}
#else
enum { SPANS = 1 };
#define LANE_OF_SPAN(i) 0
FL_INLINE void draw(uint8_t noise[2][FL_PHILOX_BYTES], uint32_t row, const fl_spans *spans, const uint32_t *key)
{
    UNROLLED for (uint32_t i = 0; i < 2; i++) {
        uint32_t words[4] = {row + i, (uint32_t)spans->numbers[0], (uint32_t)spans->boards[0], 0};
        fl_philox(words, key);
        memcpy(noise[i], words, sizeof words);
    }
}
#endif

/* Any spans that are left over at the end go beyond the last board. */
static void list_spans(fl_strip *strip, const fl_chance *chance)
{
    fl_spans *spans = strip->spans;
    for (ptrdiff_t board = 0, col = 0; board < chance->boards; spans++) {
        for (int i = 0; i < SPANS; i++) {
            spans->numbers[LANE_OF_SPAN(i)] = (uint64_t)col / FL_PHILOX_BYTES;
            spans->boards[LANE_OF_SPAN(i)] = board < chance->boards ? (uint64_t)chance->numbers[board] : 0;
            spans->places[i] = (uint64_t)(chance->lead + board * chance->spacing + col);
            col += FL_PHILOX_BYTES;
            if (col >= chance->cols && board < chance->boards) col = 0, board++;
        }
    }
    strip->span_count = spans - strip->spans;
}

/* Going down the rows lets the compiler lift part of the first rounds out of the loop. */
static void fill_noise(const fl_strip *strip, uint32_t top, const uint32_t *key)
{
    const ptrdiff_t rows = strip->rows, pitch = strip->pitch;
    const uint32_t own_key[2] = {key[0], key[1]};
    for (ptrdiff_t k = 0; k < strip->span_count; k++) {
        const fl_spans spans = strip->spans[k];
        uint8_t *const noise = strip->noise, drawn[2][SPANS * FL_PHILOX_BYTES];
        for (ptrdiff_t y = 0; y < rows; y += 2) {
            draw(drawn, top + (uint32_t)y, &spans, own_key);
            UNROLLED for (int i = 0; i < 2 * SPANS; i++)
                memcpy(noise + (y + i / SPANS) * pitch + spans.places[i % SPANS],
                       drawn[i / SPANS] + i % SPANS * FL_PHILOX_BYTES, FL_PHILOX_BYTES);
        }
    }
}
