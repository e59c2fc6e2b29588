#include "host_process.h"

#include "util.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* PoCL overwrites this, and needs it only while it starts. Other variables are left alone, since
 * another thread may have set them. */
#define HWLOC_PLUGINS "HWLOC_PLUGINS_PATH"

/* Hashes of the names of the files that were loaded before we started any driver. */
static uint64_t *early_files;
static int early_file_count;

static int note_early_file(struct dl_phdr_info *info, size_t size, void *closure) {
    (void)size, (void)closure;
    uint64_t *grown = realloc(early_files, (early_file_count + 1) * sizeof *grown);
    if (!grown)
        return 1;
    early_files = grown;
    early_files[early_file_count++] = gt_hash_text(0, info->dlpi_name);
    return 0;
}

static void note_early_files(void) {
    dl_iterate_phdr(note_early_file, NULL);
}

/* Another thread of the application may install a handler while a driver works, and that one must
 * stay. A driver's lies in a file that was loaded late or, since the application may have listed
 * the drivers before we did, in one that is known by name. */
static bool is_drivers_handler(void *handler) {
    static const char *const known[] = {"/libLLVM", "/libpocl", "/libintelocl", "/libcommon_clang"};
    Dl_info symbol;
    struct link_map *file;
    if (!dladdr1(handler, &symbol, (void **)&file, RTLD_DL_LINKMAP))
        return false;
    for (int i = 0; i < GT_COUNT(known); i++)
        if (strstr(file->l_name, known[i]))
            return true;
    for (int i = 0; i < early_file_count; i++)
        if (early_files[i] == gt_hash_text(0, file->l_name))
            return false;
    return true;
}

/* The asynchronous signals that LLVM takes over. */
static void defer_handled_signals(const gt_process_state *state) {
    static const int taken[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    sigset_t deferred;
    sigemptyset(&deferred);
    for (int i = 0; i < GT_COUNT(taken); i++)
        if (state->actions[taken[i]].sa_handler != SIG_DFL)
            sigaddset(&deferred, taken[i]);
    pthread_sigmask(SIG_BLOCK, &deferred, NULL);
}

void gt_save_process_state(gt_process_state *state, gt_driver_phase phase) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_early_files);
    *state = (gt_process_state){.hwloc_plugins = getenv(HWLOC_PLUGINS)};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &state->actions[number]);
    sigaltstack(NULL, &state->signal_stack);
    pthread_sigmask(SIG_BLOCK, NULL, &state->mask);
    if (phase == GT_DRIVER_STARTS)
        defer_handled_signals(state);
}

static void restore_handlers(const gt_process_state *state) {
    for (int number = 1; number < NSIG; number++) {
        const struct sigaction *before = &state->actions[number];
        struct sigaction now;
        if (sigaction(number, NULL, &now) != 0)
            continue;
        /* NVRTC puts handlers back by signal(), which changes their flags. */
        if (now.sa_handler == before->sa_handler ? now.sa_flags != before->sa_flags
                                                 : is_drivers_handler((void *)now.sa_handler))
            sigaction(number, before, NULL);
    }
}

static void restore_environment(const gt_process_state *state) {
    const char *now = getenv(HWLOC_PLUGINS);
    if (now == state->hwloc_plugins || !now || strcmp(now, "/dev/null") != 0)
        return;
    if (state->hwloc_plugins)
        setenv(HWLOC_PLUGINS, state->hwloc_plugins, 1);
    else
        unsetenv(HWLOC_PLUGINS);
}

static atomic_bool exiting;

static void note_exit(void) {
    exiting = true;
}

void gt_restore_process_state(const gt_process_state *state) {
    restore_handlers(state);
    restore_environment(state);
    sigaltstack(&state->signal_stack, NULL);
    pthread_sigmask(SIG_SETMASK, &state->mask, NULL);
    /* Exit handlers run last to first. Each call into a driver may register more destructors, so
     * this one is registered again, to run before them all. */
    atexit(note_exit);
}

bool gt_is_exiting(void) {
    return exiting;
}

gt_status gt_check_not_exiting(void) {
    return exiting ? gt_fail(GT_UNSUPPORTED,
                             "the process is exiting, and the driver or its compiler has shut down")
                   : GT_OK;
}
