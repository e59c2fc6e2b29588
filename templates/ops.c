/* The table of ops. */
#include "op.h"

extern const gt_op gt_matmul;
extern const gt_op gt_conv2d;
extern const gt_op gt_haar;

const gt_op *gt_op_at(int index) {
    static const gt_op *const ops[] = {
        &gt_matmul,
        &gt_conv2d,
        &gt_haar,
    };
    return index < GT_COUNT(ops) ? ops[index] : NULL;
}
