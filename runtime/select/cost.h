/* A rough model of a recipe's time, which knows no op. It cannot tell how fast a kernel is, but it
 * can extrapolate a measured time to another size. */
#ifndef GT_COST_H
#define GT_COST_H

#include "op.h"

typedef struct {
    int launches;
    double serial_bytes; /* the output and the workspace, whose traffic adds to the arithmetic */
    double input_bytes;  /* whose traffic overlaps it */
    double work;         /* the busiest compute unit's flops, with padding and waiting */
} gt_cost;

/* What a device is taken to manage. */
typedef struct {
    double launch_us;
    double bytes_per_us;
} gt_speeds;

gt_speeds gt_typical_speeds(const gt_caps *caps);

/* The tiles in which the compute units share the work. */
int64_t gt_tile_count(const gt_recipe *recipe);

/* A bit for each parameter that no program defines: it may change the launches for free. */
unsigned gt_launch_params(const gt_config *config, const gt_recipe *recipe);

/* The elements that the tiles cover over those of the output: 1 or more. */
double gt_padding(const gt_config *config, unsigned launch_params, const gt_problem *problem,
                  const gt_caps *caps);

/* False if the configuration is refused. */
bool gt_cost_of(const gt_config *config, const gt_problem *problem, const gt_caps *caps,
                double padding, gt_cost *cost);

/* The time of `to`, by a kernel as fast as the one that took `time_us` for `from`. */
double gt_extrapolate_time(const gt_cost *from, double time_us, const gt_cost *to,
                           const gt_speeds *speeds);

#endif
