/* The Hopper loop for layers that it cannot gather in place: NCHW, tf32, and channels that are not
 * whole vectors. X and W are first copied to the workspace, and Y is written in its own layout. */
#include "lowering.h"

#include "loops.h"
#include "sources.h"

enum { ITEMS = 256, GROUP_CHUNKS = 8 };

/* X or W, as repack.cu reads it. Steps count elements. */
typedef struct {
    int operand;
    int64_t images, channels, rows, columns;
    int64_t row_step;
    bool channels_last;
} source;

static gt_argument add_repacking(gt_recipe *recipe, const gt_problem *problem, source from) {
    int64_t pixels = from.rows * from.columns;
    int64_t lines = from.images * pixels;
    int64_t plane = from.rows * from.row_step;
    int64_t chunks = gt_ceil_div(from.channels * gt_element_bytes(problem), GT_VECTOR_BYTES);
    gt_argument start = gt_operand_arg(from.operand);
    gt_argument packed =
        gt_workspace_arg(gt_add_workspace(recipe, lines * chunks * GT_VECTOR_BYTES));
    bool by_vectors = from.channels_last && gt_run_is_aligned(problem, from.channels) &&
                      gt_run_is_aligned(problem, from.row_step);
    int64_t groups = gt_ceil_div(lines, ITEMS / 2) * gt_ceil_div(chunks, GROUP_CHUNKS);
    gt_launch *launch = gt_add_launch(recipe, 0, "conv2d_repack", groups, ITEMS);
    launch->is_dependent = true;
    GT_ARGUMENTS(launch, start, packed, gt_int(lines), gt_int(from.channels), gt_int(from.columns),
                 gt_int(pixels), gt_long(from.channels_last ? 1 : plane),
                 gt_long(from.channels_last ? from.channels : 1), gt_long(from.row_step),
                 gt_long(from.channels_last ? plane : from.channels * plane),
                 gt_int(gt_rely_on_alignment(recipe, problem, start, by_vectors)));
    return packed;
}

static void repack_operands(gt_recipe *recipe, gt_product *product) {
    const gt_problem *problem = product->problem;
    gt_layer layer = gt_conv2d_layer(problem);
    bool last = layer.channels_last;
    gt_add_program(recipe, problem, gt_source_conv2d_repack);
    gt_define(recipe, "ITEMS", ITEMS);
    gt_define(recipe, "GROUP_CHUNKS", GROUP_CHUNKS);
    source x = {CONV_X,        layer.batch, layer.in_channels, layer.rows.size, layer.columns.size,
                layer.x_pitch, last};
    product->a.start = add_repacking(recipe, problem, x);
    int64_t taps = layer.rows.filter * layer.columns.filter;
    if ((last || taps == 1) && gt_run_is_aligned(problem, layer.fan_in))
        return;
    source w = {CONV_W, layer.out_channels, layer.fan_in, 1, taps, taps * (last ? layer.fan_in : 1),
                last};
    product->b.start = add_repacking(recipe, problem, w);
}

static const char *lower(const gt_problem *problem, gt_product *product) {
    gt_layer layer = gt_conv2d_layer(problem);
    bool is_half = gt_dtype_is_half(gt_problem_dtype(problem));
    if (!is_half && problem->field[CONV_MATH] != GT_TF32)
        return "it is for halves and tf32";
    if (is_half && layer.channels_last && gt_run_is_aligned(problem, layer.fan_in))
        return "the layer needs no repacking";
    return gt_conv2d_lower_repacked(problem, product);
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    gt_product product;
    return !lower(problem, &product) && gt_hopper_suggest(&product, caps, number, values);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_product product;
    const char *refusal = lower(problem, &product);
    if (refusal)
        return refusal;
    repack_operands(recipe, &product);
    return gt_hopper_build(
        &product, caps, values,
        product.add_gather ? gt_source_conv2d_hopper : gt_source_gemm_hopper_kernel, recipe);
}

const gt_variant gt_conv2d_repacked = {
    "repacked", GT_FOR_GPUS, gt_source_conv2d_hopper, gt_hopper_params, GT_HOPPER_PARAM_COUNT,
    suggest,    build};
