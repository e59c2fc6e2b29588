/* Both filters in one pass over memory. A group walks down a strip of ITEMS columns of X, STEP_ROWS
 * at a time.
 *
 *     X, in registers          vertical sums, in shared memory       Y
 *     . . . . . .  kept
 *     . . . . . .              v v v v v v v v v v                   y y y y y y y y
 *     x x x x x x  loaded  ->  v v v v v v v v v v              ->   y y y y y y y y
 *     ^ an item's column       \_________/ an item's run, and halo   \_____/ RUN
 *
 * Each column slides through its item's registers, so no sample is loaded twice and no vertical sum
 * is repeated above or below. The next rows are on their way while the horizontal filter runs. */

#include "common.cl"

#define WHOLE_VECTORS(count) (((count) + VEC - 1) / VEC * VEC)
#define KEPT (FILTER_ROWS - 1)
#define RUNS ((ITEMS - FILTER_COLUMNS + 1) / RUN)
#define RUN_REACH WHOLE_VECTORS(RUN + FILTER_COLUMNS - 1)

/* Neighbouring items take two rows in turn, whose odd number of vectors spreads them over the
 * banks. There are two such buffers, so that one barrier serves each step. */
#define PITCH (ITEMS + VEC)
#define BUFFER (STEP_ROWS * PITCH)
#define WEIGHTS (WHOLE_VECTORS(FILTER_ROWS) + WHOLE_VECTORS(FILTER_COLUMNS))

/* Loads `count` rows of a column, from `first` on. */
#define LOAD_ROWS(to, count, first)                                                                \
    if ((first) >= 0 && (first) + (count) <= height) {                                             \
        GLOBAL const T *from = x + (long)(first) * x_pitch;                                        \
        UNROLL for (int i = 0; i < (count); i++) (to)[i] = from[(long)i * x_pitch];                \
    } else {                                                                                       \
        UNROLL for (int i = 0; i < (count); i++) (to)[i] = load_border(filter, x, (first) + i);    \
    }

INLINE T load_border(Filter filter, GLOBAL const T *column, int row) {
    row = near_source(filter.border, row, filter.rows.size);
    return is_inside(row, filter.rows.size) ? column[(long)row * filter.x_pitch] : 0;
}

/* Weights wait in shared memory, so that only one filter's take registers at a time. */
INLINE void share_weights(SHARED T *to, GLOBAL const T *weights, Axis axis, int flip) {
    NO_UNROLL
    for (int tap = ITEM; tap < WHOLE_VECTORS(axis.taps); tap += ITEMS)
        to[tap] = tap < axis.taps ? weight_at(weights, axis, flip, tap) : 0;
}

#define LOAD_VECTORS(to, from, count)                                                              \
    UNROLL for (int i = 0; i < (count); i += VEC) load_shared((to) + i, (from) + i, VEC)

INLINE void sum_down(const T *samples, SHARED const T *shared_weights, SHARED T *column) {
    T weights[WHOLE_VECTORS(FILTER_ROWS)];
    LOAD_VECTORS(weights, shared_weights, FILTER_ROWS);
    UNROLL
    for (int row = 0; row < STEP_ROWS; row++) {
        T sum = weights[0] * samples[row];
        UNROLL
        for (int tap = 1; tap < FILTER_ROWS; tap++)
            sum += weights[tap] * samples[row + tap];
        column[row * PITCH] = sum;
    }
}

/* `room` is how many outputs are left in the row. */
INLINE void sum_run(SHARED const T *from, const T *weights, GLOBAL T *to, int room) {
    T samples[RUN_REACH], sums[RUN];
    LOAD_VECTORS(samples, from, RUN_REACH);
    UNROLL
    for (int tap = 0; tap < FILTER_COLUMNS; tap++) {
        UNROLL
        for (int i = 0; i < RUN; i++)
            sums[i] =
                tap == 0 ? weights[0] * samples[i] : weights[tap] * samples[i + tap] + sums[i];
    }
    UNROLL
    for (int i = 0; i < RUN; i += STORE_WIDTH)
        if (i < room)
            store_global(to + i, sums + i, STORE_WIDTH);
}

INLINE void sum_across(SHARED const T *buffer, SHARED const T *shared_weights, GLOBAL T *y,
                       int y_pitch, int rows, int columns) {
    T weights[WHOLE_VECTORS(FILTER_COLUMNS)];
    LOAD_VECTORS(weights, shared_weights, FILTER_COLUMNS);
    NO_UNROLL
    for (uint run = ITEM; run < STEP_ROWS * RUNS; run += ITEMS) {
        int row = run / (2 * RUNS) * 2 + run % 2, column = run / 2 % RUNS * RUN;
        if (row < rows && column < columns)
            sum_run(buffer + row * PITCH + column, weights, y + (long)row * y_pitch + column,
                    columns - column);
    }
}

KERNEL(ITEMS, RESIDENT) separable_fused(FILTER_PARAMETERS, uint across, uint down, int strip_rows) {
    SHARED_ARRAY(T, shared, WEIGHTS + 2 * BUFFER);
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    BIND_FILTER(filter);
    uint image = GROUP / across / down;
    int top = GROUP / across % down * strip_rows, left = GROUP % across * (RUNS * RUN);
    int bottom = MIN(top + strip_rows, out_height);
    int column = near_source(border, left + ITEM - pad_left, width);
    bool is_zero = !is_inside(column, width);
    x += (long)image * height * x_pitch + (is_zero ? 0 : column);
    y += (long)image * out_height * y_pitch + left;

    T samples[KEPT + STEP_ROWS];
    LOAD_ROWS(samples, KEPT + STEP_ROWS, top - pad_top);
    SHARED T *across_weights = shared + WHOLE_VECTORS(FILTER_ROWS), *buffers = shared + WEIGHTS;
    share_weights(shared, vertical, filter.rows, flip);
    share_weights(across_weights, horizontal, filter.columns, flip);
    for (int row = 0; is_zero && row < 2 * STEP_ROWS; row++)
        buffers[row * PITCH + ITEM] = 0;
    BARRIER();

    NO_UNROLL
    for (int row = top, turn = 0; row < bottom; row += STEP_ROWS, turn ^= 1) {
        if (!is_zero)
            sum_down(samples, shared, buffers + turn * BUFFER + ITEM);
        UNROLL
        for (int i = 0; i < KEPT; i++)
            samples[i] = samples[i + STEP_ROWS];
        if (row + STEP_ROWS < bottom) {
            LOAD_ROWS(samples + KEPT, STEP_ROWS, row + STEP_ROWS + KEPT - pad_top);
        }
        BARRIER();
        sum_across(buffers + turn * BUFFER, across_weights, y + (long)row * y_pitch, y_pitch,
                   bottom - row, out_width - left);
    }
}
