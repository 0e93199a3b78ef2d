/* The inner loop of the two-pass kernel: one byte a cell, updated in place.
 *
 * A row is in one of three conditions, from the top of the board down:
 *   finished   0 or 1, the next state
 *   marked     bit 0 is the state and bit 1 the next state (pass one has run)
 *   untouched  the caller's bytes, where anything but 0 is alive
 * Pass two, the shift from marked to finished, trails pass one by a row. A sweep takes several
 * rows from left to right together, so all but its last row are shifted before they leave the
 * registers. Cells are added down each column, and those sums move sideways in registers, because
 * an unaligned load just behind a store would stall.
 */

/* Four rows share six loads; more would spill the sixteen registers of SSE2 and AVX2. */
enum { SWEEP_ROWS = 4 };

typedef struct {
    uint8_t *above; /* marked */
    uint8_t *first;
    const uint8_t *below; /* untouched */
    ptrdiff_t stride;
} sweep_rows;

/* 2 in each cell that lives next. `total` counts the cell itself too. */
FL_INLINE vec next_in_bit_one(const int life, const fl_rule *rule, vec by_total, vec total, vec cell)
{
    if (life) {
        vec lives = vec_equal8(vec_or(vec_sub8(total, cell), cell), vec_splat8(3));
        return vec_and(lives, vec_splat8(2));
    }
#ifdef VEC_HAS_LOOKUP
    vec fates = vec_lookup8(by_total, total);
    (void)rule;
#else
    vec fates = vec_splat8(0);
    (void)by_total;
    for (uint8_t sum = 0; sum <= 9; sum++) {
        if (rule->by_total[sum])
            fates = vec_or(fates, vec_and(vec_equal8(total, vec_splat8(sum)), vec_splat8(rule->by_total[sum])));
    }
#endif
    vec lives = vec_clamp8(vec_and(fates, vec_add8(cell, vec_splat8(1))));
    return vec_add8(lives, lives);
}

/* Sums each cell of n columns with those above and below it, and runs pass two on the row above. */
FL_INLINE void sum_columns(const int height, sweep_rows rows, ptrdiff_t x, ptrdiff_t n, vec *sums)
{
    vec cells[SWEEP_ROWS + 2], marked = load_some(rows.above + x, n);
    cells[0] = vec_and(marked, vec_splat8(1));
    UNROLLED for (int r = 0; r < height; r++)
        cells[r + 1] = vec_clamp8(load_some(rows.first + r * rows.stride + x, n));
    cells[height + 1] = vec_clamp8(load_some(rows.below + x, n));
    store_some(rows.above + x, vec_halve8(marked), n);
    UNROLLED for (int r = 0; r < height; r++) /* rows 0 and 1 share an addition, as do 2 and 3 */
        sums[r] = vec_add8(vec_add8(cells[r | 1], cells[(r | 1) + 1]), cells[r + 2 * (r & 1)]);
}

/* Runs pass one on n columns, and pass two on all their rows but the last. `sums` are theirs,
 * `partial` adds the sums to their left, and both move on to the `following` columns. */
FL_INLINE void mark_columns(const int height, const int life, const fl_rule *rule, vec by_total,
                            sweep_rows rows, ptrdiff_t x, ptrdiff_t n,
                            vec *partial, vec *sums, const vec *following)
{
    UNROLLED for (int r = 0; r < height; r++) {
        uint8_t *cells = rows.first + r * rows.stride + x;
        vec cell = vec_clamp8(load_some(cells, n));
        vec total = vec_add8(partial[r], vec_next8(sums[r], following[r]));
        vec marked = vec_or(cell, next_in_bit_one(life, rule, by_total, total, cell));
        store_some(cells, r == height - 1 ? marked : vec_halve8(marked), n);
        partial[r] = vec_add8(following[r], vec_previous8(sums[r], following[r]));
        sums[r] = following[r];
    }
}

/* The column sums just beyond one side, which on a torus are those of `column`. */
FL_INLINE void sum_beyond(const int height, sweep_rows rows, fl_edge sides, ptrdiff_t column, uint8_t *sums)
{
    int cells[SWEEP_ROWS + 2];
    if (sides != FL_WRAP) {
        UNROLLED for (int r = 0; r < height; r++) sums[r] = (uint8_t)(3 * sides);
        return;
    }
    cells[0] = rows.above[column] & 1;
    UNROLLED for (int r = 0; r < height; r++) cells[r + 1] = rows.first[r * rows.stride + column] != 0;
    cells[height + 1] = rows.below[column] != 0;
    UNROLLED for (int r = 0; r < height; r++) sums[r] = (uint8_t)(cells[r] + cells[r + 1] + cells[r + 2]);
}

