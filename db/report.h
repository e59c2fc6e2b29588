/* Records as the JSON report that docs/formats.md describes. */
#ifndef GT_REPORT_H
#define GT_REPORT_H

#include "break_even.h"

#include <cjson/cJSON.h>

/* What is known of one problem on one device. */
typedef struct {
    const gt_record *subject; /* names the device, its driver, the problem and the objective */
    const gt_record *best;    /* or NULL */
    const char *origin;       /* of the best, as "tuned" or "heuristic" */
    const gt_records *trials; /* summed up by variant; or NULL */
    const gt_records *log;    /* listed one by one; or NULL */
    int reused;               /* how many of the trials an earlier run measured */
    double flops, bytes;      /* for rates; 0 if unknown */
} gt_report_result;

/* A report with no results yet. */
cJSON *gt_report_create(const char *program_version);

/* Returns the result's object, for the caller to add to. */
cJSON *gt_report_add(cJSON *report, const gt_report_result *result);

cJSON *gt_report_add_break_even(cJSON *report, const gt_break_even *row);

#endif
