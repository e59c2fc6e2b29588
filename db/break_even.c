#include "break_even.h"

#include "statement.h"

#define COLUMNS "device, backend, op, family, problem, reached, host_cores, measured_at"

static bool put(gt_db *db, const gt_break_even *row, const char *condition) {
    gt_record text = {.text = {row->device, row->backend, row->op, row->family, row->problem}};
    char *sql = sqlite3_mprintf(
        "INSERT OR REPLACE INTO break_evens (" COLUMNS ") SELECT ?,?,?,?,?,?,?,? %s", condition);
    sqlite3_stmt *statement = gt_db_prepare(db, sql, &text);
    if (!statement)
        return false;
    sqlite3_bind_int(statement, 6, row->reached);
    sqlite3_bind_int(statement, 7, row->host_cores);
    sqlite3_bind_int64(statement, 8, row->measured_at);
    return gt_db_finish(db, statement, sqlite3_step(statement));
}

bool gt_db_put_break_even(gt_db *db, const gt_break_even *row) {
    return put(db, row, "");
}

bool gt_db_put_later_break_even(gt_db *db, const gt_break_even *row) {
    return put(db, row,
               "WHERE NOT EXISTS (SELECT 1 FROM break_evens WHERE (device, backend, op, family) = "
               "(?1, ?2, ?3, ?4) AND measured_at >= ?8)");
}

bool gt_db_visit_break_evens(gt_db *db, const gt_record *filter,
                             void (*visit)(const gt_break_even *row, void *closure),
                             void *closure) {
    if (!db->connection)
        return true;
    char *sql = sqlite3_mprintf("SELECT " COLUMNS
                                " FROM break_evens WHERE device = coalesce(?, device) AND "
                                "backend = coalesce(?, backend) AND op = coalesce(?, op)");
    sqlite3_stmt *statement = gt_db_prepare(db, sql, filter);
    if (!statement)
        return false;
    int step;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
        gt_break_even row = {gt_db_text(statement, 0),         gt_db_text(statement, 1),
                             gt_db_text(statement, 2),         gt_db_text(statement, 3),
                             gt_db_text(statement, 4),         sqlite3_column_int(statement, 5),
                             sqlite3_column_int(statement, 6), sqlite3_column_int64(statement, 7)};
        visit(&row, closure);
    }
    return gt_db_finish(db, statement, step);
}
