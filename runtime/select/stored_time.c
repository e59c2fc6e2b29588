#include "stored_time.h"

#include "db.h"
#include "profile.h"

typedef struct {
    const gt_op *op;
    const gt_config *config;
    double time_us;
    int64_t measured_at;
} finding;

/* Of the same configuration under several drivers or sources, the latest counts. */
static bool consider(const gt_record *record, void *closure) {
    finding *found = closure;
    gt_config config;
    if (gt_record_is(record, GT_OUTCOME_OK) && record->time_us > 0 &&
        (found->time_us == 0 || record->measured_at >= found->measured_at) &&
        gt_config_parse(found->op, record->text[GT_VARIANT], record->text[GT_PARAMS], &config) ==
            GT_OK &&
        gt_config_equal(&config, found->config)) {
        found->time_us = record->time_us;
        found->measured_at = record->measured_at;
    }
    return true;
}

/* A winner's time is that of the finals, which measure longest. */
static void read_database(finding *found, const char *path, const gt_record *filter) {
    gt_db db;
    if (!gt_db_open_to_read(&db, path, GT_LIBRARY_PATIENCE_MS) ||
        !gt_db_visit(&db, GT_WINNERS, filter, consider, found) ||
        (found->time_us == 0 && !gt_db_visit(&db, GT_TRIALS, filter, consider, found)))
        gt_log("%s", db.error);
    gt_db_close(&db);
}

double gt_stored_time(const gt_device *device, const gt_paths *paths, const gt_problem *problem,
                      const gt_config *config) {
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    gt_record filter = gt_subject(device, problem->op, key);
    finding found = {.op = problem->op, .config = config};
    const char *const databases[] = {paths->db, paths->site_db};
    for (int i = 0; i < GT_COUNT(databases) && found.time_us == 0; i++)
        if (*databases[i])
            read_database(&found, databases[i], &filter);

    gt_profile profile;
    if (found.time_us == 0 && paths->shipped &&
        gt_profile_find(gt_shipped_profiles, device, &profile))
        return gt_profile_time(&profile, problem, &device->info.caps, config);
    return found.time_us;
}
