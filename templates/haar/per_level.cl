/* One level in each launch, and one work-item for each block, in groups of GROUP_HEIGHT rows by
 * GROUP_WIDTH columns. */

#include "pass.cl"

#define ITEMS (GROUP_HEIGHT * GROUP_WIDTH)

KERNEL(ITEMS, 1) haar_per_level(PASS_PARAMETERS) {
    BEGIN_PASS();
    Tile tile = tile_at(shape, GROUP, tiles_down, tiles_across, 2 * GROUP_HEIGHT, 2 * GROUP_WIDTH);
    Bands bands = bands_at(shape, 1);
    details += tile.signal * details_stride;
#if !INVERSE
    fill_holes(details, shape, tile, 1, ITEMS);
#endif
    if (!holds(tile, ITEM / GROUP_WIDTH * 2, ITEM % GROUP_WIDTH * 2))
        return;
    long row = tile.row / 2 + ITEM / GROUP_WIDTH;
    long column = tile.column / 2 + ITEM % GROUP_WIDTH;

    T block[BANDS];
#if INVERSE
    block[0] = averages[OFFSET(averages, tile, row, column)];
    UNROLL
    for (int band = 1; band < BANDS; band++)
        block[band] = details[place(bands, band, row, column)];
    butterfly(block, scale, 1);
    UNROLL
    for (int corner = 0; corner < BANDS; corner++) {
        long y = 2 * row + corner / 2, x = 2 * column + corner % 2;
        if (y < height && x < width)
            signal[OFFSET(signal, tile, y, x)] = block[corner];
    }
#else
    UNROLL
    for (int corner = 0; corner < BANDS; corner++) {
        long y = 2 * row + corner / 2, x = 2 * column + corner % 2;
        block[corner] = signal[OFFSET(signal, tile, MIN(y, height - 1), MIN(x, width - 1))];
    }
    butterfly(block, scale, 1);
    averages[OFFSET(averages, tile, row, column)] = block[0];
    UNROLL
    for (int band = 1; band < BANDS; band++)
        details[place(bands, band, row, column)] = block[band];
#endif
}
