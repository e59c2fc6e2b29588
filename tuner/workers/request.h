/* The messages between the tuner and a worker. A request names its problem and configuration in
 * text, so the two processes share no pointer and no table. */
#ifndef GT_REQUEST_H
#define GT_REQUEST_H

#include "fixture.h"

/* One configuration on one case. */
typedef struct {
    gt_case of;
    gt_config config;
    bool whole_plan;  /* as an application's, with the kernels for unaligned operands */
    double effort;    /* seconds to spend on timing; 0 for none */
    double hopeless;  /* a time past which one run is enough */
    bool with_energy; /* measured too, unless the time is hopeless */
    double timeout;   /* for verifying it, and for timing it, if not 0 and less than the pool's */

    /* For a user's kernel, as kernel_fixture.h has it. The pool names the pilot. */
    gt_config pilot;
    bool is_pilot; /* the job's own configuration is tried as one */
} gt_job;

typedef enum {
    GT_ASK_COMPILE, /* put the configuration's programs in the binary cache */
    GT_ASK_PREPARE, /* open the device and make the case's fixture; no candidate runs */
    GT_ASK_VERIFY,  /* the configuration, on the fixture just prepared */
    GT_ASK_TIME     /* the configuration just verified */
} gt_request_kind;

typedef struct {
    gt_request_kind kind;
    gt_device_info device;
    char cache[GT_PATH_SIZE];

    /* The job. */
    uint64_t snapshot; /* the hash of a user's kernel, which names its file in the cache; or 0 */
    char pilot[GT_PARAMS_SIZE];
    bool has_pilot, is_pilot;
    char problem[GT_PROBLEM_TEXT_SIZE];
    char variant[64];
    char params[GT_PARAMS_SIZE];
    uint64_t source_hash; /* of the variant, which tells a worker from another build */
    gt_number scalars[GT_MAX_SCALARS];
    int shift;
    gt_grading grading;
    bool timed, whole_plan, with_energy;
    double effort, hopeless;
} gt_request;

typedef struct {
    gt_status status;
    double seconds; /* of one run, or of compiling */
    char message[GT_MESSAGE_SIZE];
    double joules; /* of one run; 0 if not measured */
    gt_findings findings;
} gt_reply;

/* Fails if it cannot leave a user's kernel in the request's cache, where workers find it. */
gt_status gt_request_write_job(gt_request *request, const gt_job *job);

/* Fails with GT_IO_FAILED if this build lacks the job's op or has other kernels. */
gt_status gt_request_read_job(const gt_request *request, gt_job *job);

#endif
