/* A file with the time of every configuration of a kernel, for replaying a search. */
#ifndef GT_RECORDED_SPACE_H
#define GT_RECORDED_SPACE_H

#include "model.h"
#include "status.h"

typedef struct {
    int count, axes;
    uint8_t *positions; /* as the model takes them, of the parameters that vary */
    double *times_ms;   /* infinite for a failure */
} gt_recorded_space;

/* Free the space even after a failure. */
gt_status gt_recorded_space_read(const char *path, gt_recorded_space *space);
void gt_recorded_space_free(gt_recorded_space *space);

#endif
