#include "commands.h"

#include "console.h"
#include "import_checks.h"
#include "output_file.h"
#include "reports.h"
#include "results.h"
#include "stored.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool export_problem(gt_db *db, const gt_record *name, gt_objective objective,
                           cJSON *report) {
    gt_record filter = {.objective = objective};
    memcpy(filter.text, name->text, GT_VARIANT * sizeof filter.text[0]);
    gt_records trials = {0};
    gt_records winners = {0};
    bool read = gt_db_find(db, GT_TRIALS, &filter, &trials) &&
                gt_db_find(db, GT_WINNERS, &filter, &winners);
    if (read && !(gt_records_respell(&trials, gt_stored_spelling) &&
                  gt_records_respell(&winners, gt_stored_spelling))) {
        snprintf(db->error, sizeof db->error, "out of host memory");
        read = false;
    }
    if (read && trials.count + winners.count > 0) {
        gt_problem problem;
        gt_report_result result = {.subject =
                                       winners.count ? winners.at : &trials.at[trials.count - 1],
                                   .best = winners.at,
                                   .origin = winners.count ? gt_winner_origin(winners.at) : NULL,
                                   .trials = &trials,
                                   .log = &trials};
        gt_add_result(report, result, gt_record_problem(name, &problem) ? &problem : NULL);
    }
    gt_records_free(&trials);
    gt_records_free(&winners);
    return read;
}

static void export_break_even(const gt_break_even *row, void *report) {
    gt_report_add_break_even(report, row);
}

static gt_status export_database(const gt_arguments *arguments, const char *path,
                                 const gt_record *filter, cJSON *report, int *count) {
    gt_db db;
    gt_records problems = {0};
    GT_TRY(gt_stored_open(&db, path));
    bool read = gt_db_find_problems(&db, filter, &problems);
    for (int i = 0; read && i < problems.count; i++)
        for (gt_objective each = 0; read && each < GT_OBJECTIVE_COUNT; each++)
            if (gt_stored_is_listed(arguments, each))
                read = export_problem(&db, &problems.at[i], each, report);
    read = read && gt_db_visit_break_evens(&db, filter, export_break_even, report);
    *count = cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(report, "results"));
    gt_records_free(&problems);
    gt_db_close(&db);
    return read ? GT_OK : gt_fail(GT_INVALID, "%s", db.error);
}

static void warn_if_too_large_to_import(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size > (off_t)GT_REPORT_LIMIT_MIB << 20)
        gt_warn(
            "%s is over the %d MiB that import takes; import the database itself, or export it in "
            "parts by --op, --device or --problem",
            path, GT_REPORT_LIMIT_MIB);
}

static gt_status export(const gt_arguments *arguments) {
    const char *output = gt_flag_value(arguments, "output");
    const char *problem = gt_flag_value(arguments, "problem");
    const gt_report_format *format;
    bool to_screen = gt_has_flag(arguments, "json");
    gt_paths paths;
    gt_device device;
    gt_record filter;
    GT_TRY(gt_read_report_format(arguments, &format));
    if (!output && !to_screen)
        return gt_fail(GT_INVALID, "export needs -o FILE, or --json for standard output");
    GT_TRY(gt_read_paths(arguments, &paths));
    GT_TRY(gt_stored_filter(arguments, &device, &filter));
    filter.text[GT_PROBLEM] = problem;
    const gt_op *op;
    if (gt_has_flag(arguments, "kernel")) {
        GT_TRY(gt_read_op(arguments, &op));
        GT_TRY(gt_check_kernel_is_kept(op->kernel, output));
    }
    GT_TRY(gt_output_check(output));
    if (access(paths.db, F_OK) != 0)
        return gt_fail(GT_INVALID, "there is no database at '%s'", paths.db);

    cJSON *report = gt_report_create(gputune_version());
    int count = 0;
    gt_status status = export_database(arguments, paths.db, &filter, report, &count);
    if (status == GT_OK && problem && count == 0)
        status = gt_fail(GT_INVALID,
                         "nothing is stored for '%s'; `gputune show` lists the problems", problem);
    if (status != GT_OK) {
        cJSON_Delete(report);
        return status;
    }
    GT_TRY(gt_deliver_report(arguments, format, report, output));
    if (output && !strcmp(format->name, "json"))
        warn_if_too_large_to_import(output);
    if (!to_screen && !gt_has_flag(arguments, "quiet"))
        fprintf(stderr, "Wrote %d result%s to %s\n", count, count == 1 ? "" : "s", output);
    return GT_OK;
}

static const gt_flag flags[] = {
    {"output", "FILE", "where to write"},
    {"format", "NAME", "json, t4, csv or html; by default as FILE ends, or else json"},
    {"op", "OP", "only this op"},
    {"kernel", "FILE", "only the kernel of this T1 file"},
    {"problem", "KEY", "only this problem, named as `gputune show` does"},
    {"objective", "NAME", "only the results for time, or for energy"},
    {0},
};

const gt_command gt_export_command = {
    .name = "export",
    .usage = "-o FILE [FLAGS]",
    .summary = "Write the database's winners and every trial as JSON, T4, CSV or a web page.",
    .examples = "  gputune export -o tuned.json\n"
                "  gputune export -o report.html\n"
                "  gputune export --format t4 --op matmul -o trials.json\n",
    .flags = flags,
    .run = export,
};
