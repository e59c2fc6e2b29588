/* Tunes the kernel of a T1 file, here axpy/axpy.json, and runs the winner on buffers of its own. */
#include <gputune_tune.h>

#include <stdio.h>
#include <stdlib.h>

enum { N = 5000 };

static void check(gputune_status status) {
    if (status != GPUTUNE_OK) {
        fprintf(stderr, "%s\n", gputune_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    static float x[N], y[N];
    gputune_context *context;
    gputune_problem *problem;
    check(gputune_open(&context, "opencl:0", NULL));
    check(gputune_problem_from_t1_file(&problem, argc > 1 ? argv[1] : "axpy.json"));
    check(gputune_problem_set(problem, "size", N));
    check(gputune_tune(context, &problem, NULL, 1, (const char *[]){"budget=3", NULL}, NULL, NULL,
                       NULL));

    gputune_plan *plan;
    gputune_buffer arrays[2];
    float a = 2;
    for (int i = 0; i < N; i++)
        x[i] = y[i] = (float)i;
    for (int i = 0; i < 2; i++) {
        check(gputune_buffer_allocate(context, sizeof x, &arrays[i]));
        check(gputune_buffer_write(context, arrays[i], i == 0 ? x : y, sizeof x, NULL));
    }
    check(gputune_plan_create(&plan, context, problem, NULL));
    check(gputune_plan_run(plan, arrays, 2, &a, NULL));
    check(gputune_buffer_read(context, y, arrays[1], sizeof y, NULL));

    const gputune_config *config;
    const char *origin;
    int64_t group;
    check(gputune_plan_config(plan, &config));
    check(gputune_config_text(config, "origin", &origin));
    check(gputune_config_get(config, "GROUP", &group));
    printf("y[%d] = %g, with GROUP=%d (%s)\n", N - 1, y[N - 1], (int)group, origin);

    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(context);
    return 0;
}
