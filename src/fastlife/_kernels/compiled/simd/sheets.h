/* Loops over packed sheets, whose layout sheet.pxi describes. Every bit of a byte is a separate
 * lane, so a cell's neighbours are the same bit `element` bytes to either side and a `pitch` up
 * and down, and nothing is shifted. Rows are padded, and loops run on to the end of a vector. */

/* Rows walked down before moving a vector to the right. The lines of the cache that they touch
 * must stay in L1 until then; each walk costs two more rows of sums. */
enum { STRIP_ROWS = 32 };

/* A vector of cells and their neighbours to each side. The same loops serve bit rows (bit_rows.h),
 * where a neighbour is the next bit, and the byte `element` further on goes on from the highest. */
typedef struct { vec west, middle, east; } cell_line;
enum { IN_LANES, IN_LITTLE_BITS, IN_BIG_BITS }; /* the values of `in_bits`: not at all, or in which order */

FL_INLINE cell_line load_line(const int in_bits, const uint8_t *cells, ptrdiff_t element)
{
    cell_line line = {held(vec_load(cells - element)), held(vec_load(cells)), held(vec_load(cells + element))};
    if (in_bits == IN_LITTLE_BITS) { /* a word's bits are then in the cells' order, so the two shifts agree where they overlap */
        line.west = vec_or(vec_shl32(line.middle, 1), vec_shr32(line.west, 7));
        line.east = vec_or(vec_shr32(line.middle, 1), vec_shl32(line.east, 7));
    } else if (in_bits == IN_BIG_BITS) {
        line.west = vec_or(vec_shl8(line.middle), vec_and(vec_shr32(line.west, 7), vec_splat8(1)));
        line.east = choose(vec_splat8(0x7F), vec_shr32(line.middle, 1), vec_shl32(line.east, 7));
    }
    return line;
}

FL_INLINE line_sum sum_row(const int in_bits, const uint8_t *cells, ptrdiff_t element)
{
    const cell_line line = load_line(in_bits, cells, element);
    return sum_line(line.west, line.east, line.middle);
}

/* Walks down one vector's width, using each row's sums for three rows of results. */
FL_INLINE void step_strip(const fl_design design, const int in_bits, uint8_t *to, ptrdiff_t to_pitch,
                          const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t element,
                          const uint16_t *terms, vec *palette, const uint8_t *lane_terms)
{
    const ptrdiff_t ahead = in_bits ? height * to_pitch : 2 * FL_CACHE_LINE; /* bit rows are read from there next */
    line_sum up = sum_row(in_bits, from - pitch, element), here = sum_row(in_bits, from, element);
#define STEP_ROW { \
        if (!in_bits) FL_PREFETCH(from + pitch + FL_CACHE_LINE); /* the hardware misses the next strip */ \
        FL_PREFETCH(to + ahead); \
        line_sum down = sum_row(in_bits, from + pitch, element); \
        total sum = sum_lines(up, here, down); \
        const vec centre = design == FL_TOTALISTIC ? held(vec_load(from)) : vec_load(from); /* its palette uses it twice */ \
        vec_store(to, design == FL_LIFE ? life(sum, centre) : \
                      design == FL_BY_LANE ? by_lane(lane_terms, sum, centre) : totalistic(terms, palette, sum, centre)); \
        up = here, here = down, from += pitch, to += to_pitch; \
    }
    for (; height >= 2; height -= 2) { STEP_ROW STEP_ROW } /* a pair shares two gates */
    if (height) STEP_ROW
#undef STEP_ROW
}

/* Bit rows may be the user's own memory, so their last vector moves back to end with the row. */
FL_INLINE ptrdiff_t next_vector(const int in_bits, ptrdiff_t x, ptrdiff_t width)
{
    x += VEC_BYTES;
    return in_bits && x < width && x + VEC_BYTES > width ? width - VEC_BYTES : x;
}

