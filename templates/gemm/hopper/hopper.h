/* What the Hopper loop's host files share: hopper.c makes recipes, resources.c budgets registers
 * and shared memory, and tensor_maps.c describes memory to the TMA. guess.c chooses parameters for
 * an untuned product, by the times of time_model.c. */
#ifndef GT_HOPPER_H
#define GT_HOPPER_H

#include "tensor.h"

/* band (the raster group) and split_k are launch arguments; the parameters before them are compiled
 * in. */
enum {
    BLOCK_M,
    BLOCK_N,
    CLUSTER,
    CLUSTER_K,
    SLOTS,
    RESIDENT,
    SHARE_TAIL,
    SWAP,
    SHARE_A,
    OVERLAP,
    MOST_STAGES,
    CONSUMER_K,
    WARP_K,
    BAND,
    SPLIT_K,
    PARAM_COUNT
};

/* A block with fewer rows is thin. */
enum { WGMMA_ROWS = 64 };

/* The width of a block with WARP_K: see sliced_k.cu. */
enum { SLICED_COLUMNS = 16 };

static inline bool gt_hopper_is_thin(const int *values) {
    return values[BLOCK_M] < WGMMA_ROWS && values[WARP_K] == 1;
}

/* Whether a block can be so high without WARP_K. */
static inline bool gt_hopper_is_whole_height(const int *block) {
    return block[BLOCK_M] <= WGMMA_ROWS / 2 || block[BLOCK_M] % WGMMA_ROWS == 0;
}

/* The values of MOST_STAGES. */
enum { USUAL_STAGES = 8, DEEP_STAGES = 12 };

/* Whether a stage holds a whole run of steps of packed weights: see packed_fragments.cu. */
static inline bool gt_hopper_stages_runs(const gt_product *product, const int *values) {
    return gt_has_packed_a(product) && values[BLOCK_N] <= 64;
}

/* The consumers that it takes to cover a block's rows. */
static inline int gt_hopper_row_consumers(const int *block) {
    return (int)gt_ceil_div(block[BLOCK_M], WGMMA_ROWS);
}

static inline int gt_hopper_consumers(const int *values) {
    return gt_hopper_row_consumers(values) * values[CONSUMER_K];
}

/* How many share out a job's k: see cluster_sum.cu. */
static inline int gt_hopper_k_sharers(const int *values) {
    return values[CLUSTER_K] * values[CONSUMER_K] * values[WARP_K];
}

/* The blocks of a cluster that need the same tiles of A, and of B. */
static inline int gt_hopper_a_sharers(const int *values) {
    return values[SHARE_A] ? values[CLUSTER] : 1;
}

static inline int gt_hopper_b_sharers(const int *values) {
    return values[SHARE_A] ? 1 : values[CLUSTER];
}

/* How many times a cluster's blocks go into C. */
static inline int64_t gt_hopper_cluster_count(const gt_product *product, const int *values) {
    return gt_product_blocks(product, gt_hopper_b_sharers(values) * values[BLOCK_M],
                             gt_hopper_a_sharers(values) * values[BLOCK_N]);
}

/* Whether C has a second block in the direction in which a cluster lies. */
static inline bool gt_hopper_has_neighbours(const gt_product *product, const int *values) {
    return values[SHARE_A] ? product->n > values[BLOCK_N] : product->m > values[BLOCK_M];
}

/* Whether they fit in the registers of a multiprocessor that has `resident` blocks. A `block` is
 * just the first two parameters. */
bool gt_hopper_accumulators_fit(const gt_product *product, const int *block, int consumer_k,
                                int resident);

/* The columns of one wgmma: see short_sums.cu and register_steps.cu. */
int gt_hopper_wgmma_columns(const gt_product *product, const int *values);

bool gt_hopper_block_fits(const gt_product *product, const int *block);

/* Whether it can have WARP_K, as it is oriented. */
bool gt_hopper_can_slice(const gt_product *product);

/* See wgmma_epilogue.cu for these two. */
bool gt_hopper_stores_by_tma(const gt_product *product, const gt_gemm_output *result,
                             const int *values);

typedef struct {
    int squares;  /* that wait for the next job: as many as there are registers for, with OVERLAP */
    int of_block; /* all of a warp's squares */
    int pauses;   /* that they would best be spread over */
    bool as_results;
} gt_deferral;

gt_deferral gt_hopper_deferral(const gt_product *product, const gt_gemm_output *result,
                               const int *values);

/* See pipeline.cu. */
typedef struct {
    int64_t stages, stage_bytes, all_bytes;
    int stage_steps;
} gt_pipeline;

gt_pipeline gt_hopper_pipeline(const gt_product *product, const gt_gemm_output *result,
                               const gt_caps *caps, const int *values, int b_tma_lines);

/* See register_steps.cu. */
bool gt_hopper_has_a_in_registers(const gt_product *product);

bool gt_hopper_can_share_a(const gt_product *product, const int *values);

/* Whether exchanging A and B spares a copy of packed weights, or of a transposed tf32 operand. The
 * consumers can take those through registers only as their A. */
bool gt_hopper_can_swap(const gt_product *product);

/* Whether it needs no gt_product_unpack, as it is oriented. */
bool gt_hopper_takes_as_it_is(const gt_product *product);

bool gt_hopper_gains_by_stream_k(const gt_product *product, const gt_caps *caps, const int *values);

/* Blocks in all their waves. */
int64_t gt_hopper_block_count(const gt_product *product, const int *values);

/* The pipeline's stages, if the operands need no repacking. */
int64_t gt_hopper_likely_stages(const gt_product *product, const gt_caps *caps, const int *values);

/* For a product with one plane, no doubles and no gathering. */
double gt_hopper_microseconds(const gt_product *product, const gt_caps *caps, const int *values);

/* A quick lower bound on that, from the block and its way of sharing alone. */
double gt_hopper_least_microseconds(const gt_product *product, const gt_caps *caps,
                                    const int *values);

/* Appends the arguments for producer.cu's TMA_PARAMETERS: the map, one for the TMA tile at the
 * operand's edge, and the layers from one matrix to the next. */
void gt_hopper_add_operand(gt_launch *launch, const gt_tensor_product *tensor,
                           const gt_tensor_operand *operand, int64_t extent, int box_lines,
                           gt_recipe *recipe);

/* The same for B_PARAMETERS. */
void gt_hopper_add_b(gt_launch *launch, const gt_tensor_product *tensor, int box_lines,
                     gt_recipe *recipe);

/* The same for consumer.cu's C_MAP_PARAMETER. */
void gt_hopper_add_result(gt_launch *launch, const gt_product *product,
                          const gt_gemm_output *result, gt_recipe *recipe);

bool gt_hopper_has_too_many_layers(const gt_tensor_product *tensor);

#endif
