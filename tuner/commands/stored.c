#include "stored.h"

#include "workload.h"

gt_status gt_stored_open(gt_db *db, const char *path) {
    return gt_db_recover_and_read(db, path, GT_TUNER_PATIENCE_MS)
               ? GT_OK
               : gt_fail(GT_INVALID, "%s", db->error);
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