FL_INLINE void step_rows(const fl_design design, const int in_bits, uint8_t *to, ptrdiff_t to_pitch,
                         const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width, ptrdiff_t element,
                         const fl_circuit *circuit)
{
    if (design == FL_LIFE || design == FL_TOTALISTIC || design == FL_BY_LANE) {
        vec palette[TOTALISTIC_PALETTE];
        uint16_t terms[FL_TOTALISTIC_TERMS];
        memcpy(terms, circuit->terms, sizeof terms);
        start_palette(FL_TOTALISTIC, palette);
        for (ptrdiff_t y = 0, rows; y < height; y += rows) {
            rows = height - y < STRIP_ROWS * 3 / 2 ? height - y : STRIP_ROWS;
            for (ptrdiff_t x = 0; x < width; x = next_vector(in_bits, x, width))
                step_strip(design, in_bits, to + y * to_pitch + x, to_pitch, from + y * pitch + x,
                           pitch, rows, element, terms, palette, circuit->lane_terms);
        }
        return;
    }
    vec palette[WINDOW_PALETTE];
    const row_terms terms = hold_row_terms(circuit);
    start_palette(design, palette);
    for (ptrdiff_t y = 0; y < height; y++) {
        for (ptrdiff_t x = 0; x < width; x = next_vector(in_bits, x, width)) {
            const uint8_t *centre = from + y * pitch + x;
            const cell_line here = load_line(in_bits, centre, element);
            if (design == FL_ELEMENTARY) {
                vec_store(to + y * to_pitch + x, elementary(&terms, here.west, here.middle, here.east));
                continue;
            }
            const cell_line up = load_line(in_bits, centre - pitch, element), down = load_line(in_bits, centre + pitch, element);
            window cells = {up.west, up.middle, up.east, here.west, here.middle, here.east, down.west, down.middle, down.east};
            vec_store(to + y * to_pitch + x, by_window(design, circuit, palette, cells));
        }
    }
}

/* One generation of `height` rows of `width` bytes, from one buffer to another. */
static void step_sheet(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t pitch,
                       ptrdiff_t height, ptrdiff_t width, ptrdiff_t element, const fl_circuit *circuit)
{
#define STEP(design, to_pitch, element) step_rows(design, IN_LANES, to, to_pitch, from, pitch, height, width, element, circuit)
#define CASE(design) case design: STEP(design, to_pitch, element); break
/* These loops are short of registers, and a constant element and a single pitch free three. */
#define TIGHT_CASE(design) case design: \
    if (element != 1) STEP(design, to_pitch, element); \
    else if (to_pitch != pitch) STEP(design, to_pitch, 1); \
    else STEP(design, pitch, 1); \
    break
    switch (design_for_rows(circuit)) {
        TIGHT_CASE(FL_LIFE);
        TIGHT_CASE(FL_TOTALISTIC);
        CASE(FL_FEWER_CORNERS);
        CASE(FL_ISOTROPIC);
        CASE(FL_GENERAL);
        CASE(FL_BY_LANE);
        CASE(FL_ELEMENTARY);
    }
#undef STEP
#undef CASE
#undef TIGHT_CASE
}

FL_INLINE void age_vectors(const int count, uint8_t *alive, uint8_t *layers, ptrdiff_t layer_size, ptrdiff_t size, int last_state)
{
    for (ptrdiff_t x = 0; x < size; x += VEC_BYTES) {
        vec dying = vec_splat8(0), is_last = vec_splat8(0xFF);
        for (int k = 0; k < count; k++) {
            const vec bits = vec_load(layers + k * layer_size + x);
            if (k) dying = vec_or(dying, bits);
            if ((last_state >> k) & 1) is_last = vec_and(is_last, bits); /* no lesser state has all its bits */
        }
        const vec next = vec_load(alive + x);
        vec carry = vec_or(dying, vec_xor(vec_load(layers + x), next));
        for (int k = 0; k < count; k++) {
            const vec bits = vec_load(layers + k * layer_size + x);
            vec_store(layers + k * layer_size + x, vec_without(vec_xor(bits, carry), is_last));
            carry = vec_and(carry, bits);
        }
        vec_store(alive + x, vec_without(next, dying));
    }
}

