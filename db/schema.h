/* The tables, as the numbered steps that build them. A file's version is the number of steps that
 * it has had: a new file takes them all, and an older one the rest when it is next opened to write.
 */
#ifndef GT_SCHEMA_H
#define GT_SCHEMA_H

#include "db.h"

/* SQL for the number after a key's first '='. */
#define GT_FIRST_NUMBER(key) "CAST(substr(" key ", instr(" key ", '=') + 1) AS INTEGER)"

#define GT_TRIAL_KEY "device, backend, op, problem, variant, params, source, driver, compiler"

/* In the order of gt_record. */
#define GT_RESULT_COLUMNS "outcome, note, time_us, compile_ms, measured_at, energy_uj"
#define GT_RECORD_COLUMNS GT_TRIAL_KEY ", " GT_RESULT_COLUMNS

typedef struct {
    const char *sql; /* runs inside the upgrade's transaction */
    /* A reader never changes a file, so for each table these stand in for the columns that the step
     * adds, as in "0 AS energy_uj". */
    const char *stand_ins[GT_TABLE_COUNT];
    /* And these for the tables that it adds: queries with no rows, over the tables before them. */
    const char *new_tables[GT_TABLE_COUNT];
} gt_migration;

extern const char *const gt_table_names[GT_TABLE_COUNT];

/* The name of an objective's GT_TRIALS or GT_WINNERS. */
const char *gt_table_name(gt_table table, gt_objective objective);

/* The step from `version` - 1 to `version`, which counts from 1. NULL past the latest. */
const gt_migration *gt_migration_to(int version);

#endif
