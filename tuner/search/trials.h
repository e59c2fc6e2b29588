/* Configurations and problems as the database stores them. */
#ifndef GT_TRIALS_H
#define GT_TRIALS_H

#include "db.h"
#include "select.h"

/* How long to wait for a locked database: enough for many tuners to share one. */
enum { GT_TUNER_PATIENCE_MS = 10000 };

/* Makes the database, and its folder, if need be. */
gt_status gt_stored_open_to_write(gt_db *db, const char *path);

/* A record of a configuration on a device, with the text that it points to. Not to be copied. */
typedef struct {
    gt_record record;
    char key[GT_KEY_SIZE];
    char params[GT_PARAMS_SIZE];
    char source[17];
} gt_entry;

/* With a NULL configuration it names only the device and the problem. */
void gt_entry_init(gt_entry *entry, const gt_device *device, const gt_problem *problem,
                   const gt_config *config);

/* Whether the record names a configuration of this build, and was measured with today's kernel
 * source and, given a device, with its driver and compiler. */
bool gt_record_is_current(const gt_record *record, const gt_device *device);

/* The resolved problem that a record's key names; false if this build cannot read it. */
bool gt_record_problem(const gt_record *record, gt_problem *problem);

#endif
