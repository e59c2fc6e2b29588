/* The worker process, in which candidates are compiled and run. */
#ifndef GT_WORKER_H
#define GT_WORKER_H

/* Serves requests until the parent goes. Returns the exit status. */
int gt_worker_main(void);

#endif
