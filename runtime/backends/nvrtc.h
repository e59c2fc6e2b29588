/* CUDA C++ to a cubin or to PTX, through NVRTC. It needs no GPU and no driver.
 *
 * Each version of NVRTC drops old architectures and lacks those that came after it, and several
 * versions may be installed. These functions take the one that suits the target best. */
#ifndef GT_NVRTC_H
#define GT_NVRTC_H

#include "backend.h"

typedef struct {
    int arch;         /* a compute capability, as 90 for sm_90 */
    int cuda_version; /* the newest that the driver supports, as 12040; 0 for any driver */
} gt_cuda_target;

static inline gt_cuda_target gt_cuda_target_of(const gt_device_info *info) {
    return (gt_cuda_target){info->caps.arch, info->cuda_version};
}

/* "NVRTC 13.0.88", or "" if none can be loaded. */
const char *gt_nvrtc_name(gt_cuda_target target);

/* True if there is an NVRTC, but none whose output the target can load. */
bool gt_nvrtc_is_unsuited(gt_cuda_target target);

gt_status gt_nvrtc_compile(const char *source, gt_cuda_target target, gt_binary *binary);

/* The same with a program's options. If it names its entry, the binary has a head before its image.
 */
gt_status gt_nvrtc_compile_program(const char *source, const gt_program *program,
                                   gt_cuda_target target, gt_binary *binary);

/* What the driver loads. `*entry` gets the entry's mangled name, or "". */
const void *gt_nvrtc_image(const gt_binary *binary, const char **entry);

#endif
