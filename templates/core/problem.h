/* A problem is an op and a value for each of that op's named fields. */
#ifndef GT_PROBLEM_H
#define GT_PROBLEM_H

#include "operand.h"
#include "status.h"
#include "util.h"

typedef struct gt_op gt_op;

enum { GT_MAX_FIELDS = 40, GT_KEY_SIZE = 512, GT_PROBLEM_TEXT_SIZE = 768, GT_VECTOR_BYTES = 16 };

/* Every op's table begins with these two fields: see GT_COMMON_FIELDS. */
enum { GT_FIELD_DTYPE, GT_FIELD_UNALIGNED, GT_FIRST_OP_FIELD };

/* A field holds this until it is set, if it has no fixed default. */
#define GT_UNSET INT64_MIN
#define GT_LARGEST_SIZE (INT64_C(1) << 40)

typedef enum {
    GT_OPTION,   /* in the key; problems that differ in it are not neighbours */
    GT_SWITCH,   /* an option that is 0 or 1 */
    GT_EPILOGUE, /* in the key, but it only changes the last step, so a close neighbour may differ
                  */
    GT_SIZE,     /* in the key; problems that differ a little in it are neighbours */
    GT_STRIDE,   /* not in the key; dense when unset */
    GT_REQUEST,  /* a switch that resolving turns into other fields, and clears */
    GT_RESULT    /* worked out by the op, for callers to read */
} gt_field_kind;

typedef struct {
    const char *name;
    gt_field_kind kind;
    int64_t initial; /* an option or size without one is required */
    int64_t least, most;
    const char *const *choices; /* "name|alias|alias" for each value, or NULL for a number */
    const char *help;
} gt_field;

#define GT_COMMON_FIELDS GT_COMMON_FIELDS_UP_TO(GT_DTYPE_COUNT - 1)
#define GT_COMMON_FIELDS_UP_TO(last_dtype)                                                         \
    [GT_FIELD_DTYPE] =                                                                             \
        {"dtype", GT_OPTION, GT_F32, 0, last_dtype, gt_dtype_names, "element type"},               \
    [GT_FIELD_UNALIGNED] = {                                                                       \
        "unaligned", GT_SWITCH, 0, 0, 1, NULL, "operands may start off a 16-byte boundary"}

/* For ops that can end with output = activation(output + bias). The bias is then the last operand.
 */
#define GT_BIAS_FIELD(help)                                                                        \
    { "bias", GT_EPILOGUE, 0, 0, 1, NULL, help }

typedef struct {
    const gt_op *op;
    int64_t field[GT_MAX_FIELDS];

    /* Filled by gt_problem_resolve. */
    gt_operand operand[GT_MAX_OPERANDS];
    int operand_count;
    int output; /* the first operand that is written */
    double flops;
    double bytes; /* the least traffic: each operand once */
} gt_problem;

void gt_problem_init(gt_problem *problem, const gt_op *op);

/* The index of a field, or -1. Hyphens in `name` count as underscores. */
int gt_field_index(const gt_op *op, const char *name);

/* A field's value, or 0 if the op has no such field. */
int64_t gt_problem_field(const gt_problem *problem, const char *name);

gt_status gt_problem_set(gt_problem *problem, int field, int64_t value);

/* Sets a field, or several through one of the op's shorthands such as "size". */
gt_status gt_problem_set_text(gt_problem *problem, const char *name, const char *text);

/* Writes a field's value as a number or as the name of a choice. */
void gt_field_text(const gt_problem *problem, int field, char text[static 32]);

/* Checks the problem and fills in what follows from its fields. Everything below needs this. */
gt_status gt_problem_resolve(gt_problem *problem);

typedef struct {
    const char *name;
    int64_t value;
} gt_setting;

/* Makes and resolves a problem in one step. */
gt_status gt_problem_from_settings(gt_problem *problem, const char *op, const gt_setting *settings,
                                   int count);

/* For an op's `resolve`: appends a bias of `count` elements to the operands. */
void gt_problem_add_bias(gt_problem *problem, int64_t count);

/* Forgets strides and alignment, so that sizes can change; the problem must be resolved again. A
 * stride of 0, which shares one operand across a batch, stays. */
void gt_problem_make_dense(gt_problem *problem);

/* Resolved relatives of a problem, as its op's `shrink` and `make_ragged` give them. False if the
 * op has none to give. */
bool gt_problem_shrink(const gt_problem *problem, int factor, gt_problem *smaller);
bool gt_problem_make_ragged(const gt_problem *problem, uint64_t *random, gt_problem *ragged);

/* The canonical key: the op, then each option and size that is not at its default. */
void gt_problem_key(const gt_problem *problem, char key[static GT_KEY_SIZE]);

/* The key without the sizes and the epilogue. */
void gt_problem_family(const gt_problem *problem, char key[static GT_KEY_SIZE]);

/* The key with the strides too: all that another process needs to make the same problem. */
void gt_problem_text(const gt_problem *problem, char text[static GT_PROBLEM_TEXT_SIZE]);

/* The inverse of gt_problem_key and gt_problem_text. The result is not yet resolved. */
gt_status gt_problem_from_key(gt_problem *problem, const char *key);

/* The largest log2 ratio between sizes, or infinity where an option differs. */
double gt_problem_distance(const gt_problem *a, const gt_problem *b);

static inline bool gt_field_is_in_key(const gt_field *field) {
    return field->kind != GT_STRIDE && field->kind != GT_RESULT;
}

static inline bool gt_field_is_switch(const gt_field *field) {
    return field->kind == GT_SWITCH || field->kind == GT_REQUEST ||
           (field->kind == GT_EPILOGUE && !field->choices);
}

/* The `dtype` field: the type that kernels are built for. Each operand has its own. */
static inline gt_dtype gt_problem_dtype(const gt_problem *problem) {
    return (gt_dtype)problem->field[GT_FIELD_DTYPE];
}

static inline int gt_element_bytes(const gt_problem *problem) {
    return gt_dtype_bytes(gt_problem_dtype(problem));
}

/* The size of what kernels compute in. */
static inline int gt_sum_bytes(const gt_problem *problem) {
    return gt_dtype_bytes(gt_arithmetic_dtype(gt_problem_dtype(problem)));
}

/* types.cl's VEC: how many of those a vector holds. */
static inline int gt_vector_length(const gt_problem *problem) {
    return GT_VECTOR_BYTES / gt_sum_bytes(problem);
}

static inline int64_t gt_operand_bytes(const gt_problem *problem, int operand) {
    return gt_operand_span(&problem->operand[operand]);
}

/* Whether a run of so many elements, from an operand's start, is whole, aligned 16-byte vectors. */
bool gt_run_is_aligned(const gt_problem *problem, int64_t elements);

/* Whether every row of the operand is made of whole, aligned 16-byte vectors. */
bool gt_operand_is_aligned(const gt_problem *problem, int operand);

/* Whether a run with these scalars reads the operand, and whether it reads or writes it. */
bool gt_operand_is_read(const gt_problem *problem, int operand, const gt_number *scalars);
bool gt_operand_is_used(const gt_problem *problem, int operand, const gt_number *scalars);

/* The values of the op's scalars, which `packed` holds as the members of a C structure would lie.
 * NULL gives their defaults. */
void gt_read_scalars(const gt_problem *problem, const void *packed, gt_number *values);

#endif
