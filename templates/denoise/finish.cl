/* What follows the inverse transform. */
#pragma once

#include "select.cl"

/* PARTS groups for each channel. One without noise gets its own samples back, free of rounding. */
KERNEL(ITEMS, 1) finish_channels(INPUT(noisy), INPUT(sigmas), uint samples, int white,
                                 OUTPUT(clean)) {
    BIND(noisy);
    BIND(sigmas);
    BIND(clean);
    noisy += (long)(GROUP / PARTS) * samples;
    clean += (long)(GROUP / PARTS) * samples;
    bool noiseless = sigmas[GROUP / PARTS] == 0;
    FOR_SHARE(i, samples) {
        T value = noiseless ? noisy[i] : clean[i];
        clean[i] = white ? fmin(fmax(value, (T)0), (T)white) : value;
    }
}

/* The searches of the contrast step: for the two values past which it clips, and the extremes. */
enum { DARK, LIGHT, DARKEST, LIGHTEST };

/* A group for each search. */
KERNEL(ITEMS, 1) stretch_begin(uint count, uint clipped, OUTPUT(searches)) {
    BIND(searches);
    uint from_end = GROUP == DARK || GROUP == LIGHT ? clipped : 0;
    bool from_below = GROUP == DARK || GROUP == DARKEST;
    begin_search(searches, GROUP, from_below ? from_end : count - 1 - from_end);
}

/* PARTS groups. A picture that is flat between the two values stays as it is. */
KERNEL(ITEMS, 1) stretch(INPUT(searches), uint count, T white, OUTPUT(clean)) {
    BIND(searches);
    BIND(clean);
    T dark = found(searches, DARK), light = found(searches, LIGHT);
    T bottom = white > 0 ? 0 : found(searches, DARKEST);
    T top = white > 0 ? white : found(searches, LIGHTEST);
    if (light <= dark)
        return;
    T gain = (top - bottom) / (light - dark);
    FOR_SHARE(i, count)
        clean[i] = clean[i] >= light ? top : fmin(bottom + fmax(clean[i] - dark, (T)0) * gain, top);
}
