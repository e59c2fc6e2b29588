#include "crossover.h"

#include "commands.h"
#include "console.h"
#include "fixture.h"
#include "lifetime.h"
#include "output_file.h"
#include "problem_flags.h"
#include "results.h"
#include "stored.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SMALLEST_SIDE = 128, LARGEST_SIDE = 16384, MOST_ROWS = 32 };

typedef struct {
    gt_paths paths;
    gt_device device;
    double budget;
    gt_crossover_row rows[MOST_ROWS];
    int planned, measured;
    const char *stopped_by; /* why not all were measured */
    int break_even;         /* a row, or -1 */
    char family[GT_KEY_SIZE];
} crossover;

static gt_status add_row(crossover *run, const gt_arguments *arguments, const gt_problem *fields,
                         const char *size) {
    if (run->planned == MOST_ROWS)
        return gt_fail(GT_INVALID, "crossover takes at most %d sizes", MOST_ROWS);
    gt_crossover_row *row = &run->rows[run->planned];
    row->problem = *fields;
    snprintf(row->size, sizeof row->size, "%s", size);
    GT_TRY(gt_set_size(arguments, &row->problem, size));
    GT_TRY(gt_problem_resolve(&row->problem));
    if (row->problem.flops == 0)
        return gt_fail(GT_INVALID, "size %s leaves nothing to time", size);
    char family[GT_KEY_SIZE];
    gt_problem_family(&row->problem, family);
    if (run->planned > 0 && strcmp(family, run->family) != 0)
        return gt_fail(GT_INVALID, "size %s makes another kind of problem than size %s", size,
                       run->rows[0].size);
    memcpy(run->family, family, sizeof family);
    run->planned++;
    return GT_OK;
}

static int least_work_first(const void *a, const void *b) {
    double first = ((const gt_crossover_row *)a)->problem.flops;
    double second = ((const gt_crossover_row *)b)->problem.flops;
    return (first > second) - (first < second);
}

/* Squares, or cubes where the op's size takes no two sides. One that the other flags rule out, as
 * too small for a filter, is left out. */
static gt_status plan_rows(crossover *run, const gt_arguments *arguments, const gt_op *op) {
    gt_problem fields;
    GT_TRY(gt_read_problem(arguments, op, &fields));
    for (int i = 0; i < arguments->flag_count; i++)
        if (gt_is_size_flag(&arguments->flags[i]))
            GT_TRY(add_row(run, arguments, &fields, arguments->flags[i].value));
    qsort(run->rows, run->planned, sizeof run->rows[0], least_work_first);
    if (run->planned > 0)
        return GT_OK;
    gt_problem scratch = fields;
    bool square = gt_set_size(arguments, &scratch, "1x1") == GT_OK;
    gt_status status = GT_OK;
    for (int side = SMALLEST_SIDE; side <= LARGEST_SIDE; side *= 2) {
        char size[32];
        snprintf(size, sizeof size, square ? "%dx%d" : "%d", side, side);
        status = add_row(run, arguments, &fields, size);
    }
    return run->planned > 0 ? GT_OK : status;
}

/* A row takes about a dozen runs of the slower side, and its data must be made and compared. */
static double seconds_for(const gt_crossover_row *row, const gt_crossover_row *before) {
    double slower = fmax(before->microseconds[GT_ON_HOST], before->microseconds[GT_ON_DEVICE]);
    return 12e-6 * slower * row->problem.flops / before->problem.flops + 3e-9 * row->problem.bytes;
}

static gt_status measure_rows(crossover *run, gputune_context *context) {
    double end = gt_start_time() + run->budget;
    for (; run->measured < run->planned; run->measured++) {
        gt_crossover_row *row = &run->rows[run->measured];
        double effort = fmin(0.3, run->budget / (4 * run->planned));
        if (gt_stop_signal())
            return gt_fail(GT_INTERRUPTED, "stopped by a signal; nothing was stored");
        if (run->measured > 0 && gt_now() + effort + seconds_for(row, row - 1) > end) {
            run->stopped_by = "the budget";
            break;
        }
        gt_progress((double)run->measured / run->planned, "size %s", row->size);
        gt_status status = gt_crossover_measure(context, row, effort);
        if (status == GT_NO_MEMORY && run->measured > 0) {
            run->stopped_by = "memory";
            break;
        }
        GT_TRY(status);
    }
    /* The first size from which the device stays ahead. */
    run->break_even = -1;
    for (int i = run->measured - 1;
         i >= 0 && run->rows[i].microseconds[GT_ON_DEVICE] < run->rows[i].microseconds[GT_ON_HOST];
         i--)
        run->break_even = i;
    return GT_OK;
}

