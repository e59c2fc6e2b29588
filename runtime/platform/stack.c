#include "stack.h"

#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

/* LLVM, which most kernel compilers build on, is made for Linux's usual 8 MiB. A thread that has
 * used little of those needs no other. */
enum { ENOUGH_BYTES = 6 << 20, THREAD_STACK_BYTES = 16 << 20 };

typedef struct {
    bool is_known;
    uintptr_t bottom, top;
} stack_range;

static stack_range find_stack(void) {
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return (stack_range){true, (uintptr_t)bottom, (uintptr_t)bottom + size};
}

/* A frame outside the thread's stack is a coroutine's, whose size nobody tells. */
static bool has_room(void) {
    static _Thread_local stack_range stack;
    if (!stack.is_known)
        stack = find_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < stack.top && here >= stack.bottom + ENOUGH_BYTES;
}

bool gt_start_thread(pthread_t *thread, void *(*run)(void *), void *closure) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES) == 0 &&
                   pthread_create(thread, &attributes, run, closure) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

typedef struct {
    gt_work work;
    void *closure;
    gt_status status;
    char message[GT_MESSAGE_SIZE];
} task;

static void *run_task(void *closure) {
    task *job = closure;
    job->status = job->work(job->closure);
    snprintf(job->message, sizeof job->message, "%s", gt_message());
    return NULL;
}

static gt_status on_new_thread(gt_work work, void *closure) {
    task job = {.work = work, .closure = closure};
    pthread_t thread;
    if (!gt_start_thread(&thread, run_task, &job))
        return gt_fail(GT_NO_MEMORY, "this thread's stack is small, and no other could be started");
    /* The work uses the caller's frames, which cancelling the caller would free. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(thread, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return job.status == GT_OK ? GT_OK : gt_fail(job.status, "%s", job.message);
}

gt_status gt_on_large_stack(gt_work work, void *closure) {
    fenv_t environment;
    feholdexcept(&environment);
    gt_status status = has_room() ? work(closure) : on_new_thread(work, closure);
    fesetenv(&environment);
    return status;
}
