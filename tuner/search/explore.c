/* The search phase of a session. */
#include "session.h"

#include "cost.h"
#include "power.h"
#include "search.h"
#include "trials.h"

#include <math.h>
#include <stdlib.h>

enum { STALE_SEEDS = 4 };

/* The longest run of a variant that is not going to win. A desktop resets its GPU at 2 s. */
#define SLOW_RUN 0.25

/* From here on, only a variant made for the device can win. */
#define LARGE_FLOPS 2e8

static int best_first(const void *a, const void *b) {
    double first = gt_record_cost(a);
    double second = gt_record_cost(b);
    return (first > second) - (first < second);
}

/* Other outcomes may have been bad luck (a failing device, a busy machine, too little free memory),
 * and an estimate, or a time without the energy that is asked for, cannot win, which with --variant
 * it might have to. */
static bool still_holds(const gt_session *session, const gt_record *trial) {
    bool may_win = gt_record_is(trial, GT_OUTCOME_OK) && isfinite(gt_record_cost(trial));
    return gt_record_is_current(trial, session->device) &&
           (may_win || gt_record_is(trial, GT_OUTCOME_WRONG) ||
            (gt_record_is_timed(trial) && !session->only));
}

static gt_status reuse_trials(gt_session *session, gt_search *search, const gt_records *stored) {
    for (int i = 0; i < stored->count; i++) {
        const gt_record *trial = &stored->at[i];
        gt_config config;
        if (!still_holds(session, trial) || !gt_session_config(session, trial, &config) ||
            (session->only && config.variant != session->only))
            continue;
        /* A trial from before the variant gained a parameter is spelled without it. */
        char params[GT_PARAMS_SIZE];
        gt_record respelled = *trial;
        gt_config_text(&config, params);
        respelled.text[GT_PARAMS] = params;
        if (gt_session_trial(session, &config))
            continue;
        if (!gt_records_add(&session->trials, &respelled))
            return gt_out_of_memory();
        session->reused++;
        gt_search_tell(search, &config, gt_record_cost(trial),
                       trial->compile_ms / 1e3 / session->pool->compiler_count);
        if (gt_record_is(trial, GT_OUTCOME_OK) && gt_record_cost(trial) < session->best_cost) {
            session->best_cost = gt_record_cost(trial);
            session->best_us = trial->time_us;
        }
    }
    return GT_OK;
}

/* One guess of each variant that is, or is not, made for the other kind of device. */
static void seed_variants(gt_search *search, const gt_problem *problem, const gt_caps *caps,
                          bool foreign) {
    for (int i = 0; i < problem->op->variant_count; i++) {
        const gt_variant *variant = problem->op->variants[i];
        gt_config config;
        if (foreign == (variant->kind != GT_NAIVE && !gt_variant_suits(variant, caps)) &&
            gt_config_suggest(problem, caps, variant, &config, 1))
            gt_search_seed(search, &config);
    }
}

/* First what the library would pick; then one guess of each variant, so that even a short run can
 * compare them; then the best of an older driver or source, and the other guesses. */
static void seed_search(gt_session *session, gt_search *search, gt_records *stored) {
    const gt_problem *problem = session->problem;
    const gt_caps *caps = &session->device->info.caps;
    gt_choice choices[GT_MAX_CHOICES];
    int count = gt_select(session->device, session->paths, problem, session->only, choices);
    if (problem->op->kernel && session->stored.variant) /* which an edit hides from the library */
        gt_search_seed(search, &session->stored);
    if (count > 0)
        gt_search_seed(search, &choices[0].config);
    for (int i = 0; i < session->pool->reference.agreed; i++)
        gt_search_seed(search, &session->pool->reference.agreeing[i]);
    seed_variants(search, problem, caps, false);
    seed_variants(search, problem, caps, true);

    gt_config config;
    if (stored->count > 0)
        qsort(stored->at, stored->count, sizeof *stored->at, best_first);
    for (int i = 0; i < gt_min(stored->count, STALE_SEEDS); i++)
        if (gt_session_config(session, &stored->at[i], &config))
            gt_search_seed(search, &config);
    for (int i = 0; i < count; i++)
        if (gt_variant_suits(choices[i].config.variant, caps))
            gt_search_seed(search, &choices[i].config);
}

