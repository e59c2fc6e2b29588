#include "route.h"

#include <string.h>

gt_status gt_route_load(gt_route *route, gputune_context *context, bool may_compile) {
    const gt_recipe *recipe = &route->recipe;
    gt_device *device = &context->device;
    void *modules[GT_MAX_PROGRAMS] = {0};
    memset(route->kernels, 0, sizeof route->kernels);
    for (int i = 0; i < recipe->program_count; i++) {
        const gt_program *program = &recipe->programs[i];
        route->program_hashes[i] = gt_program_hash(program);
        GT_TRY(
            gt_module_load(context, program, route->program_hashes[i], may_compile, &modules[i]));
    }
    for (int i = 0; i < recipe->symbol_count; i++)
        GT_TRY(device->backend->find_symbol(device, modules[0], recipe->symbols[i].name,
                                            &route->symbols[i]));
    for (int i = 0; i < recipe->launch_count; i++) {
        const gt_launch *launch = &recipe->launches[i];
        gt_status status = device->backend->find_kernel(device, modules[launch->program], launch,
                                                        &route->kernels[i]);
        if (status != GT_OK) {
            gt_route_unload(route, context);
            return status;
        }
    }
    return GT_OK;
}

void gt_route_unload(gt_route *route, gputune_context *context) {
    for (int i = 0; i < GT_MAX_LAUNCHES && route->kernels[i]; i++) {
        context->device.backend->release_kernel(route->kernels[i]);
        route->kernels[i] = NULL;
    }
}

static void bind_number(gt_value *value, gt_dtype dtype, gt_number number) {
    value->size = (size_t)gt_dtype_bytes(dtype);
    gt_store_number(dtype, &value->bytes, 0, number);
}

static void bind(gt_value *value, gt_argument argument, const gt_recipe *recipe,
                 const gt_run *run) {
    value->size = 0;
    value->map = NULL;
    value->is_local = argument.kind == GT_ARG_LOCAL;
    if (argument.kind == GT_ARG_TENSOR_MAP) {
        value->map = &recipe->maps[argument.value];
        argument = value->map->start;
    }
    switch (argument.kind) {
    case GT_ARG_LOCAL:
        value->size = (size_t)argument.value;
        break;
    case GT_ARG_BYTE:
        value->size = sizeof(int8_t);
        value->bytes.i8 = (int8_t)argument.value;
        break;
    case GT_ARG_SHORT:
        value->size = sizeof(int16_t);
        value->bytes.i16 = (int16_t)argument.value;
        break;
    case GT_ARG_INT:
        value->size = sizeof(int32_t);
        value->bytes.i32 = (int32_t)argument.value;
        break;
    case GT_ARG_LONG:
        value->size = sizeof(int64_t);
        value->bytes.i64 = argument.value;
        break;
    case GT_ARG_ELEMENT:
        bind_number(value, gt_arithmetic_dtype(run->dtype), (double)argument.value);
        break;
    case GT_ARG_SCALAR:
        bind_number(value,
                    run->described ? gt_scalar_dtype(&run->described[argument.value], run->dtype)
                                   : gt_arithmetic_dtype(run->dtype),
                    run->scalars[argument.value]);
        break;
    case GT_ARG_OPERAND:
        value->buffer = run->operands[argument.value];
        break;
    default:
        value->buffer = gt_buffer_at(run->workspace, argument.value);
        break;
    }
}

/* A variable's size may depend on the parameters, and its operand has room for the largest. */
static gt_status fill_symbols(const gt_route *route, const gt_device *device, const gt_run *run) {
    gt_device on_stream = *device;
    on_stream.stream = run->stream;
    for (int i = 0; i < route->recipe.symbol_count; i++) {
        const gt_symbol_fill *fill = &route->recipe.symbols[i];
        GT_TRY(device->backend->copy(&on_stream, route->symbols[i], run->operands[fill->operand],
                                     gt_min(fill->bytes, route->symbols[i].size_bytes)));
    }
    return GT_OK;
}

gt_status gt_route_launch(const gt_route *route, gt_device *device, const gt_run *run) {
    if (route->recipe.symbol_count > 0)
        GT_TRY(fill_symbols(route, device, run));
    for (int i = 0; i < route->recipe.launch_count; i++) {
        const gt_launch *launch = &route->recipe.launches[i];
        if (launch->condition != GT_ALWAYS &&
            (launch->condition == GT_IF_ALPHA) != (run->scalars[0] != 0))
            continue;
        gt_value values[GT_MAX_ARGUMENTS];
        for (int a = 0; a < launch->argument_count; a++)
            bind(&values[a], launch->arguments[a], &route->recipe, run);
        GT_TRY(device->backend->launch(device, route->kernels[i], launch, values, run->stream));
    }
    return GT_OK;
}
