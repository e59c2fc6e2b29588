/* SQL statements, for this folder's own files. */
#ifndef GT_STATEMENT_H
#define GT_STATEMENT_H

#include "db.h"
#include "schema.h"

#include <sqlite3.h>

enum { GT_LONGEST_ROW_KIB = 64 };

/* The parts of an INSERT that gt_db_bind_record fills. */
#define GT_RECORD_VALUES "(" GT_RECORD_COLUMNS ") VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)"
#define GT_UPDATE_TRIAL                                                                            \
    "ON CONFLICT (" GT_TRIAL_KEY ") DO UPDATE SET (" GT_RESULT_COLUMNS ") = "                      \
    "(excluded.outcome, excluded.note, excluded.time_us, excluded.compile_ms, "                    \
    "excluded.measured_at, excluded.energy_uj)"

/* These leave the reason in `error`, and return false. */
bool gt_db_fail(gt_db *db, const char *reason);
bool gt_db_fail_in_sqlite(gt_db *db);

/* Prepares `sql`, which it frees, and binds each text column that `record` sets to the parameter of
 * that column's number. A SELECT sees the latest version's columns. NULL on failure. */
sqlite3_stmt *gt_db_prepare(gt_db *db, char *sql, const gt_record *record);

/* Binds all of a record, in the order of its columns. */
void gt_db_bind_record(sqlite3_stmt *statement, const gt_record *record);

/* Finalizes the statement, and says whether its last step reached the end. A change made by one
 * statement takes the write lock at once, and so honours the busy timeout. */
bool gt_db_finish(gt_db *db, sqlite3_stmt *statement, int last_step);

/* "" where there is none. */
const char *gt_db_text(sqlite3_stmt *statement, int column);

#endif