/* Finishes a generation of layers (layers.pxi), given the two-state rule's verdict in `alive`.
 * A state goes up by one if the cell is dying, or if the verdict changes it. */
static void age_layers(uint8_t *alive, uint8_t *layers, ptrdiff_t layer_size, ptrdiff_t size, int last_state)
{
    int count = 2;
    while (last_state >> count) count++;
    if (count == 2) age_vectors(2, alive, layers, layer_size, size, last_state);
    else age_vectors(count, alive, layers, layer_size, size, last_state);
}

/* Sets the `lanes` of a row to those `shift` bits higher (or lower, if negative) in another. */
static void move_lanes(uint8_t *to, const uint8_t *from, ptrdiff_t width, int shift, uint8_t lanes)
{
    const vec mask = vec_splat8(lanes);
#define MOVE(moved) IN_PAIRS for (ptrdiff_t x = 0; x < width; x += VEC_BYTES) vec_store(to + x, choose(mask, moved, vec_load(to + x)))
    if (shift > 0) MOVE(vec_shr32(vec_load(from + x), shift));
    else if (shift < 0) MOVE(vec_shl32(vec_load(from + x), -shift));
    else MOVE(vec_load(from + x));
#undef MOVE
}

/* Copies `size` bytes to each of `height` rows. A `from_pitch` of 0 repeats one source. */
static void copy_columns(uint8_t *to, ptrdiff_t pitch, const uint8_t *from, ptrdiff_t from_pitch,
                         ptrdiff_t height, ptrdiff_t size)
{
#define COPY(bytes) IN_FOURS for (; height; height--, to += pitch, from += from_pitch) memcpy(to, from, bytes); break
    switch (size) { /* a constant size is a single move, not a call */
        case 1: COPY(1);
        case 2: COPY(2);
        case 4: COPY(4);
        case 8: COPY(8);
        case 16: COPY(16);
        case 32: COPY(32);
        default:
            if (size < VEC_BYTES) {
                IN_FOURS for (; height; height--, to += pitch, from += from_pitch) vec_store_part(to, vec_load_part(from, size), size);
            }
            for (; height; height--, to += pitch, from += from_pitch) {
                for (ptrdiff_t x = 0; x < size - VEC_BYTES; x += VEC_BYTES) vec_store(to + x, vec_load(from + x));
                vec_store(to + size - VEC_BYTES, vec_load(from + size - VEC_BYTES));
            }
    }
#undef COPY
}

/* Copies the bits that are set in `lanes`, a vector's worth of bytes. */
static void copy_lanes(uint8_t *to, const uint8_t *from, ptrdiff_t size, const uint8_t *lanes)
{
    const vec mask = vec_load(lanes);
    for (ptrdiff_t x = 0; x < size; x += VEC_BYTES)
        vec_store(to + x, choose(mask, vec_load(from + x), vec_load(to + x)));
}

/* Sets `equal` to those bits of `lanes` at which two sheets agree everywhere. Each is a vector's worth of bytes.
 * If there are none, it returns 0 instead, at the first row that shows it. */
static int compare_lanes(const uint8_t *one, const uint8_t *other, ptrdiff_t pitch,
                         ptrdiff_t height, ptrdiff_t width, const uint8_t *lanes, uint8_t *equal)
{
    const ptrdiff_t last = (width - 1) / VEC_BYTES * VEC_BYTES;
    const vec in_row = leading_bytes(width - last);
    vec agreeing = vec_load(lanes);
    for (; height; height--, one += pitch, other += pitch) {
        vec inside = vec_splat8(0);
        IN_PAIRS for (ptrdiff_t x = 0; x < last; x += VEC_BYTES)
            inside = vec_or(inside, vec_xor(vec_load(one + x), vec_load(other + x)));
        const vec at_end = vec_and(vec_xor(vec_load(one + last), vec_load(other + last)), in_row);
        agreeing = vec_without(agreeing, vec_or(inside, at_end));
        if (!vec_nonzero_words(agreeing)) return 0;
    }
    vec_store(equal, agreeing);
    return 1;
}

