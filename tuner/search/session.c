#include "session.h"

#include "trials.h"

#include <math.h>
#include <string.h>

/* A busy GPU's power varies by less than this, so a kernel that much slower saves no energy. */
#define HOPELESS_FOR_ENERGY 4
#define HOPELESS_FOR_TIME 1.5

gt_record gt_session_subject(const gt_session *session, char key[static GT_KEY_SIZE]) {
    gt_problem_key(session->problem, key);
    gt_record subject = gt_subject(session->device, session->problem->op, key);
    subject.objective = session->paths->objective;
    return subject;
}

double gt_session_cost(const gt_session *session, const gt_reply *reply) {
    double cost = gt_session_is_for_energy(session) ? reply->joules : reply->seconds;
    return reply->status == GT_OK && cost > 0 ? 1e6 * cost : INFINITY;
}

gt_job gt_session_job(const gt_session *session, const gt_config *config) {
    bool for_energy = gt_session_is_for_energy(session);
    double hopeless = for_energy ? HOPELESS_FOR_ENERGY : HOPELESS_FOR_TIME;
    gt_job job = {.of = gt_plain_case(session->problem),
                  .config = *config,
                  .effort = session->device->info.caps.is_cpu ? 0.1 : 0.012,
                  .hopeless = hopeless * 1e-6 * session->best_us,
                  .with_energy = for_energy};
    job.of.timed = true;
    return job;
}

static const char *outcome_of(gt_status status) {
    switch (status) {
    case GT_OK:
        return GT_OUTCOME_OK;
    case GT_UNSUPPORTED:
    case GT_NO_MEMORY:
        return GT_OUTCOME_REFUSED;
    case GT_COMPILE_FAILED:
        return GT_OUTCOME_COMPILE;
    case GT_WRONG_RESULT:
        return GT_OUTCOME_WRONG;
    case GT_TIMED_OUT:
        return GT_OUTCOME_TIMEOUT;
    default:
        return GT_OUTCOME_CRASH;
    }
}

/* After one failure, trials are no longer tried: each would wait out the same lock. */
void gt_session_save(gt_session *session, gt_table table, const gt_record *record) {
    if (!session->save_failed || table == GT_WINNERS)
        session->save_failed |= !gt_db_put(session->db, table, record);
}

/* The finals see to the winner for the session's own objective. */
static void drop_other_winners(gt_session *session, const gt_record *wrong) {
    for (gt_objective other = 0; other < GT_OBJECTIVE_COUNT && !session->save_failed; other++)
        if (other != wrong->objective)
            session->save_failed |= !gt_db_drop_same_winner(session->db, other, wrong);
}

gt_status gt_session_record(gt_session *session, const gt_config *config, const gt_reply *reply,
                            const char *outcome, double compile_seconds) {
    gt_entry entry;
    gt_entry_init(&entry, session->device, session->problem, config);
    gt_record *record = &entry.record;
    record->text[GT_OUTCOME] = outcome ? outcome : outcome_of(reply->status);
    record->text[GT_NOTE] = reply->message;
    record->time_us = reply->status == GT_OK ? round(reply->seconds * 1e9) / 1e3 : 0;
    record->energy_uj = reply->status == GT_OK ? round(reply->joules * 1e9) / 1e3 : 0;
    record->objective = session->paths->objective;
    record->compile_ms = round(compile_seconds * 1e3);
    gt_log("%s %s: %s %.3f us %s", config->variant->name, entry.params, record->text[GT_OUTCOME],
           record->time_us, reply->message);
    /* Too little memory or a compiler's failure says nothing against a time that was measured. */
    const gt_record *earlier = gt_session_trial(session, config);
    if (!earlier || !gt_record_is_timed(earlier) ||
        !(gt_record_is(record, GT_OUTCOME_REFUSED) || gt_record_is(record, GT_OUTCOME_COMPILE)))
        gt_session_save(session, GT_TRIALS, record);
    if (gt_record_is(record, GT_OUTCOME_WRONG))
        drop_other_winners(session, record);
    return gt_records_put(&session->trials, record) ? GT_OK : gt_out_of_memory();
}

const gt_record *gt_session_trial(const gt_session *session, const gt_config *config) {
    char params[GT_PARAMS_SIZE];
    gt_config_text(config, params);
    for (int i = 0; i < session->trials.count; i++) {
        const gt_record *trial = &session->trials.at[i];
        if (!strcmp(trial->text[GT_VARIANT], config->variant->name) &&
            !strcmp(trial->text[GT_PARAMS], params))
            return trial;
    }
    return NULL;
}

bool gt_session_config(const gt_session *session, const gt_record *record, gt_config *config) {
    gt_recipe recipe;
    return gt_config_parse(session->problem->op, record->text[GT_VARIANT], record->text[GT_PARAMS],
                           config) == GT_OK &&
           !gt_config_build(config, session->problem, &session->device->info.caps, &recipe);
}

void gt_session_free(gt_session *session) {
    gt_records_free(&session->trials);
    gt_records_free(&session->stored_winner);
    gt_records_free(&session->winner);
}
