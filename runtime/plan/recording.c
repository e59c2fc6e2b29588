#include "recording.h"

#include "file_names.h"
#include "op.h"
#include "os.h"
#include "replace_file.h"
#include "tally.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 4 * GT_MAX_FIELDS };

static struct {
    pthread_mutex_t lock;
    char path[GT_PATH_SIZE]; /* settled by the first plan */
    bool names_database;     /* of some plan's context, whether or not it exists yet */
    gt_tally tally;
    long long runs_written;
} recording = {.lock = PTHREAD_MUTEX_INITIALIZER};

atomic_llong *gt_recording_counter(const gt_problem *problem, const gt_paths *paths) {
    const char *pattern = gt_getenv("GPUTUNE_RECORD");
    if (!pattern || problem->flops == 0)
        return NULL;
    pthread_mutex_lock(&recording.lock);
    if (!*recording.path) {
        gt_process_path(recording.path, pattern);
        gt_make_parents(recording.path); /* a file that is yet to be made is known by its folder */
    }
    recording.names_database = recording.names_database || gt_is_database(recording.path, paths);
    atomic_llong *counter = gt_tally_counter(&recording.tally, problem);
    pthread_mutex_unlock(&recording.lock);
    return counter;
}

/* The fields that are in some problem's key. Returns how many. */
static int list_columns(const char *columns[static MOST_COLUMNS]) {
    int count = 0;
    for (const gt_tally_row *row = recording.tally.first; row; row = row->next) {
        gt_problem problem;
        if (gt_problem_from_key(&problem, row->key) != GT_OK)
            continue;
        const gt_op *op = problem.op;
        for (int i = 0; i < op->field_count && count < MOST_COLUMNS; i++) {
            const gt_field *field = &op->fields[i];
            int column = 0;
            while (column < count && strcmp(columns[column], field->name) != 0)
                column++;
            if (column == count && gt_field_is_in_key(field) && problem.field[i] != field->initial)
                columns[count++] = field->name;
        }
    }
    return count;
}

static void print_table(FILE *table) {
    const char *columns[MOST_COLUMNS];
    int count = list_columns(columns);
    fputs("op", table);
    for (int i = 0; i < count; i++)
        fprintf(table, ",%s", columns[i]);
    fputs(",count\n", table);
    for (const gt_tally_row *row = recording.tally.first; row; row = row->next) {
        gt_problem problem;
        if (row->runs == 0 || gt_problem_from_key(&problem, row->key) != GT_OK)
            continue;
        const gt_op *op = problem.op;
        fputs(op->name, table);
        for (int i = 0; i < count; i++) {
            char text[32] = "";
            int field = gt_field_index(op, columns[i]);
            if (field >= 0 && gt_field_is_in_key(&op->fields[field]))
                gt_field_text(&problem, field, text);
            fprintf(table, ",%s", text);
        }
        fprintf(table, ",%lld\n", (long long)row->runs);
    }
}

static bool write_file(void) {
    char *text = NULL;
    size_t size = 0;
    FILE *table = open_memstream(&text, &size);
    if (!table)
        return false;
    print_table(table);
    bool written = fclose(table) == 0 && !recording.names_database &&
                   !gt_is_special_file(recording.path) && !gt_is_database(recording.path, NULL) &&
                   gt_make_parents(recording.path) &&
                   gt_replace_user_file(recording.path, text, size, "", 0);
    free(text);
    return written;
}

__attribute__((destructor)) void gt_recording_write(void) {
    /* A forked child holds its parent's counts, and perhaps a lock that nobody will release. */
    if (gt_was_forked())
        return;
    pthread_mutex_lock(&recording.lock);
    long long runs = 0;
    for (const gt_tally_row *row = recording.tally.first; row; row = row->next)
        runs += row->runs;
    if (runs > recording.runs_written && write_file())
        recording.runs_written = runs;
    else if (runs > recording.runs_written)
        gt_log("cannot write GPUTUNE_RECORD to '%s'", recording.path);
    pthread_mutex_unlock(&recording.lock);
}
