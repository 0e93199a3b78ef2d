/* Loops over bit rows, in which each byte holds eight neighbouring cells. Rows that are read have
 * a cell of margin all round, and room for a whole vector. */

/* One generation of `height` rows of `width` bytes, from one buffer to another. `element` is 1 for
 * the little bit order and -1 for the big. Rows narrower than a vector are written to its end. */
static void step_bit_rows(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch,
                          ptrdiff_t height, ptrdiff_t width, ptrdiff_t element, const fl_circuit *circuit)
{
#define CASE(design) case design: \
    if (element == 1) step_rows(design, IN_LITTLE_BITS, to, to_pitch, from, pitch, height, width, 1, circuit); \
    else step_rows(design, IN_BIG_BITS, to, to_pitch, from, pitch, height, width, -1, circuit); \
    break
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

FL_INLINE void step_panel_of(ptrdiff_t height, uint8_t *to, const uint8_t *from, ptrdiff_t pitch, const uint8_t *mask,
                             const fl_circuit *circuit, fl_changes *changes)
{
    vec next[FL_PANEL_ROWS], anywhere = vec_splat8(0), top = anywhere, changed = anywhere;
    if (circuit->design == FL_LIFE) step_rows(FL_LIFE, IN_LITTLE_BITS, (uint8_t *)next, VEC_BYTES, from, pitch, height, VEC_BYTES, 1, circuit);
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
    for (ptrdiff_t y = 0; y < height; y++)
        counts = vec_add8(counts, count_in_each_byte(vec_and(vec_load(cells + y * pitch), vec_load(mask))));
    return sum_of_bytes(counts);
}
