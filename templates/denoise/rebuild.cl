/* A level on the way up. A group takes TILE_HEIGHT x TILE_WIDTH blocks, which make one sample fewer
 * each way, and an item takes ITEM_ROWS of them in a column. Along an axis, in shared memory:
 *
 *     noisy samples     s   s   s   s   s   s   s         TILE + 3
 *     blocks              n   B   B   B   B   n           n only informs its neighbour
 *     clean samples             c   c   c                 TILE - 1, each from two blocks
 */
#pragma once

#include "levels.cl"

#define NOISY_PITCH (TILE_WIDTH + 3)
#define NOISY_AREA ((TILE_HEIGHT + 3) * NOISY_PITCH)
#define TILE_AREA (TILE_HEIGHT * TILE_WIDTH)
#define AVERAGE_PITCH (TILE_WIDTH + 2)
#define AVERAGE_AREA ((TILE_HEIGHT + 2) * AVERAGE_PITCH)
#define SAMPLE_COUNT (COLOURS * (NOISY_AREA + AVERAGE_AREA))
#define SHARED_COUNT (SAMPLE_COUNT + COLOURS * 4 * TILE_AREA)
#define NOISY(c, row, column) samples[(c) * NOISY_AREA + (row) * NOISY_PITCH + (column)]
#define AVERAGE(c, row, column)                                                                    \
    samples[COLOURS * NOISY_AREA + (c) * AVERAGE_AREA + ((row) + 1) * AVERAGE_PITCH + (column) + 1]
#define CORNER(c, corner, row, column)                                                             \
    corners[(4 * (c) + (corner)) * TILE_AREA + (row) * TILE_WIDTH + (column)]

/* The slope of the clean averages predicts a detail. That counts toward its energy, and a detail of
 * the luminance shrinks toward a share of it, not toward 0. An edge in the luminance also speaks a
 * little for one in the colour. */
#define PREDICTION_WEIGHT(c) (OPPONENT && (c) > 0 ? 5 : 3)
#define PREDICTION_SHARE(c) (OPPONENT && (c) > 0 ? 0 : (T)0.5f)
#define LUMINANCE_SHARE CONSTANT(0.02)

/* Within a unit in the last place, for a tenth of a division's instructions. */
INLINE T quick_inverse(T x) {
#if defined(__CUDACC__) && defined(IS_F32)
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return 1 / x;
#endif
}

/* `energy` is mainly the mean square of the 3x3 details around one, over its threshold's square. */
INLINE T local_gain(T energy, T slope) {
    T squared = energy * energy;
    T gain = (T)0.5f + slope * ((T)0.5f - quick_inverse(1 + squared * squared));
    gain = gain > 0 ? gain : 0;
    return gain < 1 ? gain : 1;
}

/* Firm thresholding: soft with a slope of 1, and hard with an infinite one. */
INLINE T shrink_alone(T detail, T threshold, T slope) {
    T size = fabs(detail), kept = slope * (size - threshold);
    return size < threshold ? 0 : copysign(kept < size ? kept : size, detail);
}

/* Of an item's blocks in one colour: their details, and for LOCAL their energies. */
INLINE void measure(SHARED const T *samples, int c, int row, int column, const T *units,
                    T details[ITEM_ROWS][DETAILS], T energies[ITEM_ROWS][DETAILS]) {
    T across[ITEM_ROWS + 2][DETAILS];
    UNROLL
    for (int y = 0; y < ITEM_ROWS + 2; y++) {
        UNROLL
        for (int x = 0; x < 3; x++) {
            T found[DETAILS];
            find_details(found, NOISY(c, row + y, column + x), NOISY(c, row + y, column + x + 1),
                         NOISY(c, row + y + 1, column + x), NOISY(c, row + y + 1, column + x + 1));
            FOR_DETAILS(d) {
                T scaled = found[d] * units[d];
                across[y][d] = x == 0 ? scaled * scaled : scaled * scaled + across[y][d];
                if (x == 1 && y > 0 && y <= ITEM_ROWS)
                    details[y - 1][d] = found[d] * (T)0.25f;
            }
        }
    }
    UNROLL
    for (int y = 0; y < ITEM_ROWS; y++)
        FOR_DETAILS(d)
            energies[y][d] = across[y][d] + across[y + 1][d] + across[y + 2][d];
}

