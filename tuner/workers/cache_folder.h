/* The binary cache as workers use it, to pass compiled candidates to each other. */
#ifndef GT_CACHE_FOLDER_H
#define GT_CACHE_FOLDER_H

#include "os.h"
#include "status.h"

/* Gives `wanted` if it can be written, and else a new temporary folder. */
gt_status gt_cache_folder_open(const char *wanted, char folder[static GT_PATH_SIZE],
                               bool *temporary);

/* Removes a temporary folder, and trims a lasting one to 1 GiB, least recently used first. */
void gt_cache_folder_close(const char *folder, bool temporary);

#endif
