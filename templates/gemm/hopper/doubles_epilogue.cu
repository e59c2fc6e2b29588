/* The epilogue of the consumers for f64 and c128, which store straight from their registers. */
#pragma once

#include "../residual.cu"
#include "../row_writer.cu"
#include "doubles_consumer.cu"

#if IS_DOUBLE

/* Element `e` of the lane's pair in the 8 x 8 of C that is `down` and `right` such squares on. */
INLINE T result_at(const accumulators &acc, int down, int right, int e) {
#ifdef IS_C128
    return from_parts(acc[down][right][e], acc[down][right][2 + e]);
#else
    return acc[down / 2][right][down % 2 * 2 + e];
#endif
}

struct epilogue {
    target c; /* the first matrix */
    int m, n;

    __device__ __forceinline__ void prepare(const block_job &job, int) const {
        prefetch_residual<BLOCK_M, BLOCK_N, 32 * CONSUMER_WARPS>(of_matrix(c, job.result), job.row,
                                                                 job.column, m, n);
    }

    __device__ __forceinline__ void store(const accumulators &acc, const block_job &job, char *,
                                          int warp) const {
        target out = of_matrix(c, job.result);
        int row = job.row + first_row(warp) + ITEM % 32 / 4;
        int column = job.column + first_column(warp) + ITEM % 4 * 2;
        UNROLL
        for (int down = 0; down < WARP_M / 8; down++)
            row_writer(out, row + 8 * down, column, m, n).store<TILES_N>([&](int right, int e) {
                return result_at(acc, down, right, e);
            });
    }
};

#endif
