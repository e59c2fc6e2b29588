/* A picture has CHANNELS samples in each pixel, of which the first COLOURS are denoised. With
 * OPPONENT they are first turned to a luminance and two differences. That basis is orthonormal, so
 * white noise keeps its deviation. */
#pragma once

#include "../core/types.cl"

#ifdef IS_F64
#define CONSTANT(number) number
#else
#define CONSTANT(number) number##f
#endif
#define ROOT_HALF CONSTANT(0.70710678118654752440)
#define ROOT_THIRD CONSTANT(0.57735026918962576451)
#define ROOT_SIXTH CONSTANT(0.40824829046386301637)

#define FOR_COLOURS(c) UNROLL for (int c = 0; c < COLOURS; c++)

/* An opponent colour is this sum, which is exact for whole numbers, times this scale. */
INLINE T opponent_sum(int colour, T red, T green, T blue) {
    if (colour == 0)
        return red + green + blue;
    return colour == 1 ? red - blue : red - green + (blue - green);
}

INLINE T opponent_scale(int colour) {
    return colour == 0 ? ROOT_THIRD : colour == 1 ? ROOT_HALF : ROOT_SIXTH;
}

INLINE void read_pixel(T *colours, GLOBAL const T *pixel) {
    FOR_COLOURS(c)
#if OPPONENT
        colours[c] = opponent_sum(c, pixel[0], pixel[1], pixel[2]) * opponent_scale(c);
#else
        colours[c] = pixel[c];
#endif
}

INLINE T channel_of(const T *colours, int channel) {
#if OPPONENT
    T grey = colours[0] * ROOT_THIRD, purple = colours[2] * ROOT_SIXTH;
    T red = colours[1] * ROOT_HALF;
    return channel == 1 ? grey - 2 * purple : grey + purple + (channel == 0 ? red : -red);
#else
    return colours[channel];
#endif
}
