/* The epilogue of the wgmma consumers. A thread holds columns 2 (lane % 4) and the next of every 8,
 * in its warp's rows lane / 4 and 8 below.
 *
 * With TMA_STORE, C is aligned and has no gaps. Results then leave by the TMA, through each warp's
 * EPILOGUE_STAGES buffers of 16 rows x 128 bytes, so that the next job's products start while they
 * are still on their way. */
#pragma once

#include "../row_writer.cu"
#include "wgmma_consumer.cu"

#if !IS_DOUBLE

#define STAGE_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define STAGED_COLUMNS (BLOCK_N / STAGE_COLUMNS * STAGE_COLUMNS)

/* Stores the block's columns from `first` on. */
template <int first>
INLINE void store_directly(const accumulators &acc, const row_writer (&rows)[2]) {
    if constexpr (first < BLOCK_N) {
        UNROLL
        for (int below = 0; below < 2; below++)
            rows[below].shifted(first).template store<(BLOCK_N - first) / 8>(
                [&](int j, int e) { return acc[first / 2 + 4 * j + 2 * below + e]; });
    }
}

/* Writes the results in STAGE_COLUMNS from `first` on to an epilogue stage. */
INLINE void write_stage(char *to, const accumulators &acc, const row_writer (&rows)[2], int first) {
    int lane = ITEM % 32;
    UNROLL
    for (int right = 0; right < STAGE_COLUMNS; right += 8) {
        T bias[2] = {rows[0].bias(first + right), rows[0].bias(first + right + 1)};
        int byte = (right + lane % 4 * 2) * sizeof(RESULT);
        UNROLL
        for (int below = 0; below < 2; below++) {
            auto value = [&](int e) {
                T sum = acc[(first + right) / 2 + 2 * below + e];
                return apply_epilogue(BIAS == BY_ROW ? rows[below].bias(0) : bias[e],
                                      rows[below].at.alpha * sum);
            };
            write_pair((RESULT *)(to + swizzle(lane / 4 + 8 * below, byte)), value(0), value(1));
        }
    }
}

struct epilogue {
    target c; /* the first matrix */
    int m, n;
    const tensor_map *c_map;
    int stage = 0;

    __device__ __forceinline__ void store_by_tma(const accumulators &acc,
                                                 const row_writer (&rows)[2], char *stages, int row,
                                                 const block_job &job) {
        int lane = ITEM % 32;
        UNROLL
        for (int first = 0; first < STAGED_COLUMNS; first += STAGE_COLUMNS) {
            if (job.column + first >= n)
                break;
            char *to = stages + stage * EPILOGUE_STAGE_BYTES;
            stage = (stage + 1) % EPILOGUE_STAGES;
            if (lane == 0)
                tma_store_wait<EPILOGUE_STAGES - 1>();
            __syncwarp();
            write_stage(to, acc, rows, first);
            fence_proxy_async();
            __syncwarp();
            if (lane == 0)
                tma_store(c_map, job.column + first, row, job.result, shared_address(to));
        }
    }

    __device__ __forceinline__ void store(const accumulators &acc, const block_job &job,
                                          char *memory, int warp) {
        target out = of_matrix(c, job.result);
        int row = job.row + 16 * warp;
        if (row >= m)
            return;
        int column = job.column + ITEM % 4 * 2;
        const row_writer rows[2] = {{out, row + ITEM % 32 / 4, column, m, n},
                                    {out, row + ITEM % 32 / 4 + 8, column, m, n}};
        if (TMA_STORE && c.beta == 0) {
            char *stages = memory + EPILOGUE_START + warp * EPILOGUE_STAGES * EPILOGUE_STAGE_BYTES;
            store_by_tma(acc, rows, stages, row, job);
            store_directly<STAGED_COLUMNS>(acc, rows);
        } else {
            store_directly<0>(acc, rows);
        }
    }
};

#endif
