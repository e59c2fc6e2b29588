/* hopper.cu's shared memory, and how steps get there. Each of the STAGES stages has a barrier that
 * tells when it is full, and one for when it is empty again.
 *
 *     | stage 0: A, B | stage 1 | ... | slots for results | barriers |
 *
 * A_TURNED, B_TURNED        the factor is not k-major: its boxes are square, with a line for each k
 * A_BOX_LINES, B_BOX_LINES  STEP_DEPTH if turned; else 64, or 32 for a block that needs it */

#define CONSUMERS (BLOCK_M / 64)
#define BOX_BYTES (64 * STEP_BYTES)
#define B_START (CONSUMERS * BOX_BYTES)
#define WHOLE_BOXES(lines) (((lines) + STEP_DEPTH - 1) / STEP_DEPTH * STEP_DEPTH)
#define STAGE_BYTES ((BLOCK_M + (B_TURNED ? WHOLE_BOXES(BLOCK_N) : BLOCK_N)) * STEP_BYTES)
#define SLOT_BYTES (16 * STEP_BYTES)
#define SLOTS_START (STAGES * STAGE_BYTES)
#define BARRIERS_START (SLOTS_START + STORES_BOXES * 4 * CONSUMERS * SLOTS * SLOT_BYTES)
#define MAP_ELEMENTS (INPUT_BYTES == 16 ? 2 : 1) /* a map sees a c128 as two */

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

/* A block's `side` lines of a factor, in boxes of `box_lines` that `sharers` blocks take in turn.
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
                    (turned ? first + line : depth) * MAP_ELEMENTS, turned ? depth : first + line);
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
        if (IS_DOUBLE && CLUSTER == 1) /* see release_after_loads */
            fence_for_tma();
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