static void print_table(const crossover *run, const char *title) {
    printf("%s\n  %-13s %10s %10s %9s %10s %13s\n", title, "size", "host", "device", "speed-up",
           "unpinned", "kernel alone");
    for (const gt_crossover_row *row = run->rows; row < run->rows + run->measured; row++) {
        char text[GT_METHOD_COUNT][32];
        for (int method = 0; method < GT_METHOD_COUNT; method++)
            gt_time_text(row->microseconds[method], text[method]);
        printf("  %-13s %10s %10s %8.2fx %10s %13s\n", row->size, text[GT_ON_HOST],
               text[GT_ON_DEVICE], row->microseconds[GT_ON_HOST] / row->microseconds[GT_ON_DEVICE],
               row->microseconds[GT_UNPINNED] > 0 ? text[GT_UNPINNED] : "-", text[GT_KERNEL_ALONE]);
    }
    if (run->stopped_by)
        printf("  Larger sizes are past %s.\n", run->stopped_by);
    if (run->break_even >= 0)
        printf("  With its transfers, the device is faster from size %s.",
               run->rows[run->break_even].size);
    else
        printf("  With its transfers, the device is slower up to size %s.",
               run->rows[run->measured - 1].size);
    printf(" Stored in %s\n", run->paths.db);
}

static cJSON *make_report(const crossover *run, const gt_break_even *stored) {
    static const char *const names[GT_METHOD_COUNT] = {"host_us", "device_us", "unpinned_us",
                                                       "kernel_us"};
    cJSON *report = gt_report_create(gputune_version());
    cJSON *sizes = cJSON_AddArrayToObject(gt_report_add_break_even(report, stored), "sizes");
    for (const gt_crossover_row *row = run->rows; row < run->rows + run->measured; row++) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "size", row->size);
        for (int method = 0; method < GT_METHOD_COUNT; method++)
            if (row->microseconds[method] > 0)
                cJSON_AddNumberToObject(entry, names[method],
                                        round(row->microseconds[method] * 1e3) / 1e3);
        cJSON_AddItemToArray(sizes, entry);
    }
    return report;
}

static gt_status conclude(crossover *run, const gt_arguments *arguments, gt_db *db) {
    const gt_problem *last =
        &run->rows[run->break_even >= 0 ? run->break_even : run->measured - 1].problem;
    char key[GT_KEY_SIZE];
    char title[2 * GT_KEY_SIZE];
    gt_problem_key(last, key);
    gt_break_even row = {
        run->device.info.name, run->device.backend->name, last->op->name, run->family, key,
        run->break_even >= 0,  gt_core_count(),           time(NULL)};
    if (!gt_db_put_break_even(db, &row))
        return gt_fail(GT_IO_FAILED, "could not save the result: %s", db->error);

    snprintf(title, sizeof title, "%s: %s (%s) against %d host core%s", run->family, row.device,
             row.backend, row.host_cores, row.host_cores == 1 ? "" : "s");
    gt_progress_end();
    if (!gt_has_flag(arguments, "json"))
        print_table(run, title);
    GT_TRY(gt_deliver_json(arguments, make_report(run, &row), gt_flag_value(arguments, "report")));
    const char *chart = gt_flag_value(arguments, "output");
    return chart ? gt_crossover_chart(chart, title, run->rows, run->measured, run->break_even)
                 : GT_OK;
}

static gt_status check_chart_path(const char *path) {
    GT_TRY(gt_output_check(path));
    if (path && !gt_path_ends_with(path, ".svg") && !gt_output_is_stream(path))
        return gt_fail(GT_INVALID, "the chart is SVG, so %s must end in .svg", path);
    return GT_OK;
}

static gt_status find_crossover(const gt_arguments *arguments) {
    crossover run = {.budget = 60};
    const gt_op *op;
    gt_db db;
    GT_TRY(gt_read_op(arguments, &op));
    GT_TRY(plan_rows(&run, arguments, op));
    GT_TRY(gt_flag_number(arguments, "budget", 0.001, 1e7, &run.budget));
    GT_TRY(gt_read_paths(arguments, &run.paths));
    GT_TRY(gt_output_check(gt_flag_value(arguments, "report")));
    GT_TRY(check_chart_path(gt_flag_value(arguments, "output")));
    GT_TRY(gt_read_device(arguments, &run.device));
    GT_TRY(gt_stored_open_to_write(&db, run.paths.db));

    gputune_context *context = NULL;
    gt_catch_stop_signals();
    gt_status status = gt_context_open(&context, &run.device.info, &run.paths);
    if (status == GT_OK)
        status = measure_rows(&run, context);
    gputune_close(context);
    if (status == GT_OK)
        status = conclude(&run, arguments, &db);
    gt_db_close(&db);
    return status;
}

static const gt_flag flags[] = {
    {"budget", "SECONDS", "wall time for the whole command (default 60)"},
    {"output", "FILE", "write an SVG chart"},
    GT_REPORT_FLAG,
    {0},
};

const gt_command gt_crossover_command = {
    .name = "crossover",
    .usage = "--op OP [-o CHART.svg] [FLAGS]",
    .summary = "Find and store the size from which the device, with transfers, beats the host.",
    .examples = "  gputune crossover --op haar --levels 5 -o haar.svg\n"
                "  gputune crossover --op matmul --size 64 --size 128 --size 256\n",
    .flags = flags,
    .takes_problem = true,
    .run = find_crossover,
};
