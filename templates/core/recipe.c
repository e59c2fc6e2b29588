#include "recipe.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void gt_recipe_init(gt_recipe *recipe) {
    /* The arrays are large, and the tuner makes a recipe for each point of a search space. */
    memset(recipe, 0, offsetof(gt_recipe, programs));
}

int gt_add_plain_program(gt_recipe *recipe, const char *const *sources) {
    assert(recipe->program_count < GT_MAX_PROGRAMS);
    gt_program *program = &recipe->programs[recipe->program_count];
    program->sources = sources;
    program->options = NULL;
    program->entry = NULL;
    program->define_count = 0;
    return recipe->program_count++;
}

int gt_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources) {
    static const char *const type_macros[GT_DTYPE_COUNT] = {"IS_F32",  "IS_F64", "IS_I32", "IS_F16",
                                                            "IS_BF16", "IS_C64", "IS_C128"};
    int program = gt_add_plain_program(recipe, sources);
    gt_define(recipe, type_macros[gt_problem_dtype(problem)], 1);
    return program;
}

static void add_define(gt_recipe *recipe, const char *name, int64_t value, bool in_capitals) {
    gt_program *program = &recipe->programs[recipe->program_count - 1];
    assert(program->define_count < GT_MAX_DEFINES);
    program->defines[program->define_count].name = name;
    program->defines[program->define_count].value = value;
    program->defines[program->define_count].text = NULL;
    program->defines[program->define_count++].in_capitals = in_capitals;
}

void gt_define(gt_recipe *recipe, const char *name, int64_t value) {
    add_define(recipe, name, value, false);
}

void gt_define_in_capitals(gt_recipe *recipe, const char *name, int64_t value) {
    add_define(recipe, name, value, true);
}

gt_launch *gt_add_launch(gt_recipe *recipe, int program, const char *entry, int64_t groups,
                         int group_items) {
    assert(recipe->launch_count < GT_MAX_LAUNCHES);
    gt_launch *launch = &recipe->launches[recipe->launch_count++];
    memset(launch, 0, offsetof(gt_launch, arguments));
    launch->program = program;
    launch->entry = entry;
    launch->grid[0] = groups;
    launch->group[0] = group_items;
    launch->grid[1] = launch->grid[2] = launch->group[1] = launch->group[2] = 1;
    return launch;
}

void gt_add_arguments(gt_launch *launch, const gt_argument *arguments, int count) {
    assert(launch->argument_count + count <= GT_MAX_ARGUMENTS);
    memcpy(launch->arguments + launch->argument_count, arguments, count * sizeof *arguments);
    launch->argument_count += count;
}

int64_t gt_add_workspace(gt_recipe *recipe, int64_t bytes) {
    int64_t offset = gt_round_up(recipe->workspace_bytes, 256);
    recipe->workspace_bytes = gt_add(offset, bytes);
    return offset;
}

gt_argument gt_add_tensor_map(gt_recipe *recipe, const gt_tensor_map *map) {
    assert(recipe->map_count < GT_MAX_TENSOR_MAPS);
    recipe->maps[recipe->map_count] = *map;
    return (gt_argument){GT_ARG_TENSOR_MAP, recipe->map_count++};
}

bool gt_rely_on_alignment(gt_recipe *recipe, const gt_problem *problem, gt_argument start,
                          bool aligned) {
    if (aligned && start.kind == GT_ARG_OPERAND && gt_element_bytes(problem) < GT_VECTOR_BYTES)
        recipe->aligned_operands |= 1U << start.value;
    return aligned;
}

int gt_access_width(gt_recipe *recipe, const gt_problem *problem, gt_argument start, bool aligned) {
    return gt_rely_on_alignment(recipe, problem, start, aligned) ? gt_vector_length(problem) : 1;
}

int gt_vector_width(gt_recipe *recipe, const gt_problem *problem, int operand) {
    return gt_access_width(recipe, problem, gt_operand_arg(operand),
                           gt_operand_is_aligned(problem, operand));
}

bool gt_is_dialect_option(const char *option) {
    return !strncmp(option + strspn(option, "-"), "std=", 4);
}

static char *write_program(const gt_program *program, const char *const *sources) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    /* Not as -D options, which would also reach NVRTC's built-in header. */
    for (int i = 0; i < program->define_count; i++) {
        fputs("#define ", stream);
        for (const char *c = program->defines[i].name; *c; c++)
            fputc(program->defines[i].in_capitals && *c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c,
                  stream);
        if (program->defines[i].text)
            fprintf(stream, " %s\n", program->defines[i].text);
        else
            fprintf(stream, " %" PRId64 "\n", program->defines[i].value);
    }
    for (const char *const *source = sources; *source; source++)
        fputs(*source, stream);
    bool failed = ferror(stream);
    if (fclose(stream) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

char *gt_program_text(const gt_program *program) {
    return write_program(program, program->sources);
}

char *gt_program_defines(const gt_program *program) {
    return write_program(program, (const char *const[]){NULL});
}

uint64_t gt_sources_hash(const char *const *sources) {
    uint64_t hash = 0;
    for (; *sources; sources++)
        hash = gt_hash_text(hash, *sources);
    return hash;
}

uint64_t gt_program_hash(const gt_program *program) {
    uint64_t hash = gt_sources_hash(program->sources);
    for (int i = 0; i < program->define_count; i++) {
        hash = gt_hash_text(hash + program->defines[i].in_capitals, program->defines[i].name);
        hash = gt_hash(hash, &program->defines[i].value, sizeof(int64_t));
        if (program->defines[i].text)
            hash = gt_hash_text(hash, program->defines[i].text);
    }
    return program->entry ? gt_hash_text(hash + gt_sources_hash(program->options), program->entry)
                          : hash;
}
