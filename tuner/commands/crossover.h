/* `gputune crossover`: crossover_timing.c measures, crossover_chart.c draws. */
#ifndef GT_CROSSOVER_H
#define GT_CROSSOVER_H

#include "context.h"
#include "op.h"

enum {
    GT_ON_HOST,
    GT_ON_DEVICE, /* as the library's host-array calls do it, transfers included */
    GT_UNPINNED,  /* the same without pinned memory; 0 on a CPU, which has none */
    GT_KERNEL_ALONE,
    GT_METHOD_COUNT
};

typedef struct {
    char size[32];
    gt_problem problem;
    double microseconds[GT_METHOD_COUNT];
} gt_crossover_row;

/* Times one row in about `effort` seconds, or a few runs, and checks that the sides agree. */
gt_status gt_crossover_measure(gputune_context *context, gt_crossover_row *row, double effort);

/* Writes an SVG chart of time against size. `break_even` is a row's index, or -1. */
gt_status gt_crossover_chart(const char *path, const char *title, const gt_crossover_row *rows,
                             int count, int break_even);

#endif
