#include "stored.h"

#include "workload.h"

#include <errno.h>
#include <string.h>

/* Long enough for many tuners to share one database. */
enum { PATIENCE_MS = 10000 };

gt_status gt_stored_open(gt_db *db, const char *path) {
    return gt_db_recover_and_read(db, path, PATIENCE_MS) ? GT_OK
                                                         : gt_fail(GT_INVALID, "%s", db->error);
}

gt_status gt_stored_open_to_write(gt_db *db, const char *path) {
    if (!*path)
        return gt_fail(GT_INVALID, "HOME is not set, so name a database with --db or GPUTUNE_DB");
    if (!gt_make_parents(path))
        return gt_fail(GT_IO_FAILED, "cannot make the folder for the database %s: %s", path,
                       strerror(errno));
    if (!gt_db_open_to_write(db, path, PATIENCE_MS))
        return gt_fail(db->unfit ? GT_INVALID : GT_IO_FAILED, "cannot save to %s", db->error);
    return GT_OK;
}

gt_status gt_stored_filter(const gt_arguments *arguments, gt_device *device, gt_record *filter) {
    *filter = (gt_record){0};
    if (gt_has_flag(arguments, "op")) {
        const gt_op *op;
        GT_TRY(gt_read_op(arguments, &op));
        filter->text[GT_OP] = op->name;
    }
    if (gt_has_flag(arguments, "device")) {
        GT_TRY(gt_read_device(arguments, device));
        filter->text[GT_DEVICE] = device->info.name;
        filter->text[GT_BACKEND] = device->backend->name;
    }
    return GT_OK;
}
