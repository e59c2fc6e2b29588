/* The last phase of a session. The best trials challenge the incumbents: the stored winner, the
 * untuned choice and the heuristic. The leader of that race must pass harder cases, and is stored.
 */
#include "tournament.h"

#include "trials.h"

#include <math.h>
#include <stdio.h>

/* A trial that costs this much more than the best does not challenge. */
#define CHALLENGE_RATIO 1.15

/* No pause or busy host makes a trial this much slower than the best, in both senses. */
#define HOPELESS_RATIO 4
#define HOPELESS_US 3e4

#define LARGE_BYTES 1e8

typedef struct {
    gt_tournament race;
    /* The incumbents that failed in this race or in one before it. */
    gt_runner fallen[GT_INCUMBENTS];
    int fallen_count;
} finals;

/* A user's kernel has no other cases to compile. */
static double check_seconds(const gt_session *session) {
    return 0.3 + (session->problem->op->kernel ? 0 : 1.5 * session->compile_seconds);
}

double gt_session_finals_seconds(const gt_session *session) {
    return check_seconds(session) + gt_tournament_seconds(session);
}

static const gt_runner *find(const gt_runner *runners, int count, const gt_config *config) {
    for (int i = 0; i < count; i++)
        if (gt_config_equal(&runners[i].config, config))
            return &runners[i];
    return NULL;
}

/* An incumbent needs no good trial: the search may not have reached it, or may have met a busy
 * machine. Only a wrong result, or a time that is beyond doubt, keeps it from the race. */
static void add_incumbent(finals *of, const gt_config *config) {
    gt_tournament *race = &of->race;
    if (!config->variant || find(race->runners, race->count, config) ||
        find(of->fallen, of->fallen_count, config))
        return;
    const gt_record *trial = gt_session_trial(race->session, config);
    double best = race->session->best_us;
    double time = trial && gt_record_is_timed(trial) ? trial->time_us : INFINITY;
    double cost = trial ? gt_record_cost(trial) : INFINITY;
    bool is_hopeless = isfinite(time) && time > fmax(HOPELESS_RATIO * best, best + HOPELESS_US);
    if (!is_hopeless && !(trial && gt_record_is(trial, GT_OUTCOME_WRONG)))
        race->runners[race->count++] =
            (gt_runner){.config = *config, .is_incumbent = true, .cost = cost, .time = time};
}

/* The best verified trial of the variants being tuned that is not yet in the race. */
static gt_runner next_challenger(const gt_tournament *race) {
    const gt_session *session = race->session;
    gt_runner best = {.cost = INFINITY, .time = INFINITY};
    for (int i = 0; i < session->trials.count; i++) {
        const gt_record *trial = &session->trials.at[i];
        gt_config config;
        if (gt_record_is(trial, GT_OUTCOME_OK) && gt_record_cost(trial) < best.cost &&
            gt_session_config(session, trial, &config) &&
            (!session->only || config.variant == session->only) &&
            !find(race->runners, race->count, &config))
            best = (gt_runner){
                .config = config, .cost = gt_record_cost(trial), .time = trial->time_us};
    }
    return best;
}

/* False if no trial has worked. */
static bool line_up(finals *of) {
    gt_tournament *race = &of->race;
    gt_session *session = race->session;
    race->count = 0;
    gt_runner best = next_challenger(race);
    session->best_cost = best.cost;
    session->best_us = best.time;
    if (isinf(session->best_us))
        return false;
    gt_config heuristic;
    add_incumbent(of, &session->stored);
    add_incumbent(of, &session->untuned);
    if (!session->first_valid &&
        gt_config_suggest(session->problem, &session->device->info.caps, NULL, &heuristic, 1))
        add_incumbent(of, &heuristic);
    for (int i = 0; i < GT_CHALLENGERS; i++) {
        gt_runner challenger = next_challenger(race);
        if (challenger.cost > CHALLENGE_RATIO * session->best_cost)
            break;
        race->runners[race->count++] = challenger;
    }
    return true;
}

static bool accepts(const gt_session *session, const gt_config *config, const gt_problem *problem) {
    gt_recipe recipe;
    return !gt_config_build(config, problem, &session->device->info.caps, &recipe);
}

/* A configuration may need about the size that it was tuned for, as a deep split of k does. Making
 * the data for a large one takes seconds, so that is cut as far as the configuration allows. */
static gt_problem hard_problem(const gt_session *session, const gt_config *config,
                               uint64_t *random) {
    const gt_problem *tuned = session->problem;
    gt_problem other;
    if (gt_problem_make_ragged(tuned, random, &other) && accepts(session, config, &other))
        return other;
    for (int factor = 64; factor > 1 && tuned->bytes > LARGE_BYTES; factor /= 4)
        if (gt_problem_shrink(tuned, factor, &other) && accepts(session, config, &other))
            return other;
    return *tuned;
}

/* Ragged sizes with gaps, and scalars other than 0, through a whole plan: aligned, then unaligned.
 * Guarded kernels then get inputs that send them their other ways. */
