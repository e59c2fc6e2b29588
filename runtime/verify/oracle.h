/* Test data on the host, and the output that it must give. */
#ifndef GT_ORACLE_H
#define GT_ORACLE_H

#include "op.h"

/* NaN in every floating type, with equal halves. The two differ, so that an input's gap copied to
 * the output shows. */
#define GT_OUTPUT_POISON 0x7FF97FF9U
#define GT_INPUT_POISON 0x7FFA7FFAU

void gt_poison(void *memory, int64_t bytes, uint32_t poison);

/* Gives each element of an operand a random value, as its `fill` says. Gaps stay. */
void gt_fill_operand(const gt_problem *problem, int operand, void *memory);

/* Values that send a guarded kernel its other ways. With GT_GRADED, all but one in 16 are shrunk by
 * up to 2^20, so that a few terms make most of a sum. With GT_OUT_OF_RANGE, the first row and
 * column are tiny too. */
typedef enum { GT_UNGRADED, GT_GRADED, GT_OUT_OF_RANGE } gt_grading;

void gt_grade_operand(const gt_problem *problem, int operand, gt_grading grading, void *memory);

/* Part by part, with a half type's own rounding on top of the tolerance. NaN is never within. */
bool gt_is_within(gt_dtype dtype, gt_number got, gt_number expected, double tolerance);

/* The index of the first element that is not within the tolerance, or `count`. An expected NaN is
 * poison, and must be there bit for bit. */
int64_t gt_first_difference(gt_dtype dtype, const void *got, const void *expected, int64_t count,
                            double tolerance);

/* Runs the op's quick host code, with outputs[i] in place of each written operand i. These start as
 * copies of the data's own. Then checks the result against the op's reference, if it has one: in
 * full where `terms` of work allow, else on an even sample with the first and last elements. */
gt_status gt_compute_expected(const gt_problem *problem, const gt_host_data *data,
                              void *const *outputs, double terms);

#endif
