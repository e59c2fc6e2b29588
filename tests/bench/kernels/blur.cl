/* y = the n x n picture x, with a border of TAPS - 1 to its right and below, under a square filter.
 *
 * A group of ITEMS_X x ITEMS_Y items computes a tile, each item ROWS adjacent rows of COLUMNS columns
 * that are ITEMS_X apart. If STAGED, the tile's input is first copied to shared memory, in rows that
 * are PAD longer. */
#define TAPS 9
#define TILE_H (ITEMS_Y * ROWS)
#define TILE_W (ITEMS_X * COLUMNS)
#define PIXEL(row, column) x[min(top + (row), pitch - 1) * pitch + min(left + (column), pitch - 1)]

KERNEL void blur(GLOBAL float *y, GLOBAL const float *x, GLOBAL const float *filter, int n) {
    int top = GROUP_Y * TILE_H, left = GROUP_X * TILE_W, pitch = n + TAPS - 1;
#if STAGED
    SHARED float tile[TILE_H + TAPS - 1][TILE_W + TAPS - 1 + PAD];
    for (int row = ITEM_Y; row < TILE_H + TAPS - 1; row += ITEMS_Y)
        for (int column = ITEM_X; column < TILE_W + TAPS - 1; column += ITEMS_X)
            tile[row][column] = PIXEL(row, column);
    BARRIER();
#define INPUT(row, column) tile[row][column]
#else
#define INPUT PIXEL
#endif
    float sums[ROWS][COLUMNS] = {{0}};
    for (int down = 0; down < TAPS; down++)
        for (int across = 0; across < TAPS; across++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] += filter[down * TAPS + across] *
                                  INPUT(ITEM_Y * ROWS + i + down, ITEM_X + j * ITEMS_X + across);
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            int row = top + ITEM_Y * ROWS + i, column = left + ITEM_X + j * ITEMS_X;
            if (row < n && column < n)
                y[row * n + column] = sums[i][j];
        }
}
