/* The matmul problems that the tuner and the self-test make up. */
#include "matmul.h"

void gt_matmul_default_size(gt_problem *problem, const gt_caps *caps, int step) {
    static const int cpu[] = {128, 512, 1024};
    static const int small_gpu[] = {256, 1024, 2048};
    static const int large_gpu[] = {256, 1024, 4096};
    const int *sizes = caps->is_cpu ? cpu : caps->compute_units < 40 ? small_gpu : large_gpu;
    for (int i = MATMUL_M; i <= MATMUL_K; i++)
        problem->field[i] = sizes[step];
}

/* So many elements of any operand are whole vectors. */
static int vector_step(const gt_problem *problem) {
    return gt_matmul_format(problem, MATMUL_B) ? 16 : 8;
}

static int k_step(const gt_problem *problem) {
    return (int)gt_max(vector_step(problem), problem->field[MATMUL_GROUP_SIZE]);
}

bool gt_matmul_shrink(gt_problem *problem, int factor) {
    int64_t k = problem->field[MATMUL_K];
    int step = k_step(problem);
    if (k / factor < 2 * step)
        return false;
    problem->field[MATMUL_K] = k / factor / step * step + k % step;
    return true;
}

/* Half of the time, a batch's matrices stand side by side, as the heads of attention do. */
static void spread_batches(gt_problem *problem, int operand, int64_t lines, uint64_t *random,
                           int step) {
    int64_t *ld = &problem->field[MATMUL_LDA + operand];
    int64_t *stride = &problem->field[MATMUL_STRIDE_A + operand];
    int64_t batch = gt_max(1, problem->field[MATMUL_BATCH]);
    if (gt_random(random) % 2) {
        *stride = *ld;
        *ld *= batch;
    }
    problem->field[MATMUL_OUTER_STRIDE_A + operand] =
        gt_max(batch * *stride, lines * *ld) + step * gt_random_between(random, 0, 3);
}

/* Leaves gaps between lines and between matrices, in multiples of `step` elements. */
static void spread(gt_problem *problem, uint64_t *random, int step) {
    for (int operand = MATMUL_A; operand <= MATMUL_C; operand++) {
        int64_t lines;
        int64_t length;
        gt_matmul_stored_shape(problem, operand, &lines, &length);
        int64_t ld = gt_max(1, length) + step * gt_random_between(random, 0, 3);
        problem->field[MATMUL_LDA + operand] = ld;
        problem->field[MATMUL_STRIDE_A + operand] =
            lines * ld + step * gt_random_between(random, 0, 3);
        if (problem->field[MATMUL_OUTER_BATCH] > 1)
            spread_batches(problem, operand, lines, random, step);
    }
}

/* Past the largest tile, and with the same remainder by `step`. */
static int64_t ragged_size(int64_t size, int step, uint64_t *random) {
    return size > 256
               ? 256 + step * gt_random_between(random, 1, gt_max(1, 104 / step)) + size % step
               : size;
}

/* Where a part ends decides how large a tile of B can be. */
static void make_parts_ragged(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    int64_t first = field[MATMUL_N] - field[MATMUL_N2] - field[MATMUL_N3];
    field[MATMUL_N2] = ragged_size(field[MATMUL_N2], field[MATMUL_N3] ? 64 : 8, random);
    field[MATMUL_N3] = ragged_size(field[MATMUL_N3], 8, random);
    field[MATMUL_N] = ragged_size(first, 64, random) + field[MATMUL_N2] + field[MATMUL_N3];
}

void gt_matmul_make_ragged(gt_problem *problem, uint64_t *random) {
    for (int i = MATMUL_M; i <= MATMUL_K; i++)
        if (i == MATMUL_N && problem->field[MATMUL_N2])
            make_parts_ragged(problem, random);
        else
            problem->field[i] = ragged_size(
                problem->field[i], i == MATMUL_K ? k_step(problem) : vector_step(problem), random);
    problem->field[MATMUL_BATCH] = gt_min(problem->field[MATMUL_BATCH], 3);
    problem->field[MATMUL_OUTER_BATCH] = gt_min(problem->field[MATMUL_OUTER_BATCH], 2);
    spread(problem, random, vector_step(problem));
}

static void randomize_epilogue(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    gt_dtype dtype = gt_problem_dtype(problem);
    field[MATMUL_HAS_BIAS] = gt_random(random) % 3 == 0;
    field[MATMUL_HAS_RESIDUAL] = gt_random(random) % 4 == 0;
    field[MATMUL_GATED] = gt_is_real_float(dtype) && gt_random(random) % 5 == 0;
    field[MATMUL_BATCH_INVARIANT] = gt_is_real_float(dtype) && gt_random(random) % 6 == 0;
    field[MATMUL_OUT_DTYPE] = gt_dtype_is_half(dtype) && gt_random(random) % 5 == 0;
    if (!gt_dtype_is_complex(dtype) && gt_random(random) % 3 == 0)
        field[MATMUL_ACTIVATION] = gt_pick_activation(dtype, gt_random(random));
}

