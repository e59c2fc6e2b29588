/* Arrays in files of any supported format. */
#ifndef GT_ARRAY_FILE_H
#define GT_ARRAY_FILE_H

#include "array.h"
#include "metadata.h"

/* Reads a .npy file, a picture or a table of numbers, telling them apart by content. */
gt_status gt_array_read(const char *path, gt_array *array);

/* The same, and a picture's metadata, which the caller frees. */
gt_status gt_array_read_with(const char *path, gt_array *array, gt_metadata *metadata);

/* Whether the name ends as one of a format that can be written. */
bool gt_has_format_ending(const char *path);

/* The greatest depth of the picture format that the name asks for; 0 for any other name. */
int gt_picture_path_depth(const char *path);

/* Refuses, before any work is done, a name whose ending is no format that can be written, and
 * a path that gt_output_check refuses. A pipe or a device needs no ending and gets .npy. */
gt_status gt_array_check_output(const char *path);

/* Refuses also a shape or a depth that the format cannot hold. Looks at no data. */
gt_status gt_array_check_fit(const char *path, const gt_array *array, int depth);

/* Writes in the format that the name's ending asks for, whole or not at all. For a picture, `array`
 * first goes through gt_picture_quantize, and `metadata` through gt_metadata_fit. */
gt_status gt_array_write(const char *path, gt_array *array, int depth);
gt_status gt_array_write_with(const char *path, gt_array *array, int depth, gt_metadata *metadata);

#endif
