/* The Hopper loop's guesses. Plain products in halves and tf32 have a model of their time, which
 * can choose among all blocks. The others make do with the rough estimate that `mma` uses too. */
#include "hopper.h"

#include <math.h>
#include <string.h>

enum { GUESSES = 6, MODELLED_GUESSES = 4 };

/* Microseconds, fitted to 500 timings of 67 products in bf16 on an H200. They have a scatter of 5%,
 * and the model's choice was within 1% of the best on average. */
static const struct {
    double launch, multicast;
    double least_step;      /* a consumer's loop takes no less */
    double step_column;     /* a consumer's products, for each column */
    double step_line;       /* filling a line of a stage */
    double l2_line;         /* reading it, when all multiprocessors read */
    double dram_megabyte;   /* when all multiprocessors take an equal share */
    double imbalance_power; /* how that grows when they do not */
    double l2_megabyte;     /* what reading from L2 adds to it */
    double unstaged_loads;  /* of a bias or residual, for columns past the last whole stage */
    double epilogue_column, cluster_sum, sent_sum, reduction, slice_megabyte;
} cost = {.launch = 2.1,
          .multicast = 0.31,
          .least_step = 0.13,
          .step_column = 1.1e-3,
          .step_line = 3.1e-4,
          .l2_line = 1.2e-3,
          .dram_megabyte = 0.2,
          .imbalance_power = 0.42,
          .l2_megabyte = 0.034,
          .unstaged_loads = 1.2,
          .epilogue_column = 3.8e-3,
          .cluster_sum = 0.68,
          .sent_sum = 1.7e-4,
          .reduction = 2,
          .slice_megabyte = 0.5};

/* Over many waves an odd width gains little, and each is one more kernel to compile. */
#define ODD_WIDTH 1.02

/* Less than this, and the launch is all that counts. */
#define LEAST_STREAMED_BYTES 2e6

/* In doubles, a lone consumer leaves the tensor cores idle while it loads. */
static bool block_suits(const gt_product *product, const int *block) {
    bool is_lone = block[BLOCK_M] == 64 && !gt_hopper_accumulators_fit(product, block, 2);
    bool cuts_a_tile = product->c.epilogue.gate == GT_GATED_BY_COLUMN && !product->b.k_major &&
                       gt_element_bytes(product->problem) == 2 && block[BLOCK_N] % 128 != 0;
    return gt_hopper_block_fits(product, block) && !cuts_a_tile &&
           !(gt_is_double(product) && is_lone && product->m > 64);
}

static bool is_modelled(const gt_product *product) {
    return !gt_is_double(product) && gt_tensor_plane_count(product) == 1 && !product->a.gathered;
}

static bool has_thin_block(const gt_product *product) {
    return product->m <= WGMMA_ROWS / 2 && product->a.k_major && !gt_has_packed_a(product);
}

bool gt_hopper_streams(const gt_product *product, const gt_caps *caps) {
    return caps->arch == 90 && gt_element_bytes(product->problem) == 2 && has_thin_block(product) &&
           product->a.aligned && product->b.aligned && product->n >= WGMMA_ROWS &&
           product->problem->bytes >= LEAST_STREAMED_BYTES;
}

bool gt_hopper_wastes_doubles(const gt_product *product, const gt_caps *caps) {
    return gt_is_double(product) &&
           (gt_min(product->m, product->n) < 64 ||
            gt_product_outputs(product) < INT64_C(1024) * caps->compute_units);
}

/* The larger, and a little more where they are close. */
static double soft_maximum(double a, double b) {
    double a4 = a * a * a * a;
    double b4 = b * b * b * b;
    return sqrt(sqrt(sqrt(a4 * a4 + b4 * b4)));
}

static int64_t block_count(const gt_product *product, const int *values) {
    return gt_product_blocks(product, values[CLUSTER] * values[BLOCK_M], values[BLOCK_N]) *
           values[CLUSTER] * values[CLUSTER_K] * values[SPLIT_K];
}

/* See wgmma_epilogue.cu. */
static bool has_unstaged_loads(const gt_product *product, const int *values) {
    const gt_gemm_output *c = &product->c;
    int row_bytes = values[BLOCK_N] / (c->epilogue.gate ? 2 : 1) * c->element_bytes;
    return (c->epilogue.bias || c->epilogue.has_residual) && row_bytes % TENSOR_STEP_BYTES != 0;
}

