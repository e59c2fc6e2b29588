/* The Python expressions of T1 files. They can only compute: there is no assignment, attribute or
 * import, and evaluating one takes bounded time and memory. */
#ifndef GT_EXPRESSION_H
#define GT_EXPRESSION_H

#include "arena.h"
#include "util.h"

typedef enum { GT_IS_BOOL, GT_IS_INT, GT_IS_FLOAT, GT_IS_TEXT, GT_IS_LIST } gt_object_kind;

typedef struct gt_object {
    gt_object_kind kind;
    int count; /* of a list's items */
    union {
        int64_t whole; /* of a bool too */
        double real;
        const char *text;
        const struct gt_object *items;
    };
} gt_object;

typedef struct {
    const char *text;
    uint64_t uses; /* a bit for each variable */
    const struct gt_node *root;
} gt_expression;

/* `names` are the variables, at most 64. One that is NULL cannot be used here. */
gt_status gt_expression_parse(gt_expression *expression, const char *text, const char *const *names,
                              int name_count, gt_arena *arena);

/* Returns NULL, or why it has no value: a constant. A list lives in `arena`, without which it is
 * no valid result. Safe from several threads. */
const char *gt_evaluate(const gt_expression *expression, const gt_object *variables,
                        gt_arena *arena, gt_object *result);

/* The same for a whole number, which a float without a fraction also is. */
const char *gt_evaluate_whole(const gt_expression *expression, const gt_object *variables,
                              int64_t *result);

/* The values that a variable may yet take. Without finite ends, it need not be a number. */
typedef struct {
    double least, most;
    bool is_whole;
} gt_range;

gt_range gt_range_between(gt_object least, gt_object most);

/* False only if no values in the ranges make it true. */
bool gt_may_be_true(const gt_expression *expression, const gt_range *variables);

bool gt_object_is_true(gt_object object);
bool gt_object_equal(gt_object a, gt_object b);

static inline gt_object gt_whole(int64_t value) {
    return (gt_object){GT_IS_INT, .whole = value};
}

static inline gt_object gt_real(double value) {
    return (gt_object){GT_IS_FLOAT, .real = value};
}

static inline gt_object gt_truth(bool value) {
    return (gt_object){GT_IS_BOOL, .whole = value};
}

static inline gt_object gt_list(const gt_object *items, int count) {
    return (gt_object){GT_IS_LIST, count, .items = items};
}

static inline bool gt_object_is_whole(gt_object object) {
    return object.kind <= GT_IS_INT;
}

static inline bool gt_object_is_number(gt_object object) {
    return object.kind <= GT_IS_FLOAT;
}

static inline double gt_object_number(gt_object object) {
    return object.kind == GT_IS_FLOAT ? object.real : (double)object.whole;
}

#endif
