/* The portable tiled kernel (see tiles.cl). While one step is multiplied, the next travels from
 * global memory through registers into the other of two stages, so a step needs one barrier. */
#pragma once

#include "tiles.cl"

INLINE void fetch(OPERAND, T *held, reader *r, bool first_step) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        UNROLL
        for (int e = 0; e < width; e++)
            held[i * width + e] = 0;
        if (access_exists(SAME_OPERAND, r, i, first_step))
            load_elements(held + i * width, access_source(SAME_OPERAND, r, i), width);
    }
    advance(SAME_OPERAND, r);
}

INLINE void stash(OPERAND, const T *held, const reader *r, int stage) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++)
        stash_access(SAME_OPERAND, access_target(SAME_OPERAND, r, i, stage), held + i * width);
}

/* A gathered operand has a `reader`, an `open_reader`, a `fetch` and a `stash` of its own. */
#if A_GATHERED
#define FOR_A(name) gather_##name
#define A_SHAPE GATHER_SHAPE(j.matrix)
#else
#define FOR_A(name) name
#define A_SHAPE lda
#endif
#if B_GATHERED
#define FOR_B(name) gather_##name
#define B_SHAPE GATHER_SHAPE(j.matrix)
#else
#define FOR_B(name) name
#define B_SHAPE ldb
#endif

typedef struct {
    T a[BLOCK_M * BLOCK_K / ITEMS], b[BLOCK_N * BLOCK_K / ITEMS];
} step_in_registers;

/* Puts the held step in a stage and starts fetching the next. A fetch anywhere else in the loop
 * would be moved by the compiler to just before its use; here it has a whole step to arrive. */
INLINE void publish_step(step_in_registers *held, FOR_A(reader) *a, FOR_B(reader) *b, int stage,
                      bool more) {
    FOR_A(stash)(OPERAND_A, held->a, a, stage);
    FOR_B(stash)(OPERAND_B, held->b, b, stage);
    if (more) {
        FOR_A(fetch)(OPERAND_A, held->a, a, false);
        FOR_B(fetch)(OPERAND_B, held->b, b, false);
    }
    BARRIER();
}

KERNEL(ITEMS, RESIDENT)
matmul_tiled(OPERAND_PARAMETERS, GATHER_PARAMETERS OUTPUT_PARAMETERS, int slices, long slice_k) {
    SHARED_ARRAY(T, stages, 2 * STAGE_SIZE);
    CHECK_GUARD();
    job j = find_job(m, n, k, slices, slice_k);
    BIND_OPERANDS(j.matrix);
    BIND_TARGET(out, j.result);
    FOR_A(reader) a_reader =
        FOR_A(open_reader)(OPERAND_A, a, A_SHAPE, j.row, m, j.from, j.zeros, stages);
    FOR_B(reader) b_reader =
        FOR_B(open_reader)(OPERAND_B, b, B_SHAPE, j.column, n, j.from, j.zeros, stages + B_OFFSET);
    T acc[TILE_M * TILE_N] = {(T)0};
    step_in_registers held;
    fragment fragments[2];
    int stage = 0;
    int steps = j.steps;

    FOR_A(fetch)(OPERAND_A, held.a, &a_reader, true);
    FOR_B(fetch)(OPERAND_B, held.b, &b_reader, true);
    publish_step(&held, &a_reader, &b_reader, stage, steps > 1);
    load_fragment(&fragments[0], stages, stage, &j, 0);

    /* The last step hands over stale values that nothing uses, which is cheaper than a branch. */
    DO_NO_UNROLL {
        multiply_most(acc, fragments, stages, stage, &j);
        stage ^= STAGE_BYTES;
        publish_step(&held, &a_reader, &b_reader, stage, --steps > 1);
        load_fragment(&fragments[0], stages, stage, &j, 0);
        multiply_fragment(acc, &fragments[1]);
    } while (steps > 0);
    store_accumulators(out, m, n, &j, acc);
}
