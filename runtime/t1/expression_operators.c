/* Python's operators. Whole numbers have 64 bits, and an overflow is an error. */
#include "expression_tree.h"

#include <math.h>
#include <string.h>

#define OVERFLOW "a number is too large"
#define DIVISION_BY_ZERO "it divides by zero"

bool gt_object_is_true(gt_object object) {
    if (object.kind == GT_IS_LIST)
        return object.count > 0;
    if (object.kind == GT_IS_TEXT)
        return *object.text != '\0';
    return object.kind == GT_IS_FLOAT ? object.real != 0 : object.whole != 0;
}

static const char *whole_power(int64_t base, int64_t exponent, int64_t *result) {
    for (*result = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return OVERFLOW;
    return NULL;
}

/* The quotient is rounded down, so the remainder has the divisor's sign. */
static const char *whole_division(gt_operator what, int64_t a, int64_t b, int64_t *result) {
    if (b == 0)
        return DIVISION_BY_ZERO;
    if (a == INT64_MIN && b == -1)
        return OVERFLOW;
    bool is_off = a % b != 0 && (a < 0) != (b < 0);
    *result = what == GT_MODULO ? a % b + (is_off ? b : 0) : a / b - is_off;
    return NULL;
}

static const char *whole_shift(gt_operator what, int64_t a, int64_t bits, int64_t *result) {
    int64_t factor;
    if (bits < 0)
        return "a shift is negative";
    if (what == GT_SHIFT_RIGHT) {
        *result = a >> gt_min(bits, 63);
        return NULL;
    }
    GT_STEP(whole_power(2, bits, &factor));
    return __builtin_mul_overflow(a, factor, result) ? OVERFLOW : NULL;
}

static const char *whole_arithmetic(gt_operator what, int64_t a, int64_t b, int64_t *result) {
    switch (what) {
    case GT_ADD:
        return __builtin_add_overflow(a, b, result) ? OVERFLOW : NULL;
    case GT_SUBTRACT:
        return __builtin_sub_overflow(a, b, result) ? OVERFLOW : NULL;
    case GT_MULTIPLY:
        return __builtin_mul_overflow(a, b, result) ? OVERFLOW : NULL;
    case GT_FLOOR_DIVIDE:
    case GT_MODULO:
        return whole_division(what, a, b, result);
    case GT_POWER:
        return whole_power(a, b, result);
    case GT_SHIFT_LEFT:
    case GT_SHIFT_RIGHT:
        return whole_shift(what, a, b, result);
    default:
        *result = what == GT_BIT_AND ? a & b : what == GT_BIT_OR ? a | b : a ^ b;
        return NULL;
    }
}

static double real_modulo(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static const char *real_arithmetic(gt_operator what, double a, double b, double *result) {
    if (what > GT_POWER)
        return "an operator on bits needs whole numbers";
    if (b == 0 && what >= GT_DIVIDE && what <= GT_MODULO)
        return DIVISION_BY_ZERO;
    *result = what == GT_ADD            ? a + b
              : what == GT_SUBTRACT     ? a - b
              : what == GT_MULTIPLY     ? a * b
              : what == GT_DIVIDE       ? a / b
              : what == GT_FLOOR_DIVIDE ? round((a - real_modulo(a, b)) / b)
              : what == GT_MODULO       ? real_modulo(a, b)
                                        : pow(a, b);
    return isfinite(*result) ? NULL : "a result is no finite number";
}

/* `times` copies of the first list, and then the second. */
static const char *join(gt_evaluation *run, gt_object first, int64_t times, gt_object second,
                        gt_object *result) {
    gt_object *items;
    int64_t repeated = gt_mul(first.count, gt_max(times, 0));
    GT_STEP(gt_new_list(run, gt_add(repeated, second.count), &items));
    for (int i = 0; i < repeated + second.count; i++)
        items[i] = i < repeated ? first.items[i % first.count] : second.items[i - repeated];
    *result = gt_list(items, (int)repeated + second.count);
    return NULL;
}

const char *gt_arithmetic(gt_evaluation *run, gt_operator what, gt_object a, gt_object b,
                          gt_object *result) {
    if (gt_object_is_whole(a) && gt_object_is_whole(b) && what != GT_DIVIDE &&
        (what != GT_POWER || b.whole >= 0)) {
        *result = gt_whole(0);
        return whole_arithmetic(what, a.whole, b.whole, &result->whole);
    }
    if (gt_object_is_number(a) && gt_object_is_number(b)) {
        *result = gt_real(0);
        return real_arithmetic(what, gt_object_number(a), gt_object_number(b), &result->real);
    }
    if (a.kind == GT_IS_LIST && what == GT_ADD && b.kind == GT_IS_LIST)
        return join(run, a, 1, b, result);
    if (a.kind == GT_IS_LIST && what == GT_MULTIPLY && gt_object_is_whole(b))
        return join(run, a, b.whole, gt_list(NULL, 0), result);
    return a.kind == GT_IS_LIST || b.kind == GT_IS_LIST ? "it does arithmetic on a list"
                                                        : "it does arithmetic on a string";
}

/* False if they have no order. */
static bool find_order(gt_object a, gt_object b, int *order) {
    if (gt_object_is_whole(a) && gt_object_is_whole(b))
        *order = (a.whole > b.whole) - (a.whole < b.whole);
    else if (gt_object_is_number(a) && gt_object_is_number(b))
        *order = (gt_object_number(a) > gt_object_number(b)) -
                 (gt_object_number(a) < gt_object_number(b));
    else if (a.kind == GT_IS_TEXT && b.kind == GT_IS_TEXT)
        *order = strcmp(a.text, b.text);
    else
        return false;
    return true;
}

bool gt_object_equal(gt_object a, gt_object b) {
    int order;
    return find_order(a, b, &order) && order == 0;
}

// NOLINTNEXTLINE(misc-no-recursion): lists nest no deeper than their expression
static const char *are_equal(gt_evaluation *run, gt_object a, gt_object b, bool *equal) {
    GT_STEP(gt_spend_steps(run, 1));
    bool are_lists = a.kind == GT_IS_LIST && b.kind == GT_IS_LIST;
    *equal = are_lists ? a.count == b.count : gt_object_equal(a, b);
    for (int i = 0; are_lists && *equal && i < a.count; i++)
        GT_STEP(are_equal(run, a.items[i], b.items[i], equal));
    return NULL;
}

static const char *contains(gt_evaluation *run, gt_object whole, gt_object part, bool *found) {
    *found = whole.kind == GT_IS_TEXT && part.kind == GT_IS_TEXT;
    if (*found) {
        *found = strstr(whole.text, part.text) != NULL;
        return NULL;
    }
    if (whole.kind != GT_IS_LIST)
        return "'in' needs a list, or two strings";
    for (int i = 0; !*found && i < whole.count; i++)
        GT_STEP(are_equal(run, whole.items[i], part, found));
    return NULL;
}

const char *gt_compare_objects(gt_evaluation *run, gt_operator what, gt_object a, gt_object b,
                               bool *holds) {
    int order;
    if (what >= GT_EQUAL) {
        GT_STEP(what >= GT_IN ? contains(run, b, a, holds) : are_equal(run, a, b, holds));
        *holds ^= what == GT_UNEQUAL || what == GT_NOT_IN;
        return NULL;
    }
    if (!find_order(a, b, &order))
        return "it compares values that have no order";
    *holds = what == GT_LESS            ? order < 0
             : what == GT_LESS_OR_EQUAL ? order <= 0
             : what == GT_GREATER       ? order > 0
                                        : order >= 0;
    return NULL;
}
