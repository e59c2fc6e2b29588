/* Matmul on the tensor cores of sm_80 and later, by mma.sync. Both factors are k-major. Steps go by
 * cp.async into a ring of STAGES stages, and each warp multiplies WARP_M x WARP_N of the block, in
 * tiles of 16 x 8:
 *
 *     a stage                      a tile's sums, by lane
 *     | BLOCK_M lines of A |       row lane / 4:      columns 2 (lane % 4) and the next
 *     | BLOCK_N lines of B |       row lane / 4 + 8:  the same
 *       128 bytes, swizzled
 */

#define WARPS_ACROSS (BLOCK_N / WARP_N)
#define ITEMS (32 * BLOCK_M / WARP_M * WARPS_ACROSS)
#define TILES_M (WARP_M / 16)
#define TILES_N (WARP_N / 8)
#define B_START (BLOCK_M * STEP_BYTES)
#define STAGE_BYTES ((BLOCK_M + BLOCK_N) * STEP_BYTES)
#define BAND 8

/* ---- Instructions ---- */

INLINE void end_copy_group() {
    asm volatile("cp.async.commit_group;");
}

/* Returns once all but the latest `pending` steps have arrived, for the whole block. */
template <int pending> INLINE void wait_for_steps() {
    asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory");
    BARRIER();
}

#if defined(IS_F64) || defined(IS_C128)

/* A step is two slabs. The order of k within one is free, so a lane takes 16 adjacent bytes: two
 * reals, or one complex number. */
#define SLABS 2

struct fragments {
    double2 a[TILES_M][2], b[TILES_N];
};

INLINE void load_fragments(fragments &f, const char *a, const char *b, int slab) {
    int lane = ITEM % 32;
    int at = swizzle(lane / 4, lane % 4 * 32 + slab * 16);
    UNROLL
    for (int i = 0; i < 2 * TILES_M; i++)
        f.a[i / 2][i % 2] = *(const double2 *)(a + at + 8 * i * STEP_BYTES);
    UNROLL
    for (int j = 0; j < TILES_N; j++)
        f.b[j] = *(const double2 *)(b + at + 8 * j * STEP_BYTES);
}

/* sums += a.x * b0 + a.y * b1, over the four lanes of a row. */
INLINE void multiply_reals(double &s0, double &s1, double &s2, double &s3, const double2 (&a)[2],
                           double b0, double b1) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9},"
        "{%0,%1,%2,%3};"
        : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
        : "d"(a[0].x), "d"(a[1].x), "d"(a[0].y), "d"(a[1].y), "d"(b0), "d"(b1));
#else
    auto small = [](double &first, double &second, double left, double right) {
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(first), "+d"(second)
            : "d"(left), "d"(right));
    };
    small(s0, s1, a[0].x, b0);
    small(s2, s3, a[1].x, b0);
    small(s0, s1, a[0].y, b1);
    small(s2, s3, a[1].y, b1);
#endif
}

INLINE void multiply_tile(T (&s)[4], const double2 (&a)[2], double2 b) {
#ifdef IS_C128
    double a_sign = A_CONJUGATE ? -1 : 1;
    double imaginary = B_CONJUGATE ? -b.y : b.y;
    multiply_reals(s[0].x, s[1].x, s[2].x, s[3].x, a, b.x, -a_sign * imaginary);
    multiply_reals(s[0].y, s[1].y, s[2].y, s[3].y, a, imaginary, a_sign * b.x);
#else
    multiply_reals(s[0], s[1], s[2], s[3], a, b.x, b.y);
#endif
}

#else

/* A step is four slabs of 32 bytes, which lie in registers alike for all these types. */
#define SLABS 4

struct fragments {
    uint a[TILES_M][4], b[TILES_N][2];
};

/* Loads four squares of 8 lines x 16 bytes; each lane names one line. */
INLINE void load_squares(uint &w, uint &x, uint &y, uint &z, const char *line) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(w), "=r"(x), "=r"(y), "=r"(z)
                 : "r"(shared_address(line))
                 : "memory");
#if defined(IS_F32) && !IS_SPLIT /* the tensor cores would cut, not round */
    auto round = [](uint &bits) {
        asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(FLOAT_FROM_BITS(bits)));
    };
    round(w), round(x), round(y), round(z);
#endif
}

INLINE void load_fragments(fragments &f, const char *a, const char *b, int slab) {
    int lane = ITEM % 32;
    a += swizzle(lane % 16, slab * 32 + lane / 16 * 16);
    b += swizzle(lane % 8 + lane / 16 * 8, slab * 32 + lane / 8 % 2 * 16);
    UNROLL
    for (int i = 0; i < TILES_M; i++)
        load_squares(f.a[i][0], f.a[i][1], f.a[i][2], f.a[i][3], a + 16 * i * STEP_BYTES);
    UNROLL
    for (int j = 0; j < TILES_N; j += 2)
        load_squares(f.b[j][0], f.b[j][1], f.b[j + 1][0], f.b[j + 1][1], b + 8 * j * STEP_BYTES);
}