/* Turns an item's blocks into their clean corners. */
INLINE void clean_blocks(SHARED const T *samples, SHARED T *corners, int row, int column,
                         const T *limits, T slope) {
    T luminance[ITEM_ROWS][DETAILS];
    FOR_COLOURS(c) {
        T details[ITEM_ROWS][DETAILS], energies[ITEM_ROWS][DETAILS];
        measure(samples, c, row, column, limits + c * DETAILS, details, energies);
        UNROLL
        for (int y = 0; y < ITEM_ROWS; y++) {
            T steps[DETAILS] = {AVERAGE(c, row + y, column - 1) - AVERAGE(c, row + y, column + 1),
                                AVERAGE(c, row + y - 1, column) - AVERAGE(c, row + y + 1, column),
                                0};
            T kept[DETAILS];
            FOR_DETAILS(d) {
                T limit = limits[c * DETAILS + d], energy = energies[y][d], prior = 0;
                if (d < 2) {
                    energy += 9 * PREDICTION_WEIGHT(c) * (steps[d] * limit) * (steps[d] * limit);
                    prior = PREDICTION_SHARE(c) / 4 * steps[d];
                }
                if (c == 0)
                    luminance[y][d] = energy;
                else if (OPPONENT)
                    energy += LUMINANCE_SHARE * luminance[y][d];
                kept[d] = METHOD == LOCAL
                              ? prior + (details[y][d] - prior) * local_gain(energy, slope)
                              : shrink_alone(details[y][d], limit, slope);
            }
            T average = AVERAGE(c, row + y, column);
            CORNER(c, 0, row + y, column) = (average + kept[1]) + (kept[0] + kept[2]);
            CORNER(c, 1, row + y, column) = (average + kept[1]) - (kept[0] + kept[2]);
            CORNER(c, 2, row + y, column) = (average - kept[1]) + (kept[0] - kept[2]);
            CORNER(c, 3, row + y, column) = (average - kept[1]) - (kept[0] - kept[2]);
        }
    }
}

/* A CPU's compiler makes vectors of this loop only if it knows that the two arrays lie apart. */
#ifdef __CUDACC__
#define restrict __restrict__
#endif
INLINE void clean_tile(SHARED const T *restrict samples, SHARED T *restrict corners,
                       const T *limits, T slope) {
    FOR_PLACES(y, x, TILE_HEIGHT / ITEM_ROWS, TILE_WIDTH)
        clean_blocks(samples, corners, y * ITEM_ROWS, x, limits, slope);
}

/* How much of a sample comes from the block that ends with it. The rest is from the next block. */
INLINE T share_of_block(Axis axis, int place) {
    return axis.phases == 2 ? (T)0.5f : (T)(place & 1);
}

/* Alpha, and a channel without noise, keep their own samples, free of rounding. */
INLINE void write_pixel(GLOBAL T *pixel, GLOBAL const T *noisy, const T *colours,
                        const bool *is_noisy, T white) {
    FOR_COLOURS(c) {
        T value = is_noisy[c] ? channel_of(colours, c) : noisy[c];
        pixel[c] = white > 0 ? MIN(MAX(value, 0), white) : value;
    }
    if (CHANNELS > COLOURS)
        pixel[COLOURS] = noisy[COLOURS];
}

