/* What the tensor-core loops share: see tensor.cu. */
#ifndef GT_MATMUL_TENSOR_H
#define GT_MATMUL_TENSOR_H

#include "loops.h"

enum { TENSOR_STEP_BYTES = 128, TENSOR_MOST_BLOCKS = 16 };

#define TENSOR_SPLIT_PARAM GT_PARAM("split_k", 1, 2, 3, 4, 6, 8, 12, 16, 32, 64)

/* An operand as tensor cores read it, in place or repacked. Distances are in bytes. */
typedef struct {
    gt_argument start;
    bool k_major;
    bool transposed;  /* it reaches shared memory along its side, as a gathered one never does */
    bool by_elements; /* it is in place, though not aligned */
    int element_bytes;
    int64_t side, k; /* k counts those elements, and includes any padding */
    int64_t pitch, plane, stride, outer_stride;
    int planes;
} gt_tensor_operand;

typedef struct {
    gt_product product;
    gt_tensor_operand a, b;
    gt_gemm_output result; /* C, or slices */
    int input_bytes;       /* of an element as the tensor cores take it */
    int64_t steps, slice_steps;
    int slices;
} gt_tensor_product;

/* What a kernel can read in place, besides aligned k-major operands. */
typedef struct {
    bool transposed, unaligned; /* not both at once */
    bool transposed_a;          /* as `transposed`, for A alone */
    int gated_columns;          /* of C in a block, if it can gate its own results */
    bool gates_rows;            /* it can where the halves are A's, too */
} gt_tensor_reach;

/* f64 or c128, as IS_DOUBLE in doubles.cu. Tensor cores take no other type of their size. */
static inline bool gt_is_double(const gt_product *product) {
    return gt_element_bytes(product->problem) >= 8;
}

/* Only `hopper` is given operands with a format: both in 8 bits, or else packed weights as A. */
static inline bool gt_multiplies_bytes(const gt_product *product) {
    return product->a.storage.format && product->b.storage.format;
}

static inline bool gt_has_packed_a(const gt_product *product) {
    return product->a.storage.format && !product->b.storage.format;
}

/* Whether tensor cores take the product's type and math. */
bool gt_tensor_has_cores_for(const gt_product *product);

/* An i32 becomes four bytes, and a split f32 three bf16. */
int gt_tensor_plane_count(const gt_product *product);

/* The steps that 128 bytes of A serve. Steps and slices come in whole runs of these. */
int gt_tensor_run_steps(const gt_product *product);

int64_t gt_tensor_step_count(const gt_product *product);

/* fp8 and a split f32 have a short sum and a total. */
bool gt_tensor_has_short_sums(const gt_product *product);

bool gt_tensor_takes_one_slice(const gt_product *product, int split_k);

/* The registers that one accumulator takes. */
int gt_tensor_accumulator_words(const gt_product *product);

/* Adds the launches that repack the operands that are out of the kernel's reach. Returns NULL, or
 * why tensor cores cannot take the product. */
const char *gt_tensor_prepare(gt_tensor_product *tensor, const gt_product *product,
                              gt_tensor_reach reach, int split_k, gt_recipe *recipe);

/* Adds a program that includes tensor.cu. */
void gt_tensor_add_program(const gt_tensor_product *tensor, const char *const *sources,
                           gt_recipe *recipe);

/* Appends the arguments for tensor.cu's JOB_PARAMETERS. */
void gt_tensor_add_job(gt_launch *launch, const gt_tensor_product *tensor, gt_recipe *recipe);

/* Adds the launches that follow the main one. Returns NULL, or why it cannot. */
const char *gt_tensor_finish(const gt_tensor_product *tensor, const gt_caps *caps,
                             gt_recipe *recipe);

/* Of `count` pairs of block sizes, each with its best split of k, the one that a rough estimate
 * puts in place `rank` among those that `fit`. Returns NULL if there are not so many. */
const int *gt_tensor_rank(const gt_product *product, const gt_caps *caps, const int (*blocks)[2],
                          int count, bool (*fits)(const gt_product *, const int *block), int rank,
                          int *split_k);

#endif
