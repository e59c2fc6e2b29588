#include "os.h"

#include "util.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

double gt_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void gt_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

int gt_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

const char *gt_getenv(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool gt_getenv_switch(const char *name, bool if_unset) {
    static const char *const noes[] = {"0", "no", "false", "off"};
    const char *value = gt_getenv(name);
    for (int i = 0; value && i < GT_COUNT(noes); i++)
        if (!strcasecmp(value, noes[i]))
            return false;
    return value || if_unset;
}

bool gt_is_logging(void) {
    return gt_getenv_switch("GPUTUNE_LOG", false);
}

void gt_log(const char *format, ...) {
    if (!gt_is_logging())
        return;
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "gputune: %s\n", line);
}

bool gt_load_library(const char *const *names, const gt_symbol *symbols, int count, void *table,
                     char *why, size_t why_size) {
    void *library = NULL;
    const char *name = NULL;
    for (int i = 0; names[i] && !library; i++) {
        name = names[i];
        library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
        if (!library && i == 0)
            snprintf(why, why_size, "%s", dlerror());
    }
    for (int i = 0; library && i < count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function) {
            snprintf(why, why_size, "%s is too old: it lacks %s", name, symbols[i].name);
            return false;
        }
        memcpy((char *)table + symbols[i].offset, &function, sizeof function);
    }
    return library != NULL;
}

bool gt_library_version(const void *table, char *version, size_t size) {
    void *function;
    memcpy(&function, table, sizeof function);
    Dl_info library;
    char path[GT_PATH_SIZE];
    if (!dladdr(function, &library) || !realpath(library.dli_fname, path))
        return false;
    const char *suffix = strstr(strrchr(path, '/'), ".so.");
    if (!suffix || !strchr(suffix + 4, '.'))
        return false;
    snprintf(version, size, "%s", suffix + 4);
    return true;
}

static bool forked;

static void note_fork(void) {
    forked = true;
}

static void register_fork_handler(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

void gt_watch_forks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handler);
}

bool gt_was_forked(void) {
    return forked;
}

void gt_user_path(char path[static GT_PATH_SIZE], const char *variable, const char *fallback,
                  const char *name) {
    const char *base = gt_getenv(variable);
    const char *home = gt_getenv("HOME");
    int length = GT_PATH_SIZE;
    if (base && base[0] == '/')
        length = snprintf(path, GT_PATH_SIZE, "%s/%s", base, name);
    else if (home)
        length = snprintf(path, GT_PATH_SIZE, "%s/%s/%s", home, fallback, name);
    if (length >= GT_PATH_SIZE)
        path[0] = '\0';
}

void gt_process_path(char path[static GT_PATH_SIZE], const char *pattern) {
    if (*pattern == '/' || !getcwd(path, GT_PATH_SIZE))
        *path = '\0';
    else
        gt_append(path, GT_PATH_SIZE, "/");
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
        gt_append(path, GT_PATH_SIZE, "%.*s%d", (int)(mark - pattern), pattern, (int)getpid());
    gt_append(path, GT_PATH_SIZE, "%s", pattern);
}

bool gt_is_special_file(const char *path) {
    struct stat about;
    return lstat(path, &about) == 0 && !S_ISREG(about.st_mode);
}

bool gt_make_parents(const char *path) {
    char folder[GT_PATH_SIZE];
    snprintf(folder, sizeof folder, "%s", path);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

void *gt_read_file(const char *path, size_t most, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    struct stat about;
    void *bytes = NULL;
    if (fstat(fileno(file), &about) == 0 && about.st_size > 0 && (size_t)about.st_size <= most) {
        *size = (size_t)about.st_size;
        bytes = malloc(*size);
    }
    if (bytes && fread(bytes, 1, *size, file) != *size) {
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}
