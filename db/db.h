/* The tuning database. Functions return false on failure and leave the reason in `error`.
 * One thread at a time may use a gt_db. */
#ifndef GT_DB_H
#define GT_DB_H

#include "record.h"

#include <stddef.h>

typedef struct {
    struct sqlite3 *connection; /* NULL for a file that holds nothing */
    const char *path;           /* the caller's string */
    int version;                /* of the file's tables: see schema.h */
    bool half_written;          /* it did not open because a writer died in mid-commit */
    bool unfit;                 /* it did not open because it is newer, or not our database */
    char error[400];
} gt_db;

/* Callers name GT_TRIALS or GT_WINNERS, and the objective of the record or the filter that they
 * give says whether the table for energy is meant. For break-evens, see break_even.h. */
typedef enum {
    GT_TRIALS,
    GT_WINNERS,
    GT_BREAK_EVENS,
    GT_ENERGY_TRIALS,
    GT_ENERGY_WINNERS,
    GT_TABLE_COUNT
} gt_table;

enum { GT_DB_SIGNATURE_BYTES = 16 };

/* Whether a file that begins with these bytes is SQLite's. */
bool gt_db_has_signature(const void *start, size_t size);

/* A statement waits up to `busy_timeout_ms` for another process's lock.
 *
 * This one never creates or changes the file. One that is missing or empty reads as having no rows.
 */
bool gt_db_open_to_read(gt_db *db, const char *path, int busy_timeout_ms);

/* The same, but first rolls back what a writer that died has left half done. */
bool gt_db_recover_and_read(gt_db *db, const char *path, int busy_timeout_ms);

/* Creates the file if need be, but not its folder, and upgrades one of an earlier version. */
bool gt_db_open_to_write(gt_db *db, const char *path, int busy_timeout_ms);

/* Safe after a failed open. */
void gt_db_close(gt_db *db);

/* Reads the whole file to see that it is sound, and that reading its rows computes nothing. Then
 * they take time in proportion to its size. */
bool gt_db_check(gt_db *db);

/* Commits one record, in place of any of the same trial or, for a winner, of the same problem. */
bool gt_db_put(gt_db *db, gt_table table, const gt_record *record);

/* Removes the record's problem from the winners. */
bool gt_db_drop_winner(gt_db *db, const gt_record *record);

/* Removes the winner for `objective` if it is the same configuration, source, driver and compiler
 * as the trial. */
bool gt_db_drop_same_winner(gt_db *db, gt_objective objective, const gt_record *trial);

/* Visits the records equal to `filter` in every text column that it sets: winners by key, trials
 * in the order first stored. The visitor returns false when it runs out of memory. */
typedef bool (*gt_record_visitor)(const gt_record *record, void *closure);
bool gt_db_visit(gt_db *db, gt_table table, const gt_record *filter, gt_record_visitor visit,
                 void *closure);

/* The same, appending them to a list. */
bool gt_db_find(gt_db *db, gt_table table, const gt_record *filter, gt_records *found);

/* Visits the keys of winners in the order of their first numbers: upwards from that of `start`, or
 * downwards from below it, until the visitor returns false. An index makes this quick. */
bool gt_db_walk_winners(gt_db *db, const gt_record *filter, const char *start, bool upwards,
                        bool (*visit)(const char *key, void *closure), void *closure);

/* Keeps the read lock until the database is closed, which makes many small queries cheap. */
void gt_db_keep_lock(gt_db *db);

/* Appends one record for each problem on each device that has a trial or a winner, for any
 * objective. Only the text columns up to GT_PROBLEM are filled. */
bool gt_db_find_problems(gt_db *db, const gt_record *filter, gt_records *found);

#endif
