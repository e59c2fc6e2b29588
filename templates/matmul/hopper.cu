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
 * B_BOX_LINES         64, or 32 for a k-major B whose block is not whole boxes of 64
 * A_GATHERED          the whole producing warpgroup copies A by cp.async, in the same layout
 * STORES_BOXES        C is aligned and has no gaps, so results can leave through the slots */

#define CONSUMERS (BLOCK_M / 64)
#define ITEMS (128 * (CONSUMERS + 1))
#define BOX_BYTES (64 * STEP_BYTES)
#define B_START (CONSUMERS * BOX_BYTES)
#define WHOLE_BOXES(lines) (((lines) + 63) / 64 * 64)
#define STAGE_BYTES ((BLOCK_M + (B_TURNED ? WHOLE_BOXES(BLOCK_N) : BLOCK_N)) * STEP_BYTES)
#define SLOT_BYTES (16 * STEP_BYTES)
#define SLOTS_START (STAGES * STAGE_BYTES)
#define GATHERERS (A_GATHERED ? 128 : 0)
#define PREFETCHED_STEPS 2
#define TRADES_REGISTERS (CONSUMERS > 1 && RESIDENT == 1)
#define REGISTERS_AT_LAUNCH (65536 / ITEMS / 8 * 8)
#define PRODUCER_REGISTERS (A_GATHERED ? 72 : 56)
#define CONSUMER_REGISTERS                                                                         \
    (REGISTERS_AT_LAUNCH + (REGISTERS_AT_LAUNCH - PRODUCER_REGISTERS) / CONSUMERS / 8 * 8)
#define SLOT_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define BOXED_COLUMNS (BLOCK_N / SLOT_COLUMNS * SLOT_COLUMNS)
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

/* A block's `side` lines of a factor, in boxes of `box_lines` that `sharers` blocks ask for in turn.
 * The accelerator is slow to fill in what lies past a factor's edge, so it is not asked for that:
 * `edge` has shorter boxes. The lines left as they were give sums that are never stored. */
template <int side, int box_lines, bool turned, int sharers> struct box_reader {
    const tensor_map *map, *edge;
    int first, lines, layer;

    __device__ box_reader(const tensor_map *map, const tensor_map *edge, int first, int extent,
                          int layer)
        : map(map), edge(edge), first(first), lines(MAX(0, MIN(side, extent - first))),
          layer(layer) {}

    __device__ int step_bytes() const {
        return (turned ? WHOLE_BOXES(lines) : lines) * STEP_BYTES;
    }

    /* Calls `use(line, map, x, y)` for each box that this block asks for. */
    template <class Use> __device__ __forceinline__ void for_each_box(int step, Use use) const {
        int depth = step * STEP_DEPTH;
        UNROLL
        for (int line = 0; line < side; line += box_lines)
            if (line < lines && line / box_lines % sharers == GROUP % sharers)
                use(line, turned || line + box_lines <= lines ? map : edge,
                    turned ? first + line : depth, turned ? depth : first + line);
    }

    __device__ void prefetch(int step) const {
        for_each_box(step, [&](int, const tensor_map *of, int x, int y) {
            prefetch_box(of, x, y, layer);
        });
    }

    __device__ void request(uint to, int plane, int step, uint barrier) const {
        for_each_box(step, [&](int line, const tensor_map *of, int x, int y) {
            (sharers == 1 ? load_box : broadcast_box)(to + line * STEP_BYTES, of, x, y,
                                                      layer + plane, barrier);
        });
    }
};

/* Calls `fill` for each step of a job, once its stage is free. */
template <class Fill> INLINE void produce(ring_cursor &ring, int steps, Fill fill) {
    step_cursor at;
    NO_UNROLL
    for (int left = PASSES * steps; left > 0; left--, at.advance(steps), ring.advance()) {
        barrier_wait_or_trap(ring.empty(), ring.lap ^ 1);
        fill(at);
    }
}

/* A producer sees the last stages out, so that its trap bounds the consumers' waits too. */
INLINE void drain(ring_cursor &ring) {
    NO_UNROLL
    for (int left = STAGES; left > 0; left--, ring.advance())
        barrier_wait_or_trap(ring.empty(), ring.lap ^ 1);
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
