/* Tuned problems near the one at hand, each with what was measured on it. */
#ifndef GT_NEIGHBOURS_H
#define GT_NEIGHBOURS_H

#include "db.h"
#include "op.h"

enum { GT_MOST_NEIGHBOURS = 4, GT_MOST_TIMED = 8 };

typedef struct {
    gt_config config;
    double time_us;
    int64_t tiles;
    unsigned launch_params; /* as gt_launch_params gives them */
    unsigned aligned_operands;
} gt_timed;

typedef struct {
    gt_problem problem;
    gt_caps caps; /* of the device that it was measured on */
    double distance;
    bool shipped;
    int trials_read;
    int count;
    gt_timed timed[GT_MOST_TIMED]; /* the winner first */
} gt_neighbour;

typedef struct {
    /* Given by the caller. */
    const gt_problem *problem;
    const gt_caps *caps;
    const gt_variant *only; /* or NULL */
    const gt_config *guess; /* the heuristic's first choice, or NULL */

    int trials_read;
    int count;
    gt_neighbour at[GT_MOST_NEIGHBOURS]; /* nearest first */
} gt_neighbours;

/* In doublings, over each dimension. Those of a size that fills any device count for less. */
double gt_shape_distance(const gt_problem *a, const gt_problem *b);

/* Whether the two differ at most in the parameters of the mask. */
bool gt_is_same_kernel(const gt_config *a, const gt_config *b, unsigned launch_params);

/* Adds a stored measurement, the winner's first, if it is valid. Of the runners-up it keeps the
 * fastest for each way to cut the problem into tiles, and the kernel of `guess` if not NULL. */
void gt_neighbour_add(gt_neighbour *neighbour, const char *variant, const char *params,
                      double time_us, const gt_config *guess);

/* Adds the trials of the winner's problem. False if the database could not be read. */
bool gt_neighbour_read_trials(gt_neighbour *neighbour, gt_db *db, const gt_record *winner,
                              const gt_config *guess);

/* Whether a neighbour at that distance would be among the nearest. */
bool gt_neighbours_have_room(const gt_neighbours *list, double distance);

/* Keeps the neighbour if it has a winner and there is room. */
void gt_neighbours_offer(gt_neighbours *list, const gt_neighbour *neighbour);

/* Offers the nearest among the winners that match the filter. False if they could not be read. */
bool gt_neighbours_read(gt_neighbours *list, gt_db *db, const gt_record *filter);

#endif
