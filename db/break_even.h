/* The size from which a device, with its transfers, beats the host on a family of problems. */
#ifndef GT_BREAK_EVEN_H
#define GT_BREAK_EVEN_H

#include "db.h"

typedef struct {
    const char *device, *backend, *op;
    const char *family;  /* the key without its sizes */
    const char *problem; /* the key at the break-even size, or at the largest tried */
    bool reached;        /* false if the host was still ahead there */
    int host_cores;
    int64_t measured_at;
} gt_break_even;

/* Commits it, in place of any for the same family on the device. */
bool gt_db_put_break_even(gt_db *db, const gt_break_even *row);

/* The same, unless that one is at least as late. */
bool gt_db_put_later_break_even(gt_db *db, const gt_break_even *row);

/* Visits those of the filter's device, backend and op, where it sets them. */
bool gt_db_visit_break_evens(gt_db *db, const gt_record *filter,
                             void (*visit)(const gt_break_even *row, void *closure), void *closure);

#endif
