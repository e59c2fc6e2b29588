/* libtiff on a file in memory, with its complaints collected instead of printed. */
#ifndef GT_TIFF_STREAM_H
#define GT_TIFF_STREAM_H

#include "buffer.h"

#include <tiffio.h>

typedef struct {
    gt_buffer file; /* changed only in a mode that writes */
    uint64_t position;
} gt_tiff_stream;

/* `mode` is that of TIFFOpen. NULL on failure. */
TIFF *gt_tiff_open(gt_tiff_stream *stream, const char *mode);

/* This thread's first error, or warning of lost pixels, since the open or the last call; else NULL.
 */
const char *gt_tiff_take_complaint(void);

#endif
