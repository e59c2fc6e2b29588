/* The worker process, and the messages that it takes. Both sides are the same executable, so the
 * messages are plain structs, with table indices in place of pointers. */
#ifndef GT_WORKER_H
#define GT_WORKER_H

#include "fixture.h"

typedef enum {
    GT_ASK_COMPILE, /* put the configuration's programs in the binary cache */
    GT_ASK_PREPARE, /* open the device and make the case's fixture: nothing to blame on a candidate
                     */
    GT_ASK_TEST     /* verify the configuration on the fixture just prepared, and time it */
} gt_request_kind;

/* One configuration on one case. */
typedef struct {
    gt_case of;
    gt_config config;
    bool whole_plan; /* as an application's, with the kernels for unaligned operands */
    double effort;   /* seconds to spend on timing; 0 for none */
    double hopeless; /* a time past which one run is enough */
} gt_job;

typedef struct {
    gt_request_kind kind;
    gt_device_info device;
    char cache[GT_PATH_SIZE];
    int op, variant;
    gt_job job;
} gt_request;

typedef struct {
    gt_status status;
    double seconds; /* of one run, or of compiling */
    char message[GT_MESSAGE_SIZE];
} gt_reply;

/* Fills in the request's job and indices. */
void gt_request_set_job(gt_request *request, const gt_job *job);

/* Serves requests until the parent goes. Returns the exit status. */
int gt_worker_main(void);

#endif
