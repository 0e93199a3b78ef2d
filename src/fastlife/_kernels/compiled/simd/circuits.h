/* Rules as logic gates: each bit of a vector is a separate cell.
 *
 * Life has a circuit of its own. Every other rule is a polynomial over XOR and AND whose shape is
 * fixed by its design. The coefficients are functions of a cell or two: the circuit computes all
 * such functions into a small palette, and the rule's `terms` pick from it. So nothing branches or
 * is interpreted. circuits.py works out the terms, and must order the inputs as they are here.
 */

typedef struct { vec nw, n, ne, w, centre, e, sw, s, se; } window;

/* A sum of three cells in binary. */
typedef struct { vec ones, twos; } line_sum;

/* The sum of three lines. Its ones and its twos each number 0 to 3, which is told by their parity
 * and whether they disagree: a gate fewer than binary. */
typedef struct { vec ones_odd, ones_mixed, twos_odd, twos_mixed; } total;

FL_INLINE line_sum sum_line(vec a, vec b, vec c)
{
    line_sum sum = {parity(a, b, c), majority(a, b, c)};
    return sum;
}

FL_INLINE total sum_lines(line_sum a, line_sum b, line_sum c)
{
    total sum = {parity(a.ones, b.ones, c.ones), disagree(a.ones, b.ones, c.ones),
                 parity(a.twos, b.twos, c.twos), disagree(a.twos, b.twos, c.twos)};
    return sum;
}

/* Nine cells sum to 3, or to 4 with the centre among them. */
FL_INLINE vec life(total sum, vec centre)
{
    vec twos_fit = xor_without(sum.twos_mixed, sum.ones_odd, sum.ones_mixed);
    vec three_or_four = and_equal(twos_fit, sum.ones_mixed, sum.twos_odd);
    return and_either(three_or_four, sum.ones_odd, centre);
}

FL_INLINE vec term(const vec *palette, const uint16_t *terms, int i)
{
    return *(const vec *)((const uint8_t *)palette + terms[i]);
}

/* A function of the total's lowest bit and, through two terms, of the centre. */
FL_INLINE vec of_two(const vec *palette, const uint16_t *terms, int i, total sum)
{
    return held(xor_and(term(palette, terms, 2 * i), sum.ones_odd, term(palette, terms, 2 * i + 1)));
}

/* Half the total, 0 to 4, picks from five of those. They are held in turn, to spare registers. */
FL_INLINE vec of_total(const vec *palette, const uint16_t *terms, total sum)
{
    vec half_is_odd = parity(sum.ones_odd, sum.ones_mixed, sum.twos_odd);
    vec high = vec_xor(sum.twos_odd, sum.twos_mixed); /* tells 3 from 1, and 4 from 0 */
    vec if_even = held(xor_and(of_two(palette, terms, 1, sum), high, of_two(palette, terms, 2, sum)));
    if_even = held(xor_without(of_two(palette, terms, 0, sum), if_even, sum.twos_mixed));
    return choose(half_is_odd, xor_and(of_two(palette, terms, 3, sum), high, of_two(palette, terms, 4, sum)), if_even);
}

FL_INLINE vec totalistic(const uint16_t *terms, vec *palette, total sum, vec centre)
{
    palette[1] = vec_not(centre);
    palette[2] = centre;
    return of_total(palette, terms, sum);
}

/* The same with a rule for each lane, so that each term has an entry of the palette to itself. */
FL_INLINE vec by_lane(const uint8_t *lane_terms, total sum, vec centre)
{
    vec palette[FL_TOTALISTIC_TERMS];
    uint16_t terms[FL_TOTALISTIC_TERMS];
    UNROLLED for (int i = 0; i < FL_TOTALISTIC_TERMS; i++) {
        const uint8_t *pair = lane_terms + 2 * i * VEC_BYTES;
        palette[i] = xor_and(vec_load(pair), centre, vec_load(pair + VEC_BYTES));
        terms[i] = (uint16_t)(i * VEC_BYTES);
    }
    return of_total(palette, terms, sum);
}

enum { TOTALISTIC_PALETTE = 4, WINDOW_PALETTE = 16 };

/* Sets the entries that `fill_palette` leaves alone, or else `totalistic`. */
FL_INLINE void start_palette(const fl_design design, vec *palette)
{
    palette[0] = vec_splat8(0);
    palette[(design < FL_ISOTROPIC ? TOTALISTIC_PALETTE : WINDOW_PALETTE) - 1] = vec_splat8(0xFF);
}

/* All 16 functions of two cells, by their truth values: bit x + 2y of the index is the value at (x, y). */
FL_INLINE void fill_palette(vec *palette, vec x, vec y)
{
    const vec even[8] = {
        vec_splat8(0), vec_without(x, y), vec_without(y, x), vec_xor(x, y), vec_and(x, y), x, y, vec_or(x, y),
    };
    UNROLLED for (int i = 1; i < 8; i++) {
        palette[2 * i] = even[i];
        palette[15 - 2 * i] = vec_not(even[i]);
    }
}

/* Any function of the palette's two cells and three more, from eight terms. */
FL_INLINE vec of_five(const vec *palette, const uint16_t *terms, vec x, vec y, vec z)
{
    vec by_x[4];
    UNROLLED for (int i = 0; i < 4; i++)
        by_x[i] = xor_and(term(palette, terms, 2 * i), x, term(palette, terms, 2 * i + 1));
    return xor_and(xor_and(by_x[0], y, by_x[1]), z, xor_and(by_x[2], y, by_x[3]));
}

