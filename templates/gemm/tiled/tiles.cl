/* The tiles of the `tiled` variant: who computes what, and who moves what. kernel.cl has the loop.
 *
 * A group computes BLOCK_M x BLOCK_N of C, going along k in steps of BLOCK_K. Shared memory holds a
 * step of each operand as [BLOCK_K][side], whatever the operand's own order. The group's items form
 * patches of 32, LANES_N across, and each keeps TILE_M x TILE_N accumulators in registers, as VEC x
 * VEC squares spread over its patch, so that neighbours read neighbouring vectors:
 *
 *    block                      patch (here 2 x 2 items, with 2 x 2 squares each)
 *   +-------+-------+          +---+---+---+---+
 *   | patch | patch |          | 0 | 1 | 0 | 1 |
 *   +-------+-------+          | 2 | 3 | 2 | 3 |
 *   | patch | patch |          | 0 | 1 | 0 | 1 |
 *   +-------+-------+          | 2 | 3 | 2 | 3 |
 *                              +---+---+---+---+
 *
 * Edges cost nothing in the main loop. A block that would hang over the edge of C moves back
 * inside and stores only what no other block does. The odd part of k comes first, in a step whose
 * front is filled with zeros. Only an operand shorter than one block (A_SHORT, B_SHORT) is masked.
 *
 * ORDER       which way the accumulators are walked: bit 0 by columns, bit 1 serpentine. It changes
 *             no result, only how well the compiler's registers avoid bank conflicts.
 * RESIDENT    groups per multiprocessor that the registers must allow
 * *_WIDTH     elements per global access: VEC where the operand is aligned, else 1
 */
#pragma once

#include "../product.cl"

#define ITEMS (BLOCK_M / TILE_M * (BLOCK_N / TILE_N))
#define LANES_M (32 / LANES_N)
#define RASTER_GROUP 8

/* An operand's constants, as arguments that inlining folds away. */
#define OPERAND int side, bool k_major, int width, bool is_short
#define SAME_OPERAND side, k_major, width, is_short
#define OPERAND_A BLOCK_M, A_K_MAJOR, A_WIDTH, A_SHORT
#define OPERAND_B BLOCK_N, B_K_MAJOR, B_WIDTH, B_SHORT

/* Lines are padded so that transposing stores spread over the banks. */
#define PITCH(side) ((side) + VEC)
#define B_OFFSET (BLOCK_K * PITCH(BLOCK_M))
#define STAGE_SIZE (BLOCK_K * (PITCH(BLOCK_M) + PITCH(BLOCK_N)))
#define STAGE_BYTES (STAGE_SIZE * (int)sizeof(T))
#define ACCESSES(side, width) ((side)*BLOCK_K / ((width)*ITEMS))

/* A place within one step of an operand. */
typedef struct {
    int side, depth;
} place;

/* How many items share a line of the operand in global memory. */
INLINE int line_items(OPERAND) {
    return k_major ? MAX(8 / width, ITEMS / side) : ITEMS / BLOCK_K;
}

/* Where this item's first access of a step lies, and how far from there access `i` is. */
INLINE place first_access(OPERAND) {
    int along = ITEM % line_items(SAME_OPERAND) * width;
    int line = ITEM / line_items(SAME_OPERAND);
    place at = {k_major ? line : along, k_major ? along : line};
    return at;
}

INLINE place later_access(OPERAND, int i) {
    int run = line_items(SAME_OPERAND) * width;
    int lines = ITEMS / line_items(SAME_OPERAND);
    int runs = (k_major ? BLOCK_K : side) / run;
    place at = {k_major ? i / runs * lines : i * run, k_major ? i % runs * run : 0};
    return at;
}

/* One item's view of an operand as it moves along k. */
typedef struct {
    GLOBAL const E *next; /* its first access of the next step */
    long ld;
    int room;   /* how far the operand goes on along the side, from that access */
    int slack;  /* how far that access lies inside the first step's real part; may be negative */
    SHARED T *to; /* where that access goes in the first stage */
} reader;

INLINE reader open_reader(OPERAND, GLOBAL const E *operand, long ld, long first, long extent,
                          long from, int zeros, SHARED T *first_stage) {
    place at = first_access(SAME_OPERAND);
    reader r;
    r.next = operand + operand_offset(k_major, ld, first + at.side, from - zeros + at.depth);
    r.ld = ld;
    r.room = (int)MIN(extent, side) - at.side;
    r.slack = at.depth - zeros;
    r.to = first_stage + at.depth * PITCH(side) + at.side;
    return r;
}

INLINE GLOBAL const E *access_source(OPERAND, const reader *r, int i) {
    place at = later_access(SAME_OPERAND, i);
    return r->next + operand_offset(k_major, r->ld, at.side, at.depth);
}

/* Stages are named by their offset in bytes, which CUDA adds to an address at no cost. */
INLINE SHARED T *in_stage(SHARED T *in_first, int stage) {
    return (SHARED T *)((SHARED char *)in_first + stage);
}

INLINE SHARED T *access_target(OPERAND, const reader *r, int i, int stage) {
    place at = later_access(SAME_OPERAND, i);
    return in_stage(r->to, stage) + at.depth * PITCH(side) + at.side;
}

INLINE bool access_exists(OPERAND, const reader *r, int i, bool first_step) {
    place at = later_access(SAME_OPERAND, i);
    return (!is_short || at.side < r->room) && (!first_step || r->slack + at.depth >= 0);
}

