/* What depends on the whole picture, on the host: the noise, and the contrast step. noise.cl and
 * stretch.cl describe them. */
#include "denoise.h"

#include <math.h>
#include <stdlib.h>

#define NORMAL_MEDIAN 0.67448975019608174320
enum { NOISELESS_RATIO = 16 };

/* The value that has `rank` others below it, by Hoare's method, which reorders them. */
static double select_rank(double *values, int64_t count, int64_t rank) {
    uint64_t random = 0;
    for (int64_t first = 0, last = count - 1; first < last;) {
        double pivot = values[gt_random_between(&random, first, last)];
        int64_t low = first, high = last;
        while (low <= high) {
            while (values[low] < pivot)
                low++;
            while (values[high] > pivot)
                high--;
            if (low <= high) {
                double swapped = values[low];
                values[low++] = values[high];
                values[high--] = swapped;
            }
        }
        first = rank > high ? low : first;
        last = rank < low ? high : last;
    }
    return values[rank];
}

/* Each product is rounded, whatever the compiler would fuse. */
static double difference(double a, double b) {
    volatile double terms[] = {a * M_SQRT1_2, b * M_SQRT1_2};
    return terms[0] - terms[1];
}

/* Exact for whole numbers, so that the same details are zero here as on a device. */
static double opponent_sample(const gt_problem *problem, const void *input, int64_t first,
                              int colour) {
    static const double weights[3][3] = {{1, 1, 1}, {1, 0, -1}, {1, -2, 1}};
    double sum = 0;
    for (int c = 0; c < 3; c++)
        sum += weights[colour][c] * gt_load(gt_problem_dtype(problem), input, first + c);
    return sum;
}

/* The magnitude of the diagonal detail of the block that begins at (row, column). */
static double magnitude(const gt_problem *problem, const gt_host_data *data, int colour,
                        int64_t row, int64_t column) {
    static const double squared_norms[] = {3, 2, 6};
    const int64_t *field = problem->field;
    const void *input = data->operand[DENOISE_INPUT];
    bool is_opponent = gt_denoise_is_opponent(problem);
    double white = (double)data->scalar[DENOISE_WHITE];
    double unit = white > 0 && !is_opponent ? 1 / white : 1, block[4];
    for (int corner = 0; corner < 4; corner++) {
        int64_t first =
            gt_min(row + corner / 2, field[DENOISE_HEIGHT] - 1) * field[DENOISE_INPUT_PITCH] +
            gt_min(column + corner % 2, field[DENOISE_WIDTH] - 1) * field[DENOISE_CHANNELS];
        block[corner] = is_opponent
                            ? opponent_sample(problem, input, first, colour)
                            : unit * gt_load(gt_problem_dtype(problem), input, first + colour);
    }
    bool is_line = gt_denoise_dims(problem) == 1;
    if (is_opponent)
        return fabs(is_line ? block[0] - block[3] : block[0] - block[2] - (block[1] - block[3])) /
               sqrt(squared_norms[colour] * (is_line ? 2 : 4));
    return fabs(is_line
                    ? difference(block[0], block[3])
                    : difference(difference(block[0], block[2]), difference(block[1], block[3]))) /
           unit;
}

/* `magnitudes` has room for one of each block. */
static double estimate(const gt_problem *problem, const gt_host_data *data, int colour,
                       double *magnitudes) {
    int64_t count = 0, blocks = 0;
    for (int64_t row = 0; row < problem->field[DENOISE_HEIGHT]; row += 2)
        for (int64_t column = 0; column < problem->field[DENOISE_WIDTH]; column += 2, blocks++) {
            magnitudes[count] = magnitude(problem, data, colour, row, column);
            count += magnitudes[count] != 0;
        }
    if (count == 0 || count * NOISELESS_RATIO < blocks)
        return 0;
    double lower = select_rank(magnitudes, count, (count - 1) / 2);
    return (lower + select_rank(magnitudes, count, count / 2)) / 2 / NORMAL_MEDIAN;
}

gt_status gt_denoise_estimate_on_host(const gt_problem *problem, const gt_host_data *data,
                                      void *sigma) {
    const int64_t *field = problem->field;
    int64_t blocks = gt_ceil_div(field[DENOISE_HEIGHT], 2) * gt_ceil_div(field[DENOISE_WIDTH], 2);
    double *magnitudes = malloc((size_t)blocks * sizeof *magnitudes), least = 0;
    if (!magnitudes)
        return gt_out_of_memory();
    for (int c = 0; c < gt_denoise_colours(problem); c++) {
        double own = estimate(problem, data, c, magnitudes);
        least = c == 0 && gt_denoise_is_opponent(problem) ? own : least;
        gt_store(gt_problem_dtype(problem), sigma, c, fmax(own, least));
    }
    free(magnitudes);
    return GT_OK;
}

/* Where the output has sample `index` of those that are not alpha. */
static int64_t place_of(const gt_problem *problem, int64_t index) {
    const int64_t *field = problem->field;
    int64_t pixel = index / gt_denoise_colours(problem);
    return pixel / field[DENOISE_WIDTH] * field[DENOISE_OUTPUT_PITCH] +
           pixel % field[DENOISE_WIDTH] * field[DENOISE_CHANNELS] +
           index % gt_denoise_colours(problem);
}

gt_status gt_denoise_stretch_on_host(const gt_problem *problem, const gt_host_data *data) {
    const int64_t *field = problem->field;
    if (!field[DENOISE_STRETCH])
        return GT_OK;
    gt_dtype dtype = gt_problem_dtype(problem);
    void *output = data->operand[DENOISE_OUTPUT];
    int64_t count = field[DENOISE_HEIGHT] * field[DENOISE_WIDTH] * gt_denoise_colours(problem);
    double *values = calloc((size_t)count, sizeof *values);
    if (!values)
        return gt_out_of_memory();
    double zero_or_nan = 0;
    for (int64_t i = 0; i < count; i++) {
        values[i] = gt_load(dtype, output, place_of(problem, i));
        zero_or_nan += 0 * values[i];
    }
    double percent = fmin(fmax((double)data->scalar[DENOISE_CONTRAST], 0), 49);
    double white = (double)data->scalar[DENOISE_STRETCH_WHITE];
    int64_t clipped = llround(percent * 1e4) * (count - 1) / 1000000;
    double dark = select_rank(values, count, clipped);
    double light = select_rank(values, count, count - 1 - clipped);
    double bottom = white > 0 ? 0 : select_rank(values, count, 0);
    double top = (white > 0 ? white : select_rank(values, count, count - 1)) + zero_or_nan;
    free(values);
    for (int64_t i = 0; light > dark && i < count; i++) {
        int64_t place = place_of(problem, i);
        double share = fmax((gt_load(dtype, output, place) - dark) / (light - dark), 0);
        gt_store(dtype, output, place, share < 1 ? bottom + share * (top - bottom) : top);
    }
    return GT_OK;
}
