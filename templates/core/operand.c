#include "operand.h"

#include "util.h"

int64_t gt_operand_rows(const gt_operand *operand) {
    return gt_mul(gt_mul(operand->extent[0], operand->extent[1]), operand->extent[2]);
}

int64_t gt_operand_elements(const gt_operand *operand) {
    return gt_mul(gt_operand_rows(operand), operand->extent[3]);
}

bool gt_operand_is_dense(const gt_operand *operand) {
    int64_t inner = operand->extent[3];
    for (int axis = 2; axis >= 0; axis--) {
        if (operand->extent[axis] > 1 && operand->stride[axis] != inner)
            return false;
        inner *= operand->extent[axis];
    }
    return true;
}

int64_t gt_operand_span(const gt_operand *operand) {
    if (gt_operand_elements(operand) == 0)
        return 0;
    int64_t span = operand->extent[3];
    for (int axis = 0; axis < 3; axis++)
        span = gt_add(span, gt_mul(operand->extent[axis] - 1, operand->stride[axis]));
    return gt_mul(span, gt_dtype_bytes(operand->dtype));
}

int64_t gt_operand_row(const gt_operand *operand, int64_t row, int64_t at[static 4]) {
    int64_t offset = 0;
    for (int axis = 2; axis >= 0; axis--) {
        at[axis] = row % operand->extent[axis];
        row /= operand->extent[axis];
        offset += at[axis] * operand->stride[axis];
    }
    return offset;
}
