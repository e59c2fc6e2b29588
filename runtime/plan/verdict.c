#include "verdict.h"

#include "cache.h"
#include "os.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const char *const words[] = {[GT_FOUND_RIGHT] = "right", [GT_FOUND_WRONG] = "wrong"};

/* Each slot is a key, with the verdict in its lowest bits. One that another key has taken costs a
 * read of the cache, or at worst another check. */
enum { SLOTS = 8192, VERDICT_MASK = 3 };
static _Atomic uint64_t remembered[SLOTS];

static bool launched_earlier(const gt_recipe *recipe, const uint64_t *programs, int launch) {
    const gt_launch *own = &recipe->launches[launch];
    for (const gt_launch *other = recipe->launches; other < own; other++)
        if (programs[other->program] == programs[own->program] && !strcmp(other->entry, own->entry))
            return true;
    return false;
}

uint64_t gt_kernels_hash(const gt_recipe *recipe, const uint64_t *programs) {
    uint64_t computed[GT_MAX_PROGRAMS] = {0};
    for (int i = 0; !programs && i < recipe->program_count; i++)
        computed[i] = gt_program_hash(&recipe->programs[i]);
    programs = programs ? programs : computed;
    uint64_t sum = 0;
    for (int i = 0; i < recipe->launch_count; i++) {
        const gt_launch *launch = &recipe->launches[i];
        uint64_t kernel = gt_hash_text(programs[launch->program], launch->entry);
        if (!launched_earlier(recipe, programs, i))
            sum += gt_random(&kernel);
    }
    return sum;
}

/* With the folder, so that each cache in use gets its own copy of a verdict. */
static uint64_t key_of(const char *folder, const gt_device *device, uint64_t kernels) {
    uint64_t key = gt_hash_text(gt_cache_key(device, kernels), folder);
    return gt_random(&key) & ~(uint64_t)VERDICT_MASK;
}

static _Atomic uint64_t *slot_of(uint64_t key) {
    return &remembered[(key >> 32) % SLOTS];
}

static gt_verdict read_verdict(const char *folder, const gt_device *device, uint64_t kernels) {
    gt_binary word;
    if (!gt_cache_read_verdict(folder, device, kernels, &word))
        return GT_UNCHECKED;
    gt_verdict verdict = GT_FOUND_WRONG;
    while (verdict != GT_UNCHECKED && (word.size != strlen(words[verdict]) ||
                                       memcmp(word.bytes, words[verdict], word.size) != 0))
        verdict--;
    free(word.bytes);
    return verdict;
}

gt_verdict gt_verdict_find(const char *folder, const gt_device *device, uint64_t kernels) {
    uint64_t key = key_of(folder, device, kernels);
    uint64_t slot = *slot_of(key);
    if ((slot ^ key) <= VERDICT_MASK)
        return (gt_verdict)(slot ^ key);
    gt_verdict verdict = read_verdict(folder, device, kernels);
    if (verdict != GT_UNCHECKED)
        *slot_of(key) = key | verdict;
    return verdict;
}

void gt_verdict_store(const char *folder, const gt_device *device, uint64_t kernels,
                      gt_verdict verdict) {
    uint64_t key = key_of(folder, device, kernels);
    *slot_of(key) = key | verdict;
    gt_binary word = {(void *)words[verdict], strlen(words[verdict])};
    if (*folder && !gt_cache_write_verdict(folder, device, kernels, &word))
        gt_log("cannot write to the binary cache '%s': %s", folder, strerror(errno));
}

gt_status gt_fail_as_wrong(const gt_device *device, const char *variant) {
    return gt_fail(GT_WRONG_RESULT, "the kernels of %s gave a wrong result on %s with driver %s",
                   variant, device->info.name, device->info.driver);
}
