/* The reference is the file's, or else the Default configuration's output, or else the one on which
 * most of several dissimilar configurations agree. A configuration that fails on its own, as by a
 * stray write or a crash, has no vote. */
#include "pool.h"

#include "kernel.h"
#include "space.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_VOTERS = 48, DRAWS = 256, UNANIMOUS = 4, HURRIED_VOTE = 7, MOST_HANGS = 3 };

#define COMPILE_TIMEOUT 120.0
#define DEFAULT_TIMEOUT 60.0
#define FIRST_TIMEOUT 10.0
#define LEAST_TIMEOUT 5.0

/* Configurations that give the same output as the first of them. */
typedef struct {
    gt_config leader;
    int size;
    gt_findings findings;
} party;

typedef struct {
    gt_pool *pool;
    const gt_problem *problem;
    double given_timeout, timeout, hurry_at;
    bool file_has_all; /* a reference for every output */

    gt_config voters[MOST_VOTERS];
    int voter_count;
    struct {
        const gt_config *config;
        int party;
    } ballots[GT_FULL_VOTE];
    party parties[GT_FULL_VOTE];
    int party_count, votes, hangs;
    gt_reply failure, dissent; /* the first of each */
} vote;

static void add_voter(vote *poll, const gt_config *config) {
    for (int i = 0; i < poll->voter_count; i++)
        if (gt_config_equal(&poll->voters[i], config))
            return;
    poll->voters[poll->voter_count++] = *config;
}

/* Values in common count as their square, so that no two voters are nearly the same. */
static int likeness(const gt_config *config, const gt_config *others, int count) {
    int sum = 0;
    for (const gt_config *other = others; other < others + count; other++) {
        int shared = 0;
        for (int i = 0; i < config->variant->param_count; i++)
            shared += config->params[i] == other->params[i] && config->variant->params[i].count > 1;
        sum += shared * shared;
    }
    return sum;
}

/* The untuned choice first, and then always the one that is least like those before it. */
static void choose_voters(vote *poll) {
    const gt_caps *caps = &poll->pool->request.device.caps;
    const gt_variant *variant = gt_op_baseline(poll->problem->op);
    gt_space space = {poll->problem, caps, variant, .random = 1, .effort = GT_AMPLE_EFFORT};
    gt_config config;
    if (gt_config_suggest(poll->problem, caps, variant, &config, 1))
        add_voter(poll, &config);
    for (int i = 0; i < DRAWS && poll->voter_count < MOST_VOTERS && gt_space_draw(&space, &config);
         i++)
        add_voter(poll, &config);
    gt_config *voters = poll->voters;
    for (int next = 1; next < poll->voter_count; next++)
        for (int i = next + 1; i < poll->voter_count; i++)
            if (likeness(&voters[i], voters, next) < likeness(&voters[next], voters, next)) {
                config = voters[next];
                voters[next] = voters[i];
                voters[i] = config;
            }
}

static void note_first(gt_reply *kept, const gt_config *config, const gt_reply *reply) {
    char params[GT_PARAMS_SIZE];
    if (kept->status != GT_OK)
        return;
    gt_config_text(config, params);
    kept->status = reply->status;
    snprintf(kept->message, sizeof kept->message, "%s (with %s)", reply->message, params);
}

/* Compares a configuration with a pilot's outputs, or without one, tries it as the pilot. */
static gt_status test(vote *poll, const gt_config *config, const gt_config *pilot,
                      gt_reply *reply) {
    gt_pool *pool = poll->pool;
    gt_job job = {.of = gt_plain_case(poll->problem), .config = *config, .is_pilot = !pilot};
    pool->reference.pilot = pilot ? *pilot : (gt_config){0};
    pool->timeout = poll->given_timeout > 0 ? poll->given_timeout : poll->timeout;
    double start = gt_now();
    GT_TRY(gt_pool_test(pool, &job, reply));
    if (reply->status == GT_INVALID) /* the file is at fault */
        return gt_fail(GT_INVALID, "%s", reply->message);
    if (reply->status == GT_OK && poll->votes == 0)
        poll->timeout = fmax(LEAST_TIMEOUT, 10 * (gt_now() - start));
    if (reply->status == GT_TIMED_OUT && poll->votes == 0) {
        poll->timeout *= 3; /* the kernel may just be slow */
        poll->hangs++;
    }
    return GT_OK;
}

static void count_vote(vote *poll, const gt_config *config, party *joined) {
    poll->ballots[poll->votes].config = config;
    poll->ballots[poll->votes++].party = (int)(joined - poll->parties);
    joined->size++;
}

