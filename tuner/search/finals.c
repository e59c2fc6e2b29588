/* The last phase of a session. The fastest trials race in turns against the stored winner, the
 * untuned choice and the heuristic, so that drifting clocks treat all alike. Then the first must
 * pass harder cases. */
#include "session.h"

#include "timing.h"
#include "trials.h"

#include <math.h>
#include <stdlib.h>

enum { CHALLENGERS = 4, MOST_RUNNERS = CHALLENGERS + 3, ROUNDS = 7 };

/* The least gain that unseats a holder, with a race's evidence and without it. */
#define LEAST_GAIN 0.004
#define LEAST_GAIN_UNRACED 0.03

#define LARGE_BYTES 1e8

/* A turn's seconds, if there is time. A GPU that long kernels drive to its limit on power slows
 * down within tens of milliseconds, and the thriftier kernel then wins. */
#define LONGEST_TURN 0.05
#define LONG_KERNEL_US 100

typedef struct {
    gt_config config;
    bool holds; /* it is the stored winner, the untuned choice or the heuristic */
    bool out;
    int rounds;
    double times[ROUNDS];
    double time, noise; /* microseconds, and a share of them */
} runner;

typedef struct {
    gt_session *session;
    runner runners[MOST_RUNNERS];
    int count;
} race;

static double check_seconds(const gt_session *session) {
    return 0.3 + 1.5 * session->compile_seconds;
}

static bool has_long_turns(const gt_session *session) {
    return session->device->info.caps.is_cpu || session->best_us >= LONG_KERNEL_US;
}

double gt_session_finals_seconds(const gt_session *session) {
    double turn = 3e-6 * session->best_us + 0.01 + (has_long_turns(session) ? LONGEST_TURN : 0.01);
    return check_seconds(session) + ROUNDS * CHALLENGERS * turn;
}

static bool has_runner(const race *field, const gt_config *config) {
    for (int i = 0; i < field->count; i++)
        if (gt_config_equal(&field->runners[i].config, config))
            return true;
    return false;
}

/* A holder needs no trial of this run: a short one may have tried only what compiled first. One
 * that is known to be far behind need not run. */
static void add_holder(race *field, const gt_config *config) {
    const gt_record *trial = gt_session_trial(field->session, config);
    if (has_runner(field, config) || (trial && (!gt_record_is(trial, GT_OUTCOME_OK) ||
                                                trial->time_us > 1.5 * field->session->best_us)))
        return;
    field->runners[field->count++] =
        (runner){.config = *config, .holds = true, .time = trial ? trial->time_us : INFINITY};
}

static bool add_challenger(race *field) {
    const gt_session *session = field->session;
    runner best = {.time = 1.15 * session->best_us};
    for (int i = 0; i < session->trials.count; i++) {
        const gt_record *trial = &session->trials.at[i];
        gt_config config;
        if (gt_record_is(trial, GT_OUTCOME_OK) && trial->time_us < best.time &&
            gt_session_config(session, trial, &config) && !has_runner(field, &config))
            best = (runner){.config = config, .time = trial->time_us};
    }
    if (best.config.variant)
        field->runners[field->count++] = best;
    return best.config.variant != NULL;
}

static void line_up(race *field) {
    gt_session *session = field->session;
    session->best_us = INFINITY;
    for (int i = 0; i < session->trials.count; i++)
        if (gt_record_is(&session->trials.at[i], GT_OUTCOME_OK))
            session->best_us = fmin(session->best_us, session->trials.at[i].time_us);
    if (isinf(session->best_us))
        return;
    gt_config heuristic;
    if (session->has_stored)
        add_holder(field, &session->stored);
    if (session->untuned.variant)
        add_holder(field, &session->untuned);
    if (gt_config_suggest(session->problem, &session->device->info.caps, session->only, &heuristic,
                          1))
        add_holder(field, &heuristic);
    for (int i = 0; i < CHALLENGERS && add_challenger(field); i++)
        continue;
}

static gt_status record(gt_session *session, const gt_config *config, const gt_reply *reply) {
    const gt_record *earlier = gt_session_trial(session, config);
    return gt_session_record(session, config, reply, NULL, earlier ? earlier->compile_ms / 1e3 : 0);
}

static gt_status take_turn(gt_session *session, runner *who, double spare) {
    gt_job job = gt_session_job(session, &who->config);
    gt_reply reply;
    job.effort = fmin(LONGEST_TURN, fmax(job.effort, has_long_turns(session) ? spare : 0));
    GT_TRY(gt_pool_test(session->pool, &job, &reply));
    who->out = reply.status != GT_OK;
    if (who->out)
        return record(session, &who->config, &reply);
    who->times[who->rounds++] = 1e6 * reply.seconds;
    return GT_OK;
}

static gt_status settle_time(gt_session *session, runner *who) {
    if (who->out || who->rounds == 0)
        return GT_OK;
    who->time = gt_typical_time(who->times, who->rounds, &session->device->info.caps);
    double spread =
        gt_quantile(who->times, who->rounds, 0.75) - gt_quantile(who->times, who->rounds, 0.25);
    who->noise = spread / who->time / sqrt(who->rounds);
    return record(session, &who->config, &(gt_reply){.seconds = who->time / 1e6});
}

/* Whether the stored winner is about to be unseated, which one lucky trial must not do. */
static bool is_contested(const race *field) {
    const gt_session *session = field->session;
    const runner *holder = &field->runners[0];
    return field->count > 1 && session->has_stored &&
           gt_config_equal(&holder->config, &session->stored) &&
           holder->time * (1 - LEAST_GAIN_UNRACED) > session->best_us;
}

