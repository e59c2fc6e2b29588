/* Random small problems, each with a random configuration, against the reference. */
#include "commands.h"

#include "console.h"
#include "crew.h"
#include "results.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROBLEM_DRAWS = 200, CONFIG_DRAWS = 400 };

/* One variant in one type. */
typedef struct {
    gt_problem fields;
    const gt_variant *variant;
    uint64_t random;
    int passed, failed, skipped;
} subject;

typedef struct {
    gt_device device;
    gt_crew *crew;
    int64_t cases, seed;
    double most_flops;
    subject *subjects;
    int count;
    int drawn;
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
            /* Its own sequence, so that a narrower run with the same seed repeats a failure. */
            uint64_t random =
                gt_hash_text(test->seed * GT_DTYPE_COUNT + dtype, op->variants[v]->name);
            grown[test->count++] = (subject){fields, op->variants[v], random, 0, 0, 0};
        }
    return GT_OK;
}

static bool draw_config(const selftest *test, subject *who, bool suggested, gt_job *job) {
    const gt_caps *caps = &test->device.info.caps;
    gt_recipe recipe;
    if (suggested)
        return gt_config_suggest(&job->of.problem, caps, who->variant, &job->config, 1);
    for (int draw = 0; draw < CONFIG_DRAWS; draw++) {
        uint64_t index = gt_random(&who->random) % (uint64_t)gt_variant_size(who->variant);
        job->config = gt_variant_config(who->variant, (int64_t)index);
        if (!gt_config_build(&job->config, &job->of.problem, caps, &recipe))
            return true;
    }
    return false;
}

/* False if the variant takes nothing that was drawn, as when it is for other hardware. */
static bool draw_job(const selftest *test, subject *who, bool suggested, gt_job *job) {
    for (int draw = 0; draw < PROBLEM_DRAWS; draw++) {
        gt_problem problem = who->fields;
        problem.op->randomize(&problem, &who->random);
        problem.field[GT_FIELD_UNALIGNED] = gt_random(&who->random) % 5 == 0;
        if (gt_problem_resolve(&problem) != GT_OK || problem.flops > test->most_flops)
            continue;
        *job = (gt_job){.of = gt_plain_case(&problem)};
        if (draw_config(test, who, suggested, job))
            return true;
    }
    return false;
}

static void report_failure(selftest *test, const gt_job *job, const char *message) {
    gt_entry entry;
    char text[2048];
    gt_entry_init(&entry, &test->device, &job->of.problem, &job->config);
    snprintf(text, sizeof text, "%s: %s %s, alpha %g, beta %g: %s", entry.key,
             job->config.variant->name, entry.params, (double)job->of.scalars[0],
             (double)job->of.scalars[1], message);
    gt_warn("FAILED %s", text);
    cJSON_AddItemToArray(test->failures, cJSON_CreateString(text));
}

static gt_status run_case(selftest *test, gt_ticket *ticket) {
    static const gt_number scalars[][GT_MAX_SCALARS] = {{1, 0}, {-2, 2}, {0, -1}};
    subject *who = &test->subjects[ticket->tag];
    gt_job *job = &ticket->job;
    gt_reply *reply = &ticket->reply;
    int runs = job->of.problem.op->scalar_count > 0 ? GT_COUNT(scalars) : 1;
    for (int i = 0; i < runs && reply->status == GT_OK; i++) {
        memcpy(job->of.scalars, scalars[i], sizeof scalars[i]);
        if (i == 1 && gt_dtype_is_complex(gt_problem_dtype(&job->of.problem)))
            __imag__ job->of.scalars[0] = __imag__ job->of.scalars[1] = 0.5;
        GT_TRY(gt_crew_test(test->crew, job, reply));
    }
    if (reply->status == GT_OK) {
        who->passed++;
    } else if (reply->status == GT_UNSUPPORTED) {
        who->skipped++;
    } else {
        who->failed++;
        report_failure(test, job, reply->message);
    }
    return GT_OK;
}

