/* The binary cache: a disposable folder with a file for each compiled program. */
#ifndef GT_CACHE_H
#define GT_CACHE_H

#include "backend.h"

/* False for a file that is missing, damaged, or from another compiler than the one present. */
bool gt_cache_read(const char *folder, const gt_device *device, uint64_t program_hash,
                   gt_binary *binary);

/* False if the folder cannot be written. */
bool gt_cache_write(const char *folder, const gt_device *device, uint64_t program_hash,
                    const gt_binary *binary);

#endif
