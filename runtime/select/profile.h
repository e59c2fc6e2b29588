/* Profiles: winners measured in advance and built into the library. One is text of this form,
 *
 *     device cuda arch=90 units=132 NVIDIA H200
 *     matmul m=1024 n=1024 k=1024
 *      51745 tiled block_m=64 block_n=128 ...
 *      53020 tiled block_m=128 block_n=128 ...
 *
 * with, under each problem's key, the nanoseconds and configuration of its winner and then of some
 * runners-up. Lines that begin with '#', and those that cannot be read, are ignored. */
#ifndef GT_PROFILE_H
#define GT_PROFILE_H

#include "backend.h"
#include "neighbours.h"

#include <stdio.h>

/* The files of profiles/, with NULL at the end. Tests link a table of their own. */
extern const char *const gt_shipped_profiles[];

typedef struct {
    const char *rows;  /* the text after the device's line */
    int compute_units; /* of the device that it was measured on */
} gt_profile;

/* The profile of the device's model under its backend, or else that of the same architecture with
 * the nearest number of compute units. False if there is none. */
bool gt_profile_find(const char *const *profiles, const gt_device *device, gt_profile *profile);

/* The problem's own winner, if the device has as many compute units as the profile's and accepts
 * it. */
bool gt_profile_winner(const gt_profile *profile, const gt_problem *problem, const gt_caps *caps,
                       gt_config *winner);

/* Likewise a configuration's time in microseconds, or 0. */
double gt_profile_time(const gt_profile *profile, const gt_problem *problem, const gt_caps *caps,
                       const gt_config *config);

/* Offers the problems that run the same kernels as the list's own. */
void gt_profile_offer(const gt_profile *profile, gt_neighbours *list);

void gt_profile_write_device(FILE *out, const gt_device *device);
void gt_profile_write_problem(FILE *out, const gt_neighbour *measured);

#endif
