/* Putting a file's name in front of a failure's message. */
#ifndef GT_FILE_MESSAGE_H
#define GT_FILE_MESSAGE_H

#include "status.h"

#include <string.h>

/* Returns `status`. A long path loses its start, so that the cause is never cut off. */
static inline gt_status gt_name_file(gt_status status, const char *path) {
    enum { LONGEST = 240 };
    if (status == GT_OK)
        return GT_OK;
    size_t length = strlen(path);
    if (length <= LONGEST)
        return gt_fail(status, "%s: %s", length ? path : "''", gt_message());
    const char *tail = path + length - LONGEST;
    while ((*tail & 0xC0) == 0x80)
        tail++;
    return gt_fail(status, "...%s: %s", tail, gt_message());
}

#endif
