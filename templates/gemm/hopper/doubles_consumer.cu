/* The consumers' main loop for f64 and c128, which wgmma lacks. A warp loads its part of a step
 * into registers, and gives each tile of accumulators the whole step at once (doubles.cu).
 *
 *                <------ BLOCK_N ------>
 *     32 rows    |  warp 0  |  warp 1  |     consumer 0
 *     32 rows    |  warp 2  |  warp 3  |                                                       */
#pragma once

#include "../doubles.cu"
#include "pipeline.cu"
#include "register_steps.cu"

#if IS_DOUBLE

#define WARP_M 32
#define WARP_N (BLOCK_N / 2)
#define TILE_ROWS (sizeof(E) == 8 ? 16 : 8) /* of C, in one instruction */
#define TILES_M (WARP_M / TILE_ROWS)
#define TILES_N (WARP_N / 8)
#define TERMS (STEP_DEPTH / 4) /* of a step, for each of a row's four lanes */

typedef double accumulators[TILES_M][TILES_N][4];

INLINE int first_row(int warp) {
    return warp / 2 * WARP_M;
}

INLINE int first_column(int warp) {
    return warp % 2 * WARP_N;
}

/* Which k a lane takes as its term number `t`. In this order, the lanes that shared memory serves
 * together meet different banks, whether the operand is transposed or not. */
INLINE int k_of_term(int t) {
    int lane = ITEM % 4;
    return sizeof(E) == 8 ? lane % 2 + lane / 2 * 8 + 2 * (lane ^ t) : 2 * lane + t;
}

/* The lane's term number `t` of the 8 rows, or columns, from `first` on. */
template <bool transposed> INLINE E load_term(const char *tiles, int first, int t) {
    int own = ITEM % 32 / 4, k = k_of_term(t), inside = transposed ? first % STEP_DEPTH : 0;
    const char *in_first_tile = tiles + (transposed ? swizzle(k, (inside + own) * INPUT_BYTES)
                                                    : swizzle(own, k * INPUT_BYTES));
    return *(const E *)(in_first_tile + (first - inside) * STEP_BYTES);
}

/* A lane's operands for a whole step. */
struct fragments {
    double a[TILES_M][8], b[TILES_N][4];
};

INLINE void load_a(fragments &f, const char *stage, int warp, int i) {
    const char *tiles = stage + first_row(warp) * STEP_BYTES;
    UNROLL
    for (int t = 0; t < TERMS; t++) {
        E upper = load_term<A_TRANSPOSED>(tiles, TILE_ROWS * i, t);
#ifdef IS_C128
        spread(&f.a[i][4 * t], upper);
#else
        f.a[i][2 * t] = upper;
        f.a[i][2 * t + 1] = load_term<A_TRANSPOSED>(tiles, TILE_ROWS * i + 8, t);
#endif
    }
}

INLINE void load_b(fragments &f, const char *stage, int warp, int j) {
    const char *tiles = stage + B_START + first_column(warp) * STEP_BYTES;
    UNROLL
    for (int t = 0; t < TERMS; t++) {
        E term = load_term<B_TRANSPOSED>(tiles, 8 * j, t);
#ifdef IS_C128
        f.b[j][2 * t] = term.x;
        f.b[j][2 * t + 1] = term.y;
#else
        f.b[j][t] = term;
#endif
    }
}

/* There is room for a step of one operand, which is held, while the other passes by in
 * fragments. */
#define HOLDS_A (sizeof(E) == 8)
#define HELD (HOLDS_A ? TILES_M : TILES_N)
#define PASSING (HOLDS_A ? TILES_N : TILES_M)

INLINE void multiply_tile(accumulators &acc, const fragments &f, int passing, int held) {
    int i = HOLDS_A ? held : passing, j = HOLDS_A ? passing : held;
    double *s = acc[i][j];
    multiply_reals(s[0], s[1], s[2], s[3], f.a[i], f.b[j]);
}

/* A step's last products are put off to the next, so that they hide its first loads. Its stage is
 * released after them, when those registers have surely been filled. */
INLINE void multiply_block(accumulators &acc, pipeline &pipe, a_fragments &, const char *memory,
                           int warp, const block_job &job) {
    const int steps = job.steps;
    auto load_held = HOLDS_A ? load_a : load_b;
    auto load_passing = HOLDS_A ? load_b : load_a;
    UNROLL
    for (int i = 0; i < ACC_COUNT; i++)
        ACC_AT(acc, i) = 0;
    fragments f = {};
    uint previous = 0;
    NO_UNROLL
    for (int step = 0; step < steps; step++) {
        const char *stage = memory + pipe.stage * STAGE_BYTES;
        mbarrier_wait(pipe.full(), pipe.phase);
        load_passing(f, stage, warp, 0);
        UNROLL
        for (int held = 0; held < HELD; held++) {
            multiply_tile(acc, f, PASSING - 1, held);
            load_held(f, stage, warp, held);
        }
        UNROLL
        for (int passing = 1; passing < PASSING; passing++) {
            load_passing(f, stage, warp, passing);
            UNROLL
            for (int held = 0; held < HELD; held++)
                multiply_tile(acc, f, passing - 1, held);
        }
        if (step > 0)
            release_after_loads(previous);
        previous = pipe.empty();
        pipe.advance();
    }
    UNROLL
    for (int held = 0; held < HELD; held++)
        multiply_tile(acc, f, PASSING - 1, held);
    __syncwarp();
    release_after_loads(previous);
}

#endif
