/* What the kernels that slide the filters themselves share. CHANNELS_LAST says that the layout is
 * NHWC. */
#pragma once

#include "../gemm/epilogue.cl"
#include "borders.cl"

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

/* A group of channels has `fan_in` of X and `fan_out` of Y. */
typedef struct {
    INDEX batch, in_channels, out_channels, fan_in, fan_out;
    INDEX height, width, out_height, out_width, pad_top, pad_left, x_pitch, y_pitch;
} layer_shape;

#if BIAS
#define BIAS_PARAMETER INPUT(bias),
#define BIND_BIAS() BIND(bias)
#define BIAS_OF(channel) widen(bias[channel])
#else
#define BIAS_PARAMETER
#define BIND_BIAS()
#define BIAS_OF(channel) (T)0
#endif

/* Kernels move `residual` along with `y`. Without one, it is never read. */
#if RESIDUAL
#define RESIDUAL_PARAMETER INPUT(residual),
#define BIND_RESIDUAL() BIND(residual)
#else
#define RESIDUAL_PARAMETER
#define BIND_RESIDUAL() GLOBAL const E *residual = y
#endif

#define LAYER_PARAMETERS                                                                           \
    INPUT(x), INPUT(w), OUTPUT(y), BIAS_PARAMETER RESIDUAL_PARAMETER INDEX batch,                  \
        INDEX in_channels, INDEX out_channels, INDEX fan_in, INDEX fan_out, INDEX height,          \
        INDEX width, INDEX out_height, INDEX out_width, INDEX pad_top, INDEX pad_left,             \
        INDEX x_pitch, INDEX y_pitch

/* Binds the operands, and gathers the sizes in `*layer`. */
#define BIND_LAYER(layer)                                                                          \
    BIND(x);                                                                                       \
    BIND(w);                                                                                       \
    BIND(y);                                                                                       \
    BIND_BIAS();                                                                                   \
    BIND_RESIDUAL();                                                                               \
    const layer_shape layer[1] = {{batch, in_channels, out_channels, fan_in, fan_out, height,      \
                                   width, out_height, out_width, pad_top, pad_left, x_pitch,       \
                                   y_pitch}}

/* Where one channel of one image starts. Its rows are a pitch apart, and its columns a step. */
INLINE long plane_start(INDEX image, INDEX channel, INDEX channels, INDEX rows, INDEX pitch) {
    return CHANNELS_LAST ? (long)image * rows * pitch + channel
                         : (long)(image * channels + channel) * rows * pitch;
}
#define X_PLANE(layer, image, channel)                                                             \
    plane_start(image, channel, (layer)->in_channels, (layer)->height, (layer)->x_pitch)
#define Y_PLANE(layer, image, channel)                                                             \
    plane_start(image, channel, (layer)->out_channels, (layer)->out_height, (layer)->y_pitch)
#define X_STEP(layer) (CHANNELS_LAST ? (layer)->in_channels : 1)
#define Y_STEP(layer) (CHANNELS_LAST ? (layer)->out_channels : 1)

/* Where one output channel's filter has its weight for a tap on one of `depth` input channels. */
INLINE INDEX weight_index(INDEX channel, INDEX depth, INDEX tap, INDEX taps, bool flip) {
    tap = flip ? taps - 1 - tap : tap;
    return CHANNELS_LAST ? tap * depth + channel : channel * taps + tap;
}

/* Loads `width` (1 or VEC) elements if they are `present`, and else gives zeros. */
INLINE void load_or_zero(T *to, GLOBAL const E *from, int width, bool present) {
    UNROLL
    for (int i = 0; i < VEC; i++)
        if (i < width)
            to[i] = 0;
    if (present)
        load_elements(to, from, width);
}
