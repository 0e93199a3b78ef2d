/* A round of tiles, whose layout plane/rounds.pxi describes. Each is stepped as a square, with its halo. */

/* Vector i of a column of three tiles: 4 rows from above, the middle one's, and 4 from below. With
 * `turned` the rows from above come last instead, which leaves the middle one's aligned. */
FL_INLINE vec load_column(const fl_tile *north, const fl_tile *middle, const fl_tile *south, const int i,
                          const int turned)
{
    const uint32_t *own = middle->rows, *above = north->rows + FL_TILE_SIDE - FL_TILE_HALO;
    const void *const pieces[] = {above, own, own + 4, own + 8, own + 12, own + 16, own + 20, south->rows, above};
    const int first = i * VECTOR_ROWS - (turned ? 0 : FL_TILE_HALO);
    if (first >= 0 && first + VECTOR_ROWS <= FL_TILE_SIDE) return vec_load(own + first);
    return vec_load_pieces(pieces + turned + i * VEC_BYTES / 16);
}

/* Returns FL_EMPTY's flag if the square is empty. */
FL_INLINE uint16_t load_square(const fl_tile *tile, const int turned, vec *rows)
{
    fl_tile *const *around = tile->around;
    vec anything = vec_splat8(0);
    UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++) {
        vec west = vec_shr32(load_column(around[FL_NW], around[FL_W], around[FL_SW], i, turned), FL_TILE_SIDE);
        vec east = vec_shl32(load_column(around[FL_NE], around[FL_E], around[FL_SE], i, turned), FL_TILE_SIDE);
        rows[i] = vec_or(load_column(around[FL_N], tile, around[FL_S], i, turned), vec_or(west, east));
        anything = vec_or(anything, rows[i]);
    }
    return (uint16_t)(!vec_nonzero_bytes(anything) << FL_EMPTY);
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

/* `rows` start with the tile's own. Returns who sees a change. */
FL_INLINE uint16_t store_result(const fl_tile *tile, const vec *rows, uint32_t *result)
{
    uint64_t changed[2] = {0, 0};
    UNROLLED for (int i = 0; i * VECTOR_ROWS < FL_TILE_SIDE; i++) {
        vec next = vec_and(rows[i], vec_splat32(inside(FL_TILE_HALO)));
        vec difference = vec_xor(next, load_column(tile, tile, tile, i, 1));
        vec_store(result + i * VECTOR_ROWS, next);
        changed[i * VEC_BYTES / 64] |= vec_nonzero_bytes(difference) << (i * VEC_BYTES % 64);
    }
    return who_sees(changed[0], (uint32_t)changed[1]);
}

FL_INLINE void step_each_tile(const fl_design design, fl_tile **tiles, ptrdiff_t count, int generations,
                              const fl_circuit *circuit, uint32_t *results, uint16_t *changes)
{
    for (ptrdiff_t t = 0; t < count; t++) {
        vec rows[SQUARE_VECTORS];
        const uint16_t empty = load_square(tiles[t], 1, rows);
        if (!empty) step_in_registers(design, circuit, rows, generations);
        changes[t] = empty | store_result(tiles[t], rows, results + t * FL_SQUARE_SIDE);
    }
}

FL_INLINE fl_cached *entry_for(fl_cached *cache, const vec *square)
{
    uint64_t mixed = 0;
    UNROLLED for (int i = 0; i < FL_SQUARE_SIDE / 2; i++) {
        const uint64_t word = load_word((const uint8_t *)square + 8 * i, 8);
        mixed += (word ^ (word >> 29)) * (UINT64_C(0x9E3779B97F4A7C15) + UINT64_C(0xD6E8FEB86659FD92) * i * i * i);
    }
    return cache + (mixed >> 32) * FL_CACHED_SQUARES / (UINT64_C(1) << 32);
}

FL_INLINE int is_same_square(const fl_cached *entry, const vec *square)
{
    vec difference = vec_splat8(0);
    UNROLLED for (int i = 0; i < SQUARE_VECTORS; i++)
        difference = vec_or(difference, vec_xor(square[i], vec_load(entry->square + i * VECTOR_ROWS)));
    return !vec_nonzero_words(difference);
}

