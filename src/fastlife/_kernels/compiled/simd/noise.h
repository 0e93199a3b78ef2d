/* The top byte of each cell's random number. arrays/counting.pxi says how those are defined.
 *
 * Each span of 16 columns of a board takes its bytes from one counter, (row, span, board, 0), and a
 * vector works on SPANS of those. They are listed for a *band*: one row, or as many as fit in that.
 * The boards of a bundle have their noise drawn apart, and then interleaved. If their rows are
 * shorter than a span, each runs on into the next, whose noise is written later. In a long row, only
 * the first SPANS are listed, and each band is the next so many. A chain (arrays/chains.pxi) has all
 * its spans listed, in the order of memory, and each band is the next SPANS of that list.
 */

enum { LONG_COLS = 384 }; /* from about here, going along each row is faster than going down them */

/* The waits for the products of so many bands overlap. Each takes four registers. */
enum { BANDS_AT_ONCE = VEC_BYTES == 64 ? 4 : 2 };

/* What is added to the listed counters, and to the place in their list. */
typedef struct { uint32_t row, span, board, listed; } position;

#ifdef VEC_HAS_LOOKUP
/* Each 64 bits of a vector work on one counter, and only their low halves matter until the last
 * round. The even ones give the first vector of noise, and the odd ones the second. */
enum { SPANS = 2 * VEC_BYTES / FL_PHILOX_BYTES };
#define LANE_OF_SPAN(i) ((i) % (SPANS / 2) * 2 + (i) / (SPANS / 2))
FL_INLINE void draw(const int bands, uint8_t *noise, position start, position step, const fl_spans *spans, const uint32_t *key)
{
    static const uint32_t halves[16] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0};
    vec counters[BANDS_AT_ONCE][4];
    UNROLLED for (int i = 0; i < bands; i++) {
        const fl_spans *const own = spans + i * step.listed;
        counters[i][0] = vec_add32(vec_load(own->rows), vec_splat32(start.row + i * step.row));
        counters[i][1] = vec_add32(vec_load(own->numbers), vec_splat32(start.span + i * step.span));
        counters[i][2] = vec_add32(vec_load(own->boards), vec_splat32(start.board)), counters[i][3] = vec_splat8(0);
    }
    UNROLLED for (uint32_t round = 0; round < FL_PHILOX_ROUNDS; round++) UNROLLED for (int i = 0; i < bands; i++) {
        vec *const words = counters[i];
        const vec first = vec_multiply(words[0], vec_splat32(FL_PHILOX_MULTIPLIER_0));
        const vec second = vec_multiply(words[2], vec_splat32(FL_PHILOX_MULTIPLIER_1));
        const vec key0 = vec_splat32(key[0] + round * FL_PHILOX_KEY_STEP_0), key1 = vec_splat32(key[1] + round * FL_PHILOX_KEY_STEP_1);
        if (round < FL_PHILOX_ROUNDS - 1) {
            words[0] = parity(words[1], key0, vec_swap32(second)), words[1] = second;
            words[2] = parity(words[3], key1, vec_swap32(first)), words[3] = first;
        } else { /* the swaps leave word 1 in the high half of word 0, and word 3 in that of word 2 */
            const vec low = xor_and(vec_swap32(second), vec_xor(words[1], key0), vec_load(halves));
            const vec high = xor_and(vec_swap32(first), vec_xor(words[3], key1), vec_load(halves));
            vec_store(noise + 2 * i * VEC_BYTES, vec_lows64(low, high));
            vec_store(noise + (2 * i + 1) * VEC_BYTES, vec_highs64(low, high));
        }
    }
}
#else
enum { SPANS = 1 };
#define LANE_OF_SPAN(i) 0
FL_INLINE void draw(const int bands, uint8_t *noise, position start, position step, const fl_spans *spans, const uint32_t *key)
{
    UNROLLED for (int i = 0; i < bands; i++) {
        uint32_t words[4] = {start.row + i * step.row, (uint32_t)spans->numbers[0] + start.span + i * step.span, (uint32_t)spans->boards[0], 0};
        fl_philox(words, key);
        memcpy(noise + i * FL_PHILOX_BYTES, words, sizeof words);
    }
}
#endif

FL_INLINE int has_long_rows(const fl_strip *strip) { return strip->lanes == 1 && !strip->axes && strip->cols >= LONG_COLS; }

