#include "run.h"

#include "activation.h"
#include "array_file.h"
#include "batch.h"
#include "commands.h"
#include "context.h"
#include "host.h"
#include "output_file.h"
#include "problem_flags.h"
#include "storage.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *op;
    int file_count;
    const char *files;
    const char *own_flags; /* those of this command that only this op takes, each within spaces */
    gt_status (*run)(gt_file_run *run);
} binding;

static const binding bindings[] = {
    {"matmul", 2, "A and B",
     " alpha beta c bias-file residual-file scale-a-file scale-b-file zero-points-file ",
     gt_run_matmul},
    {"conv2d", 2, "X and W", " bias-file residual-file channel-axis ", gt_run_conv2d},
    {"haar", 1, "one file", " channel-axis ", gt_run_haar},
};

gt_dtype gt_run_output_dtype(const gt_file_run *run) {
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    return gt_problem_field(&run->problem, "out_dtype") ? gt_arithmetic_dtype(dtype) : dtype;
}

gt_status gt_run_set_dtype(gt_file_run *run, gt_computation work) {
    const gt_arguments *arguments = run->arguments;
    work.bias = run->bias.data ? &run->bias : NULL;
    work.residual = run->residual.data ? &run->residual : NULL;
    work.is_gated = gt_problem_field(&run->problem, "gated");
    work.makes_fractions = gt_activation_is_smooth(gt_problem_field(&run->problem, "activation"));
    if (gt_problem_field(&run->problem, "out_dtype")) /* they have that type, and not the inputs' */
        work.c = work.residual = NULL;
    work.a_is_quantized = gt_problem_field(&run->problem, "a_dtype");
    work.b_is_quantized = gt_problem_field(&run->problem, "b_dtype");
    work.is_exact = gt_problem_field(&run->problem, "a_dtype") == GT_AS_I8 &&
                    !gt_problem_field(&run->problem, "scale_a") &&
                    !gt_problem_field(&run->problem, "scale_b");
    work.group_scales =
        gt_problem_field(&run->problem, "group_size") ? &run->scales[GT_RUN_SCALE_B] : NULL;
    GT_TRY(gt_choose_dtype(arguments, &work, &run->problem));
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    if (work.b_is_quantized)
        GT_TRY(gt_run_convert_quantized(run));
    for (int i = 0; i < arguments->file_count && !work.b_is_quantized; i++)
        GT_TRY(gt_array_convert(&run->inputs[i], dtype, arguments->files[i]));
    if (run->residual.data)
        GT_TRY(gt_array_convert(&run->residual, gt_run_output_dtype(run),
                                gt_flag_value(arguments, "residual-file")));
    return work.bias ? gt_array_convert(&run->bias, dtype, gt_flag_value(arguments, "bias-file"))
                     : GT_OK;
}

gt_status gt_run_has_channels_last(const gt_file_run *run, bool *are_last) {
    static const char *const places[] = {"first", "last", NULL};
    const gt_array *input = &run->inputs[0];
    char shape[192];
    int place = input->is_picture;
    GT_TRY(gt_flag_choice(run->arguments, "channel-axis", places, &place));
    if (input->is_picture && !place)
        return gt_fail(GT_INVALID, "--channel-axis is first, but a picture's channels come last");
    if (!input->is_picture && place && input->rank < 3)
        return gt_fail(GT_INVALID, "--channel-axis last needs HxWxC, but the input is %s",
                       gt_array_shape_text(input, shape));
    *are_last = place && input->rank >= 3;
    return GT_OK;
}

gt_status gt_run_set_size(gt_file_run *run, const char *field, int64_t value) {
    int index = gt_field_index(run->problem.op, field);
    int64_t given = run->problem.field[index];
    char flag[32];
    snprintf(flag, sizeof flag, "%s", field);
    for (char *underscore; (underscore = strchr(flag, '_'));)
        *underscore = '-';
    bool is_given =
        given != run->problem.op->fields[index].initial || gt_has_flag(run->arguments, flag);
    if (is_given && given != value)
        return gt_fail(GT_INVALID, "the flags make %s %" PRId64 ", but the files make it %" PRId64,
                       field, given, value);
    return gt_problem_set(&run->problem, index, value);
}

