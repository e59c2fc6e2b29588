/* How far a filter reaches, and what it finds beyond the edge of an image. */
#pragma once

#include "../core/types.cl"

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
