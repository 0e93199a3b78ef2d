/* Builds one table of kernels. The including file defines BACKEND, VEC_BYTES, `vec` and:
 *
 *   vec_load, vec_store            any alignment
 *   vec_load_part, vec_store_part  the first 0 < n < VEC_BYTES bytes, touching no others
 *   vec_load_pieces                VEC_BYTES / 16 pieces of 16 bytes
 *   vec_splat8, vec_splat32
 *   vec_and, vec_or, vec_xor, vec_without(a, b) = a & ~b
 *   vec_add8, vec_sub8             never asked to carry or borrow
 *   vec_clamp8                     1 in each byte that is not 0
 *   vec_equal8                     0xFF in each byte that is equal
 *   vec_halve8                     bytes of 0 to 3, shifted right
 *   vec_shl32, vec_shr32           each 32-bit word
 *   vec_previous8(a, b)            b moved up a byte, with a's last byte in front; also ...32
 *   vec_next8(a, b)                a moved down a byte, with b's first byte behind; also ...32
 *   vec_nonzero_bytes              one bit for each byte
 *
 * and, where the hardware has them:
 *
 *   VEC_HAS_LOOKUP: vec_lookup8(table, index), the table's 16 bytes being in every piece
 *   VEC_TERNARY(a, b, c, truth_table)
 */
#include "gates.h"

#include "circuits.h"
#include "convert.h"
#include "sheets.h"
#include "squares.h"
#include "twopass.h"

#define QUOTE(name) #name
#define TABLE(name) const fl_kernels fl_##name = {QUOTE(name), VEC_BYTES,
#define OPEN_TABLE(name) TABLE(name)

OPEN_TABLE(BACKEND)
    mark_rows, shift_row,
    read_cells, write_cells, pack, unpack,
    step_sheet, move_lanes, copy_columns, copy_lanes, compare_lanes, count_lanes,
    step_tiles, step_leaves,
};