static double microseconds(const gt_product *product, const gt_caps *caps, const int *values) {
    double blocks = (double)block_count(product, values);
    double waves = ceil(blocks / caps->compute_units);
    double steps = (double)gt_tensor_step_count(product) / values[CLUSTER_K] / values[SPLIT_K];
    double columns = gt_hopper_consumers(values) * values[BLOCK_N];
    double rows = (double)gt_min(values[BLOCK_M], product->m);
    double a_lines = rows / (!gt_has_packed_a(product) ? 1 : product->a.storage.group_size ? 4 : 2);
    double b_lines = (double)gt_round_up(gt_min(values[BLOCK_N], product->n),
                                         product->b.k_major ? 1 : WGMMA_ROWS);
    double read_lines = a_lines + b_lines / values[CLUSTER];

    double step =
        soft_maximum(soft_maximum(cost.step_column * columns + cost.step_line * (a_lines + b_lines),
                                  cost.least_step),
                     cost.l2_line * read_lines * fmin(1, blocks / caps->compute_units));
    double memory = cost.dram_megabyte * product->problem->bytes / 1e6 *
                        pow(waves * caps->compute_units / blocks, cost.imbalance_power) +
                    cost.l2_megabyte * blocks * steps * read_lines * TENSOR_STEP_BYTES / 1e6;
    double time = cost.launch + (values[CLUSTER] > 1) * cost.multicast +
                  soft_maximum(waves * steps * step, memory) +
                  waves * cost.epilogue_column * columns;
    if (has_unstaged_loads(product, values))
        time += waves * cost.unstaged_loads;
    if (values[CLUSTER_K] > 1)
        time += cost.cluster_sum +
                cost.sent_sum * rows * values[BLOCK_N] * (1 - 1.0 / values[CLUSTER_K]);
    if (values[SPLIT_K] > 1)
        time += cost.reduction + cost.slice_megabyte * (double)gt_product_outputs(product) *
                                     values[SPLIT_K] * sizeof(float) / 1e6;
    return waves > 1 && values[BLOCK_N] % WGMMA_ROWS != 0 ? ODD_WIDTH * time : time;
}

/* k is split only to fill one wave. Clusters of more than two blocks cannot reach about a tenth of
 * the multiprocessors, since each must lie within one GPC. */
static bool can_share(const gt_product *product, const gt_caps *caps, const int *values) {
    int parts = values[CLUSTER_K] * values[SPLIT_K];
    if (parts == 1)
        return values[CLUSTER] == 1 || (product->m > values[BLOCK_M] && caps->compute_units > 1);
    int room = values[CLUSTER_K] > 2 ? caps->compute_units * 9 / 10 : caps->compute_units;
    return !product->is_invariant && block_count(product, values) <= room &&
           gt_tensor_step_count(product) >= 2 * parts && gt_slices_fit(product, values[SPLIT_K]);
}

typedef struct {
    double time;
    int values[PARAM_COUNT];
} timed_guess;

/* Keeps `best` in order. */
static void offer(timed_guess *best, double time, const int *values) {
    for (int i = MODELLED_GUESSES - 1; i >= 0 && time < best[i].time; i--) {
        if (i + 1 < MODELLED_GUESSES)
            best[i + 1] = best[i];
        best[i].time = time;
        memcpy(best[i].values, values, sizeof best[i].values);
    }
}

static void offer_block(timed_guess *best, const gt_product *product, const gt_caps *caps,
                        int *values) {
    /* cluster, cluster_k and split_k */
    static const int ways[][3] = {{1, 1, 1},  {2, 1, 1},  {1, 2, 1}, {1, 3, 1},
                                  {1, 4, 1},  {1, 1, 6},  {1, 1, 8}, {1, 1, 12},
                                  {1, 1, 16}, {1, 1, 32}, {1, 1, 64}};
    bool cuts_gate = product->c.epilogue.gate && values[BLOCK_N] % 32 != 0;
    /* Parts are read in tiles of a power of two lines, and each tile takes a request. */
    bool has_many_tiles = product->part_count > 0 && !product->c.epilogue.gate &&
                          values[BLOCK_N] > 3 * (values[BLOCK_N] & -values[BLOCK_N]);
    if (!block_suits(product, values) || cuts_gate || has_many_tiles ||
        values[BLOCK_M] + values[BLOCK_N] < WGMMA_ROWS)
        return;
    for (int i = 0; i < GT_COUNT(ways); i++) {
        values[CLUSTER] = ways[i][0];
        values[CLUSTER_K] = ways[i][1];
        values[SPLIT_K] = ways[i][2];
        if (can_share(product, caps, values))
            offer(best, microseconds(product, caps, values), values);
    }
}

