#include "lowering.h"

enum { UNPADDED, BY_MASKS, BY_PLACES }; /* as in windows.cl */
enum { MASK_BITS = 32 };

static int64_t pixel_count(const gt_layer *layer) {
    return layer->rows.out * layer->columns.out;
}

static bool is_padded(const gt_conv_axis *axis) {
    return axis->before > 0 || gt_conv_span(axis, axis->out, axis->filter) > axis->size;
}

static int padding_of(const gt_layer *layer) {
    if (!is_padded(&layer->rows) && !is_padded(&layer->columns))
        return UNPADDED;
    bool fits = layer->rows.filter + layer->columns.filter <= MASK_BITS;
    return layer->border == CONV_ZERO && fits ? BY_MASKS : BY_PLACES;
}

static int64_t plane_size(const gt_layer *layer) {
    return layer->rows.size * layer->x_pitch;
}

static void add_gather_from(gt_layer layer, const gt_product *product, gt_recipe *recipe,
                            gt_launch *launch) {
    const gt_gemm_operand *x = product->a.gathered ? &product->a : &product->b;
    int padding = padding_of(&layer);
    gt_conv2d_define_filter(recipe, &layer);
    gt_define(recipe, "CHANNELS_LAST", layer.channels_last);
    gt_define(recipe, "FAN_IN", layer.channels_last ? layer.fan_in : 1);
    gt_define(recipe, "FLIP", layer.flip);
    gt_define(recipe, "PADDING", padding);
    gt_define(recipe, "BORDER", padding == BY_PLACES ? layer.border : CONV_ZERO);
    gt_define(recipe, "BY_VECTORS", x->k_major && x->aligned);
    GT_ARGUMENTS(
        launch, gt_int(layer.rows.size), gt_int(layer.columns.size), gt_int(layer.columns.out),
        gt_int(pixel_count(&layer)), gt_int(layer.rows.before), gt_int(layer.columns.before),
        gt_int(plane_size(&layer) * (layer.channels_last ? 1 : layer.in_channels)),
        gt_int(layer.x_pitch), gt_int(layer.channels_last ? layer.in_channels : plane_size(&layer)),
        gt_int(layer.fan_in));
}

static void add_gather(const gt_product *product, gt_recipe *recipe, gt_launch *launch) {
    add_gather_from(gt_conv2d_layer(product->problem), product, recipe, launch);
}

/* A planar Y counts as dense here. */
static gt_layer repacked_layer(const gt_problem *problem) {
    gt_layer layer = gt_conv2d_layer(problem);
    int64_t groups = layer.in_channels / layer.fan_in;
    layer.fan_in = gt_round_up(layer.fan_in, gt_conv2d_repacked_vector(problem));
    layer.in_channels = groups * layer.fan_in;
    layer.x_pitch = layer.columns.size * layer.in_channels;
    if (!layer.channels_last)
        layer.y_pitch = layer.columns.out * layer.out_channels;
    layer.channels_last = true;
    return layer;
}

/* The gatherer moves the problem's elements, of which each is two channels of a plane. */
static void add_repacked_gather(const gt_product *product, gt_recipe *recipe, gt_launch *launch) {
    gt_layer layer = repacked_layer(product->problem);
    int together = product->planes ? 2 : 1;
    layer.fan_in /= together;
    layer.in_channels /= together;
    layer.x_pitch /= together;
    add_gather_from(layer, product, recipe, launch);
}

static bool takes_each_pixel(const gt_conv_axis *axis) {
    return axis->filter == 1 && axis->stride == 1 && axis->out == axis->size;
}

/* Whether Y's pixels are X's, one for one, with no gaps between the rows of X. */
static bool is_pointwise(const gt_layer *layer) {
    return takes_each_pixel(&layer->rows) && takes_each_pixel(&layer->columns) &&
           layer->x_pitch == layer->columns.size * (layer->channels_last ? layer->in_channels : 1);
}

static void add_gap(gt_product *product, int64_t lines, int64_t run, int64_t skip) {
    if (skip == 0 || run >= lines)
        return;
    product->c.gaps[product->c.gap_count++] = (gt_gap){run, skip};
    product->c.aligned &= gt_run_is_aligned(product->problem, skip) &&
                          (product->c.gaps_in_rows || gt_run_is_aligned(product->problem, run));
}

static void lower_interleaved(const gt_layer *layer, const gt_gemm_operand *w,
                              gt_product *product) {
    const gt_problem *problem = product->problem;
    product->m = layer->batch * pixel_count(layer);
    product->n = layer->fan_out;
    product->b = *w;
    product->a = (gt_gemm_operand){.start = gt_operand_arg(CONV_X),
                                   .aligned = gt_run_is_aligned(problem, layer->fan_in) &&
                                              gt_run_is_aligned(problem, layer->x_pitch),
                                   .gathered = !is_pointwise(layer),
                                   .ld = layer->in_channels,
                                   .stride = layer->fan_in};
    product->a.k_major = product->a.aligned || !product->a.gathered || layer->fan_in >= 8;
    product->c.aligned = gt_run_is_aligned(problem, layer->fan_out);
    product->c.ld = layer->out_channels;
    product->c.stride = layer->fan_out;
    product->c.epilogue.bias = layer->has_bias ? GT_BIAS_BY_COLUMN : GT_NO_BIAS;
    product->c.gaps_in_rows = true;
    add_gap(product, product->m, layer->columns.out,
            layer->y_pitch - layer->columns.out * layer->out_channels);
}

