/* The functions that an expression may call: some of Python's own, and of its math module. */
#include "expression_tree.h"

#include <math.h>
#include <string.h>

typedef struct function function;

/* The arguments are as many as the function takes. */
typedef const char *function_body(gt_evaluation *run, const function *self, gt_object arguments,
                                  gt_object *result);

struct function {
    const char *name;
    function_body *body;
    int least, most; /* arguments; `most` is 0 for one list, which is passed as the arguments */
    int detail;
    double (*real)(double);
};

static const char *extreme(gt_evaluation *run, const function *self, gt_object values,
                           gt_object *result) {
    if (values.count == 1 && values.items[0].kind == GT_IS_LIST)
        values = values.items[0];
    if (values.count == 0)
        return "min or max is given an empty list";
    GT_STEP(gt_spend_steps(run, values.count));
    *result = values.items[0];
    for (int i = 1; i < values.count; i++) {
        bool is_beyond;
        GT_STEP(gt_compare_objects(run, (gt_operator)self->detail, values.items[i], *result,
                                   &is_beyond));
        if (is_beyond)
            *result = values.items[i];
    }
    return NULL;
}

static const char *range(gt_evaluation *run, const function *self, gt_object arguments,
                         gt_object *result) {
    (void)self;
    enum { START, STOP, STEP };
    int64_t given[] = {0, 0, 1};
    for (int i = 0; i < arguments.count; i++) {
        gt_object bound = arguments.items[i];
        if (!gt_object_is_whole(bound) || fabs(gt_object_number(bound)) > 0x1p60)
            return "range needs whole numbers of up to 60 bits";
        given[arguments.count == 1 ? STOP : i] = bound.whole;
    }
    if (given[STEP] == 0)
        return "range has a step of 0";
    int sign = given[STEP] > 0 ? 1 : -1;
    int64_t count = gt_ceil_div(gt_max(0, sign * (given[STOP] - given[START])), sign * given[STEP]);
    gt_object *items;
    GT_STEP(gt_new_list(run, count, &items));
    for (int i = 0; i < count; i++)
        items[i] = gt_whole(given[START] + i * given[STEP]);
    *result = gt_list(items, (int)count);
    return NULL;
}

static const char *fold(gt_evaluation *run, const function *self, gt_object values,
                        gt_object *result) {
    *result = gt_whole(self->detail == GT_MULTIPLY);
    for (int i = 0; i < values.count; i++)
        GT_STEP(gt_arithmetic(run, (gt_operator)self->detail, *result, values.items[i], result));
    return NULL;
}

enum { LIST, LENGTH, ALL, ANY };

static const char *survey(gt_evaluation *run, const function *self, gt_object values,
                          gt_object *result) {
    (void)run;
    int true_count = 0;
    for (int i = 0; i < values.count; i++)
        true_count += gt_object_is_true(values.items[i]);
    *result = self->detail == LIST     ? values
              : self->detail == LENGTH ? gt_whole(values.count)
              : self->detail == ALL    ? gt_truth(true_count == values.count)
                                       : gt_truth(true_count > 0);
    return NULL;
}

static const char *power(gt_evaluation *run, const function *self, gt_object arguments,
                         gt_object *result) {
    (void)self;
    return gt_arithmetic(run, GT_POWER, arguments.items[0], arguments.items[1], result);
}

enum { TO_FLOAT, TO_INT, TO_BOOL, TO_SAME };

static const char *of_number(gt_evaluation *run, const function *self, gt_object arguments,
                             gt_object *result) {
    gt_object x = arguments.items[0];
    if (self->detail == TO_BOOL) {
        *result = gt_truth(gt_object_is_true(x));
        return NULL;
    }
    if (!gt_object_is_number(x))
        return "a function that needs a number is given a list or a string";
    if (gt_object_is_whole(x) && self->detail != TO_FLOAT) {
        int sign = self->real == fabs && x.whole < 0 ? -1 : 1;
        return gt_arithmetic(run, GT_MULTIPLY, x, gt_whole(sign), result);
    }
    double y = self->real ? self->real(gt_object_number(x)) : gt_object_number(x);
    if (!(fabs(y) < (self->detail == TO_INT ? 0x1p63 : INFINITY)))
        return "a function's argument is out of its range";
    *result = self->detail == TO_INT ? gt_whole((int64_t)y) : gt_real(y);
    return NULL;
}

static const function functions[] = {
    {"min", extreme, 1, GT_LONGEST_LIST, GT_LESS, NULL},
    {"max", extreme, 1, GT_LONGEST_LIST, GT_GREATER, NULL},
    {"range", range, 1, 3, 0, NULL},
    {"sum", fold, 1, 0, GT_ADD, NULL},
    {"prod", fold, 1, 0, GT_MULTIPLY, NULL},
    {"list", survey, 1, 0, LIST, NULL},
    {"len", survey, 1, 0, LENGTH, NULL},
    {"all", survey, 1, 0, ALL, NULL},
    {"any", survey, 1, 0, ANY, NULL},
    {"pow", power, 2, 2, 0, NULL},
    {"bool", of_number, 1, 1, TO_BOOL, NULL},
    {"abs", of_number, 1, 1, TO_SAME, fabs},
    {"int", of_number, 1, 1, TO_INT, trunc},
    {"round", of_number, 1, 1, TO_INT, nearbyint},
    {"floor", of_number, 1, 1, TO_INT, floor},
    {"ceil", of_number, 1, 1, TO_INT, ceil},
    {"float", of_number, 1, 1, TO_FLOAT, NULL},
    {"sqrt", of_number, 1, 1, TO_FLOAT, sqrt},
    {"exp", of_number, 1, 1, TO_FLOAT, exp},
    {"log", of_number, 1, 1, TO_FLOAT, log},
    {"log2", of_number, 1, 1, TO_FLOAT, log2},
    {"sin", of_number, 1, 1, TO_FLOAT, sin},
    {"cos", of_number, 1, 1, TO_FLOAT, cos},
};

int gt_find_function(const char *name) {
    for (int i = 0; i < GT_COUNT(functions); i++)
        if (!strcmp(functions[i].name, name))
            return i;
    return -1;
}

const char *gt_call_function(gt_evaluation *run, int number, gt_object arguments,
                             gt_object *result) {
    const function *called = &functions[number];
    if (arguments.count < called->least || arguments.count > gt_max(1, called->most))
        return "a function is given too few or too many arguments";
    if (called->most == 0) {
        arguments = arguments.items[0];
        if (arguments.kind != GT_IS_LIST)
            return "a function that needs a list is given a single value";
        GT_STEP(gt_spend_steps(run, arguments.count));
    }
    return called->body(run, called, arguments, result);
}
