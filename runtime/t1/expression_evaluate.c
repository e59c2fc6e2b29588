/* Walks an expression's tree. The search does so for millions of configurations, so a condition on
 * numbers allocates nothing and writes no message. */
#include "expression_tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 1000000 };

const char *gt_spend_steps(gt_evaluation *run, int64_t steps) {
    run->steps_left -= steps;
    return run->steps_left < 0 ? "it takes more than the limit of a million steps" : NULL;
}

const char *gt_new_list(gt_evaluation *run, int64_t count, gt_object **items) {
    if (count > GT_LONGEST_LIST)
        return "a list is longer than the limit of 65536 items";
    GT_STEP(gt_spend_steps(run, count));
    if (count <= run->spare_count)
        *items = run->spare + (run->spare_count -= (int)count);
    else
        *items = gt_arena_allocate(&run->arena, count * sizeof **items);
    return *items ? NULL : "out of host memory";
}

// NOLINTBEGIN(misc-no-recursion): the parser limits the depth of a tree
static const char *evaluate(gt_evaluation *run, const gt_node *node, gt_object *result);

static const char *evaluate_list(gt_evaluation *run, const gt_node *node, gt_object *result) {
    gt_object *items;
    GT_STEP(gt_new_list(run, node->which, &items));
    *result = gt_list(items, node->which);
    for (const gt_node *item = node->a; item; item = item->next)
        GT_STEP(evaluate(run, item, items++));
    return NULL;
}

typedef struct {
    gt_object *items;
    int count, capacity;
} growing_list;

static const char *append(gt_evaluation *run, growing_list *list, gt_object item) {
    if (list->count == list->capacity) {
        gt_object *grown;
        list->capacity = (int)gt_max(8, 2 * list->capacity);
        GT_STEP(gt_new_list(run, list->capacity, &grown));
        if (list->items)
            memcpy(grown, list->items, list->count * sizeof *grown);
        list->items = grown;
    }
    list->items[list->count++] = item;
    return NULL;
}

static const char *run_clause(gt_evaluation *run, const gt_node *node, growing_list *list) {
    gt_object value;
    if (node->kind != GT_NODE_FOR && node->kind != GT_NODE_FILTER) {
        GT_STEP(evaluate(run, node, &value));
        return append(run, list, value);
    }
    GT_STEP(evaluate(run, node->a, &value));
    if (node->kind == GT_NODE_FILTER)
        return gt_object_is_true(value) ? run_clause(run, node->b, list) : NULL;
    if (value.kind != GT_IS_LIST)
        return "'for' needs a list or a range";
    for (int i = 0; i < value.count; i++) {
        run->loop_variables[node->which] = value.items[i];
        GT_STEP(run_clause(run, node->b, list));
    }
    return NULL;
}

static const char *evaluate_comprehension(gt_evaluation *run, const gt_node *node,
                                          gt_object *result) {
    growing_list list = {0};
    GT_STEP(run_clause(run, node->a, &list));
    *result = gt_list(list.items, list.count);
    return NULL;
}

static const char *evaluate_chain(gt_evaluation *run, gt_object left, const gt_node *link,
                                  gt_object *result) {
    bool holds = true;
    for (gt_object right; link && holds; link = link->next, left = right) {
        GT_STEP(evaluate(run, link->a, &right));
        GT_STEP(gt_compare_objects(run, (gt_operator)link->which, left, right, &holds));
    }
    *result = gt_truth(holds);
    return NULL;
}

/* A number is its own first item, since a ProblemSize of one dimension is written both ways. */
static const char *take_item(gt_object list, gt_object index, gt_object *result) {
    gt_object number = list;
    if (list.kind == GT_IS_INT)
        list = gt_list(&number, 1);
    if (list.kind != GT_IS_LIST || !gt_object_is_whole(index))
        return "indexing needs a list and a whole number";
    if (index.whole < -list.count || index.whole >= list.count)
        return "an index is out of range";
    *result = list.items[index.whole < 0 ? index.whole + list.count : index.whole];
    return NULL;
}

/* The nodes that begin by evaluating their first operand. */
static const char *evaluate_operation(gt_evaluation *run, const gt_node *node, gt_object *result) {
    gt_object a;
    gt_object b;
    GT_STEP(evaluate(run, node->a, &a));
    switch (node->kind) {
    case GT_NODE_ARITHMETIC:
        GT_STEP(evaluate(run, node->b, &b));
        return gt_arithmetic(run, (gt_operator)node->which, a, b, result);
    case GT_NODE_COMPARISON:
        return evaluate_chain(run, a, node->b, result);
    case GT_NODE_NOT:
        *result = gt_truth(!gt_object_is_true(a));
        return NULL;
    case GT_NODE_AND:
    case GT_NODE_OR:
        *result = a;
        return gt_object_is_true(a) == (node->kind == GT_NODE_OR) ? NULL
                                                                  : evaluate(run, node->b, result);
    case GT_NODE_CHOICE:
        return evaluate(run, gt_object_is_true(a) ? node->b : node->c, result);
    case GT_NODE_INDEX:
        GT_STEP(evaluate(run, node->b, &b));
        return take_item(a, b, result);
    default:
        return gt_call_function(run, node->which, a, result);
    }
}

static const char *evaluate(gt_evaluation *run, const gt_node *node, gt_object *result) {
    GT_STEP(gt_spend_steps(run, 1));
    switch (node->kind) {
    case GT_NODE_CONSTANT:
        *result = node->value;
        return NULL;
    case GT_NODE_VARIABLE:
        *result = run->variables[node->which];
        return NULL;
    case GT_NODE_LOOP_VARIABLE:
        *result = run->loop_variables[node->which];
        return NULL;
    case GT_NODE_LIST:
        return evaluate_list(run, node, result);
    case GT_NODE_COMPREHENSION:
        return evaluate_comprehension(run, node, result);
    default:
        return evaluate_operation(run, node, result);
    }
}
// NOLINTEND(misc-no-recursion)

static const char *keep_list(gt_object *list, gt_arena *arena) {
    if (!arena)
        return "it gives a list, where one value is needed";
    gt_object *kept = gt_arena_allocate(arena, list->count * sizeof *kept);
    if (!kept)
        return "out of host memory";
    for (int i = 0; i < list->count; i++)
        if ((kept[i] = list->items[i]).kind == GT_IS_LIST)
            return "it gives a list of lists";
    list->items = kept;
    return NULL;
}

const char *gt_evaluate(const gt_expression *expression, const gt_object *variables,
                        gt_arena *arena, gt_object *result) {
    gt_evaluation run; /* clearing all of it would take as long as a typical condition */
    run.variables = variables;
    run.steps_left = MOST_STEPS;
    run.arena = (gt_arena){0};
    run.spare_count = GT_COUNT(run.spare);
    const char *failure = evaluate(&run, expression->root, result);
    if (!failure && result->kind == GT_IS_LIST)
        failure = keep_list(result, arena);
    gt_arena_free(&run.arena);
    return failure;
}

const char *gt_evaluate_whole(const gt_expression *expression, const gt_object *variables,
                              int64_t *result) {
    gt_object value;
    GT_STEP(gt_evaluate(expression, variables, NULL, &value));
    if (value.kind == GT_IS_FLOAT && value.real == floor(value.real) && fabs(value.real) < 0x1p63)
        value = gt_whole((int64_t)value.real);
    if (!gt_object_is_whole(value))
        return "it gives no whole number";
    *result = value.whole;
    return NULL;
}
