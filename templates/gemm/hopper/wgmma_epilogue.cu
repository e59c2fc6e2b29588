/* The epilogue of the wgmma consumers. A thread holds columns 2 (lane % 4) and the next of every 8,
 * in its warp's rows lane / 4 and 8 below.
 *
 * With TMA_STORE, C is aligned and has no gaps. Results then leave by the TMA, through each warp's
 * EPILOGUE_STAGES buffers of 16 rows x 128 bytes, so that the next job's products start while they
 * are still on their way. The residual comes in through the same buffers, and each thread writes
 * its results over it:
 *
 *     memory --prefetch--> L2 --16-byte loads--> registers --> stage --TMA--> C
 *            before the job     one stage ahead */
#pragma once

#include "../residual.cu"
#include "../row_writer.cu"
#include "layers.cu"
#include "wgmma_consumer.cu"

#if !IS_DOUBLE

#define STAGE_COLUMNS (STEP_BYTES / (int)sizeof(RESULT))
#define STAGED_COLUMNS (JOB_COLUMNS / STAGE_COLUMNS * STAGE_COLUMNS)

/* Where there are registers to spare, the columns' values and the first stage's residual wait in
 * them for the products. */
#define HAS_SPARE_REGISTERS (CONSUMERS + RESIDENT <= 3 && !IS_SPLIT)
#define FETCHES_EARLY (TMA_STORE && STAGED_COLUMNS > 0 && HAS_SPARE_REGISTERS)

/* With a residual the compiler must not see through this, or it would keep every address within a
 * stage from job to job, and spill them. */
INLINE int fresh_lane() {
    int item = ITEM;
    if (RESIDUAL)
        asm volatile("" : "+r"(item));
    return (uint)item % 32;
}

/* A warp's residual for one stage. Eight lanes take a row's 128 bytes. */
struct staged_residual {
    uint4 chunks[4];

    __device__ __forceinline__ void fetch(target out, int row, int column, int m, int n) {
        int lane = fresh_lane();
        row += lane / 8;
        column += lane % 8 * (STAGE_COLUMNS / 8);
        const RESULT *from = residual_of(out, moved(out, row, column).c);
        UNROLL
        for (int i = 0; i < 4; i++) {
            chunks[i] = {};
            if (row + 4 * i < m && column < n)
                chunks[i] = *(const uint4 *)(from + 4 * i * out.ld);
        }
    }

    __device__ __forceinline__ void stash(char *stage) const {
        int lane = fresh_lane();
        UNROLL
        for (int i = 0; i < 4; i++)
            *(uint4 *)(stage + swizzle(lane / 8 + 4 * i, lane % 8 * 16)) = chunks[i];
    }
};

