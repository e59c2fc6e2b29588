/* The tiled kernel (see tiles.cl) for sm_80 and later. Steps go from global memory straight into a
 * ring of STAGES stages by cp.async, which takes no registers and no store instructions:
 *
 *     | being read | arrived | in flight | being requested |
 *
 * cp.async cannot transpose, so a k-major factor is copied one element at a time. */

/* Starts copying `width` elements; where they do not exist, zeros arrive and nothing is read. */
INLINE void copy_async(uint to, const T *from, int width, bool exists) {
    if (width == 1)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(from),
                     "n"(sizeof(T)), "r"(exists ? (int)sizeof(T) : 0));
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                     "r"(exists ? 16 : 0));
}

INLINE void end_copy_group() {
    asm volatile("cp.async.commit_group;");
}

/* Returns once the oldest stage in flight has arrived for the whole group. */
INLINE void wait_for_stage() {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    BARRIER();
}

/* Requests share `part` of `parts` of a factor's next step. */
INLINE void request(FACTOR, uint stage, reader *r, bool first_step, bool wanted, int part,
                    int parts) {
    const int count = ACCESSES(side, width);
    UNROLL
    for (int i = 0; i < count; i++)
        if (i * parts / count == part && wanted)
            copy_async(stage + access_target(SAME_FACTOR, r, i) * sizeof(T),
                       access_source(SAME_FACTOR, r, i), width,
                       access_exists(SAME_FACTOR, r, i, first_step));
    if (part == parts - 1)
        advance(SAME_FACTOR, r);
}

INLINE int next_stage(int stage) {
    return stage == (STAGES - 1) * STAGE_SIZE ? 0 : stage + STAGE_SIZE;
}

KERNEL(ITEMS, RESIDENT) matmul_pipelined(TILE_PARAMETERS) {
    SHARED_ARRAY(T, stages, STAGES * STAGE_SIZE);
    const uint ring = (uint)__cvta_generic_to_shared(stages);
    START_JOB();

    UNROLL
    for (int step = 0; step < STAGES - 1; step++) {
        uint stage = ring + step * STAGE_SIZE * sizeof(T);
        request(FACTOR_A, stage, &a_reader, step == 0, step < j.steps, 0, 1);
        request(FACTOR_B, stage, &b_reader, step == 0, step < j.steps, 0, 1);
        end_copy_group();
    }
    T sums[TILE_M * TILE_N] = {0};
    fragment fragments[2];
    int reading = 0;
    int filling = (STAGES - 1) * STAGE_SIZE;
    wait_for_stage();
    load_fragment(&fragments[0], stages, &j, 0);

    /* Requests are spread over the first half of a step. */
    const int parts = BLOCK_K / 2;
    NO_UNROLL
    for (int steps = j.steps; steps > 0; steps--) {
        UNROLL
        for (int depth = 0; depth < BLOCK_K; depth++) {
            if (depth == BLOCK_K - 1) {
                end_copy_group();
                wait_for_stage();
                filling = reading;
                reading = next_stage(reading);
            }
            load_fragment(&fragments[(depth + 1) % 2], stages + reading, &j, (depth + 1) % BLOCK_K);
            if (depth < parts) {
                uint stage = ring + filling * sizeof(T);
                request(FACTOR_A, stage, &a_reader, false, steps >= STAGES, depth, parts);
                request(FACTOR_B, stage, &b_reader, false, steps >= STAGES, depth, parts);
            }
            multiply_fragment(sums, &fragments[depth % 2]);
        }
    }
    store_sums(c, ldc, m, n, &j, sums, alpha, beta);
}
