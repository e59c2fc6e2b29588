/* Conv2d on the host, as a matrix product whose rows of pixels are not copied where X has them.
 *
 * A task is a run of output pixels in a block of one group's output channels. Each term of the sums
 * needs a line of inputs, one for each pixel: a pointer into X where they lie side by side, and a
 * gathered copy at borders, with strides, or where the run covers several rows. */
#include "conv2d.h"

#include "halves.h"

#include <stdlib.h>
#include <string.h>

enum {
    RUN = 512,    /* the most pixels in a task */
    FILTERS = 64, /* the most output channels in a task */
    TERMS = 128,  /* the lines held at once */
    CHUNK = 64,   /* lines are read in whole chunks */
    PITCH = RUN + 16
};

typedef struct {
    int64_t image, first_channel, filter, row, column;
    int filters, rows, columns;
} host_task;

/* A term's input channel within its group, and the filter row and column at which it reads. */
typedef struct {
    int64_t channel, row, column;
} host_term;

/* Steps through the terms in the order of W. */
static inline void next_term(const gt_layer *layer, host_term *term) {
    if (layer->channels_last && ++term->channel < layer->fan_in)
        return;
    term->channel = layer->channels_last ? 0 : term->channel;
    if (++term->column < layer->columns.filter)
        return;
    term->column = 0;
    if (++term->row < layer->rows.filter)
        return;
    term->row = 0;
    term->channel++;
}

static inline int64_t tap_place(const gt_layer *layer, const gt_conv_axis *axis, int64_t output,
                                int64_t tap) {
    tap = layer->flip ? axis->filter - 1 - tap : tap;
    return output * axis->stride + tap * axis->dilation - axis->before;
}

/* The place in the image whose value `place` holds, or -1 for a zero. */
static inline int64_t fold(int border, int64_t place, int64_t size) {
    if (place >= 0 && place < size)
        return place;
    if (border == CONV_ZERO || border == CONV_EDGE)
        return border == CONV_ZERO ? -1 : place < 0 ? 0 : size - 1;
    int repeats_edge = border == CONV_SYMMETRIC;
    int64_t period = gt_max(1, 2 * (size - 1 + repeats_edge));
    place = (place < 0 ? -place - repeats_edge : place) % period;
    return gt_min(place, period - repeats_edge - place);
}

static inline int64_t plane_start(const gt_layer *layer, int64_t image, int64_t channel,
                                  int64_t channels, int64_t plane) {
    return layer->channels_last ? image * plane + channel : (image * channels + channel) * plane;
}

/* Where a task's outputs of its filter number `f` start in Y. */
static inline int64_t output_start(const gt_layer *layer, const host_task *task, int f) {
    return plane_start(layer, task->image, task->filter + f, layer->out_channels,
                       layer->rows.out * layer->y_pitch) +
           task->row * layer->y_pitch +
           task->column * (layer->channels_last ? layer->out_channels : 1);
}

#define T float
#define TYPED(name) name##_f32
#include "host_typed.h"

#define T double
#define TYPED(name) name##_f64
#include "host_typed.h"

#define T uint32_t
#define SIGNED int32_t
#define TYPED(name) name##_i32
#include "host_typed.h"

#define T float
#define WIDEN gt_from_f16
#define NARROW gt_to_f16
#define TYPED(name) name##_f16
#include "host_typed.h"

#define T float
#define WIDEN gt_from_bf16
#define NARROW gt_to_bf16
#define TYPED(name) name##_bf16
#include "host_typed.h"

typedef void task_function(const gt_layer *, const gt_host_data *, const host_task *, void *);

static task_function *const compute_task[] = {
    [GT_F32] = compute_task_f32, [GT_F64] = compute_task_f64,   [GT_I32] = compute_task_i32,
    [GT_F16] = compute_task_f16, [GT_BF16] = compute_task_bf16,
};

gt_status gt_conv2d_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                            int parts) {
    gt_layer layer = gt_conv2d_layer(problem);
    void *scratch =
        aligned_alloc(64, sizeof(double) * (PITCH * (TERMS + FILTERS) + FILTERS * TERMS));
    if (!scratch)
        return gt_out_of_memory();
    int64_t run_rows = gt_max(1, RUN / layer.columns.out);
    int64_t across = gt_ceil_div(layer.columns.out, RUN);
    int64_t runs = gt_ceil_div(layer.rows.out, run_rows) * across;
    int64_t blocks = gt_ceil_div(layer.fan_out, FILTERS);
    int64_t groups = layer.out_channels / layer.fan_out;
    int64_t tasks = layer.batch * groups * blocks * runs;
    for (int64_t i = tasks * part / parts; i < tasks * (part + 1) / parts; i++) {
        int64_t group = i / (runs * blocks) % groups;
        int64_t within = i / runs % blocks * FILTERS;
        host_task task = {.image = i / (runs * blocks * groups),
                          .first_channel = group * layer.fan_in,
                          .filter = group * layer.fan_out + within,
                          .row = i % runs / across * run_rows,
                          .column = i % across * RUN};
        task.filters = (int)gt_min(FILTERS, layer.fan_out - within);
        task.rows = (int)gt_min(run_rows, layer.rows.out - task.row);
        task.columns = (int)gt_min(RUN, layer.columns.out - task.column);
        compute_task[gt_problem_dtype(problem)](&layer, data, &task, scratch);
    }
    free(scratch);
    return GT_OK;
}
