/* The files of a run on many: which inputs the arguments mean, and where each result goes. */
#ifndef GT_BATCH_FILES_H
#define GT_BATCH_FILES_H

#include "job.h"

typedef struct {
    char *input, *output;
} gt_file_pair;

typedef struct {
    gt_file_pair *pairs;
    int count, capacity;
    int skipped; /* in folders: subfolders, and files whose names are of no format */
} gt_batch_files;

/* Whether -o is meant as a folder, given that the first `input_count` files are inputs. */
bool gt_is_batch(const gt_arguments *arguments, int input_count);

/* For a run that is no batch: refuses several inputs, or a folder. */
gt_status gt_check_single_input(const gt_arguments *arguments, int input_count);

/* Lists the inputs and names their outputs, with the ending `format` unless that is NULL. Refuses
 * outputs that would meet each other, an input or a shared file. Free it even after a failure. */
gt_status gt_batch_files_find(gt_batch_files *files, const gt_shared *shared, int input_count,
                              const char *format);
void gt_batch_files_free(gt_batch_files *files);

/* Makes the folder of the outputs, if need be. */
gt_status gt_batch_files_make_folder(gt_batch_files *files, const gt_shared *shared);

#endif
