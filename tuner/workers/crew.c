#include "crew.h"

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
#define PREPARE_PATIENCE 120.0

static bool is_cpu(const gt_crew *crew) {
    return crew->request.device.caps.is_cpu;
}

gt_status gt_crew_start(gt_crew **crew, const gt_device *device, const gt_paths *paths) {
    gt_crew *made = calloc(1, sizeof *made);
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
    made->patience = 120;
    made->stop_at = INFINITY;
    gt_turns_open(&made->turns, device->info.identity);
    gt_catch_stop_signals();
    *crew = made;
    return GT_OK;
}

static void dismiss(gt_member *member) {
    gt_process_kill(&member->process, NULL, 0);
    member->busy = false;
}

void gt_crew_stop(gt_crew *crew) {
    for (int i = 0; i <= crew->compiler_count; i++)
        dismiss(&crew->members[i]);
    gt_turns_close(&crew->turns);
    gt_cache_folder_close(crew->request.cache, crew->temporary_cache);
    free(crew);
}

static gt_status ask(gt_crew *crew, gt_member *member, gt_request_kind kind, const gt_job *job,
                     double patience) {
    if (!member->process.pid)
        GT_TRY(gt_process_spawn(&member->process));
    crew->request.kind = kind;
    gt_request_set_job(&crew->request, job);
    /* If the worker is gone, waiting for its reply finds that out. */
    gt_process_send(&member->process, &crew->request, sizeof crew->request);
    member->busy = true;
    member->started = gt_now();
    member->deadline = member->started + patience;
    return GT_OK;
}

/* Takes the member's reply, or makes one for its death or its lateness. */
static void hear(gt_crew *crew, gt_member *member, bool spoke) {
    gt_reply *reply = member->ticket ? &member->ticket->reply : &crew->tester_reply;
    const char *who = member->ticket ? "the compiler" : "the worker";
    char how[64] = "";
    if (!spoke) {
        *reply = (gt_reply){.status = GT_TIMED_OUT};
        snprintf(reply->message, sizeof reply->message, "%s had not finished after %.1f s", who,
                 member->deadline - member->started);
        dismiss(member);
    } else if (!gt_process_receive(&member->process, reply, sizeof *reply)) {
        *reply = (gt_reply){.status = GT_CRASHED};
        gt_process_kill(&member->process, how, sizeof how);
        snprintf(reply->message, sizeof reply->message, "%s died: %s", who, how);
    }
    if (member->ticket)
        member->ticket->state = GT_COMPILED;
    member->ticket = NULL;
    member->busy = false;
}

static int count_tickets(const gt_crew *crew, int state) {
    int count = 0;
    for (int i = 0; i < GT_MOST_QUEUED; i++)
        count += (int)crew->tickets[i].state == state;
    return count;
}

static gt_ticket *oldest_ticket(gt_crew *crew, int state) {
    gt_ticket *oldest = NULL;
    for (gt_ticket *ticket = crew->tickets; ticket < crew->tickets + GT_MOST_QUEUED; ticket++)
        if ((int)ticket->state == state && (!oldest || ticket->serial < oldest->serial))
            oldest = ticket;
    return oldest;
}

static gt_status hand_out_tickets(gt_crew *crew) {
    for (int i = 1; i <= crew->compiler_count; i++) {
        gt_member *member = &crew->members[i];
        gt_ticket *ticket = member->busy ? NULL : oldest_ticket(crew, GT_WAITING);
        if (!ticket)
            continue;
        GT_TRY(ask(crew, member, GT_ASK_COMPILE, &ticket->job, crew->patience));
        member->ticket = ticket;
        ticket->state = GT_COMPILING;
    }
    return GT_OK;
}

