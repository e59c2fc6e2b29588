/* The threshold of each band, as [level][colour][detail]. For LOCAL it is stored as the unit that
 * rebuild.cl measures in: 1 / 12 of its reciprocal, for four times the details and nine squares. */
#pragma once

#include "halve.cl"

/* Over the level's noise. These were fitted to photographs: fine details and colour differences are
 * more often noise. */
INLINE T local_factor(int level, int colour, int detail) {
    bool is_difference = OPPONENT && colour > 0;
    if (level == 1)
        return is_difference ? CONSTANT(3.05) : CONSTANT(2.85);
    T straight = level == 2 ? (is_difference ? CONSTANT(2.6) : CONSTANT(2.35))
                            : (is_difference ? CONSTANT(2.25) : CONSTANT(2.1));
    return detail == 2 ? straight * (T)0.875f : straight;
}

/* How many averages a level makes along an axis, as gt_denoise_level_at counts them. */
INLINE T averages_along(int size, int shifts, int levels) {
    int phases = 1;
    for (int level = 0; size > 1 && level < levels; level++) {
        bool is_shifted = shifts >> level > 1;
        size = is_shifted ? size / 2 + 1 : size - size / 2;
        phases <<= is_shifted;
    }
    return (T)size * phases;
}

/* A group for each band. `visu_factor` has 56 bits after the point. BayesShrink's floor under the
 * signal's variance is relative, where scikit-image's is absolute and spares a dim picture. */
KERNEL(ITEMS, 1) find_thresholds(int height, int width, int shifts, long visu_factor,
                                 INPUT(sigma), INPUT(squares), uint parts, OUTPUT(thresholds)) {
    BIND(sigma);
    BIND(squares);
    BIND(thresholds);
    if (ITEM > 0)
        return;
    int level = 1 + GROUP / LEVEL_BANDS, colour = GROUP / DETAILS % COLOURS;
    T variance = 1; /* of the level's noise, over the picture's */
    for (int i = 0; i < level; i++)
        variance *= height == 1 || width == 1 ? (T)0.5f : (T)0.25f;
#if METHOD == LOCAL
    T factor = local_factor(level, colour, GROUP % DETAILS);
#elif METHOD == VISU
    T factor = (T)visu_factor * (T)0x1p-56f;
#else
    T count = averages_along(height, shifts, level) * averages_along(width, shifts, level);
    T mean_square = total_of(squares + GROUP * parts, parts) / count / variance;
    T factor = 1 / sqrt(fmax(mean_square - 1, (T)0x1p-52f));
#endif
    T threshold = (sigma[colour] > 0 ? sigma[colour] : 0) * (sqrt(variance) * factor);
    thresholds[GROUP] = METHOD == LOCAL ? reciprocal(12 * threshold) : threshold;
}
