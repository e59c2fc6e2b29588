#include "nvrtc.h"

#include "build_log.h"
#include "host_process.h"
#include "nvrtc_loader.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 72, IMAGE_ALIGNMENT = 64 };

/* Begins a binary's head, and the entry's mangled name follows. */
static const char head_mark[] = "entry:";

/* What an NVRTC can make for a target, from worst to best. */
typedef enum {
    NOTHING,
    TOO_NEW_CUBIN, /* of a later major version than the driver, which will say so */
    PTX,           /* of an earlier architecture, which the driver compiles when it loads it */
    CUBIN
} output_kind;

typedef struct {
    const gt_nvrtc *nvrtc;
    output_kind kind;
    int arch;
} compiler;

/* Code for the GPU of a Tegra chip runs on no other, although their numbers lie among the rest. */
static bool is_tegra(int arch) {
    static const int tegras[] = {53, 62, 72, 87, 88, 101, 110};
    for (int i = 0; i < GT_COUNT(tegras); i++)
        if (arch == tegras[i])
            return true;
    return false;
}

/* The latest architecture that is no later than `arch`, or 0. */
static int nearest_arch(const gt_nvrtc *nvrtc, int arch) {
    int best = 0;
    for (int i = 0; i < nvrtc->arch_count; i++) {
        int known = nvrtc->archs[i];
        if (known == arch || (known < arch && !is_tegra(known)))
            best = (int)gt_max(best, known);
    }
    return best;
}

/* A cubin runs on later architectures of its major version, under any driver of its CUDA's major
 * version or later. PTX runs on all later architectures, but needs a driver as new as itself. */
static compiler assess(const gt_nvrtc *nvrtc, gt_cuda_target target) {
    int64_t driver = target.cuda_version ? target.cuda_version : INT64_MAX;
    int arch = nearest_arch(nvrtc, target.arch);
    if (arch / 10 == target.arch / 10)
        return (compiler){nvrtc, nvrtc->major <= driver / 1000 ? CUBIN : TOO_NEW_CUBIN, arch};
    /* From sm_90 on we make dependent launches, which kernels for earlier GPUs do not wait for. */
    int least = target.arch >= 90 ? 90 : 1;
    bool loads = arch >= least && 1000 * nvrtc->major + 10 * (int64_t)nvrtc->minor <= driver;
    return (compiler){nvrtc, loads ? PTX : NOTHING, arch};
}

static compiler choose(gt_cuda_target target) {
    compiler best = {0};
    for (int i = 0; best.kind != CUBIN; i++) {
        const gt_nvrtc *nvrtc = gt_nvrtc_at(i, target.cuda_version / 1000);
        if (!nvrtc)
            break;
        compiler next = assess(nvrtc, target);
        if (i == 0 || next.kind > best.kind)
            best = next;
    }
    return best;
}

const char *gt_nvrtc_name(gt_cuda_target target) {
    const gt_nvrtc *nvrtc = choose(target).nvrtc;
    return nvrtc ? nvrtc->name : "";
}

bool gt_nvrtc_is_unsuited(gt_cuda_target target) {
    compiler best = choose(target);
    return best.nvrtc && best.kind < PTX;
}

static gt_status fail_with_log(const gt_nvrtc *nvrtc, void *program) {
    size_t size = 0;
    nvrtc->nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        nvrtc->nvrtcGetProgramLog(program, log);
    return gt_fail_with_build_log(log);
}

/* PTX includes its final NUL, so the driver loads both kinds alike. */
static gt_status take_output(const compiler *with, void *program, gt_binary *binary) {
    const gt_nvrtc *nvrtc = with->nvrtc;
    bool is_ptx = with->kind == PTX;
    size_t size = 0;
    if ((is_ptx ? nvrtc->nvrtcGetPTXSize : nvrtc->nvrtcGetCUBINSize)(program, &size) == 0 && size) {
        char *bytes = malloc(size);
        if (!bytes)
            return gt_out_of_memory();
        if ((is_ptx ? nvrtc->nvrtcGetPTX : nvrtc->nvrtcGetCUBIN)(program, bytes) == 0) {
            *binary = (gt_binary){bytes, size};
            return GT_OK;
        }
        free(bytes);
    }
    return gt_fail(GT_COMPILE_FAILED, "%s gave no %s", nvrtc->name, is_ptx ? "PTX" : "cubin");
}

static size_t head_bytes(const char *entry) {
    return (size_t)gt_round_up((int64_t)(sizeof head_mark + strlen(entry)), IMAGE_ALIGNMENT);
}

