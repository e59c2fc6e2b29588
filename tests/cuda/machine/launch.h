/* The machine as the driver sees it. It runs one launch at a time, in the calling thread. */
#ifndef FAKE_LAUNCH_H
#define FAKE_LAUNCH_H

#include "module.h"
#include "support.h"

#include <stdint.h>

enum { MOST_BLOCK_THREADS = 1024, MOST_CLUSTER_BLOCKS = 8, MOST_RANK = 5 };

enum {
    ILLEGAL_ADDRESS = 700,
    ILLEGAL_INSTRUCTION = 715,
    MISALIGNED_ADDRESS = 716,
    LAUNCH_FAILED = 719
};

typedef struct {
    const char *name;
    const fake_kernel *kernel;
    fake_index grid_size, block_size;
    unsigned shared_bytes;
    bool is_dependent; /* as a programmatic dependent of the launch before */
    void *const *arguments;
    bool (*is_allocated)(const void *start, size_t bytes);
} kernel_launch;

/* What cuTensorMapEncodeTiled leaves in its 128 bytes. */
typedef struct {
    uint32_t magic;
    uint8_t rank, element_bytes, swizzle_bytes;
    bool rounds_to_tf32;
    char *start;
    int64_t extent[MOST_RANK], stride[MOST_RANK];
    int16_t box[MOST_RANK];
} tensor_map;

enum { TENSOR_MAP_MAGIC = 0x50414D54, TENSOR_MAP_ALIGNMENT = 64 };

extern const fake_machine the_machine;

/* Returns 0, or a CUDA error with its cause in `why`. */
int machine_run(const kernel_launch *launch, char *why, size_t why_size);

#endif