/* Keeps the compilers going, and waits at most `seconds` for any worker to finish. */
static gt_status attend(gt_crew *crew, double seconds) {
    if (gt_stop_signal())
        return gt_fail(GT_INTERRUPTED, "stopped by a signal");
    if (gt_now() > crew->stop_at)
        return gt_fail(GT_INTERRUPTED, "the budget is spent");
    GT_TRY(hand_out_tickets(crew));
    gt_member *busy[1 + GT_MOST_COMPILERS];
    gt_process *processes[1 + GT_MOST_COMPILERS] = {0};
    bool ready[1 + GT_MOST_COMPILERS];
    int count = 0;
    for (int i = 0; i <= crew->compiler_count; i++)
        if (crew->members[i].busy) {
            busy[count] = &crew->members[i];
            processes[count++] = &crew->members[i].process;
        }
    gt_process_wait(processes, count, seconds, ready);
    for (int i = 0; i < count; i++)
        if (ready[i] || gt_now() > busy[i]->deadline)
            hear(crew, busy[i], ready[i]);
    if (crew->tick)
        crew->tick(crew->tick_closure);
    return GT_OK;
}

int gt_crew_queued(const gt_crew *crew) {
    return GT_MOST_QUEUED - count_tickets(crew, GT_FREE);
}

bool gt_crew_has_room(const gt_crew *crew) {
    int queued = gt_crew_queued(crew);
    if (is_cpu(crew))
        return queued < crew->compiler_count && queued == count_tickets(crew, GT_WAITING);
    return queued <= crew->compiler_count;
}

void gt_crew_queue(gt_crew *crew, const gt_job *job, int tag) {
    *oldest_ticket(crew, GT_FREE) =
        (gt_ticket){.job = *job, .tag = tag, .state = GT_WAITING, .serial = crew->next_serial++};
}

gt_status gt_crew_take(gt_crew *crew, gt_ticket *ticket) {
    int needed = is_cpu(crew) ? gt_crew_queued(crew) : 1;
    while (count_tickets(crew, GT_COMPILED) < needed)
        GT_TRY(attend(crew, 0.05));
    gt_ticket *compiled = oldest_ticket(crew, GT_COMPILED);
    *ticket = *compiled;
    compiled->state = GT_FREE;
    return GT_OK;
}

void gt_crew_cancel(gt_crew *crew) {
    for (int i = 1; i <= crew->compiler_count; i++)
        if (crew->members[i].busy) {
            dismiss(&crew->members[i]);
            crew->members[i].ticket = NULL;
        }
    memset(crew->tickets, 0, sizeof crew->tickets);
}

static gt_status call_tester(gt_crew *crew, gt_request_kind kind, const gt_job *job,
                             double patience) {
    gt_member *tester = &crew->members[0];
    gt_status status = ask(crew, tester, kind, job, patience);
    while (status == GT_OK && tester->busy)
        status = attend(crew, 0.05);
    /* After a fault the driver may fail every call, and a stray write may have hit the inputs. */
    gt_status result = crew->tester_reply.status;
    if (status != GT_OK ||
        (result != GT_OK && result != GT_UNSUPPORTED && result != GT_COMPILE_FAILED)) {
        dismiss(tester);
        crew->tests_by_tester = 0;
    }
    return status;
}

/* A turn is waited for only so long: its holder may have been suspended. */
static gt_status wait_for_turn(gt_crew *crew) {
    double give_up_at = gt_now() + crew->patience;
    while (!gt_turns_try(&crew->turns) && gt_now() < give_up_at)
        GT_TRY(attend(crew, 0.002));
    return GT_OK;
}

gt_status gt_crew_test(gt_crew *crew, const gt_job *job, gt_reply *reply) {
    if (crew->tests_by_tester++ == TESTS_PER_TESTER) {
        dismiss(&crew->members[0]);
        crew->tests_by_tester = 0;
    }
    const gt_problem *problem = &job->of.problem;
    GT_TRY(call_tester(crew, GT_ASK_PREPARE, job,
                       PREPARE_PATIENCE + (problem->flops + 10 * problem->bytes) / SLOW_HOST));
    if (crew->tester_reply.status != GT_OK)
        return gt_fail(crew->tester_reply.status, "%s", crew->tester_reply.message);

    gt_status status = job->effort > 0 ? wait_for_turn(crew) : GT_OK;
    if (status == GT_OK)
        status = call_tester(crew, GT_ASK_TEST, job, crew->patience);
    gt_turns_give_up(&crew->turns);
    *reply = crew->tester_reply;
    return status;
}
