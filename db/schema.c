#include "schema.h"

const char *const gt_table_names[GT_TABLE_COUNT] = {[GT_TRIALS] = "trials",
                                                    [GT_WINNERS] = "winners",
                                                    [GT_BREAK_EVENS] = "break_evens",
                                                    [GT_ENERGY_TRIALS] = "energy_trials",
                                                    [GT_ENERGY_WINNERS] = "energy_winners"};

const char *gt_table_name(gt_table table, gt_objective objective) {
    gt_table for_energy = table == GT_TRIALS ? GT_ENERGY_TRIALS : GT_ENERGY_WINNERS;
    return gt_table_names[objective == GT_ENERGY ? for_energy : table];
}

#define RECORD_OF_VERSION_1                                                                        \
    "device TEXT NOT NULL, backend TEXT NOT NULL, op TEXT NOT NULL, problem TEXT NOT NULL, "       \
    "variant TEXT NOT NULL, params TEXT NOT NULL, source TEXT NOT NULL, driver TEXT NOT NULL, "    \
    "compiler TEXT NOT NULL, outcome TEXT NOT NULL, note TEXT NOT NULL, time_us REAL NOT NULL, "   \
    "compile_ms REAL NOT NULL, measured_at INTEGER NOT NULL"
#define ENERGY_OF_VERSION_2 "energy_uj REAL NOT NULL DEFAULT 0"

/* A released step never changes. To change the tables, append one, and add a database of the new
 * version to tests/fixtures. */
/* clang-format off */
static const gt_migration migrations[] = {
    [1] = {.sql =
        "CREATE TABLE trials (" RECORD_OF_VERSION_1 ", "
            "UNIQUE (device, backend, op, problem, variant, params, source, driver, compiler));"
        "CREATE TABLE winners (" RECORD_OF_VERSION_1 ", "
            "PRIMARY KEY (device, backend, op, problem)) WITHOUT ROWID;"
        "CREATE INDEX winners_by_size ON winners "
            "(device, backend, op, " GT_FIRST_NUMBER("problem") ", problem, variant);"
        "CREATE TABLE break_evens (device TEXT NOT NULL, backend TEXT NOT NULL, op TEXT NOT NULL, "
            "family TEXT NOT NULL, problem TEXT NOT NULL, reached INTEGER NOT NULL, "
            "host_cores INTEGER NOT NULL, measured_at INTEGER NOT NULL, "
            "PRIMARY KEY (device, backend, op, family)) WITHOUT ROWID;"},
    [2] = {.sql =
        "ALTER TABLE trials ADD COLUMN " ENERGY_OF_VERSION_2 ";"
        "ALTER TABLE winners ADD COLUMN " ENERGY_OF_VERSION_2 ";"
        "CREATE TABLE energy_trials (" RECORD_OF_VERSION_1 ", " ENERGY_OF_VERSION_2 ", "
            "UNIQUE (device, backend, op, problem, variant, params, source, driver, compiler));"
        "CREATE TABLE energy_winners (" RECORD_OF_VERSION_1 ", " ENERGY_OF_VERSION_2 ", "
            "PRIMARY KEY (device, backend, op, problem)) WITHOUT ROWID;"
        "CREATE INDEX energy_winners_by_size ON energy_winners "
            "(device, backend, op, " GT_FIRST_NUMBER("problem") ", problem, variant);",
        .stand_ins = {[GT_TRIALS] = "0 AS energy_uj", [GT_WINNERS] = "0 AS energy_uj"},
        .new_tables = {[GT_ENERGY_TRIALS] = "SELECT * FROM trials WHERE 0",
                       [GT_ENERGY_WINNERS] = "SELECT * FROM winners WHERE 0"}},
};
/* clang-format on */

const gt_migration *gt_migration_to(int version) {
    return version < (int)(sizeof migrations / sizeof *migrations) ? &migrations[version] : NULL;
}
