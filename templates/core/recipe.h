/* A recipe is what a variant makes of a problem: programs, a workspace size and launches. */
#ifndef GT_RECIPE_H
#define GT_RECIPE_H

#include "problem.h"

enum {
    GT_MAX_PROGRAMS = 9,
    GT_MAX_DEFINES = 72,
    GT_MAX_LAUNCHES = 100,
    GT_MAX_ARGUMENTS = 48,
    GT_MAX_SYMBOLS = 8,
    GT_MAX_TENSOR_MAPS = 14
};

/* Source text, specialised by #defines. A built-in kernel file op/name.cl, with all that it
 * includes, is gt_source_op_name in sources.h. */
typedef struct {
    const char *const *sources; /* joined as they are; NULL at the end */

    /* Only for a user's kernel, and else NULL. */
    const char *const *options; /* for the compiler; NULL at the end */
    const char *entry;          /* its one kernel, whose name CUDA may mangle */

    int define_count;
    struct {
        const char *name;
        int64_t value;
        const char *text; /* in place of the value, if not NULL */
        bool in_capitals; /* the macro is the name in capitals, as for a built-in parameter */
    } defines[GT_MAX_DEFINES];
} gt_program;

/* The numbers are those of the public gputune_argument_kind. */
typedef enum {
    GT_ARG_INT,        /* `value` as 32 bits */
    GT_ARG_LONG,       /* `value` as 64 bits */
    GT_ARG_ELEMENT,    /* `value` in the type of the problem's sums */
    GT_ARG_SCALAR,     /* the run's scalar number `value` */
    GT_ARG_OPERAND,    /* the run's operand number `value` */
    GT_ARG_WORKSPACE,  /* the workspace from byte `value` on */
    GT_ARG_TENSOR_MAP, /* the recipe's map number `value` */
    GT_ARG_BYTE,       /* `value` as 8 bits */
    GT_ARG_SHORT,      /* `value` as 16 bits */
    GT_ARG_LOCAL       /* under OpenCL, `value` bytes of local memory */
} gt_argument_kind;

typedef struct {
    gt_argument_kind kind;
    int64_t value;
} gt_argument;

#define gt_int(value) ((gt_argument){GT_ARG_INT, (value)})
#define gt_long(value) ((gt_argument){GT_ARG_LONG, (value)})
#define gt_element_value(value) ((gt_argument){GT_ARG_ELEMENT, (value)})
#define gt_scalar_arg(index) ((gt_argument){GT_ARG_SCALAR, (index)})
#define gt_operand_arg(index) ((gt_argument){GT_ARG_OPERAND, (index)})
#define gt_workspace_arg(offset) ((gt_argument){GT_ARG_WORKSPACE, (offset)})

/* A three-dimensional array as Hopper's tensor memory accelerator moves it: in boxes of `box_lines`
 * lines of 128 bytes, swizzled. */
typedef struct {
    gt_argument start; /* an operand or the workspace */
    int element_bytes;
    bool rounds_to_tf32;
    int64_t extent[3]; /* the innermost first */
    int64_t stride[2]; /* of the outer two, in bytes: multiples of 16 */
    int box_lines;
    bool reads_ahead; /* a miss in the L2 cache brings 256 bytes, and not just the line */
} gt_tensor_map;

/* Alpha is a run's first scalar. The numbers are those of the public gputune_condition. */
typedef enum { GT_ALWAYS, GT_IF_ALPHA, GT_IF_NO_ALPHA } gt_condition;

/* The built-in kernels use only the first dimension, the one in which CUDA lets a grid grow past
 * 65,535 groups. */
typedef struct {
    int program;
    const char *entry;
    gt_condition condition;
    /* See prelude.cl. Groups then go to whichever multiprocessors fall free first, and so may lie
     * unevenly: this is not for a few groups with much arithmetic, of which several fit on one. */
    bool is_dependent;
    bool takes_no_offsets; /* under OpenCL, a buffer is then one argument and not two */
    int64_t grid[3];       /* in groups */
    int group[3];          /* in work-items */
    int64_t shared_bytes;  /* the size of the kernel's SHARED_ARRAY */
    int argument_count;
    gt_argument arguments[GT_MAX_ARGUMENTS];
} gt_launch;

