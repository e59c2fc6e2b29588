/* libgputune_tune, as an application uses it. */
#include <gputune_tune.h>

#include "folders.h"
#include "testing.h"

#include <cjson/cJSON.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>

#define gt_message gputune_last_error

/* Two trials, however long they take. */
static const char *const shortest_search[] = {"each=0.001", "budget=1e6", NULL};
static const char *const endless[] = {"budget=1e6", "strategy=random", NULL};

static char folder[64];
static gputune_context *gpu;
static gputune_problem *problems[2];

static int set_up(void **state) {
    (void)state;
    char db[128];
    snprintf(folder, sizeof folder, "/tmp/gputune-test-XXXXXX");
    snprintf(db, sizeof db, "db=%s/new/tuned.db", mkdtemp(folder));
    return gputune_open(&gpu, NULL, (const char *[]){db, NULL}) ||
           gputune_problem_from_key(&problems[0], "matmul size=64") ||
           gputune_problem_from_key(&problems[1], "haar size=64");
}

static int tear_down(void **state) {
    (void)state;
    gputune_problem_destroy(problems[0]);
    gputune_problem_destroy(problems[1]);
    gputune_close(gpu);
    return remove_tree(folder);
}

static void assert_origin(const gputune_problem *problem, const char *expected) {
    gputune_config *config;
    const char *origin;
    assert_ok(gputune_lookup(&config, gpu, problem, NULL));
    assert_ok(gputune_config_text(config, "origin", &origin));
    assert_string_equal(origin, expected);
    gputune_config_destroy(config);
}

/* A number in one of the report's results, or in its `group`. */
static double reported(const char *report, int result, const char *group, const char *name) {
    cJSON *document = cJSON_Parse(report);
    cJSON *object = cJSON_GetArrayItem(cJSON_GetObjectItem(document, "results"), result);
    double number = cJSON_GetNumberValue(
        cJSON_GetObjectItem(group ? cJSON_GetObjectItem(object, group) : object, name));
    cJSON_Delete(document);
    return number;
}

TEST(a_list_is_tuned_and_its_winners_are_used) {
    gputune_problem *list[] = {problems[0], problems[1], problems[0]};
    char *report;
    assert_origin(problems[0], "heuristic");
    assert_ok(
        gputune_tune(gpu, list, (int64_t[]){5, 1, 2}, 3, shortest_search, NULL, NULL, &report));
    assert_true(reported(report, 0, NULL, "count") == 7);
    for (int i = 0; i < 2; i++) {
        assert_true(reported(report, i, "best", "time_us") > 0);
        assert_origin(problems[i], "tuned");
    }
    gputune_report_destroy(report);
}

typedef struct {
    pthread_t caller;
    int64_t trials;
    bool is_sound;
} watcher;

static int cancel_after_a_trial(const gputune_progress *progress, void *user) {
    watcher *seen = user;
    seen->trials = progress->trials;
    seen->is_sound &=
        pthread_equal(pthread_self(), seen->caller) && progress->fraction >= 0 &&
        (progress->trials == 0 || !strcmp(progress->problem, "matmul m=64 n=64 k=64"));
    return progress->best_us > 0;
}

TEST(cancelling_keeps_the_trials_and_leaves_no_worker) {
    watcher seen = {pthread_self(), 0, true};
    char *report;
    assert_fails(
        gputune_tune(gpu, problems, NULL, 1, endless, cancel_after_a_trial, &seen, &report),
        GPUTUNE_CANCELLED, "stored for the next run");
    assert_true(seen.is_sound && seen.trials > 0);
    assert_true(reported(report, 0, "trials", "ok") >= seen.trials);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    gputune_report_destroy(report);

    assert_ok(gputune_tune(gpu, problems, NULL, 1, shortest_search, NULL, NULL, &report));
    assert_true(reported(report, 0, "trials", "reused") >= seen.trials);
    gputune_report_destroy(report);
}

static volatile sig_atomic_t interrupts;

static void count_interrupt(int number) {
    (void)number;
    interrupts++;
}

static int interrupt_the_host(const gputune_progress *progress, void *user) {
    (void)progress;
    ++*(int *)user;
    return raise(SIGINT);
}

TEST(the_hosts_signals_stay_its_own) {
    int raised = 0;
    struct sigaction before[2];
    sigaction(SIGINT, &(struct sigaction){.sa_handler = count_interrupt}, &before[0]);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_IGN}, &before[1]);
    gputune_status status =
        gputune_tune(gpu, problems, NULL, 1, shortest_search, interrupt_the_host, &raised, NULL);
    struct sigaction after[2];
    sigaction(SIGINT, &before[0], &after[0]);
    sigaction(SIGCHLD, &before[1], &after[1]);
    assert_ok(status);
    assert_true(raised > 0 && interrupts == raised);
    assert_true(after[0].sa_handler == count_interrupt && after[1].sa_handler == SIG_IGN);
}

static void *tune_on_thread(void *status) {
    *(gputune_status *)status =
        gputune_tune(gpu, problems, NULL, 1, shortest_search, NULL, NULL, NULL);
    return NULL;
}

TEST(a_small_stack_is_enough) {
    pthread_attr_t attributes;
    pthread_t thread;
    gputune_status status = GPUTUNE_INVALID;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, tune_on_thread, &status), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_int_equal(status, GPUTUNE_OK);
}

static gputune_status tune_with(const char *option) {
    return gputune_tune(gpu, problems, NULL, 2, (const char *[]){option, NULL}, NULL, NULL, NULL);
}

TEST(mistakes_are_named) {
    assert_fails(tune_with("budget=1,5"), GPUTUNE_INVALID, "'1,5'");
    assert_fails(tune_with("bugdet=1"), GPUTUNE_INVALID, "'bugdet'");
    assert_fails(tune_with("variant=cpu"), GPUTUNE_INVALID, "several");
    assert_fails(tune_with("worker=/nowhere"), GPUTUNE_IO_FAILED, "/nowhere");
    assert_fails(gputune_tune(gpu, problems, (int64_t[]){1, 0}, 2, NULL, NULL, NULL, NULL),
                 GPUTUNE_INVALID, "problem 1: its count is 0");
    assert_fails(gputune_tune(NULL, problems, NULL, 1, NULL, NULL, NULL, NULL), GPUTUNE_INVALID,
                 "NULL");
    gputune_context *forgetful;
    assert_ok(gputune_open(&forgetful, NULL, (const char *[]){"db=", NULL}));
    assert_fails(gputune_tune(forgetful, problems, NULL, 1, NULL, NULL, NULL, NULL),
                 GPUTUNE_INVALID, "no database");
    gputune_close(forgetful);
}

#define FRESH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        FRESH(a_list_is_tuned_and_its_winners_are_used),
        FRESH(cancelling_keeps_the_trials_and_leaves_no_worker),
        FRESH(the_hosts_signals_stay_its_own),
        FRESH(a_small_stack_is_enough),
        FRESH(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
