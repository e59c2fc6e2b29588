/* Kernels stay loaded, since problems and plans point to their ops. */
#include "kernel.h"

#include "file_names.h"
#include "includes.h"
#include "os.h"
#include "stack.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gt_kernel *loaded;

typedef struct {
    const char *text, *file, *folder;
    const gt_op **op;
} loading;

static gt_status find_or_read(const char *snapshot, const gt_op **op) {
    gt_kernel *kernel = loaded;
    while (kernel && strcmp(kernel->snapshot, snapshot) != 0)
        kernel = kernel->next;
    if (!kernel) {
        GT_TRY(gt_kernel_read(snapshot, &kernel));
        kernel->next = loaded;
        loaded = kernel;
    }
    *op = &kernel->op;
    return gt_op_register(*op);
}

/* Messages quote the file, and must stay one line. */
static gt_status in_one_line(gt_status status) {
    char message[GT_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", gt_message());
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    return status == GT_OK ? GT_OK : gt_fail(status, "%s", message);
}

static gt_status load(void *closure) {
    const loading *job = closure;
    char *snapshot;
    GT_TRY(in_one_line(gt_kernel_snapshot(job->text, job->file, job->folder, &snapshot)));
    pthread_mutex_lock(&lock);
    gt_status status = find_or_read(snapshot, job->op);
    pthread_mutex_unlock(&lock);
    free(snapshot);
    return in_one_line(status);
}

gt_status gt_kernel_load_text(const char *text, const char *folder, const gt_op **op) {
    return gt_on_large_stack(load, &(loading){text, "the T1 text", folder, op});
}

gt_status gt_kernel_load_file(const char *path, const gt_op **op) {
    char *text;
    gt_status status = gt_read_source_file(path, &text);
    if (status != GT_OK)
        return gt_fail(status, "cannot read %s: %s", path, gt_message());
    char folder[GT_PATH_SIZE];
    int length = gt_folder_length(path);
    snprintf(folder, sizeof folder, "%.*s", length ? length : 1, length ? path : ".");
    status = gt_on_large_stack(load, &(loading){text, path, folder, op});
    free(text);
    return status;
}

bool gt_kernel_reads_file(const gt_kernel *kernel, const char *path) {
    for (const char *const *own = kernel->paths; *own; own++)
        if (gt_is_same_file(*own, path))
            return true;
    return gt_is_same_file(kernel->file, path);
}
