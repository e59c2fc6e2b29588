/* The portable tiled kernel (see tiles.cl). While one step is multiplied, the next travels from
 * global memory through registers into the other of two stages, so a step needs one barrier. */

INLINE void fetch(FACTOR, T *held, reader *r, bool first_step) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        UNROLL
        for (int e = 0; e < width; e++)
            held[i * width + e] = 0;
        if (access_exists(SAME_FACTOR, r, i, first_step))
            load_elements(held + i * width, access_source(SAME_FACTOR, r, i), width);
    }
    advance(SAME_FACTOR, r);
}

INLINE void stash(FACTOR, const T *held, const reader *r, int stage) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        SHARED T *to = access_target(SAME_FACTOR, r, i, stage);
        if (k_major) {
            UNROLL
            for (int e = 0; e < width; e++)
                to[e * PITCH(side)] = held[i * width + e];
        } else {
            store_shared(to, held + i * width, width);
        }
    }
}

typedef struct {
    T a[BLOCK_M * BLOCK_K / ITEMS], b[BLOCK_N * BLOCK_K / ITEMS];
} step_in_registers;

/* Puts the held step in a stage and starts fetching the next. A fetch anywhere else in the loop
 * would be moved by the compiler to just before its use; here it has a whole step to arrive. */
INLINE void hand_over(step_in_registers *held, reader *a, reader *b, int stage, bool more) {
    stash(FACTOR_A, held->a, a, stage);
    stash(FACTOR_B, held->b, b, stage);
    if (more) {
        fetch(FACTOR_A, held->a, a, false);
        fetch(FACTOR_B, held->b, b, false);
    }
    BARRIER();
}

KERNEL(ITEMS, RESIDENT) matmul_tiled(TILE_PARAMETERS) {
    SHARED_ARRAY(T, stages, 2 * STAGE_SIZE);
    START_JOB();
    T sums[TILE_M * TILE_N] = {(T)0};
    step_in_registers held;
    fragment fragments[2];
    int stage = 0;
    int steps = j.steps;

    fetch(FACTOR_A, held.a, &a_reader, true);
    fetch(FACTOR_B, held.b, &b_reader, true);
    hand_over(&held, &a_reader, &b_reader, stage, steps > 1);
    load_fragment(&fragments[0], stages, stage, &j, 0);

    /* The last step hands over stale values that nothing uses, which is cheaper than a branch. */
    NO_UNROLL
    do {
        multiply_most(sums, fragments, stages, stage, &j);
        stage ^= STAGE_BYTES;
        hand_over(&held, &a_reader, &b_reader, stage, --steps > 1);
        load_fragment(&fragments[0], stages, stage, &j, 0);
        multiply_fragment(sums, &fragments[1]);
    } while (steps > 0);
    store_sums(c, ldc, m, n, &j, sums, alpha, beta);
}
