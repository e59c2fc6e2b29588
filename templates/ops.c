/* The registry of ops. */
#include "op.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_OPS = 256 };

extern const gt_op gt_matmul, gt_conv2d, gt_haar, gt_denoise, gt_separable;

static const gt_op *_Atomic ops[MOST_OPS] = {&gt_matmul, &gt_conv2d, &gt_haar, &gt_denoise,
                                             &gt_separable};

static bool is_within_limits(const gt_op *op) {
    bool fits = op->field_count <= GT_MAX_FIELDS && op->scalar_count <= GT_MAX_SCALARS;
    for (int i = 0; i < op->variant_count; i++)
        fits &= op->variants[i]->param_count <= GT_MAX_PARAMS;
    return fits;
}

gt_status gt_op_register(const gt_op *op) {
    if (op->field_count < GT_FIRST_OP_FIELD || op->variant_count < 1 || !op->resolve ||
        !op->compute_on_host || !op->tolerance)
        return gt_fail(GT_INVALID, "the op %s lacks a part that every op needs", op->name);
    if (!is_within_limits(op))
        return gt_fail(GT_INVALID, "the op %s has more than %d fields, %d scalars or %d parameters",
                       op->name, GT_MAX_FIELDS, GT_MAX_SCALARS, GT_MAX_PARAMS);
    for (int i = 0; i < MOST_OPS; i++) {
        const gt_op *there = NULL;
        if (atomic_compare_exchange_strong(&ops[i], &there, op))
            return GT_OK;
        if (!strcmp(there->name, op->name)) {
            ops[i] = op;
            return GT_OK;
        }
    }
    return gt_fail(GT_UNSUPPORTED, "a process may have at most %d ops", MOST_OPS);
}

const gt_op *gt_op_at(int index) {
    return index < MOST_OPS ? ops[index] : NULL;
}

gt_status gt_op_find(const char *name, const gt_op **op) {
    for (int i = 0; (*op = gt_op_at(i)); i++)
        if (!strcmp((*op)->name, name))
            return GT_OK;
    char known[128] = "";
    for (int i = 0; gt_op_at(i); i++)
        gt_append(known, sizeof known, "%s%s", i ? ", " : "", gt_op_at(i)->name);
    return gt_fail(GT_INVALID, "there is no op '%s'; the ops are %s", name, known);
}