const void *gt_nvrtc_image(const gt_binary *binary, const char **entry) {
    const char *bytes = binary->bytes;
    bool has_head =
        binary->size > sizeof head_mark && !strncmp(bytes, head_mark, strlen(head_mark));
    *entry = has_head ? bytes + strlen(head_mark) : "";
    return bytes + (has_head ? head_bytes(*entry) : 0);
}

/* A kernel that is not extern "C" is found by its mangled name, which only the compiler knows. */
static gt_status add_head(const gt_nvrtc *nvrtc, void *program, const char *entry,
                          gt_binary *binary) {
    const char *mangled = entry;
    nvrtc->nvrtcGetLoweredName(program, entry, &mangled);
    size_t head = head_bytes(mangled);
    char *bytes = calloc(head + binary->size, 1);
    if (bytes) {
        snprintf(bytes, head, "%s%s", head_mark, mangled);
        memcpy(bytes + head, binary->bytes, binary->size);
    }
    free(binary->bytes);
    *binary = (gt_binary){bytes, head + binary->size};
    return bytes ? GT_OK : gt_out_of_memory();
}

/* After the architecture. A user's own dialect takes the place of ours. */
static int list_options(const gt_nvrtc *nvrtc, const char *const *given,
                        const char *options[static MOST_OPTIONS]) {
    int count = 2;
    options[1] = GT_CUDA_DIALECT;
    if (given && *nvrtc->header_option)
        options[count++] = nvrtc->header_option;
    for (; given && *given && count < MOST_OPTIONS; given++)
        options[gt_is_dialect_option(*given) ? 1 : count++] = *given;
    return count;
}

static gt_status compile(const compiler *with, const char *source, const gt_program *about,
                         gt_binary *binary) {
    const gt_nvrtc *nvrtc = with->nvrtc;
    char architecture[32];
    if (with->kind == PTX)
        snprintf(architecture, sizeof architecture, "-arch=compute_%d", with->arch);
    else
        snprintf(architecture, sizeof architecture, "-arch=sm_%d%s", with->arch,
                 gt_arch_suffix(with->arch));
    const char *options[MOST_OPTIONS] = {architecture};
    int option_count = list_options(nvrtc, about->options, options);
    void *program;
    if (nvrtc->nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL))
        return gt_out_of_memory();
    if (about->entry)
        nvrtc->nvrtcAddNameExpression(program, about->entry);
    gt_status status = nvrtc->nvrtcCompileProgram(program, option_count, options)
                           ? fail_with_log(nvrtc, program)
                           : take_output(with, program, binary);
    if (status == GT_OK && about->entry)
        status = add_head(nvrtc, program, about->entry, binary);
    nvrtc->nvrtcDestroyProgram(&program);
    return status;
}

/* NVRTC has its own signal handlers in place while it compiles. A thread that joins then must not
 * take those for the application's, so it goes by what the first one saw. */
static gt_status compile_in_host_process(const compiler *with, const char *source,
                                         const gt_program *program, gt_binary *binary) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static gt_process_state first;
    static int threads;
    gt_process_state state;
    pthread_mutex_lock(&lock);
    gt_save_process_state(&state, GT_DRIVER_WORKS);
    if (threads++ == 0)
        first = state;
    memcpy(state.actions, first.actions, sizeof state.actions);
    pthread_mutex_unlock(&lock);

    gt_status status = compile(with, source, program, binary);

    pthread_mutex_lock(&lock);
    gt_restore_process_state(&state);
    threads--;
    pthread_mutex_unlock(&lock);
    return status;
}

gt_status gt_nvrtc_compile(const char *source, gt_cuda_target target, gt_binary *binary) {
    return gt_nvrtc_compile_program(source, &(gt_program){0}, target, binary);
}

gt_status gt_nvrtc_compile_program(const char *source, const gt_program *program,
                                   gt_cuda_target target, gt_binary *binary) {
    GT_TRY(gt_check_not_exiting());
    compiler best = choose(target);
    if (!best.nvrtc)
        return gt_fail(
            GT_COMPILE_FAILED,
            "CUDA kernels need NVRTC, from the CUDA Toolkit or named by GPUTUNE_NVRTC: %s",
            gt_nvrtc_absence());
    if (best.kind == NOTHING)
        return gt_fail(GT_COMPILE_FAILED,
                       "%s cannot compile for sm_%d; name another version with GPUTUNE_NVRTC, or "
                       "use the GPU through OpenCL",
                       best.nvrtc->name, target.arch);
    return compile_in_host_process(&best, source, program, binary);
}
