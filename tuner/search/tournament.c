#include "tournament.h"

#include "timing.h"

#include <math.h>
#include <string.h>

/* The least gain that counts after one round, after two, and after more, where the noise may ask
 * for a larger one. */
static const double least_gains[] = {0.2, 0.06, 0.004};
enum { DECISIVE_ROUNDS = GT_COUNT(least_gains) };

/* When time is short, only so many challengers start. The decisive rounds may then end this long
 * after the budget, or after the first round if that was later. */
enum { HURRIED_CHALLENGERS = 2 };
#define OVERTIME 0.5

#define FAR_BEHIND 1.5

/* A turn's seconds. A GPU that long kernels drive to its limit on power slows down within tens of
 * milliseconds, and the thriftier kernel then wins. */
#define LONGEST_TURN 0.05
#define LEAST_LONG_TURN 0.03
#define LONG_KERNEL_US 30

/* The clock takes longer still to settle, and that can cost a kernel up to this share of its speed
 * beside another. */
#define SUSTAINED_TURN 0.2
#define MOST_FADING 0.2

/* For energy every turn is a sustained one. */
static bool may_throttle(const gt_session *session) {
    return !session->device->info.caps.is_cpu && !gt_session_is_for_energy(session) &&
           session->best_us >= LONG_KERNEL_US;
}

static double sustained_seconds(const gt_session *session) {
    return may_throttle(session) ? 3 * SUSTAINED_TURN : 0;
}

static bool has_long_turns(const gt_session *session) {
    return session->device->info.caps.is_cpu || may_throttle(session);
}

static double turn_seconds(const gt_session *session) {
    return 3e-6 * session->best_us + 0.01 + (has_long_turns(session) ? LONGEST_TURN : 0.01) +
           (gt_session_is_for_energy(session) ? GT_LOAD_SECONDS : 0);
}

double gt_tournament_seconds(const gt_session *session) {
    return GT_ROUNDS * GT_CHALLENGERS * turn_seconds(session) + sustained_seconds(session);
}

/* The uncertainty of a runner's cost, as a share of it. */
static double noise(const gt_runner *who) {
    double costs[GT_ROUNDS];
    memcpy(costs, who->costs, sizeof costs);
    double spread = gt_quantile(costs, who->rounds, 0.75) - gt_quantile(costs, who->rounds, 0.25);
    return spread / who->cost / sqrt(who->rounds);
}

/* By a margin that the rounds which both ran can show, and in three of four of those rounds. */
static bool beats(const gt_runner *who, const gt_runner *other) {
    int rounds = (int)gt_min(who->rounds, other->rounds);
    if (rounds == 0)
        return false;
    int wins = 0;
    for (int i = 0; i < rounds; i++)
        wins += who->costs[i] < other->costs[i];
    double margin = least_gains[gt_min(rounds, DECISIVE_ROUNDS) - 1];
    if (rounds >= DECISIVE_ROUNDS)
        margin = fmax(margin, noise(who) + noise(other));
    return 4 * wins >= 3 * rounds && who->cost < (1 - margin) * other->cost;
}

gt_runner *gt_tournament_best(gt_tournament *race, const gt_variant *only) {
    gt_runner *best = NULL;
    for (gt_runner *who = race->runners; who < race->runners + race->count; who++)
        if (!who->failure && (who->rounds > 0 || !who->is_resting) &&
            (!only || who->config.variant == only) && (!best || who->cost < best->cost))
            best = who;
    return best;
}

static gt_runner *first_incumbent(gt_tournament *race) {
    for (gt_runner *who = race->runners; who < race->runners + race->count; who++)
        if (who->is_incumbent && !who->failure)
            return who;
    return NULL;
}

gt_runner *gt_tournament_leader(gt_tournament *race) {
    gt_runner *end = race->runners + race->count;
    gt_runner *incumbent = first_incumbent(race);
    for (gt_runner *who = race->runners; who < end; who++)
        if (who->is_incumbent && !who->failure && !who->fades && beats(who, incumbent))
            incumbent = who;
    if (!incumbent)
        return gt_tournament_best(race, NULL);
    gt_runner *leader = incumbent;
    for (gt_runner *who = race->runners; who < end; who++)
        if (!who->failure && !who->fades && who->cost < leader->cost && beats(who, incumbent))
            leader = who;
    return leader;
}

static gt_status record(gt_session *session, const gt_config *config, const gt_reply *reply) {
    const gt_record *earlier = gt_session_trial(session, config);
    return gt_session_record(session, config, reply, NULL, earlier ? earlier->compile_ms / 1e3 : 0);
}

gt_status gt_tournament_test(gt_tournament *race, gt_runner *who, const gt_job *job,
                             const char *context, gt_reply *reply) {
    GT_TRY(gt_session_test(race->session, job, true, reply));
    who->failure = reply->status;
    if (!who->failure)
        return GT_OK;
    gt_append(reply->message, sizeof reply->message, "%s", context);
    return record(race->session, &who->config, reply);
}

static double typical(const gt_tournament *race, const double figures[static GT_ROUNDS],
                      int count) {
    double sorted[GT_ROUNDS];
    memcpy(sorted, figures, sizeof sorted);
    return gt_typical_time(sorted, count, &race->session->device->info.caps);
}

