/* Where the threads of a warp, a warpgroup, a block or a cluster meet. */
#include "ptx.h"

enum { INDEXED, BUTTERFLY, DOWN, UP };
enum { LEAST_REGISTERS = 24 };

static warp *warp_of(const thread *member) {
    return &member->block->warps[member->index / WARP];
}

/* ---- Warps ---- */

static bool all_have_come(const thread *first, uint32_t mask) {
    const warp *lanes = warp_of(first);
    uint32_t present = mask & ~lanes->gone;
    if ((lanes->arrived & present) != present)
        return false;
    for (int i = 0; i < WARP; i++)
        if (present >> i & 1 &&
            (first[i].lane_mask != mask ||
             first[i].statement->instruction != running()->statement->instruction))
            return false;
    return true;
}

static void meet_lanes(uint32_t mask, collective *act) {
    thread *self = running();
    thread *first = self - self->index % WARP;
    warp *lanes = warp_of(self);
    uint32_t own = 1U << self->index % WARP;
    if (!(mask & own))
        fault(ILLEGAL_INSTRUCTION, "the lane is not in its own mask %#x", mask);
    self->lane_mask = mask;
    lanes->arrived |= own;
    while (lanes->arrived & own) {
        if (all_have_come(first, mask)) {
            act(first);
            lanes->arrived &= ~mask;
            lanes->changes++;
        } else {
            await_change(&lanes->changes);
        }
    }
}

static void require_convergence(const thread *first, int count) {
    for (int i = 0; i < count; i++)
        if (first->index + i >= cluster.block_threads || first[i].site != running()->site)
            fault(ILLEGAL_INSTRUCTION, "thread %d is not at the same instruction",
                  first->index + i);
}

static void act_converged(thread *first) {
    require_convergence(first, WARP);
    running()->act(first);
}

void meet_warp(collective *act) {
    running()->act = act;
    meet_lanes(~0U, act_converged);
}

static uint32_t present_lanes(void) {
    return running()->lane_mask & ~warp_of(running())->gone;
}

static int source_lane(thread *who) {
    int lane = who->index % WARP;
    int given = (int)(get(who, 2) % WARP);
    int segment = (int)(get(who, 3) >> 8) % WARP;
    int limit = (lane & segment) | ((int)(get(who, 3) % WARP) & ~segment);
    if (detail(who) == UP)
        return lane - given >= limit ? lane - given : lane;
    int source = detail(who) == DOWN        ? lane + given
                 : detail(who) == BUTTERFLY ? lane ^ given
                                            : (lane & segment) | (given & ~segment);
    return source <= limit ? source : lane;
}

static void exchange(thread *first) {
    uint32_t present = present_lanes();
    uint32_t values[WARP];
    for (int i = 0; i < WARP; i++)
        values[i] = present >> i & 1 ? get(&first[i], 1) : ~0U;
    for (int i = 0; i < WARP; i++)
        if (present >> i & 1)
            put(&first[i], 0, values[source_lane(&first[i])]);
}

static void count_votes(thread *first) {
    uint32_t present = present_lanes();
    uint32_t votes = 0;
    for (int i = 0; i < WARP; i++)
        if (present >> i & 1 && get(&first[i], 1))
            votes |= 1U << i;
    for (int i = 0; i < WARP; i++)
        if (present >> i & 1)
            put(&first[i], 0, votes);
}

static void sync_warp(thread *self) {
    meet_lanes(get(self, 0), do_nothing);
}

static void shuffle(thread *self) {
    meet_lanes(get(self, 4), exchange);
}

static void ballot(thread *self) {
    meet_lanes(get(self, 2), count_votes);
}

/* ---- Blocks and clusters ---- */

static void open_if_full(barrier *gate, int expected) {
    if (gate->arrived > 0 && gate->arrived >= expected)
        *gate = (barrier){.result = gate->votes, .generation = gate->generation + 1};
}

static void await_opening(barrier *gate, unsigned generation) {
    if (gate->generation == generation)
        await_change(&gate->generation);
}

static barrier *named_barrier(thread *self, int operand) {
    uint32_t name = get(self, operand);
    if (name >= NAMED_BARRIERS)
        fault(ILLEGAL_INSTRUCTION, "there is no barrier %u", name);
    return &self->block->barriers[name];
}

