/* What the tensor-core kernels share. They go along k in steps of 128 bytes, and see a factor as
 * lines of INPUT_BYTES elements.
 *
 * An exact i32 product is made of byte products. With a = a0 + 2^8 a1 + ..., modulo 2^32 only those
 * of weight i + j <= 3 count. The sums start with the heaviest, and shift left between weights:
 *
 *     (((a0 b3 + a1 b2 + a2 b1 + a3 b0) << 8) + a0 b2 + a1 b1 + a2 b0) << 8 ...
 *
 * So k is walked PASSES times. Every other type has one plane, one weight and one pass. */

#ifdef IS_I32
#define PLANES 4
#define INPUT_BYTES 1
#else
#define PLANES 1
#define INPUT_BYTES ((int)sizeof(E))
#endif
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

/* How the work is cut: blocks of C, and slices of k that take `slice_steps` each. */
#define CUT_PARAMETERS int m, int n, int all_steps, int slices, int slice_steps

struct block_job {
    int matrix, result; /* which factors, and which C or slice of the workspace */
    int row, column;
    int first_step, steps;
};

INLINE block_job find_block(uint index, int block_m, int block_n, int band, CUT_PARAMETERS) {
    uint down = ((uint)m + block_m - 1) / block_m;
    uint across = ((uint)n + block_n - 1) / block_n;
    uint row, column;
    place_block(index % (down * across), down, across, band, &row, &column);
    block_job job;
    job.result = index / (down * across);
    job.matrix = job.result / slices;
    job.row = row * block_m;
    job.column = column * block_n;
    job.first_step = job.result % slices * slice_steps;
    job.steps = MIN(slice_steps, all_steps - job.first_step);
    return job;
}

INLINE uint shared_address(const void *pointer) {
    return (uint)__cvta_generic_to_shared(pointer);
}

/* Lines of 128 bytes have their 16-byte chunks permuted, so that a column spreads over the banks. */
INLINE int swizzle(int line, int byte) {
    return line * STEP_BYTES + (byte ^ line % 8 * 16);
}

/* Tensor cores leave each thread pairs of neighbouring sums. */
#ifdef IS_HALF
INLINE uint narrow_pair(T first, T second) {
    uint both;
#ifdef IS_F16
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
#else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
#endif
    return both;
}
#endif

INLINE void write_pair(RESULT *to, T first, T second) {
#if defined(IS_HALF) && !KEEPS_SUMS
    *(uint *)to = narrow_pair(first, second);
#else
    struct __align__(2 * sizeof(T) < 16 ? 2 * sizeof(T) : 16) pair {
        T first, second;
    };
    *(pair *)to = {first, second};
#endif
}

/* Stores a thread's `pairs` pairs of one row, which are 8 columns apart; `sum(j, e)` is element e of
 * pair j. `room` is how many elements the row has from `c` on. C is read several pairs at a time, so
 * that the loads overlap. C_ALIGNED says that pairs are aligned. */
template <int pairs, class Sums>
INLINE void store_row(RESULT *c, int room, Sums sum, T alpha, T beta) {
    const int at_once = MIN(pairs, 8);
    UNROLL
    for (int first = 0; first < pairs; first += at_once) {
        T values[at_once][2];
        UNROLL
        for (int i = 0; i < 2 * at_once; i++)
            values[i / 2][i % 2] = scale(alpha, sum(first + i / 2, i % 2));
        if (!equals(beta, 0)) {
            T old[2 * at_once] = {};
            UNROLL
            for (int i = 0; i < 2 * at_once; i++)
                if (int column = 8 * (first + i / 2) + i % 2; column < room)
                    load_results(&old[i], c + column, 1);
            UNROLL
            for (int i = 0; i < 2 * at_once; i++)
                values[i / 2][i % 2] = values[i / 2][i % 2] + scale(beta, old[i]);
        }
        UNROLL
        for (int j = 0; j < at_once; j++) {
            int column = 8 * (first + j);
            if (C_ALIGNED && VEC > 1) { /* then rows are of even length */
                if (column < room)
                    write_pair(c + column, values[j][0], values[j][1]);
                continue;
            }
            UNROLL
            for (int e = 0; e < 2; e++)
                if (column + e < room)
                    store_results(c + column + e, &values[j][e], 1);
        }
    }
}
