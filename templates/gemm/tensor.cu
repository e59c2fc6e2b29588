/* What the tensor-core kernels share. They go along k in steps of 128 bytes, and see a factor as
 * lines of INPUT_BYTES elements.
 *
 * An exact i32 product is made of byte products. With a = a0 + 2^8 a1 + ..., modulo 2^32 only those
 * of weight i + j <= 3 count. The sums start with the heaviest, and shift left between weights:
 *
 *     (((a0 b3 + a1 b2 + a2 b1 + a3 b0) << 8) + a0 b2 + a1 b1 + a2 b0) << 8 ...
 *
 * A split f32 is a0 + a1 + a2 in bf16, each about 2^-8 of the one before, and those of weight
 * i + j <= 2 count, the smallest first. Tensor cores cut their sums off instead of rounding them,
 * which would add up over a long k, so they only ever make short sums, and plain additions the rest.
 *
 * So k is walked PASSES times. Every other type has one plane, one weight and one pass. */

#define IS_SPLIT (PLANES == 3)
#define INPUT_BYTES (PLANES == 1 ? (int)sizeof(E) : IS_SPLIT ? 2 : 1)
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
#define JOB_PARAMETERS long k_bytes, CUT_PARAMETERS, GATHER_PARAMETERS RESULT_PARAMETERS

/* A factor, with distances in bytes. */
#define LINES_PARAMETERS(name)                                                                     \
    const char *name, long name##_pitch, long name##_plane, long name##_stride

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

/* Where the 16 bytes do not exist, zeros arrive and nothing is read. They go past the L1 cache,
 * unless the block will read them `again`. */
#define COPY_ASYNC(cache)                                                                          \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), \
                 "l"(from), "r"(exists ? 16 : 0))

template <bool again> INLINE void copy_async(char *to, const char *from, bool exists) {
    if constexpr (again)
        COPY_ASYNC("ca");
    else
        COPY_ASYNC("cg");
}

/* For a factor that is read element by element: 16 bytes of them. */
#define CHUNK (16 / (int)sizeof(E))

INLINE void store_chunk(char *to, const E (&elements)[CHUNK]) {
    uint4 bytes;
    memcpy(&bytes, elements, sizeof bytes);
    *(uint4 *)to = bytes;
}

/* A thread's sums of TILES_M x TILES_N tiles of mma.sync, as one list. */
#define SUM_COUNT (TILES_M * TILES_N * 4)
#define SUM_AT(tiles, i) tiles[(i) / 4 / TILES_N][(i) / 4 % TILES_N][(i) % 4]

/* Tensor cores leave each thread pairs of neighbouring sums. */
#if defined(IS_HALF) && !KEEPS_SUMS
#define NARROWS 1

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
#if NARROWS
    *(uint *)to = narrow_pair(first, second);
#else
    struct __align__(2 * sizeof(T) < 16 ? 2 * sizeof(T) : 16) pair {
        T first, second;
    };
    *(pair *)to = {first, second};
#endif
}

/* A thread's view of one row of C, in which it has pairs 8 columns apart. */
struct row_writer {
    target at; /* its first pair, but for gaps between columns */
    int column;
    int width; /* how many columns C has from there on */
    int room;  /* the same, but 0 past the last row */
    T row_bias;

    __device__ row_writer(target out, int row, int first_column, int m, int n)
        : at(past(moved(out, row, first_column), ROW_GAPS(out, row))), column(first_column),
          width(n - first_column), room(row < m ? width : 0),
          row_bias(BIAS == BY_ROW && row < m ? bias_at(at, 0) : (T)0) {}

    __device__ row_writer shifted(int right) const {
        row_writer other = *this;
        other.at = moved(at, 0, right);
        other.column += right;
        other.width -= right;
        other.room -= right;
        return other;
    }

    __device__ RESULT *address(int right) const {
        return at.c + right + COLUMN_GAPS(at, column + right);
    }

    /* 0 outside C. A column has its bias also past the last row. */
    __device__ T bias(int right) const {
        return BIAS == BY_COLUMN && right < width ? bias_at(at, right) : row_bias;
    }

    /* Stores the pairs that are `right` and `right + 8` columns on. C_ALIGNED says that rows are
     * whole 16-byte vectors. The whole warp must call this together. */
    __device__ void store_two_pairs(int right, const T *values) const {
#if C_ALIGNED && NARROWS
        /* Neighbours swap a pair, so that four threads fill a 32-byte sector with one store. */
        bool odd = ITEM % 2;
        uint first = narrow_pair(values[0], values[1]);
        uint second = narrow_pair(values[2], values[3]);
        uint other = __shfl_xor_sync(~0U, odd ? first : second, 1);
        row_writer swapped = shifted(odd ? 6 : 0);
        if (right < swapped.room)
            *(uint2 *)swapped.address(right) = {odd ? other : first, odd ? second : other};
#else
        const int width = C_ALIGNED && VEC > 1 ? 2 : 1;
        UNROLL
        for (int i = 0; i < 4; i += width) {
            int place = right + i / 2 * 8 + i % 2;
            if (place < room && width == 2)
                write_pair(address(place), values[i], values[i + 1]);
            else if (place < room)
                store_results(address(place), &values[i], 1);
        }
#endif
    }

    /* `sum(j, e)` is element e of pair j. C is read several pairs at a time, so that loads overlap. */
    template <int pairs, class Sums> __device__ __forceinline__ void store(Sums sum) const {
        const int at_once = pairs % 8 == 0 ? 16 : pairs % 4 == 0 ? 8 : 4;
        UNROLL
        for (int first = 0; first < 2 * pairs; first += at_once) {
            auto right = [&](int i) { return (first + i) / 2 * 8 + i % 2; };
            T values[at_once];
            UNROLL
            for (int i = 0; i < at_once; i++)
                values[i] = scale(at.alpha, sum((first + i) / 2, i % 2));
            if (!equals(at.beta, 0)) {
                T old[at_once] = {};
                UNROLL
                for (int i = 0; i < at_once; i++)
                    if (right(i) < room)
                        load_results(&old[i], address(right(i)), 1);
                UNROLL
                for (int i = 0; i < at_once; i++)
                    values[i] = values[i] + scale(at.beta, old[i]);
            }
            UNROLL
            for (int i = 0; i < at_once; i++)
                values[i] = finished_with(bias(right(i)), values[i]);
            UNROLL
            for (int i = 0; i < at_once; i += 4)
                store_two_pairs(right(i), values + i);
        }
    }
};
