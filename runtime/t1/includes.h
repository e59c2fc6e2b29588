/* Joins a kernel with the headers that it includes into one text. Then the binary cache and the
 * database see every edit, and the compiler's messages still give the user's files and lines. */
#ifndef GT_INCLUDES_H
#define GT_INCLUDES_H

#include "util.h"

#include <cjson/cJSON.h>

enum { GT_MOST_INCLUDE_FOLDERS = 17, GT_LARGEST_SOURCE = 16 << 20 };

typedef struct {
    const char *folders[GT_MOST_INCLUDE_FOLDERS]; /* tried after the including file's own */
    int folder_count;
    bool is_cuda;
    cJSON *paths; /* a list that gets the path of each file */
} gt_include_options;

/* The text of a regular file, without a byte order mark or carriage returns. The caller frees it.
 * The message of a failure does not name the file. */
gt_status gt_read_source_file(const char *path, char **text);

/* `text` is that of the file at `path`. A header that is not found is left to the compiler. */
gt_status gt_join_includes(const char *text, const char *path, const gt_include_options *options,
                           char **joined);

#endif
