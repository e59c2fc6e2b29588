/* A separable filter on the host, a row at a time and in f64. */
#include "separable.h"

#include <stdlib.h>
#include <string.h>

static double weight(const gt_problem *problem, const gt_host_data *data, int operand, bool flip,
                     int64_t tap) {
    int64_t last = problem->operand[operand].extent[3] - 1;
    return gt_load(gt_problem_dtype(problem), data->operand[operand], flip ? last - tap : tap);
}

static void add_multiple(double *sums, double factor, gt_dtype dtype, const void *array,
                         int64_t first, int64_t count) {
    if (dtype == GT_F32)
        for (int64_t i = 0; i < count; i++)
            sums[i] += factor * ((const float *)array)[first + i];
    else
        for (int64_t i = 0; i < count; i++)
            sums[i] += factor * ((const double *)array)[first + i];
}

/* `line` has room for a padded row of X, and `sums` for a row of Y. */
static void filter_row(const gt_problem *problem, const gt_host_data *data, const gt_layer *layer,
                       int64_t index, double *line, double *sums) {
    gt_dtype dtype = gt_problem_dtype(problem);
    const gt_conv_axis *rows = &layer->rows, *columns = &layer->columns;
    int64_t image = index / rows->out, row = index % rows->out;
    double *inside = line + columns->before;
    memset(inside, 0, (size_t)columns->size * sizeof *line);
    for (int64_t tap = 0; tap < rows->filter; tap++) {
        int64_t from = gt_conv2d_source(layer->border, row + tap - rows->before, rows->size);
        if (from >= 0)
            add_multiple(inside, weight(problem, data, SEPARABLE_VERTICAL, layer->flip, tap), dtype,
                         data->operand[SEPARABLE_X], (image * rows->size + from) * layer->x_pitch,
                         columns->size);
    }
    for (int64_t i = 0; i < columns->before + columns->after; i++) {
        int64_t place = i < columns->before ? -1 - i : columns->size + i - columns->before;
        int64_t from = gt_conv2d_source(layer->border, place, columns->size);
        inside[place] = from < 0 ? 0 : inside[from];
    }
    memset(sums, 0, (size_t)columns->out * sizeof *sums);
    for (int64_t tap = 0; tap < columns->filter; tap++)
        add_multiple(sums, weight(problem, data, SEPARABLE_HORIZONTAL, layer->flip, tap), GT_F64,
                     line, tap, columns->out);
    for (int64_t i = 0; i < columns->out; i++)
        gt_store(dtype, data->operand[SEPARABLE_Y], index * layer->y_pitch + i, sums[i]);
}

GT_WIDEST_VECTORS gt_status gt_separable_on_host(const gt_problem *problem,
                                                 const gt_host_data *data, int part, int parts) {
    gt_layer layer = gt_separable_layer(problem);
    int64_t rows = layer.batch * layer.rows.out;
    int64_t padded = layer.columns.out + layer.columns.filter - 1;
    double *line = calloc((size_t)(padded + layer.columns.out), sizeof *line);
    if (!line)
        return gt_out_of_memory();
    for (int64_t index = rows * part / parts; index < rows * (part + 1) / parts; index++)
        filter_row(problem, data, &layer, index, line, line + padded);
    free(line);
    return GT_OK;
}