static gt_status run_cases(selftest *test) {
    int64_t total = test->cases * test->count;
    for (;;) {
        for (; test->drawn < total && gt_crew_has_room(test->crew); test->drawn++) {
            int tag = test->drawn % test->count;
            subject *who = &test->subjects[tag];
            gt_job job;
            bool absent = who->skipped > 0 && who->passed + who->failed == 0;
            if (!absent && draw_job(test, who, test->drawn < test->count, &job))
                gt_crew_queue(test->crew, &job, tag);
            else
                who->skipped++;
        }
        if (gt_crew_queued(test->crew) == 0)
            return GT_OK;
        gt_ticket ticket;
        gt_progress((double)test->drawn / (double)total, "case %d of %" PRId64, test->drawn, total);
        GT_TRY(gt_crew_take(test->crew, &ticket));
        GT_TRY(run_case(test, &ticket));
    }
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
            printf("%-8s %-12s %-4s skipped: not for this device\n", who->fields.op->name,
                   who->variant->name, dtype);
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
        printf("%d passed, %d failed, %d skipped\n", sum.passed, sum.failed, sum.skipped);
    GT_TRY(gt_deliver_json(arguments, document, gt_flag_value(arguments, "report")));
    if (sum.failed > 0)
        return gt_fail(GT_WRONG_RESULT, "%d cases failed on %s", sum.failed,
                       test->device.info.name);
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
        if (!op || op == gt_op_at(i))
            GT_TRY(add_subjects(test, arguments, gt_op_at(i)));
    return test->count ? GT_OK : gt_fail(GT_INVALID, "no op has that --variant and --dtype");
}

static gt_status run_test(selftest *test, const gt_arguments *arguments) {
    gt_paths paths;
    GT_TRY(gt_flag_int(arguments, "cases", 1, 1000000, &test->cases));
    GT_TRY(gt_flag_int(arguments, "seed", 0, INT32_MAX, &test->seed));
    GT_TRY(gt_flag_number(arguments, "max-flops", 1e3, 1e12, &test->most_flops));
    GT_TRY(choose_subjects(test, arguments));
    GT_TRY(gt_read_paths(arguments, &paths));
    GT_TRY(gt_check_report_path(gt_flag_value(arguments, "report"), &paths));
    GT_TRY(gt_read_device(arguments, &test->device));
    GT_TRY(gt_crew_start(&test->crew, &test->device, &paths));

    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "device", test->device.info.name);
    cJSON_AddStringToObject(document, "backend", test->device.backend->name);
    cJSON_AddStringToObject(document, "driver", test->device.info.driver);
    cJSON_AddNumberToObject(document, "seed", (double)test->seed);
    test->failures = cJSON_AddArrayToObject(document, "failures");
    gt_status status = run_cases(test);
    gt_crew_stop(test->crew);
    if (status == GT_OK)
        return summarise(test, arguments, document);
    cJSON_Delete(document);
    return status;
}

static gt_status run_selftest(const gt_arguments *arguments) {
    selftest test = {.cases = 3, .most_flops = 1e12};
    gt_status status = run_test(&test, arguments);
    free(test.subjects);
    return status;
}

static const gt_flag flags[] = {
    {"op", "OP", "only this op"},
    GT_VARIANT_FLAG,
    {"dtype", "TYPE", "only this type"},
    {"cases", "N", "for each variant and type (default 3)"},
    {"seed", "N", "which cases (default 0)"},
    {"max-flops", "N", "only problems this small, as for a simulator"},
    GT_REPORT_FLAG,
    {0},
};

const gt_command gt_selftest_command = {
    .name = "selftest",
    .usage = "[FLAGS]",
    .summary = "Check every variant against the reference on this device.",
    .examples = "  gputune selftest\n"
                "  gputune selftest --device opencl:0 --op matmul --cases 20 --seed 7\n",
    .flags = flags,
    .run = run_selftest,
};
