/* The levels on the host, as levels.cl draws them, but one image at a time and depth first. */
#include "denoise.h"

#include <math.h>
#include <stdlib.h>

enum { BANDS = 1 + DENOISE_DETAILS, COLOURS = DENOISE_MOST_COLOURS };

#define ROOT_THIRD 0.57735026918962576451
#define ROOT_SIXTH 0.40824829046386301637

/* One of those that a level works on. The colours of a pixel lie together. */
typedef struct {
    int64_t height, width;
    bool mirrors_rows, mirrors_columns; /* beyond its edges, or else it repeats them */
    double *samples;
} image;

typedef struct {
    const gt_problem *problem;
    int colours, levels, method;
    double slope;
    /* For each level, colour and band; first the band's sum of squares, in units of sigma. */
    double thresholds[DENOISE_MOST_LEVELS + 1][COLOURS][BANDS];
    double sigma[COLOURS];
} denoiser;

typedef struct {
    double of[COLOURS][BANDS];
} coefficients;

static void read_pixel(const gt_problem *problem, const void *input, int64_t row, int64_t column,
                       double colours[static COLOURS]) {
    const int64_t *field = problem->field;
    int64_t first = row * field[DENOISE_INPUT_PITCH] + column * field[DENOISE_CHANNELS];
    for (int c = 0; c < COLOURS; c++)
        colours[c] = c < gt_denoise_colours(problem)
                         ? gt_load(gt_problem_dtype(problem), input, first + c)
                         : 0;
    if (!gt_denoise_is_opponent(problem))
        return;
    double red = colours[0], green = colours[1], blue = colours[2];
    colours[0] = (red + green + blue) * ROOT_THIRD;
    colours[1] = (red - blue) * M_SQRT1_2;
    colours[2] = (red + blue - 2 * green) * ROOT_SIXTH;
}

static void write_pixel(const denoiser *d, const gt_host_data *data, int64_t row, int64_t column,
                        const double *colours) {
    const int64_t *field = d->problem->field;
    gt_dtype dtype = gt_problem_dtype(d->problem);
    bool is_opponent = gt_denoise_is_opponent(d->problem);
    double white = (double)data->scalar[DENOISE_WHITE];
    int64_t along = column * field[DENOISE_CHANNELS];
    for (int c = 0; c < field[DENOISE_CHANNELS]; c++) {
        double value = gt_load(dtype, data->operand[DENOISE_INPUT],
                               row * field[DENOISE_INPUT_PITCH] + along + c);
        if (c < d->colours) {
            if (is_opponent && (d->sigma[0] > 0 || d->sigma[1] > 0 || d->sigma[2] > 0))
                value = colours[0] * ROOT_THIRD + (1 - c) * colours[1] * M_SQRT1_2 +
                        (c == 1 ? -2 : 1) * colours[2] * ROOT_SIXTH;
            else if (d->sigma[c] > 0)
                value = colours[c];
            value = white > 0 ? fmin(fmax(value, 0), white) : value;
        }
        gt_store(dtype, data->operand[DENOISE_OUTPUT],
                 row * field[DENOISE_OUTPUT_PITCH] + along + c, value);
    }
}

static gt_status create(const denoiser *d, image *made, int level) {
    gt_denoise_level at = gt_denoise_level_at(d->problem, level);
    *made = (image){at.rows.size, at.columns.size, at.rows.phases == 2, at.columns.phases == 2,
                    calloc((size_t)(at.rows.size * at.columns.size), d->colours * sizeof(double))};
    return made->samples ? GT_OK : gt_out_of_memory();
}

static int64_t source(int64_t place, int64_t size, bool mirrors) {
    if (mirrors)
        place = place < 0 ? -place : gt_min(place, 2 * size - 2 - place);
    return gt_max(0, gt_min(place, size - 1));
}

static double *pixel(const denoiser *d, const image *of, int64_t row, int64_t column) {
    row = source(row, of->height, of->mirrors_rows);
    column = source(column, of->width, of->mirrors_columns);
    return of->samples + (row * of->width + column) * d->colours;
}

