/* A snapshot's KernelSpecification, but for the arguments. Files written for KTT give the grid as
 * GlobalSize. Those for Kernel Tuner have a ProblemSize, and divide it. */
#include "members.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 64 };

static const char *const axes[] = {"X", "Y", "Z"};

static gt_status read_problem_size(gt_kernel *kernel, const gt_member_at *specification) {
    gt_member_at at = gt_child(specification, "ProblemSize");
    if (!at.json)
        return GT_OK;
    kernel->problem_size_is_list = cJSON_IsArray(at.json);
    kernel->dimensions = 1;
    if (kernel->problem_size_is_list)
        GT_TRY(gt_need_list(&at, 3, &kernel->dimensions));
    for (int axis = 0; axis < kernel->dimensions; axis++) {
        gt_member_at item = kernel->problem_size_is_list ? gt_item(&at, axis) : at;
        gt_object size;
        GT_TRY(gt_read_constant(kernel, &item, &size));
        if (size.kind != GT_IS_INT || size.whole < 1 || size.whole > GT_LARGEST_SIZE)
            return gt_fail_at(&item, " must be a whole number from 1 to 2^40");
        kernel->usual_fields[GT_FIRST_OP_FIELD + axis] = size.whole;
    }
    return GT_OK;
}

static gt_status read_axes(gt_kernel *kernel, const gt_member_at *at, int names,
                           gt_formula formulas[static 3]) {
    GT_TRY(gt_need_object(at));
    for (int axis = 0; axis < 3; axis++) {
        gt_member_at size = gt_child(at, axes[axis]);
        if (axis == 0)
            GT_TRY(gt_need_member(&size));
        GT_TRY(gt_read_formula(kernel, &size, names, &formulas[axis]));
    }
    return GT_OK;
}

static gt_status read_divisors(gt_kernel *kernel, const gt_member_at *specification, int axis) {
    char name[16];
    snprintf(name, sizeof name, "GridDiv%s", axes[axis]);
    gt_member_at list = gt_child(specification, name);
    GT_TRY(gt_need_list(&list, GT_MAX_DIVISORS, &kernel->divisor_count[axis]));
    if (kernel->divisor_count[axis] > 0 && kernel->dimensions == 0)
        return gt_fail_at(specification, ".ProblemSize is missing, for %s to divide", name);
    for (int i = 0; i < kernel->divisor_count[axis]; i++) {
        gt_member_at item = gt_item(&list, i);
        GT_TRY(gt_read_formula(kernel, &item, GT_SIZE_NAMES | GT_PARAM_NAMES | GT_BLOCK_NAMES,
                               &kernel->divisors[axis][i]));
    }
    return GT_OK;
}

/* Beside a ProblemSize, GlobalSize may be stale, and counts only where it follows that. */
static gt_status read_grid(gt_kernel *kernel, const gt_member_at *specification) {
    static const char *const units[] = {"OpenCL", "CUDA", "Vulkan", NULL};
    gt_member_at global = gt_child(specification, "GlobalSize");
    int unit = kernel->is_cuda;
    GT_TRY(gt_read_choice_member(specification, "GlobalSizeType", units, &unit));
    kernel->grid_is_in_items = unit == 0;
    for (int axis = 0; axis < 3; axis++)
        GT_TRY(read_divisors(kernel, specification, axis));
    if (kernel->dimensions == 0)
        return read_axes(kernel, &global, GT_PARAM_NAMES, kernel->grid);
    for (int axis = 0; axis < 3; axis++) {
        gt_member_at size = gt_child(&global, axes[axis]);
        const char *text = cJSON_GetStringValue(size.json);
        if (kernel->divisor_count[axis] == 0 && text && strstr(text, "ProblemSize"))
            GT_TRY(gt_read_formula(kernel, &size, GT_SIZE_NAMES | GT_PARAM_NAMES | GT_BLOCK_NAMES,
                                   &kernel->grid[axis]));
    }
    return GT_OK;
}

static gt_status read_launch(gt_kernel *kernel, const gt_member_at *specification) {
    gt_member_at local = gt_child(specification, "LocalSize");
    gt_member_at shared = gt_child(specification, "SharedMemory");
    GT_TRY(read_axes(kernel, &local, GT_SIZE_NAMES | GT_PARAM_NAMES, kernel->group));
    GT_TRY(gt_read_formula(kernel, &shared, GT_SIZE_NAMES | GT_PARAM_NAMES, &kernel->shared_bytes));
    return read_grid(kernel, specification);
}

