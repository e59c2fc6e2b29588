/* Copies to shared memory. One by cp.async or st.async poisons its destination at once, and lands
 * only when something waits for it. */
#include "ptx.h"

#include <limits.h>

typedef struct {
    char *to;
    const char *from;
    int bytes, source_bytes, group;
    long number;
} copy;

enum { WIDEST = 16 };

static void start_copy(thread *self) {
    uint32_t bytes = get(self, 2);
    uint32_t source_bytes = self->statement->count > 3 ? get(self, 3) : bytes;
    if (self->statement->count > 3 && self->statement->operands[3].kind == LOCAL)
        fault(ILLEGAL_INSTRUCTION, "ignore-src is not modelled; give a source size");
    if (bytes < (uint32_t)detail(self) || bytes > WIDEST || bytes & (bytes - 1) ||
        source_bytes > bytes)
        fault(ILLEGAL_INSTRUCTION, "a copy of %u bytes out of %u", source_bytes, bytes);
    char *to = shared_bytes(get(self, 0), bytes, bytes);
    const char *from = source_bytes ? global_bytes(get(self, 1), source_bytes, bytes) : NULL;
    memset(to, POISON, bytes);
    *(copy *)queue_push(&self->copies.pending, sizeof(copy)) = (copy){
        to, from, (int)bytes, (int)source_bytes, self->copies.committed, self->copies_issued++};
}

static void land_before(thread *issuer, int group, long number) {
    queue *pending = &issuer->copies.pending;
    int landed = 0;
    for (const copy *one = pending->items;
         landed < pending->count && one->group < group && one->number < number; one++, landed++) {
        memset(one->to, 0, one->bytes);
        if (one->from)
            memcpy(one->to, one->from, one->source_bytes);
    }
    queue_drop(pending, landed, sizeof(copy));
}

static void commit(thread *self) {
    self->copies.committed++;
}

static void wait_group(thread *self) {
    land_before(self, self->copies.committed - (int)get(self, 0), LONG_MAX);
}

static void wait_all(thread *self) {
    land_before(self, ++self->copies.committed, LONG_MAX);
}

static void land_and_arrive(const deferred *work, mbarrier *signal) {
    land_before(work->copies.issuer, INT_MAX, work->copies.issued);
    mbarrier_update(signal, 1, 0);
}

static void arrive_later(thread *self) {
    mbarrier *signal = mbarrier_at(get(self, 0));
    signal->pending += detail(self);
    mbarrier_defer(signal, &(deferred){land_and_arrive, .copies = {self, self->copies_issued}});
}

static void store_vector(thread *self) {
    uint32_t words[] = {get(self, 1), get(self, 2), get(self, 3), get(self, 4)};
    memcpy(cluster_bytes(get(self, 0), sizeof words, sizeof words), words, sizeof words);
}

static void land_vector(const deferred *work, mbarrier *signal) {
    memcpy(work->vector.to, work->vector.words, WIDEST);
    mbarrier_update(signal, 0, WIDEST);
}

static void send_vector(thread *self) {
    if (cluster.size < 2)
        fault(ILLEGAL_INSTRUCTION, "st.async needs a cluster of two blocks or more");
    if (block_at(get(self, 0)) != block_at(get(self, 5)))
        fault(ILLEGAL_INSTRUCTION, "the vector and its barrier are in different blocks");
    deferred work = {land_vector,
                     .vector = {cluster_bytes(get(self, 0), WIDEST, WIDEST),
                                {get(self, 1), get(self, 2), get(self, 3), get(self, 4)}}};
    memset(work.vector.to, POISON, WIDEST);
    mbarrier_defer(mbarrier_at(get(self, 5)), &work);
}

#define SPACES ".shared?(::cta).global?(.L2::64B|.L2::128B|.L2::256B)"

const ptx_instruction copy_instructions[] = {
    {"cp.async.ca" SPACES, SM_80, 3, 4, start_copy, 4},
    {"cp.async.cg" SPACES, SM_80, 3, 4, start_copy, WIDEST},
    {"cp.async.commit_group", SM_80, 0, 0, commit, 0},
    {"cp.async.wait_group", SM_80, 1, 1, wait_group, 0},
    {"cp.async.wait_all", SM_80, 0, 0, wait_all, 0},
    {"cp.async.mbarrier.arrive.noinc.shared?(::cta).b64", SM_80, 1, 1, arrive_later, 0},
    {"cp.async.mbarrier.arrive.shared?(::cta).b64", SM_80, 1, 1, arrive_later, 1},
    {"st.shared::cluster.v4.b32", SM_90, 5, 5, store_vector, 0},
    {"st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32", SM_90, 6, 6, send_vector,
     0},
    {0},
};
