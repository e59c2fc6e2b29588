/* Sliced-K, with WARP_K, for weights in 4 bits and up to 16 columns. Widening is most of that work,
 * so all multiprocessors should have equally many rows. wgmma takes those only 64 at a time, but
 * mma.sync a tile of 16. Each warp of a consumer takes one step of every run, for all its tiles:
 *
 *                    |  warp 0  |  warp 1  |  warp 2  |  warp 3  |     a run of four steps
 *     rows  0..15    |                consumer 0                 |
 *     rows 16..31    |                consumer 1                 |     BLOCK_M is 80
 *     rows 32..47    |                consumer 0                 |
 *     rows 48..63    |                consumer 1                 |
 *     rows 64..79    |                consumer 0                 |
 *
 * Warp w also stands for the consumer's tile w. It fetches that tile's scales, and shows them to
 * the others in shared memory. In the end it gets their sums, by cluster_sum.cu. */
#pragma once

#include "register_steps.cu"

/* The block's tile that a warp stands for. Some of the last may not exist. */
INLINE int tile_of_warp(uint warp) {
    return warp / 4 + warp % 4 * ROW_CONSUMERS;
}

#if WARP_K > 1

#define ROW_TILES (BLOCK_M / 16)
#define COLUMN_TILES (WGMMA_N / 8)
#define TILE_BYTES (WARP_ROWS * STEP_BYTES) /* from one to the next */

/* The compiler would sooner work out a lane's offset anew for each run than keep it. */
INLINE uint kept(uint value) {
    return __shfl_sync(~0U, value, ITEM);
}

/* The `held` groups of a consumer's four warps, by tile, holder and row. It has one copy for this
 * span and one for the next, so a barrier to each span is enough. */
struct group_table {
    static constexpr int holder_bytes = 8 * sizeof(uint4), tile_bytes = 4 * holder_bytes;
    char *memory;
    int consumer;
    uint written, first_read, next_read; /* offsets */

    __device__ __forceinline__ group_table(char *memory, int consumer, uint step)
        : memory(memory + TABLES_START), consumer(consumer) {
        const uint lane = (uint)ITEM % 32, group = step * STEP_DEPTH / GROUP_SIZE;
        const uint row = consumer * TABLE_BYTES + lane / 4 * sizeof(uint4);
        written = kept(row + step * tile_bytes + lane % 4 * holder_bytes);
        first_read = kept(row + group / 2 * holder_bytes + group % 2 * sizeof(uint2));
    }

    __device__ __forceinline__ void start_span(weight_groups &own, bool has_tile) {
        written ^= TABLE_BYTES / 2;
        next_read = first_read ^= TABLE_BYTES / 2;
        own.hold_fetched();
        *(uint4 *)(memory + written) = {own.held[0].x, own.held[0].y, own.held[1].x, own.held[1].y};
        sync_warpgroup(consumer);
        if (has_tile)
            own.fetch();
    }

    /* Those of the next run, by tile and by half of the step. */
    __device__ __forceinline__ void read(uint2 (&groups)[WARP_TILES][2]) {
        UNROLL
        for (int i = 0; i < 2 * WARP_TILES; i++)
            groups[i / 2][i % 2] =
                ((const uint2 *)(memory + next_read + i / 2 * tile_bytes))[i % 2 * 32 / GROUP_SIZE];
        next_read += RUN_GROUPS / 2 * holder_bytes;
    }
};

/* What a warp takes from a stage. Each `half` of its step is a word of codes, and two fragments. */
struct step_operands {
    uint a_line, b_line;        /* offsets */
    uint codes[WARP_TILES][4];  /* by half, and then by row */
    uint b[2][COLUMN_TILES][4]; /* by half */

    __device__ __forceinline__ step_operands(int first_tile, int step) {
        const int lane = (uint)ITEM % 32;
        a_line = kept(swizzle(line_of_row(first_tile, lane % 16), 32 * step + (lane & 16)));
        b_line = kept(B_START + step * B_STEP_BYTES + swizzle(lane % 8, lane / 8 * 16));
    }

    __device__ __forceinline__ void load(uint stage) {
        UNROLL
        for (int tile = 0; tile < WARP_TILES; tile++)
            load_matrices(codes[tile], stage + a_line + tile * ROW_CONSUMERS * TILE_BYTES);
        UNROLL
        for (int i = 0; i < 2 * COLUMN_TILES; i++) {
            const int half = i / COLUMN_TILES, j = i % COLUMN_TILES;
            load_matrices(b[half][j], stage + (b_line ^ 64 * half) + 8 * j * STEP_BYTES);
        }
    }

    __device__ __forceinline__ void multiply(T *sums, int tile, int half, uint2 held) const {
        i4_group group;
        group.set(held);
        UNROLL
        for (int i = 0; i < 2; i++) {
            uint a[4];
            UNROLL
            for (int below = 0; below < 2; below++)
                group.widen(a, below, codes[tile][2 * half + below] >> 8 * i);
            UNROLL
            for (int j = 0; j < COLUMN_TILES; j++)
                multiply_matrices(sums + 4 * j, a, b[half][j][2 * i], b[half][j][2 * i + 1]);
        }
    }
};

/* `own_tile` is the one that this warp stands for, and `share` that of cluster_sum.cu. */
INLINE void multiply_slices(T (&acc)[WARP_TILES][BLOCK_N / 2], pipeline &pipe, a_fragments &a,
                            char *memory, uint own_tile, int share, const block_job &job) {
    const int first_tile = own_tile % ROW_CONSUMERS, step = own_tile / ROW_CONSUMERS;
    const int last_tile = first_tile + (WARP_TILES - 1) * ROW_CONSUMERS;
    const bool has_last = ROW_TILES % ROW_CONSUMERS == 0 || last_tile < ROW_TILES;
    if (own_tile < ROW_TILES)
        a.start_job(job, own_tile);
    group_table table(memory, share * ROW_CONSUMERS + first_tile, step);
    step_operands in(first_tile, step);
    pipe.start = __shfl_sync(~0U, pipe.start, 0); /* as `kept`, but it stays uniform */
    auto start_span = [&] { table.start_span(a.groups, own_tile < ROW_TILES); };
    take_runs(job.steps, start_span, [&](int) {
        uint2 groups[WARP_TILES][2];
        table.read(groups);
        mbarrier_wait(pipe.full(), pipe.phase);
        in.load(pipe.data());
        release_after_loads(pipe.empty());
        pipe.advance(CONSUMER_K);
        UNROLL
        for (int tile = 0; tile < WARP_TILES; tile++)
            if (tile < WARP_TILES - 1 || has_last) {
                in.multiply(acc[tile], tile, 0, groups[tile][0]);
                in.multiply(acc[tile], tile, 1, groups[tile][1]);
            }
    });
    UNROLL
    for (auto &sums : acc) {
        UNROLL
        for (int i = 0; i < WGMMA_N / 2; i++)
            sums[i] *= a_fragments::gain;
    }
}

#endif
