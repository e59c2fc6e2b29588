/* Where the databases and the binary cache are. An empty path means there is none. */
#ifndef GT_PATHS_H
#define GT_PATHS_H

#include "os.h"
#include "record.h"
#include "status.h"

/* How long the library waits for a locked database before it goes on without. */
enum { GT_LIBRARY_PATIENCE_MS = 250 };

typedef struct {
    char db[GT_PATH_SIZE];
    char site_db[GT_PATH_SIZE];
    char cache[GT_PATH_SIZE];
    bool shipped;           /* whether the library's own profiles lie beneath the databases */
    gt_objective objective; /* whose winners come first */
} gt_paths;

/* From the environment. If that names an unknown objective, it fails, but all is set as for time.
 */
gt_status gt_paths_init(gt_paths *paths);

/* `name` is "db", "site_db" or "cache"; or "objective", with that one's name for a path. */
gt_status gt_paths_set(gt_paths *paths, const char *name, const char *path);

#endif
