/* The installed versions of NVRTC, opened at run time. */
#ifndef GT_NVRTC_LOADER_H
#define GT_NVRTC_LOADER_H

#include <stddef.h>

/* clang-format off */
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion, (int *, int *)) \
    X(nvrtcGetNumSupportedArchs, (int *)) \
    X(nvrtcGetSupportedArchs, (int *)) \
    X(nvrtcCreateProgram, (void **, const char *, const char *, int, const char *const *, \
                           const char *const *)) \
    X(nvrtcDestroyProgram, (void **)) \
    X(nvrtcAddNameExpression, (void *, const char *)) \
    X(nvrtcGetLoweredName, (void *, const char *, const char **)) \
    X(nvrtcCompileProgram, (void *, int, const char *const *)) \
    X(nvrtcGetProgramLogSize, (void *, size_t *)) \
    X(nvrtcGetProgramLog, (void *, char *)) \
    X(nvrtcGetCUBINSize, (void *, size_t *)) \
    X(nvrtcGetCUBIN, (void *, char *)) \
    X(nvrtcGetPTXSize, (void *, size_t *)) \
    X(nvrtcGetPTX, (void *, char *))
/* clang-format on */

typedef struct {
#define DECLARE(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
    char name[64];
    char header_option[512]; /* -I with its toolkit's headers, such as cuda_fp16.h; or "" */
    int major, minor;
    int archs[128], arch_count;
} gt_nvrtc;

/* The installed versions in turn, from index 0 until NULL, or just the one that GPUTUNE_NVRTC
 * names. Each is loaded when it is first asked for, and stays. The first call settles the order:
 * the major version of that driver comes first. */
const gt_nvrtc *gt_nvrtc_at(int index, int driver_major);

/* Why index 0 gave NULL. */
const char *gt_nvrtc_absence(void);

#endif
