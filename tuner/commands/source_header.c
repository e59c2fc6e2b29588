#include "source_header.h"

#include "config.h"
#include "console.h"
#include "kernel.h"
#include "launches.h"
#include "output_file.h"
#include "param_text.h"
#include "plan.h"
#include "reading.h"
#include "results.h"
#include "stored.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gt_status write_defines(FILE *out, const gputune_config *config) {
    const gt_launch *launch = config->recipe.launches;
    fprintf(out, "/* %s (%s) */\n%s", config->key, gt_origin_name(config->choice.origin),
            config->defines);
    for (int axis = 0; axis < 3; axis++)
        fprintf(out, "#define GPUTUNE_GROUP_%c %d\n", "XYZ"[axis], launch -> group[axis]);
    for (int axis = 0; axis < 3; axis++)
        fprintf(out, "#define GPUTUNE_GRID_%c %" PRId64 "\n", "XYZ"[axis], launch -> grid[axis]);
    fprintf(out, "#define GPUTUNE_SHARED_BYTES %" PRId64 "\n", launch->shared_bytes);
    return ferror(out) ? gt_out_of_memory() : GT_OK;
}

static void add_plan(cJSON *document, const gputune_config *config, const gt_problem *problem) {
    const gt_launch *launch = config->recipe.launches;
    const double grid[] = {(double)launch->grid[0], (double)launch->grid[1],
                           (double)launch->grid[2]};
    cJSON *plan = cJSON_CreateObject();
    cJSON_AddStringToObject(plan, "op", problem->op->name);
    cJSON_AddStringToObject(plan, "problem", config->key);
    cJSON_AddStringToObject(plan, "source", gt_origin_name(config->choice.origin));
    cJSON_AddStringToObject(plan, "variant", config->choice.config.variant->name);
    gt_add_params(plan, config->params);
    cJSON_AddItemToObject(plan, "grid", cJSON_CreateDoubleArray(grid, 3));
    cJSON_AddItemToObject(plan, "group", cJSON_CreateIntArray(launch->group, 3));
    cJSON_AddNumberToObject(plan, "shared_bytes", (double)launch->shared_bytes);
    cJSON_AddItemToArray(cJSON_GetObjectItemCaseSensitive(document, "plans"), plan);
}

static void warn_if_stale(const gt_workload *workload, const gt_op *op, const char *key) {
    gt_record filter = gt_subject(&workload->device, op, key);
    gt_records winners = {0};
    gt_db db;
    filter.objective = workload->paths.objective;
    if (gt_stored_open(&db, workload->paths.db) == GT_OK &&
        gt_db_find(&db, GT_WINNERS, &filter, &winners) && winners.count > 0 &&
        !gt_record_is_current(winners.at, &workload->device))
        gt_warn("the winner of %s is stale; tune again", key);
    gt_records_free(&winners);
    gt_db_close(&db);
}

static gt_status write_problem(FILE *out, cJSON *document, const gt_workload *workload, int task) {
    const gt_problem problem = gt_task_problem(&workload->tasks[task]);
    gt_choice choices[GT_MAX_CHOICES];
    int count;
    gputune_config *config;
    if (!problem.op->kernel)
        return gt_fail(GT_INVALID, "%s: line %d is of %s, but a header is for --kernel alone",
                       workload->file, workload->tasks[task].line, problem.op->name);
    GT_TRY(gt_plan_choices(&workload->device, &workload->paths, &problem, &(gt_plan_options){0},
                           choices, &count));
    GT_TRY(gt_config_describe(&config, choices, &problem, &workload->device.info.caps));
    warn_if_stale(workload, problem.op, config->key);
    add_plan(document, config, &problem);
    gt_status status = write_defines(out, config);
    gt_config_free(config);
    return status;
}

/* Problems define the same names, so of several only one can count at a time. */
static gt_status write_problems(FILE *out, cJSON *document, const gt_workload *workload) {
    bool several = workload->task_count > 1;
    fputs("/* Written by gputune source. */\n", out);
    if (several)
        fputs("#ifndef GPUTUNE_PROBLEM\n#define GPUTUNE_PROBLEM 0\n#endif\n", out);
    for (int i = 0; i < workload->task_count; i++) {
        if (several)
            fprintf(out, "\n#if GPUTUNE_PROBLEM == %d\n", i);
        GT_TRY(write_problem(out, document, workload, i));
        fputs(several ? "#endif\n" : "", out);
    }
    return GT_OK;
}

static bool names_a_header(const char *path) {
    const char *ending = strrchr(path, '.');
    return gt_output_is_stream(path) ||
           (ending &&
            (!strcmp(ending, ".h") || !strcmp(ending, ".hpp") || !strcmp(ending, ".cuh")));
}

/* Any other output is a folder, as it is for the built-in ops. */
static gt_status save(const gt_kernel *kernel, const char *output, const char *text,
                      char path[static GT_PATH_SIZE]) {
    int length = names_a_header(output) ? snprintf(path, GT_PATH_SIZE, "%s", output)
                                        : snprintf(path, GT_PATH_SIZE, "%s/%s_tuned.h", output,
                                                   strchr(kernel->op.name, ':') + 1);
    if (length >= GT_PATH_SIZE)
        return gt_fail(GT_INVALID, "the name %.60s... is too long", output);
    if (!gt_make_parents(path))
        return gt_fail(GT_IO_FAILED, "cannot make the folder for %s: %s", path, strerror(errno));
    GT_TRY(gt_check_kernel_is_kept(kernel, path));
    GT_TRY(gt_output_check(path));
    return gt_output_write(path, text, strlen(text), "", 0);
}

static gt_status deliver(const gt_arguments *arguments, const gt_kernel *kernel, const char *text) {
    const char *output = gt_flag_value(arguments, "output");
    char path[GT_PATH_SIZE];
    if (output)
        GT_TRY(save(kernel, output, text, path));
    if (gt_has_flag(arguments, "json"))
        return GT_OK;
    if (!output)
        fputs(text, stdout);
    else if (!gt_output_is_stream(path))
        printf("The parameters are in %s\n", path);
    return GT_OK;
}

gt_status gt_write_header(const gt_arguments *arguments, const gt_workload *workload) {
    const gt_op *op;
    GT_TRY(gt_read_op(arguments, &op));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return gt_out_of_memory();
    cJSON *document = gt_launches_create(&workload->device.info, op->kernel->options);
    gt_status status = write_problems(out, document, workload);
    if (fclose(out) != 0 && status == GT_OK)
        status = gt_out_of_memory();
    if (status == GT_OK)
        status = deliver(arguments, op->kernel, text);
    cJSON_AddStringToObject(document, "header", text ? text : "");
    free(text);
    if (status == GT_OK)
        return gt_deliver_json(arguments, document, NULL);
    cJSON_Delete(document);
    return status;
}
