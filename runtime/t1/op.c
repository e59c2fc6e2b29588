/* A kernel as an op. Its key has the ProblemSize, and each size and whole number that the file
 * fixes. So files that differ in those are different problems of one op, and neighbours. */
#include "members.h"

#include "space.h"

#include <stdio.h>
#include <string.h>

/* Enough to begin a search from, and few, since each choice of a configuration lists them all. */
enum { GUESSES = 4 };

enum { LONGEST_FIELD_NAME = 24, LONGEST_NUMBER = 20 };

gt_status gt_fail_in_formula(const gt_kernel *kernel, const gt_formula *formula,
                             const char *cause) {
    return gt_fail(GT_INVALID, "%s: %s is '%.120s': %s", kernel->file, formula->member,
                   formula->is.text, cause);
}

/* As in Kernel Tuner, a parameter here is the list of its values, since all share the arrays. */
static gt_status count_items(const gt_problem *problem, const gt_kernel_argument *argument,
                             int64_t *items) {
    gt_variables variables;
    gt_object size;
    gt_set_variables(&variables, problem, NULL, UINT32_MAX);
    const char *failure = gt_evaluate(&argument->size.is, variables.at, NULL, &size);
    if (failure && (uint32_t)argument->size.is.uses)
        failure = "in a Size, a parameter is the list of its values, as in max(NAME)";
    else if (!failure && !(gt_object_is_number(size) && gt_object_number(size) >= 1 &&
                           gt_object_number(size) <= GT_LARGEST_SIZE))
        failure = "a size must be from 1 to 2^40";
    if (failure)
        return gt_fail_in_formula(problem->op->kernel, &argument->size, failure);
    *items = (int64_t)gt_object_number(size);
    return GT_OK;
}

/* Every output counts as read too: a kernel may add to one, or leave a part of it as it was. */
static gt_status resolve(gt_problem *problem) {
    const gt_kernel *kernel = problem->op->kernel;
    for (int i = GT_FIRST_OP_FIELD + kernel->dimensions; i < kernel->op.field_count; i++)
        if (problem->field[i] != kernel->usual_fields[i])
            return gt_fail(GT_INVALID, "%s is %" PRId64 ", but %s fixes it at %" PRId64,
                           kernel->fields[i].name, problem->field[i], kernel->file,
                           kernel->usual_fields[i]);
    for (int i = 0; i < kernel->operand_count; i++) {
        const gt_kernel_argument *argument = kernel->operands[i];
        const gt_element *element = argument->element;
        int64_t items;
        GT_TRY(count_items(problem, argument, &items));
        int64_t count = items * argument->lanes * element->bytes / gt_dtype_bytes(element->dtype);
        problem->operand[i] = (gt_operand){.name = argument->name,
                                           .dtype = element->dtype,
                                           .access = argument->is_output ? GT_READ_WRITE : GT_READ,
                                           .extent = {1, 1, 1, count}};
    }
    problem->operand_count = kernel->operand_count;
    problem->flops = 1; /* they are not known, but 0 would mean that there is nothing to run */
    return GT_OK;
}

static gt_status refuse_host(const gt_problem *problem, const gt_host_data *data, int part,
                             int parts) {
    (void)data, (void)part, (void)parts;
    return gt_fail(GT_UNSUPPORTED, "%s runs only on a device", problem->op->name);
}

static double given_tolerance(const gt_problem *problem) {
    return problem->op->kernel->tolerance;
}

static gt_status set_size(gt_problem *problem, const char *text) {
    const gt_kernel *kernel = problem->op->kernel;
    int64_t sizes[3];
    int count = gt_parse_ints(text, 'x', sizes, GT_COUNT(sizes));
    if (kernel->dimensions == 0)
        return gt_fail(GT_INVALID, "%s has no ProblemSize for the size '%s' to replace",
                       kernel->file, text);
    if (count != 1 && count != kernel->dimensions)
        return gt_fail(GT_INVALID, "size is '%s', but the ProblemSize of %s takes %.*s", text,
                       kernel->file, 2 * kernel->dimensions - 1, "XxYxZ");
    for (int axis = 0; axis < kernel->dimensions; axis++)
        GT_TRY(gt_problem_set(problem, GT_FIRST_OP_FIELD + axis, sizes[count == 1 ? 0 : axis]));
    return GT_OK;
}

/* Where valid configurations are rare, one draw takes a good part of a second, and a tuning asks
 * for the same one many times. */
