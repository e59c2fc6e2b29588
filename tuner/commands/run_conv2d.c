/* Conv2d on files: one image, a batch with channels, or each colour of a picture. */
#include "run.h"

#include "factor_filter.h"
#include "picture.h"
#include "planes.h"
#include "separable.h"

#include <stdlib.h>

/* The axes of a 4-D array. Filters have K where images have N. */
typedef struct {
    int count, channels, rows, columns;
} axes;

static axes layout_axes(const gt_file_run *run) {
    return gt_problem_field(&run->problem, "layout") ? (axes){0, 3, 1, 2} : (axes){0, 1, 2, 3};
}

static gt_status set_sides(gt_file_run *run, const int64_t *image, const int64_t *filter) {
    /* A flag that repeats the default looks to gt_run_set_size like no flag at all. */
    int64_t rows = gt_problem_field(&run->problem, "filter_height");
    int64_t columns = gt_problem_field(&run->problem, "filter_width");
    if (gt_has_flag(run->arguments, "filter") && (rows != filter[0] || columns != filter[1]))
        return gt_fail(GT_INVALID, "--filter is %s, but the filter in %s is %" PRId64 "x%" PRId64,
                       gt_flag_value(run->arguments, "filter"), run->arguments->files[1], filter[0],
                       filter[1]);
    GT_TRY(gt_run_set_size(run, "height", image[0]));
    GT_TRY(gt_run_set_size(run, "width", image[1]));
    GT_TRY(gt_run_set_size(run, "filter_height", filter[0]));
    return gt_run_set_size(run, "filter_width", filter[1]);
}

static gt_status set_counts(gt_file_run *run, int64_t batch, int64_t in, int64_t out) {
    GT_TRY(gt_run_set_size(run, "batch", batch));
    GT_TRY(gt_run_set_size(run, "in_channels", in));
    return gt_run_set_size(run, "out_channels", out);
}

static gt_status resolve(const gt_file_run *run, gt_problem *resolved) {
    *resolved = run->problem;
    return gt_problem_resolve(resolved);
}

/* Whether the separable op could take the problem, and with less than half the terms. */
static bool may_separate(const gt_file_run *run, gt_problem *separable) {
    const gt_array *w = &run->inputs[1];
    return w->rank == 2 && gt_array_count(w) > 2 * (w->shape[0] + w->shape[1]) &&
           !gt_has_flag(run->arguments, "variant") &&
           gt_separable_from_conv2d(&run->problem, separable);
}

/* Computes as the separable op, if the filter has two factors. */
static gt_status try_separable(gt_file_run *run, const gt_problem *separable, bool *is_done) {
    const gt_array *w = &run->inputs[1];
    char *factors = calloc((size_t)(w->shape[0] + w->shape[1]), gt_element_bytes(separable));
    if (!factors)
        return gt_out_of_memory();
    gt_status status = GT_OK;
    *is_done = gt_factor_filter(w, gt_problem_dtype(separable), factors);
    if (*is_done) {
        void *operands[] = {run->inputs[0].data, factors,
                            factors + w->shape[0] * gt_element_bytes(separable), run->output.data};
        run->problem = *separable;
        status = gt_run_compute(run, operands, GT_COUNT(operands));
    }
    free(factors);
    return status;
}

/* Filters X into the output, which is made with the given shape. */
static gt_status compute(gt_file_run *run, int rank, const int64_t *shape) {
    GT_TRY(gt_array_create(&run->output, gt_problem_dtype(&run->problem), rank, shape));
    GT_TRY(gt_run_check_residual(run));
    gt_problem separable;
    bool is_done = false;
    if (may_separate(run, &separable))
        GT_TRY(try_separable(run, &separable, &is_done));
    if (is_done)
        return GT_OK;
    void *operands[] = {run->inputs[0].data, run->inputs[1].data, run->output.data};
    return gt_run_compute(run, operands, GT_COUNT(operands));
}

/* Along one axis, the middle of output i's filter lies over `first + i * stride` of the image. */
typedef struct {
    int64_t first, stride, size;
} middles;

static middles find_middles(const gt_problem *problem, bool across) {
    int64_t reach = (gt_problem_field(problem, across ? "filter_width" : "filter_height") - 1) *
                    gt_problem_field(problem, across ? "dilation_width" : "dilation_height");
    /* An even filter has two middles, and flipping it swaps them. */
    return (middles){(reach + gt_problem_field(problem, "flip")) / 2 -
                         gt_problem_field(problem, across ? "pad_left" : "pad_top"),
                     gt_problem_field(problem, across ? "stride_width" : "stride_height"),
                     gt_problem_field(problem, across ? "width" : "height")};
}

static int64_t nearest(const middles *along, int64_t output) {
    return gt_max(0, gt_min(along->first + output * along->stride, along->size - 1));
}

