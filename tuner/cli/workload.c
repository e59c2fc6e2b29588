#include "workload.h"

#include "db.h"
#include "file_message.h"
#include "file_names.h"
#include "kernel.h"
#include "output_file.h"
#include "problem_flags.h"
#include "workload_file.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIZES = 3 };

gt_status gt_read_paths(const gt_arguments *arguments, gt_paths *paths) {
    const char *db = gt_flag_value(arguments, "db");
    const char *objective = gt_flag_value(arguments, "objective");
    GT_TRY(gt_paths_init(paths));
    if (objective && gt_paths_set(paths, "objective", objective) != GT_OK)
        return gt_fail(GT_INVALID, "--%s", gt_message());
    paths->shipped &= !gt_has_flag(arguments, "no-shipped");
    return db ? gt_paths_set(paths, "db", db) : GT_OK;
}

/* The first device that takes the kernel's language. */
static gt_status find_for_kernel(const gt_arguments *arguments, gt_device_info *info) {
    const gt_op *op;
    GT_TRY(gt_read_op(arguments, &op));
    gt_status status = gt_device_find(op->kernel->is_cuda ? "cuda:0" : "opencl:0", info);
    if (status != GT_OK)
        return gt_fail(status, "%s: its Language is %s: %s", op->kernel->file,
                       op->kernel->is_cuda ? "CUDA" : "OpenCL", gt_message());
    return GT_OK;
}

gt_status gt_read_device(const gt_arguments *arguments, gt_device *device) {
    gt_device_info info;
    const char *name = gt_flag_value(arguments, "device");
    if (name && !strcmp(name, "all"))
        return gt_fail(GT_INVALID, "%s takes one device; only tune takes --device all",
                       arguments->command->name);
    if (!name && gt_has_flag(arguments, "kernel") && !gt_getenv("GPUTUNE_DEVICE"))
        GT_TRY(find_for_kernel(arguments, &info));
    else
        GT_TRY(gt_device_find(name, &info));
    *device = (gt_device){0};
    gt_device_init(device, &info);
    return GT_OK;
}

gt_status gt_read_op(const gt_arguments *arguments, const gt_op **op) {
    const char *name = gt_flag_value(arguments, "op");
    const char *file = gt_flag_value(arguments, "kernel");
    if (name && file)
        return gt_fail(GT_INVALID, "--kernel takes the place of --op; give one of them");
    if (file)
        return gt_kernel_load_file(file, op);
    if (!name)
        return gt_fail(GT_INVALID, "%s needs --op, as in --op matmul; see `gputune --help`",
                       arguments->command->name);
    return gt_op_find(name, op);
}

gt_status gt_read_variant(const gt_arguments *arguments, const gt_op *op,
                          const gt_variant **variant) {
    const char *name = gt_flag_value(arguments, "variant");
    *variant = NULL;
    return name ? gt_variant_find(op, name, variant) : GT_OK;
}

static gt_status add_problem(gt_workload *workload, const gt_problem *problem) {
    return gt_workload_add(workload, problem, 1, 0);
}

static gt_status add_problems(const gt_arguments *arguments, const gt_op *op,
                              gt_workload *workload) {
    gt_problem fields;
    GT_TRY(gt_read_problem(arguments, op, &fields));
    bool sized = gt_has_flag(arguments, "size");
    if (!sized && (gt_has_own_size(&fields) || !op->default_size))
        return add_problem(workload, &fields);
    for (int i = 0; i < (sized ? arguments->flag_count : DEFAULT_SIZES); i++) {
        gt_problem problem = fields;
        if (!sized)
            op->default_size(&problem, &workload->device.info.caps, i);
        else if (gt_is_size_flag(&arguments->flags[i]))
            GT_TRY(gt_set_size(arguments, &problem, arguments->flags[i].value));
        else
            continue;
        GT_TRY(add_problem(workload, &problem));
    }
    return GT_OK;
}

static gt_status read_shard(const gt_arguments *arguments, int64_t shard[static 2]) {
    const char *text = gt_flag_value(arguments, "shard");
    if (text && (gt_parse_ints(text, '/', shard, 2) != 2 || shard[0] < 0 || shard[0] >= shard[1]))
        return gt_fail(GT_INVALID, "--shard is '%s', but must be I/N with I from 0 to N - 1", text);
    return GT_OK;
}

static bool takes_all_flags(const gt_arguments *arguments, const gt_op *op) {
    for (int i = 0; i < arguments->flag_count; i++)
        if (arguments->flags[i].describes_problem && !gt_op_takes(op, arguments->flags[i].name))
            return false;
    return true;
}

