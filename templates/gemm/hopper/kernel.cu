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
 * boxes and broadcasts them. The consumers are in hopper_wgmma.cu and hopper_doubles.cu.
 *
 * RESIDENT      blocks on each multiprocessor, so that one's stalls hide behind the other
 * SHARE_TAIL    see hopper_tail.cu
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
    MAP_PARAMETER(b_map), MAP_PARAMETER(b_edge), int b_layers,
    TAIL_PARAMETERS int band, int job_count, JOB_PARAMETERS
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
    auto find_job = [&](int number) {
        job = find_block(number, CLUSTER * BLOCK_M, BLOCK_N, band, m, n, all_steps, slices,
                         slice_steps);
        job.row += GROUP % CLUSTER * BLOCK_M;
        return true;
    };
#if SHARE_TAIL
    tail_cursor tail TAIL_VALUES;
    auto take_job = [&] {
        int number = index, first_step, steps;
        if (!tail.take(number, first_step, steps))
            return false;
        find_job(number);
        job.first_step = first_step;
        job.steps = steps;
        return true;
    };
    auto take_next_job = [&] {
        index += GROUPS;
        return take_job();
    };
#else
    auto take_job = [&] { return find_job(index); };
    auto take_next_job = [&] { return (index += GROUPS / CLUSTER) < job_count && take_job(); };
#endif
    auto a_boxes = [&] {
#if A_GATHERED
        return box_reader<0, 64, false, 1>(nullptr, nullptr, 0, 0, 0);
#else
        return box_reader<BLOCK_M, A_BOX_LINES, A_TURNED, 1>(&a_map, &a_edge, job.row, m,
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
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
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
        warp_sums sums = {};
        [[maybe_unused]] int slot = 0;
        do {
            multiply_block(sums, ring, memory, warp, job.steps);
#if SHARE_TAIL
            if (tail.part >= 0) {
                store_part(sums, own_sums(parts, tail.part, warp));
                continue;
            }
#endif
            BIND_TARGET(out, job.result);
#if IS_DOUBLE
            store_sums(sums, out, job, warp, m, n);
#else
            int row = job.row + 16 * warp;
            if (row >= m)
                continue;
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
#endif
        } while (take_next_job());
        wait_for_stores<0>();
    }
    /* No block may end while another can still arrive at its barriers. */
    if (CLUSTER > 1)
        sync_cluster();
}
