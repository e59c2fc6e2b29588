/* `gputune denoise`: from flags and files to a job, and back. */
#include "commands.h"

#include "array_file.h"
#include "context.h"
#include "denoise_device.h"
#include "haar.h"
#include "output_file.h"
#include "results.h"
#include "run.h"
#include "workload.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* By default the deepest levels are left alone, as in scikit-image. */
enum { SPARED_LEVELS = 3, MOST_CHANNELS = 3 };

typedef struct {
    const gt_arguments *arguments;
    const char *path; /* of the output */
    int depth;
    gt_denoising job;
    double sigma;
    double sigmas[MOST_CHANNELS]; /* in the job's type */
    gt_array input, channels, alpha, output;
    gputune_context *context;
} denoising;

static gt_status read_choice(const gt_arguments *arguments, const char *flag, const char *usual,
                             const char *other, bool *is_other) {
    const char *text = gt_flag_value(arguments, flag);
    *is_other = text && !strcmp(text, other);
    if (text && !*is_other && strcmp(text, usual) != 0)
        return gt_fail(GT_INVALID, "--%s is '%s', but must be %s or %s", flag, text, usual, other);
    return GT_OK;
}

static gt_status read_flags(denoising *d) {
    const gt_arguments *arguments = d->arguments;
    double percent = -1;
    if (arguments->file_count != 1)
        return gt_fail(GT_INVALID, "denoise takes one file, but %d were given",
                       arguments->file_count);
    if (!(d->path = gt_flag_value(arguments, "output")))
        return gt_fail(GT_INVALID, "denoise needs -o FILE for the result");
    GT_TRY(read_choice(arguments, "method", "bayes", "visu", &d->job.visu));
    GT_TRY(read_choice(arguments, "threshold", "soft", "hard", &d->job.hard));
    GT_TRY(gt_flag_number(arguments, "sigma", 0, sqrtf(FLT_MAX), &d->sigma));
    GT_TRY(gt_flag_number(arguments, "contrast", 0, 49, &percent));
    d->job.estimate_noise = !gt_has_flag(arguments, "sigma");
    d->job.saturated = percent / 100;
    return gt_array_check_output(d->path);
}

/* One such value would spread through the thresholds to the whole result. */
static gt_status check_finite(const gt_array *array, const char *name) {
    for (int64_t i = 0, count = gt_array_count(array); i < count; i++)
        if (!isfinite(gt_array_get(array, i)))
            return gt_fail(GT_INVALID, "%s holds %g, but denoise needs finite values", name,
                           gt_array_get(array, i));
    return GT_OK;
}

/* Leaves the channels as CxHxW; a vector becomes one row. */
static gt_status read_channels(denoising *d) {
    const char *name = d->arguments->files[0];
    gt_array *input = &d->input;
    char shape[192];
    GT_TRY(gt_array_read(name, input));
    GT_TRY(gt_choose_depth(d->arguments, input, d->path, &d->depth));
    gt_array picture = *input;
    if (input->rank == 1)
        picture = (gt_array){input->element, 2, {1, input->shape[0]}, input->data, false};
    if (!gt_has_picture_shape(&picture))
        return gt_fail(GT_INVALID,
                       "%s is %s, but denoise takes N, HxW, or HxWxC with 1 to 4 channels", name,
                       gt_array_shape_text(input, shape));
    if (gt_array_count(input) > DENOISE_MOST_SAMPLES)
        return gt_fail(GT_INVALID, "%s is %s, but denoise takes at most %d samples", name,
                       gt_array_shape_text(input, shape), DENOISE_MOST_SAMPLES);
    GT_TRY(gt_array_check_fit(d->path, input, d->depth));
    return gt_picture_split(&picture, &d->channels, &d->alpha);
}

static int white_of(int depth) {
    return depth < 32 ? (1 << depth) - 1 : 0;
}

static gt_status describe_job(denoising *d) {
    gt_problem *haar = &d->job.haar;
    const char *levels = gt_flag_value(d->arguments, "levels");
    const char *dtype = gt_flag_value(d->arguments, "dtype");
    gt_problem_init(haar, &gt_haar);
    haar->field[GT_FIELD_DTYPE] = gt_array_natural_dtype(&d->input) == GT_F32 ? GT_F32 : GT_F64;
    haar->field[HAAR_DIMS] = d->input.rank == 1 ? 1 : 2;
    haar->field[HAAR_BATCH] = d->channels.shape[0];
    haar->field[HAAR_HEIGHT] = d->channels.shape[1];
    haar->field[HAAR_WIDTH] = d->channels.shape[2];
    haar->field[HAAR_LEVELS] = gt_max(1, gt_haar_most_levels(haar) - SPARED_LEVELS);
    if (levels)
        GT_TRY(gt_problem_set_text(haar, "levels", levels));
    if (dtype)
        GT_TRY(gt_problem_set_text(haar, "dtype", dtype));

    d->job.white = d->input.element == GT_ELEMENT_BOOL ? 1 : white_of(gt_picture_depth(&d->input));
    d->job.stretch_white = d->job.white;
    if (gt_is_picture_path(d->path) && white_of(d->depth))
        d->job.stretch_white = white_of(d->depth);
    return gt_problem_resolve(haar);
}