static gputune_status describe(const gt_problem *fields, gputune_problem **problem) {
    gputune_status status = gputune_problem_create(problem, fields->op->name);
    for (int i = 0; i < fields->op->field_count && status == GPUTUNE_OK; i++)
        if (fields->op->fields[i].kind != GT_RESULT && fields->field[i] != GT_UNSET)
            status = gputune_problem_set(*problem, fields->op->fields[i].name, fields->field[i]);
    return status;
}

/* A text file with a value on each line is a column. In a .npy file, one would mean a value for
 * each row of a product, as NumPy adds it. */
static bool has_bias_shape(const gt_file_run *run, const gt_array *bias, const char *path) {
    bool is_row = run->bias_is_row && gt_path_ends_with(path, ".npy");
    for (int axis = is_row ? bias->rank - 1 : 0; axis >= 0 && axis < bias->rank; axis++)
        if (bias->shape[axis] == gt_array_count(bias))
            return true;
    return bias->rank == 0;
}

static gt_status check_bias(const gt_file_run *run, const gt_operand *operand) {
    const char *path = gt_flag_value(run->arguments, "bias-file");
    const gt_array *bias = &run->bias;
    int64_t wanted = gt_operand_elements(operand);
    char shape[192];
    if (!path)
        return gt_fail(GT_INVALID, "run takes the bias from a file: give --bias-file FILE");
    if (gt_array_count(bias) != wanted)
        return gt_fail(GT_INVALID,
                       "the shapes do not match: the bias in %s is %s, but must have %" PRId64
                       " value%s",
                       path, gt_array_shape_text(bias, shape), wanted, wanted == 1 ? "" : "s");
    if (!has_bias_shape(run, bias, path))
        return gt_fail(GT_INVALID, "the bias in %s is %s, but must be a vector or a row", path,
                       gt_array_shape_text(bias, shape));
    return GT_OK;
}

gt_status gt_run_check_residual(const gt_file_run *run) {
    const char *path = gt_flag_value(run->arguments, "residual-file");
    const gt_array *given = &run->residual;
    char shapes[2][192];
    if (!path && gt_problem_field(&run->problem, "residual"))
        return gt_fail(GT_INVALID, "run takes the residual from a file: give --residual-file FILE");
    if (path && (given->rank != run->output.rank ||
                 memcmp(given->shape, run->output.shape, given->rank * sizeof *given->shape) != 0))
        return gt_fail(GT_INVALID,
                       "the shapes do not match: the residual in %s is %s, but the result is %s",
                       path, gt_array_shape_text(given, shapes[0]),
                       gt_array_shape_text(&run->output, shapes[1]));
    return GT_OK;
}

/* Files can call for f64 on a device that has none. The host then computes. */
static bool needs_host(const gt_file_run *run) {
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    return (dtype == GT_F64 || dtype == GT_C128) &&
           !run->job->shared->context->device.info.caps.has_f64;
}

typedef struct {
    gt_file_run *run;
    const gt_problem *resolved;
    void *const *operands;
    int count;
} computation;

static gt_status compute(void *closure, gputune_context *context) {
    const computation *work = closure;
    gt_file_run *run = work->run;
    const char *variant = gt_flag_value(run->arguments, "variant");
    char variant_option[128];
    snprintf(variant_option, sizeof variant_option, "variant=%s", variant ? variant : "");
    const char *plan_options[] = {variant ? variant_option : NULL, NULL};
    gt_number scalars[GT_MAX_SCALARS];
    for (int i = 0; i < GT_MAX_SCALARS; i++)
        gt_store_number(gt_arithmetic_dtype(gt_problem_dtype(&run->problem)), scalars, i,
                        run->scalars[i]);

    context->side = needs_host(run) ? GT_HOST_SIDE : GT_EITHER_SIDE;
    gputune_problem *problem;
    gputune_status status = describe(&run->problem, &problem);
    if (status == GPUTUNE_OK && !run->config &&
        (variant || !gt_stays_on_host(context, work->resolved)))
        status = gputune_lookup(&run->config, context, problem, plan_options);
    if (status == GPUTUNE_OK)
        status = gputune_compute_host(context, problem, work->operands, work->count,
                                      run->problem.op->scalar_count ? scalars : NULL, plan_options);
    gputune_problem_destroy(problem);
    return (gt_status)status;
}

