#include "denoise.h"

#include "haar.h"
#include "sources.h"

/* SEARCH_BYTES is room for one of select.cl's searches. */
enum { DIGIT_BITS = 8, SEARCH_BYTES = 2048, STRETCH_SEARCHES = 4, MEDIAN_SEARCHES = 2 };

typedef struct {
    gt_recipe *recipe;
    const gt_problem *haar;
    int items;
    int parts; /* groups that share one channel or one band */
    int64_t channels, samples;
} builder;

/* Both recipes have the same program, so that it compiles once. */
static builder begin(const gt_denoising *job, const gt_caps *caps, gt_recipe *recipe) {
    const int64_t *field = job->haar.field;
    builder made = {.recipe = recipe,
                    .haar = &job->haar,
                    .items = caps->is_cpu || caps->group_items < 128 ? 1 : 128,
                    .parts = caps->is_cpu ? 32 : 256,
                    .channels = field[HAAR_BATCH],
                    .samples = field[HAAR_HEIGHT] * field[HAAR_WIDTH]};
    gt_recipe_init(recipe);
    gt_haar_add_program(recipe, &job->haar, gt_source_denoise_denoise);
    gt_define(recipe, "ITEMS", made.items);
    gt_define(recipe, "PARTS", made.parts);
    gt_define(recipe, "DIGIT_BITS", DIGIT_BITS);
    gt_define(recipe, "HAS_F64", caps->has_f64);
    return made;
}

static gt_launch *add(const builder *b, const char *entry, int64_t groups) {
    return gt_add_launch(b->recipe, 0, entry, groups, b->items);
}

static gt_argument reserve(const builder *b, int64_t bytes) {
    return gt_workspace_arg(gt_add_workspace(b->recipe, bytes));
}

/* Runs `each` searches, already begun, in each of `lists` runs of `length` values of CLEAN. */
static void add_searches(const builder *b, gt_argument searches, int64_t lists, int each,
                         int64_t length) {
    for (int shift = 8 * gt_element_bytes(b->haar); (shift -= DIGIT_BITS) >= 0;) {
        gt_launch *count = add(b, "select_count", lists * each * b->parts);
        count->shared_bytes = sizeof(uint32_t) << DIGIT_BITS;
        GT_ARGUMENTS(count, searches, gt_int(shift), gt_operand_arg(DENOISE_CLEAN), gt_int(length),
                     gt_int(each));
        GT_ARGUMENTS(add(b, "select_digit", lists * each), searches, gt_int(shift));
    }
}

/* The magnitudes wait in CLEAN, which the inverse has not written yet. */
static void add_noise(const builder *b, const gt_denoising *job) {
    gt_haar_bands finest = gt_haar_bands_at(b->haar, 1);
    int64_t length = finest.height * finest.width;
    gt_argument zeros = reserve(b, b->channels * b->parts * b->items * (int64_t)sizeof(uint32_t));
    gt_argument searches = reserve(b, b->channels * MEDIAN_SEARCHES * SEARCH_BYTES);
    if (job->estimate_noise) {
        GT_ARGUMENTS(add(b, "noise_magnitudes", b->channels * b->parts),
                     gt_operand_arg(DENOISE_NOISY), gt_int(b->haar->field[HAAR_HEIGHT]),
                     gt_int(b->haar->field[HAAR_WIDTH]), gt_int(job->white),
                     gt_operand_arg(DENOISE_CLEAN), zeros);
        gt_launch *launch = add(b, "noise_begin", b->channels);
        launch->shared_bytes = sizeof(uint32_t);
        GT_ARGUMENTS(launch, zeros, gt_int(length), searches);
        add_searches(b, searches, b->channels, MEDIAN_SEARCHES, length);
    }
    GT_ARGUMENTS(add(b, "noise_sigma", b->channels), searches, gt_int(job->estimate_noise),
                 gt_scalar_arg(DENOISE_SIGMA), gt_operand_arg(DENOISE_SIGMAS));
}

static gt_launch *add_over_bands(const builder *b, const char *entry, int64_t groups,
                                 gt_argument energies) {
    const int64_t *field = b->haar->field;
    gt_launch *launch = add(b, entry, groups);
    launch->shared_bytes = b->items * gt_element_bytes(b->haar);
    GT_ARGUMENTS(launch, gt_operand_arg(DENOISE_COEFFICIENTS), gt_int(field[HAAR_HEIGHT]),
                 gt_int(field[HAAR_WIDTH]), gt_long(field[HAAR_COEFFICIENT_HEIGHT]),
                 gt_long(field[HAAR_COEFFICIENT_WIDTH]), gt_int(field[HAAR_LEVELS]), energies,
                 gt_operand_arg(DENOISE_SIGMAS));
    return launch;
}

void gt_denoise_shrink_recipe(const gt_denoising *job, const gt_caps *caps, gt_recipe *recipe) {
    builder b = begin(job, caps, recipe);
    const int64_t *field = job->haar.field;
    int64_t groups = b.channels * field[HAAR_LEVELS] * ((1 << field[HAAR_DIMS]) - 1) * b.parts;
    gt_argument energies = reserve(&b, groups * gt_element_bytes(b.haar));
    add_noise(&b, job);
    if (!job->visu)
        add_over_bands(&b, "band_energy", groups, energies);
    GT_ARGUMENTS(add_over_bands(&b, "band_shrink", groups, energies), gt_int(job->visu),
                 gt_scalar_arg(DENOISE_VISU_FACTOR), gt_int(job->hard));
}

void gt_denoise_finish_recipe(const gt_denoising *job, const gt_caps *caps, gt_recipe *recipe) {
    builder b = begin(job, caps, recipe);
    GT_ARGUMENTS(add(&b, "finish_channels", b.channels * b.parts), gt_operand_arg(DENOISE_NOISY),
                 gt_operand_arg(DENOISE_SIGMAS), gt_int(b.samples), gt_int(job->white),
                 gt_operand_arg(DENOISE_CLEAN));
    if (job->saturated < 0)
        return;
    /* All channels are stretched alike, which keeps the balance of the colours. */
    int64_t count = b.channels * b.samples;
    gt_argument searches = reserve(&b, STRETCH_SEARCHES * SEARCH_BYTES);
    GT_ARGUMENTS(add(&b, "stretch_begin", STRETCH_SEARCHES), gt_int(count),
                 gt_int((int64_t)(job->saturated * (double)(count - 1))), searches);
    add_searches(&b, searches, 1, STRETCH_SEARCHES, count);
    GT_ARGUMENTS(add(&b, "stretch", b.parts), searches, gt_int(count),
                 gt_scalar_arg(DENOISE_STRETCH_WHITE), gt_operand_arg(DENOISE_CLEAN));
}
