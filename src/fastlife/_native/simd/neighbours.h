/* Counts of live neighbours, one byte a cell. */

typedef struct { vec sides, all; } row_counts;

FL_INLINE row_counts count_row(const uint8_t *states)
{
    const vec sides = vec_add8(vec_load(states - 1), vec_load(states + 1));
    row_counts counts = {sides, vec_add8(sides, vec_load(states))};
    return counts;
}

/* Walks down `n` columns, using each row's sums for three rows of counts. */
FL_INLINE void count_down(uint8_t *counts, ptrdiff_t stride, const uint8_t *states, ptrdiff_t pitch,
                          ptrdiff_t rows, ptrdiff_t n)
{
    row_counts up = count_row(states - pitch), here = count_row(states);
    for (ptrdiff_t y = 0; y < rows; y++) {
        const row_counts down = count_row(states + (y + 1) * pitch);
        store_some(counts + y * stride, vec_add8(vec_add8(up.all, down.all), here.sides), n);
        up = here, here = down;
    }
}

/* `states` are 0 or 1, with a margin of one cell on every side and a vector of them to spare. */
static void count_neighbours(uint8_t *counts, ptrdiff_t stride, const uint8_t *states, ptrdiff_t pitch,
                             ptrdiff_t rows, ptrdiff_t cols)
{
    EACH_VECTOR(cols, count_down(counts + x, stride, states + x, pitch, rows, n));
}
