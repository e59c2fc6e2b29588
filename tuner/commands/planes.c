#include "planes.h"

/* Rotates the last three axes, so that number `leading` of them comes first. */
static gt_status rotate_axes(gt_array *array, int leading) {
    int outer = array->rank - 3;
    if (outer < 0)
        return GT_OK;
    gt_view view = {.rank = array->rank};
    int64_t step = 1;
    for (int axis = array->rank - 1; axis >= 0; step *= array->shape[axis--]) {
        int place = axis < outer ? axis : outer + (axis - outer + 3 - leading) % 3;
        view.shape[place] = array->shape[axis];
        view.step[place] = step;
    }
    return gt_array_gather(array, &view);
}

gt_status gt_channels_to_planes(gt_array *array) {
    return rotate_axes(array, 2);
}

gt_status gt_planes_to_channels(gt_array *array) {
    return rotate_axes(array, 1);
}

void gt_line_to_vector(gt_array *array) {
    if (!array->is_text || (array->shape[0] != 1 && array->shape[1] != 1))
        return;
    array->shape[0] = gt_array_count(array);
    array->rank = 1;
}
