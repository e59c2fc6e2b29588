/* The output of `run` and `denoise`. A picture gets its depth and its range from the input here, so
 * that white in is white out. */
#ifndef GT_RESULT_FILE_H
#define GT_RESULT_FILE_H

#include "arguments.h"
#include "array.h"
#include "metadata.h"

#define GT_DEPTH_FLAG                                                                              \
    { "depth", "8|16|32|64", "bits in each sample of a picture (default: the input's)" }

typedef struct {
    const char *path;
    bool is_picture;
    int asked_depth;       /* 0 without --depth */
    gt_array source;       /* the input as it was read, without its data */
    double guessed_white;  /* for a picture whose source has no white */
    bool notes_white;      /* a .npy file gets the source's white in its header */
    gt_metadata *metadata; /* to keep if the source is a picture; NULL after init */
} gt_result_file;

/* Reads -o and --depth, for a result in the units of `source`. */
gt_status gt_result_file_init(gt_result_file *file, const gt_arguments *arguments,
                              const gt_array *source);

/* For a source whose values say nothing of the result's range, such as wavelet coefficients. */
void gt_result_file_guess_white(gt_result_file *file, const gt_array *result);

/* For a result that an inverse will restore to `picture`, which has been converted to floats: keeps
 * its white in a .npy file if the values would suggest another. */
void gt_result_file_note_white(gt_result_file *file, const gt_array *picture);

/* The value that will be written as white. Without one, 0: the values are written as they are. */
double gt_result_file_white(const gt_result_file *file);

/* Refuses a result of this shape that the file could not hold. Looks at no data. */
gt_status gt_result_file_check(const gt_result_file *file, const gt_array *result);

gt_status gt_result_file_write(const gt_result_file *file, gt_array *result);

#endif
