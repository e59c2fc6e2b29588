/* The formats of an export. Each is one file in this folder, and one line in reports.c. */
#ifndef GT_REPORTS_H
#define GT_REPORTS_H

#include "arguments.h"

#include <cjson/cJSON.h>
#include <stdio.h>

typedef struct {
    const char *name;
    const char *endings[2];
    /* At most one of these. With neither, it is the JSON report as it stands. */
    cJSON *(*convert)(const cJSON *report);
    void (*write)(const cJSON *report, FILE *out);
} gt_report_format;

/* By --format, else by the ending of --output, else JSON. */
gt_status gt_read_report_format(const gt_arguments *arguments, const gt_report_format **format);

/* As gt_deliver_json, but it is an error that an export with no rows would replace a file. Where
 * the format is not a JSON one, --json prints the report itself. */
gt_status gt_deliver_report(const gt_arguments *arguments, const gt_report_format *format,
                            cJSON *report, const char *path);

cJSON *gt_report_to_t4(const cJSON *report);
void gt_report_write_csv(const cJSON *report, FILE *out);
void gt_report_write_html(const cJSON *report, FILE *out);

#endif
