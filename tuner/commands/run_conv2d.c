/* Conv2d on files: one image, a batch with channels, or each colour of a picture. */
#include "run.h"

#include <string.h>

/* The axes of a 4-D array. Filters have K where images have N. */
typedef struct {
    int count, channels, rows, columns;
} axes;

static int64_t field(const gt_problem *problem, const char *name) {
    return problem->field[gt_field_index(problem->op, name)];
}

static axes layout_axes(const gt_file_run *run) {
    return field(&run->problem, "layout") ? (axes){0, 3, 1, 2} : (axes){0, 1, 2, 3};
}

static gt_status set_sides(gt_file_run *run, const int64_t *image, const int64_t *filter) {
    /* A flag that repeats the default looks to gt_run_set_size like no flag at all. */
    int64_t rows = field(&run->problem, "filter_height");
    int64_t columns = field(&run->problem, "filter_width");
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

/* Filters `images` into the output, which is made with the given shape. */
static gt_status compute(gt_file_run *run, gt_array *images, int rank, const int64_t *shape) {
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    GT_TRY(gt_array_convert(images, dtype, run->arguments->files[0]));
    gt_status status = gt_array_convert(&run->inputs[1], dtype, run->arguments->files[1]);
    if (status == GT_INVALID)
        return gt_fail(status, "%s; a filter takes its input's type, so add --dtype f32 or f64",
                       gt_message());
    GT_TRY(status);
    GT_TRY(gt_array_create(&run->output, dtype, rank, shape));
    void *operands[] = {images->data, run->inputs[1].data, run->output.data};
    return gt_run_compute(run, operands, GT_COUNT(operands));
}

/* One filter over an HxW array, or over each plane of a CxHxW one. */
static gt_status filter_planes(gt_file_run *run, gt_array *planes, gt_problem *resolved) {
    int stacked = planes->rank == 3;
    GT_TRY(set_sides(run, planes->shape + stacked, run->inputs[1].shape));
    GT_TRY(set_counts(run, stacked ? planes->shape[0] : 1, 1, 1));
    GT_TRY(resolve(run, resolved));
    int64_t shape[] = {planes->shape[0], field(resolved, "out_height"),
                       field(resolved, "out_width")};
    return compute(run, planes, planes->rank, shape + !stacked);
}

/* Along one axis, the middle of output i's filter lies over `first + i * stride` of the image. */
typedef struct {
    int64_t first, stride, size;
} middles;

static middles find_middles(const gt_problem *problem, bool across) {
    int64_t reach = (field(problem, across ? "filter_width" : "filter_height") - 1) *
                    field(problem, across ? "dilation_width" : "dilation_height");
    return (middles){reach / 2 - field(problem, across ? "pad_left" : "pad_top"),
                     field(problem, across ? "stride_width" : "stride_height"),
                     field(problem, across ? "width" : "height")};
}

static int64_t nearest(const middles *along, int64_t output) {
    return gt_max(0, gt_min(along->first + output * along->stride, along->size - 1));
}

/* Crops, extends and thins the alpha channel, so that it lies over the filtered colours. */
static gt_status fit_alpha(const gt_problem *problem, gt_array *alpha) {
    int64_t shape[] = {field(problem, "out_height"), field(problem, "out_width")};
    size_t size = (size_t)gt_sample_bytes(alpha->element);
    gt_array fitted;
    GT_TRY(gt_array_allocate(&fitted, alpha->element, 2, shape));
    middles down = find_middles(problem, false);
    middles across = find_middles(problem, true);
    for (int64_t i = 0; i < shape[0]; i++) {
        const char *row = (const char *)alpha->data + nearest(&down, i) * across.size * size;
        for (int64_t j = 0; j < shape[1]; j++)
            memcpy((char *)fitted.data + (i * shape[1] + j) * size,
                   row + nearest(&across, j) * size, size);
    }
    gt_array_free(alpha);
    *alpha = fitted;
    return GT_OK;
}

static gt_status filter_colours(gt_file_run *run, gt_array *planes, gt_array *alpha) {
    gt_problem resolved;
    gt_array picture;
    GT_TRY(gt_picture_split(&run->inputs[0], planes, alpha));
    GT_TRY(filter_planes(run, planes, &resolved));
    if (alpha->data)
        GT_TRY(fit_alpha(&resolved, alpha));
    GT_TRY(gt_picture_join(&run->output, alpha, &picture));
    gt_array_free(&run->output);
    run->output = picture;
    return GT_OK;
}

static gt_status filter_picture(gt_file_run *run) {
    gt_array planes = {0};
    gt_array alpha = {0};
    gt_status status = filter_colours(run, &planes, &alpha);
    gt_array_free(&planes);
    gt_array_free(&alpha);
    return status;
}

static gt_status filter_batch(gt_file_run *run) {
    const int64_t *x = run->inputs[0].shape;
    const int64_t *w = run->inputs[1].shape;
    axes at = layout_axes(run);
    gt_problem resolved;
    GT_TRY(set_sides(run, x + at.rows, w + at.rows));
    GT_TRY(set_counts(run, x[at.count], x[at.channels], w[at.count]));
    int64_t groups = field(&run->problem, "groups");
    if (x[at.channels] % groups == 0 && x[at.channels] / groups != w[at.channels])
        return gt_fail(GT_INVALID,
                       "the channels do not match: with --groups %" PRId64 " and --layout %s, each "
                       "filter needs %" PRId64 " of X's %" PRId64 ", but those in W have %" PRId64,
                       groups, at.channels == 1 ? "nchw" : "nhwc", x[at.channels] / groups,
                       x[at.channels], w[at.channels]);
    GT_TRY(resolve(run, &resolved));
    int64_t shape[4] = {x[at.count]};
    shape[at.channels] = w[at.count];
    shape[at.rows] = field(&resolved, "out_height");
    shape[at.columns] = field(&resolved, "out_width");
    return compute(run, &run->inputs[0], 4, shape);
}

gt_status gt_run_conv2d(gt_file_run *run) {
    gt_array *x = &run->inputs[0];
    const gt_array *w = &run->inputs[1];
    gt_problem resolved;
    char shapes[2][192];
    GT_TRY(gt_run_set_dtype(run, x->is_picture ? GT_F32 : gt_real_dtype_or_half(x)));
    if (x->is_picture && w->rank == 2)
        return filter_picture(run);
    if (x->rank == 2 && w->rank == 2)
        return filter_planes(run, x, &resolved);
    if (x->rank == 4 && w->rank == 4)
        return filter_batch(run);
    return gt_fail(
        GT_INVALID,
        "the shapes do not match: X is %s and W is %s, but conv2d takes a picture or HxW "
        "with RxS, or %s",
        gt_array_shape_text(x, shapes[0]), gt_array_shape_text(w, shapes[1]),
        layout_axes(run).channels == 1 ? "NxCxHxW with KxC/GxRxS" : "NxHxWxC with KxRxSxC/G");
}
