#include "problem_flags.h"

#include "tasks.h"

#include <string.h>

bool gt_is_size_flag(const gt_given_flag *flag) {
    return !strcmp(flag->name, "size");
}

gt_status gt_read_fields(const gt_arguments *arguments, gt_problem *problem) {
    for (int i = 0; i < arguments->flag_count; i++) {
        const gt_given_flag *flag = &arguments->flags[i];
        if (flag->describes_problem && !gt_is_size_flag(flag))
            GT_TRY(gt_problem_set_text(problem, flag->name, flag->value));
    }
    return GT_OK;
}

/* The op sees to this itself, but cannot tell `--border zero` from its default. */
static gt_status check_border(const gt_arguments *arguments) {
    const char *border = gt_flag_value(arguments, "border");
    for (int i = 0; i < arguments->flag_count; i++)
        if (!strncmp(arguments->flags[i].name, "pad", 3))
            return GT_OK;
    return border ? gt_fail(GT_INVALID,
                            "border is %s, but there is no padding to fill: set pad too", border)
                  : GT_OK;
}

gt_status gt_read_problem(const gt_arguments *arguments, const gt_op *op, gt_problem *problem) {
    gt_problem_init(problem, op);
    GT_TRY(gt_read_fields(arguments, problem));
    return check_border(arguments);
}

gt_status gt_set_size(const gt_arguments *arguments, gt_problem *problem, const char *size) {
    GT_TRY(gt_problem_set_text(problem, "size", size));
    gt_problem by_flags = *problem;
    GT_TRY(gt_read_fields(arguments, &by_flags));
    for (int i = 0; i < problem->op->field_count; i++)
        if (by_flags.field[i] != problem->field[i])
            return gt_fail(GT_INVALID,
                           "--size %s makes %s %" PRId64 ", but another flag makes it %" PRId64,
                           size, problem->op->fields[i].name, problem->field[i], by_flags.field[i]);
    return GT_OK;
}

bool gt_has_own_size(const gt_problem *problem) {
    for (int i = 0; i < problem->op->field_count; i++)
        if (problem->op->fields[i].kind == GT_SIZE && problem->op->fields[i].initial == GT_UNSET &&
            problem->field[i] != GT_UNSET)
            return true;
    return false;
}

static gt_status check_in_some_op(const gt_given_flag *flag) {
    gt_status status = gt_fail(GT_INVALID, "--%s follows from other fields", flag->name);
    for (int i = 0; gt_op_at(i) && status != GT_OK; i++) {
        gt_problem problem;
        gt_problem_init(&problem, gt_op_at(i));
        if (gt_op_takes(problem.op, flag->name))
            status = gt_problem_set_text(&problem, flag->name, flag->value);
    }
    return status;
}

gt_status gt_check_problem_flags(const gt_arguments *arguments) {
    for (int i = 0; i < arguments->flag_count; i++)
        if (arguments->flags[i].describes_problem)
            GT_TRY(check_in_some_op(&arguments->flags[i]));
    return GT_OK;
}
