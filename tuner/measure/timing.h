/* Measuring the time and the energy of a verified plan. */
#ifndef GT_TIMING_H
#define GT_TIMING_H

#include "fixture.h"
#include "power.h"

/* Spends about `effort` seconds, or one run if that is longer or already takes over `hopeless`
 * seconds. A pause can make a short run look so, and a second one must then agree. The result is
 * the time of one run, and always positive. */
gt_status gt_time_plan(const gt_fixture *fixture, gputune_plan *plan, double effort,
                       double hopeless, double *seconds);

/* Runs the plan without pause until the meter tells its power. `*seconds`, the time of one run,
 * must be roughly known, and becomes the time under that load. `*joules` is for one run. */
gt_status gt_measure_energy(const gt_fixture *fixture, gputune_plan *plan,
                            const gt_energy_meter *meter, double *seconds, double *joules);

/* The value below which `share` of the values lie. It sorts them. */
double gt_quantile(double *values, int count, double share);

/* The figure that stands for several times of the same work: the median, or on a CPU, where other
 * programs can only add to a time, the lower quartile. It sorts them. */
double gt_typical_time(double *times, int count, const gt_caps *caps);

#endif
