/* The portable tiled kernel (see tiles.cl). While one step is multiplied, the next travels from
 * global memory through registers into the other of two stages, so a step needs one barrier.
 * Fragments are double-buffered too. */

INLINE void fetch(FACTOR, T *held, reader *r, bool first_step) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        UNROLL
        for (int e = 0; e < width; e++)
            held[i * width + e] = 0;
        if (access_exists(SAME_FACTOR, r, i, first_step))
            load_global(held + i * width, access_source(SAME_FACTOR, r, i), width);
    }
    advance(SAME_FACTOR, r);
}

INLINE void stash(FACTOR, SHARED T *stage, const T *held, const reader *r) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++) {
        SHARED T *to = stage + access_target(SAME_FACTOR, r, i);
        if (k_major) {
            UNROLL
            for (int e = 0; e < width; e++)
                to[e * PITCH(side)] = held[i * width + e];
        } else {
            store_shared(to, held + i * width, width);
        }
    }
}

KERNEL(ITEMS, RESIDENT) matmul_tiled(TILE_PARAMETERS) {
    SHARED_ARRAY(T, stages, 2 * STAGE_SIZE);
    START_JOB();
    T sums[TILE_M * TILE_N] = {0};
    T a_held[BLOCK_M * BLOCK_K / ITEMS];
    T b_held[BLOCK_N * BLOCK_K / ITEMS];
    fragment fragments[2];
    int stage = 0;

    fetch(FACTOR_A, a_held, &a_reader, true);
    fetch(FACTOR_B, b_held, &b_reader, true);
    stash(FACTOR_A, stages, a_held, &a_reader);
    stash(FACTOR_B, stages, b_held, &b_reader);
    BARRIER();
    load_fragment(&fragments[0], stages, &j, 0);

    /* The last step stashes and loads stale values that nothing uses: cheaper than a branch. */
    int steps = j.steps;
    NO_UNROLL
    do {
        if (--steps > 0) {
            fetch(FACTOR_A, a_held, &a_reader, false);
            fetch(FACTOR_B, b_held, &b_reader, false);
        }
        UNROLL
        for (int depth = 0; depth < BLOCK_K - 1; depth++) {
            load_fragment(&fragments[(depth + 1) % 2], stages + stage, &j, depth + 1);
            multiply_fragment(sums, &fragments[depth % 2]);
        }
        stage ^= STAGE_SIZE;
        stash(FACTOR_A, stages + stage, a_held, &a_reader);
        stash(FACTOR_B, stages + stage, b_held, &b_reader);
        BARRIER();
        load_fragment(&fragments[0], stages + stage, &j, 0);
        multiply_fragment(sums, &fragments[1]);
    } while (steps > 0);
    store_sums(c, ldc, m, n, &j, sums, alpha, beta);
}
