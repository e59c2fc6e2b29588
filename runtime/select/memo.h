/* Remembers the choices for rungs and which problems are tuned, so that a new size need not open a
 * database. It only saves time: the choice is always gt_select's first, also after a database has
 * changed. */
#ifndef GT_MEMO_H
#define GT_MEMO_H

#include "ladder.h"
#include "select.h"

#include <pthread.h>

/* A bit for each hash of a tuned problem's key. Problems may share one. */
typedef struct {
    uint64_t words[1 << 12];
} gt_key_set;

typedef struct {
    const gt_device *device;
    const gt_paths *paths;
    pthread_mutex_t lock; /* over the rest */
    void *entries;        /* a tree of <search.h> */
    int count;
    uint64_t stamp; /* that the rest is for */
    int lookups;
    bool knows_tuned;
    gt_key_set tuned;
} gt_memo;

/* The device and the paths must outlive it. */
void gt_memo_init(gt_memo *memo, const gt_device *device, const gt_paths *paths);
void gt_memo_clear(gt_memo *memo);
void gt_memo_destroy(gt_memo *memo);

/* False if the problem has no ladder, or no choice. The problem may refuse its rung's. */
bool gt_memo_choose(gt_memo *memo, const gt_problem *problem, gt_choice *choice);

/* Names what the databases hold now; 0 if that is uncertain, and nothing can be remembered. */
uint64_t gt_memo_stamp(const gt_memo *memo);

/* The first choice for the untuned sizes that the rung serves. False if there is none. */
bool gt_memo_rung_choice(gt_memo *memo, uint64_t stamp, const gt_problem *rung, gt_choice *choice);

/* Notes a size on the problem's ladder, and returns how many different ones there have been. */
int gt_memo_count_sizes(gt_memo *memo, const gt_problem *problem, const gt_ladder *ladder);

/* Counting stops here. */
enum { GT_MOST_SIZES = 9 };

#endif
