/* Reading what callers pass, and answering what they ask by name or number. */
#include "api.h"

#include <stdio.h>
#include <string.h>

_Static_assert((int)GPUTUNE_CANCELLED == (int)GT_INTERRUPTED, "statuses must agree");
_Static_assert((int)GPUTUNE_C128 == (int)GT_C128, "types must agree");
_Static_assert((int)GPUTUNE_ARG_TENSOR_MAP == (int)GT_ARG_TENSOR_MAP, "argument kinds must agree");
_Static_assert((int)GPUTUNE_IF_NO_ALPHA == (int)GT_IF_NO_ALPHA, "conditions must agree");
_Static_assert((int)GPUTUNE_TEXT_SIZE >= (int)GT_KEY_SIZE, "any key must fit");

gt_status gt_api_check_index(const char *what, int index, int count) {
    if (index < 0 || index >= count)
        return gt_fail(GT_INVALID, "there is no %s %d among %d", what, index, count);
    return GT_OK;
}

gputune_status gt_api_find_value(const char *owner, const gt_setting *values, int count,
                                 const char *name, int64_t *value) {
    for (int i = 0; i < count; i++)
        if (!strcmp(values[i].name, name)) {
            *value = values[i].value;
            return GPUTUNE_OK;
        }
    return API_FAIL(GT_INVALID, "%s has no value '%s'", owner, name);
}

gputune_status gt_api_copy_text(const char *text, char *to, int64_t size) {
    size_t needed = strlen(text) + 1;
    if (size < (int64_t)needed)
        return API_FAIL(GT_INVALID, "size is %" PRId64 ", but the text needs %zu bytes", size,
                        needed);
    memcpy(to, text, needed);
    return GPUTUNE_OK;
}

static gt_status read_either(const char *name, const char *value, const char *first,
                             const char *second, bool *is_second) {
    int choice;
    GT_TRY(gt_read_choice(name, value, (const char *[]){first, second, NULL}, &choice));
    *is_second = choice == 1;
    return GT_OK;
}

gt_status gt_api_plan_options(const gt_op *op, const char *const *options, gt_plan_options *parsed,
                              gt_config *exact) {
    const char *params = NULL;
    *parsed = (gt_plan_options){0};
    for (; options && *options; options++) {
        char name[32];
        const char *value;
        GT_TRY(gt_split_option(*options, name, &value));
        if (!strcmp(name, "variant")) {
            GT_TRY(gt_variant_find(op, value, &parsed->variant));
        } else if (!strcmp(name, "params")) {
            params = value;
        } else if (!strcmp(name, "compile")) {
            parsed->no_compile = !strcmp(value, "no");
            if (!parsed->no_compile && strcmp(value, "yes") != 0)
                return gt_fail(GT_INVALID, "compile is '%s', but must be yes or no", value);
        } else if (!strcmp(name, "max_workspace")) {
            parsed->has_workspace_limit = true;
            if (!gt_parse_int(value, &parsed->workspace_limit) || parsed->workspace_limit < 0)
                return gt_fail(GT_INVALID, "max_workspace is '%s', but must be in bytes", value);
        } else if (!strcmp(name, "workspace")) {
            GT_TRY(read_either(name, value, "context", "caller", &parsed->takes_callers_workspace));
        } else if (!strcmp(name, "operands")) {
            GT_TRY(read_either(name, value, "any", "aligned", &parsed->aligned_only));
        } else {
            return gt_fail(GT_INVALID, "a plan has no option '%s'", name);
        }
    }
    if (!params)
        return GT_OK;
    if (!parsed->variant)
        return gt_fail(GT_INVALID, "params needs a variant too");
    parsed->config = exact;
    return gt_config_parse(op, parsed->variant->name, params, exact);
}

gt_status gt_api_resolve(const gputune_problem *problem, gt_problem *resolved) {
    *resolved = problem->fields;
    return gt_problem_resolve(resolved);
}

gt_status gt_api_read_run(const gt_problem *problem, int count, const void *scalars,
                          gt_number values[static GT_MAX_SCALARS]) {
    if (count != problem->operand_count)
        return gt_fail(GT_INVALID, "this %s takes %d operands, not %d", problem->op->name,
                       problem->operand_count, count);
    if (scalars && problem->op->scalar_count == 0)
        return gt_fail(GT_INVALID, "%s takes no scalars", problem->op->name);
    gt_read_scalars(problem, scalars, values);
    return GT_OK;
}