INLINE void load_tile(SHARED T *samples, Level level, uint image, int top, int left,
                      GLOBAL const T *noisy, GLOBAL const T *averages) {
    FOR_PLACES(y, x, TILE_HEIGHT + 3, NOISY_PITCH) {
        T colours[COLOURS];
        read_sample(colours, noisy + image_start(level, image), level, top + y - 2, left + x - 2);
        FOR_COLOURS(c)
            NOISY(c, y, x) = colours[c];
    }
    FOR_PLACES(y, x, TILE_HEIGHT + 2, AVERAGE_PITCH) {
        GLOBAL const T *average =
            averages + average_place(level, image, nearest(top + y - 1, level.rows.size + 1),
                                     nearest(left + x - 1, level.columns.size + 1));
        FOR_COLOURS(c)
            AVERAGE(c, y - 1, x - 1) = average[c * half_area(level)];
    }
}

INLINE void join_corners(T *colours, SHARED const T *corners, int y, int x, T above, T before) {
    FOR_COLOURS(c) {
        T upper = before * CORNER(c, 3, y, x) + (1 - before) * CORNER(c, 2, y, x + 1);
        T lower = before * CORNER(c, 1, y + 1, x) + (1 - before) * CORNER(c, 0, y + 1, x + 1);
        colours[c] = above * upper + (1 - above) * lower;
    }
}

INLINE void rebuild(Level level, uint tiles_down, uint tiles_across, GLOBAL const T *noisy,
                    GLOBAL const T *averages, GLOBAL const T *thresholds, GLOBAL const T *sigma,
                    T slope, T white, GLOBAL T *clean, long clean_pitch, SHARED T *shared) {
    uint image = GROUP / tiles_across / tiles_down;
    int top = GROUP / tiles_across % tiles_down * (TILE_HEIGHT - 1);
    int left = GROUP % tiles_across * (TILE_WIDTH - 1);
    SHARED T *corners = shared + SAMPLE_COUNT;
    load_tile(shared, level, image, top, left, noisy, averages);
    T limits[LEVEL_BANDS];
    UNROLL
    for (int band = 0; band < LEVEL_BANDS; band++)
        limits[band] = thresholds[band];
    BARRIER();
    clean_tile(shared, corners, limits, slope > 1 ? slope : 1);
    BARRIER();

    bool is_noisy[COLOURS];
    FOR_COLOURS(c)
        is_noisy[c] = OPPONENT ? sigma[0] > 0 || sigma[1] > 0 || sigma[2] > 0 : sigma[c] > 0;
    int height = level.rows.size, width = level.columns.size;
    int rows = MIN(TILE_HEIGHT - 1, height - top), columns = MIN(TILE_WIDTH - 1, width - left);
    FOR_PLACES(y, x, TILE_HEIGHT, TILE_WIDTH) {
        if (y >= rows || x >= columns)
            continue;
        int row = top + y, column = left + x;
        T colours[COLOURS];
        join_corners(colours, corners, y, x, share_of_block(level.rows, row),
                     share_of_block(level.columns, column));
        if (level.is_picture)
            write_pixel(clean + row * clean_pitch + column * CHANNELS,
                        noisy + row * level.pitch + column * CHANNELS, colours, is_noisy, white);
        else
            FOR_COLOURS(c)
                clean[image_start(level, image) + ((c * height + row) * width + column)] =
                    colours[c];
    }
}

#define DEFINE_REBUILD(name, is_picture)                                                           \
    KERNEL(ITEMS, 1) name(LEVEL_PARAMETERS, INPUT(noisy), INPUT(averages), INPUT(thresholds),      \
                          INPUT(sigma), T slope, T white, OUTPUT(clean), long clean_pitch) {       \
        SHARED_ARRAY(T, shared, SHARED_COUNT);                                                     \
        BIND(noisy);                                                                               \
        BIND(averages);                                                                            \
        BIND(thresholds);                                                                          \
        BIND(sigma);                                                                               \
        BIND(clean);                                                                               \
        DECLARE_LEVEL(is_picture);                                                                 \
        rebuild(level, tiles_down, tiles_across, noisy, averages, thresholds, sigma, slope, white, \
                clean, clean_pitch, shared);                                                       \
    }
DEFINE_REBUILD(rebuild_picture, true)
DEFINE_REBUILD(rebuild_images, false)
