/* gputune-worker, which libgputune_tune starts. */
#include "process.h"
#include "worker.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], GT_WORKER_FLAG))
        return gt_worker_main();
    fputs("gputune-worker is started by libgputune_tune. To tune by hand, run gputune.\n", stderr);
    return 2;
}
