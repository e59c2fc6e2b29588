/* Jobs on several threads keep to their shared limit of memory. */
#include "testing.h"

#include "array_file.h"
#include "job.h"

#include <sched.h>
#include <stdatomic.h>

enum { THREADS = 6, ROUNDS = 40, SIDE = 100 };

static gt_shared shared;
static atomic_int holding, most_holding, failures;

static void *take_turns(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        gt_file_job job = {.arguments = shared.arguments, .shared = &shared};
        gt_array array;
        failures += gt_job_read(&job, shared.arguments->files[0], &array) != GT_OK;
        int now = ++holding, most = most_holding;
        while (now > most && !atomic_compare_exchange_weak(&most_holding, &most, now))
            continue;
        sched_yield();
        holding--;
        gt_array_free(&array);
        gt_job_end(&job);
    }
    return unused;
}

/* The limit is so many bytes for each sample of one input. */
static int most_at_once(const char *ending, int limit) {
    char path[64];
    const char *files[] = {path};
    gt_array array;
    pthread_t threads[THREADS];
    snprintf(path, sizeof path, "job-%d.%s", (int)getpid(), ending);
    assert_ok(gt_array_create(&array, GT_F32, 2, (int64_t[]){SIDE, SIDE}));
    assert_ok(gt_array_write(path, &array, 8));
    gt_array_free(&array);
    gt_arguments arguments = {.files = files, .file_count = 1};
    gt_shared_init(&shared, &arguments);
    shared.memory_limit = (int64_t)limit * SIDE * SIDE;
    most_holding = 0;
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_turns, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    unlink(path);
    assert_int_equal(failures, 0);
    assert_int_equal(shared.memory_taken, 0);
    shared.arguments = NULL;
    return most_holding;
}

TEST(no_more_jobs_hold_an_input_than_fit) {
    assert_in_range(most_at_once("png", 50), 1, 2);
    assert_in_range(most_at_once("npy", 50), 1, 2);
}

TEST(a_job_beyond_the_limit_runs_alone) {
    assert_int_equal(most_at_once("jpg", 1), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_more_jobs_hold_an_input_than_fit),
        cmocka_unit_test(a_job_beyond_the_limit_runs_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
