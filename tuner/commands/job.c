#include "job.h"

#include "array_file.h"
#include "context.h"
#include "lifetime.h"
#include "workload.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* A job holds its samples as read, as floats before and after, and once more while reordering. */
enum { BYTES_PER_SAMPLE = 24 };

/* A container's limit, which is "max" if there is none. */
static int64_t container_memory(void) {
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    int64_t bytes = file && fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    if (file)
        fclose(file);
    return bytes > 0 ? bytes : INT64_MAX;
}

static int64_t usable_memory(void) {
    struct rlimit limit;
    int64_t bytes = gt_mul(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < (rlim_t)bytes)
        bytes = (int64_t)limit.rlim_cur;
    return gt_min(bytes, container_memory());
}

void gt_shared_init(gt_shared *shared, const gt_arguments *arguments) {
    *shared = (gt_shared){.arguments = arguments,
                          .device_lock = PTHREAD_MUTEX_INITIALIZER,
                          .memory_limit = usable_memory() / 2,
                          .memory_lock = PTHREAD_MUTEX_INITIALIZER,
                          .memory_freed = PTHREAD_COND_INITIALIZER};
}

void gt_shared_free(gt_shared *shared) {
    for (int i = 0; i < shared->file_count; i++)
        gt_array_free(&shared->files[i].array);
    gputune_close(shared->context);
}

gt_status gt_shared_read(gt_shared *shared, const char *path) {
    if (shared->file_count == GT_MOST_SHARED_FILES)
        return gt_fail(GT_UNSUPPORTED, "jobs share at most %d files", GT_MOST_SHARED_FILES);
    GT_TRY(gt_array_read(path, &shared->files[shared->file_count].array));
    shared->files[shared->file_count++].path = path;
    return GT_OK;
}

gt_status gt_shared_open_device(gt_shared *shared) {
    gt_device device;
    gt_paths paths;
    if (shared->context)
        return GT_OK;
    GT_TRY(gt_read_paths(shared->arguments, &paths));
    GT_TRY(gt_read_device(shared->arguments, &device));
    return gt_context_open(&shared->context, &device.info, &paths);
}

/* A job that needs more than the limit runs alone. */
static void wait_for_memory(void *closure, int64_t samples) {
    gt_file_job *job = closure;
    gt_shared *shared = job->shared;
    job->memory_taken = gt_min(gt_mul(samples, BYTES_PER_SAMPLE), shared->memory_limit);
    pthread_mutex_lock(&shared->memory_lock);
    while (job->memory_taken > shared->memory_limit - shared->memory_taken)
        pthread_cond_wait(&shared->memory_freed, &shared->memory_lock);
    shared->memory_taken += job->memory_taken;
    pthread_mutex_unlock(&shared->memory_lock);
}

static bool is_operand(const gt_file_job *job, const char *path) {
    for (int i = 0; i < job->arguments->file_count; i++)
        if (path == job->arguments->files[i])
            return true;
    return false;
}

gt_status gt_job_read(gt_file_job *job, const char *path, gt_array *array) {
    for (int i = 0; i < job->shared->file_count; i++)
        if (path == job->shared->files[i].path)
            return gt_array_copy(array, &job->shared->files[i].array);
    bool keeps_metadata =
        is_operand(job, path) && !job->has_picture && !gt_has_flag(job->arguments, "strip");
    if (path == job->arguments->files[0])
        gt_array_set_gate(wait_for_memory, job);
    gt_status status = keeps_metadata ? gt_array_read_with(path, array, &job->metadata)
                                      : gt_array_read(path, array);
    gt_array_set_gate(NULL, NULL);
    job->has_picture |= keeps_metadata && array->is_picture;
    return status;
}

gt_status gt_job_on_device(gt_file_job *job, gt_device_work *work, void *closure) {
    gt_shared *shared = job->shared;
    pthread_mutex_lock(&shared->device_lock);
    gt_status status =
        gt_stop_signal() ? gt_fail(GT_INTERRUPTED, "stopped") : gt_shared_open_device(shared);
    if (status == GT_OK)
        status = work(closure, shared->context);
    pthread_mutex_unlock(&shared->device_lock);
    return status;
}

gt_status gt_job_tell(gt_file_job *job, cJSON *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&job->line, format, arguments) < 0)
        job->line = NULL;
    va_end(arguments);
    job->report = report;
    return job->line && report ? GT_OK : gt_out_of_memory();
}

void gt_job_end(gt_file_job *job) {
    gt_shared *shared = job->shared;
    gt_metadata_free(&job->metadata);
    pthread_mutex_lock(&shared->memory_lock);
    shared->memory_taken -= job->memory_taken;
    pthread_cond_broadcast(&shared->memory_freed);
    pthread_mutex_unlock(&shared->memory_lock);
}
