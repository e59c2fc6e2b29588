/* The Hopper loop for layers that it cannot gather in place: NCHW, f32, and channels that are not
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

static gt_argument add_repacking(gt_recipe *recipe, const gt_product *product, source from) {
    const gt_problem *problem = product->problem;
    int64_t pixels = from.rows * from.columns;
    int64_t lines = from.images * pixels;
    int64_t plane = from.rows * from.row_step;
    int64_t chunks = gt_ceil_div(from.channels, gt_conv2d_repacked_vector(problem));
    gt_argument start = gt_operand_arg(from.operand);
    int64_t bytes = gt_max(product->planes, 1) * lines * chunks * GT_VECTOR_BYTES;
    gt_argument packed = gt_workspace_arg(gt_add_workspace(recipe, bytes));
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
    if (product->planes)
        GT_ARGUMENTS(launch, product->flag);
    return packed;
}

static void repack_operands(gt_recipe *recipe, gt_product *product) {
    const gt_problem *problem = product->problem;
    gt_layer layer = gt_conv2d_layer(problem);
    bool last = layer.channels_last;
    gt_add_program(recipe, problem, gt_source_conv2d_repack);
    gt_define(recipe, "ITEMS", ITEMS);
    gt_define(recipe, "GROUP_CHUNKS", GROUP_CHUNKS);
    gt_define(recipe, "PLANES", gt_max(product->planes, 1));
    if (product->planes)
        gt_product_add_split_guard(recipe, product);
    source x = {CONV_X,        layer.batch, layer.in_channels, layer.rows.size, layer.columns.size,
                layer.x_pitch, last};
    product->a.start = add_repacking(recipe, product, x);
    int64_t taps = layer.rows.filter * layer.columns.filter;
    if ((last || taps == 1) && gt_run_is_aligned(problem, layer.fan_in) && !product->planes)
        return;
    source w = {CONV_W, layer.out_channels, layer.fan_in, 1, taps, taps * (last ? layer.fan_in : 1),
                last};
    product->b.start = add_repacking(recipe, product, w);
}

static const char *lower(const gt_problem *problem, gt_product *product) {
    gt_layer layer = gt_conv2d_layer(problem);
    bool is_half = gt_dtype_is_half(gt_problem_dtype(problem));
    if (!is_half && problem->field[CONV_MATH] == GT_STRICT)
        return "it is for halves, tf32 and split";
    if (is_half && layer.channels_last && gt_run_is_aligned(problem, layer.fan_in))
        return "the layer needs no repacking";
    return gt_conv2d_lower_repacked(problem, product);
}

static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *values) {
    gt_product product;
    return !lower(problem, &product) && gt_hopper_suggest(&product, caps, number, values);
}

/* For a run that meets a value which cannot be split: what `implicit` would do untuned. */
static const char *add_plain_layer(const gt_product *split, const gt_caps *caps,
                                   gt_recipe *recipe) {
    gt_product plain;
    const char *refusal = gt_conv2d_lower(split->problem, false, &plain);
    if (refusal)
        return refusal;
    plain.guard = GT_IF_SET;
    plain.flag = split->flag;
    return gt_tiled_build_guess(
        &plain, caps, plain.add_gather ? gt_source_conv2d_implicit : gt_source_gemm_tiled_kernel,
        recipe);
}

static const char *build(const gt_problem *problem, const gt_caps *caps, const int *values,
                         gt_recipe *recipe) {
    gt_product product;
    const char *refusal = lower(problem, &product);
    if (refusal)
        return refusal;
    repack_operands(recipe, &product);
    refusal = gt_hopper_build(
        &product, caps, values,
        product.add_gather ? gt_source_conv2d_hopper : gt_source_gemm_hopper_kernel, recipe);
    return refusal || !product.planes ? refusal : add_plain_layer(&product, caps, recipe);
}

const gt_variant gt_conv2d_repacked = {
    "repacked", GT_FOR_GPUS, gt_source_conv2d_hopper, gt_hopper_params, GT_HOPPER_PARAM_COUNT,
    suggest,    build};
