/* Register tiles fed straight from X, with no shared memory and no barrier: the caches serve the
 * halos. Tiles are numbered along the rows and on into the next plane, so small planes fill groups.
 *
 * A vector lies wholly inside a row or wholly outside, so a zero border needs no path of its own.
 * With other borders, tiles at the left and right edges load element by element. */

#include "tiles.cl"

/* Loads a window to `loaded + LEAD`, `width` (1 or VEC) elements at once. `start` is where it
 * would begin in memory, at `column` of a row that is `present` or else all zeros. */
INLINE void load_window(T *loaded, GLOBAL const E *start, const layer_shape *layer, bool present,
                        int column, int width) {
    UNROLL
    for (int i = 0; i < LOADED; i++) {
        int place = column - LEAD + i;
        int moved = width == 1 ? near_source(BORDER, place, layer->width) - place : 0;
        if (i % width == 0)
            load_or_zero(loaded + i, start + (i - LEAD + moved), width,
                         BORDER != ZERO || (present && is_inside(place, layer->width)));
    }
}

/* Adds `band` filter rows, from row `first` on, to a tile whose window is at (`row`, `column`). */
INLINE void add_band(T *acc, GLOBAL const E *plane, GLOBAL const E *filter,
                     const layer_shape *layer, int row, int column, int first, int band,
                     int width) {
    T weights[BAND * FILTER_COLUMNS];
    filter += weight_index(0, 1, first * FILTER_COLUMNS, TAPS, FLIP);
    UNROLL
    for (int i = 0; i < BAND * FILTER_COLUMNS; i++)
        if (i < band * FILTER_COLUMNS)
            weights[i] = widen(filter[FLIP ? -i : i]);
    row += first * ROW_DILATION;
    GLOBAL const E *corner = plane + (long)row * layer->x_pitch + column;
    UNROLL
    for (int i = 0; i < ROW_SPAN(TILE_ROWS, BAND); i++) {
        int below = near_source(BORDER, row + i, layer->height) - row;
        T loaded[LOADED];
        load_window(loaded, corner + (long)below * layer->x_pitch, layer,
                    is_inside(row + i, layer->height), column, width);
        add_window(acc, loaded + LEAD, i, weights, FILTER_COLUMNS, band);
    }
}

INLINE void sum_tile(T *acc, GLOBAL const E *plane, GLOBAL const E *filter,
                     const layer_shape *layer, int row, int column, int width) {
    const int rest = FILTER_ROWS % BAND;
    NO_UNROLL
    for (int channel = 0; channel < DEPTH(layer); channel++) {
        NO_UNROLL
        for (int first = 0; first < FILTER_ROWS - rest; first += BAND)
            add_band(acc, plane, filter, layer, row, column, first, BAND, width);
        if (rest > 0)
            add_band(acc, plane, filter, layer, row, column, FILTER_ROWS - rest, rest, width);
        plane += (long)layer->height * layer->x_pitch;
        filter += TAPS;
    }
}

/* A plane has `across` tiles in a row, and `down` stacks of GROUP_ROWS tiles in a column. */
KERNEL(ITEMS, RESIDENT) conv2d_registers(LAYER_PARAMETERS, uint across, uint down) {
    GRID_DEPENDENCY_WAIT();
    BIND_LAYER(layer);
    uint stack = GROUP * GROUP_COLUMNS + (uint)ITEM % GROUP_COLUMNS;
    uint plane = ONE_PLANE ? 0 : stack / (across * down);
    uint within = stack - plane * across * down;
    int row = first_row(layer, plane) +
              (within / across * GROUP_ROWS + (uint)ITEM / GROUP_COLUMNS) * TILE_ROWS;
    int column = within % across * TILE_COLUMNS;
    if ((!ONE_PLANE && plane >= (uint)(layer->batch * layer->out_channels)) ||
        row >= layer->out_height)
        return;
    x += input_start(layer, plane);
    w += filter_start(layer, plane);

    T acc[TILE_ROWS * TILE_COLUMNS] = {0};
    int top = row * ROW_STRIDE - layer->pad_top;
    int left = window_start(layer, column);
    bool by_vectors = BORDER == ZERO || (left >= 0 && left + WINDOW <= layer->width);
    if (X_WIDTH == VEC && by_vectors)
        sum_tile(acc, x, w, layer, top, left, VEC);
    else
        sum_tile(acc, x, w, layer, top, left, 1);
    T residuals[TILE_ROWS * TILE_COLUMNS];
    if (RESIDUAL)
        load_tile(residuals, residual, layer, plane, row, column);
    apply_epilogue_to(acc, residuals, TILE_ROWS * TILE_COLUMNS, 1,
                      BIAS_OF(plane % layer->out_channels));
    store_tile(y, layer, plane, row, column, acc);
}
