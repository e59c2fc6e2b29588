/* The tables, and how a file of any released version is brought up to date. */
#ifndef GT_SCHEMA_H
#define GT_SCHEMA_H

#include <sqlite3.h>
#include <stdbool.h>

/* SQL for the number after a key's first '='. */
#define GT_FIRST_NUMBER(key) "CAST(substr(" key ", instr(" key ", '=') + 1) AS INTEGER)"

typedef enum {
    GT_SCHEMA_CURRENT,
    GT_SCHEMA_EMPTY,   /* a file with nothing in it yet */
    GT_SCHEMA_NEWER,   /* written by a later gputune */
    GT_SCHEMA_FOREIGN, /* some other program's database */
    GT_SCHEMA_FAILED   /* SQLite has the reason */
} gt_schema_state;

/* Looks at the file, and if `may_write`, gives an empty one its tables. */
gt_schema_state gt_schema_prepare(sqlite3 *connection, bool may_write);

#endif
