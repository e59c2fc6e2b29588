/* The time of a product in halves, tf32 or packed weights on the Hopper loop, from which its
 * guesses are chosen. */
#include "hopper.h"

#include <math.h>

/* Microseconds, fitted to bf16 on an H200. Those of memory and of split_k come from 500 timings of
 * 67 products, and the rest from 450 of 49, on which the model's choice was within 1% of the best
 * on average. */
static const struct {
    double launch, multicast;
    double least_step;      /* a consumer's loop takes no less */
    double step_column;     /* a consumer's products, for each column */
    double lone_consumer;   /* a factor on that */
    double step_line;       /* filling a line of a stage */
    double l2_line;         /* reading it, when all multiprocessors read */
    double latency;         /* of a load, which the stages in flight share */
    double dram_megabyte;   /* when all multiprocessors take an equal share */
    double imbalance_power; /* how that grows when they do not */
    double l2_megabyte;     /* what reading from L2 adds to it */
    double overlapped_job;  /* what is left of an epilogue that is all deferred */
    double part_stage;      /* a last epilogue stage that the TMA cannot store */
    double narrow_epilogue; /* a fused one gains less than that by having under a stage */
    double epilogue_column, cluster_sum, sent_sum, reduction, slice_megabyte;
} cost = {.launch = 2.1,
          .multicast = 0.32,
          .least_step = 0.13,
          .step_column = 1.35e-3,
          .lone_consumer = 1.032,
          .step_line = 9.1e-5,
          .l2_line = 7.7e-4,
          .latency = 1.25,
          .dram_megabyte = 0.2,
          .imbalance_power = 0.42,
          .l2_megabyte = 0.034,
          .overlapped_job = 1.05,
          .part_stage = 0.41,
          .narrow_epilogue = 0.33,
          .epilogue_column = 5.2e-3,
          .cluster_sum = 0.64,
          .sent_sum = 1.54e-4,
          .reduction = 2,
          .slice_megabyte = 0.5};

/* With packed weights, a step is mostly their widening. */
typedef struct {
    double step, step_column; /* of 64 rows */
    double step_line;         /* of B, which a block's consumers share */
    double stall;      /* of a step, which a multiprocessor's consumers hide for each other */
    double least_step; /* for the producer to keep up */
    double job, sharing_consumer;
    double pair; /* of two resident blocks, one falls behind and ends alone */
} widening_costs;

#define WIDENING_LAUNCH 1.55

/* Fitted to 250 timings of i4 in 30 products, on which the model's choice was within 1% of the best
 * on average. `pair` is from one product. */
static const widening_costs by_wgmma = {.step = 0.056,
                                        .step_column = 7.7e-4,
                                        .step_line = 3.3e-4,
                                        .stall = 0.032,
                                        .sharing_consumer = 0.33,
                                        .pair = 0.6};

/* For sliced_k.cu, from 310 timings in 38 products. With both, the choice was within 1% too. */
static const widening_costs by_slices = {.step = 0.056,
                                         .step_column = 1.49e-3,
                                         .step_line = 2.5e-4,
                                         .stall = 0.011,
                                         .least_step = 0.028,
                                         .job = 1.45,
                                         .pair = 0.18};

/* The larger, and a little more where they are close. */
static double soft_maximum(double a, double b) {
    double a4 = a * a * a * a;
    double b4 = b * b * b * b;
    return sqrt(sqrt(sqrt(a4 * a4 + b4 * b4)));
}

int64_t gt_hopper_block_count(const gt_product *product, const int *values) {
    return gt_hopper_cluster_count(product, values) * values[CLUSTER] * values[CLUSTER_K] *
           values[SPLIT_K];
}

int64_t gt_hopper_likely_stages(const gt_product *product, const gt_caps *caps, const int *values) {
    int b_tma_lines = product->b.k_major ? values[BLOCK_N] : WGMMA_ROWS;
    return gt_hopper_pipeline(product, &product->c, caps, values, b_tma_lines).stages;
}

double gt_hopper_least_microseconds(const gt_product *product, const gt_caps *caps,
                                    const int *values) {
    if (gt_has_packed_a(product))
        return WIDENING_LAUNCH;
    int64_t waves = gt_ceil_div(gt_hopper_block_count(product, values), caps->compute_units);
    double steps = (double)gt_tensor_step_count(product) / values[CLUSTER_K] / values[SPLIT_K];
    double step = cost.step_column * gt_hopper_consumers(values) * values[BLOCK_N];
    return cost.launch + (double)waves * steps * fmax(step, cost.least_step);
}

