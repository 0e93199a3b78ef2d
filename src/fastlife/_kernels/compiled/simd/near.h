/* Counting within 3x3 cells and deciding them, in one pass over two rows at a time.
 *
 * The pass takes in a vector's width of four rows, and adds up their weights down each column.
 * Shifting those sums sideways gives the counts of the vector before, which is only then
 * overwritten. The row above has already been stepped, so its weights come from `strip->above`, and
 * are replaced by those of the lower row. Nothing else goes through memory.
 */

/* What a pass does with the counts. */
typedef enum { WRITE_COUNTS, FIND_ENTRIES, STEP_CELLS } near_task;

/* These are constants, so each choice of them is compiled to a loop of its own. */
typedef struct { fl_method method; near_task task; map_size size; } near_kind;

/* What each column of a row adds to the counts of the cell to its east, its own and that to its west. */
typedef struct { vec to_east, own, to_west; } column_sums;

typedef struct {
#ifdef VEC_HAS_LOOKUP
    held_plan held;
#endif
    const fl_plan *plan;
    vec mask[9], hole;
    uint8_t *above, *rows[2], *out[2]; /* the last are for counts or entries */
    const uint8_t *below;
    int has_two_rows;
    column_sums sums[2]; /* of the vector that is to be finished next */
    vec so_far[2];       /* its counts, but for the cells to the east */
} near_pass;

FL_INLINE vec weights_of(const near_kind kind, const near_pass *pass, const uint8_t *states, ptrdiff_t n)
{
#ifdef VEC_HAS_LOOKUP
    return mapped(kind.size, pass->held.weight, load_states(&pass->held, states, n));
#else
    uint8_t weights[VEC_BYTES] = {0};
    if (counts_live_cells(pass->plan)) return vec_clamp8(load_some(states, n));
    for (ptrdiff_t i = 0; i < n; i++) weights[i] = (uint8_t)pass->plan->weights[states[i]];
    return vec_load(weights);
#endif
}

FL_INLINE vec masked_sum(const vec *mask, const vec *weights)
{
    return vec_add8(vec_add8(vec_and(weights[0], mask[0]), vec_and(weights[1], mask[3])), vec_and(weights[2], mask[6]));
}

/* Takes the weights of four rows, and gives the sums for the upper or the lower of the middle two. */
FL_INLINE column_sums sum_columns(const fl_method method, const near_pass *pass, const vec *weights, const int row)
{
    if (method == FL_NEAR) {
        const column_sums sums = {masked_sum(pass->mask, weights + row), masked_sum(pass->mask + 1, weights + row),
                                  masked_sum(pass->mask + 2, weights + row)};
        return sums;
    }
    const vec sum = method == FL_ROW ? weights[1 + row] : vec_add8(vec_add8(weights[1], weights[2]), weights[3 * row]);
    const column_sums sums = {sum, sum, sum};
    return sums;
}

/* Gets the weights of `n` columns, and follows those with the four of the column `beyond` the board. */
FL_INLINE void take_in(const near_kind kind, const near_pass *pass, vec *weights, ptrdiff_t x, ptrdiff_t n, const uint8_t *beyond)
{
    weights[0] = vec_load(pass->above + x);
    UNROLLED for (int i = 0; i < 2; i++) weights[1 + i] = weights_of(kind, pass, pass->rows[i] + x, n);
    weights[3] = weights_of(kind, pass, pass->below + x, n);
    vec_store(pass->above + x, pass->has_two_rows ? weights[2] : weights[1]);
    if (n == VEC_BYTES) return;
    UNROLLED for (int i = 0; i < 4; i++) weights[i] = choose(leading_bytes(n), weights[i], vec_splat8(beyond[i]));
}

/* Given the weights of the next vector, finishes `n` columns from `x`, if any, and moves on. */
FL_INLINE void move_on(const near_kind kind, near_pass *pass, const vec *weights, ptrdiff_t x, ptrdiff_t n)
{
    UNROLLED for (int row = 0; row < 2; row++) {
        const column_sums next = sum_columns(kind.method, pass, weights, row);
        const vec counts = vec_add8(pass->so_far[row], vec_next8(pass->sums[row].to_west, next.to_west));
        pass->so_far[row] = vec_add8(vec_previous8(pass->sums[row].to_east, next.to_east), next.own);
        pass->sums[row] = next;
        if (!n || (row && !pass->has_two_rows)) continue;
        if (kind.task == WRITE_COUNTS) {
            const vec own = vec_and(vec_clamp8(load_some(pass->rows[row] + x, n)), pass->hole);
            store_some(pass->out[row] + x, vec_sub8(counts, own), n);
        }
#ifdef VEC_HAS_LOOKUP
        else decide_vector(kind.size, kind.task == FIND_ENTRIES, &pass->held, pass->rows[row],
                           mapped(kind.size, pass->held.column, counts), pass->out[row], x, n);
#endif
    }
}

/* The four weights of the column beyond one end of the rows. On a torus that is column `x`. */
FL_INLINE void look_beyond(uint8_t *weights, const near_pass *pass, fl_edge sides, ptrdiff_t x)
{
    const uint32_t *const of_state = pass->plan->weights;
    if (sides != FL_WRAP) {
        memset(weights, (int)of_state[sides], 4);
        return;
    }
    weights[0] = pass->above[x], weights[3] = (uint8_t)of_state[pass->below[x]];
    UNROLLED for (int i = 0; i < 2; i++) weights[1 + i] = (uint8_t)of_state[pass->rows[i][x]];
}

