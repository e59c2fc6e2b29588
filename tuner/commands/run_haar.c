/* Haar on files. The last axes are transformed, and any before them are the batch. */
#include "run.h"

#include "array_file.h"
#include "haar.h"

/* A picture's channels are its last axis, so they are moved to the front and back again. */
static gt_status move_channels(gt_array *array, gt_dtype dtype, bool to_front) {
    const int64_t *old = array->shape;
    const int64_t shapes[][3] = {{old[1], old[2], old[0]}, {old[2], old[0], old[1]}};
    int64_t inner = to_front ? old[2] : old[1] * old[2];
    int64_t count = gt_array_count(array);
    gt_array moved;
    GT_TRY(gt_array_create(&moved, dtype, 3, shapes[to_front]));
    for (int64_t i = 0; i < count; i++)
        gt_store(dtype, moved.data, i % inner * (count / inner) + i / inner,
                 gt_load(dtype, array->data, i));
    gt_array_free(array);
    *array = moved;
    return GT_OK;
}

static gt_status set_dims(gt_file_run *run) {
    const gt_array *input = &run->inputs[0];
    int64_t *dims = &run->problem.field[HAAR_DIMS];
    char shape[192];
    if (input->rank == 1 && !gt_has_flag(run->arguments, "dims") &&
        !gt_has_flag(run->arguments, "size"))
        *dims = 1;
    if (input->rank < *dims)
        return gt_fail(GT_INVALID, "the input is %s, which has too few axes for a %d-D transform",
                       gt_array_shape_text(input, shape), (int)*dims);
    return GT_OK;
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

gt_status gt_run_haar(gt_file_run *run) {
    gt_array *input = &run->inputs[0];
    const char *path = gt_flag_value(run->arguments, "output");
    /* Wide integers are exact in f64. */
    GT_TRY(gt_run_set_dtype(run, gt_array_natural_dtype(input) == GT_F32 ? GT_F32 : GT_F64));
    gt_dtype dtype = gt_problem_dtype(&run->problem);
    GT_TRY(gt_array_convert(input, dtype, run->arguments->files[0]));
    if (input->is_picture && input->rank == 3)
        GT_TRY(move_channels(input, dtype, true));
    GT_TRY(set_dims(run));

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
    GT_TRY(gt_array_create(&run->output, dtype, result.rank, result.shape));
    GT_TRY(gt_run_compute(run, (void *[]){input->data, run->output.data}, 2));
    return result.rank == 3 && gt_is_picture_path(path) ? move_channels(&run->output, dtype, false)
                                                        : GT_OK;
}
