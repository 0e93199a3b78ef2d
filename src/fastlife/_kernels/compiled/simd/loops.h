/* Builds one set of kernels. The including file defines BACKEND, VEC_BYTES, `vec` and:
 *
 *   vec_load, vec_store            any alignment
 *   vec_load_part, vec_store_part  the first 0 < n < VEC_BYTES bytes, touching no others
 *   vec_load_pieces                VEC_BYTES / 16 pieces of 16 bytes
 *   vec_splat8, vec_splat32
 *   vec_and, vec_or, vec_xor, vec_without(a, b) = a & ~b
 *   vec_add8, vec_sub8, vec_add32  never asked to carry or borrow
 *   vec_times16(v, factor)         each 16 bits; never asked to overflow
 *   vec_equal8                     0xFF in each byte that is equal
 *   vec_clamp8                     1 in each byte that is not 0
 *   vec_shl8                       each byte up one bit
 *   vec_push_zero(bits, v)         each even byte of bits down one bit, under a 1 where v is 0
 *   vec_shl32, vec_shr32           each 32-bit word
 *   vec_previous8(a, b)            b moved up a byte, with a's last byte in front; also ...32
 *   vec_next8(a, b)                a moved down a byte, with b's first byte behind; also ...32
 *   vec_nonzero_bytes              one bit for each byte; also ..._words, for each 32 bits
 *
 * and, where the hardware has them:
 *
 *   VEC_HAS_LOOKUP: vec_lookup8(choices, index), the 16 choices being in every piece. With it,
 *                   those three wrap round, and counting rules also need:
 *                   VEC_HAS_RESIZE; vec_min8, vec_max8; vec_add16, vec_sub16, vec_sub32;
 *                   vec_excess8(a, b) and vec_excess16, which are a - b or else 0;
 *                   vec_up_in_pieces(v, bytes), each piece moved up so many bytes, with zeros in front;
 *                   vec_previous_pieces(a, b, count), as vec_previous8, if there are several;
 *                   vec_multiply(a, b), the 64-bit products of the even 32-bit words;
 *                   vec_swap32, which swaps the halves of each 64 bits;
 *                   vec_lows64(a, b) and vec_highs64, which pair up those halves of each piece
 *   VEC_HAS_RESIZE: vec_squeeze_pieces(a, b), a byte for each pair of bytes, 0 only if both are, from
 *                   a piece of each by turns; vec_sort_squeezed, which then puts those of a first;
 *                   vec_spread(from, size, part), which makes each 1 in a vector's worth of memory into
 *                   `size` bytes of 0xFF, and returns one of the vectors that this fills;
 *                   vec_zip_lows(a, b) and vec_zip_highs, the bytes of those halves of each piece by turns;
 *                   vec_store_piece(to, v, index)
 *   VEC_HAS_COMPRESS: vec_compress32(v, chosen), the words that have a bit in `chosen`, moved to the front;
 *                   vec_expand32(v, chosen, rest), which puts them back among the words of `rest`
 *   VEC_TERNARY(a, b, c, truth_values)
 *   vec_if_equal8(a, b, v): the bytes of v where a and b are equal, and 0 elsewhere;
 *                   with it vec_count_equal8(counts, a, b), which adds 1 to those bytes
 *   vec_push_nonzero(bits, v): as vec_push_zero, but under a 1 where v is not 0, if that is no slower
 *   NARROWER: a set of kernels of half the width that need no masked stores, for short rows
 */
#ifndef CLAMPS_SLOWLY /* 1 where vec_clamp8 takes several instructions */
#define CLAMPS_SLOWLY 0
#endif

#include "gates.h"

#include "circuits.h"
#include "convert.h"
#include "numbers.h"
#include "sheets.h"
#include "squares.h"
#include "sweeps.h"

#include "bit_rows.h"
#include "counts.h"
#include "small_boards.h"
#include "fates.h"
#include "fused.h"
#include "noise.h"
#include "passes.h"
#include "scans.h"
#include "slices.h"
#include "tiles.h"

#define QUOTE(name) #name
#ifdef NARROWER
#define KERNELS(name) const fl_kernels fl_##name = {QUOTE(name), VEC_BYTES, CLAMPS_SLOWLY, &NARROWER,
#else
#define KERNELS(name) const fl_kernels fl_##name = {QUOTE(name), VEC_BYTES, CLAMPS_SLOWLY, &fl_##name,
#endif
#define OPEN_KERNELS(name) KERNELS(name)

OPEN_KERNELS(BACKEND)
    step_byte_rows,
    make_lines, slide_down, count_row, interleave, count_equal, count_states, greatest,
    list_spans, fill_noise, fill_chain_noise, draw_outcomes, decide_cells, look_up_row, write_counts,
    read_cells, write_cells, read_states, write_states, riffle, pack, unpack,
    step_sheet, age_layers, move_lanes, copy_columns, copy_lanes, compare_lanes, count_together, count_lanes,
    step_bit_rows, step_panel, count_panel,
    step_leaves, step_square_once, step_tiles,
};
