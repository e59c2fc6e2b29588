/* Register tiles fed from shared memory. A group copies its block of one input plane there, with
 * the halo and the border filled in, so the sums meet no edge and every window is aligned.
 *
 *     <------------ BLOCK_PITCH ------------>
 *     +------+------+------+------+---------+
 *     | tile | tile | tile | tile |         |     GROUP_ROWS x GROUP_COLUMNS tiles
 *     +------+------+------+------+  halo   |
 *     | tile | tile | tile | tile |         |     The filter follows, with its rows
 *     +------+------+------+------+         |     FILTER_PITCH apart.
 *     |              halo                   |
 *     +-------------------------------------+ */

#define LOADED ROUND_UP(WINDOW, VEC)
#define BLOCK_ROWS ROW_SPAN(GROUP_ROWS * TILE_ROWS, FILTER_ROWS)
#define BLOCK_PITCH ((GROUP_COLUMNS - 1) * TILE_COLUMNS * COLUMN_STRIDE + LOADED)
#define FILTER_PITCH ROUND_UP(FILTER_COLUMNS, VEC)

/* So many work-items copy a row together. */
#define COPIERS MIN(ITEMS, 32)
#define COPIES CEIL_DIV(BLOCK_PITCH, COPIERS)

INLINE void copy_block(SHARED T *block, GLOBAL const E *plane, const layer_shape *layer, int top,
                       int left) {
    int lane = (uint)ITEM % COPIERS;
    UNROLL_BY(4)
    for (int step = 0; step < CEIL_DIV(BLOCK_ROWS, ITEMS / COPIERS); step++) {
        int i = step * (ITEMS / COPIERS) + (uint)ITEM / COPIERS;
        int row = near_source(BORDER, top + i, layer->height);
        GLOBAL const E *line = plane + (long)row * layer->x_pitch;
        UNROLL
        for (int j = 0; j < COPIES * COPIERS; j += COPIERS) {
            int column = near_source(BORDER, left + lane + j, layer->width);
            bool wanted = i < BLOCK_ROWS && lane + j < BLOCK_PITCH;
            bool present = is_inside(row, layer->height) && is_inside(column, layer->width);
            T value = wanted && (BORDER != ZERO || present) ? widen(line[column]) : 0;
            if (wanted)
                block[i * BLOCK_PITCH + lane + j] = value;
        }
    }
}

INLINE void copy_filter(SHARED T *to, GLOBAL const E *filter) {
    for (int i = ITEM; i < FILTER_ROWS * FILTER_PITCH; i += ITEMS) {
        int tap = i / FILTER_PITCH * FILTER_COLUMNS + MIN(i % FILTER_PITCH, FILTER_COLUMNS - 1);
        to[i] = widen(filter[weight_index(0, 1, tap, TAPS, FLIP)]);
    }
}

/* Adds `band` filter rows, from row `first` on, to the tile whose window is at `corner`. */
INLINE void add_band(T *sums, SHARED const T *corner, SHARED const T *filter, int first, int band) {
    T weights[BAND * FILTER_PITCH];
    UNROLL
    for (int i = 0; i < BAND * FILTER_PITCH; i += VEC)
        if (i < band * FILTER_PITCH)
            load_shared(weights + i, filter + first * FILTER_PITCH + i, VEC);
    UNROLL
    for (int i = 0; i < ROW_SPAN(TILE_ROWS, BAND); i++) {
        if (i >= ROW_SPAN(TILE_ROWS, band))
            continue;
        T window[LOADED];
        UNROLL
        for (int j = 0; j < LOADED; j += VEC)
            load_shared(window + j, corner + (first * ROW_DILATION + i) * BLOCK_PITCH + j, VEC);
        add_window(sums, window, i, weights, FILTER_PITCH, band);
    }
}

/* A plane has `down` x `across` blocks. */
KERNEL(ITEMS, RESIDENT) conv2d_tiled(LAYER_PARAMETERS, uint across, uint down) {
    SHARED_ARRAY(T, block, BLOCK_ROWS * BLOCK_PITCH + FILTER_ROWS * FILTER_PITCH);
    SHARED T *filter = block + BLOCK_ROWS * BLOCK_PITCH;
    BIND_LAYER(layer);
    uint plane = GROUP / across / down;
    int block_row = first_row(layer, plane) + GROUP / across % down * (GROUP_ROWS * TILE_ROWS);
    int block_column = GROUP % across * (GROUP_COLUMNS * TILE_COLUMNS);
    int row = (uint)ITEM / GROUP_COLUMNS * TILE_ROWS;
    int column = (uint)ITEM % GROUP_COLUMNS * TILE_COLUMNS;
    SHARED const T *corner = block + row * ROW_STRIDE * BLOCK_PITCH + column * COLUMN_STRIDE;
    x += input_start(layer, plane);
    w += filter_start(layer, plane);

    const int rest = FILTER_ROWS % BAND;
    T sums[TILE_ROWS * TILE_COLUMNS] = {0};
    NO_UNROLL
    for (int channel = 0; channel < DEPTH(layer); channel++) {
        copy_filter(filter, w + channel * TAPS);
        copy_block(block, x + (long)channel * layer->height * layer->x_pitch, layer,
                   block_row * ROW_STRIDE - layer->pad_top, window_start(layer, block_column));
        BARRIER();
        NO_UNROLL
        for (int first = 0; first < FILTER_ROWS - rest; first += BAND)
            add_band(sums, corner, filter, first, BAND);
        if (rest > 0)
            add_band(sums, corner, filter, FILTER_ROWS - rest, rest);
        if (!DEPTHWISE)
            BARRIER();
    }
    finish_sums(sums, TILE_ROWS * TILE_COLUMNS, 1, BIAS_OF(plane % layer->out_channels));
    store_tile(y, layer, plane, block_row + row, block_column + column, sums);
}
