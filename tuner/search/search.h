/* Chooses which configuration to try next for one problem, across its variants. */
#ifndef GT_SEARCH_H
#define GT_SEARCH_H

#include "model.h"
#include "op.h"

typedef struct gt_search gt_search;

/* Over every configuration that the device accepts, of one variant or (NULL) of all. */
gt_status gt_search_create(gt_search **search, const gt_problem *problem, const gt_caps *caps,
                           const gt_variant *only, gt_strategy strategy, uint64_t seed);
void gt_search_free(gt_search *search);

/* Asks for a configuration to be tried before the search's own picks, if it is in the space. */
void gt_search_seed(gt_search *search, const gt_config *config);

/* Asks, after the seeds, for `config` with every other value of each parameter whose bit is in
 * `params`. This replaces what is left of an earlier such request. */
void gt_search_vary(gt_search *search, const gt_config *config, unsigned params);

/* Tries nothing more of a variant, not even its seeds. */
void gt_search_leave(gt_search *search, const gt_variant *variant);

/* False if nothing more is worth trying, at least until the outstanding results are told. */
bool gt_search_next(gt_search *search, gt_config *config);

/* A result: one asked for, or one from an earlier run. `cost` is its time or its energy, and
 * infinite for a failure. The trial took `seconds` from the budget. */
void gt_search_tell(gt_search *search, const gt_config *config, double cost, double seconds);

#endif
