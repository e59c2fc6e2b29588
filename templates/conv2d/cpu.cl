/* For CPUs: one work-item to a group, no barriers, and explicit vectors.
 *
 * A group owns BLOCK_ROWS x BLOCK_COLUMNS of one output plane. It copies what that needs of an
 * input plane, border included, to a block that stays in the cache, and passes a register tile of
 * TILE_ROWS x TILE_VECTORS vectors over it. Each row is split into COLUMN_STRIDE phases,
 * so that neighbouring outputs read neighbouring elements whatever the stride and the layout:
 *
 *     a row of X        a b c d e f g h
 *     its copy          a c e g | b d f h        stride 2: two phases, PHASE_PITCH apart
 */

#include "../core/simd.cl"
#include "common.cl"

#define TILE_COLUMNS (TILE_VECTORS * LANES)
#define BLOCK_ROWS (TILES_DOWN * TILE_ROWS)
#define BLOCK_COLUMNS (TILES_ACROSS * TILE_COLUMNS)
#define HALO ((FILTER_COLUMNS - 1) * COLUMN_DILATION / COLUMN_STRIDE)
#define PHASE_PITCH (BLOCK_COLUMNS + ROUND_UP(HALO, LANES))
#define BLOCK_PITCH (COLUMN_STRIDE * PHASE_PITCH)

INLINE T border_value(GLOBAL const E *line, const layer_shape *layer, int border, int column) {
    column = source(border, column, layer->width);
    return is_inside(column, layer->width) ? widen(line[column * X_STEP(layer)]) : 0;
}

/* Copies `count` elements of a line, from column `left` on and COLUMN_STRIDE apart. */
INLINE void copy_phase(SHARED T *to, GLOBAL const E *line, const layer_shape *layer, int border,
                       int left, int count) {
    int end = MIN(count, CEIL_DIV(layer->width - left, COLUMN_STRIDE));
    int j = 0;
    for (; j < count && left + j * COLUMN_STRIDE < 0; j++)
        to[j] = border_value(line, layer, border, left + j * COLUMN_STRIDE);
    const bool contiguous = CHANNELS_LAST ? false : COLUMN_STRIDE == 1;
    if (contiguous)
        for (; j + LANES <= end; j += LANES)
            simd_store(to + j, simd_load_elements(line + left + j));
    for (; j < end; j++)
        to[j] = widen(line[(left + j * COLUMN_STRIDE) * X_STEP(layer)]);
    for (; j < count; j++)
        to[j] = border_value(line, layer, border, left + j * COLUMN_STRIDE);
}

/* Copies the inputs of `rows` x `columns` outputs, whose first tap is at (`top`, `left`). */
INLINE void copy_block(SHARED T *block, GLOBAL const E *plane, const layer_shape *layer, int border,
                       int top, int left, int rows, int columns) {
    for (int i = 0; i < ROW_SPAN(rows, FILTER_ROWS); i++) {
        int row = source(border, top + i, layer->height);
        for (int phase = 0; phase < COLUMN_STRIDE; phase++) {
            SHARED T *to = block + i * BLOCK_PITCH + phase * PHASE_PITCH;
            if (is_inside(row, layer->height))
                copy_phase(to, plane + (long)row * layer->x_pitch, layer, border, left + phase,
                           columns + HALO);
            else
                for (int j = 0; j < columns + HALO; j++)
                    to[j] = 0;
        }
    }
}

/* Goes down one column of the filter at a time, so that each vector loaded serves several rows. */
INLINE void sum_tile(SIMD *acc, SHARED const T *corner, SHARED const T *weights) {
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
        acc[i] = simd_splat((T)0);
    NO_UNROLL
    for (uint s = 0; s < FILTER_COLUMNS; s++) {
        uint reach = s * COLUMN_DILATION;
        SHARED const T *from = corner + reach % COLUMN_STRIDE * PHASE_PITCH + reach / COLUMN_STRIDE;
        SHARED const T *column = weights + s;
        UNROLL
        for (int r = 0; r < FILTER_ROWS; r++) {
            SIMD weight = simd_splat(column[r * FILTER_COLUMNS]);
            UNROLL
            for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
                int row = i / TILE_VECTORS * ROW_STRIDE + r * ROW_DILATION;
                acc[i] = weight * simd_load(from + row * BLOCK_PITCH + i % TILE_VECTORS * LANES) +
                          acc[i];
            }
        }
    }
}

