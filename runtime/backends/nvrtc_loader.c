#include "nvrtc_loader.h"

#include "host_process.h"
#include "os.h"
#include "util.h"

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VERSIONS = 16, MOST_FILES = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *files[MOST_FILES];
static int file_count, files_tried;
static gt_nvrtc loaded[MOST_VERSIONS];
static int loaded_count;
static char why_absent[256];

static void add_file(const char *path) {
    if (file_count < MOST_FILES && (files[file_count] = strdup(path)))
        file_count++;
}

/* `folders` has colons between them. */
static void add_folders(const char *folders, const char *const names[static 2]) {
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        for (int i = 0; i < 2 && length > 0; i++) {
            char path[GT_PATH_SIZE];
            snprintf(path, sizeof path, "%.*s/%s", length, folders, names[i]);
            add_file(path);
        }
        folders += length + (folders[length] == ':');
    }
}

/* From the last name to the first, which is about from new to old. */
static void add_toolkits(void) {
    glob_t found;
    if (glob("/usr/local/cuda-*/lib64/libnvrtc.so.1[23]", 0, NULL, &found) != 0)
        return;
    for (size_t i = found.gl_pathc; i > 0; i--)
        add_file(found.gl_pathv[i - 1]);
    globfree(&found);
}

static void list_files(int driver_major) {
    const char *named = gt_getenv("GPUTUNE_NVRTC");
    if (named) {
        add_file(named);
        return;
    }
    const char *names[2];
    names[driver_major == 12] = "libnvrtc.so.13";
    names[driver_major != 12] = "libnvrtc.so.12";
    for (int i = 0; i < 2; i++)
        add_file(names[i]);
    add_folders(gt_getenv("GPUTUNE_NVRTC_PATH"), names);
    add_file("libnvrtc.so");
    add_file("/usr/local/cuda/lib64/libnvrtc.so");
    add_toolkits();
}

/* NVRTC opens its builtins library by name alone, and some builds do not search their own folder.
 * The dynamic linker finds one that is already loaded. */
static void load_builtins(const gt_nvrtc *nvrtc) {
    Dl_info library;
    char path[GT_PATH_SIZE];
    if (!dladdr((void *)nvrtc->nvrtcVersion, &library) || !realpath(library.dli_fname, path))
        return;
    char *name = strrchr(path, '/');
    const char *flavour = strstr(name, ".alt.") ? ".alt" : "";
    *name = '\0';
    gt_append(path, sizeof path, "/libnvrtc-builtins%s.so.%d.%d", flavour, nvrtc->major,
              nvrtc->minor);
    dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

static void find_headers(gt_nvrtc *nvrtc) {
    Dl_info library;
    char path[GT_PATH_SIZE];
    if (!dladdr((void *)nvrtc->nvrtcVersion, &library) || !realpath(library.dli_fname, path))
        return;
    *strrchr(path, '/') = '\0';
    snprintf(nvrtc->header_option, sizeof nvrtc->header_option, "-I%s/../include", path);
}

static void describe(gt_nvrtc *nvrtc) {
    char version[48];
    find_headers(nvrtc);
    nvrtc->nvrtcVersion(&nvrtc->major, &nvrtc->minor);
    if (!gt_library_version(nvrtc, version, sizeof version))
        snprintf(version, sizeof version, "%d.%d", nvrtc->major, nvrtc->minor);
    snprintf(nvrtc->name, sizeof nvrtc->name, "NVRTC %s", version);
    if (nvrtc->nvrtcGetNumSupportedArchs(&nvrtc->arch_count) ||
        nvrtc->arch_count > GT_COUNT(nvrtc->archs) || nvrtc->nvrtcGetSupportedArchs(nvrtc->archs))
        nvrtc->arch_count = 0;
}

/* One library goes by several names. */
static bool is_known(const gt_nvrtc *nvrtc) {
    for (int i = 0; i < loaded_count; i++)
        if (loaded[i].nvrtcVersion == nvrtc->nvrtcVersion)
            return true;
    return false;
}

static void load(const char *file) {
#define SYMBOL(name, parameters) {#name, offsetof(gt_nvrtc, name)},
    static const gt_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    gt_nvrtc *nvrtc = &loaded[loaded_count];
    char why[sizeof why_absent] = "";
    gt_process_state state;
    gt_save_process_state(&state, GT_DRIVER_STARTS);
    if (gt_load_library((const char *[]){file, NULL}, symbols, GT_COUNT(symbols), nvrtc, why,
                        sizeof why) &&
        !is_known(nvrtc)) {
        describe(nvrtc);
        load_builtins(nvrtc);
        loaded_count++;
    }
    gt_restore_process_state(&state);
    if (!*why_absent)
        memcpy(why_absent, why, sizeof why);
}

const gt_nvrtc *gt_nvrtc_at(int index, int driver_major) {
    pthread_mutex_lock(&lock);
    if (files_tried == 0)
        list_files(driver_major);
    while (loaded_count <= index && loaded_count < MOST_VERSIONS && files_tried < file_count)
        load(files[files_tried++]);
    const gt_nvrtc *found = index < loaded_count ? &loaded[index] : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

const char *gt_nvrtc_absence(void) {
    return why_absent;
}