static gt_status take_turn(gt_tournament *race, gt_runner *who, double spare) {
    gt_job job = gt_session_job(race->session, &who->config);
    gt_reply reply;
    if (job.with_energy)
        job.hopeless = INFINITY;
    if (has_long_turns(race->session))
        job.effort = fmin(LONGEST_TURN, fmax(job.effort, fmax(LEAST_LONG_TURN, spare)));
    GT_TRY(gt_tournament_test(race, who, &job, "", &reply));
    if (who->failure)
        return GT_OK;
    who->costs[who->rounds] = gt_session_cost(race->session, &reply);
    who->times[who->rounds++] = 1e6 * reply.seconds;
    who->cost = typical(race, who->costs, who->rounds);
    who->time = typical(race, who->times, who->rounds);
    return GT_OK;
}

/* Whether more rounds could give another leader. */
static bool is_undecided(gt_tournament *race) {
    const gt_runner *leader = gt_tournament_leader(race);
    for (const gt_runner *who = race->runners; who < race->runners + race->count; who++)
        if (!who->failure && !who->is_resting &&
            (isinf(who->cost) ||
             (leader->is_incumbent &&
              who->cost < (1 - least_gains[DECISIVE_ROUNDS - 1]) * leader->cost)))
            return true;
    return false;
}

static void rest_last_challengers(gt_tournament *race) {
    int challengers = 0;
    for (gt_runner *who = race->runners; who < race->runners + race->count; who++)
        who->is_resting = !who->is_incumbent && ++challengers > HURRIED_CHALLENGERS;
}

/* One slow turn may have been a pause, so it takes two. */
static void rest_stragglers(gt_tournament *race) {
    const gt_runner *best = gt_tournament_best(race, NULL);
    for (gt_runner *who = race->runners; best && who < race->runners + race->count; who++)
        who->is_resting |=
            who->rounds >= 2 && who->cost > FAR_BEHIND * best->cost && beats(best, who);
}

static gt_status time_sustained(gt_tournament *race, gt_runner *who) {
    if (who->sustained_time > 0 || who->failure)
        return GT_OK;
    gt_job job = gt_session_job(race->session, &who->config);
    gt_reply reply;
    job.effort = SUSTAINED_TURN;
    GT_TRY(gt_tournament_test(race, who, &job, "", &reply));
    who->sustained_time = 1e6 * reply.seconds;
    return GT_OK;
}

/* A leader must also beat the incumbent under sustained load. The first always gets its chance, and
 * those behind it only while there is time. */
static gt_status drop_fading_leaders(gt_tournament *race, double end) {
    for (bool is_first = true;; is_first = false) {
        gt_runner *incumbent = first_incumbent(race);
        gt_runner *leader = gt_tournament_leader(race);
        if (!incumbent || leader == incumbent || leader->time < (1 - MOST_FADING) * incumbent->time)
            return GT_OK;
        if (is_first) { /* or the first to be timed would have the cooler card */
            GT_TRY(time_sustained(race, leader));
            leader->sustained_time = 0;
        }
        if (is_first || gt_now() + SUSTAINED_TURN < end) {
            GT_TRY(time_sustained(race, incumbent));
            GT_TRY(time_sustained(race, leader));
            if (incumbent->failure)
                continue;
            if (!leader->failure && leader->sustained_time < incumbent->sustained_time)
                return GT_OK;
        }
        leader->fades = true;
    }
}

static gt_status run_rounds(gt_tournament *race, double end) {
    double spare = (end - gt_now()) / (GT_ROUNDS * race->count + 1);
    double last_round = 0;
    double latest = race->session->end + OVERTIME;
    if (gt_now() + DECISIVE_ROUNDS * race->count * turn_seconds(race->session) > end)
        rest_last_challengers(race);
    for (int round = 0; round < GT_ROUNDS; round++) {
        double start = gt_now();
        double finish = start + last_round;
        bool may_run_late = round == 0 || (round < DECISIVE_ROUNDS && finish < latest);
        if (finish >= end && !(may_run_late && is_undecided(race)))
            break;
        for (int i = 0; i < race->count; i++) {
            gt_runner *who = &race->runners[(i + round) % race->count];
            if (!who->failure && !who->is_resting)
                GT_TRY(take_turn(race, who, spare));
        }
        rest_stragglers(race);
        /* The first round may have had to compile. */
        last_round = round > 0 ? gt_now() - start : race->count * turn_seconds(race->session);
        if (round == 0)
            latest = fmax(latest, gt_now() + OVERTIME);
    }
    return GT_OK;
}

gt_status gt_tournament_run(gt_tournament *race, double end) {
    GT_TRY(run_rounds(race, end - sustained_seconds(race->session)));
    if (may_throttle(race->session))
        GT_TRY(drop_fading_leaders(race, end));
    bool for_energy = gt_session_is_for_energy(race->session);
    for (gt_runner *who = race->runners; who < race->runners + race->count; who++) {
        gt_reply figures = {.seconds = who->time / 1e6, .joules = for_energy ? who->cost / 1e6 : 0};
        if (!who->failure && who->rounds > 0)
            GT_TRY(record(race->session, &who->config, &figures));
    }
    return GT_OK;
}
