/* The tensor memory accelerator. A load poisons its box at once and lands when a thread waits at
 * its barrier; a store reads shared memory when its thread waits for it. */
#include "numbers.h"
#include "ptx.h"

enum { BOX_ALIGNMENT = 128, CHUNK = 16 };

typedef struct box_copy box_copy;

static int line_bytes(const tensor_map *map) {
    return map->box[0] * map->element_bytes;
}

static int box_bytes(const tensor_map *map) {
    int bytes = map->element_bytes;
    for (int i = 0; i < map->rank; i++)
        bytes *= map->box[i];
    return bytes;
}

static const tensor_map *map_operand(thread *self, int operand) {
    const tensor_map *map = (const tensor_map *)get(self, operand);
    if (!map || (uintptr_t)map % TENSOR_MAP_ALIGNMENT || map->magic != TENSOR_MAP_MAGIC)
        fault(ILLEGAL_INSTRUCTION, "%p is not a tensor map", (const void *)map);
    return map;
}

/* Reads [map, {corner}], which starts at `operand`. */
static box_copy read_box(thread *self, int operand, int other_operands) {
    box_copy box = {.map = *map_operand(self, operand)};
    int rank = self->statement->opcode[strlen("cp.async.bulk.tensor.")] - '0';
    if (rank != box.map.rank || self->statement->count != 1 + rank + other_operands)
        fault(ILLEGAL_INSTRUCTION, "the map has %d dimensions", box.map.rank);
    if (box.map.swizzle_bytes && box.map.swizzle_bytes != line_bytes(&box.map))
        fault(ILLEGAL_INSTRUCTION, "lines shorter than the swizzle are not modelled");
    for (int i = 0; i < rank; i++)
        box.corner[i] = (int)get(self, operand + 1 + i);
    if ((long)box.corner[0] * box.map.element_bytes % CHUNK)
        fault(ILLEGAL_INSTRUCTION, "the box starts at %d, off a 16-byte boundary", box.corner[0]);
    return box;
}

/* Where the chunk at `byte` of the box is in the tensor, and how many of its bytes exist. */
static int find_chunk(const box_copy *box, int byte, char **place) {
    const tensor_map *map = &box->map;
    int64_t offset = (int64_t)box->corner[0] * map->element_bytes + byte % line_bytes(map);
    int64_t room = map->extent[0] * map->element_bytes - offset;
    if (offset < 0 || room <= 0)
        return 0;
    for (int i = 1, line = byte / line_bytes(map); i < map->rank; line /= map->box[i++]) {
        int64_t at = (int64_t)box->corner[i] + line % map->box[i];
        if (at < 0 || at >= map->extent[i])
            return 0;
        offset += at * map->stride[i];
    }
    int bytes = room < CHUNK ? (int)room : CHUNK;
    *place = global_bytes((uintptr_t)map->start + offset, bytes, CHUNK);
    return bytes;
}

static char *shared_chunk(const box_copy *box, int byte) {
    return cluster_bytes(swizzled(box->address + byte, box->map.swizzle_bytes), CHUNK, CHUNK);
}

static void finish_load(const deferred *work, mbarrier *signal) {
    const box_copy *box = &work->box;
    int total = box_bytes(&box->map);
    for (int byte = 0; byte < total; byte += CHUNK) {
        uint32_t words[CHUNK / 4] = {0};
        char *from;
        int bytes = find_chunk(box, byte, &from);
        if (bytes > 0)
            memcpy(words, from, bytes);
        for (int i = 0; i < COUNT(words) && box->map.rounds_to_tf32; i++)
            words[i] = round_bits(words[i], TF32_SPARE_BITS);
        memcpy(shared_chunk(box, byte), words, CHUNK);
    }
    mbarrier_update(signal, 0, total);
}

static void load(thread *self) {
    bool is_multicast = detail(self);
    deferred work = {finish_load, .box = read_box(self, 1, 2 + is_multicast)};
    int bytes = box_bytes(&work.box.map);
    uint32_t to = get(self, 0);
    uint32_t signal = get(self, 2 + work.box.map.rank);
    if (block_at(to) != block_at(signal))
        fault(ILLEGAL_INSTRUCTION, "the box and its barrier are in different blocks");
    uint32_t ranks = is_multicast ? get(self, 3 + work.box.map.rank) : 1U << block_at(to)->rank;
    for (int rank = 0; ranks >> rank; rank++) {
        if (!(ranks >> rank & 1))
            continue;
        work.box.address = in_block(to, rank);
        memset(cluster_bytes(work.box.address, bytes, BOX_ALIGNMENT), POISON, bytes);
        mbarrier_defer(mbarrier_at(in_block(signal, rank)), &work);
    }
}

static void store(thread *self) {
    box_copy box = read_box(self, 0, 1);
    for (int i = 0; i < box.map.rank; i++)
        if (box.corner[i] < 0)
            fault(ILLEGAL_INSTRUCTION, "a store starts before its tensor");
    box.address = get(self, 1 + box.map.rank);
    box.group = self->stores.committed;
    shared_bytes(box.address, box_bytes(&box.map), BOX_ALIGNMENT);
    *(box_copy *)queue_push(&self->stores.pending, sizeof box) = box;
}

static void finish_store(const box_copy *box) {
    int total = box_bytes(&box->map);
    for (int byte = 0; byte < total; byte += CHUNK) {
        char *to;
        int bytes = find_chunk(box, byte, &to);
        if (bytes > 0)
            memcpy(to, shared_chunk(box, byte), bytes);
    }
}

static void commit(thread *self) {
    self->stores.committed++;
}

static void wait_group(thread *self) {
    queue *pending = &self->stores.pending;
    const box_copy *boxes = pending->items;
    int done = 0;
    while (done < pending->count && boxes[done].group < self->stores.committed - (int)get(self, 0))
        finish_store(&boxes[done++]);
    queue_drop(pending, done, sizeof *boxes);
}

static void prefetch_map(thread *self) {
    map_operand(self, 0);
}

#define TENSOR "cp.async.bulk.tensor.[1-5]d"
#define LOAD TENSOR ".shared::cluster.global?(.tile).mbarrier::complete_tx::bytes"

const ptx_instruction tma_instructions[] = {
    {LOAD, SM_90, 4, 3 + MOST_RANK, load, false},
    {LOAD ".multicast::cluster", SM_90, 5, 4 + MOST_RANK, load, true},
    {TENSOR ".global.shared::cta?(.tile).bulk_group", SM_90, 3, 2 + MOST_RANK, store, 0},
    {"cp.async.bulk.commit_group", SM_90, 0, 0, commit, 0},
    {"cp.async.bulk.wait_group?(.read)", SM_90, 1, 1, wait_group, 0},
    {"cp.async.bulk.prefetch.tensor.[1-5]d.L2.global", SM_90, 2, 1 + MOST_RANK, prefetch_map, 0},
    {"prefetch?(.param|.const).tensormap", SM_90, 1, 1, prefetch_map, 0},
    {0},
};
