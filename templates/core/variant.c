#include "variant.h"

#include "op.h"

#include <stdio.h>
#include <string.h>

bool gt_copy_row(const void *table, int rows, size_t row_bytes, int number, int *params) {
    if (number >= rows)
        return false;
    memcpy(params, (const char *)table + number * row_bytes, row_bytes);
    return true;
}

int gt_place_of_rank(const double *times, int count, int rank) {
    for (int place = 0; place < count; place++) {
        int before = 0;
        for (int other = 0; other < count; other++)
            before +=
                times[other] < times[place] || (times[other] == times[place] && other < place);
        if (before == rank)
            return place;
    }
    return count - 1;
}

void gt_define_params(gt_recipe *recipe, const gt_param *params, int count, const int *values) {
    for (int i = 0; i < count; i++)
        gt_define_in_capitals(recipe, params[i].name, values[i]);
}

gt_status gt_variant_find(const gt_op *op, const char *name, const gt_variant **variant) {
    for (int i = 0; i < op->variant_count; i++) {
        *variant = op->variants[i];
        if (!strcmp(op->variants[i]->name, name))
            return GT_OK;
    }
    char known[256] = "";
    for (int i = 0; i < op->variant_count; i++)
        gt_append(known, sizeof known, "%s%s", i ? ", " : "", op->variants[i]->name);
    return gt_fail(GT_INVALID, "%s has no variant '%s'; it has %s", op->name, name, known);
}

static const char *check_limits(const gt_recipe *recipe, const gt_caps *caps) {
    if (recipe->workspace_bytes > caps->largest_buffer)
        return "the workspace is larger than the device's largest buffer";
    for (int i = 0; i < recipe->launch_count; i++) {
        const gt_launch *launch = &recipe->launches[i];
        if (gt_launch_group_items(launch) > caps->group_items)
            return "the group has more work-items than the device allows";
        if (launch->shared_bytes > caps->shared_bytes)
            return "the group needs more shared memory than the device has";
        if (launch->grid[0] > INT32_MAX || gt_max(launch->grid[1], launch->grid[2]) > UINT16_MAX)
            return "the grid has more groups than one launch can take";
    }
    return NULL;
}

const char *gt_config_build(const gt_config *config, const gt_problem *problem, const gt_caps *caps,
                            gt_recipe *recipe) {
    gt_recipe_init(recipe);
    gt_dtype dtype = gt_problem_dtype(problem);
    if ((dtype == GT_F64 || dtype == GT_C128) && !caps->has_f64)
        return "the device has no f64";
    if (problem->flops > 0) {
        const char *refusal = config->variant->build(problem, caps, config->params, recipe);
        if (refusal)
            return refusal;
    }
    if (problem->op->finish_recipe && gt_operand_bytes(problem, problem->output) > 0)
        problem->op->finish_recipe(problem, caps, recipe);
    return check_limits(recipe, caps);
}

bool gt_variant_suits(const gt_variant *variant, const gt_caps *caps) {
    return variant->kind == (caps->is_cpu ? GT_FOR_CPUS : GT_FOR_GPUS);
}

static void set_defaults(gt_config *config) {
    for (int i = 0; i < config->variant->param_count; i++)
        config->params[i] = config->variant->params[i].default_value;
}

/* With no arithmetic no variant is built, and guesses need not allow for sizes of 0. */
bool gt_config_guess(const gt_problem *problem, const gt_caps *caps, int number,
                     gt_config *config) {
    const gt_variant *variant = config->variant;
    set_defaults(config);
    return problem->flops > 0 ? variant->suggest(problem, caps, number, config->params)
                              : number == 0;
}

int gt_config_suggest(const gt_problem *problem, const gt_caps *caps, const gt_variant *only,
                      gt_config *configs, int most) {
    gt_recipe recipe;
    int count = 0;
    for (int i = 0; i < problem->op->variant_count; i++) {
        gt_config config = {.variant = problem->op->variants[i]};
        bool usual = config.variant->kind == GT_NAIVE || gt_variant_suits(config.variant, caps);
        if (usual && problem->op->is_poor_guess)
            usual = !problem->op->is_poor_guess(problem, caps, config.variant);
        if (only ? config.variant != only : !usual)
            continue;
        for (int number = 0; count < most && gt_config_guess(problem, caps, number, &config);
             number++) {
            bool seen = false;
            for (int j = 0; j < count; j++)
                seen |= gt_config_equal(&configs[j], &config);
            if (!seen && !gt_config_build(&config, problem, caps, &recipe))
                configs[count++] = config;
        }
    }
    return count;
}

const char *gt_param_text(const gt_param *param, int value, char text[static GT_VALUE_SIZE]) {
    if (param->spellings)
        return param->spellings[value].word;
    snprintf(text, GT_VALUE_SIZE, "%d", value);
    return text;
}

void gt_config_text(const gt_config *config, char text[static GT_PARAMS_SIZE]) {
    const gt_param *params = config->variant->params;
    char value[GT_VALUE_SIZE];
    text[0] = '\0';
    for (int i = 0; i < config->variant->param_count; i++)
        gt_append(text, GT_PARAMS_SIZE, "%s%s=%s", i ? " " : "", params[i].name,
                  gt_param_text(&params[i], config->params[i], value));
}

int gt_param_position(const gt_param *param, int64_t value) {
    for (int i = 0; i < param->count; i++)
        if (param->values[i] == value)
            return i;
    return -1;
}

static bool read_value(const gt_param *param, const char *text, int64_t *value) {
    if (!param->spellings)
        return gt_parse_int(text, value) && gt_param_position(param, *value) >= 0;
    for (*value = 0; *value < param->count; ++*value)
        if (!strcmp(param->spellings[*value].word, text))
            return true;
    return false;
}

gt_status gt_config_parse(const gt_op *op, const char *variant, const char *params,
                          gt_config *config) {
    *config = (gt_config){0};
    GT_TRY(gt_variant_find(op, variant, &config->variant));
    set_defaults(config);
    const gt_param *known = config->variant->params;
    int count = config->variant->param_count;

    char words[GT_PARAMS_SIZE];
    if (snprintf(words, sizeof words, "%s", params) >= (int)sizeof words)
        return gt_fail(GT_INVALID, "the parameters of %s are too long", variant);
    char *rest = words;
    const char *name;
    const char *text;
    while (gt_next_pair(&rest, &name, &text)) {
        int i = 0;
        while (i < count && strcmp(known[i].name, name) != 0)
            i++;
        int64_t value;
        if (i == count)
            return gt_fail(GT_INVALID, "%s has no parameter '%s'", variant, name);
        if (!text || !read_value(&known[i], text, &value))
            return gt_fail(GT_INVALID, "%s of %s cannot be '%s'", name, variant, text ? text : "");
        config->params[i] = (int)value;
    }
    return GT_OK;
}

bool gt_config_equal(const gt_config *a, const gt_config *b) {
    return a->variant == b->variant &&
           !memcmp(a->params, b->params, a->variant->param_count * sizeof(int));
}

int64_t gt_variant_size(const gt_variant *variant) {
    int64_t size = 1;
    for (int i = 0; i < variant->param_count; i++)
        size = gt_mul(size, variant->params[i].count);
    return size;
}

gt_config gt_variant_config(const gt_variant *variant, int64_t index) {
    gt_config config = {.variant = variant};
    for (int i = 0; i < variant->param_count; i++) {
        config.params[i] = variant->params[i].values[index % variant->params[i].count];
        index /= variant->params[i].count;
    }
    return config;
}
