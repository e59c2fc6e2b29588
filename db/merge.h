/* Adding rows from elsewhere, in one transaction. Adding the same rows again changes nothing. */
#ifndef GT_MERGE_H
#define GT_MERGE_H

#include "break_even.h"

typedef struct {
    gt_db *db;
    int (*priority)(const gt_record *winner); /* the higher wins, however slow it is */
    gt_speller spell;                         /* or NULL, to take parameters as they are spelled */
    int trials, winners, break_evens;         /* how many have been added or replaced */
    struct sqlite3_stmt *put_trial[GT_OBJECTIVE_COUNT];
} gt_merge;

/* Respells the rows already there, so that each trial has one. */
bool gt_merge_begin(gt_merge *merge);

/* Commits or rolls back. Call it even after a failure. */
bool gt_merge_end(gt_merge *merge, bool commit);

/* Of two measurements of one trial, that of higher standing stays. */
bool gt_merge_trial(gt_merge *merge, const gt_record *trial);

/* Merge a problem's winner before its trials: one that is already there as a trial, ok or wrong,
 * has lost before and does not replace the winner. Of two winners with the same priority, the
 * one of less cost stays; but the later does if the configuration is the same, or the driver or
 * compiler differs. */
bool gt_merge_winner(gt_merge *merge, const gt_record *winner);

/* The most variants that the trials of any one problem name so far. */
bool gt_merge_count_variants(gt_merge *merge, int *most);

/* The later stays. */
bool gt_merge_break_even(gt_merge *merge, const gt_break_even *row);

#endif
