/* What the kernels of a separable filter share. */
#pragma once

#include "../conv2d/borders.cl"

/* Tap t of output i lies at i + t - before. */
typedef struct {
    INDEX size, out, before, taps;
} Axis;

typedef struct {
    Axis rows, columns;
    INDEX x_pitch, y_pitch;
    int border, flip;
} Filter;

#define FILTER_PARAMETERS                                                                          \
    INPUT(x), INPUT(vertical), INPUT(horizontal), OUTPUT(y), INDEX height, INDEX out_height,       \
        INDEX pad_top, INDEX filter_height, INDEX width, INDEX out_width, INDEX pad_left,          \
        INDEX filter_width, INDEX x_pitch, INDEX y_pitch, int border, int flip

/* Binds the operands, and gathers the sizes in `filter`. */
#define BIND_FILTER(filter)                                                                        \
    BIND(x);                                                                                       \
    BIND(vertical);                                                                                \
    BIND(horizontal);                                                                              \
    BIND(y);                                                                                       \
    const Filter filter = {{height, out_height, pad_top, filter_height},                           \
                           {width, out_width, pad_left, filter_width},                             \
                           x_pitch, y_pitch, border, flip}

INLINE T weight_at(GLOBAL const T *weights, Axis axis, int flip, INDEX tap) {
    return weights[flip ? axis.taps - 1 - tap : tap];
}

/* One output along an axis, from a line whose samples are `step` apart. */
INLINE T filter_line(Filter filter, Axis axis, GLOBAL const T *weights, GLOBAL const T *line,
                     long step, INDEX output) {
    T sum = 0;
    for (INDEX tap = 0; tap < axis.taps; tap++) {
        INDEX from = source(filter.border, output + tap - axis.before, axis.size);
        if (is_inside(from, axis.size))
            sum += weight_at(weights, axis, filter.flip, tap) * line[from * step];
    }
    return sum;
}
