/* Squares of 32x32 cells: the work of a tile, and HashLife's base case.
 *
 * A row is a 32-bit word whose lowest bit is its westmost cell. Each generation spoils one more cell
 * at the edges of the square, and callers keep only the centre.
 *
 * B/S circuits are so short that a square is stepped whole, in registers. The others are about six
 * times as long, so a batch of squares is stepped in memory, and only the rows that may change.
 */

enum { SQUARE_VECTORS = FL_SQUARE_SIDE * 4 / VEC_BYTES, VECTOR_ROWS = VEC_BYTES / 4 };
enum { SQUARE_BATCH = 16 }; /* enough to hide the wait for each generation's stores */
enum { LEAST_PACKED_BATCH = 7 }; /* fewer squares would wait longer for their packed rows than they save */

FL_INLINE vec from_west(vec rows) { return vec_shl32(rows, 1); }
FL_INLINE vec from_east(vec rows) { return vec_shr32(rows, 1); }

/* The last row counts as lying above the first, so rows may be held in any rotation. */
FL_INLINE void step_in_registers(const fl_design design, const fl_circuit *circuit, vec *rows, int generations)
{
    vec above[SQUARE_VECTORS], below[SQUARE_VECTORS], palette[TOTALISTIC_PALETTE];
    start_palette(design, palette);
    for (; generations; generations--, circuit = circuit->following) {
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            above[i] = vec_previous32(rows[(i + SQUARE_VECTORS - 1) % SQUARE_VECTORS], rows[i]);
            below[i] = vec_next32(rows[i], rows[(i + 1) % SQUARE_VECTORS]);
        }
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            line_sum column = sum_line(above[i], below[i], rows[i]);
            line_sum west = {from_west(column.ones), from_west(column.twos)};
            line_sum east = {from_east(column.ones), from_east(column.twos)};
            total sum = sum_lines(west, column, east);
            rows[i] = design == FL_LIFE ? life(sum, rows[i]) : totalistic(circuit->terms, palette, sum, rows[i]);
        }
    }
}

/* Squares one after another, twice over. The rows at their edges read into the gaps. */
typedef struct {
    vec gap, even[SQUARE_BATCH * SQUARE_VECTORS], middle_gap, odd[SQUARE_BATCH * SQUARE_VECTORS], last_gap;
} square_batch;

/* A bit for each row, or column, that is at least `margin` from the edges. */
FL_INLINE uint32_t inside(int margin) { return (UINT32_MAX << 2 * margin) >> margin; }

/* Adds the first row of each vector that is needed to cover `rows`, with no branch to mispredict. */
FL_INLINE int cover(uint32_t rows, int square, uint16_t *starts, int count)
{
    UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
        const int start = fl_lowest_bit(rows | (1u << (FL_SQUARE_SIDE - VECTOR_ROWS)));
        starts[count] = (uint16_t)(square * FL_SQUARE_SIDE + start);
        count += rows != 0;
        rows &= ~(((1u << VECTOR_ROWS) - 1) << start);
    }
    return count;
}

FL_INLINE vec step_vector(const fl_design design, const fl_circuit *circuit, vec *palette,
                          const uint32_t *above, const uint32_t *rows, const uint32_t *below)
{
    const vec up = held(vec_load(above)), here = held(vec_load(rows)), down = held(vec_load(below));
    const window cells = {from_west(up),   up,   from_east(up),
                          from_west(here), here, from_east(here),
                          from_west(down), down, from_east(down)};
    return by_window(design, circuit, palette, cells);
}

/* These two step the `wanted` rows of each square from `now` to `next`. They add the rows that differ
 * from what `next` held, in the `unspoilt` columns, to `changed`. The first steps the rows where they lie. */
