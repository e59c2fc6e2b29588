/* How a product's operand is stored, if not in the problem's own type. storage.cl is the kernels'
 * side. */
#ifndef GT_STORAGE_H
#define GT_STORAGE_H

#include "recipe.h"

/* As in storage.cl. */
typedef enum { GT_PLAIN, GT_AS_E4M3, GT_AS_E5M2, GT_AS_I8, GT_AS_I4 } gt_format;

typedef struct {
    gt_format format;

    /* For i4, whose weight is (code - zero point) * scale, with one of each for a group along k. */
    int group_size;
    int scales, zero_points; /* the problem's operands; `zero_points` is 0 if all are 8 */
} gt_storage;

static inline bool gt_format_is_fp8(gt_format format) {
    return format == GT_AS_E4M3 || format == GT_AS_E5M2;
}

/* A line of i4 is made of runs of 32 codes, each in four little-endian words. Word w has codes 2w
 * and 2w + 1 of every eight, which are those that a lane gives to a tensor core. One shift and one
 * mask then bring such a pair to the two halves of a register:
 *
 *     bits    31 ................ 16   15 ................. 0
 *     code    2w+25 2w+17 2w+9 2w+1    2w+24 2w+16 2w+8 2w       */
enum { GT_I4_RUN = 32, GT_I4_USUAL_ZERO = 8, GT_I4_LARGEST = 15 };

/* Which half of a byte, counted from the line's start and the lower first, holds code `depth`. */
static inline int64_t gt_i4_nibble(int64_t depth) {
    return (depth & -GT_I4_RUN) + (depth & 6) * 4 + (depth & 1) * 4 + (depth >> 3 & 3);
}

static inline int gt_i4_code(const uint8_t *line, int64_t depth) {
    int64_t nibble = gt_i4_nibble(depth);
    return line[nibble >> 1] >> 4 * (nibble & 1) & GT_I4_LARGEST;
}

/* From a byte for each code to the form above. Nothing is written if one is refused. */
gt_status gt_pack_i4(const uint8_t *codes, int64_t lines, int64_t k, uint8_t *packed);

/* For the program added last. */
void gt_define_storage(gt_recipe *recipe, const gt_storage *storage);

/* Appends the arguments for storage.cl's GROUP_PARAMETERS. */
void gt_add_groups(gt_launch *launch, const gt_storage *storage, int64_t k);

#endif
