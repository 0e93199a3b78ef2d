/* The two passes of twopass.pyx, a vector at a time: one byte a cell, updated in place.
 *
 * A row is in one of three conditions, from the top of the board down:
 *   finished   0 or 1, the next state
 *   marked     bit 0 is the state and bit 1 the next state (pass one has run)
 *   untouched  the caller's bytes, where anything but 0 is alive
 * Pass two, the shift from marked to finished, trails pass one by a row. A sweep takes several
 * rows from left to right together, so all but its last row are shifted before they leave the
 * registers. Cells are added down each column, and those sums move sideways in registers, because
 * an unaligned load just behind a store would stall.
 *
 * This serves B/S rules on rows too short, too long or too few for slices.h, which is faster on the rest.
 */

#ifdef VEC_HAS_LOOKUP
enum { SWEEP_ROWS = 4 }; /* these share six loads; more would spill the sixteen registers of AVX2 */
#else
enum { SWEEP_ROWS = 2 }; /* slices.h takes any board of four rows or more */
#endif
/* Aligned vectors are an eighth faster, which from this width repays one more at each end. */
enum { ALIGNED_FROM_COLS = 20 * VEC_BYTES };

typedef struct {
    uint8_t *above; /* marked */
    uint8_t *first;
    const uint8_t *below; /* untouched */
    ptrdiff_t stride;
    int is_followed; /* by more rows, for which the last row must stay marked */
    int is_only_row; /* then `above` is a wall or a copy, and need not be finished */
    int above_bit; /* where `above` has its old cells: bit 0, unless it is the middle line of a slice */
} byte_rows;

enum { TOTALS = 10 }; /* nine cells sum to 0 to 9 */

/* A B/S rule's entries, in a shuffle's table. With no shuffle, the totals whose entries are not 0 are tried in turn. */
typedef struct { vec total, entry; } live_total;
typedef struct {
    vec by_total;
    const live_total *first, *end;
    int is_life;
} byte_rule;

FL_INLINE byte_rule rule_for_bytes(const fl_circuit *circuit, live_total *totals)
{
    const void *const pieces[] = {circuit->by_total, circuit->by_total, circuit->by_total, circuit->by_total};
    live_total *end = totals;
#ifndef VEC_HAS_LOOKUP
    if (circuit->design != FL_LIFE) for (uint8_t total = 0; total < TOTALS; total++)
        if (circuit->by_total[total]) end->total = vec_splat8(total), end++->entry = vec_splat8(circuit->by_total[total]);
#endif
    const byte_rule rule = {vec_load_pieces(pieces), totals, end, circuit->design == FL_LIFE};
    return rule;
}

/* Pass one: the next state in bit 1, from the sum of all nine cells. Adding the cell to the rule's
 * entry gives bit 1 for each of the four fates: 0 never, 1 if alive, 2 always, 3 if dead. */
FL_INLINE vec decide(byte_rule rule, vec total, vec cell)
{
#ifdef VEC_HAS_LOOKUP
    return vec_add8(vec_lookup8(rule.by_total, total), cell);
#else
    vec fate = vec_splat8(0);
    if (rule.is_life) return vec_equal8(vec_or(vec_sub8(total, cell), cell), vec_splat8(3));
    for (const live_total *live = rule.first; live < rule.end; live++)
        fate = vec_or(fate, vec_if_equal8(total, live->total, live->entry));
    return vec_add8(fate, cell);
#endif
}

FL_INLINE vec mark(vec decided, vec cell) { return vec_or(vec_and(decided, vec_splat8(2)), cell); }

/* Pass two. */
FL_INLINE vec shift(vec marked)
{
#ifdef VEC_HAS_LOOKUP
    return vec_lookup8(vec_splat32(0x01010000), marked); /* one instruction; x86 cannot shift bytes */
#else
    return vec_and(vec_shr32(marked, 1), vec_splat8(1));
#endif
}

