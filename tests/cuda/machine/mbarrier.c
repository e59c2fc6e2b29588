/* Barriers in shared memory. Their eight bytes hold a tag and an index into the block's table, so
 * one that was never initialised, or was overwritten, is noticed. */
#include "ptx.h"

enum { BYTES = 8, MOST_COUNT = (1 << 20) - 1 };
enum { OWN_BLOCK, ANY_BLOCK };

static const uint64_t TAG = 0xFFFFBA44FFFF0000;

static uint64_t index_at(uint32_t address) {
    return *(const uint64_t *)cluster_bytes(address, BYTES, BYTES) - TAG;
}

mbarrier *mbarrier_at(uint32_t address) {
    uint64_t index = index_at(address);
    if (index >= (uint64_t)block_at(address)->mbarrier_count)
        fault(LAUNCH_FAILED, "no mbarrier is initialised at shared address %#x", address);
    return &block_at(address)->mbarriers[index];
}

static mbarrier *barrier_operand(thread *self, int operand) {
    if (detail(self) == OWN_BLOCK)
        shared_bytes(get(self, operand), BYTES, BYTES);
    return mbarrier_at(get(self, operand));
}

void mbarrier_defer(mbarrier *signal, const deferred *work) {
    *(deferred *)queue_push(&signal->deferred, sizeof *work) = *work;
    signal->changes++;
}

void mbarrier_update(mbarrier *signal, int arrivals, long bytes_done) {
    signal->pending -= arrivals;
    signal->bytes -= bytes_done;
    if (signal->pending < 0)
        fault(LAUNCH_FAILED, "an mbarrier had more than its %d arrivals", signal->expected);
    if (signal->pending == 0 && signal->bytes == 0) {
        signal->pending = signal->expected;
        signal->phase++;
        signal->changes++;
    }
}

static void initialise(thread *self) {
    block *group = self->block;
    uint64_t *place = (uint64_t *)shared_bytes(get(self, 0), BYTES, BYTES);
    int count = (int)get(self, 1);
    if (count < 1 || count > MOST_COUNT)
        fault(ILLEGAL_INSTRUCTION, "an mbarrier cannot count to %d", count);
    uint64_t index = index_at(get(self, 0));
    if (index >= (uint64_t)group->mbarrier_count)
        index = group->mbarrier_count++;
    if (index >= MOST_MBARRIERS)
        fault(LAUNCH_FAILED, "only %d mbarriers in a block are modelled", MOST_MBARRIERS);
    mbarrier *made = &group->mbarriers[index];
    *made = (mbarrier){.expected = count, .pending = count, .deferred = made->deferred};
    made->deferred.count = 0;
    *place = TAG + index;
}

static void arrive(thread *self) {
    mbarrier_update(barrier_operand(self, 1), self->statement->count > 2 ? (int)get(self, 2) : 1,
                    0);
}

static void arrive_expecting(thread *self) {
    mbarrier_update(barrier_operand(self, 1), 1, -(long)get(self, 2));
}

static void expect(thread *self) {
    mbarrier_update(barrier_operand(self, 0), 0, -(long)get(self, 1));
}

/* The hardware may give up after a time; this never does. */
static void try_wait(thread *self) {
    mbarrier *signal = barrier_operand(self, 1);
    uint32_t parity = get(self, 2);
    if (parity > 1)
        fault(ILLEGAL_INSTRUCTION, "a parity of %u", parity);
    while (signal->phase % 2 == parity) {
        if (signal->deferred.count == 0) {
            await_change(&signal->changes);
            continue;
        }
        const deferred *work = signal->deferred.items;
        work->finish(work, signal);
        queue_drop(&signal->deferred, 1, sizeof *work);
    }
    put(self, 0, true);
}

#define RELEASE "?(.release|.relaxed)?(.cta|.cluster)"
#define OWN ".shared?(::cta).b64"
#define ANY ".shared::cluster.b64"

const ptx_instruction mbarrier_instructions[] = {
    {"mbarrier.init" OWN, SM_80, 2, 2, initialise, OWN_BLOCK},
    {"mbarrier.arrive" RELEASE OWN, SM_80, 2, 3, arrive, OWN_BLOCK},
    {"mbarrier.arrive" RELEASE ANY, SM_90, 2, 3, arrive, ANY_BLOCK},
    {"mbarrier.arrive.expect_tx" RELEASE OWN, SM_90, 3, 3, arrive_expecting, OWN_BLOCK},
    {"mbarrier.arrive.expect_tx" RELEASE ANY, SM_90, 3, 3, arrive_expecting, ANY_BLOCK},
    {"mbarrier.expect_tx" RELEASE OWN, SM_90, 2, 2, expect, OWN_BLOCK},
    {"mbarrier.try_wait.parity?(.acquire)?(.cta|.cluster)" OWN, SM_90, 3, 4, try_wait, OWN_BLOCK},
    {0},
};
