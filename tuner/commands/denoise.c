/* `gputune denoise`: from flags and files to a problem of the op, and back. */
#include "commands.h"

#include "array_file.h"
#include "batch.h"
#include "compute_type.h"
#include "context.h"
#include "denoise.h"
#include "host.h"
#include "picture.h"
#include "planes.h"
#include "result_file.h"

#include <float.h>
#include <math.h>

typedef struct {
    const gt_arguments *arguments;
    gt_result_file file;
    gt_problem problem;
    gt_host_data data;
    double sigma;
    double sigmas[DENOISE_MOST_COLOURS]; /* in the problem's type */
    gt_array image, clean;
    gt_file_job *job;
} denoising;

static gt_status read_flags(denoising *d) {
    static const char *const fields[] = {"levels", "shifts", "colour", "method"};
    static const char *const thresholds[] = {"soft", "hard", NULL};
    const gt_arguments *arguments = d->arguments;
    double percent = 0;
    int is_hard = 0;
    if (arguments->file_count == 0)
        return gt_fail(GT_INVALID, "denoise takes files or folders, but none was given");
    if (!gt_has_flag(arguments, "output"))
        return gt_fail(GT_INVALID, "denoise needs -o FILE for the result, or -o FOLDER/");
    gt_problem_init(&d->problem, &gt_denoise);
    for (int i = 0; i < GT_COUNT(fields); i++)
        if (gt_has_flag(arguments, fields[i]))
            GT_TRY(
                gt_problem_set_text(&d->problem, fields[i], gt_flag_value(arguments, fields[i])));
    GT_TRY(gt_flag_choice(arguments, "threshold", thresholds, &is_hard));
    GT_TRY(gt_flag_number(arguments, "sigma", 0, DBL_MAX, &d->sigma));
    GT_TRY(gt_flag_number(arguments, "contrast", 0, 49, &percent));
    d->problem.field[DENOISE_KNOWN_SIGMA] = gt_has_flag(arguments, "sigma");
    d->problem.field[DENOISE_STRETCH] = gt_has_flag(arguments, "contrast");
    d->data.scalar[DENOISE_SLOPE] = is_hard ? INFINITY : 1;
    d->data.scalar[DENOISE_CONTRAST] = percent;
    return GT_OK;
}

/* One such value would spread through the thresholds to the whole result. */
static gt_status check_finite(const gt_array *array, const char *name) {
    double values[GT_RUN_LENGTH];
    for (int64_t first = 0, count; (count = gt_array_get_run(array, first, values)); first += count)
        for (int i = 0; i < count; i++)
            if (!isfinite(values[i]))
                return gt_fail(GT_INVALID, "%s holds %g, but denoise needs finite values", name,
                               values[i]);
    return GT_OK;
}

static gt_status read_image(denoising *d) {
    const char *name = d->arguments->files[0];
    gt_array *image = &d->image;
    char shape[192];
    GT_TRY(gt_array_check_output(gt_flag_value(d->arguments, "output")));
    GT_TRY(gt_job_read(d->job, name, image));
    GT_TRY(gt_result_file_init(&d->file, d->arguments, image));
    gt_line_to_vector(image);
    if (!gt_has_picture_shape(image) && (image->rank != 1 || image->shape[0] == 0))
        return gt_fail(GT_INVALID,
                       "%s is %s, but denoise takes N, HxW, or HxWxC with 1 to 4 channels", name,
                       gt_array_shape_text(image, shape));
    return gt_result_file_check(&d->file, image);
}

/* A single column is given as a row, which holds the same samples and suits the kernels better. */
static gt_status describe_problem(denoising *d) {
    const gt_array *image = &d->image;
    gt_problem *problem = &d->problem;
    int64_t height = image->shape[0], width = image->rank > 1 ? image->shape[1] : 1;
    GT_TRY(gt_choose_dtype(d->arguments, &(gt_computation){.a = image, .needs_headroom = true},
                           problem));
    GT_TRY(gt_problem_set(problem, DENOISE_HEIGHT, width == 1 ? 1 : height));
    GT_TRY(gt_problem_set(problem, DENOISE_WIDTH, width == 1 ? height : width));
    GT_TRY(gt_problem_set(problem, DENOISE_CHANNELS, gt_picture_channels(image)));
    d->data.scalar[DENOISE_WHITE] = (int)image->white;
    d->data.scalar[DENOISE_STRETCH_WHITE] = gt_result_file_white(&d->file);
    return gt_problem_resolve(problem);
}

static gt_status compute_on_device(void *closure, gputune_context *context) {
    const denoising *d = closure;
    return gt_compute_on_device(context, &d->problem, &d->data, NULL);
}