static gt_status read_texts(gt_kernel *kernel, const gt_member_at *resolved, const char *name,
                            int most, const char *const **kept) {
    gt_member_at list = gt_child(resolved, name);
    int count;
    GT_TRY(gt_need_list(&list, most, &count));
    const char **texts = gt_arena_allocate(&kernel->arena, (count + 1) * sizeof *texts);
    if (!(*kept = texts))
        return gt_out_of_memory();
    const cJSON *item;
    cJSON_ArrayForEach(item, list.json) {
        if (!(*texts = cJSON_GetStringValue(item)))
            return gt_fail_at(&list, " must hold strings");
        GT_TRY(gt_keep_text(kernel, texts++));
    }
    return GT_OK;
}

/* "scale.cl:scale". With the colon, it is no built-in op's. */
static gt_status name_op(gt_kernel *kernel, const char *source_name) {
    char *name = gt_arena_print(&kernel->arena, "%.48s:%.64s", source_name, kernel->entry);
    if (!(kernel->op.name = name))
        return gt_out_of_memory();
    for (char *c = name; *c; c++)
        if (!strchr(".-:", *c) && !gt_is_identifier((const char[]){'_', *c, '\0'}))
            *c = '_';
    return GT_OK;
}

static gt_status read_program(gt_kernel *kernel, const gt_member_at *specification,
                              const gt_member_at *resolved) {
    static const char *const languages[] = {"OpenCL", "CUDA", NULL};
    const char *source_name = NULL;
    int language = -1;
    GT_TRY(gt_read_choice_member(specification, "Language", languages, &language));
    kernel->is_cuda = language == 1;
    GT_TRY(gt_read_text_member(specification, "KernelName", &kernel->entry));
    if (!*kernel->entry || strpbrk(kernel->entry, "\n\r\"\\"))
        return gt_fail_at(specification, ".KernelName is '%.80s', which is no kernel's name",
                          kernel->entry);
    GT_TRY(gt_keep_text(kernel, &kernel->entry));
    GT_TRY(gt_read_text_member(resolved, "Source", &kernel->program[0]));
    GT_TRY(gt_keep_text(kernel, &kernel->program[0]));
    GT_TRY(gt_read_text_member(resolved, "SourceName", &source_name));
    GT_TRY(name_op(kernel, source_name));
    kernel->tolerance = -1;
    if (gt_child(specification, "Tolerance").json)
        GT_TRY(gt_read_number_member(specification, "Tolerance", &kernel->tolerance));
    GT_TRY(read_texts(kernel, resolved, "Paths", INT32_MAX, &kernel->paths));
    return read_texts(kernel, resolved, "Options", MOST_OPTIONS, &kernel->options);
}

/* The CUDA driver reads as many arguments as the kernel has, and as many bytes of each, whatever it
 * was given. So the compiler is asked first. */
static gt_status add_signature_check(gt_kernel *kernel) {
    static const char fits[] =
        "#line 1 \"KernelSpecification\"\n"
        "template <class, int...> struct gputune_fits { enum { gputune_do = 0 }; };\n"
        "template <int... gputune_n> struct gputune_fits<void(), gputune_n...> {\n"
        "    enum { gputune_do = 1 }; };\n"
        "template <class gputune_a, class... gputune_b, int gputune_m, int... gputune_n>\n"
        "struct gputune_fits<void(gputune_a, gputune_b...), gputune_m, gputune_n...> {\n"
        "    enum { gputune_do = sizeof(gputune_a) <= gputune_m &&\n"
        "           gputune_fits<void(gputune_b...), gputune_n...>::gputune_do }; };\n";
    char sizes[4 * GT_MAX_ARGUMENTS] = "";
    for (int i = 0; i < kernel->argument_count; i++) {
        const gt_kernel_argument *argument = &kernel->arguments[i];
        if (argument->memory == GT_SCALAR || argument->memory == GT_VECTOR)
            gt_append(sizes, sizeof sizes, ", %d",
                      argument->memory == GT_SCALAR ? argument->element->bytes
                                                    : (int)sizeof(void *));
    }
    kernel->program[1] =
        gt_arena_print(&kernel->arena,
                       "%sstatic_assert(gputune_fits<decltype(%s)%s>::gputune_do, \"the kernel "
                       "takes more or larger arguments than its Arguments give\");\n",
                       fits, kernel->entry, sizes);
    return kernel->program[1] ? GT_OK : gt_out_of_memory();
}

static uint64_t hash_member(uint64_t hash, const gt_member_at *object, const char *name) {
    char *text = cJSON_PrintUnformatted(gt_child(object, name).json);
    hash = gt_hash_text(hash, text ? text : "");
    cJSON_free(text);
    return hash;
}

static uint64_t hash_arguments(uint64_t hash, const cJSON *list) {
    const cJSON *item;
    cJSON_ArrayForEach(item, list) {
        gt_member_at argument = {.json = item};
        bool is_in_file = gt_child(&argument, GT_DATA_BYTES).json;
        for (const cJSON *member = item->child; member; member = member->next)
            if (!is_in_file || strcmp(member->string, "DataSource") != 0)
                hash = hash_member(gt_hash_text(hash, member->string), &argument, member->string);
    }
    return hash;
}