static void lower_planar(const gt_layer *layer, const gt_gemm_operand *w, bool by_images,
                         gt_product *product) {
    const gt_problem *problem = product->problem;
    bool pointwise = is_pointwise(layer);
    by_images &= pointwise && product->batch == 1;
    product->m = layer->fan_out;
    product->n = (by_images ? 1 : layer->batch) * pixel_count(layer);
    product->a = *w;
    product->b =
        (gt_gemm_operand){.start = gt_operand_arg(CONV_X),
                          .aligned = pointwise && gt_run_is_aligned(problem, plane_size(layer)),
                          .gathered = !pointwise || product->n > pixel_count(layer),
                          .ld = plane_size(layer),
                          .stride = layer->fan_in * plane_size(layer)};
    product->c.ld = layer->rows.out * layer->y_pitch;
    product->c.stride = layer->fan_out * product->c.ld;
    product->c.aligned =
        gt_run_is_aligned(problem, pixel_count(layer)) && gt_run_is_aligned(problem, product->c.ld);
    product->c.epilogue.bias = layer->has_bias ? GT_BIAS_BY_ROW : GT_NO_BIAS;
    add_gap(product, product->n, layer->columns.out, layer->y_pitch - layer->columns.out);
    add_gap(product, product->n, pixel_count(layer), (layer->out_channels - 1) * product->c.ld);
    if (by_images) {
        product->batch = product->c.count = layer->batch;
        product->a.stride = product->c.bias_stride = 0;
    }
}

static const char *check_layer(const gt_layer *layer) {
    if (layer->fan_in * layer->fan_out < 4)
        return "it is for layers with several channels in a group";
    const char *refusal = gt_conv2d_check_near_border(layer);
    if (refusal)
        return refusal;
    /* A window's corner may lie in the padding, and so that far outside X. */
    int64_t margin = (layer->rows.before + layer->rows.after + 1) * layer->x_pitch +
                     (layer->columns.before + layer->columns.after) * layer->in_channels;
    int64_t planes = gt_mul(layer->batch, layer->channels_last ? 1 : layer->in_channels);
    int64_t elements = gt_mul(planes, plane_size(layer));
    if (gt_max(gt_add(elements, margin), layer->batch * pixel_count(layer) + 1024) > INT32_MAX)
        return "a size is too large for 32-bit indices";
    return NULL;
}

static const char *lower(const gt_problem *problem, gt_layer layer, bool by_images,
                         gt_product *product) {
    const char *refusal = check_layer(&layer);
    if (refusal)
        return refusal;
    int64_t terms = layer.fan_in * layer.rows.filter * layer.columns.filter;
    int64_t groups = layer.in_channels / layer.fan_in;
    gt_gemm_operand w = {.start = gt_operand_arg(CONV_W),
                         .k_major = true,
                         .aligned = gt_run_is_aligned(problem, terms),
                         .ld = terms,
                         .stride = layer.fan_out * terms};
    *product = (gt_product){
        .problem = problem,
        .math = (gt_math)problem->field[CONV_MATH],
        .k = terms,
        .batch = groups,
        .c = {.start = gt_operand_arg(CONV_Y),
              .alpha = gt_element_value(1),
              .beta = gt_element_value(0),
              .element_bytes = gt_element_bytes(problem),
              .count = groups,
              .bias_stride = layer.fan_out,
              .epilogue = {.activation = layer.activation, .has_residual = layer.has_residual}}};
    if (layer.channels_last)
        lower_interleaved(&layer, &w, product);
    else
        lower_planar(&layer, &w, by_images, product);
    product->add_gather = product->a.gathered || product->b.gathered ? add_gather : NULL;
    return NULL;
}

const char *gt_conv2d_lower(const gt_problem *problem, bool by_images, gt_product *product) {
    return lower(problem, gt_conv2d_layer(problem), by_images, product);
}

/* C is the transpose of each image of Y. */
static void write_planes(const gt_layer *layer, gt_product *product) {
    gt_gemm_output *c = &product->c;
    c->by_columns = true;
    c->aligned = false;
    c->ld = layer->rows.out * layer->y_pitch;
    c->stride = layer->fan_out * c->ld;
    add_gap(product, product->m, layer->columns.out, layer->y_pitch - layer->columns.out);
    add_gap(product, product->m, pixel_count(layer), (layer->out_channels - 1) * c->ld);
}

const char *gt_conv2d_lower_repacked(const gt_problem *problem, gt_product *product) {
    gt_layer layer = gt_conv2d_layer(problem);
    gt_layer repacked = repacked_layer(problem);
    const char *refusal = check_layer(&layer);
    if (refusal || (refusal = lower(problem, repacked, false, product)))
        return refusal;
    if (repacked.fan_in != layer.fan_in && product->batch > 1)
        return "it pads the channels of one group only";
    product->planes = product->math == GT_SPLIT ? 3 : 0;
    if (product->planes && product->batch > 1)
        return "it splits layers of one group only";
    product->a.plane = product->planes ? repacked.batch * plane_size(&repacked) : 0;
    product->b.plane = product->planes ? product->b.stride : 0;
    if (product->n * product->batch * layer.rows.filter * layer.columns.filter > INT32_MAX / 2)
        return "a size is too large for 32-bit indices";
    product->a.aligned = product->a.k_major = product->a.is_rounded = product->b.aligned = true;
    product->add_gather = product->a.gathered ? add_repacked_gather : NULL;
    if (!layer.channels_last)
        write_planes(&layer, product);
    return NULL;
}
