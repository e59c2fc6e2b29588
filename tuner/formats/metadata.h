/* What a picture's file says beyond its pixels, on the way from a decoder to an encoder. Damaged
 * metadata is left out, and is no reason to refuse the picture. */
#ifndef GT_METADATA_H
#define GT_METADATA_H

#include "array.h"
#include "buffer.h"

#include <libexif/exif-data.h>

/* The numbers are those of TIFF and EXIF. */
typedef enum { GT_NO_UNIT = 1, GT_PER_INCH, GT_PER_CENTIMETRE } gt_resolution_unit;

/* Pixels per unit; 0 if the file does not tell. Without a unit, only the ratio counts. */
typedef struct {
    double x, y;
    gt_resolution_unit unit;
} gt_resolution;

/* Zeroed, it is empty. */
typedef struct {
    gt_buffer profile; /* ICC */
    gt_resolution resolution;
    ExifData *exif;
} gt_metadata;

void gt_metadata_free(gt_metadata *metadata);

/* Ignores values that are out of range, and the 1:1 that files have for want of any. */
void gt_metadata_set_resolution(gt_metadata *metadata, double x, double y, int unit);

/* Leaves out or mends what would be untrue of these samples. */
void gt_metadata_fit(gt_metadata *metadata, const gt_array *samples);

/* Makes a picture and its metadata upright, as the EXIF and TIFF orientations 2 to 8 ask. */
gt_status gt_picture_orient(gt_array *picture, gt_metadata *metadata, int orientation);

#endif