/* For each row of a sweep, its cell in one column plus those above and below. */
FL_INLINE void sum_column(const int height, byte_rows rows, ptrdiff_t column, uint8_t *sums)
{
    int cells[SWEEP_ROWS + 2];
    cells[0] = rows.above[column] & 1;
    UNROLLED for (int r = 0; r < height; r++) cells[r + 1] = rows.first[r * rows.stride + column] != 0;
    cells[height + 1] = rows.below[column] != 0;
    UNROLLED for (int r = 0; r < height; r++) sums[r] = (uint8_t)(cells[r] + cells[r + 1] + cells[r + 2]);
}

/* The same sums for the column just beyond one side. On a torus, that is `column`. */
FL_INLINE void sum_beyond(const int height, byte_rows rows, fl_edge sides, ptrdiff_t column, uint8_t *sums)
{
    if (sides == FL_WRAP) sum_column(height, rows, column, sums);
    else UNROLLED for (int r = 0; r < height; r++) sums[r] = (uint8_t)(3 * sides);
}

/* What a sweep carries from each vector of columns to the next, for each of its rows. */
typedef struct {
    vec sums[SWEEP_ROWS];    /* of each cell with those above and below it */
    vec partial[SWEEP_ROWS]; /* those plus the sums to their left */
    vec cells[SWEEP_ROWS];   /* which are loaded again instead, unless there are the 32 registers of AVX-512 */
} columns;

FL_INLINE int stays_marked(const int height, byte_rows rows, int r) { return r == height - 1 && rows.is_followed; }

/* Steps the vector behind x, if `has_behind`, and sums the one at x, or else takes the sums `beyond`.
 * Results go to the board, or to `aside`: the row above, finished, and then each of the sweep's, marked. */
FL_INLINE void move_right(const int height, byte_rule rule, byte_rows rows, ptrdiff_t x, const int has_behind,
                          const uint8_t *beyond, columns *carried, vec *aside)
{
    const vec zero = vec_splat8(0);
    vec up = zero, here = zero, down = zero, pair = zero;
    if (!beyond) {
        const vec marked = vec_load(rows.above + x);
        if (!rows.is_only_row) vec_store(aside ? (uint8_t *)aside : rows.above + x, shift(marked));
        up = vec_and(marked, vec_splat8(1));
        here = vec_clamp8(vec_load(rows.first + x));
    }
    UNROLLED for (int r = 0; r < height; r++) {
        uint8_t *row = rows.first + r * rows.stride;
        if (!beyond) down = vec_clamp8(vec_load((r == height - 1 ? rows.below : row + rows.stride) + x));
        if (r % 2 == 0) pair = vec_add8(here, down); /* which the next row shares */
        const vec sums = beyond ? vec_splat8(beyond[r]) : vec_add8(pair, r % 2 ? down : up);
        if (has_behind) {
            const vec cell = VEC_BYTES == 64 ? carried->cells[r] : vec_clamp8(vec_load(row + x - VEC_BYTES));
            const vec next = decide(rule, vec_add8(carried->partial[r], vec_next8(carried->sums[r], sums)), cell);
            if (aside) aside[r + 1] = mark(next, cell);
            else vec_store(row + x - VEC_BYTES, stays_marked(height, rows, r) ? mark(next, cell) : shift(next));
        }
        carried->partial[r] = vec_add8(sums, vec_previous8(carried->sums[r], sums));
        carried->sums[r] = sums, carried->cells[r] = here;
        up = here, here = down;
    }
}

/* Steps whole vectors from `start` to `end`, between columns whose sums are `left` and `right`. */
FL_INLINE void step_span(const int height, byte_rule rule, byte_rows rows, ptrdiff_t start, ptrdiff_t end,
                         const uint8_t *left, const uint8_t *right, vec *aside)
{
    columns carried;
    UNROLLED for (int r = 0; r < height; r++) carried.sums[r] = carried.partial[r] = vec_splat8(left[r]);
    move_right(height, rule, rows, start, 0, NULL, &carried, aside);
    /* The hardware prefetcher misses four short rows, so prefetch the next sweep's rows here. */
    const uintptr_t coming = (uintptr_t)rows.first + (uintptr_t)(rows.stride * (rows.stride < 0 ? 2 * height : height + 1));
    for (ptrdiff_t x = start + VEC_BYTES; x < end; x += VEC_BYTES) {
        UNROLLED for (int i = 0; i < height * VEC_BYTES; i += FL_CACHE_LINE)
            FL_PREFETCH((const void *)(coming + (uintptr_t)(height * x + i)));
        move_right(height, rule, rows, x, 1, NULL, &carried, aside);
    }
    move_right(height, rule, rows, end, 1, right, &carried, aside);
}

