/* Devices for tests that open none. */
#ifndef GT_MADE_UP_DEVICES_H
#define GT_MADE_UP_DEVICES_H

#include "caps.h"

static inline gt_caps made_up_gpu(int arch) {
    return (gt_caps){.is_cuda = true,
                     .has_f64 = true,
                     .arch = arch,
                     .compute_units = 132,
                     .group_items = 1024,
                     .vector_bytes = 16,
                     .shared_bytes = arch == 90 ? 227 << 10 : 64 << 10,
                     .cache_bytes = 50 << 20,
                     .memory_bytes = INT64_C(16) << 30,
                     .largest_buffer = INT64_C(16) << 30};
}

static inline gt_caps made_up_cpu(void) {
    gt_caps caps = made_up_gpu(0);
    caps.is_cuda = false;
    caps.is_cpu = true;
    caps.compute_units = 4;
    caps.vector_bytes = 32;
    caps.shared_bytes = 512 << 10;
    return caps;
}

#endif
