/* The library as a guest in an application's process, on GPUTUNE_DEVICE or device 0. Drivers start
 * and shut down once, so each test runs in a child, and this process never starts one. */
#include "host_process.h"

#include "context.h"

#include "testing.h"

#include <stdio.h>
#include <sys/wait.h>

/* cmocka's own failures would go on to the next test in the child. */
#define expect(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s; %s\n", __LINE__, #condition, gt_message());              \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

static void in_child(void (*application)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        application();
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static gputune_context *gpu;

/* With no cache, every kernel is compiled. */
static gputune_status open_device(void) {
    return gputune_open(&gpu, NULL,
                        (const char *[]){"db=", "site_db=", "cache=", "side=device", NULL});
}

/* Each transpose takes a kernel of its own. */
static void multiply(gputune_transpose trans_a) {
    float c[4] = {0};
    expect(!gputune_gemm_host(gpu, GPUTUNE_F32, GPUTUNE_ROW_MAJOR, trans_a, 0, 2, 2, 2, &(float){1},
                              (float[]){1, 2, 2, 4}, 2, (float[]){5, 6, 7, 8}, 2, &(float){0}, c,
                              2));
    expect(c[0] == 19 && c[1] == 22 && c[2] == 38 && c[3] == 44);
}

static volatile sig_atomic_t handled;

static void handle(int number) {
    handled = number;
}

/* A line for each signal and variable. */
static char *describe_process(void) {
    char *text;
    size_t size;
    FILE *lines = open_memstream(&text, &size);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        fprintf(lines, "signal %d: handler %p, blocked %d, flags %x\n", number,
                (void *)action.sa_handler, sigismember(&mask, number),
                action.sa_flags & (SA_SIGINFO | SA_RESTART | SA_RESETHAND));
    }
    stack_t stack;
    sigaltstack(NULL, &stack);
    fprintf(lines, "signal stack %p\n", stack.ss_sp);
    for (char **variable = environ; *variable; variable++)
        fprintf(lines, "%s\n", *variable);
    fclose(lines);
    return text;
}

static bool is_still(const char *before) {
    char *now = describe_process();
    bool same = !strcmp(now, before);
    for (char *line = strtok(now, "\n"); line; line = strtok(NULL, "\n"))
        if (!strstr(before, line))
            fprintf(stderr, "now %s\n", line);
    free(now);
    return same;
}

static void use_device_and_compare(void) {
    signal(SIGINT, handle);
    signal(SIGFPE, handle);
    signal(SIGHUP, SIG_IGN);
    char *before = describe_process();
    expect(!open_device());
    expect(is_still(before));
    multiply(GPUTUNE_NO_TRANS);
    expect(is_still(before));
    gputune_close(gpu);
    expect(is_still(before));
    free(before);
}

TEST(signal_handlers_and_the_environment_stay_as_they_were) {
    in_child(use_device_and_compare);
}

/* With this setting PoCL installs no handlers when it starts, so LLVM does when it compiles. */
static void compare_with_other_settings(void) {
    setenv("POCL_SIGFPE_HANDLER", "0", 1);
    setenv("HWLOC_PLUGINS_PATH", "/nowhere", 1);
    use_device_and_compare();
}

TEST(they_stay_when_the_compiler_starts_late) {
    in_child(compare_with_other_settings);
}

static void act_while_a_driver_starts(void) {
    gt_process_state state;
    signal(SIGINT, handle);
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    signal(SIGUSR1, handle); /* as another thread might */
    raise(SIGINT);
    expect(handled == 0);
    gt_restore_process_state(&state);
    expect(handled == SIGINT);
    expect(signal(SIGUSR1, SIG_DFL) == handle);
}

TEST(the_applications_own_signals_and_handlers_are_not_lost) {
    in_child(act_while_a_driver_starts);
}

static void multiply_and_close(void) {
    if (!gpu)
        expect(!open_device());
    multiply(GPUTUNE_NO_TRANS);
    multiply(GPUTUNE_TRANS);
    gputune_close(gpu);
    gpu = NULL;
}

/* The handler is registered first, and so runs after the driver's own. */
static void exit_after_use(void) {
    atexit(multiply_and_close);
    expect(!open_device());
    multiply(GPUTUNE_NO_TRANS);
}

static void exit_before_any_use(void) {
    atexit(multiply_and_close);
}

TEST(an_exit_handler_gets_its_products) {
    in_child(exit_after_use);
    in_child(exit_before_any_use);
}

static gputune_problem *problem;
static gputune_plan *plan;
static gputune_buffer buffers[3];

/* Whether these work depends on the driver, but they must return. */
static void use_plans(void) {
    gputune_status status = gputune_plan_run(plan, buffers, 3, NULL, NULL);
    expect(status == GPUTUNE_OK || strstr(gt_message(), "the process is exiting"));
    float c = 0;
    gt_device *device = &gpu->device;
    if (status == GPUTUNE_OK)
        expect(!device->backend->download(device, &c, buffers[2], sizeof c) && c == 8);
    gputune_plan *other;
    expect(gputune_plan_create(&other, gpu, problem, (const char *[]){"variant=tiled", NULL}));
    expect(strstr(gt_message(), "the process is exiting"));
    for (int i = 0; i < 3; i++)
        gt_device_release(device, &buffers[i]);
    gputune_plan_destroy(plan);
    gputune_problem_destroy(problem);
    gputune_close(gpu);
}

static void exit_with_a_plan(void) {
    enum { BYTES = 8 * 8 * 4, ONE = 0x3f800000 };
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1); /* PoCL then compiles at the first launch */
    setenv("POCL_KERNEL_CACHE", "0", 1);
    atexit(use_plans);
    expect(!open_device() && !gputune_problem_create(&problem, "matmul"));
    expect(!gputune_problem_set_text(problem, "size", "8"));
    expect(
        !gputune_plan_create(&plan, gpu, problem, (const char *[]){"variant=per-element", NULL}));
    for (int i = 0; i < 3; i++)
        expect(!gt_device_allocate(&gpu->device, BYTES, &buffers[i]) &&
               !gpu->device.backend->fill(&gpu->device, buffers[i], ONE, BYTES));
}

static void exit_with_a_plan_that_ran(void) {
    float c;
    exit_with_a_plan();
    expect(!gputune_plan_run(plan, buffers, 3, NULL, NULL));
    expect(!gpu->device.backend->download(&gpu->device, &c, buffers[2], sizeof c));
}

TEST(plans_in_an_exit_handler_run_or_are_refused) {
    in_child(exit_with_a_plan);
    in_child(exit_with_a_plan_that_ran);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_handlers_and_the_environment_stay_as_they_were),
        cmocka_unit_test(they_stay_when_the_compiler_starts_late),
        cmocka_unit_test(the_applications_own_signals_and_handlers_are_not_lost),
        cmocka_unit_test(an_exit_handler_gets_its_products),
        cmocka_unit_test(plans_in_an_exit_handler_run_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
