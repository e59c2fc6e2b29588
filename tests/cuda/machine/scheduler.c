/* Runs clusters one after another. Each warp goes as far as it can before the next has a turn,
 * which is the order in which a missing barrier does most harm. */
#include "ptx.h"

#include <stdio.h>
#include <string.h>

cluster_state cluster;
fake_place *running_place;

const fake_machine the_machine = {&running_place, ptx_execute};

void await_change(const unsigned *counter) {
    thread *self = running();
    self->awaited = counter;
    self->seen = *counter;
    fiber_yield(self->fiber);
}

static void run_thread(void) {
    cluster.launch->kernel->call(cluster.launch->arguments);
    thread *self = running();
    if (self->stores.pending.count > 0)
        fault(LAUNCH_FAILED, "it ended before its bulk stores had read shared memory");
    if (warpgroup_of(self)->products.pending.count > 0)
        fault(LAUNCH_FAILED, "it ended without waiting for a wgmma");
    if (!self->passed_dependency_wait)
        fault(LAUNCH_FAILED,
              "its launch is dependent, but it never waited for the kernel before it");
    self->state = ENDED;
    leave_barriers(self);
}

static fake_index index_of(unsigned long number, fake_index size) {
    return (fake_index){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

static void reset_groups(async_groups *groups) {
    groups->pending.count = groups->committed = 0;
}

/* The most that the compiler could have given each thread. */
static int registers_at_launch(void) {
    const fake_kernel *kernel = cluster.launch->kernel;
    int threads = kernel->bounds.threads ? kernel->bounds.threads : MOST_BLOCK_THREADS;
    int resident = kernel->bounds.resident ? kernel->bounds.resident : 1;
    int share = REGISTER_FILE / ((int)round_up(threads, WARPGROUP) * resident);
    return share > MOST_REGISTERS ? MOST_REGISTERS : share / REGISTER_STEP * REGISTER_STEP;
}

static void reset_shared(block *group) {
    size_t bytes = cluster.launch->shared_bytes;
    if (group->shared.mapping && group->shared.bytes == bytes &&
        guarded_is_intact(&group->shared)) {
        memset(group->shared.start, POISON, bytes);
        return;
    }
    guarded_destroy(&group->shared);
    if (!guarded_create(&group->shared, bytes, SHARED_START))
        fault(LAUNCH_FAILED, "the host has no memory for a block");
}

static void reset_thread(block *group, int index, fake_index block_index) {
    const kernel_launch *launch = cluster.launch;
    thread *one = &group->threads[index];
    one->place = (fake_place){index_of(index, launch->block_size),
                              block_index,
                              launch->block_size,
                              launch->grid_size,
                              group->shared.start,
                              in_block(SHARED_START, group->rank)};
    one->block = group;
    one->index = index;
    one->state = FRESH;
    one->passed_dependency_wait = !launch->is_dependent;
    one->site = NULL;
    reset_groups(&one->copies);
    reset_groups(&one->stores);
    if (!one->fiber)
        one->fiber = fiber_create(run_thread);
}

static void reset_block(int rank, unsigned long number) {
    block *group = &cluster.blocks[rank];
    int threads = cluster.block_threads;
    group->rank = rank;
    group->live = threads;
    group->free_registers = group->mbarrier_count = 0;
    reset_shared(group);
    memset(group->barriers, 0, sizeof group->barriers);
    memset(group->warps, 0, sizeof group->warps);
    if (threads % WARP)
        group->warps[threads / WARP].gone = ~0U << threads % WARP;
    for (int i = 0; i * WARPGROUP < threads; i++) {
        warpgroup *four = &group->warpgroups[i];
        *four = (warpgroup){.products = four->products, .registers = registers_at_launch()};
        reset_groups(&four->products);
    }
    fake_index block_index = index_of(number, cluster.launch->grid_size);
    for (int i = 0; i < threads; i++)
        reset_thread(group, i, block_index);
}

static bool step_thread(thread *one) {
    if (one->state == ENDED || (one->state == STARTED && *one->awaited == one->seen))
        return false;
    running_place = &one->place;
    if (one->state == FRESH) {
        one->state = STARTED;
        fiber_start(one->fiber);
    } else {
        fiber_resume(one->fiber);
    }
    running_place = NULL;
    return true;
}

static int in_order(int turn, int count, bool backward) {
    return backward ? count - 1 - turn : turn;
}

static bool step_warp(block *group, int first, bool backward) {
    int lanes = cluster.block_threads - first < WARP ? cluster.block_threads - first : WARP;
    bool moved = false;
    for (int i = 0; i < lanes; i++)
        moved |= step_thread(&group->threads[first + in_order(i, lanes, backward)]);
    return moved;
}

/* Names each run of threads that wait in the same place. */
static _Noreturn void report_deadlock(void) {
    char text[1024] = "";
    for (int rank = 0; rank < cluster.size; rank++) {
        const fake_site *last = NULL;
        for (int i = 0; i < cluster.block_threads; i++) {
            const thread *one = &cluster.blocks[rank].threads[i];
            size_t used = strlen(text);
            if (one->state == STARTED && one->site != last)
                snprintf(text + used, sizeof text - used, "; block %u from thread %d: %s, line %d",
                         one->place.block.x, i, one->statement->opcode, one->site->line);
            last = one->site;
        }
    }
    fault(LAUNCH_FAILED, "deadlock%s", text);
}

static void run_cluster(bool backward) {
    int warps = (cluster.block_threads + WARP - 1) / WARP;
    while (cluster.live > 0) {
        bool moved = false;
        for (int turn = 0; turn < cluster.size * warps; turn++) {
            int which = in_order(turn, cluster.size * warps, backward);
            while (step_warp(&cluster.blocks[which / warps], which % warps * WARP, backward))
                moved = true;
        }
        if (!moved)
            report_deadlock();
    }
}

static void check_ending(const block *group) {
    if (!guarded_is_intact(&group->shared))
        fault(ILLEGAL_ADDRESS, "block %u wrote outside its shared memory",
              group->threads[0].place.block.x);
    for (int i = 0; i < group->mbarrier_count; i++)
        if (group->mbarriers[i].deferred.count > 0 && group->mbarriers[i].bytes != 0)
            fault(LAUNCH_FAILED, "block %u ended with a bulk copy on its way",
                  group->threads[0].place.block.x);
}

void run_grid(const kernel_launch *launch) {
    static unsigned long launches;
    fake_index grid = launch->grid_size;
    unsigned long blocks = (unsigned long)grid.x * grid.y * grid.z;
    long order = number_setting("FAKE_CUDA_BACKWARD", -1);
    unsigned long turn = launches++;
    cluster.launch = launch;
    cluster.size = launch->kernel->cluster.x ? (int)launch->kernel->cluster.x : 1;
    cluster.block_threads =
        (int)(launch->block_size.x * launch->block_size.y * launch->block_size.z);
    for (unsigned long first = 0; first < blocks; first += cluster.size) {
        cluster.live = cluster.size * cluster.block_threads;
        cluster.meeting = (barrier){0};
        for (int rank = 0; rank < cluster.size; rank++)
            reset_block(rank, first + rank);
        run_cluster(order < 0 ? turn++ % 2 == 1 : order == 1);
        for (int rank = 0; rank < cluster.size; rank++)
            check_ending(&cluster.blocks[rank]);
    }
}
