/* The parts of the HTML page, for its own files. Each takes one result of the report. */
#ifndef GT_PAGE_H
#define GT_PAGE_H

#include "markup.h"
#include "reading.h"

extern const char gt_page_style[];

/* A chart of the best time against trials. */
void gt_page_progress(FILE *out, const cJSON *result);

/* The effect of each parameter of each variant. */
void gt_page_effects(FILE *out, const cJSON *result);

/* The winner's rates against the best among the results of its device, which run from `first` to
 * just before `end`. */
void gt_page_limits(FILE *out, const cJSON *result, const cJSON *first, const cJSON *end);

#endif
