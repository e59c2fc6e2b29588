/* For many small matrices, which blocks of a fixed size would mostly pad. A group takes MATRICES
 * whole ones. Each has DOWN x ACROSS items, with TILE_M x TILE_N accumulators apiece,
 * interleaved so that neighbouring items read and write neighbouring memory:
 *
 *     columns of C ->             here 2 x 3 items, with 2 x 2 runs each
 *     | 0 | 1 | 2 | 0 | 1 | 2 |
 *     | 3 | 4 | 5 | 3 | 4 | 5 |   a run is a vector where the operand lies along that side,
 *     | 0 | 1 | 2 | 0 | 1 | 2 |   and else one element
 *     | 3 | 4 | 5 | 3 | 4 | 5 |
 *
 * Steps of BLOCK_K go through registers into shared memory, where an operand keeps its own order,
 * as *_LINES lines of *_LENGTH elements, *_PITCH apart. Zeros pad it to whole tiles and steps.
 * *_WIDTH is the elements in one global access: VEC or 1. */

#include "../gemm/product.cl"

#define TILES (DOWN * ACROSS)
#define A_SIZE (A_LINES * A_PITCH)
#define B_SIZE (B_LINES * B_PITCH)

/* In a copy, an item keeps its place along a line, and takes it from every AT_ONCE-th line. */
#define AT_ONCE(length, width) (ITEMS / ((length) / (width)))
#define ACCESSES(lines, length, width) ((MATRICES * (lines) - 1) / AT_ONCE(length, width) + 1)

/* An operand's constants, as arguments that inlining folds away. */
#define OPERAND int lines, int length, int pitch, bool k_major, int width
#define OPERAND_A A_LINES, A_LENGTH, A_PITCH, A_K_MAJOR, A_WIDTH
#define OPERAND_B B_LINES, B_LENGTH, B_PITCH, B_K_MAJOR, B_WIDTH
#define SHARE int tile, int count, int run
#define SHARE_A TILE_M, DOWN, A_RUN
#define SHARE_B TILE_N, ACROSS, B_RUN

/* Loads this item's part of a step. The operand has `depth` of k left, and `side` the other way. */
INLINE void fetch(OPERAND, T *held, GLOBAL const E *from, int ld, int stride, int matrices,
                  int side, int depth) {
    int first = (uint)ITEM * width / length, along = (uint)ITEM * width % length;
    bool is_copier = first < AT_ONCE(length, width) && along < (k_major ? depth : side);
    int present_lines = is_copier ? (k_major ? side : depth) : 0;
    from += first * ld + along;
    UNROLL
    for (int i = 0; i < ACCESSES(lines, length, width); i++) {
        int below = i * AT_ONCE(length, width);
        int matrix = MATRICES == 1 ? 0 : (uint)(first + below) / lines;
        below -= matrix * lines;
        UNROLL
        for (int e = 0; e < width; e++)
            held[i * width + e] = 0;
        if (matrix < matrices && first + below < MIN(lines, present_lines))
            load_elements(held + i * width, from + (matrix * stride + below * ld), width);
    }
}

INLINE void stash(OPERAND, SHARED T *to, const T *held) {
    int first = (uint)ITEM * width / length, along = (uint)ITEM * width % length;
    UNROLL
    for (int i = 0; i < ACCESSES(lines, length, width); i++) {
        int line = first + i * AT_ONCE(length, width);
        if (first < AT_ONCE(length, width) && line < MATRICES * lines)
            store_shared(to + line * pitch + along, held + i * width, width);
    }
}

/* How far an item's row or column number `i` is from its first. */
INLINE int offset_in_tile(SHARE, int i) {
    return i / run * count * run + i % run;
}

/* Loads VEC of k for a tile's rows or columns, as [tile][VEC]. */
INLINE void load_fragment(SHARE, int pitch, bool k_major, T *to, SHARED const T *from) {
    UNROLL
    for (int i = 0; i < tile; i += run) {
        if (k_major) {
            load_shared(to + i * VEC, from + offset_in_tile(tile, count, run, i) * pitch, VEC);
            continue;
        }
        UNROLL
        for (int depth = 0; depth < VEC; depth++) {
            T values[VEC];
            load_shared(values, from + depth * pitch + offset_in_tile(tile, count, run, i), run);
            UNROLL
            for (int e = 0; e < run; e++)
                to[(i + e) * VEC + depth] = values[e];
        }
    }
}