gt_status gt_run_compute(gt_file_run *run, void *const *given, int count) {
    gt_problem resolved = run->problem;
    GT_TRY(gt_problem_resolve(&resolved));
    gt_problem_key(&resolved, run->key);
    void *operands[GT_MAX_OPERANDS];
    memcpy(operands, given, count * sizeof *given);
    if (gt_problem_field(&run->problem, "bias")) {
        GT_TRY(check_bias(run, &resolved.operand[count]));
        operands[count++] = run->bias.data;
    }
    for (int i = 0; i < GT_RUN_SCALE_COUNT; i++)
        if (run->scales[i].data)
            operands[count++] = run->scales[i].data;
    if (gt_problem_field(&run->problem, "residual"))
        operands[count++] = run->residual.data;
    return gt_job_on_device(run->job, compute, &(computation){run, &resolved, operands, count});
}

static gt_status tell(const gt_file_run *run, const char *path) {
    const char *variant = "host";
    const char *origin = needs_host(run) ? "no f64" : "break-even";
    const char *device = "host";
    char shape[192];
    if (run->config) {
        GT_TRY((gt_status)gputune_config_text(run->config, "variant", &variant));
        GT_TRY((gt_status)gputune_config_text(run->config, "origin", &origin));
        GT_TRY((gt_status)gputune_context_text(run->job->shared->context, "name", &device));
    }

    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "output", path);
    cJSON *sides = cJSON_AddArrayToObject(document, "shape");
    for (int i = 0; i < run->output.rank; i++)
        cJSON_AddItemToArray(sides, cJSON_CreateNumber((double)run->output.shape[i]));
    cJSON_AddStringToObject(document, "device", device);
    cJSON_AddStringToObject(document, "problem", run->key);
    cJSON_AddStringToObject(document, "variant", variant);
    cJSON_AddStringToObject(document, "source", origin);
    return gt_job_tell(run->job, document, "Wrote %s (%s): %s, by %s (%s) on %s", path,
                       gt_array_shape_text(&run->output, shape), run->key, variant, origin, device);
}

static gt_status check_usage(const gt_arguments *arguments, const gt_op *op, const binding *bound) {
    if (arguments->file_count < bound->file_count)
        return gt_fail(GT_INVALID, "run --op %s takes %s, but %d file%s given", bound->op,
                       bound->files, arguments->file_count,
                       arguments->file_count == 1 ? " was" : "s were");
    if (!gt_has_flag(arguments, "output"))
        return gt_fail(GT_INVALID, "run needs -o FILE for the result, or -o FOLDER/");
    for (int i = 0; i < arguments->flag_count; i++) {
        const gt_given_flag *flag = &arguments->flags[i];
        int field = gt_field_index(op, flag->name);
        char word[40];
        snprintf(word, sizeof word, " %s ", flag->name);
        for (const binding *other = bindings; other < bindings + GT_COUNT(bindings); other++)
            if (strstr(other->own_flags, word) && !strstr(bound->own_flags, word))
                return gt_fail(GT_INVALID, "--%s is not for %s", flag->name, bound->op);
        if (field >= 0 && op->fields[field].kind == GT_STRIDE)
            return gt_fail(GT_INVALID, "--%s is not for run, whose arrays are dense", flag->name);
    }
    return GT_OK;
}

/* What the flags say of all inputs. */
typedef struct {
    const binding *bound;
    gt_problem problem;
} settings;

static gt_status read_settings(const gt_arguments *arguments, settings *read) {
    const char *size = gt_flag_value(arguments, "size");
    const gt_op *op;
    const gt_variant *variant;
    GT_TRY(gt_read_op(arguments, &op));
    GT_TRY(gt_read_variant(arguments, op, &variant));
    const binding *bound = bindings;
    while (strcmp(bound->op, op->name) != 0)
        if (++bound == bindings + GT_COUNT(bindings))
            return gt_fail(GT_INVALID, "run does not take %s: `gputune --help` lists the commands",
                           op->name);
    read->bound = bound;
    GT_TRY(check_usage(arguments, op, read->bound));
    GT_TRY(gt_read_problem(arguments, op, &read->problem));
    if (size)
        GT_TRY(gt_set_size(arguments, &read->problem, size));
    if (gt_has_flag(arguments, "bias-file"))
        GT_TRY(gt_problem_set_text(&read->problem, "bias", "1"));
    if (gt_has_flag(arguments, "residual-file"))
        GT_TRY(gt_problem_set_text(&read->problem, "residual", "1"));
    return GT_OK;
}

