#include "migrate.h"

#include "schema.h"
#include "statement.h"

#include <stdio.h>

enum { APPLICATION_ID = 0x4750544E /* "GPTN" */ };

static int latest_version(void) {
    int version = 1;
    while (gt_migration_to(version + 1))
        version++;
    return version;
}

bool gt_db_read_version(gt_db *db) {
    char *sql = sqlite3_mprintf("SELECT application_id, user_version, (SELECT count(*) FROM "
                                "sqlite_master) FROM pragma_application_id, pragma_user_version");
    sqlite3_stmt *statement = gt_db_prepare(db, sql, &(gt_record){0});
    if (!statement)
        return false;
    int step = sqlite3_step(statement);
    if (step != SQLITE_ROW)
        return gt_db_finish(db, statement, SQLITE_ERROR);
    int application = sqlite3_column_int(statement, 0);
    bool is_empty = application == 0 && sqlite3_column_int(statement, 2) == 0;
    db->version = is_empty ? 0 : sqlite3_column_int(statement, 1);
    sqlite3_finalize(statement);

    bool is_foreign = !is_empty && (application != APPLICATION_ID || db->version < 1);
    db->unfit = is_foreign || db->version > latest_version();
    return !db->unfit ||
           gt_db_fail(db, is_foreign ? "it belongs to some other program"
                                     : "it was written by a newer version of gputune");
}

static bool execute(gt_db *db, const char *script) {
    return sqlite3_exec(db->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
           gt_db_fail_in_sqlite(db);
}

bool gt_db_migrate(gt_db *db) {
    int latest = latest_version();
    if (db->version == latest)
        return true;
    /* Another process may be doing the same, so look again under the write lock. */
    if (!execute(db, "BEGIN IMMEDIATE") || !gt_db_read_version(db))
        return false;
    for (; db->version < latest; db->version++) {
        char stamp[96];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, db->version + 1);
        if (!execute(db, gt_migration_to(db->version + 1)->sql) || !execute(db, stamp))
            return false;
    }
    return execute(db, "COMMIT");
}

/* The query that stands in for a table, as a file of `version` has it or lacks it. */
static void append_table(sqlite3_str *sql, gt_table table, int version) {
    const gt_migration *step;
    for (int later = version + 1; (step = gt_migration_to(later)); later++)
        if (step->new_tables[table]) {
            sqlite3_str_appendall(sql, step->new_tables[table]);
            return;
        }
    bool is_ordered = table == GT_TRIALS || table == GT_ENERGY_TRIALS;
    sqlite3_str_appendf(sql, "SELECT *%s", is_ordered ? ", rowid AS rowid" : "");
    for (int later = version + 1; (step = gt_migration_to(later)); later++)
        if (step->stand_ins[table])
            sqlite3_str_appendf(sql, ", %s", step->stand_ins[table]);
    sqlite3_str_appendf(sql, " FROM main.%s", gt_table_names[table]);
}

/* A common table expression hides the table of its name. SQLite flattens it into the query, so the
 * indexes still serve, and an old file costs no more to open than a new one. */
void gt_db_append_stand_ins(const gt_db *db, sqlite3_str *sql) {
    if (db->version == 0 || !gt_migration_to(db->version + 1))
        return;
    for (gt_table table = 0; table < GT_TABLE_COUNT; table++) {
        sqlite3_str_appendf(sql, "%s %s AS (", table ? "," : "WITH", gt_table_names[table]);
        append_table(sql, table, db->version);
        sqlite3_str_appendall(sql, ") ");
    }
}
