/* The epilogue of the wgmma consumers.
 *
 * With TMA_STORE, C is aligned and has no gaps. Results then leave by the TMA, through each warp's
 * EPILOGUE_STAGES buffers, so that the next job's products start while they are still on their way.
 * A last stage that the block does not fill leaves by plain stores.
 *
 * Those buffers hold only a part of a block, and results take time to compute. So with OVERLAP, the
 * sums of the last DEFERRED_SQUARES move to spare registers as they get their bias. They are
 * finished and stored in the pauses of the next job:
 *
 *     tensor cores   ... job 0 |       | job 1: step 0 | step 1 | step 2 | step 3 | ...
 *     consumer                 | 0 | 1 |        | 2 |    | 3 |    | 4 |                          */
#pragma once

#include "epilogue_stage.cu"
#include "layers.cu"

#if !IS_DOUBLE

#define FIRST_DEFERRED (JOB_COLUMNS - DEFERRED_SQUARES * SQUARE)

/* Where there are registers to spare, the job's vectors and the first stage's residual wait in them
 * for the products. */
#define HAS_SPARE_REGISTERS (CONSUMERS + RESIDENT <= 3 && !IS_SPLIT)
#define FETCHES_EARLY (TMA_STORE && (HAS_SPARE_REGISTERS || OVERLAP))

/* The corner of a warp's 16 rows of a job. */
struct warp_corner {
    int result, row, column;

    /* The first row of those that share the warp's stages. */
    __device__ int first_sharer() const {
        return TMA_STORE && C_BY_COLUMNS ? row & -64 : row;
    }

    /* The corner of its own buffer, among the job's columns from `first` on. */
    __device__ warp_corner of_stage(int first) const {
        return {result, first_sharer(), column + first + row - first_sharer()};
    }
};

INLINE void sync_sharers(int warp) {
    if (C_BY_COLUMNS)
        sync_warpgroup(warp / 4);
    else
        __syncwarp();
}

/* Where little is left to compute, squares wait as results, which take half the registers. */
#if DEFERS_RESULTS
typedef square_pairs deferred_square;
#define TO_DEFERRED(sums) finish_square(sums, {})
#else
typedef square_sums deferred_square;
#define TO_DEFERRED(sums) sums
#endif

INLINE void write_square(char *stage, int right, const square_pairs &results) {
    results.write(stage, right);
}

INLINE void write_square(char *stage, int right, const square_sums &sums) {
    square_pairs residual = {};
    if (RESIDUAL)
        residual.read(stage, right);
    finish_square(sums, residual).write(stage, right);
}

struct epilogue {
    target c; /* the first matrix */
    int m, n;
    const tensor_map *c_map;
    map_layers layers = {1};
    int stage = 0;
    stage_chunks residual;
    job_vectors vectors;
    deferred_square deferred[MAX(1, DEFERRED_SQUARES)];
    warp_corner deferred_corner = {0, m, 0}; /* past the last row if nothing is deferred */

    __device__ __forceinline__ void fetch_residual(warp_corner at, int first) {
        const warp_corner own = at.of_stage(first);
        residual.fetch_residual(of_matrix(c, at.result), own.row, own.column, m, n);
    }

    /* What the first stage needs. */
    __device__ __forceinline__ void fetch_first(warp_corner at) {
        vectors.fetch(of_matrix(c, at.result), at.row, at.column, m, n);
        if (RESIDUAL)
            fetch_residual(at, 0);
    }

    /* Runs ahead of the job's epilogue, once that of the job before has ended. */
    __device__ __forceinline__ void prepare(const block_job &job, int warp) {
        const warp_corner at = {job.result, job.row + WARP_ROWS * warp, job.column};
        if (FETCHES_EARLY)
            fetch_first(at);
        prefetch_residual<WARP_ROWS, JOB_COLUMNS, 32>(of_matrix(c, at.result), at.row, at.column, m,
                                                      n);
    }

    __device__ __forceinline__ char *buffer_of(char *memory, int warp) const {
        return memory + EPILOGUE_START + (warp * EPILOGUE_STAGES + stage) * EPILOGUE_STAGE_BYTES;
    }

    /* These are for the stage whose columns start at `first`. */
    __device__ __forceinline__ void open_stage(char *buffer, warp_corner at, int first, int warp) {
        if (ITEM % 32 == 0)
            tma_store_wait<EPILOGUE_STAGES - 1>();
        if (RESIDUAL) {
            __syncwarp();
            residual.write(buffer);
            if (first + STAGE_COLUMNS < JOB_COLUMNS)
                fetch_residual(at, first + STAGE_COLUMNS);
        }
        sync_sharers(warp);
    }

    /* Columns that are not the job's go past C's edge. They still count as a store. */
    __device__ __forceinline__ void send_stage(char *buffer, warp_corner at, int first, int warp) {
        const warp_corner own = at.of_stage(first);
        const int column = own.column < at.column + JOB_COLUMNS ? own.column : n;
        fence_proxy_async();
        sync_sharers(warp);
        if (ITEM % 32 == 0)
            tma_store(c_map, C_BY_COLUMNS ? own.row : own.column, C_BY_COLUMNS ? column : own.row,
                      layers.of<C_TWO_LEVELS>(at.result), shared_address(buffer));
        stage = (stage + 1) % EPILOGUE_STAGES;
    }

