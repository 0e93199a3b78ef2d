/* Loops over bit rows, in which each byte holds eight neighbouring cells. Rows that are read have
 * a cell of margin all round, and room for a whole vector. */

/* One generation of `height` rows of `width` bytes, from one buffer to another. `element` is 1 for
 * the little bit order and -1 for the big. Rows narrower than a vector are written to its end. */
static void step_bit_rows(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch,
                          ptrdiff_t height, ptrdiff_t width, ptrdiff_t element, const fl_circuit *circuit)
{
#define CASE(design) case design: step_rows(design, 1, to, to_pitch, from, pitch, height, width, element, circuit); break
    switch (design_for_rows(circuit)) {
        CASE(FL_LIFE);
        CASE(FL_TOTALISTIC);
        CASE(FL_FEWER_CORNERS);
        CASE(FL_ISOTROPIC);
        CASE(FL_GENERAL);
        CASE(FL_ELEMENTARY);
        case FL_BY_LANE: break; /* only sheets have lanes */
    }
#undef CASE
}

FL_INLINE vec step_in_row(const row_terms *terms, vec before, vec cells, vec after)
{
    const vec west = vec_or(vec_shl32(cells, 1), vec_shr32(vec_previous32(before, cells), 31));
    return elementary(terms, west, cells, vec_or(vec_shr32(cells, 1), vec_shl32(vec_next32(cells, after), 31)));
}

/* Steps one row in place under an elementary rule (arrays/lone_rows.pxi). It needs no margin, but takes
 * whole vectors. `in_last` has the bits of the last one that are cells, and the others are left 0. */
static void step_lone_row(uint8_t *row, ptrdiff_t cols, const uint8_t *in_last, int64_t generations, fl_edge sides,
                          const fl_circuit *circuit)
{
    const row_terms terms = hold_row_terms(circuit);
    const ptrdiff_t last = (cols - 1) / 8 / VEC_BYTES * VEC_BYTES;
    const vec is_cell = vec_load(in_last);
    for (; generations; generations--) {
        const int west = sides == FL_WRAP ? (row[(cols - 1) >> 3] >> ((cols - 1) & 7)) & 1 : (int)sides;
        const vec east = vec_splat32(0u - (sides == FL_WRAP ? row[0] & 1u : (uint32_t)sides));
        const vec closing = choose(is_cell, vec_load(row + last), east);
        vec before = vec_splat32(0u - (uint32_t)west), cells = vec_load(row);
        IN_PAIRS for (ptrdiff_t x = 0; x < last; x += VEC_BYTES) {
            const vec after = vec_load(row + x + VEC_BYTES);
            vec_store(row + x, step_in_row(&terms, before, cells, after));
            before = cells, cells = after;
        }
        vec_store(row + last, vec_and(step_in_row(&terms, before, closing, east), is_cell));
    }
}

FL_INLINE void step_panel_of(ptrdiff_t height, uint8_t *to, const uint8_t *from, ptrdiff_t pitch, const uint8_t *mask,
                             const fl_circuit *circuit, fl_changes *changes)
{
    vec next[FL_PANEL_ROWS], anywhere = vec_splat8(0), top = anywhere, changed = anywhere;
    if (circuit->design == FL_LIFE) step_rows(FL_LIFE, 1, (uint8_t *)next, VEC_BYTES, from, pitch, height, VEC_BYTES, 1, circuit);
    else step_bit_rows((uint8_t *)next, VEC_BYTES, from, pitch, height, VEC_BYTES, 1, circuit);
    const vec cells = vec_load(mask);
    for (ptrdiff_t y = 0; y < height; y++) {
        const vec old = vec_load(to + y * pitch);
        changed = vec_and(vec_xor(old, next[y]), cells);
        vec_store(to + y * pitch, vec_xor(old, changed));
        anywhere = vec_or(anywhere, changed);
        if (!y) top = changed;
    }
    changes->anywhere = vec_nonzero_bytes(anywhere);
    changes->top = vec_nonzero_bytes(top), changes->bottom = vec_nonzero_bytes(changed);
}

/* Steps a panel of quiet.pxi, writing only the bits of `mask`, and says what that changed in `to`. */
static void step_panel(uint8_t *to, const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, const uint8_t *mask,
                       const fl_circuit *circuit, fl_changes *changes)
{
    if (height == FL_PANEL_ROWS) step_panel_of(FL_PANEL_ROWS, to, from, pitch, mask, circuit, changes);
    else step_panel_of(height, to, from, pitch, mask, circuit, changes);
}

/* Each byte counts its own bits, down all the rows, and then the bytes are added up. */
static int count_panel(const uint8_t *cells, ptrdiff_t pitch, ptrdiff_t height, const uint8_t *mask)
{
    vec counts = vec_splat8(0);
    for (ptrdiff_t y = 0; y < height; y++) {
        vec bits = vec_and(vec_load(cells + y * pitch), vec_load(mask));
        bits = vec_sub8(bits, vec_and(vec_shr32(bits, 1), vec_splat8(0x55)));
        bits = vec_add8(vec_and(bits, vec_splat8(0x33)), vec_and(vec_shr32(bits, 2), vec_splat8(0x33)));
        counts = vec_add8(counts, vec_and(vec_add8(bits, vec_shr32(bits, 4)), vec_splat8(0x0F)));
    }
    uint8_t bytes[VEC_BYTES];
    int total = 0;
    vec_store(bytes, counts);
    for (int i = 0; i < VEC_BYTES; i++) total += bytes[i];
    return total;
}