INLINE void multiply_step(T *acc, SHARED const T *a, SHARED const T *b) {
    UNROLL_BY(K_UNROLL)
    for (int depth = 0; depth < BLOCK_K; depth += VEC) {
        T left[TILE_M * VEC];
        T right[TILE_N * VEC];
        load_fragment(SHARE_B, B_PITCH, B_K_MAJOR, right, b + depth * (B_K_MAJOR ? 1 : B_PITCH));
        load_fragment(SHARE_A, A_PITCH, A_K_MAJOR, left, a + depth * (A_K_MAJOR ? 1 : A_PITCH));
        UNROLL
        for (int i = 0; i < TILE_M * VEC * TILE_N; i++)
            ADD_TERM(acc[i / (VEC * TILE_N) * TILE_N + i % TILE_N], left[i / TILE_N],
                     right[i % TILE_N * VEC + i / TILE_N % VEC]);
    }
}

INLINE void store_tile(target at, int rows, int columns, const T *acc) {
    UNROLL
    for (int i = 0; i < TILE_M * TILE_N; i += C_WIDTH) {
        int down = offset_in_tile(SHARE_A, i / TILE_N), right = offset_in_tile(SHARE_B, i % TILE_N);
        if (down < rows && right < columns)
            store_result(moved(at, down, right), acc + i, C_WIDTH);
    }
}

KERNEL(ITEMS, RESIDENT) matmul_batched(OPERAND_PARAMETERS, OUTPUT_PARAMETERS, uint batch) {
    SHARED_ARRAY(T, a_step, MATRICES * (A_SIZE + B_SIZE));
    SHARED T *b_step = a_step + MATRICES * A_SIZE;
    uint first = GROUP * MATRICES;
    int matrices = MIN(MATRICES, batch - first);
    int matrix = (uint)ITEM / TILES;
    int row = (uint)ITEM % TILES / ACROSS * A_RUN;
    int column = (uint)ITEM % ACROSS * B_RUN;
    /* The items that fill up the last warp repeat others, and store nothing. */
    int read = MIN(matrix, MATRICES - 1);
    BIND_OPERANDS(first);
    T acc[TILE_M * TILE_N] = {(T)0};
    T a_held[ACCESSES(A_LINES, A_LENGTH, A_WIDTH) * A_WIDTH];
    T b_held[ACCESSES(B_LINES, B_LENGTH, B_WIDTH) * B_WIDTH];

    GRID_DEPENDENCY_WAIT();
    fetch(OPERAND_A, a_held, a, lda, stride_a, matrices, m, k);
    fetch(OPERAND_B, b_held, b, ldb, stride_b, matrices, n, k);
    NO_UNROLL
    for (int left = (int)k - BLOCK_K;; left -= BLOCK_K) {
        stash(OPERAND_A, a_step, a_held);
        stash(OPERAND_B, b_step, b_held);
        if (!ONE_STEP) {
            a += operand_offset(A_K_MAJOR, lda, 0, BLOCK_K);
            b += operand_offset(B_K_MAJOR, ldb, 0, BLOCK_K);
            fetch(OPERAND_A, a_held, a, lda, stride_a, matrices, m, left);
            fetch(OPERAND_B, b_held, b, ldb, stride_b, matrices, n, left);
        }
        BARRIER();
        multiply_step(acc, a_step + read * A_SIZE + row * (A_K_MAJOR ? A_PITCH : 1),
                      b_step + read * B_SIZE + column * (B_K_MAJOR ? B_PITCH : 1));
        if (ONE_STEP || left <= 0)
            break;
        BARRIER();
    }
    if (matrix >= matrices)
        return;
    BIND_TARGET(out, first + matrix);
    store_tile(moved(out, row, column), m - row, n - column, acc);
}
