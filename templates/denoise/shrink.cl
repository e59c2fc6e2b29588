/* Thresholds the details. PARTS groups share each band of each level of each channel. */
#pragma once

#include "../haar/bands.cl"
#include "select.cl"

#define BAND_PARAMETERS                                                                            \
    OUTPUT(coefficients), int height, int width, long coefficient_height, long coefficient_width,  \
        int levels, OUTPUT(energies), INPUT(sigmas)

#define THIS_BAND()                                                                                \
    band_of_group(coefficients, height, width, coefficient_height, coefficient_width, levels)

typedef struct {
    uint channel;
    uint columns, count;
    GLOBAL T *first;
    long pitch;
} Band;

INLINE Band band_of_group(GLOBAL T *coefficients, int height, int width, long coefficient_height,
                          long coefficient_width, int levels) {
    Shape shape = {height, width, coefficient_height, coefficient_width, coefficient_width, 1};
    uint index = GROUP / PARTS;
    int level = 1 + index / (BANDS - 1) % levels;
    Band band;
    band.channel = index / (BANDS - 1) / levels;
    band.columns = SIDE_AT(width, level);
    band.count = SIDE_AT(height, level) * band.columns;
    band.first = coefficients + band.channel * coefficient_height * coefficient_width +
                 place(bands_at(shape, level), 1 + index % (BANDS - 1), 0, 0);
    band.pitch = shape.pitch;
    return band;
}

INLINE GLOBAL T *detail_at(Band band, uint i) {
    return band.first + i / band.columns * band.pitch + i % band.columns;
}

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

/* Each group leaves its part of the band's mean square in `energies`. The unit is the noise, so
 * that no scale of the picture makes the squares overflow or vanish. */
KERNEL(ITEMS, 1) band_energy(BAND_PARAMETERS) {
    SHARED_ARRAY(T, shared, ITEMS);
    BIND(coefficients);
    BIND(energies);
    BIND(sigmas);
    Band band = THIS_BAND();
    T sigma = sigmas[band.channel];
    T scale = sigma > 0 ? 1 / sigma : 0;
    Sum own = {0, 0};
    FOR_SHARE(i, band.count) {
        T detail = *detail_at(band, i) * scale;
        add_to(&own, TIMES(detail, detail));
    }
    shared[ITEM] = own.total;
    BARRIER();
    if (ITEM > 0)
        return;
    Sum all = {0, 0};
    for (int i = 0; i < ITEMS; i++)
        add_to(&all, shared[i]);
    energies[GROUP] = all.total / band.count;
}

/* BayesShrink's threshold over the noise. The floor under the signal's variance is relative, where
 * scikit-image's is absolute and spares the noise of a dim picture. */
INLINE T bayes_factor(GLOBAL const T *energies) {
    Sum mean_square = {0, 0};
    for (int part = 0; part < PARTS; part++)
        add_to(&mean_square, energies[part]);
    return 1 / sqrt(fmax(mean_square.total - 1, (T)0x1p-52f));
}

KERNEL(ITEMS, 1) band_shrink(BAND_PARAMETERS, int visu, T visu_factor, int hard) {
    BIND(coefficients);
    BIND(energies);
    BIND(sigmas);
    Band band = THIS_BAND();
    T sigma = sigmas[band.channel];
    energies += GROUP / PARTS * PARTS;
    T threshold = sigma * (visu ? visu_factor : bayes_factor(energies));
    FOR_SHARE(i, band.count) {
        GLOBAL T *detail = detail_at(band, i);
        *detail = fabs(*detail) < threshold ? 0
                  : hard                    ? *detail
                                            : *detail - copysign(threshold, *detail);
    }
}