/* From the image, in the problem's type, to `clean`. */
static gt_status compute(denoising *d) {
    gt_dtype dtype = gt_problem_dtype(&d->problem);
    GT_TRY(gt_array_create(&d->clean, dtype, d->image.rank, d->image.shape));
    for (int i = 0; i < DENOISE_MOST_COLOURS; i++)
        gt_store(dtype, d->sigmas, i, d->sigma);
    d->data.operand[DENOISE_INPUT] = d->image.data;
    d->data.operand[DENOISE_OUTPUT] = d->clean.data;
    d->data.operand[DENOISE_SIGMA] = d->sigmas;
    return gt_job_on_device(d->job, compute_on_device, d);
}

static gt_status tell(const denoising *d, const gt_array *result) {
    const gt_problem *problem = &d->problem;
    const char *device = d->job->shared->context->device.info.name;
    int levels = (int)problem->field[DENOISE_LEVELS];
    char sigmas[96] = "";
    char shape[192];
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "output", d->file.path);
    cJSON_AddStringToObject(document, "device", device);
    cJSON_AddNumberToObject(document, "levels", levels);
    cJSON *list = cJSON_AddArrayToObject(document, "sigma");
    for (int i = 0; i < gt_denoise_colours(problem); i++) {
        double sigma = gt_load(gt_problem_dtype(problem), d->sigmas, i);
        cJSON_AddItemToArray(list, cJSON_CreateNumber(sigma));
        gt_append(sigmas, sizeof sigmas, "%s%.3g", i ? "/" : "", sigma);
    }
    return gt_job_tell(d->job, document, "Wrote %s (%s): sigma %s, %d level%s, on %s", d->file.path,
                       gt_array_shape_text(result, shape), sigmas, levels, levels == 1 ? "" : "s",
                       device);
}

static gt_status denoise_file(denoising *d) {
    GT_TRY(read_image(d));
    GT_TRY(describe_problem(d));
    const char *name = d->arguments->files[0];
    GT_TRY(gt_array_convert(&d->image, gt_problem_dtype(&d->problem), name));
    GT_TRY(check_finite(&d->image, name));
    GT_TRY(compute(d));
    gt_array shape = d->clean;
    gt_array_free(&d->image);
    d->file.metadata = &d->job->metadata;
    if (check_finite(&d->clean, name) != GT_OK)
        return gt_fail(GT_INVALID, "%s holds values so large that their transform overflows", name);
    GT_TRY(gt_result_file_write(&d->file, &d->clean));
    return tell(d, &shape);
}

/* Each job starts from a copy of what the flags say. */
static gt_status run_job(gt_file_job *job, const void *flags) {
    denoising d = *(const denoising *)flags;
    d.arguments = job->arguments;
    d.job = job;
    gt_status status = denoise_file(&d);
    gt_array_free(&d.image);
    gt_array_free(&d.clean);
    return status;
}

static gt_status run_denoise(const gt_arguments *arguments) {
    denoising flags = {.arguments = arguments};
    GT_TRY(read_flags(&flags));
    return gt_batch_run(arguments, &(gt_batch_work){.run = run_job, .settings = &flags});
}

static const gt_flag flags[] = {
    {"output", "FILE", "the result: a picture, .npy, or a FOLDER/ for many"},
    {"sigma", "X", "the noise's deviation, in the input's units (default: estimated)"},
    {"levels", "N|all", "levels to threshold (default: 5 for local, or else 3 fewer than all)"},
    {"shifts", "N", "shifts to average along each axis: a power of 2 (default 32)"},
    {"colour", "opponent|rgb", "luminance and two differences (default), or each channel alone"},
    {"method", "local|bayes|visu",
     "thresholds by the neighbours (default), the band, or one for all"},
    {"threshold", "soft|hard", "shrink the details that pass (default), or keep them"},
    {"contrast", "P", "stretch so that P percent saturate at each end"},
    {"dtype", "f32|f64", "the type to compute in (default: the input's, or f32)"},
    GT_DEPTH_FLAG,
    GT_BATCH_FLAGS,
    {0},
};

const gt_command gt_denoise_command = {
    .name = "denoise",
    .usage = "FILE... -o OUT [FLAGS]",
    .summary = "Remove noise from a picture by thresholding its Haar wavelets.",
    .examples = "  gputune denoise noisy.png -o clean.png\n"
                "  gputune denoise photos/ -o clean/\n"
                "  gputune denoise scan.tif -o clean.tif --sigma 400 --contrast 1\n",
    .flags = flags,
    .takes_files = true,
    .run = run_denoise,
};