static gt_status run_files(gt_file_run *run, const binding *bound) {
    const gt_arguments *arguments = run->arguments;
    const char *path = gt_flag_value(arguments, "output");
    const char *bias = gt_flag_value(arguments, "bias-file");
    const char *residual = gt_flag_value(arguments, "residual-file");
    GT_TRY(gt_array_check_output(path));
    for (int i = 0; i < arguments->file_count; i++)
        GT_TRY(gt_job_read(run->job, arguments->files[i], &run->inputs[i]));
    if (bias)
        GT_TRY(gt_job_read(run->job, bias, &run->bias));
    if (residual)
        GT_TRY(gt_job_read(run->job, residual, &run->residual));
    GT_TRY(gt_result_file_init(&run->file, arguments, &run->inputs[0]));
    GT_TRY(bound->run(run));
    run->file.metadata = &run->job->metadata;
    GT_TRY(gt_result_file_write(&run->file, &run->output));
    return tell(run, path);
}

static gt_status run_job(gt_file_job *job, const void *closure) {
    const settings *given = closure;
    gt_file_run run = {.arguments = job->arguments,
                       .problem = given->problem,
                       .scalars = GT_PLAIN_SCALARS,
                       .job = job};
    gt_status status = run_files(&run, given->bound);
    for (int i = 0; i < GT_COUNT(run.inputs); i++)
        gt_array_free(&run.inputs[i]);
    for (int i = 0; i < GT_COUNT(run.scales); i++)
        gt_array_free(&run.scales[i]);
    gt_array_free(&run.bias);
    gt_array_free(&run.residual);
    gt_array_free(&run.output);
    gputune_config_destroy(run.config);
    return status;
}

/* A picture cannot hold wavelet coefficients, which are signed and large. */
static bool gives_coefficients(const gt_problem *problem) {
    int inverse = gt_field_index(problem->op, "inverse");
    return inverse >= 0 && !problem->field[inverse];
}

static gt_status run_command(const gt_arguments *arguments) {
    static const char *const file_flags[] = {
        "c", "bias-file", "residual-file", "scale-a-file", "scale-b-file", "zero-points-file",
        NULL};
    settings read;
    GT_TRY(read_settings(arguments, &read));
    gt_batch_work work = {.run = run_job,
                          .settings = &read,
                          .shares_last_file = read.bound->file_count > 1,
                          .file_flags = file_flags,
                          .format = gives_coefficients(&read.problem) ? "npy" : NULL};
    return gt_batch_run(arguments, &work);
}

static const gt_flag flags[] = {
    {"output", "FILE", "the result: .npy, a picture, or a FOLDER/ for many"},
    GT_DEPTH_FLAG,
    GT_BATCH_FLAGS,
    GT_VARIANT_FLAG,
    {"alpha", "X", "matmul: scales A B (default 1; complex as 1+2j)"},
    {"beta", "X", "matmul: scales C (default 1 with --c, else 0)"},
    {"c", "FILE", "matmul: the C to add"},
    {"bias-file", "FILE", "matmul, conv2d: a value to add to each column, or each channel"},
    {"residual-file", "FILE", "matmul, conv2d: an array to add before the activation"},
    {"scale-a-file", "FILE", "matmul: an 8-bit A's scale, or one for each row"},
    {"scale-b-file", "FILE", "matmul: B's scale, or one for each column, or each group of i4"},
    {"zero-points-file", "FILE", "matmul: a zero point for each group of i4"},
    {"channel-axis", "first|last", "haar, conv2d: whether an array is CxHxW or HxWxC"},
    {0},
};

const gt_command gt_run_command = {
    .name = "run",
    .usage = "--op OP FILE... -o OUT [FLAGS]",
    .summary = "Compute on files, through the library.",
    .examples = "  gputune run --op matmul a.npy b.npy -o c.npy\n"
                "  gputune run --op matmul a.npy b.npy --trans-b --alpha 2 --c c.npy -o d.npy\n"
                "  gputune run --op conv2d photo.png blur.txt --pad same --border edge -o out.png\n"
                "  gputune run --op conv2d photos/ blur.txt --pad same -o blurred/\n"
                "  gputune run --op haar photo.png --levels 3 -o bands.npy\n",
    .flags = flags,
    .takes_problem = true,
    .takes_files = true,
    .run = run_command,
};
