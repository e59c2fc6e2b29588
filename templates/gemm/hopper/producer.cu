/* The producer: the last warpgroup, which fills the pipeline's stages. One thread of each of
 * PRODUCER_WARPS, in turns, asks the TMA for tiles of A and B. With A_GATHERED, all its threads copy
 * A by cp.async instead, in the same layout. */
#pragma once

#include "layers.cu"
#include "pipeline.cu"
#include "scheduler.cu"

#define MAP_ELEMENTS (INPUT_BYTES == 16 ? 2 : 1) /* a tensor map sees a c128 as two */
#define A_STEP_DEPTH (A_IS_PACKED ? STEP_BYTES / RUN_STEPS : STEP_DEPTH)

/* The TMA is slow to fill in what lies past an operand's edge, so it is not asked for that: `edge`
 * has shorter tiles. The lines left as they were give results that are never stored. */
#define TMA_PARAMETERS(name)                                                                       \
    MAP_PARAMETER(name##_map), MAP_PARAMETER(name##_edge), LAYER_PARAMETERS(TWO_LEVELS, name)
#define TMA_OPERAND(name, extent, parts, ...)                                                      \
    tma_operand<parts>{{{&name##_map, &name##_edge, 0}, __VA_ARGS__},                              \
                       LAYERS(TWO_LEVELS, name), extent}

/* B's lines may lie in B_PARTS arrays. No tile crosses from one to the next. */
#define PART_PARAMETERS(name)                                                                      \
    MAP_PARAMETER(name##_map), MAP_PARAMETER(name##_edge), int name##_first_line
#define PART(name) tma_part{&name##_map, &name##_edge, name##_first_line}
#if B_PARTS == 1
#define B_PARAMETERS TMA_PARAMETERS(b)
#define B_OPERAND TMA_OPERAND(b, n, 1, )
#elif B_PARTS == 2
#define B_PARAMETERS TMA_PARAMETERS(b), PART_PARAMETERS(b2)
#define B_OPERAND TMA_OPERAND(b, n, 2, PART(b2))
#else
#define B_PARAMETERS TMA_PARAMETERS(b), PART_PARAMETERS(b2), PART_PARAMETERS(b3)
#define B_OPERAND TMA_OPERAND(b, n, 3, PART(b2), PART(b3))
#endif

struct tma_part {
    const tensor_map *map, *edge;
    int first_line;
};

template <int part_count> struct tma_operand {
    tma_part parts[part_count];
    map_layers layers;
    int extent; /* m or n */

    __device__ __forceinline__ tma_part part_with(int line) const {
        tma_part found = parts[0];
        UNROLL
        for (int i = 1; i < part_count; i++)
            if (line >= parts[i].first_line)
                found = parts[i];
        return found;
    }
};

/* `open(job)` gives a line_gatherer. */
template <class Open> struct gathered_operand {
    Open open;
    long k_bytes;
};

template <class Open> INLINE gathered_operand<Open> gathered(long k_bytes, Open open) {
    return {open, k_bytes};
}

#if A_GATHERED
#if PLANES > 1
#define A_PARAMETERS const char *a, long a_plane
#define A_PLANES a, a_plane
#else
#define A_PARAMETERS const char *a
#define A_PLANES a, 0
#endif
#define A_OPERAND                                                                                  \
    gathered(k_bytes, [&](const block_job &job) {                                                  \
        return line_gatherer<BLOCK_M, GATHERERS>(A_PLANES, GATHER_SHAPE(job.matrix), job.row, m);  \
    })
#else
#define A_PARAMETERS TMA_PARAMETERS(a)
#define A_OPERAND TMA_OPERAND(a, m, 1, )
#endif

/* A block's `side` lines of an operand, in tiles of `tile_lines` that `sharers` blocks take in turn
 * and multicast. With two `halves`, it has as many again from `extent` lines further on. A step
 * moves on by `step_depth` of the map's elements. */
template <int side, int tile_lines, int step_depth, bool transposed, int sharers, int halves = 1,
          int parts = 1>
struct tma_reader {
    tma_operand<parts> of;
    int layer, first, second, lines;

    __device__ tma_reader(const tma_operand<parts> &of, int matrix, int first)
        : of(of), layer(of.layers.template of<TWO_LEVELS>(matrix)), first(first) {
        const int extent = of.extent;
        second = first + extent;
        lines = MAX(0, MIN(side, extent - first));
    }

    __device__ int step_bytes() const {
        return halves * (transposed ? WHOLE_TILES(lines) : lines) * STEP_BYTES;
    }

    /* Calls `use(line, map, x, y)` for each tile that this block asks for. */
    template <class Use> __device__ __forceinline__ void for_each_tile(int step, Use use) const {
        int depth = step * step_depth;
        UNROLL
        for (int line = 0; line < halves * side; line += tile_lines) {
            const bool is_second = halves == 2 && line >= side;
            const int within = is_second ? line - side : line;
            const int at = (is_second ? second : first) + within;
            const tma_part part = of.part_with(at);
            if (within < lines && line / tile_lines % sharers == GROUP % sharers)
                use(line, transposed || within + tile_lines <= lines ? part.map : part.edge,
                    (transposed ? at : depth) * MAP_ELEMENTS,
                    transposed ? depth : at - part.first_line);
        }
    }

    __device__ void prefetch(int step) const {
        for_each_tile(step, [&](int, const tensor_map *map, int x, int y) {
            tma_prefetch(map, x, y, layer);
        });
    }

    __device__ void request(uint to, int plane, int step, uint barrier) const {
        for_each_tile(step, [&](int line, const tensor_map *map, int x, int y) {
            (sharers == 1 ? tma_load : tma_load_multicast)(to + line * STEP_BYTES, map, x, y,
                                                           layer + plane, barrier);
        });
    }
};

/* `A` is a tma_operand or a gathered_operand. */
template <class A> struct producer {
    A a;
    tma_operand<B_PARTS> b;
    uint place; /* of this warp in the warpgroup */
    bool is_first_warp;

    __device__ producer(A a, tma_operand<B_PARTS> b, int warp)
        : a(a), b(b), place(warp - CONSUMER_WARPS), is_first_warp(place == 0) {}

    __device__ auto a_tiles(const block_job &job) const {
        if constexpr (A_GATHERED)
            return tma_reader<0, 64, 0, false, 1>({}, 0, 0);
        else
            return tma_reader<JOB_ROWS, A_TMA_LINES, A_STEP_DEPTH, A_TRANSPOSED, A_SHARERS,
                              ROW_HALVES>(a, job.matrix, job.row);
    }

    __device__ auto b_tiles(const block_job &job) const {
        return tma_reader<JOB_COLUMNS, B_TMA_LINES, STEP_DEPTH, B_TRANSPOSED, B_SHARERS,
                          COLUMN_HALVES, B_PARTS>(b, job.matrix, job.column);
    }

    /* The L2 cache is coherent, so it can be filled while the kernel before may still be
     * writing. More than a step would only hold up the loads. */
    __device__ __forceinline__ void prefetch(const block_job &job) const {
        if (is_first_warp && elect_one() && job.steps > 0) {
            a_tiles(job).prefetch(job.first_step);
            b_tiles(job).prefetch(job.first_step);
        }
    }

    __device__ __forceinline__ void request_tiles(const pipeline &pipe, const block_job &job,
                                                  const stage_cursor &at) const {
        const int step = job.first_step + at.step * STAGE_STEPS;
        const bool has_a = at.step * STAGE_STEPS % RUN_STEPS == 0;
        mbarrier_expect(pipe.full(), has_a * a_tiles(job).step_bytes() +
                                         STAGE_STEPS * b_tiles(job).step_bytes());
        if (has_a)
            a_tiles(job).request(pipe.data(), at.a_plane, step, pipe.full());
        UNROLL
        for (int i = 0; i < STAGE_STEPS; i++)
            b_tiles(job).request(pipe.data() + B_START + i * B_STEP_BYTES, at.b_plane(), step + i,
                                 pipe.full());
    }

    __device__ __forceinline__ void run(pipeline &pipe, scheduler &jobs, char *memory) const {
        const block_job &job = jobs.job;
        uint wait = place;
        if constexpr (A_GATHERED) {
            do {
                auto lines = a.open(job);
                fill_stages(pipe, job.steps, wait, [&](const stage_cursor &at) {
                    if (is_first_warp && elect_one())
                        request_tiles(pipe, job, at);
                    lines.request(memory + pipe.stage * STAGE_BYTES, at.a_plane,
                                  (long)(job.first_step + at.step) * STEP_BYTES, a.k_bytes);
                    mbarrier_arrive_after_copies(pipe.full());
                });
            } while (jobs.next());
            if (is_first_warp)
                drain(pipe);
            cp_async_wait_all();
        } else if (place < PRODUCER_WARPS && elect_one()) {
            int asked = 0;
            do
                fill_stages(pipe, job.steps, wait, [&](const stage_cursor &at) {
                    if (HAS_SLOW_STAGES && asked < STAGES)
                        pace_first_round(pipe, asked++);
                    request_tiles(pipe, job, at);
                });
            while (jobs.next());
            if (is_first_warp)
                drain(pipe);
        }
        __syncwarp();
    }
};
