#include "nvrtc.h"

#include "build_log.h"
#include "os.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion, (int *, int *)) \
    X(nvrtcGetNumSupportedArchs, (int *)) \
    X(nvrtcGetSupportedArchs, (int *)) \
    X(nvrtcCreateProgram, (void **, const char *, const char *, int, const char *const *, \
                           const char *const *)) \
    X(nvrtcDestroyProgram, (void **)) \
    X(nvrtcCompileProgram, (void *, int, const char *const *)) \
    X(nvrtcGetProgramLogSize, (void *, size_t *)) \
    X(nvrtcGetProgramLog, (void *, char *)) \
    X(nvrtcGetCUBINSize, (void *, size_t *)) \
    X(nvrtcGetCUBIN, (void *, char *))
/* clang-format on */

static struct nvrtc {
#define DECLARE(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    NVRTC_FUNCTIONS(DECLARE)
} nvrtc;

static char name[64];
static char why_absent[256];

static atomic_int driver_major;

void gt_nvrtc_suit_driver(int cuda_major) {
    driver_major = cuda_major;
}

static void load(void) {
#define SYMBOL(name, parameters) {#name, offsetof(struct nvrtc, name)},
    static const gt_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};
    bool is_old = driver_major == 12;
    const char *const usual[] = {is_old ? "libnvrtc.so.12" : "libnvrtc.so.13",
                                 is_old ? "libnvrtc.so.13" : "libnvrtc.so.12", "libnvrtc.so",
                                 "/usr/local/cuda/lib64/libnvrtc.so", NULL};
    const char *chosen[] = {gt_getenv("GPUTUNE_NVRTC"), NULL};
    if (!gt_load_library(chosen[0] ? chosen : usual, symbols, GT_COUNT(symbols), &nvrtc, why_absent,
                         sizeof why_absent))
        return;
    char version[48];
    int major = 0;
    int minor = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    if (!gt_library_version(&nvrtc, version, sizeof version))
        snprintf(version, sizeof version, "%d.%d", major, minor);
    snprintf(name, sizeof name, "NVRTC %s", version);
}

const char *gt_nvrtc_name(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return name;
}

/* A cubin runs on its own architecture and on later ones of the same major version. 0 if none. */
static int best_target(int arch) {
    int targets[128];
    int count = 0;
    int best = 0;
    if (nvrtc.nvrtcGetNumSupportedArchs(&count) || count > GT_COUNT(targets) ||
        nvrtc.nvrtcGetSupportedArchs(targets))
        return 0;
    for (int i = 0; i < count; i++)
        if (targets[i] / 10 == arch / 10 && targets[i] <= arch && targets[i] > best)
            best = targets[i];
    return best;
}

static gt_status fail_with_log(void *program) {
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        nvrtc.nvrtcGetProgramLog(program, log);
    return gt_fail_with_build_log(log);
}

static gt_status take_cubin(void *program, gt_binary *binary) {
    if (nvrtc.nvrtcGetCUBINSize(program, &binary->size) || binary->size == 0)
        return gt_fail(GT_COMPILE_FAILED, "%s gave no cubin", name);
    binary->bytes = malloc(binary->size);
    if (!binary->bytes)
        return gt_out_of_memory();
    if (nvrtc.nvrtcGetCUBIN(program, binary->bytes) == 0)
        return GT_OK;
    free(binary->bytes);
    binary->bytes = NULL;
    return gt_fail(GT_COMPILE_FAILED, "%s gave no cubin", name);
}

gt_status gt_nvrtc_compile(const char *source, int arch, gt_binary *binary) {
    if (!*gt_nvrtc_name())
        return gt_fail(
            GT_COMPILE_FAILED,
            "CUDA kernels need NVRTC, from the CUDA Toolkit or named by GPUTUNE_NVRTC: %s",
            why_absent);
    int target = best_target(arch);
    if (!target)
        return gt_fail(GT_COMPILE_FAILED,
                       "%s cannot compile for sm_%d; name another version with GPUTUNE_NVRTC", name,
                       arch);
    char architecture[32];
    snprintf(architecture, sizeof architecture, "-arch=sm_%d%s", target, gt_arch_suffix(arch));
    const char *options[] = {architecture, GT_CUDA_DIALECT};

    void *program;
    if (nvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL))
        return gt_out_of_memory();
    gt_status status = nvrtc.nvrtcCompileProgram(program, GT_COUNT(options), options)
                           ? fail_with_log(program)
                           : take_cubin(program, binary);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