static bool draw_first(gt_space *space, gt_config *config) {
    static _Thread_local struct {
        uint64_t key;
        gt_config config;
    } latest;
    const int64_t limits[] = {space->caps->group_items, space->caps->shared_bytes};
    uint64_t key = gt_hash(0, space->problem->field, sizeof space->problem->field);
    key = gt_hash(key, limits, sizeof limits);
    space->effort = 4 * (int64_t)GT_AMPLE_EFFORT;
    if (latest.key != key || latest.config.variant != space->variant) {
        if (!gt_space_draw(space, &latest.config))
            return false;
        latest.key = key;
    }
    *config = latest.config;
    return true;
}

/* The default or the nearest to it that is accepted, and then others that are quickly found. */
static bool suggest(const gt_problem *problem, const gt_caps *caps, int number, int *params) {
    const gt_kernel *kernel = problem->op->kernel;
    gt_space space = {problem, caps, &kernel->variant, number, .effort = GT_AMPLE_EFFORT / 32};
    gt_config config = {.variant = &kernel->variant};
    for (int i = 0; i < kernel->variant.param_count; i++)
        config.params[i] = params[i];
    if (number >= GUESSES || caps->is_cuda != kernel->is_cuda)
        return false;
    bool is_found = number == 0 ? gt_space_mend(&space, &config, 0) || draw_first(&space, &config)
                                : gt_space_draw(&space, &config);
    if (is_found)
        memcpy(params, config.params, kernel->variant.param_count * sizeof *params);
    return is_found;
}

/* A field is also a member of a report's result, and a column of a workload. */
static bool can_name_field(const gt_kernel *kernel, const char *name) {
    static const char taken[] = " best count device line log objective op problem size source "
                                "stale trials variants verification ";
    char word[LONGEST_FIELD_NAME + 3];
    snprintf(word, sizeof word, " %s ", name);
    return gt_is_identifier(name) && strlen(name) <= LONGEST_FIELD_NAME && !strstr(taken, word) &&
           gt_field_index(&kernel->op, name) < 0;
}

static gt_status add_field(gt_kernel *kernel, int argument, int64_t value) {
    const char *name = kernel->arguments[argument].name;
    if (!can_name_field(kernel, name))
        name = gt_arena_print(&kernel->arena, "argument_%d", argument);
    if (!name)
        return gt_out_of_memory();
    int field = kernel->op.field_count++;
    kernel->fields[field] =
        (gt_field){name, GT_SIZE, GT_UNSET, -INT64_MAX, INT64_MAX, NULL, "as the T1 file fixes it"};
    kernel->usual_fields[field] = value;
    return GT_OK;
}

/* Whether an argument's size, or its whole value, is the same at every ProblemSize. */
static bool is_fixed(const gt_problem *usual, const gt_kernel_argument *argument, int64_t *value) {
    const gt_expression *scalar = &argument->data.value.is;
    if (argument->memory == GT_SCALAR)
        return argument->element->kind != GT_FLOATING && !scalar->uses &&
               !gt_evaluate_whole(scalar, NULL, value) && *value != GT_UNSET;
    return argument->memory != GT_LOCAL && !(argument->size.is.uses >> GT_PROBLEM_SIZE & 1) &&
           count_items(usual, argument, value) == GT_OK;
}

/* As many as a key has room for. A change in any other makes the problem's trials stale. */
static gt_status add_fixed_fields(gt_kernel *kernel) {
    gt_problem usual = {.op = &kernel->op};
    memcpy(usual.field, kernel->usual_fields, sizeof usual.field);
    size_t length = strlen(kernel->op.name) + (size_t)4 * LONGEST_NUMBER;
    for (int i = 0; i < kernel->argument_count && kernel->op.field_count < GT_MAX_FIELDS; i++) {
        int64_t value;
        if (length + LONGEST_FIELD_NAME + LONGEST_NUMBER + 2 >= GT_KEY_SIZE)
            break;
        if (!is_fixed(&usual, &kernel->arguments[i], &value))
            continue;
        GT_TRY(add_field(kernel, i, value));
        length += snprintf(NULL, 0, " %s=%" PRId64, kernel->fields[kernel->op.field_count - 1].name,
                           value);
    }
    return GT_OK;
}

static gt_status describe_fields(gt_kernel *kernel) {
    static const gt_field common[] = {GT_COMMON_FIELDS};
    static const char *const axes[] = {"size_x", "size_y", "size_z"};
    memcpy(kernel->fields, common, sizeof common);
    const gt_kernel_argument *output = kernel->arguments;
    while (!output->is_output)
        output++;
    gt_field *dtype = &kernel->fields[GT_FIELD_DTYPE];
    dtype->initial = output->element->kind == GT_FLOATING ? output->element->dtype : GT_I32;
    dtype->least = dtype->most = dtype->initial;
    kernel->op.field_count = GT_FIRST_OP_FIELD;
    for (int axis = 0; axis < kernel->dimensions; axis++)
        kernel->fields[kernel->op.field_count++] =
            (gt_field){axes[axis], GT_SIZE, GT_UNSET, 1, GT_LARGEST_SIZE, NULL, "of ProblemSize"};
    return add_fixed_fields(kernel);
}