/* Crops, extends and thins X's last plane into Y's, so that it lies over the filtered colours. */
static void copy_alpha(const gt_problem *problem, const gt_array *x, gt_array *y) {
    gt_dtype dtype = gt_problem_dtype(problem);
    middles down = find_middles(problem, false);
    middles across = find_middles(problem, true);
    int64_t plane = y->shape[0] - 1, target = plane * y->shape[1] * y->shape[2];
    for (int64_t i = 0; i < y->shape[1]; i++) {
        int64_t row = (plane * down.size + nearest(&down, i)) * across.size;
        for (int64_t j = 0; j < y->shape[2]; j++)
            gt_store(dtype, y->data, target++, gt_load(dtype, x->data, row + nearest(&across, j)));
    }
}

/* One filter over an HxW array, or over each plane of a CxHxW one but a last one of alpha. */
static gt_status filter_planes(gt_file_run *run, bool has_alpha) {
    const gt_array *x = &run->inputs[0];
    int stacked = x->rank == 3;
    gt_problem resolved;
    GT_TRY(set_sides(run, x->shape + stacked, run->inputs[1].shape));
    GT_TRY(set_counts(run, stacked ? x->shape[0] - has_alpha : 1, 1, 1));
    GT_TRY(resolve(run, &resolved));
    int64_t shape[] = {x->shape[0], gt_problem_field(&resolved, "out_height"),
                       gt_problem_field(&resolved, "out_width")};
    GT_TRY(compute(run, x->rank, shape + !stacked));
    if (has_alpha)
        copy_alpha(&resolved, x, &run->output);
    return GT_OK;
}

/* An array of planes has no alpha, and keeps its order of axes unless it becomes a picture. */
static gt_status filter_channels(gt_file_run *run, bool are_last) {
    gt_array *x = &run->inputs[0];
    bool has_alpha = are_last && gt_has_picture_shape(x) && gt_picture_has_alpha(x);
    if (are_last)
        GT_TRY(gt_channels_to_planes(x));
    if (are_last && run->residual.rank == 3)
        GT_TRY(gt_channels_to_planes(&run->residual));
    GT_TRY(filter_planes(run, has_alpha));
    return are_last || run->file.is_picture ? gt_planes_to_channels(&run->output) : GT_OK;
}

static gt_status filter_batch(gt_file_run *run) {
    const int64_t *x = run->inputs[0].shape;
    const int64_t *w = run->inputs[1].shape;
    axes at = layout_axes(run);
    gt_problem resolved;
    GT_TRY(set_sides(run, x + at.rows, w + at.rows));
    GT_TRY(set_counts(run, x[at.count], x[at.channels], w[at.count]));
    int64_t groups = gt_problem_field(&run->problem, "groups");
    if (x[at.channels] % groups == 0 && x[at.channels] / groups != w[at.channels])
        return gt_fail(GT_INVALID,
                       "the channels do not match: with --groups %" PRId64 " and --layout %s, each "
                       "filter needs %" PRId64 " of X's %" PRId64 ", but those in W have %" PRId64,
                       groups, at.channels == 1 ? "nchw" : "nhwc", x[at.channels] / groups,
                       x[at.channels], w[at.channels]);
    GT_TRY(resolve(run, &resolved));
    int64_t shape[4] = {x[at.count]};
    shape[at.channels] = w[at.count];
    shape[at.rows] = gt_problem_field(&resolved, "out_height");
    shape[at.columns] = gt_problem_field(&resolved, "out_width");
    return compute(run, 4, shape);
}

gt_status gt_run_conv2d(gt_file_run *run) {
    const gt_array *x = &run->inputs[0];
    const gt_array *w = &run->inputs[1];
    bool has_channel_axis = gt_has_flag(run->arguments, "channel-axis"), channels_last;
    int64_t terms = gt_array_count(w) / (w->rank == 4 ? gt_max(w->shape[0], 1) : 1);
    char shapes[2][192];
    GT_TRY(gt_run_has_channels_last(run, &channels_last));
    GT_TRY(gt_run_set_dtype(
        run, (gt_computation){.a = x, .b = w, .terms = terms, .alpha = 1, .b_is_filter = true}));
    if (x->rank == 2 && w->rank == 2)
        return filter_planes(run, false);
    if (x->rank == 3 && w->rank == 2 && (x->is_picture || has_channel_axis))
        return filter_channels(run, channels_last);
    if (x->rank == 3 && w->rank == 2)
        return gt_fail(GT_INVALID,
                       "X is %s: give --channel-axis last if that is HxWxC, or first if CxHxW",
                       gt_array_shape_text(x, shapes[0]));
    if (x->rank == 4 && has_channel_axis)
        return gt_fail(GT_INVALID, "--channel-axis is for three axes; with four, give --layout");
    if (x->rank == 4 && w->rank == 4)
        return filter_batch(run);
    return gt_fail(
        GT_INVALID,
        "the shapes do not match: X is %s and W is %s, but conv2d takes a picture or HxW "
        "with RxS, or %s",
        gt_array_shape_text(x, shapes[0]), gt_array_shape_text(w, shapes[1]),
        layout_axes(run).channels == 1 ? "NxCxHxW with KxC/GxRxS" : "NxHxWxC with KxRxSxC/G");
}
