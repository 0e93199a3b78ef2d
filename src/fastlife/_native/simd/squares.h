/* A 32x32 square stepped in registers: the work of a tile, and HashLife's base case.
 *
 * A row is a 32-bit word whose lowest bit is its westmost cell. The last row counts as lying above
 * the first, so rows may be held in any rotation. Each generation spoils one more cell at the
 * true edges of the square, and callers keep only the centre.
 */

enum { SQUARE_VECTORS = FL_SQUARE_SIDE * 4 / VEC_BYTES, VECTOR_ROWS = VEC_BYTES / 4 };

FL_INLINE vec from_west(vec rows) { return vec_shl32(rows, 1); }
FL_INLINE vec from_east(vec rows) { return vec_shr32(rows, 1); }

/* Out of line because the large circuits would otherwise be repeated for each vector. */
FL_OUTLINE void step_by_window(const fl_circuit *circuit, const vec *above, vec *rows, const vec *below)
{
    for (int i = 0; i < SQUARE_VECTORS; i++) {
        window cells = {from_west(above[i]), above[i], from_east(above[i]),
                        from_west(rows[i]),  rows[i],  from_east(rows[i]),
                        from_west(below[i]), below[i], from_east(below[i])};
        rows[i] = by_window(circuit->family, circuit, cells);
    }
}

/* `family` is FL_LIFE, FL_TOTALISTIC or, for all the rest, FL_GENERAL. */
FL_INLINE void step_square(const fl_family family, const fl_circuit *circuit, vec *rows, int generations)
{
    vec above[SQUARE_VECTORS], below[SQUARE_VECTORS], palette[TOTALISTIC_PALETTE];
    start_totalistic(palette);
    for (; generations; generations--) {
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            above[i] = vec_previous32(rows[(i + SQUARE_VECTORS - 1) % SQUARE_VECTORS], rows[i]);
            below[i] = vec_next32(rows[i], rows[(i + 1) % SQUARE_VECTORS]);
        }
        if (family == FL_GENERAL) {
            step_by_window(circuit, above, rows, below);
            continue;
        }
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            line_sum column = sum_line(above[i], below[i], rows[i]);
            line_sum west = {from_west(column.ones), from_west(column.twos)};
            line_sum east = {from_east(column.ones), from_east(column.twos)};
            total sum = sum_lines(west, column, east);
            rows[i] = family == FL_LIFE ? life(sum, rows[i]) : totalistic(circuit->terms, palette, sum, rows[i]);
        }
    }
}

#define BY_FAMILY(function, ...) \
    if (circuit->family == FL_LIFE) function(FL_LIFE, __VA_ARGS__); \
    else if (circuit->family == FL_TOTALISTIC) function(FL_TOTALISTIC, __VA_ARGS__); \
    else function(FL_GENERAL, __VA_ARGS__)

/* Vector i of a column of three tiles: the middle one's rows, then 4 from below and 4 from above. */
FL_INLINE vec load_column(const fl_tile *north, const fl_tile *middle, const fl_tile *south, const int i)
{
    const uint32_t *own = middle->rows;
    const void *const pieces[] = {own, own + 4, own + 8, own + 12, own + 16, own + 20, south->rows, north->rows + 20};
    if ((i + 1) * VECTOR_ROWS <= FL_TILE_SIDE) return vec_load(own + i * VECTOR_ROWS);
    return vec_load_pieces(pieces + i * VEC_BYTES / 16);
}

/* Which neighbours see a change, from a bit for each changed byte of rows 0-15 and of rows 16-23.
 * A tile's cells are bits 4 to 27 of a row, so bytes 0 and 3 are just what west and east can see. */
FL_INLINE uint16_t who_sees(uint64_t upper, uint32_t lower)
{
    const uint64_t west = UINT64_C(0x1111111111111111), east = west << 3;
    const uint64_t top = upper & 0xFFFF, bottom = lower >> 16, any = upper | lower;
    return (uint16_t)((!!(top & west) << FL_NW) | (!!top << FL_N) | (!!(top & east) << FL_NE) |
                      (!!(any & west) << FL_W) | (!!any << FL_SELF) | (!!(any & east) << FL_E) |
                      (!!(bottom & west) << FL_SW) | (!!bottom << FL_S) | (!!(bottom & east) << FL_SE));
}

