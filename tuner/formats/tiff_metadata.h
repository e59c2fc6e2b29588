/* Metadata in a TIFF, where EXIF data is no block but a part of the file's own directories. */
#ifndef GT_TIFF_METADATA_H
#define GT_TIFF_METADATA_H

#include "metadata.h"

#include <stdio.h>
#include <tiffio.h>

/* Of the current directory, which it leaves. */
gt_status gt_tiff_read_metadata(TIFF *tiff, gt_metadata *metadata);

/* Starts a TIFF in the empty `file`, with the metadata. NULL on failure. */
TIFF *gt_tiff_create(FILE *file, bool is_big, const gt_metadata *metadata);

#endif
