#include "pool.h"

#include "cache_folder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A tester keeps every module that it loads, so it is replaced now and then. */
enum { TESTS_PER_TESTER = 1000 };

/* Each OpenCL compiler holds a context on the device, which takes memory there. */
enum { MOST_OPENCL_GPU_COMPILERS = 8 };

/* For making a fixture: a slow host's flops per second, and the least time allowed. */
#define SLOW_HOST 5e8
#define PREPARE_TIMEOUT 120.0

static bool is_cpu(const gt_pool *pool) {
    return pool->request.device.caps.is_cpu;
}

gt_status gt_pool_start(gt_pool **pool, const gt_device *device, const gt_paths *paths,
                        const char *program) {
    gt_pool *made = calloc(1, sizeof *made);
    if (!made)
        return gt_out_of_memory();
    gt_status status =
        gt_cache_folder_open(paths->cache, made->request.cache, &made->temporary_cache);
    if (status != GT_OK) {
        free(made);
        return status;
    }
    const gt_caps *caps = &device->info.caps;
    int most = caps->is_cuda || caps->is_cpu ? GT_MOST_COMPILERS : MOST_OPENCL_GPU_COMPILERS;
    made->compiler_count = (int)gt_max(1, gt_min(most, gt_core_count() - !caps->is_cpu));
    made->request.device = device->info;
    made->program = program;
    made->timeout = 120;
    made->stop_at = INFINITY;
    gt_turns_open(&made->turns, device->info.identity);
    *pool = made;
    return GT_OK;
}

static void stop_worker(gt_worker *worker) {
    gt_process_kill(&worker->process, NULL, 0);
    worker->busy = false;
}

void gt_pool_stop(gt_pool *pool) {
    for (int i = 0; i <= pool->compiler_count; i++)
        stop_worker(&pool->workers[i]);
    gt_turns_close(&pool->turns);
    gt_cache_folder_close(pool->request.cache, pool->temporary_cache);
    free(pool);
}

static gt_status ask(gt_pool *pool, gt_worker *worker, gt_request_kind kind, const gt_job *job,
                     double timeout) {
    if (!worker->process.pid)
        GT_TRY(gt_process_spawn(&worker->process, pool->program));
    pool->request.kind = kind;
    GT_TRY(gt_request_write_job(&pool->request, job));
    /* If the worker is gone, waiting for its reply finds that out. */
    gt_process_send(&worker->process, &pool->request, sizeof pool->request);
    worker->busy = true;
    worker->started = gt_now();
    worker->deadline = worker->started + timeout;
    return GT_OK;
}

/* Takes the worker's reply, or makes one for its death or its lateness. */
static void take_reply(gt_pool *pool, gt_worker *worker, bool answered) {
    gt_reply *reply = worker->ticket ? &worker->ticket->reply : &pool->tester_reply;
    const char *who = worker->ticket ? "the compiler" : "the worker";
    char how[64] = "";
    if (!answered) {
        *reply = (gt_reply){.status = GT_TIMED_OUT};
        snprintf(reply->message, sizeof reply->message, "%s had not finished after %.1f s", who,
                 worker->deadline - worker->started);
        stop_worker(worker);
    } else if (!gt_process_receive(&worker->process, reply, sizeof *reply)) {
        *reply = (gt_reply){.status = GT_CRASHED};
        gt_process_kill(&worker->process, how, sizeof how);
        snprintf(reply->message, sizeof reply->message, "%s died: %s", who, how);
    }
    if (worker->ticket) {
        reply->seconds = fmin(reply->seconds, gt_now() - worker->started); /* less its pauses */
        worker->ticket->state = GT_COMPILED;
    }
    worker->ticket = NULL;
    worker->busy = false;
}

static int count_tickets(const gt_pool *pool, int state) {
    int count = 0;
    for (int i = 0; i < GT_MOST_QUEUED; i++)
        count += (int)pool->tickets[i].state == state;
    return count;
}

static gt_ticket *oldest_ticket(gt_pool *pool, int state) {
    gt_ticket *oldest = NULL;
    for (gt_ticket *ticket = pool->tickets; ticket < pool->tickets + GT_MOST_QUEUED; ticket++)
        if ((int)ticket->state == state && (!oldest || ticket->serial < oldest->serial))
            oldest = ticket;
    return oldest;
}

static gt_status hand_out_tickets(gt_pool *pool) {
    for (int i = 1; i <= pool->compiler_count; i++) {
        gt_worker *worker = &pool->workers[i];
        gt_ticket *ticket = worker->busy ? NULL : oldest_ticket(pool, GT_WAITING);
        if (!ticket)
            continue;
        GT_TRY(ask(pool, worker, GT_ASK_COMPILE, &ticket->job, pool->timeout));
        worker->ticket = ticket;
        ticket->state = GT_COMPILING;
    }
    return GT_OK;
}

gt_status gt_pool_poll_cancel(gt_pool *pool) {
    pool->cancelled |= pool->goes_on && !pool->goes_on(pool->closure);
    return pool->cancelled ? gt_fail(GT_INTERRUPTED, "interrupted") : GT_OK;
}

/* Keeps the compilers going, and waits at most `seconds` for any worker to finish. */
static gt_status poll_workers(gt_pool *pool, double seconds) {
    GT_TRY(gt_pool_poll_cancel(pool));
    if (gt_now() > pool->stop_at)
        return gt_fail(GT_INTERRUPTED, "the budget is spent");
    if (!pool->compilers_are_paused)
        GT_TRY(hand_out_tickets(pool));
    gt_worker *busy[1 + GT_MOST_COMPILERS];
    gt_process *processes[1 + GT_MOST_COMPILERS] = {0};
    bool ready[1 + GT_MOST_COMPILERS];
    int count = 0;
    for (int i = 0; i <= pool->compiler_count; i++)
        if (pool->workers[i].busy && (i == 0 || !pool->compilers_are_paused)) {
            busy[count] = &pool->workers[i];
            processes[count++] = &pool->workers[i].process;
        }
    gt_process_wait(processes, count, seconds, ready);
    for (int i = 0; i < count; i++)
        if (ready[i] || gt_now() > busy[i]->deadline)
            take_reply(pool, busy[i], ready[i]);
    return GT_OK;
}

