/* What a run of a problem is given. */
#include "api.h"

#include <string.h>

static gt_status find_operand(const gputune_problem *problem, int index, gt_operand *operand) {
    gt_problem resolved;
    GT_TRY(gt_api_resolve(problem, &resolved));
    if (index < 0 || index >= resolved.operand_count)
        return gt_fail(GT_INVALID, "this %s has no operand %d", resolved.op->name, index);
    *operand = resolved.operand[index];
    return GT_OK;
}

gputune_status gputune_problem_operand_count(const gputune_problem *problem, int *count) {
    API_REQUIRE(problem);
    API_REQUIRE(count);
    gt_problem resolved;
    API_TRY(gt_api_resolve(problem, &resolved));
    *count = resolved.operand_count;
    return GPUTUNE_OK;
}

gputune_status gputune_problem_operand_bytes(const gputune_problem *problem, int operand,
                                             int64_t *bytes) {
    API_REQUIRE(problem);
    API_REQUIRE(bytes);
    gt_operand found;
    API_TRY(find_operand(problem, operand, &found));
    *bytes = gt_operand_span(&found);
    return GPUTUNE_OK;
}

gputune_status gputune_operand_name(const gputune_problem *problem, int operand,
                                    const char **name) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    gt_operand found;
    API_TRY(find_operand(problem, operand, &found));
    *name = found.name;
    return GPUTUNE_OK;
}

gputune_status gputune_operand_get(const gputune_problem *problem, int operand, const char *name,
                                   int64_t *value) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    API_REQUIRE(value);
    gt_operand found;
    API_TRY(find_operand(problem, operand, &found));
    const gt_setting values[] = {
        {"dtype", found.dtype},
        {"element_bytes", gt_dtype_bytes(found.dtype)},
        {"read", (found.access & GT_READ) != 0},
        {"written", gt_operand_is_written(&found)},
        {"extent_0", found.extent[0]},
        {"extent_1", found.extent[1]},
        {"extent_2", found.extent[2]},
        {"extent_3", found.extent[3]},
        {"stride_0", found.stride[0]},
        {"stride_1", found.stride[1]},
        {"stride_2", found.stride[2]},
        {"stride_3", 1},
    };
    return gt_api_find_value("an operand", values, GT_COUNT(values), name, value);
}

gputune_status gputune_problem_scalar(const gputune_problem *problem, int scalar, const char **name,
                                      gputune_dtype *dtype) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    API_REQUIRE(dtype);
    const gt_op *op = problem->fields.op;
    API_TRY(gt_api_check_index("scalar", scalar, op->scalar_count));
    *name = op->scalars[scalar].name;
    *dtype =
        (gputune_dtype)gt_scalar_dtype(&op->scalars[scalar], gt_problem_dtype(&problem->fields));
    return GPUTUNE_OK;
}
