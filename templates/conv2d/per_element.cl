/* One work-item for each element of Y, in the order of memory. Only the layout is compiled in. */

#include "common.cl"

KERNEL(ITEMS, 1)
conv2d_per_element(LAYER_PARAMETERS, long filter_rows, long filter_columns, long row_stride,
                   long column_stride, long row_dilation, long column_dilation, int border,
                   int flip) {
    BIND_LAYER(layer);
    long index = (long)GROUP * ITEMS + ITEM;
    long pixels = out_height * out_width;
    long image = index / (pixels * out_channels);
    long filter = (CHANNELS_LAST ? index : index / pixels) % out_channels;
    long pixel = (CHANNELS_LAST ? index / out_channels : index) % pixels;
    long row = pixel / out_width;
    long column = pixel % out_width;
    long taps = filter_rows * filter_columns;
    if (image >= batch)
        return;
    w += filter * fan_in * taps;

    T sum = 0;
    for (long channel = 0; channel < fan_in; channel++) {
        GLOBAL const E *plane = x + X_PLANE(layer, image, filter / fan_out * fan_in + channel);
        for (long r = 0; r < filter_rows; r++) {
            long i = source(border, row * row_stride + r * row_dilation - pad_top, height);
            for (long s = 0; s < filter_columns; s++) {
                long j =
                    source(border, column * column_stride + s * column_dilation - pad_left, width);
                bool present = is_inside(i, height) && is_inside(j, width);
                T value = present ? widen(plane[i * x_pitch + j * X_STEP(layer)]) : 0;
                sum += value *
                       widen(w[weight_index(channel, fan_in, r * filter_columns + s, taps, flip)]);
            }
        }
    }
    long at = Y_PLANE(layer, image, filter) + row * y_pitch + column * Y_STEP(layer);
    y[at] = narrow(apply_epilogue(BIAS_OF(filter), RESIDUAL ? widen(residual[at]) : 0, sum));
}
