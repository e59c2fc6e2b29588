/* Opening and closing. A file may come from anyone, so nothing in its schema is ever run. */
#include "migrate.h"
#include "statement.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { TO_READ, TO_RECOVER, TO_WRITE } purpose;

static void restrict_features(sqlite3 *connection) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(connection, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, GT_LONGEST_ROW_KIB << 10);
}

/* Closing a file that is in WAL mode would change it, which must wait until it is known as ours. */
static void allow_checkpoint(sqlite3 *connection, bool allowed) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !allowed, NULL);
}

/* WAL mode persists once another program has set it, and fails on NFS and in read-only folders.
 * While that program has the file open the mode stays, which is no reason to stop. */
static void leave_wal_mode(sqlite3 *connection) {
    allow_checkpoint(connection, true);
    sqlite3_exec(connection, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
}

static bool connect(gt_db *db, purpose why, int busy_timeout_ms) {
    static const int flags[] = {[TO_READ] = SQLITE_OPEN_READONLY,
                                [TO_RECOVER] = SQLITE_OPEN_READWRITE,
                                [TO_WRITE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    /* SQLite gives special meanings to "", ":memory:" and "file:"; a path has none. */
    char *name = sqlite3_mprintf("%s%s", db->path[0] == '/' ? "" : "./", db->path);
    if (!name)
        return gt_db_fail(db, "out of memory");
    int result = sqlite3_open_v2(name, &db->connection, flags[why] | SQLITE_OPEN_NOMUTEX, NULL);
    sqlite3_free(name);
    if (result != SQLITE_OK)
        return gt_db_fail_in_sqlite(db);
    if (why == TO_WRITE && sqlite3_db_readonly(db->connection, "main"))
        return gt_db_fail(db, "the file is read-only");
    sqlite3_busy_timeout(db->connection, busy_timeout_ms);
    restrict_features(db->connection);
    allow_checkpoint(db->connection, false);
    return true;
}

static bool check_schema(gt_db *db, purpose why) {
    if (!gt_db_read_version(db) || (why == TO_WRITE && !gt_db_migrate(db)))
        return false;
    if (why == TO_WRITE)
        leave_wal_mode(db->connection);
    else if (db->version == 0)
        gt_db_close(db);
    return true;
}

static bool open_file(gt_db *db, const char *path, purpose why, int busy_timeout_ms) {
    *db = (gt_db){.path = path};
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (!exists && why != TO_WRITE)
        return errno == ENOENT || errno == ENOTDIR || gt_db_fail(db, strerror(errno));
    if (exists && !S_ISREG(file.st_mode))
        return gt_db_fail(db, "it is not a regular file");
    if (connect(db, why, busy_timeout_ms) && check_schema(db, why))
        return true;
    gt_db_close(db);
    return false;
}

bool gt_db_has_signature(const void *start, size_t size) {
    static const char signature[GT_DB_SIGNATURE_BYTES] = "SQLite format 3";
    return size >= sizeof signature && !memcmp(start, signature, sizeof signature);
}

bool gt_db_open_to_read(gt_db *db, const char *path, int busy_timeout_ms) {
    return open_file(db, path, TO_READ, busy_timeout_ms);
}

bool gt_db_recover_and_read(gt_db *db, const char *path, int busy_timeout_ms) {
    return open_file(db, path, TO_READ, busy_timeout_ms) ||
           (db->half_written && open_file(db, path, TO_RECOVER, busy_timeout_ms));
}

bool gt_db_open_to_write(gt_db *db, const char *path, int busy_timeout_ms) {
    return open_file(db, path, TO_WRITE, busy_timeout_ms);
}

void gt_db_close(gt_db *db) {
    sqlite3_close(db->connection);
    db->connection = NULL;
}

/* The query gives a row for each fault; or one that says "ok", as quick_check does. */
static bool has_no_fault(gt_db *db, const char *query, const char *reason) {
    sqlite3_stmt *statement = gt_db_prepare(db, sqlite3_mprintf("%s", query), &(gt_record){0});
    if (!statement)
        return false;
    int step = sqlite3_step(statement);
    bool is_sound = step != SQLITE_ROW || !strcmp(gt_db_text(statement, 0), "ok");
    return gt_db_finish(db, statement, step == SQLITE_ROW ? SQLITE_DONE : step) &&
           (is_sound || gt_db_fail(db, reason));
}

bool gt_db_check(gt_db *db) {
    /* Views and virtual tables have no pages. A table named after a pragma would answer for it. */
    static const char impostors[] =
        "SELECT 1 FROM sqlite_master WHERE lower(name) GLOB 'pragma_*' OR (type != 'trigger' AND "
        "rootpage = 0 AND lower(name) IN ('trials', 'winners', 'break_evens', 'energy_trials', "
        "'energy_winners'))";
    static const char computed_columns[] =
        "SELECT 1 FROM sqlite_master AS t, pragma_table_xinfo(t.name) AS c "
        "WHERE t.rootpage > 0 AND c.hidden";
    /* Not as a table-valued function, whose argument SQLite 3.46 and later take for a table. */
    static const char damage[] = "PRAGMA quick_check(1)";
    static const char not_plain[] = "its tables are not the plain ones that gputune writes";
    if (!db->connection)
        return true;
    sqlite3_exec(db->connection, "PRAGMA ignore_check_constraints = 1", NULL, NULL, NULL);
    return has_no_fault(db, impostors, not_plain) &&
           has_no_fault(db, computed_columns, not_plain) &&
           has_no_fault(db, damage, "it is damaged");
}
