/* The tiled kernel (see tiles.cl) for sm_80 and later. Steps go from global memory straight into a
 * ring of STAGES stages by cp.async, which takes no registers and no store instructions. Once a
 * stage has been read, the step STAGES further on is requested into it.
 *
 * cp.async cannot transpose, so a k-major factor is copied one element at a time. */

/* Starts copying `width` elements; where they do not exist, zeros arrive and nothing is read. */
INLINE void copy_async(T *to, const T *from, int width, bool exists) {
    uint address = (uint)__cvta_generic_to_shared(to);
    if (width == 1)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from),
                     "n"(sizeof(T)), "r"(exists ? (int)sizeof(T) : 0));
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(exists ? 16 : 0));
}

INLINE void end_copy_group() {
    asm volatile("cp.async.commit_group;");
}

/* Returns once all but the latest `pending` steps have arrived, for the whole group. */
template <int pending> INLINE void wait_for_steps() {
    asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
    BARRIER();
}

INLINE void request_factor(FACTOR, reader *r, int stage, bool first_step) {
    UNROLL
    for (int i = 0; i < ACCESSES(side, width); i++)
        copy_async(access_target(SAME_FACTOR, r, i, stage), access_source(SAME_FACTOR, r, i), width,
                   access_exists(SAME_FACTOR, r, i, first_step));
    advance(SAME_FACTOR, r);
}

/* A step past the end is an empty group, which keeps the count for wait_for_steps. */
INLINE void request_step(reader *a, reader *b, int stage, bool first_step, bool exists) {
    if (exists) {
        request_factor(FACTOR_A, a, stage, first_step);
        request_factor(FACTOR_B, b, stage, first_step);
    }
    end_copy_group();
}

KERNEL(ITEMS, RESIDENT) matmul_pipelined(TILE_PARAMETERS) {
    SHARED_ARRAY(T, stages, STAGES * STAGE_SIZE);
    START_JOB();
    UNROLL
    for (int step = 0; step < STAGES; step++)
        request_step(&a_reader, &b_reader, step * STAGE_BYTES, step == 0, step < j.steps);
    T sums[TILE_M * TILE_N] = {0};
    fragment fragments[2];
    int stage = 0;
    int steps = j.steps;
    wait_for_steps<STAGES - 1>();
    load_fragment(&fragments[0], stages, stage, &j, 0);

    NO_UNROLL
    do {
        multiply_most(sums, fragments, stages, stage, &j);
        wait_for_steps<STAGES - 2>();
        int emptied = stage;
        stage = stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
        load_fragment(&fragments[0], stages, stage, &j, 0);
        request_step(&a_reader, &b_reader, emptied, false, --steps >= STAGES);
        multiply_fragment(sums, &fragments[1]);
    } while (steps > 0);
    store_sums(c, ldc, m, n, &j, sums, alpha, beta);
}
