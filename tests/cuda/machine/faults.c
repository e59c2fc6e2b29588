/* Turns what a kernel does wrong into a CUDA error. */
#undef _FORTIFY_SOURCE /* a fault jumps between stacks */
#include "ptx.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

enum { SIGNAL_STACK_BYTES = 1 << 17 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE};
static struct sigaction displaced[COUNT(signals)];
static pthread_t launcher;
static sigjmp_buf escape;
static char cause[1024];
static int outcome;

_Noreturn void fault(int error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    outcome = error;
    siglongjmp(escape, 1);
}

static void restore_handlers(void) {
    for (int i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &displaced[i], NULL);
}

static void on_signal(int number, siginfo_t *details, void *context) {
    (void)context;
    if (!pthread_equal(pthread_self(), launcher))
        restore_handlers(); /* the instruction faults again, for the application's handler */
    else if (number == SIGSEGV || number == SIGBUS)
        fault(ILLEGAL_ADDRESS, "a stray access at %p", details->si_addr);
    else if (number == SIGFPE)
        fault(LAUNCH_FAILED, "an integer division by zero");
    else
        fault(MISALIGNED_ADDRESS, "a misaligned access, or an index outside a private array");
}

static void explain(const char *name, char *why, size_t why_size) {
    const thread *who = running();
    char where[256] = "";
    int used = 0;
    if (who)
        used =
            snprintf(where, sizeof where, ", block %u, thread %d", who->place.block.x, who->index);
    if (who && who->site)
        snprintf(where + used, sizeof where - used, ", line %d, %s", who->site->line,
                 who->statement->opcode);
    snprintf(why, why_size, "%s (%s%s)", cause, name, where);
}

int machine_run(const kernel_launch *launch, char *why, size_t why_size) {
    static char signal_stack[SIGNAL_STACK_BYTES];
    stack_t displaced_stack;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack},
                &displaced_stack);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    launcher = pthread_self();
    for (int i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &action, &displaced[i]);
    outcome = 0;
    running_place = NULL;
    if (sigsetjmp(escape, true))
        explain(launch->name, why, why_size);
    else
        run_grid(launch);
    restore_handlers();
    sigaltstack(&displaced_stack, NULL);
    return outcome;
}

block *block_at(uint32_t address) {
    int rank = (int)(address >> RANK_SHIFT);
    if (rank >= cluster.size)
        fault(ILLEGAL_ADDRESS, "shared address %#x is outside the cluster", address);
    if (cluster.blocks[rank].live == 0)
        fault(LAUNCH_FAILED, "shared address %#x is in a block that has ended", address);
    return &cluster.blocks[rank];
}

char *cluster_bytes(uint32_t address, size_t bytes, size_t alignment) {
    const guarded *memory = &block_at(address)->shared;
    long offset = (long)in_block(address, 0) - SHARED_START;
    if (offset < 0 || offset + bytes > memory->bytes)
        fault(ILLEGAL_ADDRESS, "%zu bytes at %ld are outside the %zu of shared memory", bytes,
              offset, memory->bytes);
    if (address & (alignment - 1))
        fault(MISALIGNED_ADDRESS, "shared offset %ld is not a multiple of %zu", offset, alignment);
    return memory->start + offset;
}

char *shared_bytes(uint32_t address, size_t bytes, size_t alignment) {
    if (block_at(address) != running()->block)
        fault(ILLEGAL_ADDRESS, "shared address %#x is another block's", address);
    return cluster_bytes(address, bytes, alignment);
}

char *global_bytes(uint64_t address, size_t bytes, size_t alignment) {
    char *start = (char *)address;
    if (!cluster.launch->is_allocated(start, bytes))
        fault(ILLEGAL_ADDRESS, "%zu bytes at %p are outside every allocation", bytes, start);
    if (address & (alignment - 1))
        fault(MISALIGNED_ADDRESS, "%p is not a multiple of %zu", start, alignment);
    return start;
}
