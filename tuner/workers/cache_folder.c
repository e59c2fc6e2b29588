#include "cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LARGEST_CACHE (INT64_C(1) << 30)

gt_status gt_cache_folder_open(const char *wanted, char folder[static GT_PATH_SIZE],
                               bool *temporary) {
    snprintf(folder, GT_PATH_SIZE, "%s/", wanted);
    *temporary = !*wanted || !gt_make_parents(folder) || access(folder, W_OK | X_OK) != 0;
    if (!*temporary) {
        folder[strlen(folder) - 1] = '\0';
        return GT_OK;
    }
    const char *base = gt_getenv("TMPDIR");
    snprintf(folder, GT_PATH_SIZE, "%s/gputune-XXXXXX", base ? base : "/tmp");
    if (!mkdtemp(folder))
        return gt_fail(GT_IO_FAILED, "cannot write to the binary cache '%s' or to '%s': %s", wanted,
                       folder, strerror(errno));
    return GT_OK;
}

typedef struct {
    char name[64];
    time_t used;
    int64_t bytes;
} entry;

/* The folder may hold other things: only names that the cache gives are touched. */
static bool is_ours(const char *name) {
    return strlen(name) < sizeof((entry){0}.name) && strspn(name, "0123456789abcdef") == 16 &&
           (!strncmp(name + 16, ".cuda", 5) || !strncmp(name + 16, ".opencl", 7));
}

/* What a killed writer left. A younger one may still be being written. */
static bool is_abandoned(const entry *file) {
    return strstr(file->name, ".part") && time(NULL) - file->used > 3600;
}

static int latest_first(const void *a, const void *b) {
    time_t first = ((const entry *)a)->used;
    time_t second = ((const entry *)b)->used;
    return (first < second) - (first > second);
}

static int list_entries(DIR *folder, entry **entries) {
    int count = 0;
    for (struct dirent *file; (file = readdir(folder));) {
        struct stat about;
        if (!is_ours(file->d_name) || fstatat(dirfd(folder), file->d_name, &about, 0) != 0)
            continue;
        if (count % 1024 == 0) {
            entry *grown = realloc(*entries, (count + 1024) * sizeof *grown);
            if (!grown)
                break;
            *entries = grown;
        }
        entry *added = &(*entries)[count++];
        snprintf(added->name, sizeof added->name, "%s", file->d_name);
        added->used = about.st_atime > about.st_mtime ? about.st_atime : about.st_mtime;
        added->bytes = about.st_size;
    }
    return count;
}

void gt_cache_folder_close(const char *folder, bool temporary) {
    DIR *open = opendir(folder);
    if (!open)
        return;
    entry *entries = NULL;
    int count = list_entries(open, &entries);
    if (count > 0)
        qsort(entries, count, sizeof *entries, latest_first);
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        if (temporary || is_abandoned(&entries[i]) || (total += entries[i].bytes) > LARGEST_CACHE)
            unlinkat(dirfd(open), entries[i].name, 0);
    free(entries);
    closedir(open);
    if (temporary)
        rmdir(folder);
}