#if defined(IS_I32)
#define PRODUCT "m16n8k32.row.col.s32.u8.u8.s32"
#define SUM "+r"
#else
#define SUM "+f"
#if defined(IS_F32) && !IS_SPLIT
#define PRODUCT "m16n8k8.row.col.f32.tf32.tf32.f32"
#elif defined(IS_F16)
#define PRODUCT "m16n8k16.row.col.f32.f16.f16.f32"
#else
#define PRODUCT "m16n8k16.row.col.f32.bf16.bf16.f32"
#endif
#endif

INLINE void multiply_tile(T (&s)[4], const uint (&a)[4], const uint (&b)[2]) {
    asm("mma.sync.aligned." PRODUCT " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : SUM(s[0]), SUM(s[1]), SUM(s[2]), SUM(s[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

#endif

/* ---- The kernel ---- */

/* One item's view of a block's `side` lines of a factor. Eight items share a line. An unaligned
 * factor that is too small to be worth repacking is read `by_elements`. */
template <int side, bool by_elements> struct line_reader {
    const char *start;
    long pitch, plane;
    int lines; /* how many the factor has from this item's first on */

    __device__ line_reader(LINES_PARAMETERS(factor), int matrix, int first, int extent)
        : start(factor + matrix * factor_stride + (first + ITEM / 8) * factor_pitch + ITEM % 8 * 16),
          pitch(factor_pitch), plane(factor_plane), lines(extent - first - ITEM / 8) {}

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
                copy_async<false>(to + line * STEP_BYTES, from + line * pitch,
                                  left > 0 && line < lines);
            }
    }
};

/* All of a thread's sums, as one list. */
#define SUM_COUNT (TILES_M * TILES_N * 4)
#define SUM_AT(tiles, i) tiles[(i) / 4 / TILES_N][(i) / 4 % TILES_N][(i) % 4]

KERNEL(ITEMS, RESIDENT) matmul_mma(LINES_PARAMETERS(a), LINES_PARAMETERS(b), JOB_PARAMETERS) {
    extern __shared__ __align__(128) char stages[];
    HEED_GUARD();
    block_job job = find_block(GROUP, BLOCK_M, BLOCK_N, BAND, m, n, all_steps, slices, slice_steps);
#if A_GATHERED
    line_gatherer<BLOCK_M, ITEMS> a_reader(a, GATHER_SHAPE(job.matrix), job.row, m);
#else
    line_reader<BLOCK_M, A_BY_ELEMENTS> a_reader(a, a_pitch, a_plane, a_stride, job.matrix, job.row,
                                                 m);
#endif
#if B_GATHERED
    line_gatherer<BLOCK_N, ITEMS> b_reader(b, GATHER_SHAPE(job.matrix), job.column, n);
#else
    line_reader<BLOCK_N, B_BY_ELEMENTS> b_reader(b, b_pitch, b_plane, b_stride, job.matrix,
                                                 job.column, n);
#endif
    int warp_row = ITEM / 32 / WARPS_ACROSS * WARP_M;
    int warp_column = ITEM / 32 % WARPS_ACROSS * WARP_N;

    /* A step past the end is an empty group, which keeps the count for wait_for_steps. */
    step_cursor next;
    int unrequested = PASSES * job.steps;
    auto request_step = [&](int stage) {
        if (unrequested-- > 0) {
            long byte = (long)(job.first_step + next.step) * STEP_BYTES;
            a_reader.request(stages + stage, next.a_plane, byte, k_bytes);
            b_reader.request(stages + stage + B_START, next.b_plane(), byte, k_bytes);
            next.advance(job.steps);
        }
        end_copy_group();
    };
    fragments two[2];
    auto load_slab = [&](int stage, int slab) {
        load_fragments(two[slab % 2], stages + stage + warp_row * STEP_BYTES,
                       stages + stage + B_START + warp_column * STEP_BYTES, slab);
    };

    NO_UNROLL
    for (int stage = 0; stage < STAGES; stage++)
        request_step(stage * STAGE_BYTES);
    T sums[TILES_M][TILES_N][4] = {};
#if IS_SPLIT
    T totals[TILES_M][TILES_N][4] = {};
#else
    auto &totals = sums;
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
                load_slab(stage, (slab + 1) % SLABS);
                UNROLL
                for (int t = 0; t < TILES_M * TILES_N; t++)
                    multiply_tile(sums[t / TILES_N][t % TILES_N], two[slab % 2].a[t / TILES_N],
                                  two[slab % 2].b[t % TILES_N]);
            }
#if IS_SPLIT
            UNROLL
            for (int i = 0; i < SUM_COUNT; i++) {
                SUM_AT(totals, i) += SUM_AT(sums, i);
                SUM_AT(sums, i) = 0;
            }
#endif
        }
#ifdef IS_I32
        UNROLL
        for (int i = 0; i < SUM_COUNT; i++)
            SUM_AT(sums, i) <<= weight > 0 ? 8 : 0;
#endif
    }

    BIND_TARGET(out, job.result);
    int row = job.row + warp_row + ITEM % 32 / 4;
    int column = job.column + warp_column + ITEM % 4 * 2;
    UNROLL
    for (int i = 0; i < 2 * TILES_M; i++)
        row_writer(out, row + 8 * i, column, m, n).store<TILES_N>([&](int j, int e) {
            return totals[i / 2][j][i % 2 * 2 + e];
        });
}
