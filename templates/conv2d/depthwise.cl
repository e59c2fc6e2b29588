/* A network's depthwise layers in NHWC. A work-item keeps the filters of WIDTH channels in
 * registers, and walks down a strip of Y that is TILE_COLUMNS wide. Each step takes the next
 * ROW_STRIDE rows of X, which were loaded AHEAD steps before, and adds them to every row of Y that
 * they bear on. A row of sums thus passes through STAGES, one for each ROW_STRIDE filter rows:
 *
 *     step        0    1    2    3    4         a 3x3 filter, and a strip of 3 rows
 *     stage 0     y0   y1   y2
 *     stage 1          y0   y1   y2
 *     stage 2               y0   y1   y2        stored
 *
 * A group has one slab of LANES x WIDTH channels. Neighbouring items take neighbouring channels of
 * it, and then the next strip. CHANNELS is compiled in, which makes a row's addresses constants. */

#include "common.cl"
#include "packets.cl"

#define STAGES CEIL_DIV(FILTER_ROWS, ROW_STRIDE)
#define WINDOW COLUMN_SPAN(TILE_COLUMNS)
#define ROW_SUMS (TILE_COLUMNS * WIDTH)
#define SLAB (LANES * WIDTH)
#define SLABS CEIL_DIV(CHANNELS, SLAB)

/* A bit for each of `count` columns from `first` on, set if it is in the image. */
INLINE uint columns_inside(int first, int count, int width) {
    uint below_end = (1U << MAX(0, MIN(width - first, count))) - 1;
    return below_end & ~0U << MAX(0, MIN(-first, count));
}

INLINE void fetch_row(packet *to, GLOBAL const E *from, int count, uint present) {
    UNROLL
    for (int j = 0; j < count; j++)
        to[j] = packet_or_zeros(from + j * CHANNELS, present >> j & 1);
}

/* One step's rows of X, from `row` on, where `x` points. Those outside 0 to `end` are zeros. */
INLINE void fetch_step(packet *to, GLOBAL const E *x, int pitch, int row, int end, uint present) {
    UNROLL
    for (int i = 0; i < ROW_STRIDE; i++)
        fetch_row(to + i * WINDOW, x + (long)i * pitch, WINDOW,
                  is_inside(row + i, end) ? present : 0);
}

/* Items' filters are far apart in W, so the group reads its slab's together. */
INLINE void share_filters(SHARED T *filters, GLOBAL const E *w, int first_channel) {
    UNROLL
    for (int start = 0; start < SLAB * TAPS; start += ITEMS) {
        int i = MIN(first_channel * TAPS + start + ITEM, CHANNELS * TAPS - 1);
        filters[start + ITEM] = widen(w[i]);
    }
}

/* Moves a row of sums into `stage` from the one before, and adds that stage's filter rows. */
INLINE void advance(T *sums, int stage, const T *pixels, const T *weights) {
    T *to = sums + stage * ROW_SUMS;
    UNROLL
    for (int i = 0; i < ROW_SUMS; i++)
        to[i] = stage == 0 ? (T)0 : to[i - ROW_SUMS];
    UNROLL
    for (int t = 0; t < ROW_STRIDE * FILTER_COLUMNS; t++) {
        int tap = stage * ROW_STRIDE * FILTER_COLUMNS + t;
        int first = t / FILTER_COLUMNS * WINDOW + t % FILTER_COLUMNS;
        UNROLL
        for (int i = 0; i < ROW_SUMS; i++)
            if (tap < TAPS)
                to[i] += pixels[(first + i / WIDTH * COLUMN_STRIDE) * WIDTH + i % WIDTH] *
                         weights[i % WIDTH * TAPS + tap];
    }
}

INLINE void store_row(GLOBAL E *y, const T *sums, const T *biases, const packet *residuals,
                      uint present) {
    UNROLL
    for (int j = 0; j < TILE_COLUMNS; j++) {
        T results[WIDTH];
        widen_packet(results, residuals[j]);
        UNROLL
        for (int c = 0; c < WIDTH; c++)
            results[c] = apply_epilogue(biases[c], results[c], sums[j * WIDTH + c]);
        store_packet_if(present >> j & 1, y + j * CHANNELS, results);
    }
}

