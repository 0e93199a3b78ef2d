/* Giving each of many small boards its own edges, when they are counted as one. */

/* Adds to each number of a chain those before and after it along one axis. */
FL_INLINE void add_along(const fl_edge edge, fl_axis axis, vec wall, uint8_t *sums, const uint8_t *numbers, ptrdiff_t count)
{
#define BESIDE(is_at_edge, at, other_side) (edge == FL_DEAD ? vec_without(vec_load(at), vec_load(is_at_edge + x)) : \
    choose(vec_load(is_at_edge + x), edge == FL_WRAP ? vec_load(at + (other_side)) : wall, vec_load(at)))
    IN_PAIRS for (ptrdiff_t x = 0; x < count; x += VEC_BYTES) {
        const vec before = BESIDE(axis.is_first, numbers + x - axis.step, axis.length);
        const vec after = BESIDE(axis.is_last, numbers + x + axis.step, -axis.length);
        vec_store(sums + x, vec_add8(vec_add8(before, after), vec_load(numbers + x)));
    }
}

/* Counts the 3x3 squares of a chain (arrays/chains.pxi), across and then down. */
static void count_chain(const fl_strip *strip, const fl_axis *axes, const fl_plan *plan)
{
    uint8_t *const rows[2] = {strip->counts, strip->spare};
    weigh(strip->counts, strip->states, strip, plan);
    for (int i = 0; i < 2; i++) {
        const uint8_t wall = (uint8_t)(plan->weights[axes[i].edge & 1] * (i ? 3 : 1));
        if (axes[i].edge == FL_WRAP) add_along(FL_WRAP, axes[i], vec_splat8(0), rows[!i], rows[i], strip->cols);
        else if (wall) add_along(FL_ALIVE, axes[i], vec_splat8(wall), rows[!i], rows[i], strip->cols);
        else add_along(FL_DEAD, axes[i], vec_splat8(0), rows[!i], rows[i], strip->cols);
    }
}

/* Sets the gaps of a shelf (arrays/shelves.pxi) to what lies beyond its boards. `gaps` has two rows,
 * with 0xFF in the cells just before each board, and then in those just after. */
static void fill_gaps(uint8_t *cells, ptrdiff_t pitch, ptrdiff_t rows, ptrdiff_t width, const uint8_t *gaps,
                      ptrdiff_t board_cols, fl_edge edge)
{
    const vec wall = vec_splat8((uint8_t)edge);
    for (ptrdiff_t x = 0; x < width; x += VEC_BYTES) {
        const vec before = vec_load(gaps + x), after = vec_load(gaps + pitch + x), either = vec_or(before, after);
        if (!vec_nonzero_bytes(either)) continue;
        for (uint8_t *at = cells + x; at < cells + rows * pitch; at += pitch) {
            const vec beyond = edge == FL_WRAP ? choose(before, vec_load(at + board_cols), vec_load(at - board_cols)) : wall;
            vec_store(at, choose(either, beyond, vec_load(at)));
        }
    }
}
