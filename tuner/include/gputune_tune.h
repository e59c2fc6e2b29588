/* libgputune_tune: tuning from a program. C99 and C++. docs/tuning.md is the guide.
 *
 * It is a library of its own, so that programs which only run kernels do not carry the tuner. Link
 * it together with libgputune. */
#ifndef GPUTUNE_TUNE_H
#define GPUTUNE_TUNE_H

#include "gputune.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Later releases may add members at the end. */
typedef struct gputune_progress {
    double fraction;     /* of the budget that is spent, from 0 to 1 */
    const char *problem; /* the key of the one under way, or "" before the first */
    int64_t trials;      /* of that problem so far */
    double best_us;      /* its best time so far, or 0 */
} gputune_progress;

/* Called on the caller's own thread, at the start and then about ten times a second. Any value but
 * 0 cancels the tuning. `progress` lasts only until the callback returns. */
typedef int (*gputune_progress_callback)(const gputune_progress *progress, void *user);

/* Searches for the fastest kernel of each problem on the context's device, and stores the winners
 * in its database. The context's one-call forms then use them, as do plans made afterwards.
 *
 * `counts` says how often the program runs each problem, and the budget goes where the time goes;
 * NULL counts each once. `callback` and `report` may be NULL.
 *
 * Options, as for the command: "budget=SECONDS" (60 by default), "each=SECONDS", "timeout=SECONDS",
 * "variant=NAME", "strategy=NAME" and "seed=N". "worker=FILE" names the program gputune-worker, if
 * it is not beside this library. "objective=time" or "objective=energy" says what to make least; by
 * default it is the context's. Only a context with "objective=energy" uses winners by energy.
 * "log=yes" lists every trial in the report.
 *
 * `*report` receives a JSON report, or NULL if tuning never began. It has what was finished even
 * after a failure or GPUTUNE_CANCELLED, and a later call goes on from there. */
gputune_status gputune_tune(gputune_context *context, gputune_problem *const *problems,
                            const int64_t *counts, int count, const char *const *options,
                            gputune_progress_callback callback, void *user, char **report);

void gputune_report_destroy(char *report);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