FL_INLINE void step_covered_rows(const fl_design design, const fl_circuit *circuit, vec *palette,
                                 const uint32_t *now, uint32_t *next, int count, const uint32_t *wanted,
                                 uint32_t unspoilt, uint32_t *changed)
{
    uint16_t starts[SQUARE_BATCH * SQUARE_VECTORS + 1];
    int vectors = 0;
    for (int square = 0; square < count; square++) vectors = cover(wanted[square], square, starts, vectors);
    for (int i = 0; i < vectors; i++) {
        const uint32_t *rows = now + starts[i];
        const vec result = step_vector(design, circuit, palette, rows - 1, rows, rows + 1);
        const vec difference = vec_and(vec_xor(result, vec_load(next + starts[i])), vec_splat32(unspoilt));
        vec_store(next + starts[i], result);
        changed[starts[i] / FL_SQUARE_SIDE] |= vec_nonzero_words(difference) << (starts[i] % FL_SQUARE_SIDE);
    }
}

#ifdef VEC_HAS_COMPRESS
/* Nearly half of a vector of 16 rows would be unwanted, so this packs the wanted ones together first. */
FL_INLINE void step_packed_rows(const fl_design design, const fl_circuit *circuit, vec *palette,
                                const uint32_t *now, uint32_t *next, int count, const uint32_t *wanted,
                                uint32_t unspoilt, uint32_t *changed)
{
    vec lists[3][SQUARE_BATCH * SQUARE_VECTORS + 1];
    uint32_t *const above = (uint32_t *)lists[0], *const rows = (uint32_t *)lists[1], *const below = (uint32_t *)lists[2];
    uint16_t starts[SQUARE_BATCH][SQUARE_VECTORS];
    int packed = 0;
    for (int square = 0; square < count; square++) {
        const vec *own = (const vec *)now + square * SQUARE_VECTORS;
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            const uint32_t chosen = wanted[square] >> (i * VECTOR_ROWS) & ((1u << VECTOR_ROWS) - 1);
            vec_store(above + packed, vec_compress32(vec_previous32(own[i - 1], own[i]), chosen));
            vec_store(rows + packed, vec_compress32(own[i], chosen));
            vec_store(below + packed, vec_compress32(vec_next32(own[i], own[i + 1]), chosen));
            starts[square][i] = (uint16_t)packed;
            packed += fl_count_bits(chosen);
        }
    }
    for (int i = 0; i < packed; i += VECTOR_ROWS)
        vec_store(rows + i, step_vector(design, circuit, palette, above + i, rows + i, below + i));
    for (int square = 0; square < count; square++) {
        vec *own = (vec *)next + square * SQUARE_VECTORS;
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            const vec result = vec_expand32(vec_load(rows + starts[square][i]), wanted[square] >> (i * VECTOR_ROWS), own[i]);
            changed[square] |= vec_nonzero_words(vec_and(vec_xor(result, own[i]), vec_splat32(unspoilt))) << (i * VECTOR_ROWS);
            own[i] = result;
        }
    }
}
#endif

/* A row whose neighbourhood is as it was two generations ago will become what it was one ago, which
 * the other buffer still holds. So empty space, still lifes and blinkers cost nothing. The square
 * is taken to have been still before the start, and the first generation tests that on its live rows.
 * Under two alternating tables a still row proves nothing, so the second generation tests them too. */
FL_INLINE void step_changing_rows(const fl_design design, const fl_circuit *circuit, square_batch *batch,
                                  int count, int generations, int final_margin)
{
    uint32_t *now = (uint32_t *)batch->even, *next = (uint32_t *)batch->odd; /* only for loads and stores of vectors */
    uint32_t changed[SQUARE_BATCH], wanted[SQUARE_BATCH];
    vec palette[WINDOW_PALETTE];
    start_palette(design, palette);
    for (int square = 0; square < count; square++) {
        uint32_t live = 0;
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            const vec rows = batch->odd[square * SQUARE_VECTORS + i] = batch->even[square * SQUARE_VECTORS + i];
            live |= vec_nonzero_words(rows) << (i * VECTOR_ROWS);
        }
        changed[square] = live;
    }
    for (int done = 0; done < generations; done++, circuit = circuit->following) {
        const uint32_t unspoilt = inside(final_margin - (generations - 1 - done));
        for (int square = 0; square < count; square++) {
            wanted[square] = (changed[square] | (changed[square] << 1) | (changed[square] >> 1)) & unspoilt;
            changed[square] = done == 0 && circuit->following != circuit ? changed[square] : 0;
        }
#ifdef VEC_HAS_COMPRESS
        if (count >= LEAST_PACKED_BATCH)
            step_packed_rows(design, circuit, palette, now, next, count, wanted, unspoilt, changed);
        else
#endif
            step_covered_rows(design, circuit, palette, now, next, count, wanted, unspoilt, changed);
        uint32_t *const older = now;
        now = next, next = older;
    }
}

