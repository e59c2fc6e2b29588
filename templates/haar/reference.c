/* What a Haar transform must give. Written from the definition, sharing nothing with the kernels.
 */
#include "haar.h"

#include <math.h>

typedef struct {
    const gt_problem *problem;
    const void *input;
    int64_t start; /* of this signal, or of its coefficients */
    int dims, levels;
    bool interleaved;
    long double scale;
    /* For rows [0] and columns [1], at each level: the length of a band, and where its details
     * begin in the packed layout. */
    int64_t length[2][HAAR_MOST_LEVELS + 1];
    int64_t details[2][HAAR_MOST_LEVELS + 1];
} transform;

static void describe(transform *t, const gt_problem *problem, const void *input, int64_t signal) {
    const int64_t *field = problem->field;
    t->problem = problem;
    t->input = input;
    t->start = signal * problem->operand[HAAR_INPUT].stride[1];
    t->dims = (int)field[HAAR_DIMS];
    t->levels = (int)field[HAAR_LEVELS];
    t->interleaved = field[HAAR_LAYOUT] == HAAR_INTERLEAVED;
    long double pair = field[HAAR_NORM] == HAAR_ORTHO ? sqrtl(0.5L) : field[HAAR_INVERSE] ? 1 : 0.5;
    t->scale = t->dims == 2 ? pair * pair : pair;
    for (int axis = 0; axis < 2; axis++) {
        t->length[axis][0] = field[HAAR_HEIGHT + axis];
        for (int level = 1; level <= t->levels; level++)
            t->length[axis][level] = (t->length[axis][level - 1] + 1) / 2;
        t->details[axis][t->levels] = t->length[axis][t->levels];
        for (int level = t->levels; level > 0; level--)
            t->details[axis][level - 1] = t->details[axis][level] + t->length[axis][level];
    }
}

static long double input_at(const transform *t, int64_t row, int64_t column) {
    return gt_load(gt_problem_dtype(t->problem), t->input,
                   t->start + row * t->problem->operand[HAAR_INPUT].stride[2] + column);
}

/* In bands and in the corners of a 2x2 block alike, bit 0 is for across and bit 1 for down. */
static int sign(int band, int corner) {
    return __builtin_parity((unsigned)(band & corner)) ? -1 : 1;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels
static long double coefficient(const transform *t, int level, int band, int64_t row,
                               int64_t column) {
    if (level == 0)
        return input_at(t, row, column);
    long double sum = 0;
    for (int corner = 0; corner < 1 << t->dims; corner++)
        sum +=
            sign(band, corner) *
            coefficient(t, level - 1, 0, gt_min(2 * row + corner / 2, t->length[0][level - 1] - 1),
                        gt_min(2 * column + corner % 2, t->length[1][level - 1] - 1));
    return sum * t->scale;
}

static long double forward(const transform *t, const int64_t place[2]) {
    for (int level = 1;; level++) {
        int band = 0;
        int64_t index[2];
        for (int axis = 0; axis < 2; axis++) {
            int64_t details = t->details[axis][level];
            bool is_detail =
                t->interleaved ? place[axis] >> (level - 1) & 1 : place[axis] >= details;
            band |= is_detail << (1 - axis);
            index[axis] = t->interleaved ? place[axis] >> level : place[axis] - is_detail * details;
        }
        if (band == 0 && level < t->levels)
            continue;
        bool is_hole = index[0] >= t->length[0][level] || index[1] >= t->length[1][level];
        return is_hole ? 0 : coefficient(t, level, band, index[0], index[1]);
    }
}

static long double stored(const transform *t, int level, int band, const int64_t sample[2]) {
    int64_t place[2];
    for (int axis = 0; axis < 2; axis++) {
        int64_t index = sample[axis] >> level;
        int is_detail = band >> (1 - axis) & 1;
        place[axis] = t->interleaved ? (2 * index + is_detail) << (level - 1)
                                     : index + is_detail * t->details[axis][level];
    }
    return input_at(t, place[0], place[1]);
}

static long double inverse(const transform *t, const int64_t sample[2]) {
    long double value = stored(t, t->levels, 0, sample);
    for (int level = t->levels; level > 0; level--) {
        int corner = (int)(2 * (sample[0] >> (level - 1) & 1) + (sample[1] >> (level - 1) & 1));
        for (int band = 1; band < 1 << t->dims; band++)
            value += sign(band, corner) * stored(t, level, band, sample);
        value *= t->scale;
    }
    return value;
}

gt_number gt_haar_reference(const gt_problem *problem, const gt_host_data *data,
                            const int64_t at[4]) {
    transform t = {0};
    describe(&t, problem, data->operand[HAAR_INPUT], at[1]);
    return (double)(problem->field[HAAR_INVERSE] ? inverse(&t, at + 2) : forward(&t, at + 2));
}

/* A level rounds three times (two additions and a product, or in 1-D one addition, the product and
 * sqrt(1/2) itself), each time by at most epsilon / 2 of the largest value, and there are two
 * results. How large values get, and how many levels' errors survive, depends on the transform:
 *
 *   ortho, forward     Each value has the inputs' deviation, 0.58, so none of a trillion passes
 *                      4.5. Errors keep their size from level to level.
 *   average, forward   Values stay within 1. The next level's averaging shrinks errors.
 *   ortho, inverse     Values stay within 3. The next level shrinks errors by its scale.
 *   average, inverse   Each level adds its details, each up to 1, and errors stay.
 *
 * Errors that shrink by sqrt(1/2) a level or faster add up to those of 3.5 levels at most. */
double gt_haar_tolerance(const gt_problem *problem) {
    const int64_t *field = problem->field;
    double levels = (double)field[HAAR_LEVELS];
    bool ortho = field[HAAR_NORM] == HAAR_ORTHO;
    double largest = ortho ? 4.5 : 1;
    if (field[HAAR_INVERSE])
        largest = ortho ? 3 : 1 + (exp2((double)field[HAAR_DIMS]) - 1) * levels;
    bool errors_shrink = ortho == (field[HAAR_INVERSE] != 0);
    return 3 * gt_dtype_epsilon(gt_problem_dtype(problem)) * largest *
           (errors_shrink ? fmin(levels, 3.5) : levels);
}
