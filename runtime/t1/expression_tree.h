/* What the parser, the evaluator and the functions of expressions share. */
#ifndef GT_EXPRESSION_TREE_H
#define GT_EXPRESSION_TREE_H

#include "expression.h"

enum { GT_MOST_LOOPS = 8, GT_LONGEST_LIST = 65536 };

/* clang-format off */
typedef enum {
    GT_ADD, GT_SUBTRACT, GT_MULTIPLY, GT_DIVIDE, GT_FLOOR_DIVIDE, GT_MODULO, GT_POWER,
    GT_SHIFT_LEFT, GT_SHIFT_RIGHT, GT_BIT_AND, GT_BIT_OR, GT_BIT_XOR,
    GT_LESS, GT_LESS_OR_EQUAL, GT_GREATER, GT_GREATER_OR_EQUAL, GT_EQUAL, GT_UNEQUAL,
    GT_IN, GT_NOT_IN
} gt_operator;
/* clang-format on */

typedef enum {
    GT_NODE_CONSTANT,
    GT_NODE_VARIABLE,
    GT_NODE_LOOP_VARIABLE,
    GT_NODE_ARITHMETIC,    /* a OPERATOR b */
    GT_NODE_COMPARISON,    /* a, and the links b, b->next... */
    GT_NODE_LINK,          /* OPERATOR a */
    GT_NODE_NOT,           /* not a */
    GT_NODE_AND,           /* a and b */
    GT_NODE_OR,            /* a or b */
    GT_NODE_CHOICE,        /* b if a else c */
    GT_NODE_INDEX,         /* a[b] */
    GT_NODE_CALL,          /* function(a), where a is a list node */
    GT_NODE_LIST,          /* [a, a->next...] */
    GT_NODE_COMPREHENSION, /* the items that the clause a yields */
    GT_NODE_FOR,           /* for NAME in a: b, which is a clause or the item */
    GT_NODE_FILTER         /* if a: b, likewise */
} gt_node_kind;

typedef struct gt_node {
    gt_node_kind kind;
    int which; /* an operator, a function, a variable or a list's length */
    int depth;
    gt_object value; /* a constant, or a name */
    struct gt_node *a, *b, *c, *next;
} gt_node;

/* One evaluation. Short lists need no allocation. */
typedef struct {
    const gt_object *variables;
    gt_object loop_variables[GT_MOST_LOOPS];
    int64_t steps_left;
    gt_arena arena;
    int spare_count;
    gt_object spare[32];
} gt_evaluation;

/* These return NULL or a failure, like gt_evaluate. */
#define GT_STEP(call)                                                                              \
    do {                                                                                           \
        const char *failure_ = (call);                                                             \
        if (failure_)                                                                              \
            return failure_;                                                                       \
    } while (0)

const char *gt_spend_steps(gt_evaluation *run, int64_t steps);
const char *gt_new_list(gt_evaluation *run, int64_t count, gt_object **items);
const char *gt_arithmetic(gt_evaluation *run, gt_operator what, gt_object a, gt_object b,
                          gt_object *result);
const char *gt_compare_objects(gt_evaluation *run, gt_operator what, gt_object a, gt_object b,
                               bool *holds);
const char *gt_call_function(gt_evaluation *run, int number, gt_object arguments,
                             gt_object *result);

/* The number of the function with that name, or -1. */
int gt_find_function(const char *name);

#endif
