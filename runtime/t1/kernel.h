/* A user's own kernel, as a T1 file describes it. It is one more op, with one variant.
 *
 *     T1 file, kernel, headers --snapshot.c--> one text --read*.c--> gt_kernel --op.c--> gt_op
 *
 * The one text, the snapshot, is what other processes are given. So they all have the same kernel,
 * whatever is edited meanwhile. */
#ifndef GT_KERNEL_H
#define GT_KERNEL_H

#include "expression.h"
#include "op.h"

enum { GT_MAX_CONDITIONS = 256, GT_MAX_DIVISORS = 8 };

/* The variables of expressions: the parameters, and then these. */
enum {
    GT_PROBLEM_SIZE = GT_MAX_PARAMS,
    GT_BLOCK_SIZE, /* and the next two */
    GT_ELEMENT_INDEX = GT_BLOCK_SIZE + 3,
    GT_VARIABLE_COUNT
};

typedef struct {
    const char *name;
    int bytes;
    enum { GT_SIGNED, GT_UNSIGNED, GT_FLOATING } kind;
    gt_dtype dtype; /* GT_BYTES where none fits */
} gt_element;

/* An expression, and the member that it came from. It has no root if that is absent. */
typedef struct {
    gt_expression is;
    const char *member;
} gt_formula;

typedef struct {
    enum { GT_NO_DATA, GT_CONSTANT, GT_UNIFORM, GT_NORMAL, GT_GENERATOR, GT_RAW_FILE } kind;
    gt_formula value; /* the constant, the uniform range's end, or the generator */
    const char *path;
    int64_t seed;
    const char *member;
} gt_data;

/* In the order of T1's ValidationMethod. */
typedef enum { GT_SUM_OF_DIFFERENCES, GT_EACH_DIFFERENCE, GT_EACH_RATIO, GT_ROUNDING } gt_method;

typedef struct {
    const char *name;
    enum { GT_SCALAR, GT_VECTOR, GT_LOCAL, GT_SYMBOL } memory;
    const gt_element *element;
    int lanes;       /* elements in one item, as 4 for float4 */
    gt_formula size; /* in items */
    gt_data data;
    bool is_output, is_write_only, fills_symbol;
    int index; /* of its operand or its run-time scalar, or -1 */

    gt_data reference;
    gt_method method;
    double threshold;
} gt_kernel_argument;

typedef struct gt_kernel {
    gt_op op;
    gt_arena arena;
    const char *snapshot;
    uint64_t snapshot_hash;
    const char *file;         /* for messages */
    const char *const *paths; /* of the files that it is made from; NULL at the end */

    bool is_cuda;
    const char *entry;
    const char *sources[3];     /* the text, what else times depend on, and NULL */
    const char *program[3];     /* the text, under CUDA a check of its parameters, and NULL */
    const char *const *options; /* NULL at the end */
    unsigned helpful_macros;    /* which of Kernel Tuner's the text mentions */
    double tolerance;           /* relative, or negative to choose one */
    char code_hash[9]; /* in hex: of the text, the options and the shape of a group's work */

    gt_param params[GT_MAX_PARAMS];
    gt_object values[GT_MAX_PARAMS]; /* lists, in the order of each parameter's own */
    gt_range ranges[GT_MAX_PARAMS];
    bool has_default; /* for every parameter that has a choice */
    int condition_count;
    const char *refusals[GT_MAX_CONDITIONS];
    gt_formula conditions[GT_MAX_CONDITIONS];
    uint32_t reads[GT_MAX_CONDITIONS + 1]; /* the last is for the size of a group */

    int dimensions; /* of ProblemSize; 0 without it */
    bool problem_size_is_list, grid_is_in_items;
    gt_formula group[3], grid[3], shared_bytes;
    int divisor_count[3];
    gt_formula divisors[3][GT_MAX_DIVISORS];

    int argument_count, operand_count;
    gt_kernel_argument arguments[GT_MAX_ARGUMENTS];
    const gt_kernel_argument *operands[GT_MAX_OPERANDS];

    /* What `op` points to. */
    gt_variant variant;
    const gt_variant *variants[1];
    gt_field fields[GT_MAX_FIELDS];
    int64_t usual_fields[GT_MAX_FIELDS];
    gt_scalar scalars[GT_MAX_SCALARS];

    struct gt_kernel *next; /* of those that are loaded */
} gt_kernel;

/* These register the op, in place of any earlier one of the kernel. Paths in `text` start from
 * `folder`, and it may be a snapshot. */
gt_status gt_kernel_load_file(const char *path, const gt_op **op);
gt_status gt_kernel_load_text(const char *text, const char *folder, const gt_op **op);

bool gt_kernel_reads_file(const gt_kernel *kernel, const char *path);

/* Whether a stored row's source hash, which begins with `code_hash`, is of the kernel as it is now.
 * A configuration that was right before an edit may be wrong after it. */
bool gt_kernel_has_code(const gt_kernel *kernel, const char *source_hash);

/* The steps of loading. The caller frees what they make. */
gt_status gt_kernel_snapshot(const char *text, const char *file, const char *folder,
                             char **snapshot);
gt_status gt_kernel_read(const char *snapshot, gt_kernel **kernel);
gt_status gt_kernel_describe_op(gt_kernel *kernel);
void gt_kernel_free(gt_kernel *kernel);

/* Values for the variables, which point into the structure. */
typedef struct {
    gt_object at[GT_VARIABLE_COUNT];
    gt_object problem_size[3];
} gt_variables;

/* Sets ProblemSize, and the parameters whose bits are in `which`: to their values in `params`, or
 * without those, to their lists. */
void gt_set_variables(gt_variables *variables, const gt_problem *problem, const int *params,
                      uint32_t which);

/* Names the file and the member in front of why a formula has no value. */
gt_status gt_fail_in_formula(const gt_kernel *kernel, const gt_formula *formula, const char *cause);

/* The variant's `build`, and the op's `conditions`. */
const char *gt_kernel_build(const gt_problem *problem, const gt_caps *caps, const int *params,
                            gt_recipe *recipe);
gt_conditions gt_kernel_conditions(const gt_problem *problem, const gt_variant *variant);

/* Which of the macros that Kernel Tuner adds the kernel needs. */
unsigned gt_kernel_helpful_macros(const gt_kernel *kernel);

/* Returns NULL, or why the element type cannot hold the value. */
const char *gt_store_element(const gt_element *element, void *array, int64_t index,
                             gt_object value);
double gt_load_element(const gt_element *element, const void *array, int64_t index);

/* Fills an operand in host memory with its argument's `data`, or with its `reference`. */
gt_status gt_kernel_fill(const gt_problem *problem, int operand, const gt_data *data, void *memory);

#endif
