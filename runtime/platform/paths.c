#include "paths.h"

#include "util.h"

#include <string.h>

static gt_status set_objective(gt_paths *paths, const char *setting, const char *name) {
    int index;
    GT_TRY(gt_read_choice(setting, name, gt_objective_names, &index));
    paths->objective = (gt_objective)index;
    return GT_OK;
}

gt_status gt_paths_init(gt_paths *paths) {
    static const char *const variables[][2] = {
        {"db", "GPUTUNE_DB"}, {"site_db", "GPUTUNE_SITE_DB"}, {"cache", "GPUTUNE_CACHE"}};
    memset(paths, 0, sizeof *paths);
    gt_user_path(paths->db, "XDG_DATA_HOME", ".local/share", "gputune/tuned.db");
    gt_user_path(paths->cache, "XDG_CACHE_HOME", ".cache", "gputune");
    paths->shipped = gt_getenv_switch("GPUTUNE_SHIPPED", true);
    for (int i = 0; i < 3; i++) {
        const char *path = gt_getenv(variables[i][1]);
        if (path && gt_paths_set(paths, variables[i][0], path) != GT_OK)
            gt_paths_set(paths, variables[i][0], "");
    }
    const char *objective = gt_getenv("GPUTUNE_OBJECTIVE");
    return objective ? set_objective(paths, "GPUTUNE_OBJECTIVE", objective) : GT_OK;
}

gt_status gt_paths_set(gt_paths *paths, const char *name, const char *path) {
    if (!strcmp(name, "objective"))
        return set_objective(paths, name, path);
    char *target = !strcmp(name, "db")        ? paths->db
                   : !strcmp(name, "site_db") ? paths->site_db
                   : !strcmp(name, "cache")   ? paths->cache
                                              : NULL;
    if (!target)
        return gt_fail(GT_INVALID, "a context has no option '%s'", name);
    /* Room is left for the names of files in the cache. */
    if (strlen(path) >= GT_PATH_SIZE - 64)
        return gt_fail(GT_INVALID, "the path for %s is too long", name);
    memcpy(target, path, strlen(path) + 1);
    return GT_OK;
}