    __device__ __forceinline__ void store_last_stage(char *buffer, warp_corner at, int first) {
        stage_chunks results;
        __syncwarp();
        results.read(buffer);
        results.store(of_matrix(c, at.result), at.row, at.column + first, m,
                      MIN(n, at.column + JOB_COLUMNS));
    }

    /* The square that starts at the job's column `first`. They must come in order. */
    template <class Square>
    __device__ __forceinline__ void store_square(const Square &square, warp_corner at, int first,
                                                 char *memory, int warp) {
        const int stage_start = first / STAGE_COLUMNS * STAGE_COLUMNS;
        const int right = first - stage_start;
        const bool is_last = first + SQUARE == JOB_COLUMNS;
        char *buffer = buffer_of(memory, warp);
        if (right == 0)
            open_stage(buffer, at, stage_start, warp);
        if (C_BY_COLUMNS)
            write_square(buffer_of(memory, (warp & -4) + right / SQUARE), (warp & 3) * SQUARE, square);
        else
            write_square(buffer, right, square);
        if (right + SQUARE == STAGE_COLUMNS || (is_last && C_BY_COLUMNS))
            send_stage(buffer, at, stage_start, warp);
        else if (is_last)
            store_last_stage(buffer, at, stage_start);
    }

    /* A pause's equal share of them. */
    __device__ __forceinline__ void store_deferred(int pause, char *memory, int warp) {
        const int pauses = MAX(1, PAUSES);
        if (deferred_corner.row >= m)
            return;
        UNROLL
        for (int within = 0; within * pauses < DEFERRED_SQUARES; within++) {
            const int i = pause * DEFERRED_SQUARES / pauses + within;
            if (i < (pause + 1) * DEFERRED_SQUARES / pauses)
                store_square(deferred[i], deferred_corner, FIRST_DEFERRED + i * SQUARE, memory,
                             warp);
        }
    }

    __device__ __forceinline__ void defer(const accumulators &acc, T alpha) {
        UNROLL
        for (int i = 0; i < DEFERRED_SQUARES; i++)
            deferred[i] =
                TO_DEFERRED(start_square(acc, vectors, alpha, FIRST_DEFERRED + i * SQUARE));
    }

    __device__ __forceinline__ void store_directly(const accumulators &acc, warp_corner at) const {
        const target out = of_matrix(c, at.result);
        const int row = at.row + ITEM % 32 / 4, column = at.column + ITEM % 4 * 2;
        const row_writer rows[2] = {{out, row, column, m, n}, {out, row + 8, column, m, n}};
        const int pairs = JOB_COLUMNS / 8;
        UNROLL
        for (int below = 0; below < WARP_ROWS / 8; below++)
            rows[below].store<pairs, pairs>([&](int j, int e) {
                return GATED == BY_ROW ? acc[j % pairs * 4 + j / pairs * 2 + e]
                                       : acc[4 * j + 2 * below + e];
            });
    }

    /* Makes the sums alpha A B + beta C, which leaves no scales to apply. */
    __device__ __forceinline__ void add_old_results(accumulators &acc, warp_corner at) {
        const int lane = fresh_lane();
        const int row = at.row + lane / 4, column = at.column + lane % 4 * 2;
        const target out = moved(of_matrix(c, at.result), row, column);
        const int rooms[2] = {row < m ? n - column : 0, row + 8 < m ? n - column : 0};
        UNROLL
        for (int i = 0; i < BLOCK_N / 2; i += 2) {
            const int half = i / 4 * 8 / JOB_COLUMNS, right = i / 4 * 8 % JOB_COLUMNS;
            const int below = i / 2 % 2;
            T old[2] = {};
            if (!C_BY_COLUMNS && half == 0 && right < rooms[below])
                read_pair(old, out.c + 8 * below * out.ld + right);
            UNROLL
            for (int e = 0; e < 2; e++) {
                if (C_BY_COLUMNS && right + e < rooms[below])
                    load_results(old + e, moved(out, 8 * below, right + e).c, 1);
                const T sum = with_scales(vectors.row_scales[below],
                                          vectors.scale_of(half, lane, right, e), acc[i + e]);
                acc[i + e] = scale(c.alpha, sum);
                if (half == 0)
                    acc[i + e] += scale(c.beta, old[e]);
            }
        }
        vectors.drop_scales();
    }

    __device__ __forceinline__ void store_by_stages(accumulators &acc, warp_corner at, char *memory,
                                                    int warp) {
        T alpha = c.alpha;
        if (!FETCHES_EARLY)
            fetch_first(at);
        if (HAS_BETA && c.beta != 0) {
            add_old_results(acc, at);
            alpha = 1;
        }
        UNROLL
        for (int first = 0; first < FIRST_DEFERRED; first += SQUARE)
            store_square(start_square(acc, vectors, alpha, first), at, first, memory, warp);
        if (DEFERS_RESULTS && !BIAS && alpha == 1) /* two instructions in three are spared */
            defer(acc, 1);
        else
            defer(acc, alpha);
        deferred_corner = at;
    }

    /* With OVERLAP a warp past the last row goes the same way, and the TMA drops its stores. */
    __device__ __forceinline__ void store(accumulators &acc, const block_job &job, char *memory,
                                          int warp) {
        const warp_corner at = {job.result, job.row + WARP_ROWS * warp, job.column};
        if (!OVERLAP && at.first_sharer() >= m)
            return;
        if constexpr (TMA_STORE)
            store_by_stages(acc, at, memory, warp);
        else
            store_directly(acc, at);
    }
};

#endif