/* Stores as much of a tile as lies within `rows` x `columns`, or adds it to what is there.
 * The `last` channel runs the epilogue. */
INLINE void store_tile(GLOBAL E *y, GLOBAL const E *residual, const layer_shape *layer,
                       const SIMD *acc, int rows, int columns, bool add, bool last, T bias) {
#if !CHANNELS_LAST && !defined(IS_HALF)
    bool has_epilogue = HAS_EPILOGUE && last;
    if (rows >= TILE_ROWS && columns >= TILE_COLUMNS && !has_epilogue) {
        UNROLL
        for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++) {
            GLOBAL T *to = y + (long)(i / TILE_VECTORS) * layer->y_pitch + i % TILE_VECTORS * LANES;
            simd_store(to, add ? simd_load(to) + acc[i] : acc[i]);
        }
        return;
    }
#endif
    T values[TILE_ROWS * TILE_COLUMNS];
    UNROLL
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
        simd_store(values + i * LANES, acc[i]);
    for (int t = 0; t < MIN(rows, TILE_ROWS); t++)
        for (int e = 0; e < MIN(columns, TILE_COLUMNS); e++) {
            GLOBAL E *to = y + (long)t * layer->y_pitch + e * Y_STEP(layer);
            T value = values[t * TILE_COLUMNS + e] + (add ? widen(*to) : 0);
            if (last)
                value = apply_epilogue(bias, RESIDUAL ? widen(residual[to - y]) : 0, value);
            *to = narrow(value);
        }
}

KERNEL(1, 1) conv2d_cpu(LAYER_PARAMETERS, int border, int flip) {
    SHARED_ARRAY(T, block, ROW_SPAN(BLOCK_ROWS, FILTER_ROWS) * BLOCK_PITCH + TAPS);
    SHARED T *weights = block + ROW_SPAN(BLOCK_ROWS, FILTER_ROWS) * BLOCK_PITCH;
    BIND_LAYER(layer);
    uint across = CEIL_DIV(layer->out_width, BLOCK_COLUMNS);
    uint down = CEIL_DIV(layer->out_height, BLOCK_ROWS);
    int image = GROUP / across / down / layer->out_channels;
    int filter = GROUP / across / down % layer->out_channels;
    int row = GROUP / across % down * BLOCK_ROWS;
    int column = GROUP % across * BLOCK_COLUMNS;
    int rows = MIN(BLOCK_ROWS, layer->out_height - row);
    int columns = MIN(BLOCK_COLUMNS, layer->out_width - column);
    int first_channel = filter / layer->fan_out * layer->fan_in;
    long corner = Y_PLANE(layer, image, filter) + (long)row * y_pitch + column * Y_STEP(layer);
    w += (long)filter * fan_in * TAPS;

    for (int channel = 0; channel < layer->fan_in; channel++) {
        for (int tap = 0; tap < TAPS; tap++)
            weights[tap] = widen(w[weight_index(channel, layer->fan_in, tap, TAPS, flip)]);
        copy_block(block, x + X_PLANE(layer, image, first_channel + channel), layer, border,
                   row * ROW_STRIDE - layer->pad_top, column * COLUMN_STRIDE - layer->pad_left,
                   ROUND_UP(rows, TILE_ROWS), ROUND_UP(columns, TILE_COLUMNS));
        for (int i = 0; i < rows; i += TILE_ROWS)
            for (int j = 0; j < columns; j += TILE_COLUMNS) {
                SIMD acc[TILE_ROWS * TILE_VECTORS];
                sum_tile(acc, block + i * ROW_STRIDE * BLOCK_PITCH + j, weights);
                long at = corner + (long)i * y_pitch + j * Y_STEP(layer);
                store_tile(y + at, residual + at, layer, acc, rows - i, columns - j, channel > 0,
                           channel == layer->fan_in - 1, BIAS_OF(filter));
            }
    }
}
