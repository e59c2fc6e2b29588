/* How functions fail: they return a status and leave a one-line message for their thread. */
#ifndef GT_STATUS_H
#define GT_STATUS_H

/* The numbers up to GT_INTERRUPTED are those of the public gputune_status. */
typedef enum {
    GT_OK,
    GT_INVALID,
    GT_UNSUPPORTED,
    GT_NO_DEVICE,
    GT_NO_MEMORY,
    GT_COMPILE_FAILED,
    GT_NOT_COMPILED,
    GT_DEVICE_FAILED,
    GT_IO_FAILED,
    GT_INTERRUPTED,
    GT_WRONG_RESULT,
    GT_TIMED_OUT,
    GT_CRASHED
} gt_status;

enum { GT_MESSAGE_SIZE = 512 };

/* An argument may be gt_message() itself, which is how a caller adds context. */
void gt_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *gt_message(void);

#define gt_fail(status, ...) (gt_set_message(__VA_ARGS__), (status))
#define gt_out_of_memory() gt_fail(GT_NO_MEMORY, "out of host memory")

#define GT_TRY(call)                                                                               \
    do {                                                                                           \
        gt_status tried_ = (call);                                                                 \
        if (tried_ != GT_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
