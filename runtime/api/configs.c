#include "api.h"

#include "config.h"
#include "stack.h"
#include "stored_time.h"

#include <string.h>

typedef struct {
    gputune_config **config;
    gputune_context *context;
    gt_problem problem;
    gt_plan_options options;
} lookup;

static gt_status look_up(void *closure) {
    const lookup *asked = closure;
    const gt_device *device = &asked->context->device;
    gt_choice choices[GT_MAX_CHOICES];
    int count;
    GT_TRY(gt_plan_choices(device, &asked->context->paths, &asked->problem, &asked->options,
                           choices, &count));
    return gt_config_describe(asked->config, &choices[0], &asked->problem, &device->info.caps);
}

gputune_status gputune_lookup(gputune_config **config, gputune_context *context,
                              const gputune_problem *problem, const char *const *options) {
    API_REQUIRE(config);
    *config = NULL;
    API_REQUIRE(context);
    API_REQUIRE(problem);
    lookup asked = {.config = config, .context = context};
    gt_config exact;
    API_TRY(gt_api_resolve(problem, &asked.problem));
    API_TRY(gt_api_plan_options(asked.problem.op, options, &asked.options, &exact));
    return gt_api_status(gt_on_large_stack(look_up, &asked));
}

gputune_status gputune_config_text(const gputune_config *config, const char *name,
                                   const char **text) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(text);
    *text = !strcmp(name, "variant")   ? config->choice.config.variant->name
            : !strcmp(name, "params")  ? config->params
            : !strcmp(name, "defines") ? config->defines
            : !strcmp(name, "problem") ? config->key
            : !strcmp(name, "origin")  ? gt_origin_name(config->choice.origin)
                                       : NULL;
    return *text ? GPUTUNE_OK : API_FAIL(GT_INVALID, "a configuration has no text '%s'", name);
}

static int find_param(const gputune_config *config, const char *name) {
    const gt_variant *variant = config->choice.config.variant;
    int param = variant->param_count - 1;
    while (param >= 0 && strcmp(variant->params[param].name, name) != 0)
        param--;
    return param;
}

static const char *param_text(const gputune_config *config, int param) {
    const gt_config *chosen = &config->choice.config;
    const gt_spelling *spellings = chosen->variant->params[param].spellings;
    return spellings ? spellings[chosen->params[param]].macro : config->values[param];
}

gputune_status gputune_config_param(const gputune_config *config, const char *name,
                                    const char **text) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(text);
    int param = find_param(config, name);
    if (param < 0)
        return API_FAIL(GT_INVALID, "this configuration has no parameter '%s'", name);
    *text = param_text(config, param);
    return GPUTUNE_OK;
}

gputune_status gputune_config_get(const gputune_config *config, const char *name, int64_t *value) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(value);
    const gt_recipe *recipe = &config->recipe;
    int param = find_param(config, name);
    if (param >= 0) {
        const char *text = param_text(config, param);
        return gt_parse_int(text, value)
                   ? GPUTUNE_OK
                   : API_FAIL(GT_INVALID,
                              "%s is %s, which is no whole number; gputune_config_param gives it",
                              name, text);
    }
    bool in_vectors = recipe->aligned_operands || config->defines;
    const gt_setting values[] = {
        {"launches", recipe->launch_count},
        {"workspace_bytes", recipe->workspace_bytes},
        {"alignment", in_vectors ? GT_VECTOR_BYTES : config->element_bytes},
    };
    return gt_api_find_value("this configuration", values, GT_COUNT(values), name, value);
}

typedef struct {
    const gputune_context *context;
    const gputune_config *config;
    double *microseconds;
} time_query;

static gt_status read_stored_time(void *closure) {
    const time_query *asked = closure;
    gt_problem problem;
    GT_TRY(gt_problem_from_key(&problem, asked->config->key));
    GT_TRY(gt_problem_resolve(&problem));
    *asked->microseconds = gt_stored_time(&asked->context->device, &asked->context->paths, &problem,
                                          &asked->config->choice.config);
    return GT_OK;
}

gputune_status gputune_stored_time(gputune_context *context, const gputune_config *config,
                                   double *microseconds) {
    API_REQUIRE(context);
    API_REQUIRE(config);
    API_REQUIRE(microseconds);
    return gt_api_status(
        gt_on_large_stack(read_stored_time, &(time_query){context, config, microseconds}));
}

static gt_status find_launch(const gputune_config *config, int index, const gt_launch **launch) {
    GT_TRY(gt_api_check_index("launch", index, config->recipe.launch_count));
    *launch = &config->recipe.launches[index];
    return GT_OK;
}

gputune_status gputune_launch_text(const gputune_config *config, int launch, const char *name,
                                   const char **text) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(text);
    const gt_launch *found;
    API_TRY(find_launch(config, launch, &found));
    *text = !strcmp(name, "entry")     ? found->entry
            : !strcmp(name, "source")  ? config->sources[found->program]
            : !strcmp(name, "options") ? config->options
                                       : NULL;
    return *text ? GPUTUNE_OK : API_FAIL(GT_INVALID, "a launch has no text '%s'", name);
}

gputune_status gputune_launch_get(const gputune_config *config, int launch, const char *name,
                                  int64_t *value) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(value);
    const gt_launch *found;
    API_TRY(find_launch(config, launch, &found));
    const gt_setting values[] = {
        {"groups", gt_launch_groups(found)},
        {"group_items", gt_launch_group_items(found)},
        {"shared_bytes", found->shared_bytes},
        {"condition", found->condition},
        {"arguments", found->argument_count},
        {"grid_x", found->grid[0]},
        {"grid_y", found->grid[1]},
        {"grid_z", found->grid[2]},
        {"group_x", found->group[0]},
        {"group_y", found->group[1]},
        {"group_z", found->group[2]},
    };
    return gt_api_find_value("a launch", values, GT_COUNT(values), name, value);
}

gputune_status gputune_launch_argument(const gputune_config *config, int launch, int argument,
                                       gputune_argument_kind *kind, int64_t *value) {
    API_REQUIRE(config);
    API_REQUIRE(kind);
    API_REQUIRE(value);
    const gt_launch *found;
    API_TRY(find_launch(config, launch, &found));
    API_TRY(gt_api_check_index("argument", argument, found->argument_count));
    *kind = (gputune_argument_kind)found->arguments[argument].kind;
    *value = found->arguments[argument].value;
    return GPUTUNE_OK;
}

void gputune_config_destroy(gputune_config *config) {
    gt_config_free(config);
}

gputune_status gputune_tensor_map_get(const gputune_config *config, int map, const char *name,
                                      int64_t *value) {
    API_REQUIRE(config);
    API_REQUIRE(name);
    API_REQUIRE(value);
    API_TRY(gt_api_check_index("tensor map", map, config->recipe.map_count));
    const gt_tensor_map *found = &config->recipe.maps[map];
    const gt_setting values[] = {
        {"start_kind", found->start.kind},       {"start", found->start.value},
        {"element_bytes", found->element_bytes}, {"tf32", found->rounds_to_tf32},
        {"extent_0", found->extent[0]},          {"extent_1", found->extent[1]},
        {"extent_2", found->extent[2]},          {"stride_1", found->stride[0]},
        {"stride_2", found->stride[1]},          {"box_lines", found->box_lines},
    };
    return gt_api_find_value("a tensor map", values, GT_COUNT(values), name, value);
}
