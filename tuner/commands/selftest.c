/* Random small problems, each with a random configuration, against the reference. */
#include "commands.h"

#include "console.h"
#include "lifetime.h"
#include "output_file.h"
#include "results.h"
#include "selftest_cases.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ANY_FLOPS 1e12

/* In a timed run, a variant is taken to be for other hardware after this many refusals. */
enum { TRIES_IF_TIMED = 8 };

/* One variant in one type. */
typedef struct {
    gt_problem fields;
    const gt_variant *variant;
    int passed, failed, skipped;
} subject;

/* The cases go in rounds, each with one for every subject. */
typedef struct {
    gt_device device;
    gt_case_source source;
    gt_pool *pool;
    int64_t first_case, rounds;
    double seconds; /* 0 if only the rounds count */
    subject *subjects;
    int count;
    int *order; /* of the subjects within a round */
    int drawn, finished;
    cJSON *failures;
} selftest;

static gt_status add_subjects(selftest *test, const gt_arguments *arguments, const gt_op *op) {
    const char *only = gt_flag_value(arguments, "variant");
    const char *type = gt_flag_value(arguments, "dtype");
    const gt_field *types = &op->fields[GT_FIELD_DTYPE];
    gt_problem fields;
    gt_problem_init(&fields, op);
    if (type && gt_problem_set_text(&fields, "dtype", type) != GT_OK)
        return gt_has_flag(arguments, "op") ? GT_INVALID : GT_OK;
    int64_t first = type ? fields.field[GT_FIELD_DTYPE] : types->least;
    for (int v = 0; v < op->variant_count; v++)
        for (int64_t dtype = first; dtype <= (type ? first : types->most); dtype++) {
            if (only && strcmp(only, op->variants[v]->name) != 0)
                continue;
            subject *grown = realloc(test->subjects, (test->count + 1) * sizeof *grown);
            if (!grown)
                return gt_out_of_memory();
            test->subjects = grown;
            fields.field[GT_FIELD_DTYPE] = dtype;
            grown[test->count++] = (subject){fields, op->variants[v], 0, 0, 0};
        }
    return GT_OK;
}

/* A timed run may end within its first round, so it takes the subjects in a random order. */
static gt_status order_subjects(selftest *test) {
    uint64_t random = test->source.seed;
    if (!(test->order = calloc(test->count + 1, sizeof *test->order)))
        return gt_out_of_memory();
    for (int i = 0; i < test->count; i++) {
        int place = test->seconds > 0 ? (int)gt_random_between(&random, 0, i) : i;
        test->order[i] = test->order[place];
        test->order[place] = i;
    }
    return GT_OK;
}

static subject *subject_of(const selftest *test, int drawn) {
    return &test->subjects[test->order[drawn % test->count]];
}

static int64_t case_of(const selftest *test, int drawn) {
    return test->first_case + drawn / test->count;
}

static void write_command(const selftest *test, int drawn, char text[static GT_MESSAGE_SIZE]) {
    const subject *who = subject_of(test, drawn);
    char dtype[32];
    gt_field_text(&who->fields, GT_FIELD_DTYPE, dtype);
    snprintf(text, GT_MESSAGE_SIZE,
             "gputune selftest --device %s:%d --op %s --variant %s --dtype %s --seed %" PRId64
             " --case %" PRId64,
             test->device.backend->name, test->device.info.ordinal, who->fields.op->name,
             who->variant->name, dtype, test->source.seed, case_of(test, drawn));
    if (test->source.most_flops != ANY_FLOPS)
        gt_append(text, GT_MESSAGE_SIZE, " --max-flops %.17g", test->source.most_flops);
}

static void report_failure(selftest *test, const gt_ticket *ticket) {
    const gt_case *of = &ticket->job.of;
    gt_entry entry;
    char text[2048];
    char command[GT_MESSAGE_SIZE];
    gt_entry_init(&entry, &test->device, &of->problem, &ticket->job.config);
    write_command(test, ticket->tag, command);
    snprintf(text, sizeof text, "%s: %s %s, offset %d elements, alpha %g, beta %g: %s", entry.key,
             ticket->job.config.variant->name, entry.params, of->shift, (double)of->scalars[0],
             (double)of->scalars[1], ticket->reply.message);
    gt_warn("FAILED %s", text);
    gt_warn("to repeat it: %s", command);
    gt_append(text, sizeof text, "; to repeat it: %s", command);
    cJSON_AddItemToArray(test->failures, cJSON_CreateString(text));
}

/* Beside the drawn scalars, each is tried at 0, when what it multiplies must not be read. A guarded
 * problem gets graded inputs too. */
