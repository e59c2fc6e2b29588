/* A matrix product as kernels see it, and the parts of a recipe that they all share. Matmul and
 * conv2d both describe their work this way, and so run on the same main loops. */
#ifndef GT_PRODUCT_H
#define GT_PRODUCT_H

#include "epilogue.h"
#include "op.h"
#include "storage.h"

typedef enum { GT_STRICT, GT_TF32, GT_SPLIT } gt_math;
extern const char *const gt_math_names[];

static inline bool gt_can_split(gt_dtype dtype) {
    return dtype == GT_F32 || dtype == GT_F64 || gt_dtype_is_complex(dtype);
}

/* As in output.cl. */
typedef enum { GT_UNGUARDED, GT_IF_CLEAR, GT_IF_SET } gt_guard;

/* One operand, seen along k and along its other side (m for A, n for B). Distances count elements.
 */
typedef struct {
    gt_argument start;
    bool k_major; /* neighbours along k are neighbours in memory */
    bool aligned; /* and such runs are whole, aligned 16-byte vectors */
    bool conjugate;
    bool gathered;   /* it is no matrix in memory, and has a reader of its own */
    bool is_rounded; /* to tf32 already, if it is f32 */
    int64_t ld, stride, outer_stride;
    int64_t plane;      /* to the next, if the product has `planes` */
    gt_storage storage; /* with any format, distances count bytes */
} gt_gemm_operand;

/* B may lie in several of the problem's operands, as the weights of layers that share an input do.
 * All have the same ld, and a line for each of their columns of the product. */
enum { GT_MOST_PARTS = 3 };

typedef struct {
    int operand;
    int64_t first_line, lines;
} gt_part;

/* Each `run` rows, or columns, are followed by `skip` elements that are not part of the result. */
typedef struct {
    int64_t run, skip;
} gt_gap;

/* Where a kernel writes, and what it does on the way: see output.cl. */
typedef struct {
    gt_argument start, alpha, beta;
    int element_bytes; /* 1 for residues, which only `hopper` writes: see consumer.cu */
    bool aligned;
    bool by_columns;      /* it is column-major, and then not `aligned` */
    bool columns_aligned; /* but its columns are */
    int64_t ld, stride, count;
    int64_t inner_batch, outer_stride; /* as the product has them, or 0 */
    gt_epilogue epilogue;
    int64_t bias_stride;
    int gap_count;
    bool gaps_in_rows;
    gt_gap gaps[2];
} gt_gemm_output;

typedef struct gt_product gt_product;
struct gt_product {
    const gt_problem *problem;
    gt_math math;
    int64_t m, n, k, batch; /* m or n is twice C's if the product is gated */
    int64_t inner_batch;    /* 0 unless the batch has two levels of strides: see batch.cl */
    bool is_invariant;      /* see summation.h */
    gt_gemm_operand a, b;
    gt_gemm_output c;
    int part_count; /* 0 if B is in one piece */
    gt_part parts[GT_MOST_PARTS];

    /* With a gathered operand: adds its reader's defines, and its GATHER_PARAMETERS. */
    void (*add_gather)(const gt_product *product, gt_recipe *recipe, gt_launch *launch);

    /* Guarded kernels run or not by a word of the workspace that an earlier one sets. */
    gt_guard guard;
    gt_argument flag;

    /* For `hopper`, with one matrix: the caller has split f32 into so many planes of halves, which
     * distances then count, and has its own guard. Otherwise 0. */
    int planes;

    int64_t held_bytes; /* of the workspace, which do not count against a loop's limit */
};

/* The planes that moduli.cu has for a real product, and for a complex one. */
enum { GT_REAL_PLANES = 18, GT_COMPLEX_PLANES = 2 * 20 };

/* For the program added last. `planes` is one of those, or 0. */
void gt_define_moduli(gt_recipe *recipe, int64_t planes);

int64_t gt_product_blocks(const gt_product *product, int block_m, int block_n);

static inline int64_t gt_matrix_start(const gt_product *product, int64_t matrix, int64_t stride,
                                      int64_t outer_stride) {
    int64_t inner = product->inner_batch;
    return inner ? matrix % inner * stride + matrix / inner * outer_stride : matrix * stride;
}

/* Its sums, over the whole batch. */
int64_t gt_product_outputs(const gt_product *product);

static inline int64_t gt_result_rows(const gt_product *product, const gt_gemm_output *result) {
    return product->m / (result->epilogue.gate == GT_GATED_BY_ROW ? 2 : 1);
}

static inline int64_t gt_result_columns(const gt_product *product, const gt_gemm_output *result) {
    return product->n / (result->epilogue.gate == GT_GATED_BY_COLUMN ? 2 : 1);
}

/* gt_access_width for an operand, and for a result. */
int gt_gemm_operand_width(gt_recipe *recipe, const gt_product *product,
                          const gt_gemm_operand *operand);
int gt_gemm_output_width(gt_recipe *recipe, const gt_product *product,
                         const gt_gemm_output *result);

/* C' = B' A', which writes the same C by columns. It must not be in parts. */
gt_product gt_product_transposed(const gt_product *product);

/* The same product with each operand in one piece, and in the problem's type. The first only
 * describes it. The second adds the launches that make such copies in the workspace. */
gt_product gt_product_unpacked(const gt_product *product);
gt_product gt_product_unpack(gt_recipe *recipe, const gt_product *product, const gt_caps *caps);

/* Adds a program whose kernel writes `result`. */
int gt_product_add_program(gt_recipe *recipe, const gt_product *product,
                           const gt_gemm_output *result, const char *const *sources);

/* Gives the product a flag that starts clear, and which splitting sets where it meets a value that
 * it cannot serve. The program added last must include bf16_planes.cu. */
void gt_product_add_split_guard(gt_recipe *recipe, gt_product *product);

/* Adds a launch of the program added last, which is left out when alpha is 0. */
gt_launch *gt_product_add_launch(gt_recipe *recipe, const gt_product *product, const char *entry,
                                 int64_t groups, int items);

/* Appends the arguments for operands.cl's OPERAND_PARAMETERS, and output.cl's OUTPUT_PARAMETERS. */
void gt_product_add_operands(gt_launch *launch, const gt_product *product);
void gt_product_add_output(gt_launch *launch, const gt_product *product,
                           const gt_gemm_output *result);

/* Whether `count` slices for each matrix stay within 64 MiB. */
bool gt_slices_fit(const gt_product *product, int count);

/* Reserves `count` dense m x n slices of partial sums for each matrix. A count of 0 gives C itself,
 * or one slice where the results are still to be gated. */
gt_gemm_output gt_product_slices(gt_recipe *recipe, const gt_product *product, int count);

/* Adds the launch that sums those slices into C, if they are not C itself. */
void gt_product_add_reduction(gt_recipe *recipe, const gt_product *product, const gt_caps *caps,
                              const gt_gemm_output *slices);

/* Adds a launch that gives C with no product in it. */
gt_launch *gt_product_add_scaling(gt_recipe *recipe, const gt_product *product,
                                  const gt_caps *caps);

#endif
