/* A T1 file's Arguments and ReferenceArguments. */
#include "members.h"

#include <stdio.h>
#include <string.h>

enum { MOST_LANES = 16, LARGEST_CUSTOM = 65536 };

static const gt_element elements[] = {
    {"float", 4, GT_FLOATING, GT_F32},  {"double", 8, GT_FLOATING, GT_F64},
    {"half", 2, GT_FLOATING, GT_F16},   {"bfloat16", 2, GT_FLOATING, GT_BF16},
    {"int8", 1, GT_SIGNED, GT_BYTES},   {"uint8", 1, GT_UNSIGNED, GT_BYTES},
    {"int16", 2, GT_SIGNED, GT_BYTES},  {"uint16", 2, GT_UNSIGNED, GT_BYTES},
    {"int32", 4, GT_SIGNED, GT_I32},    {"uint32", 4, GT_UNSIGNED, GT_I32},
    {"int64", 8, GT_SIGNED, GT_BYTES},  {"uint64", 8, GT_UNSIGNED, GT_BYTES},
    {"int", 4, GT_SIGNED, GT_I32},      {"uint", 4, GT_UNSIGNED, GT_I32},
    {"bool", 1, GT_UNSIGNED, GT_BYTES}, {"custom", 1, GT_UNSIGNED, GT_BYTES},
};

/* 4 for the name "float4" and the element float, and 0 for a name of another element. */
static int count_lanes(const char *name, const gt_element *element) {
    size_t length = strlen(element->name);
    int64_t lanes;
    if (strncmp(name, element->name, length) != 0)
        return 0;
    if (!name[length])
        return 1;
    bool is_vector = element->kind == GT_FLOATING && gt_parse_int(name + length, &lanes) &&
                     lanes > 1 && lanes <= MOST_LANES && (lanes & (lanes - 1)) == 0;
    return is_vector ? (int)lanes : 0;
}

static gt_status read_type(const gt_member_at *at, gt_kernel_argument *argument) {
    const char *name = NULL;
    GT_TRY(gt_read_text_member(at, "Type", &name));
    for (int i = 0; i < GT_COUNT(elements) && argument->lanes == 0; i++)
        argument->lanes = count_lanes(name, argument->element = &elements[i]);
    if (argument->lanes == 0)
        return gt_fail_at(at,
                          ".Type is '%.40s', but must be bool, int8 to int64, uint8 to uint64, "
                          "half, float, double, a vector such as float4, or custom",
                          name);
    if (strcmp(name, "custom") != 0)
        return GT_OK;
    double bytes = -1;
    GT_TRY(gt_read_number_member(at, "TypeSize", &bytes));
    if (bytes < 1 || bytes > LARGEST_CUSTOM)
        return gt_fail_at(at, ".TypeSize is %g, but must be from 1 to %d", bytes, LARGEST_CUSTOM);
    argument->lanes = (int)bytes;
    return GT_OK;
}

static gt_status read_data_source(gt_kernel *kernel, const gt_member_at *at, const char *folder,
                                  gt_data *data) {
    gt_member_at source = gt_child(at, "DataSource");
    GT_TRY(gt_need_member(&source));
    if (data->kind == GT_GENERATOR)
        return gt_read_formula(kernel, &source, GT_SIZE_NAMES | GT_INDEX_NAME, &data->value);
    const char *name = NULL;
    GT_TRY(gt_read_text_member(at, "DataSource", &name));
    data->path = *name == '/' ? name : gt_arena_print(&kernel->arena, "%s/%s", folder, name);
    return data->path ? gt_keep_text(kernel, &data->path) : gt_out_of_memory();
}