FL_INLINE void step_every_row(const fl_design design, const fl_circuit *circuit, square_batch *batch,
                              int count, int generations)
{
    for (int first = 0; first < count * SQUARE_VECTORS; first += SQUARE_VECTORS) {
        vec rows[SQUARE_VECTORS];
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) rows[i] = batch->even[first + i];
        step_in_registers(design, circuit, rows, generations);
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) (generations % 2 ? batch->odd : batch->even)[first + i] = rows[i];
    }
}

/* Steps the squares in `even`, and returns where they are now. Only cells that are `margin` from
 * the edges come out right, which must be no less than the generations. */
FL_OUTLINE const uint32_t *step_squares(const fl_circuit *circuit, square_batch *batch, int count,
                                        int generations, int margin)
{
    batch->gap = batch->middle_gap = batch->last_gap = vec_splat8(0);
    switch (circuit->design) {
        case FL_LIFE: step_every_row(FL_LIFE, circuit, batch, count, generations); break;
        case FL_TOTALISTIC: step_every_row(FL_TOTALISTIC, circuit, batch, count, generations); break;
        case FL_FEWER_CORNERS: step_changing_rows(FL_FEWER_CORNERS, circuit, batch, count, generations, margin); break;
        case FL_ISOTROPIC: step_changing_rows(FL_ISOTROPIC, circuit, batch, count, generations, margin); break;
        default: step_changing_rows(FL_GENERAL, circuit, batch, count, generations, margin);
    }
    return (const uint32_t *)(generations % 2 ? batch->odd : batch->even);
}

/* One generation of a square, whose outermost cells are spoilt. */
static void step_square_once(uint32_t *rows, const fl_circuit *circuit)
{
    square_batch batch;
    memcpy(batch.even, rows, FL_SQUARE_SIDE * sizeof *rows);
    memcpy(rows, step_squares(circuit, &batch, 1, 1, 1), FL_SQUARE_SIDE * sizeof *rows);
}

FL_INLINE void step_batch_of_leaves(const uint16_t **leaves, int count, int generations, const fl_circuit *circuit,
                                    uint16_t *__restrict centres)
{
    square_batch batch;
    for (int half = 0; half < 2 * count; half++) {
        const uint16_t *west = leaves[2 * half], *east = leaves[2 * half + 1];
        uint32_t rows[FL_LEAF_SIDE];
        for (int r = 0; r < FL_LEAF_SIDE; r++) rows[r] = west[r] | ((uint32_t)east[r] << 16);
        memcpy(batch.even + half * SQUARE_VECTORS / 2, rows, sizeof rows);
    }
    const uint32_t *square = step_squares(circuit, &batch, count, generations, FL_LEAF_SIDE / 2);
    for (; count; count--, square += FL_SQUARE_SIDE, centres += FL_LEAF_SIDE) {
        uint32_t rows[FL_LEAF_SIDE];
        memcpy(rows, square + FL_LEAF_SIDE / 2, sizeof rows);
        for (int r = 0; r < FL_LEAF_SIDE; r++) centres[r] = (uint16_t)(rows[r] >> 8);
    }
}

/* The central 16x16 cells of each four leaves (NW, NE, SW, SE), 0 to 8 generations on. */
static void step_leaves(const uint16_t **leaves, int count, int generations, const fl_circuit *circuit,
                        uint16_t *__restrict centres)
{
    for (int i = 0; i < count; i += SQUARE_BATCH)
        step_batch_of_leaves(leaves + 4 * i, count - i < SQUARE_BATCH ? count - i : SQUARE_BATCH, generations,
                             circuit, centres + FL_LEAF_SIDE * i);
}