FL_INLINE vec count_in_each_byte(vec bits)
{
#ifdef VEC_HAS_LOOKUP
    static const uint8_t in_nibble[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const vec table = repeated(in_nibble, 16), low_half = vec_splat8(0x0F);
    return vec_add8(vec_lookup8(table, vec_and(bits, low_half)), vec_lookup8(table, vec_and(vec_shr32(bits, 4), low_half)));
#else
    bits = vec_sub8(bits, vec_and(vec_shr32(bits, 1), vec_splat8(0x55)));
    bits = vec_add8(vec_and(bits, vec_splat8(0x33)), vec_and(vec_shr32(bits, 2), vec_splat8(0x33)));
    return vec_and(vec_add8(bits, vec_shr32(bits, 4)), vec_splat8(0x0F));
#endif
}

/* Returns the live cells in all of `lanes` together. Each byte keeps a count, which is emptied just before it could overflow. */
static int64_t count_together(const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width, uint8_t lanes)
{
    const ptrdiff_t last = (width - 1) / VEC_BYTES * VEC_BYTES;
    const vec inside = vec_splat8(lanes), at_end = vec_and(inside, leading_bytes(width - last));
    int64_t total = 0;
    for (ptrdiff_t x = 0; height;) {
        vec counts = vec_splat8(0);
        for (int i = 0; i < 255 / 8 && height; i++) {
            counts = vec_add8(counts, count_in_each_byte(vec_and(vec_load(from + x), x == last ? at_end : inside)));
            if (x == last) x = 0, from += pitch, height--;
            else x += VEC_BYTES;
        }
        total += sum_of_bytes(counts);
    }
    return total;
}

/* Adds to counts[k * VEC_BYTES + b] the set bits k of bytes b, b + VEC_BYTES and so on. Counts
 * gather in half bytes and then in bytes, each emptied just before it could overflow. */
static void count_lanes(const uint8_t *from, ptrdiff_t pitch, ptrdiff_t height, ptrdiff_t width,
                        int64_t *counts)
{
    const ptrdiff_t last = (width - 1) / VEC_BYTES * VEC_BYTES;
    const vec zero = vec_splat8(0), low_half = vec_splat8(0x0F), in_row = leading_bytes(width - last);
    ptrdiff_t x = 0;
    while (height) {
        vec bytes[8] = {zero, zero, zero, zero, zero, zero, zero, zero};
        uint8_t flat[8 * VEC_BYTES];
        for (int batch = 0; batch < 255 / 15 && height; batch++) {
            vec nibbles[4] = {zero, zero, zero, zero};
            for (int i = 0; i < 15 && height; i++) {
                vec bits = vec_load(from + x);
                if (x == last) bits = vec_and(bits, in_row), x = 0, from += pitch, height--;
                else x += VEC_BYTES;
                UNROLLED for (int k = 0; k < 4; k++)
                    nibbles[k] = vec_add8(nibbles[k], vec_and(vec_shr32(bits, k), vec_splat8(0x11)));
            }
            UNROLLED for (int k = 0; k < 4; k++) {
                bytes[k] = vec_add8(bytes[k], vec_and(nibbles[k], low_half));
                bytes[k + 4] = vec_add8(bytes[k + 4], vec_and(vec_shr32(nibbles[k], 4), low_half));
            }
        }
        UNROLLED for (int k = 0; k < 8; k++) vec_store(flat + k * VEC_BYTES, bytes[k]);
        for (int i = 0; i < 8 * VEC_BYTES; i++) counts[i] += flat[i];
    }
}
