/* The levels of a Haar transform at many shifts, and what their kernels share.
 *
 * Along an axis, block i holds samples i - 1 and i. The odd blocks are the plain transform, phase
 * 0. A shifted axis also has the even ones, phase 1:
 *
 *     samples     (b)  a   b   c   d  (c) (b)
 *     blocks         0   1   2   3   4   5
 *     phase 0           ab      cd      cb       each phase is an image of size / 2 + 1,
 *     phase 1       ba      bc      dc           which the next level splits again
 *
 * So every level is the same small stencil on dense images. Going down, halve.cl stores only the
 * averages. Going up, rebuild.cl works the details out again, shrinks them, joins them with the
 * clean averages, and takes the mean of the blocks that hold each sample. No detail is ever stored.
 *
 * Images lie as [image][colour][row][column], but level 1 reads and writes the picture itself. */
#pragma once

#include "group.cl"
#include "pixels.cl"

#define LOCAL 0
#define BAYES 1
#define VISU 2

/* Band 0 holds averages, 1 left - right, 2 top - bottom, and 3 the diagonal. All are over 4. */
#define DETAILS 3
#define LEVEL_BANDS (COLOURS * DETAILS)
#define FOR_DETAILS(d) UNROLL for (int d = 0; d < DETAILS; d++)

typedef struct {
    int size, half_size, phases;
} Axis;

typedef struct {
    Axis rows, columns;
    long pitch; /* of the picture, at level 1 */
    bool is_picture;
} Level;

#define LEVEL_PARAMETERS                                                                           \
    int height, int half_height, int row_phases, int width, int half_width, int column_phases,     \
        long pitch, uint tiles_down, uint tiles_across
#define DECLARE_LEVEL(is_picture)                                                                  \
    Level level = {                                                                                \
        {height, half_height, row_phases}, {width, half_width, column_phases}, pitch, is_picture}

/* Deals the places of a rectangle to the group's items. A lone item gets plain loops, which a CPU's
 * compiler turns into vectors. */
#if ITEMS == 1
#define FOR_PLACES(row, column, rows, columns)                                                     \
    NO_UNROLL for (int row = 0; row < (rows); row++)                                           \
        for (int column = 0; column < (columns); column++)
#else
#define FOR_PLACES(row, column, rows, columns)                                                     \
    UNROLL for (int first_ = 0; first_ < (rows) * (columns); first_ += ITEMS)                      \
        for (int row = (uint)(first_ + ITEM) / (columns),                                         \
                 column = (uint)(first_ + ITEM) % (columns),                                       \
                 once_ = first_ + ITEMS <= (rows) * (columns) || row < (rows);                     \
             once_; once_ = 0)
#endif

INLINE int nearest(int place, int size) {
    return MAX(0, MIN(place, size - 1));
}

/* Where an image of the level's input or output begins. */
INLINE long image_start(Level level, uint image) {
    return (long)image * COLOURS * level.rows.size * level.columns.size;
}

/* The plain transform repeats an edge, as PyWavelets does. A shifted axis mirrors it, or else the
 * averages there would keep more noise than the thresholds allow for. */
INLINE int source(Axis axis, int place) {
    int edge = nearest(place, axis.size);
    return nearest(edge + (edge - place) * (axis.phases - 1), axis.size);
}

/* The colours at a place in or around an image. */
INLINE void read_sample(T *colours, GLOBAL const T *image, Level level, int row, int column) {
    row = source(level.rows, row);
    column = source(level.columns, column);
    if (level.is_picture) {
        read_pixel(colours, image + row * level.pitch + column * CHANNELS);
        return;
    }
    FOR_COLOURS(c)
        colours[c] = image[(c * level.rows.size + row) * level.columns.size + column];
}

INLINE int half_area(Level level) {
    return level.rows.half_size * level.columns.half_size;
}

/* Where the first colour of a block's average lies; the others follow `half_area` apart. */
INLINE long average_place(Level level, uint image, int row, int column) {
    int phase = (~row & (level.rows.phases - 1)) * level.columns.phases +
                (~column & (level.columns.phases - 1));
    uint half_image = image * level.rows.phases * level.columns.phases + phase;
    return (long)half_image * (COLOURS * half_area(level)) +
           (MIN(row >> 1, level.rows.half_size - 1) * level.columns.half_size +
            MIN(column >> 1, level.columns.half_size - 1));
}

/* Four times the details of a block. */
INLINE void find_details(T *details, T top_left, T top_right, T bottom_left, T bottom_right) {
    details[0] = (top_left - top_right) + (bottom_left - bottom_right);
    details[1] = (top_left + top_right) - (bottom_left + bottom_right);
    details[2] = (top_left - top_right) - (bottom_left - bottom_right);
}

/* Finite even for 0, so that a detail of 0 stays 0 in any unit. */
INLINE T reciprocal(T x) {
#ifdef IS_F64
    return fmin(1 / x, 0x1p1023);
#else
    return fmin(1 / x, 0x1p127f);
#endif
}
