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

enum { MOST_VERSIONS = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *usual_files[4];
static glob_t toolkit_files;
static size_t files_tried;
static gt_nvrtc loaded[MOST_VERSIONS];
static int loaded_count;
static char why_absent[256];

static void list_files(int driver_major) {
    usual_files[0] = gt_getenv("GPUTUNE_NVRTC");
    if (usual_files[0])
        return;
    usual_files[driver_major == 12] = "libnvrtc.so.13";
    usual_files[driver_major != 12] = "libnvrtc.so.12";
    usual_files[2] = "libnvrtc.so";
    usual_files[3] = "/usr/local/cuda/lib64/libnvrtc.so";
    glob("/usr/local/cuda-*/lib64/libnvrtc.so.1[23]", 0, NULL, &toolkit_files);
}

/* Toolkits are tried from the last name to the first, which is about from new to old. */
static const char *file_at(size_t index) {
    if (index < GT_COUNT(usual_files))
        return usual_files[index];
    index -= GT_COUNT(usual_files);
    size_t count = toolkit_files.gl_pathc;
    return index < count ? toolkit_files.gl_pathv[count - 1 - index] : NULL;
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
    while (loaded_count <= index && loaded_count < MOST_VERSIONS && file_at(files_tried))
        load(file_at(files_tried++));
    const gt_nvrtc *found = index < loaded_count ? &loaded[index] : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

const char *gt_nvrtc_absence(void) {
    return why_absent;
}
