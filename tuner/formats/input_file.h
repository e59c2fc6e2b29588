/* Reading a file or a pipe into memory, a part at a time. Messages leave out the file's name. */
#ifndef GT_INPUT_FILE_H
#define GT_INPUT_FILE_H

#include "buffer.h"

typedef struct {
    int descriptor;
    int64_t file_size; /* -1 where it is not known, as for a pipe */
    gt_buffer content; /* what has been read so far */
} gt_input;

gt_status gt_input_open(gt_input *input, const char *path);

/* Reads on until `content` holds `size` bytes or the file ends. Memory grows with what arrives, so
 * `size` may be whatever a header claims. */
gt_status gt_input_fill(gt_input *input, int64_t size);

/* Reads to the end, refusing more than `limit_mib` MiB as too large for `kind` ("a picture"). */
gt_status gt_input_read_all(gt_input *input, int limit_mib, const char *kind);

/* Safe after a failed open. */
void gt_input_close(gt_input *input);

#endif
