/* Operands and scalars: the arrays and numbers that a run is given. Each describes itself, so code
 * that checks, copies or tests them loops over them and knows no op. */
#ifndef GT_OPERAND_H
#define GT_OPERAND_H

#include "dtype.h"

enum { GT_MAX_OPERANDS = 16, GT_MAX_SCALARS = 16 };

/* A number that the host passes to each run. One that is computed on the device is an operand. */
typedef struct {
    const char *name;
    double initial; /* where the caller gives none */
    bool has_dtype; /* or else it has the type of the problem's accumulators */
    gt_dtype dtype;
} gt_scalar;

typedef enum { GT_READ = 1, GT_WRITE = 2, GT_READ_WRITE = GT_READ | GT_WRITE } gt_access;

/* How a test fills an operand: at random from -1 to 1, or with any 32 bits for integers, unless it
 * has a range. A range of one value is a constant. */
typedef struct {
    bool has_range;
    float least, most;
    bool has_spikes; /* 31 values in 32 are 16 times smaller, as noise under a signal */
    bool is_guarded; /* kernels take another way for values of very different sizes: see gt_case */
} gt_fill;

/* Element (i, j, r, c) is at i * stride[0] + j * stride[1] + r * stride[2] + c. A "row" is one run
 * of extent[3] adjacent elements. */
typedef struct {
    const char *name;
    gt_dtype dtype;
    gt_access access;
    const gt_scalar *scaled_by; /* one of the op's, or NULL. While it is 0, nothing is read */
    int64_t extent[4];
    int64_t stride[3];
    gt_fill fill;
} gt_operand;

static inline gt_dtype gt_scalar_dtype(const gt_scalar *scalar, gt_dtype of_problem) {
    return scalar->has_dtype ? scalar->dtype : gt_arithmetic_dtype(of_problem);
}

static inline bool gt_operand_is_written(const gt_operand *operand) {
    return operand->access & GT_WRITE;
}

int64_t gt_operand_rows(const gt_operand *operand);
int64_t gt_operand_elements(const gt_operand *operand);
bool gt_operand_is_dense(const gt_operand *operand);

/* The bytes from its first element to just past its last. */
int64_t gt_operand_span(const gt_operand *operand);

/* The offset in elements of a row's start. Its coordinates go to at[0..2]. */
int64_t gt_operand_row(const gt_operand *operand, int64_t row, int64_t at[static 4]);

#endif
