/* The main loop for the tensor cores of sm_80 and later, by mma.sync. Steps go by cp.async into a
 * pipeline of STAGES stages, and each warp multiplies WARP_M x WARP_N of the block: see
 * fragments.cu.
 *
 *     a stage                       the block
 *     | BLOCK_M of A, one step |    | warp 0 | warp 1 |
 *     | BLOCK_N of B, one step |    | warp 2 | warp 3 |
 *
 * Doubles leave no room for two slabs in registers, and have slow products. So each fragment is
 * loaded as its registers fall free, and no branch keeps the requests from between the products.
 *
 * A_TRANSPOSED, B_TRANSPOSED  the operand is not k-major */
#pragma once

#include "../residual.cu"
#include "../row_writer.cu"
#include "fragments.cu"

#define WARPS_ACROSS (BLOCK_N / WARP_N)
#define ITEMS (32 * BLOCK_M / WARP_M * WARPS_ACROSS)
#define B_START LINES_BYTES(BLOCK_M, A_TRANSPOSED)
#define STAGE_BYTES (B_START + LINES_BYTES(BLOCK_N, B_TRANSPOSED))
#define RASTER_GROUP 8

INLINE void cp_async_commit() {
    asm volatile("cp.async.commit_group;");
}

/* Returns once all but the latest `pending` steps have arrived, for the whole block. */
template <int pending> INLINE void wait_for_steps() {
    asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
    BARRIER();
}

/* One item's view of a block's `side` lines of an operand. Eight items share a line. An unaligned
 * operand that is too small to be worth repacking is read `by_elements`. */
template <int side, bool by_elements> struct line_reader {
    const char *start;
    long pitch, plane;
    int lines; /* how many the operand has from this item's first on */

    __device__ line_reader(LINES_PARAMETERS(operand), int matrix, int first, int extent)
        : start(operand + matrix * operand_stride + (first + ITEM / 8) * operand_pitch +
                ITEM % 8 * 16),
          pitch(operand_pitch), plane(operand_plane), lines(extent - first - ITEM / 8) {}

    /* Asks for the step that starts `byte` along k. */
    __device__ void request(char *to, int layer, long byte, long k_bytes) const {
        const char *from = start + layer * plane + byte;
        long left = k_bytes - byte - ITEM % 8 * 16;
        to += swizzle(ITEM / 8, ITEM % 8 * 16);
        UNROLL
        for (int line = 0; line < side; line += ITEMS / 8)
            if constexpr (by_elements) {
                const E *source = (const E *)(from + line * pitch);
                E held[CHUNK];
                UNROLL
                for (int e = 0; e < CHUNK; e++)
                    held[e] = e * (int)sizeof(E) < left && line < lines ? source[e] : 0;
                store_chunk(to + line * STEP_BYTES, held);
            } else {
                cp_async<false>(to + line * STEP_BYTES, from + line * pitch,
                                  left > 0 && line < lines);
            }
    }
};

/* The same for a transposed operand, whose lines run along the side. */
template <int side> struct transposed_reader {
    static const uint CHUNKS = side / CHUNK;
    const char *start;
    long pitch;
    int room; /* how far the operand goes on along the side, from this item's first chunk */

    __device__ transposed_reader(LINES_PARAMETERS(operand), int matrix, int first, int extent)
        : start(operand + matrix * operand_stride + k_of_line(ITEM / CHUNKS) * operand_pitch +
                (long)first * INPUT_BYTES + ITEM % CHUNKS * 16),
          pitch(operand_pitch), room(extent - first - ITEM % CHUNKS * CHUNK) {}

    __device__ void request(char *to, int, long byte, long k_bytes) const {
        const char *from = start + (ulong)byte / INPUT_BYTES * pitch;
        int left = (ulong)(k_bytes - byte) / INPUT_BYTES - k_of_line(ITEM / CHUNKS);
        to += ITEM / CHUNKS * TRANSPOSED_PITCH(side) + ITEM % CHUNKS * 16;
        UNROLL
        for (int i = 0; i < STEP_DEPTH * CHUNKS; i += ITEMS) {
            int line = i / CHUNKS, chunk = i % CHUNKS;
            cp_async<false>(to + line * TRANSPOSED_PITCH(side) + chunk * 16,
                              from + k_of_line(line) * pitch + chunk * 16,
                              k_of_line(line) < left && chunk * CHUNK < room);
        }
    }
};

/* A thread has two rows of each tile. Their residual is loaded some rows before its use, into the
 * registers that the fragments have left. */
INLINE void store_tiles(const T (&acc)[TILES_M][TILES_N][4], target out, int row, int column, int m,
                        int n) {
    const int rows = 2 * TILES_M;
    const int ahead = MAX(1, 128 / (int)sizeof(held_residual[TILES_N / 2]));
    held_residual held[rows][TILES_N / 2];
    auto fetch = [&](int i) {
        UNROLL
        for (int j = 0; j < TILES_N / 2; j++)
            held[i][j] = row_writer(out, row + 8 * i, column, m, n).fetch_residual(16 * j);
    };
    UNROLL
    for (int i = 0; i < MIN(ahead, rows); i++)
        fetch(i);
    UNROLL
    for (int i = 0; i < rows; i++) {
        row_writer(out, row + 8 * i, column, m, n)
            .store<TILES_N>([&](int j, int e) { return acc[i / 2][j][i % 2 * 2 + e]; },
                            [&](int right) { return held[i][right / 16]; });
        if (i + ahead < rows)
            fetch(i + ahead);
    }
}

