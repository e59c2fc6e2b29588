/* NumPy's .npy format. */
#ifndef GT_NPY_H
#define GT_NPY_H

#include "array.h"
#include "input_file.h"

#define GT_NPY_MAGIC "\x93NUMPY"

/* After a failure `array` may still have to be freed. */
gt_status gt_npy_read(gt_input *input, gt_array *array);

gt_status gt_npy_write(const char *path, const gt_array *array);

#endif
