#include "merge.h"

#include "param_text.h"
#include "statement.h"

#include <stdarg.h>
#include <string.h>

static sqlite3_stmt *prepare(gt_db *db, const char *format, va_list arguments) {
    return gt_db_prepare(db, sqlite3_vmprintf(format, arguments), &(gt_record){0});
}

/* In these two, each %s is the name of a table. */
static bool execute(gt_db *db, const char *format, ...) {
    va_list tables;
    va_start(tables, format);
    sqlite3_stmt *statement = prepare(db, format, tables);
    va_end(tables);
    return statement && gt_db_finish(db, statement, sqlite3_step(statement));
}

static bool select_int(gt_db *db, int *value, const char *format, ...) {
    va_list tables;
    va_start(tables, format);
    sqlite3_stmt *statement = prepare(db, format, tables);
    va_end(tables);
    if (!statement)
        return false;
    int step;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW)
        *value = sqlite3_column_int(statement, 0);
    return gt_db_finish(db, statement, step);
}

#define SPELLING "spelling(op, variant, params)"
#define MISSPELLED "params != " SPELLING
#define IF_HIGHER                                                                                  \
    " WHERE standing(excluded.outcome, excluded.measured_at) > standing(outcome, measured_at)"

static const char *value_text(sqlite3_value *value) {
    const unsigned char *text = sqlite3_value_text(value);
    return text ? (const char *)text : "";
}

static const char *spell(const gt_merge *merge, const gt_record *record,
                         char text[static GT_SPELLING_SIZE]) {
    return merge->spell ? merge->spell(record, text) : record->text[GT_PARAMS];
}

static void spelling(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const gt_merge *merge = sqlite3_user_data(call);
    char text[GT_SPELLING_SIZE];
    gt_record record = {.text = {[GT_OP] = value_text(values[0]),
                                 [GT_VARIANT] = value_text(values[1]),
                                 [GT_PARAMS] = value_text(values[2])}};
    sqlite3_result_text(call, spell(merge, &record, text), -1, SQLITE_TRANSIENT);
}

static void standing(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    sqlite3_result_int64(call,
                         gt_trial_standing(value_text(values[0]), sqlite3_value_int64(values[1])));
}

static bool define(gt_merge *merge, const char *name, int count,
                   void (*function)(sqlite3_context *, int, sqlite3_value **)) {
    return sqlite3_create_function(merge->db->connection, name, count, SQLITE_UTF8, merge, function,
                                   NULL, NULL) == SQLITE_OK ||
           gt_db_fail_in_sqlite(merge->db);
}

/* A trial keeps its row, and so its place in the search, unless its new spelling has one. */
static bool respell_trials(gt_db *db, const char *trials) {
    static const char rename_rows[] =
        "UPDATE OR IGNORE %s SET params = " SPELLING " WHERE " MISSPELLED;
    static const char join_repeats[] =
        "INSERT INTO %s (" GT_RECORD_COLUMNS ") SELECT device, backend, op, problem, "
        "variant, " SPELLING ", source, driver, compiler, " GT_RESULT_COLUMNS
        " FROM %s WHERE " MISSPELLED " " GT_UPDATE_TRIAL IF_HIGHER;
    return execute(db, rename_rows, trials) && execute(db, join_repeats, trials, trials) &&
           execute(db, "DELETE FROM %s WHERE " MISSPELLED, trials);
}

/* Usually nothing is misspelled, which one look at each configuration shows. */
static bool respell_rows(gt_db *db, gt_objective objective) {
    static const char count[] =
        "SELECT count(*) FROM (SELECT DISTINCT op, variant, params FROM %s) WHERE " MISSPELLED;
    const char *trials = gt_table_name(GT_TRIALS, objective);
    int misspelled = 0;
    return execute(db, "UPDATE %s SET params = " SPELLING " WHERE " MISSPELLED,
                   gt_table_name(GT_WINNERS, objective)) &&
           select_int(db, &misspelled, count, trials) &&
           (misspelled == 0 || respell_trials(db, trials));
}

bool gt_merge_begin(gt_merge *merge) {
    static const char put_trial[] =
        "INSERT INTO %s " GT_RECORD_VALUES " " GT_UPDATE_TRIAL IF_HIGHER;
    if (!define(merge, "spelling", 3, spelling) || !define(merge, "standing", 2, standing) ||
        !execute(merge->db, "BEGIN IMMEDIATE"))
        return false;
    for (gt_objective objective = 0; objective < GT_OBJECTIVE_COUNT; objective++) {
        char *sql = sqlite3_mprintf(put_trial, gt_table_name(GT_TRIALS, objective));
        merge->put_trial[objective] = gt_db_prepare(merge->db, sql, &(gt_record){0});
        if (!merge->put_trial[objective] || !respell_rows(merge->db, objective))
            return false;
    }
    return true;
}