KERNEL(ITEMS, RESIDENT)
matmul_mma(LINES_PARAMETERS(a), LINES_PARAMETERS(b) LEVEL_PARAMETERS, JOB_PARAMETERS) {
    extern __shared__ __align__(128) char stages[];
    block_job job =
        find_block(GROUP, BLOCK_M, BLOCK_N, RASTER_GROUP, m, n, all_steps, slices, slice_steps);
#if TWO_LEVELS /* the readers know only of one */
    a += MATRIX_START(job.matrix, a_stride, outer_a);
    b += MATRIX_START(job.matrix, b_stride, outer_b);
    a_stride = b_stride = 0;
#endif
#if A_GATHERED
    line_gatherer<BLOCK_M, ITEMS> a_reader(a, 0, GATHER_SHAPE(job.matrix), job.row, m);
#elif A_TRANSPOSED
    transposed_reader<BLOCK_M> a_reader(a, a_pitch, a_plane, a_stride, job.matrix, job.row, m);
#else
    line_reader<BLOCK_M, A_BY_ELEMENTS> a_reader(a, a_pitch, a_plane, a_stride, job.matrix, job.row,
                                                 m);
#endif
#if B_GATHERED
    line_gatherer<BLOCK_N, ITEMS> b_reader(b, 0, GATHER_SHAPE(job.matrix), job.column, n);
#elif B_TRANSPOSED
    transposed_reader<BLOCK_N> b_reader(b, b_pitch, b_plane, b_stride, job.matrix, job.column, n);
#else
    line_reader<BLOCK_N, B_BY_ELEMENTS> b_reader(b, b_pitch, b_plane, b_stride, job.matrix,
                                                 job.column, n);
#endif
    int warp_row = ITEM / 32 / WARPS_ACROSS * WARP_M;
    int warp_column = ITEM / 32 % WARPS_ACROSS * WARP_N;

    /* A step past the end reads nothing but has a group, to keep the count for wait_for_steps. */
    step_cursor next;
    int unrequested = PASSES * job.steps;
    auto request_step = [&](int stage) {
        bool exists = unrequested-- > 0;
        if (exists || IS_DOUBLE) {
            long byte = (long)(job.first_step + next.step) * STEP_BYTES;
            long end = exists ? k_bytes : byte;
            a_reader.request(stages + stage, next.a_plane, byte, end);
            b_reader.request(stages + stage + B_START, next.b_plane(), byte, end);
            next.advance(job.steps);
        }
        cp_async_commit();
    };
    fragments two[2];
    const char *own_a = stages + warp_row * (A_TRANSPOSED ? INPUT_BYTES : STEP_BYTES);
    const char *own_b = stages + B_START + warp_column * (B_TRANSPOSED ? INPUT_BYTES : STEP_BYTES);
    auto load_slab = [&](int stage, int slab) {
        load_fragments(two[slab % 2], own_a + stage, own_b + stage, slab);
    };

    GRID_DEPENDENCY_WAIT();
    CHECK_GUARD();
    NO_UNROLL
    for (int stage = 0; stage < STAGES; stage++)
        request_step(stage * STAGE_BYTES);
    if constexpr (RESIDUAL) { /* a target that lived through the main loop would cost registers */
        BIND_TARGET(out, job.result);
        prefetch_residual<BLOCK_M, BLOCK_N, ITEMS>(out, job.row, job.column, m, n);
    }
    T acc[TILES_M][TILES_N][4] = {};
#if IS_SPLIT
    T totals[TILES_M][TILES_N][4] = {};
#else
    auto &totals = acc;
#endif
    int stage = 0;
    wait_for_steps<STAGES - 1>();
    load_slab(stage, 0);

    NO_UNROLL
    for (int weight = PLANES - 1; weight >= 0; weight--) {
        NO_UNROLL
        for (int left = (weight + 1) * job.steps; left > 0; left--) {
            UNROLL
            for (int slab = 0; slab < SLABS; slab++) {
                if (slab == SLABS - 1) { /* the stage is in registers, and can be filled again */
                    wait_for_steps<STAGES - 2>();
                    request_step(stage);
                    stage = stage == (STAGES - 1) * STAGE_BYTES ? 0 : stage + STAGE_BYTES;
                }
                if (!IS_DOUBLE)
                    load_slab(stage, (slab + 1) % SLABS);
                UNROLL
                for (int t = 0; t < TILES_M * TILES_N; t++)
                    multiply_tile(acc[t / TILES_N][t % TILES_N], two[slab % 2], t / TILES_N,
                                  t % TILES_N);
                if (IS_DOUBLE)
                    load_slab(stage, (slab + 1) % SLABS);
            }
#if IS_SPLIT
            UNROLL
            for (int i = 0; i < ACC_COUNT; i++) {
                ACC_AT(totals, i) += ACC_AT(acc, i);
                ACC_AT(acc, i) = 0;
            }
#endif
        }
#ifdef IS_I32
        UNROLL
        for (int i = 0; i < ACC_COUNT; i++)
            ACC_AT(acc, i) <<= weight > 0 ? 8 : 0;
#endif
    }

    if (IS_DOUBLE) /* zeros for the steps past the end are still on their way */
        wait_for_steps<0>();
    GRID_DEPENDENCY_LAUNCH();
    int row = job.row + warp_row + ITEM % 32 / 4;
    int column = job.column + warp_column + ITEM % 4 * 2;
    BIND_TARGET(out, job.result);
    store_tiles(totals, out, row, column, m, n);
}
