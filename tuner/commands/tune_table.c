#include "tune_table.h"

#include "console.h"
#include "results.h"

#include <stdio.h>
#include <string.h>

static const gt_record *winner_of(const gt_session *session) {
    return session->winner.count ? session->winner.at : NULL;
}

static const gt_record *best_of(const gt_session *session, const gt_variant *variant) {
    const gt_record *winner = winner_of(session);
    if (winner && !strcmp(winner->text[GT_VARIANT], variant->name))
        return winner;
    return gt_records_best(&session->trials, variant->name);
}

/* A user's kernel has one variant, so its speed-up is over the untuned configuration. */
static const gt_record *default_trial(const gt_session *session) {
    gt_config config;
    if (!gt_config_suggest(session->problem, &session->device->info.caps, NULL, &config, 1))
        return NULL;
    const gt_record *trial = gt_session_trial(session, &config);
    return trial && gt_record_is_timed(trial) ? trial : NULL;
}

static void print_energy(const gt_record *best) {
    char energy[32] = "-";
    char power[32] = "-";
    if (best->energy_uj > 0) {
        gt_energy_text(best->energy_uj, energy);
        snprintf(power, sizeof power, "%.0f W", best->energy_uj / best->time_us);
    }
    printf("%10s %7s ", energy, power);
}

/* What the saving costs in time. */
static void print_fastest(const gt_session *session) {
    const gt_record *winner = winner_of(session);
    const gt_record *fastest = gt_records_fastest_with_energy(&session->trials);
    if (!winner || !fastest)
        return;
    if (fastest->time_us >= winner->time_us)
        printf("  The winner is also the fastest.\n");
    else
        printf("  The winner takes %.2fx the time and %.2fx the energy of the fastest: %s %s\n",
               winner->time_us / fastest->time_us, winner->energy_uj / fastest->energy_uj,
               fastest->text[GT_VARIANT], fastest->text[GT_PARAMS]);
}

static void print_row(const gt_session *session, const gt_record *best, const gt_record *baseline) {
    char time[32];
    char rate[32];
    char speed_up[32] = "-";
    if (baseline)
        snprintf(speed_up, sizeof speed_up, "%.2fx", baseline->time_us / best->time_us);
    printf("%c %-12s %10s%c ", best == winner_of(session) ? '*' : ' ', best->text[GT_VARIANT],
           gt_time_text(best->time_us, time), gt_record_is(best, GT_OUTCOME_ESTIMATE) ? '~' : ' ');
    if (gt_session_is_for_energy(session))
        print_energy(best);
    printf("%15s %10s  %s\n", gt_rate_text(session->problem, best->time_us, rate), speed_up,
           best->text[GT_PARAMS]);
}

/* Says why a variant that could run here has no time. */
static void print_absence(const gt_session *session, const gt_variant *variant) {
    gt_config config;
    if (!gt_config_suggest(session->problem, &session->device->info.caps, variant, &config, 1))
        return;
    const gt_record *failure = NULL;
    for (int i = 0; i < session->trials.count; i++)
        if (!strcmp(session->trials.at[i].text[GT_VARIANT], variant->name))
            failure = &session->trials.at[i];
    if (failure)
        printf("  %-12s %s: %s\n", variant->name, failure->text[GT_OUTCOME],
               failure->text[GT_NOTE]);
    else
        printf("  %-12s not reached within the budget\n", variant->name);
}

static void print_reference(const gt_reference *reference) {
    const gt_findings *findings = &reference->findings;
    if (reference->kind == GT_NO_REFERENCE)
        return;
    if (*reference->note)
        printf("  Note: %s\n", reference->note);
    if (reference->kind == GT_BY_AGREEMENT)
        printf("  Checked against the output on which %d of %d configurations agree",
               reference->agreed, reference->compared);
    else
        printf("  Checked against the %s",
               reference->kind == GT_BY_FILE ? "file's reference" : "Default's output");
    printf(". The largest difference was %.2g, of %.2g allowed.\n", findings->difference,
           findings->tolerance);
    if (findings->left_alone > 0)
        printf("  The reference leaves %" PRId64 " elements of the outputs unwritten.\n",
               findings->left_alone);
}

static void print_footer(const gt_session *session, bool any_estimate) {
    int failed = 0;
    for (int i = 0; i < session->trials.count; i++)
        failed += !gt_record_is_timed(&session->trials.at[i]);
    if (any_estimate)
        printf("  ~ estimated from a smaller size\n");
    printf("  %d trial%s, %d failed, %d from earlier runs. ", session->trials.count,
           session->trials.count == 1 ? "" : "s", failed, session->reused);
    if (!winner_of(session))
        printf("No winner.\n");
    else if (session->save_failed)
        printf("The results could not all be stored.\n");
    else if (session->winner_is_stored && !gt_winner_is_searched(winner_of(session)))
        printf("Unsearched: the first guess (*) is stored in %s, and the next run searches.\n",
               session->paths->db);
    else if (session->winner_is_stored)
        printf("The winner (*) is stored in %s\n", session->paths->db);
    else
        printf("Another variant is at least as good, and is the winner in %s\n",
               session->paths->db);
}

void gt_print_tune_table(const gt_session *session) {
    const gt_op *op = session->problem->op;
    const gt_record *baseline =
        op->kernel ? default_trial(session) : best_of(session, gt_op_baseline(op));
    char key[GT_KEY_SIZE];
    gt_problem_key(session->problem, key);
    gt_progress_end();
    printf("%s on %s (%s)\n", key, session->device->info.name, session->device->backend->name);
    printf("  %-12s %10s  ", "variant", "time");
    if (gt_session_is_for_energy(session))
        printf("%10s %7s ", "energy", "power");
    printf("%15s %10s  %s\n", "rate", "speed-up", "parameters");
    bool any_estimate = false;
    for (int i = 0; i < op->variant_count; i++) {
        const gt_record *best = best_of(session, op->variants[i]);
        if (best)
            print_row(session, best, baseline);
        else if (!session->only || session->only == op->variants[i])
            print_absence(session, op->variants[i]);
        any_estimate |= best && gt_record_is(best, GT_OUTCOME_ESTIMATE);
    }
    print_fastest(session);
    print_reference(&session->reference);
    print_footer(session, any_estimate);
    printf("\n");
    fflush(stdout);
}
