/* `gputune run`. Each op has a file here that turns arrays into a problem; run.c does the rest. */
#ifndef GT_RUN_H
#define GT_RUN_H

#include "arguments.h"
#include "array.h"
#include "compute_type.h"
#include "job.h"
#include "result_file.h"

enum { GT_RUN_SCALE_A, GT_RUN_SCALE_B, GT_RUN_ZERO_POINTS, GT_RUN_SCALE_COUNT };

typedef struct {
    const gt_arguments *arguments;
    gt_problem problem; /* starts with the flags' fields */
    gt_array inputs[2], bias, residual, output;
    gt_array scales[GT_RUN_SCALE_COUNT];
    gt_result_file file;
    bool bias_is_row; /* it is added to each row of the output */
    gt_number scalars[GT_MAX_SCALARS];
    gt_file_job *job;
    gputune_config *config; /* what computed the output; NULL if the host did */
    char key[GT_KEY_SIZE];
} gt_file_run;

/* The type of the output, and of what is shaped like it. */
gt_dtype gt_run_output_dtype(const gt_file_run *run);

/* Adds any epilogue to `work`, chooses the problem's type, and converts the inputs to it. */
gt_status gt_run_set_dtype(gt_file_run *run, gt_computation work);

/* For matmul, once its sizes are set: reads any scales, and sets the fields that they decide. */
gt_status gt_run_read_scales(gt_file_run *run);

/* Gives A, B and the scales the types that the problem has for them, and packs i4. */
gt_status gt_run_convert_quantized(gt_file_run *run);

/* Whether the last axis of the first input holds a picture's channels: it does in a picture, and in
 * another array with --channel-axis last. */
gt_status gt_run_has_channels_last(const gt_file_run *run, bool *are_last);

/* Sets a size that the files decide. A flag that says otherwise is an error. */
gt_status gt_run_set_size(gt_file_run *run, const char *field, int64_t value);

/* Fails unless any residual has the shape of the output. */
gt_status gt_run_check_residual(const gt_file_run *run);

/* Computes the problem through the public library, on the operands' data in the op's order.
 * A bias, scales and a residual are added here, and are not among them. */
gt_status gt_run_compute(gt_file_run *run, void *const *given, int count);

/* Each leaves the result in `run->output`. */
gt_status gt_run_matmul(gt_file_run *run);
gt_status gt_run_conv2d(gt_file_run *run);
gt_status gt_run_haar(gt_file_run *run);

#endif
