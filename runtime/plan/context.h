/* A context is an open device with the programs loaded on it. */
#ifndef GT_CONTEXT_H
#define GT_CONTEXT_H

#include "device.h"
#include "memo.h"
#include "paths.h"
#include "tally.h"
#include "workspace.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum { GT_EITHER_SIDE, GT_HOST_SIDE, GT_DEVICE_SIDE } gt_side;

/* Host-array jobs below both limits stay on the host. */
typedef struct {
    const gt_op *op;
    gt_dtype dtype;
    double flops, intensity; /* the second in flops per byte */
} gt_host_limit;

enum { GT_MOST_HOST_LIMITS = 64 };

struct gputune_context {
    gt_device device;
    gt_paths paths;
    atomic_int holders;   /* the caller and each plan */
    pthread_mutex_t lock; /* over the lists, `recorded` and the host limits */
    struct gt_module *modules;
    pthread_cond_t module_ended; /* loading, with success or not */
    atomic_int loading_threads;
    gputune_context *lender; /* the context whose modules it uses instead, or NULL */
    gt_memo memo;
    struct gt_plan_cache *recent_plans;
    unsigned plan_generation; /* how often they have been cleared */
    struct gt_allocation *allocations;
    gt_workspace workspace;

    atomic_bool is_recording;
    gt_tally recorded;

    /* For calls on host arrays. */
    gt_side side;
    bool no_pinning;
    struct gt_transfer *_Atomic spare_transfer;
    bool host_limits_read;
    int host_limit_count;
    gt_host_limit host_limits[GT_MOST_HOST_LIMITS];
};

gt_status gt_context_open(gputune_context **context, const gt_device_info *info,
                          const gt_paths *paths);
gt_status gt_context_adopt(gputune_context **context, const gt_backend *backend, void *native,
                           const gt_paths *paths);

/* A context with the device and the modules of another, which must outlive it, but a stream of its
 * own. Only under OpenCL. */
gt_status gt_context_open_beside(gputune_context **context, gputune_context *lender);

void gt_context_retain(gputune_context *context);
void gt_context_release(gputune_context *context);

#endif
