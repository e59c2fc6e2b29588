/* Matmul on Hopper's tensor cores. A block stays on its multiprocessor and takes one BLOCK_M x
 * BLOCK_N of C after another. One thread asks the tensor memory accelerator for steps, into a ring of
 * STAGES stages; each consuming warpgroup multiplies 64 rows of them.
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
 * RESIDENT            blocks on each multiprocessor, so that one's stalls hide behind the other
 * A_TURNED, B_TURNED  the factor is not k-major: its box holds 64 of k, each 64 along the side
 * A_GATHERED          the whole producing warpgroup copies A by cp.async, in the same layout
 * STORES_BOXES        C is aligned and has no gaps, so results can leave through the slots */

#define CONSUMERS (BLOCK_M / 64)
#define ITEMS (128 * (CONSUMERS + 1))
#define BOX_BYTES (64 * STEP_BYTES)
#define B_START (CONSUMERS * BOX_BYTES)
#define STAGE_BYTES ((BLOCK_M + BLOCK_N) * STEP_BYTES)
#define SLOT_BYTES (16 * STEP_BYTES)
#define SLOTS_START (STAGES * STAGE_BYTES)
#define PRODUCERS (A_GATHERED ? 128 : 1)
#define PRODUCER_REGISTERS (A_GATHERED ? 72 : 40)
#define CONSUMER_REGISTERS ((504 - PRODUCER_REGISTERS) / 2)
#define BARRIERS_START (SLOTS_START + 4 * CONSUMERS * SLOTS * SLOT_BYTES)

/* A place in the ring. A barrier's parity flips on each lap. */
struct ring_cursor {
    uint start;
    int stage = 0;
    int lap = 0;

    __device__ uint data() const {
        return start + stage * STAGE_BYTES;
    }

    __device__ uint full() const {
        return start + BARRIERS_START + 16 * stage;
    }

    __device__ uint empty() const {
        return full() + 8;
    }

    __device__ void advance() {
        if (++stage == STAGES) {
            stage = 0;
            lap ^= 1;
        }
    }
};

INLINE void request_a(const ring_cursor &ring, const tensor_map *map, int row, int depth, int layer) {
    UNROLL
    for (int box = 0; box < CONSUMERS; box++) {
        int side = row + 64 * box;
        load_box(ring.data() + box * BOX_BYTES, map, A_TURNED ? side : depth,
                 A_TURNED ? depth : side, layer, ring.full());
    }
}

INLINE void request_b(const ring_cursor &ring, const tensor_map *map, int column, int depth,
                      int layer, int rank) {
    UNROLL
    for (int box = 0; box < BLOCK_N / 64; box++) {
        int side = column + 64 * box;
        int x = B_TURNED ? side : depth;
        int y = B_TURNED ? depth : side;
        uint to = ring.data() + B_START + box * BOX_BYTES;
        if (CLUSTER == 1)
            load_box(to, map, x, y, layer, ring.full());
        else if (box % CLUSTER == rank)
            broadcast_box(to, map, x, y, layer, ring.full());
    }
}

