#include "preload.h"

#include "batch.h"
#include "recipes.h"

/* A call that compiles for other sizes takes on so many programs for each spare core. Most are
 * quicker than the largest, so this adds little to the wait. */
enum { PROGRAMS_PER_CORE = 3 };

/* So many sizes on one ladder foretell more, even if none has had to wait yet. */
enum { TELLING_SIZES = GT_MOST_SIZES - 1 };

enum { MOST_RUNGS = 384 };

static void add_plan(gt_batch *batch, const gt_problem *problem, const gt_config *config,
                     const gt_plan_options *options, bool is_needed) {
    const gt_caps *caps = &batch->context->device.info.caps;
    gt_recipe recipe;
    if (gt_build_within_limit(config, problem, caps, options, &recipe))
        return;
    gt_batch_add(batch, &recipe, is_needed);
    if (!gt_needs_unaligned_route(&recipe, options))
        return;
    gt_unaligned_choices unaligned;
    gt_list_unaligned(&unaligned, problem, config, recipe.workspace_bytes, caps, options);
    if (unaligned.count > 0 &&
        !gt_config_build(unaligned.configs, &unaligned.problem, caps, &recipe))
        gt_batch_add(batch, &recipe, false);
}

typedef struct {
    gputune_context *context;
    const gt_problem *problem;
    gt_ladder ladder;
    uint64_t stamp;
    int count;
    int64_t sizes[MOST_RUNGS];
    gt_choice choices[MOST_RUNGS]; /* with no variant where there is none */
} rung_list;

/* The nearest come first, since there may not be room for all. */
static void list_rungs(rung_list *list) {
    const gt_ladder *ladder = &list->ladder;
    int64_t up = gt_round_to_rung(ladder, list->problem->field[ladder->field]);
    int64_t down = gt_rung_below(ladder, up);
    int64_t top = gt_max(ladder->ample, up);
    while (list->count + 2 <= MOST_RUNGS && (up <= top || down > 0)) {
        if (up <= top) {
            list->sizes[list->count++] = up;
            up = gt_round_to_rung(ladder, up + 1);
        }
        if (down > 0) {
            list->sizes[list->count++] = down;
            down = gt_rung_below(ladder, down);
        }
    }
}

static gt_status choose_for_rungs(void *closure, int part, int parts) {
    rung_list *list = closure;
    gputune_context *context = list->context;
    gt_problem rung;
    for (int i = part; i < list->count; i += parts)
        if (gt_problem_at_rung(list->problem, &list->ladder, list->sizes[i], &rung) &&
            rung.bytes <= (double)context->device.info.caps.memory_bytes)
            gt_memo_rung_choice(&context->memo, list->stamp, &rung, &list->choices[i]);
    return GT_OK;
}

static void add_rungs(gt_batch *batch, const gt_problem *problem, const gt_ladder *ladder,
                      const gt_plan_options *options) {
    gputune_context *context = batch->context;
    int spare_cores = gt_spare_cores(context);
    if (spare_cores == 0)
        return;
    rung_list list = {context, problem, *ladder, .stamp = gt_memo_stamp(&context->memo)};
    list_rungs(&list);
    gt_run_shares(choose_for_rungs, &list, 1 + spare_cores);
    int room = batch->count + PROGRAMS_PER_CORE * spare_cores;
    gt_problem rung;
    for (int i = 0; i < list.count && batch->count < room; i++)
        if (list.choices[i].config.variant &&
            gt_problem_at_rung(problem, ladder, list.sizes[i], &rung))
            add_plan(batch, &rung, &list.choices[i].config, options, false);
}

gt_status gt_preload(gputune_context *context, const gt_problem *problem, const gt_config *config,
                     const gt_plan_options *options) {
    if (options->no_compile || options->bare || !context->device.backend->compiles_without_device)
        return GT_OK;
    /* Other threads use this one's frames, which cancelling it would free. */
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    gt_batch batch = {.context = context};
    add_plan(&batch, problem, config, options, true);
    gt_ladder ladder = gt_ladder_of(problem, &context->device.info.caps);
    if (ladder.field >= 0 && !options->variant && !options->config) {
        int sizes = gt_memo_count_sizes(&context->memo, problem, &ladder);
        if (sizes == TELLING_SIZES || (sizes >= ladder.sizes_needed && batch.count > 0))
            add_rungs(&batch, problem, &ladder, options);
    }
    gt_status status = gt_batch_load(&batch);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return status;
}