/* A value for each of a job's columns. A lane holds one of every 32. */
template <class Value> struct column_values {
    Value held[HALVES][MAX(1, STAGED_COLUMNS / 32)];

    __device__ __forceinline__ void fetch(const Value *from, int column, int n) {
        column += fresh_lane();
        from += column;
        UNROLL
        for (int i = 0; i < STAGED_COLUMNS; i += 32) {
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

/* A job's bias and scales by columns, loaded at once so that no stage waits for memory. */
struct staged_columns {
    column_values<E> biases;
    column_values<T> scales;
    T only_scale;

    __device__ __forceinline__ void fetch(target out, int column, int n) {
        if (BIAS == BY_COLUMN)
            biases.fetch(out.bias, column, n);
        if (COLUMN_SCALES == EACH)
            scales.fetch(out.column_scales, column, n);
        else
            only_scale = column_scale_at(out, 0);
    }

    __device__ __forceinline__ T bias_of(int half, int lane, int right, int e) const {
        return BIAS == BY_COLUMN ? biases.of(half, lane, right, e) : 0;
    }

    __device__ __forceinline__ T scale_of(int half, int lane, int right, int e) const {
        return COLUMN_SCALES == EACH ? scales.of(half, lane, right, e) : only_scale;
    }
};

/* Stores the block's columns from `first` on. */
template <int first>
INLINE void store_directly(const accumulators &acc, const row_writer (&rows)[2]) {
    if constexpr (first < JOB_COLUMNS) {
        UNROLL
        for (int below = 0; below < 2; below++)
            rows[below].shifted(first).template store<(JOB_COLUMNS - first) / 8, JOB_COLUMNS / 8>(
                [&](int j, int e) { return acc[first / 2 + 4 * j + 2 * below + e]; });
    }
}

/* Writes the results in STAGE_COLUMNS from `first` on to an epilogue stage. */
INLINE void write_stage(char *to, const accumulators &acc, const row_writer (&rows)[2],
                        const staged_columns &columns, int first) {
    int lane = fresh_lane();
    UNROLL
    for (int right = 0; right < STAGE_COLUMNS; right += 8) {
        T bias[HALVES][2], scales[HALVES][2];
        UNROLL
        for (int i = 0; i < 2 * HALVES; i++) {
            bias[i / 2][i % 2] = columns.bias_of(i / 2, lane, first + right, i % 2);
            scales[i / 2][i % 2] = columns.scale_of(i / 2, lane, first + right, i % 2);
        }
        int byte = (right + lane % 4 * 2) * sizeof(RESULT);
        UNROLL
        for (int below = 0; below < 2; below++) {
            RESULT *place = (RESULT *)(to + swizzle(lane / 4 + 8 * below, byte));
            T residual[2] = {};
            if (RESIDUAL)
                read_pair(residual, place);
            auto value = [&](int e) {
                const T alpha = rows[below].at.alpha;
                const int i = (first + right) / 2 + 2 * below + e;
                auto sum = [&](int half) {
                    return with_scales(rows[below].row_scale, scales[half][e],
                                       acc[half * JOB_COLUMNS / 2 + i]);
                };
                T result = apply_epilogue(BIAS == BY_ROW ? rows[below].bias(0) : bias[0][e],
                                          residual[e], scale(alpha, sum(0)));
                if constexpr (GATED)
                    result *= gated_value(bias[HALVES - 1][e], alpha, sum(1));
                return result;
            };
            write_pair(place, value(0), value(1));
        }
    }
}

struct epilogue {
    target c; /* the first matrix */
    int m, n;
    const tensor_map *c_map;
    map_layers layers = {1};
    int stage = 0;
    staged_residual residual;
    staged_columns columns;

    __device__ __forceinline__ void fetch_residual(const block_job &job, int row, int first) {
        residual.fetch(of_matrix(c, job.result), row, job.column + first, m, n);
    }

    /* What the first stage needs. */
    __device__ __forceinline__ void fetch_first(const block_job &job, int row) {
        columns.fetch(of_matrix(c, job.result), job.column, n);
        if (RESIDUAL)
            fetch_residual(job, row, 0);
    }

    /* Runs before the job's products. */
    __device__ __forceinline__ void prepare(const block_job &job, int warp) {
        int row = job.row + 16 * warp;
        if (FETCHES_EARLY)
            fetch_first(job, row);
        prefetch_residual<16, JOB_COLUMNS, 32>(of_matrix(c, job.result), row, job.column, m, n);
    }

    __device__ __forceinline__ void store_by_tma(const accumulators &acc,
                                                 const row_writer (&rows)[2], char *stages, int row,
                                                 const block_job &job) {
        int lane = ITEM % 32;
        if (!FETCHES_EARLY && STAGED_COLUMNS > 0)
            fetch_first(job, row);
        UNROLL
        for (int first = 0; first < STAGED_COLUMNS; first += STAGE_COLUMNS) {
            if (job.column + first >= n)
                break;
            char *to = stages + stage * EPILOGUE_STAGE_BYTES;
            stage = (stage + 1) % EPILOGUE_STAGES;
            if (lane == 0)
                tma_store_wait<EPILOGUE_STAGES - 1>();
            __syncwarp();
            if (RESIDUAL) {
                residual.stash(to);
                if (first + STAGE_COLUMNS < STAGED_COLUMNS)
                    fetch_residual(job, row, first + STAGE_COLUMNS);
                __syncwarp();
            }
            write_stage(to, acc, rows, columns, first);
            fence_proxy_async();
            __syncwarp();
            if (lane == 0)
                tma_store(c_map, job.column + first, row, layers.of<C_TWO_LEVELS>(job.result),
                          shared_address(to));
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
        if (TMA_STORE && (!HAS_BETA || c.beta == 0)) {
            char *stages = memory + EPILOGUE_START + warp * EPILOGUE_STAGES * EPILOGUE_STAGE_BYTES;
            store_by_tma(acc, rows, stages, row, job);
            store_directly<STAGED_COLUMNS>(acc, rows);
        } else {
            store_directly<0>(acc, rows);
        }
    }
};

#endif
