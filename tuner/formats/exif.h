/* EXIF data, which libexif reads and writes. */
#ifndef GT_EXIF_H
#define GT_EXIF_H

#include "metadata.h"

/* Stands before the TIFF header in a JPEG's marker, and in what libexif takes and gives. */
#define GT_EXIF_LABEL "Exif\0"
enum { GT_EXIF_LABEL_SIZE = sizeof GT_EXIF_LABEL };

/* Reads a block that starts at its TIFF header. Its resolution counts unless the metadata has one
 * with a unit. */
gt_status gt_exif_read(gt_metadata *metadata, const uint8_t *block, size_t size);

/* Appends the label and the block; nothing for NULL. */
bool gt_exif_write(ExifData *exif, gt_buffer *labelled);

/* 1 if there is none, and for NULL. */
int gt_exif_orientation(ExifData *exif);

/* For a picture that has been turned from this orientation to upright. */
void gt_exif_turn_upright(ExifData *exif, int orientation);

/* For new pixels: removes thumbnails and all that tells how the old ones were stored. */
void gt_exif_fit(ExifData *exif, int64_t height, int64_t width);

/* Adds an entry whose values are 0. NULL without memory, or if the tag is there. */
ExifEntry *gt_exif_add(ExifContent *directory, int tag, ExifFormat format, size_t count);

#endif
