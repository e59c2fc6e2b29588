/* Evaluates on ranges of numbers, so that a condition such as a * b * c <= 64 can fail before all
 * its parameters have values. Whatever is not understood may have any value. */
#include "expression_tree.h"

#include <math.h>

/* Up to here, doubles hold whole numbers and their quotients' floors exactly. */
#define LARGEST_EXACT 0x1p52

static const gt_range anything = {-INFINITY, INFINITY, false};

static gt_range bounded(double least, double most, bool is_whole) {
    return least >= -LARGEST_EXACT && most <= LARGEST_EXACT ? (gt_range){least, most, is_whole}
                                                            : anything;
}

gt_range gt_range_between(gt_object least, gt_object most) {
    if (!gt_object_is_number(least) || !gt_object_is_number(most))
        return anything;
    return bounded(gt_object_number(least), gt_object_number(most),
                   gt_object_is_whole(least) && gt_object_is_whole(most));
}

static gt_range hull(gt_range a, gt_range b) {
    return (gt_range){fmin(a.least, b.least), fmax(a.most, b.most), a.is_whole && b.is_whole};
}

static gt_range truth(bool must, bool may) {
    return (gt_range){must, may, true};
}

static bool must_be_true(gt_range range) {
    return range.least > 0 || range.most < 0;
}

static bool may_be_true(gt_range range) {
    return range.least != 0 || range.most != 0;
}

/* For an operator whose extremes lie at the corners. */
static gt_range corners(gt_operator what, gt_range a, gt_range b) {
    double least = INFINITY;
    double most = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? a.most : a.least;
        double y = corner & 2 ? b.most : b.least;
        double z = what == GT_ADD        ? x + y
                   : what == GT_SUBTRACT ? x - y
                   : what == GT_MULTIPLY ? x * y
                   : what == GT_DIVIDE   ? x / y
                                         : floor(x / y);
        least = z < least ? z : least;
        most = z > most ? z : most;
    }
    return bounded(least, most, a.is_whole && b.is_whole && what != GT_DIVIDE);
}

static gt_range arithmetic(gt_operator what, gt_range a, gt_range b) {
    bool are_whole = a.is_whole && b.is_whole;
    gt_object exact;
    if (isinf(a.most) || isinf(b.most))
        return anything;
    if (what <= GT_MULTIPLY ||
        (must_be_true(b) && (what == GT_DIVIDE || (what == GT_FLOOR_DIVIDE && are_whole))))
        return corners(what, a, b);
    if (are_whole && a.least == a.most && b.least == b.most &&
        !gt_arithmetic(NULL, what, gt_whole((int64_t)a.least), gt_whole((int64_t)b.least), &exact))
        return gt_range_between(exact, exact);
    return what == GT_MODULO && b.least > 0 ? bounded(0, b.most, are_whole) : anything;
}

static gt_range compare(gt_operator what, gt_range a, gt_range b) {
    bool may_equal = a.least <= b.most && b.least <= a.most;
    bool must_equal = a.least == b.most && b.least == a.most;
    switch (what) {
    case GT_LESS:
        return truth(a.most < b.least, a.least < b.most);
    case GT_LESS_OR_EQUAL:
        return truth(a.most <= b.least, a.least <= b.most);
    case GT_GREATER:
        return truth(b.most < a.least, b.least < a.most);
    case GT_GREATER_OR_EQUAL:
        return truth(b.most <= a.least, b.least <= a.most);
    case GT_EQUAL:
        return truth(must_equal, may_equal);
    case GT_UNEQUAL:
        return truth(!may_equal, !must_equal);
    default:
        return truth(false, true);
    }
}

// NOLINTBEGIN(misc-no-recursion): the parser limits the depth of a tree
static gt_range range_of(const gt_node *node, const gt_range *variables);

static gt_range range_of_chain(gt_range left, const gt_node *link, const gt_range *variables) {
    gt_range all = truth(true, true);
    for (gt_range right; link; link = link->next, left = right) {
        right = range_of(link->a, variables);
        gt_range one = compare((gt_operator)link->which, left, right);
        all = truth(all.least * one.least > 0, all.most * one.most > 0);
    }
    return all;
}

/* `test` picks one of two. */
static gt_range either(gt_range test, gt_range if_true, gt_range if_false) {
    return must_be_true(test) ? if_true : may_be_true(test) ? hull(if_true, if_false) : if_false;
}

static gt_range range_of(const gt_node *node, const gt_range *variables) {
    if (node->kind == GT_NODE_CONSTANT)
        return gt_range_between(node->value, node->value);
    if (node->kind == GT_NODE_VARIABLE)
        return variables[node->which];
    if (node->kind == GT_NODE_LOOP_VARIABLE || node->kind > GT_NODE_CHOICE)
        return anything;
    gt_range a = range_of(node->a, variables);
    if (node->kind == GT_NODE_NOT)
        return truth(!may_be_true(a), !must_be_true(a));
    if (node->kind == GT_NODE_COMPARISON)
        return range_of_chain(a, node->b, variables);
    gt_range b = range_of(node->b, variables);
    switch (node->kind) {
    case GT_NODE_AND:
        return either(a, b, isinf(a.most) ? anything : (gt_range){0, 0, a.is_whole});
    case GT_NODE_OR:
        return either(a, a, b);
    case GT_NODE_CHOICE:
        return either(a, b, range_of(node->c, variables));
    default:
        return arithmetic((gt_operator)node->which, a, b);
    }
}
// NOLINTEND(misc-no-recursion)

bool gt_may_be_true(const gt_expression *expression, const gt_range *variables) {
    return may_be_true(range_of(expression->root, variables));
}
