/* All that a template may know of a device. */
#ifndef GT_CAPS_H
#define GT_CAPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_cuda; /* or else OpenCL */
    bool is_cpu;
    bool has_f64;
    int arch;               /* CUDA compute capability, as 90 for sm_90; 0 under OpenCL */
    int compute_units;      /* multiprocessors or cores */
    int group_items;        /* the most work-items in a group */
    int vector_bytes;       /* the width of a CPU's vector registers */
    int64_t shared_bytes;   /* the most shared (local) memory for a group */
    int64_t cache_bytes;    /* the last-level cache */
    int64_t memory_bytes;   /* all of the device's memory */
    int64_t largest_buffer; /* in bytes */
} gt_caps;

/* What NVRTC and nvcc need for our kernels. */
#define GT_CUDA_DIALECT "-std=c++17"

/* Follows "sm_90" to add the instructions that only Hopper has. */
static inline const char *gt_arch_suffix(int arch) {
    return arch == 90 ? "a" : "";
}

#endif
