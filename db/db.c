#include "db.h"

#include "migrate.h"
#include "schema.h"
#include "statement.h"

#include <stdio.h>
#include <string.h>

static const char *const column_names[GT_TEXT_COLUMNS] = {
    "device", "backend", "op",       "problem", "variant", "params",
    "source", "driver",  "compiler", "outcome", "note"};

/* A long path loses its start, so that the reason is never cut off. */
bool gt_db_fail(gt_db *db, const char *reason) {
    enum { LONGEST_PATH = 200 };
    size_t length = strlen(db->path);
    const char *path = db->path + (length > LONGEST_PATH ? length - LONGEST_PATH : 0);
    while (path > db->path && (*path & 0xC0) == 0x80)
        path++;
    snprintf(db->error, sizeof db->error, "database %s%s: %s", path > db->path ? "..." : "", path,
             reason);
    return false;
}

/* SQLite's word for an exceeded quota or size limit is only "disk I/O error". */
static int system_error(sqlite3 *connection, int code) {
    int number =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(connection) : 0;
    if (code == SQLITE_IOERR && number == 0) /* it happened in the commit */
        sqlite3_file_control(connection, "main", SQLITE_FCNTL_LAST_ERRNO, &number);
    return number;
}

bool gt_db_fail_in_sqlite(gt_db *db) {
    char reason[160];
    int code = sqlite3_errcode(db->connection);
    db->unfit |= code == SQLITE_NOTADB;
    db->half_written = sqlite3_extended_errcode(db->connection) == SQLITE_READONLY_ROLLBACK;
    if (db->half_written)
        return gt_db_fail(db, "a write to it was cut short; `gputune show`, run by someone who may "
                              "write to it, repairs that");
    int cause = system_error(db->connection, code);
    if (code == SQLITE_TOOBIG)
        snprintf(reason, sizeof reason, "a row is larger than the limit of %d KiB",
                 GT_LONGEST_ROW_KIB);
    else
        snprintf(reason, sizeof reason, "%s%s%s", sqlite3_errmsg(db->connection), cause ? ": " : "",
                 cause ? strerror(cause) : "");
    return gt_db_fail(db, reason);
}

sqlite3_stmt *gt_db_prepare(gt_db *db, char *sql, const gt_record *record) {
    sqlite3_stmt *statement = NULL;
    if (sql && !strncmp(sql, "SELECT", 6)) {
        sqlite3_str *whole = sqlite3_str_new(db->connection);
        gt_db_append_stand_ins(db, whole);
        sqlite3_str_appendall(whole, sql);
        sqlite3_free(sql);
        sql = sqlite3_str_finish(whole);
    }
    if (!sql)
        gt_db_fail(db, "out of memory");
    else if (sqlite3_prepare_v2(db->connection, sql, -1, &statement, NULL) != SQLITE_OK)
        gt_db_fail_in_sqlite(db);
    sqlite3_free(sql);
    for (int i = 0; statement && i < GT_TEXT_COLUMNS; i++)
        if (record->text[i] && i < sqlite3_bind_parameter_count(statement))
            sqlite3_bind_text(statement, i + 1, record->text[i], -1, SQLITE_STATIC);
    return statement;
}

bool gt_db_finish(gt_db *db, sqlite3_stmt *statement, int last_step) {
    bool done =
        last_step == SQLITE_DONE ||
        (last_step == SQLITE_ROW ? gt_db_fail(db, "out of memory") : gt_db_fail_in_sqlite(db));
    sqlite3_finalize(statement);
    return done;
}

const char *gt_db_text(sqlite3_stmt *statement, int column) {
    const unsigned char *text = sqlite3_column_text(statement, column);
    return text ? (const char *)text : "";
}

void gt_db_bind_record(sqlite3_stmt *statement, const gt_record *record) {
    for (int i = 0; i < GT_TEXT_COLUMNS; i++)
        sqlite3_bind_text(statement, i + 1, record->text[i], -1, SQLITE_STATIC);
    sqlite3_bind_double(statement, GT_TEXT_COLUMNS + 1, record->time_us);
    sqlite3_bind_double(statement, GT_TEXT_COLUMNS + 2, record->compile_ms);
    sqlite3_bind_int64(statement, GT_TEXT_COLUMNS + 3, record->measured_at);
    sqlite3_bind_double(statement, GT_TEXT_COLUMNS + 4, record->energy_uj);
}

bool gt_db_put(gt_db *db, gt_table table, const gt_record *record) {
    /* A trial that is timed again keeps its place, so the order stays that of the search. */
    char *sql = sqlite3_mprintf("INSERT OR REPLACE INTO %s " GT_RECORD_VALUES " %s",
                                gt_table_name(table, record->objective),
                                table == GT_TRIALS ? GT_UPDATE_TRIAL : "");
    sqlite3_stmt *statement = gt_db_prepare(db, sql, record);
    if (!statement)
        return false;
    gt_db_bind_record(statement, record);
    return gt_db_finish(db, statement, sqlite3_step(statement));
}

