/* Runs a command's job on each of its inputs: one, with -o FILE, or many, with -o FOLDER/. */
#ifndef GT_BATCH_H
#define GT_BATCH_H

#include "job.h"

/* clang-format off */
#define GT_BATCH_FLAGS                                                                             \
    {"strip", NULL, "leave out a picture's colour profile, resolution and EXIF data"},             \
    {"format", "ENDING", "with -o FOLDER/: png, jpg, tif, pgm, ppm or npy (default: the input's)"},\
    {"overwrite", NULL, "with -o FOLDER/: let results replace their own inputs"},                  \
    {"jobs", "N", "with -o FOLDER/: the most files at once (default: one for each core)"}
/* clang-format on */

typedef struct {
    /* Reads with gt_job_read, computes with gt_job_on_device, writes, and calls gt_job_tell. */
    gt_status (*run)(gt_file_job *job, const void *settings);
    const void *settings;
    bool shares_last_file;         /* which is then no input of its own, but an operand of all */
    const char *const *file_flags; /* those that name such operands; NULL at the end */
    const char *format;            /* the outputs' ending, if by default not the inputs' */
} gt_batch_work;

/* The arguments have -o and at least one input. */
gt_status gt_batch_run(const gt_arguments *arguments, const gt_batch_work *work);

#endif
