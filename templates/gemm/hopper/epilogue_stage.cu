/* An epilogue stage: 16 rows x 128 bytes of a warp's results in shared memory, which are written a
 * square of 16 x 16 at a time. A thread holds columns 2 (lane % 4) and the next of every 8, in its
 * warp's rows lane / 4 and 8 below. The residual comes in through the same buffer, and each thread
 * writes its results over it:
 *
 *     memory --prefetch--> L2 --16-byte loads--> registers --> stage --TMA--> C
 *            before the job     one stage ahead
 *
 * With C_BY_COLUMNS, which is for halves, a stage's lines are 16 columns of a consumer's 64 rows.
 * Its four warps then write to each other's buffers, and transpose their squares on the way:
 *
 *                 columns 0..15   16..31     32..47     48..63
 *     warp 0      | buffer 0    | buffer 1 | buffer 2 | buffer 3 |     bytes 0..31 of their lines
 *     warp 1      |             |          |          |          |     bytes 32..63, and so on */
#pragma once

#include "../residual.cu"
#include "../row_writer.cu"
#include "wgmma_consumer.cu"

#if !IS_DOUBLE

#define STAGE_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define CHUNK_COLUMNS (STAGE_COLUMNS / 8)
#define SQUARE 16

/* With a residual the compiler must not see through this, or it would keep every address within a
 * stage from job to job, and spill them. */
INLINE int fresh_lane() {
    int item = ITEM;
    if (RESIDUAL)
        asm volatile("" : "+r"(item));
    return (uint)item % 32;
}

/* A stage in a warp's registers, as plain loads and stores move it. Eight lanes take a row. */
struct stage_chunks {
    uint4 chunks[4];

    /* Calls `use(chunk, place)` for those that lie before row m and column n of C, in a stage with
     * its corner at `row` and `column`. */
    template <class Use>
    __device__ __forceinline__ void for_each_in_c(target out, int row, int column, int m, int n,
                                                  Use use) {
        const int lane = fresh_lane(), line = lane / 8, along = lane % 8 * CHUNK_COLUMNS;
        row += C_BY_COLUMNS ? along : line;
        column += C_BY_COLUMNS ? line : along;
        RESULT *place = moved(out, row, column).c;
        UNROLL
        for (int i = 0; i < 4; i++)
            if (C_BY_COLUMNS ? row < m && column + 4 * i < n : row + 4 * i < m && column < n)
                use(chunks[i], place + 4 * i * out.ld);
    }

    __device__ __forceinline__ void fetch_residual(target out, int row, int column, int m, int n) {
        *this = {};
        for_each_in_c(out, row, column, m, n, [&](uint4 &chunk, const RESULT *place) {
            chunk = *(const uint4 *)residual_of(out, place);
        });
    }

    __device__ __forceinline__ void store(target out, int row, int column, int m, int n) {
        for_each_in_c(out, row, column, m, n,
                      [](uint4 chunk, RESULT *place) { *(uint4 *)place = chunk; });
    }

    static __device__ __forceinline__ uint4 &in_stage(char *stage, int lane, int i) {
        return *(uint4 *)(stage + swizzle(lane / 8 + 4 * i, lane % 8 * 16));
    }

    __device__ __forceinline__ void read(char *stage) {
        int lane = fresh_lane();
        UNROLL
        for (int i = 0; i < 4; i++)
            chunks[i] = in_stage(stage, lane, i);
    }

    __device__ __forceinline__ void write(char *stage) const {
        int lane = fresh_lane();
        UNROLL
        for (int i = 0; i < 4; i++)
            in_stage(stage, lane, i) = chunks[i];
    }
};

/* A value for each of a job's columns. A lane holds one of every 32. */
template <class Value> struct column_values {
    Value held[HALVES][(JOB_COLUMNS + 31) / 32];

    __device__ __forceinline__ void fetch(const Value *from, int column, int n) {
        column += fresh_lane();
        from += column;
        UNROLL
        for (int i = 0; i < JOB_COLUMNS; i += 32) {
            UNROLL
            for (int half = 0; half < HALVES; half++)
                held[half][i / 32] = i < n - column ? (from + half * n)[i] : (Value)0;
        }
    }

    /* For element `e` of the lane's pair that is `right` on. The whole warp must ask together. */
    __device__ __forceinline__ T of(int half, int lane, int right, int e) const {
        const Value own = held[half][right / 32];
        const T wide = sizeof own == sizeof(T) ? own : widen((E)own);
        return __shfl_sync(~0U, wide, right % 32 + lane % 4 * 2 + e);
    }
};

/* A job's bias and scales, loaded at once so that no stage waits for memory. */
struct job_vectors {
    column_values<E> biases;
    column_values<T> scales;
    T only_scale;
    E row_biases[2];
    T row_scales[2];