/* An image has `down` x `across` strips of `rows` rows. */
KERNEL(ITEMS, RESIDENT) conv2d_depthwise(LAYER_PARAMETERS, uint across, uint down, int rows) {
    SHARED_ARRAY(T, filters, ROUND_UP(SLAB * TAPS, ITEMS));
    GRID_DEPENDENCY_WAIT();
    BIND_LAYER(layer);
    uint index = GROUP / SLABS * ITEMS + ITEM;
    uint strip = index / LANES;
    int lane = index % LANES;
    int first_channel = GROUP % SLABS * SLAB;
    int channel = first_channel + lane * WIDTH;
    int image = strip / across / down;
    int row = strip / across % down * rows;
    int column = strip % across * TILE_COLUMNS;
    bool has_work = image < layer->batch && channel < CHANNELS;

    int x_row = row * ROW_STRIDE - layer->pad_top;
    int x_column = column * COLUMN_STRIDE - layer->pad_left;
    int x_end = has_work ? MAX(0, MIN(x_row + ROW_SPAN(rows, FILTER_ROWS), layer->height)) : 0;
    uint x_present = columns_inside(x_column, WINDOW, layer->width);
    x += X_PLANE(layer, image, channel) + (long)x_row * layer->x_pitch + (long)x_column * CHANNELS;
    packet fetched[AHEAD][ROW_STRIDE * WINDOW];
    UNROLL
    for (int slot = 0; slot < AHEAD; slot++) {
        fetch_step(fetched[slot], x, layer->x_pitch, x_row, x_end, x_present);
        x += (long)ROW_STRIDE * layer->x_pitch;
        x_row += ROW_STRIDE;
    }

    share_filters(filters, w, first_channel);
    BARRIER();
    if (!has_work)
        return;
    T weights[WIDTH * TAPS];
    T biases[WIDTH];
    UNROLL
    for (int c = 0; c < WIDTH; c++) {
        biases[c] = BIAS_OF(channel + c);
        UNROLL
        for (int tap = 0; tap < TAPS; tap++)
            weights[c * TAPS + tap] =
                filters[(lane * WIDTH + c) * TAPS + weight_index(0, 1, tap, TAPS, FLIP)];
    }

    long y_at = Y_PLANE(layer, image, channel) + (long)row * layer->y_pitch + column * CHANNELS;
    int y_rows = MAX(0, MIN(rows, layer->out_height - row));
    uint y_present = columns_inside(column, TILE_COLUMNS, layer->out_width);
    T sums[STAGES * ROW_SUMS] = {0};
    NO_UNROLL
    for (int first_step = 0; first_step < rows + STAGES - 1; first_step += AHEAD) {
        UNROLL
        for (int slot = 0; slot < AHEAD; slot++) {
            int step = first_step + slot;
            bool ends_row = is_inside(step - (STAGES - 1), y_rows);
            T pixels[ROW_STRIDE * WINDOW * WIDTH];
            UNROLL
            for (int j = 0; j < ROW_STRIDE * WINDOW; j++)
                widen_packet(pixels + j * WIDTH, fetched[slot][j]);
            packet residuals[TILE_COLUMNS];
            fetch_row(residuals, residual + y_at, TILE_COLUMNS,
                      RESIDUAL && ends_row ? y_present : 0);
            fetch_step(fetched[slot], x, layer->x_pitch, x_row, x_end, x_present);
            x += (long)ROW_STRIDE * layer->x_pitch;
            x_row += ROW_STRIDE;

            UNROLL
            for (int stage = STAGES - 1; stage >= 0; stage--)
                if (is_inside(step - stage, rows))
                    advance(sums, stage, pixels, weights);
            if (ends_row) {
                store_row(y + y_at, sums + (STAGES - 1) * ROW_SUMS, biases, residuals, y_present);
                y_at += layer->y_pitch;
            }
        }
    }
}