/* Any room that is left over at the end repeats the last span. For a chain, `most_rows` are those of a board. */
static void list_spans(fl_strip *strip, ptrdiff_t most_rows, const fl_chance *chance)
{
    const size_t across = has_long_rows(strip) ? SPANS : (size_t)(chance->cols + FL_PHILOX_BYTES - 1) / FL_PHILOX_BYTES;
    const size_t boards = (size_t)chance->boards, pitch = (size_t)strip->drawn_pitch, size = (size_t)strip->drawn_size;
    fl_spans *const list = strip->spans;
    size_t band_rows = strip->axes ? (size_t)most_rows : 1, count = 0;
    while (2 * band_rows * boards * across <= SPANS && 2 * band_rows * BANDS_AT_ONCE <= (size_t)most_rows) band_rows *= 2;
    for (size_t board = 0; board < boards; board++) {
        const uint32_t number = fl_board_number(chance, (ptrdiff_t)board);
        for (size_t row = 0; row < band_rows; row++) for (size_t span = 0; span < across;) {
            fl_spans *const spans = list + count / SPANS;
            const size_t i = count++ % SPANS;
            spans->rows[LANE_OF_SPAN(i)] = row, spans->numbers[LANE_OF_SPAN(i)] = span, spans->boards[LANE_OF_SPAN(i)] = number;
            spans->places[i] = row * pitch + board * size + span * FL_PHILOX_BYTES;
            span += board + 1 < boards || row + 1 < band_rows || span + 1 < across || count % SPANS == 0;
        }
    }
    strip->span_count = (ptrdiff_t)count / SPANS, strip->band_rows = (ptrdiff_t)band_rows;
}

FL_INLINE void fill_bands(const int bands, uint8_t *noise, ptrdiff_t band_size, position start, position step,
                          const fl_spans *spans, const uint32_t *key)
{
    uint8_t drawn[BANDS_AT_ONCE * SPANS * FL_PHILOX_BYTES];
    draw(bands, drawn, start, step, spans, key);
    UNROLLED for (int band = 0; band < bands; band++) UNROLLED for (int i = 0; i < SPANS; i++)
        memcpy(noise + band * band_size + spans[band * step.listed].places[i], drawn + (band * SPANS + i) * FL_PHILOX_BYTES, FL_PHILOX_BYTES);
}

/* The last band may run on into the next row, whose noise is written later. */
FL_INLINE void fill_long_row(uint8_t *noise, ptrdiff_t cols, uint32_t row, const fl_spans *spans, const uint32_t *key)
{
    const ptrdiff_t band_size = SPANS * FL_PHILOX_BYTES;
    const position step = {.span = SPANS};
    ptrdiff_t x = 0;
    for (; x + (BANDS_AT_ONCE - 1) * band_size < cols; x += BANDS_AT_ONCE * band_size)
        draw(BANDS_AT_ONCE, noise + x, (position){.row = row, .span = (uint32_t)(x / FL_PHILOX_BYTES)}, step, spans, key);
    for (; x < cols; x += band_size) draw(1, noise + x, (position){.row = row, .span = (uint32_t)(x / FL_PHILOX_BYTES)}, step, spans, key);
}

/* Only one word of the counters changes in each inner loop, so the compiler lifts part of the first rounds out of it. */
static void fill_noise(const fl_strip *strip, uint32_t top, const uint32_t *key)
{
    const ptrdiff_t rows = strip->rows, pitch = strip->drawn_pitch, band_rows = strip->band_rows;
    const uint32_t own_key[2] = {key[0], key[1]};
    const position step = {.row = (uint32_t)band_rows};
    uint8_t *const noise = strip->drawn;
    for (ptrdiff_t k = 0; k < strip->span_count; k++) {
        const fl_spans spans = strip->spans[k];
        ptrdiff_t y = 0;
        if (has_long_rows(strip)) for (; y < rows; y++) fill_long_row(noise + y * pitch, strip->cols, top + (uint32_t)y, &spans, own_key);
        for (; y + (BANDS_AT_ONCE - 1) * band_rows < rows; y += BANDS_AT_ONCE * band_rows)
            fill_bands(BANDS_AT_ONCE, noise + y * pitch, band_rows * pitch, (position){.row = top + (uint32_t)y}, step, &spans, own_key);
        for (; y < rows; y += band_rows) fill_bands(1, noise + y * pitch, 0, (position){.row = top + (uint32_t)y}, step, &spans, own_key);
    }
    const ptrdiff_t unit = within(fl_least_interleaved(strip->lanes), VEC_BYTES);
    if (strip->lanes > 1) interleave(strip->noise, noise, strip->drawn_size, strip->lanes, (rows * pitch + unit - 1) & -unit, 1);
}

/* The boards are listed from 0, so that one list serves every chain. */
static void fill_chain_noise(const fl_strip *strip, uint32_t first_board, const uint32_t *key)
{
    const position start = {.board = first_board}, step = {.listed = 1};
    const uint32_t own_key[2] = {key[0], key[1]};
    const fl_spans *spans = strip->spans, *const end = spans + strip->span_count;
    uint8_t *const noise = strip->noise;
    for (; end - spans >= BANDS_AT_ONCE; spans += BANDS_AT_ONCE) fill_bands(BANDS_AT_ONCE, noise, 0, start, step, spans, own_key);
    for (; spans < end; spans++) fill_bands(1, noise, 0, start, step, spans, own_key);
}
