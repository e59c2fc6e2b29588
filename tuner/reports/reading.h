/* Reading the JSON report of an export, from which the other formats are made. */
#ifndef GT_READING_H
#define GT_READING_H

#include "problem.h"
#include "variant.h"

#include <cjson/cJSON.h>

/* These give NULL, "" and 0 for what is absent. So does a number that is not finite. */
const cJSON *gt_member(const cJSON *object, const char *name);
const char *gt_member_text(const cJSON *object, const char *name);
double gt_member_number(const cJSON *object, const char *name);

bool gt_member_is(const cJSON *object, const char *name, const char *text);
bool gt_same_member(const cJSON *a, const cJSON *b, const char *name);

#define GT_FOR_EACH(item, list)                                                                    \
    for (const cJSON *item = gt_first(list); item; item = item->next) /* NOLINT(*-parentheses) */

static inline const cJSON *gt_first(const cJSON *list) {
    return list ? list->child : NULL;
}

/* In microseconds, measured or estimated; 0 for a failure. */
double gt_trial_time(const cJSON *trial);
bool gt_trial_is_estimate(const cJSON *trial);

/* In microjoules; 0 if it was not measured. */
double gt_trial_energy(const cJSON *trial);
bool gt_result_is_for_energy(const cJSON *result);

/* Parameters as "name=value name=value". Returns `text`. */
const char *gt_trial_params(const cJSON *trial, char text[static GT_PARAMS_SIZE]);

/* When it was measured, as "2024-05-17T09:30:00Z"; "" if that is no date. Returns `text`. */
const char *gt_trial_date(const cJSON *trial, char text[static 32]);

/* The resolved problem of a result; all zeros if this build cannot read its key. */
gt_problem gt_result_problem(const cJSON *result);

/* Replaces by '?' each byte that is no part of valid UTF-8. */
void gt_repair_string(char *text);

/* The same, in every string and name. */
void gt_repair_text(cJSON *document);

#endif
