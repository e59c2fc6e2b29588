/* Each thread takes the next input through its whole job, so while one has the device, the others
 * decode and encode. The main thread alone prints, in the order of the inputs. */
#include "batch.h"

#include "array_file.h"
#include "batch_files.h"
#include "console.h"
#include "file_message.h"
#include "lifetime.h"
#include "output_file.h"
#include "results.h"
#include "stack.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };
#define POLL_SECONDS 0.02

typedef struct {
    gt_status status;
    char *text; /* the job's line, or the message of its failure */
    cJSON *report;
    atomic_bool is_ready;
} outcome;

typedef struct {
    const gt_batch_work *work;
    gt_shared *shared;
    gt_batch_files files;
    outcome *outcomes;
    atomic_int next, finished;
    int written, failed;
    gt_status first_failure;
    cJSON *results, *failures;
} batch;

static bool prints_lines(const gt_arguments *arguments) {
    return !gt_has_flag(arguments, "json") && !gt_has_flag(arguments, "quiet");
}

/* The job's arguments are the command's, with its own input and a last -o. */
static gt_status run_pair(const batch *b, const gt_file_pair *pair, outcome *result) {
    gt_arguments own = *b->shared->arguments;
    const char *files[] = {pair->input, own.files[own.file_count - 1]};
    if (gt_stop_signal())
        return gt_fail(GT_INTERRUPTED, "stopped");
    if (access(pair->input, R_OK) != 0)
        return gt_fail(GT_INVALID, "cannot be read: %s", strerror(errno));
    if (!gt_has_format_ending(pair->output))
        return gt_fail(GT_INVALID, "its name tells no format to write; add --format");
    gt_given_flag *flags = calloc(own.flag_count + 1, sizeof *flags);
    if (!flags)
        return gt_out_of_memory();
    own.flags = memcpy(flags, own.flags, own.flag_count * sizeof *flags);
    flags[own.flag_count++] = (gt_given_flag){"output", pair->output, false};
    own.files = files;
    own.file_count = 1 + b->work->shares_last_file;
    gt_file_job job = {.arguments = &own, .shared = b->shared};
    gt_status status = b->work->run(&job, b->work->settings);
    gt_job_end(&job);
    free(flags);
    result->text = job.line;
    result->report = job.report;
    return status;
}

static bool message_starts_with(const char *path) {
    size_t length = strlen(path);
    return !strncmp(gt_message(), path, length) && strchr(": ", gt_message()[length]);
}

static void *run_pairs(void *closure) {
    batch *b = closure;
    for (int i; (i = b->next++) < b->files.count; b->finished++) {
        const gt_file_pair *pair = &b->files.pairs[i];
        outcome *result = &b->outcomes[i];
        result->status = run_pair(b, pair, result);
        if (result->status != GT_OK) {
            if (!message_starts_with(pair->input))
                gt_name_file(result->status, pair->input);
            free(result->text);
            result->text = strdup(gt_message());
        }
        result->is_ready = true;
    }
    return NULL;
}

static void report(batch *b, const gt_file_pair *pair, outcome *result) {
    const char *text = result->text ? result->text : "out of host memory";
    if (result->status == GT_OK) {
        b->written++;
        cJSON_AddStringToObject(result->report, "input", pair->input);
        cJSON_AddItemToArray(b->results, result->report);
        result->report = NULL;
        if (prints_lines(b->shared->arguments)) {
            gt_progress_end();
            puts(text);
        }
    } else if (result->status != GT_INTERRUPTED) {
        if (b->failed++ == 0)
            b->first_failure = result->status;
        cJSON *failure = cJSON_CreateObject();
        cJSON_AddStringToObject(failure, "input", pair->input);
        cJSON_AddStringToObject(failure, "error", text);
        cJSON_AddItemToArray(b->failures, failure);
        gt_warn("%s", text);
    }
    cJSON_Delete(result->report);
    free(result->text);
}

