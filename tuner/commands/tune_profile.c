#include "tune_profile.h"

#include "output_file.h"
#include "profile.h"
#include "results.h"
#include "select.h"

#include <stdlib.h>

/* Leaves `measured` without times if there is no current winner from a search. */
static bool read_measured(gt_db *db, const gt_device *device, const gt_problem *problem,
                          gt_neighbour *measured) {
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    gt_record filter = gt_subject(device, problem->op, key);
    gt_records winners = {0};
    *measured = (gt_neighbour){.problem = *problem, .caps = device->info.caps};
    bool read = gt_db_find(db, GT_WINNERS, &filter, &winners);
    if (read && winners.count > 0 && gt_record_is_current(winners.at, device) &&
        gt_winner_is_searched(winners.at)) {
        const gt_record *winner = winners.at;
        gt_config first;
        const gt_config *guess =
            gt_config_suggest(problem, &measured->caps, NULL, &first, 1) ? &first : NULL;
        gt_neighbour_add(measured, winner->text[GT_VARIANT], winner->text[GT_PARAMS],
                         winner->time_us, guess);
        read = gt_neighbour_read_trials(measured, db, winner, guess);
    }
    gt_records_free(&winners);
    return read;
}

static gt_status write_problems(FILE *out, gt_db *db, const gt_workload *workload) {
    int written = 0;
    gt_profile_write_device(out, &workload->device);
    for (int i = 0; i < workload->task_count; i++) {
        gt_neighbour measured;
        gt_problem problem = gt_task_problem(&workload->tasks[i]);
        if (!read_measured(db, &workload->device, &problem, &measured))
            return gt_fail(GT_IO_FAILED, "%s", db->error);
        if (measured.count > 0)
            gt_profile_write_problem(out, &measured);
        written += measured.count > 0;
    }
    return written ? GT_OK : gt_fail(GT_DEVICE_FAILED, "no problem has a winner for the profile");
}

gt_status gt_write_profile(gt_db *db, const gt_workload *workload, const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return gt_out_of_memory();
    gt_status status = write_problems(out, db, workload);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed)
        status = gt_out_of_memory();
    if (status == GT_OK)
        status = gt_output_write(path, text, size, "", 0);
    free(text);
    return status;
}