FL_INLINE void put_back(const int height, byte_rows rows, ptrdiff_t x, const vec *aside)
{
    if (!rows.is_only_row) vec_store(rows.above + x, aside[0]);
    UNROLLED for (int r = 0; r < height; r++)
        vec_store(rows.first + r * rows.stride + x, stays_marked(height, rows, r) ? aside[r + 1] : shift(aside[r + 1]));
}

/* Whole vectors start at column `head`. What is left at either end is covered by one that overlaps
 * them: it is worked out first, while the rows are untouched, and stored last. */
FL_INLINE void sweep(const int height, byte_rule rule, byte_rows rows, ptrdiff_t head, ptrdiff_t cols,
                     fl_edge sides)
{
    const ptrdiff_t end = cols - ((cols - head) & (VEC_BYTES - 1));
    uint8_t left[SWEEP_ROWS], right[SWEEP_ROWS], inner[SWEEP_ROWS];
    vec first[SWEEP_ROWS + 1], last[SWEEP_ROWS + 1];
    sum_beyond(height, rows, sides, cols - 1, left);
    sum_beyond(height, rows, sides, 0, right);
    if (head) {
        sum_column(height, rows, VEC_BYTES, inner);
        step_span(height, rule, rows, 0, VEC_BYTES, left, inner, first);
        sum_column(height, rows, head - 1, left);
    }
    if (end < cols) {
        sum_column(height, rows, cols - VEC_BYTES - 1, inner);
        step_span(height, rule, rows, cols - VEC_BYTES, cols, inner, right, last);
        sum_column(height, rows, end, right);
    }
    step_span(height, rule, rows, head, end, left, right, NULL);
    if (head) put_back(height, rows, 0, first);
    if (end < cols) put_back(height, rows, cols - VEC_BYTES, last);
}

/* Sweeps take `most` rows, and then any that are left one by one. */
FL_INLINE void sweep_down(const int most, const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides)
{
    live_total totals[TOTALS];
    rows.is_only_row = most == 1;
    const byte_rule rule = rule_for_bytes(circuit, totals);
    const uint8_t *const bottom = rows.below;
    const int can_align = cols >= ALIGNED_FROM_COLS && rows.stride % VEC_BYTES == 0;
    const ptrdiff_t head = can_align ? (0 - (uintptr_t)rows.first) & (VEC_BYTES - 1) : 0;
    for (;;) {
        const int height = count >= most ? most : 1;
        count -= height;
        rows.is_followed = count > 0;
        rows.below = count ? rows.first + height * rows.stride : bottom;
        /* The first two calls differ in what the compiler knows, which keeps a branch out of the loop. */
        if (most == SWEEP_ROWS && height == most && count) sweep(most, rule, rows, head, cols, sides);
        else if (height == most) sweep(most, rule, rows, head, cols, sides);
        else sweep(1, rule, rows, 0, cols, sides);
        if (!count) return;
        rows.first += height * rows.stride;
        rows.above = rows.first - rows.stride;
    }
}

/* Setting up the loops for more rows would take a short board as long as stepping it. */
FL_OUTLINE void sweep_one_row(const fl_circuit *circuit, byte_rows rows, ptrdiff_t cols, fl_edge sides)
{
    sweep_down(1, circuit, rows, 1, cols, sides);
}

FL_OUTLINE void sweep_few_rows(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides)
{
    sweep_down(2, circuit, rows, count, cols, sides);
}