/* A short search of a large problem has no time to show how slow the other variants are. */
static void leave_unsuited(const gt_session *session, gt_search *search) {
    const gt_op *op = session->problem->op;
    const gt_caps *caps = &session->device->info.caps;
    if (session->least_search <= 0 || session->problem->flops < LARGE_FLOPS || session->only ||
        !session->untuned.variant || !gt_variant_suits(session->untuned.variant, caps))
        return;
    for (int i = 0; i < op->variant_count; i++)
        if (!gt_variant_suits(op->variants[i], caps))
            gt_search_leave(search, op->variants[i]);
}

/* What the library would pick if the problem had no winner in the user's database. For energy
 * that is its choice for time. */
static void find_untuned(gt_session *session) {
    gt_choice choices[GT_MAX_CHOICES];
    gt_paths paths = *session->paths;
    paths.objective = GT_TIME;
    if (session->stored.variant && !gt_session_is_for_energy(session))
        paths.db[0] = '\0';
    if (gt_select(session->device, &paths, session->problem, NULL, choices) > 0)
        session->untuned = choices[0].config;
}

/* A stale winner that was its problem's only trial is a guess, even if it has no mark. */
static void take_stored_winner(gt_session *session, const gt_records *trials) {
    const gt_record *winner = session->stored_winner.at;
    if (session->stored_winner.count > 0 && gt_session_config(session, winner, &session->stored))
        session->searched = gt_winner_is_searched(winner) &&
                            (trials->count != 1 || gt_record_is_current(winner, session->device));
    else
        session->stored = (gt_config){0};
}

static gt_status load_history(gt_session *session, gt_search *search) {
    char key[GT_KEY_SIZE];
    gt_record filter = gt_session_subject(session, key);
    gt_records trials = {0};
    gt_status status = GT_OK;
    if (!gt_db_find(session->db, GT_TRIALS, &filter, &trials) ||
        !gt_db_find(session->db, GT_WINNERS, &filter, &session->stored_winner))
        status = gt_fail(GT_IO_FAILED, "%s", session->db->error);
    if (status == GT_OK)
        status = reuse_trials(session, search, &trials);
    if (status == GT_OK) {
        take_stored_winner(session, &trials);
        find_untuned(session);
        seed_search(session, search, &trials);
        leave_unsuited(session, search);
    }
    gt_records_free(&trials);
    return status;
}

/* Tries a variant that may be slow on smaller and then larger parts of the problem. Where the whole
 * would be both slow and hopeless, `*estimated` is set and the reply holds the scaled time. */
static gt_status try_smaller(gt_session *session, const gt_job *job, gt_reply *reply,
                             bool *estimated) {
    double limit = fmax(SLOW_RUN, 2e-6 * session->best_us);
    /* Until something has worked, the rate of a slow device stands in for the best time. */
    double best =
        isfinite(session->best_us) ? 1e-6 * session->best_us : job->of.problem.flops / 1e11;
    if (gt_variant_suits(job->config.variant, &session->device->info.caps) || session->only ||
        2000 * best < SLOW_RUN)
        return GT_OK;
    for (int factor = 64; factor > 1; factor /= 8) {
        gt_job part = *job;
        gt_recipe recipe;
        gt_problem *problem = &part.of.problem;
        if (!gt_problem_shrink(&job->of.problem, factor, problem) ||
            gt_config_build(&job->config, problem, &session->device->info.caps, &recipe))
            continue;
        part.hopeless = 0;
        GT_TRY(gt_session_test(session, &part, false, reply));
        reply->seconds *= job->of.problem.flops / problem->flops;
        *estimated = reply->status == GT_OK && reply->seconds > limit;
        if (!*estimated || reply->seconds / 8 > limit)
            break;
    }
    return GT_OK;
}

/* Other values of a launch argument, such as split_k, seldom need compiling. */
static void vary_launch(const gt_session *session, gt_search *search, const gt_config *config) {
    gt_recipe recipe;
    if (session->strategy == GT_BY_MODEL &&
        !gt_config_build(config, session->problem, &session->device->info.caps, &recipe))
        gt_search_vary(search, config, gt_launch_params(config, &recipe));
}

/* Users' kernels do hang, and the usual timeout, which must cover a compile, would let a few such
 * candidates take the whole budget. */
static double hang_timeout(const gt_session *session) {
    if (!session->problem->op->kernel || session->timeout > 0 || session->longest_trial == 0)
        return 0;
    return fmax(2, (session->end - gt_now()) / 30) + 4 * session->longest_trial;
}

