/* Matmul on files, where A or B has a type of its own: the scales' files, and the conversions. */
#include "run.h"

#include "epilogue.h"
#include "storage.h"

static const char *const flags[GT_RUN_SCALE_COUNT] = {"scale-a-file", "scale-b-file",
                                                      "zero-points-file"};

static const char *path_of(const gt_file_run *run, int which) {
    return gt_flag_value(run->arguments, flags[which]);
}

static gt_status wrong_shape(const gt_file_run *run, int which, const char *wanted, int64_t count) {
    char shape[192];
    return gt_fail(GT_INVALID, "the shapes do not match: %s is %s, but must have %s %" PRId64,
                   path_of(run, which), gt_array_shape_text(&run->scales[which], shape), wanted,
                   count);
}

/* One value, or a vector in any orientation. */
static gt_status match_scales(gt_file_run *run, int which, const char *name, int64_t lines) {
    const gt_array *scales = &run->scales[which];
    int64_t longest = 1;
    for (int axis = 0; axis < scales->rank; axis++)
        longest = gt_max(longest, scales->shape[axis]);
    if (!scales->data)
        return gt_problem_field(&run->problem, name)
                   ? gt_fail(GT_INVALID, "run takes scales from a file: give --%s FILE",
                             flags[which])
                   : GT_OK;
    if (gt_array_count(scales) != longest || (longest != 1 && longest != lines))
        return wrong_shape(run, which, "one value, or a vector of", lines);
    bool is_each =
        longest > 1 || (lines == 1 && gt_problem_field(&run->problem, name) == GT_SCALE_EACH);
    return gt_run_set_size(run, name, is_each ? GT_SCALE_EACH : GT_SCALE_ALL);
}

static gt_status match_groups(gt_file_run *run, int64_t lines) {
    const gt_array *scales = &run->scales[GT_RUN_SCALE_B];
    const gt_array *zeros = &run->scales[GT_RUN_ZERO_POINTS];
    int64_t k = gt_problem_field(&run->problem, "k");
    if (!scales->data || (!zeros->data && gt_problem_field(&run->problem, "zero_points")))
        return gt_fail(GT_INVALID, "run takes i4's groups from files: give --%s FILE",
                       flags[scales->data ? GT_RUN_ZERO_POINTS : GT_RUN_SCALE_B]);
    if (scales->rank != 2 || scales->shape[0] != lines)
        return wrong_shape(run, GT_RUN_SCALE_B, "two axes, the first of", lines);
    int64_t groups = scales->shape[1];
    if (groups == 0 || k % groups != 0 || k / groups > 128)
        return wrong_shape(run, GT_RUN_SCALE_B, "a column for each 32, 64 or 128 of k, which is",
                           k);
    if (zeros->data && (zeros->rank != 2 || zeros->shape[0] != lines || zeros->shape[1] != groups))
        return wrong_shape(run, GT_RUN_ZERO_POINTS, "the scales' shape, whose rows are", lines);
    return gt_run_set_size(run, "group_size", k / groups);
}

gt_status gt_run_read_scales(gt_file_run *run) {
    int64_t columns =
        gt_problem_field(&run->problem, "n") * (gt_problem_field(&run->problem, "gated") ? 2 : 1);
    for (int i = 0; i < GT_RUN_SCALE_COUNT; i++)
        if (path_of(run, i))
            GT_TRY(gt_job_read(run->job, path_of(run, i), &run->scales[i]));
    if (run->scales[GT_RUN_ZERO_POINTS].data)
        GT_TRY(gt_problem_set_text(&run->problem, "zero_points", "1"));
    GT_TRY(match_scales(run, GT_RUN_SCALE_A, "scale_a", gt_problem_field(&run->problem, "m")));
    return gt_problem_field(&run->problem, "b_dtype") == GT_AS_I4
               ? match_groups(run, columns)
               : match_scales(run, GT_RUN_SCALE_B, "scale_b", columns);
}

static gt_status check_codes(const gt_array *codes, const char *path) {
    for (int64_t i = 0, count = gt_array_count(codes); i < count; i++)
        if (((const uint8_t *)codes->data)[i] > GT_I4_LARGEST)
            return gt_fail(GT_INVALID,
                           "%s: the value %d (element %" PRId64 ") is no code of i4, from 0 to %d",
                           path, ((const uint8_t *)codes->data)[i], i, GT_I4_LARGEST);
    return GT_OK;
}

gt_status gt_run_convert_quantized(gt_file_run *run) {
    gt_problem resolved = run->problem;
    GT_TRY(gt_problem_resolve(&resolved));
    for (int i = 0; i < GT_COUNT(run->inputs); i++)
        GT_TRY(
            gt_array_convert(&run->inputs[i], resolved.operand[i].dtype, run->arguments->files[i]));
    const gt_operand *next =
        &resolved.operand[resolved.output + 1 + gt_problem_field(&run->problem, "bias")];
    for (int i = 0; i < GT_RUN_SCALE_COUNT; i++)
        if (run->scales[i].data)
            GT_TRY(gt_array_convert(&run->scales[i], next++->dtype, path_of(run, i)));
    if (gt_problem_field(&run->problem, "b_dtype") != GT_AS_I4)
        return GT_OK;
    gt_array *b = &run->inputs[1];
    GT_TRY(check_codes(b, run->arguments->files[1]));
    if (run->scales[GT_RUN_ZERO_POINTS].data)
        GT_TRY(check_codes(&run->scales[GT_RUN_ZERO_POINTS], path_of(run, GT_RUN_ZERO_POINTS)));
    return gt_pack_i4(b->data, resolved.operand[1].extent[2], gt_problem_field(&run->problem, "k"),
                      b->data);
}