static gt_status tell(const denoising *d) {
    const gt_problem *haar = &d->job.haar;
    const char *device = d->context->device.info.name;
    int levels = (int)haar->field[HAAR_LEVELS];
    char sigmas[96] = "";
    char shape[192];
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "output", d->path);
    cJSON_AddStringToObject(document, "device", device);
    cJSON_AddNumberToObject(document, "levels", levels);
    cJSON *list = cJSON_AddArrayToObject(document, "sigma");
    for (int i = 0; i < haar->field[HAAR_BATCH]; i++) {
        double sigma = gt_load(gt_problem_dtype(haar), d->sigmas, i);
        cJSON_AddItemToArray(list, cJSON_CreateNumber(sigma));
        gt_append(sigmas, sizeof sigmas, "%s%.3g", i ? "/" : "", sigma);
    }
    if (!gt_has_flag(d->arguments, "json") && !gt_has_flag(d->arguments, "quiet"))
        fprintf(gt_output_is_stream(d->path) ? stderr : stdout,
                "Wrote %s (%s): sigma %s, %d level%s, on %s\n", d->path,
                gt_array_shape_text(&d->output, shape), sigmas, levels, levels == 1 ? "" : "s",
                device);
    return gt_deliver_json(d->arguments, document, NULL);
}

static gt_status denoise_file(denoising *d) {
    gt_device device;
    gt_paths paths;
    GT_TRY(read_flags(d));
    GT_TRY(read_channels(d));
    GT_TRY(describe_job(d));
    const char *name = d->arguments->files[0];
    GT_TRY(gt_array_convert(&d->channels, gt_problem_dtype(&d->job.haar), name));
    GT_TRY(check_finite(&d->channels, name));
    GT_TRY(gt_read_paths(d->arguments, &paths));
    GT_TRY(gt_read_device(d->arguments, &device));
    GT_TRY(gt_context_open(&d->context, &device.info, &paths));
    GT_TRY(gt_denoise_on_device(d->context, &d->job, d->sigma, d->channels.data, d->sigmas));
    GT_TRY(gt_picture_join(&d->channels, &d->alpha, &d->output));
    d->output.rank = d->input.rank;
    memcpy(d->output.shape, d->input.shape, sizeof d->output.shape);
    GT_TRY(gt_array_write(d->path, &d->output, d->depth));
    return tell(d);
}

static gt_status run_denoise(const gt_arguments *arguments) {
    denoising d = {.arguments = arguments};
    gt_status status = denoise_file(&d);
    gt_array *arrays[] = {&d.input, &d.channels, &d.alpha, &d.output};
    for (int i = 0; i < GT_COUNT(arrays); i++)
        gt_array_free(arrays[i]);
    gputune_close(d.context);
    return status;
}

static const gt_flag flags[] = {
    {"output", "FILE", "the result: a picture, or .npy"},
    {"sigma", "X", "the noise's deviation, in the input's units (default: estimated)"},
    {"levels", "N|all", "levels to threshold (default: 3 fewer than all)"},
    {"method", "bayes|visu", "a threshold for each band (default), or one for all"},
    {"threshold", "soft|hard", "shrink the details that pass (default), or keep them"},
    {"contrast", "P", "stretch so that P percent saturate at each end"},
    {"dtype", "f32|f64", "the type to compute in (default: the input's, or f32)"},
    {"depth", "8|16|32", "bits in each sample of a picture (default: the input's)"},
    {0},
};

const gt_command gt_denoise_command = {
    .name = "denoise",
    .usage = "FILE -o OUT [FLAGS]",
    .summary = "Remove noise from a picture by thresholding its Haar wavelets.",
    .examples = "  gputune denoise noisy.png -o clean.png\n"
                "  gputune denoise scan.tif -o clean.tif --sigma 400 --contrast 1\n",
    .flags = flags,
    .takes_files = true,
    .run = run_denoise,
};
