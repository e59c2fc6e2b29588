/* c = a b, for square matrices whose side n is a multiple of every tile.
 *
 * A group of ITEMS_X x ITEMS_Y items computes a tile of c, each item ROWS x COLUMNS of it, from slices
 * of a and b that are DEPTH deep. An item's columns are ITEMS_X apart if STRIDED, and else adjacent.
 * PAD lengthens the rows of a's slice, against bank conflicts. */
#define TILE_M (ITEMS_Y * ROWS)
#define TILE_N (ITEMS_X * COLUMNS)
#define COLUMN(j) (STRIDED ? ITEM_X + (j) * ITEMS_X : ITEM_X * COLUMNS + (j))

KERNEL void product(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
    SHARED float a_slice[DEPTH][TILE_M + PAD], b_slice[DEPTH][TILE_N];
    float sums[ROWS][COLUMNS] = {{0}};
    int item = ITEM_Y * ITEMS_X + ITEM_X;
    int top = GROUP_Y * TILE_M, left = GROUP_X * TILE_N;
    for (int first = 0; first < n; first += DEPTH) {
        for (int at = item; at < TILE_M * DEPTH; at += ITEMS_X * ITEMS_Y)
            a_slice[at % DEPTH][at / DEPTH] = a[(top + at / DEPTH) * n + first + at % DEPTH];
        for (int at = item; at < DEPTH * TILE_N; at += ITEMS_X * ITEMS_Y)
            b_slice[at / TILE_N][at % TILE_N] = b[(first + at / TILE_N) * n + left + at % TILE_N];
        BARRIER();
        for (int k = 0; k < DEPTH; k++)
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++)
                    sums[i][j] += a_slice[k][ITEM_Y * ROWS + i] * b_slice[k][COLUMN(j)];
        BARRIER();
    }
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            c[(top + ITEM_Y * ROWS + i) * n + left + COLUMN(j)] = sums[i][j];
}