FL_INLINE uint16_t store_rows(const fl_tile *tile, const uint32_t *own_rows, uint32_t *result)
{
    vec rows[SQUARE_VECTORS];
    UNROLLED for (int i = 0; i * VECTOR_ROWS < FL_TILE_SIDE; i++) rows[i] = vec_load(own_rows + i * VECTOR_ROWS);
    return store_result(tile, rows, result);
}

/* Oscillators and streams of ships repeat their squares, so look each one up before stepping it.
 * Returns how many were found. */
FL_INLINE int step_batch_of_tiles(fl_tile **tiles, int count, int generations, const fl_circuit *circuit,
                                  fl_cached *cache, uint32_t *results, uint16_t *changes)
{
    square_batch batch;
    vec squares[SQUARE_BATCH][SQUARE_VECTORS];
    fl_cached *entry[SQUARE_BATCH];
    int unknown[SQUARE_BATCH], unknowns = 0;
    for (int t = 0; t < count; t++) {
        changes[t] = load_square(tiles[t], 0, squares[t]);
        if (!cache) continue;
        entry[t] = entry_for(cache, squares[t]);
        UNROLLED for (size_t i = 0; i < sizeof(fl_cached); i += FL_CACHE_LINE) FL_PREFETCH((const uint8_t *)entry[t] + i);
    }
    for (int t = 0; t < count; t++) {
        if (cache && is_same_square(entry[t], squares[t])) {
            changes[t] |= store_rows(tiles[t], entry[t]->result, results + t * FL_SQUARE_SIDE);
        } else {
            memcpy(batch.even + unknowns * SQUARE_VECTORS, squares[t], sizeof squares[t]);
            unknown[unknowns++] = t;
        }
    }
    if (!unknowns) return count;
    const uint32_t *own_rows = step_squares(circuit, &batch, unknowns, generations, FL_TILE_HALO) + FL_TILE_HALO;
    for (int i = 0; i < unknowns; i++, own_rows += FL_SQUARE_SIDE) {
        const int t = unknown[i];
        changes[t] |= store_rows(tiles[t], own_rows, results + t * FL_SQUARE_SIDE);
        if (!cache) continue;
        memcpy(entry[t]->square, squares[t], sizeof squares[t]);
        memcpy(entry[t]->result, own_rows, sizeof entry[t]->result);
    }
    return count - unknowns;
}

/* Writes each tile's rows, at most FL_TILE_HALO generations on, to its 32 words of `results`. Its
 * `changes` say who would see a difference, and whether it and its halo were empty (FL_EMPTY).
 * `cache` is NULL, or FL_CACHED_SQUARES records that start as zeros and serve one count of generations.
 * Returns how many of the tiles were found there. */
static ptrdiff_t step_tiles(fl_tile **tiles, ptrdiff_t count, int generations, const fl_circuit *circuit,
                            fl_cached *cache, uint32_t *results, uint16_t *changes)
{
    ptrdiff_t found = 0;
    /* A known count lets the compiler drop the last generation's work on the halo. */
    if (circuit->design == FL_LIFE && generations == FL_TILE_HALO)
        step_each_tile(FL_LIFE, tiles, count, FL_TILE_HALO, circuit, results, changes);
    else if (circuit->design == FL_LIFE)
        step_each_tile(FL_LIFE, tiles, count, generations, circuit, results, changes);
    else if (circuit->design == FL_TOTALISTIC)
        step_each_tile(FL_TOTALISTIC, tiles, count, generations, circuit, results, changes);
    else for (ptrdiff_t t = 0; t < count; t += SQUARE_BATCH)
        found += step_batch_of_tiles(tiles + t, (int)(count - t < SQUARE_BATCH ? count - t : SQUARE_BATCH),
                                     generations, circuit, cache, results + t * FL_SQUARE_SIDE, changes + t);
    return found;
}
