/* Matmul on Hopper's tensor cores. A block stays on its multiprocessor and takes one BLOCK_M x
 * BLOCK_N of C after another. One thread asks the tensor memory accelerator for steps, into a ring
 * (hopper_ring.cu); each consuming warpgroup multiplies 64 rows of them.
 *
 *                     a stage: boxes of 64 lines x 128 bytes
 *    producer  --->  | A | A | B | B | B | B |  --->  consumer 0: rows  0..63  ---> slots ---> C
 *       ^      full                                   consumer 1: rows 64..127
 *       +------------------------------------ empty ------+
 *
 * The blocks of a CLUSTER lie below each other, so they need the same B: each loads a share of its
 * boxes and broadcasts them. Results leave through SLOTS buffers of 16 rows x 128 bytes for each
 * warp, so that the next block's products start while they are still on their way.
 *
 * RESIDENT      blocks on each multiprocessor, so that one's stalls hide behind the other
 * A_GATHERED    the whole producing warpgroup copies A by cp.async, in the same layout
 * STORES_BOXES  C is aligned and has no gaps, so results can leave through the slots */

#define ITEMS (128 * (CONSUMERS + 1))
#define GATHERERS (A_GATHERED ? 128 : 0)
#define PREFETCHED_STEPS 2
#define TRADES_REGISTERS (CONSUMERS > 1 && RESIDENT == 1)
#define REGISTERS_AT_LAUNCH (65536 / ITEMS / 8 * 8)
#define PRODUCER_REGISTERS (A_GATHERED ? 72 : 56)
#define CONSUMER_REGISTERS                                                                         \
    (REGISTERS_AT_LAUNCH + (REGISTERS_AT_LAUNCH - PRODUCER_REGISTERS) / CONSUMERS / 8 * 8)
#define SLOT_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define BOXED_COLUMNS (BLOCK_N / SLOT_COLUMNS * SLOT_COLUMNS)

