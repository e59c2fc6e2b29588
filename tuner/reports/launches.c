#include "launches.h"

#include "config.h"
#include "reading.h"
#include "results.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const gputune_config *config;
    const gt_problem *problem;
    bool is_cuda;
    int programs[GT_MAX_PROGRAMS]; /* where the recipe's are in the document */
} plan;

static cJSON *append(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void add_int(cJSON *object, const char *name, int64_t value) {
    cJSON_AddNumberToObject(object, name, (double)value);
}

static void add_ints(cJSON *object, const char *name, const int64_t *values, int count) {
    cJSON *array = cJSON_AddArrayToObject(object, name);
    for (int i = 0; i < count; i++)
        cJSON_AddItemToArray(array, cJSON_CreateNumber((double)values[i]));
}

static void add_dtype(cJSON *object, const char *name, gt_dtype dtype) {
    char text[32];
    cJSON_AddStringToObject(object, name, gt_main_spelling(gt_dtype_names[dtype], text));
}

cJSON *gt_launches_create(const gt_device_info *device, const char *const *own_options) {
    const gt_caps *caps = &device->caps;
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "format", "gputune-source");
    add_int(document, "version", 1);
    cJSON_AddStringToObject(document, "gputune", gputune_version());
    cJSON_AddStringToObject(document, "device", device->name);
    cJSON_AddStringToObject(document, "language", caps->is_cuda ? "cuda" : "opencl");
    char words[GT_OPTIONS_SIZE];
    gt_compiler_options(caps, own_options, words);
    cJSON *options = cJSON_AddArrayToObject(document, "options");
    for (char *rest = words; rest && *rest;)
        cJSON_AddItemToArray(options, cJSON_CreateString(strsep(&rest, " ")));
    cJSON_AddArrayToObject(document, "programs");
    cJSON_AddArrayToObject(document, "plans");
    return document;
}

/* Files are named by their content, so that problems share them and no run spoils another's. */
static int place_program(cJSON *programs, const plan *of, int index) {
    const gt_recipe *recipe = &of->config->recipe;
    const char *entry = "program";
    for (int i = recipe->launch_count - 1; i >= 0; i--)
        if (recipe->launches[i].program == index)
            entry = recipe->launches[i].entry;
    char file[128];
    snprintf(file, sizeof file, "%s_%016" PRIx64 ".%s", entry,
             gt_program_hash(&recipe->programs[index]), of->is_cuda ? "cu" : "cl");
    int place = 0;
    GT_FOR_EACH (program, programs) {
        if (gt_member_is(program, "file", file))
            return place;
        place++;
    }
    cJSON *program = append(programs);
    cJSON_AddStringToObject(program, "file", file);
    return cJSON_AddStringToObject(program, "text", of->config->sources[index]) ? place : -1;
}

static void add_operands(cJSON *object, const plan *of) {
    const gt_problem *problem = of->problem;
    cJSON *operands = cJSON_AddArrayToObject(object, "operands");
    for (int i = 0; i < problem->operand_count; i++) {
        const gt_operand *view = &problem->operand[i];
        const int64_t strides[] = {view->stride[0], view->stride[1], view->stride[2], 1};
        bool in_vectors = of->config->recipe.aligned_operands >> i & 1;
        cJSON *operand = append(operands);
        cJSON_AddStringToObject(operand, "name", view->name);
        add_dtype(operand, "type", view->dtype);
        cJSON_AddBoolToObject(operand, "output", gt_operand_is_written(view));
        add_ints(operand, "shape", view->extent, GT_COUNT(view->extent));
        add_ints(operand, "strides", strides, GT_COUNT(strides));
        add_int(operand, "bytes", gt_operand_bytes(problem, i));
        add_int(operand, "alignment", in_vectors ? GT_VECTOR_BYTES : gt_dtype_bytes(view->dtype));
    }
}

static void name_buffer(cJSON *object, const plan *of, gt_argument start) {
    bool is_operand = start.kind == GT_ARG_OPERAND;
    cJSON_AddStringToObject(object, "buffer",
                            is_operand ? of->problem->operand[start.value].name : "workspace");
    add_int(object, "offset", is_operand ? 0 : start.value);
}

/* The arguments of cuTensorMapEncodeTiled, under the names of its parameters. */
static void add_tensor_maps(cJSON *object, const plan *of) {
    const gt_recipe *recipe = &of->config->recipe;
    cJSON *maps = cJSON_AddArrayToObject(object, "tensor_maps");
    for (const gt_tensor_map *map = recipe->maps; map < recipe->maps + recipe->map_count; map++) {
        char type[48];
        snprintf(type, sizeof type, "CU_TENSOR_MAP_DATA_TYPE_%s%d",
                 map->rounds_to_tf32 ? "TFLOAT" : "UINT", 8 * map->element_bytes);
        cJSON *entry = append(maps);
        name_buffer(entry, of, map->start);
        cJSON_AddStringToObject(entry, "tensorDataType", type);
        add_int(entry, "tensorRank", 3);
        add_ints(entry, "globalDim", map->extent, 3);
        add_ints(entry, "globalStrides", map->stride, 2);
        add_ints(entry, "boxDim", (int64_t[]){128 / map->element_bytes, map->box_lines, 1}, 3);
        add_ints(entry, "elementStrides", (int64_t[]){1, 1, 1}, 3);
        cJSON_AddStringToObject(entry, "interleave", "CU_TENSOR_MAP_INTERLEAVE_NONE");
        cJSON_AddStringToObject(entry, "swizzle", "CU_TENSOR_MAP_SWIZZLE_128B");
        cJSON_AddStringToObject(entry, "l2Promotion",
                                map->reads_ahead ? "CU_TENSOR_MAP_L2_PROMOTION_L2_256B"
                                                 : "CU_TENSOR_MAP_L2_PROMOTION_L2_128B");
        cJSON_AddStringToObject(entry, "oobFill", "CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE");
    }
}

