/* The parts of the HTML page, for its own files. Each takes one result of the report. */
#ifndef GT_PAGE_H
#define GT_PAGE_H

#include "markup.h"
#include "reading.h"

extern const char gt_page_style[];

/* A chart of the best time against trials. */
void gt_page_progress(FILE *out, const cJSON *result);

/* A chart of the trials' times against their energies. */
void gt_page_energy(FILE *out, const cJSON *result);

/* The effect of each parameter of each variant. */
void gt_page_effects(FILE *out, const cJSON *result);

/* The results with a device's best rates. All zeros is none yet. */
typedef struct {
    const cJSON *by_bytes;
    const cJSON *by_flops[2 * GT_DTYPE_COUNT]; /* for each type, and each kind of math */
} gt_peaks;

void gt_peaks_add(gt_peaks *peaks, const cJSON *result);

/* The winner's rates against those of the peaks, to which it has been added. */
void gt_page_limits(FILE *out, const cJSON *result, const gt_peaks *peaks);

#endif