/* Sizes and data are left out, since a winner serves other ones too. */
static void hash_code(gt_kernel *kernel, const gt_member_at *specification,
                      const gt_member_at *resolved) {
    static const char *const members[] = {"LocalSize", "GridDivX", "GridDivY", "GridDivZ"};
    uint64_t hash = hash_member(gt_hash_text(0, kernel->program[0]), resolved, "Options");
    for (int i = 0; i < GT_COUNT(members); i++)
        hash = hash_member(hash, specification, members[i]);
    snprintf(kernel->code_hash, sizeof kernel->code_hash, "%08" PRIx32, (uint32_t)(hash >> 32));
}

bool gt_kernel_has_code(const gt_kernel *kernel, const char *source_hash) {
    return !strncmp(source_hash, kernel->code_hash, strlen(kernel->code_hash));
}

/* All that a trial's time and verdict depend on, but the source and the ProblemSize. Values and
 * conditions only say which trials there are, and where the files lie does not matter. */
static gt_status take_fingerprint(gt_kernel *kernel, const gt_member_at *specification,
                                  const gt_member_at *resolved) {
    static const char *const members[] = {
        "Language", "KernelName", "GlobalSize", "LocalSize",    "GridDivX",
        "GridDivY", "GridDivZ",   "Tolerance",  "SharedMemory", "GlobalSizeType"};
    uint64_t hash = hash_member(hash_member(0, resolved, "Options"), resolved, "DataDigest");
    for (int i = 0; i < GT_COUNT(members); i++)
        hash = hash_member(hash, specification, members[i]);
    hash = hash_arguments(hash, gt_child(specification, "Arguments").json);
    hash = hash_arguments(hash, gt_child(specification, "ReferenceArguments").json);
    for (int i = 0; i < kernel->variant.param_count; i++) {
        char word[GT_VALUE_SIZE];
        const gt_param *param = &kernel->params[i];
        hash = gt_hash_text(hash, param->name);
        if (kernel->has_default)
            hash = gt_hash_text(hash, gt_param_text(param, param->default_value, word));
    }
    kernel->sources[0] = kernel->program[0];
    kernel->sources[1] = gt_arena_print(&kernel->arena, "%016" PRIx64, hash);
    return kernel->sources[1] ? GT_OK : gt_out_of_memory();
}

static gt_status read_document(gt_kernel *kernel, const gt_member_at *top) {
    gt_member_at specification = gt_child(top, "KernelSpecification");
    gt_member_at space = gt_child(top, "ConfigurationSpace");
    gt_member_at resolved = gt_child(top, GT_RESOLVED);
    const char *folder = NULL;
    GT_TRY(gt_need_object(&specification));
    GT_TRY(gt_read_text_member(&resolved, "Folder", &folder));
    GT_TRY(read_program(kernel, &specification, &resolved));
    GT_TRY(read_problem_size(kernel, &specification));
    GT_TRY(gt_read_space(kernel, &space));
    GT_TRY(read_launch(kernel, &specification));
    GT_TRY(gt_read_arguments(kernel, &specification, folder));
    if (kernel->is_cuda)
        GT_TRY(add_signature_check(kernel));
    hash_code(kernel, &specification, &resolved);
    return take_fingerprint(kernel, &specification, &resolved);
}

static gt_status read_snapshot(gt_kernel *kernel, const cJSON *document) {
    gt_member_at top = {.json = document};
    gt_member_at resolved = gt_child(&top, GT_RESOLVED);
    GT_TRY(gt_keep_text(kernel, &kernel->snapshot));
    GT_TRY(gt_read_text_member(&resolved, "File", &kernel->file));
    GT_TRY(gt_keep_text(kernel, &kernel->file));
    gt_status status = read_document(kernel, &top);
    if (status != GT_OK)
        return gt_fail(status, "%s: %s", kernel->file, gt_message());
    return gt_kernel_describe_op(kernel);
}

gt_status gt_kernel_read(const char *snapshot, gt_kernel **kernel) {
    cJSON *document = cJSON_Parse(snapshot);
    gt_kernel *made = calloc(1, sizeof *made);
    gt_status status = document && made ? GT_OK : gt_out_of_memory();
    if (status == GT_OK) {
        made->snapshot = snapshot;
        made->snapshot_hash = gt_hash_text(0, snapshot);
        status = read_snapshot(made, document);
    }
    cJSON_Delete(document);
    if (status == GT_OK)
        *kernel = made;
    else
        gt_kernel_free(made);
    return status;
}

void gt_kernel_free(gt_kernel *kernel) {
    if (kernel)
        gt_arena_free(&kernel->arena);
    free(kernel);
}
