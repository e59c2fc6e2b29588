#include "problem.h"

#include "op.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_OPERAND_BYTES (INT64_C(1) << 46)

/* Between problems that differ only in their epilogue: next to nothing, but they are not the same.
 */
#define EPILOGUE_DISTANCE 0.01

void gt_problem_init(gt_problem *problem, const gt_op *op) {
    *problem = (gt_problem){.op = op};
    for (int i = 0; i < op->field_count; i++)
        problem->field[i] = op->fields[i].initial;
}

static bool same_name(const char *typed, const char *name) {
    while (*typed && (*typed == *name || (*typed == '-' && *name == '_')))
        typed++, name++;
    return !*typed && !*name;
}

int gt_field_index(const gt_op *op, const char *name) {
    for (int i = 0; i < op->field_count; i++)
        if (same_name(name, op->fields[i].name))
            return i;
    return -1;
}

int64_t gt_problem_field(const gt_problem *problem, const char *name) {
    int index = gt_field_index(problem->op, name);
    return index < 0 ? 0 : problem->field[index];
}

gt_status gt_problem_set(gt_problem *problem, int field, int64_t value) {
    const gt_field *about = &problem->op->fields[field];
    if (about->kind == GT_RESULT)
        return gt_fail(GT_INVALID, "%s follows from the other fields and cannot be set",
                       about->name);
    if (value < about->least || value > about->most)
        return gt_fail(GT_INVALID, "%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                       about->name, value, about->least, about->most);
    problem->field[field] = value;
    return GT_OK;
}

static bool is_spelling_of(const char *text, const char *spellings) {
    for (;;) {
        size_t length = strcspn(spellings, "|");
        if (strlen(text) == length && !strncmp(text, spellings, length))
            return true;
        if (!spellings[length])
            return false;
        spellings += length + 1;
    }
}

static gt_status set_choice(gt_problem *problem, int field, const char *text) {
    const gt_field *about = &problem->op->fields[field];
    char known[256] = "";
    char name[32];
    for (int64_t i = about->least; i <= about->most; i++) {
        const char *choice = about->choices[i];
        if (is_spelling_of(text, choice))
            return gt_problem_set(problem, field, i);
        gt_append(known, sizeof known, "%s%s", *known ? ", " : "", gt_main_spelling(choice, name));
    }
    return gt_fail(GT_INVALID, "%s of %s is '%s', but must be one of %s", about->name,
                   problem->op->name, text, known);
}

gt_status gt_problem_set_text(gt_problem *problem, const char *name, const char *text) {
    const gt_op *op = problem->op;
    for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
        if (same_name(name, shorthand->name))
            return shorthand->set(problem, text);
    int field = gt_field_index(op, name);
    if (field < 0)
        return gt_fail(GT_INVALID, "%s has no field '%s'", op->name, name);
    if (op->fields[field].choices)
        return set_choice(problem, field, text);
    int64_t value;
    if (gt_field_is_switch(&op->fields[field]) && is_spelling_of(text, "true|false"))
        value = *text == 't';
    else if (!gt_parse_int(text, &value))
        return gt_fail(GT_INVALID, "%s is '%s', but must be a whole number", name, text);
    return gt_problem_set(problem, field, value);
}

void gt_field_text(const gt_problem *problem, int field, char text[static 32]) {
    const char *const *choices = problem->op->fields[field].choices;
    int64_t value = problem->field[field];
    if (choices)
        gt_main_spelling(choices[value], text);
    else
        snprintf(text, 32, "%" PRId64, value);
}

static bool is_whole_vectors(gt_dtype dtype, int64_t elements) {
    return elements % (GT_VECTOR_BYTES / gt_dtype_bytes(dtype)) == 0;
}

static bool has_aligned_strides(const gt_operand *operand) {
    for (int axis = 0; axis < 3; axis++)
        if (operand->extent[axis] > 1 && !is_whole_vectors(operand->dtype, operand->stride[axis]))
            return false;
    return true;
}

gt_status gt_problem_resolve(gt_problem *problem) {
    const gt_op *op = problem->op;
    for (int i = 0; i < op->field_count; i++) {
        if (!gt_field_is_in_key(&op->fields[i]) || problem->field[i] != GT_UNSET)
            continue;
        if (!op->usual_fields)
            return gt_fail(GT_INVALID, "%s needs a value for %s", op->name, op->fields[i].name);
        problem->field[i] = op->usual_fields[i];
    }
    GT_TRY(op->resolve(problem));

    problem->bytes = 0;
    problem->output = -1;
    for (int i = 0; i < problem->operand_count; i++) {
        const gt_operand *operand = &problem->operand[i];
        int64_t bytes = gt_mul(gt_operand_elements(operand), gt_dtype_bytes(operand->dtype));
        if (gt_max(bytes, gt_operand_span(operand)) > LARGEST_OPERAND_BYTES)
            return gt_fail(GT_INVALID, "the size is too large: %s of %s would take over 64 TiB",
                           operand->name, op->name);
        problem->bytes += (double)bytes;
        if (problem->output < 0 && gt_operand_is_written(operand))
            problem->output = i;
        /* Odd row lengths show in the key already; odd strides must be made to. */
        if (is_whole_vectors(operand->dtype, operand->extent[3]) && !has_aligned_strides(operand))
            problem->field[GT_FIELD_UNALIGNED] = 1;
    }
    return problem->output < 0 ? gt_fail(GT_INVALID, "%s writes no operand", op->name) : GT_OK;
}

gt_status gt_problem_from_settings(gt_problem *problem, const char *op, const gt_setting *settings,
                                   int count) {
    const gt_op *found;
    GT_TRY(gt_op_find(op, &found));
    gt_problem_init(problem, found);
    for (int i = 0; i < count; i++) {
        int field = gt_field_index(found, settings[i].name);
        if (field < 0)
            return gt_fail(GT_INVALID, "%s has no field '%s'", op, settings[i].name);
        GT_TRY(gt_problem_set(problem, field, settings[i].value));
    }
    return gt_problem_resolve(problem);
}

void gt_problem_add_bias(gt_problem *problem, int64_t count) {
    problem->operand[problem->operand_count++] = (gt_operand){.name = "bias",
                                                              .dtype = gt_problem_dtype(problem),
                                                              .access = GT_READ,
                                                              .extent = {1, 1, 1, count}};
}

void gt_problem_make_dense(gt_problem *problem) {
    problem->field[GT_FIELD_UNALIGNED] = 0;
    for (int i = 0; i < problem->op->field_count; i++)
        if (problem->op->fields[i].kind == GT_STRIDE && problem->field[i] != 0)
            problem->field[i] = GT_UNSET;
}

/* A dense copy that is as aligned as the problem. */
static gt_problem without_strides(const gt_problem *problem) {
    gt_problem copy = *problem;
    gt_problem_make_dense(&copy);
    copy.field[GT_FIELD_UNALIGNED] = problem->field[GT_FIELD_UNALIGNED];
    return copy;
}

bool gt_problem_shrink(const gt_problem *problem, int factor, gt_problem *smaller) {
    *smaller = without_strides(problem);
    return problem->op->shrink && problem->op->shrink(smaller, factor) &&
           gt_problem_resolve(smaller) == GT_OK;
}

bool gt_problem_make_ragged(const gt_problem *problem, uint64_t *random, gt_problem *ragged) {
    if (!problem->op->make_ragged)
        return false;
    *ragged = without_strides(problem);
    problem->op->make_ragged(ragged, random);
    return gt_problem_resolve(ragged) == GT_OK;
}

/* `kinds` has a bit for each kind of field to write. */
static void write_fields(const gt_problem *problem, unsigned kinds, char *text, size_t size) {
    const gt_op *op = problem->op;
    snprintf(text, size, "%s", op->name);
    for (int step = 0; step < op->field_count; step++) {
        int i = (step + GT_FIRST_OP_FIELD) % op->field_count; /* sizes read best first */
        if (!(kinds >> op->fields[i].kind & 1) || problem->field[i] == op->fields[i].initial)
            continue;
        char value[32];
        gt_field_text(problem, i, value);
        gt_append(text, size, " %s=%s", op->fields[i].name, value);
    }
}

enum {
    FAMILY_KINDS = 1 << GT_OPTION | 1 << GT_SWITCH | 1 << GT_REQUEST,
    KEY_KINDS = FAMILY_KINDS | 1 << GT_SIZE | 1 << GT_EPILOGUE
};

void gt_problem_key(const gt_problem *problem, char key[static GT_KEY_SIZE]) {
    write_fields(problem, KEY_KINDS, key, GT_KEY_SIZE);
}

void gt_problem_family(const gt_problem *problem, char key[static GT_KEY_SIZE]) {
    write_fields(problem, FAMILY_KINDS, key, GT_KEY_SIZE);
}

void gt_problem_text(const gt_problem *problem, char text[static GT_PROBLEM_TEXT_SIZE]) {
    write_fields(problem, KEY_KINDS | 1 << GT_STRIDE, text, GT_PROBLEM_TEXT_SIZE);
}

gt_status gt_problem_from_key(gt_problem *problem, const char *key) {
    char words[GT_PROBLEM_TEXT_SIZE];
    char *rest = words;
    const char *name;
    const char *value;
    size_t length = strlen(key);
    if (length >= sizeof words)
        return gt_fail(GT_INVALID, "a problem's key is too long: '%.40s...'", key);
    memcpy(words, key, length + 1);
    if (!gt_next_pair(&rest, &name, &value))
        return gt_fail(GT_INVALID, "a problem's key is empty");
    const gt_op *op;
    GT_TRY(gt_op_find(name, &op));
    gt_problem_init(problem, op);
    while (gt_next_pair(&rest, &name, &value))
        GT_TRY(gt_problem_set_text(problem, name, value ? value : ""));
    return GT_OK;
}

double gt_problem_distance(const gt_problem *a, const gt_problem *b) {
    if (a->op != b->op)
        return INFINITY;
    double distance = 0;
    for (int i = 0; i < a->op->field_count; i++) {
        if (a->field[i] == b->field[i] || !gt_field_is_in_key(&a->op->fields[i]))
            continue;
        if (a->op->fields[i].kind == GT_EPILOGUE) {
            distance = fmax(distance, EPILOGUE_DISTANCE);
            continue;
        }
        if (a->op->fields[i].kind != GT_SIZE || a->field[i] <= 0 || b->field[i] <= 0)
            return INFINITY;
        distance = fmax(distance, fabs(log2((double)a->field[i] / (double)b->field[i])));
    }
    return distance;
}

bool gt_run_is_aligned(const gt_problem *problem, int64_t elements) {
    return !problem->field[GT_FIELD_UNALIGNED] &&
           is_whole_vectors(gt_problem_dtype(problem), elements);
}

bool gt_operand_is_aligned(const gt_problem *problem, int operand) {
    const gt_operand *about = &problem->operand[operand];
    return !problem->field[GT_FIELD_UNALIGNED] && is_whole_vectors(about->dtype, about->extent[3]);
}

bool gt_operand_is_read(const gt_problem *problem, int operand, const gt_number *scalars) {
    const gt_operand *about = &problem->operand[operand];
    return about->access & GT_READ && gt_operand_elements(about) > 0 &&
           gt_operand_elements(&problem->operand[problem->output]) > 0 &&
           (!about->scaled_by || scalars[about->scaled_by - problem->op->scalars] != 0);
}

bool gt_operand_is_used(const gt_problem *problem, int operand, const gt_number *scalars) {
    const gt_operand *about = &problem->operand[operand];
    return gt_operand_is_written(about) ? gt_operand_elements(about) > 0
                                        : gt_operand_is_read(problem, operand, scalars);
}

void gt_read_scalars(const gt_problem *problem, const void *packed, gt_number *values) {
    int64_t offset = 0;
    for (int i = 0; i < problem->op->scalar_count; i++) {
        const gt_scalar *scalar = &problem->op->scalars[i];
        gt_dtype dtype = gt_scalar_dtype(scalar, gt_problem_dtype(problem));
        int bytes = gt_dtype_bytes(dtype);
        offset = gt_round_up(offset, gt_dtype_is_complex(dtype) ? bytes / 2 : bytes);
        values[i] =
            packed ? gt_load_number(dtype, (const char *)packed + offset, 0) : scalar->initial;
        offset += bytes;
    }
}
