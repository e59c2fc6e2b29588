/* Haar on files. The last axes are transformed, and any before them are the batch. */
#include "run.h"

#include "haar.h"
#include "planes.h"

/* A short last axis is more likely a picture's channels than its width, but it can be either.
 * Square blocks are no picture. */
static gt_status check_unambiguous(const gt_file_run *run) {
    const gt_arguments *arguments = run->arguments;
    const gt_array *input = &run->inputs[0];
    char shape[192];
    if (input->is_picture || input->rank < 3 || gt_has_flag(arguments, "channel-axis") ||
        run->problem.field[HAAR_WIDTH] != GT_UNSET || gt_has_flag(arguments, "batch"))
        return GT_OK;
    int64_t last = input->shape[input->rank - 1], other = input->shape[input->rank - 2];
    if (last > 4 || last == other || gt_array_count(input) == 0)
        return GT_OK;
    return gt_fail(GT_INVALID,
                   "%s is %s, which may be a picture of %d channels or a batch of signals %d wide: "
                   "give --channel-axis last for the picture, or first for the batch",
                   arguments->files[0], gt_array_shape_text(input, shape), (int)last, (int)last);
}

/* A vector, or a single row or column, is a 1-D signal unless the flags ask for two axes.
 * `*is_column` says that the signal runs along the last axis but one. */
static gt_status set_dims(gt_file_run *run, bool *is_column) {
    const gt_array *input = &run->inputs[0];
    int64_t *dims = &run->problem.field[HAAR_DIMS];
    bool is_free = !gt_has_flag(run->arguments, "dims") && !gt_has_flag(run->arguments, "size");
    bool is_single = input->rank == 2 || input->is_picture;
    bool is_row = input->rank == 1 || (is_single && input->shape[input->rank - 2] == 1);
    char shape[192];
    *is_column = is_single && input->shape[input->rank - 1] == 1 && (is_free || *dims == 1);
    if (is_free && (is_row || *is_column))
        *dims = 1;
    if (input->rank < *dims)
        return gt_fail(GT_INVALID, "the input is %s, which has too few axes for a %d-D transform",
                       gt_array_shape_text(input, shape), (int)*dims);
    return GT_OK;
}

/* Makes a column a row, or a row a column. No data moves. */
static void swap_last_axes(gt_array *array) {
    int64_t *sides = array->shape + array->rank - 2, height = sides[0];
    sides[0] = sides[1];
    sides[1] = height;
}

/* Coefficients do not tell their signal's size, unless no side was ever odd. */
static gt_status set_sizes(gt_file_run *run, int64_t height, int64_t width, gt_problem *resolved) {
    const int64_t *field = resolved->field;
    bool inverse = run->problem.field[HAAR_INVERSE];
    bool sized = inverse && run->problem.field[HAAR_WIDTH] != GT_UNSET;
    if (!sized) {
        GT_TRY(gt_run_set_size(run, "height", height));
        GT_TRY(gt_run_set_size(run, "width", width));
    }
    *resolved = run->problem;
    GT_TRY(gt_problem_resolve(resolved));
    if (!inverse ||
        (field[HAAR_COEFFICIENT_HEIGHT] == height && field[HAAR_COEFFICIENT_WIDTH] == width))
        return GT_OK;
    char shapes[2][192];
    gt_array made = {.rank = (int)field[HAAR_DIMS], .shape = {field[HAAR_COEFFICIENT_HEIGHT]}};
    made.shape[made.rank - 1] = field[HAAR_COEFFICIENT_WIDTH];
    gt_array_shape_text(&run->inputs[0], shapes[0]);
    if (!sized)
        return gt_fail(GT_INVALID,
                       "the coefficients are %s, which does not divide by 2^%d: give the "
                       "original size with --size",
                       shapes[0], (int)field[HAAR_LEVELS]);
    return gt_fail(GT_INVALID, "the coefficients are %s, but that size and those levels give %s",
                   shapes[0], gt_array_shape_text(&made, shapes[1]));
}

static gt_status transform(gt_file_run *run) {
    const gt_array *input = &run->inputs[0];
    int dims = (int)run->problem.field[HAAR_DIMS];
    int last = input->rank - 1;
    int64_t batch = 1;
    for (int axis = 0; axis < input->rank - dims; axis++)
        batch = gt_mul(batch, input->shape[axis]);
    gt_problem resolved;
    GT_TRY(gt_run_set_size(run, "batch", batch));
    GT_TRY(set_sizes(run, dims == 2 ? input->shape[last - 1] : 1, input->shape[last], &resolved));

    gt_array result = *input;
    for (int i = 0; i < dims; i++)
        result.shape[last - i] = resolved.operand[HAAR_OUTPUT].extent[3 - i];
    GT_TRY(gt_array_create(&run->output, gt_problem_dtype(&resolved), result.rank, result.shape));
    return gt_run_compute(run, (void *[]){input->data, run->output.data}, 2);
}

gt_status gt_run_haar(gt_file_run *run) {
    gt_array *input = &run->inputs[0], *output = &run->output;
    bool inverse = run->problem.field[HAAR_INVERSE], channels_last, is_column;
    GT_TRY(check_unambiguous(run));
    GT_TRY(gt_run_has_channels_last(run, &channels_last));
    GT_TRY(gt_run_set_dtype(run, (gt_computation){.a = input}));
    if (channels_last)
        GT_TRY(gt_channels_to_planes(input));
    if (!gt_has_flag(run->arguments, "dims"))
        gt_line_to_vector(input);
    GT_TRY(set_dims(run, &is_column));
    if (is_column)
        swap_last_axes(input);
    GT_TRY(transform(run));
    if (is_column)
        swap_last_axes(output);
    if (inverse)
        gt_result_file_guess_white(&run->file, output);
    else
        gt_result_file_note_white(&run->file, input);
    bool wants_channels_last = run->file.is_picture || (channels_last && !input->is_picture);
    return wants_channels_last ? gt_planes_to_channels(output) : GT_OK;
}
