/* C = activation(alpha op(A) op(B) + beta C + bias + residual), and what its variants share. */
#ifndef GT_MATMUL_H
#define GT_MATMUL_H

#include "product.h"
#include "summation.h"

enum {
    MATMUL_M = GT_FIRST_OP_FIELD,
    MATMUL_N,
    MATMUL_K,
    MATMUL_N2,
    MATMUL_N3,
    MATMUL_BATCH,
    MATMUL_OUTER_BATCH,
    MATMUL_LAYOUT,
    MATMUL_TRANS_A,
    MATMUL_TRANS_B,
    MATMUL_CONJ_A,
    MATMUL_CONJ_B,
    MATMUL_MATH,
    MATMUL_HAS_BIAS,
    MATMUL_ACTIVATION,
    MATMUL_HAS_RESIDUAL,
    MATMUL_GATED,
    MATMUL_OUT_DTYPE,
    MATMUL_BATCH_INVARIANT,
    MATMUL_A_DTYPE,
    MATMUL_B_DTYPE,
    MATMUL_SCALE_A,
    MATMUL_SCALE_B,
    MATMUL_GROUP_SIZE,
    MATMUL_ZERO_POINTS,
    MATMUL_LDA,
    MATMUL_LDB,
    MATMUL_LDC,
    MATMUL_STRIDE_A,
    MATMUL_STRIDE_B,
    MATMUL_STRIDE_C,
    MATMUL_OUTER_STRIDE_A,
    MATMUL_OUTER_STRIDE_B,
    MATMUL_OUTER_STRIDE_C,
    MATMUL_FIELD_COUNT
};
enum { MATMUL_ROW_MAJOR, MATMUL_COL_MAJOR };
enum { MATMUL_SAME_TYPE, MATMUL_OUT_F32 };
enum { MATMUL_A, MATMUL_B, MATMUL_C, MATMUL_BIAS };
enum { MATMUL_ALPHA, MATMUL_BETA };

/* The columns of op(B). */
static inline int64_t gt_matmul_weights(const gt_problem *problem) {
    return problem->field[MATMUL_N] * (problem->field[MATMUL_GATED] ? 2 : 1);
}

static inline bool gt_is_real_float(gt_dtype dtype) {
    return dtype != GT_I32 && !gt_dtype_is_complex(dtype);
}

/* The shape of an operand in memory: how many lines it has, and how long each is. */
void gt_matmul_stored_shape(const gt_problem *problem, int operand, int64_t *lines,
                            int64_t *length);

/* B and any B2 and B3, in the order of their columns. Returns how many there are. */
int gt_matmul_parts(const gt_problem *problem, gt_part parts[static GT_MOST_PARTS]);

extern const char *const gt_format_names[];

static inline gt_format gt_matmul_format(const gt_problem *problem, int operand) {
    return operand <= MATMUL_B ? (gt_format)problem->field[MATMUL_A_DTYPE + operand] : GT_PLAIN;
}

/* The operands that have A's and B's scales, and B's zero points; 0 where there is none. */
typedef struct {
    int scales[2], zero_points;
} gt_scale_operands;

gt_scale_operands gt_matmul_scale_operands(const gt_problem *problem);

/* For `resolve`. The second gives A and B their types, and appends the operands above. */
gt_status gt_matmul_resolve_formats(gt_problem *problem);
void gt_matmul_describe_formats(gt_problem *problem);

/* In tests, a gated product's sums are no larger than those of so many terms: B shrinks for a
 * longer k, or the results would overflow f16. */
enum { MATMUL_GATED_TEST_TERMS = 4096 };

/* Kernels see C row-major. A column-major C = A B is the row-major C' = B' A', so there the
 * product's `a` is the caller's B, and its m the caller's n. */
gt_product gt_matmul_product(const gt_problem *problem);

/* The same for a variant's `build`, with plain operands: see gt_product_unpack. */
gt_product gt_matmul_start_recipe(const gt_problem *problem, const gt_caps *caps,
                                  gt_recipe *recipe);

void gt_matmul_finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe);
gt_number gt_matmul_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]);
double gt_matmul_tolerance(const gt_problem *problem);
gt_status gt_matmul_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts);

void gt_matmul_default_size(gt_problem *problem, const gt_caps *caps, int step);
bool gt_matmul_shrink(gt_problem *problem, int factor);
void gt_matmul_make_ragged(gt_problem *problem, uint64_t *random);
void gt_matmul_randomize(gt_problem *problem, uint64_t *random);

#endif
