/* What the tensor-core variants share: see tensor.cu. */
#ifndef GT_MATMUL_TENSOR_H
#define GT_MATMUL_TENSOR_H

#include "matmul.h"

enum { TENSOR_STEP_BYTES = 128 };

#define TENSOR_SPLIT_PARAM GT_PARAM("split_k", 1, 2, 3, 4, 6, 8, 16, 32, 64)

/* A factor as tensor cores read it, in place or repacked. Distances are in bytes. */
typedef struct {
    gt_argument start;
    bool k_major;
    int64_t side, k; /* k includes any padding */
    int64_t pitch, plane, stride;
    int planes;
} gt_tensor_factor;

typedef struct {
    gt_product product;
    gt_tensor_factor a, b;
    int input_bytes; /* of an element as the tensor cores take it */
    int64_t steps, slice_steps;
    int slices;
} gt_tensor_product;

/* Adds the launches that repack the factors, where they are unaligned, or are not k-major and the
 * kernel cannot turn them. Returns NULL, or why tensor cores cannot take the problem. */
const char *gt_tensor_prepare(gt_tensor_product *tensor, const gt_problem *problem, bool can_turn,
                              int split_k, gt_recipe *recipe);

/* Adds a program whose sources begin with common.cl and tensor.cu. Returns whether C_ALIGNED. */
bool gt_tensor_add_program(const gt_tensor_product *tensor, const gt_problem *problem,
                           const char *const *sources, gt_recipe *recipe);

/* Appends the arguments for tensor.cu's CUT_PARAMETERS. */
void gt_tensor_add_cut(gt_launch *launch, const gt_tensor_product *tensor);

/* The largest listed split of k that the blocks of C leave units free for. */
int gt_tensor_suggest_split(const gt_problem *problem, const gt_caps *caps, const gt_param *split,
                            int block_m, int block_n);

/* The place, among `count` pairs of block sizes from large to small, of the first that keeps most
 * units busy with little padding. */
int gt_tensor_suggest_block(const gt_problem *problem, const gt_caps *caps, const int (*blocks)[2],
                            int count);

#endif
