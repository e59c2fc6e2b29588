/* The Hopper loop's guesses. Plain products in halves and tf32 have a model of their time, which
 * can choose among all blocks. The others make do with the rough estimate that `mma` uses too. */
#include "hopper.h"

#include <math.h>
#include <string.h>

enum { GUESSES = 6, MODELLED_GUESSES = 4 };

/* The fewest steps that gain by OVERLAP. A residual needs more, since it is asked for later. */
enum { OVERLAPPED_STEPS = 3, OVERLAPPED_STEPS_WITH_RESIDUAL = 8 };

/* The fewest that gain by DEEP_STAGES, whose first loads arrive later. */
enum { DEEP_STEPS = 32 };

/* With fewer stages, an overlapped block had better give up an epilogue stage. */
enum { ENOUGH_STAGES = 5 };

/* Over many waves an odd width or SHARE_A gains little, and each is one more kernel to compile. */
#define RARE_KERNEL 1.01

/* Where an H200 goes from waiting for memory to waiting for its tensor cores, in halves. */
#define FLOPS_PER_BYTE 200

/* Less than this, and the launch is all that counts. */
#define LEAST_STREAMED_BYTES 2e6

/* In doubles, a lone consumer leaves the tensor cores idle while it loads. */
static bool block_suits(const gt_product *product, const int *block) {
    bool is_lone = block[BLOCK_M] == 64 && !gt_hopper_accumulators_fit(product, block, 1, 2);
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

bool gt_hopper_guesses_well(const gt_product *product) {
    const gt_gemm_operand *a = &product->a, *b = &product->b;
    return gt_element_bytes(product->problem) == 2 && product->batch == 1 && a->k_major &&
           a->aligned && !a->storage.format && b->k_major && b->aligned && !b->storage.format &&
           product->problem->bytes >= LEAST_STREAMED_BYTES;
}

bool gt_hopper_wastes_doubles(const gt_product *product, const gt_caps *caps) {
    return gt_is_double(product) &&
           (gt_min(product->m, product->n) < 64 ||
            gt_product_outputs(product) < INT64_C(1024) * caps->compute_units);
}

static bool has_waves(const gt_product *product, const gt_caps *caps, const int *values) {
    return gt_product_blocks(product, values[BLOCK_M], values[BLOCK_N]) > caps->compute_units;
}

/* k is split only to fill one wave. Clusters of more than two blocks cannot reach about a tenth of
 * the multiprocessors, since each must lie within one GPC. With packed weights, they lose to
 * pairs unless those leave most of the device idle. */
static bool can_share(const gt_product *product, const gt_caps *caps, const int *values) {
    int parts = values[CLUSTER_K] * values[SPLIT_K];
    if (values[SHARE_A] &&
        !(has_waves(product, caps, values) && gt_hopper_can_share_a(product, values)))
        return false;
    if (values[WARP_K] > 1 && values[CLUSTER] > 1)
        return false;
    if (values[CONSUMER_K] > 1 &&
        !(gt_hopper_stages_runs(product, values) &&
          gt_hopper_accumulators_fit(product, values, values[CONSUMER_K], 1)))
        return false;
    if (parts == 1)
        return values[CLUSTER] == 1 ||
               (gt_hopper_has_neighbours(product, values) && caps->compute_units > 1);
    int tenths = values[CLUSTER_K] <= 2 ? 10 : gt_has_packed_a(product) ? 5 : 9;
    int room = caps->compute_units * tenths / 10;
    return !product->is_invariant && gt_hopper_block_count(product, values) <= room &&
           gt_tensor_step_count(product) >= gt_max(2, gt_tensor_run_steps(product)) * parts &&
           gt_slices_fit(product, values[SPLIT_K]);
}

/* Its kernels take longer to compile, which is wasted where memory is the limit. */
static bool gains_by_overlap(const gt_product *product) {
    const gt_epilogue *epilogue = &product->c.epilogue;
    int least_steps = epilogue->has_residual ? OVERLAPPED_STEPS_WITH_RESIDUAL : OVERLAPPED_STEPS;
    bool is_bound_by_memory = !gt_activation_is_smooth(epilogue->activation) &&
                              product->problem->flops < FLOPS_PER_BYTE * product->problem->bytes;
    return is_modelled(product) && gt_tensor_step_count(product) >= least_steps &&
           !is_bound_by_memory;
}

/* A lone consumer has no other to cover its pauses. A large block takes the same kernel for one
 * wave as it will for more rows. */
static void choose_overlap(const gt_product *product, const gt_caps *caps, int *values) {
    bool is_large = values[BLOCK_M] * values[BLOCK_N] >= 128 * 128;
    values[OVERLAP] = gains_by_overlap(product) && gt_hopper_consumers(values) > 1 &&
                      (has_waves(product, caps, values) || is_large) &&
                      gt_tensor_takes_one_slice(product, values[SPLIT_K]);
    if (gt_hopper_deferral(product, &product->c, values).squares == 0)
        values[OVERLAP] = false;
    if (!values[OVERLAP] || gt_hopper_likely_stages(product, caps, values) >= ENOUGH_STAGES)
        return;
    int slots = values[SLOTS];
    values[SLOTS] = 1;
    if (gt_hopper_likely_stages(product, caps, values) < ENOUGH_STAGES)
        values[SLOTS] = slots;
}

static void choose_depth(const gt_product *product, const gt_caps *caps, int *values) {
    bool may_gain = is_modelled(product) && values[BLOCK_M] >= WGMMA_ROWS &&
                    !gt_has_packed_a(product) && values[CLUSTER_K] * values[SPLIT_K] == 1 &&
                    gt_tensor_step_count(product) >= DEEP_STEPS;
    values[MOST_STAGES] = DEEP_STAGES;
    if (!(may_gain || values[CONSUMER_K] > 1) ||
        gt_hopper_likely_stages(product, caps, values) <= USUAL_STAGES)
        values[MOST_STAGES] = USUAL_STAGES;
}

/* Whether two blocks should share a multiprocessor, if they fit. */
static bool gains_by_pairs(const gt_product *product, const gt_caps *caps, bool is_bold,
                           const int *values) {
    if (values[WARP_K] > 1)
        return has_waves(product, caps, values);
    /* With packed weights, a wider block or more sharers would have too few stages. */
    if (gt_has_packed_a(product))
        return values[BLOCK_N] * values[CONSUMER_K] <= WGMMA_ROWS / 2 &&
               (values[BLOCK_M] == WGMMA_ROWS || has_waves(product, caps, values));
    /* A narrow thin block has stages to spare, and leaves room for the next kernel to start. */
    return (is_bold && has_waves(product, caps, values)) ||
           (gt_hopper_is_thin(values) && values[BLOCK_N] <= WGMMA_ROWS);
}

/* Sets the parameters that follow from a block, and from how it shares the work. */
static void complete(const gt_product *product, const gt_caps *caps, bool is_bold, int *values) {
    bool is_thin = gt_hopper_is_thin(values);
    bool pairs = gains_by_pairs(product, caps, is_bold, values);
    values[RESIDENT] = pairs && values[CLUSTER] == 1 &&
                               gt_hopper_accumulators_fit(product, values, values[CONSUMER_K], 2)
                           ? 2
                           : 1;
    values[SLOTS] = is_thin || values[CONSUMER_K] * values[WARP_K] > 1 || values[BLOCK_M] > 128 ||
                            values[RESIDENT] > 1 || gt_is_double(product)
                        ? 1
                        : 2;
    values[SHARE_TAIL] = is_bold && gt_hopper_gains_by_stream_k(product, caps, values);
    values[BAND] = gt_is_double(product) ? 8 : 16 / gt_hopper_b_sharers(values);
    choose_depth(product, caps, values);
    choose_overlap(product, caps, values);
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

static bool is_worth_modelling(const gt_product *product, const int *block) {
    bool cuts_gate = product->c.epilogue.gate == GT_GATED_BY_COLUMN && block[BLOCK_N] % 32 != 0;
    /* Parts are read in tiles of a power of two lines, and each tile takes a request. */
    bool has_many_tiles = product->part_count > 0 && !product->c.epilogue.gate &&
                          block[BLOCK_N] > 3 * (block[BLOCK_N] & -block[BLOCK_N]);
    return block_suits(product, block) && !cuts_gate && !has_many_tiles &&
           block[BLOCK_M] + block[BLOCK_N] >= WGMMA_ROWS;
}

/* Only in its best way, so that the guesses differ by more than that. */
static void offer_block(timed_guess *best, const gt_product *product, const gt_caps *caps,
                        int *values) {
    /* cluster, cluster_k, split_k, share_a and consumer_k */
    static const int ways[][5] = {
        {1, 1, 1, 0, 1},  {2, 1, 1, 0, 1},  {2, 1, 1, 1, 1}, {1, 2, 1, 0, 1},  {1, 3, 1, 0, 1},
        {1, 4, 1, 0, 1},  {1, 1, 6, 0, 1},  {1, 1, 8, 0, 1}, {1, 1, 12, 0, 1}, {1, 1, 16, 0, 1},
        {1, 1, 32, 0, 1}, {1, 1, 64, 0, 1}, {1, 1, 1, 0, 2}, {1, 2, 1, 0, 2},  {1, 4, 1, 0, 2},
        {1, 1, 1, 0, 4},  {1, 2, 1, 0, 4}};
    timed_guess quickest = {.time = INFINITY};
    for (int i = 0; i < GT_COUNT(ways); i++) {
        values[CLUSTER] = ways[i][0];
        values[CLUSTER_K] = ways[i][1];
        values[SPLIT_K] = ways[i][2];
        values[SHARE_A] = ways[i][3];
        values[CONSUMER_K] = ways[i][4];
        if (!can_share(product, caps, values) ||
            gt_hopper_least_microseconds(product, caps, values) >= best[MODELLED_GUESSES - 1].time)
            continue;
        complete(product, caps, true, values);
        double time = gt_hopper_microseconds(product, caps, values);
        if (has_waves(product, caps, values) &&
            (values[SHARE_A] || values[BLOCK_N] % WGMMA_ROWS != 0))
            time *= RARE_KERNEL;
        if (time < quickest.time) {
            quickest.time = time;
            memcpy(quickest.values, values, sizeof quickest.values);
        }
    }
    offer(best, quickest.time, quickest.values);
}

static void offer_sliced_blocks(timed_guess *best, const gt_product *product, const gt_caps *caps) {
    const gt_param *heights = &gt_hopper_params[BLOCK_M];
    int tried[PARAM_COUNT] = {[BLOCK_N] = SLICED_COLUMNS, [WARP_K] = 4};
    for (int i = 0; i < heights->count; i++) {
        tried[BLOCK_M] = heights->values[i];
        offer_block(best, product, caps, tried);
    }
}

static bool guess_by_model(const gt_product *product, const gt_caps *caps, int number,
                           int *values) {
    timed_guess best[MODELLED_GUESSES];
    for (int i = 0; i < MODELLED_GUESSES; i++)
        best[i].time = INFINITY;
    const gt_param *heights = &gt_hopper_params[BLOCK_M];
    const gt_param *widths = &gt_hopper_params[BLOCK_N];
    int tried[PARAM_COUNT] = {[WARP_K] = 1};
    for (int i = 0; i < heights->count; i++) {
        tried[BLOCK_M] = heights->values[i];
        bool holds_all = tried[BLOCK_M] >= product->m;
        if (!gt_hopper_is_whole_height(tried) ||
            (gt_hopper_is_thin(tried) && !(has_thin_block(product) && holds_all)))
            continue;
        for (int j = 0; j < widths->count; j++) {
            tried[BLOCK_N] = widths->values[j];
            if (is_worth_modelling(product, tried))
                offer_block(best, product, caps, tried);
        }
        if (holds_all && isfinite(best[0].time))
            break;
    }
    if (gt_hopper_can_slice(product))
        offer_sliced_blocks(best, product, caps);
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
    values[CLUSTER_K] = values[CONSUMER_K] = values[WARP_K] = 1;
    values[SHARE_A] = 0;
    complete(product, caps, number % 2 == 0, values);
    return true;
}

static bool guess(const gt_product *product, const gt_caps *caps, int number, int *values) {
    int modelled = is_modelled(product) ? MODELLED_GUESSES : 0;
    if (number < modelled)
        return guess_by_model(product, caps, number, values);
    return number < GUESSES && guess_roughly(product, caps, number - modelled, values);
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
