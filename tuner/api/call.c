#include "call.h"

#include "kernel.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Takes over a status and a message from libgputune. */
static gt_status from_library(gputune_status status) {
    return status == GPUTUNE_OK ? GT_OK : gt_fail((gt_status)status, "%s", gputune_last_error());
}

/* Devices of one model share their winners, so any of them serves for one without an id. */
static gt_status find_opencl_model(const char *name, gt_device_info *info) {
    char id[32];
    for (int ordinal = 0;; ordinal++) {
        snprintf(id, sizeof id, "opencl:%d", ordinal);
        if (gt_device_find(id, info) != GT_OK)
            return gt_fail(GT_UNSUPPORTED, "a worker process could not open %s", name);
        if (!strcmp(info->name, name))
            return GT_OK;
    }
}

static gt_status read_device(const gputune_context *context, gt_device *device) {
    const char *id;
    const char *name;
    gt_device_info info;
    GT_TRY(from_library(gputune_context_text(context, "id", &id)));
    GT_TRY(from_library(gputune_context_text(context, "name", &name)));
    GT_TRY(*id ? gt_device_find(id, &info) : find_opencl_model(name, &info));
    gt_device_init(device, &info);
    return GT_OK;
}

static gt_status read_context(const gputune_context *context, gt_workload *workload) {
    static const char *const paths[] = {"db", "site_db", "cache", "objective"};
    const char *text;
    for (int i = 0; i < GT_COUNT(paths); i++) {
        GT_TRY(from_library(gputune_context_text(context, paths[i], &text)));
        GT_TRY(gt_paths_set(&workload->paths, paths[i], text));
    }
    if (!*workload->paths.db)
        return gt_fail(GT_INVALID, "the context has no database to store winners in; open it with "
                                   "the option db=FILE");
    GT_TRY(from_library(gputune_context_text(context, "shipped", &text)));
    workload->paths.shipped = !strcmp(text, "yes");
    return read_device(context, &workload->device);
}

/* This library has a registry of its own. */
static gt_status share_kernel(const gputune_problem *problem) {
    const char *text;
    const gt_op *op;
    GT_TRY(from_library(gputune_problem_t1(problem, &text)));
    return *text ? gt_kernel_load_text(text, ".", &op) : GT_OK;
}

static gt_status read_problem(gt_tune_call *call, int index) {
    char key[GPUTUNE_TEXT_SIZE];
    gt_problem problem;
    int64_t count = call->counts ? call->counts[index] : 1;
    if (count < 1)
        return gt_fail(GT_INVALID, "its count is %" PRId64 ", but must be at least 1", count);
    GT_TRY(from_library(gputune_problem_key(call->problems[index], key, sizeof key)));
    GT_TRY(share_kernel(call->problems[index]));
    GT_TRY(gt_problem_from_key(&problem, key));
    return gt_workload_add(&call->workload, &problem, count, call->counts ? index + 1 : 0);
}

static gt_status read_seconds(const char *name, const char *text, double *seconds) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return gt_out_of_memory();
    char *end;
    *seconds = strtod_l(text, &end, plain);
    freelocale(plain);
    if (*end || !(*seconds >= GT_LEAST_SECONDS && *seconds <= GT_MOST_SECONDS))
        return gt_fail(GT_INVALID, "%s is '%s', but must be from 0.001 to 1e7 seconds", name, text);
    return GT_OK;
}

static gt_status read_variant(gt_workload *workload, const char *name) {
    for (int i = 0; i < workload->task_count; i++) {
        if (workload->tasks[i].op != workload->tasks[0].op)
            return gt_fail(GT_INVALID,
                           "a variant belongs to one op, but the problems have several");
        GT_TRY(gt_variant_find(workload->tasks[i].op, name, &workload->variant));
    }
    return GT_OK;
}

static gt_status read_option(gt_tune_call *call, const char *text) {
    enum { BUDGET, EACH, TIMEOUT, VARIANT, STRATEGY, SEED, WORKER, OBJECTIVE, LOG };
    static const char *const names[] = {"budget", "each",   "timeout",   "variant", "strategy",
                                        "seed",   "worker", "objective", "log",     NULL};
    static const char *const answers[] = {"no", "yes", NULL};
    gt_tune_options *options = &call->options;
    double *const seconds[] = {&options->budget, &options->each, &options->timeout};
    char name[32];
    const char *value;
    int choice;
    int64_t seed;
    GT_TRY(gt_split_option(text, name, &value));
    GT_TRY(gt_read_choice("an option of tuning", name, names, &choice));
    switch (choice) {
    case VARIANT:
        return read_variant(&call->workload, value);
    case STRATEGY:
        GT_TRY(gt_read_choice(name, value, gt_strategy_names, &choice));
        options->strategy = (gt_strategy)choice;
        return GT_OK;
    case SEED:
        if (!gt_parse_int(value, &seed) || seed < 0)
            return gt_fail(GT_INVALID, "seed is '%s', but must be a whole number from 0", value);
        options->seed = (uint64_t)seed;
        return GT_OK;
    case OBJECTIVE:
        return gt_paths_set(&call->workload.paths, name, value);
    case LOG:
        GT_TRY(gt_read_choice(name, value, answers, &choice));
        options->reports_log = choice;
        return GT_OK;
    case WORKER:
        options->worker = value;
        return GT_OK;
    default:
        return read_seconds(name, value, seconds[choice]);
    }
}

static char library_path[GT_PATH_SIZE];

/* When the library is loaded, since the path may be relative to a folder that the host leaves. */
__attribute__((constructor)) static void find_library(void) {
    Dl_info library;
    if (!dladdr(library_path, &library) || !realpath(library.dli_fname, library_path))
        library_path[0] = '\0';
}

/* It lies beside the library where that is built, and in a folder there where it is installed. */
static gt_status find_worker(char path[static GT_PATH_SIZE]) {
    static const char *const places[] = {"gputune-worker", "gputune/gputune-worker"};
    const char *slash = strrchr(library_path, '/');
    for (int i = 0; slash && i < GT_COUNT(places); i++) {
        snprintf(path, GT_PATH_SIZE, "%.*s/%s", (int)(slash - library_path), library_path,
                 places[i]);
        if (access(path, X_OK) == 0)
            return GT_OK;
    }
    return gt_fail(GT_IO_FAILED,
                   "gputune-worker is not beside %s; name it with the option "
                   "worker=FILE",
                   library_path);
}

gt_status gt_read_tune_call(gt_tune_call *call) {
    gt_workload *workload = &call->workload;
    GT_TRY(read_context(call->context, workload));
    for (int i = 0; i < call->count; i++) {
        gt_status status = read_problem(call, i);
        if (status != GT_OK)
            return gt_fail(status, "problem %d: %s", i, gt_message());
    }
    GT_TRY(gt_workload_merge(workload, false, 0, 1));

    call->options = (gt_tune_options){.budget = GT_DEFAULT_BUDGET, .by_weight = true};
    for (const char *const *text = call->option_texts; text && *text; text++)
        GT_TRY(read_option(call, *text));
    GT_TRY(gt_workload_check_objective(workload));
    for (int i = 0; i < workload->task_count; i++)
        GT_TRY(gt_task_check_measurable(workload, &workload->tasks[i]));
    if (call->options.worker)
        return GT_OK;
    call->options.worker = call->worker;
    return find_worker(call->worker);
}