/* The same from six terms, if x and y play equal parts. It is given `x ^ y` and `x & y`. */
FL_INLINE vec of_five_alike(const vec *palette, const uint16_t *terms, vec either, vec both, vec z)
{
    vec by_pair[2];
    UNROLLED for (int i = 0; i < 2; i++) {
        by_pair[i] = xor_and(term(palette, terms, 3 * i), either, term(palette, terms, 3 * i + 1));
        by_pair[i] = xor_and(by_pair[i], both, term(palette, terms, 3 * i + 2));
    }
    return xor_and(by_pair[0], z, by_pair[1]);
}

FL_INLINE void swap_where(vec where, vec *a, vec *b)
{
    vec difference = vec_and(where, vec_xor(*a, *b));
    *a = vec_xor(*a, difference);
    *b = vec_xor(*b, difference);
}

/* Reflects each neighbourhood until N >= S, W >= E and N + S >= W + E. That leaves six
 * arrangements of those four cells, each with a function of the corners and the centre. Three of them
 * (none, N and W, and all) look the same when transposed, so NE and SW play equal parts in those. */
FL_INLINE vec isotropic(const uint16_t *terms, vec *palette, window v)
{
    vec flip = vec_without(v.s, v.n), mirror = vec_without(v.e, v.w);
    swap_where(flip, &v.nw, &v.sw);
    swap_where(flip, &v.ne, &v.se);
    swap_where(mirror, &v.nw, &v.ne);
    swap_where(mirror, &v.sw, &v.se);
    fill_palette(palette, v.nw, v.se);
    vec n = vec_or(v.n, v.s), s = vec_and(v.n, v.s), w = vec_or(v.w, v.e), e = vec_and(v.w, v.e);
    swap_where(vec_or(vec_without(w, n), vec_without(e, s)), &v.ne, &v.sw);
    vec north = vec_or(n, w), south = vec_or(s, e), west = vec_and(n, w), east = vec_and(s, e);

    /* Each coefficient is used as soon as it is made, to spare registers. */
#define ANY(i) held(of_five(palette, terms + 8 * (i), v.ne, v.sw, v.centre))
#define ALIKE(i) held(of_five_alike(palette, terms + 24 + 6 * (i), either, both, v.centre))
    vec next = held(vec_and(vec_without(vec_without(north, south), west), ANY(0)));
    next = held(xor_and(next, vec_without(south, west), ANY(1)));
    next = held(xor_and(next, xor_and(east, south, west), ANY(2)));
    const vec either = vec_xor(v.ne, v.sw), both = vec_and(v.ne, v.sw);
    next = held(xor_and(next, east, ALIKE(2)));
    next = held(xor_and(next, west, ALIKE(1)));
    return vec_xor(next, ALIKE(0));
#undef ANY
#undef ALIKE
}

/* The whole table of 512 entries, as a polynomial in N, S, W and E. */
FL_INLINE vec general(const uint16_t *terms, vec *palette, window v)
{
    vec by_north_south[4];
    fill_palette(palette, v.nw, v.se);
    UNROLLED for (int i = 0; i < 4; i++) {
        vec part[4];
        UNROLLED for (int k = 0; k < 4; k++) part[k] = of_five(palette, terms + 32 * i + 8 * k, v.ne, v.sw, v.centre);
        by_north_south[i] = xor_and(xor_and(part[0], v.n, part[1]), v.s, xor_and(part[2], v.n, part[3]));
    }
    return xor_and(xor_and(by_north_south[0], v.w, by_north_south[1]), v.e,
                   xor_and(by_north_south[2], v.w, by_north_south[3]));
}

/* Any of Wolfram's rules, as a polynomial in the three cells of a row. */
typedef struct { vec of[8]; } row_terms;

FL_INLINE row_terms hold_row_terms(const fl_circuit *circuit)
{
    row_terms terms;
    UNROLLED for (int i = 0; i < 8; i++) terms.of[i] = vec_splat8(circuit->row_terms[i]);
    return terms;
}

FL_INLINE vec elementary(const row_terms *terms, vec west, vec centre, vec east)
{
    vec by_east[4];
    UNROLLED for (int i = 0; i < 4; i++) by_east[i] = xor_and(terms->of[2 * i], east, terms->of[2 * i + 1]);
    return xor_and(xor_and(by_east[0], centre, by_east[1]), west, xor_and(by_east[2], centre, by_east[3]));
}

FL_INLINE fl_design design_for_rows(const fl_circuit *circuit)
{
    return circuit->design == FL_GENERAL && circuit->is_elementary ? FL_ELEMENTARY : circuit->design;
}

/* Totalistic on a neighbourhood that may lack diagonals, as von Neumann and hexagonal ones do. */
FL_INLINE vec fewer_corners(const fl_circuit *circuit, vec *palette, window v)
{
    const vec falling = vec_splat8(circuit->diagonals[0]), rising = vec_splat8(circuit->diagonals[1]);
    total sum = sum_lines(sum_line(vec_and(v.nw, falling), v.n, vec_and(v.ne, rising)),
                          sum_line(v.w, v.centre, v.e),
                          sum_line(vec_and(v.sw, rising), v.s, vec_and(v.se, falling)));
    return totalistic(circuit->terms, palette, sum, v.centre);
}

FL_INLINE vec by_window(const fl_design design, const fl_circuit *circuit, vec *palette, window v)
{
    if (design == FL_ISOTROPIC) return isotropic(circuit->terms, palette, v);
    return design == FL_GENERAL ? general(circuit->terms, palette, v) : fewer_corners(circuit, palette, v);
}
