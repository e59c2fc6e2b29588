/* A convolution as a matrix product, with no copy of X: one operand is W as it lies in memory, and
 * the other has a line for each pixel of Y, holding the inputs under the filter there, in W's
 * order.
 *
 *         X, one channel               the gathered operand, k ->
 *         a b c                        pixel 0   a b d e | next channel ...
 *         d e f      2 x 2 filter      pixel 1   b c e f |
 *         g h i                        pixel 2   d e g h |
 *
 * An element's place is a `window`, which follows from its pixel, plus a `term`, which follows from
 * its k. A reader works out its windows once, and one term for all of them in each step.
 *
 * FAN_IN   a group's channels in NHWC, compiled in to spare each step a division
 * PADDING  how a term that falls outside the image is found out:
 *          NONE       none does
 *          BY_MASKS   a window has a bit for each filter row and column that is outside, and zero
 *          BY_PLACES  from its row and column, for any BORDER and any size of filter */
#pragma once

#include "borders.cl"

#define NONE 0
#define BY_MASKS 1
#define BY_PLACES 2

/* Distances count elements of X, which has fewer than 2^31. */
typedef struct {
    int height, width, out_width, pixels, pad_top, pad_left;
    int image_step, row_step, inner_step; /* between channels, or columns if CHANNELS_LAST */
    int start; /* of one group's channels */
} image_shape;

#define GATHER_PARAMETERS                                                                          \
    int height, int x_width, int out_width, int pixels, int pad_top, int pad_left, int image_step, \
        int row_step, int inner_step, int fan_in,
#define GATHER_SHAPE(group)                                                                        \
    shape_of(height, x_width, out_width, pixels, pad_top, pad_left, image_step, row_step,          \
             inner_step, fan_in, group)

INLINE image_shape shape_of(int height, int width, int out_width, int pixels, int pad_top,
                            int pad_left, int image_step, int row_step, int inner_step, int fan_in,
                            int group) {
    int start = group * fan_in * (CHANNELS_LAST ? 1 : inner_step);
    image_shape shape = {height,     width,    out_width,  pixels, pad_top, pad_left,
                         image_step, row_step, inner_step, start};
    return shape;
}

INLINE int pixel_offset(const image_shape *shape, int row, int column) {
    return row * shape->row_step + column * (CHANNELS_LAST ? shape->inner_step : 1);
}

/* Both have a row and a column: of the filter's corner, or from there to the tap. BY_PLACES keeps
 * those out of the offset. */
typedef struct {
    int offset, row, column;
    uint mask;
} window, term;

/* A bit for each of `taps` taps, the first at `first`, that is outside a line of `size`. */
INLINE uint taps_outside(int first, int size, int taps, int dilation) {
    uint before = (uint)(MAX(0, -first) + dilation - 1) / dilation;
    uint inside_until = (uint)(MAX(0, size - first) + dilation - 1) / dilation;
    uint every = (1U << taps) - 1;
    return every & (~(every << MIN(before, (uint)taps)) | every << MIN(inside_until, (uint)taps));
}

/* Pixels are counted through all the images. */
INLINE window find_window(const image_shape *shape, uint pixel) {
    uint within = pixel % shape->pixels;
    window w = {0};
    w.row = (int)(within / shape->out_width) * ROW_STRIDE - shape->pad_top;
    w.column = (int)(within % shape->out_width) * COLUMN_STRIDE - shape->pad_left;
    w.offset = shape->start + pixel / shape->pixels * shape->image_step;
    w.offset += PADDING == BY_PLACES ? 0 : pixel_offset(shape, w.row, w.column);
#if PADDING == BY_MASKS
    w.mask = taps_outside(w.row, shape->height, FILTER_ROWS, ROW_DILATION) << FILTER_COLUMNS |
             taps_outside(w.column, shape->width, FILTER_COLUMNS, COLUMN_DILATION);
#endif
    return w;
}

/* Any k will do, but one outside the product gives a term that must not be read. */
INLINE term find_term(const image_shape *shape, uint k) {
    uint channel = CHANNELS_LAST ? k % FAN_IN : k / TAPS;
    uint tap = (CHANNELS_LAST ? k / FAN_IN : k) % TAPS;
    tap = FLIP ? TAPS - 1 - tap : tap;
    term t = {0};
    t.row = tap / FILTER_COLUMNS * ROW_DILATION;
    t.column = tap % FILTER_COLUMNS * COLUMN_DILATION;
    t.offset = channel * (CHANNELS_LAST ? 1 : shape->inner_step) +
               (PADDING == BY_PLACES ? 0 : pixel_offset(shape, t.row, t.column));
#if PADDING == BY_MASKS
    t.mask = 1U << (tap / FILTER_COLUMNS + FILTER_COLUMNS) | 1U << tap % FILTER_COLUMNS;
#endif
    return t;
}

/* Whether X has the element, which is otherwise zero, and where it is. */
INLINE bool locate(const image_shape *shape, GLOBAL const E *x, window w, term t,
                   GLOBAL const E **where) {
    uint offset = (uint)t.offset + w.offset;
#if PADDING == BY_PLACES
    int row = near_source(BORDER, w.row + t.row, shape->height);
    int column = near_source(BORDER, w.column + t.column, shape->width);
    *where = x + (offset + pixel_offset(shape, row, column));
    return BORDER != ZERO || (is_inside(row, shape->height) && is_inside(column, shape->width));
#else
    *where = x + offset;
    return PADDING == NONE || (w.mask & t.mask) == 0;
#endif
}