/* Tells every block of the cluster that this warp has finished with a stage. */
INLINE void release(uint empty) {
    if (ITEM % 32 < CLUSTER)
        barrier_arrive(empty, ITEM % 32);
}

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
                                const block_job &job) {
    const int columns = STEP_BYTES / sizeof(RESULT);
    int lane = ITEM % 32;
    UNROLL
    for (int first = 0; first < BLOCK_N; first += columns) {
        char *to = slots + slot * SLOT_BYTES;
        slot = (slot + 1) % SLOTS;
        if (lane == 0)
            wait_for_stores<SLOTS - 1>();
        __syncwarp();
        UNROLL
        for (int right = 0; right < columns; right += 8) {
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
    MAP_PARAMETER(a_map), int a_layers,
#endif
    MAP_PARAMETER(b_map), int b_layers, int band, int job_count, JOB_PARAMETERS
#if STORES_BOXES
    , MAP_PARAMETER(c_map)
#endif
) {
    extern __shared__ __align__(1024) char memory[];
    HEED_GUARD();
    ring_cursor ring{shared_address(memory)};
    const int rank = GROUP % CLUSTER;
    const int warp = __shfl_sync(~0U, ITEM / 32, 0);
    auto job_at = [&](int index) {
        block_job job = find_block(index, CLUSTER * BLOCK_M, BLOCK_N, band, m, n, all_steps, slices,
                                   slice_steps);
        job.row += rank * BLOCK_M;
        return job;
    };
    if (ITEM < STAGES) {
        ring_cursor mine{ring.start, ITEM};
        barrier_init(mine.full(), 1 + (A_GATHERED ? PRODUCERS : 0));
        barrier_init(mine.empty(), 4 * CONSUMERS * CLUSTER);
        fence_for_tma();
    }
    sync_cluster();

    if (warp >= 4 * CONSUMERS) {
        if constexpr (CONSUMERS > 1)
            give_up_registers<PRODUCER_REGISTERS>();
        int producer = ITEM - 128 * CONSUMERS;
        for (int index = GROUP / CLUSTER; index < job_count && producer < PRODUCERS;
             index += GROUPS / CLUSTER) {
            block_job job = job_at(index);
#if A_GATHERED
            line_gatherer<BLOCK_M, PRODUCERS> a_reader(a, GATHER_SHAPE(job.matrix), job.row, m);
#endif
            step_cursor at;
            for (int left = PASSES * job.steps; left > 0; left--) {
                int depth = (job.first_step + at.step) * STEP_DEPTH;
                barrier_wait_or_trap(ring.empty(), ring.lap ^ 1);
                if (PRODUCERS == 1 || producer == 0) {
                    barrier_expect(ring.full(), STAGE_BYTES - (A_GATHERED ? B_START : 0));
#if !A_GATHERED
                    request_a(ring, &a_map, job.row, depth, job.matrix * a_layers + at.a_plane);
#endif
                    request_b(ring, &b_map, job.column, depth, job.matrix * b_layers + at.b_plane(),
                              rank);
                }
#if A_GATHERED
                a_reader.request(memory + ring.stage * STAGE_BYTES, 0, (long)depth * INPUT_BYTES,
                                 k_bytes);
                barrier_arrive_after_copies(ring.full());
#endif
                at.advance(job.steps);
                ring.advance();
            }
        }
        /* It sees the last stages out, so that its trap bounds the consumers' waits too. */
        for (int left = STAGES; left > 0 && producer == 0; left--, ring.advance())
            barrier_wait_or_trap(ring.empty(), ring.lap ^ 1);
        if (A_GATHERED)
            wait_for_copies();
        __syncwarp();
    } else {
        if constexpr (CONSUMERS > 1)
            take_registers<CONSUMER_REGISTERS>();
        T sums[BLOCK_N / 2] = {};
        int slot = 0;
        for (int index = GROUP / CLUSTER; index < job_count; index += GROUPS / CLUSTER) {
            block_job job = job_at(index);
            multiply_block(sums, ring, warp / 4, job.steps);
            BIND_TARGET(out, job.result);
            int row = job.row + 16 * warp;
            int column = job.column + ITEM % 4 * 2;
            const row_writer rows[2] = {{out, row + ITEM % 32 / 4, column, m, n},
                                        {out, row + ITEM % 32 / 4 + 8, column, m, n}};
#if STORES_BOXES
            if (beta == 0) {
                store_through_slots(sums, rows, memory + SLOTS_START + warp * SLOTS * SLOT_BYTES,
                                    slot, &c_map, row, job);
                continue;
            }
#endif
            UNROLL
            for (int below = 0; below < 2; below++)
                rows[below].store<BLOCK_N / 8>(
                    [&](int j, int e) { return sums[4 * j + 2 * below + e]; });
        }
        wait_for_stores<0>();
    }
    /* No block may end while another can still arrive at its barriers. */
    if (CLUSTER > 1)
        sync_cluster();
}
