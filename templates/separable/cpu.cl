/* One work-item takes TILE_HEIGHT rows of TILE_WIDTH outputs. For each row it leaves the vertical
 * sums in `line`, which stays in its cache, and filters that. Both steps go in blocks of VECTORS
 * vectors. */

#include "../core/simd.cl"
#include "common.cl"

#define BLOCK (VECTORS * LANES)
#define FOR_VECTORS(v) UNROLL for (int v = 0; v < VECTORS; v++)

/* Of BLOCK columns that are all inside X. */
INLINE void sum_block_down(Filter filter, GLOBAL const T *vertical, GLOBAL const T *columns,
                           INDEX row, SHARED T *to) {
    SIMD sums[VECTORS];
    FOR_VECTORS(v)
        sums[v] = simd_splat(0);
    for (INDEX tap = 0; tap < filter.rows.taps; tap++) {
        INDEX from = source(filter.border, row + tap - filter.rows.before, filter.rows.size);
        if (!is_inside(from, filter.rows.size))
            continue;
        SIMD weight = simd_splat(weight_at(vertical, filter.rows, filter.flip, tap));
        FOR_VECTORS(v)
            sums[v] = weight * simd_load(columns + from * filter.x_pitch + v * LANES) + sums[v];
    }
    FOR_VECTORS(v)
        simd_store(to + v * LANES, sums[v]);
}

/* Of `count` columns from `first` on, which may lie in the border. */
INLINE void sum_down(Filter filter, GLOBAL const T *vertical, GLOBAL const T *x, INDEX row,
                     INDEX first, int count, SHARED T *line) {
    INDEX begin = MAX(first, 0), end = MIN(first + count, filter.columns.size);
    if (end - begin < BLOCK)
        end = begin;
    for (INDEX next = begin; next < end; next += BLOCK) {
        INDEX column = MIN(next, end - BLOCK);
        sum_block_down(filter, vertical, x + column, row, line + (column - first));
    }
    for (INDEX column = first; column < first + count; column++) {
        if (column == begin && end > begin) {
            column = end - 1;
            continue;
        }
        INDEX from = source(filter.border, column, filter.columns.size);
        if (!is_inside(from, filter.columns.size))
            line[column - first] = 0;
        else
            line[column - first] =
                from >= begin && from < end
                    ? line[from - first]
                    : filter_line(filter, filter.rows, vertical, x + from, filter.x_pitch, row);
    }
}

INLINE void sum_block_across(Filter filter, GLOBAL const T *horizontal, SHARED const T *line,
                             GLOBAL T *to) {
    SIMD sums[VECTORS];
    FOR_VECTORS(v)
        sums[v] = simd_splat(0);
    for (INDEX tap = 0; tap < filter.columns.taps; tap++) {
        SIMD weight = simd_splat(weight_at(horizontal, filter.columns, filter.flip, tap));
        FOR_VECTORS(v)
            sums[v] = weight * simd_load(line + tap + v * LANES) + sums[v];
    }
    FOR_VECTORS(v)
        simd_store(to + v * LANES, sums[v]);
}

INLINE void sum_across(Filter filter, GLOBAL const T *horizontal, SHARED const T *line, int count,
                       GLOBAL T *to) {
    for (int next = 0; count >= BLOCK && next < count; next += BLOCK)
        sum_block_across(filter, horizontal, line + MIN(next, count - BLOCK),
                         to + MIN(next, count - BLOCK));
    for (int i = 0; count < BLOCK && i < count; i++) {
        T sum = 0;
        for (INDEX tap = 0; tap < filter.columns.taps; tap++)
            sum += weight_at(horizontal, filter.columns, filter.flip, tap) * line[i + tap];
        to[i] = sum;
    }
}

KERNEL(1, 1) separable_cpu(FILTER_PARAMETERS) {
    SHARED_ARRAY(T, line, TILE_WIDTH + MOST_TAPS);
    BIND_FILTER(filter);
    INDEX across = (out_width - 1) / TILE_WIDTH + 1, down = (out_height - 1) / TILE_HEIGHT + 1;
    INDEX image = GROUP / across / down;
    INDEX top = GROUP / across % down * TILE_HEIGHT, left = GROUP % across * TILE_WIDTH;
    int count = MIN(TILE_WIDTH, out_width - left);
    for (INDEX row = top; row < MIN(top + TILE_HEIGHT, out_height); row++) {
        sum_down(filter, vertical, x + image * height * x_pitch, row, left - pad_left,
                 count + filter_width - 1, line);
        sum_across(filter, horizontal, line, count,
                   y + (image * out_height + row) * y_pitch + left);
    }
}