FL_OUTLINE void sweep_many_rows(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides)
{
    sweep_down(SWEEP_ROWS, circuit, rows, count, cols, sides);
}

FL_INLINE void sweep_wide(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides)
{
    if (count == 1) sweep_one_row(circuit, rows, cols, sides);
    else if (count < SWEEP_ROWS) sweep_few_rows(circuit, rows, count, cols, sides);
    else sweep_many_rows(circuit, rows, count, cols, sides);
}

/* A row that fits a vector: its cells, and each of them plus those beside it. */
typedef struct { vec cells, sums; } narrow_row;

/* Wider vectors can be filled straight from memory, which is quicker than by way of a comparison. */
FL_INLINE vec splat_state(uint8_t cell) { return VEC_BYTES > 16 ? vec_clamp8(vec_splat8(cell)) : vec_splat8(cell != 0); }

FL_INLINE narrow_row read_narrow(const int is_full, const uint8_t *row, ptrdiff_t cols, fl_edge sides, vec in_row)
{
    const vec cells = vec_clamp8(is_full ? vec_load(row) : vec_load_part(row, cols));
    const vec right = sides != FL_WRAP ? vec_splat8(sides) : is_full ? cells : splat_state(row[0]);
    const vec closed = is_full ? cells : vec_or(cells, vec_without(right, in_row));
    /* Only the last byte of `left` matters. Taking it from `closed` spares a shuffle between 16-byte pieces. */
    const vec left = is_full ? right : sides == FL_WRAP ? splat_state(row[cols - 1]) : VEC_BYTES > 16 ? closed : right;
    const narrow_row read = {cells, vec_add8(vec_add8(vec_previous8(left, closed), closed), vec_next8(closed, left))};
    return read;
}

FL_INLINE void walk_narrow(const int is_full, byte_rule rule, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge sides)
{
    const vec in_row = leading_bytes(cols), bottom = read_narrow(is_full, rows.below, cols, sides, in_row).sums;
    vec up = read_narrow(is_full, rows.above, cols, sides, in_row).sums;
    narrow_row here = read_narrow(is_full, rows.first, cols, sides, in_row);
    uint8_t *row = rows.first;
#define FINISH_ROW(down) do { \
        const vec next = shift(decide(rule, vec_add8(vec_add8(up, here.sums), down), here.cells)); \
        if (is_full) vec_store(row, next); else vec_store_part(row, next, cols); \
    } while (0)
    for (; --count; row += rows.stride) {
        const narrow_row down = read_narrow(is_full, row + rows.stride, cols, sides, in_row);
        FINISH_ROW(down.sums);
        up = here.sums, here = down;
    }
    FINISH_ROW(bottom);
#undef FINISH_ROW
}

/* Rows that fit a vector need no loop across them, and no marks: their old sums stay in registers. */
FL_INLINE void sweep_narrow(const fl_circuit *circuit, byte_rows rows, ptrdiff_t count, ptrdiff_t cols, fl_edge ends, fl_edge sides)
{
    live_total totals[TOTALS];
    const byte_rule rule = rule_for_bytes(circuit, totals);
    uint8_t wall[VEC_BYTES];
    vec_store(wall, vec_splat8(ends));
    if (!rows.above) rows.below = rows.above = wall;
    /* In each range of widths the compiler knows how to load and store a row, and need not choose for each. */
#define WALK_PARTS() (sides == FL_DEAD ? walk_narrow(0, rule, rows, count, cols, FL_DEAD) : walk_narrow(0, rule, rows, count, cols, sides))
    if (cols < 4) WALK_PARTS();
    else if (cols < 8) WALK_PARTS();
    else if (cols < 16) WALK_PARTS();
    else if (cols < VEC_BYTES) WALK_PARTS();
    else if (sides == FL_WRAP) walk_narrow(1, rule, rows, count, cols, FL_WRAP);
    else walk_narrow(1, rule, rows, count, cols, sides == FL_ALIVE ? FL_ALIVE : FL_DEAD);
#undef WALK_PARTS
}