INLINE void advance(OPERAND, reader *r) {
    r->next += operand_offset(k_major, r->ld, 0, BLOCK_K);
}

/* Puts one access's elements in shared memory, where a step always runs along the side. */
INLINE void stash_access(OPERAND, SHARED T *to, const T *held) {
    if (k_major) {
        UNROLL
        for (int e = 0; e < width; e++)
            to[e * PITCH(side)] = held[e];
    } else {
        store_shared(to, held, width);
    }
}

/* One item's share of the work. */
typedef struct {
    uint matrix, result;     /* which operands, and which C or slice of the workspace */
    long row, column;        /* where the block starts */
    int old_rows, old_columns; /* how much of it another block stores */
    int tile_row, tile_column; /* this item's first square within the block */
    long from;               /* where its part of k starts */
    int steps, zeros;        /* zeros pad the first step */
} job;

/* With several slices, each takes `slice_k` of k. */
INLINE job find_job(long m, long n, long k, int slices, long slice_k) {
    uint down = (m + BLOCK_M - 1) / BLOCK_M;
    uint across = (n + BLOCK_N - 1) / BLOCK_N;
    uint block_row, block_column;
    rasterize(GROUP % (down * across), down, across, RASTER_GROUP, &block_row, &block_column);
    long row = (long)block_row * BLOCK_M;
    long column = (long)block_column * BLOCK_N;

    job j;
    j.result = GROUP / (down * across);
    j.matrix = j.result / slices;
    j.row = A_SHORT ? 0 : MIN(row, m - BLOCK_M);
    j.column = B_SHORT ? 0 : MIN(column, n - BLOCK_N);
    j.old_rows = row - j.row;
    j.old_columns = column - j.column;

    /* Each four items in a row form a square, which halves the shared memory's work for them. */
    int patch = ITEM / 32;
    int lane = ITEM % 32;
    int patches_across = BLOCK_N / (LANES_N * TILE_N);
    j.tile_row = patch / patches_across * LANES_M * TILE_M +
                 (lane / (2 * LANES_N) * 2 + lane % 2) * VEC;
    j.tile_column = patch % patches_across * LANES_N * TILE_N + lane / 2 % LANES_N * VEC;

    j.from = j.result % slices * slice_k;
    long depth = MIN(slice_k, k - j.from);
    j.steps = (depth + BLOCK_K - 1) / BLOCK_K;
    j.zeros = (long)j.steps * BLOCK_K - depth;
    return j;
}

/* This item's part of one column of A and one row of B. */
typedef struct {
    T a[TILE_M], b[TILE_N];
} fragment;

INLINE void load_fragment(fragment *f, SHARED T *stages, int stage, const job *j, int depth) {
    SHARED const T *a = in_stage(stages + j->tile_row, stage) + depth * PITCH(BLOCK_M);
    SHARED const T *b =
        in_stage(stages + j->tile_column, stage) + B_OFFSET + depth * PITCH(BLOCK_N);
    UNROLL
    for (int i = 0; i < TILE_M; i += VEC)
        load_shared(f->a + i, a + i * LANES_M, VEC);
    UNROLL
    for (int i = 0; i < TILE_N; i += VEC)
        load_shared(f->b + i, b + i * LANES_N, VEC);
}

INLINE void multiply_fragment(T *acc, const fragment *f) {
    const bool by_columns = ORDER & 1;
    const int length = by_columns ? TILE_M : TILE_N;
    UNROLL
    for (int i = 0; i < TILE_M * TILE_N; i++) {
        int line = i / length;
        int along = ORDER & 2 && line % 2 ? length - 1 - i % length : i % length;
        int row = by_columns ? along : line;
        int column = by_columns ? line : along;
        ADD_TERM(acc[row * TILE_N + column], f->a[row], f->b[column]);
    }
}

/* Multiplies all but the last fragment of a step, each while the next one loads. */
INLINE void multiply_most(T *acc, fragment *two, SHARED T *stages, int stage, const job *j) {
    UNROLL
    for (int depth = 0; depth < BLOCK_K - 1; depth++) {
        load_fragment(&two[(depth + 1) % 2], stages, stage, j, depth + 1);
        multiply_fragment(acc, &two[depth % 2]);
    }
}

INLINE void store_accumulators(target out, long m, long n, const job *j, const T *acc) {
    long row = j->row + j->tile_row;
    long column = j->column + j->tile_column;
    long gaps[TILE_N];
    UNROLL
    for (int v = 0; v < TILE_N; v += C_WIDTH)
        gaps[v] = COLUMN_GAPS(out, column + v / VEC * VEC * LANES_N + v % VEC);
    out = moved(out, row, column);
    UNROLL
    for (int i = 0; i < TILE_M; i++) {
        int down = i / VEC * VEC * LANES_M + i % VEC;
        if (A_SHORT ? j->tile_row + down >= (int)m : j->tile_row + down < j->old_rows)
            continue;
        target line = past(moved(out, down, 0), ROW_GAPS(out, row + down));
        UNROLL
        for (int v = 0; v < TILE_N; v += C_WIDTH) {
            int right = v / VEC * VEC * LANES_N + v % VEC;
            if (B_SHORT ? j->tile_column + right < (int)n
                        : j->tile_column + right >= j->old_columns)
                store_result(past(moved(line, 0, right), gaps[v]), acc + i * TILE_N + v, C_WIDTH);
        }
    }
}