static gt_status run_trial(gt_session *session, gt_search *search, const gt_ticket *ticket) {
    gt_job job = gt_session_job(session, &ticket->job.config);
    gt_reply reply = ticket->reply;
    if (reply.status == GT_IO_FAILED)
        return gt_fail(GT_IO_FAILED, "%s", reply.message);
    double compile_seconds = reply.seconds;
    double start = gt_now();
    bool estimated = false;
    job.timeout = hang_timeout(session);
    if (reply.status == GT_OK)
        GT_TRY(try_smaller(session, &job, &reply, &estimated));
    if (reply.status == GT_OK && !estimated)
        GT_TRY(gt_session_test(session, &job, false, &reply));

    if (reply.status == GT_OK)
        session->longest_trial = fmax(session->longest_trial, gt_now() - start);
    double spent = gt_now() - start + compile_seconds / session->pool->compiler_count;
    double cost = gt_session_cost(session, &reply);
    gt_search_tell(search, &job.config, cost, spent);
    if (!estimated && cost < session->best_cost) {
        if (isinf(session->best_us) && session->least_search > 0)
            session->end = fmax(session->end, gt_now() + session->least_search);
        session->best_cost = cost;
        session->best_us = 1e6 * reply.seconds;
        session->compile_seconds = fmax(compile_seconds, session->compile_seconds / 2);
        vary_launch(session, search, &job.config);
    }
    return gt_session_record(session, &job.config, &reply, estimated ? GT_OUTCOME_ESTIMATE : NULL,
                             compile_seconds);
}

/* The problem's seconds in all. */
static double share_of(const gt_session *session, double start) {
    return session->least_search > 0 ? session->least_search : session->end - start;
}

static double finals_start(const gt_session *session, double share) {
    return session->end - fmin(share / 3, gt_session_finals_seconds(session));
}

/* The timeout for one candidate, and when the search must stop for the finals. */
static void set_deadlines(gt_session *session, double start) {
    gt_pool *pool = session->pool;
    double share = share_of(session, start);
    bool has_best = isfinite(session->best_us);
    double run = has_best ? 1e-6 * session->best_us : session->problem->flops / 1e11;
    pool->timeout =
        session->timeout > 0 ? session->timeout : fmax(has_best ? 10 : 60, share / 4) + 200 * run;
    if (gt_session_is_for_energy(session))
        pool->timeout += 2 * GT_LONGEST_LOAD_SECONDS;
    if (has_best && session->trials.count >= session->least_trials)
        pool->stop_at =
            finals_start(session, share) - gt_session_second_looks_seconds(session, share);
    else
        pool->stop_at = fmax(session->end, start + 3 * pool->timeout);
}

static gt_status run_trials(gt_session *session, gt_search *search, double start) {
    gt_pool *pool = session->pool;
    for (;;) {
        set_deadlines(session, start);
        gt_config config;
        if (session->first_valid && isfinite(session->best_us))
            return GT_OK;
        while ((session->first_valid ? gt_pool_queued(pool) == 0 : gt_pool_has_room(pool)) &&
               gt_search_next(search, &config)) {
            gt_job job = gt_session_job(session, &config);
            gt_pool_queue(pool, &job, 0);
        }
        if (gt_pool_queued(pool) == 0) {
            session->searched = true; /* there is nothing more to try */
            return GT_OK;
        }
        gt_ticket ticket;
        GT_TRY(gt_pool_take(pool, &ticket));
        /* A trial may start only in time, but may end a little late: stopping it would cost a new
         * worker for the finals. */
        if (gt_now() > pool->stop_at)
            return GT_OK;
        pool->stop_at = fmax(pool->stop_at, (pool->stop_at + session->end) / 2);
        GT_TRY(run_trial(session, search, &ticket));
    }
}

gt_status gt_session_explore(gt_session *session) {
    double start = gt_now();
    gt_search *search;
    GT_TRY(gt_search_create(&search, session->problem, &session->device->info.caps, session->only,
                            session->strategy, session->seed));
    gt_status status = load_history(session, search);
    if (status == GT_OK)
        status = run_trials(session, search, start);
    session->searched |= !session->first_valid && session->trials.count >= GT_LEAST_SEARCH_TRIALS;
    gt_pool_clear(session->pool);
    gt_search_free(search);
    if (status == GT_INTERRUPTED && !session->pool->cancelled)
        status = GT_OK;
    double share = share_of(session, start);
    double for_looks = gt_session_second_looks_seconds(session, share);
    if (status != GT_OK || for_looks <= 0 || session->trials.count < GT_LEAST_SEARCH_TRIALS)
        return status;
    session->pool->stop_at = INFINITY;
    return gt_session_second_looks(session,
                                   fmin(gt_now() + for_looks, finals_start(session, share)));
}
