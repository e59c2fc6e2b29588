/* How the TMA sees the operands and the result. */
#include "hopper.h"

/* A batch as the layers of a tensor map: see layers.cu. */
typedef struct {
    int64_t bytes; /* from one layer to the next; 0 if there is only one */
    int64_t step, outer_step, count;
} map_layers;

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static map_layers operand_layers(const gt_product *product, const gt_tensor_operand *operand) {
    int64_t bytes = operand->planes > 1 ? operand->plane
                                        : common_divisor(operand->stride, operand->outer_stride);
    map_layers layers = {bytes, operand->stride / gt_max(bytes, 1),
                         operand->outer_stride / gt_max(bytes, 1), operand->planes};
    layers.count += gt_matrix_start(product, product->batch - 1, layers.step, layers.outer_step);
    return layers;
}

static map_layers result_layers(const gt_product *product, const gt_gemm_output *result) {
    int64_t stride = result->count > 1 ? result->stride * result->element_bytes : 0;
    if (!result->inner_batch)
        return (map_layers){stride, 1, 0, result->count};
    return operand_layers(
        product, &(gt_tensor_operand){.stride = stride,
                                      .outer_stride = result->outer_stride * result->element_bytes,
                                      .planes = 1});
}

/* Appends the arguments for layers.cu's LAYER_PARAMETERS. */
static void add_layers(gt_launch *launch, map_layers layers, int64_t inner_batch) {
    GT_ARGUMENTS(launch, gt_int(layers.step));
    if (inner_batch)
        GT_ARGUMENTS(launch, gt_int(inner_batch), gt_int(layers.outer_step));
}

/* Reading ahead brings a small product its next step sooner. One that streams large weights keeps
 * memory busy anyway, and there it only holds up what is needed first.
 *
 * Marking such weights to be evicted first gains some 3% in a benchmark that rotates through a few
 * of them, but nothing with as many as a model has. */
static bool streams_weights(const gt_product *product) {
    return product->problem->bytes >= 8e6 &&
           (gt_has_packed_a(product) || gt_min(product->m, product->n) <= 128);
}

static gt_argument map_operand(gt_recipe *recipe, const gt_tensor_product *tensor,
                               const gt_tensor_operand *operand, int box_lines) {
    map_layers layers = operand_layers(&tensor->product, operand);
    int64_t lines = operand->k_major ? operand->side : operand->k;
    int parts = operand->element_bytes == 16 ? 2 : 1; /* as MAP_ELEMENTS in pipeline.cu */
    return gt_add_tensor_map(
        recipe, &(gt_tensor_map){.start = operand->start,
                                 .element_bytes = operand->element_bytes / parts,
                                 .rounds_to_tf32 = tensor->product.math == GT_TF32,
                                 .extent = {(operand->k_major ? operand->k : operand->side) * parts,
                                            lines, layers.count},
                                 .stride = {operand->pitch,
                                            layers.bytes ? layers.bytes : lines * operand->pitch},
                                 .box_lines = box_lines,
                                 .reads_ahead = !streams_weights(&tensor->product)});
}

void gt_hopper_add_result(gt_launch *launch, const gt_product *product,
                          const gt_gemm_output *result, gt_recipe *recipe) {
    map_layers layers = result_layers(product, result);
    int64_t pitch = gt_round_up(result->ld * result->element_bytes, GT_VECTOR_BYTES);
    int64_t columns = gt_result_columns(product, result);
    int64_t lines = result->by_columns ? columns : product->m;
    gt_tensor_map map = {.start = result->start,
                         .element_bytes = result->element_bytes,
                         .extent = {result->by_columns ? product->m : columns, lines, layers.count},
                         .stride = {pitch, layers.bytes ? layers.bytes : lines * pitch},
                         .box_lines = 16};
    GT_ARGUMENTS(launch, gt_add_tensor_map(recipe, &map));
    if (result->inner_batch)
        add_layers(launch, layers, result->inner_batch);
}

bool gt_hopper_has_too_many_layers(const gt_tensor_product *tensor) {
    const gt_product *product = &tensor->product;
    return gt_max(gt_max(operand_layers(product, &tensor->a).count,
                         operand_layers(product, &tensor->b).count),
                  result_layers(product, &tensor->result).count) > INT32_MAX;
}

static void add_maps(gt_launch *launch, const gt_tensor_product *tensor,
                     const gt_tensor_operand *operand, int64_t extent, int box_lines,
                     gt_recipe *recipe) {
    int edge_lines = operand->k_major ? (int)(extent % box_lines) : 0;
    gt_argument map = map_operand(recipe, tensor, operand, box_lines);
    gt_argument edge = edge_lines ? map_operand(recipe, tensor, operand, edge_lines) : map;
    GT_ARGUMENTS(launch, map, edge);
}

void gt_hopper_add_operand(gt_launch *launch, const gt_tensor_product *tensor,
                           const gt_tensor_operand *operand, int64_t extent, int box_lines,
                           gt_recipe *recipe) {
    add_maps(launch, tensor, operand, extent, box_lines, recipe);
    add_layers(launch, operand_layers(&tensor->product, operand), tensor->product.inner_batch);
}

void gt_hopper_add_b(gt_launch *launch, const gt_tensor_product *tensor, int box_lines,
                     gt_recipe *recipe) {
    const gt_product *product = &tensor->product;
    gt_tensor_operand b = tensor->b;
    int64_t extent = gt_result_columns(product, &tensor->result);
    if (product->part_count > 0)
        extent = b.side = product->parts[0].lines;
    gt_hopper_add_operand(launch, tensor, &b, extent, box_lines, recipe);
    for (int i = 1; i < product->part_count; i++) {
        b.start = gt_operand_arg(product->parts[i].operand);
        b.side = product->parts[i].lines;
        gt_rely_on_alignment(recipe, product->problem, b.start, true);
        add_maps(launch, tensor, &b, b.side, box_lines, recipe);
        GT_ARGUMENTS(launch, gt_int(product->parts[i].first_line));
    }
}