/* Kernel Tuner's random floats are normal, and KTT's are uniform from 0 to FillValue. */
static gt_status read_data(gt_kernel *kernel, const gt_member_at *at, const char *folder,
                           const gt_kernel_argument *argument, gt_data *data) {
    static const char *const names[] = {"Constant", "Random", "Generator", "BinaryRaw", NULL};
    static const int kinds[] = {GT_CONSTANT, GT_UNIFORM, GT_GENERATOR, GT_RAW_FILE};
    gt_member_at value = gt_child(at, "FillValue");
    int choice = value.json || (argument->is_output && data == &argument->data) ? 0 : -1;
    double seed = 0;
    GT_TRY(gt_read_choice_member(at, "FillType", names, &choice));
    GT_TRY(gt_read_number_member(at, "RandomSeed", &seed));
    *data = (gt_data){.kind = kinds[choice], .member = at->path};
    memcpy(&data->seed, &seed, sizeof seed);
    GT_TRY(gt_keep_text(kernel, &data->member));
    if (data->kind >= GT_GENERATOR)
        return read_data_source(kernel, at, folder, data);
    if (data->kind == GT_UNIFORM && kernel->dimensions && argument->element->kind == GT_FLOATING)
        data->kind = GT_NORMAL;
    return gt_read_formula(kernel, &value, GT_SIZE_NAMES, &data->value);
}

/* An array that is in a file may take its size from that. */
static gt_status read_size(gt_kernel *kernel, const gt_member_at *at,
                           gt_kernel_argument *argument) {
    gt_member_at size = gt_child(at, "Size");
    const cJSON *file_bytes = gt_child(at, GT_DATA_BYTES).json;
    char text[64];
    cJSON from_file = {.type = cJSON_String, .valuestring = text};
    if (!size.json && cJSON_IsNumber(file_bytes)) {
        snprintf(text, sizeof text, "%.0f // %d", file_bytes->valuedouble,
                 argument->lanes * argument->element->bytes);
        size.json = &from_file;
    }
    GT_TRY(gt_need_member(&size));
    return gt_read_formula(kernel, &size, GT_SIZE_NAMES | GT_PARAM_NAMES, &argument->size);
}

static gt_status read_access(const gt_member_at *at, gt_kernel_argument *argument) {
    enum { READ_ONLY, WRITE_ONLY, READ_WRITE };
    static const char *const accesses[] = {"ReadOnly", "WriteOnly", "ReadWrite", NULL};
    const cJSON *output = gt_child(at, "Output").json;
    const char *memory = "";
    bool is_marked = cJSON_IsTrue(output) || (cJSON_IsNumber(output) && output->valuedouble != 0);
    int access = is_marked ? WRITE_ONLY : READ_WRITE;
    GT_TRY(gt_read_choice_member(at, "AccessType", accesses, &access));
    GT_TRY(gt_read_text_member(at, "MemType", &memory));
    argument->fills_symbol = argument->memory == GT_SYMBOL || !strcmp(memory, "Constant");
    argument->is_output = (access != READ_ONLY || is_marked) && !argument->fills_symbol;
    argument->is_write_only = access == WRITE_ONLY;
    return GT_OK;
}

static gt_status read_array(gt_kernel *kernel, const gt_member_at *at, const char *folder,
                            gt_kernel_argument *argument) {
    if (kernel->operand_count == GT_MAX_OPERANDS)
        return gt_fail_at(at, " is one array more than the limit of %d", GT_MAX_OPERANDS);
    if (argument->memory == GT_SYMBOL && !kernel->is_cuda)
        return gt_fail_at(at, ".MemoryType is Symbol, which only CUDA has");
    argument->index = kernel->operand_count;
    kernel->operands[kernel->operand_count++] = argument;
    GT_TRY(read_access(at, argument));
    argument->fills_symbol &= kernel->is_cuda;
    if (argument->fills_symbol && !gt_child(at, "Name").json)
        return gt_fail_at(at, ".Name is missing, and must be that of the symbol to fill");
    GT_TRY(read_size(kernel, at, argument));
    return read_data(kernel, at, folder, argument, &argument->data);
}

