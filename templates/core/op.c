#include "op.h"

#include <string.h>

gt_status gt_op_find(const char *name, const gt_op **op) {
    for (int i = 0; (*op = gt_op_at(i)); i++)
        if (!strcmp((*op)->name, name))
            return GT_OK;
    char known[128] = "";
    for (int i = 0; gt_op_at(i); i++)
        gt_append(known, sizeof known, "%s%s", i ? ", " : "", gt_op_at(i)->name);
    return gt_fail(GT_INVALID, "there is no op '%s'; the ops are %s", name, known);
}
