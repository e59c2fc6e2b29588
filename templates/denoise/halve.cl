/* A level on the way down: the averages of every phase. For BAYES each group also leaves the sums
 * of its details' squares in `squares`, as [band][group]. Their unit is the noise, so that no scale
 * of the picture makes them overflow or vanish. */
#pragma once

#include "levels.cl"

/* A compensated (Kahan) sum. BayesShrink subtracts the noise from a band's mean square, which is
 * often nearly equal to it, so rounding there would show. */
typedef struct {
    T total, excess;
} Sum;

INLINE void add_to(Sum *sum, T term) {
    T corrected = term - sum->excess;
    T total = sum->total + corrected;
    sum->excess = isinf(total) ? 0 : (total - sum->total) - corrected;
    sum->total = total;
}

INLINE T total_of(GLOBAL const T *terms, uint count) {
    Sum sum = {0, 0};
    for (uint i = 0; i < count; i++)
        add_to(&sum, terms[i]);
    return sum.total;
}

/* The block that gives average number `index` of all the phases along an axis. */
INLINE int block_at(Axis axis, int index) {
    return axis.phases == 2 ? index : 2 * index + 1;
}

INLINE void halve_block(Level level, GLOBAL const T *noisy, GLOBAL T *halves, uint image, int row,
                        int column, bool exists, const T *units, Sum *sums) {
    T corners[4][COLOURS];
    UNROLL
    for (int i = 0; i < 4; i++)
        read_sample(corners[i], noisy + image_start(level, image), level, row - 1 + i / 2,
                    column - 1 + i % 2);
    if (!exists)
        return;
    GLOBAL T *average = halves + average_place(level, image, row, column);
    FOR_COLOURS(c) {
        average[c * half_area(level)] =
            ((corners[0][c] + corners[1][c]) + (corners[2][c] + corners[3][c])) * (T)0.25f;
#if METHOD == BAYES
        T details[DETAILS];
        find_details(details, corners[0][c], corners[1][c], corners[2][c], corners[3][c]);
        FOR_DETAILS(d)
            add_to(&sums[c * DETAILS + d], (details[d] * units[c]) * (details[d] * units[c]));
#endif
    }
}

INLINE void store_squares(const Sum *sums, SHARED T *shared, GLOBAL T *squares) {
    UNROLL
    for (int band = 0; band < LEVEL_BANDS; band++)
        shared[band * ITEMS + ITEM] = sums[band].total;
    BARRIER();
    for (int band = ITEM; band < LEVEL_BANDS; band += ITEMS) {
        Sum sum = {0, 0};
        for (int item = 0; item < ITEMS; item++)
            add_to(&sum, shared[band * ITEMS + item]);
        squares[band * GROUPS + GROUP] = sum.total;
    }
}

INLINE void halve(Level level, uint tiles_down, uint tiles_across, uint tiles,
                  GLOBAL const T *noisy, GLOBAL T *halves, GLOBAL const T *sigma,
                  GLOBAL T *squares, SHARED T *shared) {
    T units[COLOURS];
    Sum sums[LEVEL_BANDS];
    FOR_COLOURS(c) {
        units[c] = METHOD == BAYES && sigma[c] > 0 ? reciprocal(sigma[c]) * (T)0.25f : 0;
        FOR_DETAILS(d)
            sums[c * DETAILS + d].total = sums[c * DETAILS + d].excess = 0;
    }
    int rows = level.rows.phases * level.rows.half_size;
    int columns = level.columns.phases * level.columns.half_size;
    for (uint tile = GROUP; tile < tiles; tile += GROUPS) {
        int top = tile / tiles_across % tiles_down * HALVE_HEIGHT;
        int left = tile % tiles_across * TILE_WIDTH;
        FOR_PLACES(y, x, HALVE_HEIGHT, TILE_WIDTH)
            halve_block(level, noisy, halves, tile / tiles_across / tiles_down,
                        block_at(level.rows, top + y), block_at(level.columns, left + x),
                        top + y < rows && left + x < columns, units, sums);
    }
    if (METHOD == BAYES)
        store_squares(sums, shared, squares);
}

#define DEFINE_HALVE(name, is_picture)                                                             \
    KERNEL(ITEMS, 1) name(LEVEL_PARAMETERS, uint tiles, INPUT(noisy), OUTPUT(halves),              \
                          INPUT(sigma), OUTPUT(squares)) {                                         \
        SHARED_ARRAY(T, shared, METHOD == BAYES ? LEVEL_BANDS * ITEMS : 1);                        \
        BIND(noisy);                                                                               \
        BIND(halves);                                                                              \
        BIND(sigma);                                                                               \
        BIND(squares);                                                                             \
        DECLARE_LEVEL(is_picture);                                                                 \
        halve(level, tiles_down, tiles_across, tiles, noisy, halves, sigma, squares, shared);      \
    }
DEFINE_HALVE(halve_picture, true)
DEFINE_HALVE(halve_images, false)
