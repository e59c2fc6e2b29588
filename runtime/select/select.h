/* Choosing a configuration without measuring. */
#ifndef GT_SELECT_H
#define GT_SELECT_H

#include "backend.h"
#include "db.h"
#include "op.h"
#include "paths.h"

enum { GT_MAX_CHOICES = 48 };

typedef enum {
    GT_TUNED,
    GT_UNSEARCHED,
    GT_SHIPPED,
    GT_NEIGHBOUR,
    GT_HEURISTIC,
    GT_GIVEN
} gt_origin;

typedef struct {
    gt_config config;
    gt_origin origin;
} gt_choice;

const char *gt_origin_name(gt_origin origin);

/* A filter for the database that names the problem's key on this device; `key` may be NULL. */
gt_record gt_subject(const gt_device *device, const gt_op *op, const char *key);

/* Lists configurations that the device accepts for the problem, best first: its own winners, the
 * user's before the site's before a shipped one; predictions that promise more than the heuristic;
 * the heuristic's; the other predictions. `only` is a variant or NULL. A database that cannot be
 * read counts as empty. All but its own winners are chosen for its rung: see ladder.h. */
int gt_select(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
              const gt_variant *only, gt_choice choices[static GT_MAX_CHOICES]);

/* The first of those, in two halves. The problem's own winner, if it has one: */
bool gt_select_winner(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                      gt_choice *choice);

/* and else this for its rung, if the problem takes it. `read_all` tells whether the databases could
 * be read. */
bool gt_select_untuned(const gt_device *device, const gt_paths *paths, const gt_problem *rung,
                       gt_choice *choice, bool *read_all);

/* Visits each winner in the databases that those may take. False if some could not be read. */
bool gt_visit_winners(const gt_device *device, const gt_paths *paths, gt_record_visitor visit,
                      void *closure);

#endif
