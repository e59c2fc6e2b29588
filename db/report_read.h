/* The rows that a JSON report holds. */
#ifndef GT_REPORT_READ_H
#define GT_REPORT_READ_H

#include "break_even.h"

/* cJSON prints 15 digits, so larger times and dates would not survive a report. */
#define GT_LARGEST_FIGURE 1e15
#define GT_MOST_HOST_CORES 1e6

/* Each function returns false to stop the reading. */
typedef struct {
    gt_record_visitor winner, trial;
    bool (*break_even)(const gt_break_even *row, void *closure);
    void *closure;
    char place[64];  /* as "results[3].log[7]": where reading has got to */
    char error[200]; /* empty if it was a function above that stopped it */
} gt_report_reader;

/* A result's winner comes before its trials. Results from bench and show give neither. */
bool gt_report_read(const char *text, gt_report_reader *reader);

#endif
