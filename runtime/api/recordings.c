/* Counting a context's runs on request. */
#include "api.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char *key;
    int64_t runs;
} recorded;

struct gputune_recording {
    int count;
    recorded at[];
};

gputune_status gputune_record_start(gputune_context *context) {
    API_REQUIRE(context);
    API_TRY(gt_check_not_forked());
    pthread_mutex_lock(&context->lock);
    /* Plans point to the rows, so these stay. */
    for (gt_tally_row *row = context->recorded.first; row; row = row->next)
        row->runs = 0;
    context->is_recording = true;
    pthread_mutex_unlock(&context->lock);
    return GPUTUNE_OK;
}

gputune_status gputune_record_stop(gputune_context *context) {
    API_REQUIRE(context);
    context->is_recording = false;
    return GPUTUNE_OK;
}

static gputune_recording *copy_rows(const gt_tally *tally) {
    gputune_recording *copy = calloc(1, sizeof *copy + tally->count * sizeof(recorded));
    for (const gt_tally_row *row = tally->first; copy && row; row = row->next) {
        int64_t runs = row->runs;
        if (runs == 0)
            continue;
        char *key = strdup(row->key);
        if (!key) {
            gputune_recording_destroy(copy);
            return NULL;
        }
        copy->at[copy->count++] = (recorded){key, runs};
    }
    return copy;
}

gputune_status gputune_recording_read(gputune_recording **recording, gputune_context *context,
                                      int *count) {
    API_REQUIRE(recording);
    *recording = NULL;
    API_REQUIRE(context);
    API_REQUIRE(count);
    API_TRY(gt_check_not_forked());
    pthread_mutex_lock(&context->lock);
    *recording = copy_rows(&context->recorded);
    pthread_mutex_unlock(&context->lock);
    if (!*recording)
        return gt_api_status(gt_out_of_memory());
    *count = (*recording)->count;
    return GPUTUNE_OK;
}

gputune_status gputune_recording_problem(const gputune_recording *recording, int problem,
                                         const char **key, int64_t *runs) {
    API_REQUIRE(recording);
    API_REQUIRE(key);
    API_REQUIRE(runs);
    API_TRY(gt_api_check_index("problem", problem, recording->count));
    *key = recording->at[problem].key;
    *runs = recording->at[problem].runs;
    return GPUTUNE_OK;
}

void gputune_recording_destroy(gputune_recording *recording) {
    for (int i = 0; recording && i < recording->count; i++)
        free(recording->at[i].key);
    free(recording);
}