FL_INLINE void pass_over_rows(const near_kind kind, near_pass *pass, ptrdiff_t cols, fl_edge sides)
{
    uint8_t west[4], east[4];
    vec weights[4];
    look_beyond(west, pass, sides, cols - 1);
    look_beyond(east, pass, sides, 0);
    UNROLLED for (int i = 0; i < 4; i++) weights[i] = vec_splat8(west[i]);
    UNROLLED for (int row = 0; row < 2; row++)
        pass->sums[row] = sum_columns(kind.method, pass, weights, row), pass->so_far[row] = weights[0];
    take_in(kind, pass, weights, 0, cols < VEC_BYTES ? cols : VEC_BYTES, east);
    move_on(kind, pass, weights, 0, 0);
    ptrdiff_t x = 0;
    for (; x + 2 * VEC_BYTES <= cols; x += VEC_BYTES) {
        take_in(kind, pass, weights, x + VEC_BYTES, VEC_BYTES, east);
        move_on(kind, pass, weights, x, VEC_BYTES);
    }
    if (x + VEC_BYTES < cols) {
        take_in(kind, pass, weights, x + VEC_BYTES, cols - x - VEC_BYTES, east);
        move_on(kind, pass, weights, x, VEC_BYTES);
        x += VEC_BYTES;
    }
    UNROLLED for (int i = 0; i < 4; i++) weights[i] = vec_splat8(east[i]);
    move_on(kind, pass, weights, x, cols - x);
}

FL_INLINE void pass_over_strip(const near_kind kind, const fl_strip *strip, const fl_plan *plan,
                               uint8_t *out, ptrdiff_t out_stride, int has_hole)
{
    near_pass pass;
#ifdef VEC_HAS_LOOKUP
    pass.held = hold_plan(plan);
#endif
    pass.plan = plan, pass.above = strip->above, pass.hole = vec_splat8((uint8_t)has_hole);
    UNROLLED for (int i = 0; i < 9; i++) pass.mask[i] = vec_splat8(plan->near_mask[i]);
    for (ptrdiff_t y = 0; y < strip->rows; y += 2) {
        pass.has_two_rows = y + 1 < strip->rows;
        pass.rows[0] = strip->states + y * strip->stride;
        pass.rows[1] = pass.has_two_rows ? pass.rows[0] + strip->stride : (uint8_t *)strip->below;
        pass.below = y + 2 < strip->rows ? pass.rows[1] + strip->stride : strip->below;
        if (kind.task != STEP_CELLS)
            pass.out[0] = out + y * out_stride, pass.out[1] = pass.out[0] + pass.has_two_rows * out_stride;
        pass_over_rows(kind, &pass, strip->cols, strip->sides);
    }
}

#define BY_METHOD(task, size, ...) do { \
    const near_kind square = {FL_SQUARE, task, size}, row = {FL_ROW, task, size}, other = {FL_NEAR, task, size}; \
    if (plan->method == FL_SQUARE) pass_over_strip(square, strip, plan, __VA_ARGS__); \
    else if (plan->method == FL_ROW) pass_over_strip(row, strip, plan, __VA_ARGS__); \
    else pass_over_strip(other, strip, plan, __VA_ARGS__); \
} while (0)

/* Writes out the counts of any method. With a hole, which needs weights of 0 and 1, no cell counts itself. */
static void write_counts(uint8_t *out, ptrdiff_t stride, const fl_strip *strip, const fl_plan *plan, int has_hole)
{
    if (plan->method > FL_NEAR) {
        for (ptrdiff_t y = 0; y < strip->rows; y++)
            BY_COUNT_BYTES(plan->count_bytes, write_counts, out + y * stride, strip->counts[y],
                           has_hole ? strip->states + y * strip->stride : NULL, strip->cols);
    } else if (plan->last_state < 16) {
        BY_METHOD(WRITE_COUNTS, TINY, out, stride, has_hole);
    } else {
        BY_METHOD(WRITE_COUNTS, ANY_SIZE, out, stride, has_hole);
    }
}

#ifdef VEC_HAS_LOOKUP
/* Steps a strip whose counts take one byte or, under chance, finds its entries. */
static void decide_cells(const fl_strip *strip, const fl_plan *plan)
{
    const int is_random = plan->further_outcomes, is_tiny = plan->is_tiny, column_pieces = plan->column.pieces;
    const int have_one_piece = plan->weight.pieces + plan->row.pieces + plan->change.pieces == 3;
    if (plan->method > FL_NEAR) {
        if (is_random) decide_counted(ANY_SIZE, ANY_SIZE, 1, strip, plan);
        else if (!is_tiny) decide_counted(ANY_SIZE, ANY_SIZE, 0, strip, plan);
        else if (column_pieces == 1) decide_counted(TINY, ONE_PIECE, 0, strip, plan);
        else if (column_pieces == 2) decide_counted(TINY, TWO_PIECES, 0, strip, plan);
        else decide_counted(TINY, ANY_SIZE, 0, strip, plan);
    }
    else if (is_random && is_tiny) BY_METHOD(FIND_ENTRIES, TINY, strip->entries, strip->pitch, 0);
    else if (is_random) BY_METHOD(FIND_ENTRIES, ANY_SIZE, strip->entries, strip->pitch, 0);
    else if (is_tiny) BY_METHOD(STEP_CELLS, TINY, NULL, 0, 0);
    else if (have_one_piece && column_pieces == 1) BY_METHOD(STEP_CELLS, ONE_PIECE, NULL, 0, 0);
    else BY_METHOD(STEP_CELLS, ANY_SIZE, NULL, 0, 0);
}
#else
#define decide_cells NULL
#endif
#undef BY_METHOD