/* Of the block that ends at (row, column). */
static void transform(const denoiser *d, const image *of, int64_t row, int64_t column,
                      coefficients *block) {
    const double *corner[] = {pixel(d, of, row - 1, column - 1), pixel(d, of, row - 1, column),
                              pixel(d, of, row, column - 1), pixel(d, of, row, column)};
    for (int c = 0; c < d->colours; c++) {
        double top = corner[0][c] + corner[1][c], top_step = corner[0][c] - corner[1][c];
        double bottom = corner[2][c] + corner[3][c], bottom_step = corner[2][c] - corner[3][c];
        block->of[c][0] = (top + bottom) / 4;
        block->of[c][1] = (top_step + bottom_step) / 4;
        block->of[c][2] = (top - bottom) / 4;
        block->of[c][3] = (top_step - bottom_step) / 4;
    }
}

static double square(double x) {
    return x * x;
}

/* Makes the averages of one phase. With `squares`, it also adds up those of the details. */
static gt_status halve(const denoiser *d, const image *whole, int level, int phase, image *half,
                       double (*squares)[BANDS]) {
    int across = whole->mirrors_columns ? 2 : 1;
    GT_TRY(create(d, half, level + 1));
    for (int64_t row = 0; row < half->height; row++)
        for (int64_t column = 0; column < half->width; column++) {
            coefficients block;
            transform(d, whole, 2 * row + 1 - phase / across, 2 * column + 1 - phase % across,
                      &block);
            for (int c = 0; c < d->colours; c++) {
                pixel(d, half, row, column)[c] = block.of[c][0];
                for (int band = 1; squares && d->sigma[c] > 0 && band < BANDS; band++)
                    squares[c][band] += square(block.of[c][band] / d->sigma[c]);
            }
        }
    return GT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each level */
static gt_status add_squares(denoiser *d, const image *noisy, int level) {
    gt_denoise_level at = gt_denoise_level_at(d->problem, level);
    gt_status status = GT_OK;
    for (int phase = 0; status == GT_OK && phase < at.rows.phases * at.columns.phases; phase++) {
        image half = {0};
        status = halve(d, noisy, level, phase, &half, d->thresholds[level]);
        if (status == GT_OK && level < d->levels)
            status = add_squares(d, &half, level + 1);
        free(half.samples);
    }
    return status;
}

/* A threshold over the noise of its level, whose square is `variance` of sigma's. */
static double threshold_factor(const denoiser *d, int level, int colour, int band,
                               double variance) {
    static const double local[2][3] = {{2.85, 2.35, 2.1}, {3.05, 2.6, 2.25}};
    const int64_t *field = d->problem->field;
    if (d->method == DENOISE_VISU)
        return sqrt(2 * log((double)(field[DENOISE_HEIGHT] * field[DENOISE_WIDTH])));
    if (d->method == DENOISE_LOCAL)
        return local[colour > 0 && gt_denoise_is_opponent(d->problem)][gt_min(level, 3) - 1] *
               (level > 1 && band == 3 ? 0.875 : 1);
    gt_denoise_level next = gt_denoise_level_at(d->problem, level + 1);
    double count = (double)(next.images * next.rows.size * next.columns.size);
    return 1 / sqrt(fmax(d->thresholds[level][colour][band] / count / variance - 1, 0x1p-52));
}

static gt_status find_thresholds(denoiser *d, const image *noisy) {
    if (d->method == DENOISE_BAYES)
        GT_TRY(add_squares(d, noisy, 1));
    for (int level = 1; level <= d->levels; level++) {
        double variance = ldexp(1, -level * gt_denoise_dims(d->problem));
        for (int c = 0; c < d->colours; c++)
            for (int band = 1; band < BANDS; band++)
                d->thresholds[level][c][band] =
                    d->sigma[c] * (sqrt(variance) * threshold_factor(d, level, c, band, variance));
    }
    return GT_OK;
}

static double energy_of(double detail, double threshold) {
    return detail == 0 ? 0 : square(detail / threshold);
}

/* Of the blocks that end in a row, from column -1 on. */
static void find_energies(const denoiser *d, const image *noisy, int level, int64_t row,
                          coefficients *energies) {
    for (int64_t i = 0; i < noisy->width + 3; i++) {
        transform(d, noisy, row, i - 1, &energies[i]);
        for (int c = 0; c < d->colours; c++)
            for (int band = 1; band < BANDS; band++)
                energies[i].of[c][band] =
                    energy_of(energies[i].of[c][band], d->thresholds[level][c][band]);
    }
}

/* The clean averages of the block that ends at (row, column), or of the nearest one that has them.
 */
static const double *averages_at(const denoiser *d, const gt_denoise_level *at, const image *halves,
                                 int64_t row, int64_t column) {
    row = gt_max(0, gt_min(row, at->rows.size));
    column = gt_max(0, gt_min(column, at->columns.size));
    int phase = (at->rows.phases == 2 && row % 2 == 0) * at->columns.phases +
                (at->columns.phases == 2 && column % 2 == 0);
    return pixel(d, &halves[phase], gt_min(row / 2, at->rows.half - 1),
                 gt_min(column / 2, at->columns.half - 1));
}

/* The details that the slopes of the clean averages suggest. */
static coefficients predict(const denoiser *d, const gt_denoise_level *at, const image *halves,
                            int64_t row, int64_t column) {
    coefficients predicted = {0};
    for (int band = 1; band <= 2; band++) {
        const double *before = averages_at(d, at, halves, row - band / 2, column - band % 2);
        const double *after = averages_at(d, at, halves, row + band / 2, column + band % 2);
        for (int c = 0; c < d->colours; c++)
            predicted.of[c][band] = (before[c] - after[c]) / 4;
    }
    return predicted;
}

/* `energies` has three rows, `pitch` apart and in any order, and begins left of the block. */
static void shrink_by_neighbours(const denoiser *d, int level, const coefficients *energies,
                                 int64_t pitch, coefficients predicted, coefficients *block) {
    for (int band = 1; band < BANDS; band++) {
        double energy[COLOURS] = {0};
        for (int c = 0; c < d->colours; c++) {
            bool is_difference = c > 0 && gt_denoise_is_opponent(d->problem);
            for (int i = 0; i < 9; i++)
                energy[c] += energies[i / 3 * pitch + i % 3].of[c][band];
            double expected = energy_of(predicted.of[c][band], d->thresholds[level][c][band]);
            energy[c] =
                energy[c] / 9 + (is_difference ? 5 * expected + 0.02 * energy[0] : 3 * expected);
            double gain = 0.5 + d->slope * (0.5 - 1 / (1 + square(square(energy[c]))));
            double prior = is_difference ? 0 : predicted.of[c][band] / 2;
            block->of[c][band] = prior + (block->of[c][band] - prior) * (gain > 1   ? 1
                                                                         : gain > 0 ? gain
                                                                                    : 0);
        }
    }
}

static void shrink_alone(const denoiser *d, int level, coefficients *block) {
    for (int c = 0; c < d->colours; c++)
        for (int band = 1; band < BANDS; band++) {
            double *detail = &block->of[c][band];
            double excess = fabs(*detail) - d->thresholds[level][c][band];
            *detail = excess < 0 ? 0 : copysign(fmin(fabs(*detail), d->slope * excess), *detail);
        }
}

/* Adds the inverse of the block that ends at (row, column) to those corners that exist. */
static void add_inverse(const denoiser *d, const coefficients *block, double weight, image *clean,
                        int64_t row, int64_t column) {
    for (int64_t y = gt_max(row - 1, 0); y <= gt_min(row, clean->height - 1); y++)
        for (int64_t x = gt_max(column - 1, 0); x <= gt_min(column, clean->width - 1); x++) {
            double down = y < row ? 1 : -1, across = x < column ? 1 : -1;
            for (int c = 0; c < d->colours; c++) {
                const double *band = block->of[c];
                pixel(d, clean, y, x)[c] +=
                    weight * (band[0] + across * band[1] + down * (band[2] + across * band[3]));
            }
        }
}

/* Joins the clean averages of each phase with the shrunk details. */
static gt_status rebuild(const denoiser *d, const image *noisy, int level, const image *halves,
                         image *clean) {
    gt_denoise_level at = gt_denoise_level_at(d->problem, level);
    int down = at.rows.phases, across = at.columns.phases;
    bool is_local = d->method == DENOISE_LOCAL;
    int64_t pitch = noisy->width + 3;
    GT_TRY(create(d, clean, level));
    coefficients *energies = calloc(is_local ? 3 * pitch : 1, sizeof *energies);
    if (!energies)
        return gt_out_of_memory();
    for (int64_t row = -2; row <= noisy->height; row++) {
        if (is_local)
            find_energies(d, noisy, level, row + 1, energies + (row + 2) % 3 * pitch);
        if (row < 0 || (down == 1 && row % 2 == 0))
            continue;
        for (int64_t column = 2 - across; column <= noisy->width; column += 3 - across) {
            coefficients block;
            transform(d, noisy, row, column, &block);
            if (is_local)
                shrink_by_neighbours(d, level, energies + column, pitch,
                                     predict(d, &at, halves, row, column), &block);
            else
                shrink_alone(d, level, &block);
            for (int c = 0; c < d->colours; c++)
                block.of[c][0] = averages_at(d, &at, halves, row, column)[c];
            add_inverse(d, &block, 1.0 / (down * across), clean, row, column);
        }
    }
    free(energies);
    return GT_OK;
}

/* Replaces the picture's samples. NOLINTNEXTLINE(misc-no-recursion): once for each level */
static gt_status denoise(const denoiser *d, image *picture, int level) {
    gt_denoise_level at = gt_denoise_level_at(d->problem, level);
    image halves[4] = {0}, clean = {0};
    gt_status status = GT_OK;
    for (int phase = 0; status == GT_OK && phase < at.rows.phases * at.columns.phases; phase++) {
        status = halve(d, picture, level, phase, &halves[phase], NULL);
        if (status == GT_OK && level < d->levels)
            status = denoise(d, &halves[phase], level + 1);
    }
    if (status == GT_OK)
        status = rebuild(d, picture, level, halves, &clean);
    for (int phase = 0; phase < GT_COUNT(halves); phase++)
        free(halves[phase].samples);
    free(picture->samples);
    *picture = clean;
    return status;
}

gt_status gt_denoise_whole_on_host(void *unused, const gt_problem *problem,
                                   const gt_host_data *data) {
    (void)unused;
    const int64_t *field = problem->field;
    int64_t width = field[DENOISE_WIDTH], pixels = field[DENOISE_HEIGHT] * width;
    denoiser d = {.problem = problem,
                  .colours = gt_denoise_colours(problem),
                  .levels = (int)field[DENOISE_LEVELS],
                  .method = (int)field[DENOISE_METHOD],
                  .slope = fmax(1, (double)data->scalar[DENOISE_SLOPE])};
    for (int c = 0; c < d.colours; c++)
        d.sigma[c] = fmax(0, gt_load(gt_problem_dtype(problem), data->operand[DENOISE_SIGMA], c));
    image picture;
    GT_TRY(create(&d, &picture, 1));
    for (int64_t i = 0; i < pixels; i++) {
        double colours[COLOURS];
        read_pixel(problem, data->operand[DENOISE_INPUT], i / width, i % width, colours);
        for (int c = 0; c < d.colours; c++)
            picture.samples[i * d.colours + c] = colours[c];
    }
    gt_status status = find_thresholds(&d, &picture);
    if (status == GT_OK)
        status = denoise(&d, &picture, 1);
    for (int64_t i = 0; status == GT_OK && i < pixels; i++)
        write_pixel(&d, data, i / width, i % width, picture.samples + i * d.colours);
    free(picture.samples);
    return status;
}
