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
 * A_TURNED, B_TURNED  the factor is not k-major: its box holds 64 of k, each 64 along the side */

#define CONSUMERS (BLOCK_M / 64)
#define ITEMS (128 * (CONSUMERS + 1))
#define BOX_BYTES (64 * STEP_BYTES)
#define B_START (CONSUMERS * BOX_BYTES)
#define STAGE_BYTES ((BLOCK_M + BLOCK_N) * STEP_BYTES)
#define SLOT_BYTES (16 * STEP_BYTES)
#define SLOTS_START (STAGES * STAGE_BYTES)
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

INLINE void request_step(const ring_cursor &ring, const tensor_map *a_map, const tensor_map *b_map,
                         const block_job &job, int depth, int a_layer, int b_layer, int rank) {
    barrier_wait(ring.empty(), ring.lap ^ 1);
    barrier_expect(ring.full(), STAGE_BYTES);
    UNROLL
    for (int box = 0; box < CONSUMERS; box++) {
        int side = job.row + 64 * box;
        load_box(ring.data() + box * BOX_BYTES, a_map, A_TURNED ? side : depth,
                 A_TURNED ? depth : side, a_layer, ring.full());
    }
    UNROLL
    for (int box = 0; box < BLOCK_N / 64; box++) {
        int side = job.column + 64 * box;
        int x = B_TURNED ? side : depth;
        int y = B_TURNED ? depth : side;
        uint to = ring.data() + B_START + box * BOX_BYTES;
        if (CLUSTER == 1)
            load_box(to, b_map, x, y, b_layer, ring.full());
        else if (box % CLUSTER == rank)
            broadcast_box(to, b_map, x, y, b_layer, ring.full());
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

/* A thread holds columns 2 (lane % 4) and the next of every 8, in rows lane / 4 and 8 below. */
INLINE void store_through_slots(const T (&sums)[BLOCK_N / 2], char *slots, int &slot,
                                const tensor_map *c_map, int row, const block_job &job, T alpha) {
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
        for (int i = 0; i < columns / 2; i += 2) {
            int byte = (i / 4 * 8 + lane % 4 * 2) * sizeof(RESULT);
            write_pair((RESULT *)(to + swizzle(lane / 4 + i % 4 * 4, byte)),
                       alpha * sums[first / 2 + i], alpha * sums[first / 2 + i + 1]);
        }
        fence_for_tma();
        __syncwarp();
        if (lane == 0)
            store_box(c_map, job.column + first, row, job.result, shared_address(to));
    }
}

INLINE void store_directly(const T (&sums)[BLOCK_N / 2], RESULT *c, long ldc, int m, int n, int row,
                           int column, T alpha, T beta) {
    row += ITEM % 32 / 4;
    column += ITEM % 4 * 2;
    c += row * ldc + column;
    UNROLL
    for (int below = 0; below < 2; below++)
        store_row<BLOCK_N / 8>(c + 8 * below * ldc, row + 8 * below < m ? n - column : 0,
                               [&](int j, int e) { return sums[4 * j + 2 * below + e]; }, alpha, beta);
}

#define MAP_PARAMETER(name) const __grid_constant__ tensor_map name

/* `a_layers` and `b_layers` are how far a matrix's planes are from the last one's: 0 if shared. */
KERNEL(ITEMS, 1)
#if CLUSTER > 1
__cluster_dims__(CLUSTER, 1, 1)
#endif
matmul_hopper(MAP_PARAMETER(a_map), MAP_PARAMETER(b_map), int a_layers, int b_layers, CUT_PARAMETERS,
              int band, int job_count, RESULT_PARAMETERS
#if C_ALIGNED
              , MAP_PARAMETER(c_map)
#endif
) {
    extern __shared__ __align__(1024) char memory[];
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
        barrier_init(mine.full(), 1);
        barrier_init(mine.empty(), 4 * CONSUMERS * CLUSTER);
        fence_for_tma();
    }
    sync_cluster();

    if (warp >= 4 * CONSUMERS) {
        if constexpr (CONSUMERS > 1)
            give_up_registers<40>();
        for (int index = GROUP / CLUSTER; index < job_count && ITEM == 128 * CONSUMERS;
             index += GROUPS / CLUSTER) {
            block_job job = job_at(index);
            step_cursor at;
            for (int left = PASSES * job.steps; left > 0; left--) {
                request_step(ring, &a_map, &b_map, job, (job.first_step + at.step) * STEP_DEPTH,
                             job.matrix * a_layers + at.a_plane, job.matrix * b_layers + at.b_plane(),
                             rank);
                at.advance(job.steps);
                ring.advance();
            }
        }
        __syncwarp();
    } else {
        if constexpr (CONSUMERS > 1)
            take_registers<232>();
        T sums[BLOCK_N / 2] = {};
        int slot = 0;
        for (int index = GROUP / CLUSTER; index < job_count; index += GROUPS / CLUSTER) {
            block_job job = job_at(index);
            NO_UNROLL
            for (int weight = PLANES - 1; weight >= 0; weight--) {
                multiply_steps(sums, ring, warp / 4, (weight + 1) * job.steps, weight < PLANES - 1);
                if (weight > 0) {
                    UNROLL
                    for (T &sum : sums)
                        sum *= 256;
                }
            }
            int row = job.row + 16 * warp;
#if C_ALIGNED
            if (beta == 0) {
                store_through_slots(sums, memory + SLOTS_START + warp * SLOTS * SLOT_BYTES, slot,
                                    &c_map, row, job, alpha);
                continue;
            }
#endif
            store_directly(sums, c + job.result * stride_c, ldc, m, n, row, job.column, alpha, beta);
        }
        wait_for_stores<0>();
    }
    /* No block may end while another can still arrive at its barriers. */
    if (CLUSTER > 1)
        sync_cluster();
}