static gt_status read_scalar(gt_kernel *kernel, const gt_member_at *at,
                             gt_kernel_argument *argument) {
    gt_member_at value = gt_child(at, "FillValue");
    if (argument->lanes > 1)
        return gt_fail_at(at, ".Type must be that of a single number, since it is a Scalar");
    GT_TRY(gt_need_member(&value));
    return gt_read_formula(kernel, &value, GT_SIZE_NAMES | GT_PARAM_NAMES, &argument->data.value);
}

static gt_status read_argument(gt_kernel *kernel, const gt_member_at *at, const char *folder,
                               gt_kernel_argument *argument) {
    static const char *const memories[] = {"Scalar", "Vector", "Local", "Symbol", NULL};
    char numbered[32];
    const char *name = numbered;
    int memory = -1;
    snprintf(numbered, sizeof numbered, "arg%d", (int)(argument - kernel->arguments));
    GT_TRY(gt_need_object(at));
    GT_TRY(gt_read_text_member(at, "Name", &name));
    GT_TRY(gt_keep_text(kernel, &name));
    GT_TRY(gt_read_choice_member(at, "MemoryType", memories, &memory));
    *argument =
        (gt_kernel_argument){.name = name, .memory = memory, .index = -1, .method = GT_ROUNDING};
    GT_TRY(read_type(at, argument));
    if (memory == GT_SCALAR)
        return read_scalar(kernel, at, argument);
    return memory == GT_LOCAL ? read_size(kernel, at, argument)
                              : read_array(kernel, at, folder, argument);
}

static gt_status read_reference(gt_kernel *kernel, const gt_member_at *at, const char *folder) {
    static const char *const methods[] = {"AbsoluteDifference", "SideBySideComparison",
                                          "SideBySideRelativeComparison", NULL};
    const char *name = NULL;
    GT_TRY(gt_need_object(at));
    GT_TRY(gt_read_text_member(at, "TargetName", &name));
    gt_kernel_argument *target = kernel->arguments;
    const gt_kernel_argument *end = target + kernel->argument_count;
    while (target < end && (!target->is_output || strcmp(target->name, name) != 0))
        target++;
    if (target == end)
        return gt_fail_at(at, ".TargetName is '%.60s', but no output has that Name", name);
    int method = GT_EACH_DIFFERENCE;
    GT_TRY(gt_read_choice_member(at, "ValidationMethod", methods, &method));
    GT_TRY(gt_read_number_member(at, "ValidationThreshold", &target->threshold));
    target->method = gt_child(at, "ValidationThreshold").json ? (gt_method)method : GT_ROUNDING;
    return read_data(kernel, at, folder, target, &target->reference);
}

gt_status gt_read_arguments(gt_kernel *kernel, const gt_member_at *specification,
                            const char *folder) {
    gt_member_at list = gt_child(specification, "Arguments");
    gt_member_at references = gt_child(specification, "ReferenceArguments");
    int outputs = 0;
    int symbols = 0;
    int count;
    GT_TRY(gt_need_member(&list));
    GT_TRY(gt_need_list(&list, GT_MAX_ARGUMENTS - 1, &kernel->argument_count));
    for (int i = 0; i < kernel->argument_count; i++) {
        gt_member_at item = gt_item(&list, i);
        GT_TRY(read_argument(kernel, &item, folder, &kernel->arguments[i]));
        outputs += kernel->arguments[i].is_output;
        symbols += kernel->arguments[i].fills_symbol;
    }
    if (outputs == 0)
        return gt_fail_at(&list, " has no output: give a Vector the AccessType WriteOnly or "
                                 "ReadWrite, so that there is a result to check");
    if (symbols > GT_MAX_SYMBOLS)
        return gt_fail_at(&list, " fills more symbols than the limit of %d", GT_MAX_SYMBOLS);
    GT_TRY(gt_need_list(&references, GT_MAX_OPERANDS, &count));
    for (int i = 0; i < count; i++) {
        gt_member_at item = gt_item(&references, i);
        GT_TRY(read_reference(kernel, &item, folder));
    }
    return GT_OK;
}
