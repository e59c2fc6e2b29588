/* The register tile of the `registers` and `tiled` kernels, for planes whose rows are contiguous.
 *
 * A work-item sums TILE_ROWS x TILE_COLUMNS outputs. It holds the weights of BAND filter rows, and
 * passes once over the input rows that they meet, adding a WINDOW of each to every row it bears on.
 *
 * Y's pitch is SKEW more than a whole number of vectors. So that stores are aligned all the same,
 * each row of a tile starts where a vector starts. With a pitch of 10 and vectors of 4:
 *
 *     column  -2 -1  0  1  2  3  4  5  6  7  8  9
 *     row 0         [a  a  a  a][b  b  b  b][c  c  .  .]      a, b, c: three work-items
 *     row 1   [.  .  a  a][b  b  b  b][c  c  c  c]
 *
 * The pattern repeats every SKEW_PERIOD rows, counted from the top of the first plane.
 *
 * With ONE_PLANE of output, fewer divisions delay a work-item's first load.
 *
 * X is read X_WIDTH (1 or VEC) elements at a time, aligned. A window begins LEAD elements into its
 * first vector, which costs nothing, since registers are picked at compile time:
 *
 *     X        |. . . w|w w w w|w . . .|      a 3-wide filter and a padding of 1
 *     outputs          |o o o o|      */
#pragma once

#include "common.cl"

#define ITEMS (GROUP_ROWS * GROUP_COLUMNS)
#define TILE_COLUMNS (TILE_VECTORS * VEC)
#define SKEW_OF(row) ((row) * SKEW % VEC)
#define MOST_SKEW (VEC - VEC / SKEW_PERIOD)
#define WINDOW COLUMN_SPAN(MOST_SKEW + TILE_COLUMNS)
#define LOADED ROUND_UP(LEAD + WINDOW, VEC)
#define DEPTH(layer) (DEPTHWISE ? 1 : (layer)->fan_in)

/* The top of a plane's first tile: 0, or as far above as the pattern of skews began. */
INLINE int first_row(const layer_shape *layer, uint plane) {
    return -(int)(plane * layer->out_height % SKEW_PERIOD);
}

/* Where an output plane's first input plane starts in X, and its filter in W. */
INLINE long input_start(const layer_shape *layer, uint plane) {
    uint first = DEPTHWISE ? plane : plane / layer->fan_out * layer->fan_in;
    return (long)first * layer->height * layer->x_pitch;
}

INLINE long filter_start(const layer_shape *layer, uint plane) {
    return (long)(plane % layer->out_channels) * (DEPTH(layer) * TAPS);
}

/* The leftmost input column of the tile at an output column. */
INLINE int window_start(const layer_shape *layer, int column) {
    return (column - MOST_SKEW) * COLUMN_STRIDE - layer->pad_left;
}

/* Adds the window of input row `i` of a band, whose `band` rows of weights are `pitch` apart. */
INLINE void add_window(T *acc, const T *window, int i, const T *weights, int pitch, int band) {
    UNROLL
    for (int t = 0; t < TILE_ROWS; t++) {
        int below = i - t * ROW_STRIDE;
        if (below < 0 || below % ROW_DILATION != 0 || below / ROW_DILATION >= band)
            continue;
        UNROLL
        for (int s = 0; s < FILTER_COLUMNS; s++) {
            UNROLL
            for (int e = 0; e < TILE_COLUMNS; e++)
                acc[t * TILE_COLUMNS + e] +=
                    weights[below / ROW_DILATION * pitch + s] *
                    window[(MOST_SKEW - SKEW_OF(t) + e) * COLUMN_STRIDE + s * COLUMN_DILATION];
        }
    }
}

INLINE bool is_whole(const layer_shape *layer, int row, int column) {
    return row >= 0 && row + TILE_ROWS <= layer->out_height && column >= MOST_SKEW &&
           column + TILE_COLUMNS <= layer->out_width;
}

/* Loads the tile of an operand that lies as Y does, with the accesses that store_tile makes. */
INLINE void load_tile(T *to, GLOBAL const E *from, const layer_shape *layer, uint plane, int row,
                      int column) {
    from += ((long)plane * layer->out_height + row) * layer->y_pitch + column;
    const int width = is_whole(layer, row, column) ? Y_WIDTH : 1;
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_COLUMNS; i++) {
        int t = i / TILE_COLUMNS;
        int e = i % TILE_COLUMNS - SKEW_OF(t);
        bool present =
            is_inside(row + t, layer->out_height) && is_inside(column + e, layer->out_width);
        if (width == 1)
            load_or_zero(to + i, from + (long)t * layer->y_pitch + e, 1, present);
        else if (i % Y_WIDTH == 0)
            load_elements(to + i, from + (long)t * layer->y_pitch + e, Y_WIDTH);
    }
}

/* Stores a tile Y_WIDTH (1 or VEC) elements at a time, and singly across the plane's edges. */
INLINE void store_tile(GLOBAL E *y, const layer_shape *layer, uint plane, int row, int column,
                       const T *acc) {
    y += ((long)plane * layer->out_height + row) * layer->y_pitch + column;
    if (is_whole(layer, row, column)) {
        UNROLL
        for (int i = 0; i < TILE_ROWS * TILE_COLUMNS; i += Y_WIDTH) {
            int t = i / TILE_COLUMNS;
            store_elements(y + (long)t * layer->y_pitch + (i % TILE_COLUMNS - SKEW_OF(t)), acc + i,
                           Y_WIDTH);
        }
        return;
    }
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_COLUMNS; i++) {
        int t = i / TILE_COLUMNS;
        int e = i % TILE_COLUMNS - SKEW_OF(t);
        if (is_inside(row + t, layer->out_height) && is_inside(column + e, layer->out_width))
            y[(long)t * layer->y_pitch + e] = narrow(acc[i]);
    }
}
