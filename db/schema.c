#include "schema.h"

#include <stddef.h>

#define APPLICATION_ID 1196446798 /* "GPTN" */
#define VERSION 1

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

/* In the order of gt_record. */
#define RECORD_COLUMNS                                                                             \
    "device TEXT NOT NULL, backend TEXT NOT NULL, op TEXT NOT NULL, problem TEXT NOT NULL, "       \
    "variant TEXT NOT NULL, params TEXT NOT NULL, source TEXT NOT NULL, driver TEXT NOT NULL, "    \
    "compiler TEXT NOT NULL, outcome TEXT NOT NULL, note TEXT NOT NULL, time_us REAL NOT NULL, "   \
    "compile_ms REAL NOT NULL, measured_at INTEGER NOT NULL"

/* clang-format off */
static const char create_tables[] =
    "CREATE TABLE trials (" RECORD_COLUMNS ", "
        "UNIQUE (device, backend, op, problem, variant, params, source, driver, compiler));"
    "CREATE TABLE winners (" RECORD_COLUMNS ", "
        "PRIMARY KEY (device, backend, op, problem)) WITHOUT ROWID;"
    "CREATE INDEX winners_by_size ON winners "
        "(device, backend, op, " GT_FIRST_NUMBER("problem") ", problem, variant);"
    "CREATE TABLE break_evens (device TEXT NOT NULL, backend TEXT NOT NULL, op TEXT NOT NULL, "
        "family TEXT NOT NULL, problem TEXT NOT NULL, reached INTEGER NOT NULL, "
        "host_cores INTEGER NOT NULL, measured_at INTEGER NOT NULL, "
        "PRIMARY KEY (device, backend, op, family)) WITHOUT ROWID;"
    "PRAGMA application_id = " QUOTE(APPLICATION_ID) ";"
    "PRAGMA user_version = " QUOTE(VERSION) ";";
/* clang-format on */

static gt_schema_state inspect(sqlite3 *connection) {
    static const char query[] =
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version";
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(connection, query, -1, &statement, NULL) != SQLITE_OK)
        return GT_SCHEMA_FAILED;
    gt_schema_state state = GT_SCHEMA_FAILED;
    if (sqlite3_step(statement) == SQLITE_ROW) {
        int application = sqlite3_column_int(statement, 0);
        int version = sqlite3_column_int(statement, 1);
        if (application == 0 && sqlite3_column_int(statement, 2) == 0)
            state = GT_SCHEMA_EMPTY;
        else if (application != APPLICATION_ID || version < 1)
            state = GT_SCHEMA_FOREIGN;
        else
            state = version > VERSION ? GT_SCHEMA_NEWER : GT_SCHEMA_CURRENT;
    }
    sqlite3_finalize(statement);
    return state;
}

static bool execute(sqlite3 *connection, const char *sql) {
    return sqlite3_exec(connection, sql, NULL, NULL, NULL) == SQLITE_OK;
}

gt_schema_state gt_schema_prepare(sqlite3 *connection, bool may_write) {
    gt_schema_state state = inspect(connection);
    if (state != GT_SCHEMA_EMPTY || !may_write)
        return state;
    /* Another process may be creating the tables too: look again under the write lock. A failure
     * leaves the transaction open, for closing the connection to roll back. */
    if (!execute(connection, "BEGIN IMMEDIATE"))
        return GT_SCHEMA_FAILED;
    if (inspect(connection) == GT_SCHEMA_EMPTY && !execute(connection, create_tables))
        return GT_SCHEMA_FAILED;
    return execute(connection, "COMMIT") ? inspect(connection) : GT_SCHEMA_FAILED;
}
