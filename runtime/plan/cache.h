/* The binary cache: a disposable folder with a file for each compiled program, and one for each
 * verdict on a set of kernels. */
#ifndef GT_CACHE_H
#define GT_CACHE_H

#include "backend.h"

/* What names a file: a hash of its contents' source, with the device's model and driver. */
uint64_t gt_cache_key(const gt_device *device, uint64_t hash);

/* False for a file that is missing, damaged, or from another compiler than the one present. */
bool gt_cache_read(const char *folder, const gt_device *device, uint64_t program_hash,
                   gt_binary *binary);

/* False if the folder cannot be written. */
bool gt_cache_write(const char *folder, const gt_device *device, uint64_t program_hash,
                    const gt_binary *binary);

/* The same for a verdict. */
bool gt_cache_read_verdict(const char *folder, const gt_device *device, uint64_t kernels_hash,
                           gt_binary *word);
bool gt_cache_write_verdict(const char *folder, const gt_device *device, uint64_t kernels_hash,
                            const gt_binary *word);

#endif
