/* Depthwise filters in NHWC. A work-item sums TILE_ROWS x TILE_COLUMNS pixels of WIDTH (1 or VEC)
 * neighbouring channels. The next item takes the next channels, so accesses are contiguous:
 *
 *     a row of X    | pixel 0         | pixel 1         | pixel 2         |
 *     work-item     | 0 0 0 0 1 1 1 1 | 0 0 0 0 1 1 1 1 | 2 2 2 2 3 3 3 3 |     TILE_COLUMNS = 2 */

#include "common.cl"

/* Adds the pixel at (`i`, `j`) of the tile's window to each output that it bears on. */
INLINE void add_pixel(T *acc, const T *pixel, int i, int j, const T *weights) {
    UNROLL
    for (int output = 0; output < TILE_ROWS * TILE_COLUMNS; output++) {
        int below = i - output / TILE_COLUMNS * ROW_STRIDE;
        int beside = j - output % TILE_COLUMNS * COLUMN_STRIDE;
        if (!is_inside(below, ROW_SPAN(1, FILTER_ROWS)) || below % ROW_DILATION != 0 ||
            !is_inside(beside, COLUMN_SPAN(1)) || beside % COLUMN_DILATION != 0)
            continue;
        int tap = below / ROW_DILATION * FILTER_COLUMNS + beside / COLUMN_DILATION;
        UNROLL
        for (int c = 0; c < WIDTH; c++)
            acc[output * WIDTH + c] +=
                pixel[c] * weights[weight_index(0, 1, tap, TAPS, FLIP) + c * TAPS];
    }
}

/* An image has `down` x `across` tiles. */
KERNEL(ITEMS, 1) conv2d_interleaved(LAYER_PARAMETERS, uint across, uint down) {
    GRID_DEPENDENCY_WAIT();
    BIND_LAYER(layer);
    int channels = layer->in_channels;
    uint index = GROUP * ITEMS + ITEM;
    uint tile = index / (channels / WIDTH);
    int channel = index % (channels / WIDTH) * WIDTH;
    int image = tile / across / down;
    int row = tile / across % down * TILE_ROWS;
    int column = tile % across * TILE_COLUMNS;
    if (image >= layer->batch)
        return;
    x += X_PLANE(layer, image, channel);
    y += Y_PLANE(layer, image, channel);
    residual += Y_PLANE(layer, image, channel);

    T weights[WIDTH * TAPS];
    UNROLL
    for (int i = 0; i < WIDTH * TAPS; i += WIDTH)
        load_elements(weights + i, w + (long)channel * TAPS + i, WIDTH);

    T acc[TILE_ROWS * TILE_COLUMNS * WIDTH] = {0};
    UNROLL
    for (int i = 0; i < ROW_SPAN(TILE_ROWS, FILTER_ROWS); i++) {
        int r = near_source(BORDER, row * ROW_STRIDE - layer->pad_top + i, layer->height);
        UNROLL
        for (int j = 0; j < COLUMN_SPAN(TILE_COLUMNS); j++) {
            int s = near_source(BORDER, column * COLUMN_STRIDE - layer->pad_left + j, layer->width);
            bool present = is_inside(r, layer->height) && is_inside(s, layer->width);
            T pixel[VEC];
            load_or_zero(pixel, x + (long)r * layer->x_pitch + (long)s * channels, WIDTH,
                         BORDER != ZERO || present);
            add_pixel(acc, pixel, i, j, weights);
        }
    }

    T residuals[TILE_ROWS * TILE_COLUMNS * WIDTH];
    UNROLL
    for (int output = 0; output < RESIDUAL * TILE_ROWS * TILE_COLUMNS; output++) {
        int r = row + output / TILE_COLUMNS;
        int s = column + output % TILE_COLUMNS;
        load_or_zero(residuals + output * WIDTH, residual + (long)r * layer->y_pitch + s * channels,
                     WIDTH, r < layer->out_height && s < layer->out_width);
    }
    UNROLL
    for (int c = 0; c < WIDTH; c++)
        apply_epilogue_to(acc + c, residuals + c, TILE_ROWS * TILE_COLUMNS, WIDTH,
                          BIAS_OF(channel + c));
    UNROLL
    for (int output = 0; output < TILE_ROWS * TILE_COLUMNS; output++) {
        int r = row + output / TILE_COLUMNS;
        int s = column + output % TILE_COLUMNS;
        if (r < layer->out_height && s < layer->out_width)
            store_elements(y + (long)r * layer->y_pitch + s * channels, acc + output * WIDTH,
                           WIDTH);
    }
}