static gt_status add_tasks(const gt_arguments *arguments, const gt_op *op, gt_workload *workload) {
    int sizes = 0;
    for (int i = 0; i < arguments->flag_count; i++)
        sizes += gt_is_size_flag(&arguments->flags[i]);
    if (workload->file && sizes > 1)
        return gt_fail(GT_INVALID, "with --workload, --size is a default and may be given once");
    if (workload->file)
        return gt_read_workload_file(arguments, op, workload);
    if (op)
        return add_problems(arguments, op, workload);
    for (int i = 0; gt_op_at(i); i++)
        if (takes_all_flags(arguments, gt_op_at(i)))
            GT_TRY(add_problems(arguments, gt_op_at(i), workload));
    return workload->task_count ? GT_OK : gt_fail(GT_INVALID, "no op takes all of these flags");
}

static gt_status read_variant_of_tasks(const gt_arguments *arguments, gt_workload *workload) {
    if (workload->task_count == 0 || !gt_has_flag(arguments, "variant"))
        return GT_OK;
    const gt_op *op = workload->tasks[0].op;
    for (int i = 0; i < workload->task_count; i++)
        if (workload->tasks[i].op != op)
            return gt_fail(GT_INVALID, "--variant belongs to one op, but %s has several",
                           workload->file);
    return gt_read_variant(arguments, op, &workload->variant);
}

static gt_status check_file_is_kept(const gt_arguments *arguments, const char *file) {
    static const char *const outputs[] = {"report", "profile"};
    for (int i = 0; file && i < GT_COUNT(outputs); i++) {
        const char *path = gt_flag_value(arguments, outputs[i]);
        if (path && !gt_output_is_stream(path) && gt_is_same_file(path, file))
            return gt_fail(GT_INVALID, "%s is the workload; name another file for the %s", path,
                           outputs[i]);
    }
    return GT_OK;
}

gt_status gt_check_kernel_is_kept(const gt_kernel *kernel, const char *path) {
    if (path && !gt_output_is_stream(path) && gt_kernel_reads_file(kernel, path))
        return gt_fail(GT_INVALID, "%s is a part of the kernel; name another file", path);
    return GT_OK;
}

gt_status gt_read_workload(const gt_arguments *arguments, gt_workload *workload) {
    const char *name = gt_flag_value(arguments, "op");
    const gt_op *op = NULL;
    int64_t shard[2] = {0, 1};
    workload->file = gt_flag_value(arguments, "workload");
    if (gt_has_flag(arguments, "kernel") || (name ? strcmp(name, "all") != 0 : !workload->file))
        GT_TRY(gt_read_op(arguments, &op));
    else if (name && gt_has_flag(arguments, "variant"))
        return gt_fail(GT_INVALID, "--variant belongs to one op, so it cannot go with --op all");
    GT_TRY(check_file_is_kept(arguments, workload->file));
    if (op && op->kernel)
        GT_TRY(gt_check_kernel_is_kept(op->kernel, gt_flag_value(arguments, "report")));
    GT_TRY(read_shard(arguments, shard));
    GT_TRY(gt_read_paths(arguments, &workload->paths));
    GT_TRY(add_tasks(arguments, op, workload));
    GT_TRY(read_variant_of_tasks(arguments, workload));
    return gt_workload_merge(workload, arguments->command->strides_count, shard[0], shard[1]);
}

/* The library never writes, so it would ignore a database that a killed tuner was writing. */
static void recover(const char *path) {
    gt_db db;
    gt_db_recover_and_read(&db, path, 0);
    gt_db_close(&db);
}

gt_status gt_with_workload(const gt_arguments *arguments,
                           gt_status (*work)(const gt_arguments *, const gt_workload *)) {
    gt_workload workload = {0};
    GT_TRY(gt_read_device(arguments, &workload.device));
    gt_status status = gt_read_workload(arguments, &workload);
    if (status == GT_OK) {
        recover(workload.paths.db);
        status = work(arguments, &workload);
    }
    free(workload.tasks);
    return status;
}

gt_status gt_workload_check_measurable(const gt_workload *workload) {
    for (int i = 0; i < workload->task_count; i++) {
        gt_status status = gt_task_check_measurable(workload, &workload->tasks[i]);
        if (status != GT_OK && workload->file)
            return gt_name_file(
                gt_fail(status, "line %d: %s", workload->tasks[i].line, gt_message()),
                workload->file);
        GT_TRY(status);
    }
    return GT_OK;
}
