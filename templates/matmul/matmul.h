/* C = alpha op(A) op(B) + beta C, and what its variants share. */
#ifndef GT_MATMUL_H
#define GT_MATMUL_H

#include "op.h"

enum {
    MATMUL_M = GT_FIRST_OP_FIELD,
    MATMUL_N,
    MATMUL_K,
    MATMUL_BATCH,
    MATMUL_LAYOUT,
    MATMUL_TRANS_A,
    MATMUL_TRANS_B,
    MATMUL_CONJ_A,
    MATMUL_CONJ_B,
    MATMUL_MATH,
    MATMUL_LDA,
    MATMUL_LDB,
    MATMUL_LDC,
    MATMUL_STRIDE_A,
    MATMUL_STRIDE_B,
    MATMUL_STRIDE_C,
    MATMUL_FIELD_COUNT
};
enum { MATMUL_ROW_MAJOR, MATMUL_COL_MAJOR };
enum { MATMUL_STRICT, MATMUL_TF32 };
enum { MATMUL_A, MATMUL_B, MATMUL_C };
enum { MATMUL_ALPHA, MATMUL_BETA };

/* One factor of the product, seen along k and along its other side (m for A, n for B). */
typedef struct {
    int operand;
    bool k_major; /* neighbours along k are neighbours in memory */
    bool conjugate;
    int64_t ld;
    int64_t stride;
} gt_factor;

/* The product as kernels see it, with C row-major. A column-major C = A B is the row-major
 * C' = B' A', so there `a` is the caller's B and m is the caller's n. */
typedef struct {
    int64_t m, n, k, batch;
    gt_factor a, b;
    int64_t ldc, stride_c;
} gt_product;

gt_product gt_matmul_product(const gt_problem *problem);

int64_t gt_matmul_block_count(const gt_product *product, int block_m, int block_n);

/* Adds a program whose sources begin with common.cl, and whose kernel writes C or else slices. */
int gt_matmul_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources,
                          bool writes_slices);

/* The part of that for a kernel that does not read the factors as they are. */
void gt_matmul_define_results(gt_recipe *recipe, const gt_problem *problem, bool writes_slices);

/* Appends the arguments for common.cl's FACTOR_PARAMETERS, and for its RESULT_PARAMETERS. */
void gt_matmul_add_factors(gt_launch *launch, const gt_product *product);
void gt_matmul_add_result(gt_launch *launch, const gt_product *product);

/* Where a kernel writes. Distances are in elements. */
typedef struct {
    gt_argument start;
    int element_bytes;
    int64_t ld, stride, count;
} gt_matmul_result;

/* Like gt_matmul_add_result, but the kernel writes `count` dense m x n slices of sums for each
 * matrix, and a launch is added that sums them into C. A count of 0 writes C itself. */
gt_matmul_result gt_matmul_add_slices(gt_recipe *recipe, gt_launch *launch,
                                      const gt_problem *problem, const gt_caps *caps, int count);

/* Whether so many slices stay within 64 MiB. */
bool gt_matmul_slices_fit(const gt_problem *problem, int count);

void gt_matmul_finish_recipe(const gt_problem *problem, const gt_caps *caps, gt_recipe *recipe);
gt_number gt_matmul_reference(const gt_problem *problem, const gt_host_data *data,
                              const int64_t at[4]);
double gt_matmul_tolerance(const gt_problem *problem);
gt_status gt_matmul_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts);

#endif
