/* What `run` or `denoise` does for one input, and what it shares with the jobs for other inputs,
 * which run on other threads: the device, the memory, and files such as a filter. */
#ifndef GT_JOB_H
#define GT_JOB_H

#include "arguments.h"
#include "array.h"
#include "gputune.h"
#include "metadata.h"

#include <cjson/cJSON.h>
#include <pthread.h>

enum { GT_MOST_SHARED_FILES = 8 };

typedef struct {
    const gt_arguments *arguments;
    gputune_context *context;
    pthread_mutex_t device_lock;
    struct {
        const char *path;
        gt_array array;
    } files[GT_MOST_SHARED_FILES];
    int file_count;
    int64_t memory_limit, memory_taken; /* in bytes */
    pthread_mutex_t memory_lock;
    pthread_cond_t memory_freed;
} gt_shared;

void gt_shared_init(gt_shared *shared, const gt_arguments *arguments);
void gt_shared_free(gt_shared *shared);

/* Reads a file once for all jobs, since it may be a pipe. */
gt_status gt_shared_read(gt_shared *shared, const char *path);

/* Before any thread starts, as drivers change the environment while they load. */
gt_status gt_shared_open_device(gt_shared *shared);

typedef struct {
    const gt_arguments *arguments; /* as if its input, the first file, were the only one */
    gt_shared *shared;
    gt_metadata metadata; /* of the first of its files that is a picture; empty with --strip */
    bool has_picture;
    int64_t memory_taken;
    char *line;    /* for people */
    cJSON *report; /* for --json */
} gt_file_job;

/* `path` is one of the arguments. The job's own input waits until there is memory for the job. */
gt_status gt_job_read(gt_file_job *job, const char *path, gt_array *array);

/* Does the work while no other job uses the device. Fails after Ctrl-C. */
typedef gt_status gt_device_work(void *closure, gputune_context *context);
gt_status gt_job_on_device(gt_file_job *job, gt_device_work *work, void *closure);

/* Keeps `report` and a line, to be printed when it is the job's turn. */
gt_status gt_job_tell(gt_file_job *job, cJSON *report, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Gives back all but the line and the report. */
void gt_job_end(gt_file_job *job);

#endif