static cJSON *append_kind(cJSON *arguments, const char *kind) {
    cJSON *argument = append(arguments);
    cJSON_AddStringToObject(argument, "kind", kind);
    return argument;
}

/* One entry for each of the kernel's own parameters, so two for a buffer under OpenCL. */
static void add_argument(cJSON *arguments, const plan *of, gt_argument argument) {
    gt_dtype arithmetic = gt_arithmetic_dtype(gt_problem_dtype(of->problem));
    cJSON *entry;
    switch (argument.kind) {
    case GT_ARG_INT:
    case GT_ARG_LONG:
    case GT_ARG_ELEMENT:
        entry = append_kind(arguments, "constant");
        if (argument.kind == GT_ARG_ELEMENT)
            add_dtype(entry, "type", arithmetic);
        else
            cJSON_AddStringToObject(entry, "type", argument.kind == GT_ARG_INT ? "i32" : "i64");
        add_int(entry, "value",
                argument.kind == GT_ARG_INT ? (int32_t)argument.value : argument.value);
        break;
    case GT_ARG_SCALAR:
        entry = append_kind(arguments, "scalar");
        add_dtype(entry, "type", arithmetic);
        cJSON_AddStringToObject(entry, "name", of->problem->op->scalars[argument.value].name);
        break;
    case GT_ARG_BYTE:
    case GT_ARG_SHORT:
    case GT_ARG_LOCAL:
        break; /* only a user's kernel has these, and its launch is its own program's to make */
    case GT_ARG_TENSOR_MAP:
        add_int(append_kind(arguments, "tensor_map"), "index", argument.value);
        break;
    case GT_ARG_OPERAND:
    case GT_ARG_WORKSPACE:
        if (!of->is_cuda)
            name_buffer(append_kind(arguments, "handle"), of, argument);
        name_buffer(append_kind(arguments, of->is_cuda ? "pointer" : "offset"), of, argument);
        break;
    }
}

static void add_launch(cJSON *launches, const plan *of, const gt_launch *launch) {
    static const char *const conditions[] = {
        [GT_ALWAYS] = "always", [GT_IF_ALPHA] = "alpha != 0", [GT_IF_NO_ALPHA] = "alpha == 0"};
    cJSON *entry = append(launches);
    add_int(entry, "program", of->programs[launch->program]);
    cJSON_AddStringToObject(entry, "entry", launch->entry);
    cJSON_AddStringToObject(entry, "condition", conditions[launch->condition]);
    add_int(entry, "groups", gt_launch_groups(launch));
    add_int(entry, "group_items", gt_launch_group_items(launch));
    add_int(entry, "shared_bytes", launch->shared_bytes);
    cJSON *arguments = cJSON_AddArrayToObject(entry, "arguments");
    for (int i = 0; i < launch->argument_count; i++)
        add_argument(arguments, of, launch->arguments[i]);
}

static void add_plan(cJSON *object, const plan *of) {
    const gt_recipe *recipe = &of->config->recipe;
    const gt_config *chosen = &of->config->choice.config;
    cJSON_AddStringToObject(object, "op", of->problem->op->name);
    cJSON_AddStringToObject(object, "problem", of->config->key);
    gt_add_fields(cJSON_AddObjectToObject(object, "fields"), of->problem, true);
    cJSON_AddStringToObject(object, "source", gt_origin_name(of->config->choice.origin));
    cJSON_AddStringToObject(object, "variant", chosen->variant->name);
    cJSON *params = cJSON_AddObjectToObject(object, "params");
    for (int i = 0; i < chosen->variant->param_count; i++)
        add_int(params, chosen->variant->params[i].name, chosen->params[i]);
    add_operands(object, of);
    cJSON *workspace = cJSON_AddObjectToObject(object, "workspace");
    add_int(workspace, "bytes", recipe->workspace_bytes);
    add_int(workspace, "alignment", GT_VECTOR_BYTES);
    add_tensor_maps(object, of);
    cJSON *launches = cJSON_AddArrayToObject(object, "launches");
    for (int i = 0; i < recipe->launch_count; i++)
        add_launch(launches, of, &recipe->launches[i]);
}

gt_status gt_launches_add(cJSON *document, const gt_choice *choice, const gt_problem *problem,
                          const gt_caps *caps) {
    gputune_config *config;
    GT_TRY(gt_config_describe(&config, choice, problem, caps));
    plan described = {.config = config, .problem = problem, .is_cuda = caps->is_cuda};
    cJSON *programs = cJSON_GetObjectItemCaseSensitive(document, "programs");
    bool placed = true;
    for (int i = 0; placed && i < config->recipe.program_count; i++)
        placed = (described.programs[i] = place_program(programs, &described, i)) >= 0;
    if (placed)
        add_plan(append(cJSON_GetObjectItemCaseSensitive(document, "plans")), &described);
    gt_config_free(config);
    return placed ? GT_OK : gt_out_of_memory();
}