static gt_status check_hard_cases(gt_tournament *race, gt_runner *who) {
    uint64_t random = race->session->seed;
    int count = gt_problem_is_guarded(race->session->problem) ? 2 + GT_OUT_OF_RANGE : 2;
    for (int number = 0; number < count && !who->failure; number++) {
        int shifted = number == 1;
        gt_problem problem = hard_problem(race->session, &who->config, &random);
        gt_job job = {.of = gt_plain_case(&problem), .config = who->config, .whole_plan = true};
        for (int i = 0; i < problem.op->scalar_count; i++)
            job.of.scalars[i] = i % 2 == 0 ? -2 : 2 - shifted;
        job.of.shift |= shifted;
        job.of.grading = (gt_grading)gt_max(0, number - 1);
        char key[GT_KEY_SIZE];
        char context[GT_MESSAGE_SIZE];
        gt_reply reply;
        gt_problem_key(&problem, key);
        snprintf(context, sizeof context, ", in the check on %s", key);
        GT_TRY(gt_tournament_test(race, who, &job, context, &reply));
    }
    return GT_OK;
}

/* Whether the stored winner cost less than `cost`, and is out for no fault of its own: others have
 * taken the memory, or the very compiler and driver that once accepted it now fail. */
static bool stored_winner_stands(const finals *of, double cost) {
    const gt_session *session = of->race.session;
    const gt_record *winner = session->stored_winner.at;
    const gt_runner *fallen =
        session->stored.variant ? find(of->fallen, of->fallen_count, &session->stored) : NULL;
    if (!fallen || gt_record_cost(winner) >= cost)
        return false;
    return fallen->failure == GT_NO_MEMORY ||
           ((fallen->failure == GT_UNSUPPORTED || fallen->failure == GT_COMPILE_FAILED) &&
            gt_record_is_current(winner, session->device));
}

static gt_status keep_stored_winner(gt_session *session) {
    session->winner_is_stored = true;
    return gt_records_add(&session->winner, session->stored_winner.at) ? GT_OK : gt_out_of_memory();
}

static gt_record winner_record(const gt_session *session, const gt_runner *who) {
    gt_record winner = *gt_session_trial(session, &who->config);
    winner.text[GT_NOTE] = session->searched ? "" : GT_NOTE_UNSEARCHED;
    return winner;
}

/* `shown` is the leader, but with --variant the best of that variant. */
static gt_status store_winner(finals *of, const gt_runner *leader, const gt_runner *shown) {
    gt_session *session = of->race.session;
    bool stands = stored_winner_stands(of, leader->cost);
    if (stands && !session->only)
        return keep_stored_winner(session);
    gt_record winner = winner_record(session, leader);
    if (!stands)
        gt_session_save(session, GT_WINNERS, &winner);
    session->winner_is_stored = !stands && shown == leader;
    winner = winner_record(session, shown);
    return gt_records_add(&session->winner, &winner) ? GT_OK : gt_out_of_memory();
}

static void note_fallen(finals *of) {
    for (int i = 0; i < of->race.count; i++)
        if (of->race.runners[i].is_incumbent && of->race.runners[i].failure)
            of->fallen[of->fallen_count++] = of->race.runners[i];
}

/* A race that ends without a winner has put a runner out, so the next one has another field. */
static gt_status find_winner(finals *of) {
    gt_tournament *race = &of->race;
    const gt_variant *only = race->session->only;
    while (line_up(of)) {
        GT_TRY(gt_tournament_run(race, race->session->end - check_seconds(race->session)));
        gt_runner *leader = gt_tournament_leader(race);
        gt_runner *shown = leader && only && leader->config.variant != only
                               ? gt_tournament_best(race, only)
                               : leader;
        if (shown)
            GT_TRY(check_hard_cases(race, shown));
        if (shown && shown != leader)
            GT_TRY(check_hard_cases(race, leader));
        note_fallen(of);
        if (shown && !shown->failure && !leader->failure)
            return store_winner(of, leader, shown);
    }
    return GT_OK;
}

static bool stored_winner_is_wrong(const gt_session *session) {
    const gt_record *trial =
        session->stored.variant ? gt_session_trial(session, &session->stored) : NULL;
    return trial && gt_record_is(trial, GT_OUTCOME_WRONG);
}

/* It has passed the checks with today's kernels, driver and compiler. */
static bool stored_winner_is_valid(const gt_session *session) {
    return session->stored.variant && !stored_winner_is_wrong(session) &&
           (!session->only || session->stored.variant == session->only) &&
           gt_record_is_current(session->stored_winner.at, session->device);
}

gt_status gt_session_finals(gt_session *session) {
    if (session->first_valid && stored_winner_is_valid(session))
        return keep_stored_winner(session);
    session->pool->stop_at = INFINITY;
    gt_status status = find_winner(&(finals){.race.session = session});
    /* A stored winner that has turned out wrong must go, even if nothing takes its place. */
    if (session->winner.count == 0 && stored_winner_is_wrong(session))
        session->save_failed |= !gt_db_drop_winner(session->db, session->stored_winner.at);
    return status;
}