#define WRONG_IN(table)                                                                            \
    "SELECT " GT_TRIAL_KEY " FROM " table " WHERE outcome = '" GT_OUTCOME_WRONG "'"

/* A wrong result is wrong whatever the search was for. */
bool gt_merge_end(gt_merge *merge, bool commit) {
    static const char drop_wrong_winners[] =
        "DELETE FROM %s WHERE (" GT_TRIAL_KEY ") IN "
        "(" WRONG_IN("trials") " UNION " WRONG_IN("energy_trials") ")";
    bool sound = commit;
    for (gt_objective objective = 0; objective < GT_OBJECTIVE_COUNT; objective++) {
        sqlite3_finalize(merge->put_trial[objective]);
        merge->put_trial[objective] = NULL;
        sound =
            sound && execute(merge->db, drop_wrong_winners, gt_table_name(GT_WINNERS, objective));
    }
    if (sound && execute(merge->db, "COMMIT"))
        return true;
    sqlite3_exec(merge->db->connection, "ROLLBACK", NULL, NULL, NULL);
    return !commit;
}

bool gt_merge_trial(gt_merge *merge, const gt_record *trial) {
    char text[GT_SPELLING_SIZE];
    gt_record row = *trial;
    sqlite3_stmt *put = merge->put_trial[trial->objective];
    row.text[GT_PARAMS] = spell(merge, trial, text);
    gt_db_bind_record(put, &row);
    int step = sqlite3_step(put);
    if (step != SQLITE_DONE) {
        gt_db_finish(merge->db, put, step);
        merge->put_trial[trial->objective] = NULL;
        return false;
    }
    merge->trials += sqlite3_changes(merge->db->connection);
    sqlite3_reset(put);
    return true;
}

static bool same_text(const gt_record *a, const gt_record *b, int column) {
    return !strcmp(a->text[column], b->text[column]);
}

static bool replaces(const gt_merge *merge, const gt_record *candidate, const gt_record *current) {
    int gain = merge->priority(candidate) - merge->priority(current);
    if (gt_winner_is_searched(candidate) != gt_winner_is_searched(current))
        return gt_winner_is_searched(candidate) ? gain >= 0 : merge->priority(current) == 0;
    if (gain != 0)
        return gain > 0;
    /* Only the date tells which is of a user's kernel as it is now. */
    bool is_edited =
        gt_is_users_op(candidate->text[GT_OP]) && !same_text(candidate, current, GT_SOURCE);
    if (is_edited || gt_record_matches(candidate, current, GT_SOURCE) ||
        !same_text(candidate, current, GT_DRIVER) || !same_text(candidate, current, GT_COMPILER))
        return candidate->measured_at > current->measured_at;
    return gt_record_cost(candidate) < gt_record_cost(current);
}

static bool find_like(gt_db *db, gt_table table, const gt_record *record, int columns,
                      gt_records *found) {
    gt_record filter = {.objective = record->objective};
    memcpy(filter.text, record->text, columns * sizeof filter.text[0]);
    return gt_db_find(db, table, &filter, found);
}

bool gt_merge_winner(gt_merge *merge, const gt_record *winner) {
    char text[GT_SPELLING_SIZE];
    gt_record candidate = *winner;
    candidate.text[GT_PARAMS] = spell(merge, winner, text);
    gt_records current = {0};
    gt_records trial = {0};
    bool done = find_like(merge->db, GT_WINNERS, &candidate, GT_VARIANT, &current) &&
                find_like(merge->db, GT_TRIALS, &candidate, GT_OUTCOME, &trial);
    bool known =
        trial.count > 0 && gt_trial_standing(trial.at->text[GT_OUTCOME], trial.at->measured_at) >=
                               gt_trial_standing(GT_OUTCOME_OK, candidate.measured_at);
    bool wins = current.count > 0 ? !known && replaces(merge, &candidate, current.at)
                                  : !known || !gt_record_is(trial.at, GT_OUTCOME_WRONG);
    if (done && wins) {
        done = gt_db_put(merge->db, GT_WINNERS, &candidate);
        merge->winners++;
    }
    gt_records_free(&current);
    gt_records_free(&trial);
    return done;
}

bool gt_merge_count_variants(gt_merge *merge, int *most) {
    static const char query[] = "SELECT max(n) FROM (SELECT count(DISTINCT variant) AS n "
                                "FROM %s GROUP BY device, backend, op, problem)";
    *most = 0;
    for (gt_objective objective = 0; objective < GT_OBJECTIVE_COUNT; objective++) {
        int count = 0;
        if (!select_int(merge->db, &count, query, gt_table_name(GT_TRIALS, objective)))
            return false;
        *most = count > *most ? count : *most;
    }
    return true;
}

bool gt_merge_break_even(gt_merge *merge, const gt_break_even *row) {
    if (!gt_db_put_later_break_even(merge->db, row))
        return false;
    merge->break_evens += sqlite3_changes(merge->db->connection);
    return true;
}