INLINE void start_step(T (&sums)[BLOCK_N / 2], const ring_cursor &ring, int consumer, bool add) {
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
INLINE void multiply_steps(T (&sums)[BLOCK_N / 2], ring_cursor &ring, int consumer, int steps,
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
INLINE void multiply_block(T (&sums)[BLOCK_N / 2], ring_cursor &ring, int consumer, int steps) {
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
INLINE void store_through_slots(const T (&sums)[BLOCK_N / 2], const row_writer (&rows)[2],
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
INLINE void store_directly(const T (&sums)[BLOCK_N / 2], const row_writer (&rows)[2]) {
    if constexpr (first < BLOCK_N) {
        UNROLL
        for (int below = 0; below < 2; below++)
            rows[below].shifted(first).template store<(BLOCK_N - first) / 8>(
                [&](int j, int e) { return sums[first / 2 + 4 * j + 2 * below + e]; });
    }
}

#define MAP_PARAMETER(name) const __grid_constant__ tensor_map name

/* `a_layers` and `b_layers` are how far a matrix's planes are from the last one's: 0 if shared. */
KERNEL(ITEMS, RESIDENT)
#if CLUSTER > 1
__cluster_dims__(CLUSTER, 1, 1)
#endif
matmul_hopper(
#if A_GATHERED
    const char *a,
#else
    MAP_PARAMETER(a_map), MAP_PARAMETER(a_edge), int a_layers,
#endif
    MAP_PARAMETER(b_map), MAP_PARAMETER(b_edge), int b_layers, int band, int job_count,
    JOB_PARAMETERS
#if STORES_BOXES
    , MAP_PARAMETER(c_map)
#endif
) {
    extern __shared__ __align__(1024) char memory[];
    ring_cursor ring{shared_address(memory)};
    const int warp = __shfl_sync(~0U, ITEM / 32, 0);
    const bool is_requester = warp == 4 * CONSUMERS;
    int index = GROUP / CLUSTER;
    block_job job;
    auto take_job = [&] {
        job = find_block(index, CLUSTER * BLOCK_M, BLOCK_N, band, m, n, all_steps, slices,
                         slice_steps);
        job.row += GROUP % CLUSTER * BLOCK_M;
        return true;
    };
    auto take_next_job = [&] { return (index += GROUPS / CLUSTER) < job_count && take_job(); };
    auto a_boxes = [&] {
#if A_GATHERED
        return box_reader<0, 64, false, 1>(nullptr, nullptr, 0, 0, 0);
#else
        return box_reader<BLOCK_M, 64, A_TURNED, 1>(&a_map, &a_edge, job.row, m,
                                                    job.matrix * a_layers);
#endif
    };
    auto b_boxes = [&] {
        return box_reader<BLOCK_N, B_BOX_LINES, B_TURNED, CLUSTER>(&b_map, &b_edge, job.column, n,
                                                                   job.matrix * b_layers);
    };
    auto request_boxes = [&](const step_cursor &at) {
        int step = job.first_step + at.step;
        barrier_expect(ring.full(), a_boxes().step_bytes() + b_boxes().step_bytes());
        a_boxes().request(ring.data(), at.a_plane, step, ring.full());
        b_boxes().request(ring.data() + B_START, at.b_plane(), step, ring.full());
    };

    if (ITEM < STAGES) {
        ring_cursor mine{ring.start, ITEM};
        barrier_init(mine.full(), 1 + GATHERERS);
        barrier_init(mine.empty(), 4 * CONSUMERS * CLUSTER);
        fence_for_tma();
    }
    take_job();
    /* The cache is coherent, so it can be filled while the kernel before may still be writing. */
    if (is_requester && is_elected()) {
        NO_UNROLL
        for (int step = 0; step < MIN(PREFETCHED_STEPS, job.steps); step++) {
            a_boxes().prefetch(job.first_step + step);
            b_boxes().prefetch(job.first_step + step);
        }
    }
    sync_cluster();
    AWAIT_TURN();
    YIELD_TURN();
    HEED_GUARD();

    if (warp >= 4 * CONSUMERS) {
        if constexpr (TRADES_REGISTERS)
            give_up_registers<PRODUCER_REGISTERS>();
#if A_GATHERED
        do {
            line_gatherer<BLOCK_M, GATHERERS> lines(a, GATHER_SHAPE(job.matrix), job.row, m);
            produce(ring, job.steps, [&](const step_cursor &at) {
                if (is_requester && is_elected())
                    request_boxes(at);
                lines.request(memory + ring.stage * STAGE_BYTES, 0,
                              (long)(job.first_step + at.step) * STEP_BYTES, k_bytes);
                barrier_arrive_after_copies(ring.full());
            });
        } while (take_next_job());
        if (is_requester)
            drain(ring);
        wait_for_copies();
#else
        if (is_requester && is_elected()) {
            do
                produce(ring, job.steps, request_boxes);
            while (take_next_job());
            drain(ring);
        }
#endif
        __syncwarp();
    } else {
        if constexpr (TRADES_REGISTERS)
            take_registers<CONSUMER_REGISTERS>();
        T sums[BLOCK_N / 2] = {};
        int slot = 0;
        do {
            multiply_block(sums, ring, warp / 4, job.steps);
            int row = job.row + 16 * warp;
            if (row >= m)
                continue;
            BIND_TARGET(out, job.result);
            int column = job.column + ITEM % 4 * 2;
            const row_writer rows[2] = {{out, row + ITEM % 32 / 4, column, m, n},
                                        {out, row + ITEM % 32 / 4 + 8, column, m, n}};
#if STORES_BOXES
            if (beta == 0) {
                store_through_slots(sums, rows, memory + SLOTS_START + warp * SLOTS * SLOT_BYTES,
                                    slot, &c_map, row, job, n);
                store_directly<BOXED_COLUMNS>(sums, rows);
                continue;
            }
#endif
            store_directly<0>(sums, rows);
        } while (take_next_job());
        wait_for_stores<0>();
    }
    /* No block may end while another can still arrive at its barriers. */
    if (CLUSTER > 1)
        sync_cluster();
}
