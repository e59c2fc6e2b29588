/* A launch for each filter, with a work-item for each sum. `between` is as wide as X and as high as
 * Y. */

#include "common.cl"

KERNEL(ITEMS, 1) separable_vertical(FILTER_PARAMETERS, OUTPUT(between), long count) {
    BIND_FILTER(filter);
    BIND(between);
    long index = (long)GROUP * ITEMS + ITEM, row = index / width;
    if (index < count)
        between[index] =
            filter_line(filter, filter.rows, vertical,
                        x + row / out_height * height * x_pitch + index % width, x_pitch,
                        row % out_height);
}

KERNEL(ITEMS, 1) separable_horizontal(FILTER_PARAMETERS, INPUT(between), long count) {
    BIND_FILTER(filter);
    BIND(between);
    long index = (long)GROUP * ITEMS + ITEM, row = index / out_width, column = index % out_width;
    if (index < count)
        y[row * y_pitch + column] =
            filter_line(filter, filter.columns, horizontal, between + row * width, 1, column);
}
