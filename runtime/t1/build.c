/* From a configuration of a user's kernel to its recipe: one program and one launch. */
#include "kernel.h"

#include <string.h>

/* Kernel Tuner defines these beside the parameters. Each is given only to a kernel that mentions
 * it, so that the others share their binaries between sizes. */
static const char *const helpful_macros[] = {"block_size_x", "block_size_y", "block_size_z",
                                             "grid_size_x",  "grid_size_y",  "grid_size_z",
                                             "kernel_tuner"};

unsigned gt_kernel_helpful_macros(const gt_kernel *kernel) {
    unsigned needed = 0;
    for (int macro = 0; kernel->dimensions > 0 && macro < GT_COUNT(helpful_macros); macro++) {
        bool is_needed = strstr(kernel->program[0], helpful_macros[macro]);
        for (int i = 0; i < kernel->variant.param_count; i++)
            is_needed &= strcmp(kernel->params[i].name, helpful_macros[macro]) != 0;
        needed |= (unsigned)is_needed << macro;
    }
    return needed;
}

void gt_set_variables(gt_variables *variables, const gt_problem *problem, const int *params,
                      uint32_t which) {
    const gt_kernel *kernel = problem->op->kernel;
    for (; which; which &= which - 1) {
        int i = __builtin_ctz(which);
        if (i >= kernel->variant.param_count)
            break;
        variables->at[i] = !params                       ? kernel->values[i]
                           : kernel->params[i].spellings ? kernel->values[i].items[params[i]]
                                                         : gt_whole(params[i]);
    }
    for (int axis = 0; axis < 3; axis++)
        variables->problem_size[axis] =
            gt_whole(axis < kernel->dimensions ? problem->field[GT_FIRST_OP_FIELD + axis] : 1);
    variables->at[GT_PROBLEM_SIZE] = kernel->problem_size_is_list
                                         ? gt_list(variables->problem_size, kernel->dimensions)
                                         : variables->problem_size[0];
}

static bool holds(const gt_formula *condition, const gt_variables *variables) {
    gt_object value;
    return !gt_evaluate(&condition->is, variables->at, NULL, &value) && gt_object_is_true(value);
}

/* `absent` without the formula, and -1 if it gives no size. */
static int64_t size_from(const gt_formula *formula, const gt_variables *variables, int64_t absent) {
    int64_t size = absent;
    if (formula->is.root && gt_evaluate_whole(&formula->is, variables->at, &size))
        return -1;
    return size <= GT_LARGEST_SIZE ? size : -1;
}

static bool group_fits(const gt_kernel *kernel, const gt_variables *variables,
                       const gt_caps *caps) {
    int64_t items = 1;
    for (int axis = 0; axis < 3; axis++)
        items = gt_mul(items, gt_max(0, size_from(&kernel->group[axis], variables, 1)));
    return items >= 1 && items <= caps->group_items;
}

static bool may_hold_later(const gt_kernel *kernel, int condition, const gt_variables *variables,
                           uint32_t known) {
    gt_range ranges[GT_PROBLEM_SIZE + 1];
    for (uint32_t left = kernel->reads[condition]; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        ranges[i] = known >> i & 1 ? gt_range_between(variables->at[i], variables->at[i])
                                   : kernel->ranges[i];
    }
    gt_object size = variables->at[GT_PROBLEM_SIZE];
    ranges[GT_PROBLEM_SIZE] = gt_range_between(size, size);
    return gt_may_be_true(&kernel->conditions[condition].is, ranges);
}

static bool may_hold(const gt_problem *problem, const gt_caps *caps, int condition,
                     const int *params, uint32_t known) {
    const gt_kernel *kernel = problem->op->kernel;
    uint32_t reads = kernel->reads[condition];
    gt_variables variables;
    gt_set_variables(&variables, problem, params, reads & known);
    if (reads & ~known)
        return condition == kernel->condition_count ||
               may_hold_later(kernel, condition, &variables, known);
    return condition < kernel->condition_count ? holds(&kernel->conditions[condition], &variables)
                                               : group_fits(kernel, &variables, caps);
}

gt_conditions gt_kernel_conditions(const gt_problem *problem, const gt_variant *variant) {
    (void)variant;
    const gt_kernel *kernel = problem->op->kernel;
    return (gt_conditions){kernel->condition_count + 1, kernel->reads, may_hold};
}

/* Groups that are only partly needed are launched whole. Less than 1 if there is no grid. */
static int64_t count_groups(const gt_kernel *kernel, const gt_variables *variables, int axis) {
    int64_t group = variables->at[GT_BLOCK_SIZE + axis].whole;
    if (kernel->dimensions == 0 || kernel->grid[axis].is.root) {
        int64_t size = size_from(&kernel->grid[axis], variables, 1);
        return kernel->grid_is_in_items ? gt_ceil_div(size, group) : size;
    }
    int64_t divisor = kernel->divisor_count[axis] > 0 ? 1 : group;
    for (int i = 0; i < kernel->divisor_count[axis]; i++)
        divisor = gt_mul(divisor, gt_max(0, size_from(&kernel->divisors[axis][i], variables, 1)));
    return divisor > 0 ? gt_ceil_div(variables->problem_size[axis].whole, divisor) : 0;
}

