/* What every Haar kernel shares. A launch is one pass: it turns a signal of height x width into the
 * details of `levels` levels and the averages that remain, or with INVERSE, back. The signal may be
 * an earlier pass's averages, so levels count from the start of the pass.
 *
 * Blocks do not overlap, so a tile whose sides divide by 2^levels needs nothing from outside. */
#pragma once

#include "butterfly.cl"

#if INVERSE
#define SIGNAL OUTPUT
#define TRANSFORMED INPUT
#else
#define SIGNAL INPUT
#define TRANSFORMED OUTPUT
#endif

#define PLANE(kind, name) kind(name), INDEX name##_pitch, INDEX name##_stride, INDEX name##_step
#define PASS_PARAMETERS                                                                            \
    INDEX height, INDEX width, INDEX coefficient_height, INDEX coefficient_width, uint tiles_down, \
        uint tiles_across, int levels, int ortho, int levels_before, int all_levels,               \
        PLANE(SIGNAL, signal), PLANE(TRANSFORMED, details), PLANE(TRANSFORMED, averages)

/* Binds the operands, and declares `shape` and `scale`. */
#define BEGIN_PASS()                                                                               \
    BIND(signal);                                                                                  \
    BIND(details);                                                                                 \
    BIND(averages);                                                                                \
    const Shape shape = {height,            width,         coefficient_height,                     \
                         coefficient_width, details_pitch, details_step};                          \
    const Scale scale = scale_of(ortho, levels_before, all_levels)

/* The offset of an element of `signal` or `averages`, in the tile's own signal of the batch. */
#define OFFSET(name, tile, row, column)                                                            \
    ((tile).signal * name##_stride + (DIMS == 2 ? (row) * name##_pitch : 0) +                      \
     (column) * (INTERLEAVED ? name##_step : 1))

typedef struct {
    INDEX signal;      /* of the batch */
    INDEX row, column; /* of its first sample */
    int rows, columns; /* that lie within the signal */
} Tile;

INLINE Tile tile_at(Shape shape, uint index, uint down, uint across, int rows, int columns) {
    uint strip = index / across;
    Tile tile;
    tile.signal = DIMS == 2 ? strip / down : strip;
    tile.row = DIMS == 2 ? (INDEX)(strip % down) * rows : 0;
    tile.column = (INDEX)(index % across) * columns;
    tile.rows = DIMS == 2 ? MIN(rows, shape.height - tile.row) : 1;
    tile.columns = MIN(columns, shape.width - tile.column);
    return tile;
}

/* The tile's part of each band of a level. */
INLINE Tile shrunk(Tile tile, int level) {
    tile.row >>= level;
    tile.column >>= level;
    tile.rows = SIDE_AT(tile.rows, level);
    tile.columns = SIDE_AT(tile.columns, level);
    return tile;
}

INLINE bool holds(Tile tile, int row, int column) {
    return (DIMS == 1 || row < tile.rows) && column < tile.columns;
}

/* After an odd side, a packed band is smaller than the deeper levels beside it. The tiles at the
 * bottom and on the right fill the holes with zeros. Teams of up to 32 of the `items` take a level
 * each, since finding the holes takes longer than filling them.
 *
 *     +--------+-----+
 *     | deeper |  1  |
 *     | levels +-----+
 *     |        |/////|
 *     +-----+--+-----+
 *     |  2  |//|  3  |
 *     +-----+--+-----+                                                                         */
INLINE void fill_holes(GLOBAL T *details, Shape shape, Tile tile, int levels, int items) {
    bool below = tile.row + tile.rows == shape.height && shape.coefficient_height > shape.height;
    bool beside =
        tile.column + tile.columns == shape.width && shape.coefficient_width > shape.width;
    if (DIMS == 1 || INTERLEAVED || !(below || beside))
        return;
    const int team = MIN(items, 32);
    NO_UNROLL
    for (int level = 1 + ITEM / team; level <= levels; level += items / team) {
        Bands bands = bands_at(shape, level);
        Tile part = shrunk(tile, level);
        INDEX bottom = shape.coefficient_height - details_length(shape.height, level);
        for (INDEX row = part.row + part.rows; below && row < bottom; row++)
            NO_UNROLL for (int i = ITEM % team; i < part.columns; i += team)
                details[place(bands, 1, row, part.column + i)] = 0;
        for (INDEX column = part.column + part.columns; beside && column < bands.across; column++)
            NO_UNROLL for (int i = ITEM % team; i < part.rows; i += team)
                details[place(bands, 2, part.row + i, column)] = 0;
    }
}
