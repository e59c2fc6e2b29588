#include "commands.h"

#include "kernel.h"
#include "param_text.h"
#include "plan.h"
#include "problem_flags.h"
#include "results.h"
#include "stored.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const gt_arguments *arguments;
    cJSON *report;
    gt_device devices[GT_BACKEND_COUNT * GT_MAX_DEVICES]; /* those present, to tell what is stale */
    int device_count;
    int shown;
} listing;

static void find_devices(listing *list) {
    for (int b = 0; b < GT_BACKEND_COUNT; b++) {
        gt_device_info infos[GT_MAX_DEVICES];
        int count = 0;
        if (gt_backends[b]->list(infos, GT_MAX_DEVICES, &count) == GT_OK)
            for (int i = 0; i < count; i++)
                gt_device_init(&list->devices[list->device_count++], &infos[i]);
    }
}

static const gt_device *device_of(const listing *list, const gt_record *record) {
    for (int i = 0; i < list->device_count; i++)
        if (!strcmp(list->devices[i].info.name, record->text[GT_DEVICE]) &&
            !strcmp(list->devices[i].backend->name, record->text[GT_BACKEND]))
            return &list->devices[i];
    return NULL;
}

/* Flags such as --dtype narrow the list to problems that have those values. */
static bool is_wanted(const gt_arguments *arguments, const gt_problem *problem) {
    gt_problem changed = *problem;
    return gt_read_fields(arguments, &changed) == GT_OK && gt_problem_resolve(&changed) == GT_OK &&
           gt_problem_distance(problem, &changed) == 0;
}

static bool show_winner(const gt_record *stored, void *closure) {
    listing *list = closure;
    char params[GT_SPELLING_SIZE];
    gt_record respelled = *stored;
    respelled.text[GT_PARAMS] = gt_stored_spelling(stored, params);
    const gt_record *winner = &respelled;
    gt_problem problem;
    bool known = gt_record_problem(winner, &problem);
    if (known && !is_wanted(list->arguments, &problem))
        return true;
    /* Only its file could tell whether a user's kernel has changed. */
    bool is_users = gt_is_users_op(winner->text[GT_OP]);
    bool stale = !is_users && !gt_record_is_current(winner, device_of(list, winner));
    cJSON *result = gt_add_result(
        list->report,
        (gt_report_result){.subject = winner, .best = winner, .origin = gt_winner_origin(winner)},
        known ? &problem : NULL);
    cJSON_AddBoolToObject(result, "stale", stale);
    if (!gt_has_flag(list->arguments, "json"))
        gt_print_choice(winner, stale ? "stale: tune again" : gt_winner_origin(winner),
                        known ? &problem : NULL);
    list->shown++;
    return true;
}

static gt_status show_database(listing *list, const char *path, const gt_record *filter) {
    gt_db db;
    GT_TRY(gt_stored_open(&db, path));
    if (db.connection && list->device_count == 0)
        find_devices(list);
    bool read = true;
    for (gt_record each = *filter; read && each.objective < GT_OBJECTIVE_COUNT; each.objective++)
        if (gt_stored_is_listed(list->arguments, each.objective))
            read = gt_db_visit(&db, GT_WINNERS, &each, show_winner, list);
    gt_db_close(&db);
    return read ? GT_OK : gt_fail(GT_INVALID, "%s", db.error);
}

static gt_status show_winners(const gt_arguments *arguments) {
    gt_paths paths;
    gt_device device;
    gt_record filter;
    GT_TRY(gt_check_problem_flags(arguments));
    GT_TRY(gt_read_paths(arguments, &paths));
    GT_TRY(gt_stored_filter(arguments, &device, &filter));
    listing list = {.arguments = arguments, .report = gt_report_create(gputune_version())};
    gt_status status = show_database(&list, paths.db, &filter);
    if (status == GT_OK)
        status = show_database(&list, paths.site_db, &filter);
    if (status != GT_OK) {
        cJSON_Delete(list.report);
        return status;
    }
    if (list.shown == 0 && !gt_has_flag(arguments, "json"))
        printf("No such winners are stored in %s\n", *paths.db ? paths.db : "any database");
    return gt_deliver_json(arguments, list.report, NULL);
}