static const char *set_geometry(const gt_kernel *kernel, gt_variables *variables,
                                gt_launch *launch) {
    enum { CUDA_GROUP_DEPTH = 64 };
    for (int axis = 0; axis < 3; axis++) {
        int64_t size = size_from(&kernel->group[axis], variables, 1);
        if (size < 1 || size > INT32_MAX ||
            (axis == 2 && kernel->is_cuda && size > CUDA_GROUP_DEPTH))
            return "KernelSpecification.LocalSize gives no size that a group can have";
        launch->group[axis] = (int)size;
        variables->at[GT_BLOCK_SIZE + axis] = gt_whole(size);
    }
    for (int axis = 0; axis < 3; axis++)
        if ((launch->grid[axis] = count_groups(kernel, variables, axis)) < 1)
            return "KernelSpecification.GlobalSize or GridDiv gives no whole number from 1";
    return NULL;
}

/* Dynamic shared memory under CUDA, and an argument under OpenCL. */
static const char *add_local(const gt_kernel *kernel, gt_launch *launch, int64_t bytes) {
    if (bytes < 0)
        return "the size of local or shared memory is no whole number from 0";
    launch->shared_bytes += bytes;
    if (!kernel->is_cuda)
        GT_ARGUMENTS(launch, {GT_ARG_LOCAL, gt_max(bytes, 1)});
    return NULL;
}

/* A constant of any type is passed as the integer with its bits. */
static const char *add_constant(const gt_kernel_argument *argument, const gt_variables *variables,
                                gt_launch *launch) {
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
    } bits;
    gt_object value;
    if (gt_evaluate(&argument->data.value.is, variables->at, NULL, &value) ||
        gt_store_element(argument->element, &bits, 0, value))
        return "a scalar's FillValue gives nothing that its Type can hold";
    int bytes = argument->element->bytes;
    GT_ARGUMENTS(launch, bytes == 1   ? (gt_argument){GT_ARG_BYTE, bits.i8}
                         : bytes == 2 ? (gt_argument){GT_ARG_SHORT, bits.i16}
                         : bytes == 4 ? gt_int(bits.i32)
                                      : gt_long(bits.i64));
    return NULL;
}

static const char *add_argument(const gt_problem *problem, const gt_kernel_argument *argument,
                                const gt_variables *variables, gt_recipe *recipe) {
    gt_launch *launch = recipe->launches;
    int index = argument->index;
    if (argument->memory == GT_LOCAL)
        return add_local(problem->op->kernel, launch,
                         size_from(&argument->size, variables, 0) * argument->lanes *
                             argument->element->bytes);
    if (index < 0)
        return add_constant(argument, variables, launch);
    if (argument->fills_symbol)
        recipe->symbols[recipe->symbol_count++] =
            (gt_symbol_fill){argument->name, index, gt_operand_bytes(problem, index)};
    if (argument->memory != GT_SYMBOL)
        GT_ARGUMENTS(launch,
                     argument->memory == GT_SCALAR ? gt_scalar_arg(index) : gt_operand_arg(index));
    return NULL;
}

static void add_program(const gt_kernel *kernel, const int *params, gt_recipe *recipe) {
    const gt_launch *launch = recipe->launches;
    gt_program *program = &recipe->programs[gt_add_plain_program(recipe, kernel->program)];
    program->options = kernel->options;
    program->entry = kernel->entry;
    for (int i = 0; i < kernel->variant.param_count; i++) {
        const gt_param *param = &kernel->params[i];
        gt_define(recipe, param->name, param->spellings ? 0 : params[i]);
        if (param->spellings)
            program->defines[i].text = param->spellings[params[i]].macro;
    }
    for (int macro = 0; macro < GT_COUNT(helpful_macros); macro++)
        if (kernel->helpful_macros >> macro & 1)
            gt_define(recipe, helpful_macros[macro],
                      macro < 3   ? launch->group[macro]
                      : macro < 6 ? launch->grid[macro - 3]
                                  : 1);
}

const char *gt_kernel_build(const gt_problem *problem, const gt_caps *caps, const int *params,
                            gt_recipe *recipe) {
    const gt_kernel *kernel = problem->op->kernel;
    if (kernel->is_cuda != caps->is_cuda)
        return kernel->is_cuda ? "its Language is CUDA, and this is an OpenCL device"
                               : "its Language is OpenCL, and this is a CUDA device";
    gt_variables variables;
    gt_set_variables(&variables, problem, params, UINT32_MAX);
    for (int i = 0; i < kernel->condition_count; i++)
        if (!holds(&kernel->conditions[i], &variables))
            return kernel->refusals[i];

    gt_launch *launch = gt_add_launch(recipe, 0, kernel->entry, 1, 1);
    launch->takes_no_offsets = true;
    const char *refusal = set_geometry(kernel, &variables, launch);
    for (int i = 0; i < kernel->argument_count && !refusal; i++)
        refusal = add_argument(problem, &kernel->arguments[i], &variables, recipe);
    int64_t shared_bytes = refusal ? 0 : size_from(&kernel->shared_bytes, &variables, 0);
    if (shared_bytes != 0)
        refusal = add_local(kernel, launch, shared_bytes);
    if (!refusal)
        add_program(kernel, params, recipe);
    return refusal;
}
