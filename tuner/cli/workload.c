#include "workload.h"

#include "fixture.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIZES = 3 };

gt_status gt_read_paths(const gt_arguments *arguments, gt_paths *paths) {
    const char *db = gt_flag_value(arguments, "db");
    gt_paths_init(paths);
    return db ? gt_paths_set(paths, "db", db) : GT_OK;
}

gt_status gt_read_device(const gt_arguments *arguments, gt_device *device) {
    gt_device_info info;
    GT_TRY(gt_device_find(gt_flag_value(arguments, "device"), &info));
    *device = (gt_device){0};
    gt_device_init(device, &info);
    return GT_OK;
}

gt_status gt_read_op(const gt_arguments *arguments, const gt_op **op) {
    const char *name = gt_flag_value(arguments, "op");
    if (!name)
        return gt_fail(GT_INVALID, "%s needs --op, as in --op matmul; see `gputune --help`",
                       arguments->command->name);
    return gt_op_find(name, op);
}

gt_status gt_read_variant(const gt_arguments *arguments, const gt_op *op,
                          const gt_variant **variant) {
    const char *name = gt_flag_value(arguments, "variant");
    *variant = NULL;
    return name ? gt_variant_find(op, name, variant) : GT_OK;
}

static bool is_size(const gt_given_flag *flag) {
    return !strcmp(flag->name, "size");
}

gt_status gt_read_fields(const gt_arguments *arguments, gt_problem *problem) {
    for (int i = 0; i < arguments->flag_count; i++) {
        const gt_given_flag *flag = &arguments->flags[i];
        if (flag->describes_problem && !is_size(flag))
            GT_TRY(gt_problem_set_text(problem, flag->name, flag->value));
    }
    return GT_OK;
}

static gt_status add_problem(gt_workload *workload, gt_problem *problem) {
    GT_TRY(gt_problem_resolve(problem));
    for (int i = 0; i < workload->problem_count; i++)
        if (gt_problem_distance(&workload->problems[i], problem) == 0)
            return GT_OK;
    gt_problem *grown = realloc(workload->problems, (workload->problem_count + 1) * sizeof *grown);
    if (!grown)
        return gt_out_of_memory();
    workload->problems = grown;
    grown[workload->problem_count++] = *problem;
    return GT_OK;
}

/* Whether one of the sizes that have no default was given by its own name, as with --m. */
static bool has_own_size(const gt_problem *problem) {
    for (int i = 0; i < problem->op->field_count; i++)
        if (problem->op->fields[i].kind == GT_SIZE && problem->op->fields[i].initial == GT_UNSET &&
            problem->field[i] != GT_UNSET)
            return true;
    return false;
}

static gt_status add_problems(const gt_arguments *arguments, const gt_op *op,
                              gt_workload *workload) {
    gt_problem fields;
    gt_problem_init(&fields, op);
    GT_TRY(gt_read_fields(arguments, &fields));
    bool sized = gt_has_flag(arguments, "size");
    if (!sized && has_own_size(&fields))
        return add_problem(workload, &fields);
    for (int i = 0; i < (sized ? arguments->flag_count : DEFAULT_SIZES); i++) {
        gt_problem problem = fields;
        if (!sized)
            op->default_size(&problem, &workload->device.info.caps, i);
        else if (is_size(&arguments->flags[i]))
            GT_TRY(gt_problem_set_text(&problem, "size", arguments->flags[i].value));
        else
            continue;
        GT_TRY(add_problem(workload, &problem));
    }
    return GT_OK;
}

static gt_status read_workload(const gt_arguments *arguments, gt_workload *workload) {
    const char *name = gt_flag_value(arguments, "op");
    const gt_op *op = NULL;
    if (!name || strcmp(name, "all") != 0) {
        GT_TRY(gt_read_op(arguments, &op));
        GT_TRY(gt_read_variant(arguments, op, &workload->variant));
    } else if (gt_has_flag(arguments, "variant")) {
        return gt_fail(GT_INVALID, "--variant belongs to one op, so it cannot go with --op all");
    }
    GT_TRY(gt_read_paths(arguments, &workload->paths));
    GT_TRY(gt_read_device(arguments, &workload->device));
    for (int i = 0; gt_op_at(i); i++)
        if (!op || op == gt_op_at(i))
            GT_TRY(add_problems(arguments, gt_op_at(i), workload));
    return GT_OK;
}

gt_status gt_with_workload(const gt_arguments *arguments,
                           gt_status (*work)(const gt_arguments *, const gt_workload *)) {
    gt_workload workload = {0};
    gt_status status = read_workload(arguments, &workload);
    if (status == GT_OK)
        status = work(arguments, &workload);
    free(workload.problems);
    return status;
}

gt_status gt_workload_check_measurable(const gt_workload *workload) {
    for (int i = 0; i < workload->problem_count; i++) {
        const gt_problem *problem = &workload->problems[i];
        gt_choice choices[GT_MAX_CHOICES];
        int count;
        char key[GT_KEY_SIZE];
        gt_problem_key(problem, key);
        if (problem->flops == 0)
            return gt_fail(GT_INVALID, "%s has a size of 0, so there is nothing to time", key);
        GT_TRY(gt_fixture_check_fit(problem, &workload->device.info));
        GT_TRY(gt_plan_choices(&workload->device, &(gt_paths){0}, problem,
                               &(gt_plan_options){.variant = workload->variant}, choices, &count));
    }
    return GT_OK;
}