static inline int64_t gt_launch_groups(const gt_launch *launch) {
    return gt_mul(gt_mul(launch->grid[0], launch->grid[1]), launch->grid[2]);
}

static inline int64_t gt_launch_group_items(const gt_launch *launch) {
    return gt_mul(gt_mul(launch->group[0], launch->group[1]), launch->group[2]);
}

/* A CUDA variable of the first program, into which an operand is copied before each run. */
typedef struct {
    const char *name;
    int operand;
    int64_t bytes;
} gt_symbol_fill;

typedef struct {
    int64_t workspace_bytes;
    unsigned aligned_operands; /* a bit for each operand that must start on a 16-byte boundary */
    int64_t tiles;   /* the pieces that compute units share the work in, if not the main launch's
                        groups */
    int main_launch; /* those before it prepare the operands */
    int map_count;
    int symbol_count;
    int program_count;
    int launch_count;
    gt_program programs[GT_MAX_PROGRAMS];
    gt_launch launches[GT_MAX_LAUNCHES];
    gt_tensor_map maps[GT_MAX_TENSOR_MAPS];
    gt_symbol_fill symbols[GT_MAX_SYMBOLS];
} gt_recipe;

void gt_recipe_init(gt_recipe *recipe);

/* Adds a program with no defines yet, and returns its index. */
int gt_add_plain_program(gt_recipe *recipe, const char *const *sources);

/* The same for a built-in kernel, with the define that gives types.cl the problem's type. */
int gt_add_program(gt_recipe *recipe, const gt_problem *problem, const char *const *sources);

/* These add a #define to the program added last. `name` is not copied. */
void gt_define(gt_recipe *recipe, const char *name, int64_t value);
void gt_define_in_capitals(gt_recipe *recipe, const char *name, int64_t value);

/* Adds a launch of one dimension. The caller may then set the other two. */
gt_launch *gt_add_launch(gt_recipe *recipe, int program, const char *entry, int64_t groups,
                         int group_items);

/* Appends arguments, in the order of the kernel's parameters. */
#define GT_ARGUMENTS(launch, ...)                                                                  \
    gt_add_arguments(launch, (const gt_argument[]){__VA_ARGS__},                                   \
                     GT_COUNT(((const gt_argument[]){__VA_ARGS__})))
void gt_add_arguments(gt_launch *launch, const gt_argument *arguments, int count);

/* Reserves workspace, 256-byte aligned, and returns its offset. */
int64_t gt_add_workspace(gt_recipe *recipe, int64_t bytes);

gt_argument gt_add_tensor_map(gt_recipe *recipe, const gt_tensor_map *map);

/* Returns `aligned`, and records that an operand at `start` must then lie on a 16-byte boundary, so
 * that a plan keeps other kernels ready for less aligned addresses. */
bool gt_rely_on_alignment(gt_recipe *recipe, const gt_problem *problem, gt_argument start,
                          bool aligned);

/* The same, as how many elements one access may take: a vector's length, or 1. */
int gt_access_width(gt_recipe *recipe, const gt_problem *problem, gt_argument start, bool aligned);

/* The same for an operand that is read or written by its rows. */
int gt_vector_width(gt_recipe *recipe, const gt_problem *problem, int operand);

/* Whether a user's option takes the place of GT_CUDA_DIALECT. */
bool gt_is_dialect_option(const char *option);

/* The whole text to compile, or only its #defines. The caller frees it; NULL without memory. */
char *gt_program_defines(const gt_program *program);
char *gt_program_text(const gt_program *program);
uint64_t gt_program_hash(const gt_program *program);
uint64_t gt_sources_hash(const char *const *sources);

#endif
