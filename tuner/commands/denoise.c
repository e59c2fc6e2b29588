/* `gputune denoise`: from flags and files to a job, and back. */
#include "commands.h"

#include "array_file.h"
#include "compute_type.h"
#include "context.h"
#include "denoise_device.h"
#include "haar.h"
#include "output_file.h"
#include "picture.h"
#include "planes.h"
#include "result_file.h"
#include "results.h"
#include "workload.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* By default the deepest levels are left alone, as in scikit-image. */
enum { SPARED_LEVELS = 3, MOST_CHANNELS = 3 };

typedef struct {
    const gt_arguments *arguments;
    gt_result_file file;
    gt_denoising job;
    double sigma;
    double sigmas[MOST_CHANNELS]; /* in the job's type */
    gt_array image;               /* the input, and then the result */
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
    const char *path = gt_flag_value(arguments, "output");
    double percent = -1;
    if (arguments->file_count != 1)
        return gt_fail(GT_INVALID, "denoise takes one file, but %d were given",
                       arguments->file_count);
    if (!path)
        return gt_fail(GT_INVALID, "denoise needs -o FILE for the result");
    GT_TRY(read_choice(arguments, "method", "bayes", "visu", &d->job.visu));
    GT_TRY(read_choice(arguments, "threshold", "soft", "hard", &d->job.hard));
    GT_TRY(gt_flag_number(arguments, "sigma", 0, DBL_MAX, &d->sigma));
    GT_TRY(gt_flag_number(arguments, "contrast", 0, 49, &percent));
    d->job.estimate_noise = !gt_has_flag(arguments, "sigma");
    d->job.saturated = percent / 100;
    return gt_array_check_output(path);
}

/* One such value would spread through the thresholds to the whole result. */
static gt_status check_finite(const gt_array *array, const char *name) {
    for (int64_t i = 0, count = gt_array_count(array); i < count; i++)
        if (!isfinite(gt_array_get(array, i)))
            return gt_fail(GT_INVALID, "%s holds %g, but denoise needs finite values", name,
                           gt_array_get(array, i));
    return GT_OK;
}

static gt_status read_image(denoising *d) {
    const char *name = d->arguments->files[0];
    gt_array *image = &d->image;
    char shape[192];
    GT_TRY(gt_array_read(name, image));
    GT_TRY(gt_result_file_init(&d->file, d->arguments, image));
    gt_line_to_vector(image);
    if (!gt_has_picture_shape(image) && (image->rank != 1 || image->shape[0] == 0))
        return gt_fail(GT_INVALID,
                       "%s is %s, but denoise takes N, HxW, or HxWxC with 1 to 4 channels", name,
                       gt_array_shape_text(image, shape));
    if (gt_array_count(image) > DENOISE_MOST_SAMPLES)
        return gt_fail(GT_INVALID, "%s is %s, but denoise takes at most %d samples", name,
                       gt_array_shape_text(image, shape), DENOISE_MOST_SAMPLES);
    return gt_result_file_check(&d->file, image);
}

/* The batch leaves out alpha, which is the last plane. A single row or column is a 1-D signal. */
static gt_status describe_job(denoising *d) {
    const gt_array *image = &d->image;
    gt_problem *haar = &d->job.haar;
    const char *levels = gt_flag_value(d->arguments, "levels");
    int64_t height = image->shape[0], width = image->rank > 1 ? image->shape[1] : 1;
    bool is_line = height == 1 || width == 1;
    gt_problem_init(haar, &gt_haar);
    GT_TRY(
        gt_choose_dtype(d->arguments, &(gt_computation){.a = image, .needs_headroom = true}, haar));
    haar->field[HAAR_DIMS] = is_line ? 1 : 2;
    haar->field[HAAR_BATCH] = gt_picture_channels(image) - gt_picture_has_alpha(image);
    haar->field[HAAR_HEIGHT] = is_line ? 1 : height;
    haar->field[HAAR_WIDTH] = is_line ? height * width : width;
    haar->field[HAAR_LEVELS] = gt_max(1, gt_haar_most_levels(haar) - SPARED_LEVELS);
    if (levels)
        GT_TRY(gt_problem_set_text(haar, "levels", levels));
    d->job.white = (int)image->white;
    d->job.stretch_white = gt_result_file_white(&d->file);
    return gt_problem_resolve(haar);
}

static gt_status tell(const denoising *d) {
    const gt_problem *haar = &d->job.haar;
    const char *device = d->context->device.info.name;
    int levels = (int)haar->field[HAAR_LEVELS];
    char sigmas[96] = "";
    char shape[192];
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "output", d->file.path);
    cJSON_AddStringToObject(document, "device", device);
    cJSON_AddNumberToObject(document, "levels", levels);
    cJSON *list = cJSON_AddArrayToObject(document, "sigma");
    for (int i = 0; i < haar->field[HAAR_BATCH]; i++) {
        double sigma = gt_load(gt_problem_dtype(haar), d->sigmas, i);
        cJSON_AddItemToArray(list, cJSON_CreateNumber(sigma));
        gt_append(sigmas, sizeof sigmas, "%s%.3g", i ? "/" : "", sigma);
    }
    if (!gt_has_flag(d->arguments, "json") && !gt_has_flag(d->arguments, "quiet"))
        fprintf(gt_output_is_stream(d->file.path) ? stderr : stdout,
                "Wrote %s (%s): sigma %s, %d level%s, on %s\n", d->file.path,
                gt_array_shape_text(&d->image, shape), sigmas, levels, levels == 1 ? "" : "s",
                device);
    return gt_deliver_json(d->arguments, document, NULL);
}

static gt_status denoise_file(denoising *d) {
    gt_device device;
    gt_paths paths;
    GT_TRY(read_flags(d));
    GT_TRY(read_image(d));
    GT_TRY(describe_job(d));
    const char *name = d->arguments->files[0];
    GT_TRY(gt_channels_to_planes(&d->image));
    GT_TRY(gt_array_convert(&d->image, gt_problem_dtype(&d->job.haar), name));
    GT_TRY(check_finite(&d->image, name));
    GT_TRY(gt_read_paths(d->arguments, &paths));
    GT_TRY(gt_read_device(d->arguments, &device));
    GT_TRY(gt_context_open(&d->context, &device.info, &paths));
    GT_TRY(gt_denoise_on_device(d->context, &d->job, d->sigma, d->image.data, d->sigmas));
    if (check_finite(&d->image, name) != GT_OK)
        return gt_fail(GT_INVALID, "%s holds values so large that their transform overflows", name);
    GT_TRY(gt_planes_to_channels(&d->image));
    GT_TRY(gt_result_file_write(&d->file, &d->image));
    return tell(d);
}

static gt_status run_denoise(const gt_arguments *arguments) {
    denoising d = {.arguments = arguments};
    gt_status status = denoise_file(&d);
    gt_array_free(&d.image);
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
    GT_DEPTH_FLAG,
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
