/* What a block of the Hopper loop takes of a multiprocessor's registers and shared memory. */
#include "hopper.h"

enum { EPILOGUE_STAGE_BYTES = 16 * TENSOR_STEP_BYTES, TABLE_BYTES = 4096, BARRIER_BYTES = 8 };

/* A thin block's stages are small, so it gets more. */
enum { THIN_STAGES = 16 };

enum { MOST_CONSUMERS = 4, LEAST_WGMMA_COLUMNS = 8 };

/* The shared memory that the system keeps for each block. */
enum { RESERVED_BYTES = 1024 };

/* What widening packed weights takes beside the accumulators. */
enum { WIDENING_WORDS = 16 };

/* The widest that has registers for all its short sums. */
enum { WIDEST_SHORT_SUM = 192 };

int gt_hopper_wgmma_columns(const gt_product *product, const int *values) {
    int columns = values[BLOCK_N];
    if (gt_has_packed_a(product) && product->n <= LEAST_WGMMA_COLUMNS)
        return LEAST_WGMMA_COLUMNS;
    bool halves =
        gt_tensor_has_short_sums(product) && columns > WIDEST_SHORT_SUM && columns % 32 == 0;
    return halves ? columns / 2 : columns;
}

static int sum_words(const gt_product *product, const int *values) {
    return gt_tensor_has_short_sums(product)
               ? (values[BLOCK_N] + gt_hopper_wgmma_columns(product, values)) / 2
               : values[BLOCK_N] / 2 * gt_tensor_accumulator_words(product);
}

bool gt_hopper_accumulators_fit(const gt_product *product, const int *block, int consumer_k,
                                int resident) {
    /* An item's words, by resident blocks and by consuming warpgroups. The second table is for
     * doubles, which need room for their operands too. */
    static const int most[][2][MOST_CONSUMERS] = {{{192, 192, 96, 32}, {64, 32}},
                                                  {{160, 160, 64}, {64}}};
    int consumers = gt_hopper_row_consumers(block) * consumer_k;
    int words = sum_words(product, block) + (gt_has_packed_a(product) ? WIDENING_WORDS : 0);
    return consumers <= MOST_CONSUMERS &&
           words <= most[gt_is_double(product)][resident - 1][consumers - 1];
}

bool gt_hopper_block_fits(const gt_product *product, const int *block) {
    int tallest = product->a.gathered ? 128 : gt_has_packed_a(product) ? 256 : 192;
    return gt_hopper_accumulators_fit(product, block, 1, 1) && block[BLOCK_M] <= tallest &&
           !(gt_has_packed_a(product) && block[BLOCK_M] < WGMMA_ROWS);
}

bool gt_hopper_can_slice(const gt_product *product) {
    return gt_has_packed_a(product) && product->a.storage.format == GT_AS_I4 &&
           product->n <= SLICED_COLUMNS;
}

bool gt_hopper_stores_by_tma(const gt_product *product, const gt_gemm_output *result,
                             const int *values) {
    bool by_columns =
        result->columns_aligned && result->element_bytes == 2 && values[CLUSTER_K] == 1;
    if (gt_has_packed_a(product) && result->epilogue.gate == GT_GATED_BY_ROW)
        return false;
    return (result->aligned || by_columns) && result->gap_count == 0 && !gt_is_double(product) &&
           values[WARP_K] == 1;
}

static bool can_pause(const gt_product *product, const gt_gemm_output *result, const int *values) {
    return gt_hopper_stores_by_tma(product, result, values) && result->element_bytes > 1 &&
           gt_tensor_plane_count(product) == 1 && gt_tensor_accumulator_words(product) == 1 &&
           !gt_hopper_has_a_in_registers(product) && values[BLOCK_M] >= WGMMA_ROWS &&
           values[CLUSTER_K] == 1 && values[RESIDENT] == 1;
}

/* The registers that an item's epilogue takes beside the sums. */
static int epilogue_words(const gt_product *product, const gt_epilogue *epilogue) {
    int words = gt_activation_is_smooth(epilogue->activation) ? 16 : epilogue->bias ? 8 : 4;
    return words + (epilogue->has_residual ? 24 : 0) + (product->b.storage.format ? 16 : 0);
}

gt_deferral gt_hopper_deferral(const gt_product *product, const gt_gemm_output *result,
                               const int *values) {
    /* An item's words for both, by consuming warpgroups. A producer that gathers keeps more. */
    static const int most[] = {216, 208, 136};
    if (!values[OVERLAP] || !can_pause(product, result, values))
        return (gt_deferral){0};
    const gt_epilogue *epilogue = &result->epilogue;
    bool as_results = result->element_bytes == 2 &&
                      !gt_activation_is_smooth(epilogue->activation) && !epilogue->has_residual &&
                      !epilogue->gate;
    int spare = most[gt_hopper_consumers(values) - 1] - (product->a.gathered ? 16 : 0) -
                values[BLOCK_N] / 2 - epilogue_words(product, epilogue);
    int square_words = as_results ? 4 : epilogue->gate ? 16 : 8;
    int of_block = values[BLOCK_N] / (epilogue->gate ? 32 : 16);
    int squares = (int)gt_max(0, gt_min(of_block, spare / square_words));
    /* Each pause adds a step to the code, and so to the time that compiling takes. */
    int in_a_pause = as_results ? 4 : gt_activation_is_smooth(epilogue->activation) ? 1 : 2;
    return (gt_deferral){squares, of_block, (int)gt_ceil_div(squares, in_a_pause), as_results};
}

gt_pipeline gt_hopper_pipeline(const gt_product *product, const gt_gemm_output *result,
                               const gt_caps *caps, const int *values, int b_tma_lines) {
    int most = gt_hopper_is_thin(values) ? THIN_STAGES : values[MOST_STAGES];
    int row_warps = 4 * gt_hopper_row_consumers(values);
    int epilogue_stages =
        gt_hopper_stores_by_tma(product, result, values) * row_warps * values[SLOTS];
    int tables = values[WARP_K] > 1 ? gt_hopper_consumers(values) : 0;
    int64_t others = epilogue_stages * EPILOGUE_STAGE_BYTES + tables * TABLE_BYTES +
                     (2 * most + row_warps) * BARRIER_BYTES;
    int64_t room = (caps->shared_bytes + RESERVED_BYTES) / values[RESIDENT] - RESERVED_BYTES;
    int steps = gt_hopper_stages_runs(product, values) ? gt_tensor_run_steps(product) : 1;
    int64_t stage_bytes =
        (values[BLOCK_M] + steps * gt_round_up(values[BLOCK_N], b_tma_lines)) * TENSOR_STEP_BYTES;
    int least = product->math == GT_SPLIT ? gt_tensor_plane_count(product) : 2;
    int64_t stages = gt_max(least, gt_min(most, (room - others) / stage_bytes));
    stages = gt_max(2, stages / values[CONSUMER_K]) * values[CONSUMER_K]; /* each has its own */
    return (gt_pipeline){stages, stage_bytes, stages * stage_bytes + others, steps};
}