FL_INLINE void step_each_tile(const fl_family family, fl_tile **tiles, ptrdiff_t count, int generations,
                              const fl_circuit *circuit, uint32_t *results, uint16_t *changes)
{
    const vec own_columns = vec_splat32(((1u << FL_TILE_SIDE) - 1) << FL_TILE_HALO);
    for (ptrdiff_t t = 0; t < count; t++, results += FL_SQUARE_SIDE) {
        const fl_tile *tile = tiles[t];
        fl_tile *const *around = tile->around;
        vec rows[SQUARE_VECTORS], anything = vec_splat8(0);
        uint64_t changed[2] = {0, 0};
        UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
            vec west = vec_shr32(load_column(around[FL_NW], around[FL_W], around[FL_SW], i), FL_TILE_SIDE);
            vec east = vec_shl32(load_column(around[FL_NE], around[FL_E], around[FL_SE], i), FL_TILE_SIDE);
            rows[i] = vec_or(load_column(around[FL_N], tile, around[FL_S], i), vec_or(west, east));
            anything = vec_or(anything, rows[i]);
        }
        step_square(family, circuit, rows, generations);
        UNROLLED for (int i = 0; i * VECTOR_ROWS < FL_TILE_SIDE; i++) {
            vec next = vec_and(rows[i], own_columns);
            vec difference = vec_xor(next, load_column(tile, tile, tile, i));
            vec_store(results + i * VECTOR_ROWS, next);
            changed[i * VEC_BYTES / 64] |= vec_nonzero_bytes(difference) << (i * VEC_BYTES % 64);
        }
        changes[t] = (uint16_t)(who_sees(changed[0], (uint32_t)changed[1]) | (!vec_nonzero_bytes(anything) << FL_BARREN));
    }
}

/* Writes each tile's rows, at most FL_TILE_HALO generations on, to its 32 words of `results`. Its
 * `changes` say who would see a difference, and whether it and its halo were empty (FL_BARREN). */
static void step_tiles(fl_tile **tiles, ptrdiff_t count, int generations, const fl_circuit *circuit,
                       uint32_t *results, uint16_t *changes)
{
    /* A known count lets the compiler drop the last generation's work on the halo. */
    if (circuit->family == FL_LIFE && generations == FL_TILE_HALO) step_each_tile(FL_LIFE, tiles, count, FL_TILE_HALO, circuit, results, changes);
    else BY_FAMILY(step_each_tile, tiles, count, generations, circuit, results, changes);
}

FL_INLINE void step_four_leaves(const fl_family family, const uint16_t **leaves, int generations,
                                const fl_circuit *circuit, uint16_t *__restrict centre)
{
    uint32_t words[FL_SQUARE_SIDE];
    vec rows[SQUARE_VECTORS];
    for (int half = 0; half < 2; half++) {
        const uint16_t *west = leaves[2 * half], *east = leaves[2 * half + 1];
        for (int r = 0; r < FL_LEAF_SIDE; r++) words[half * FL_LEAF_SIDE + r] = west[r] | ((uint32_t)east[r] << 16);
    }
    UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) rows[i] = vec_load(words + i * VECTOR_ROWS);
    step_square(family, circuit, rows, generations);
    UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) vec_store(words + i * VECTOR_ROWS, rows[i]);
    for (int r = 0; r < FL_LEAF_SIDE; r++) centre[r] = (uint16_t)(words[r + 8] >> 8);
}

/* The central 16x16 cells of four leaves (NW, NE, SW, SE), 0 to 8 generations on. */
static void step_leaves(const uint16_t **leaves, int generations, const fl_circuit *circuit, uint16_t *centre)
{
    BY_FAMILY(step_four_leaves, leaves, generations, circuit, centre);
}