int gt_pool_queued(const gt_pool *pool) {
    return GT_MOST_QUEUED - count_tickets(pool, GT_FREE);
}

bool gt_pool_has_room(const gt_pool *pool) {
    return gt_pool_queued(pool) < pool->compiler_count + !is_cpu(pool);
}

void gt_pool_queue(gt_pool *pool, const gt_job *job, int tag) {
    *oldest_ticket(pool, GT_FREE) =
        (gt_ticket){.job = *job, .tag = tag, .state = GT_WAITING, .serial = pool->next_serial++};
}

gt_status gt_pool_take(gt_pool *pool, gt_ticket *ticket) {
    while (count_tickets(pool, GT_COMPILED) == 0)
        GT_TRY(poll_workers(pool, 0.05));
    gt_ticket *compiled = oldest_ticket(pool, GT_COMPILED);
    *ticket = *compiled;
    compiled->state = GT_FREE;
    return GT_OK;
}

void gt_pool_clear(gt_pool *pool) {
    for (int i = 1; i <= pool->compiler_count; i++)
        if (pool->workers[i].busy) {
            stop_worker(&pool->workers[i]);
            pool->workers[i].ticket = NULL;
        }
    memset(pool->tickets, 0, sizeof pool->tickets);
}

static gt_status call_tester(gt_pool *pool, gt_request_kind kind, const gt_job *job,
                             double timeout) {
    gt_worker *tester = &pool->workers[0];
    gt_status status = ask(pool, tester, kind, job, timeout);
    while (status == GT_OK && tester->busy)
        status = poll_workers(pool, 0.05);
    /* After a fault the driver may fail every call, and a stray write may have hit the inputs. */
    gt_status result = pool->tester_reply.status;
    if (status != GT_OK ||
        (result != GT_OK && result != GT_UNSUPPORTED && result != GT_COMPILE_FAILED &&
         !pool->tester_reply.findings.only_values_differ)) {
        stop_worker(tester);
        pool->tests_by_tester = 0;
    }
    return status;
}

/* A turn is waited for only so long: its holder may have been suspended. */
static gt_status wait_for_turn(gt_pool *pool) {
    double give_up_at = gt_now() + pool->timeout;
    while (!gt_turns_try(&pool->turns) && gt_now() < give_up_at)
        GT_TRY(poll_workers(pool, 0.002));
    return GT_OK;
}

static void pause_compilers(gt_pool *pool, bool are_paused) {
    pool->compilers_are_paused = are_paused;
    for (int i = 1; i <= pool->compiler_count; i++)
        gt_process_pause(&pool->workers[i].process, are_paused);
}

/* On a CPU, compiling would spoil the time. The compilers' clocks stop with them. */
static gt_status time_alone(gt_pool *pool, const gt_job *job, double timeout) {
    if (!is_cpu(pool))
        return call_tester(pool, GT_ASK_TIME, job, timeout);
    double start = gt_now();
    pause_compilers(pool, true);
    gt_status status = call_tester(pool, GT_ASK_TIME, job, timeout);
    pause_compilers(pool, false);
    double pause = gt_now() - start;
    for (int i = 1; i <= pool->compiler_count; i++) {
        pool->workers[i].started += pause;
        pool->workers[i].deadline += pause;
    }
    return status;
}

static gt_status prepare_and_test(gt_pool *pool, const gt_job *job, gt_reply *reply) {
    if (pool->tests_by_tester++ == TESTS_PER_TESTER) {
        stop_worker(&pool->workers[0]);
        pool->tests_by_tester = 0;
    }
    const gt_problem *problem = &job->of.problem;
    GT_TRY(call_tester(pool, GT_ASK_PREPARE, job,
                       PREPARE_TIMEOUT + (problem->flops + 10 * problem->bytes) / SLOW_HOST));
    if (pool->tester_reply.status != GT_OK)
        return gt_fail(pool->tester_reply.status, "%s", pool->tester_reply.message);

    double timeout = job->timeout > 0 ? fmin(job->timeout, pool->timeout) : pool->timeout;
    gt_status status = job->effort > 0 ? wait_for_turn(pool) : GT_OK;
    if (status == GT_OK)
        status = call_tester(pool, GT_ASK_VERIFY, job, timeout);
    if (status == GT_OK && pool->tester_reply.status == GT_OK && job->effort > 0)
        status = time_alone(pool, job, timeout);
    gt_turns_give_up(&pool->turns);
    *reply = pool->tester_reply;
    return status;
}

/* A user's kernel has one case, its file's: other scalars or addresses may not suit it. */
gt_status gt_pool_test(gt_pool *pool, const gt_job *job, gt_reply *reply) {
    if (!job->of.problem.op->kernel)
        return prepare_and_test(pool, job, reply);
    gt_job piloted = *job;
    piloted.of = gt_plain_case(&job->of.problem);
    piloted.of.timed = true;
    piloted.pilot = pool->reference.pilot;
    GT_TRY(prepare_and_test(pool, &piloted, reply));
    if (reply->status == GT_OK)
        gt_findings_add(&pool->reference.findings, &reply->findings);
    return GT_OK;
}