/* What a job's `epilogue` costs if another job follows. Sums that get no pause are not hidden. */
static double between_jobs(const gt_product *product, const int *values, double epilogue,
                           double steps) {
    gt_deferral deferral = gt_hopper_deferral(product, &product->c, values);
    if (deferral.squares > 0) {
        double hidden = deferral.as_results ? deferral.squares : fmin(deferral.squares, steps);
        epilogue =
            fmin(epilogue, cost.overlapped_job + epilogue * (1 - hidden / deferral.of_block));
    }
    return epilogue + (values[BLOCK_N] % WGMMA_ROWS != 0) * cost.part_stage;
}

static double widening_loop(const gt_product *product, const gt_caps *caps, const int *values) {
    int64_t waves = gt_ceil_div(gt_hopper_block_count(product, values), caps->compute_units);
    int64_t steps = gt_round_up(
        gt_ceil_div(gt_tensor_step_count(product), (int64_t)values[CLUSTER_K] * values[SPLIT_K]),
        (int64_t)gt_tensor_run_steps(product) * values[CONSUMER_K]);
    const widening_costs *of = values[WARP_K] > 1 ? &by_slices : &by_wgmma;
    double rows = (double)values[BLOCK_M] / WGMMA_ROWS;
    int64_t resident = gt_min(values[RESIDENT], waves);
    double step = rows * (of->step + of->stall / (double)(gt_hopper_consumers(values) * resident) +
                          of->step_column * gt_hopper_wgmma_columns(product, values)) +
                  of->step_line * (double)gt_min(values[BLOCK_N], product->n);
    double job = of->job + cost.epilogue_column * rows * values[BLOCK_N] +
                 of->sharing_consumer * (values[CONSUMER_K] - 1) + of->pair * (resident > 1);
    return WIDENING_LAUNCH + (double)(waves * steps) * fmax(step, of->least_step) +
           (double)gt_ceil_div(waves, values[RESIDENT]) * job;
}

static double plain_loop(const gt_product *product, const gt_caps *caps, const int *values) {
    double blocks = (double)gt_hopper_block_count(product, values);
    double waves = ceil(blocks / caps->compute_units);
    double steps = (double)gt_tensor_step_count(product) / values[CLUSTER_K] / values[SPLIT_K];
    int consumers = gt_hopper_consumers(values);
    double columns = consumers * values[BLOCK_N];
    double a_lines = (double)gt_min(values[BLOCK_M], product->m);
    double b_lines = (double)gt_round_up(gt_min(values[BLOCK_N], product->n),
                                         product->b.k_major ? 1 : WGMMA_ROWS);
    double read_lines =
        a_lines / gt_hopper_a_sharers(values) + b_lines / gt_hopper_b_sharers(values);

    double products = cost.step_column * columns * (consumers == 1 ? cost.lone_consumer : 1);
    double step = soft_maximum(products + cost.step_line * (a_lines + b_lines), cost.least_step);
    step = soft_maximum(step, cost.l2_line * read_lines * fmin(1, blocks / caps->compute_units));
    if (values[BLOCK_M] >= WGMMA_ROWS && values[RESIDENT] == 1)
        step = soft_maximum(step,
                            cost.latency / (double)gt_hopper_likely_stages(product, caps, values));
    double memory = cost.dram_megabyte * product->problem->bytes / 1e6 *
                        pow(waves * caps->compute_units / blocks, cost.imbalance_power) +
                    cost.l2_megabyte * blocks * steps * read_lines * TENSOR_STEP_BYTES / 1e6;
    double epilogue = cost.epilogue_column * columns;
    double time = cost.launch + soft_maximum(waves * steps * step, memory) + epilogue +
                  (waves - 1) * between_jobs(product, values, epilogue, steps);
    if (values[BLOCK_M] >= WGMMA_ROWS && values[BLOCK_N] < WGMMA_ROWS &&
        gt_has_epilogue(&product->c.epilogue))
        time += cost.narrow_epilogue;
    return time;
}

double gt_hopper_microseconds(const gt_product *product, const gt_caps *caps, const int *values) {
    double rows = (double)gt_min(values[BLOCK_M], product->m);
    double time = (gt_has_packed_a(product) ? widening_loop : plain_loop)(product, caps, values) +
                  (values[CLUSTER] > 1) * cost.multicast;
    if (values[CLUSTER_K] > 1)
        time += cost.cluster_sum +
                cost.sent_sum * rows * values[BLOCK_N] * (1 - 1.0 / values[CLUSTER_K]);
    if (values[SPLIT_K] > 1)
        time += cost.reduction + cost.slice_megabyte * (double)gt_product_outputs(product) *
                                     values[SPLIT_K] * sizeof(float) / 1e6;
    return time;
}