bool gt_db_drop_winner(gt_db *db, const gt_record *record) {
    char *sql =
        sqlite3_mprintf("DELETE FROM %s WHERE (device, backend, op, problem) = (?, ?, ?, ?)",
                        gt_table_name(GT_WINNERS, record->objective));
    sqlite3_stmt *statement = gt_db_prepare(db, sql, record);
    return statement && gt_db_finish(db, statement, sqlite3_step(statement));
}

bool gt_db_drop_same_winner(gt_db *db, gt_objective objective, const gt_record *trial) {
    char *sql = sqlite3_mprintf("DELETE FROM %s WHERE (" GT_TRIAL_KEY ") = (?,?,?,?,?,?,?,?,?)",
                                gt_table_name(GT_WINNERS, objective));
    sqlite3_stmt *statement = gt_db_prepare(db, sql, trial);
    return statement && gt_db_finish(db, statement, sqlite3_step(statement));
}

/* Runs `select`, narrowed by the filter and then ordered. */
static bool visit_rows(gt_db *db, const char *select, const char *order, const gt_record *filter,
                       gt_record_visitor visit, void *closure) {
    if (!db->connection)
        return true;
    sqlite3_str *sql = sqlite3_str_new(db->connection);
    sqlite3_str_appendf(sql, "%s WHERE 1", select);
    for (int i = 0; i < GT_TEXT_COLUMNS; i++)
        if (filter->text[i])
            sqlite3_str_appendf(sql, " AND %s = ?%d", column_names[i], i + 1);
    sqlite3_str_appendf(sql, " ORDER BY %s", order);
    sqlite3_stmt *statement = gt_db_prepare(db, sqlite3_str_finish(sql), filter);
    if (!statement)
        return false;

    int columns = sqlite3_column_count(statement);
    int step;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
        gt_record record = {.objective = filter->objective};
        for (int i = 0; i < GT_TEXT_COLUMNS; i++)
            record.text[i] = i < columns ? gt_db_text(statement, i) : "";
        if (columns > GT_TEXT_COLUMNS + 2) {
            record.time_us = sqlite3_column_double(statement, GT_TEXT_COLUMNS);
            record.compile_ms = sqlite3_column_double(statement, GT_TEXT_COLUMNS + 1);
            record.measured_at = sqlite3_column_int64(statement, GT_TEXT_COLUMNS + 2);
            record.energy_uj = sqlite3_column_double(statement, GT_TEXT_COLUMNS + 3);
        }
        if (!visit(&record, closure))
            break;
    }
    return gt_db_finish(db, statement, step);
}

bool gt_db_visit(gt_db *db, gt_table table, const gt_record *filter, gt_record_visitor visit,
                 void *closure) {
    char select[256];
    snprintf(select, sizeof select, "SELECT " GT_RECORD_COLUMNS " FROM %s",
             gt_table_name(table, filter->objective));
    return visit_rows(db, select, table == GT_TRIALS ? "rowid" : "1, 2, 3, 4", filter, visit,
                      closure);
}

bool gt_db_walk_winners(gt_db *db, const gt_record *filter, const char *start, bool upwards,
                        bool (*visit)(const char *key, void *closure), void *closure) {
    if (!db->connection)
        return true;
    const char *number = GT_FIRST_NUMBER("problem");
    char *sql =
        sqlite3_mprintf("SELECT problem FROM %s WHERE (device, backend, op) = (?1, ?2, ?3) AND %s "
                        "%s %s " GT_FIRST_NUMBER("?4") " ORDER BY %s %s",
                        gt_table_name(GT_WINNERS, filter->objective),
                        filter->text[GT_VARIANT] ? "variant = ?5 AND" : "", number,
                        upwards ? ">=" : "<", number, upwards ? "ASC" : "DESC");
    gt_record values = *filter;
    values.text[GT_PROBLEM] = start;
    sqlite3_stmt *statement = gt_db_prepare(db, sql, &values);
    if (!statement)
        return false;
    int step;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW &&
           visit(gt_db_text(statement, 0), closure))
        continue;
    return gt_db_finish(db, statement, step == SQLITE_ROW ? SQLITE_DONE : step);
}

void gt_db_keep_lock(gt_db *db) {
    if (db->connection)
        sqlite3_exec(db->connection, "BEGIN", NULL, NULL, NULL);
}

static bool collect(const gt_record *record, void *records) {
    return gt_records_add(records, record);
}

bool gt_db_find(gt_db *db, gt_table table, const gt_record *filter, gt_records *found) {
    return gt_db_visit(db, table, filter, collect, found);
}

bool gt_db_find_problems(gt_db *db, const gt_record *filter, gt_records *found) {
    return visit_rows(db,
                      "SELECT * FROM (SELECT device, backend, op, problem FROM trials "
                      "UNION SELECT device, backend, op, problem FROM winners "
                      "UNION SELECT device, backend, op, problem FROM energy_trials "
                      "UNION SELECT device, backend, op, problem FROM energy_winners)",
                      "1, 2, 3, length(problem), 4", filter, collect, found);
}