static gt_status cast_vote(vote *poll, const gt_config *config) {
    gt_reply reply = {.findings.only_values_differ = true};
    for (party *joined = poll->parties; !poll->file_has_all && reply.findings.only_values_differ &&
                                        joined < poll->parties + poll->party_count;
         joined++) {
        GT_TRY(test(poll, config, &joined->leader, &reply));
        if (reply.status == GT_OK) {
            gt_findings_add(&joined->findings, &reply.findings);
            count_vote(poll, config, joined);
            return GT_OK;
        }
        if (reply.findings.only_values_differ)
            note_first(&poll->dissent, config, &reply);
    }
    if (reply.findings.only_values_differ)
        GT_TRY(test(poll, config, NULL, &reply));
    if (reply.status == GT_OK) {
        poll->parties[poll->party_count] = (party){*config, 0, reply.findings};
        count_vote(poll, config, &poll->parties[poll->party_count++]);
    } else {
        note_first(&poll->failure, config, &reply);
    }
    return GT_OK;
}

/* The party that is clearly the largest of those that leave at most so much alone, or NULL. */
static const party *clear_leader(const vote *poll, int64_t most_left_alone) {
    const party *first = NULL;
    int second = 0;
    int votes = 0;
    for (const party *one = poll->parties; one < poll->parties + poll->party_count; one++) {
        if (one->findings.left_alone > most_left_alone)
            continue;
        votes += one->size;
        second = (int)gt_max(second, first ? gt_min(first->size, one->size) : 0);
        first = !first || one->size > first->size ? one : first;
    }
    bool is_clear = first && ((2 * first->size > votes && 2 * first->size >= 3 * second) ||
                              (first->size >= 3 && first->size >= 2 * second));
    return is_clear ? first : NULL;
}

/* Counts for each party the values of a parameter that its voters have. False if one value is in
 * two parties, or none has been seen twice: the parameter then explains nothing. */
static bool count_values(const vote *poll, int param, int counts[static GT_FULL_VOTE]) {
    bool any_repeat = false;
    memset(counts, 0, GT_FULL_VOTE * sizeof *counts);
    for (int i = 0; i < poll->votes; i++) {
        int first = 0;
        while (poll->ballots[first].config->params[param] != poll->ballots[i].config->params[param])
            first++;
        if (poll->ballots[first].party != poll->ballots[i].party)
            return false;
        counts[poll->ballots[i].party] += first == i;
        any_repeat |= first < i;
    }
    return any_repeat;
}

/* The parameter with the fewest values that alone says which output a voter gives, or -1. */
static int deciding_param(const vote *poll) {
    const gt_variant *variant = gt_op_baseline(poll->problem->op);
    int counts[GT_FULL_VOTE];
    int found = -1;
    for (int i = 0; poll->party_count > 1 && i < variant->param_count; i++)
        if (count_values(poll, i, counts) &&
            (found < 0 || variant->params[i].count < variant->params[found].count))
            found = i;
    return found;
}

/* A dozen votes measure a share of the space only roughly. Where one parameter decides, its values
 * measure it better. */
static const party *leader_by_values(const vote *poll) {
    int counts[GT_FULL_VOTE];
    int param = deciding_param(poll);
    if (param < 0 || !count_values(poll, param, counts))
        return NULL;
    int values = gt_op_baseline(poll->problem->op)->params[param].count;
    for (int i = 0; i < poll->party_count; i++)
        if (2 * counts[i] > values)
            return &poll->parties[i];
    return NULL;
}

static const party *winning_party(const vote *poll) {
    const party *fullest = poll->parties;
    for (const party *one = fullest; one < poll->parties + poll->party_count; one++)
        fullest = one->findings.left_alone < fullest->findings.left_alone ? one : fullest;
    if (poll->file_has_all)
        return fullest;
    const party *leader = leader_by_values(poll);
    if (!leader)
        leader = clear_leader(poll, INT64_MAX);
    return leader ? leader : clear_leader(poll, 0);
}

/* While a part of an output is left alone, a later voter may yet show that it should not be. */
static bool is_decided(const vote *poll) {
    if (poll->votes == 0)
        return poll->hangs == MOST_HANGS;
    bool fills_all = poll->parties[poll->party_count - 1].findings.left_alone == 0;
    if (poll->file_has_all)
        return fills_all || poll->votes == UNANIMOUS;
    bool is_late = gt_now() > poll->hurry_at;
    if (poll->party_count == 1 && (fills_all || is_late))
        return poll->votes >= UNANIMOUS - is_late;
    return poll->votes == GT_FULL_VOTE ||
           (is_late && poll->votes >= HURRIED_VOTE && leader_by_values(poll));
}