/* `count` is 0 for the whole block. */
static void arrive(barrier *gate, int count, bool waits) {
    unsigned generation = gate->generation;
    if (gate->arrived++ > 0 && gate->count != count)
        fault(ILLEGAL_INSTRUCTION, "threads disagree on a barrier's count");
    gate->count = count;
    open_if_full(gate, count ? count : running()->block->live);
    if (waits)
        await_opening(gate, generation);
}

static void sync_block(thread *self) {
    bool is_counted = self->statement->count > 1;
    int count = is_counted ? (int)get(self, 1) : 0;
    if (is_counted && (count <= 0 || count % WARP))
        fault(ILLEGAL_INSTRUCTION, "a barrier's count of %d is not whole warps", count);
    arrive(named_barrier(self, 0), count, detail(self));
}

static void count_block(thread *self) {
    barrier *gate = named_barrier(self, 1);
    gate->votes += get(self, 2) != 0;
    arrive(gate, 0, true);
    put(self, 0, gate->result);
}

static void arrive_at_cluster(thread *self) {
    self->cluster_generation = cluster.meeting.generation;
    cluster.meeting.arrived++;
    open_if_full(&cluster.meeting, cluster.live);
}

static void wait_for_cluster(thread *self) {
    await_opening(&cluster.meeting, self->cluster_generation);
}

void leave_barriers(thread *self) {
    block *group = self->block;
    warp_of(self)->gone |= 1U << self->index % WARP;
    warp_of(self)->changes++;
    group->live--;
    for (int i = 0; i < NAMED_BARRIERS; i++)
        if (group->barriers[i].count == 0)
            open_if_full(&group->barriers[i], group->live);
    open_if_full(&cluster.meeting, --cluster.live);
}

static void name_leader(thread *first) {
    for (int lane = 0; lane < WARP; lane++)
        put(first + lane, 1, lane == 0);
}

static void elect(thread *self) {
    (void)self;
    meet_warp(name_leader);
}

/* ---- Warpgroups ---- */

void meet_warpgroup(collective *act) {
    thread *self = running();
    barrier *gate = &warpgroup_of(self)->meeting;
    if (gate->arrived == WARPGROUP - 1) {
        thread *first = self - self->index % WARPGROUP;
        require_convergence(first, WARPGROUP);
        act(first);
    }
    arrive(gate, WARPGROUP, true);
}

/* Registers come only from those that the block has given up, so too many is a deadlock. */
static void move_registers(thread *first) {
    block *group = first->block;
    int *held = &warpgroup_of(first)->registers;
    int wanted = (int)get(first, 0);
    if (wanted < LEAST_REGISTERS || wanted > MOST_REGISTERS || wanted % REGISTER_STEP ||
        (wanted - *held) * detail(first) < 0)
        fault(ILLEGAL_INSTRUCTION, "it cannot go from %d registers to %d", *held, wanted);
    while (group->free_registers < wanted - *held)
        await_change(&group->register_changes);
    group->free_registers -= wanted - *held;
    group->register_changes++;
    *held = wanted;
}

static void set_registers(thread *self) {
    (void)self;
    meet_warpgroup(move_registers);
}

const ptx_instruction sync_instructions[] = {
    {"bar.warp.sync", SM_ANY, 1, 1, sync_warp, 0},
    {"shfl.sync.idx.b32", SM_ANY, 5, 5, shuffle, INDEXED},
    {"shfl.sync.bfly.b32", SM_ANY, 5, 5, shuffle, BUTTERFLY},
    {"shfl.sync.down.b32", SM_ANY, 5, 5, shuffle, DOWN},
    {"shfl.sync.up.b32", SM_ANY, 5, 5, shuffle, UP},
    {"elect.sync", SM_90, 3, 3, elect, 0},
    {"vote.sync.ballot.b32", SM_ANY, 3, 3, ballot, 0},
    {"@(bar.sync|barrier.sync?(.aligned))", SM_ANY, 1, 2, sync_block, true},
    {"@(bar.arrive|barrier.arrive?(.aligned))", SM_ANY, 2, 2, sync_block, false},
    {"bar.red.popc.u32", SM_ANY, 3, 3, count_block, 0},
    {"barrier.cluster.arrive?(.release|.relaxed)?(.aligned)", SM_90, 0, 0, arrive_at_cluster, 0},
    {"barrier.cluster.wait?(.acquire)?(.aligned)", SM_90, 0, 0, wait_for_cluster, 0},
    {"setmaxnreg.inc.sync.aligned.u32", SM_90A, 1, 1, set_registers, 1},
    {"setmaxnreg.dec.sync.aligned.u32", SM_90A, 1, 1, set_registers, -1},
    {0},
};