/* Gives a tuned choice the figures that are stored with it, if it is the objective's winner. */
static void recall_figures(const gt_workload *workload, const gt_kernel *kernel,
                           gt_objective objective, gt_record *record, bool *stale) {
    const gt_paths *paths = &workload->paths;
    const char *const databases[] = {paths->site_db, paths->db};
    gt_record filter = {.objective = objective};
    memcpy(filter.text, record->text, GT_PARAMS * sizeof filter.text[0]);
    for (int i = 0; i < GT_COUNT(databases); i++) {
        gt_db db;
        gt_records found = {0};
        bool has_winner = gt_stored_open(&db, databases[i]) == GT_OK &&
                          gt_db_find(&db, GT_WINNERS, &filter, &found) && found.count > 0;
        if (has_winner && kernel && !gt_kernel_has_code(kernel, found.at->text[GT_SOURCE])) {
            *stale = true; /* and so passed over */
        } else if (has_winner && gt_records_respell(&found, gt_stored_spelling) &&
                   gt_record_matches(found.at, record, GT_SOURCE)) {
            record->time_us = found.at[0].time_us;
            record->energy_uj = found.at[0].energy_uj;
            record->objective = objective;
            *stale = !gt_record_is_current(found.at, &workload->device);
            record->measured_at = found.at[0].measured_at;
        }
        gt_records_free(&found);
        gt_db_close(&db);
    }
}

static gt_status show_choices(const gt_arguments *arguments, const gt_workload *workload) {
    cJSON *report = gt_report_create(gputune_version());
    for (int i = 0; i < workload->task_count; i++) {
        const gt_problem resolved = gt_task_problem(&workload->tasks[i]);
        const gt_problem *problem = &resolved;
        gt_choice choices[GT_MAX_CHOICES];
        int count;
        gt_status status = gt_plan_choices(&workload->device, &workload->paths, problem,
                                           &(gt_plan_options){0}, choices, &count);
        if (status != GT_OK) {
            cJSON_Delete(report);
            return status;
        }
        gt_entry entry;
        gt_record *record = &entry.record;
        gt_entry_init(&entry, &workload->device, problem, &choices[0].config);
        record->measured_at = 0;
        bool stale = false;
        recall_figures(workload, problem->op->kernel, workload->paths.objective, record, &stale);
        if (record->objective != workload->paths.objective)
            recall_figures(workload, problem->op->kernel, GT_TIME, record, &stale);
        const char *origin = gt_origin_name(choices[0].origin);
        cJSON *result = gt_add_task_result(
            report, (gt_report_result){.subject = record, .best = record, .origin = origin},
            &workload->tasks[i]);
        cJSON_AddBoolToObject(result, "stale", stale);
        if (!gt_has_flag(arguments, "json"))
            gt_print_choice(record, stale ? "stale: tune again" : origin, problem);
    }
    return gt_deliver_json(arguments, report, NULL);
}

static gt_status show(const gt_arguments *arguments) {
    bool has_problems = gt_has_flag(arguments, "size") || gt_has_flag(arguments, "workload") ||
                        gt_has_flag(arguments, "shard") || gt_has_flag(arguments, "kernel");
    if (!has_problems && gt_has_flag(arguments, "op")) {
        const gt_op *op;
        gt_problem fields;
        GT_TRY(gt_read_op(arguments, &op));
        gt_problem_init(&fields, op);
        GT_TRY(gt_read_fields(arguments, &fields));
        has_problems = gt_has_own_size(&fields);
    }
    return has_problems ? gt_with_workload(arguments, show_choices) : show_winners(arguments);
}

static const gt_flag flags[] = {GT_KERNEL_FLAG,    GT_WORKLOAD_FLAG,   GT_SHARD_FLAG,
                                GT_OBJECTIVE_FLAG, GT_NO_SHIPPED_FLAG, {0}};

const gt_command gt_show_command = {
    .name = "show",
    .usage = "[--op OP] [--size SIZE]... [FLAGS]",
    .summary = "List the stored winners; with a size, what that problem would get.",
    .examples = "  gputune show\n"
                "  gputune show --op matmul --size 1000\n",
    .flags = flags,
    .takes_problem = true,
    .run = show,
};
