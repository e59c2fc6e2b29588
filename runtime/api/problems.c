#include "api.h"

#include "kernel.h"

#include <stdio.h>
#include <stdlib.h>

static gputune_status hand_over(gputune_problem **problem, const gt_problem *fields) {
    *problem = malloc(sizeof **problem);
    if (!*problem)
        return gt_api_status(gt_out_of_memory());
    (*problem)->fields = *fields;
    return GPUTUNE_OK;
}

static gputune_status hand_over_usual(gputune_problem **problem, const gt_op *op) {
    gt_problem fields;
    gt_problem_init(&fields, op);
    return hand_over(problem, &fields);
}

gputune_status gputune_problem_create(gputune_problem **problem, const char *op) {
    API_REQUIRE(problem);
    *problem = NULL;
    API_REQUIRE(op);
    const gt_op *found;
    API_TRY(gt_op_find(op, &found));
    return hand_over_usual(problem, found);
}

gputune_status gputune_problem_from_key(gputune_problem **problem, const char *key) {
    API_REQUIRE(problem);
    *problem = NULL;
    API_REQUIRE(key);
    gt_problem fields;
    API_TRY(gt_problem_from_key(&fields, key));
    return hand_over(problem, &fields);
}

gputune_status gputune_problem_from_t1_file(gputune_problem **problem, const char *path) {
    API_REQUIRE(problem);
    *problem = NULL;
    API_REQUIRE(path);
    const gt_op *op;
    API_TRY(gt_kernel_load_file(path, &op));
    return hand_over_usual(problem, op);
}

gputune_status gputune_problem_from_t1(gputune_problem **problem, const char *text,
                                       const char *folder) {
    API_REQUIRE(problem);
    *problem = NULL;
    API_REQUIRE(text);
    const gt_op *op;
    API_TRY(gt_kernel_load_text(text, folder ? folder : ".", &op));
    return hand_over_usual(problem, op);
}

gputune_status gputune_problem_t1(const gputune_problem *problem, const char **text) {
    API_REQUIRE(problem);
    API_REQUIRE(text);
    const gt_kernel *kernel = problem->fields.op->kernel;
    *text = kernel ? kernel->snapshot : "";
    return GPUTUNE_OK;
}

gputune_status gputune_problem_set(gputune_problem *problem, const char *name, int64_t value) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    int field = gt_field_index(problem->fields.op, name);
    if (field >= 0)
        return gt_api_status(gt_problem_set(&problem->fields, field, value));
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    return gputune_problem_set_text(problem, name, text);
}

gputune_status gputune_problem_set_text(gputune_problem *problem, const char *name,
                                        const char *text) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    API_REQUIRE(text);
    gt_problem changed = problem->fields; /* a shorthand may fail half-way */
    API_TRY(gt_problem_set_text(&changed, name, text));
    problem->fields = changed;
    return GPUTUNE_OK;
}

gputune_status gputune_problem_get(const gputune_problem *problem, const char *name,
                                   int64_t *value) {
    API_REQUIRE(problem);
    API_REQUIRE(name);
    API_REQUIRE(value);
    gt_problem resolved;
    API_TRY(gt_api_resolve(problem, &resolved));
    int field = gt_field_index(resolved.op, name);
    if (field < 0)
        return API_FAIL(GT_INVALID, "%s has no field '%s'", resolved.op->name, name);
    *value = resolved.field[field];
    return GPUTUNE_OK;
}

gputune_status gputune_problem_key(const gputune_problem *problem, char *key, int64_t size) {
    API_REQUIRE(problem);
    API_REQUIRE(key);
    gt_problem resolved;
    char text[GT_KEY_SIZE];
    API_TRY(gt_api_resolve(problem, &resolved));
    gt_problem_key(&resolved, text);
    return gt_api_copy_text(text, key, size);
}

void gputune_problem_destroy(gputune_problem *problem) {
    free(problem);
}
