/* The linker puts these in the place of the functions that they wrap. */
#include "os.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

gt_status real_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem, int operand,
                    void *host) __asm__("__real_gt_transfer_move");
gt_status faulty_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                      int operand, void *host) __asm__("__wrap_gt_transfer_move");
gt_status real_allocate(gt_device *device, int64_t bytes,
                        gputune_buffer *buffer) __asm__("__real_gt_device_allocate");
gt_status faulty_allocate(gt_device *device, int64_t bytes,
                          gputune_buffer *buffer) __asm__("__wrap_gt_device_allocate");
void *real_aligned_alloc(size_t alignment, size_t bytes) __asm__("__real_aligned_alloc");
void *faulty_aligned_alloc(size_t alignment, size_t bytes) __asm__("__wrap_aligned_alloc");

static bool fault_is(const char *name) {
    const char *fault = gt_getenv("GPUTUNE_FAULT");
    return fault && !strcmp(fault, name);
}

/* It fails only after it has overwritten C. */
gt_status faulty_move(gt_transfer *transfer, gt_direction way, const gt_problem *problem,
                      int operand, void *host) {
    GT_TRY(real_move(transfer, way, problem, operand, host));
    return way == GT_TO_HOST && fault_is("download") ? gt_fail(GT_IO_FAILED, "the copy broke off")
                                                     : GT_OK;
}

gt_status faulty_allocate(gt_device *device, int64_t bytes, gputune_buffer *buffer) {
    bytes += fault_is("device-memory") ? device->info.caps.largest_buffer : 0;
    return real_allocate(device, bytes, buffer);
}

void *faulty_aligned_alloc(size_t alignment, size_t bytes) {
    return fault_is("host-memory") ? NULL : real_aligned_alloc(alignment, bytes);
}
