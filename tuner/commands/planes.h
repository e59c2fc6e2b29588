/* From the axes of an array in a file to those that the ops take. */
#ifndef GT_PLANES_H
#define GT_PLANES_H

#include "array.h"

/* From ...xHxWxC to ...xCxHxW, and back. Both leave an array of fewer than three axes alone. */
gt_status gt_channels_to_planes(gt_array *array);
gt_status gt_planes_to_channels(gt_array *array);

/* Makes a table of one row or one column a vector, as numpy.loadtxt does. */
void gt_line_to_vector(gt_array *array);

#endif
