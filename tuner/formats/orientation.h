/* Turning a picture upright, as EXIF and TIFF orientations 1 to 8 ask. */
#ifndef GT_ORIENTATION_H
#define GT_ORIENTATION_H

#include "array.h"

#include <stddef.h>

/* The orientation in EXIF data that starts at its TIFF header; 1 if none can be found. */
int gt_exif_orientation(const uint8_t *exif, size_t size);

/* An orientation other than 2 to 8 changes nothing. */
gt_status gt_picture_orient(gt_array *picture, int orientation);

#endif