    __device__ __forceinline__ void fetch(target out, int row, int column, int m, int n) {
        if (BIAS == BY_COLUMN)
            biases.fetch(out.bias, column, n);
        if (COLUMN_SCALES == EACH)
            scales.fetch(out.column_scales, column, n);
        else
            only_scale = column_scale_at(out, 0);
        UNROLL
        for (int below = 0; below < 2; below++) {
            const target at = moved(out, MIN(m - 1, row + fresh_lane() / 4 + 8 * below), 0);
            row_biases[below] = BIAS == BY_ROW ? *at.bias : (E)0;
            row_scales[below] = row_scale_at(at);
        }
    }

    __device__ __forceinline__ void drop_scales() {
        only_scale = row_scales[0] = row_scales[1] = 1;
        UNROLL
        for (int i = 0; i < (JOB_COLUMNS + 31) / 32; i++)
            scales.held[0][i] = scales.held[HALVES - 1][i] = 1;
    }

    __device__ __forceinline__ T bias_of(int half, int lane, int right, int e) const {
        return BIAS == BY_COLUMN ? biases.of(half, lane, right, e) : 0;
    }

    __device__ __forceinline__ T scale_of(int half, int lane, int right, int e) const {
        return COLUMN_SCALES == EACH ? scales.of(half, lane, right, e) : only_scale;
    }
};

/* A thread's eight sums of a square, in the accumulators' order, with their scales and bias. */
struct square_sums {
    T of[HALVES][8];
};

/* For the square that starts at the job's column `first`. */
INLINE square_sums start_square(const accumulators &acc, const job_vectors &vectors, T alpha,
                                int first) {
    const int lane = fresh_lane();
    square_sums sums;
    UNROLL
    for (int column = 0; column < 4 * HALVES; column++) {
        const int half = column / 4, right = column / 2 % 2 * 8, e = column % 2;
        const T column_bias = vectors.bias_of(half, lane, first + right, e);
        const T column_scale = vectors.scale_of(half, lane, first + right, e);
        UNROLL
        for (int below = 0; below < 2; below++) {
            const int i = right / 2 + 2 * below + e;
            const T sum = with_scales(vectors.row_scales[below], column_scale,
                                      acc[(half * JOB_COLUMNS + first) / 2 + i]);
            sums.of[half][i] = with_bias(
                BIAS == BY_ROW ? widen(vectors.row_biases[below]) : column_bias, scale(alpha, sum));
        }
    }
    return sums;
}

/* Its four pairs of a square in C's type. `right` is where the square starts in its stage. */
#if NARROWS
struct square_pairs {
    uint pairs[4];

    static __device__ __forceinline__ uint address(const char *stage, int right) {
        const int lane = fresh_lane();
        const int down = lane / 8 % 2 * 8, across = lane / 16 * 8;
        const int line = lane % 8 + (C_BY_COLUMNS ? across : down);
        right += C_BY_COLUMNS ? down : across;
        return shared_address(stage + swizzle(line, right * sizeof(RESULT)));
    }

    __device__ __forceinline__ void set(int pair, const T *two) {
        pairs[pair] = narrow_pair(two[0], two[1]);
    }

    __device__ __forceinline__ void get(int pair, T *two) const {
        widen_pair(two, pairs[pair]);
    }

    __device__ __forceinline__ void read(const char *stage, int right) {
        load_matrices<C_BY_COLUMNS>(pairs, address(stage, right));
    }

    __device__ __forceinline__ void write(char *stage, int right) const {
        store_matrices<C_BY_COLUMNS>(address(stage, right), pairs);
    }
};
#else
struct square_pairs {
    T pairs[4][2];

    static __device__ __forceinline__ int offset(int lane, int right, int pair) {
        return swizzle(lane / 4 + pair % 2 * 8,
                       (right + pair / 2 * 8 + lane % 4 * 2) * sizeof(RESULT));
    }

    __device__ __forceinline__ void set(int pair, const T *two) {
        pairs[pair][0] = two[0], pairs[pair][1] = two[1];
    }

    __device__ __forceinline__ void get(int pair, T *two) const {
        two[0] = pairs[pair][0], two[1] = pairs[pair][1];
    }

    __device__ __forceinline__ void read(const char *stage, int right) {
        const int lane = fresh_lane();
        UNROLL
        for (int i = 0; i < 4; i++)
            read_pair(pairs[i], (const RESULT *)(stage + offset(lane, right, i)));
    }

    __device__ __forceinline__ void write(char *stage, int right) const {
        const int lane = fresh_lane();
        UNROLL
        for (int i = 0; i < 4; i++)
            write_pair((RESULT *)(stage + offset(lane, right, i)), pairs[i][0], pairs[i][1]);
    }
};
#endif

INLINE square_pairs finish_square(const square_sums &sums, const square_pairs &residual) {
    square_pairs results;
    UNROLL
    for (int pair = 0; pair < 4; pair++) {
        T two[2];
        residual.get(pair, two);
        UNROLL
        for (int e = 0; e < 2; e++) {
            two[e] = finish_epilogue(two[e], sums.of[0][2 * pair + e]);
            if constexpr (GATED)
                two[e] *= sums.of[HALVES - 1][2 * pair + e];
        }
        results.set(pair, two);
    }
    return results;
}

#endif
