/* For thin and for small matrices, where memory is the limit and a block would be mostly padding.
 * Register tiles of TILE_M x TILE_N are fed straight from the operands, so the large one streams
 * past once while the caches serve the other.
 *
 * Tiles are numbered along the rows of C and on into the next slice or matrix, so that small
 * matrices fill a group together. SHARERS items divide one tile's k, DEPTH at a time, and add
 * their accumulators in a fixed order at the end. Neighbouring items read neighbouring memory:
 *
 *     the large operand runs along its side       it runs along k: RUN items lie side by side
 *
 *            tile 0  tile 1                               k ->
 *     k |   item 0  item 1    sharer 0           tile 0   item 0  item 1  item 4  item 5
 *       v   item 2  item 3    sharer 1           tile 1   item 2  item 3  item 6  item 7
 *
 * A tile that hangs over an edge reads the last line again. *_WIDTH is the elements in one access:
 * VEC or 1. */

#include "../gemm/product.cl"

#define TILES (ITEMS / SHARERS)
#define ACC_COUNT (TILE_M * TILE_N)

/* An operand's constants, as arguments that inlining folds away. */
#define OPERAND int side, bool k_major, int width
#define OPERAND_A TILE_M, A_K_MAJOR, A_WIDTH
#define OPERAND_B TILE_N, B_K_MAJOR, B_WIDTH

/* How far each line of a tile is from its first. The operand has `room` lines from there on. */
INLINE void find_lines(OPERAND, int *lines, long ld, long room) {
    int last = (int)MIN(room, side) - (k_major ? 1 : width);
    UNROLL
    for (int i = 0; i < side; i++)
        lines[i] = MIN(i, last) * (k_major ? (int)ld : 1);
}

/* Loads DEPTH of a tile's lines, as [DEPTH][side]. */
INLINE void load_lines(OPERAND, T *to, GLOBAL const E *from, const int *lines, long ld) {
    UNROLL
    for (int i = 0; i < DEPTH * side; i++) {
        int depth = i / side;
        int line = i % side;
        if ((k_major ? depth : line) % width != 0)
            continue;
        T run[VEC];
        load_elements(run, from + operand_offset(k_major, ld, 0, depth) + lines[line], width);
        UNROLL
        for (int e = 0; e < width; e++)
            to[i + e * (k_major ? side : 1)] = run[e];
    }
}

/* Adds `count` runs of DEPTH terms, which are SHARERS runs apart. */
INLINE void sum_tile(T *acc, GLOBAL const E *a, long lda, long rows, GLOBAL const E *b, long ldb,
                     long columns, int count) {
    int a_lines[TILE_M];
    int b_lines[TILE_N];
    find_lines(OPERAND_A, a_lines, lda, rows);
    find_lines(OPERAND_B, b_lines, ldb, columns);
    UNROLL_BY(AHEAD)
    for (int done = 0; done < count; done++) {
        T left[DEPTH * TILE_M];
        T right[DEPTH * TILE_N];
        load_lines(OPERAND_A, left, a, a_lines, lda);
        load_lines(OPERAND_B, right, b, b_lines, ldb);
        UNROLL
        for (int i = 0; i < DEPTH * ACC_COUNT; i++)
            ADD_TERM(acc[i % ACC_COUNT], left[i / TILE_N],
                     right[i / ACC_COUNT * TILE_N + i % TILE_N]);
        a += operand_offset(A_K_MAJOR, lda, 0, SHARERS * DEPTH);
        b += operand_offset(B_K_MAJOR, ldb, 0, SHARERS * DEPTH);
    }
}

INLINE void store_tile(target at, long rows, long columns, const T *acc) {
    UNROLL
    for (int i = 0; i < ACC_COUNT; i += C_WIDTH)
        if (i / TILE_N < rows && i % TILE_N < columns)
            store_result(moved(at, i / TILE_N, i % TILE_N), acc + i, C_WIDTH);
}

/* `parts` is [ACC_COUNT][SHARERS][TILES], padded, from this item's tile on. Each sharer stores
 * every SHARERS-th element. */
#define PARTS_PITCH (ITEMS + 32 / RUN)

INLINE void store_shared_tile(target at, long rows, long columns, const T *acc, SHARED T *parts,
                              int sharer) {
    UNROLL
    for (int i = 0; i < ACC_COUNT; i++)
        parts[i * PARTS_PITCH + sharer * TILES] = acc[i];
    BARRIER();
    for (int i = sharer; i < ACC_COUNT; i += SHARERS) {
        T sum = 0;
        UNROLL_BY(16)
        for (int other = 0; other < SHARERS; other++)
            sum = sum + parts[i * PARTS_PITCH + other * TILES];
        if (i / TILE_N < rows && i % TILE_N < columns)
            store_result(moved(at, i / TILE_N, i % TILE_N), &sum, 1);
    }
}

/* A matrix has `down` x `across` tiles, and `slices` that take `slice_k` of k each. */
KERNEL(ITEMS, 1)
matmul_direct(OPERAND_PARAMETERS, OUTPUT_PARAMETERS, uint down, uint across, uint tile_count,
              uint slices, int slice_k) {
    int own_tile = ITEM / RUN % TILES;
    int sharer = ITEM / (RUN * TILES) * RUN + ITEM % RUN;
    uint tile = GROUP * TILES + own_tile;
    uint result = tile / (down * across);
    long row = (long)(tile / across % down) * TILE_M;
    long column = (long)(tile % across) * TILE_N;
    long rows = tile < tile_count ? m - row : 0;
    long from = (long)(result % slices) * slice_k;
    int runs = (int)MIN(slice_k, k - from) / DEPTH;
    int count = rows > 0 ? (runs - sharer + SHARERS - 1) / SHARERS : 0;
    from += sharer * DEPTH;
    BIND_OPERANDS(result / slices);
    BIND_TARGET(out, result);

    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    T acc[ACC_COUNT] = {(T)0};
    sum_tile(acc, &A_AT(row, from), lda, m - row, &B_AT(from, column), ldb, n - column, count);
#if SHARERS > 1
    SHARED_ARRAY(T, parts, ACC_COUNT * PARTS_PITCH);
    store_shared_tile(moved(out, row, column), rows, n - column, acc, parts + own_tile, sharer);
#else
    store_tile(moved(out, row, column), rows, n - column, acc);
#endif
}
