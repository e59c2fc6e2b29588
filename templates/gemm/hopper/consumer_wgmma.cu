/* hopper.cu's consumers for types of up to 4 bytes. Each warp has 16 rows of the block.
 *
 * Results leave through SLOTS buffers of 16 rows x 128 bytes for each warp, so that the next
 * block's products start while they are still on their way. */

#if !IS_DOUBLE

typedef T warp_sums[BLOCK_N / 2];

#define SLOT_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define BOXED_COLUMNS (BLOCK_N / SLOT_COLUMNS * SLOT_COLUMNS)

INLINE void start_step(warp_sums &sums, const ring_cursor &ring, int consumer, bool add) {
    ulong a = describe_lines(ring.data() + consumer * BOX_BYTES, BOX_BYTES);
    ulong b = describe_lines(ring.data() + B_START, BOX_BYTES);
    barrier_wait(ring.full(), ring.lap);
    if (A_GATHERED)
        fence_for_tma();
    begin_products();
    /* A description counts in 16 bytes. A product takes 32 bytes of each line, or 16 turned lines. */
    const int along = 32 / 16;
    const int down = 16 * STEP_BYTES / 16;
    UNROLL
    for (int i = 0; i < STEP_BYTES / 32; i++)
        start_product(sums, a + i * (A_TURNED ? down : along), b + i * (B_TURNED ? down : along),
                      add || i > 0);
    end_products();
}

/* Each step starts before the one before it has ended, so the tensor cores never run dry. */
INLINE void multiply_steps(warp_sums &sums, ring_cursor &ring, int consumer, int steps,
                           bool add) {
    uint previous = 0;
    hold_sums(sums);
    NO_UNROLL
    for (int step = 0; step < steps; step++) {
        start_step(sums, ring, consumer, add || step > 0);
        wait_for_products<1>();
        if (step > 0)
            release(previous);
        previous = ring.empty();
        ring.advance();
    }
    wait_for_products<0>();
    hold_sums(sums);
    release(previous);
}

/* One block's sums: see tensor.cu for the passes. */
INLINE void multiply_block(warp_sums &sums, ring_cursor &ring, const char *, int warp, int steps) {
    int consumer = warp / 4;
#if IS_SPLIT
    const int longest_small_sum = 32;
    T part[BLOCK_N / 2] = {};
    UNROLL
    for (T &sum : sums)
        sum = 0;
    NO_UNROLL
    for (int left = PASSES * steps, run; left > 0; left -= run) {
        run = left > steps ? MIN(longest_small_sum, left - steps) : 1;
        multiply_steps(part, ring, consumer, run, false);
        UNROLL
        for (int i = 0; i < BLOCK_N / 2; i++)
            sums[i] += part[i];
    }
#else
    NO_UNROLL
    for (int weight = PLANES - 1; weight >= 0; weight--) {
        multiply_steps(sums, ring, consumer, (weight + 1) * steps, weight < PLANES - 1);
        if (weight > 0) {
            UNROLL
            for (T &sum : sums)
                sum *= 256;
        }
    }
#endif
}

/* A thread holds columns 2 (lane % 4) and the next of every 8, in rows lane / 4 and 8 below. */
INLINE void store_through_slots(const warp_sums &sums, const row_writer (&rows)[2],
                                char *slots, int &slot, const tensor_map *c_map, int row,
                                const block_job &job, int n) {
    int lane = ITEM % 32;
    UNROLL
    for (int first = 0; first < BOXED_COLUMNS; first += SLOT_COLUMNS) {
        if (job.column + first >= n)
            break;
        char *to = slots + slot * SLOT_BYTES;
        slot = (slot + 1) % SLOTS;
        if (lane == 0)
            wait_for_stores<SLOTS - 1>();
        __syncwarp();
        UNROLL
        for (int right = 0; right < SLOT_COLUMNS; right += 8) {
            T bias[2] = {rows[0].bias(first + right), rows[0].bias(first + right + 1)};
            int byte = (right + lane % 4 * 2) * sizeof(RESULT);
            UNROLL
            for (int below = 0; below < 2; below++) {
                auto value = [&](int e) {
                    T sum = sums[(first + right) / 2 + 2 * below + e];
                    return finished_with(BIAS == BY_ROW ? rows[below].bias(0) : bias[e],
                                         rows[below].at.alpha * sum);
                };
                write_pair((RESULT *)(to + swizzle(lane / 4 + 8 * below, byte)), value(0), value(1));
            }
        }
        fence_for_tma();
        __syncwarp();
        if (lane == 0)
            store_box(c_map, job.column + first, row, job.result, shared_address(to));
    }
}

/* Stores the block's columns from `first` on. */
template <int first>
INLINE void store_directly(const warp_sums &sums, const row_writer (&rows)[2]) {
    if constexpr (first < BLOCK_N) {
        UNROLL
        for (int below = 0; below < 2; below++)
            rows[below].shifted(first).template store<(BLOCK_N - first) / 8>(
                [&](int j, int e) { return sums[first / 2 + 4 * j + 2 * below + e]; });
    }
}

#endif
