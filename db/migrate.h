/* Files of earlier versions: writers upgrade them, and readers see them as if they had. */
#ifndef GT_MIGRATE_H
#define GT_MIGRATE_H

#include "db.h"

#include <sqlite3.h>

/* Sets `version`: 0 for a file with nothing in it. Fails, setting `unfit`, for a file of a newer
 * gputune or of another program. */
bool gt_db_read_version(gt_db *db);

/* Takes the steps that the file lacks: all of them or, once the caller has closed it, none. */
bool gt_db_migrate(gt_db *db);

/* Appends the WITH clause, if any, under which a SELECT finds the latest columns in an older file.
 */
void gt_db_append_stand_ins(const gt_db *db, sqlite3_str *sql);

#endif
