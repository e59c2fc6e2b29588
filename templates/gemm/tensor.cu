/* What the tensor-core kernels share. They go along k in steps of 128 bytes, and see an operand as
 * lines of INPUT_BYTES elements.
 *
 * An exact i32 product is made of byte products. With a = a0 + 2^8 a1 + ..., modulo 2^32 only those
 * of weight i + j <= 3 count. The sums start with the heaviest, and shift left between weights:
 *
 *     (((a0 b3 + a1 b2 + a2 b1 + a3 b0) << 8) + a0 b2 + a1 b1 + a2 b0) << 8 ...
 *
 * A split f32 is a0 + a1 + a2 in bf16, each about 2^-8 of the one before, and those of weight
 * i + j <= 2 count, the smallest first. Tensor cores truncate their accumulators instead of
 * rounding, which would add up over a long k, so they only ever make short sums, and plain
 * additions the rest. For `hopper`, it may also come as a0 + a1 in f16, with i + j <= 1.
 *
 * So a step has PASSES products, and k may be walked once for each. Every other type has one plane,
 * one weight and one pass.
 *
 * FORMAT and B_FORMAT are how A and B are stored: see storage.cl. If both are bytes, tensor cores
 * take them as they are. Their sums of fp8 keep only 14 bits, and so last for just one step. */
#pragma once

#include "../core/cp_async.cu"
#include "product.cl"
#include "storage.cl"

#define IS_SPLIT (PLANES == 2 || PLANES == 3)
#define INPUT_BYTES (B_FORMAT ? 1 : PLANES == 1 ? (int)sizeof(E) : IS_SPLIT ? 2 : 1)
#define PASSES (PLANES * (PLANES + 1) / 2)
#define STEP_BYTES 128
#define STEP_DEPTH (STEP_BYTES / INPUT_BYTES)

/* Which planes a step reads, and where along k. */
struct step_cursor {
    int weight = PLANES - 1;
    int a_plane = 0;
    int step = 0;

    __device__ int b_plane() const {
        return weight - a_plane;
    }

    __device__ void advance(int steps) {
        if (++step < steps || PLANES == 1)
            return;
        step = 0;
        if (++a_plane > weight) {
            a_plane = 0;
            weight--;
        }
    }
};

/* A gated block has as many lines from the second half of B, or of A, as from the first. */
#define ROW_HALVES (GATED == BY_ROW ? 2 : 1)
#define COLUMN_HALVES (GATED == BY_COLUMN ? 2 : 1)
#define JOB_ROWS (BLOCK_M / ROW_HALVES)
#define JOB_COLUMNS (BLOCK_N / COLUMN_HALVES)

/* How the work is partitioned: blocks of C, and slices of k that take `slice_steps` each. */
#define PARTITION_PARAMETERS int m, int n, int all_steps, int slices, int slice_steps
#define JOB_PARAMETERS long k_bytes, PARTITION_PARAMETERS, GATHER_PARAMETERS OUTPUT_PARAMETERS

/* An operand, with distances in bytes. */
#define LINES_PARAMETERS(name)                                                                     \
    const char *name, long name##_pitch, long name##_plane, long name##_stride

struct block_job {
    int matrix, result; /* which operands, and which C or slice of the workspace */
    int row, column;
    int first_step, steps;
};

INLINE block_job find_block(uint index, int block_m, int block_n, int raster_group,
                            PARTITION_PARAMETERS) {
    uint down = ((uint)m + block_m - 1) / block_m;
    uint across = ((uint)n + block_n - 1) / block_n;
    uint row, column;
    block_job job = {};
    if (index >= down * across) { /* most products are spared these divisions */
        job.result = index / (down * across);
        job.matrix = job.result / slices;
        job.first_step = job.result % slices * slice_steps;
    }
    rasterize(index - job.result * down * across, down, across, raster_group, &row, &column);
    job.row = row * block_m;
    job.column = column * block_n;
    job.steps = MIN(slice_steps, all_steps - job.first_step);
    return job;
}

/* Lines of 128 bytes have their 16-byte chunks permuted, so that a column spreads over the
 * banks. */
INLINE int swizzle(int line, int byte) {
    return line * STEP_BYTES + (byte ^ line % 8 * 16);
}

/* For an operand that is read element by element: 16 bytes of them. */
#define CHUNK (16 / (int)sizeof(E))

INLINE void store_chunk(char *to, const E (&elements)[CHUNK]) {
    uint4 bytes;
    memcpy(&bytes, elements, sizeof bytes);
    *(uint4 *)to = bytes;
}

/* A thread's accumulators of TILES_M x TILES_N tiles of mma.sync, as one list. */
#define ACC_COUNT (TILES_M * TILES_N * 4)
#define ACC_AT(tiles, i) tiles[(i) / 4 / TILES_N][(i) / 4 % TILES_N][(i) % 4]
