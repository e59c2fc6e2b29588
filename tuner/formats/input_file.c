#include "input_file.h"

#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 16 };

static gt_status cannot_read(int error) {
    return gt_fail(GT_INVALID, "cannot be read: %s", strerror(error));
}

gt_status gt_input_open(gt_input *input, const char *path) {
    *input = (gt_input){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), .file_size = -1};
    struct stat info;
    if (input->descriptor < 0 || fstat(input->descriptor, &info) != 0)
        return cannot_read(errno);
    if (S_ISREG(info.st_mode) && info.st_size > 0)
        input->file_size = info.st_size;
    return GT_OK;
}

gt_status gt_input_fill(gt_input *input, int64_t size) {
    gt_buffer *content = &input->content;
    /* With one byte to spare, finding the end of a file takes no second allocation. */
    GT_TRY(gt_buffer_reserve(content, gt_min(size, input->file_size + 1)));
    while ((int64_t)content->size < size) {
        if (content->size == content->capacity)
            GT_TRY(gt_buffer_reserve(content, content->size + CHUNK_SIZE));
        size_t wanted = gt_min(size, content->capacity) - content->size;
        ssize_t got = read(input->descriptor, content->bytes + content->size, wanted);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return cannot_read(errno);
        content->size += gt_max(got, 0);
    }
    return GT_OK;
}

gt_status gt_input_read_all(gt_input *input, int limit_mib, const char *kind) {
    int64_t limit = (int64_t)limit_mib << 20;
    if (input->file_size <= limit)
        GT_TRY(gt_input_fill(input, limit + 1));
    if (gt_max(input->file_size, input->content.size) > limit)
        return gt_fail(GT_INVALID, "larger than %d MiB, the limit for %s", limit_mib, kind);
    return GT_OK;
}

void gt_input_close(gt_input *input) {
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
    gt_buffer_free(&input->content);
}