static gt_status run_case(selftest *test, gt_ticket *ticket) {
    subject *who = subject_of(test, ticket->tag);
    gt_case *of = &ticket->job.of;
    gt_reply *reply = &ticket->reply;
    const gt_number scalars[][GT_MAX_SCALARS] = {
        GT_PLAIN_SCALARS, {0, of->scalars[1]}, {of->scalars[0], of->scalars[1]}};
    int last = of->problem.op->scalar_count > 0 ? GT_COUNT(scalars) - 1 : 0;
    int runs = last + 1 + (gt_problem_is_guarded(&of->problem) ? GT_OUT_OF_RANGE : 0);
    if (reply->status == GT_IO_FAILED)
        return gt_fail(GT_IO_FAILED, "%s", reply->message);
    for (int i = 0; i < runs && reply->status == GT_OK; i++) {
        memcpy(of->scalars, scalars[gt_min(i, last)], sizeof scalars[0]);
        of->grading = (gt_grading)gt_max(0, i - last);
        gt_status status = gt_pool_test(test->pool, &ticket->job, reply);
        /* The host code's disagreement with the reference is a failed case too. */
        if (status != GT_WRONG_RESULT)
            GT_TRY(status);
        else
            *reply = test->pool->tester_reply;
    }
    if (reply->status == GT_OK) {
        who->passed++;
    } else if (reply->status == GT_UNSUPPORTED) {
        who->skipped++;
    } else {
        who->failed++;
        report_failure(test, ticket);
    }
    test->finished += reply->status != GT_UNSUPPORTED;
    return GT_OK;
}

static bool is_absent(const selftest *test, const subject *who) {
    return who->passed + who->failed == 0 &&
           who->skipped >= (test->seconds > 0 ? TRIES_IF_TIMED : 1);
}

static bool has_more_cases(const selftest *test) {
    if (test->drawn >= gt_min(test->rounds * test->count, INT32_MAX))
        return false;
    for (int i = 0; i < test->count; i++)
        if (!is_absent(test, &test->subjects[i]))
            return true;
    return false;
}

static void queue_cases(selftest *test) {
    for (; gt_pool_has_room(test->pool) && has_more_cases(test); test->drawn++) {
        subject *who = subject_of(test, test->drawn);
        gt_job job;
        if (!is_absent(test, who) && gt_draw_case(&test->source, &who->fields, who->variant,
                                                  case_of(test, test->drawn), &job))
            gt_pool_queue(test->pool, &job, test->drawn);
        else
            who->skipped++;
    }
}

static void show_progress(const selftest *test) {
    double total = (double)test->rounds * test->count;
    if (test->seconds > 0)
        gt_progress((gt_now() - gt_start_time()) / test->seconds, "%d cases, seed %" PRId64,
                    test->finished, test->source.seed);
    else
        gt_progress(test->drawn / total, "case %d of %.0f", test->drawn, total);
}

/* The time gives way until one case has run. */
static gt_status run_cases(selftest *test) {
    for (queue_cases(test); gt_pool_queued(test->pool) > 0; queue_cases(test)) {
        gt_ticket ticket;
        if (test->seconds > 0 && test->finished > 0)
            test->pool->stop_at = gt_start_time() + test->seconds;
        show_progress(test);
        GT_TRY(gt_pool_take(test->pool, &ticket));
        GT_TRY(run_case(test, &ticket));
    }
    return GT_OK;
}

static gt_status summarise(const selftest *test, const gt_arguments *arguments, cJSON *document) {
    bool for_people = !gt_has_flag(arguments, "json");
    cJSON *rows = cJSON_AddArrayToObject(document, "variants");
    subject sum = {0};
    gt_progress_end();
    for (const subject *who = test->subjects; who < test->subjects + test->count; who++) {
        char dtype[32];
        gt_field_text(&who->fields, GT_FIELD_DTYPE, dtype);
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "op", who->fields.op->name);
        cJSON_AddStringToObject(row, "variant", who->variant->name);
        cJSON_AddStringToObject(row, "dtype", dtype);
        cJSON_AddNumberToObject(row, "passed", who->passed);
        cJSON_AddNumberToObject(row, "failed", who->failed);
        cJSON_AddNumberToObject(row, "skipped", who->skipped);
        cJSON_AddItemToArray(rows, row);
        if (for_people && who->passed + who->failed == 0)
            printf("%-8s %-12s %-4s %s\n", who->fields.op->name, who->variant->name, dtype,
                   who->skipped ? "skipped: not for this device" : "not reached");
        else if (for_people)
            printf("%-8s %-12s %-4s %d of %d right\n", who->fields.op->name, who->variant->name,
                   dtype, who->passed, who->passed + who->failed);
        sum.passed += who->passed;
        sum.failed += who->failed;
        sum.skipped += who->skipped;
    }
    cJSON_AddNumberToObject(document, "passed", sum.passed);
    cJSON_AddNumberToObject(document, "failed", sum.failed);
    cJSON_AddNumberToObject(document, "skipped", sum.skipped);
    if (for_people)
        printf("%d passed, %d failed, %d skipped, with seed %" PRId64 "\n", sum.passed, sum.failed,
               sum.skipped, test->source.seed);
    GT_TRY(gt_deliver_json(arguments, document, gt_flag_value(arguments, "report")));
    if (sum.failed > 0)
        return gt_fail(GT_WRONG_RESULT, "%d cases failed on %s", sum.failed,
                       test->device.info.name);
    if (gt_stop_signal())
        return gt_fail(GT_INTERRUPTED, "stopped by a signal");
    if (sum.passed == 0)
        return gt_fail(GT_UNSUPPORTED, "none of these variants runs on %s", test->device.info.name);
    return GT_OK;
}