/* Runs whole rounds while there is time. A runner with no time yet gets one turn regardless. */
static gt_status run_race(race *field) {
    gt_session *session = field->session;
    double last_round = 0;
    double spare = (session->end - gt_now() - check_seconds(session)) / (ROUNDS * field->count + 1);
    for (int round = 0; round < ROUNDS; round++) {
        double start = gt_now();
        bool in_time = start + last_round + check_seconds(session) < session->end ||
                       (round == 0 && is_contested(field));
        for (int i = 0; i < field->count; i++) {
            runner *who = &field->runners[(i + round) % field->count];
            if (!who->out && (in_time || (isinf(who->time) && who->rounds == 0)))
                GT_TRY(take_turn(session, who, spare));
        }
        last_round = gt_now() - start;
    }
    for (int i = 0; i < field->count; i++)
        GT_TRY(settle_time(session, &field->runners[i]));
    return GT_OK;
}

/* The fastest runner, unless a holder is within the noise of it. */
static runner *leader(race *field, const gt_variant *only) {
    runner *fastest = NULL;
    for (runner *who = field->runners; who < field->runners + field->count; who++)
        if (!who->out && (!only || who->config.variant == only) &&
            (!fastest || who->time < fastest->time))
            fastest = who;
    for (runner *who = field->runners; fastest && who < fastest; who++) {
        double margin =
            who->rounds < 3 ? LEAST_GAIN_UNRACED : fmax(LEAST_GAIN, who->noise + fastest->noise);
        if (who->holds && !who->out && (!only || who->config.variant == only) &&
            who->time * (1 - margin) <= fastest->time)
            return who;
    }
    return fastest;
}

/* A configuration may need about the size that it was tuned for, as a deep split of k does. Making
 * the data for a large one takes seconds, so that is cut as far as the configuration allows. */
static gt_problem smallest_accepted(const gt_session *session, const gt_config *config) {
    const gt_problem *tuned = session->problem;
    for (int factor = 64; factor > 1 && tuned->bytes > LARGE_BYTES; factor /= 4) {
        gt_problem part = *tuned;
        gt_recipe recipe;
        gt_problem_make_dense(&part);
        part.field[GT_FIELD_UNALIGNED] = tuned->field[GT_FIELD_UNALIGNED];
        if (tuned->op->shrink(&part, factor) && gt_problem_resolve(&part) == GT_OK &&
            !gt_config_build(config, &part, &session->device->info.caps, &recipe))
            return part;
    }
    return *tuned;
}

/* Ragged sizes with gaps and with beta not 0, through a whole plan: aligned, then unaligned. */
static gt_status check_hard_cases(gt_session *session, runner *who) {
    const gt_problem *tuned = session->problem;
    uint64_t random = session->seed;
    for (int shifted = 0; shifted < 2; shifted++) {
        gt_problem ragged = *tuned;
        gt_recipe recipe;
        gt_problem_make_dense(&ragged);
        ragged.field[GT_FIELD_UNALIGNED] = tuned->field[GT_FIELD_UNALIGNED];
        tuned->op->make_ragged(&ragged, &random);
        if (gt_problem_resolve(&ragged) != GT_OK ||
            gt_config_build(&who->config, &ragged, &session->device->info.caps, &recipe))
            ragged = smallest_accepted(session, &who->config);
        gt_job job = {.of = gt_plain_case(&ragged), .config = who->config, .whole_plan = true};
        if (tuned->op->scalar_count > 0) {
            job.of.scalars[0] = -2;
            job.of.scalars[1] = shifted ? 1 : 2;
        }
        if (shifted)
            job.of.shift = 1;
        gt_reply reply;
        GT_TRY(gt_pool_test(session->pool, &job, &reply));
        if (reply.status != GT_OK) {
            char key[GT_KEY_SIZE];
            gt_problem_key(&ragged, key);
            gt_append(reply.message, sizeof reply.message, ", in the check on %s", key);
            who->out = true;
            return record(session, &who->config, &reply);
        }
    }
    return GT_OK;
}

static gt_status crown(race *field, const runner *who) {
    gt_session *session = field->session;
    const gt_record *trial = gt_session_trial(session, &who->config);
    if (!trial || !gt_records_add(&session->winner, trial))
        return gt_out_of_memory();
    session->winner_is_stored = leader(field, NULL) == who;
    if (session->winner_is_stored)
        gt_session_save(session, GT_WINNERS, trial);
    return GT_OK;
}

/* A stored winner that has turned out wrong must go, even if nothing takes its place. */
static void depose_if_wrong(gt_session *session) {
    const gt_record *trial =
        session->has_stored ? gt_session_trial(session, &session->stored) : NULL;
    if (!session->winner_is_stored && trial && gt_record_is(trial, GT_OUTCOME_WRONG))
        session->save_failed |= !gt_db_drop_winner(session->db, trial);
}

static gt_status find_winner(gt_session *session) {
    for (;;) {
        race field = {.session = session};
        line_up(&field);
        GT_TRY(run_race(&field));
        runner *who = leader(&field, session->only);
        bool anyone_out = false;
        if (who)
            GT_TRY(check_hard_cases(session, who));
        if (who && !who->out)
            return crown(&field, who);
        for (int i = 0; i < field.count; i++)
            anyone_out |= field.runners[i].out;
        if (!anyone_out)
            return GT_OK;
    }
}

gt_status gt_session_finals(gt_session *session) {
    session->pool->stop_at = INFINITY;
    gt_status status = find_winner(session);
    depose_if_wrong(session);
    return status;
}
