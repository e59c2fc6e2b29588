/* `gputune run`. Each op has a file here that turns arrays into a problem; run.c does the rest. */
#ifndef GT_RUN_H
#define GT_RUN_H

#include "arguments.h"
#include "array.h"

typedef struct {
    const gt_arguments *arguments;
    gt_problem problem;               /* starts with the flags' fields */
    gt_array inputs[GT_MAX_OPERANDS]; /* the files, as read */
    gt_array output;
    bool bias_is_row; /* it is added to each row of the output */
    int depth;        /* of a picture to be written */
    gt_number scalars[GT_MAX_SCALARS];
    gputune_context *context;
    gputune_config *config; /* what computed the output; NULL if the host did */
    char key[GT_KEY_SIZE];
} gt_file_run;

/* Sets the problem's type to --dtype, or else to `natural`. */
gt_status gt_run_set_dtype(gt_file_run *run, gt_dtype natural);

/* The array's natural type, for an op that can keep f16 as it is. */
static inline gt_dtype gt_real_dtype_or_half(const gt_array *array) {
    return array->element == GT_ELEMENT_F16 ? GT_F16 : gt_array_natural_dtype(array);
}

/* Sets a size that the files decide. A flag that says otherwise is an error. */
gt_status gt_run_set_size(gt_file_run *run, const char *field, int64_t value);

/* Computes the problem through the public library, on the operands' data in the op's order.
 * A bias is read here, and is not among them. */
gt_status gt_run_compute(gt_file_run *run, void *const *given, int count);

/* A picture keeps its input's depth as far as the format allows, unless --depth says otherwise. */
gt_status gt_choose_depth(const gt_arguments *arguments, const gt_array *input, const char *path,
                          int *chosen);

/* Each leaves the result in `run->output`. */
gt_status gt_run_matmul(gt_file_run *run);
gt_status gt_run_conv2d(gt_file_run *run);
gt_status gt_run_haar(gt_file_run *run);

#endif