static gt_status choose_subjects(selftest *test, const gt_arguments *arguments) {
    const gt_op *op = NULL;
    const gt_variant *variant;
    if (gt_has_flag(arguments, "op")) {
        GT_TRY(gt_read_op(arguments, &op));
        GT_TRY(gt_read_variant(arguments, op, &variant));
    }
    for (int i = 0; gt_op_at(i); i++)
        if ((!op || op == gt_op_at(i)) && gt_op_at(i)->randomize)
            GT_TRY(add_subjects(test, arguments, gt_op_at(i)));
    return test->count ? GT_OK : gt_fail(GT_INVALID, "no op has that --variant and --dtype");
}

static gt_status choose_cases(selftest *test, const gt_arguments *arguments) {
    bool timed = gt_has_flag(arguments, "seconds");
    bool single = gt_has_flag(arguments, "case");
    if (timed + single + gt_has_flag(arguments, "cases") > 1)
        return gt_fail(GT_INVALID, "give only one of --cases, --seconds and --case");
    if (timed || single)
        test->rounds = timed ? INT32_MAX : 1;
    if (timed) {
        uint64_t random = (uint64_t)time(NULL) << 24 ^ (uint64_t)getpid();
        test->source.seed = (int64_t)(gt_random(&random) % INT32_MAX);
        test->first_case = 1;
    }
    GT_TRY(gt_flag_int(arguments, "cases", 1, 1000000, &test->rounds));
    GT_TRY(gt_flag_number(arguments, "seconds", 0.001, 1e7, &test->seconds));
    GT_TRY(gt_flag_int(arguments, "case", 0, INT32_MAX, &test->first_case));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT32_MAX, &test->source.seed));
    return gt_flag_number(arguments, "max-flops", 1e3, ANY_FLOPS, &test->source.most_flops);
}

static gt_status run_test(selftest *test, const gt_arguments *arguments) {
    gt_paths paths;
    GT_TRY(choose_cases(test, arguments));
    GT_TRY(choose_subjects(test, arguments));
    GT_TRY(order_subjects(test));
    GT_TRY(gt_read_paths(arguments, &paths));
    GT_TRY(gt_output_check(gt_flag_value(arguments, "report")));
    GT_TRY(gt_read_device(arguments, &test->device));
    GT_TRY(gt_start_command_pool(&test->pool, &test->device, &paths));

    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "format", "gputune-selftest");
    cJSON_AddNumberToObject(document, "version", 1);
    cJSON_AddStringToObject(document, "device", test->device.info.name);
    cJSON_AddStringToObject(document, "backend", test->device.backend->name);
    cJSON_AddStringToObject(document, "driver", test->device.info.driver);
    cJSON_AddNumberToObject(document, "seed", (double)test->source.seed);
    test->failures = cJSON_AddArrayToObject(document, "failures");
    gt_status status = run_cases(test);
    gt_pool_stop(test->pool);
    if (status == GT_OK || status == GT_INTERRUPTED)
        return summarise(test, arguments, document);
    cJSON_Delete(document);
    return status;
}

static gt_status run_selftest(const gt_arguments *arguments) {
    selftest test = {.rounds = 3, .source = {&test.device.info.caps, 0, ANY_FLOPS}};
    gt_status status = run_test(&test, arguments);
    free(test.subjects);
    free(test.order);
    return status;
}

static const gt_flag flags[] = {
    {"op", "OP", "only this op"},
    GT_VARIANT_FLAG,
    {"dtype", "TYPE", "only this type"},
    {"cases", "N", "for each variant and type (default 3)"},
    {"seconds", "N", "instead, go on with random configurations for this long"},
    {"case", "N", "instead, only the case of this number, to repeat a failure"},
    {"seed", "N", "which cases (default 0; with --seconds, a new one each time)"},
    {"max-flops", "N", "only problems this small, as for a simulator"},
    {"report", "FILE", "also write the JSON summary to this file"},
    {0},
};

const gt_command gt_selftest_command = {
    .name = "selftest",
    .usage = "[FLAGS]",
    .summary = "Check every variant against the reference on this device.",
    .examples = "  gputune selftest\n"
                "  gputune selftest --seconds 600\n"
                "  gputune selftest --device opencl:0 --op matmul --cases 20 --seed 7\n",
    .flags = flags,
    .run = run_selftest,
};