/* They vote in their own order, whichever compiles first, so that every run decides alike. */
static gt_status compile_voters(vote *poll, int first, int count, gt_reply *replies) {
    gt_pool *pool = poll->pool;
    pool->timeout = poll->given_timeout > 0 ? poll->given_timeout : COMPILE_TIMEOUT;
    for (int i = first; i < first + count; i++)
        gt_pool_queue(pool,
                      &(gt_job){.of = gt_plain_case(poll->problem), .config = poll->voters[i]}, i);
    while (gt_pool_queued(pool) > 0) {
        gt_ticket ticket;
        GT_TRY(gt_pool_take(pool, &ticket));
        if (ticket.reply.status == GT_IO_FAILED)
            return gt_fail(GT_IO_FAILED, "%s", ticket.reply.message);
        replies[ticket.tag] = ticket.reply;
    }
    return GT_OK;
}

static gt_status take_votes(vote *poll) {
    gt_reply compiled[MOST_VOTERS] = {0};
    for (int i = 0, ready = 0; i < poll->voter_count && !is_decided(poll); i++) {
        if (i == ready) {
            int wanted = i > 0 ? poll->pool->compiler_count : poll->file_has_all ? 1 : UNANIMOUS;
            ready += (int)gt_min(wanted, poll->voter_count - i);
            GT_TRY(compile_voters(poll, i, ready - i, compiled));
        }
        if (compiled[i].status == GT_OK)
            GT_TRY(cast_vote(poll, &poll->voters[i]));
        else
            note_first(&poll->failure, &poll->voters[i], &compiled[i]);
    }
    return GT_OK;
}

static gt_status hold_vote(vote *poll, gt_reference *reference) {
    const char *file = poll->problem->op->kernel->file;
    choose_voters(poll);
    GT_TRY(take_votes(poll));
    if (poll->votes == 0)
        return gt_fail(
            poll->failure.status == GT_COMPILE_FAILED ? GT_COMPILE_FAILED : GT_DEVICE_FAILED,
            "%s: no configuration that was tried works: %s", file, poll->failure.message);
    const party *winner = winning_party(poll);
    int param = poll->file_has_all ? -1 : deciding_param(poll);
    char cause[128] = "";
    if (param >= 0)
        snprintf(cause, sizeof cause, "the output depends on %s",
                 gt_op_baseline(poll->problem->op)->params[param].name);
    if (!winner)
        return gt_fail(
            GT_INVALID,
            "%s: %d configurations give %d different outputs, with no clear majority%s%s; "
            "give each parameter a Default that is known to be right, or raise the "
            "Tolerance. For one, %s",
            file, poll->votes, poll->party_count, *cause ? ": " : "", cause, poll->dissent.message);
    gt_append(reference->note, sizeof reference->note, "%s%s",
              *reference->note && *cause ? "; " : "", cause);
    reference->kind = poll->file_has_all ? GT_BY_FILE : GT_BY_AGREEMENT;
    reference->pilot = winner->leader;
    reference->findings = winner->findings;
    for (int i = 0; i < poll->votes; i++)
        if (&poll->parties[poll->ballots[i].party] == winner)
            reference->agreeing[reference->agreed++] = *poll->ballots[i].config;
    reference->compared = poll->votes;
    return GT_OK;
}

static gt_status try_default(const vote *blank, gt_reference *reference) {
    vote poll = *blank;
    gt_config *config = poll.voters;
    gt_recipe recipe;
    GT_TRY(gt_config_parse(poll.problem->op, gt_op_baseline(poll.problem->op)->name, "", config));
    const char *refusal =
        gt_config_build(config, poll.problem, &poll.pool->request.device.caps, &recipe);
    poll.voter_count = !refusal;
    poll.timeout = DEFAULT_TIMEOUT;
    GT_TRY(take_votes(&poll));
    if (poll.votes > 0)
        *reference = (gt_reference){
            GT_BY_DEFAULT, *config, 1, 1, {*config}, .findings = poll.parties->findings};
    else
        snprintf(reference->note, sizeof reference->note, "the Default is no reference: %s",
                 refusal ? refusal : poll.failure.message);
    return GT_OK;
}

gt_status gt_pool_settle_reference(gt_pool *pool, const gt_problem *problem, double timeout,
                                   double hurry_at) {
    const gt_kernel *kernel = problem->op->kernel;
    gt_reference reference = pool->reference = (gt_reference){0};
    if (!kernel)
        return GT_OK;
    vote poll = {pool, problem, timeout, FIRST_TIMEOUT, hurry_at, .file_has_all = true};
    for (int i = 0; i < kernel->operand_count; i++)
        poll.file_has_all &=
            !kernel->operands[i]->is_output || kernel->operands[i]->reference.kind != GT_NO_DATA;
    pool->stop_at = INFINITY;
    gt_status status =
        kernel->has_default && !poll.file_has_all ? try_default(&poll, &reference) : GT_OK;
    if (status == GT_OK && reference.kind == GT_NO_REFERENCE)
        status = hold_vote(&poll, &reference);
    gt_pool_clear(pool);
    pool->reference = reference;
    return status;
}
