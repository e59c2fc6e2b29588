/* Tunes two products for ten seconds, and prints the report. */
#include <gputune_tune.h>

#include <stdio.h>

static int show(const gputune_progress *progress, void *user) {
    (void)user;
    fprintf(stderr, "%3.0f%% %s\r", 100 * progress->fraction, progress->problem);
    return 0; /* any other value cancels */
}

int main(void) {
    gputune_context *gpu = NULL;
    gputune_problem *problems[2] = {NULL, NULL};
    const int64_t counts[] = {100, 1};
    const char *options[] = {"budget=10", NULL};
    char *report = NULL;

    int failed = gputune_open(&gpu, NULL, NULL) ||
                 gputune_problem_from_key(&problems[0], "matmul m=256 n=256 k=256") ||
                 gputune_problem_from_key(&problems[1], "matmul m=16 n=1024 k=256") ||
                 gputune_tune(gpu, problems, counts, 2, options, show, NULL, &report);
    if (failed)
        fprintf(stderr, "%s\n", gputune_last_error());
    else
        puts(report); /* from here on, gputune_gemm on this context uses the winners */

    gputune_report_destroy(report);
    gputune_problem_destroy(problems[0]);
    gputune_problem_destroy(problems[1]);
    gputune_close(gpu);
    return failed;
}