static void randomize_parts(gt_problem *problem, uint64_t *random, int step) {
    int64_t *field = problem->field;
    field[MATMUL_LAYOUT] = MATMUL_ROW_MAJOR;
    field[MATMUL_TRANS_B] = field[MATMUL_BATCH] = field[MATMUL_OUTER_BATCH] = 1;
    if (field[MATMUL_GATED]) {
        field[MATMUL_N2] = field[MATMUL_N];
        return;
    }
    field[MATMUL_N2] = step * gt_random_between(random, 1, 12);
    field[MATMUL_N3] = gt_random(random) % 2 * gt_random_between(random, 1, 70);
    field[MATMUL_N] += field[MATMUL_N2] + field[MATMUL_N3];
}

static void randomize_groups(gt_problem *problem, uint64_t *random) {
    int64_t *field = problem->field;
    field[MATMUL_LAYOUT] = MATMUL_ROW_MAJOR;
    field[MATMUL_TRANS_B] = field[MATMUL_BATCH] = field[MATMUL_OUTER_BATCH] = 1;
    field[MATMUL_GROUP_SIZE] = GT_I4_RUN << gt_random(random) % 3;
    field[MATMUL_ZERO_POINTS] = gt_random_between(random, 0, 1);
    field[MATMUL_K] = gt_round_up(field[MATMUL_K], field[MATMUL_GROUP_SIZE]);
}

/* Most are laid out as tensor cores take them. */
static void randomize_formats(gt_problem *problem, uint64_t *random, int step) {
    int64_t *field = problem->field;
    bool is_exact = gt_problem_dtype(problem) == GT_I32;
    gt_format b = is_exact ? GT_AS_I8 : (gt_format)gt_random_between(random, GT_AS_E4M3, GT_AS_I4);
    field[MATMUL_MATH] = GT_STRICT;
    field[MATMUL_B_DTYPE] = b;
    if (is_exact || (b != GT_AS_I4 && gt_random(random) % 2))
        field[MATMUL_A_DTYPE] =
            b == GT_AS_I8 ? b : gt_random_between(random, GT_AS_E4M3, GT_AS_E5M2);
    for (int operand = MATMUL_A; operand <= MATMUL_B; operand++)
        if (gt_matmul_format(problem, operand) && b != GT_AS_I4 && !is_exact)
            field[MATMUL_SCALE_A + operand] =
                gt_random_between(random, b == GT_AS_I8, GT_SCALE_EACH);
    if (gt_random(random) % 4 != 0) {
        field[MATMUL_TRANS_A] = field[MATMUL_LAYOUT];
        field[MATMUL_TRANS_B] = !field[MATMUL_LAYOUT];
        field[MATMUL_CONJ_A] = field[MATMUL_CONJ_B] = 0;
    }
    field[MATMUL_K] = gt_round_up(field[MATMUL_K], step > 1 ? vector_step(problem) : 1);
    if (b == GT_AS_I4)
        randomize_groups(problem, random);
}

void gt_matmul_randomize(gt_problem *problem, uint64_t *random) {
    static const int largest[] = {4, 40, 150, 300};
    int step = gt_random(random) % 2 ? 8 : 1;
    for (int i = MATMUL_M; i <= MATMUL_K; i++)
        problem->field[i] =
            gt_round_up(gt_random_between(random, 1, largest[gt_random(random) % 4]), step);
    /* Some go several times round the longest ring of stages. */
    if (gt_random(random) % 4 == 0)
        problem->field[MATMUL_K] += 8 * gt_random_between(random, 0, 250);
    problem->field[MATMUL_BATCH] = gt_random(random) % 3 ? 1 : gt_random_between(random, 2, 3);
    /* Enough small matrices for several groups that take many each. */
    if (problem->field[MATMUL_BATCH] > 2 &&
        problem->field[MATMUL_M] * problem->field[MATMUL_N] < 400)
        problem->field[MATMUL_BATCH] *= 23;
    if (gt_random(random) % (problem->field[MATMUL_BATCH] > 1 ? 3 : 12) == 0)
        problem->field[MATMUL_OUTER_BATCH] = gt_random_between(random, 2, 3);
    for (int i = MATMUL_LAYOUT; i <= MATMUL_TRANS_B; i++)
        problem->field[i] = gt_random_between(random, 0, 1);
    for (int i = MATMUL_A; i <= MATMUL_B; i++)
        problem->field[MATMUL_CONJ_A + i] =
            problem->field[MATMUL_TRANS_A + i] && gt_random(random) % 2;
    gt_dtype dtype = gt_problem_dtype(problem);
    if (gt_can_split(dtype) && gt_random(random) % 2 == 0)
        problem->field[MATMUL_MATH] =
            gt_random_between(random, dtype == GT_F32 ? GT_TF32 : GT_SPLIT, GT_SPLIT);
    randomize_epilogue(problem, random);
    if (gt_random(random) % 8 == 0)
        randomize_parts(problem, random, step);
    else if (gt_sum_bytes(problem) == 4 && gt_random(random) % 4 == 0)
        randomize_formats(problem, random, step);
    spread(problem, random, step > 1 ? vector_step(problem) : 1);
    if (gt_random(random) % 4 == 0)
        problem->field[MATMUL_STRIDE_A + gt_random(random) % 2] = 0;
    if (gt_random(random) % 4 == 0)
        problem->field[MATMUL_OUTER_STRIDE_A + gt_random(random) % 2] = 0;
}