static gt_status run_on_threads(batch *b, int count) {
    pthread_t threads[MOST_THREADS];
    int started = 0, total = b->files.count;
    while (started < gt_min(count, total) && gt_start_thread(&threads[started], run_pairs, b))
        started++;
    if (!started)
        return gt_out_of_memory();
    for (int i = 0; i < total; i++) {
        while (!b->outcomes[i].is_ready) {
            int finished = b->finished;
            gt_progress((double)finished / total, "%d of %d files", finished, total);
            gt_sleep(POLL_SECONDS);
        }
        report(b, &b->files.pairs[i], &b->outcomes[i]);
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return GT_OK;
}

static gt_status sum_up(const batch *b) {
    int total = b->files.count;
    if (b->written + b->failed < total)
        return gt_fail(GT_INTERRUPTED, "stopped with %d of %d files written", b->written, total);
    if (b->failed)
        return gt_fail(b->first_failure, "%d of %d files failed", b->failed, total);
    return GT_OK;
}

static gt_status run_and_deliver(batch *b, int threads) {
    cJSON *document = cJSON_CreateObject();
    b->results = cJSON_AddArrayToObject(document, "results");
    b->failures = cJSON_AddArrayToObject(document, "failures");
    b->outcomes = calloc(b->files.count, sizeof *b->outcomes);
    bool has_memory = b->results && b->failures && b->outcomes;
    gt_status status = has_memory ? run_on_threads(b, threads) : gt_out_of_memory();
    free(b->outcomes);
    if (status != GT_OK) {
        cJSON_Delete(document);
        return status;
    }
    GT_TRY(gt_deliver_json(b->shared->arguments, document, NULL));
    return sum_up(b);
}

static gt_status read_shared_files(const batch *b) {
    const gt_arguments *arguments = b->shared->arguments;
    if (b->work->shares_last_file)
        GT_TRY(gt_shared_read(b->shared, arguments->files[arguments->file_count - 1]));
    for (const char *const *flag = b->work->file_flags; flag && *flag; flag++)
        if (gt_has_flag(arguments, *flag))
            GT_TRY(gt_shared_read(b->shared, gt_flag_value(arguments, *flag)));
    return GT_OK;
}

static gt_status read_format(const gt_arguments *arguments, const char **format) {
    static const char *const endings[] = {"png", "jpg", "jpeg", "tif", "tiff",
                                          "pgm", "ppm", "npy",  NULL};
    int index = -1;
    GT_TRY(gt_flag_choice(arguments, "format", endings, &index));
    *format = index < 0 ? *format : endings[index];
    return GT_OK;
}

static gt_status run_many(batch *b, int input_count) {
    const gt_arguments *arguments = b->shared->arguments;
    const char *format = b->work->format;
    int64_t threads = gt_min(gt_core_count(), MOST_THREADS), depth;
    GT_TRY(gt_flag_int(arguments, "jobs", 1, MOST_THREADS, &threads));
    GT_TRY(gt_flag_int(arguments, "depth", 8, 64, &depth));
    GT_TRY(read_format(arguments, &format));
    GT_TRY(read_shared_files(b));
    GT_TRY(gt_batch_files_find(&b->files, b->shared, input_count, format));
    GT_TRY(gt_shared_open_device(b->shared));
    GT_TRY(gt_batch_files_make_folder(&b->files, b->shared));
    if (b->files.skipped && !gt_has_flag(arguments, "quiet"))
        gt_warn("skipping %d subfolder%s of other formats", b->files.skipped,
                b->files.skipped == 1 ? " or file" : "s or files");
    /* So that Ctrl-C lets a file that is being written be finished. */
    gt_catch_stop_signals();
    return run_and_deliver(b, (int)threads);
}

static gt_status run_one(gt_shared *shared, const gt_batch_work *work, int input_count) {
    const gt_arguments *arguments = shared->arguments;
    const char *output = gt_flag_value(arguments, "output");
    GT_TRY(gt_check_single_input(arguments, input_count));
    if (gt_has_flag(arguments, "format"))
        return gt_fail(GT_INVALID, "--format is for -o FOLDER/; a file's ending picks its format");
    gt_file_job job = {.arguments = arguments, .shared = shared};
    gt_status status = work->run(&job, work->settings);
    gt_job_end(&job);
    if (status == GT_OK && prints_lines(arguments))
        fprintf(gt_output_is_stream(output) ? stderr : stdout, "%s\n", job.line);
    free(job.line);
    if (status == GT_OK)
        return gt_deliver_json(arguments, job.report, NULL);
    cJSON_Delete(job.report);
    return status;
}

gt_status gt_batch_run(const gt_arguments *arguments, const gt_batch_work *work) {
    int input_count = arguments->file_count - work->shares_last_file;
    gt_shared shared;
    gt_shared_init(&shared, arguments);
    batch b = {.work = work, .shared = &shared};
    gt_status status = gt_is_batch(arguments, input_count) ? run_many(&b, input_count)
                                                           : run_one(&shared, work, input_count);
    gt_batch_files_free(&b.files);
    gt_shared_free(&shared);
    return status;
}
