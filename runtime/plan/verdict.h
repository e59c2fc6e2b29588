/* Whether a recipe's kernels, as one driver compiled them, agreed with the host code. */
#ifndef GT_VERDICT_H
#define GT_VERDICT_H

#include "backend.h"

typedef enum { GT_UNCHECKED, GT_FOUND_RIGHT, GT_FOUND_WRONG } gt_verdict;

/* CUDA has one compiler, and the project's tests run on it. */
static inline bool gt_needs_verdicts(const gt_device *device) {
    return !device->info.caps.is_cuda;
}

/* Names the set of kernels that a recipe launches, whatever the sizes, their order and how often.
 * `programs` has the hash of each program, or is NULL to have them computed. */
uint64_t gt_kernels_hash(const gt_recipe *recipe, const uint64_t *programs);

/* What this process remembers, or else what the binary cache in `folder` holds. */
gt_verdict gt_verdict_find(const char *folder, const gt_device *device, uint64_t kernels);
void gt_verdict_store(const char *folder, const gt_device *device, uint64_t kernels,
                      gt_verdict verdict);

/* Fails with GT_WRONG_RESULT, and says that the variant's kernels were found wrong. */
gt_status gt_fail_as_wrong(const gt_device *device, const char *variant);

#endif
