#include "commands.h"

#include "file_message.h"
#include "file_names.h"
#include "import_checks.h"
#include "input_file.h"
#include "lifetime.h"
#include "merge.h"
#include "report_read.h"
#include "results.h"
#include "stored.h"
#include "text_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DATABASE_LIMIT_MIB = 2048, MOST_VARIANTS = 100 };

typedef struct {
    gt_merge merge;
    gt_status status; /* why a row stopped the import */
} importing;

/* Winners that this build can use come first, and among them those of today's kernel source. */
static int priority(const gt_record *winner) {
    const gt_op *op;
    gt_config config;
    if (gt_op_find(winner->text[GT_OP], &op) != GT_OK ||
        gt_config_parse(op, winner->text[GT_VARIANT], winner->text[GT_PARAMS], &config) != GT_OK)
        return 0;
    return 1 + gt_record_is_current(winner, NULL);
}

static bool may_take(importing *run, gt_status checked) {
    run->status = gt_stop_signal() ? gt_fail(GT_INTERRUPTED, "stopped by a signal") : checked;
    return run->status == GT_OK;
}

static bool note_saving(importing *run, bool saved) {
    if (!saved)
        run->status = gt_fail(GT_IO_FAILED, "cannot save to %s", run->merge.db->error);
    return saved;
}

static bool take_winner(const gt_record *winner, void *closure) {
    importing *run = closure;
    return may_take(run, gt_check_record(winner, GT_WINNERS)) &&
           note_saving(run, gt_merge_winner(&run->merge, winner));
}

static bool take_trial(const gt_record *trial, void *closure) {
    importing *run = closure;
    return may_take(run, gt_check_record(trial, GT_TRIALS)) &&
           note_saving(run, gt_merge_trial(&run->merge, trial));
}

static bool take_break_even(const gt_break_even *row, void *closure) {
    importing *run = closure;
    return may_take(run, gt_check_break_even(row)) &&
           note_saving(run, gt_merge_break_even(&run->merge, row));
}

static void visit_break_even(const gt_break_even *row, void *closure) {
    if (((importing *)closure)->status == GT_OK)
        take_break_even(row, closure);
}

static gt_status import_database(importing *run, const char *path, int64_t size) {
    if (size > (int64_t)DATABASE_LIMIT_MIB << 20)
        return gt_fail(GT_INVALID, "a database may have at most %d MiB", DATABASE_LIMIT_MIB);
    gt_db source;
    gt_record all = {0};
    GT_TRY(gt_stored_open(&source, path));
    bool read = gt_db_check(&source);
    for (gt_record each = all; read && each.objective < GT_OBJECTIVE_COUNT; each.objective++)
        read = gt_db_visit(&source, GT_WINNERS, &each, take_winner, run) &&
               gt_db_visit(&source, GT_TRIALS, &each, take_trial, run);
    read = read && gt_db_visit_break_evens(&source, &all, visit_break_even, run);
    gt_db_close(&source);
    GT_TRY(run->status);
    return read ? GT_OK : gt_fail(GT_INVALID, "%s", source.error);
}

static gt_status import_report(importing *run, gt_input *input) {
    char *text;
    GT_TRY(gt_input_read_all(input, GT_REPORT_LIMIT_MIB, "a report"));
    if (!gt_looks_like_text(&input->content))
        return gt_fail(GT_INVALID, "this is neither a database nor a JSON report");
    GT_TRY(gt_text_decode(&input->content, &text));
    gt_buffer_free(&input->content);
    gt_report_reader reader = {
        .winner = take_winner, .trial = take_trial, .break_even = take_break_even, .closure = run};
    bool read = gt_report_read(text, &reader);
    free(text);
    if (read)
        return GT_OK;
    return gt_fail(run->status ? run->status : GT_INVALID, "%s%s%s", reader.place,
                   *reader.place ? ": " : "", run->status ? gt_message() : reader.error);
}

static gt_status import_file(importing *run, const char *path) {
    gt_input input;
    gt_status status = gt_input_open(&input, path);
    if (status == GT_OK)
        status = gt_input_fill(&input, GT_DB_SIGNATURE_BYTES);
    bool is_database =
        status == GT_OK && gt_db_has_signature(input.content.bytes, input.content.size);
    if (status == GT_OK)
        status =
            is_database ? import_database(run, path, input.file_size) : import_report(run, &input);
    gt_input_close(&input);
    return gt_name_file(status, path);
}

/* Reports go through a problem's trials once for each variant. */
static gt_status check_variants(importing *run) {
    int most = 0;
    if (!note_saving(run, gt_merge_count_variants(&run->merge, &most)))
        return run->status;
    if (most > MOST_VARIANTS)
        return gt_fail(GT_INVALID, "a problem would have %d variants, and the limit is %d", most,
                       MOST_VARIANTS);
    return GT_OK;
}

static gt_status import_files(importing *run, const gt_arguments *arguments) {
    note_saving(run, gt_merge_begin(&run->merge));
    gt_status status = run->status;
    /* The database itself has nothing new, and closing a second handle would drop its lock. */
    for (int i = 0; i < arguments->file_count && status == GT_OK; i++)
        if (!gt_is_same_file(arguments->files[i], run->merge.db->path))
            status = import_file(run, arguments->files[i]);
    if (status == GT_OK)
        status = check_variants(run);
    if (!note_saving(run, gt_merge_end(&run->merge, status == GT_OK)))
        status = run->status;
    return status == GT_OK ? GT_OK : gt_fail(status, "%s; nothing was imported", gt_message());
}

static gt_status import(const gt_arguments *arguments) {
    gt_paths paths;
    gt_db db;
    if (arguments->file_count == 0)
        return gt_fail(GT_INVALID,
                       "import needs reports or databases, as in `gputune import *.db`");
    if (gt_has_flag(arguments, "device"))
        return gt_fail(GT_INVALID, "import takes every device's results; narrow them with export");
    GT_TRY(gt_read_paths(arguments, &paths));
    GT_TRY(gt_stored_open_to_write(&db, paths.db));
    importing run = {.merge = {.db = &db, .priority = priority, .spell = gt_stored_spelling}};
    gt_status status = import_files(&run, arguments);
    gt_db_close(&db);
    GT_TRY(status);

    if (!gt_has_flag(arguments, "json"))
        printf("New in %s: winners %d, trials %d, break-even sizes %d\n", paths.db,
               run.merge.winners, run.merge.trials, run.merge.break_evens);
    cJSON *document = cJSON_CreateObject();
    cJSON_AddNumberToObject(document, "winners", run.merge.winners);
    cJSON_AddNumberToObject(document, "trials", run.merge.trials);
    cJSON_AddNumberToObject(document, "break_evens", run.merge.break_evens);
    return gt_deliver_json(arguments, document, NULL);
}

const gt_command gt_import_command = {
    .name = "import",
    .usage = "FILE... [FLAGS]",
    .summary = "Merge JSON reports and other databases into the database: all of them, or none.",
    .examples = "  gputune import shard-*.db\n"
                "  gputune import tuned.json --db site.db\n",
    .takes_files = true,
    .run = import,
};
