/* A later gputune, whose database has one more column. With BROKEN_STEP set, a further step fails
 * halfway. Link with --wrap=gt_migration_to. */
#include "schema.h"

#include <stdlib.h>

const gt_migration *real_migration_to(int version) __asm__("__real_gt_migration_to");
const gt_migration *next_migration_to(int version) __asm__("__wrap_gt_migration_to");

const gt_migration *next_migration_to(int version) {
    static const gt_migration next = {
        .sql = "ALTER TABLE trials ADD COLUMN colour TEXT NOT NULL DEFAULT 'plain';"
               "ALTER TABLE winners ADD COLUMN colour TEXT NOT NULL DEFAULT 'plain';",
        .stand_ins = {[GT_TRIALS] = "'plain' AS colour", [GT_WINNERS] = "'plain' AS colour"}};
    static const gt_migration broken = {.sql = "DELETE FROM winners; DROP TABLE absent"};
    if (real_migration_to(version))
        return real_migration_to(version);
    if (real_migration_to(version - 1))
        return &next;
    return getenv("BROKEN_STEP") && real_migration_to(version - 2) ? &broken : NULL;
}
