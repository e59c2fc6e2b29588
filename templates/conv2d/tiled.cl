/* Register tiles fed from shared memory. A group copies its block of one input plane there, with
 * the halo and the border filled in, so the accumulators meet no edge and read whole vectors.
 *
 *     <------------ BLOCK_PITCH ------------>
 *     +------+------+------+------+---------+
 *     | tile | tile | tile | tile |         |     GROUP_ROWS x GROUP_COLUMNS tiles
 *     +------+------+------+------+  halo   |
 *     | tile | tile | tile | tile |         |     The filter follows, with its rows
 *     +------+------+------+------+         |     FILTER_PITCH apart.
 *     |              halo                   |
 *     +-------------------------------------+ */

#include "tiles.cl"

#define BLOCK_ROWS ROW_SPAN(GROUP_ROWS * TILE_ROWS, FILTER_ROWS)
#define BLOCK_PITCH ((GROUP_COLUMNS - 1) * TILE_COLUMNS * COLUMN_STRIDE + LOADED)
#define BLOCK_SIZE (BLOCK_ROWS * BLOCK_PITCH)
#define FILTER_PITCH ROUND_UP(FILTER_COLUMNS, VEC)

/* A work-item has so many loads under way before it stores the first. */
#define COPIES CEIL_DIV(BLOCK_SIZE, ITEMS * X_WIDTH)
#define COPIES_AT_ONCE CEIL_DIV(COPIES, CEIL_DIV(COPIES * X_WIDTH, TILE_ROWS * TILE_COLUMNS + 24))

/* Loads X_WIDTH elements. They lie wholly inside a row, or wholly outside. */
INLINE void load_with_border(T *to, GLOBAL const E *plane, const layer_shape *layer, int row,
                             int column, bool wanted) {
    row = near_source(BORDER, row, layer->height);
    GLOBAL const E *line = plane + (long)row * layer->x_pitch;
    bool present = is_inside(row, layer->height) && is_inside(column, layer->width);
    load_or_zero(to, line + column, X_WIDTH, wanted && present);
    if (BORDER != ZERO && wanted && !present) {
        UNROLL
        for (int e = 0; e < X_WIDTH; e++)
            to[e] = widen(line[near_source(BORDER, column + e, layer->width)]);
    }
}

INLINE void copy_filter(SHARED T *to, GLOBAL const E *filter) {
    UNROLL_BY(4)
    for (int first = 0; first < FILTER_ROWS * FILTER_PITCH; first += ITEMS) {
        uint i = first + ITEM;
        int tap = i / FILTER_PITCH * FILTER_COLUMNS + MIN(i % FILTER_PITCH, FILTER_COLUMNS - 1);
        if (i < FILTER_ROWS * FILTER_PITCH)
            to[i] = widen(filter[weight_index(0, 1, tap, TAPS, FLIP)]);
    }
}

/* The filter is copied while the first of the block is on its way. */
INLINE void copy_block(SHARED T *block, GLOBAL const E *plane, GLOBAL const E *filter,
                       const layer_shape *layer, int top, int left) {
    NO_UNROLL
    for (int first = 0; first < COPIES; first += COPIES_AT_ONCE) {
        T held[COPIES_AT_ONCE * X_WIDTH];
        UNROLL
        for (int i = 0; i < COPIES_AT_ONCE; i++) {
            uint at = ((first + i) * ITEMS + ITEM) * X_WIDTH;
            load_with_border(held + i * X_WIDTH, plane, layer, top + (int)(at / BLOCK_PITCH),
                             left + (int)(at % BLOCK_PITCH), at < BLOCK_SIZE);
        }
        if (first == 0)
            copy_filter(block + BLOCK_SIZE, filter);
        UNROLL
        for (int i = 0; i < COPIES_AT_ONCE; i++) {
            uint at = ((first + i) * ITEMS + ITEM) * X_WIDTH;
            if (at < BLOCK_SIZE)
                store_shared(block + at, held + i * X_WIDTH, X_WIDTH);
        }
    }
}

/* Adds `band` filter rows, from row `first` on, to the tile whose window is at `corner`. */
INLINE void add_band(T *acc, SHARED const T *corner, SHARED const T *filter, int first, int band) {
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
        add_window(acc, window + LEAD, i, weights, FILTER_PITCH, band);
    }
}

/* A plane has `down` x `across` blocks. */
KERNEL(ITEMS, RESIDENT) conv2d_tiled(LAYER_PARAMETERS, uint across, uint down) {
    SHARED_ARRAY(T, block, BLOCK_SIZE + FILTER_ROWS * FILTER_PITCH);
    SHARED T *filter = block + BLOCK_SIZE;
    GRID_DEPENDENCY_WAIT();
    BIND_LAYER(layer);
    uint plane = ONE_PLANE ? 0 : GROUP / across / down;
    int block_row =
        first_row(layer, plane) + (GROUP / across - plane * down) * (GROUP_ROWS * TILE_ROWS);
    int block_column = GROUP % across * (GROUP_COLUMNS * TILE_COLUMNS);
    int row = (uint)ITEM / GROUP_COLUMNS * TILE_ROWS;
    int column = (uint)ITEM % GROUP_COLUMNS * TILE_COLUMNS;
    SHARED const T *corner = block + row * ROW_STRIDE * BLOCK_PITCH + column * COLUMN_STRIDE;
    x += input_start(layer, plane);
    w += filter_start(layer, plane);

    const int rest = FILTER_ROWS % BAND;
    T acc[TILE_ROWS * TILE_COLUMNS] = {0};
    NO_UNROLL
    for (int channel = 0; channel < DEPTH(layer); channel++) {
        copy_block(block, x + (long)channel * layer->height * layer->x_pitch, w + channel * TAPS,
                   layer, block_row * ROW_STRIDE - layer->pad_top,
                   window_start(layer, block_column) - LEAD);
        BARRIER();
        NO_UNROLL
        for (int first = 0; first < FILTER_ROWS - rest; first += BAND)
            add_band(acc, corner, filter, first, BAND);
        if (rest > 0)
            add_band(acc, corner, filter, FILTER_ROWS - rest, rest);
        if (!DEPTHWISE)
            BARRIER();
    }
    T residuals[TILE_ROWS * TILE_COLUMNS];
    if (RESIDUAL)
        load_tile(residuals, residual, layer, plane, block_row + row, block_column + column);
    apply_epilogue_to(acc, residuals, TILE_ROWS * TILE_COLUMNS, 1,
                      BIAS_OF(plane % layer->out_channels));
    store_tile(y, layer, plane, block_row + row, block_column + column, acc);
}