static bool guess_by_model(const gt_product *product, const gt_caps *caps, int number,
                           int *values) {
    timed_guess best[MODELLED_GUESSES];
    for (int i = 0; i < MODELLED_GUESSES; i++)
        best[i].time = INFINITY;
    const gt_param *heights = &gt_hopper_params[BLOCK_M];
    const gt_param *widths = &gt_hopper_params[BLOCK_N];
    int tried[PARAM_COUNT] = {0};
    for (int i = 0; i < heights->count; i++) {
        tried[BLOCK_M] = heights->values[i];
        bool holds_all = tried[BLOCK_M] >= product->m;
        if (tried[BLOCK_M] < WGMMA_ROWS && !(has_thin_block(product) && holds_all))
            continue;
        for (int j = 0; j < widths->count; j++) {
            tried[BLOCK_N] = widths->values[j];
            offer_block(best, product, caps, tried);
        }
        if (holds_all && isfinite(best[0].time))
            break;
    }
    if (isfinite(best[number].time))
        memcpy(values, best[number].values, sizeof best[number].values);
    return isfinite(best[number].time);
}

/* Each block comes first in clusters, where that wastes few rows. Doubles gain nothing from those.
 */
static bool guess_roughly(const gt_product *product, const gt_caps *caps, int number, int *values) {
    static const int blocks[][2] = {{128, 256}, {192, 192}, {128, 192}, {128, 160}, {128, 128},
                                    {128, 96},  {128, 64},  {128, 32},  {64, 256},  {64, 128},
                                    {64, 96},   {64, 64},   {64, 32}};
    const int *block = gt_tensor_rank(product, caps, blocks, GT_COUNT(blocks), block_suits,
                                      number / 2, &values[SPLIT_K]);
    if (!block)
        return false;
    values[BLOCK_M] = block[0];
    values[BLOCK_N] = block[1];
    int64_t down = gt_ceil_div(product->m, block[0]);
    bool pairs_up = !gt_is_double(product) && block[0] * block[1] >= 128 * 128 &&
                    (down % 2 == 0 || down > 40) &&
                    gt_product_blocks(product, block[0], block[1]) > caps->compute_units;
    values[CLUSTER] = number % 2 == 0 && pairs_up ? 2 : 1;
    values[CLUSTER_K] = 1;
    return true;
}

static bool guess(const gt_product *product, const gt_caps *caps, int number, int *values) {
    int modelled = is_modelled(product) ? MODELLED_GUESSES : 0;
    bool by_model = number < modelled;
    if (number >= GUESSES || !(by_model ? guess_by_model(product, caps, number, values)
                                        : guess_roughly(product, caps, number - modelled, values)))
        return false;
    bool is_bold = by_model || number % 2 == 0;
    bool is_thin = values[BLOCK_M] < WGMMA_ROWS;
    bool has_waves =
        gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) > caps->compute_units;
    /* A narrow thin block has stages to spare, and leaves room for the next kernel to start. */
    bool pairs = (is_bold && has_waves) || (is_thin && values[BLOCK_N] <= WGMMA_ROWS);
    values[RESIDENT] =
        pairs && values[CLUSTER] == 1 && gt_hopper_accumulators_fit(product, values, 2) ? 2 : 1;
    values[SLOTS] =
        is_thin || values[BLOCK_M] > 128 || values[RESIDENT] > 1 || gt_is_double(product) ? 1 : 2;
    values[SHARE_TAIL] = is_bold && gt_hopper_gains_by_stream_k(product, caps, values);
    values[BAND] = gt_is_double(product) ? 8 : 16 / values[CLUSTER];
    return true;
}

/* Repacking B moves it twice, while a C by columns is written a little more slowly. The rough
 * guesses try the other way. */
bool gt_hopper_suggest(const gt_product *product, const gt_caps *caps, int number, int *values) {
    bool pays = product->b.storage.format || 4 * product->k >= product->m;
    bool swaps = gt_hopper_can_swap(product) && pays == (number < MODELLED_GUESSES);
    gt_product oriented = swaps ? gt_product_transposed(product) : *product;
    if (!gt_hopper_takes_as_it_is(&oriented))
        oriented = gt_product_unpacked(&oriented);
    bool has_one = guess(&oriented, caps, number, values);
    values[SWAP] = swaps;
    return has_one;
}