/* The sums of the last 0 <= n < VEC_BYTES columns, followed by those beyond the right side. */
FL_INLINE void sum_tail(const int height, sweep_rows rows, ptrdiff_t x, ptrdiff_t n, const uint8_t *right, vec *sums)
{
    if (!n) {
        UNROLLED for (int r = 0; r < height; r++) sums[r] = vec_splat8(right[r]);
        return;
    }
    sum_columns(height, rows, x, n, sums);
    UNROLLED for (int r = 0; r < height; r++)
        sums[r] = vec_or(sums[r], vec_without(vec_splat8(right[r]), leading_bytes(n)));
}

FL_INLINE void sweep(const int height, const int life, const fl_rule *rule, vec by_total,
                     sweep_rows rows, ptrdiff_t cols, fl_edge sides)
{
    const ptrdiff_t tail = cols % VEC_BYTES, whole = cols - tail;
    vec sums[SWEEP_ROWS], partial[SWEEP_ROWS], following[SWEEP_ROWS];
    uint8_t left[SWEEP_ROWS], right[SWEEP_ROWS];
    sum_beyond(height, rows, sides, cols - 1, left);
    sum_beyond(height, rows, sides, 0, right);

    if (whole) sum_columns(height, rows, 0, VEC_BYTES, sums);
    else sum_tail(height, rows, 0, tail, right, sums);
    UNROLLED for (int r = 0; r < height; r++)
        partial[r] = vec_add8(sums[r], vec_previous8(vec_splat8(left[r]), sums[r]));
    if (whole) {
        for (ptrdiff_t x = VEC_BYTES; x < whole; x += VEC_BYTES) {
            sum_columns(height, rows, x, VEC_BYTES, following);
            mark_columns(height, life, rule, by_total, rows, x - VEC_BYTES, VEC_BYTES, partial, sums, following);
        }
        sum_tail(height, rows, whole, tail, right, following);
        mark_columns(height, life, rule, by_total, rows, whole - VEC_BYTES, VEC_BYTES, partial, sums, following);
    }
    if (tail) { /* what follows the tail reaches no cell */
        UNROLLED for (int r = 0; r < height; r++) following[r] = sums[r];
        mark_columns(height, life, rule, by_total, rows, whole, tail, partial, sums, following);
    }
}

FL_INLINE void sweep_down(const int life, const fl_rule *rule, sweep_rows rows, ptrdiff_t count,
                          ptrdiff_t cols, fl_edge sides)
{
    const void *const pieces[] = {rule->by_total, rule->by_total, rule->by_total, rule->by_total};
    const vec by_total = vec_load_pieces(pieces);
    const uint8_t *const bottom = rows.below;
    for (;;) {
        const int height = count >= SWEEP_ROWS ? SWEEP_ROWS : 1;
        count -= height;
        rows.below = count ? rows.first + height * rows.stride : bottom;
        if (height == SWEEP_ROWS) sweep(SWEEP_ROWS, life, rule, by_total, rows, cols, sides);
        else sweep(1, life, rule, by_total, rows, cols, sides);
        if (!count) return;
        rows.first += height * rows.stride;
        rows.above = rows.first - rows.stride;
    }
}

/* Takes a marked row `above` and rows >= 1 untouched ones, and leaves all finished but the last,
 * which is marked. `below` is only read. The rule must be FL_LIFE or FL_TOTALISTIC. */
static void mark_rows(uint8_t *first, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t cols,
                      uint8_t *above, const uint8_t *below, fl_edge sides, const fl_rule *rule)
{
    const sweep_rows top = {above, first, below, stride};
    if (rule->family == FL_LIFE) sweep_down(1, rule, top, rows, cols, sides);
    else sweep_down(0, rule, top, rows, cols, sides);
}

/* Pass two alone. */
static void shift_row(uint8_t *row, ptrdiff_t cols)
{
    EACH_VECTOR(cols, store_some(row + x, vec_halve8(load_some(row + x, n)), n));
}
