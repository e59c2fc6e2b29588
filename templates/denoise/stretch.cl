/* The contrast step. All colours are stretched alike, which keeps their balance. */
#pragma once

#include "select.cl"

/* The searches: for the two values past which it clips, and for the extremes. */
enum { DARK, LIGHT, DARKEST, LIGHTEST };

/* Where a picture has sample `index` of those that are not alpha. */
INLINE long place_of(uint index, uint width, long pitch) {
    uint pixel = index / COLOURS;
    return pixel / width * pitch + pixel % width * CHANNELS + index % COLOURS;
}

/* PARTS groups copy the samples to `values`, and the first ones begin a search each. */
KERNEL(ITEMS, 1) stretch_begin(INPUT(clean), uint count, uint width, long pitch, T percent,
                               OUTPUT(values), OUTPUT(searches)) {
    BIND(clean);
    BIND(values);
    BIND(searches);
    FOR_SHARE(i, count)
        values[i] = clean[place_of(i, width, pitch)];
    ulong millionths = (ulong)(fmin(fmax(percent, (T)0), (T)49) * 10000 + (T)0.5f);
    uint from_end = GROUP == DARK || GROUP == LIGHT ? millionths * (count - 1) / 1000000 : 0;
    bool from_below = GROUP == DARK || GROUP == DARKEST;
    if (GROUP <= LIGHTEST)
        begin_search(searches, GROUP, from_below ? from_end : count - 1 - from_end);
}

/* PARTS groups. A picture that is flat between the two values stays as it is. One that is not
 * finite becomes all NaN, which clipping would otherwise hide. */
KERNEL(ITEMS, 1) stretch(OUTPUT(clean), uint count, uint width, long pitch, T white, INPUT(values),
                         INPUT(searches)) {
    BIND(clean);
    BIND(values);
    BIND(searches);
    T dark = found(searches, DARK), light = found(searches, LIGHT);
    T darkest = found(searches, DARKEST), lightest = found(searches, LIGHTEST);
    T zero_or_nan = 0 * darkest + 0 * lightest;
    T bottom = (white > 0 ? 0 : darkest) + zero_or_nan;
    T top = (white > 0 ? white : lightest) + zero_or_nan;
    if (light <= dark)
        return;
    T gain = (top - bottom) / (light - dark);
    FOR_SHARE(i, count)
        clean[place_of(i, width, pitch)] =
            values[i] >= light ? top : fmin(bottom + fmax(values[i] - dark, (T)0) * gain, top);
}
