/* Finding the tuned problems nearest to one, quickly, among thousands. */
#ifndef GT_NEAREST_H
#define GT_NEAREST_H

#include "db.h"
#include "problem.h"

enum { GT_MOST_NEAREST = 12 };

/* Nearest first. */
typedef struct {
    int count;
    double distance[GT_MOST_NEAREST];
    char key[GT_MOST_NEAREST][GT_KEY_SIZE];
} gt_nearest;

/* Among the winners that match the filter. False if the database could not be read. */
bool gt_find_nearest(gt_db *db, const gt_record *filter, const gt_problem *problem,
                     gt_nearest *nearest);

#endif
