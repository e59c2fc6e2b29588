/* swapcontext makes a system call, so it only enters a new stack; every later switch is a
 * _longjmp, which the fortified C library would refuse between stacks. */
#undef _FORTIFY_SOURCE
#include "fiber.h"

#include "support.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 20, STAGGER_BYTES = 320, STAGGER_COUNT = 128 };

struct fiber {
    jmp_buf beginning, paused;
    void (*body)(void);
};

static jmp_buf scheduler;
static fiber *newest;

static void enter_stack(void) {
    fiber *volatile self = newest;
    if (_setjmp(self->beginning))
        self->body();
    _longjmp(scheduler, 1);
}

fiber *fiber_create(void (*body)(void)) {
    static int created;
    newest = checked(calloc(1, sizeof *newest));
    newest->body = body;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = checked(mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0));
    mprotect(context.uc_stack.ss_sp, (size_t)getpagesize(), PROT_NONE);
    /* Tops at the same offset would all share a few sets of the cache. */
    context.uc_stack.ss_size = STACK_BYTES - created++ % STAGGER_COUNT * STAGGER_BYTES;
    makecontext(&context, enter_stack, 0);
    if (!_setjmp(scheduler))
        setcontext(&context);
    return newest;
}

void fiber_start(fiber *which) {
    if (!_setjmp(scheduler))
        _longjmp(which->beginning, 1);
}

void fiber_resume(fiber *which) {
    if (!_setjmp(scheduler))
        _longjmp(which->paused, 1);
}

void fiber_yield(fiber *self) {
    if (!_setjmp(self->paused))
        _longjmp(scheduler, 1);
}
