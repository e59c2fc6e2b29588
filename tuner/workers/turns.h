/* Tuners that share a device take turns at it, so that none times another's kernels. */
#ifndef GT_TURNS_H
#define GT_TURNS_H

#include <stdbool.h>

/* Two lock files. One who waits holds the gate, so the one whose turn ends cannot jump the queue.
 */
typedef struct {
    int gate, turn;
} gt_turns;

/* Where the files cannot be made, every turn is granted. */
void gt_turns_open(gt_turns *turns, const char *device_identity);
void gt_turns_close(gt_turns *turns);

/* Does not wait; ask again until it is true. */
bool gt_turns_try(gt_turns *turns);

/* Ends a turn, or the wait for one. */
void gt_turns_give_up(gt_turns *turns);

#endif
