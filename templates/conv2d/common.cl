/* What every conv2d kernel shares. CHANNELS_LAST says that the layout is NHWC. */

/* A kernel with the filter compiled in is only given sizes that fit in 32 bits. */
#ifdef FILTER_ROWS
typedef int INDEX;
#define TAPS (FILTER_ROWS * FILTER_COLUMNS)
/* How far the inputs reach for so many neighbouring outputs and taps. */
#define ROW_SPAN(outputs, taps) (((outputs) - 1) * ROW_STRIDE + ((taps) - 1) * ROW_DILATION + 1)
#define COLUMN_SPAN(outputs)                                                                       \
    (((outputs) - 1) * COLUMN_STRIDE + (FILTER_COLUMNS - 1) * COLUMN_DILATION + 1)
#else
typedef long INDEX;
#endif

#define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

/* A group of channels has `fan_in` of X and `fan_out` of Y. */
typedef struct {
    INDEX batch, in_channels, out_channels, fan_in, fan_out;
    INDEX height, width, out_height, out_width, pad_top, pad_left, x_pitch, y_pitch;
} layer_shape;

#define LAYER_PARAMETERS                                                                           \
    INPUT(x), INPUT(w), OUTPUT(y), INDEX batch, INDEX in_channels, INDEX out_channels,             \
        INDEX fan_in, INDEX fan_out, INDEX height, INDEX width, INDEX out_height, INDEX out_width, \
        INDEX pad_top, INDEX pad_left, INDEX x_pitch, INDEX y_pitch

/* Binds the operands, and gathers the sizes in `*layer`. */
#define BIND_LAYER(layer)                                                                          \
    BIND(x);                                                                                       \
    BIND(w);                                                                                       \
    BIND(y);                                                                                       \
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

/*   zero  0 0 | a b c | 0 0       reflect    c b | a b c | b a
 *   edge  a a | a b c | c c       symmetric  b a | a b c | c b */
#define ZERO 0
#define EDGE 1
#define REFLECT 2
#define SYMMETRIC 3

INLINE bool is_inside(INDEX place, INDEX size) {
    return sizeof(INDEX) == sizeof(uint) ? (uint)place < (uint)size : (ulong)place < (ulong)size;
}

/* The place in a line of `size` whose value `place` holds; for a zero, one outside the line. This
 * is right within one mirror image of the line. Further out it only gives a place safe to read. */
INLINE INDEX near_source(int border, INDEX place, INDEX size) {
    if (border == ZERO)
        return place;
    if (border != EDGE) {
        INDEX mirrored_left = -place - (border == SYMMETRIC);
        INDEX mirrored_right = 2 * size - 2 + (border == SYMMETRIC) - place;
        place = MAX(mirrored_left, MIN(place, mirrored_right));
    }
    return MAX(0, MIN(place, size - 1));
}

/* The same at any distance. */
INLINE INDEX source(int border, INDEX place, INDEX size) {
    if (is_inside(place, size))
        return place;
    if (border == REFLECT || border == SYMMETRIC) {
        INDEX period = MAX(1, border == REFLECT ? 2 * size - 2 : 2 * size);
        place = (place % period + period) % period;
    }
    return near_source(border, place, size);
}

/* Loads `width` (1 or VEC) elements if they are `present`, and else gives zeros. */
INLINE void load_or_zero(T *to, GLOBAL const T *from, int width, bool present) {
    UNROLL
    for (int i = 0; i < VEC; i++)
        if (i < width)
            to[i] = 0;
    if (present)
        load_global(to, from, width);
}