/* Floating-point numbers are the caller's to change in each run. Whole ones shape the problem. */
static void describe_scalars(gt_kernel *kernel) {
    for (int i = 0; i < kernel->argument_count && kernel->op.scalar_count < GT_MAX_SCALARS; i++) {
        gt_kernel_argument *argument = &kernel->arguments[i];
        const gt_expression *value = &argument->data.value.is;
        gt_object initial;
        if (argument->memory != GT_SCALAR || argument->element->kind != GT_FLOATING ||
            value->uses || gt_evaluate(value, NULL, NULL, &initial) ||
            !gt_object_is_number(initial))
            continue;
        argument->index = kernel->op.scalar_count++;
        kernel->scalars[argument->index] =
            (gt_scalar){argument->name, gt_object_number(initial), true, argument->element->dtype};
    }
}

/* So that a mistake shows when the file is read, by its member. A division by zero only rules out
 * the configuration. */
static gt_status try_formula(const gt_kernel *kernel, const gt_formula *formula,
                             const gt_variables *variables, const gt_element *stored_as) {
    gt_object value = gt_whole(0);
    int64_t stored;
    const char *failure =
        formula->is.root ? gt_evaluate(&formula->is, variables->at, NULL, &value) : NULL;
    if (!failure && stored_as)
        failure = gt_store_element(stored_as, &stored, 0, value);
    if (failure && (!formula->is.uses || !strstr(failure, "zero")))
        return gt_fail_in_formula(kernel, formula, failure);
    return GT_OK;
}

static gt_status try_formulas(const gt_problem *usual) {
    const gt_kernel *kernel = usual->op->kernel;
    int params[GT_MAX_PARAMS];
    gt_variables variables;
    for (int i = 0; i < kernel->variant.param_count; i++)
        params[i] = kernel->params[i].default_value;
    gt_set_variables(&variables, usual, params, UINT32_MAX);
    for (int i = 0; i < kernel->condition_count; i++)
        GT_TRY(try_formula(kernel, &kernel->conditions[i], &variables, NULL));
    for (int axis = 0; axis < 3; axis++) {
        variables.at[GT_BLOCK_SIZE + axis] = gt_whole(1);
        GT_TRY(try_formula(kernel, &kernel->group[axis], &variables, NULL));
    }
    for (int axis = 0; axis < 3; axis++)
        GT_TRY(try_formula(kernel, &kernel->grid[axis], &variables, NULL));
    for (int i = 0; i < kernel->argument_count; i++) {
        const gt_kernel_argument *argument = &kernel->arguments[i];
        if (argument->memory == GT_SCALAR)
            GT_TRY(try_formula(kernel, &argument->data.value, &variables, argument->element));
    }
    return GT_OK;
}

gt_status gt_kernel_describe_op(gt_kernel *kernel) {
    static const gt_shorthand shorthands[] = {{"size", set_size, "the ProblemSize"}, {0}};
    kernel->variant = (gt_variant){.name = "kernel",
                                   .kind = GT_NAIVE,
                                   .sources = kernel->sources,
                                   .params = kernel->params,
                                   .param_count = kernel->variant.param_count,
                                   .suggest = suggest,
                                   .build = gt_kernel_build};
    kernel->variants[0] = &kernel->variant;
    kernel->op = (gt_op){.name = kernel->op.name,
                         .fields = kernel->fields,
                         .usual_fields = kernel->usual_fields,
                         .scalars = kernel->scalars,
                         .variants = kernel->variants,
                         .variant_count = 1,
                         .resolve = resolve,
                         .compute_on_host = refuse_host,
                         .tolerance = given_tolerance,
                         .shorthands = shorthands,
                         .conditions = gt_kernel_conditions,
                         .kernel = kernel};
    for (int axis = 0; axis < 3; axis++)
        kernel->reads[kernel->condition_count] |= (uint32_t)kernel->group[axis].is.uses;
    kernel->helpful_macros = gt_kernel_helpful_macros(kernel);
    describe_scalars(kernel);
    GT_TRY(describe_fields(kernel));
    gt_problem usual;
    gt_problem_init(&usual, &kernel->op);
    GT_TRY(gt_problem_resolve(&usual));
    return try_formulas(&usual);
}
